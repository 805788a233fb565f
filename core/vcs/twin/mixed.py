"""A traced rule for a task with controls that no tangent follows. Their secants are measured by re-runs."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from core.vcs.twin.cost import measured_columns, traces_buttons
from core.vcs.twin.exact import ExactSlopes
from core.vcs.twin.points import ForwardPass, Gradients, Points
from core.vcs.twin.tape import Floats, Integers
from core.vcs.twin.traced import TracedSlopes

Wanted = tuple[bool, bool]


class MixedSlopes(TracedSlopes):
    """Each kind of slope is 0 in the causes that the other covers, so the two add up."""

    def __init__(self, forward: ForwardPass, rule: str, baseline: Integers | None) -> None:
        super().__init__(forward, rule, baseline)
        self._columns, self._traces_buttons = measured_columns(self._task), traces_buttons(self._task)
        self._exact = ExactSlopes(forward, self._columns, baseline)

    def of_output(self, points: Points, y: Floats, wanted: Wanted) -> Gradients:
        traced, exact = super().of_output, self._exact.of_output
        return self._mixed(
            wanted, lambda which: traced(points, y, which), lambda which: exact(points, y, which)
        )

    def of_rollout(self, points: Points, ram: NDArray, screens: NDArray | None, wanted: Wanted) -> Gradients:
        traced, exact, given = super().of_rollout, self._exact.of_rollout, (points, ram, screens)
        return self._mixed(wanted, lambda which: traced(*given, which), lambda which: exact(*given, which))

    def screen_in_cause(self, point: Points, column: int) -> Floats:
        if column in self._columns:
            return self._exact.screen_in_cause(point, column)
        return super().screen_in_cause(point, column)

    def screen_in_button(self, point: Points, button: int, frames: NDArray[np.bool_]) -> Floats:
        if self._traces_buttons:
            return super().screen_in_button(point, button, frames)
        return self._exact.screen_in_button(point, button, frames)

    def ram_jacobian(self, point: Points) -> Floats:
        return super().ram_jacobian(point) + (self._exact.ram_jacobian(point) if self._columns else 0)

    def _mixed(
        self, wanted: Wanted, traced: Callable[[Wanted], Gradients], exact: Callable[[Wanted], Gradients]
    ) -> Gradients:
        values, buttons = traced((wanted[0], wanted[1] and self._traces_buttons))
        measured, pressed = exact((wanted[0] and bool(self._columns), wanted[1] and not self._traces_buttons))
        return values if measured is None else np.asarray(
            values
        ) + measured, pressed if buttons is None else buttons
