"""From a moment of play and a click to a task."""

import copy
from functools import partial
from math import dist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.study.study import Study
from core.support.errors import WorkbenchError
from core.support.progress import Progress
from core.vcs.console.objects import OBJECT_NAMES, winners
from core.vcs.debugger.debugger import Debugger
from core.vcs.hardware.machine import WIDTH
from core.vcs.study.outputs import (
    Box,
    Centroid,
    ChangedPixels,
    GameOutput,
    GameScore,
    ObjectX,
    Pixel,
    RamByte,
    Region,
)
from core.vcs.study.task import GameTask
from resources.palettes import palette
from workbench.comparison.naming import output_name
from workbench.comparison.sprites import VisibleSprite, room_of, sprites
from workbench.comparison.steering import SteeredSprite, placed_by_ram, steered_cell, steered_sprite

_REACH = 5
"""How many pixels a click may miss a sprite by. A ball is hard to hit."""
_LONGEST_WAIT, _STRIDE = 900, 10
"""In frames: how far to look ahead for an object, and how often."""


class TrackedOutput(NamedTuple):
    """An output, with the sprite that it is about, so that it can be found again in another frame."""

    output: GameOutput
    sprite: VisibleSprite | None = None

    def task(self, moment: GameTask) -> GameTask:
        """The same question at another moment."""
        if self.sprite is None or not isinstance(self.output, Centroid):
            return moment.replace(output=self.output)
        was, present = self.sprite, sprites(moment)
        # A game that flickers may hand a character from one object to another, but keeps its looks.
        alike = [each for each in present if each.object == was.object or each.resembles(was)]
        if not alike:
            return moment.replace(output=self.output)
        now = min(
            alike,
            key=lambda it: (it.colour != was.colour, it.object != was.object, dist(it.centre, was.centre)),
        )
        return moment.replace(output=type(self.output)(now.object, room_of(now, moment)))


def moment_of(debugger: Debugger, horizon: int, held: int | None = None) -> GameTask:
    """A task with no output of its own yet, from the next frame boundary and with the timeline's inputs."""
    console = debugger.console
    if not console.mid_frame:
        return GameTask(console, debugger.next_actions(horizon, held))
    console = copy.copy(console)
    console.step()
    return GameTask(console, debugger.next_actions(horizon + 1, held)[1:])


def with_horizon(task: GameTask, frames: int) -> GameTask:
    """The task cut short, or made longer by holding its last input."""
    return task.replace(actions=(task.actions + task.actions[-1:] * frames)[:frames])


def asked_again(tracked: TrackedOutput | None, moment: GameTask) -> GameTask:
    """The task of this output, or of a first one. Changed pixels stand in while its object is away."""
    task = (tracked or first_output(moment)).task(moment)
    gone = np.isnan(task.output.read(task.undisturbed, task.undisturbed)[0])
    return moment.replace(output=ChangedPixels()) if gone else task


def frames_to_wait(
    tracked: TrackedOutput | None, debugger: Debugger, horizon: int, progress: Progress
) -> int:
    """Until the tracked object, or else any that moves, is on screen at both ends of a task. Plays a copy."""
    console, actions = copy.copy(debugger.console), debugger.next_actions(_LONGEST_WAIT + horizon)
    for frames in range(_STRIDE, _LONGEST_WAIT + 1, _STRIDE):
        progress(frames / _LONGEST_WAIT)
        for action in actions[frames - _STRIDE : frames]:
            console.step(action)
        task = asked_again(tracked, GameTask(console, actions[frames : frames + horizon]))
        if isinstance(asked_again(track_output(task), with_horizon(task, 1)).output, Centroid):
            return frames
    missing = f"There is no sign of {output_name(tracked.output, {})}" if tracked else "Nothing moves"
    raise WorkbenchError(f"{missing} in the next {_LONGEST_WAIT} frames.")


def frames_to_first_object(debugger: Debugger, horizon: int, progress: Progress) -> int:
    """Until the stick works and an object is in play, or else until one moves; or else 0. Plays a copy."""
    console, actions = copy.copy(debugger.console), debugger.next_actions(_LONGEST_WAIT + horizon)
    stride, moving = 2 * _STRIDE, None
    for frames in range(0, _LONGEST_WAIT + 1, stride):
        progress(frames / _LONGEST_WAIT)
        moment = GameTask(console, actions[frames : frames + horizon])
        if (steered := steered_sprite(moment)) and _in_play(steered, moment):
            return frames
        if moving is None and _moving(moment):
            moving = frames
        for action in actions[frames : frames + stride]:
            console.step(action)
    return moving or 0


