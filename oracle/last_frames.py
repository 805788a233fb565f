"""The distinct pictures that a sweep ends on. Screens would fill a gigabyte, so they are drawn on demand."""

import numpy as np
from numpy.typing import NDArray

from core.hardware.machine import STATE
from core.rerun.batch import Replay, Runs, play
from core.rerun.records import as_bytes, copy_records

NOT_KEPT = -1


class LastFrames:
    """For each distinct last frame, the state before it and its action.

    `painters` has a row for each run; runs with equal rows drew alike.
    """

    def __init__(
        self, replay: Replay, before: np.ndarray, actions: np.ndarray, after: np.ndarray, painters: np.ndarray
    ) -> None:
        self._replay, self._machine = replay, replay.machine()
        filled = after["tia"]["drawn_to"] == self._machine["wiring"]["window_end"]
        whole = np.flatnonzero(filled & ~before["tia"]["unfinished"] & ~after["tia"]["unfinished"])
        rows = painters[whole].view(f"V{painters.shape[1] * painters.itemsize}")[:, 0]
        self.of_run = np.full(len(after), NOT_KEPT)
        """Each run's picture. One that does not fill the screen lets earlier ones show, and is not kept."""
        _, first, self.of_run[whole] = np.unique(rows, return_index=True, return_inverse=True)
        self._states, self._actions = as_bytes(before)[whole[first]], actions[whole[first]]

    def draw(self, pictures: NDArray[np.intp], detail: int) -> Runs:
        """One of the runs that end on each of these pictures."""
        runs = self._replay.blank_runs(np.zeros(len(pictures), STATE), detail)
        machine = copy_records(self._machine)
        machine["detail"] = detail
        play(machine, self._states[pictures].view(STATE)[:, 0], self._actions[pictures, None], runs, shared=0)
        return runs
