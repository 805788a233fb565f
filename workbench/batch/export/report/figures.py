"""The report's figures, each with the numbers that it shows."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import product
from threading import RLock
from typing import Any, NamedTuple

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator, StrMethodFormatter
from matplotlib.transforms import Bbox

from core.reporting.appendix import MOST_ANALYSES, Analysis
from core.reporting.leaderboard import Leaderboard, LeaderboardRow, Means
from core.reporting.tabulating import clipped
from core.support.text import visible
from resources.study import published_rows
from workbench.batch.aggregation import regimes_of
from workbench.batch.export.report.analysis_figures import analysis_points, draw_analysis
from workbench.batch.export.report.drawing import ReportFigure

Rows = Sequence[LeaderboardRow]
TITLES = {
    "map": "Faithfulness of maps",
    "graph": "Faithfulness of graphs",
    "cost": "Faithfulness against cost",
    "regimes": "By kind of output",
    "gradients": "Naive and secant gradients",
    "plausibility": "Faithfulness against plausibility",
}
FIGURES: tuple[str, ...] = (*TITLES, *(f"analysis-{number + 1}" for number in range(MOST_ANALYSES)))

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, PINK, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9"
INK, GREY, RULE = "#1d2330", "#8b93a3", "#e3e6ec"
_FAMILIES = {
    "oracle": INK,
    "intervention": BLUE,
    "causal_intervention": BLUE,
    "gradient": ORANGE,
    "gradient_correlational": ORANGE,
    "observation": GREEN,
    "control": GREY,
    "flagged": "#8c6d31",
}
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "report",  # The same results give the same file.
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "legend.frameon": False,
}
WIDTH, _ROW_HEIGHT, _SCALE_HEIGHT = 10, 0.21, 0.15  # Inches.
_LONGEST_NAME = 32
_LABEL_SIZE = 7.5
_F = "Faithfulness (F)"
_STYLING = RLock()
"""matplotlib's settings are global, and the window draws on several threads."""


class Room(NamedTuple):
    """In inches. A figure takes more height if it needs it, and with none given what suits it."""

    width: float = WIDTH
    height: float = 0


PAGE = Room()


def family_colours(board: Leaderboard) -> dict[str, str]:
    families = [row.family for row in board.methods] + [row.family for row in board.claims]
    return {family: _FAMILIES.get(family, PINK) for family in families}


def draw_all(board: Leaderboard) -> dict[str, ReportFigure]:
    """By name."""
    return {name: draw_one(board, name) for name in titles_of(board)}


def titles_of(board: Leaderboard) -> dict[str, str]:
    """By name. A figure that would have nothing to show is left out."""
    usual = {name: TITLES[name] for name, (_, rows) in _plans(board).items() if rows}
    return usual | {name: clipped(each.title, 2 * _LONGEST_NAME) for name, each in _analyses(board).items()}


def draw_one(board: Leaderboard, name: str, room: Room = PAGE) -> ReportFigure:
    if analysis := _analyses(board).get(name):
        with styled():
            figure = draw_analysis(analysis, *room, (BLUE, ORANGE, GREEN, PINK, SKY))
        return ReportFigure(figure, analysis_points(analysis), styled)
    (draw, rows), naive = _plans(board)[name], _naive(board)
    with styled():
        return ReportFigure(
            draw(rows, room), [it for row in rows for it in _points(name, row, naive)], styled
        )


def _analyses(board: Leaderboard) -> dict[str, Analysis]:
    return board.appendix.figures if board.appendix else {}


def _naive(board: Leaderboard) -> dict[str, LeaderboardRow]:
    return {row.id: row for row in board.naive if row.F is not None}


def _plans(board: Leaderboard) -> dict[str, tuple[Callable[[Rows, Room], Figure], Rows]]:
    rows = [row for row in board.methods if row.F is not None]
    maps = [row for row in rows if row.form == "map"]
    naive = _naive(board)
    measured = [row for row in rows if row.family != "oracle"]
    return {
        "map": (_intervals, maps),
        "graph": (_intervals, [row for row in rows if row.form == "graph"]),
        "cost": (_cost, measured),
        "regimes": (_regimes, maps),
        "gradients": (partial(_gradients, naive=naive), [row for row in maps if row.id in naive]),
        "plausibility": (_plausibility, [row for row in measured if row.id in published_rows()]),
    }


