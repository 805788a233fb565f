"""Writing files so that a failure loses nothing."""

import os
import shutil
from pathlib import Path
from secrets import token_hex

from core.errors import WorkbenchError

PathLike = str | os.PathLike[str]


def write_atomically(path: PathLike, data: bytes) -> None:
    """Replace a file in one step. Whatever goes wrong, the old one stays as it was."""
    target = Path(os.path.realpath(path))  # A link keeps pointing at the file.
    partial = target.with_name(f".{token_hex(6)}.partial")
    try:
        if target.is_file() and not os.access(target, os.W_OK):
            raise PermissionError(0, "The file is read-only")
        with partial.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.is_file():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise file_error("write", path, error) from error
    finally:
        if os.path.lexists(partial):
            partial.unlink()


def make_folder(path: PathLike) -> Path:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error("make the folder", path, error) from error
    return Path(path)


def file_error(verb: str, path: PathLike, error: OSError) -> WorkbenchError:
    return WorkbenchError(f"Cannot {verb} {os.fspath(path)!r}: {(error.strerror or str(error)).lower()}.")
