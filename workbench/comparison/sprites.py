"""The patches that the TIA's movable objects make on a task's last screen."""

from functools import lru_cache
from math import hypot
from typing import NamedTuple

import numpy as np

from core.vcs.console.objects import LARGEST_SPRITE, MOVABLE, OBJECT_NAMES, box_of, find_sprites, winners
from core.vcs.hardware.machine import WIDTH
from core.vcs.study.outputs import Box
from core.vcs.study.task import GameTask

_REACH = np.ones((3, 3), bool)
_BLANKED = 8
"""The columns on the left that many games leave black."""


class VisibleSprite(NamedTuple):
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

    def resembles(self, other: "VisibleSprite") -> bool:
        """In colour, and in size within a factor of two. A ball may have its paddle's colour."""
        sides = zip(self.box[2:], other.box[2:], strict=True)
        return self.colour == other.colour and all(max(pair) <= 2 * min(pair) for pair in sides)

    def distance(self, x: int, y: int) -> float:
        left, top, width, height = self.box
        return hypot(max(left - x, x - left - width + 1, 0), max(top - y, y - top - height + 1, 0))


def sprites(task: GameTask) -> tuple[VisibleSprite, ...]:
    """Those that can be seen on the task's last screen."""
    return _sprites(task.undisturbed.screens[0].tobytes(), task.undisturbed.objects[0].tobytes())


def room_of(sprite: VisibleSprite, task: GameTask) -> Box | None:
    """The box that holds a sprite and reaches halfway to the object's other patches; None if it has none."""
    x, y, width, height = sprite.box
    others = (task.undisturbed.objects[0] >> OBJECT_NAMES.index(sprite.object)) & 1
    others[y : y + height, x : x + width] = 0
    if not others.any():
        return None
    left, right = _halfway(others[y : y + height].any(axis=0), x, x + width)
    top, bottom = _halfway(others[:, left:right].any(axis=1), y, y + height)
    return left, top, right - left, bottom - top


@lru_cache(4)
def _sprites(*pictures: bytes) -> tuple[VisibleSprite, ...]:
    screen, objects = (np.frombuffer(each, np.uint8).reshape(-1, WIDTH) for each in pictures)
    on_top, found = winners(objects), []
    for bit, name in enumerate(MOVABLE):
        present = (objects >> bit) & 1
        if not present.any():
            continue
        patches = find_sprites(present, _REACH) * present
        for number in range(1, patches.max() + 1):
            x, y, width, height = box = box_of(patches == number)
            rows, columns = slice(y, y + height), slice(x, x + width)
            own = (patches[rows, columns] == number) & (on_top[rows, columns] == bit)
            colours, top, left = screen[rows, columns][own], max(y - 1, 0), max(x - 1, 0)
            around = screen[top : rows.stop + 1, left : columns.stop + 1]
            if colours.size and max(box[2:]) <= LARGEST_SPRITE and np.ptp(around):
                found.append(VisibleSprite(name, box, int(np.bincount(colours).argmax())))
    return tuple(found)


def _halfway(taken: np.ndarray, start: int, stop: int) -> tuple[int, int]:
    before, after = np.flatnonzero(taken[:start]), stop + np.flatnonzero(taken[stop:])
    first = int(before[-1] + start + 2) // 2 if before.size else 0
    return first, int(stop + after[0]) // 2 if after.size else len(taken)
