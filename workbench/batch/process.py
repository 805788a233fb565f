"""A worker process that can be killed at any moment, whatever it is doing."""

import gc
import math
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from core.support.errors import Cancelled, WorkbenchError
from core.support.text import guard_streams
from workbench.batch.time_limit import JobClock, OutOfTime

_STARTING = threading.Lock()
_TICK = 0.1
_LONGEST_TICK = 1.0
"""After a longer one, the run or the whole computer was suspended, which is not the job's fault."""
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
"""With Python's 700, importing torch and scikit-learn spends seconds in looking for garbage."""

_GUARD = """
import contextlib, os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.stdin.readline()
for kill in (os.kill, getattr(os, "killpg", os.kill)):
    with contextlib.suppress(OSError):
        kill(int(sys.argv[1]), 9)
"""
"""A program that kills a worker, and what that has started, once its input has a line or ends.

The input ends when the run does, even if that is by being killed. A thread in the worker could not stand in
for it, since a C call can keep the GIL for ever.
"""


class CannotStart(WorkbenchError):
    """No job can run, so the run ends."""


class ProcessDied(WorkbenchError):
    """In the middle of a job, which fails alone."""


class WorkerProcess:
    """Makes one call at a time in a process of its own, which is replaced after a mishap."""

    def __init__(self) -> None:
        self._guard: subprocess.Popen[bytes] | None = None

    def call(
        self, work: Callable[[Any], Any], job: Any, limit: float | None, stopped: Callable[[], bool]
    ) -> Any:
        """`work(job)`, unless it spends over `limit` seconds `on_the_clock`, or `stopped()` comes true."""
        try:
            if not self._guard or not self._process.is_alive():
                self._start(stopped)
            self._connection.send((work, job))
            result, error = self._answer(limit or math.inf, stopped)
        except BaseException as mishap:
            self.kill()
            if isinstance(mishap, EOFError | OSError):
                raise ProcessDied("Its worker process died, from a crash or a lack of memory.") from None
            raise
        if error:
            raise error
        return result

    def kill(self) -> None:
        if guard := self._guard:
            self._guard = None
            guard.communicate(b"\n")
            self._process.kill()  # In case the guard has itself been killed.
            self._process.join()
            self._connection.close()

    def _start(self, stopped: Callable[[], bool]) -> None:
        self.kill()
        context = multiprocessing.get_context("spawn")
        # Dask's workers and ours are daemons, which may have no children lest those outlive them.
        multiprocessing.current_process().daemon = False
        try:
            (self._connection, theirs), self._clock = context.Pipe(), JobClock()
            self._process = context.Process(target=_serve, args=(theirs, self._clock), daemon=True)
            with theirs, _deaf_to_interrupts(), _no_absent_script():
                self._process.start()
                guard = [sys.executable, "-I", "-S", "-c", _GUARD, str(self._process.pid)]
                self._guard = subprocess.Popen(guard, stdin=subprocess.PIPE, start_new_session=True)
        except OSError as error:
            raise CannotStart(f"A worker process could not start: {error.strerror}.") from error
        try:
            self._answer(math.inf, stopped)
        except (EOFError, OSError):
            raise CannotStart(
                "A worker process could not start; in a script, the call must stand "
                'under `if __name__ == "__main__":`.'
            ) from None

    def _answer(self, limit: float, stopped: Callable[[], bool]) -> Any:
        spent, then = 0.0, time.monotonic()
        while not self._connection.poll(_TICK):
            if stopped():
                raise Cancelled
            if not self._process.is_alive() and not self._connection.poll():
                raise EOFError  # A process that it has forked keeps the pipe open.
            now = time.monotonic()
            spent, then = spent + min(now - then, _LONGEST_TICK) * self._clock.running, now
            if spent > limit:
                raise OutOfTime(limit)
        return self._connection.recv()


def _serve(connection: Connection, clock: JobClock) -> None:
    """The life of a worker."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.setpgid(0, 0)  # So that the processes that a method starts are killed with it.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    multiprocessing.current_process().daemon = False  # Else it could start none.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    clock.install()
    guard_streams()
    with suppress(EOFError, OSError):  # The run has gone.
        connection.send("ready")
        while True:
            work, job = connection.recv()
            try:
                answer: tuple[Any, Exception | None] = work(job), None
            except Exception as error:
                answer = None, error
            print(end="", flush=True)  # What a method has printed would be lost in a kill.
            connection.send(answer)


@contextmanager
def _no_absent_script() -> Iterator[None]:
    """A new process runs the main module's file again, even the "<stdin>" of a program that was piped in."""
    with _STARTING:
        main = vars(sys.modules["__main__"])
        absent = main.get("__file__") and not Path(main["__file__"]).is_file()
        hidden = {"__file__": main.pop("__file__")} if absent else {}
        try:
            yield
        finally:
            main.update(hidden)


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """A process inherits this, so that a Ctrl+C in the middle of its imports prints no traceback."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it would lift the block.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
