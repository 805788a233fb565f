"""One recovered graph in the figure, against its own truth: its strongest edges, and all as a matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D

from core.reporting.diagram import Edge, EdgeComparison, ends_of, lay_out, told_apart
from core.reporting.tabulating import clipped
from core.study.protocol import Protocol
from core.study.study import Finding, Study
from core.vcs.debugger.addresses import RAM_START
from core.vcs.study.causes import GameCause
from oracle.oracle import Oracle
from resources.colours import EDGE_STYLES
from workbench.comparison.edges import TRUE_GRAPHS, compare_graph
from workbench.comparison.naming import Names, cause_name, named_causes
from workbench.comparison.shares import title_of

_MOST_EDGES = 9
_MOST_TICKS = 24


def draw_graph(band: SubFigure, study: Study, finding: Finding, protocol: Protocol, names: Names) -> None:
    graph, causes = finding.explanation, study.task.causes
    comparison, truth = compare_graph(study, graph, graph.lag or 1, protocol, Oracle(study.task))
    edges = comparison.edges(named=named_causes(causes, names))
    title = f"{title_of(graph.method)} against the true effects, at lag {graph.lag}"
    band.text(0.5, 0.95, title, ha="center", size=9.5, weight="bold")
    band.text(0.5, 0.912, f"An edge is true if {TRUE_GRAPHS[truth].meaning}.", ha="center", color="0.3")
    band.text(0.5, 0.872, comparison.scores, ha="center")
    labels = told_apart([clipped(cause_name(cause, names), 19) for cause in causes], causes)
    diagram = band.add_axes((0.16, 0.09, 0.24, 0.7))
    diagram.set_title(
        f"The strongest of each kind: {min(len(edges), _MOST_EDGES)} of {len(edges):,} edges", size=8
    )
    _draw_diagram(diagram, edges[:_MOST_EDGES], labels)
    _draw_matrix(band.add_axes((0.62, 0.21, 0.36, 0.58)), comparison, ends_of(edges), causes)
    lines = [Line2D([], [], label=words, **_line(kind)) for kind, words in comparison.key.items()]
    band.legend(handles=lines, loc="lower center", ncols=len(lines), frameon=False)


def _address(cause: GameCause) -> str:
    return f"${RAM_START + cause.index:02X}" if cause.kind == "ram" else str(cause)


def _line(kind: str) -> dict[str, Any]:
    style = EDGE_STYLES[kind]
    return {"color": style.on_light, "linestyle": (0, style.dashes) if style.dashes else "-"}


def _draw_diagram(axes: Axes, edges: list[Edge], labels: list[str]) -> None:
    sources, targets = (
        {cause: (row + 0.5) / len(column) for row, cause in enumerate(column)}
        for column in lay_out(edges).columns
    )
    x = np.linspace(0, 1, 40)
    for edge in edges:
        start, end = sources[edge.source], targets[edge.target]
        y = start + (end - start) * x**2 * (3 - 2 * x)
        axes.plot(x, y, lw=0.6 + 0.8 * edge.strength, **_line(edge.kind))
        axes.plot(1, end, ">", color=EDGE_STYLES[edge.kind].on_light, markersize=3, clip_on=False)
    for column, at, side in ((sources, -0.03, "right"), (targets, 1.04, "left")):
        for cause, height in column.items():
            axes.text(at, height, labels[cause], ha=side, va="center", size=7)
    axes.set(xlim=(0, 1), ylim=(1, 0))
    axes.set_axis_off()


def _draw_matrix(
    axes: Axes, comparison: EdgeComparison, shown: list[int], causes: Sequence[GameCause]
) -> None:
    picture = np.ones((*comparison.true.shape, 3))
    for kind, mask in comparison.masks.items():
        picture[mask] = to_rgb(EDGE_STYLES[kind].on_light)
    if comparison.said is not None:  # Some methods name nearly every edge, most of them faintly.
        idle = comparison.masks["unfounded"]
        picture[idle] = 1 - (1 - picture[idle]) * (0.25 + 0.75 * comparison.said[idle, None])
    if shown:
        axes.imshow(picture[np.ix_(shown, shown)], interpolation="none")
    ticks = range(0, len(shown), len(shown) // _MOST_TICKS + 1)
    addresses = [_address(causes[shown[tick]]) for tick in ticks]
    axes.set_xticks(ticks, addresses, size=6, rotation=90)
    axes.set_yticks(ticks, addresses, size=6)
    axes.tick_params(length=2, width=0.5, pad=1)
    axes.set(xlabel="Target", ylabel="Source")
    axes.set_title(f"All edges, among {len(shown)} causes", size=8)
