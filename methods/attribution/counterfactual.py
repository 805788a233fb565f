from collections.abc import Callable, Sequence
from itertools import combinations, islice
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.study.causes import Cause
from core.study.recordings import Recordings, cached_fit
from methods.api import About, Access, CauseSet, Extra, Subject, method
from methods.attribution.baselines import Baseline, baselines
from methods.attribution.sets import SetSearch
from methods.budget import affordable, lifted
from methods.extras import names, number

Miss = Callable[[NDArray[np.float64]], NDArray[np.float64]]
"""How far each of some outputs falls short of the goal."""

_DONORS, _SEARCHES = 32, 8
_ANY_CHANGE = 1e-9


@method(
    "counterfactual",
    tradition="attribution",
    access=Access.OBSERVE | Access.INTERVENE,
    paper="Wachter et al. 2017",
    version=2,
    claim="minimal_set",
)
def counterfactual(
    subject: Subject,
    *,
    baseline: Baseline = "play",
    donors: Annotated[int | None, About("Moments of play to look for changes in.", 1, 1000)] = None,
    change: Annotated[
        float | None,
        About("With no target, how far the output must move; by default half as far as a donor moves it.", 0),
    ] = None,
    locked: Annotated[Sequence[int], About("RAM cells that must stay as they are.", 0, 127)] = (),
    target: Annotated[float | None, About("The output to reach; by default any that is far enough.")] = None,
    tolerance: Annotated[float, About("How far from the target the output may end.", 0)] = 0.0,
) -> CauseSet:
    """Find the nearest values of the causes at which the output reaches a target.

        x' = argmin_a sum_i |a_i - x_i| / MAD_i, such that |f(a) - target| <= tolerance;
        w_i = [x'_i != x_i] * |f(x') - y| / count(x' != x)

    MAD is the median absolute deviation in play, at least 1, and just 1 with a named baseline. With no target
    the output must move by `change`. A direct search from the baselines takes the place of Wachter's gradient
    descent, so x' may be a local optimum; the extras give it. A run that breaks reaches nothing. Under a
    question's baseline a cause has only two values, so the distance is the number changed, and w is 0 or 1.
    """
    free = np.array([cause.node not in locked for cause in subject.causes])

    def miss(y: NDArray[np.float64]) -> NDArray[np.float64]:
        if target is None:
            return (max(change or 0, _ANY_CHANGE) - abs(y - subject.y)).clip(0)
        return (abs(y - target) - tolerance).clip(0)

    if subject.baseline is not None:
        return _fewest_changes(subject, SetSearch(subject, "flip", free, lambda y: miss(y) == 0))
    if not miss(np.array([subject.y])).any():
        subject.why_empty = "The map is empty: the output is at its target already."
        return CauseSet(np.zeros(len(free)), goal="flip")

    donors = donors or affordable(subject.runs_left(), 4, most=lifted(subject, _DONORS))
    rows, words = baselines(subject, baseline, donors)
    starts = np.where(free, rows, subject.values)
    search = _Search(
        subject,
        miss,
        _deviations(subject.recordings(), subject.causes) if baseline == "play" else np.ones(len(free)),
    )
    moved = abs(search.outputs(starts) - subject.y)
    if change is None and (moved > 0).any():
        change = float(np.median(moved[moved > 0])) / 2
    found = search.nearest(starts)
    if found is None:
        if (rows != subject.values).any():  # Otherwise the baselines have said why.
            subject.why_empty = "The map is empty: no change that was tried takes the output to its goal."
        return CauseSet(np.zeros(len(free)), goal="flip", baseline=words)

    point, start = found
    changed, effect = point.values != subject.values, abs(point.y - subject.y)
    subject.baselines = np.where(changed, point.values, start)[
        None
    ]  # Against this, the set flips the output.
    cells = names(subject.causes, np.flatnonzero(changed))
    extras = {
        "new values": Extra("bars", point.values[changed].astype(float), "cause", "value", names=cells),
        "change of the output": number(effect),
        "distance": number(point.distance),
    }
    return CauseSet(changed * effect / changed.sum(), goal="flip", baseline=words, extras=extras)


def _fewest_changes(subject: Subject, search: SetSearch) -> CauseSet:
    """Try sets from the smallest up. If no single cause will do, pruning first finds one to fall back on."""
    alone = np.eye(len(subject.causes), dtype=bool)[search.candidates]
    for size in range(1, len(alone) + 1):
        if size == 2 and search.best is None:
            search.prune(1)
        if size >= search.size or not subject.runs_left():
            break
        chosen = list(islice(combinations(subject.rng.permutation(len(alone)), size), subject.runs_left()))
        search.outputs(alone[np.array(chosen)].any(axis=1))
    return search.answer()


