"""An explanation and its truth, cut down to what a report shows."""

from collections.abc import Sequence

import numpy as np

from core.study.causes import Cause
from core.study.leaderboard import Example, Origin
from core.study.results import Explanation
from core.study.truth import Truth

_GRAPH_NODES = 20


def example_of(
    origin: Origin, causes: Sequence[Cause], explanation: Explanation, truth: Truth, F: float
) -> Example:
    both = [values * truth.scored for values in (np.asarray(explanation.values, float), truth.values)]
    both = [values / (abs(values).max() or 1) for values in both]
    shown = np.arange(len(causes))
    if truth.lag is not None:
        shares = np.sum([abs(values) / (abs(values).sum() or 1) for values in both], axis=0)
        shown = np.sort(np.argsort(-shares.sum(axis=0) - shares.sum(axis=1), kind="stable")[:_GRAPH_NODES])
        both = [values[np.ix_(shown, shown)] for values in both]
    said, true = (tuple(values.round(3).tolist()) for values in both)
    return Example(origin, tuple(str(causes[index]) for index in shown.tolist()), said, true, F)
