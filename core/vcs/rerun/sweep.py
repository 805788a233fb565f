"""The sweep of a game, which shares work between its runs."""

from collections.abc import Callable, Sequence
from functools import partial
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
from core.vcs.hardware.machine import COLLISIONS, PIXELS, STATE
from core.vcs.hardware.sites import INPUT, ROM, access
from core.vcs.rerun.batch import Replay, Runs, as_bytes, can_share, copy_records, derailed, play
from core.vcs.rerun.kernel import SITE
from core.vcs.rerun.sharing import MOST_PATCHES
from core.vcs.study.causes import REGISTERS, GameCause

Reader = Callable[[Runs], np.ndarray]

_RUNS_PER_BATCH = 2048
_PICTURES_PER_BATCH = 64
_EARLY_LAGS = 16  # Besides the horizon, those at which the sweep notes what has changed.


class SharedSweep(Sweep):
    """It keeps each run as it ended and a frame before, so that any output can be read from them later."""

    _system: Any
    _causes: Sequence[GameCause]

    def run(self, outputs: Sequence[Output], progress: Progress) -> None:
        self._replay: Replay = self._system.replay
        self._sites = np.array([(*cause.site, cause.frame) for cause in self._causes])
        self._outside = np.isin(self._sites[self._cause_of, 0], (ROM, INPUT))
        """By run: whether its cause is one that no state holds."""
        self._ends_whole = np.zeros(len(self), bool)
        """Whether a run's last frame is kept, and hides all earlier ones."""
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
        unread = [output for output in outputs if output not in self._y]
        if drawn := [output for output in unread if output.detail > COLLISIONS]:

            def read_all(runs: Runs) -> np.ndarray:
                return np.column_stack([output.read(runs, calm) for output in drawn])

            found = self.read(self._tried, read_all, max(output.detail for output in drawn), progress)
            self._y.update(zip(drawn, found.T, strict=True))

    def output(self, wanted: NDArray[np.bool_], output: Any, progress: Progress) -> NDArray:
        if output in self._y:
            return super().output(wanted, output, progress)
        undisturbed = self._system.undisturbed
        return self.read(wanted, lambda runs: output.read(runs, undisturbed), output.detail, progress)

    def changed_pixels(self, wanted: NDArray[np.bool_], progress: Progress) -> NDArray[np.bool_]:
        screen = self._system.picture()
        return self.read(wanted, lambda runs: runs.screens != screen, PIXELS, progress)

    def read(self, wanted: NDArray[np.bool_], reader: Reader, detail: int, progress: Progress) -> np.ndarray:
        """What `reader` makes of each wanted run."""
        runs = np.flatnonzero(wanted[self._tried])
        if detail == COLLISIONS:
            progress(1)
            return reader(self._replay.blank_runs(_take(self._ends, runs), detail))
        whole = self._ends_whole[runs]
        split = whole.sum() / (whole.sum() + (~whole).sum() * len(self._replay.actions))
        machine = self._replay.origin(detail)

        def draw(batch: Indices) -> np.ndarray:
            drawn = self._replay.blank_runs(np.empty(len(batch), STATE), detail)
            actions = self._actions(batch, len(self._replay.actions) - 1)
            play(machine, _take(self._before_last, batch), actions, drawn, True, *self._patches(batch))
            return reader(drawn)

        found = []
        if whole.any():
            new = self._unlike_the_last(runs[whole], _take(self._before_last, runs[whole]))
            batches = chunks(runs[whole][new], _PICTURES_PER_BATCH)
            drawn = map_in_threads(draw, batches, self._threads, part(progress, 0, split))
            found.append(np.concatenate(drawn)[new.cumsum() - 1])
        if not whole.all():
            found.append(self._run_alone(runs[~whole], reader, detail, part(progress, split, 1)))
        return np.concatenate(found)[np.argsort(np.r_[runs[whole], runs[~whole]])]

    def _run_together(self, runs: Indices, progress: Progress) -> np.ndarray:
        """A batch goes through several frames before the next begins, while the memo has its segments."""
        machine, horizon, calm = self._replay.origin(), len(self._replay.actions), self._calm_states()
        states = self._starts(runs, calm[:1])
        self._before_last = np.zeros(len(self), STATE)
        most = MOST_PATCHES if ROM in self._sites[:, 0] else _RUNS_PER_BATCH  # Each run may have a patch.
        size = min(most, -(-len(runs) // (self._threads**2)))
        # The stack is at the end of RAM. Its pokes derail, which is slow, so they are begun first.
        batches = [slice(first, first + size) for first in range(0, len(runs), size)][::-1]

        def advance(frames: range, batch: slice) -> list[Divergence]:
            live, ends, moments = runs[batch], states[batch], []
            stand_in = np.arange(len(live))  # For each run, the live one that has the same future.
            for frame in frames:
                if not (new := self._unlike_the_last(live, ends)).all():
                    live, ends, stand_in = live[new], _take(ends, new), (new.cumsum() - 1)[stand_in]
                if frame == horizon - 1:
                    as_bytes(self._before_last)[runs[batch]] = as_bytes(ends)[stand_in]
                after, actions = self._replay.blank_runs(ends, COLLISIONS), self._actions(live, frame)
                whole = play(machine, ends, actions, after, True, *self._patches(live))
                if frame < _EARLY_LAGS:
                    lost, changed = _compare(ends, calm[frame + 1 : frame + 2])
                    moments.append((lost[stand_in], changed[stand_in]))
            as_bytes(states)[batch], self._ends_whole[runs[batch]] = as_bytes(ends)[stand_in], whole[stand_in]
            return moments

        for first in range(0, horizon, _EARLY_LAGS):
            frames = range(first, min(first + _EARLY_LAGS, horizon))
            stage = part(progress, first / horizon, frames.stop / horizon)
            moments = map_in_threads(partial(advance, frames), batches, self._threads, stage)[::-1]
            for lag, parts in enumerate(zip(*moments, strict=True) if len(runs) == len(self) else (), 1):
                lost, changed = map(np.concatenate, zip(*parts, strict=True))
                self._divergence[lag] = lost, changed
        return states

    def _unlike_the_last(self, runs: Indices, states: np.ndarray) -> NDArray[np.bool_]:
        """Which runs may yet differ from the one before. A game soon overwrites most pokes."""
        words, outside = as_bytes(states).view(np.int64), self._outside[runs]
        new = np.ones(len(runs), bool)
        new[1:] = (words[1:] != words[:-1]).any(axis=1) | outside[1:] | outside[:-1]
        return new

    def _calm_states(self) -> np.ndarray:
        """Of the undisturbed run, at its start and at each early lag."""
        words = played_words(self._replay.rom.game, self._replay.actions[:_EARLY_LAGS])
        calm, machine = copy_records(self._replay.start.chips, len(words) + 1), self._replay.origin()
        calm["faults"] = 0
        for frame in range(len(words)):
            after = self._replay.blank_runs(calm[frame + 1 : frame + 2], COLLISIONS)
            play(machine, calm[frame : frame + 1], words[frame : frame + 1, None], after)
        return calm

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

    def _patches(self, runs: Indices) -> tuple[np.ndarray, NDArray[np.int16]]:
        """The sites and the rows of values that patch each run's ROM, which no state holds."""
        if not self._outside[runs].any():
            return np.zeros(0, SITE), np.zeros((len(runs), 0), np.int16)
        kinds, indices, _ = self._sites[self._cause_of[runs]].T
        offsets = np.unique(indices[kinds == ROM])
        sites = np.zeros(len(offsets), SITE)
        sites["kind"], sites["index"] = ROM, offsets
        own = (kinds == ROM)[:, None] & (indices[:, None] == offsets)
        return sites, np.where(own, self._value_of[runs, None], UNSET).astype(np.int16)

    def _actions(self, runs: Indices, frame: int) -> np.ndarray:
        """(runs, 1)."""
        kinds, controls, frames = self._sites[self._cause_of[runs]].T
        due = (kinds == INPUT) & (frames <= frame if self._clamp else frames == frame)
        words = np.full(len(runs), self._replay.actions[frame], np.int64)
        for control in set(controls[due].tolist()):
            chosen = due & (controls == control)
            words[chosen] = CONTROLS[control].put(
                words[chosen], self._value_of[runs[chosen]].astype(np.int64)
            )
        return played_words(self._replay.rom.game, words)[:, None]

    def _run_alone(self, runs: Indices, reader: Reader, detail: int, progress: Progress) -> np.ndarray:
        """Plain re-runs from the start."""
        found = []
        for causes, rows, options in self._tables(runs, progress):
            found += self._replay.run(causes, rows, reader, detail=detail, **options)
        return np.concatenate(found)


def _take(states: np.ndarray, runs: Indices | NDArray[np.bool_]) -> np.ndarray:
    return as_bytes(states)[runs].view(STATE)[:, 0]


def _compare(states: np.ndarray, calm: np.ndarray) -> Divergence:
    return derailed(states, calm), np.packbits(states["ram"] != calm["ram"], axis=1)
