"""Recorded play as a data set: the causes at one moment, and the output a horizon later."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from core.study.recordings import EPISODES, STRIDE
from methods.api import Subject, Subspace

TRAINING_EPISODES = round(0.7 * EPISODES)
"""The rest are for testing. Neighbouring frames are too alike to stand on both sides of a split."""

_FEWEST_READINGS = 10
_PENALTIES = np.logspace(-4, 1, 6)  # For each sample.


@dataclass(frozen=True)
class Samples:
    """The moments of recorded play at which the output was read."""

    y: NDArray[np.float64]
    training: NDArray[np.bool_]
    _play: NDArray[np.integer]
    _episodes: NDArray[np.intp]
    _starts: NDArray[np.intp]
    _one_scale: bool

    def values(self, layer: int = 0) -> NDArray[np.integer]:
        """The causes, (samples, causes), this many frames into the horizon that ends at each reading."""
        return self._play[self._episodes, np.maximum(self._starts + layer, 0)]

    def standardised(self, layer: int = 0) -> NDArray[np.float64]:
        """The same in standard deviations from the mean, on one scale for all layers."""
        return (self.values(layer) - self._mean) / self.scale

    @cached_property
    def _mean(self) -> NDArray[np.float64]:
        return self.values().mean(axis=0)

    @cached_property
    def scale(self) -> NDArray[np.float64]:
        return _spread_of(self.values(), self._one_scale)

    def explained(self, predicted: NDArray) -> float:
        """The R² of predictions for all the samples, measured on the test episodes."""
        return explained(self.y[~self.training], predicted[~self.training])

    def fit(self, features: NDArray, target: NDArray | None = None) -> Any:
        """A ridge regression, by default of the output, on the training episodes.

        Its penalty is the one that best carries over from the earlier of them to the later.
        """
        from sklearn import config_context
        from sklearn.linear_model import Ridge

        x, y = features[self.training], (self.y if target is None else target)[self.training]
        early = 2 * len(y) // 3
        with config_context(assume_finite=True, skip_parameter_validation=True):  # A lens makes 34 fits.
            trials = Ridge(_PENALTIES * early).fit(x[:early], np.tile(y[:early, None], len(_PENALTIES)))
            errors = np.square(trials.predict(x[early:]) - y[early:, None]).sum(axis=0)
            return Ridge(_PENALTIES[errors.argmin()] * len(y), copy_X=False).fit(x, y)


def observe(subject: Subject) -> Samples:
    """If there is nothing to learn about the output, this warns, and gives samples whose `y` is 0."""
    play, y = subject.recordings(), subject.recorded_output()
    read = np.isfinite(y) & (play.ages >= subject.horizon)
    training, testing = y[:TRAINING_EPISODES][read[:TRAINING_EPISODES]], read[TRAINING_EPISODES:]
    if min(len(training), testing.sum()) < _FEWEST_READINGS or not np.ptp(training):
        subject.warn("Recorded play shows too little of the output, or shows it never changing.")
        y = np.zeros(y.shape)
        read[:, ::STRIDE] = True
    episodes, frames = np.nonzero(read)
    training_rows = episodes < TRAINING_EPISODES
    starts = frames - subject.horizon
    return Samples(y[read], training_rows, play.of(subject.causes), episodes, starts, is_rotated(subject))


def is_rotated(subject: Subject) -> bool:
    """Rotated directions come on one scale. To give each its own would bend the angles between them."""
    return subject.claim == "variable"


def spread(values: NDArray, pooled: bool = False) -> NDArray[np.float64]:
    """Each column's standard deviation, or 1 where it never varies; or their root mean square for all."""
    each = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0, dtype=float), 1)
    return np.full_like(each, np.sqrt(np.square(each).mean())) if pooled else each


def cached_by_content(fit: Callable[..., Any]) -> Callable[..., Any]:
    """For a function of arrays. Most tasks on a game are read at the same moments, and so give the same."""

    def key(*arguments: Any) -> tuple:
        return tuple(
            (each.shape, each.dtype, sha256(each.tobytes()).digest()) for each in map(np.asarray, arguments)
        )

    return cached(LRUCache(4), key=key, lock=Lock())(fit)


_spread_of = cached_by_content(spread)


def spanned(direction: NDArray, scale: NDArray, **fields: Any) -> Subspace:
    """The orthogonal projection on a direction among standardised values, in the causes' own units."""
    unit = direction / (np.linalg.norm(direction) or 1)
    return Subspace(unit * scale, unit / scale, **fields)


def standardise(values: NDArray) -> NDArray[np.float64]:
    """Z-scores over all axes but the last."""
    rows = values.reshape(-1, values.shape[-1])
    return (values - rows.mean(axis=0)) / spread(rows)


def explained(actual: NDArray, predicted: NDArray) -> float:
    """R², pooled over any columns; 0 if there is no variance to explain."""
    if not np.ptp(actual, axis=0).any():
        return 0.0
    return float(1 - np.square(actual - predicted).sum() / np.square(actual - actual.mean(axis=0)).sum())


def bin_tops(values: NDArray, most: int) -> NDArray:
    """The highest value in each of up to `most` bins, which are filled as equally as ties allow."""
    distinct = np.unique(values)
    if len(distinct) <= most:
        return distinct
    tops = np.quantile(values, np.arange(1, most + 1) / most, method="lower")
    # If the highest value is common it gets a bin of its own, or it might swallow all the others.
    return np.union1d(np.minimum(tops[:-1], distinct[-2]), distinct[-1:])