def track_output(task: GameTask) -> TrackedOutput:
    output = task.output
    if not isinstance(output, Centroid) or not task.rom.available:
        return TrackedOutput(output)
    x, y, width, height = output.box or (0, 0, WIDTH, len(task.state.screen))
    centres = {each: each.centre for each in sprites(task) if each.object == output.object}
    inside = [each for each, (u, v) in centres.items() if 0 <= u - x < width and 0 <= v - y < height]
    return TrackedOutput(output, inside[0] if len(inside) == 1 else None)


def output_at(task: GameTask, x: int, y: int) -> TrackedOutput:
    """The x of the sprite at a pixel of the task's last screen, or else that pixel."""
    near = [each for each in sprites(task) if each.distance(x, y) <= _REACH]
    if not near:
        return TrackedOutput(Pixel(x, y))
    sprite = min(near, key=lambda each: (each.distance(x, y), each.box[2] * each.box[3]))
    return TrackedOutput(ObjectX(sprite.object), sprite)


def first_output(moment: GameTask) -> TrackedOutput:
    """What the window opens on: the player's object, or else one that moves, or else a stand-in."""
    if steered := steered_sprite(moment):
        return _in_play(steered, moment) or TrackedOutput(steered.output, steered.sprite)
    return _moving(moment) or _stand_in(moment)


def default_output(moment: GameTask) -> TrackedOutput:
    """What the command asks about: an object that moves, or else the player's, or else a stand-in."""
    return _moving(moment) or first_output(moment)


def _in_play(steered: SteeredSprite, moment: GameTask) -> TrackedOutput | None:
    """The player's object if RAM places it, or else another that moves."""
    if placed_by_ram(steered, moment):
        return TrackedOutput(steered.output, steered.sprite)
    return _moving(moment, but=steered.sprite)


def _stand_in(moment: GameTask) -> TrackedOutput:
    """The score; without one, a cell that the stick changes, or else the one that changes most often."""
    if moment.rom.game.keeps_score:
        return TrackedOutput(GameScore())
    history = np.vstack([moment.state.ram, moment.undisturbed.history[0]])
    cell, changes = steered_cell(moment), (history[1:] != history[:-1]).sum(axis=0)
    return TrackedOutput(RamByte(int(changes.argmax()) if cell is None else cell))


def _moving(moment: GameTask, but: VisibleSprite | None = None) -> TrackedOutput | None:
    """The x of the smallest sprite that is moving sideways, which tends to be the ball or the shot."""
    present = [each for each in sprites(moment) if each != but]
    earlier = sprites(with_horizon(moment, max(moment.horizon - 2, 1)))
    later = sprites(with_horizon(moment, moment.horizon + 2))
    for other in (earlier, later):
        columns = {(each.object, each.box[0]) for each in other}
        if moving := [each for each in present if (each.object, each.box[0]) not in columns]:
            sprite = min(moving, key=lambda each: (each.at_edge, each.box[2] * each.box[3]))
            return TrackedOutput(ObjectX(sprite.object), sprite)
    return None


def picture_of(study: Study) -> NDArray[np.uint8]:
    """Its last screen, in RGB."""
    return palette(study.task.state.tv_format)[study.screen]


def outline(tracked: TrackedOutput) -> Box | None:
    """What to mark on the screen as the thing that is asked about."""
    match tracked.output:
        case Pixel(x, y):
            return x, y, 1, 1
        case Region() | Centroid() as output:
            return tracked.sprite.box if tracked.sprite else output.box
    return None


def pixel_of(tracked: TrackedOutput, task: GameTask) -> tuple[int, int] | None:
    """The pixel that is asked about, or the one nearest to the sprite's middle on which the sprite shows."""
    if isinstance(tracked.output, Pixel):
        return tracked.output.x, tracked.output.y
    if tracked.sprite is None:
        return None
    on_top = winners(task.undisturbed.objects[0])
    rows, columns = np.nonzero(on_top == OBJECT_NAMES.index(tracked.sprite.object))
    pixels = zip(columns.tolist(), rows.tolist(), strict=True)
    return min(pixels, key=partial(dist, tracked.sprite.centre), default=None)
