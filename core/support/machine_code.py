"""From LLVM code to machine code that runs. Like `lowering.py`, it uses numba's private parts.

An entry or a `noinline` helper becomes one object file, with its `inline` helpers copied in. Objects call
each other by symbol, so each is compiled once, by whichever process needs it first, for all its callers.
"""

import hashlib
import threading
import zlib
from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

import llvmlite.binding as llvm
from numba import _dynfunc, njit, types
from numba.core import itanium_mangler
from numba.core.compiler import compile_result
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import Environment
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from core.support.kernel_cache import KernelStore
from core.support.lowering import ENVIRONMENT, Arguments, Lowered, call_symbol, lower

_loaded: set[str] = set()
_loading = threading.Lock()


class Role(Enum):
    INLINE = auto()
    NOINLINE = auto()
    ENTRY = auto()


class MachineCode(NamedTuple):
    """What is kept on disk."""

    result: types.Type
    objects: dict[str, bytes]
    """Compressed object files by symbol: its own, and those of all that it calls, however indirectly."""


class KernelFunction:
    """A Python function, which is compiled for each tuple of argument types that it meets."""

    def __init__(self, function: Callable[..., Any], role: Role) -> None:
        self.function, self.role = function, role
        self.store = KernelStore(None if role is Role.INLINE else function)
        self._variants: dict[Arguments, Variant] = {}

    def variant(self, arguments: Arguments) -> "Variant":
        if arguments not in self._variants:
            self._variants[arguments] = Variant(self, arguments)
        return self._variants[arguments]

    def declare(self) -> None:
        """Teach numba to call it, with positional arguments."""
        function, variant = self.function, self.variant

        class Typing(AbstractTemplate):
            key = function

            def generic(self, arguments: Any, _keywords: Any) -> Any:
                callee = variant(tuple(map(_passed_as, arguments)))
                return callee.result(*callee.arguments)

        @lower_builtin(function, types.VarArg(types.Any))
        def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            callee = variant(signature.args)
            context.add_linking_libs([callee])
            return call_symbol(context, builder, callee.symbol, signature, values)

        infer_global(function, types.Function(Typing))

    def dispatcher(self) -> Any:
        """What Python calls. numba's dispatcher finds the types of the arguments, and asks for the code."""
        dispatcher = njit(self.function)

        def load(arguments: Arguments) -> Any:
            variant = self.variant(arguments)
            code = variant.machine_code
            with _loading:
                if arguments not in dispatcher.overloads:
                    loaded = {"entry_point": variant.load(code), "signature": code.result(*arguments)}
                    dispatcher.add_overload(compile_result(**loaded, objectmode=False))
            return dispatcher.overloads[arguments].entry_point

        def is_compiled(values: tuple[Any, ...]) -> bool:
            return self.variant(tuple(map(dispatcher.typeof_pyval, values))).is_compiled()

        dispatcher.compile, dispatcher.is_compiled = load, is_compiled
        return dispatcher


def _passed_as(kind: types.Type) -> types.Type:
    """Constants and narrow signed integers are passed as 64 bits, so that one variant serves for all."""
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.signed else kind


class Variant:
    """A function for one tuple of argument types. Its symbol is the same in every process."""

    def __init__(self, of: KernelFunction, arguments: Arguments) -> None:
        self._of, self.arguments = of, arguments
        key = repr((of.store.stamp, [str(each) for each in arguments]))
        tag = hashlib.sha256(key.encode()).hexdigest()[:16]
        name = f"{of.function.__module__}.{of.function.__qualname__}"
        self.symbol: str = itanium_mangler.mangle(name, (), abi_tags=[tag])
        self._machine_code: MachineCode | None = None

    @cached_property
    def result(self) -> types.Type:
        return self._lowered.result if self._of.role is Role.INLINE else self.machine_code.result

    @cached_property
    def _lowered(self) -> Lowered:
        return lower(self._of.function, self.arguments, self.symbol, self._of.role is Role.ENTRY)

    @cached_property
    def called(self) -> list["Variant"]:
        """The `noinline` helpers that `module` calls."""
        ours = [each for each in self._lowered.callees if isinstance(each, Variant)]
        found = (each.called if each._of.role is Role.INLINE else [each] for each in ours)
        return list(dict.fromkeys(callee for group in found for callee in group))

    @cached_property
    def module(self) -> llvm.ModuleRef:
        """With its `inline` helpers copied in. It is tidied before it is copied in turn, not in each copy."""
        module, copied = self._lowered.module, set()
        own = {each.name for each in module.functions if not each.is_declaration}
        for callee in self._lowered.callees:
            if not isinstance(callee, Variant):  # One of numba's own, such as `min`.
                module.link_in(callee._get_module_for_linking(), preserve=True)
            elif callee._of.role is Role.INLINE:
                module.link_in(callee.module, preserve=True)
                copied.add(callee.symbol)
        for function in module.functions:
            if not function.is_declaration and function.name not in own:
                function.linkage = "internal"
            if function.name in copied:
                function.add_function_attribute("alwaysinline")
        if self._of.role is not Role.ENTRY:
            module.get_global_variable(self.symbol + ENVIRONMENT).linkage = "internal"
        _tidy(module)
        return module

    def is_compiled(self) -> bool:
        self._machine_code = self._machine_code or self._of.store.find(self.symbol)
        return self._machine_code is not None

    @property
    def machine_code(self) -> MachineCode:
        if self._machine_code is None:
            self._machine_code = self._of.store.find_or_make(self.symbol, self._compile)
        return self._machine_code

    def _compile(self) -> MachineCode:
        with global_compiler_lock:
            module, objects = self.module.clone(), dict[str, bytes]()
            for callee in self.called:
                objects |= callee.machine_code.objects
            module.verify()
            objects[self.symbol] = zlib.compress(_object_file(module), 1)
            return MachineCode(self._lowered.result, objects)

    def load(self, code: MachineCode) -> Any:
        """An entry, as a function of Python."""
        codegen, function = cpu_target.target_context.codegen(), self._of.function
        engine, environment = codegen._engine._ee, Environment({})
        for symbol in code.objects.keys() - _loaded:
            engine.add_object_file(llvm.ObjectFileRef.from_data(zlib.decompress(code.objects[symbol])))
            _loaded.add(symbol)
        engine.finalize_object()
        codegen.set_env(self.symbol + ENVIRONMENT, environment)
        wrapper = engine.get_function_address(itanium_mangler.prepend_namespace(self.symbol, "cpython"))
        return _dynfunc.make_function(_dynfunc, function.__name__, "", wrapper, environment, ())


def _passes() -> llvm.PassBuilder:
    return cpu_target.target_context.codegen()._pass_builder()


def _tidy(module: llvm.ModuleRef) -> None:
    """With its variables in registers, a copy for a constant opcode drops its dead arms as it is made."""
    passes = llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.add_constant_merge_pass()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, _passes())


def _object_file(module: llvm.ModuleRef) -> bytes:
    builder = _passes()
    builder.getModulePassManager().run(module, builder)
    return bytes(cpu_target.target_context.codegen()._tm.emit_object(module))
