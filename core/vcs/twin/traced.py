"""The rules that estimate every slope at once, from the tape of one traced run."""

from collections.abc import Callable, Hashable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from core.study.task import Outcomes
from core.support.errors import WorkbenchError
from core.support.threads import map_in_threads
from core.vcs.hardware.machine import PIXELS, RAM_SIZE
from core.vcs.study.outputs import ChangedPixels
from core.vcs.twin import adjoints
from core.vcs.twin.buttons import BUTTONS, actions_of
from core.vcs.twin.checkpoints import remembered_gradient
from core.vcs.twin.points import ForwardPass, Gradients, Points
from core.vcs.twin.run import View
from core.vcs.twin.tangents import CONTENT, DEEPLIFT, GUIDED, SECANT
from core.vcs.twin.tape import Floats, Integers, Tape
from core.vcs.twin.tracer import TangentTracer

_KERNEL_RULES = {"secant": SECANT, "content": CONTENT, "guided": GUIDED, "deeplift": DEEPLIFT}


class TracedSlopes:
    """Its methods are those of `Derivatives`, which says what they return."""

    def __init__(self, forward: ForwardPass, rule: str, baseline: Integers | None) -> None:
        self._forward, self._task, self._rule = forward, forward.task, rule
        self._tracer = TangentTracer(self._task, _KERNEL_RULES[rule], baseline)
        towards = None if baseline is None else baseline.tobytes()
        self._key = frozenset([(self._task, rule, towards)])  # See `Start.key`.
        self._screen = View(PIXELS, range(self._task.state.buffers.shape[1]))

    def of_output(self, points: Points, y: Floats, wanted: tuple[bool, bool]) -> Gradients:
        view = adjoints.view_for(self._task)
        return self._gradients(
            points, wanted, view, lambda run, tape: self._output_vjp(tape, y[run]), self._key
        )

    def with_outcomes(self, points: Points) -> tuple[Outcomes, Floats]:
        """A traced run gives its own output too, unless it derails or draws only part of a picture."""
        task, view, actions = self._task, adjoints.view_for(self._task), actions_of(points.buttons)

        def trace(run: int) -> Floats:
            tape = self._tracer.causes(points.values[run], actions[run], view)
            derailed = tape.run.derailed(task.undisturbed)
            if tape.whole and not derailed[0]:
                found = task.outcomes(task.output.read(tape.run, task.undisturbed).astype(float), derailed)
            else:
                found = self._forward.outcomes(points.only(run))
            return np.concatenate([*found, self._output_vjp(tape, found.y[0])])

        def recall(run: int) -> Floats:
            key = self._key, points.values[run].tobytes(), actions[run].tobytes(), Outcomes
            return remembered_gradient(key, partial(trace, run))

        found = np.array(map_in_threads(recall, range(len(actions)), self._forward.threads), float)
        return Outcomes(found[:, 0], found[:, 1] > 0, found[:, 2] > 0), found[:, 3:]

    def of_rollout(
        self, points: Points, ram: NDArray, screens: NDArray | None, wanted: tuple[bool, bool]
    ) -> Gradients:
        def of_sum(run: int, tape: Tape) -> Floats:
            of_nodes = adjoints.ram_vjp(tape, ram[run])
            if screens is not None:
                of_nodes += adjoints.screen_vjp(tape, screens[run])
            return tape.vjp(of_nodes, self._rule == "guided")

        return self._gradients(points, wanted, View() if screens is None else self._screen, of_sum)

    def in_ram_by_frame(self, point: Points) -> Floats:
        if self._rule == "deeplift":
            raise WorkbenchError("The rule 'deeplift' has a baseline only for the start, not for each frame.")
        view = adjoints.view_for(self._task)
        tape = self._tracer.ram_by_frame(point.values[0], actions_of(point.buttons[0]), view)
        return self._output_vjp(tape, self._forward.outcomes(point).y[0]).reshape(-1, RAM_SIZE)

    def screen_in_cause(self, point: Points, column: int) -> Floats:
        tape = self._tracer.causes(point.values[0], actions_of(point.buttons[0]), self._screen)
        return _screen_jvp(tape, np.arange(len(self._task.causes)) == column)

    def screen_in_button(self, point: Points, button: int, frames: NDArray[np.bool_]) -> Floats:
        tape = self._tracer.button(point.values[0], point.buttons[0], button, self._screen)
        return _screen_jvp(tape, frames)

    def ram_jacobian(self, point: Points) -> Floats:
        tape = self._tracer.causes(point.values[0], actions_of(point.buttons[0]), View())
        return adjoints.ram_jvp(tape, tape.jvp(np.eye(len(self._task.causes)))).T

    def _output_vjp(self, tape: Tape, y: float) -> Floats:
        task, guided = self._task, self._rule == "guided"
        if self._rule == "deeplift":
            return tape.vjp(adjoints.output_adjoints(task, tape))
        # Merges extrapolate, but no true secant is steeper than the whole range over its two steps.
        steepest = adjoints.output_range(task) * tape.steps / 2
        if isinstance(task.output, ChangedPixels) and y == 0:  # At its minimum a count has no slope.
            return adjoints.changed_pixels_per_step(tape, guided).clip(max=adjoints.output_range(task))
        return tape.vjp(adjoints.output_adjoints(task, tape), guided).clip(-steepest, steepest)

    def _gradients(
        self,
        points: Points,
        wanted: tuple[bool, bool],
        view: View,
        vjp: Callable[[int, Tape], Floats],
        key: Hashable = None,
    ) -> Gradients:
        """With a `key` that stands for `vjp`, those in the values are kept."""
        values, buttons = points
        actions, count = actions_of(buttons), len(values)

        def in_values(run: int) -> Floats:
            def trace() -> Floats:
                return vjp(run, self._tracer.causes(values[run], actions[run], view))

            point = values[run].tobytes(), actions[run].tobytes()
            return remembered_gradient((key, *point), trace) if key else trace()

        def in_button(job: int) -> Floats:
            run, button = divmod(job, len(BUTTONS))
            return vjp(run, self._tracer.button(values[run], buttons[run], button, view))

        def table(work: Callable[[int], Floats], jobs: int) -> Floats:
            return np.array(map_in_threads(work, range(jobs), self._forward.threads))

        return (
            table(in_values, count).reshape(values.shape) if wanted[0] else None,
            table(in_button, count * len(BUTTONS)).reshape(buttons.mT.shape).mT if wanted[1] else None,
        )


def _screen_jvp(tape: Tape, moved: NDArray[np.bool_]) -> Floats:
    return adjoints.screen_jvp(tape, tape.jvp(moved[:, None] * 1.0)[:, 0])
