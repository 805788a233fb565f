"""Marks an explanation against a measured truth: faithfulness, sufficiency and minimality."""

import numpy as np
from numpy.typing import NDArray

from core.errors import WorkbenchError
from core.study.results import Explanation, Score
from core.study.truth import Truth

Weights = NDArray[np.float64]


def score(explanation: Explanation, truth: Truth) -> Score:
    """The signs of the weights do not count. Only the truth can make a score undefined."""
    weights = np.abs(np.asarray(explanation.values, float))
    if weights.shape != truth.values.shape or not np.isfinite(weights).all():
        raise WorkbenchError(f"An explanation of this task has finite values of shape {truth.values.shape}.")
    weights = weights * truth.scored
    weights /= weights.max() or 1  # So that no scale can overflow.
    said, true = weights[truth.scored], truth.values[truth.scored]
    name = truth.protocol.name
    if not true.size or np.ptp(true) == 0:
        reason = "All causes have the same effect." if true.any() else "No scored cause has any effect."
        return Score(None, None, None, name, dict.fromkeys("FSM", reason))

    predicted, changed = _predictions(weights, truth)
    reasons = (
        {} if 0 < changed.sum() < changed.size else {"S": "The held-out swaps all had the same outcome."}
    )
    if np.ptp(said) == 0:
        return Score(0.0, None if reasons else 0.0, 0.0, name, reasons)
    k = _count_holding(true, truth.protocol.mass)
    in_top, truly_in_top = _top_shares(said, k), _top_shares(true, k)
    return Score(
        F=_correlation(said, true),
        S=None if reasons else _sufficiency(predicted, changed, truth),
        M=min(float(in_top @ true / (truly_in_top @ true)), 1.0),
        protocol=name,
        reasons=reasons,
        beside={
            "precision_at_k": float(in_top @ (truly_in_top > 0) / k),
            "spearman": _rank_correlation(said, true),
        },
    )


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


def _top_shares(weights: Weights, k: int) -> Weights:
    """Each entry's chance of being among the top k when ties are broken at random."""
    threshold = np.sort(weights)[-k]
    above, tied = weights > threshold, weights == threshold
    return above + tied * (k - above.sum()) / tied.sum()


def _correlation(first: Weights, second: Weights) -> float:
    return float(np.corrcoef(first, second)[0, 1])


def _rank_correlation(first: Weights, second: Weights) -> float:
    from scipy.stats import rankdata

    return _correlation(rankdata(first), rankdata(second))
