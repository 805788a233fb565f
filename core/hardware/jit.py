"""How kernels are compiled and cached.

`inline` and `outline` mark the functions that kernels call, and `entry` those that Python calls.
"""

import hashlib
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit, types
from numba.core.caching import FunctionCache

Kernel = Callable[..., Any]
Record = Any  # A structured scalar; numba gives it dotted fields, and passes it by reference.

COMPILING = "Compiling the console for this computer. This is done once and takes under a minute."
log = logging.getLogger("vcs_workbench.compiler")

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from ((?:core|oracle)[\w.]*) import ([\w, ]*)", re.MULTILINE)
# Reference counting on every array view would cost more than the emulation itself.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def inline(function: Kernel) -> Kernel:
    """A small, hot helper, copied into its callers."""
    return _helper(function, forceinline=True)


def outline(function: Kernel) -> Kernel:
    """A large or seldom used helper, which stays a call."""
    return _helper(function, forceinline=False)


def entry(function: Kernel) -> Kernel:
    """A kernel that Python calls. It releases the GIL, cannot allocate, and is cached on disk."""
    dispatcher = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # With no writable folder at all, every start compiles.
        dispatcher._cache = _KernelCache(function)
    return dispatcher


def _helper(function: Kernel, forceinline: bool) -> Kernel:
    dispatcher = njit(forceinline=forceinline, no_cpython_wrapper=True, **_OPTIONS)(function)
    template_for = dispatcher.get_call_template
    # numba would otherwise compile the helper again for each constant that it is given.
    dispatcher.get_call_template = lambda args, kws: template_for(tuple(map(types.unliteral, args)), kws)
    return dispatcher


class _KernelCache(FunctionCache):
    """numba watches only a kernel's own file; this cache also watches all that the file imports."""

    def __init__(self, function: Kernel) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = source_digest(Path(function.__code__.co_filename))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        compiled = super().load_overload(sig, target_context)
        if compiled is None:
            _announce()
        return compiled

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # A full disk costs the next start its time, and no more.
            super().save_overload(sig, data)


@cache
def _announce() -> None:
    log.warning(COMPILING)


def source_digest(path: Path, root: Path = _ROOT) -> str:
    """A hash of a source file and of every module of ours that it imports, however indirectly."""
    sources: dict[Path, str] = {}
    pending = [path]
    while pending:
        file = pending.pop()
        if file not in sources and file.is_file():
            sources[file] = file.read_text(encoding="utf-8")
            for package, names in _IMPORT.findall(sources[file]):
                modules = [package, *(f"{package}.{name.strip()}" for name in names.split(","))]
                pending += [root.joinpath(*module.split(".")).with_suffix(".py") for module in modules]
    return hashlib.sha256("".join(sorted(sources.values())).encode()).hexdigest()
