"""Exhibits as a page of panes, each with its picture, its bars or grid, its mark and its verdict."""

from collections.abc import Sequence
from math import ceil
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from core.reporting.exhibit import (
    ROWS,
    Bar,
    CauseGrid,
    Exhibit,
    cells_for,
    named_marks,
    place_labels,
    stretches,
)
from core.reporting.tabulating import clipped
from core.study.study import Study
from core.support.text import visible
from resources.colours import INVENTED, MISSED, POLES, backdrop_of, overlay_of
from workbench.comparison.asking import outline, picture_of, track_output
from workbench.figure.words import INKS

_WIDTH, _HEIGHT, _HEAD, _FOOT = 4.3, 2.95, 0.55, 0.4  # Inches.
_PARTS: dict[str, dict[str, Any]] = {
    "agreed": {"facecolor": "#8b93a3"},
    "invented": {"facecolor": INVENTED},
    "missed": {"facecolor": "#d3e8ff", "edgecolor": MISSED, "linewidth": 0.7},
}
_NAMES = 0.46
"""The share of a pane's right half that the causes' names take."""


def page_size(panes: int) -> tuple[float, float]:
    """In inches."""
    columns = 2 if panes in (0, 1, 2, 4) else 3 if panes <= 6 else 4
    return columns * _WIDTH, max(ceil(panes / columns), 1) * _HEIGHT + _HEAD + _FOOT


def draw_page(page: Figure, study: Study, title: str, exhibits: Sequence[Exhibit], footnote: str) -> None:
    """The page has the `page_size` of these exhibits, or of more."""
    width, height = page.get_size_inches()
    columns = round(width / _WIDTH)
    heading = fill(visible(title), int(width * 9))
    page.text(0.5, 1 - _HEAD / 2 / height, heading, ha="center", va="center", size=12, weight="bold")
    cells, _ = cells_for([each.is_truth for each in exhibits], columns)
    for exhibit, (row, column) in zip(exhibits, cells, strict=True):
        bottom = height - _HEAD - (row + 1) * _HEIGHT
        area = (column * _WIDTH + 0.06) / width, (bottom + 0.06) / height
        _draw_pane(page.add_axes((*area, (_WIDTH - 0.12) / width, (_HEIGHT - 0.12) / height)), study, exhibit)
    key = [Patch(label=kind, **style) for kind, style in _PARTS.items()]
    page.legend(handles=key, loc="lower right", ncols=3, frameon=False, handlelength=1)
    note = fill(visible(footnote), int((width - 3) * 16), max_lines=2, placeholder="…")
    page.text(0.1 / width, _FOOT / 2 / height, note, va="center", color="0.35")


def _draw_pane(pane: Axes, study: Study, exhibit: Exhibit) -> None:
    pane.set(xticks=[], yticks=[], xlim=(0, 1), ylim=(0, 1))
    pane.spines[:].set(color="#2f66dc" if exhibit.is_truth else "0.8", linewidth=0.9)
    pane.text(0.025, 0.94, clipped(exhibit.title, 42), va="center", size=10.5, weight="bold")
    draw_picture(pane.inset_axes((0.025, 0.335, 0.475, 0.545)), study, exhibit)
    side = pane.inset_axes((0.52, 0.335, 0.46, 0.545))
    side.set(xlim=(0, 1), ylim=(ROWS, -1))
    side.set_axis_off()
    if exhibit.grid:
        _draw_grid(side, exhibit.grid)
    else:
        _draw_bars(side, exhibit.bars)
    marks = named_marks(exhibit.score).items()
    line = "    ".join(f"{name} {'undefined' if value is None else f'{value:z.2f}'}" for name, value in marks)
    pane.text(0.025, 0.285, exhibit.caption or line * bool(exhibit.score), va="center", color="0.3")
    verdict = exhibit.verdict
    pane.text(
        0.025,
        0.21,
        clipped(verdict.headline, 52),
        va="center",
        size=9,
        weight="bold",
        color=INKS[verdict.tone],
    )
    why = fill(visible(verdict.why), 72, max_lines=3, placeholder="…")
    pane.text(0.025, 0.165, why, va="top", size=7.5, color="0.15")


