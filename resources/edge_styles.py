"""How each kind of edge is drawn. Line styles repeat what the colours say, for print and colour blindness."""

from typing import NamedTuple

from resources.colours import INVENTED, MISSED


class EdgeStyle(NamedTuple):
    on_light: str
    on_dark: str
    dashes: tuple[float, ...] = ()
    """Lengths of dash and gap, in line widths."""


_RIGHT = EdgeStyle("#3a4150", "#e6e9ef")
EDGE_STYLES = {
    "right": _RIGHT,
    "invented": EdgeStyle(INVENTED, INVENTED, (4, 2)),
    "missed": EdgeStyle(MISSED, MISSED, (1, 1.5)),
    "true": _RIGHT,
}
