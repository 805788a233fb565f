"""From a Python function to LLVM code, by the few of numba's passes that a kernel needs.

numba's own pipeline also serves generators, closures, parallel loops and reference counts, and analyses the
whole function again after each of its 27 passes. This module and `machine_code.py` use numba's private parts
to spare a new user that wait, which is why numba's version is bounded.
"""

import operator
from collections.abc import Callable
from copy import copy
from functools import cache, partial
from types import BuiltinFunctionType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import llvmlite.binding as llvm
from numba import types
from numba.core import bytecode, callconv, cgutils, funcdesc, ir_utils, lowering, ssa, transforms
from numba.core.compiler import Flags
from numba.core.interpreter import Interpreter, peep_hole_list_to_tuple
from numba.core.registry import cpu_target
from numba.core.rewrites import static_getitem, static_raise
from numba.core.runtime import rtsys
from numba.core.targetconfig import ConfigStack
from numba.core.typed_passes import PreLowerStripPhis, type_inference_stage
from numba.core.utils import OPERATORS_TO_BUILTINS

Arguments = tuple[types.Type, ...]

ENVIRONMENT = ".environment"
"""After a function's symbol, this names a pointer that its wrapper for Python insists on."""
_REWRITES = static_getitem.RewriteConstGetitems, static_raise.RewriteConstRaises


class Lowered(NamedTuple):
    """A function's LLVM code, in which what it calls is only declared."""

    module: llvm.ModuleRef
    result: types.Type
    callees: list[Any]
    """Whatever its calls gave to `add_linking_libs`."""


def lower(function: Callable[..., Any], arguments: Arguments, symbol: str, for_python: bool) -> Lowered:
    """With `for_python`, the module also has a wrapper that unpacks Python's objects and releases the GIL."""
    flags, typing, target = _contexts()
    cpu_target.target_context.refresh()  # Helpers are declared as their modules are imported.
    with ConfigStack().enter(flags):
        code = _numba_code(function)
        type_of, result, calls, _ = type_inference_stage(typing, target, code, arguments, None)
        if isinstance(result, types.Optional):  # numba would pass the None on as if it were an error.
            raise TypeError(f"{function.__qualname__} must return a value always, or never.")
        PreLowerStripPhis()._strip_phi_nodes(code)
        described = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            code, type_of, result, calls, None, inline=False, noalias=False, abi_tags=()
        )
        described.mangled_name, described.env_name = symbol, symbol + ENVIRONMENT
        library = _Library()
        with target.push_code_library(library):
            lowerer = _Lowerer(target, library, described, code)
            lowerer.lower()
            if for_python:
                lowerer.create_cpython_wrapper(release_gil=True)
    return Lowered(library.module, result, list(library.callees))


def call_symbol(context: Any, builder: Any, symbol: str, signature: Any, values: Any) -> Any:
    """Call a lowered function and pass on any error, in far less code than numba would make."""
    result, convention = signature.return_type, context.call_conv
    function = context.declare_function(
        builder.module, funcdesc.ExternalFunctionDescriptor(symbol, result, signature.args)
    )
    with builder.goto_entry_block():
        returned = builder.alloca(convention.get_return_type(result).pointee)
    error = builder.function.args[1]
    status = builder.call(
        function, [returned, error, *context.get_arg_packer(signature.args).as_arguments(builder, values)]
    )
    with builder.if_then(cgutils.is_not_null(builder, status), likely=False):
        builder.ret(status)
    return context.get_returned_value(builder, result, builder.load(returned))


class _Interpreter(Interpreter):
    def post_process(self, _peepholes: Any, code: Any) -> Any:
        """The others are for `with`, dicts and keywords, and each goes over all the code."""
        return peep_hole_list_to_tuple(code)


def _numba_code(function: Callable[..., Any]) -> Any:
    """In single-assignment form, so that a variable may change its type."""
    identity = bytecode.FunctionIdentity.from_function(function)
    code = _Interpreter(identity).interpret(bytecode.ByteCode(identity))
    code.blocks = transforms.canonicalize_cfg(code.blocks)
    for kind in _REWRITES:
        rewrite = kind(SimpleNamespace())
        for label, block in code.blocks.items():
            if rewrite.match(code, block, None, None):
                code.blocks[label] = rewrite.apply()
    code = ssa.reconstruct_ssa(code)
    code._definitions = ir_utils.build_definitions(code.blocks)
    return code


