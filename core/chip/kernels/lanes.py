"""One bit for each experiment, or *lane*. A row of one word holds 64, and a row of eight is a vector of 512.

Rows take `&`, `|`, `^` and `~`, so that one kernel serves both widths.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from core.support.jit import in_python

WORD = 64
WORDS = 8
MOST_LANES = WORD * WORDS
_VECTOR = ir.VectorType(ir.IntType(WORD), WORDS)


class WideRowType(types.Type):
    def __init__(self) -> None:
        super().__init__("WideRow")


@register_model(WideRowType)
class _WideRowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_WIDE = WideRowType()


def _teach(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _context: lambda left, right: _WIDE if left == right == _WIDE else None)
    lower_builtin(operation, WideRowType, WideRowType)(
        lambda _context, builder, _signature, args: getattr(builder, instruction)(*args)
    )


_teach(operator.and_, "and_")
_teach(operator.or_, "or_")
_teach(operator.ior, "or_")
_teach(operator.xor, "xor")
type_callable(operator.invert)(lambda _context: lambda row: _WIDE if row == _WIDE else None)
lower_builtin(operator.invert, WideRowType)(lambda _context, builder, _signature, args: builder.not_(*args))


def _row_type(table: Any) -> Any:
    return _WIDE if table.shape[1] == WORDS else types.int64


def _place(context: Any, builder: Any, table: Any, args: Any) -> Any:
    data = context.make_array(table)(context, builder, args[0]).data
    rows = builder.bitcast(data, context.get_value_type(_row_type(table)).as_pointer())
    return builder.gep(rows, [args[1]])


@in_python(lambda table, index: table.data[index].copy())
@intrinsic
def row(_typing: Any, table: Any, _index: Any) -> Any:
    """A row of a record's field of the shape (rows, words)."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(_place(context, builder, table, args), align=8)

    return _row_type(table)(table, types.int64), generate


@in_python(lambda table, index, bits: table.__setitem__(index, bits))
@intrinsic
def put(_typing: Any, table: Any, _index: Any, bits: Any) -> Any:
    """Replace a row."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        builder.store(args[2], _place(context, builder, table, args), align=8)

    return types.none(table, types.int64, bits), generate


@in_python(lambda bits: int(bits.any()))
@intrinsic
def in_any(_typing: Any, bits: Any) -> Any:
    """1 if any lane's bit is set, and otherwise 0."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        words = builder.icmp_unsigned("!=", args[0], args[0].type(None))
        if bits == _WIDE:
            words = builder.icmp_unsigned(
                "!=", builder.bitcast(words, ir.IntType(WORDS)), ir.IntType(WORDS)(0)
            )
        return builder.zext(words, ir.IntType(WORD))

    return types.int64(bits), generate
