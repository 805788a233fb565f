"""The wiring claim: which cause drives which."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from core.study.problems import Problem, WiringTruth
from core.study.protocol import Protocol
from core.study.results import Explanation, Graph
from core.study.task import Task
from core.study.truth import scored_edges
from core.support.errors import NotApplicable, WorkbenchError
from core.support.progress import Progress, quiet
from oracle.claims.judge import Judge, Mark, only_largest, weights_of
from oracle.claims.maps import in_play
from oracle.experiments import Experiments
from oracle.metrics import Weights


class WiringJudge(Judge[WiringTruth]):
    """The area under precision and recall against the effect graph, with that of data flow beside it.

    A method that only watched play cannot know the task's moment. Its truth is every edge that play's own
    values show at any of several moments. Any other's is every edge that any value shows at this one.
    """

    def score(self, oracle: Experiments, answer: Explanation, protocol: Protocol) -> Mark:
        weights_of(answer, len(oracle.task.causes), 2)
        return _compare(answer, edges_for(oracle, answer, protocol), oracle.task)

    def mark(self, answer: Explanation, problem: Problem[WiringTruth]) -> Mark:
        if answer.lag not in (None, 1):
            raise WorkbenchError(f"This question's graph has the lag 1, not {answer.lag}.")
        return _compare(
            answer, problem.truth.in_play if only_watched(answer) else problem.truth.here, problem.task
        )

    def ceiling(self, problem: Problem[WiringTruth]) -> Explanation:
        return Graph(problem.truth.here[0].astype(float))

    def top_cause(self, problem: Problem[WiringTruth]) -> Explanation:
        edges = problem.truth.here[0]
        return Graph(edges * only_largest(edges.sum(axis=1, dtype=float))[:, None])

    def guess(self, weights: Weights, problem: Problem[WiringTruth]) -> Explanation:
        return Graph(np.tile(weights[:, None], len(weights)))

    def random(self, rng: np.random.Generator, problem: Problem[WiringTruth]) -> Explanation:
        return Graph(rng.random(problem.truth.here.shape[1:]))

    def read(self, weights: Weights, problem: Problem[WiringTruth]) -> None:
        return None


def edges_for(
    oracle: Experiments, answer: Explanation, protocol: Protocol, progress: Progress = quiet
) -> NDArray[np.bool_]:
    """The `true_edges` that an answer is marked on."""
    lag = answer.lag or 1

    def over_play() -> NDArray[np.bool_]:
        return np.any([true_edges(each, lag, protocol.values) for each in in_play(oracle, progress)], axis=0)

    if only_watched(answer):
        return oracle.over_play(("wiring", lag, protocol.values), over_play)
    return true_edges(oracle, lag)


def true_edges(oracle: Experiments, lag: int = 1, values: str = "all") -> NDArray[np.bool_]:
    """(2, sources, targets), as in `WiringTruth`. A system with no record of data flow has no such edge."""
    effect = oracle.graph(lag, values=values).values > 0
    edges = np.stack([effect, np.zeros_like(effect)])
    with suppress(NotApplicable):
        edges[1] = oracle.graph(lag, "dataflow").values > 0
    return edges


def only_watched(answer: Explanation) -> bool:
    return answer.cost.observed_frames > 0 and not answer.cost.runs


def _compare(answer: Explanation, edges: NDArray[np.bool_], task: Task) -> Mark:
    from sklearn.metrics import average_precision_score

    scored = scored_edges(task)
    said, (effect, flow) = abs(weights_of(answer, len(task.causes), 2))[scored], edges[:, scored]
    if not effect.any():
        raise NotApplicable("No cause changes any other.")
    beside = {"dataflow": float(average_precision_score(flow, said))} if flow.any() else {}
    return Mark(float(average_precision_score(effect, said)), beside)