def _points(figure: str, row: LeaderboardRow, naive: Mapping[str, LeaderboardRow]) -> list[dict[str, Any]]:
    """What a figure shows of a method."""

    def point(F: float | None, interval: Sequence[float] | None, **place: object) -> dict[str, Any]:
        low, high = interval or (None, None)
        method = {"id": row.id, "title": row.title, "family": row.family, "form": row.form}
        return {**method, **place, "F": F, "F_low": low, "F_high": high}

    def by_regime(own: LeaderboardRow, **place: str) -> list[dict[str, Any]]:
        return [point(mean.F, mean.interval, **place, regime=name) for name, mean in own.regimes.items()]

    if figure == "regimes":
        return by_regime(row)
    if figure == "gradients":
        return by_regime(naive[row.id], gradient="naive") + by_regime(row, gradient="secant")
    across = {"frames": row.frames} if figure == "cost" else {}
    if figure == "plausibility":
        across = {"plausibility": published_rows()[row.id].plausibility}
    return [point(row.F, row.intervals.get("F"), **across)]


@contextmanager
def styled() -> Iterator[None]:
    with _STYLING, rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # The browser sets the text, in fonts of its own.
        yield


def _intervals(rows: Rows, room: Room) -> Figure:
    figure, (axes,) = _ladders(rows, [""], room)
    _dots(axes, rows, [Means(row.F, row.S, row.M, row.intervals.get("F")) for row in rows])
    _legend(figure, _family_keys(rows))
    return figure


def _regimes(rows: Rows, room: Room) -> Figure:
    regimes = regimes_of(rows)
    figure, panels = _ladders(rows, regimes, room)
    for axes, regime in zip(panels, regimes, strict=True):
        _dots(axes, rows, [row.regimes.get(regime) for row in rows])
    _legend(figure, _family_keys(rows))
    return figure


def _gradients(rows: Rows, room: Room, naive: Mapping[str, LeaderboardRow]) -> Figure:
    regimes = regimes_of(rows)
    figure, panels = _ladders(rows, regimes, room, 1.8 * _ROW_HEIGHT)
    for (axes, regime), (place, row) in product(zip(panels, regimes, strict=True), enumerate(rows)):
        _dot(axes, place - 0.17, naive[row.id].regimes.get(regime), SKY)
        _dot(axes, place + 0.17, row.regimes.get(regime), ORANGE)
    _legend(figure, [_key("naive", SKY), _key("secant", ORANGE)])
    return figure


def _cost(rows: Rows, room: Room) -> Figure:
    figure, axes = _plane(rows, "Frames emulated for one explanation", room)
    axes.set_xscale("symlog", linthresh=10, linscale=0.5)
    axes.set_xlim(-3, 6 * max(100, *(row.frames for row in rows)))
    axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_locator=NullLocator())
    _scatter(axes, rows, [row.frames for row in rows])
    return figure


def _plausibility(rows: Rows, room: Room) -> Figure:
    figure, axes = _plane(rows, "Plausibility: assigned by the study, not measured", room)
    axes.set_xlim(0.25, 1.05)
    _scatter(axes, rows, [published_rows()[row.id].plausibility for row in rows])
    return figure


def _ladders(
    rows: Rows, titles: Sequence[str], room: Room, rung: float = _ROW_HEIGHT
) -> tuple[Figure, list[Axes]]:
    """Panels side by side, with a rung for each method and F across."""
    above, below = 0.6 if any(titles) else 0.4, 0.5
    height = rung * (len(rows) + 0.4) + above + below
    if room.height:  # The rungs close up as far as their names allow, or spread a little.
        snug = 0.64 * rung * (len(rows) + 0.4) + above + below
        height = max(snug, min(room.height, 1.6 * height))
    scrolls = 0 < room.height < height  # Then the scale below may be out of sight, so it is above too.
    above, height = above + scrolls * _SCALE_HEIGHT, height + scrolls * _SCALE_HEIGHT
    figure = Figure((room.width, height))
    margins = {
        "left": 0.23 * WIDTH / room.width,
        "right": 0.98,
        "top": 1 - above / height,
        "bottom": below / height,
    }
    panels = list(figure.subplots(1, len(titles), sharex=True, squeeze=False, gridspec_kw=margins)[0])
    for axes, title in zip(panels, titles, strict=True):
        axes.set(title=visible(title, keep=""), xlabel=_F, ylim=(len(rows) - 0.3, -0.7), yticks=[])
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
        axes.tick_params(labeltop=scrolls)
        axes.hlines(range(len(rows)), 0, 1, RULE, linewidth=0.5, zorder=0)
        axes.axvline(0, color=GREY, linewidth=0.8)
    for place, row in enumerate(rows):  # Ticks would take several times as long to draw.
        by_row = panels[0].get_yaxis_transform()
        panels[0].text(-0.01, place, _name(row), transform=by_row, ha="right", va="center")
    return figure, panels


