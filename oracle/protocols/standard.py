"""The standard truths and scores, which suit any system that has recordings."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from core.study.causes import UNSET, as_rows
from core.study.layers import changes_after
from core.study.results import Score
from core.study.task import Task
from core.study.truth import Truth, scored_edges
from core.support.errors import NotApplicable
from core.support.progress import Progress, part
from oracle.experiments import Experiments
from oracle.metrics import (
    Weights,
    area_under_roc,
    average_precision,
    correlation,
    edge_f1,
    rank_measures,
    top_shares,
)
from oracle.protocols.base import Measures
from oracle.values import held_out_swaps

_DONORS = 2


class StandardMeasures(Measures):
    """The truth t is each cause's mean absolute effect, or the chance that one cause changes another.

    With w the absolute weights, and k the fewest entries that hold the share `mass` of t:

        F = Pearson's r(w, t)
        S = 2 AUC - 1, for telling from the sum of w over a held-out swap whether it changes the output;
            for a graph, the average precision in telling which causes it changes
        M = (t summed over the top k of w) / (t summed over its own top k)
    """

    def scored(self, task: Task) -> NDArray[np.bool_]:
        return task.scored

    def map_truth(self, experiments: Experiments, progress: Progress) -> Truth:
        task, scored = experiments.task, self.scored(experiments.task)
        effects = experiments.effects(self.protocol.values, progress=part(progress, 0, 0.8))
        swaps = self._swaps(task, scored)
        y, derailed, _ = task.rerun(swaps, threads=experiments.threads, progress=part(progress, 0.8, 1))
        return Truth(
            effects.importance(),
            scored,
            (swaps != UNSET)[~derailed],
            (y != task.y)[~derailed],
            self.protocol,
            derailed_share=effects.derailed_share,
            vanished_share=effects.vanished_share,
        )

    def graph_truth(self, experiments: Experiments, lag: int, progress: Progress) -> Truth:
        task = experiments.task
        edges = experiments.graph(lag, values=self.protocol.values, progress=part(progress, 0, 0.8)).values
        swaps = self._swaps(task, np.array([cause.frame < lag for cause in task.causes]))
        changed, derailed = changes_after(task, swaps, lag, experiments.threads, part(progress, 0.8, 1))
        scored = scored_edges(task)
        swapped = (swaps != UNSET)[~derailed]
        return Truth(edges, scored, swapped, changed[~derailed], self.protocol, lag, float(derailed.mean()))

    def other_truths(self, experiments: Experiments, lag: int | None) -> dict[str, Weights]:
        others = {}
        if "all_values" in self.protocol.beside:
            found = experiments.effects().importance() if lag is None else experiments.graph(lag).values
            others["all_values"] = found
        if "dataflow" in self.protocol.beside and lag is not None:
            with suppress(NotApplicable):
                others["dataflow"] = experiments.graph(lag, "dataflow").values
        return others

    def compare(self, weights: Weights, true: Weights, truth: Truth) -> Score:
        said, (predicted, changed) = weights[truth.scored], _predictions(weights, truth)
        told_apart = 0 < changed.sum() < changed.size
        reasons = {} if told_apart else {"S": "The held-out swaps all had the same outcome."}
        k = _count_holding(true, self.protocol.mass)
        secondary = rank_measures(said, true, k) | _against_other_truths(said, truth)
        if np.ptp(said) == 0:
            return Score(0.0, 0.0 if told_apart else None, 0.0, self.protocol.name, reasons, secondary)
        S = _sufficiency(predicted, changed, truth) if told_apart else None
        M = min(float(top_shares(said, k) @ true / (top_shares(true, k) @ true)), 1.0)
        return Score(correlation(said, true), S, M, self.protocol.name, reasons, secondary)

    def donors(self, task: Task, rng: np.random.Generator) -> NDArray[np.integer]:
        play = task.system.recordings(task.causes, "held-out")
        return as_rows(task.causes, rng.choice(play.donors(task.causes), _DONORS))

    def describe_values(self) -> str:
        return {"seen": "Values seen in held-out play", "all": "All 256 values"}[self.protocol.values]

    def _swaps(self, task: Task, among: NDArray[np.bool_]) -> NDArray[np.signedinteger]:
        return held_out_swaps(task, among, self.protocol.swaps, self.protocol.swap_size, self.protocol.seed)


def _against_other_truths(said: Weights, truth: Truth) -> dict[str, float]:
    found = {"effect_f1": edge_f1(said, truth.values[truth.scored])} if truth.form == "graph" else {}
    for name, label, compare in (
        ("all_values", "F_all_values", correlation),
        ("dataflow", "dataflow_f1", edge_f1),
    ):
        if name in truth.others and (other := truth.others[name][truth.scored]).any():
            found[label] = compare(said, other)
    return found


def _predictions(weights: Weights, truth: Truth) -> tuple[Weights, NDArray[np.bool_]]:
    """The summed weights of each swap, and what came of it. A graph is asked about the cells not swapped."""
    predicted = truth.swapped @ weights
    asked = slice(None) if truth.form == "map" else ~truth.swapped & truth.scored.any(axis=0)
    return predicted[asked], truth.changed[asked]


def _sufficiency(predicted: Weights, changed: NDArray[np.bool_], truth: Truth) -> float:
    if truth.form == "map":
        return 2 * area_under_roc(changed, predicted) - 1
    return average_precision(changed, predicted)


def _count_holding(true: Weights, mass: float) -> int:
    """How few entries hold this share of the whole."""
    held = np.cumsum(np.sort(true)[::-1])
    return int(np.searchsorted(held, mass * held[-1] * (1 - 1e-12))) + 1
