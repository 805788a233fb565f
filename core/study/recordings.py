"""Recordings of a system's ordinary activity, which tell what values its causes really take."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from threading import Condition, Lock
from typing import Any, Literal
from weakref import ref

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from core.support.spare_memory import register_release

Split = Literal["methods", "held-out"]

EPISODES = 10
STRIDE = 7
"""An output is read at every seventh step. An odd stride meets every phase of a game that flickers."""


class Recordings(ABC):
    """`EPISODES` episodes of equal length, each with a seed of its own."""

    ages: NDArray[np.int64]
    """(episodes, steps): how many steps had passed since the last reset."""

    @abstractmethod
    def of(self, causes: Sequence[Any]) -> NDArray[np.integer]:
        """The causes' values before each step, (episodes, steps, causes)."""

    def moments(self, causes: Sequence[Any]) -> NDArray[np.integer]:
        """The same with the episodes run together, (moments, causes)."""
        return self.of(causes).reshape(-1, len(causes))

    def donors(self, causes: Sequence[Any]) -> NDArray[np.integer]:
        """What each of those moments puts in place of the causes, (moments, causes): as a rule, its own."""
        return self.moments(causes)

    def counts(self, causes: Sequence[Any], values: int) -> NDArray[np.int64]:
        """How many of the donors give each cause each of so many values, (causes, values)."""
        return _counts(self, tuple(causes), values).copy()


def cached_fit(fit: Callable[..., Any]) -> Callable[..., Any]:
    """Keep the latest fits to recordings, which are the first argument, but not the recordings themselves.

    A chip's are large, and each set of lesions has its own. The keyword `progress` is no part of the key.
    """
    kept = cached(LRUCache(8), key=lambda play, *settings, **_: (ref(play), *settings), lock=Lock())(fit)
    register_release(kept.cache_clear)
    return kept


@cached_fit
def _counts(play: Recordings, causes: tuple[Any, ...], values: int) -> NDArray[np.int64]:
    """A truth over play asks for the same at each of its moments."""
    columns = np.ascontiguousarray(play.donors(causes).T)
    return np.array([np.bincount(column, minlength=values) for column in columns])


def cached_work(most: int) -> Callable[..., Any]:
    """Like `lru_cache`, for long work whose keyword `progress` is no part of the key.

    A thread waits for work that another has begun, and takes it up if that one is cancelled.
    """

    def decorate(work: Callable[..., Any]) -> Any:
        kept = cached(LRUCache(most), key=lambda *arguments, progress: arguments, condition=Condition())(work)
        register_release(kept.cache_clear)
        return kept

    return decorate
