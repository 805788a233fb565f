"""What the oracle finds: the effect of each value of each cause, and where on screen a cause shows."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.errors import WorkbenchError
from core.study.arguments import as_numbers, unbatched
from core.study.results import Attribution, Explanation
from core.study.task import Task


@dataclass(frozen=True, eq=False)
class Effects:
    """What setting each cause alone does to the output. Every array is (causes, 256), indexed by value."""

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
        return ~np.isnan(self.delta)

    @property
    def derailed_share(self) -> float:
        """Of all the runs that were tried."""
        return float(self.derailed.sum() / max(self.tried.sum(), 1))

    @property
    def vanished_share(self) -> float:
        return float(self.vanished.sum() / max(self.tried.sum(), 1))

    def importance(self, *, keep_derailed: bool = False) -> NDArray[np.float64]:
        """Each cause's weighted mean absolute effect; 0 for a cause that has no run left to count."""
        shares = as_shares(self.weights * (keep_derailed | ~self.derailed))
        return (shares * np.abs(np.nan_to_num(self.delta))).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Footprints:
    """For each cause, the pixels at the horizon that change when it is nudged up or down by one."""

    masks: NDArray[np.bool_] = field(repr=False)
    """(causes, height, 160). A nudge that derails the game leaves no footprint."""

    def overlay(self, attribution: Attribution | ArrayLike) -> NDArray[np.float64]:
        """An attribution on the screen, (height, 160): the sum of the footprints, each times its share.

        A cause's share is its signed weight over the sum of all absolute weights.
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