@cache
def _contexts() -> tuple[Flags, Any, Any]:
    """Copies of numba's. Reference counting is off: on every array view it would outweigh the emulation."""
    flags, typing, target = Flags(), copy(cpu_target.typing_context), copy(cpu_target.target_context)
    flags.nrt, flags.error_model, flags.no_cfunc_wrapper = False, "numpy", True
    target.error_model = callconv.create_error_model(flags.error_model, target)
    # Each miss on the way to a field spells out the whole record, and each size takes a module of its own.
    target.get_getattr, target.get_setattr = cache(target.get_getattr), cache(target.get_setattr)
    target.get_abi_sizeof = cache(target.get_abi_sizeof)
    target.get_function = partial(_implementation, target.get_function)
    typing.resolve_function_type, typing.resolve_value_type = _call_type, _value_type
    return flags, typing, target


def _implementation(find: Callable[..., Any], function: Any, signature: Any, **options: Any) -> Any:
    """At each use of an array, numba asks if it is a subclass's, and reloads its registries on hearing no."""
    if function == "__array__":
        raise NotImplementedError
    return find(function, signature, **options)


def _call_type(function: Any, arguments: Arguments, keywords: Any) -> Any:
    """numba would try every meaning of `+`, for dates and strings too, at each use."""
    if keywords or not all(isinstance(each, types.Type) for each in arguments):  # Such as a constant slice.
        return cpu_target.typing_context.resolve_function_type(function, arguments, keywords)
    if function in OPERATORS_TO_BUILTINS and function is not operator.getitem:
        arguments = tuple(map(types.unliteral, arguments))
    return _signature(function, *arguments)


@cache
def _signature(function: Any, *arguments: types.Type) -> Any:
    return cpu_target.typing_context.resolve_function_type(function, arguments, {})


def _value_type(value: Any) -> types.Type:
    """numba looks for a function or a module last, after composing an error."""
    typing = cpu_target.typing_context
    named = isinstance(value, FunctionType | BuiltinFunctionType | ModuleType)
    return (named and typing._get_global_type(value)) or typing.resolve_value_type(value)


class _Lowerer(lowering.Lower):
    """numba's own would work out the types of each operator and index anew, up to four times."""

    def lower_binop(self, result: types.Type, expr: Any, operation: Any) -> Any:
        return self._call(result, operation, self.fndesc.calltypes[expr], expr.lhs, expr.rhs)

    def lower_getitem(self, result: types.Type, _expr: Any, value: Any, index: Any, signature: Any) -> Any:
        return self._call(result, operator.getitem, signature, value, index)

    def _lower_call_normal(self, function: Any, expr: Any, signature: Any) -> Any:
        """Without two lines for debugging, which would spell out every record."""
        if signature.recvr:
            return super()._lower_call_normal(function, expr, signature)
        arguments = self.fold_call_args(function, signature, expr.args, expr.vararg, expr.kws)
        return self.context.get_function(function, signature)(self.builder, arguments, self.loc)

    def _call(self, result: types.Type, operation: Any, signature: Any, *variables: Any) -> Any:
        context, kind = self.context, _value_type(operation)  # An import that extends it gives it a new type.
        function = context.get_function(kind, _signature(kind, *signature.args))
        value = function(self.builder, list(map(self._cast_var, variables, signature.args)))
        return context.cast(self.builder, value, signature.return_type, result)


class _Library:
    """In place of numba's, which would optimise each function and link a copy of all that it calls."""

    def __init__(self) -> None:
        self.callees: dict[Any, None] = {}
        self.create_ir_module = cpu_target.target_context.create_module
        self.module = llvm.parse_assembly(str(self.create_ir_module("kernel")))

    def add_ir_module(self, module: Any) -> None:
        self.module.link_in(llvm.parse_assembly(str(module)))

    def add_linking_library(self, callee: Any) -> None:
        if callee is not rtsys.library:
            self.callees[callee] = None
