"""Pokes every cell a little, and says what kind of change each poke makes.

A shift is found by registration, object by object. With L the pixels that the object has left and E those
that it has entered, a shift d matches by

    share of L + d that it covers after the poke + share of E − d that it covered before.

The shortest d among the best matches wins, if the two shares average 0.8 or more.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.study.causes import UNSET
from core.vcs.console.objects import BACKGROUND, winners
from core.vcs.hardware.machine import OBJECTS, RAM_SIZE, WIDTH
from core.vcs.hardware.registers import PF
from core.vcs.rerun.batch import Replay, Runs
from core.vcs.study.causes import RAM_CAUSES

_REACH = np.array([step * sign for step in range(1, 49) for sign in (1, -1)])
_SHIFTS = np.concatenate([np.outer(_REACH, (1, 0)), np.outer(_REACH[:48], (0, 1))])  # dx, dy.
_SAMPLE = 40  # Pixels tried against every shift.
_LEAST_MATCH = 0.8
_FASTEST_PLAYFIELD = 4  # Pixels a unit. Beyond it, one digit or brick has turned into another.
DRIFT_FRAMES = 12


class Shift(NamedTuple):
    object: int
    axis: int
    """0 for x and 1 for y."""
    pixels: int
    perturbation: int
    left: NDArray[np.int64]
    """The x and y, (2, pixels), that the object no longer covers."""

    @property
    def slope(self) -> float:
        return self.pixels / self.perturbation

    def predicts(self, other: "Shift") -> bool:
        """Whether the other follows the same law, give or take the pixel that two-line kernels round off."""
        expected = self.slope * other.perturbation
        same_way = self.axis == other.axis and expected * other.pixels > 0
        return same_way and abs(expected - other.pixels) <= max(1, 0.2 * abs(expected))


class PictureChange(NamedTuple):
    """What one perturbation did to the picture."""

    shifts: tuple[Shift, ...]
    recoloured: int | None
    """The object that changed colour, if nothing else happened."""
    rows: tuple[int, int]
    """The first and last that changed."""


def perturb_cells(replay: Replay, size: int) -> dict[int, PictureChange]:
    """What adding `size` to each cell does to the picture, for those that change it and derail nothing."""
    undisturbed = replay.undisturbed()
    table, sizes = _perturbed(replay, size)

    def read(runs: Runs) -> list[tuple[NDArray[np.uint8], NDArray[np.uint8]] | None]:
        changed = (runs.screens != undisturbed.screens[0]).any(axis=(1, 2)) & ~runs.derailed(undisturbed)
        return [(runs.screens[run], runs.objects[run]) if changed[run] else None for run in range(len(runs))]

    batches = replay.run(RAM_CAUSES, table, read, detail=OBJECTS, threads=1)
    pictures = enumerate(picture for batch in batches for picture in batch)
    return {cell: _change(undisturbed, *picture, int(sizes[cell])) for cell, picture in pictures if picture}


def drifts(replay: Replay, size: int, *, smooth: bool = False) -> NDArray[np.int64]:
    """Which cells run steadily away when another has `size` added, as a position does after its velocity.

    With g(t) a cell's difference from the undisturbed run after t frames, it drifts if |g| grows over
    t = s, 2s, 3s, for a stride s of 1, 2 or 4, and is nearly straight:

        |g(3s) − 2 g(2s) + g(s)| ≤ max(1, |g(3s)| / 6).

    With `smooth`, |g| is also at its largest at 3s. A timer that takes a ball away and serves it fails that.

    Returns:
        (poked cell, other cell): 1 for a drift the way of the poke, −1 for one against it, and else 0.
    """
    replay = replay.first(DRIFT_FRAMES)
    table, sizes = _perturbed(replay, size)
    histories = replay.run(RAM_CAUSES, table, lambda runs: runs.history, history=True, threads=1)
    gaps = (np.concatenate(histories) - replay.undisturbed().history).view(np.int8).astype(np.int64)
    directions = np.zeros((RAM_SIZE, RAM_SIZE), np.int64)
    for stride in (4, 2, 1):  # Slow things need long to show a drift, and fast ones soon hit something.
        early, middle, late = (gaps[:, nth * stride - 1] for nth in (1, 2, 3))
        steady = np.abs(late - 2 * middle + early) <= np.maximum(1, np.abs(late) // 6)
        growing = (np.abs(late) > np.abs(middle)) & (np.abs(middle) > np.abs(early))
        if smooth:
            growing &= np.abs(gaps[:, : 3 * stride]).max(axis=1) == np.abs(late)
        directions = np.where(steady & growing, np.sign(late * sizes[:, None]), directions)
    np.fill_diagonal(directions, 0)
    return directions


def _perturbed(replay: Replay, size: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """A table that pokes one cell in each run, and by how much: the other way where a byte would wrap."""
    ram = replay.start.ram.astype(np.int64)
    sizes = np.where((ram + size) % 256 == ram + size, size, -size)
    return np.where(np.eye(RAM_SIZE, dtype=bool), ram + sizes, UNSET), sizes


def _change(
    undisturbed: Runs, screen: NDArray[np.uint8], objects: NDArray[np.uint8], size: int
) -> PictureChange:
    before, repainted = undisturbed.objects[0], screen != undisturbed.screens[0]
    rows = np.flatnonzero(repainted.any(axis=1))
    band = int(rows[0]), int(rows[-1])
    differing = np.flatnonzero(before != objects)
    if not len(differing):
        return PictureChange((), int(np.bincount(winners(before[repainted])).argmax()), band)
    old, new = before.ravel()[differing], objects.ravel()[differing]
    shifts = []
    for index in range(BACKGROUND):
        bit = 1 << index
        left, entered = differing[(old & ~new & bit) != 0], differing[(new & ~old & bit) != 0]
        if 0 < len(left) <= 2 * len(entered) <= 4 * len(left):
            match = _covered(left, _SHIFTS, objects, index) + _covered(entered, -_SHIFTS, before, index)
            best = np.flatnonzero(match >= match.max() - 0.05)
            if match.max() >= 2 * _LEAST_MATCH:
                shift = min(_SHIFTS[best], key=lambda shift: np.abs(shift).sum())
                where = np.array(np.divmod(left, WIDTH)[::-1])
                shifts.append(Shift(index, int(shift[0] == 0), int(shift.sum()), size, where))
    kept = (shift for shift in shifts if shift.object != PF or abs(shift.slope) <= _FASTEST_PLAYFIELD)
    return PictureChange(tuple(kept), None, band)


def _covered(
    pixels: NDArray[np.int64], shifts: NDArray[np.int64], objects: NDArray[np.uint8], index: int
) -> NDArray:
    """For each shift, the share of these pixels that it takes onto the object."""
    y, x = np.divmod(pixels[:: -(-len(pixels) // _SAMPLE)], WIDTH)
    landed = objects[(y + shifts[:, 1:]) % len(objects), (x + shifts[:, :1]) % WIDTH]
    return np.asarray(((landed >> index) & 1).mean(axis=1))
