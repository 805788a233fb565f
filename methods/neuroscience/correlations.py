from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from core.study.causes import Cause
from core.study.recordings import Recordings, cached_fit
from methods.api import About, Access, Extra, Graph, Subject, method
from methods.extras import names
from methods.observing import standardise


@method(
    "correlations",
    title="Lagged pairwise correlations",
    tradition="neuroscience",
    access=Access.OBSERVE,
    paper="Jonas & Kording 2017",
    claim="wiring",
)
def correlations(
    subject: Subject, *, lag: Annotated[int, About("Frames from source to target.", 1, 100)] = 1
) -> Graph:
    """Join every two cells by how strongly one correlates with the other some frames later.

        W_ij = |pearson(X_i(t), X_j(t+lag))|, W_ii = 0

    This is functional connectivity. Slow cells correlate at any lag and in both directions, and so do cells
    with a common cause. Jonas and Kording correlate within one moment, which the extras show.
    """
    edges, matrix, varying = _correlate(subject.recordings(), subject.causes, lag)
    picture = Extra(
        "matrix", matrix.copy(), "cause, in the same order", "cause", names=names(subject.causes, varying)
    )
    return Graph(edges.copy(), lag=lag, extras={"correlation within a frame": picture})


@cached_fit
def _correlate(play: Recordings, causes: tuple[Cause, ...], lag: int) -> tuple[NDArray, NDArray, NDArray]:
    """The edges, the correlations within a frame, and the causes that those are of."""
    values = play.of(causes)
    same_game = play.ages[:, lag:] >= lag
    edges = np.zeros((len(causes),) * 2)
    if same_game.any():
        sources, targets = standardise(values[:, :-lag][same_game]), standardise(values[:, lag:][same_game])
        edges = abs(sources.T @ targets) / len(sources)
    np.fill_diagonal(edges, 0)

    rows = standardise(values).reshape(-1, len(causes))
    varying = np.flatnonzero(rows.any(axis=0) | ~rows.any())
    return edges, rows[:, varying].T @ rows[:, varying] / len(rows), varying
