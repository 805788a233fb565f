"""Makes a pack: what a method may see of each task, the truths apart from that, and a table to fill in."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import h5py
from threadpoolctl import threadpool_limits

from core.reporting.leaderboard import Origin, RecordProvenance
from core.study.claims import CLAIMS
from core.study.protocol import Protocol
from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.support.files import PathLike, write_together
from core.support.progress import Progress, quiet
from core.support.tables import csv_text
from core.support.threads import thread_count
from core.vcs.console.state import REVISION
from core.vcs.rom.rom import Rom
from core.vcs.study.own_outputs import OwnOutput
from core.vcs.study.policies import AnyPolicy, Policy
from core.vcs.study.task import GameTask
from oracle.oracle import Oracle
from oracle.protocols import measures_of
from oracle.secondary_metrics import full_truth
from sessions.claims_packs import (
    ROTATED_FILE,
    ClaimsPack,
    PackedProblem,
    as_seen,
    claims_file,
    write_question,
)
from sessions.hdf5 import Format
from sessions.packs import (
    QUESTIONS_FORMAT,
    TASKS_FILE,
    TASKS_FORMAT,
    TRUTHS_FILE,
    PackedTask,
    truths_file,
    with_command,
    write_task,
)
from workbench import __version__
from workbench.batch.command_lines import command_line, protocol_files
from workbench.batch.export.writing import writable_folder
from workbench.batch.sources import GameSource, find_sources, with_defaults

_TEMPLATE = "template.csv"
_MAP_LIKE = ("necessity", "slope", "contribution", "minimal_set", "relevance")
_FEW_SEEDS = 10**6
_NO_OWN_CODE = (
    "A pack of claims is marked by running its tasks, and holds no code, so it cannot have your own outputs "
    "or policy. Pack them under the protocol standard."
)
_Row = tuple[object, ...]
_States = Iterator[tuple[str, GameSource]]
_Contents = tuple[Sequence[PackedTask | PackedProblem], dict[str, bytes], list[_Row]]
"""The tasks, the files by name, and the template's rows."""


def export_pack(
    out: PathLike,
    *,
    sessions: Sequence[PathLike] = (),
    games: Sequence[PathLike | Rom] = (),
    protocol: Protocol | PathLike = "standard",
    states: int | None = None,
    seed: int | None = None,
    outputs: Sequence[OwnOutput | str] = (),
    policy: AnyPolicy = None,
    roms: Sequence[PathLike | Rom] = (),
    lag: int = 1,
    threads: int | None = None,
    progress: Progress = quiet,
    notify: Callable[[str], None] = lambda _notice: None,
) -> Sequence[PackedTask | PackedProblem]:
    """What the `pack` command does. The tasks are those that `score` sets with the same options."""
    given = dict(locals())
    rules, games = with_defaults(protocol, sessions, games, states, seed, outputs, policy)
    if rules.by_claim and rules.code:
        raise WorkbenchError(_NO_OWN_CODE)
    if rules.by_claim and lag != 1:
        raise WorkbenchError(f"The claim of wiring is about one frame, so its lag cannot be {lag}.")
    lag = 1 if rules.by_claim else measures_of(rules).true_lag(whole_number(lag, "The lag", 1, rules.horizon))
    sources = find_sources(rules, sessions, games, roms, notify)
    for origin in (source.origin for source in sources if not source.rom.available):
        raise WorkbenchError(f"Packing {origin.session!r} needs its ROM (MD5 {origin.rom_md5}): use --rom.")
    folder, named = writable_folder(out), _named(sources, progress)
    if rules.by_claim and rules.seed < _FEW_SEEDS:
        notify(f"Anyone can guess the seed {rules.seed}. For a contest, give --seed a large random number.")
    packed, files, rows = (
        _of_claims(named, rules, thread_count(threads))
        if rules.by_claim
        else _of_tasks(named, rules, lag, threads)
    )
    command = command_line("pack", export_pack, given)  # It tells the seed, so only the truths hold it.
    files |= {TRUTHS_FILE: with_command(files[TRUTHS_FILE], command), **protocol_files(command, rules)}
    if _is_filled_in(folder / _TEMPLATE):
        notify(f"{_TEMPLATE} has been filled in, so it is left as it is.")
    else:
        files[_TEMPLATE] = csv_text(rows).encode()
    write_together({folder / name: data for name, data in files.items()})
    progress(1)
    return packed


def _named(sources: Sequence[GameSource], progress: Progress) -> _States:
    """Each state, with the start of its tasks' ids."""
    states_of = Counter[str]()
    for done, source in enumerate(sources):
        progress(done / len(sources))
        game = re.sub(r"[^a-z0-9]+", "_", source.rom.name.lower())
        yield f"{game}-{states_of[game]}", source
        states_of[game] += 1


