"""The twin's forward pass: values and buttons are rounded to points, at which the game is re-run."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.study.task import Outcomes
from core.support.checks import as_numbers, unbatched
from core.support.errors import WorkbenchError
from core.vcs.console.controls import FIRST
from core.vcs.hardware.machine import PIXELS
from core.vcs.rerun.batch import Runs
from core.vcs.study.causes import RAM_CAUSES, REGISTERS, GameCause
from core.vcs.study.task import GameTask
from core.vcs.twin.buttons import BUTTONS, actions_of, buttons_of
from core.vcs.twin.tape import Floats, Integers
from resources.palettes import luminance

Gradients = tuple[Floats | None, Floats | None]
"""In the values and in the buttons of some `Points`; None where not wanted."""


class Points(NamedTuple):
    """Where runs are made: the causes' values, (runs, causes), and the buttons, (runs, frames, 5)."""

    values: Integers
    buttons: Integers

    def only(self, run: int) -> "Points":
        return Points(self.values[run, None], self.buttons[run, None])


class ForwardPass:
    """A task's re-runs at any points."""

    def __init__(self, task: GameTask, threads: int) -> None:
        self.task, self.threads = task, threads
        self.highest = np.array([cause.size - 1 for cause in task.causes])
        self._buttons = buttons_of([task.actions])
        self._memory = np.array([each.kind not in REGISTERS and not _is_action(each) for each in task.causes])
        self._registers = np.array([cause.kind in REGISTERS for cause in task.causes])
        self._inputs = {each.frame: column for column, each in enumerate(task.causes) if _is_action(each)}

    def points(self, values: ArrayLike, buttons: ArrayLike | None = None) -> Points:
        """Round and clip. Without `buttons`, the actions are the task's, or its input causes' values."""
        table = _rounded(values, (None, len(self.highest)), self.highest, "The causes' values")
        if buttons is None:
            return self.moved(Points(table, self._buttons), table)
        if self._inputs:
            raise WorkbenchError("Give inputs either as a task's causes or as buttons, not as both.")
        return Points(table, _rounded(buttons, (len(table), self.task.horizon, len(BUTTONS)), 1, "Buttons"))

    def moved(self, point: Points, values: Integers) -> Points:
        """One point's buttons with each of these rows, in which an input cause sets its frame's."""
        buttons = point.buttons.repeat(len(values), axis=0)
        if self._inputs:
            buttons[:, list(self._inputs)] = buttons_of(values[:, list(self._inputs.values())])
        return Points(values, buttons)

    def row(self, values: ArrayLike, what: str) -> Integers:
        return _rounded(unbatched(as_numbers(values, what)), self.highest.shape, self.highest, what)

    def point(self, values: ArrayLike | None) -> Points:
        """One row of values, by default the task's own."""
        return self.points([self.row(self.task.values if values is None else values, "The causes' values")])

    def outcomes(self, points: Points) -> Outcomes:
        if self.task.causes == RAM_CAUSES and (points.buttons == self._buttons).all():
            return self.task.rerun(
                points.values, threads=self.threads
            )  # Its plan is kept for the next batch.
        causes, table = self.settings(points)
        return self.task.rerun(table, causes, threads=self.threads)

    def rollouts(self, points: Points) -> tuple[NDArray[np.uint8], NDArray[np.float32], NDArray[np.bool_]]:
        """RAM and luminance at the horizon, and which runs derailed."""
        levels, undisturbed = luminance(self.task.state.tv_format), self.task.undisturbed

        def read(runs: Runs) -> tuple[NDArray, ...]:
            return runs.ram, levels.take(runs.screens), runs.derailed(undisturbed)

        batches = self.task.replay.run(*self.settings(points), read, detail=PIXELS, threads=self.threads)
        ram, screens, derailed = map(np.concatenate, zip(*batches, strict=True))
        return ram, screens, derailed

    def settings(self, points: Points) -> tuple[list[GameCause], Integers]:
        """The causes and values of the plain re-runs at some points."""
        # Each cause takes time to check and set, and memory that is given its own value needs neither.
        needed = self._registers | (self._memory & (points.values != self.task.values).any(axis=0))
        others = np.flatnonzero(needed).tolist()
        actions = actions_of(points.buttons)
        frames = np.flatnonzero((actions != FIRST.of(np.array(self.task.actions))).any(axis=0))
        causes = [*(self.task.causes[column] for column in others), *map(GameCause.input, frames.tolist())]
        return causes, np.hstack([points.values[:, others], actions[:, frames]])


def _is_action(cause: GameCause) -> bool:
    """Whether it is the first player's, which the buttons stand for. Other controls are set like memory."""
    return cause.kind == "input" and not cause.index


def neighbours(values: Integers, highest: Integers | int) -> tuple[Integers, Integers]:
    """One up and one down, but never out of range."""
    return np.minimum(values + 1, highest), np.maximum(values - 1, 0)


def _rounded(numbers: ArrayLike, shape: tuple[int | None, ...], highest: ArrayLike, what: str) -> Integers:
    table = as_numbers(numbers, what)
    if table.ndim != len(shape) or any(n not in (None, m) for n, m in zip(shape, table.shape, strict=True)):
        wanted = str(shape).replace("None", "batch")
        raise WorkbenchError(f"{what} must have shape {wanted}, not {table.shape}.")
    if np.isnan(table).any():
        raise WorkbenchError(f"{what} must not hold NaN.")
    return np.clip(np.round(table), 0, highest).astype(np.int64)