@cached_fit
def _deviations(recordings: Recordings, causes: tuple[Cause, ...]) -> NDArray[np.float64]:
    """Most cells hold one value most of the time, so the least deviation is taken to be one step."""
    play = recordings.moments(causes)
    return np.median(abs(play - np.median(play, axis=0)), axis=0).clip(1)


class _Point(NamedTuple):
    miss: float
    distance: float
    y: float
    values: NDArray[np.int64]

    @property
    def loss(self) -> tuple[float, float]:
        """Wachter's, once the weight of the miss has been raised as far as it can go."""
        return self.miss, self.distance


class _Search:
    def __init__(self, subject: Subject, miss: Miss, deviations: NDArray[np.float64]) -> None:
        self._subject, self._miss, self._deviations, self._own = subject, miss, deviations, subject.values
        self._known: dict[bytes, float] = {}

    def outputs(self, rows: NDArray[np.int64]) -> NDArray[np.float64]:
        """NaN where the run broke, or the budget did not cover it. No row is paid for twice."""
        subject, keys = self._subject, [row.tobytes() for row in rows]
        new = {key: index for index, key in enumerate(keys) if key not in self._known}
        if len(new) > subject.runs_left() and self._known:
            subject.warn("Too few runs to finish the search, so a smaller change may exist.")
        if paid := list(new.values())[: subject.runs_left() if self._known else None]:
            y, derailed, vanished = subject.outcomes(np.where(rows[paid] == self._own, -1, rows[paid]))
            self._known.update(zip(new, np.where(derailed | vanished, np.nan, y), strict=False))
        return np.array([self._known.get(key, np.nan) for key in keys])

    def nearest(self, starts: NDArray[np.int64]) -> tuple[_Point, NDArray[np.int64]] | None:
        """The nearest point that reaches the goal, and the start that led to it."""
        found: list[tuple[_Point, NDArray[np.int64]]] = []
        for start in self._ranked(starts)[:_SEARCHES]:
            # A cause that falls short at the baseline's value may do it alone by going further.
            points = [start, *self._ranked(self._each_alone(start.values))]
            moving = [point for point in points if point.y != self._subject.y]
            found += [(self._descend(point), start.values) for point in moving[:_SEARCHES]]
        return min((each for each in found if not each[0].miss), key=lambda each: each[0].loss, default=None)

    def _descend(self, point: _Point) -> _Point:
        """Take back whole changes while that helps, then move each value by powers of two, and repeat."""
        while True:
            before = point
            point = self._better(point, self._taken_back(point.values))
            if point is before:
                for cause in np.flatnonzero(point.values != self._own):
                    point = self._better(point, self._stepped(point.values, cause))
            if point is before:
                return point

    def _each_alone(self, values: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.where(np.eye(len(values), dtype=bool)[values != self._own], values, self._own)

    def _taken_back(self, values: NDArray[np.int64]) -> NDArray[np.int64]:
        """Without each change; and with only the first few, when ranked by how much each is missed."""
        alone = np.eye(len(values), dtype=bool)[values != self._own]
        without = np.where(alone, self._own, values)
        missed = np.nan_to_num(abs(self.outputs(without) - self.outputs(values[None])), nan=np.inf)
        leads = alone[np.argsort(-missed, kind="stable")].cumsum(axis=0) > 0
        return np.vstack([without, np.where(leads, values, self._own)])

    def _stepped(self, values: NDArray[np.int64], cause: np.intp) -> NDArray[np.int64]:
        highest = self._subject.causes[cause].size - 1
        steps = 2 ** np.arange(highest.bit_length())
        tried = np.unique((values[cause] + np.concatenate([-steps, steps])).clip(0, highest))
        return np.where(np.arange(len(values)) == cause, tried[:, None], values)

    def _better(self, point: _Point, rows: NDArray[np.int64]) -> _Point:
        return min([point, *self._ranked(rows)[:1]], key=lambda each: each.loss)

    def _ranked(self, rows: NDArray[np.int64]) -> list[_Point]:
        rows = rows[(rows != self._own).any(axis=1)]  # To take everything back would end the search.
        y, distances = self.outputs(rows), (abs(rows - self._own) / self._deviations).sum(axis=1)
        misses = self._miss(y)
        order = np.lexsort((distances, misses))
        order = order[~np.isnan(y[order])]
        return list(map(_Point, *(each[order].tolist() for each in (misses, distances, y)), rows[order]))
