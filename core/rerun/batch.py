"""Re-runs in batches, shared out over threads."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.checks import whole_number
from core.console import played_actions
from core.errors import WorkbenchError
from core.hardware.machine import COLLISIONS, OBJECTS, PIXELS, RAM_SIZE, WIDTH
from core.progress import Progress, quiet
from core.rerun.kernel import SITE, UNSET, rerun
from core.rerun.records import copy_records
from core.rom import Rom
from core.state import State
from core.study.causes import Cause
from core.wiring import Machine, build_machine

Item = TypeVar("Item")
Result = TypeVar("Result")

_FRAMES_PER_BATCH = 480  # Short enough to cancel promptly, long enough to hide Python.
_MOST_RUNS_PER_BATCH = 64
_ITEMS_AHEAD = 8  # For each thread, so that none waits for another's slow item.


@dataclass(frozen=True)
class Runs:
    """How a batch of re-runs ended. The first axis of every array is the run."""

    rom: Rom
    start: State
    ends: np.ndarray
    """`STATE` records."""
    screens: NDArray[np.uint8]
    """Empty unless pixels were asked for."""
    objects: NDArray[np.uint8]
    """Object maps (see `core.objects`); empty unless asked for."""
    history: NDArray[np.uint8]
    """RAM after each frame, (runs, frames, 128); empty unless asked for."""

    def __len__(self) -> int:
        return len(self.ends)

    @property
    def ram(self) -> NDArray[np.uint8]:
        return self.ends["ram"]

    def derailed(self, undisturbed: "Runs") -> NDArray[np.bool_]:
        """Which runs jammed, left their code or stopped making frames, where the undisturbed one did not."""
        return derailed(self.ends, undisturbed.ends)


def derailed(states: np.ndarray, undisturbed: np.ndarray) -> NDArray[np.bool_]:
    return states["faults"] & ~undisturbed["faults"] != 0


@dataclass(frozen=True)
class Replay:
    """A start and the actions that follow it."""

    rom: Rom
    start: State
    actions: tuple[int, ...]

    def run(
        self,
        causes: Sequence[Cause],
        values: ArrayLike,
        read: Callable[[Runs], Result],
        *,
        clamp: bool | Sequence[bool] = False,
        detail: int = COLLISIONS,
        history: bool = False,
        threads: int | None = None,
        progress: Progress = quiet,
    ) -> list[Result]:
        """Re-run once for each row of `values`, (runs, causes), where `UNSET` leaves a cause alone.

        Runs are handed to `read` a batch at a time, so that their screens need not all be kept.
        """
        table = checked_values(causes, values)
        for cause in causes:
            check_reach(cause, self.rom, len(self.actions))
        if np.shape(clamp) not in ((), (len(causes),)):
            raise WorkbenchError(f"`clamp` is one truth value, or one for each of the {len(causes)} causes.")
        held = np.broadcast_to(clamp, len(causes))
        places = np.array(
            [(*cause.site, cause.frame, hold) for cause, hold in zip(causes, held, strict=True)], SITE
        )
        order = np.argsort(places["frame"], kind="stable")
        places, table = places[order], np.ascontiguousarray(table[:, order])
        origin = self.machine(detail)
        actions, played = np.array(self.actions, np.int64), np.array(played_actions(self.rom), np.int64)

        def run_batch(rows: np.ndarray) -> Result:
            runs = self.blank_runs(copy_records(self.start.chips, len(rows)), detail, history)
            outputs = runs.ends, runs.history, runs.screens, runs.objects
            rerun(copy_records(origin), origin, actions, played, places, rows, *outputs)
            return read(runs)

        threads = thread_count(threads)
        size = min(_FRAMES_PER_BATCH // len(actions), _MOST_RUNS_PER_BATCH, -(-len(table) // threads)) or 1
        batches = [table[first : first + size] for first in range(0, len(table) or 1, size)]
        return map_in_threads(run_batch, batches, threads, progress)

    def machine(self, detail: int = COLLISIONS) -> Machine:
        """A new machine in the start state."""
        machine = build_machine(self.rom, self.start.tv_format)
        self.start.load_into(machine)
        machine["detail"] = detail
        return machine

    def blank_runs(self, ends: np.ndarray, detail: int, history: bool = False) -> Runs:
        """Runs with these ends, and with room for whatever else is asked for."""

        def room(wanted: bool, *shape: int) -> NDArray[np.uint8]:
            return np.zeros((len(ends) * wanted, *shape), np.uint8)

        picture = (self.start.buffers.shape[1], WIDTH)
        screens, objects = room(detail >= PIXELS, *picture), room(detail >= OBJECTS, *picture)
        return Runs(self.rom, self.start, ends, screens, objects, room(history, len(self.actions), RAM_SIZE))

    def undisturbed(self) -> Runs:
        """The one run with nothing set, in full detail."""
        return self.run((), [[]], lambda runs: runs, detail=OBJECTS, history=True)[0]


def checked_values(causes: Sequence[Cause], values: ArrayLike) -> NDArray[np.int16]:
    """`values` as a table, (runs, causes), of what each cause can take, or `UNSET`."""
    try:
        table = np.asarray(values)
    except ValueError:
        raise WorkbenchError(
            f"Values must have the shape (runs, {len(causes)}); these rows differ."
        ) from None
    if table.ndim != 2 or table.shape[1] != len(causes) or table.dtype.kind not in "iuf":
        raise WorkbenchError(f"Values must be numbers of shape (runs, {len(causes)}), not {table.shape}.")
    valid = (table >= UNSET) & (table < [cause.size for cause in causes]) & (table == np.round(table))
    for run, column in np.argwhere(~valid)[:1]:
        cause = causes[column]
        raise WorkbenchError(
            f"{cause} takes whole numbers from 0 to {cause.size - 1}, not {table[run, column]}."
        )
    return table.astype(np.int16)


def check_reach(cause: Cause, rom: Rom, horizon: int) -> None:
    if cause.frame >= horizon:
        raise WorkbenchError(f"The cause {cause} lies beyond the horizon of {horizon} frames.")
    if cause.kind == "rom" and rom.image and cause.index >= len(rom.image):
        raise WorkbenchError(f"{cause} lies beyond the {len(rom.image)} bytes of {rom.name}.")


def thread_count(threads: int | None) -> int:
    """The number asked for, or by default all the cores that this process may use."""
    if threads is not None:
        return whole_number(threads, "The number of threads", 1, 1024)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int, progress: Progress = quiet
) -> list[Result]:
    """All the results, in order. If `progress` raises, the threads stop before the error goes on."""
    results = []
    with closing(in_threads(work, items, min(threads, len(items)))) as arriving:
        for result in arriving:
            results.append(result)
            progress(len(results) / len(items))
    return results


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Generator[Result, None, None]:
    """Like `map`, on threads. It runs only a little ahead, so that giving up on it stops the work."""
    if threads <= 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) >= _ITEMS_AHEAD * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
