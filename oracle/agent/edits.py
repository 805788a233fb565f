"""Edits of RAM that remove, move or reshape one object and leave the rest of the picture alone.

Every cell is held at four values while the agent's frames are drawn again. The object map tells what each
did. An edit *leaks* if it touches a second object, or any pixel's colour outside its own, and is left out.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from core.agent.moment import AgentMoment
from core.study.causes import UNSET
from core.vcs.hardware.machine import RAM_SIZE, WIDTH
from core.vcs.hardware.registers import PF
from core.vcs.study.causes import RAM_CAUSES
from core.vcs.study.names import name_in

OBJECT_BITS = 0b111111
STEP = 8
_MOST_RESHAPES = 4
_LEAST_MOVE = 2  # Pixels.
_SHAPE_KEPT = 0.7  # Of its pixels, as it moves. An edge or another sprite may hide some.
_CELLS_AT_ONCE = 16  # So that their pictures stay in the processor's cache.

Indices = NDArray[np.intp]
Change = Literal["removed", "moved", "reshaped"]


@dataclass(frozen=True, eq=False)
class ObjectEdit:
    """One cell, held at one value.

    Attributes:
        object: The name of the one that it touches.
        cell: A RAM index.
        label: The cell's name, such as "enemy_y"; or else "".
        value: What the cell is held at.
        change: "removed", "moved" or "reshaped".
        shift: Of a move, in pixels to the right and down.
        side_effects: How many other cells end with another value.
        screens: The agent's frames as they are then drawn, (frames, height, 160).
    """

    object: str
    cell: int
    label: str
    value: int
    change: Change
    shift: tuple[int, int]
    side_effects: int
    screens: NDArray[np.uint8] = field(repr=False)

    @property
    def direction(self) -> str:
        """Of a move: "left", "right", "up" or "down"."""
        x, y = self.shift
        return ("left", "right")[x > 0] if abs(x) >= abs(y) else ("up", "down")[y > 0]

    def __str__(self) -> str:
        far = f" {max(map(abs, self.shift))} pixels {self.direction}" * (self.change == "moved")
        return f"{self.change}{far} by holding {self.label or RAM_CAUSES[self.cell]} at {self.value}"


def find_edits(moment: AgentMoment) -> tuple[list[ObjectEdit], int]:
    """All that are clean, and how many others changed the picture but leaked or derailed the game."""
    scene, ram = _Scene(moment), moment.replay.start.ram.astype(int)
    clean, leaked = list[ObjectEdit](), 0
    for first in range(0, RAM_SIZE, _CELLS_AT_ONCE):
        cells = range(first, first + _CELLS_AT_ONCE)
        tried = [(cell, value) for cell in cells for value in _values(int(ram[cell]))]
        rows = [[value if each == cell else UNSET for each in cells] for cell, value in tried]
        redrawn = moment.redraw(RAM_CAUSES[cells.start : cells.stop], rows, clamp=True)
        for (cell, value), screens, maps, after, derailed in zip(tried, *redrawn, strict=True):
            if screens.tobytes() == scene.picture:
                continue
            if not derailed and (found := scene.change_in(screens, maps)):
                others = np.count_nonzero(np.delete(after != moment.drawn.ram[0], cell))
                name, change, shift = found
                label = name_in(moment.replay.rom, RAM_CAUSES[cell])
                clean.append(ObjectEdit(name, cell, label, value, change, shift, int(others), screens.copy()))
            else:
                leaked += 1
    return clean, leaked


def chosen_edits(moment: AgentMoment, edits: list[ObjectEdit]) -> Iterator[ObjectEdit]:
    """For each object, one removal and one move in each direction; or, with none of those, four reshapings.

    The edit with the fewest side effects comes first, which takes a position before the velocity that feeds
    it. A leap to the end of a cell's range counts only for an object that no step moves.
    """
    ram = moment.replay.start.ram.astype(int)
    for each in moment.objects:
        own = sorted((it for it in edits if it.object == each.name), key=lambda it: it.side_effects)
        removals, moves = ([it for it in own if it.change == change] for change in ("removed", "moved"))
        steps = [it for it in moves if (it.value - ram[it.cell]) % 256 in (STEP, 256 - STEP)]
        best = [*removals[:1], *_first_of_each(steps or moves, lambda it: it.direction)]
        shapes = _first_of_each(own, lambda it: it.screens.tobytes())
        yield from best or shapes[:: -(-len(shapes) // _MOST_RESHAPES) or 1]


def _first_of_each(edits: list[ObjectEdit], kind: Callable[[ObjectEdit], Hashable]) -> list[ObjectEdit]:
    found: dict[Hashable, ObjectEdit] = {}
    for edit in edits:
        found.setdefault(kind(edit), edit)
    return list(found.values())


def _values(present: int) -> list[int]:
    """A step each way moves a position. The range's ends take a sprite off the screen, or clear a shape."""
    return list(dict.fromkeys([(present + STEP) % 256, (present - STEP) % 256, 0, 255]))


