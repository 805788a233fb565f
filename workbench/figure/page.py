"""The whole figure: the question, a column for each attribution and a row for each graph."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import ceil
from pathlib import Path
from textwrap import fill
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure, SubFigure
from matplotlib.text import Text

from core.study.protocol import Protocol
from core.study.study import Finding, Study
from core.support.errors import WorkbenchError
from core.support.files import make_folder, write_atomically
from core.support.text import visible
from workbench.comparison.naming import Names, question
from workbench.comparison.shares import CauseComparison
from workbench.figure.graphs import draw_graph
from workbench.figure.maps import draw_key, draw_map
from workbench.figure.words import draw_verdict

_FORMATS = ("png", "svg", "pdf")
_MOST_COLUMNS = 5
_COLUMN, _MAP, _KEY, _GRAPH, _TITLE, _VERDICT = 2.5, 4.75, 0.5, 3.9, 0.5, 0.85  # Inches.
_LETTERS = 44
"""In a line of a verdict, for each column."""
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "text.parse_math": False,  # Addresses start with a dollar sign.
    "text.usetex": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # Journals refuse the default, Type 3.
    "axes.linewidth": 0.5,
}


def figure_format(path: Path) -> str:
    if (ending := path.suffix.lower()[1:]) not in _FORMATS:
        raise WorkbenchError(f"Cannot draw {path.name!r}: the name must end in .png, .svg or .pdf.")
    return ending


@contextmanager
def rendering(into: io.BytesIO, ending: str, dpi: int, inches: tuple[float, float]) -> Iterator[Figure]:
    """A figure in our style, which is rendered once it has been drawn."""
    with rc_context(_STYLE):
        yield (figure := Figure(inches))
        for text in figure.findobj(Text):
            text.set_text(visible(text.get_text(), keep="\n"))
        figure.savefig(into, format=ending, dpi=dpi)


@contextmanager
def drawing(path: Path, inches: tuple[float, float]) -> Iterator[Figure]:
    """The same, saved to a file."""
    with rendering(picture := io.BytesIO(), figure_format(path), 250, inches) as figure:
        yield figure
    make_folder(path.parent)
    write_atomically(path, picture.getvalue())


def save_figure(
    path: Path, study: Study, findings: Mapping[str, Finding], protocol: Protocol, names: Names
) -> None:
    graphs = [each for each in findings.values() if each.explanation.form == "graph"]
    maps = [each for each in findings.values() if each not in graphs]
    rows = ceil(len(maps) / _MOST_COLUMNS)
    columns = max(ceil(len(maps) / max(rows, 1)), 3 if graphs else 2)
    heights = [_TITLE, *[_MAP, _VERDICT] * rows, *[_KEY] * bool(maps), *[_GRAPH] * len(graphs)]
    with drawing(path, (_COLUMN * columns, sum(heights))) as figure:
        bands = iter(figure.subfigures(len(heights), 1, False, height_ratios=heights)[:, 0])
        title = fill(visible(question(study.task, names)), 29 * columns)
        next(bands).text(0.5, 0.5, title, ha="center", va="center", size=10.5, weight="bold")
        for row in range(rows):
            shown = maps[row * columns : (row + 1) * columns]
            above, below = (_centred(next(bands), len(shown), columns) for _ in range(2))
            for pane, words, finding in zip(above, below, shown, strict=True):
                draw_map(pane, study, finding, protocol, names)
                draw_verdict(words, CauseComparison.of(study, finding.explanation, protocol), names, _LETTERS)
        if maps:
            draw_key(next(bands))
        for finding in graphs:
            draw_graph(next(bands), study, finding, protocol, names)


def _centred(band: SubFigure, count: int, columns: int) -> list[SubFigure]:
    spare = (columns - count) / 2 or 1e-6
    return list(band.subfigures(1, count + 2, False, width_ratios=[spare, *[1] * count, spare])[0, 1:-1])
