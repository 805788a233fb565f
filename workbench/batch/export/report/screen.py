"""A figure of the report as pixels, in other inks than those of a white page."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import Collection
from matplotlib.colors import to_hex, to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from numpy.typing import NDArray

from workbench.batch.export.report.drawing import ReportFigure
from workbench.batch.export.report.figures import INK, RULE

_PAINTS = {
    Text: ("color",),
    Line2D: ("color", "markerfacecolor", "markeredgecolor"),
    Patch: ("facecolor", "edgecolor"),
    Collection: ("edgecolor",),
}
_PALER = 0.3
"""On a dark ground, the share of white that the other colours take."""


class Inks(NamedTuple):
    ground: str
    text: str
    rule: str


def as_pixels(drawing: ReportFigure, inks: Inks, dpi: float) -> NDArray[np.uint8]:
    """RGBA, (height, width, 4). The figure keeps the new colours."""
    own = {"#ffffff": inks.ground, "#000000": inks.text, INK: inks.text, RULE: inks.rule}
    paler = _PALER if sum(to_rgb(inks.ground)) < 1.5 else 0

    def inked(colour: Any) -> Any:
        return own.get(to_hex(colour)) or tuple(part + paler * (1 - part) for part in to_rgb(colour))

    with drawing.style():
        figure = drawing.figure
        paints = [
            (artist, name, inked(colour))
            for kind, names in _PAINTS.items()
            for artist in figure.findobj(kind)
            for name in names
            if _shows(colour := getattr(artist, f"get_{name}")())
        ]
        for artist, name, colour in paints:  # Only now, since a marker's colour follows its line's.
            artist.set(**{name: colour})
        figure.set_dpi(dpi)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        return np.array(canvas.buffer_rgba())


def _shows(colour: Any) -> bool:
    return bool(np.size(colour)) and not to_hex(colour, keep_alpha=True).endswith("00")
