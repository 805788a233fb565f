"""Finds the cells behind the one sprite that the user points at."""

from collections.abc import Collection, Mapping
from itertools import permutations
from statistics import median

import numpy as np
from numpy.typing import NDArray

from core.support.errors import WorkbenchError
from core.vcs.console.console import Console
from core.vcs.console.objects import BACKGROUND, OBJECT_NAMES, OBJECT_TITLES, winners
from core.vcs.rerun.batch import Replay
from core.vcs.study.labels import AXES, Label
from core.vcs.study.outputs import Pixel
from core.vcs.study.task import GameTask
from oracle.labels.discovery import SOURCE
from oracle.labels.perturbations import DRIFT_FRAMES, Shift, drifts, perturb_cells
from oracle.labels.trials import sprites_on

_PERTURBATIONS = (2, -2, 3, -3, 4, -4)
_QUORUM = len(_PERTURBATIONS) // 2  # Those in one direction may meet a wall.
_MOMENTS = 3
_CellAxis = tuple[int, int]


def find_object_cells(task: GameTask, x: int, y: int) -> list[Label]:
    """The cells that move the sprite on one pixel of a task's last screen.

    Every cell is poked by ±2, ±3 and ±4, two frames before the end. It is a position if three of the six
    pokes shift that sprite in proportion, and a velocity if three make such a position drift with no jump.
    Drift is tried at three moments, 14 frames apart, so that a bounce at one does not decide. A cell gets one
    name, on the axis that more pokes bear out, and none if the axes tie.

    Args:
        task: Its output and causes play no part.
        x: The pixel's column, 0 to 159.
        y: Its row, from the top. A pixel of the background is refused.

    Returns:
        `Label`s of the positions, then of the velocities. None are found for a wall, which no cell moves.

    Example:
        debugger.run(100)
        y, x = np.argwhere(debugger.objects == 4)[0]  # The ball.
        debugger.back_frame()
        labels = wb.find_object_cells(wb.Task(debugger.console, debugger.next_actions(1)), x, y)
    """
    if not isinstance(task, GameTask):
        raise WorkbenchError(f"An object is looked for in a Task, not in a {type(task).__name__}.")
    Pixel(x, y).check(task.state.buffers.shape[1])
    objects = task.undisturbed.objects[0]
    index = int(winners(objects[y, x]))
    if index == BACKGROUND:
        raise WorkbenchError(f"Pixel ({x}, {y}) shows the background; point at an object.")
    pointed, sprite = np.zeros((2, *objects.shape), bool)
    pointed[y, x] = True
    sprite[tuple(sprites_on((objects & (1 << index)) != 0, pointed)[::-1])] = True

    near = _ending(task, 2)
    shifts: dict[_CellAxis, list[Shift]] = {}
    for size in _PERTURBATIONS:
        for cell, change in perturb_cells(near, size).items():
            for shift in change.shifts:
                if shift.object == index and sprite[shift.left[1], shift.left[0]].any():
                    shifts.setdefault((cell, shift.axis), []).append(shift)
    steady = _main_axes({key: len(seen) for key, seen in shifts.items() if _steady(seen)})
    movers = {key: median(each.slope for each in shifts[key]) for key in steady}

    votes = _drifting(near)
    speeds = _velocities(movers.keys(), _usual(votes))
    others = speeds.keys() | _steering(movers.keys(), votes)
    name, title = OBJECT_NAMES[index], OBJECT_TITLES[index]
    return [
        Label(cell, f"{name}_{AXES[axis]}", SOURCE, f"shifts {title} by {slope:+.3g} px a unit")
        for (cell, axis), slope in sorted(movers.items(), key=lambda mover: mover[0][::-1])
        if (cell, axis) not in others
    ] + [
        Label(cell, f"{name}_{AXES[axis]}_velocity", SOURCE, f"makes cell {driven} drift")
        for (cell, axis), driven in sorted(speeds.items(), key=lambda speed: speed[0][::-1])
    ]


def _drifting(near: Replay) -> NDArray[np.int64]:
    """How many pokes of each cell make each other drift, (moments, cells, cells), under the last action."""
    console, actions, votes = Console(near.rom), near.actions + near.actions[-1:] * DRIFT_FRAMES, []
    console.restore(near.start)
    for _ in range(_MOMENTS):
        onward = Replay(near.rom, console.save(), actions)
        votes.append(np.sum([drifts(onward, size, smooth=True) for size in _PERTURBATIONS], axis=0))
        for action in actions:
            console.step(action)
        actions = actions[-1:] * len(actions)
    return np.abs(votes)


def _steering(movers: Collection[_CellAxis], votes: NDArray[np.int64]) -> set[_CellAxis]:
    """Those that make another drift at some moment, as a velocity or a bat does. They are no positions."""
    drives = votes.max(axis=0) >= _QUORUM
    return {
        (cell, axis)
        for (cell, axis), (driven, its_axis) in permutations(movers, 2)
        if axis == its_axis and drives[cell, driven] and not drives[driven, cell]
    }


def _usual(votes: NDArray[np.int64]) -> NDArray[np.int64]:
    """The median outvotes a bounce. Where it finds nothing, as of a spent missile, the first decides."""
    middle = np.sort(votes, axis=0)[_MOMENTS // 2]
    return np.where(middle.max(axis=0) >= _QUORUM, middle, votes[0])


def _velocities(movers: Collection[_CellAxis], drifting: NDArray[np.int64]) -> dict[_CellAxis, int]:
    """The position that each velocity drives, given how many pokes of each cell make each other drift."""
    speeds: dict[_CellAxis, int] = {}
    for driven, axis in sorted(movers):
        for cell in np.flatnonzero(drifting[:, driven] >= _QUORUM).tolist():
            rival = speeds.get((cell, axis), driven)
            if (cell, 1 - axis) not in movers:
                speeds[cell, axis] = max(rival, driven, key=lambda position: drifting[cell, position])
    votes = {key: int(drifting[key[0], driven]) for key, driven in speeds.items()}
    main = {key: speeds[key] for key in _main_axes(votes)}
    return {key: driven for key, driven in main.items() if (driven, key[1]) not in main}


def _main_axes(votes: Mapping[_CellAxis, int]) -> list[_CellAxis]:
    """Each cell with the axis that more pokes bore out. A poke that moves a bounce disturbs both."""
    return [(cell, axis) for (cell, axis), count in votes.items() if count > votes.get((cell, 1 - axis), 0)]


def _steady(shifts: list[Shift]) -> bool:
    """Whether enough of these follow one law."""
    return any(sum(map(shift.predicts, shifts)) >= _QUORUM for shift in shifts)


def _ending(task: GameTask, frames: int) -> Replay:
    """The task's last frames, so that pokes have no time to change the course of the game."""
    console = Console(task.rom)
    console.restore(task.state)
    for action in task.actions[:-frames]:
        console.step(action)
    return Replay(task.rom, console.save(), task.actions[-frames:])
