"""Small comparisons of weights with a truth, which both protocols use."""

import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float64]

_NAMED = 1e-6


def named(weights: Weights) -> NDArray[np.bool_]:
    """Which weights are more than rounding beside the largest."""
    return weights > _NAMED * weights.max()


def correlation(first: Weights, second: Weights) -> float:
    """Pearson's r; 0 if either is constant."""
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0.0


def rank_correlation(first: Weights, second: Weights) -> float:
    from scipy.stats import rankdata

    return correlation(rankdata(first), rankdata(second))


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
