"""Re-runs that each set one cause to one value, kept so that any output can be read from them later."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from core.console import played_actions
from core.hardware.machine import COLLISIONS, STATE
from core.hardware.sites import access
from core.progress import Progress, part
from core.rerun.batch import Replay, Runs, can_share, derailed, play
from core.rerun.kernel import UNSET
from core.rerun.records import as_bytes, copy_records
from core.rerun.sharing import LEGS
from core.rerun.threads import map_in_threads
from core.state import chip_view
from core.study.causes import Cause
from oracle.last_frames import NOT_KEPT, LastFrames

Reader = Callable[[Runs], np.ndarray]
Indices = NDArray[np.intp]
Moment = tuple[NDArray[np.bool_], NDArray[np.uint8]]
"""For each run: whether it has derailed, and a bit for each cell that differs from the undisturbed run's."""

_RUNS_TOGETHER = 512
_RUNS_PER_TABLE = 2048
_PICTURES_PER_BATCH = 32
_EARLY_LAGS = 16  # Besides the horizon, those at which the sweep notes what has changed.


class Sweep:
    """One run for each true entry of `tried`, (causes, 256), in that order.

    The runs go forward a frame at a time and share their work; see `core.rerun.sharing`.
    """

    def __init__(
        self,
        replay: Replay,
        causes: Sequence[Cause],
        tried: NDArray[np.bool_],
        clamp: bool,
        threads: int,
        progress: Progress,
    ) -> None:
        self._replay, self._causes, self._tried = replay, causes, tried
        self._clamp, self._threads = clamp, threads
        self._cause_of, self._value_of = np.nonzero(tried)
        self._played = np.array(played_actions(replay.rom))
        self._moments: dict[int, Moment] = {}
        self._picture_of = np.full(len(self), NOT_KEPT)

        apart = np.array([not can_share(cause, clamp) for cause in causes])
        alone, together = np.flatnonzero(apart[self._cause_of]), np.flatnonzero(~apart[self._cause_of])
        split = len(together) / len(self)
        self._ends = np.zeros(len(self), STATE)
        if len(together):
            as_bytes(self._ends)[together] = as_bytes(self._run_together(together, part(progress, 0, split)))
        if len(alone):
            ends = self._run_alone(
                alone, lambda runs: as_bytes(runs.ends), COLLISIONS, part(progress, split, 1)
            )
            as_bytes(self._ends)[alone] = ends
        self._moments[len(replay.actions)] = _compare(self._ends, replay.undisturbed().ends)

    def __len__(self) -> int:
        return len(self._cause_of)

    def covers(self, tried: NDArray[np.bool_], clamp: bool, lag: int) -> bool:
        return clamp == self._clamp and lag in self._moments and not (tried & ~self._tried).any()

    def derailed(self, lag: int) -> NDArray[np.bool_]:
        """By cause and value."""
        return self._spread(self._moments[lag][0])

    def changed(self, lag: int) -> NDArray[np.uint8]:
        """Which RAM cells differ from the undisturbed run's: (causes, 256, 128)."""
        return np.unpackbits(self._spread(self._moments[lag][1]), axis=-1)

    def read(self, wanted: NDArray[np.bool_], reader: Reader, detail: int, progress: Progress) -> np.ndarray:
        """What `reader` makes of each wanted run. If it asks for pictures, it must look at nothing else."""
        runs = np.flatnonzero(wanted[self._tried])
        if detail == COLLISIONS:
            return reader(self._replay.blank_runs(as_bytes(self._ends)[runs].view(STATE)[:, 0], detail))
        kept = self._picture_of[runs] != NOT_KEPT
        places, others = np.empty(len(runs), int), runs[~kept]
        pictures, places[kept] = np.unique(self._picture_of[runs[kept]], return_inverse=True)
        places[~kept] = len(pictures) + np.arange(len(others))
        split = len(pictures) / (len(pictures) + len(others) * len(self._replay.actions))
        found = map_in_threads(
            lambda batch: reader(self._last_frames.draw(batch, detail)),
            _chunks(pictures, _PICTURES_PER_BATCH),
            self._threads,
            part(progress, 0, split),
        )
        if len(others):
            found.append(self._run_alone(others, reader, detail, part(progress, split, 1)))
        return np.concatenate(found)[places]

    def _run_together(self, runs: Indices, progress: Progress) -> np.ndarray:
        machine, horizon = self._replay.machine(), len(self._replay.actions)
        calm = copy_records(self._replay.start.chips)
        calm["faults"] = 0
        states = self._starts(runs, calm)
        before = np.zeros(len(runs), STATE)
        size = min(_RUNS_TOGETHER, -(-len(runs) // self._threads))
        batches = [slice(first, first + size) for first in range(0, len(runs), size)]
        painters = np.empty((len(runs), LEGS), np.int32)

        def step(starts: np.ndarray, actions: np.ndarray, ends: np.ndarray) -> np.ndarray:
            results = self._replay.blank_runs(ends, COLLISIONS)
            return play(machine, starts, actions[:, None], results, shared=1)

        def step_batch(batch: slice) -> Moment:
            painters[batch] = step(before[batch], actions[batch], states[batch])
            return _compare(states[batch], calm)

        for frame, action in enumerate(self._replay.actions):
            before, states, actions = states, before, self._actions(runs, frame)
            step(calm, self._played[[action]], calm)
            stage = part(progress, frame / horizon, (frame + 1) / horizon)
            # The stack is at the end of RAM. Its pokes derail, which is slow, so they are begun first.
            moments = map_in_threads(step_batch, batches[::-1], self._threads, stage)[::-1]
            if frame < _EARLY_LAGS and len(runs) == len(self):
                lost, changed = map(np.concatenate, zip(*moments, strict=True))
                self._moments[frame + 1] = lost, changed
        numbered = np.column_stack([np.arange(len(runs)) // size, painters])  # By batch.
        self._last_frames = LastFrames(self._replay, before, actions, states, numbered)
        self._picture_of[runs] = self._last_frames.of_run
        return states

    def _starts(self, runs: Indices, calm: np.ndarray) -> np.ndarray:
        """The start of each run, with its cause set."""
        states, values = copy_records(calm, len(runs)), self._value_of[runs]
        cells = np.array([c.index if c.kind == "ram" else -1 for c in self._causes])[self._cause_of[runs]]
        pokes = np.flatnonzero(cells >= 0)
        states["ram"][pokes, cells[pokes]] = values[pokes]
        states["clamped"][pokes, cells[pokes]] |= self._clamp
        machine = self._replay.machine()
        for row in np.flatnonzero(cells < 0):
            cause = self._causes[self._cause_of[runs[row]]]
            if cause.kind != "input":
                chip_view(machine)[:] = as_bytes(calm)
                access(machine, *cause.site, values[row])
                as_bytes(states)[row] = chip_view(machine)
        return states

    def _actions(self, runs: Indices, frame: int) -> np.ndarray:
        since = 0 if self._clamp else frame
        due = np.array([c.kind == "input" and since <= c.frame <= frame for c in self._causes])
        chosen = np.where(due[self._cause_of[runs]], self._value_of[runs], self._replay.actions[frame])
        return self._played[chosen]

    def _run_alone(self, runs: Indices, reader: Reader, detail: int, progress: Progress) -> np.ndarray:
        """Plain re-runs from the start."""
        found, chunks = [], _chunks(runs, _RUNS_PER_TABLE)
        for index, chunk in enumerate(chunks):
            named, column = np.unique(self._cause_of[chunk], return_inverse=True)
            table = np.full((len(chunk), len(named)), UNSET, np.int16)
            table[np.arange(len(chunk)), column] = self._value_of[chunk]
            causes = [self._causes[each] for each in named]
            due = [cause.frame < len(self._replay.actions) for cause in causes]
            found += self._replay.run(
                list(compress(causes, due)),
                table[:, due],
                reader,
                clamp=self._clamp,
                detail=detail,
                threads=self._threads,
                progress=part(progress, index / len(chunks), (index + 1) / len(chunks)),
            )
        return np.concatenate(found)

    def _spread(self, by_run: np.ndarray) -> np.ndarray:
        table = np.zeros(self._tried.shape + by_run.shape[1:], by_run.dtype)
        table[self._tried] = by_run
        return table


def _compare(states: np.ndarray, calm: np.ndarray) -> Moment:
    return derailed(states, calm), np.packbits(states["ram"] != calm["ram"], axis=1)


def _chunks(indices: Indices, size: int) -> list[Indices]:
    return [indices[first : first + size] for first in range(0, len(indices), size)]
