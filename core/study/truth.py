"""The truth that explanations are marked against, as plain data that needs no ROM."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from core.study.protocol import Protocol


@dataclass(frozen=True, eq=False)
class Truth:
    """For attributions, or with a `lag` for graphs. `values` has the shape of what it marks."""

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
    """Further truths of the same shape, "all_values" and "dataflow", for the measures beside F, S and M."""
