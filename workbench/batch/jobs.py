"""The work behind a leaderboard: methods run on one state's tasks, and scored into records."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any, ClassVar

import numpy as np
from cachetools import LRUCache, cached
from threadpoolctl import ThreadpoolController

from core.reporting.leaderboard import Example, Origin, Record, RecordProvenance
from core.study.claims import CLAIMS
from core.study.method import CONSTANT, error_in_words
from core.study.problems import Problem
from core.study.protocol import Protocol
from core.study.results import Explanation, Score
from core.study.study import Finding, Study
from core.study.subject import without_extras
from core.study.task import SharedRuns, Task
from core.study.truth import Truth
from core.support.errors import NotApplicable, WorkbenchError
from core.support.progress import Progress, quiet
from oracle.claims.families import Examiner
from oracle.oracle import Oracle
from oracle.secondary_metrics import curve_areas, full_truth
from workbench import __version__
from workbench.batch.cache import Cache, Outcome
from workbench.batch.claims.answering import Sitting
from workbench.batch.sweeps import Settings, row_id, values_of
from workbench.batch.time_limit import on_the_clock
from workbench.evaluation import NAIVE, ORACLE_LAGS, Evaluator
from workbench.plugins.by_value import TypedCode
from workbench.plugins.loading import Plugin, install_plugins
from workbench.registry import declared_form


@dataclass(frozen=True)
class Source(ABC):
    """One state of a system. It holds no task, so that a run can list any number."""

    origin: Origin
    content: str
    """A hash of what its tasks are made from."""
    expected: tuple[Origin, ...] = field(default=(), kw_only=True, repr=False)
    """In a comparison: its tasks in the earlier run."""
    revision: ClassVar[int] = 1
    """Of the system's simulator."""

    @abstractmethod
    def studies(self, protocol: Protocol) -> list[Study]:
        """Its tasks, which differ only in their output."""

    def origin_of(self, index: int, task: Task, protocol: Protocol) -> Origin:
        return replace(self.origin, index=index, regime="other", output=str(task.output))

    def problems(
        self, tasks: Sequence[Task], protocol: Protocol, threads: int, claims: Collection[str] = CLAIMS
    ) -> list[Problem]:
        """Under "claims": what is asked of this state, given its tasks."""
        return Examiner(tasks[0], [task.output for task in tasks], [], protocol, threads).problems(claims)

    def origin_of_problem(self, index: int, problem: Problem, protocol: Protocol) -> Origin:
        origin, horizon = self.origin_of(index, problem.task, protocol), problem.task.horizon
        own = None if horizon == protocol.horizon else horizon
        return replace(origin, horizon=own, claim=problem.claim, families=problem.families)

    def rewired(self, task: Task, protocol: Protocol) -> Task | None:
        """The task with other code behind its output, for the randomisation check, if that can be had."""
        return None

    def control(self, task: Task) -> Explanation | None:
        """What the entrant `CONSTANT` says, if this system has one."""
        return None

    def reported(
        self, record: Record, task: Task, explanation: Explanation, truth: Truth
    ) -> tuple[Record, Example | None]:
        """A scored record as a leaderboard keeps it, and what a report may show of its explanation."""
        return record, Example.of(record, task.causes, explanation, truth)

    @property
    def stored_only(self) -> tuple[str, ...] | None:
        """Where its system cannot run: the methods whose explanations it has stored."""
        return None

    def compile(self, gradients: bool) -> None:  # noqa: B027
        """Do once, before the workers start, what each of them would otherwise do at the same time."""


@dataclass(frozen=True)
class Entrant:
    """A method as it enters a run."""

    method: str
    version: int = 1
    naive: bool = False
    code: str = ""
    """The hash of a user's sources, so that editing them is noticed."""
    settings: Settings = ()
    """Its parameters, budget and seed, where it does not take the protocol's."""

    @property
    def id(self) -> str:
        return row_id(self.method, self.settings)

    @property
    def options(self) -> dict[str, Any]:
        """As `explain` takes them."""
        return values_of(self.method, self.settings) | (NAIVE if self.naive else {})


@dataclass(frozen=True)
class Job:
    source: Source
    entrants: tuple[Entrant, ...]
    cache: Cache
    plugins: tuple[Plugin | TypedCode, ...] = ()
    threads: int = 1
    studies: tuple[Study, ...] = ()
    """A session's, for a worker that may not see the file."""
    time_limit: float | None = None
    """For each entrant, in seconds; None until the state's horizon gives the default."""

    def record(self, entrant: Entrant, origin: Origin) -> Record:
        """One that is yet to be given its score or its error."""
        made_by = RecordProvenance.of(self.cache.protocol, entrant.version, __version__, self.source.revision)
        return Record(entrant.id, origin, made_by, naive=entrant.naive)

    def failure(self, error: BaseException, entrants: Sequence[Entrant] = ()) -> list[Outcome]:
        failed = [
            replace(self.record(each, self.source.origin), error=error_in_words(error))
            for each in entrants or self.entrants
        ]
        return [Outcome((record,)) for record in failed]


