"""The part of a pack that only the scorer reads."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import h5py

from core.debugger.addresses import RAM_START
from core.errors import WorkbenchError
from core.files import PathLike, file_error, write_atomically
from core.study.causes import Cause
from core.study.leaderboard import Origin, Provenance
from core.study.protocol import Protocol
from core.study.truth import Truth
from sessions.fields import read_field, write_field

TRUTHS_FILE, VERSION = "truths.h5", 1


@dataclass(frozen=True)
class PackedTask:
    """A task with one truth: of a map, or of its state's graph."""

    id: str
    origin: Origin
    provenance: Provenance
    causes: tuple[Cause, ...]
    truth: Truth

    @property
    def form(self) -> str:
        return "map" if self.truth.lag is None else "graph"

    @cached_property
    def places(self) -> dict[str, int]:
        """By every way of writing a cause. No cell is 128, which shows up a program that counts from 1."""
        places = {str(cause).lower(): place for place, cause in enumerate(self.causes)}
        for place, cause in enumerate(self.causes):
            if cause.kind == "ram":
                address = f"{RAM_START + cause.index:x}"
                places |= dict.fromkeys((str(cause.index), f"${address}", f"0x{address}"), place)
        return places


_CLASSES = {each.__name__: each for each in (Origin, Provenance, Truth, Protocol)}


def save_truths(tasks: Sequence[PackedTask], folder: Path) -> None:
    memory = io.BytesIO()
    with h5py.File(memory, "w") as file:
        file.attrs.update(format="vcs-workbench pack truths", version=VERSION)
        for place, task in enumerate(tasks):
            group = file.create_group(str(place))
            causes = [(cause.kind, cause.index, cause.frame) for cause in task.causes]
            write_field(group, "causes", causes)
            for name in ("id", "origin", "provenance", "truth"):
                write_field(group, name, getattr(task, name))
    write_atomically(folder / TRUTHS_FILE, memory.getvalue())


def load_truths(pack: PathLike) -> list[PackedTask]:
    """From a pack's folder, or from its file of truths alone."""
    path = Path(pack, TRUTHS_FILE) if Path(pack).is_dir() else Path(pack)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise file_error("read", path, error) from error
    try:
        with h5py.File(io.BytesIO(data)) as file:
            if file.attrs["format"] != "vcs-workbench pack truths":
                raise ValueError(file.attrs["format"])
            if file.attrs["version"] > VERSION:
                raise WorkbenchError(f"The pack {str(pack)!r} needs a newer VCS Workbench.")
            return [_read_task(file[str(place)]) for place in range(len(file))]
    except (OSError, ValueError, TypeError, LookupError, RuntimeError) as error:
        raise WorkbenchError(f"{path.name!r} does not hold the truths of a pack, or is damaged.") from error


def _read_task(group: h5py.Group) -> PackedTask:
    id, origin, provenance, causes, truth = (
        read_field(group, name, _CLASSES) for name in ("id", "origin", "provenance", "causes", "truth")
    )
    return PackedTask(id, origin, provenance, tuple(Cause(*each) for each in causes), truth)
