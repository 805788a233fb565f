"""For each claim, a figure of the mark against the budget."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from core.reporting.claim_tables import CEILING, ClaimLine, ClaimTable, budget_in_words
from core.reporting.tabulating import clipped
from workbench.batch.export.report import figures
from workbench.batch.export.report.drawing import ReportFigure
from workbench.batch.export.report.figures import BLUE, GREEN, INK, ORANGE, PAGE, PINK, SKY, WIDTH, Room

_COLOURS = (
    BLUE,
    ORANGE,
    GREEN,
    PINK,
    "#e69f00",
    SKY,
    "#7b4fb3",
    "#8c6d31",
    "#b2182b",
    "#6b8e00",
    "#00787d",
    "#3b3bb8",
)
_SLATE = "#6b7383"
_MARKERS = "os^DvPX"
_LABEL_HEIGHT, _SNUG_LABEL_HEIGHT, _LEAST_HEIGHT, _MARGINS = 0.19, 0.155, 3.0, 0.65  # Inches.
_NAMES_AT = 1.042  # Of the axes' width.
_SPREAD = 0.3
"""Of the way from one budget to the next: the room over which intervals stand side by side."""


def draw_claims(tables: Sequence[ClaimTable], room: Room = PAGE) -> dict[str, ReportFigure]:
    """By claim."""
    with figures.styled():
        return {
            table.claim: ReportFigure(_against_budget(table, room), _points(table), figures.styled)
            for table in tables
        }


def _points(table: ClaimTable) -> list[dict[str, Any]]:
    shown = ("claim", "id", "title", "role", "budget", "score", "low", "high")
    rows = (row for line in table.lines for row in line.rows.values())
    return [{name: getattr(row, name) for name in shown} | {"budget": row.budget or None} for row in rows]


def _against_budget(table: ClaimTable, room: Room) -> Figure:
    label_height = _SNUG_LABEL_HEIGHT if room.height else _LABEL_HEIGHT
    height = max(
        room.height - _MARGINS if room.height else _LEAST_HEIGHT, label_height * (len(table.lines) + 1)
    )
    figure = Figure((room.width, height + _MARGINS))
    inch = 1 / (height + _MARGINS)
    axes = figure.add_axes((0.07 * WIDTH / room.width, 0.5 * inch, 0.6, height * inch))
    rows = [row for line in table.lines for row in line.rows.values()]
    lowest = min(0, *(row.score if row.role == "control" else row.low for row in rows))
    axes.set(xlabel="Budget, in runs", ylabel=table.mark.capitalize(), ylim=(lowest - 0.04, 1.04))
    axes.set_xlim(-_SPREAD, len(table.budgets) - 1 + _SPREAD)
    axes.set_xticks(range(len(table.budgets)), [budget_in_words(budget, "") for budget in table.budgets])
    axes.grid(axis="y")

    methods = dict.fromkeys(line.method for line in table.lines if line.last.role == "method")
    looks = dict(zip(methods, zip(cycle(_COLOURS), cycle(_MARKERS)), strict=False))
    references = (line.method for line in table.lines if line.kind == "reference")
    looks |= {id: (INK, marker) for id, marker in zip(references, cycle("*x"))}
    curves = [line for line in table.lines if line.last.role != "control"]
    colours = {}
    for line, shift in zip(curves, np.linspace(-0.5, 0.5, len(curves) + 2)[1:-1] * _SPREAD, strict=True):
        colour, marker = looks[line.method]
        _curve(axes, line, [table.budgets.index(budget) + shift for budget in line.rows], colour, marker)
        colours[line.last.id] = colour
    for row in (line.last for line in table.lines if line.last.role == "control"):
        colours[row.id] = INK if row.id == CEILING else _SLATE
        axes.axhline(row.score, color=colours[row.id], linewidth=1, linestyle=":", zorder=1.5)
    _label(axes, table.lines, colours, label_height / height)
    _fill_width(figure, axes)
    return figure


def _fill_width(figure: Figure, axes: Axes) -> None:
    """The axes take what the names leave. A browser's font may be a little wider than the one measured."""
    names = 1.05 * max(text.get_window_extent().width for text in axes.texts) / figure.bbox.width
    box = axes.get_position()
    axes.set_position((box.x0, box.y0, (0.995 - box.x0 - names) / _NAMES_AT, box.height))


def _curve(axes: Axes, line: ClaimLine, places: list[float], colour: str, marker: str) -> None:
    rows = line.rows.values()
    axes.vlines(
        places, [row.low for row in rows], [row.high for row in rows], colour, linewidth=1.4, alpha=0.4
    )
    axes.plot(
        places,
        [row.score for row in rows],
        color=colour,
        marker=marker,
        markersize=8 if marker == "*" else 5,
        markerfacecolor="white" if line.exact else colour,
        linestyle="--" if line.exact else "-",
        linewidth=1.4,
    )


def _label(axes: Axes, lines: Sequence[ClaimLine], colours: dict[str, str], gap: float) -> None:
    """Each name stands at the right, as near to its last mark as the others allow."""
    lines, (bottom, top) = sorted(lines, key=lambda line: -line.last.score)[::-1], axes.get_ylim()
    wanted = np.array([(line.last.score - bottom) / (top - bottom) for line in lines])
    steps = gap * np.arange(len(lines))
    free = wanted - steps  # Where this rises, no two names touch.
    middle = (np.maximum.accumulate(free) + np.minimum.accumulate(free[::-1])[::-1]) / 2
    for line, end, place in zip(lines, wanted, middle.clip(0, 1 - steps[-1]) + steps, strict=True):
        colour, note = colours[line.last.id], {"reference": " (reference)", "flagged": " (flagged)"}
        axes.plot(
            [1, 1.035], [end, place], color=colour, linewidth=0.6, transform=axes.transAxes, clip_on=False
        )
        name = clipped(line.last.title, 46 - len(note.get(line.kind, ""))) + note.get(line.kind, "")
        axes.text(_NAMES_AT, place, name, color=colour, va="center", transform=axes.transAxes)
