"""Shares jobs out over this computer's cores or over a cluster, and collects what comes of them."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby

from core.study.study import Study
from core.study.subject import Access
from core.support.errors import Cancelled, WorkbenchError
from core.support.progress import Progress, part
from workbench.batch.cache import Outcome
from workbench.batch.jobs import Job, run_job
from workbench.batch.process import CannotStart
from workbench.batch.time_limit import default_limit
from workbench.batch.workers import Lane, call_from_dask, cluster_lanes, keep_busy, local_lanes
from workbench.registry import list_methods

Results = Generator[tuple[Job, list[Outcome]], None, None]


def run_locally(jobs: Sequence[Job], cores: int, progress: Progress) -> Results:
    """A process for each core. With fewer states than cores, the spare ones become threads."""
    width = min(cores, len({job.source.origin for job in jobs}))
    if width > 1:
        _compile_kernels(jobs, part(progress, 0, 0))
    with local_lanes(width, run_job) as lanes:
        yield from _share_out([replace(job, threads=cores // width) for job in jobs], lanes, progress)


def run_on_cluster(
    jobs: Sequence[Job], address: str, width: int, progress: Progress, notify: Callable[[str], None]
) -> Results:
    with cluster_lanes(address, width, _run_from_dask, notify) as lanes:
        yield from _share_out(jobs, lanes, progress)


def _run_from_dask(job: Job) -> list[Outcome]:
    """One entrant at a time, so that each has its own time limit and fails alone."""
    alone = [replace(job, entrants=(entrant,)) for entrant in job.entrants]
    return [each for one in alone for each in _outcomes(one, partial(call_from_dask, run_job, one))]


def _compile_kernels(jobs: Sequence[Job], progress: Progress) -> None:
    """In a worker, since a compiler cannot be interrupted. Whatever goes wrong, the jobs will meet too."""
    ids = {entrant.method for job in jobs for entrant in job.entrants}
    if source := next((job.source for job in jobs if job.source.stored_only is None), None):
        gradients = any(
            each.id in ids and Access.GRADIENT in each.access for each in list_methods(vision=True)
        )
        waiting = iter([[gradients]])
        with local_lanes(1, source.compile) as lanes:
            list(keep_busy(lanes, lambda _lane: next(waiting, []), 1, progress))


class _Backlog:
    """The states that no lane has begun, each as a list of jobs.

    A lane keeps to one game for as long as that has work, since its process keeps the game's recordings.
    But all lanes finish a session before another is begun, so that each is read once and only one is open.
    """

    def __init__(self, jobs: Sequence[Job], lanes: int) -> None:
        self._by_game: dict[str, deque[list[list[Job]]]] = {}
        self._games = [""] * lanes
        self._begun: deque[list[Job]] = deque()
        states = [list(own) for _, own in groupby(jobs, lambda job: job.source.origin)]
        for _, together in groupby(states, lambda own: own[0].source.origin.session or own[0].source.origin):
            batch = list(together)
            self._by_game.setdefault(batch[0][0].source.origin.rom_md5, deque()).append(batch)

    def next_state(self, lane: int) -> list[Job]:
        if not self._begun and self._by_game:
            game = self._games[lane] = self._game_for(lane)
            self._begun.extend(self._by_game[game].popleft())
            if not self._by_game[game]:
                del self._by_game[game]
        return self._begun.popleft() if self._begun else []

    def _game_for(self, lane: int) -> str:
        """Its own; or else one that no lane has; or else any."""
        if self._games[lane] in self._by_game:
            return self._games[lane]
        return next((game for game in self._by_game if game not in self._games), next(iter(self._by_game)))


def _share_out(jobs: Sequence[Job], lanes: Sequence[Lane], progress: Progress) -> Results:
    backlog = _Backlog(jobs, len(lanes))
    for job, future in keep_busy(lanes, lambda lane: _ready(backlog.next_state(lane)), len(jobs), progress):
        yield job, _outcomes(job, future.result)


def _ready(jobs: list[Job]) -> list[Job]:
    """One state's, with their studies and limit. A session is opened this late to keep memory flat."""
    if not jobs:
        return []
    source, protocol, studies = jobs[0].source, jobs[0].cache.protocol, []
    if source.origin.session:
        with suppress(WorkbenchError):  # Each job will meet the same error, and record it.
            studies = source.studies(protocol)
    if source.stored_only is None:
        studies = [Study(study.task) for study in studies]
    limit = jobs[0].time_limit or default_limit(studies[0].task.horizon if studies else protocol.horizon)
    return [replace(job, studies=tuple(studies), time_limit=limit) for job in jobs]


def _outcomes(job: Job, result: Callable[[], list[Outcome]]) -> list[Outcome]:
    try:
        return result()
    except (CannotStart, Cancelled):
        raise
    except CancelledError:
        return job.failure(WorkbenchError("The scheduler gave it up, or was itself stopped."))
    except Exception as error:
        return job.failure(error)
