"""An event's figure: the real play above its escape, and what decided it."""

from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib.figure import SubFigure

from core.support.text import visible
from core.vcs.events.report import EventReport
from workbench.figure.page import drawing

_WIDTH, _WORDS, _PLAY, _ROW, _AXIS, _NOTE = 8.0, 0.8, 1.65, 0.19, 0.9, 0.6  # Inches.
_LETTERS = 135
_ASPECT = {"NTSC": 7 / 12, "PAL": 12 / 25}


def save_event_figure(path: Path, report: EventReport, game: str) -> None:
    chart, plays = report.chart(), len(report.screens)
    heights = [_WORDS, _PLAY * plays, _AXIS + _ROW * len(chart.rows), _NOTE]
    with drawing(path, (_WIDTH, sum(heights))) as figure:
        figure.set_layout_engine("constrained")
        words, strip, grid, note = figure.subfigures(4, 1, False, height_ratios=heights)[:, 0]
        words.text(0.5, 0.8, visible(f"{game}. {report.title}"), ha="center", size=10.5, weight="bold")
        said = fill(" ".join((report.verdict, *report.details)), _LETTERS)
        words.text(0.5, 0.65, said, ha="center", va="top")
        _draw_plays(strip, report)
        axes = grid.subplots()
        image = axes.imshow(np.ma.masked_invalid(chart.values), "RdBu", aspect="auto", vmin=-1, vmax=1)
        grid.colorbar(image, ax=axes, label=fill(chart.measure, 36), pad=0.02)
        marked = [f"{text}\n{report.landmarks.get(place, '')}" for place, text in enumerate(chart.columns)]
        axes.set_xticks(range(len(marked)), marked)
        axes.set_yticks(range(len(chart.rows)), chart.rows)
        axes.set_xlabel("frame")
        said = fill(f"{report.extent} {report.method}", _LETTERS * 8 // 7)
        note.text(0.5, 0.5, said, ha="center", va="center", size=7, color="0.3")


def _draw_plays(strip: SubFigure, report: EventReport) -> None:
    last = len(report.frames)
    first = report.frames.index(report.escape.frame) if report.escape else 0
    middle = report.telling_still if report.escape else last - 2
    places = sorted({first, (first + middle + 1) // 2, max(middle, 0), last})
    panes = strip.subplots(len(report.screens), len(places), squeeze=False)
    for place, above in zip(places, panes.T, strict=True):
        above[0].set_title(f"frame {report.stills[place]:,}", size=8)
        for axes, picture in zip(above, report.pictures(place), strict=True):
            axes.imshow(picture, aspect=_ASPECT[report.tv_format], interpolation="nearest")
            axes.set(xticks=[], yticks=[])
    for axes, title in zip(panes[:, 0], ("real play", "escape"), strict=False):
        axes.set_ylabel(title)
