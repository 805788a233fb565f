"""Timing on a machine whose speed wanders."""

from collections.abc import Callable
from statistics import median
from time import process_time

from core.vcs.rerun.scratch import forget_segments
from core.vcs.twin.checkpoints import forget_checkpoints
from methods.attribution.kernel_shap import _draws

Work = Callable[[], object]
Clock = Callable[[], float]


def forget_work() -> None:
    """Or else what has been done before would seem to cost next to nothing.

    Unlike `release_spare_memory`, it keeps scratch space and recorded play, which are not being timed.
    """
    forget_segments()
    forget_checkpoints()
    _draws.cache_clear()


def seconds(work: Work, clock: Clock = process_time) -> float:
    forget_work()
    began = clock()
    work()
    return clock() - began


def milliseconds(work: Work, times: int = 1) -> float:
    """The mean CPU time of doing it so many times."""
    return 1000 * sum(seconds(work) for _ in range(times)) / times


def time_ratio(slow: Work, fast: Work, turns: int, clock: Clock = process_time) -> float:
    """How many times as long `slow` takes: the median of several turns, so that both meet the same load."""
    return median(seconds(slow, clock) / seconds(fast, clock) for _ in range(turns))
