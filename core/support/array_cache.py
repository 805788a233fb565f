"""Arrays that take long to work out, kept between runs in the user's cache folder."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from core.support.errors import WorkbenchError
from core.support.files import replacing
from core.support.user_folders import cache_path

Arrays = dict[str, np.ndarray]

MOST_BYTES = 256 << 20
"""Beyond this, the files that were used longest ago are removed."""


def cached_arrays(key: object, make: Callable[[], Arrays]) -> Arrays:
    """What `make` gave before for a key with this `repr`. A missing or damaged file costs only the time."""
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    file = cache_path() / "recordings" / f"{name}.npz"
    with suppress(Exception), file.open("rb") as stream:  # Damage shows as errors of many kinds.
        arrays = dict(np.load(stream, allow_pickle=False))
        file.touch()
        return arrays
    arrays = make()
    with suppress(OSError, WorkbenchError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as stream:
            np.savez(stream, allow_pickle=False, **arrays)
        _trim(file.parent)
    return arrays


def _trim(folder: Path) -> None:
    room = MOST_BYTES
    for file in sorted(folder.glob("*.npz"), key=lambda file: -file.stat().st_mtime_ns):
        room -= file.stat().st_size
        if room < 0:
            file.unlink()
