"""Puts a state's problems to each entrant, at each budget, and marks the answers."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from core.reporting.leaderboard import Record
from core.study.claims import CLAIMS, Question
from core.study.coalitions import Coalitions
from core.study.method import ORACLE, Method, error_in_words
from core.study.problems import Problem
from core.study.protocol import Protocol
from core.study.results import Explanation, Score
from core.study.subject import Access, without_extras
from core.study.task import SharedRuns, Task
from core.support.errors import NotApplicable, WorkbenchError
from oracle.claims.judge import Mark, mean_mark, overlap
from oracle.claims.judges import JUDGES, controls
from oracle.claims.references import REFERENCE, REFERENCES
from workbench.batch.cache import Outcome
from workbench.batch.time_limit import on_the_clock
from workbench.registry import find_method

if TYPE_CHECKING:
    from workbench.batch.jobs import Entrant, Job

READ_AS = "as_"
"""Before a claim's name, among a score's secondary metrics: the answer's mark when it is read as that."""
UNCHANGED = "unchanged"
"""The overlap of an answer with the method's own on the same cartridge with its circuit drawn again."""


class Sitting:
    """One state's problems, which serve one job after another, and are also kept on disk.

    In a comparison, only those of an entrant's own claims are set, under the indices of the earlier run.
    """

    def __init__(self, job: "Job") -> None:
        self._source, self._protocol, self._threads = job.source, job.cache.protocol, job.threads
        self._tasks = [study.task for study in job.studies or job.source.studies(self._protocol)]
        self._task, self._cache = self._tasks[0], job.cache
        self._claims: frozenset[str] | None = None
        self._set(() if job.source.expected else CLAIMS)

    def _set(self, claims: Collection[str]) -> None:
        if self._claims == frozenset(claims):
            return
        source, some = self._source, sorted(claims) if self._source.expected else []
        key = (source.revision, source.content, source.origin.episode, *some)
        if (problems := self._cache.problems(self._task, *key) if claims else []) is None:
            problems = source.problems(self._tasks, self._protocol, self._threads, claims)
            self._cache.keep_problems(problems, *key)
        self._claims, self._problems = frozenset(claims), problems
        self._shared = {problem.task: SharedRuns([problem.task]) for problem in problems}

    def _blanks(self, job: "Job", entrant: "Entrant") -> list[tuple[Problem, Record]]:
        expected = self._source.expected
        earlier = (task.index for task in expected if task.claim in (self._claims or ()))
        return [
            (problem, job.record(entrant, self._source.origin_of_problem(index, problem, self._protocol)))
            for problem, index in zip(self._problems, chain(earlier, count(len(expected))), strict=False)
        ]

    def outcome(self, job: "Job", entrant: "Entrant") -> Outcome:
        """The oracle stands for the ceiling and the controls, and "reference" for each claim's own."""
        try:
            if entrant.method == ORACLE:
                pairs = self._blanks(job, entrant)
                return Outcome(tuple(r for pair in pairs for r in control_records(*pair, self._protocol)))
            methods = REFERENCES if entrant.method == REFERENCE else [self._with_claims(entrant)]
            if self._source.expected:
                self._set({task.claim for task in self._source.expected}.intersection(methods[0].claims))
            pairs = self._blanks(job, entrant)
        except NotApplicable:
            return Outcome(())
        except Exception as error:
            return job.failure(error, [entrant])[0]
        records = (
            record
            for method in methods
            for problem, blank in pairs
            if problem.claim in method.claims
            for record in self._records(method, entrant, problem, blank)
        )
        return Outcome(tuple(records))

    def _with_claims(self, entrant: "Entrant") -> Method:
        """A method that states no claim gets that of its annotation, or else of what it returns."""
        method = find_method(entrant.method)
        if method.claims:
            return method
        if (claim := method.annotated_claim) is None:
            budget = self._protocol.budgets[-1] * self._task.horizon
            try:
                claim = self._explain(method, entrant, self._task, self._protocol.seed, budget).claim
            except NotApplicable:
                raise
            except WorkbenchError as error:
                hint = "It states no claim, so it was first tried on a plain task, which has no baseline"
                raise WorkbenchError(f"{error} {hint}: give it claim=.") from error
        return replace(method, claims=(claim,))

    def _records(
        self, method: Method, entrant: "Entrant", problem: Problem, blank: Record
    ) -> Iterator[Record]:
        """A method that can run nothing answers once, for all budgets."""
        runs_anything = method.access & (Access.INTERVENE | Access.GRADIENT)
        for budget in budgets_of(problem, self._protocol) if runs_anything else (0,):
            name = method.id if entrant.method == REFERENCE else blank.method
            record = replace(blank, method=name, budget=budget)
            try:
                yield self._answered(record, method, entrant, problem)
            except NotApplicable as reason:
                reasons = {"value": str(reason)}
                yield replace(record, score=Score(None, None, None, self._protocol.name, reasons))
            except Exception as error:
                yield replace(record, error=error_in_words(error))

    def _answered(self, record: Record, method: Method, entrant: "Entrant", problem: Problem) -> Record:
        frames = (record.budget or 1) * problem.task.horizon
        answers = [first := self._explain(method, entrant, problem.question, problem.seed, frames)]
        for seed in range(problem.seed + 1, problem.seed + self._protocol.seeds * first.drew):
            answers.append(self._explain(method, entrant, problem.question, seed, frames))
        beside = readings(first, problem, self._problems)
        if first.values.any() and (rewired := self._source.rewired(problem.task, self._protocol)):
            with suppress(WorkbenchError):  # No rule picked that question, so it may have no answer.
                question = replace(problem.question, task=rewired)
                other = self._explain(method, entrant, question, problem.seed, frames)
                beside[UNCHANGED] = overlap(first.values, other.values)
        return marked(record, answers, problem, self._protocol, beside)

    def _explain(
        self, method: Method, entrant: "Entrant", asked: Task | Question, seed: int, frames: int
    ) -> Explanation:
        parameters = {**self._protocol.parameters.get(method.id, {}), **entrant.options}
        seed += parameters.pop("seed", 0) * self._protocol.seeds  # So that no two rows share a seed.
        shared = self._shared.get(asked.task) if isinstance(asked, Question) else None
        with on_the_clock(), without_extras():
            return method.explain(
                asked, seed=seed, budget=frames, threads=self._threads, shared=shared, **parameters
            )


