"""A pack's two files: the tasks, which a method may see, and their truths, which only the scorer reads."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from core.reporting.leaderboard import Origin, RecordProvenance
from core.study.task import Task
from core.study.truth import Truth
from core.support.checks import as_path
from core.support.errors import WorkbenchError
from core.support.files import PathLike, deferred_interrupt, is_folder
from core.support.text import visible
from core.vcs.console.controls import input_array
from core.vcs.study.causes import GameCause
from core.vcs.study.task import GameTask
from sessions.fields import numbered, read_as, read_field, write_array, write_field
from sessions.formats import VERSION
from sessions.hdf5 import Format, blaming
from sessions.studies import check_truth, read_causes, write_causes

TASKS_FILE, TRUTHS_FILE = "tasks.h5", "truths.h5"
_FORMAT = Format("vcs-workbench pack truths", VERSION, "pack")
TASKS_FORMAT = Format("vcs-workbench pack tasks", VERSION, "pack")
QUESTIONS_FORMAT = Format("vcs-workbench claims pack tasks", VERSION, "pack")
CLAIMS_FORMAT = Format("vcs-workbench claims pack truths", VERSION, "pack")


@dataclass(frozen=True)
class PackedTask:
    """A task with one truth: of a map, or of its state's graph."""

    id: str
    origin: Origin
    provenance: RecordProvenance
    causes: tuple[GameCause, ...]
    truth: Truth


_FIELDS = {"id": str, "origin": Origin, "provenance": RecordProvenance, "truth": Truth}


def write_task(file: h5py.File, packed: PackedTask, task: GameTask) -> None:
    """Add a task to the file of tasks, and its game's recorded play if that is not there yet."""
    group = file.create_group(f"tasks/{packed.id}")
    fields = {
        "game": packed.origin.game,
        "rom_md5": task.rom.md5,
        "form": packed.truth.form,
        "causes": np.array([str(cause.node) for cause in task.causes], "S"),
        "values": task.values,
        "actions": input_array(task.actions),
        "screen": task.undisturbed.screens[0],
        "scored": packed.truth.scored,
    }
    if packed.truth.form == "map":
        fields |= {
            "output": str(task.output),
            "y": task.y,
            **output_in_play(task),
        }
    else:
        fields["lag"] = packed.truth.lag
    for name, value in fields.items():
        write_field(group, name, value)
    write_play(file, task)


def output_in_play(task: Task) -> dict[str, np.ndarray]:
    """`play_y` as recorded, and the pairs of the causes at one frame and the output a horizon later."""
    y, play = task.system.recorded_output(task.output), task.system.recordings(task.causes, "methods")
    horizon = task.horizon
    later, unbroken = y[:, horizon:], play.ages[:, horizon:] - play.ages[:, :-horizon] == horizon
    at = np.nonzero(unbroken & ~np.isnan(later))
    pairs = {"pairs_x": play.of(task.causes)[at], "pairs_y": later[at], "pairs_at": np.stack(at, axis=1)}
    return {"play_y": y, **pairs}


def write_play(file: h5py.File, task: GameTask) -> None:
    """The play that methods may see, once for each game."""
    if (place := f"play/{task.rom.md5}") not in file:
        play, shared = task.system.recordings(task.causes, "methods"), file.create_group(place)
        for name in ("ram", "actions", "ages"):
            write_array(shared, name, getattr(play, name))


@deferred_interrupt()
def truths_file(tasks: Sequence[PackedTask]) -> bytes:
    memory = io.BytesIO()
    with _FORMAT.writing(memory) as file:
        for place, task in enumerate(tasks):
            group = file.create_group(str(place))
            write_causes(group, task.causes)
            for name in _FIELDS:
                write_field(group, name, getattr(task, name))
    return memory.getvalue()


@deferred_interrupt()
def with_command(truths: bytes, command: str) -> bytes:
    """A file of truths, with the command line that makes its pack again."""
    memory = io.BytesIO(truths)
    with h5py.File(memory, "r+") as file:
        file.attrs["command"] = visible(command)
    return memory.getvalue()


def load_truths(pack: PathLike) -> list[PackedTask]:
    """From a pack's folder, or from its file of truths alone."""
    if is_claims_pack(pack):
        raise WorkbenchError(f"{as_path(pack).name!r} is a pack of claims, which has truths of another kind.")
    with _FORMAT.reading(truths_path(pack)) as file:
        if not len(file):
            raise ValueError("it has no tasks")
        return list(map(_read_task, numbered(file)))


def is_claims_pack(pack: PathLike) -> bool:
    return _format_of(truths_path(pack)) == CLAIMS_FORMAT.id


def truths_path(pack: PathLike) -> Path:
    path = as_path(pack)
    if _format_of(path) in (TASKS_FORMAT.id, QUESTIONS_FORMAT.id):
        raise WorkbenchError(
            f"{path.name!r} holds a pack's tasks without their truths; give its {TRUTHS_FILE}, or its folder."
        )
    return path / TRUTHS_FILE if is_folder(path) else path


def _format_of(path: Path) -> str:
    """Empty for a file that does not tell. Reading it then says what is wrong."""
    with suppress(Exception), path.open("rb") as stream, h5py.File(stream, "r") as file:
        return str(read_field(file, "format"))
    return ""


def _read_task(group: h5py.Group) -> PackedTask:
    with blaming(group):
        fields = {name: read_as(hint, group, name) for name, hint in _FIELDS.items()}
        task = PackedTask(causes=read_causes(group), **fields)
        check_truth(task.truth, len(task.causes))
    return task
