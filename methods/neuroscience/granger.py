from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray

from core.study.causes import Cause
from core.study.recordings import Recordings, cached_fit
from methods.api import About, Access, Graph, Subject, method
from methods.extras import by_cause, number
from methods.observing import standardise

_TINY = 1e-9  # Of a variance of 1: what is left when a fit is exact.


@method(
    "granger",
    title="Granger causality",
    tradition="neuroscience",
    access=Access.OBSERVE,
    paper="Granger 1969",
    claim="wiring",
)
def granger(
    subject: Subject,
    *,
    order: Annotated[int, About("Frames of the past in each regression.", 1, 8)] = 2,
    alpha: Annotated[float, About("The error rate allowed over all pairs.", 0, 1)] = 0.05,
    correction: Annotated[
        Literal["bonferroni", "fdr", "none"], About("For testing many pairs; fdr is Benjamini-Hochberg.")
    ] = "bonferroni",
) -> Graph:
    """Draw an edge where one cell's past helps to predict another, beyond that cell's own past.

        W_ij = [p_ij < alpha] * (1 - RSS(X_j | both pasts) / RSS(X_j | own past))

    RSS is a regression's residual sum of squares, and p the corrected p-value of an F test. The model is
    linear and pairwise, so a common cause draws edges too; and a program's residuals are far from Gaussian.
    """
    from scipy.stats import false_discovery_control

    gain, p = _test_play(subject.recordings(), subject.causes, order, progress=subject.progress)
    tested = np.isfinite(p)
    corrected = np.ones(p.shape)
    if correction == "fdr" and tested.any():
        corrected[tested] = false_discovery_control(p[tested])
    else:
        corrected[tested] = p[tested] * (tested.sum() if correction == "bonferroni" else 1)
    edges = np.where(corrected < alpha, gain, 0)
    return Graph(
        edges,
        extras={
            "evidence, -log10 p": by_cause(subject.causes, -np.log10(corrected.clip(1e-300, 1)), "target"),
            "pairs tested": number(np.count_nonzero(tested)),
            "pairs significant": number(np.count_nonzero(edges)),
        },
    )


@cached_fit
def _test_play(
    play: Recordings, causes: tuple[Cause, ...], order: int, *, progress: Callable[[float], None]
) -> tuple[NDArray, NDArray]:
    windows = np.lib.stride_tricks.sliding_window_view(play.of(causes), order + 1, axis=1)
    return f_tests(windows[play.ages[:, order:] >= order], progress)


def f_tests(windows: NDArray, progress: Callable[[float], None]) -> tuple[NDArray, NDArray]:
    """Partial R² and p, [source, target], from windows of shape (samples, series, past and present).

    p is NaN where there is nothing to test. All the regressions come from one covariance matrix.
    """
    from scipy.stats import f

    samples, count, order = *windows.shape[:2], windows.shape[2] - 1
    gain, p = np.zeros((count, count)), np.full((count, count), np.nan)
    if samples <= 2 * order + 1:
        return gain, p
    varying = np.flatnonzero(np.ptp(windows, axis=0).any(axis=1))
    if len(varying) < 2:
        return gain, p
    data = standardise(windows[:, varying].reshape(samples, -1))
    covariance = data.T @ data / samples
    columns = np.arange(data.shape[1]).reshape(-1, order + 1)
    past, present = columns[:, :-1], columns[:, -1]

    for index, target in enumerate(varying):
        progress(index / len(varying))
        own = past[index]
        # What is left of every column once the target's own past is regressed out.
        left = covariance - covariance[:, own] @ _inverse(covariance[np.ix_(own, own)])[0] @ covariance[own]
        unexplained, link = left[present[index], present[index]], left[past, present[index]]
        inverse, added = _inverse(left[past[:, :, None], past[:, None, :]])
        if unexplained > _TINY:
            new = added > 0
            share = (np.einsum("si,sij,sj->s", link, inverse, link) / unexplained).clip(0, 1 - _TINY)[new]
            freedom = samples - order - added[new] - 1
            gain[varying[new], target] = share
            p[varying[new], target] = f.sf(share / (1 - share) * freedom / added[new], added[new], freedom)
    return gain, p


def _inverse(covariance: NDArray) -> tuple[NDArray, NDArray]:
    """The pseudo-inverse and the rank. The cut-off is absolute, since a copy leaves only rounding noise."""
    variances, axes = np.linalg.eigh(covariance)
    kept = variances > _TINY
    return (axes * (kept / np.maximum(variances, _TINY))[..., None, :]) @ axes.mT, kept.sum(axis=-1)
