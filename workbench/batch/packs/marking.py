"""Marks other programs' answers to a pack of claims, with the judges and controls of `score`."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from core.reporting.leaderboard import Leaderboard, Record
from core.study.ledger import Cost
from core.study.method import GRAPH_ORACLE, ORACLE
from core.study.problems import Problem
from core.study.protocol import Protocol
from core.study.results import Score
from core.support.errors import WorkbenchError
from core.support.files import PathLike
from core.support.progress import Progress, quiet
from core.vcs.console.state import REVISION
from core.vcs.rom.rom import Rom
from oracle.claims.judges import CONTROLS
from oracle.claims.references import REFERENCES
from sessions.claims_packs import ClaimsPack, PackedProblem, as_seen, load_claims
from sessions.packs import truths_path
from workbench.batch.aggregation import aggregate
from workbench.batch.claims.answering import control_records, marked, readings
from workbench.batch.packs.answers import Answers, Parts, as_explanation, read_answers
from workbench.batch.packs.entries import blamed_on
from workbench.batch.sources import known_rom
from workbench.registry import list_methods

_MARKED_BY_RUNNING = ("circuit", "variable")


def mark_pack(
    pack: PathLike,
    files: Sequence[Path],
    roms: Sequence[Rom] = (),
    progress: Progress = quiet,
    notify: Callable[[str], None] = lambda _notice: None,
) -> Leaderboard:
    """An entrant is ranked on each claim of which it answers a task. There, one left out counts as 0."""
    truths = _with_roms(pack, roms)
    entrants = _entrants(files, truths.problems)
    problems = _markable(truths, notify)
    entered = {name: _entered(name, answers, problems, notify) for name, (_, answers) in entrants.items()}
    states, records = defaultdict(list), list[Record]()
    for packed in problems:
        states[packed.origin.state].append(packed.problem)
    with threadpool_limits(1):  # As in a run: more threads would change sums.
        for done, packed in enumerate(problems):
            progress(done / len(problems))
            blank = Record("", packed.origin, truths.provenance)
            with blamed_on(f"The pack {truths_path(pack).name!r} is damaged in {packed.id}"):
                if len(as_seen(packed.problem.question).causes) != packed.size:
                    raise WorkbenchError("Its rotated view is not that of this ROM.")
                records += control_records(packed.problem, blank, truths.protocol)
            for name, (path, answers) in entrants.items():
                if packed.problem.claim in entered[name]:
                    with blamed_on(f"In {path.name!r}, {packed.id}"):
                        own, others = replace(blank, method=name, budget=None), states[packed.origin.state]
                        records.append(_record(own, answers.get(packed.id), packed, others, truths.protocol))
    progress(1)
    return aggregate(records, truths.protocol)


def _record(
    blank: Record, parts: Parts | None, packed: PackedProblem, others: list[Problem], protocol: Protocol
) -> Record:
    problem = packed.problem
    if parts is None:  # Not the mark of an empty answer, which for a graph is above 0.
        score = Score(None, None, None, protocol.name, claim=problem.claim, value=0.0)
        return replace(blank, score=score, marks=(0.0,), warnings=("It was left out.",))
    with np.errstate(all="ignore"):  # The judges refuse what is not finite.
        answer = as_explanation(parts, packed)
        record = marked(blank, [answer], problem, protocol, readings(answer, problem, others))
    return replace(record, cost=Cost())


def _with_roms(pack: PathLike, roms: Sequence[Rom]) -> ClaimsPack:
    def find(name: str, md5: str) -> Rom | None:
        return next((rom for rom in roms if rom.md5 == md5), None) or known_rom(name, md5)

    truths = load_claims(pack, find)
    used = {packed.origin.rom_md5 for packed in truths.problems}
    for rom in (rom for rom in roms if rom.md5 not in used):
        raise WorkbenchError(f"None of the pack's tasks was made with the ROM {rom.name} (MD5 {rom.md5}).")
    return truths


def _markable(truths: ClaimsPack, notify: Callable[[str], None]) -> list[PackedProblem]:
    problems, missing = [], {}
    for packed in truths.problems:
        if packed.task.rom.available or packed.problem.claim not in _MARKED_BY_RUNNING:
            problems.append(packed)
        else:
            missing[packed.origin.rom_md5] = packed.origin.game
    for md5, game in missing.items():
        notify(
            f"The ROM of {game} (MD5 {md5}) was not found, so its tasks of circuit and variable, which are "
            "marked by running, are left out for every entrant; give it with --rom."
        )
    if (revision := truths.provenance.emulator_revision) != REVISION:
        notify(
            f"The pack was made with revision {revision} of the console, and this is {REVISION}, so the "
            "marks of circuit and variable may differ from those that it would have given."
        )
    return problems


def _entrants(files: Sequence[Path], problems: Sequence[PackedProblem]) -> Mapping[str, tuple[Path, Answers]]:
    """Under names that none of our methods, references and controls has."""
    taken = {ORACLE, GRAPH_ORACLE, *CONTROLS, *(each.id for each in (*list_methods(), *REFERENCES))}
    entrants = {}
    for path in files:
        for method, answers in read_answers(path, problems).items():
            name = method.replace(":", " ")  # What stands before a colon is taken for one of ours.
            name += " (imported)" * (name.casefold() in taken)
            if name in entrants:
                raise WorkbenchError(f"Two methods are called {name!r}; rename the one in {str(path)!r}.")
            entrants[name] = path, answers
    return entrants


def _entered(
    name: str, answers: Answers, problems: Sequence[PackedProblem], notify: Callable[[str], None]
) -> set[str]:
    claims = {packed.problem.claim for packed in problems if packed.id in answers}
    own = [packed.id for packed in problems if packed.problem.claim in claims]
    if not claims:
        notify(f"{name} answers no task that can be marked, so it is not ranked.")
    if missing := [id for id in own if id not in answers]:
        notify(f"{name} leaves out {len(missing)} of {len(own)} tasks, such as {missing[0]}; they get 0.")
    return claims
