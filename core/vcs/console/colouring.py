"""From palette indices to colours, several times as fast as numpy's `take`, and without the GIL."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from core.support.jit import entry
from resources.palettes import luminance, palette

Pixels = NDArray[np.uint8]


def in_colour(screen: Pixels, tv_format: str) -> Pixels:
    """(height, 160) to (height, 160, 3)."""
    picture = np.empty((*screen.shape, 3), np.uint8)
    _look_up_colours(screen.ravel(), palette(tv_format).ravel(), picture.ravel())
    return picture


def in_grey(screen: Pixels, tv_format: str) -> Pixels:
    picture = np.empty(screen.shape, np.uint8)
    _look_up_greys(screen.ravel(), _greys(tv_format), picture.ravel())
    return picture


@cache
def _greys(tv_format: str) -> Pixels:
    return luminance(tv_format).astype(np.uint8)


@entry
def _look_up_colours(indices: Pixels, table: Pixels, picture: Pixels) -> None:
    for pixel in range(len(indices)):
        at = 3 * indices[pixel]
        picture[3 * pixel], picture[3 * pixel + 1], picture[3 * pixel + 2] = (
            table[at],
            table[at + 1],
            table[at + 2],
        )


@entry
def _look_up_greys(indices: Pixels, table: Pixels, picture: Pixels) -> None:
    for pixel in range(len(indices)):
        picture[pixel] = table[indices[pixel]]
