"""Writing files so that a failure loses nothing."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from secrets import token_hex

from core.errors import WorkbenchError

PathLike = str | os.PathLike[str]


def write_atomically(path: PathLike, data: bytes) -> None:
    """Replace a file in one step. Whatever goes wrong, the old one stays as it was."""
    write_together({path: data})


def write_together(files: Mapping[PathLike, bytes]) -> None:
    """Like `write_atomically`, but no file is replaced until all are on the disk."""
    targets = {path: Path(os.path.realpath(path)) for path in files}  # A link keeps pointing at the file.
    partials = {path: target.with_name(f".{token_hex(6)}.partial") for path, target in targets.items()}
    try:
        for path, data in files.items():
            _stage(data, partials[path], targets[path])
        for path in files:
            partials[path].replace(targets[path])
    except OSError as error:
        raise file_error("write", path, error) from error
    finally:
        for partial in filter(os.path.lexists, partials.values()):
            partial.unlink()


def _stage(data: bytes, partial: Path, target: Path) -> None:
    if target.is_file() and not os.access(target, os.W_OK):
        raise PermissionError(0, "The file is read-only")
    with partial.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if target.is_file():
        shutil.copymode(target, partial)


def make_folder(path: PathLike) -> Path:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error("make the folder", path, error) from error
    return Path(path)


def file_error(verb: str, path: PathLike, error: OSError) -> WorkbenchError:
    return WorkbenchError(f"Cannot {verb} {os.fspath(path)!r}: {(error.strerror or str(error)).lower()}.")