def _of_tasks(states: _States, rules: Protocol, lag: int, threads: int | None) -> _Contents:
    made_by, memory = RecordProvenance.of(rules, 1, __version__, REVISION), io.BytesIO()
    packed, rows = [], list[_Row]([("task", "question", "cause", "name", "weight")])
    players: dict[str, Policy | None] = {}
    with _for_contestants(memory, TASKS_FORMAT, rules) as file:
        for state, source in states:
            for name, origin, task, oracle, its_lag in _questions(source, rules, lag, threads):
                if players.setdefault(task.rom.md5, task.system.policy) != task.system.policy:
                    raise WorkbenchError(
                        f"A pack has one recorded play of {task.rom.name}, but its tasks differ in their "
                        "policy. Pack them apart, or give them one with --policy."
                    )
                truth = full_truth(oracle, rules, its_lag)
                packed.append(PackedTask(f"{state}-{name}", origin, made_by, task.causes, truth))
                write_task(file, packed[-1], task)
                if its_lag is None:  # Nobody fills in the thousands of possible edges of a graph.
                    rows += _blank_rows(packed[-1].id, task, str(task))
    return packed, {TASKS_FILE: memory.getvalue(), TRUTHS_FILE: truths_file(packed)}, rows


def _of_claims(states: _States, rules: Protocol, threads: int) -> _Contents:
    plain, rotated = io.BytesIO(), io.BytesIO()
    packed, rows = [], list[_Row]([("task", "question", "goal", "cause", "name", "weight")])
    with (
        _for_contestants(plain, QUESTIONS_FORMAT, rules) as tasks,
        _for_contestants(rotated, QUESTIONS_FORMAT, rules) as views,
    ):
        for state, source in states:
            for each in _problems(state, source, rules, threads):
                packed.append(each)
                write_question(views if (claim := each.problem.claim) == "variable" else tasks, each)
                if claim in _MAP_LIKE:
                    question = f"{each.task.output}: {CLAIMS[claim].question}"
                    rows += _blank_rows(each.id, each.task, question, "keep" * (claim == "minimal_set"))
    if not packed:
        raise WorkbenchError("No claim has a truth in these states, so there is nothing to pack.")
    truths = claims_file(ClaimsPack(rules, RecordProvenance.of(rules, 1, __version__, REVISION), (*packed,)))
    return packed, {TASKS_FILE: plain.getvalue(), ROTATED_FILE: rotated.getvalue(), TRUTHS_FILE: truths}, rows


def _problems(state: str, source: GameSource, protocol: Protocol, threads: int) -> Iterator[PackedProblem]:
    """By claim, and then by output, since the order in which they were picked would tell their families."""
    with threadpool_limits(1):  # As in a run: more threads would change sums.
        tasks = [study.task for study in source.studies(protocol)]
        if any(isinstance(task.output, OwnOutput) or task.system.policy for task in tasks):  # A session's.
            raise WorkbenchError(_NO_OWN_CODE)
        problems = source.problems(tasks, protocol, threads)
    for claim in CLAIMS:
        own = [(index, problem) for index, problem in enumerate(problems) if problem.claim == claim]
        for count, (index, problem) in enumerate(sorted(own, key=lambda pair: str(pair[1].task.output)), 1):
            id, size = f"{state}-{claim}{count if count > 1 else ''}", len(as_seen(problem.question).causes)
            yield PackedProblem(id, source.origin_of_problem(index, problem, protocol), problem, size)


def _for_contestants(memory: io.BytesIO, format: Format, protocol: Protocol) -> h5py.File:
    file = h5py.File(memory, "w")
    file.attrs.update(format=format.id, version=format.version, protocol=protocol.name)
    file.create_group("tasks")
    return file


def _questions(
    source: GameSource, protocol: Protocol, lag: int, threads: int | None
) -> Iterator[tuple[str, Origin, GameTask, Oracle, int | None]]:
    """A map for each task of a state, and then one graph, since its truth does not depend on the output."""
    tasks = [study.task for study in source.studies(protocol)]
    oracle, seen, origins = Oracle(tasks[0], threads), Counter[str](), []
    for index, task in enumerate(tasks):
        origins.append(source.origin_of(index, task, protocol))
        regime = origins[-1].regime
        seen[regime] += 1
        name = regime if seen[regime] == 1 else f"{regime}{seen[regime]}"
        yield name, origins[-1], task, oracle.about(task.output), None
    yield "graph", origins[0], tasks[0], oracle, lag


def _is_filled_in(template: Path) -> bool:
    """Whether a table is there in which a row does not end, as ours do, with an empty field."""
    return template.is_file() and any(row[-1:] != b"," for row in template.read_bytes().splitlines()[1:])


def _blank_rows(id: str, task: GameTask, *question: str) -> list[_Row]:
    """The question and the cell's name are for the person who fills them in."""
    return [(id, *question, cause.node, task.system.name_of(cause), "") for cause in task.causes]
