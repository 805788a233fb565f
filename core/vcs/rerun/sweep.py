"""The sweep of a game, which shares work between its runs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.study.causes import UNSET
from core.study.sweep import Divergence, Indices, Sweep, chunks
from core.study.system import Output
from core.support.progress import Progress, part
from core.support.threads import map_in_threads
from core.vcs.console.controls import CONTROLS, played_words
from core.vcs.console.state import chip_view
from core.vcs.console.wiring import copy_machine
from core.vcs.hardware.machine import COLLISIONS, PIXELS, STATE
from core.vcs.hardware.sites import ROM, access
from core.vcs.rerun.batch import Replay, Runs, as_bytes, can_share, copy_records, derailed, play
from core.vcs.rerun.kernel import SITE
from core.vcs.rerun.sharing import MOST_PATCHES, SEGMENTS
from core.vcs.study.causes import REGISTERS, GameCause

Reader = Callable[[Runs], np.ndarray]

_RUNS_TOGETHER = MOST_PATCHES  # Each may have one.
_PATCH = np.dtype([("offset", "i8"), ("value", "i2")])
_NO_PATCH = -1
UNPATCHED = np.array([(_NO_PATCH, 0)], _PATCH)
NOT_KEPT = -1
_PICTURES_PER_BATCH = 32
_SCREENS_PER_BATCH = 256
_EARLY_LAGS = 16  # Besides the horizon, those at which the sweep notes what has changed.


class SharedSweep(Sweep):
    """Its runs go forward a frame at a time and share their work; see `core.vcs.rerun.sharing`.

    It keeps how each ended, so that any output can be read from them later.
    """

    _system: Any
    _causes: Sequence[GameCause]

    def run(self, outputs: Sequence[Output], progress: Progress) -> None:
        self._replay: Replay = self._system.replay
        self._picture_of = np.full(len(self), NOT_KEPT)
        apart = np.array([not can_share(cause, self._clamp) for cause in self._causes])
        apart |= not self._replay.can_share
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
        self._divergence[self._system.horizon] = _compare(self._ends, self._system.undisturbed.ends)

    def read_together(self, outputs: Sequence[Any], progress: Progress) -> None:
        """Each picture is then drawn once for all of them."""
        calm = self._system.undisturbed
        unread = [output for output in outputs if output not in self._y and not output.reads_both]
        if drawn := [output for output in unread if output.detail > COLLISIONS]:

            def read_all(runs: Runs) -> np.ndarray:
                return np.column_stack([output.read(runs, calm) for output in drawn])

            found = self.read(self._tried, read_all, max(output.detail for output in drawn), progress)
            self._y.update(zip(drawn, found.T, strict=True))

    def output(self, wanted: NDArray[np.bool_], output: Any, progress: Progress) -> NDArray:
        if output in self._y:
            return super().output(wanted, output, progress)
        undisturbed = self._system.undisturbed
        read = self._read_each if output.reads_both else self.read
        return read(wanted, lambda runs: output.read(runs, undisturbed), output.detail, progress)

    def changed_pixels(self, wanted: NDArray[np.bool_], progress: Progress) -> NDArray[np.bool_]:
        screen = self._system.picture()
        return self.read(wanted, lambda runs: runs.screens != screen, PIXELS, progress)

    def read(self, wanted: NDArray[np.bool_], reader: Reader, detail: int, progress: Progress) -> np.ndarray:
        """What `reader` makes of each wanted run. If it asks for pictures, it must look at nothing else."""
        runs = np.flatnonzero(wanted[self._tried])
        if detail == COLLISIONS:
            progress(1)
            return reader(self._replay.blank_runs(as_bytes(self._ends)[runs].view(STATE)[:, 0], detail))
        kept = self._picture_of[runs] != NOT_KEPT
        places, others = np.empty(len(runs), int), runs[~kept]
        pictures, places[kept] = np.unique(self._picture_of[runs[kept]], return_inverse=True)
        places[~kept] = len(pictures) + np.arange(len(others))
        split = len(pictures) / (len(pictures) + len(others) * len(self._replay.actions))
        found = map_in_threads(
            lambda batch: reader(self._last_frames.draw(batch, detail)),
            chunks(pictures, _PICTURES_PER_BATCH),
            self._threads,
            part(progress, 0, split),
        )
        if len(others):
            found.append(self._run_alone(others, reader, detail, part(progress, split, 1)))
        return np.concatenate(found)[places]

    def _read_each(
        self, wanted: NDArray[np.bool_], reader: Reader, detail: int, progress: Progress
    ) -> np.ndarray:
        """Like `read`, for a number from a run's screen and its RAM. Runs that drew alike share a drawing."""
        runs = np.flatnonzero(wanted[self._tried])
        pictures, found = self._picture_of[runs], np.empty(len(runs))
        kept, others = np.flatnonzero(pictures != NOT_KEPT), pictures == NOT_KEPT

        def read_batch(places: Indices) -> None:
            distinct, of_run = np.unique(pictures[places], return_inverse=True)
            drawn = self._last_frames.draw(distinct, detail)
            ends = as_bytes(self._ends)[runs[places]].view(STATE)[:, 0]
            found[places] = reader(replace(drawn, ends=ends, screens=drawn.screens[of_run]))

        split = len(kept) / max(len(runs), 1)
        if len(kept):
            batches = chunks(kept[np.argsort(pictures[kept])], _SCREENS_PER_BATCH)
            map_in_threads(read_batch, batches, self._threads, part(progress, 0, split))
        if others.any():
            found[others] = self._run_alone(runs[others], reader, detail, part(progress, split, 1))
        return found

    def _run_together(self, runs: Indices, progress: Progress) -> np.ndarray:
        machine, horizon = self._replay.machine(), len(self._replay.actions)
        calm = copy_records(self._replay.start.chips)
        calm["faults"] = 0
        states = self._starts(runs, calm)
        before = np.zeros(len(runs), STATE)
        size = min(_RUNS_TOGETHER, -(-len(runs) // self._threads))
        batches = [slice(first, first + size) for first in range(0, len(runs), size)]
        painters = np.empty((len(runs), SEGMENTS), np.int32)
        patches = self._patches(runs)

        def step(
            starts: np.ndarray, actions: np.ndarray, ends: np.ndarray, patches: np.ndarray
        ) -> np.ndarray:
            results = self._replay.blank_runs(ends, COLLISIONS)
            return play(machine, starts, actions[:, None], results, 1, *_as_table(patches))

        def step_batch(batch: slice) -> Divergence:
            painters[batch] = step(before[batch], actions[batch], states[batch], patches[batch])
            return _compare(states[batch], calm)

        for frame, action in enumerate(self._replay.actions):
            before, states, actions = states, before, self._actions(runs, frame)
            step(calm, played_words(self._replay.rom.game, [action]), calm, UNPATCHED)
            stage = part(progress, frame / horizon, (frame + 1) / horizon)
            # The stack is at the end of RAM. Its pokes derail, which is slow, so they are begun first.
            moments = map_in_threads(step_batch, batches[::-1], self._threads, stage)[::-1]
            if frame < _EARLY_LAGS and len(runs) == len(self):
                lost, changed = map(np.concatenate, zip(*moments, strict=True))
                self._divergence[frame + 1] = lost, changed
        numbered = np.column_stack([np.arange(len(runs)) // size, painters])  # By batch.
        self._last_frames = LastFrames(self._replay, before, actions, patches, states, numbered)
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
        in_chips = np.array([c.kind in (*REGISTERS, "cartridge_ram") for c in self._causes])
        for row in np.flatnonzero(in_chips[self._cause_of[runs]]):
            chip_view(machine)[:] = as_bytes(calm)
            access(machine, *self._causes[self._cause_of[runs[row]]].site, values[row])
            as_bytes(states)[row] = chip_view(machine)
        return states

    def _patches(self, runs: Indices) -> np.ndarray:
        """A `_PATCH` for each run. No state holds it, so it is set before every frame."""
        offsets = np.array([c.index if c.kind == "rom" else _NO_PATCH for c in self._causes])
        patches = np.empty(len(runs), _PATCH)
        patches["offset"], patches["value"] = offsets[self._cause_of[runs]], self._value_of[runs]
        return patches

    def _actions(self, runs: Indices, frame: int) -> np.ndarray:
        since = 0 if self._clamp else frame
        due = np.array(
            [c.index if c.kind == "input" and since <= c.frame <= frame else -1 for c in self._causes]
        )
        words = np.full(len(runs), self._replay.actions[frame], np.int64)
        for control in set(due[due >= 0].tolist()):
            chosen = due[self._cause_of[runs]] == control
            words[chosen] = CONTROLS[control].put(
                words[chosen], self._value_of[runs[chosen]].astype(np.int64)
            )
        return played_words(self._replay.rom.game, words)

    def _run_alone(self, runs: Indices, reader: Reader, detail: int, progress: Progress) -> np.ndarray:
        """Plain re-runs from the start."""
        found = []
        for causes, rows, options in self._tables(runs, progress):
            found += self._replay.run(causes, rows, reader, detail=detail, **options)
        return np.concatenate(found)


def _as_table(patches: np.ndarray) -> tuple[np.ndarray, NDArray[np.int16]]:
    """The sites and the rows of values that give each run its `_PATCH`."""
    offsets = np.unique(patches["offset"][patches["offset"] != _NO_PATCH])
    sites = np.zeros(len(offsets), SITE)
    sites["kind"], sites["index"] = ROM, offsets
    return sites, np.where(patches["offset"][:, None] == offsets, patches["value"][:, None], UNSET)


def _compare(states: np.ndarray, calm: np.ndarray) -> Divergence:
    return derailed(states, calm), np.packbits(states["ram"] != calm["ram"], axis=1)


class LastFrames:
    """What it takes to draw each distinct last frame again: their screens would fill a gigabyte.

    `painters` has a row for each run; runs with equal rows drew alike.
    """

    def __init__(
        self,
        replay: Replay,
        before: np.ndarray,
        actions: np.ndarray,
        patches: np.ndarray,
        after: np.ndarray,
        painters: np.ndarray,
    ) -> None:
        self._replay, self._machine = replay, replay.machine()
        filled = after["tia"]["drawn_to"] == self._machine["wiring"]["window_end"]
        whole = np.flatnonzero(filled & ~before["tia"]["unfinished"] & ~after["tia"]["unfinished"])
        rows = painters[whole].view(f"V{painters.shape[1] * painters.itemsize}")[:, 0]
        self.of_run = np.full(len(after), NOT_KEPT)
        """Each run's picture. One that does not fill the screen lets earlier ones show, and is not kept."""
        _, first, self.of_run[whole] = np.unique(rows, return_index=True, return_inverse=True)
        self._states, self._actions = as_bytes(before)[whole[first]], actions[whole[first]]
        self._patches = patches[whole[first]]

    def draw(self, pictures: NDArray[np.intp], detail: int) -> Runs:
        """One of the runs that end on each of these pictures."""
        runs = self._replay.blank_runs(np.zeros(len(pictures), STATE), detail)
        machine = copy_machine(self._machine)
        machine["detail"] = detail
        starts, actions = self._states[pictures].view(STATE)[:, 0], self._actions[pictures, None]
        play(machine, starts, actions, runs, 0, *_as_table(self._patches[pictures]))
        return runs
