"""Compiled kernels on disk, which all processes share."""

import glob
import hashlib
import inspect
import io
import itertools
import logging
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from numba import config
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.registry import cpu_target

NOTICE = "Compiling {} for this computer. This is done once and takes under a minute."
log = logging.getLogger("vcs_workbench.compiler")
compiling_ahead = threading.Event()
"""Set while another process is compiling kernels for this one."""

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
_UNKEPT = itertools.count()
_compiling = ContextVar("compiling", default=False)


class KernelStore:
    """Where one function's machine code is kept. That of a local function is not."""

    def __init__(self, function: Callable[..., Any] | None) -> None:
        self._module, self._cache = function.__module__ if function else "", None
        self.stamp: object = next(_UNKEPT)
        """Differs whenever the code may."""
        if function and "<locals>" not in function.__qualname__:
            with suppress(RuntimeError):  # With no writable folder at all, every start compiles.
                self._cache = _KernelCache(function)
                self.stamp = self._cache.stamp

    def find(self, symbol: str) -> Any:
        """None if it is not there."""
        return self._cache and self._cache.load(symbol)

    def find_or_make(self, symbol: str, make: Callable[[], Any]) -> Any:
        """If it is not there, the log says what is being compiled."""
        if code := self.find(symbol):
            return code
        with _announced(self._module):
            if not self._cache:
                return make()
            with self._cache.turn_to_compile():
                if not (code := self.find(symbol)):
                    self._cache.save(symbol, code := make())
        return code


@contextmanager
def _announced(module: str) -> Iterator[None]:
    """What a kernel calls is compiled in its name."""
    if not _compiling.get():
        names = (name for package, name in _PARTS.items() if module.startswith(package))
        announce(next(names, "the console"))
    before = _compiling.set(True)
    try:
        yield
    finally:
        _compiling.reset(before)


@contextmanager
def reserved(kernel: Any) -> Iterator[None]:
    """Meanwhile, any other process or thread that needs this kernel waits for it."""
    with _KernelCache(inspect.unwrap(kernel)).turn_to_compile():
        yield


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
        self.stamp = _digest_at_import(function.__code__.co_filename), config.BOUNDSCHECK
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, self.stamp)

    def load(self, symbol: str) -> Any:
        return self._cache_file.load((symbol, _processor()))

    def save(self, symbol: str, code: Any) -> None:
        with suppress(OSError):  # A full disk costs the next start its time, and no more.
            self._impl.locator.ensure_cache_path()
            self._remove_stale_code()
            self._cache_file.save((symbol, _processor()), code)

    @contextmanager
    def turn_to_compile(self) -> Iterator[None]:
        """Wait for any other process that is compiling this kernel, whose code can then be loaded."""
        from filelock import FileLock  # It is slow to import, and a warm start has no use for it.

        path = Path(self.cache_path, f"{self._impl.filename_base}.lock")
        lock = FileLock(path, _LONGEST_WAIT, is_singleton=True)  # A thread that holds it may take it again.
        with ExitStack() as turn:
            # To a job's time limit, the wait is compiling too. Without a lock, the work is only doubled.
            with event.trigger_event("numba:compiler_lock"), suppress(OSError):
                turn.enter_context(lock)
            yield

    def _remove_stale_code(self) -> None:
        """numba first writes an index that names the old code's file, which a failed save would leave."""
        if not self._cache_file._load_index():
            for file in Path(self.cache_path).glob(f"{glob.escape(self._impl.filename_base)}.*.nbc"):
                file.unlink(missing_ok=True)


@cache
def announce(part: str) -> None:
    log.warning(NOTICE.format(part))


@cache
def _processor() -> tuple[str, ...]:
    return tuple(cpu_target.target_context.codegen().magic_tuple())


@cache
def _digest_at_import(file: str) -> str:
    return source_digest(Path(file))


def source_digest(path: Path, root: Path = _ROOT) -> str:
    """A hash of a source file and of every module of ours that it imports, however indirectly."""
    digests: dict[Path, bytes] = {}
    pending = [path] if path.is_file() else []
    while pending:
        if (file := pending.pop()) not in digests:
            status = file.stat()
            digests[file], imported = _read_source(file, root, (status.st_mtime_ns, status.st_size))
            pending += imported
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()


@cache
def _read_source(file: Path, root: Path, _version: tuple[int, int]) -> tuple[bytes, list[Path]]:
    """Its own hash, and the files that it imports."""
    source, imported = file.read_text(encoding="utf-8"), []
    for module, names in _IMPORT.findall(source):
        place = root.joinpath(*module.split("."))
        modules = [place / name for name in names.replace(",", " ").split()] if place.is_dir() else [place]
        imported += [each.with_suffix(".py") for each in modules]
    return hashlib.sha256(source.encode()).digest(), list(filter(Path.is_file, imported))
