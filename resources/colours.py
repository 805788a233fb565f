"""The colours of explanations and of edges. All can be read with red-green colour blindness."""

from functools import cache, reduce
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scale = Literal["size", "sign", "difference"]

GROUND = "#20232b"
"""What the scales are drawn on, in either theme."""
MISSED, INVENTED = "#3d9bff", "#ff8f1f"
POLES = {"sign": ("#ee6fc5", "#86d957"), "difference": (MISSED, INVENTED)}
_GLOW = (5, 3)
"""Rows and columns. A footprint may be a single pixel, which would not be seen without it."""


def colours_of(shares: ArrayLike, scale: Scale) -> NDArray[np.uint8]:
    """RGBA for shares from -1 to 1. The scale goes by the square root, so that small shares show."""
    shares = np.asarray(shares, float)
    strength = np.sqrt(np.abs(shares).clip(0, 1))
    if scale == "size":
        rgb = plasma()[(strength * 255).astype(int)]
    else:
        rgb = np.array([list(bytes.fromhex(pole[1:])) for pole in POLES[scale]])[(shares > 0).astype(int)]
    alpha = 255 * (strength * (4 if scale == "size" else 1.6)).clip(0, 1)
    return np.concatenate([rgb, alpha[..., None]], axis=-1).astype(np.uint8)


def overlay_of(picture: NDArray[np.float64], scale: Scale, opacity: float) -> NDArray[np.uint8]:
    """A picture of shares as RGBA, with a faint glow around what stands out."""
    high, low = _highest_nearby(picture), -_highest_nearby(-picture)
    nearby = np.where(high >= -low, high, low)
    lit, rgba = nearby != 0, np.zeros((*picture.shape, 4), np.uint8)
    glowing = np.abs(picture[lit]) < 0.1 * np.abs(nearby[lit])
    colours = colours_of(np.where(glowing, nearby[lit], picture[lit]), scale)
    colours[:, 3] = colours[:, 3] * np.where(glowing, 0.4, 1) * opacity
    rgba[lit] = colours
    return rgba


def _highest_nearby(picture: NDArray[np.float64]) -> NDArray[np.float64]:
    """scipy's maximum filter is slow to import, which the first comparison would wait for."""
    (height, width), (rows, columns) = picture.shape, _GLOW
    padded = np.pad(picture, ((rows // 2,) * 2, (columns // 2,) * 2), "edge")
    across = reduce(np.maximum, (padded[:, x : x + width] for x in range(columns)))
    return reduce(np.maximum, (across[y : y + height] for y in range(rows)))


def backdrop_of(rgb: NDArray[np.uint8], opacity: float) -> NDArray[np.uint8]:
    """The game's picture, the greyer and darker the stronger the overlay is."""
    grey = (rgb @ np.array([0.299, 0.587, 0.114], np.float32))[..., None] * 0.62
    return (rgb + (grey - rgb) * opacity).astype(np.uint8)


@cache
def plasma() -> NDArray[np.uint8]:
    """Smith and van der Walt's colour map (CC0) without its darkest eighth. Matplotlib is slow to import."""
    table = bytes.fromhex(Path(__file__).with_name("plasma.txt").read_text(encoding="ascii"))
    return np.frombuffer(table, np.uint8).reshape(-1, 3)


class EdgeStyle(NamedTuple):
    """Line styles repeat what the colours say, for print and colour blindness."""

    on_light: str
    on_dark: str
    dashes: tuple[float, ...] = ()
    """Lengths of dash and gap, in line widths."""


_RIGHT = EdgeStyle("#3a4150", "#e6e9ef")
EDGE_STYLES = {
    "right": _RIGHT,
    "real": EdgeStyle("#b0489c", "#e79ad8", (6, 1.5, 1, 1.5)),
    "unfounded": EdgeStyle(INVENTED, INVENTED, (4, 2)),
    "missed": EdgeStyle(MISSED, MISSED, (1, 1.5)),
    "true": _RIGHT,
}
