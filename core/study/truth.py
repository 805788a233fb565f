"""What the oracle finds, as plain data that needs no system: effects, footprints and truths."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.study.display import RankedResult
from core.study.protocol import Protocol
from core.study.results import Attribution, Explanation, Form
from core.study.task import Task
from core.support.checks import as_numbers, unbatched
from core.support.errors import WorkbenchError


def scored_edges(task: Task) -> NDArray[np.bool_]:
    """Which edges count in a graph, (sources, targets): those to another cause that later layers have."""
    return ~np.eye(len(task.causes), dtype=bool) & (task.system.columns(task.causes) >= 0)


@dataclass(frozen=True, eq=False)
class Truth(RankedResult):
    """For attributions, or with a `lag` for graphs. `values` has the shape of what it scores."""

    values: NDArray[np.float64] = field(repr=False)
    """Each cause's mean absolute effect, or the probability that the source changes the target."""
    scored: NDArray[np.bool_] = field(repr=False)
    """Which entries count. A RAM output's own cell does not, nor a graph's diagonal."""
    swapped: NDArray[np.bool_] = field(repr=False)
    """(swaps, causes): the causes that each held-out swap replaced. Derailed swaps are left out."""
    changed: NDArray[np.bool_] = field(repr=False)
    """Whether each swap changed the output, (swaps,), or each cause after the lag, (swaps, causes)."""
    protocol: Protocol = field(repr=False)
    lag: int | None = None
    derailed_share: float = 0.0
    vanished_share: float = 0.0
    effects: NDArray[np.float64] | None = field(default=None, repr=False)
    """Under the published measures each swap is one poke, and these are their absolute effects."""
    others: Mapping[str, NDArray[np.float64]] = field(default_factory=dict, repr=False)
    """Further truths of the same shape, "all_values" and "dataflow", for the secondary metrics."""
    task: Task | None = field(default=None, repr=False)

    @property
    def form(self) -> Form:
        return "map" if self.lag is None else "graph"


@dataclass(frozen=True, eq=False)
class Effects(RankedResult):
    """What setting each cause alone does to the output. Every array is (causes, 256), indexed by value.

    Example:
        effects = oracle.effects("seen")
        effects.delta[49, 100], effects.derailed_share
    """

    delta: NDArray[np.float64] = field(repr=False)
    """The output minus its undisturbed value; NaN for a value that was not tried."""
    derailed: NDArray[np.bool_] = field(repr=False)
    vanished: NDArray[np.bool_] = field(repr=False)
    """The output's object left the screen, which reads as no effect."""
    weights: NDArray[np.float64] = field(repr=False)
    """How much each value counts in a cause's mean, such as how often it is seen in play."""
    values: str = "all"
    """How the values were chosen: "all", "zero", "offset", "donor", "seen" or "given"."""
    clamp: bool = False
    task: Task | None = field(default=None, repr=False)

    @property
    def tried(self) -> NDArray[np.bool_]:
        """Which values were run."""
        return ~np.isnan(self.delta)

    @property
    def derailed_share(self) -> float:
        """Of all the runs that were tried."""
        return float(self.derailed.sum() / max(self.tried.sum(), 1))

    @property
    def vanished_share(self) -> float:
        """Of all the runs that were tried."""
        return float(self.vanished.sum() / max(self.tried.sum(), 1))

    def importance(self, *, keep_derailed: bool = False) -> NDArray[np.float64]:
        """Each cause's weighted mean absolute effect, (causes,); 0 for one that has no run left to count.

        Args:
            keep_derailed: Whether runs that broke the game count.

        Example:
            oracle.effects("seen").importance().argmax()
        """
        shares = as_shares(self.weights * (keep_derailed | ~self.derailed))
        return (shares * np.abs(np.nan_to_num(self.delta))).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Footprints(RankedResult):
    """For each cause, the pixels at the horizon that change when it is one higher or one lower.

    Example:
        oracle.footprints().masks[49].sum()
    """

    masks: NDArray[np.bool_] = field(repr=False)
    """(causes, height, 160). A nudge that derails the game leaves no footprint."""
    task: Task | None = field(default=None, repr=False)

    def overlay(self, attribution: Attribution | ArrayLike) -> NDArray[np.float64]:
        """An attribution on the screen, (height, 160): the sum of the footprints, each times its share.

        A cause's share is its signed weight over the sum of all absolute weights.

        Args:
            attribution: An `Attribution`, or its weights, (causes,).

        Example:
            oracle.footprints().overlay(wb.explain("saliency", task))
        """
        given = attribution.values if isinstance(attribution, Explanation) else attribution
        weights = unbatched(as_numbers(given, "An overlay's weights"))
        if weights.shape != self.masks.shape[:1] or not np.isfinite(weights).all():
            raise WorkbenchError(f"An overlay needs a finite weight for each of {len(self.masks)} causes.")
        picture = np.zeros(self.masks.shape[1:])
        for cause in np.flatnonzero(weights):
            picture[self.masks[cause]] += weights[cause]
        return picture / (np.abs(weights).sum() or 1)


def as_shares(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each row scaled to a sum of 1, unless it is all zero."""
    totals = weights.sum(axis=1, keepdims=True)
    return weights / np.where(totals, totals, 1)
