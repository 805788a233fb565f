"""Long work, off the UI thread, with progress and cancel."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from core.support.errors import Cancelled, WorkbenchError

Callback = Callable[[Any], object]
_THREADS = 8
"""More than the long jobs that can run at once, so that a step never has to wait for one."""
_TURN = 0.01
"""Seconds of calling back, after which the window gets its turn."""


class WorkerJob:
    """What a piece of work is handed, and what its starter keeps. A cancelled job calls nothing back."""

    def __init__(self, worker: "Worker", title: str, on_partial: Callback | None) -> None:
        self.title = title
        self.share: float | None = None
        """How much is done, from 0 to 1, if the work says."""
        self._worker, self._on_partial = worker, on_partial
        self._cancelled = threading.Event()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()
        self._worker.changed.emit()

    def check(self) -> None:
        """Raise `Cancelled` if the job has been cancelled. Work calls this, or `progress`, often."""
        if self.cancelled:
            raise Cancelled

    def progress(self, done: float, total: float = 1) -> None:
        self.check()
        share = round(done / total, 2) if total else None
        if share != self.share:
            self.share = share
            self._worker.post(self._worker.changed.emit)

    def deliver(self, result: object) -> None:
        """Hand a part of the result to `on_partial`, on the UI thread."""
        self.check()
        self._worker.post(partial(self.call_back, self._on_partial, result))

    def call_back(self, callback: Callback | None, result: object) -> None:
        if callback and not self.cancelled:
            callback(result)


Work = Callable[[WorkerJob], object]


class Worker(QObject):
    """Runs jobs on a few threads. Work must not touch the window's debugger: give it a copy of the state."""

    changed = Signal()
    """A job has started, advanced or ended."""
    failed = Signal(Exception)
    """From a job that has no `on_error`."""
    _posted = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs: list[WorkerJob] = []
        self._pool = ThreadPoolExecutor(_THREADS, "worker")
        self._closed = False
        self._due: deque[Callable[[], object]] = deque()
        self._calling = QTimer(self, singleShot=True, interval=1)
        self._calling.timeout.connect(self._call_due)
        self._posted.connect(self._call_soon, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        """Whether a job is running, or a posted call has yet to be made."""
        return bool(self.jobs or self._due)

    @property
    def keeps_user_waiting(self) -> bool:
        """Whether a job shows in the status bar. Any thread may ask."""
        return any(job.title for job in [*self.jobs])

    def start(
        self,
        title: str,
        work: Work,
        on_done: Callback | None = None,
        on_error: Callback | None = None,
        on_partial: Callback | None = None,
    ) -> WorkerJob:
        """The callbacks run on the UI thread. A job with a title shows in the status bar."""
        job = WorkerJob(self, title, on_partial)
        if self._closed:
            job.cancel()
            return job
        self.jobs.append(job)
        self._pool.submit(self._run, job, work, on_done, on_error or self.failed.emit)
        self.changed.emit()
        return job

    def post(self, function: Callable[[], object]) -> None:
        """From any thread, have a function called on the UI thread."""
        self._due.append(function)
        self._posted.emit()

    def put_off(self, function: Callable[[], object]) -> None:
        """Like `post`, unless that call is due already. Slow drawing then gets a turn of its own."""
        if function not in [*self._due]:
            self.post(function)

    def shut_down(self) -> None:
        """Cancel every job, and wait for those that are running to notice."""
        self._closed = True
        for job in self.jobs:
            job.cancel()
        self._pool.shutdown(cancel_futures=True)

    def _run(
        self,
        job: WorkerJob,
        work: Work,
        on_done: Callback | None,
        on_error: Callback,
    ) -> None:
        try:
            job.check()
            callback, result = on_done, work(job)
        except Cancelled:
            callback, result = None, None
        except Exception as error:
            callback, result = on_error, error
        self.post(partial(self._finish, job, callback, result))

    def _finish(self, job: WorkerJob, callback: Callback | None, result: object) -> None:
        self.jobs.remove(job)
        self.changed.emit()
        job.call_back(callback, result)

    def _call_soon(self) -> None:
        """Qt would make all the posted calls, and the painting, before it next heeded the user."""
        if not self._calling.isActive():
            self._calling.start()

    def _call_due(self) -> None:
        until = perf_counter() + _TURN
        while self._due and perf_counter() < until:
            self._calling.start()  # First, as a call may fail, or wait in a dialog.
            self._due.popleft()()


class JobProblem(NamedTuple):
    """Why a job gave no result."""

    text: str
    cancelled: bool = False


class JobSlot(QObject):
    """Holds one job at a time, so that the latest request wins.

    `on_problem` is told when the job fails, or is cancelled from elsewhere, as in the status bar.
    """

    def __init__(self, worker: Worker, on_problem: Callable[[JobProblem], object] | None = None) -> None:
        super().__init__(worker)
        self._worker, self._on_problem = worker, on_problem
        self._job: WorkerJob | None = None
        worker.changed.connect(self._notice_cancel)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start(
        self,
        title: str,
        work: Work,
        on_done: Callback | None = None,
        on_error: Callback | None = None,
        on_partial: Callback | None = None,
    ) -> WorkerJob:
        """As `Worker.start`, in place of the job before."""
        self.stop()
        done, failed = partial(self._end, on_done), partial(self._end, on_error or self._fail)
        self._job = self._worker.start(title, work, done, failed, on_partial)
        return self._job

    def stop(self) -> None:
        job, self._job = self._job, None
        if job:
            job.cancel()

    def _end(self, callback: Callback | None, result: object) -> None:
        self._job = None
        if callback:
            callback(result)

    def _fail(self, error: Exception) -> None:
        if self._on_problem:
            self._on_problem(JobProblem(str(error)))
        if not (self._on_problem and isinstance(error, WorkbenchError)):
            self._worker.failed.emit(error)

    def _notice_cancel(self) -> None:
        if self._job and self._job.cancelled:  # A cancelled job calls nothing back.
            self._end(self._on_problem, JobProblem("Cancelled.", cancelled=True))
