"""From a moment of play and a click to a task, and from a task to words."""

import copy
from collections.abc import Mapping
from functools import lru_cache, partial
from math import dist, hypot
from typing import NamedTuple

import numpy as np

from core.debugger.debugger import Debugger
from core.errors import WorkbenchError
from core.hardware.machine import WIDTH
from core.objects import OBJECT_NAMES, winners
from core.progress import Progress
from core.study.causes import Cause
from core.study.labels import object_title
from core.study.outputs import Box, Centroid, ChangedPixels, ObjectX, Output, Pixel, RamByte, Region
from core.study.task import Task

Names = Mapping[int, str]
"""Of RAM cells, by index."""

_MOVABLE = OBJECT_NAMES[:5]
_LARGEST_SPRITE = 48
_BLANKED = 8
"""The columns on the left that many games leave black."""
_REACH = 5
"""How many pixels a click may miss a sprite by. A ball is hard to hit."""
_LONGEST_WAIT, _STRIDE = 900, 10
"""In frames: how far to look ahead for an object, and how often."""


class Sprite(NamedTuple):
    """One patch of a TIA object on the screen."""

    object: str
    box: Box
    colour: int

    @property
    def centre(self) -> tuple[float, float]:
        x, y, width, height = self.box
        return x + width / 2, y + height / 2

    @property
    def at_edge(self) -> bool:
        """Whether it may be cut off, and so look smaller than it is."""
        return self.box[0] <= _BLANKED or self.box[0] + self.box[2] >= WIDTH

    def distance(self, x: int, y: int) -> float:
        left, top, width, height = self.box
        return hypot(max(left - x, x - left - width + 1, 0), max(top - y, y - top - height + 1, 0))


class Aim(NamedTuple):
    """An output, with the sprite that it is about, so that it can be found again in another frame."""

    output: Output
    sprite: Sprite | None = None

    def task(self, moment: Task) -> Task:
        """The same question at another moment."""
        if self.sprite is None or not isinstance(self.output, Centroid):
            return moment.replace(output=self.output)
        was, present = self.sprite, sprites(moment)
        # A game that flickers may hand a character from one object to another, but keeps its colour.
        alike = [each for each in present if each.colour == was.colour or each.object == was.object]
        if not alike:
            return moment.replace(output=self.output)
        now = min(
            alike,
            key=lambda it: (it.colour != was.colour, it.object != was.object, dist(it.centre, was.centre)),
        )
        return moment.replace(output=type(self.output)(now.object, _room_of(now, moment)))


def moment_of(debugger: Debugger, horizon: int, held: int | None = None) -> Task:
    """A task with no output of its own yet, from the next frame boundary and with the timeline's inputs."""
    console = debugger.console
    if not console.mid_frame:
        return Task(console, debugger.next_actions(horizon, held))
    console = copy.copy(console)
    console.step()
    return Task(console, debugger.next_actions(horizon + 1, held)[1:])


def asked_again(aim: Aim | None, moment: Task) -> Task:
    """The task of an aim, or else a default one. Changed pixels stand in while an object is off screen."""
    task = (aim or default_aim(moment)).task(moment)
    gone = np.isnan(task.output.read(task.undisturbed, task.undisturbed)[0])
    return moment.replace(output=ChangedPixels()) if gone else task


def frames_to_wait(aim: Aim | None, debugger: Debugger, horizon: int, progress: Progress) -> int:
    """Until the aim's object, or else one that moves, is on screen at both ends of a task. Plays a copy."""
    console, actions = copy.copy(debugger.console), debugger.next_actions(_LONGEST_WAIT + horizon)
    for frames in range(_STRIDE, _LONGEST_WAIT + 1, _STRIDE):
        progress(frames / _LONGEST_WAIT)
        for action in actions[frames - _STRIDE : frames]:
            console.step(action)
        task = asked_again(aim, Task(console, actions[frames : frames + horizon]))
        start = task.replace(actions=task.actions[:1])
        if isinstance(asked_again(aim_of(task), start).output, Centroid):
            return frames
    missing = f"There is no sign of {output_name(aim.output, {})}" if aim else "Nothing moves sideways"
    raise WorkbenchError(f"{missing} in the next {_LONGEST_WAIT} frames.")


def aim_of(task: Task) -> Aim:
    output = task.output
    if not isinstance(output, Centroid) or not task.rom.image:
        return Aim(output)
    x, y, width, height = output.box or (0, 0, WIDTH, len(task.state.screen))
    inside = [
        each
        for each in sprites(task)
        if each.object == output.object
        and 0 <= each.centre[0] - x < width
        and 0 <= each.centre[1] - y < height
    ]
    return Aim(output, inside[0] if len(inside) == 1 else None)