def run_job(job: Job) -> list[Outcome]:
    """One outcome for each entrant. A method that fails on a task fails there alone."""
    with _thread_pools().limit(limits=1):  # More threads would change sums, and so the results.
        try:
            install_plugins(job.plugins)
            evaluator = _evaluator_for(job)
        except Exception as error:
            return job.failure(error)
        return [evaluator.outcome(job, entrant) for entrant in job.entrants]


@cached(LRUCache(1), key=lambda: len(sys.modules))
def _thread_pools() -> ThreadpoolController:
    """To find them takes longer than many a job, and only an import brings a new one."""
    return ThreadpoolController()


def recorded(record: Record, finding: Finding, truth: Truth) -> Record:
    """A record, filled in with a scored explanation."""
    explanation, score = finding.explanation, finding.score
    return replace(
        record,
        provenance=replace(record.provenance, method_version=explanation.version),
        form=truth.form,
        score=score and replace(score, beside={**score.beside, **curve_areas(finding.curves or {})}),
        cost=explanation.cost,
        derailed_share=truth.derailed_share,
        warnings=explanation.warnings,
    )


class _StateEvaluator(Evaluator):
    """One state's tasks and truths, which serve one job after another. Truths are also kept on disk."""

    def __init__(self, job: Job) -> None:
        studies = job.studies or job.source.studies(job.cache.protocol)
        super().__init__(job.cache.protocol, Oracle(studies[0].task, job.threads))
        self._source, self._cache, self._can_run = job.source, job.cache, studies[0].task.system.can_run
        if self._can_run:
            system = studies[0].task.system.remembering([each.task.output for each in studies])
            studies = [Study(each.task.on(system)) for each in studies]
        self._studies = studies
        self._places = {id(study): index for index, study in enumerate(self._studies)}

    def outcome(self, job: Job, entrant: Entrant) -> Outcome:
        shared = SharedRuns([study.task for study in self._studies])
        curves = "curves" in self.protocol.beside and self._can_run and not entrant.naive
        records: list[Record] = []
        example: Example | None = None
        graphs: dict[int, bytes] = {}
        for index, study in enumerate(self._studies):
            record = job.record(entrant, self._source.origin_of(index, study.task, self.protocol))
            try:
                if (explanation := self._explanation(study, entrant, shared)) is None:
                    continue
                finding, truth = (
                    self.score(study, explanation, curves=curves),
                    self.truth(study, explanation.lag),
                )
                record, shown = self._source.reported(
                    recorded(record, finding, truth), study.task, explanation, truth
                )
                example = example or shown
                graphs |= {index: _digest(explanation.values)} if explanation.form == "graph" else {}
            except NotApplicable as reason:
                score = Score.undefined(self.protocol.name, str(reason))
                record = replace(record, form=declared_form(entrant.method), score=score)
            except Exception as error:
                record = replace(record, error=error_in_words(error))
            records.append(record)
        if not any(record.error for record in records):  # Else each task must weigh as much as a failed one.
            repeats = _repeats(graphs)
            records = [record for record in records if record.origin.index not in repeats]
        return Outcome(tuple(records), example)

    def _explanation(self, study: Study, entrant: Entrant, shared: SharedRuns) -> Explanation | None:
        """Where nothing can run, the latest that is stored, if any."""
        method = entrant.method
        if method in ORACLE_LAGS:
            known = self._can_run or study.truth(self.protocol, ORACLE_LAGS[method])
            return self.explain(study, method) if known else None
        if method == CONSTANT and (control := self._source.control(study.task)):
            return control
        if self._can_run:
            with on_the_clock(), without_extras():
                return self.explain(study, method, quiet, shared=shared, **entrant.options)
        stored = (finding.explanation for finding in reversed(study.findings))
        return next((each for each in stored if each.method == method), None)

    def _measure(self, study: Study, lag: int | None, progress: Progress) -> Truth:
        index = self._places[id(study)]
        if lag is not None and index:  # A graph's truth does not depend on the output.
            return self.truth(self._studies[0], lag)
        key = (self._source.revision, self._source.content, self._source.origin.episode, index, lag)
        if (truth := self._cache.truth(*key)) is None:
            if lag is None and not index and "all_values" in self.protocol.beside:
                # Each picture is drawn once for all. An output that fails will do so again, in its own task.
                with suppress(WorkbenchError):
                    self.oracle.effects_on([each.task.output for each in self._studies])
            truth = full_truth(self.oracle.about(study.task.output), self.protocol, lag)
            self._cache.keep_truth(truth, *key)
        return truth


@cached(
    LRUCache(1),
    key=lambda job: (
        job.source.origin,
        job.source.content,
        job.source.expected,
        job.cache.protocol.digest,
        job.cache.folder,
    ),
)
def _evaluator_for(job: Job) -> _StateEvaluator | Sitting:
    return Sitting(job) if job.cache.protocol.by_claim else _StateEvaluator(job)


def _digest(values: np.ndarray) -> bytes:
    return sha256((values + 0.0).tobytes()).digest()  # The sum makes -0 the same as 0.


def _repeats(graphs: dict[int, bytes]) -> set[int]:
    """A graph that does not depend on the output is scored once, since neither does its truth."""
    first = {graph: index for index, graph in reversed(graphs.items())}
    return graphs.keys() - first.values()
