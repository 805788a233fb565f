"""A recovered graph beside the true one of the question that it answers."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.reporting.diagram import EdgeComparison
from core.study.protocol import Protocol
from core.study.results import Explanation
from core.study.study import Study
from core.study.truth import scored_edges
from core.support.errors import WorkbenchError
from core.support.progress import Progress, part, quiet
from oracle.claims.maps import in_play
from oracle.claims.wiring import only_watched
from oracle.metrics import Weights, compare_edges
from oracle.oracle import Oracle
from workbench.comparison.answering import NEEDS_ROM
from workbench.evaluation import Evaluator


class TrueGraph(NamedTuple):
    title: str
    meaning: str
    """What makes an edge true."""


TRUE_GRAPHS = {
    "any": TrueGraph("Any value, here", "some value of its source changes its target at this moment"),
    "play": TrueGraph(
        "Play's values, over play", "a value seen in play changes its target at one of 16 held-out moments"
    ),
    "protocol": TrueGraph(
        "The protocol's values", "a value that the protocol tries changes its target at this moment"
    ),
    "dataflow": TrueGraph("Data flow", "instructions carried its source into its target in this run"),
}


def own_truth(graph: Explanation | None) -> str:
    """As under the wiring claim: a method that only watched play cannot know the task's moment."""
    return "play" if graph and only_watched(graph) else "any"


def compare_graph(
    study: Study,
    graph: Explanation | None,
    lag: int,
    protocol: Protocol,
    oracle: Oracle,
    truth: str = "",
    progress: Progress = quiet,
) -> tuple[EdgeComparison, str]:
    """The comparison, and which of `TRUE_GRAPHS` it is with: the graph's own, unless `truth` names another.

    The study keeps only the protocol's truth, which stands in for the graph's own if the ROM is absent.
    """
    task, can_run = study.task, study.task.system.can_run
    truth = truth or (own_truth(graph) if can_run else "protocol")
    if not can_run and (truth != "protocol" or study.truth(protocol, lag) is None):
        raise WorkbenchError(NEEDS_ROM)
    scored = scored_edges(task)
    if truth == "protocol":
        measured = Evaluator(protocol, oracle).truth(study, lag, part(progress, 0, 0.7))
        true, scored = measured.values, measured.scored
    elif truth == "any":
        true = oracle.graph(lag, progress=part(progress, 0, 0.7)).values
    elif truth == "play":
        true = _over_play(oracle, lag, protocol, part(progress, 0, 0.7))
    else:
        true = oracle.graph(lag, "dataflow").values
    comparison = compare_edges(graph.values if graph else None, true, scored)
    if graph is None:
        return comparison, truth
    real = oracle.graph(lag, keep_derailed=True, progress=part(progress, 0.7, 1)).values if can_run else None
    mark = _average_precision(abs(graph.values)[scored], true[scored])
    return replace(comparison, real=None if real is None else real > 0, average_precision=mark), truth


def _over_play(oracle: Oracle, lag: int, protocol: Protocol, progress: Progress) -> Weights:
    def mean() -> Weights:
        moments = in_play(oracle, progress)
        return np.mean([each.graph(lag, values=protocol.values).values for each in moments], axis=0)

    return oracle.over_play(("graph", lag, protocol.values), mean)


def _average_precision(said: Weights, true: Weights) -> float | None:
    from sklearn.metrics import average_precision_score  # A second to import.

    return float(average_precision_score(true > 0, said)) if true.any() else None