class _Scene:
    """A moment's frames, flattened, to compare others with. A pixel is an index into them."""

    def __init__(self, moment: AgentMoment) -> None:
        self._screens, self._maps = moment.drawn.screens.ravel(), moment.drawn.maps.ravel()
        self.picture, self._height = self._screens.tobytes(), moment.drawn.screens.shape[2]
        self._objects, self._owners = moment.objects, np.full(self._maps.shape, -1, np.int16)
        self._pixels = [np.flatnonzero(each.pixels) for each in self._objects]
        self._rows = [np.logical_or.reduce(each.mask, axis=1) for each in self._objects]
        self._bits = np.array([*(each.bits for each in self._objects), 0], np.uint8)  # The last is for -1.
        for place, pixels in enumerate(self._pixels):
            self._owners[pixels] = place

    def change_in(
        self, screens: NDArray[np.uint8], maps: NDArray[np.uint8]
    ) -> tuple[str, Change, tuple[int, int]] | None:
        """Which object has changed, how, and by what shift; None for a leak."""
        screens, flips = screens.ravel(), (maps.ravel() ^ self._maps) & OBJECT_BITS
        where = np.flatnonzero(flips != 0)
        flips, repainted = flips[where], screens[where] != self._screens[where]
        if np.count_nonzero(screens != self._screens) > np.count_nonzero(repainted):
            return None
        bits, owners, old = int(np.bitwise_or.reduce(flips)), self._owners[where], self._maps[where]
        lost, gained = (flips & old & self._bits[owners]) != 0, (flips & ~old) != 0
        losers, colours = set(owners[lost].tolist()), screens[where[gained & repainted]]
        found = [
            (each.name, *how)
            for place, each in enumerate(self._objects)
            if losers <= {place}
            and not bits & ~each.bits
            and (bits != 1 << PF or (colours == self._screens[self._pixels[place][0]]).all())
            and (how := self._how(place, where[gained], maps.ravel()))
        ]
        return found[0] if len(found) == 1 else None

    def _how(
        self, place: int, gained: Indices, maps: NDArray[np.uint8]
    ) -> tuple[Change, tuple[int, int]] | None:
        old, size = self._pixels[place], self._height * WIDTH
        kept = old[(maps[old] & self._bits[place]) != 0]
        if not len(kept) and not len(gained):
            return "removed", (0, 0)
        last = old[-1] // size  # The object may be moving, so its shift is taken in one frame.
        old, new = (each[each // size == last] for each in (old, np.union1d(kept, gained)))
        if len(gained) and len(new):
            y, x = (
                np.rint(np.mean(divmod(new, WIDTH), 1) - np.mean(divmod(old, WIDTH), 1)).astype(int).tolist()
            )
            alike = np.count_nonzero(np.isin(old + y * WIDTH + x, new)) / max(len(old), len(new))
            if max(abs(x), abs(y)) >= _LEAST_MOVE and alike >= _SHAPE_KEPT:
                return "moved", (x, y)
        return ("reshaped", (0, 0)) if self._rows[place][gained % size // WIDTH].all() else None
