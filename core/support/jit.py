"""How kernels are compiled.

`inline` and `noinline` mark the functions that kernels call, and `entry` those that Python calls.
`lowering.py` turns them into LLVM code, `machine_code.py` compiles that, and `kernel_cache.py` keeps it.

With `NUMBA_DISABLE_JIT=1` kernels run as Python, where a debugger and coverage can see them. Their
integers are then 64 bits wide too: an entry gets its arrays as `Interpreted`, narrow constants are
made by `lookup_table`, and an intrinsic says what it means with `in_python`.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from numba import config

from core.support.kernel_cache import compiling_ahead
from core.support.machine_code import KernelFunction, Role

Kernel = Callable[..., Any]
Record = Any  # A structured scalar; numba gives it dotted fields, and passes it by reference.


def inline(function: Kernel) -> Kernel:
    """A small, hot helper, copied into its callers."""
    return _helper(function, Role.INLINE)


def noinline(function: Kernel) -> Kernel:
    """A large or seldom used helper, which stays a call. All kernels share its machine code."""
    return _helper(function, Role.NOINLINE)


def entry(function: Kernel) -> Kernel:
    """A kernel that Python calls. It releases the GIL, cannot allocate, and is cached on disk."""
    if config.DISABLE_JIT:
        wrapping = np.errstate(over="ignore")(function)
        return wraps(function)(lambda *arguments: wrapping(*map(_as_compiled, arguments)))
    return KernelFunction(function, Role.ENTRY).dispatcher()


def until_compiled(kernel: Any, stand_in: Kernel) -> Kernel:
    """An entry, for which a slower one stands in while another process has yet to compile it."""

    def call(*arguments: Any) -> Any:
        waiting = compiling_ahead.is_set() and not config.DISABLE_JIT and not kernel.is_compiled(arguments)
        return (stand_in if waiting else kernel)(*arguments)

    return call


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


def _helper(function: Kernel, role: Role) -> Kernel:
    KernelFunction(function, role).declare()
    return function
