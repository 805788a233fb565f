"""The files of a pack under "claims": the questions, which a contestant may see, and their truths."""

import io
from collections.abc import Callable
from dataclasses import dataclass

import h5py
import numpy as np

from core.reporting.leaderboard import Origin, RecordProvenance
from core.study.claims import Question, usual_cuts
from core.study.problems import Problem
from core.study.protocol import Protocol
from core.study.rotation import Rotated
from core.study.task import Task
from core.study.truth import scored_edges
from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.support.files import PathLike, deferred_interrupt
from core.vcs.rom.rom import Rom
from core.vcs.study.task import GameTask
from sessions.cartridge import name_rom, read_rom
from sessions.fields import member, numbered, read_as, write_field
from sessions.hdf5 import blaming
from sessions.packs import CLAIMS_FORMAT, output_in_play, truths_path, write_play
from sessions.problems import read_problem, write_problem

ROTATED_FILE = "rotated.h5"
"""The questions of `variable` stand apart: beside the same play in plain cells, a fit gives the rotation."""


@dataclass(frozen=True)
class PackedProblem:
    id: str
    origin: Origin
    problem: Problem
    size: int
    """How many causes a method sees. In a rotated view, only the ROM could tell that again."""

    @property
    def task(self) -> GameTask:
        assert isinstance(self.problem.task, GameTask)
        return self.problem.task


@dataclass(frozen=True)
class ClaimsPack:
    protocol: Protocol
    provenance: RecordProvenance
    problems: tuple[PackedProblem, ...]


def as_seen(question: Question) -> Task:
    """The task that a method is shown."""
    return Rotated(question.task, question.rotation).view() if question.claim == "variable" else question.task


def write_question(file: h5py.File, packed: PackedProblem) -> None:
    """Add what a method may see of a problem. Of `variable`, that is the rotated view and no more."""
    question, task, seen = packed.problem.question, packed.task, as_seen(packed.problem.question)
    names = range(packed.size) if question.claim == "variable" else [cause.node for cause in task.causes]
    fields: dict[str, object] = {
        "claim": question.claim,
        "horizon": seen.horizon,
        "causes": np.array([str(name) for name in names], "S"),
        "values": seen.values,
        "scored": seen.scored,
    }
    if question.claim == "wiring":
        fields["scored"] = scored_edges(task)
    else:
        fields |= {"y": seen.y, **output_in_play(seen)}
    if question.claim == "variable":
        play = seen.system.recordings(seen.causes, "methods")
        fields |= {"play": play.of(seen.causes), "ages": play.ages}
    else:
        fields |= {"game": packed.origin.game, "rom_md5": task.rom.md5}
        write_play(file, task)
    if question.claim not in ("wiring", "variable"):
        fields["output"] = str(task.output)
    if question.baseline is not None:
        fields["baseline"] = question.baseline
    if question.claim == "circuit":
        fields["cuts"] = np.array(usual_cuts(task.horizon))
    group = file.create_group(f"tasks/{packed.id}")
    for name, value in fields.items():
        write_field(group, name, value)


@deferred_interrupt()
def claims_file(pack: ClaimsPack) -> bytes:
    """It names each ROM, and holds none."""
    memory = io.BytesIO()
    with CLAIMS_FORMAT.writing(memory) as file:
        write_field(file, "protocol", pack.protocol)
        write_field(file, "provenance", pack.provenance)
        for place, packed in enumerate(pack.problems):
            write_problem(group := file.create_group(f"problems/{place}"), packed.problem)
            for name in ("id", "origin", "size"):
                write_field(group, name, getattr(packed, name))
            name_rom(group.create_group("rom"), packed.task.rom)
    return memory.getvalue()


def load_claims(pack: PathLike, find: Callable[[str, str], Rom | None] = lambda *_: None) -> ClaimsPack:
    """From a pack's folder, or from its file of truths alone.

    `find` gives the ROM of a name and an MD5, if it can. Any other is looked for as a session's is, and
    a problem whose ROM is not found can be marked but not run.
    """
    path, roms = truths_path(pack), dict[tuple[str, ...], Rom]()

    def rom_of(group: h5py.Group) -> Rom:
        key = tuple(read_as(str, group, field) for field in ("name", "md5", "game", "scheme"))
        key += (read_as(str, group, "settings", ""),)
        if key not in roms:
            roms[key] = read_rom(group, path, find(key[0], key[1]))
        return roms[key]

    with CLAIMS_FORMAT.reading(path) as file, blaming(file):
        protocol, provenance = (
            read_as(Protocol, file, "protocol"),
            read_as(RecordProvenance, file, "provenance"),
        )
        if not protocol.by_claim or provenance.protocol_digest != protocol.digest:
            raise ValueError("its protocol is not the one that made it")
        problems = [
            _read(group, rom_of(member(group, "rom"))) for group in numbered(member(file, "problems"))
        ]
        if not problems or len({packed.id for packed in problems}) < len(problems):
            raise ValueError("it has no tasks, or two with one id")
    return ClaimsPack(protocol, provenance, tuple(problems))


def _read(group: h5py.Group, rom: Rom) -> PackedProblem:
    problem, origin = read_problem(group, rom), read_as(Origin, group, "origin")
    with blaming(group):
        if (origin.claim, origin.families, origin.rom_md5) != (problem.claim, problem.families, rom.md5):
            raise WorkbenchError("The origin is that of another problem.")
        causes = len(problem.task.causes)
        fewest = 1 if problem.claim == "variable" else causes
        size = whole_number(read_as(int, group, "size"), "The number of causes", fewest, causes)
    return PackedProblem(read_as(str, group, "id"), origin, problem, size)
