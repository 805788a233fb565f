"""Tells a recovered graph's edges apart: right, invented and missed."""

import numpy as np
from numpy.typing import NDArray

from core.study.diagram import EdgeComparison
from oracle.measures import Weights, edge_f1, named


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
