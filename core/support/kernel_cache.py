"""Compiled kernels on disk, which all processes share."""

import glob
import hashlib
import io
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba import config
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.registry import cpu_target

NOTICE = "Compiling {} for this computer. This is done once and takes under a minute."
log = logging.getLogger("vcs_workbench.compiler")

_PARTS = {
    "core.chip": "the chip's simulator",
    "core.vcs.debugger": "the debugger",
    "core.vcs.rerun": "the oracle's re-runs",
    "core.vcs.timeline": "the debugger",
    "core.vcs.trace": "the tracing of instructions",
    "core.vcs.twin": "the twin's gradients",
}
_LONGEST_WAIT = 300  # Seconds. The other process may have been suspended.
_ROOT = Path(__file__).parents[2]
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_IMPORT = re.compile(r"^from ((?:core|oracle)[\w.]*) import ([\w, ]*)", re.MULTILINE)


def keep_on_disk(kernel: Any) -> None:
    """Give a numba dispatcher our cache. Where that lacks the code, the log says what is being compiled."""
    module, load_or_compile = kernel.py_func.__module__, kernel.compile
    part = next((name for package, name in _PARTS.items() if module.startswith(package)), "the console")
    stored = None
    with suppress(RuntimeError):  # With no writable folder at all, every start compiles.
        stored = kernel._cache = _KernelCache(kernel.py_func)

    def compile_once(signature: Any) -> Any:
        if stored and stored.holds(signature):
            return load_or_compile(signature)
        _announce(part)
        with stored.turn_to_compile() if stored else nullcontext():
            return load_or_compile(signature)

    kernel.compile = compile_once


def cache_folder(function: Callable[..., Any]) -> Path:
    """Where a function's compiled code would be kept. Raises `RuntimeError` if no folder is writable."""
    return Path(FunctionCache(function).cache_path)


class _CheckedFiles(IndexDataCacheFile):
    """Each file of the cache ends with a checksum, and one that fails it counts as missing.

    Damaged machine code may still load, and then crash or compute something else. pickle ignores the ending.
    """

    def _load_index(self) -> Any:
        return super()._load_index() if _is_sound(Path(self._index_path)) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_sound(Path(self._data_path(name))) else None

    @contextmanager
    def _open_for_write(self, filepath: str) -> Iterator[io.BytesIO]:
        content = io.BytesIO()
        yield content
        with super()._open_for_write(filepath) as file:
            file.write(content.getvalue() + _checksum(Path(filepath), content.getvalue()))


def _is_sound(path: Path) -> bool:
    try:
        stored = path.read_bytes()
    except OSError:
        return False
    return stored[-_CHECKSUM_BYTES:] == _checksum(path, stored[:-_CHECKSUM_BYTES])


def _checksum(path: Path, content: bytes) -> bytes:
    """It covers the name too, so that no file passes for another."""
    return hashlib.sha256(path.name.encode() + content).digest()


class _KernelCache(FunctionCache):
    """numba watches only a kernel's own file; this cache also watches all that the file imports."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = source_digest(Path(function.__code__.co_filename)), config.BOUNDSCHECK
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def holds(self, signature: Any) -> bool:
        key = self._index_key(signature, cpu_target.target_context.codegen())
        return self._cache_file.load(key) is not None

    @contextmanager
    def turn_to_compile(self) -> Iterator[None]:
        """Wait for any other process that is compiling this kernel, whose code can then be loaded."""
        from filelock import FileLock  # It is slow to import, and a warm start has no use for it.

        lock = FileLock(Path(self.cache_path, f"{self._impl.filename_base}.lock"), _LONGEST_WAIT)
        with ExitStack() as turn:
            # To a job's time limit, the wait is compiling too. Without a lock, the work is only doubled.
            with event.trigger_event("numba:compiler_lock"), suppress(OSError):
                turn.enter_context(lock)
            yield

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # A full disk costs the next start its time, and no more.
            self._remove_stale_code()
            super().save_overload(sig, data)

    def _remove_stale_code(self) -> None:
        """numba first writes an index that names the old code's file, which a failed save would leave."""
        if not self._cache_file._load_index():
            for file in Path(self.cache_path).glob(f"{glob.escape(self._impl.filename_base)}.*.nbc"):
                file.unlink(missing_ok=True)


@cache
def _announce(part: str) -> None:
    log.warning(NOTICE.format(part))


def source_digest(path: Path, root: Path = _ROOT) -> str:
    """A hash of a source file and of every module of ours that it imports, however indirectly."""
    sources: dict[Path, str] = {}
    pending = [path]
    while pending:
        file = pending.pop()
        if file not in sources and file.is_file():
            sources[file] = file.read_text(encoding="utf-8")
            for package, names in _IMPORT.findall(sources[file]):
                modules = [package, *(f"{package}.{name}" for name in names.replace(",", " ").split())]
                pending += [root.joinpath(*module.split(".")).with_suffix(".py") for module in modules]
    return hashlib.sha256("".join(sorted(sources.values())).encode()).hexdigest()
