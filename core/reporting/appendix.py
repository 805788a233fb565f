"""What a leaderboard says beyond its ranking, where its system is not a game. It is plain data."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

MOST_ANALYSES = 12


@dataclass(frozen=True)
class AnalysisPlot:
    """One panel of a figure. `values` has a row for each of `names`: a series, or a row of a matrix."""

    style: Literal["bars", "lines", "points", "matrix"]
    title: str
    values: tuple[tuple[float, ...], ...]
    names: tuple[str, ...]
    columns: tuple[str, ...] = ()
    """The name of each group of bars, of each point, or of each column of a matrix."""
    x: tuple[float, ...] = ()
    """Where the columns lie; by default at 0, 1, 2..."""
    x_label: str = ""
    y_label: str = ""
    logarithmic: Literal["", "x", "y"] = ""

    def __post_init__(self) -> None:
        rows, width = np.shape(self.values)
        if not width or len(self.names) != rows or {len(self.columns), len(self.x)} - {0, width}:
            raise ValueError("A plot has a name for each row, and any names or places for each column.")

    @classmethod
    def of(
        cls,
        style: Literal["bars", "lines", "points", "matrix"],
        title: str,
        values: ArrayLike,
        names: ArrayLike,
        *,
        columns: ArrayLike = (),
        x: ArrayLike = (),
        labels: tuple[str, str] = ("", ""),
        logarithmic: Literal["", "x", "y"] = "",
    ) -> Self:
        """From arrays, rounded to what a figure can show."""
        rows = tuple(map(tuple, np.atleast_2d(np.asarray(values, float)).round(5).tolist()))
        row_names, column_names = (tuple(np.asarray(each, str).tolist()) for each in (names, columns))
        places = tuple(np.asarray(x, float).round(5).tolist())
        return cls(style, title, rows, row_names, column_names, places, *labels, logarithmic)


@dataclass(frozen=True)
class Analysis:
    """An analysis: what was done, its figure, and its score against a named truth."""

    title: str
    text: str
    plots: tuple[AnalysisPlot, ...]
    truth: str
    measure: str
    score: float | None
    """None where the truth is the same for everything."""
    chance: float = 0.0
    """What an answer that knows nothing scores."""
    interval: tuple[float, float] | None = None
    table: tuple[tuple[str, ...], ...] = ()
    """Its headings, and then its rows."""


@dataclass(frozen=True)
class Appendix:
    """Attributes are sentences for the report, but for the `analyses`."""

    question: str
    """What each method was asked."""
    note: str
    """In brief, for wherever the ranking is shown."""
    credit: str
    analyses: tuple[Analysis, ...]

    @property
    def figures(self) -> dict[str, Analysis]:
        """Those that have one, by the figure's name, which is safe in a file's."""
        numbered = enumerate(self.analyses[:MOST_ANALYSES], 1)
        return {f"analysis-{number}": each for number, each in numbered if each.plots}
