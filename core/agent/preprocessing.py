"""From a screen to the frame that a network sees. The values are exact, and gradients pass through."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import torch
from torch import Tensor

from core.support.checks import briefly, whole_number
from core.support.errors import WorkbenchError, unknown_name

_MOST_PIXELS, _FEWEST_ROWS = 320, 210


@dataclass(frozen=True)
class Preprocessing:
    """Crop, grey and resize. The defaults are the standard ones (Mnih et al. 2015), as OpenCV does them.

    Args:
        size: The frame's height and width.
        rows: The first row of the screen that is kept, and the one after the last. None keeps all.
        grey: "luma" weighs red, green and blue as television does. "stretched" takes their mean, and spreads
            each picture's levels from 0 to 255. "none" keeps the three colours.
        resize: "area" as OpenCV's `INTER_AREA`, or "bilinear" as Pillow's.
        resize_first: Whether the picture is resized before it is made grey.

    Example:
        import torch

        frame = wb.Preprocessing()(torch.tensor(console.screen_rgb))  # (1, 84, 84)
    """

    size: tuple[int, int] = (84, 84)
    rows: tuple[int, int] | None = None
    grey: Literal["luma", "stretched", "none"] = "luma"
    resize: Literal["area", "bilinear"] = "area"
    resize_first: bool = False

    def __post_init__(self) -> None:
        check_pair(self.size, "The frame's size", 1, _MOST_PIXELS)
        if self.rows is not None:
            check_pair(self.rows, "The rows", 0, _MOST_PIXELS)
            whole_number(self.rows[0], "The first row", 0, min(self.rows[1], _FEWEST_ROWS) - 1)
        check_choice(self.grey, "way to make grey", ("luma", "stretched", "none"))
        check_choice(self.resize, "way to resize", ("area", "bilinear"))

    @property
    def shape(self) -> tuple[int, int, int]:
        """Of one frame: channels, height and width."""
        return (3 if self.grey == "none" else 1, *self.size)

    def __call__(self, screens: Tensor) -> Tensor:
        """RGB screens from 0 to 255, (..., height, 160, 3), as float whole levels to 255, (..., *shape).

        Gradients pass through each rounding as though it were not there.
        """
        picture = screens[..., slice(*self.rows or (None,)), :, :].float().movedim(-1, -3)
        if self.resize_first:
            return self._greyed(self._resized(picture))
        return self._resized(self._greyed(picture))

    def to_screen(self, maps: Tensor, height: int) -> Tensor:
        """Maps over the frame, (..., *size), laid on the screen, (..., height, 160). Each keeps its sum."""
        first, stop, _ = slice(*self.rows or (None,)).indices(height)
        down, across = self._weights(stop - first, 160)
        return torch.nn.functional.pad(down.T @ maps @ across, (0, 0, first, height - stop))

    def _greyed(self, picture: Tensor) -> Tensor:
        if self.grey == "none":
            return picture
        red, green, blue = picture.split(1, dim=-3)
        if self.grey == "luma":
            return _rounded(0.299 * red + 0.587 * green + 0.114 * blue)
        total = red + green + blue
        low, high = total.amin((-2, -1), keepdim=True), total.amax((-2, -1), keepdim=True)
        return _rounded((total - low) * 255 / (high - low).clamp(min=1))

    def _resized(self, picture: Tensor) -> Tensor:
        down, across = self._weights(*picture.shape[-2:])
        narrow = picture @ across.T
        return _rounded(down @ (_rounded(narrow) if self.resize == "bilinear" else narrow))

    def _weights(self, height: int, width: int) -> tuple[Tensor, Tensor]:
        return _resizing(self.resize, height, self.size[0]), _resizing(self.resize, width, self.size[1])


def check_pair(pair: object, what: str, low: int, high: int) -> None:
    if not isinstance(pair, tuple) or len(pair) != 2:
        raise WorkbenchError(f"{what} must be a tuple of two whole numbers, not {briefly(pair)}.")
    for number in pair:
        whole_number(number, what, low, high)


def check_choice(choice: str, kind: str, choices: tuple[str, ...]) -> None:
    if choice not in choices:
        raise unknown_name(kind, choice, choices)


def _rounded(levels: Tensor) -> Tensor:
    whole = (levels.detach() + 0.5).floor()
    return whole + (levels - levels.detach()) if levels.requires_grad else whole


@cache
def _resizing(kind: str, old: int, new: int) -> Tensor:
    """How much of each old pixel goes into each new one, along one axis: (new, old)."""
    with torch.inference_mode(False):  # The result is kept, and gradients may need it later.
        scale = old / new
        centres = (torch.arange(new, dtype=torch.float64)[:, None] + 0.5) * scale
        distance = (torch.arange(old) + 0.5 - centres).abs()
        if kind == "area":
            weights = ((scale + 1) / 2 - distance).clamp(0, min(scale, 1))
        else:
            weights = (1 - distance / max(scale, 1)).clamp(min=0)
        return (weights / weights.sum(1, keepdim=True)).float()
