"""The object map: which of the TIA's objects lie on each pixel, and which one is seen."""

import numpy as np
from numpy.typing import NDArray

from core.support.errors import unknown_name
from core.vcs.hardware.registers import BL, M0, M1, P0, P1, PF
from core.vcs.hardware.tia.painter import FIELD_IN_FRONT, PLAYFIELD_OVER_P1

OBJECT_NAMES = ("P0", "P1", "M0", "M1", "BL", "PF", "BK")
OBJECT_TITLES = (
    "player 0",
    "player 1",
    "missile 0",
    "missile 1",
    "the ball",
    "the playfield",
    "the background",
)
BACKGROUND = 6
MOVABLE = OBJECT_NAMES[:5]
LARGEST_SPRITE = 48
"""Anything wider or taller, in pixels, is scenery."""


def object_index(name: str) -> int:
    """The index of "P0", "P1", "M0", "M1", "BL" or "PF", which is also its bit in an object map."""
    names = OBJECT_NAMES[:BACKGROUND]
    if str(name).upper() not in names:
        raise unknown_name("TIA object", str(name), names)
    return names.index(name.upper())


def winners(objects: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """For each pixel of an object map, the index in `OBJECT_NAMES` of the one that gave it its colour."""
    return _WINNERS[objects]


def _winner(byte: int) -> int:
    order = (P0, M0, P1, M1, PF, BL)
    if byte & FIELD_IN_FRONT:
        order = (PF, BL, P0, M0, P1, M1)
    elif byte & PLAYFIELD_OVER_P1:
        order = (P0, M0, PF, P1, M1, BL)
    return next((index for index in order if (byte >> index) & 1), BACKGROUND)


_WINNERS = np.array([_winner(byte) for byte in range(256)], np.uint8)


def find_sprites(mask: NDArray, reach: NDArray[np.bool_]) -> NDArray[np.int32]:
    """Numbers the sprites of one object from 1. They have gaps, so each pixel is first grown by `reach`."""
    height, width = mask.shape
    grown = np.zeros((height + len(reach), width + len(reach)), bool)
    # In one call, since the window's thread may have to wait for the GIL after each.
    offsets = np.ravel_multi_index(np.nonzero(reach), grown.shape)
    grown.ravel()[np.add.outer(np.ravel_multi_index(np.nonzero(mask), grown.shape), offsets)] = True
    middle = len(reach) // 2
    return _patches(grown[middle : middle + height, middle : middle + width])


def box_of(mask: NDArray) -> tuple[int, int, int, int]:
    """The x, y, width and height of the smallest box around its true pixels, of which it must have some."""
    rows, columns = np.flatnonzero(mask.any(axis=1)).tolist(), np.flatnonzero(mask.any(axis=0)).tolist()
    return columns[0], rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0]


def _patches(mask: NDArray[np.bool_]) -> NDArray[np.int32]:
    """As `scipy.ndimage.label`, whose import would be a tenth of the wait for the first comparison.

    Each run of pixels in a row joins those that it touches in the row above.
    """
    flat, width = np.pad(mask, ((0, 0), (1, 0))).ravel(), mask.shape[1] + 1
    starts, stops = np.flatnonzero(np.diff(flat, append=False)).reshape(-1, 2).T + 1
    above = zip(stops.searchsorted(starts - width, "right"), starts.searchsorted(stops - width), strict=True)
    firsts: list[int] = []  # For each run, the first in its patch.
    for run, (low, high) in enumerate(above):
        touched = set(firsts[low:high])
        first = min(touched, default=run)
        if len(touched) > 1:
            firsts = [first if each in touched else each for each in firsts]
        firsts.append(first)
    numbers = np.zeros(len(flat), np.int32)
    numbers[flat] = np.unique(firsts, return_inverse=True)[1].repeat(stops - starts) + 1
    return numbers.reshape(-1, width)[:, 1:]