def budgets_of(problem: Problem, protocol: Protocol) -> tuple[int, ...]:
    return protocol.table_budgets if isinstance(problem.truth, Coalitions) else protocol.budgets


def control_records(problem: Problem, blank: Record, protocol: Protocol) -> Iterator[Record]:
    for name, answers in controls(problem, protocol.seeds):
        yield marked(replace(blank, method=name), answers, problem, protocol, {})


def marked(
    record: Record, answers: list[Explanation], problem: Problem, protocol: Protocol, beside: dict[str, float]
) -> Record:
    """A record, filled in with the marks of one answer for each seed, and with the cost of the dearest."""
    marks: list[Mark] = [JUDGES[problem.claim].mark(answer, problem) for answer in answers]
    figures = {name: round(value, 4) for name, value in {**mean_mark(marks).beside, **beside}.items()}
    values = tuple(round(mark.value, 6) for mark in marks)
    cost = max((answer.cost for answer in answers), key=lambda cost: (cost.bypassed, cost.frames))
    return replace(
        record,
        provenance=replace(record.provenance, seed=problem.seed),
        form=answers[0].form,
        score=Score(None, None, None, protocol.name, {}, figures, problem.claim, round(fmean(values), 6)),
        marks=values,
        cost=replace(cost, seconds=round(cost.seconds, 3)),
        warnings=answers[0].warnings,
    )


def readings(answer: Explanation, problem: Problem, problems: list[Problem]) -> dict[str, float]:
    """A map's marks on the other claims about the same output. A cause that it was not asked about gets 0."""
    if answer.form != "map":
        return {}
    task, found = problem.task, {}
    weights = dict(zip(task.causes, answer.values, strict=True))
    for other in problems:
        if other is not problem and (other.task.system, other.task.output) == (task.system, task.output):
            judge, said = JUDGES[other.claim], np.array([weights.get(c, 0.0) for c in other.task.causes])
            if (reading := judge.read(said, other)) is not None:
                found[READ_AS + other.claim] = judge.mark(reading, other).value
    return found
