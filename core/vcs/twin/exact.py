"""The rule "exact": every secant is measured, by a re-run on each side of each cause.

    slope[i] = (f(x with cause i one higher) - f(x with it one lower)) / 2,  one-sided at the ends of a range

The re-runs of one gradient differ in one byte each, so they share most of their work. Nothing is traced.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from core.support.threads import map_in_threads
from core.vcs.hardware.machine import PIXELS, RAM_SIZE
from core.vcs.rerun.batch import Runs
from core.vcs.study.causes import GameCause
from core.vcs.twin.buttons import BUTTONS
from core.vcs.twin.points import ForwardPass, Gradients, Points, neighbours
from core.vcs.twin.readings import Reading, measure
from core.vcs.twin.tape import Floats, Integers
from resources.palettes import luminance

_CAUSES_AT_ONCE = 128  # A batch of re-runs. A table for all of a ROM's bytes at once would take gigabytes.

Readings = Sequence[Reading]


class ExactSlopes:
    """Its methods are those of `Derivatives`, which says what they return.

    Given `columns`, it measures those causes and gives 0 for the rest. Given a `baseline`, a cause's secant
    runs from there to its value.
    """

    def __init__(
        self, forward: ForwardPass, columns: Sequence[int] | None = None, baseline: Integers | None = None
    ) -> None:
        self._forward, self._task, self._baseline = forward, forward.task, baseline
        self._columns = np.arange(len(self._task.causes)) if columns is None else np.array(columns)
        self._levels = luminance(self._task.state.tv_format)

    def of_output(self, points: Points, y: Floats, wanted: tuple[bool, bool]) -> Gradients:
        return self._gradients(points, wanted, lambda _: self._output())

    def of_rollout(
        self, points: Points, ram: NDArray, screens: NDArray | None, wanted: tuple[bool, bool]
    ) -> Gradients:
        def weighted_sum(run: int) -> Readings:
            of_ram = Reading(lambda runs: runs.ram @ ram[run])
            if screens is None:
                return [of_ram]
            return [of_ram, Reading(lambda runs: self._light(runs, screens[run]), PIXELS)]

        return self._gradients(points, wanted, weighted_sum)

    def in_ram_by_frame(self, point: Points) -> Floats:
        causes, row = self._forward.settings(point)
        given = dict(zip(causes, row[0], strict=True))
        history = self._task.replay.run(causes, row, lambda runs: runs.history[0], history=True, threads=1)[0]
        first = [
            given.get(GameCause.ram(cell), value) for cell, value in enumerate(self._task.state.ram.tolist())
        ]
        before = np.vstack([first, history[:-1]]).astype(np.int64)

        def in_frame(frame: int) -> Floats:
            cells = [GameCause("ram", cell, frame) for cell in range(RAM_SIZE)]
            others = {cause: value for cause, value in given.items() if frame or cause.kind != "ram"}
            table, widths = _steps(before[frame], 255, np.arange(RAM_SIZE))
            table = np.hstack([np.tile(list(others.values()), (len(table), 1)).astype(np.int64), table])
            return _secants(measure(self._task.replay, [*others, *cells], table, self._output(), 1), widths)

        return np.array(map_in_threads(in_frame, range(self._task.horizon), self._forward.threads))

    def screen_in_cause(self, point: Points, column: int) -> Floats:
        return self._in_causes(point, np.array([column]), self._screen(), 1)[0]

    def screen_in_button(self, point: Points, button: int, frames: NDArray[np.bool_]) -> Floats:
        chosen = np.outer(frames, np.arange(len(BUTTONS)) == button)
        return self._in_buttons(point, chosen[None], self._screen(), 1)[0]

    def ram_jacobian(self, point: Points) -> Floats:
        return self._in_values(point, [Reading(lambda runs: runs.ram)], self._forward.threads)

    def _output(self) -> Readings:
        task, unmoved = self._task, self._task.y

        def read(runs: Runs) -> NDArray:
            y = np.asarray(task.output.read(runs, task.undisturbed), float)
            return np.where(np.isnan(y), unmoved, y)  # As in the forward pass.

        return [Reading(read, task.output.detail)]

    def _screen(self) -> Readings:
        return [Reading(lambda runs: self._levels.take(runs.screens), PIXELS)]

    def _light(self, runs: Runs, weights: NDArray) -> Floats:
        """Weighted sums of luminance, less the undisturbed screen's, from which few pixels differ."""
        usual = self._task.undisturbed.screens[0]
        places = np.flatnonzero(runs.screens != usual)
        run, pixel = np.divmod(places, usual.size)
        levels = self._levels.astype(float)
        brightening = levels.take(runs.screens.take(places)) - levels.take(usual.take(pixel))
        return np.bincount(run, weights.take(pixel) * brightening, len(runs)).astype(float)

    def _gradients(
        self, points: Points, wanted: tuple[bool, bool], readings: Callable[[int], Readings]
    ) -> Gradients:
        count, threads = len(points.values), self._forward.threads
        spare = max(threads // max(count, 1), 1)  # Splitting one gradient's re-runs loses some sharing.

        def table(slopes: Callable[[Points, Readings, int], Floats]) -> Floats:
            rows = map_in_threads(
                lambda run: slopes(points.only(run), readings(run), spare), range(count), threads
            )
            return np.array(rows)

        return (
            table(self._in_values).reshape(points.values.shape) if wanted[0] else None,
            table(self._in_each_button).reshape(points.buttons.shape) if wanted[1] else None,
        )

    def _in_values(self, point: Points, readings: Readings, threads: int) -> Floats:
        groups = (self._columns[group] for group in _groups(len(self._columns)))
        measured = np.concatenate([self._in_causes(point, columns, readings, threads) for columns in groups])
        slopes = np.zeros((point.values.size, *measured.shape[1:]))
        slopes[self._columns] = measured
        return slopes

    def _in_each_button(self, point: Points, readings: Readings, threads: int) -> Floats:
        places = np.arange(point.buttons.size).reshape(point.buttons.shape)
        groups = (places == group[:, None, None] for group in _groups(places.size))
        return np.concatenate([self._in_buttons(point, chosen, readings, threads) for chosen in groups])

    def _in_causes(self, point: Points, columns: Integers, readings: Readings, threads: int) -> Floats:
        table, widths = _steps(point.values[0], self._forward.highest, columns, self._baseline)
        settings = self._forward.settings(self._forward.moved(point, table))
        return _secants(measure(self._task.replay, *settings, readings, threads), widths)

    def _in_buttons(
        self, point: Points, chosen: NDArray[np.bool_], readings: Readings, threads: int
    ) -> Floats:
        """Pressed minus released, for each of some sets of buttons, (sets, frames, 5)."""
        buttons = np.concatenate([point.buttons | chosen, point.buttons & ~chosen])
        settings = self._forward.settings(Points(point.values.repeat(len(buttons), axis=0), buttons))
        return _secants(
            measure(self._task.replay, *settings, readings, threads), np.ones(len(chosen), np.int64)
        )


def _groups(count: int) -> list[Integers]:
    return np.split(np.arange(count), range(_CAUSES_AT_ONCE, count, _CAUSES_AT_ONCE))


def _steps(
    values: Integers, highest: Integers | int, columns: Integers, baseline: Integers | None = None
) -> tuple[Integers, Integers]:
    """A row with each of these columns raised, then one with each lowered; and how far apart the two are."""
    above, below = neighbours(values, highest) if baseline is None else (values, baseline)
    chosen = np.arange(len(values)) == columns[:, None]
    return np.vstack([np.where(chosen, side, values) for side in (above, below)]), (above - below)[columns]


def _secants(readings: Floats, widths: Integers) -> Floats:
    above, below = np.split(readings, 2)
    return ((above - below).T / np.where(widths, widths, 1)).T
