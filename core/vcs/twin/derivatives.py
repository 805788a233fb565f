"""A task's runs and their derivatives, in numpy."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.study.task import Outcomes
from core.support.checks import whole_number
from core.support.errors import WorkbenchError, unknown_name
from core.support.threads import thread_count
from core.vcs.console.actions import Action
from core.vcs.study.causes import GameCause
from core.vcs.study.names import cause_in
from core.vcs.study.task import GameTask
from core.vcs.twin.buttons import BUTTONS
from core.vcs.twin.cost import check_rule, measured_columns, traces_buttons
from core.vcs.twin.exact import ExactSlopes
from core.vcs.twin.mixed import MixedSlopes
from core.vcs.twin.points import ForwardPass, Gradients, Points
from core.vcs.twin.tape import Floats
from core.vcs.twin.traced import TracedSlopes


class Derivatives(ForwardPass):
    """All that `Twin` does, without torch."""

    def __init__(
        self,
        task: GameTask,
        rule: str = "secant",
        baseline: ArrayLike | None = None,
        threads: int | None = None,
    ) -> None:
        if not isinstance(task, GameTask):
            raise WorkbenchError(f"A twin is made from a Task, not from a {type(task).__name__}.")
        check_rule(rule)
        if (rule == "deeplift") != (baseline is not None):
            raise WorkbenchError("The rule 'deeplift' needs a baseline, and no other rule takes one.")
        super().__init__(task, thread_count(threads))
        self.rule, row = rule, None if baseline is None else self.row(baseline, "The baseline")
        traced = MixedSlopes if measured_columns(task) or not traces_buttons(task) else TracedSlopes
        self._slopes = ExactSlopes(self) if rule == "exact" else traced(self, rule, row)

    def output_gradients(self, points: Points, y: Floats, wanted: tuple[bool, bool]) -> Gradients:
        """Of the output, whose value in each run is `y`."""
        return self._slopes.of_output(points, y, wanted)

    def rollout_gradients(
        self, points: Points, ram: NDArray, screens: NDArray | None, wanted: tuple[bool, bool]
    ) -> Gradients:
        """Of a weighted sum of the RAM and the luminances at the horizon, with weights for each run."""
        return self._slopes.of_rollout(points, ram, screens, wanted)

    def with_gradients(self, points: Points) -> tuple[Outcomes, Floats]:
        """The outcomes, and the output's gradient in the causes, (runs, causes)."""
        if type(self._slopes) is TracedSlopes and len(points.values):
            return self._slopes.with_outcomes(points)
        outcomes = self.outcomes(points)
        return outcomes, np.asarray(self.output_gradients(points, outcomes.y, (True, False))[0])

    def gradient(self, values: ArrayLike | None = None) -> Floats:
        """The output's gradient in the causes, (causes,), at one row of values."""
        return self.with_gradients(self.point(values))[1][0]

    def ram_gradients(self, values: ArrayLike | None = None) -> Floats:
        """The output's gradient in each RAM cell before each frame, (frames, 128), at one row of values."""
        return self._slopes.in_ram_by_frame(self.point(values))

    def screen_derivative(
        self, cause: GameCause | Action | int | str, values: ArrayLike | None = None, frame: int | None = None
    ) -> Floats:
        """d(luminance)/d(cause), (height, 160); see `Twin.screen_derivative`."""
        point = self.point(values)
        if isinstance(cause, Action):
            if cause not in BUTTONS:
                raise unknown_name("button", cause.name, [button.name for button in BUTTONS])
            frames = np.full(self.task.horizon, frame is None)
            if frame is not None:
                frames[whole_number(frame, "The frame", 0, self.task.horizon - 1)] = True
            return self._slopes.screen_in_button(point, BUTTONS.index(cause), frames)
        chosen = cause_in(self.task.rom, cause, self.task.system.names)
        if frame is not None:
            raise WorkbenchError(f"Only a button takes a frame; {chosen} is set at the task's start.")
        if chosen not in self.task.causes:
            raise WorkbenchError(f"{chosen} is not one of the task's causes.")
        return self._slopes.screen_in_cause(point, self.task.causes.index(chosen))

    def ram_jacobian(self, values: ArrayLike | None = None) -> Floats:
        """d(RAM at the horizon)/d(cause), (causes, 128), at one row of values."""
        return self._slopes.ram_jacobian(self.point(values))
