"""Reading files in bounded memory, and writing them so that a failure loses nothing."""

import errno
import fnmatch
import math
import os
import shutil
import signal
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from threading import current_thread, main_thread
from typing import BinaryIO
from unicodedata import normalize

from core.support.errors import WorkbenchError

PathLike = str | os.PathLike[str]

# The likeliest first. cp1252 is what Windows calls "ANSI" in the West, and any bytes are Latin-1.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "latin_1"]
_PARTIAL = ".vcs-workbench-{}.partial"
_SECONDS_UNTIL_ABANDONED = 600


def read_bytes(path: Path, kind: str, most_megabytes: int) -> bytes:
    """The whole of a file. `kind` is what it should be, such as "a protocol"."""
    try:
        with path.open("rb") as file:
            data = file.read((most_megabytes << 20) + 1)
    except (OSError, ValueError) as error:
        raise file_error("read", path, error) from error
    if len(data) > (most_megabytes << 20):
        raise WorkbenchError(f"{path.name!r} is too large for {kind}, at over {most_megabytes:,} MB.")
    return data


def read_text(path: Path, kind: str, most_megabytes: int) -> str:
    """In any of the encodings that editors and spreadsheets save, and with accents in one form."""
    from charset_normalizer import from_bytes

    data = read_bytes(path, kind, most_megabytes)
    # A few words are too little to judge by, so the first encoding that fits counts, however odd the text.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    return normalize("NFC", str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding))))


@contextmanager
def deferred_interrupt() -> Iterator[None]:
    """Ctrl+C takes effect when the block ends: not halfway through a save, nor where h5py swallows it."""
    usual = signal.getsignal(signal.SIGINT)
    if current_thread() is not main_thread() or usual is None:  # Python then has no say in the matter.
        yield
        return
    pressed: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _frame: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if pressed:
            signal.raise_signal(signal.SIGINT)


def write_atomically(path: PathLike, data: bytes) -> None:
    """Replace a file in one step. Whatever goes wrong, the old one stays as it was."""
    write_together({path: data})


@deferred_interrupt()
def write_together(files: Mapping[PathLike, bytes]) -> None:
    """Replace none of these files until all are on disk, so that a full disk cannot mix old and new."""
    moves: dict[PathLike, tuple[Path, Path]] = {}
    try:
        for path, data in files.items():
            target = Path(os.path.realpath(path))  # A link keeps pointing at the file.
            moves[path] = target.with_name(_PARTIAL.format(token_hex(6))), target
            _write_partial(*moves[path], data)
        for path in moves:
            _replace(*moves[path])
    except (OSError, ValueError) as error:
        raise file_error("write", path, error) from error
    finally:
        for partial, _ in moves.values():
            with suppress(OSError):
                partial.unlink()


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """`write_atomically` for what is too large for memory: a stream, which becomes the file at the end."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(_PARTIAL.format(token_hex(6)))
    try:
        _write_partial(partial, target, b"")
        with partial.open("r+b") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        _replace(partial, target)
    except OSError as error:
        raise file_error("write", path, error) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def is_folder(path: PathLike) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises on a name that is too long or forbidden)


def make_folder(path: PathLike) -> Path:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise WorkbenchError(f"Cannot make the folder {os.fspath(path)!r}: a file has that name.") from None
    except (OSError, ValueError) as error:
        raise file_error("make the folder", path, error) from error
    return Path(path)


def file_error(verb: str, path: PathLike, error: OSError | ValueError) -> WorkbenchError:
    cause = getattr(error, "strerror", None) or str(error)
    return WorkbenchError(f"Cannot {verb} {os.fspath(path)!r}: {cause.lower().rstrip('.')}.")


def _write_partial(partial: Path, target: Path, data: bytes) -> None:
    if target.exists():
        _check_replaceable(target)
    try:
        file = partial.open("xb")
    except PermissionError as error:
        raise PermissionError(error.errno, "Its folder is read-only") from error
    with file:
        if target.exists():  # Before any data, which may be private.
            with suppress(OSError):  # Some file systems have no permissions.
                shutil.copymode(target, partial)
        _remove_abandoned(partial)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _check_replaceable(target: Path) -> None:
    """A rename would replace a device, and a file that is marked read-only."""
    mode = target.stat().st_mode
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, "It is a folder" if stat.S_ISDIR(mode) else "It is not an ordinary file")
    if not (mode & 0o222) or not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "The file is read-only")


def _remove_abandoned(fresh: Path) -> None:
    """What killed writers left in this folder. The time is the fresh file's, as a server has its own."""
    now = fresh.stat().st_mtime
    names = os.listdir(fresh.parent)  # noqa: PTH208 (pathlib is slow among a leaderboard's thousands of files)
    for partial in map(fresh.with_name, fnmatch.filter(names, _PARTIAL.format("*"))):
        with suppress(OSError):
            if now - partial.stat().st_mtime > _SECONDS_UNTIL_ABANDONED:
                partial.unlink()


def _replace(partial: Path, target: Path) -> None:
    try:
        partial.replace(target)
    except PermissionError as error:  # Windows refuses while another program has the file open.
        raise PermissionError(error.errno, "It is locked by another program or user") from error
