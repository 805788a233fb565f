"""The work behind the graphs: a true graph and a recovered one, and both as a table or as GraphML."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from core.reporting.diagram import EdgeComparison, first_anchors
from core.study.method import REGISTRY
from core.study.protocol import Protocol
from core.study.results import Graph
from core.study.study import Study
from core.support.errors import WorkbenchError
from core.support.graphml import write_graphml
from core.support.progress import Progress, part
from core.vcs.study.outputs import ChangedPixels
from oracle.oracle import Oracle
from workbench.app.panels.tracing.tracing_panel import needs_rom
from workbench.comparison.answering import Request
from workbench.comparison.asking import picture_of, with_horizon
from workbench.comparison.edges import compare_graph
from workbench.evaluation import Evaluator
from workbench.registry import list_methods

_LOOKS = 1, 2, 4
"""The frames at which cells are sought on screen. Some objects are drawn only in every few."""


class GraphRequest(NamedTuple):
    method: str
    """Empty for the truth alone."""
    parameters: Mapping[str, Any]
    truth: str
    """One of `TRUE_GRAPHS`, or empty for the method's own."""
    lag: int
    protocol: Protocol


@dataclass(frozen=True, eq=False)
class Graphs:
    study: Study
    """A copy, with what the work has added."""
    request: GraphRequest
    """With the lag that the method took, and the truth that it met."""
    comparison: EdgeComparison
    picture: NDArray[np.uint8]
    anchors: dict[int, tuple[int, int]]
    """Where each cause shows in the picture."""
    problem: str = ""
    """Why the method gave no graph."""


def graph_methods(study: Study | None) -> list[str]:
    """Those that say that they return a `Graph`, and any other that has done so for this study."""
    declared = [it.id for it in list_methods() if it.form == "graph"]
    found = [each.explanation for each in study.findings] if study else []
    return list(dict.fromkeys([*declared, *(each.method for each in found if each.form == "graph")]))


def find_graphs(study: Study, request: GraphRequest, oracle: Oracle, progress: Progress) -> Graphs:
    """Adds to `study`, which must be a copy."""
    graph, problem = None, ""
    if request.method:
        try:
            graph = _recover(study, request, oracle, part(progress, 0, 0.4))
            request = request._replace(lag=graph.lag)
        except WorkbenchError as error:
            problem = str(error)
    comparison, truth = compare_graph(
        study, graph, request.lag, request.protocol, oracle, request.truth, part(progress, 0.4, 0.9)
    )
    picture, anchors = _on_screen(study, oracle.threads, part(progress, 0.9, 1))
    return Graphs(study, request._replace(truth=truth), comparison, picture, anchors, problem)


def _on_screen(
    study: Study, threads: int | None, progress: Progress
) -> tuple[NDArray[np.uint8], dict[int, tuple[int, int]]]:
    """Without the ROM there are only the last screen and its footprints."""
    if not study.task.rom.available:
        return picture_of(study), first_anchors([study.footprints.masks] if study.footprints else [])
    tasks = [with_horizon(study.task, frames) for frames in _LOOKS if frames <= study.task.horizon]
    masks = [
        Oracle(task.replace(output=ChangedPixels()), threads)
        .footprints(progress=part(progress, place / len(tasks), (place + 1) / len(tasks)))
        .masks
        for place, task in enumerate(tasks)
    ]
    return picture_of(Study(tasks[0])), first_anchors(masks)


def _recover(study: Study, request: GraphRequest, oracle: Oracle, progress: Progress) -> Graph:
    method, parameters, protocol = request.method, dict(request.parameters), request.protocol
    if method in REGISTRY and "lag" in REGISTRY[method].defaults:
        parameters["lag"] = request.lag
    if (finding := Request({method: parameters}, protocol).found(study, method)) is None:
        needs_rom(study)
        finding = Evaluator(protocol, oracle).evaluate(study, method, progress, **parameters)
        study.findings.append(finding)
    if finding.explanation.form != "graph":
        raise WorkbenchError(f"The method {method} did not return a graph.")
    return cast(Graph, finding.explanation)


def edge_rows(graphs: Graphs, names: Sequence[str]) -> Iterator[Sequence[object]]:
    """Every edge of either graph."""
    comparison, causes = graphs.comparison, graphs.study.task.causes
    yield "source", "source_name", "target", "target_name", "kind", "true", "recovered"
    for i, j, kind, _ in sorted(comparison.edges()):
        said = "" if comparison.said is None else float(comparison.said[i, j])
        ends = causes[i].node, names[i], causes[j].node, names[j]
        yield *ends, kind, float(comparison.true[i, j]), said


def save_graphml(graphs: Graphs, names: Sequence[str], path: Path) -> None:
    import networkx

    request = graphs.request
    truth = {"truth": "dataflow"} if request.truth == "dataflow" else {"truth": "effect", "of": request.truth}
    graph = networkx.DiGraph(lag=request.lag, **truth, method="" if graphs.problem else request.method)
    for cause, name in zip(graphs.study.task.causes, names, strict=True):
        graph.add_node(cause.node, label=name)
    _, *rows = edge_rows(graphs, names)
    for source, _, target, _, kind, true, said in rows:
        graph.add_edge(source, target, kind=kind, true=true, **({} if said == "" else {"recovered": said}))
    write_graphml(graph, path)
