"""The figures of a leaderboard's appendix."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from core.reporting.appendix import Analysis, AnalysisPlot
from core.support.text import visible

_HEIGHT = 3.6  # Inches.
_MOST_NAMES, _MOST_UPRIGHT = 26, 8


def draw_analysis(analysis: Analysis, width: float, height: float, colours: tuple[str, ...]) -> Figure:
    figure = Figure((width, max(height, _HEIGHT)), layout="constrained")
    for axes, plot in zip(
        figure.subplots(1, len(analysis.plots), squeeze=False)[0], analysis.plots, strict=True
    ):
        axes.set(title=_text(plot.title), xlabel=_text(plot.x_label), ylabel=_text(plot.y_label))
        if plot.style == "matrix":
            _matrix(axes, plot)
        else:
            _series(axes, plot, colours)
        if plot.style != "points" and 0 < len(plot.columns) <= _MOST_NAMES:
            turned = 90 * (len(plot.columns) > _MOST_UPRIGHT)
            axes.set_xticks(range(len(plot.columns)), map(_text, plot.columns), rotation=turned)
    return figure


def analysis_points(analysis: Analysis) -> list[dict[str, Any]]:
    """What its figure shows, with a row for each number."""
    return [
        {"panel": plot.title, "series": name, "name": label, "x": x, "value": value}
        for plot in analysis.plots
        for name, row in zip(plot.names, plot.values, strict=True)
        for label, x, value in zip(plot.columns or [""] * len(row), _places(plot), row, strict=True)
    ]


def _matrix(axes: Axes, plot: AnalysisPlot) -> None:
    values = np.array(plot.values)
    most, signed = abs(values).max() or 1, values.min() < 0
    image = axes.imshow(
        values,
        "RdBu_r" if signed else "Blues",
        vmin=-most * signed,
        vmax=most,
        aspect="auto",
        interpolation="none",
    )
    axes.figure.colorbar(image, ax=axes)
    named = plot.names if len(plot.names) <= _MOST_NAMES else ()
    axes.set_yticks(range(len(named)), map(_text, named))


def _series(axes: Axes, plot: AnalysisPlot, colours: tuple[str, ...]) -> None:
    x, width = np.array(_places(plot)), 0.8 / len(plot.names)
    for place, (name, row, colour) in enumerate(zip(plot.names, plot.values, cycle(colours))):
        if plot.style == "bars":
            axes.bar(x - 0.4 + (place + 0.5) * width, row, width, color=colour, label=_text(name))
        else:
            axes.plot(x, row, "o" if plot.style == "points" else "-", color=colour, label=_text(name))
    if plot.style == "points":
        for name, *point in zip(plot.columns, x, plot.values[0], strict=False):
            axes.annotate(_text(name), (point[0], point[1]), (4, 2), textcoords="offset points", fontsize=7)
        axes.margins(x=0.2)
        axes.locator_params(integer=all(each % 1 == 0 for each in (*x, *plot.values[0])))
    if plot.logarithmic:
        axes.set(**{f"{plot.logarithmic}scale": "log"})
        getattr(axes, f"{plot.logarithmic}axis").set(major_formatter="{x:g}", minor_formatter="")
    axes.grid(axis="y")
    if len(plot.names) > 1:
        axes.legend(fontsize=8)


def _places(plot: AnalysisPlot) -> list[float]:
    return list(plot.x or range(len(plot.values[0])))


def _text(text: str) -> str:
    return visible(text, keep="")
