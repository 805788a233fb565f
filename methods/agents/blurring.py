"""The perturbation of Greydanus et al. (2018): one place of the frame is blurred at a time."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from methods.api import About, Subject
from methods.budget import TOO_SMALL

Stride = Annotated[int, About("Pixels between the places that are scored.", 1, 40)]
Radius = Annotated[float, About("The standard deviation of the mask, in pixels.", 0.5, 40)]
Blur = Annotated[float, About("The standard deviation of the blur, in pixels.", 0.5, 40)]
Floats = NDArray[np.float64]

_AT_ONCE = 320


def blurred_map(
    subject: Subject, score: Callable[[Floats, Floats], Floats], stride: int, radius: float, blur: float
) -> Floats:
    """A weight for each cause, bilinear between the places. All channels share a pixel's.

    `score` takes the clean outputs, (actions,), and those with each place blurred, (places, actions).
    """
    from scipy.ndimage import gaussian_filter

    vision = subject.vision()
    channels, height, width = vision.shape
    while (-(-height // stride) * -(-width // stride)) >= max(subject.runs_left(), 2):
        subject.warn(TOO_SMALL)
        stride += 1
    image = subject.values.reshape(vision.shape).astype(np.float32)
    towards_blur = gaussian_filter(image, (0, blur, blur)) - image
    rows, columns = np.arange(0, height, stride), np.arange(0, width, stride)
    down, across = (_bell(size, places, radius) for size, places in ((height, rows), (width, columns)))
    masks = (down[:, None, :, None] * across[None, :, None, :]).reshape(-1, 1, height, width)
    subject.expect(len(masks) + 1)
    clean = vision.heads([subject.values])[0]
    blurred = [
        vision.heads(np.rint(image + some * towards_blur).astype(np.int16).reshape(len(some), -1))
        for some in np.split(masks, range(_AT_ONCE, len(masks), _AT_ONCE))
    ]
    scores = score(clean, np.concatenate(blurred)).reshape(len(rows), len(columns))
    return np.tile(enlarged(scores, rows, columns, (height, width)).ravel(), channels)


def enlarged(grid: Floats, rows: NDArray, columns: NDArray, size: tuple[int, ...]) -> Floats:
    """Bilinear, from the values at these rows and columns of a picture of this height and width."""
    down, across = (
        np.array([np.interp(np.arange(count), places, one) for one in np.eye(len(places))])
        for count, places in zip(size, (rows, columns), strict=True)
    )
    return down.T @ grid @ across


def _bell(size: int, centres: NDArray, radius: float) -> NDArray[np.float32]:
    """(centres, size), with a peak of 1."""
    return np.exp(-0.5 * ((np.arange(size) - centres[:, None]) / radius) ** 2).astype(np.float32)
