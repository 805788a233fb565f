"""One cause set by hand: what truly comes of it, and what each answer says should."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.study.results import Explanation
from core.vcs.hardware.machine import PIXELS
from core.vcs.study.task import GameTask

_SILENT = {
    "necessity": "It says how much a cause matters, not which way or at which value.",
    "relevance": "It speaks of play as a whole, not of a value at this moment.",
    "minimal_set": "A set speaks of its causes together, against a baseline.",
    "circuit": "A circuit says where a difference travels, not what a value does.",
    "variable": "A subspace says where a quantity is held, not what a value does.",
    "wiring": "A graph says which cell drives which, not what the output becomes.",
}


class Attempt(NamedTuple):
    """A run with one cause set."""

    cause: int
    value: int
    y: float | None
    """None if the output's object vanished."""
    derailed: bool
    screen: NDArray[np.uint8]
    """The last one, as palette indices."""


class Prediction(NamedTuple):
    y: NDArray[np.float64]
    """The output at each value of the cause; NaN where the answer's claim predicts none."""
    why: str

    def at(self, value: int) -> float | None:
        return None if np.isnan(self.y[value]) else float(self.y[value])


def attempt(task: GameTask, cause: int, value: int) -> Attempt:
    causes = [task.causes[cause]]
    y, derailed, vanished = task.rerun([[value]], causes, threads=1)
    (screen,) = task.replay.run(
        causes, [[value]], lambda runs: runs.screens[0].copy(), detail=PIXELS, threads=1
    )
    return Attempt(cause, value, None if vanished[0] else float(y[0]), bool(derailed[0]), screen)


def predict(answer: Explanation, task: GameTask, cause: int) -> Prediction:
    """Only what the answer's claim implies is read from it. `cause` is a place among the task's."""
    it, asked = task.causes[cause], (answer.task or task).causes
    own, y = task.values[cause], np.full(it.size, np.nan)
    if it not in asked:
        return Prediction(y, "This cause was no part of its question.")
    weight = answer.values[asked.index(it)]
    if answer.claim == "slope":
        return Prediction(task.y + weight * (np.arange(it.size) - own), "Its slope, carried on in a line.")
    if answer.claim == "necessity" and not answer.empty and not weight and task.scored[cause]:
        return Prediction(np.full(it.size, task.y), "It gives this cause no weight.")
    if answer.claim != "contribution":
        return Prediction(y, _SILENT[answer.claim])
    baselines = answer.baselines
    if baselines is None and getattr(answer, "baseline", "") == "zero":
        baselines = np.zeros((1, len(asked)))
    if (
        baselines is None
        or len(baselines) != 1
        or not 0 <= (base := int(baselines[0, asked.index(it)])) < it.size
    ):
        return Prediction(y, "Its share belongs to no one value of the baseline.")
    y[[base, own]] = task.y - weight, task.y
    return Prediction(y, f"A share speaks only of the baseline's value, {base}, and only if causes add up.")
