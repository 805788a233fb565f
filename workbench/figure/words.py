"""The words of the figure and its table: scores, and a verdict under each explanation."""

from textwrap import fill

from matplotlib.figure import SubFigure

from core.reporting.exhibit import MEASURES
from core.reporting.tabulating import clipped
from core.reporting.verdict import Tone
from core.study.results import Score
from core.support.text import visible
from workbench.comparison.naming import Names
from workbench.comparison.shares import CauseComparison
from workbench.comparison.verdicts import verdict_on


def mark(value: float | None) -> str:
    return "–" if value is None else f"{value:z.2f}"


def marks(score: Score | None) -> dict[str, str]:
    return {letter: mark(getattr(score, letter, None)) for letter in MEASURES}


def scores_line(score: Score | None) -> str:
    return "  ".join(f"{MEASURES[name]} {value}" for name, value in marks(score).items())


INKS: dict[Tone, str] = {"plain": "black", "good": "#0b7355", "fair": "#9c5d00", "bad": "#b8232e"}


def draw_verdict(band: SubFigure, compared: CauseComparison, names: Names, letters: int) -> None:
    """In lines of at most so many letters."""
    said = verdict_on(compared, names)
    headline = clipped(said.headline, letters * 4 // 5)
    why = fill(visible(said.why), letters, max_lines=5, placeholder="…")
    band.text(0.5, 0.97, headline, ha="center", va="top", weight="bold", color=INKS[said.tone])
    band.text(0.5, 0.78, why, ha="center", va="top", size=7, color="0.2")
