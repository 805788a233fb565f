"""The few things that the chips need and numba cannot say: stack records, a switch, vectors.

Each comes with its meaning in Python, which runs when the JIT is off.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

from core.support.jit import Interpreted, Record, in_python
from core.vcs.hardware.cpu.opcodes import FREQUENCY

LANES = 32
_EXPECT = ir.FunctionType(cgutils.bool_t, [cgutils.bool_t] * 2)

trailing_zeros = in_python(lambda bits: int(bits & -bits).bit_length() - 1)(numbers.trailing_zeros)


def stack_record(context: Any, builder: Any, record: Any) -> Any:
    """Room for one. numba's `alloca_once` would clear it, which LLVM is slow to undo, a byte at a time."""
    with builder.goto_entry_block():
        room = builder.alloca(context.get_data_type(record))
    room.align = 8
    return room


@in_python(lambda record: Interpreted(record.data.copy()))
@intrinsic
def local_copy(_typing: Any, record: Any) -> Any:
    """A copy of a record on the stack, whose fields LLVM can then keep in registers."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        copy = stack_record(context, builder, record)
        cgutils.raw_memcpy(builder, copy, args[0], cgutils.intp_t(record.size), 1)
        return copy

    return record(record), generate


def _assign(target: Record, source: Record) -> None:
    target.raw_bytes()[: source.data.nbytes] = source.raw_bytes()[: target.data.nbytes]


@in_python(_assign)
@intrinsic
def assign(_typing: Any, target: Any, source: Any) -> Any:
    """Copy one record over another. Where one type extends the other, the shared part is copied."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        cgutils.raw_memcpy(builder, args[0], args[1], cgutils.intp_t(min(target.size, source.size)), 1)

    return types.none(target, source), generate


def _words(builder: Any, record: Any, pointer: Any) -> Any:
    return builder.bitcast(pointer, ir.VectorType(cgutils.intp_t, record.size // 8).as_pointer())


@in_python(lambda one, other, mask: ((one.raw_bytes() ^ other.raw_bytes()) & mask.raw_bytes()).any())
@intrinsic
def differ_under(_typing: Any, one: Any, _other: Any, _mask: Any) -> Any:
    """Whether two records differ in any bit that a third has set. LLVM would unroll a loop, word by word."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        left, right, mask = (builder.load(_words(builder, one, each), align=8) for each in args)
        bits = builder.and_(builder.xor(left, right), mask)
        name = f"llvm.vector.reduce.or.v{bits.type.count}i64"
        reduce = builder.module.declare_intrinsic(name, (), ir.FunctionType(cgutils.intp_t, [bits.type]))
        return cgutils.is_not_null(builder, builder.call(reduce, [bits]))

    return types.boolean(one, one, one), generate


def _overwrite(target: Record, kept: Record, bits: Record) -> None:
    target.raw_bytes()[:] = (target.raw_bytes() & kept.raw_bytes()) | bits.raw_bytes()


@in_python(_overwrite)
@intrinsic
def overwrite(_typing: Any, target: Any, _kept: Any, _bits: Any) -> Any:
    """`target = (target & kept) | bits`, on whole records."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        old, kept, bits = (builder.load(_words(builder, target, each), align=8) for each in args)
        builder.store(builder.or_(builder.and_(old, kept), bits), _words(builder, target, args[0]), align=8)

    return types.none(target, target, target), generate


@in_python(bool)
@intrinsic
def unlikely(_typing: Any, _condition: Any) -> Any:
    """The condition, with a hint to keep what it guards out of the way."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        expect = builder.module.declare_intrinsic("llvm.expect", [args[0].type], _EXPECT)
        return builder.call(expect, [args[0], cgutils.false_bit])

    return types.boolean(types.boolean), generate


@in_python(lambda function, opcode, arguments: function(opcode, *arguments))
@intrinsic
def switch_on_opcode(typing: Any, function: Any, opcode: Any, arguments: Any) -> Any:
    """Call `function(opcode, *arguments)`, of which one copy is made for each of the 256 opcodes."""
    call = typing.resolve_function_type(function, (types.int64, *arguments), {})

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        rest = cgutils.unpack_tuple(builder, args[2])
        done = builder.append_basic_block()
        switch = builder.switch(args[1], done)
        # Processors predict a tree of comparisons better than one jump with 256 targets.
        set.add(builder.function.attributes, '"no-jump-tables"="true"')
        weights = [cgutils.int32_t(weight) for weight in (0, *FREQUENCY)]
        switch.set_metadata("prof", builder.module.add_metadata(["branch_weights", *weights]))
        for value in range(256):
            case = builder.append_basic_block()
            switch.add_case(args[1].type(value), case)
            builder.position_at_end(case)
            context.get_function(function, call)(builder, [cgutils.intp_t(value), *rest])
            builder.branch(done)
        builder.position_at_end(done)

    return types.none(function, opcode, arguments), generate


def _masked_store(row: Any, x: int, mask: int, keep: int, colour: int) -> None:
    lanes = x + np.flatnonzero((mask >> np.arange(LANES)) & 1)
    row[lanes] = (row.raw_bytes()[lanes] & keep) | colour


@in_python(_masked_store)
@intrinsic
def masked_store(_typing: Any, row: Any, _x: Any, _mask: Any, _keep: Any, _colour: Any) -> Any:
    """For each set bit i of the 32 in `mask`, do `row[x + i] = (row[x + i] & keep) | colour`."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        pixels = ir.VectorType(ir.IntType(8), LANES)

        def splat(value: Any) -> Any:
            byte = builder.trunc(value, pixels.element)
            first = builder.insert_element(pixels(None), byte, cgutils.int32_t(0))
            return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))

        array, x, mask, keep, colour = args
        data = context.make_array(row)(context, builder, array).data
        place = builder.bitcast(builder.gep(data, [x]), pixels.as_pointer())
        lanes = builder.bitcast(builder.trunc(mask, ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES))
        old = builder.load(place, align=1)
        new = builder.or_(builder.and_(old, splat(keep)), splat(colour))
        builder.store(builder.select(lanes, new, old), place, align=1)

    return types.none(row, types.int64, types.int64, types.int64, types.int64), generate


@in_python(lambda table, index: table[index : index + 8].view(np.int64)[0])
@intrinsic
def word_at(_typing: Any, table: Any, _index: Any) -> Any:
    """The eight bytes of a byte table that start at `index`, as one little-endian word."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        data = context.make_array(table)(context, builder, args[0]).data
        word = builder.bitcast(builder.gep(data, [args[1]]), cgutils.intp_t.as_pointer())
        return builder.load(word, align=1)

    return types.int64(table, types.int64), generate


@in_python(lambda record, index: record.raw_bytes().view(np.int64)[index])
@intrinsic
def word_of(_typing: Any, record: Any, _index: Any) -> Any:
    """Word number `index` of a record, whatever fields lie there."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(builder.gep(builder.bitcast(args[0], cgutils.intp_t.as_pointer()), [args[1]]))

    return types.int64(record, types.int64), generate