def aim_at(task: Task, x: int, y: int) -> Aim:
    """The x of the sprite at a pixel of the task's last screen, or else that pixel."""
    near = [each for each in sprites(task) if each.distance(x, y) <= _REACH]
    if not near:
        return Aim(Pixel(x, y))
    sprite = min(near, key=lambda each: (each.distance(x, y), each.box[2] * each.box[3]))
    return Aim(ObjectX(sprite.object), sprite)


def default_aim(moment: Task) -> Aim:
    """The x of the smallest sprite that is moving sideways, which tends to be the ball or the shot."""
    present = sprites(moment)
    earlier = sprites(moment.replace(actions=moment.actions[:-2] or moment.actions[:1]))
    later = sprites(moment.replace(actions=moment.actions + moment.actions[-1:] * 2))
    for other in (earlier, later):
        columns = {(each.object, each.box[0]) for each in other}
        if moving := [each for each in present if (each.object, each.box[0]) not in columns]:
            sprite = min(moving, key=lambda each: (each.at_edge, each.box[2] * each.box[3]))
            return Aim(ObjectX(sprite.object), sprite)
    return Aim(ChangedPixels())


def sprites(task: Task) -> tuple[Sprite, ...]:
    """Those that can be seen on the task's last screen."""
    return _sprites(task.undisturbed.screens[0].tobytes(), task.undisturbed.objects[0].tobytes())


@lru_cache(4)
def _sprites(*pictures: bytes) -> tuple[Sprite, ...]:
    from scipy import ndimage

    screen, objects = (np.frombuffer(each, np.uint8).reshape(-1, WIDTH) for each in pictures)
    on_top, found = winners(objects), []
    for bit, name in enumerate(_MOVABLE):
        present = objects >> bit & 1
        if not present.any():
            continue
        # Sprites have gaps, so they are grown a little before they are told apart.
        patches, _ = ndimage.label(ndimage.maximum_filter(present, 3))
        for number, (rows, columns) in enumerate(ndimage.find_objects(patches * present), 1):
            box = columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start
            colours = screen[rows, columns][
                (patches[rows, columns] == number) & (on_top[rows, columns] == bit)
            ]
            around = screen[
                max(rows.start - 1, 0) : rows.stop + 1, max(columns.start - 1, 0) : columns.stop + 1
            ]
            if colours.size and max(box[2:]) <= _LARGEST_SPRITE and np.ptp(around):
                found.append(Sprite(name, box, int(np.bincount(colours).argmax())))
    return tuple(found)


def _room_of(sprite: Sprite, task: Task) -> Box | None:
    """The box that holds a sprite and reaches halfway to the object's other patches; None if it has none."""
    x, y, width, height = sprite.box
    others = task.undisturbed.objects[0] >> OBJECT_NAMES.index(sprite.object) & 1
    others[y : y + height, x : x + width] = 0
    if not others.any():
        return None
    left, right = _halfway(others[y : y + height].any(axis=0), x, x + width)
    top, bottom = _halfway(others[:, left:right].any(axis=1), y, y + height)
    return left, top, right - left, bottom - top


def _halfway(taken: np.ndarray, start: int, stop: int) -> tuple[int, int]:
    before, after = np.flatnonzero(taken[:start]), stop + np.flatnonzero(taken[stop:])
    return (
        int(before[-1] + start + 2) // 2 if before.size else 0,
        int(stop + after[0]) // 2 if after.size else len(taken),
    )


def outline(aim: Aim) -> Box | None:
    """What to mark on the screen as the thing that is asked about."""
    match aim.output:
        case Pixel(x, y):
            return x, y, 1, 1
        case Region() | Centroid() as output:
            return aim.sprite.box if aim.sprite else output.box
    return None


def pixel_of(aim: Aim, task: Task) -> tuple[int, int] | None:
    """The pixel that is asked about, or the one nearest to the sprite's middle on which the sprite shows."""
    if isinstance(aim.output, Pixel):
        return aim.output.x, aim.output.y
    if aim.sprite is None:
        return None
    rows, columns = np.nonzero(winners(task.undisturbed.objects[0]) == OBJECT_NAMES.index(aim.sprite.object))
    pixels = zip(columns.tolist(), rows.tolist(), strict=True)
    return min(pixels, key=partial(dist, aim.sprite.centre), default=None)


def cause_name(cause: Cause, names: Names) -> str:
    return (cause.kind == "ram" and names.get(cause.index)) or str(cause)


def output_name(output: Output, names: Names) -> str:
    if isinstance(output, RamByte) and output.cell in names:
        return f"{names[output.cell]}, cell {Cause.ram(output.cell)}"
    if isinstance(output, Centroid):
        return f"the {'xy'[output.axis]} of {object_title(output.object)}"
    return str(output)


def question(task: Task, names: Names) -> str:
    game = task.rom.game.title if task.rom.game.id else task.rom.name
    output = output_name(task.output, names)
    frames = "1 frame" if task.horizon == 1 else f"{task.horizon} frames"
    return f"{game}, frame {task.state.frame:,}: what decides {output}, {frames} later?"
