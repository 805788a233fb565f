"""Marks an explanation against a measured truth: faithfulness, sufficiency and minimality."""

import numpy as np
from numpy.typing import NDArray

from core.errors import WorkbenchError
from core.study.results import Explanation, Score
from core.study.truth import Truth
from oracle.measures import Weights, correlation, edge_f1, named, rank_measures, top_shares

_PUBLISHED_K = 3


def score(explanation: Explanation, truth: Truth) -> Score:
    """The signs of the weights do not count. Only the truth can make a score undefined."""
    weights = np.abs(np.asarray(explanation.values, float))
    if weights.shape != truth.values.shape or not np.isfinite(weights).all():
        raise WorkbenchError(f"An explanation of this task has finite values of shape {truth.values.shape}.")
    weights = weights * truth.scored
    weights /= weights.max() or 1  # So that no scale can overflow.
    true = truth.values[truth.scored] if truth.effects is None else truth.effects
    if not true.size or np.ptp(true) == 0:
        reason = "All causes have the same effect." if true.any() else "No scored cause has any effect."
        return Score(None, None, None, truth.protocol.name, dict.fromkeys("FSM", reason))
    measures = _standard if truth.protocol.measures == "standard" else _published
    return measures(weights, true, truth)


def _standard(weights: Weights, true: Weights, truth: Truth) -> Score:
    said, (predicted, changed) = weights[truth.scored], _predictions(weights, truth)
    told_apart = 0 < changed.sum() < changed.size
    reasons = {} if told_apart else {"S": "The held-out swaps all had the same outcome."}
    k = _count_holding(true, truth.protocol.mass)
    beside = rank_measures(said, true, k) | _against_other_truths(said, truth)
    if np.ptp(said) == 0:
        return Score(0.0, 0.0 if told_apart else None, 0.0, truth.protocol.name, reasons, beside)
    S = _sufficiency(predicted, changed, truth) if told_apart else None
    M = min(float(top_shares(said, k) @ true / (top_shares(true, k) @ true)), 1.0)
    return Score(correlation(said, true), S, M, truth.protocol.name, reasons, beside)


def _against_other_truths(said: Weights, truth: Truth) -> dict[str, float]:
    found = {} if truth.lag is None else {"effect_f1": edge_f1(said, truth.values[truth.scored])}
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
    asked = slice(None) if truth.lag is None else ~truth.swapped & truth.scored.any(axis=0)
    return predicted[asked], truth.changed[asked]


def _sufficiency(predicted: Weights, changed: NDArray[np.bool_], truth: Truth) -> float:
    from sklearn.metrics import average_precision_score, roc_auc_score  # A second to import.

    if truth.lag is None:
        return float(2 * roc_auc_score(changed, predicted) - 1)
    return float(average_precision_score(changed, predicted))


def _count_holding(true: Weights, mass: float) -> int:
    """How few entries hold this share of the whole."""
    held = np.cumsum(np.sort(true)[::-1])
    return int(np.searchsorted(held, mass * held[-1] * (1 - 1e-12))) + 1


def _published(weights: Weights, true: Weights, truth: Truth) -> Score:
    """In a map, a cause's weight stands for each of its pokes."""
    said = truth.swapped @ weights if truth.lag is None else weights[truth.scored]
    beside = rank_measures(said, true, min(_PUBLISHED_K, len(true)))
    if np.ptp(said) == 0:
        return Score(0.0, 0.0, 0.0, truth.protocol.name, beside=beside)
    if truth.lag is None:
        F, S = max(correlation(said, true), 0.0), _held_out_fit(said, true)
    else:  # S is the share of all pairs, edges or not, that agree with the graph of the last poke.
        F, S = edge_f1(said, true), float(np.mean(named(said) == truth.changed[truth.scored]))
    M = min(float(np.count_nonzero(true) / named(said).sum()), 1.0)
    return Score(F, S, M, truth.protocol.name, beside=beside)


def _held_out_fit(said: Weights, true: Weights) -> float:
    """A line is fitted to every second poke. This is the share of the others that lie near it."""
    x, y, held_out = said[0::2], true[0::2], true[1::2]
    slope = correlation(x, y) * y.std() / (x.std() or 1)
    misses = abs(y.mean() + slope * (said[1::2] - x.mean()) - held_out)
    return float(np.mean(misses <= max(0.5, held_out.max() / 10)))
