"""How kernels are compiled.

`inline` and `noinline` mark the functions that kernels call, and `entry` those that Python calls.

With `NUMBA_DISABLE_JIT=1` kernels run as Python, where a debugger and coverage can see them. Their
integers are then 64 bits wide too: an entry gets its arrays as `Interpreted`, narrow constants are
made by `lookup_table`, and an intrinsic says what it means with `in_python`.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import numpy as np
from numba import config, njit, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Flags, compile_extra
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from core.support.kernel_cache import keep_on_disk

Kernel = Callable[..., Any]
Record = Any  # A structured scalar; numba gives it dotted fields, and passes it by reference.


def inline(function: Kernel) -> Kernel:
    """A small, hot helper, copied into its callers."""
    return _helper(function, forceinline=True)


def noinline(function: Kernel) -> Kernel:
    """A large or seldom used helper, which stays a call."""
    return _helper(function, forceinline=False)


def entry(function: Kernel) -> Kernel:
    """A kernel that Python calls. It releases the GIL, cannot allocate, and is cached on disk."""
    if config.DISABLE_JIT:
        wrapping = np.errstate(over="ignore")(function)
        return wraps(function)(lambda *arguments: wrapping(*map(_as_compiled, arguments)))
    dispatcher = njit(nogil=True, _nrt=False, error_model="numpy", no_cfunc_wrapper=True)(function)
    keep_on_disk(dispatcher)
    return dispatcher


def in_python(meaning: Kernel) -> Callable[[Kernel], Kernel]:
    """Decorates an intrinsic with the function that stands for it when the JIT is off."""
    return lambda intrinsic: meaning if config.DISABLE_JIT else intrinsic


def lookup_table(values: Any, dtype: type) -> np.ndarray:
    """A narrow array for kernels to read. With the JIT off it is wide, since numpy would overflow."""
    return np.array(values, np.int64 if config.DISABLE_JIT else dtype)


class Interpreted:
    """An array or a record as compiled code sees it: fields are dotted, loads widen and stores truncate."""

    data: Any

    def __init__(self, data: Any) -> None:
        vars(self).update(data=data, shape=data.shape)

    def __repr__(self) -> str:
        return repr(self.data)

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, key: Any) -> Any:
        return _as_compiled(self.data[key])

    def __setitem__(self, key: Any, value: Any) -> None:
        self.data[key] = np.asarray(value)  # numpy casts an array where it would refuse a scalar.

    __getattr__, __setattr__ = __getitem__, __setitem__

    def raw_bytes(self) -> np.ndarray:
        """A view of the memory."""
        return np.asarray(self.data).reshape(-1).view(np.uint8)


def _as_compiled(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.void)):
        return Interpreted(value)
    return np.int64(value) if isinstance(value, np.integer) else value


def _helper(function: Kernel, forceinline: bool) -> Kernel:
    """Teach numba to call a plain function, with positional arguments.

    `njit` would make machine code for every helper, each with all of its callees, and again for every
    constant argument. Here a helper stays LLVM code until an entry needs it, which halves the compile time.
    """

    @cache
    def compiled(*arguments: Any) -> Any:
        flags = Flags()  # Reference counting is off: on every array view it would outweigh the emulation.
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.nrt, flags.forceinline, flags.error_model = False, forceinline, "numpy"
        typing, target = cpu_target.typing_context, cpu_target.target_context
        library = _HelperLibrary(target.codegen(), function.__qualname__)
        with ConfigStack().enter(flags.copy()):
            return compile_extra(typing, target, function, arguments, None, flags, {}, library)

    class Typing(AbstractTemplate):
        key = function

        def generic(self, arguments: Any, _keywords: Any) -> Any:
            return compiled(*map(types.unliteral, arguments)).signature

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = compiled(*signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, arguments)

    infer_global(function, types.Function(Typing))
    return function


class _HelperLibrary(JITCodeLibrary):
    """Code that is only ever linked into an entry, which optimises all of it once."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
