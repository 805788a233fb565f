"""Where jobs run: in processes on this computer, or on a Dask cluster."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from threading import Thread
from typing import Any

from core.errors import WorkbenchError
from workbench.batch.cache import Outcome
from workbench.batch.jobs import Job, run_job

Lane = Callable[[Job], Future[list[Outcome]]]
"""Takes one job at a time."""

_CONNECTING_SECONDS = 20


@contextmanager
def local_lanes(count: int, work: Callable[[Any], Any] = run_job) -> Iterator[list[Callable[[Any], Future]]]:
    """A process for each, so that it keeps what it knows of a game, and a crash costs just one job."""
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    pools: dict[int, ProcessPoolExecutor] = {}

    def submit(lane: int, job: Any) -> Future:
        if lane in pools:
            with suppress(BrokenProcessPool):
                return pools[lane].submit(work, job)
        pools[lane] = ProcessPoolExecutor(1, context, _start_worker, (lifeline,))
        return pools[lane].submit(work, job)

    try:
        yield [partial(submit, lane) for lane in range(count)]
    finally:
        held.close()
        for pool in pools.values():
            pool.shutdown(cancel_futures=True)
        lifeline.close()


@contextmanager
def cluster_lanes(address: str, count: int) -> Iterator[list[Lane]]:
    """The scheduler gives the jobs of a worker that dies to the others."""
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise WorkbenchError("A cluster needs Dask: pip install 'vcs-workbench[cluster]'.") from None
    with ExitStack() as stack:
        try:
            client = stack.enter_context(distributed.Client(address, timeout=_CONNECTING_SECONDS))
        except (OSError, ValueError) as error:
            raise WorkbenchError(f"No Dask scheduler answers at {address!r}.") from error
        executor = client.get_executor(pure=False)
        stack.callback(executor.shutdown, wait=False)
        yield [lambda job: executor.submit(run_job, job)] * count


def _start_worker(lifeline: Any) -> None:
    """The worker ends when the run lets go of the lifeline, even if that is by being killed."""

    def follow() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
    Thread(target=follow, daemon=True).start()
