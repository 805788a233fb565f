"""The work behind a leaderboard: methods run on one state's tasks, and marked."""

from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

import numpy as np
from threadpoolctl import threadpool_limits

from core.errors import WorkbenchError
from core.state import REVISION
from core.study.leaderboard import GRAPH_ORACLE, ORACLE, Example, Origin, Provenance, Record
from core.study.method import describe_failure
from core.study.results import Attribution, Explanation, Graph
from core.study.shared_runs import SharedRuns
from core.study.study import Study
from core.study.truth import Truth
from oracle.beside import curve_areas, full_truth
from oracle.oracle import Oracle
from oracle.scoring import score
from workbench import __version__
from workbench.batch.cache import Cache, Outcome
from workbench.batch.examples import example_of
from workbench.batch.sources import Source
from workbench.marking import NAIVE, explain_under
from workbench.plugins import Plugin, install_plugins


@dataclass(frozen=True)
class Entrant:
    """A method as it enters a run."""

    method: str
    version: int = 1
    naive: bool = False
    code: str = ""
    """The hash of a user's sources, so that editing them is noticed."""


@dataclass(frozen=True)
class Job:
    source: Source
    entrants: tuple[Entrant, ...]
    cache: Cache
    plugins: tuple[Plugin, ...] = ()
    threads: int = 1
    studies: tuple[Study, ...] = ()
    """A session's, for a worker that may not see the file."""

    def record(self, entrant: Entrant, origin: Origin) -> Record:
        """One that is yet to be given its score or its error."""
        protocol = self.cache.protocol
        made_by = Provenance(
            protocol.name, protocol.digest, protocol.seed, entrant.version, __version__, REVISION
        )
        return Record(entrant.method, origin, made_by, naive=entrant.naive)

    def failure(self, error: BaseException) -> list[Outcome]:
        failed = [
            replace(self.record(each, self.source.origin), error=_in_words(error)) for each in self.entrants
        ]
        return [Outcome((record,)) for record in failed]


def run_job(job: Job) -> list[Outcome]:
    """One outcome for each entrant. A method that fails on a task fails there alone."""
    with _ONE_AT_A_TIME, threadpool_limits(1):  # More threads would change sums, and so the results.
        try:
            install_plugins(job.plugins)
            bench = _bench_for(job)
        except Exception as error:
            return job.failure(error)
        return [bench.outcome(job, entrant) for entrant in job.entrants]


class _Bench:
    """One state's tasks and truths, which serve one job after another."""

    def __init__(self, job: Job) -> None:
        self._source, self._cache, self._protocol = job.source, job.cache, job.cache.protocol
        self._studies = list(job.studies or job.source.studies(self._protocol))
        self._oracle = Oracle(self._studies[0].task, job.threads)
        self._truths: dict[tuple[int, int | None], Truth] = {}

    def outcome(self, job: Job, entrant: Entrant) -> Outcome:
        shared = SharedRuns([study.task for study in self._studies])
        records: list[Record] = []
        examples: list[Example] = []
        graphs: list[np.ndarray] = []
        repeats: set[int] = set()
        for index, study in enumerate(self._studies):
            record = job.record(entrant, self._source.origin_of(index, study.task, self._protocol))
            try:
                if (explanation := self._explain(entrant, index, shared)) is None:
                    continue
                if isinstance(explanation, Graph):
                    if any(np.array_equal(explanation.values, earlier) for earlier in graphs):
                        repeats.add(index)  # It does not depend on the output, and neither does its truth.
                    graphs.append(explanation.values)
                record, truth = self._marked(record, explanation)
                if record.score and record.score.F is not None and not examples:
                    causes = study.task.causes
                    examples.append(example_of(record.origin, causes, explanation, truth, record.score.F))
            except Exception as error:
                record = replace(record, error=_in_words(error))
            records.append(record)
        if not any(record.error for record in records):  # Else each task must weigh as much as a failed one.
            records = [record for record in records if record.origin.index not in repeats]
        return Outcome(tuple(records), *examples)

    def _explain(self, entrant: Entrant, index: int, shared: SharedRuns) -> Explanation | None:
        """Without the ROM, the latest that is stored, if any."""
        study, method = self._studies[index], entrant.method
        if method in (ORACLE, GRAPH_ORACLE):
            lag = None if method == ORACLE else 1
            if not self._source.rom.image and not study.truth(self._protocol, lag):
                return None
            values = self._truth(index, lag).values
            return Attribution(values) if lag is None else Graph(values, lag)
        if not self._source.rom.image:
            stored = (finding.explanation for finding in reversed(study.findings))
            return next((each for each in stored if each.method == method), None)
        rule = NAIVE if entrant.naive else {}
        return explain_under(
            self._protocol, method, study.task, shared=shared, threads=self._oracle.threads, **rule
        )

    def _marked(self, record: Record, explanation: Explanation) -> tuple[Record, Truth]:
        task, lag = self._studies[record.origin.index].task, getattr(explanation, "lag", None)
        truth = self._truth(record.origin.index, lag)
        marks = score(explanation, truth)
        if "curves" in self._protocol.beside and lag is None and task.rom.image and not record.naive:
            areas = curve_areas(task, explanation, truth, self._oracle.threads)
            marks = replace(marks, beside={**marks.beside, **areas})
        return replace(
            record,
            provenance=replace(record.provenance, method_version=explanation.version),
            form="map" if lag is None else "graph",
            score=marks,
            cost=explanation.cost,
            derailed_share=truth.derailed_share,
            warnings=explanation.warnings,
        ), truth

    def _truth(self, index: int, lag: int | None) -> Truth:
        study = self._studies[index]
        if not self._source.rom.image:
            if stored := study.truth(self._protocol, lag):
                return stored
            raise WorkbenchError(
                f"The session holds no truth under {self._protocol.name}, and its ROM is absent."
            )
        which = (index if lag is None else 0, lag)
        if which not in self._truths:
            key = (self._source.content, self._source.origin.episode, *which)
            if (truth := self._cache.truth(*key)) is None:
                truth = full_truth(self._oracle.about(study.task.output), self._protocol, lag)
                self._cache.keep_truth(truth, *key)
            self._truths[which] = truth
        return self._truths[which]


_ONE_AT_A_TIME = Lock()  # A cluster's worker may have several threads, and they share the bench.
_LATEST: dict[tuple[Origin, str, str, Path], _Bench] = {}


def _bench_for(job: Job) -> _Bench:
    key = (job.source.origin, job.source.content, job.cache.protocol.digest, job.cache.folder)
    if key not in _LATEST:
        _LATEST.clear()
        _LATEST[key] = _Bench(job)
    return _LATEST[key]


def _in_words(error: BaseException) -> str:
    return str(error) if isinstance(error, WorkbenchError) else f"{describe_failure(error, '')}."
