"""One attribution in the figure: on the frame, over RAM, and as its top causes beside the truth."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from core.reporting.tabulating import clipped
from core.study.method import ORACLE
from core.study.protocol import Protocol
from core.study.study import Finding, Study
from core.vcs.hardware.machine import RAM_SIZE
from resources.colours import GROUND, colours_of
from workbench.comparison.exhibits import plain_exhibit
from workbench.comparison.naming import Names, cause_name, spent
from workbench.comparison.shares import CauseComparison, title_of
from workbench.figure.panes import draw_picture
from workbench.figure.words import scores_line

_BARS = 5
_BAR_COLOUR = "#b9bfcc"


def draw_map(pane: SubFigure, study: Study, finding: Finding, protocol: Protocol, names: Names) -> None:
    explanation = finding.explanation
    compared = CauseComparison.of(study, explanation, protocol)
    note = "the truth, by exact re-runs" if explanation.method == ORACLE else spent(explanation.cost)
    pane.text(0.5, 0.97, clipped(title_of(explanation.method), 30), ha="center", size=9.5, weight="bold")
    pane.text(0.5, 0.935, scores_line(finding.score), ha="center", size=6.2)
    pane.text(0.5, 0.905, note, ha="center", size=7, color="0.35")
    draw_picture(
        pane.add_axes((0.05, 0.52, 0.9, 0.37)), study, plain_exhibit(study, finding, protocol, names)
    )
    _draw_ram(pane.add_axes((0.15, 0.3, 0.8, 0.2)), compared)
    _draw_bars(pane.add_axes((0.47, 0.06, 0.44, 0.19)), compared, names)


def draw_key(band: SubFigure) -> None:
    axes, ticks = band.add_axes((0.3, 0.6, 0.28, 0.2), facecolor=GROUND), np.array([0, 0.05, 0.25, 0.5, 1])
    axes.imshow(colours_of(np.linspace(0, 1, 256) ** 2, "size")[None], aspect="auto", extent=(0, 1, 0, 1))
    axes.set_xticks(np.sqrt(ticks), [f"{tick:.0%}" for tick in ticks], size=7)
    axes.set_yticks([0.5], ["Share of weight"])
    axes.tick_params(length=0)
    bar = Rectangle((0, 0), 1, 1, color=_BAR_COLOUR)
    (tick,) = axes.plot([], [], "k|", markeredgewidth=1.5)
    options = {"frameon": False, "ncols": 2, "handlelength": 1, "columnspacing": 1}
    band.legend([bar, tick], ["Method", "Truth"], loc="center left", bbox_to_anchor=(0.62, 0.7), **options)


def _draw_ram(axes: Axes, compared: CauseComparison) -> None:
    shares = np.zeros(RAM_SIZE)
    for cause, share in zip(compared.study.task.causes, compared.shares, strict=True):
        if cause.kind == "ram":
            shares[cause.index] = share
    axes.set_facecolor(GROUND)
    axes.imshow(colours_of(shares.reshape(8, 16), "size"), aspect="auto", interpolation="none")
    axes.hlines(np.arange(7) + 0.5, -0.5, 15.5, color="0.3", lw=0.3)
    axes.vlines(np.arange(15) + 0.5, -0.5, 7.5, color="0.3", lw=0.3)
    axes.set_xticks(range(16), list("0123456789ABCDEF"), size=6)
    axes.set_yticks(range(8), [f"${0x80 + 16 * row:X}" for row in range(8)], size=6)
    axes.tick_params(length=0, pad=2)


def _draw_bars(axes: Axes, compared: CauseComparison, names: Names) -> None:
    top, causes = compared.top(_BARS), compared.study.task.causes
    rows = range(len(top))
    axes.barh(rows, compared.shares[top], 0.7, color=_BAR_COLOUR)
    if compared.true is not None:
        axes.plot(compared.true[top], rows, "k|", markeredgewidth=1.5, markersize=8, clip_on=False)
    axes.set_yticks(rows, [clipped(cause_name(causes[at], names), 19) for at in top], size=7)
    axes.set(xlim=(0, 1), ylim=(_BARS - 0.4, -0.6), xticks=[0, 0.5, 1])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(length=2, width=0.5, labelsize=7)
    axes.tick_params("y", length=0)
    axes.spines[["top", "right"]].set_visible(False)
