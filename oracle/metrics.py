"""Comparisons of weights with a truth, from which protocols build their scores."""

import numpy as np
from numpy.typing import NDArray

from core.reporting.diagram import EdgeComparison

Weights = NDArray[np.float64]

_NAMED = 1e-6


def named(weights: Weights) -> NDArray[np.bool_]:
    """Which weights are more than rounding beside the largest."""
    return weights > _NAMED * weights.max()


def correlation(first: Weights, second: Weights) -> float:
    """Pearson's r; 0 if either is constant."""
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0.0


def rank_correlation(first: Weights, second: Weights) -> float:
    return correlation(_ranks(first), _ranks(second))


def area_under_roc(true: NDArray[np.bool_], said: Weights) -> float:
    """The chance that a true case is put above a false one, with half for a tie. Both kinds must occur."""
    positives, negatives = true.sum(), (~true).sum()
    return float((_ranks(said)[true].sum() - positives * (positives + 1) / 2) / (positives * negatives))


def average_precision(true: NDArray[np.bool_], said: Weights) -> float:
    """The precision at each threshold, weighted by the recall that it adds. Some case must be true."""
    thresholds, counts = np.unique(said, return_counts=True)
    found = true.sum() - np.sort(said[true]).searchsorted(thresholds)
    recall = np.append(found / true.sum(), 0)
    return float(-np.sum(np.diff(recall) * (found / counts[::-1].cumsum()[::-1])))


def _ranks(weights: Weights) -> Weights:
    """From 1, with their mean for ties. scipy's would hold up the first score by a second of importing."""
    ordered = np.sort(weights)
    return (ordered.searchsorted(weights, "left") + ordered.searchsorted(weights, "right") + 1) / 2


def edge_f1(said: Weights, true: Weights) -> float:
    found, real = named(said), true > 0
    return float(2 * (found & real).sum() / max(found.sum() + real.sum(), 1))


def top_shares(weights: Weights, k: int) -> Weights:
    """Each entry's chance of being among the top k when ties are broken at random."""
    threshold = np.sort(weights)[-k]
    above, tied = weights > threshold, weights == threshold
    return above + tied * (k - above.sum()) / tied.sum()


def rank_measures(said: Weights, true: Weights, k: int) -> dict[str, float]:
    in_true_top = (top_shares(true, k) > 0) & (true > 0)
    precision = float(top_shares(said, k) @ in_true_top / k) if said.any() else 0.0
    return {"precision_at_k": precision, "spearman": rank_correlation(said, true)}


def compare_edges(said: Weights | None, true: Weights, scored: NDArray[np.bool_]) -> EdgeComparison:
    """Counts the `scored` pairs as the leaderboard does: any weight above rounding is an edge."""
    true = true * scored
    if said is None:
        return EdgeComparison(true)
    weights = np.abs(said) * scored
    found, real = named(weights), true > 0
    right = (found & real).sum()
    return EdgeComparison(
        true,
        weights * found / (weights.max() or 1),
        float(right / found.sum()) if found.any() else None,
        float(right / real.sum()) if real.any() else None,
        edge_f1(weights, true) if real.any() else None,
    )