def draw_picture(axes: Axes, study: Study, exhibit: Exhibit) -> None:
    """The last screen under the weights, with the strongest causes outlined and named."""
    layers = [backdrop_of(picture_of(study), 0.9)]
    if study.footprints:
        layers.append(overlay_of(study.footprints.overlay(abs(exhibit.signed)), "size", 0.9))
    height, width = study.screen.shape
    for layer in layers:
        axes.imshow(layer, aspect="auto", interpolation="none", extent=(0, width, height, 0))
    if asked := outline(track_output(study.task)):
        x, y, across, down = asked
        axes.add_patch(
            Rectangle((x - 5, y - 8), across + 10, down + 16, fill=False, color="w", lw=0.6, ls=":")
        )
    texts = [clipped(each.text, 30) for each in exhibit.callouts]
    boxes = [box and (box[0] - 2, box[1] - 3, box[2] + 4, box[3] + 6) for _, box in exhibit.callouts]
    sizes = [(4.4 * len(text) + 5, height / 11) for text in texts]
    corners = place_labels(boxes, sizes, (0, 0, width, height))
    for text, box, (left, top), (wide, high) in zip(texts, boxes, corners, sizes, strict=True):
        middle = left + wide / 2, top + high / 2
        if box:
            axes.add_patch(Rectangle(box[:2], *box[2:], fill=False, color="w", lw=0.7))
            end = np.clip(middle, box[:2], np.add(box[:2], box[2:]))
            axes.plot(*zip(middle, end, strict=True), color="w", lw=0.5)
        tag = {"facecolor": "black", "edgecolor": "none", "pad": 1}
        axes.text(*middle, text, ha="center", va="center", size=6.5, color="w", bbox=tag)
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()


def _draw_bars(axes: Axes, bars: Sequence[Bar]) -> None:
    signed, length = any(min(bar.share, bar.true_share or 0) < 0 for bar in bars), 0.34
    zero, unit = (_NAMES + length / 2, length / 2) if signed else (_NAMES, length)
    for row, bar in enumerate(bars):
        axes.text(0, row, clipped(bar.name, 15), va="center", size=7.5)
        axes.text(1, row, bar.text, va="center", ha="right", size=7.5, color="0.3")
        axes.add_patch(Rectangle((_NAMES, row - 0.25), length, 0.5, facecolor="0.94"))
        for kind, (start, stop) in stretches(bar.share, bar.true_share).items():
            axes.add_patch(
                Rectangle((zero + start * unit, row - 0.25), (stop - start) * unit, 0.5, **_PARTS[kind])
            )


def _draw_grid(axes: Axes, grid: CauseGrid) -> None:
    pitch = (1 - _NAMES) / max(len(grid.columns), 1)
    axes.text(0, -0.5, grid.corner, va="center", size=6.5, color="0.35")
    for column, title in enumerate(grid.columns):
        axes.text(
            _NAMES + (column + 0.5) * pitch, -0.5, title, ha="center", va="center", size=6, color="0.35"
        )
    for row, name in enumerate(grid.names):
        axes.text(0, row + 0.5, clipped(name, 15), va="center", size=7.5)
    for (row, column), said in np.ndenumerate(grid.said):
        left, top, wide = _NAMES + (column + 0.05) * pitch, row + 0.15, 0.9 * pitch
        axes.add_patch(Rectangle((left, top), wide, 0.7, facecolor="0.94"))
        if not grid.texts:
            true = None if grid.true is None else float(grid.true[row, column])
            for kind, (start, stop) in stretches(said, true).items():
                axes.add_patch(
                    Rectangle((left + start * wide, top), (stop - start) * wide, 0.7, **_PARTS[kind])
                )
        elif said:
            colour = POLES["sign"][int(said > 0)]
            axes.add_patch(Rectangle((left, top), wide, 0.7, facecolor=colour, alpha=0.8 * abs(said) ** 0.5))
            text = grid.texts[row][column]
            axes.text(left + wide / 2, row + 0.5, text, ha="center", va="center", size=5.5)