def _dots(axes: Axes, rows: Rows, means: Sequence[Means | None]) -> None:
    for place, (row, mean) in enumerate(zip(rows, means, strict=True)):
        _dot(axes, place, mean, _colour(row))


def _dot(axes: Axes, place: float, mean: Means | None, colour: str) -> None:
    if mean and mean.interval:
        axes.plot(mean.interval, [place, place], color=colour, linewidth=2, alpha=0.45)
    if mean and mean.F is not None:
        axes.plot(mean.F, place, "o", color=colour, markersize=5.5)


def _plane(rows: Rows, across: str, room: Room) -> tuple[Figure, Axes]:
    height = max(room.height, 3.6) if room.height else 6.4 if len(rows) > 8 else 3.6
    figure = Figure((room.width, height), dpi=72)  # So that a pixel is a point.
    axes = figure.add_axes((0.07, 0.13, 0.91, 0.77), xlabel=across, ylabel=_F)
    heights = [row.F or 0 for row in rows]
    axes.set_ylim(min(0, *heights) - 0.07, max(0.5, *heights) + 0.08)
    axes.grid()
    graphs = [_key("a graph", GREY, "D")] if any(row.form == "graph" for row in rows) else []
    _legend(figure, _family_keys(rows) + graphs)
    return figure, axes


def _scatter(axes: Axes, rows: Rows, across: Sequence[float]) -> None:
    """Each name takes the nearest place that is still free, and a line leads to it."""
    points = [(x, row.F or 0) for x, row in zip(across, rows, strict=True)]
    spots = axes.transData.transform(points)
    taken = [Bbox.from_bounds(x - 3, y - 3, 6, 6) for x, y in spots]
    leader = {"arrowstyle": "-", "color": GREY, "linewidth": 0.4, "shrinkA": 0, "patchA": None}
    for row, point, spot in zip(rows, points, spots, strict=True):
        box = _free_place(spot, 0.56 * _LABEL_SIZE * len(_name(row)), taken, axes.bbox)
        taken.append(box)
        left = box.x0 < spot[0]
        offset = (box.x1 if left else box.x0) - spot[0], (box.y0 + box.y1) / 2 - spot[1]
        axes.plot(*point, "D" if row.form == "graph" else "o", color=_colour(row), markersize=5.5, zorder=4)
        axes.annotate(
            _name(row),
            point,
            offset,
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
            fontsize=_LABEL_SIZE,
            arrowprops=leader | {"relpos": (float(left), 0.5)},
        )


def _free_place(spot: Sequence[float], width: float, taken: list[Bbox], room: Bbox) -> Bbox:
    x, y = spot
    places = (
        Bbox.from_bounds(left, y + rise - 4.5, width, 9)
        for rise in sorted(range(-120, 121, 3), key=abs)
        for gap in [7 + abs(rise) / 3]
        for left in (x + gap, x - gap - width)
    )
    inside = (box for box in places if room.contains(*box.min) and room.contains(*box.max))
    crowded = Bbox.from_bounds(x + 7, y - 4.5, width, 9)
    return next((box for box in inside if not box.count_overlaps(taken)), crowded)


def _family_keys(rows: Rows) -> list[Line2D]:
    colours = {row.family: _colour(row) for row in rows}
    return [_key(family.replace("_", " and "), colour) for family, colour in colours.items()]


def _key(text: str, colour: str, marker: str = "o") -> Line2D:
    return Line2D([], [], color=colour, marker=marker, linestyle="", label=visible(text, keep=""))


def _legend(figure: Figure, keys: list[Line2D]) -> None:
    figure.legend(handles=keys, loc="upper right", ncols=len(keys), handletextpad=0.1)


def _colour(row: LeaderboardRow) -> str:
    return _FAMILIES.get(row.family, PINK)


def _name(row: LeaderboardRow) -> str:
    return clipped(row.title, _LONGEST_NAME)
