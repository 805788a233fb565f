"""The clean run and its corrupted partners, which patching methods compare."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from core.study.causes import UNSET, as_rows
from core.study.layers import Activations
from core.study.task import Outcomes
from methods.api import About, Subject
from methods.budget import TOO_SMALL, affordable

Donors = Annotated[int | None, About("Moments of play to corrupt with. As many as the budget suits.", 1, 256)]
Lag = Annotated[
    int | None, About("Frames between cuts, of which there are up to 8. Half the horizon, up to 4.", 1)
]
MOST_DONORS = 8
_TRIES_PER_DONOR = 4
_MOST_CUTS = 8


@dataclass(frozen=True)
class Pairs:
    """The task's own run, and runs from the same state whose causes all come from a moment of play."""

    y: float
    clean: NDArray[np.int16]
    """(layers, causes)."""
    corrupted: NDArray[np.int16]
    """(pairs, layers, causes)."""
    gaps: NDArray[np.float64]
    """The clean output minus each corrupted one; not 0, unless any output was allowed."""

    def __len__(self) -> int:
        return len(self.gaps)

    def __getitem__(self, chosen: slice | NDArray) -> "Pairs":
        return Pairs(self.y, self.clean, self.corrupted[chosen], self.gaps[chosen])

    @property
    def differing(self) -> NDArray[np.bool_]:
        """(pairs, layers, causes): where a patch would change anything."""
        return self.corrupted != self.clean

    @property
    def outputs(self) -> NDArray[np.float64]:
        """Of the corrupted runs."""
        return self.y - self.gaps

    @property
    def baseline(self) -> str:
        return f"{len(self)} moments of recorded play that change the output"

    def normalise(self, recovered: NDArray) -> NDArray[np.float64]:
        """The mean of `recovered / gap` over pairs, weighted by gap so that a small one cannot blow up."""
        return np.tensordot(np.sign(self.gaps), recovered, 1) / abs(self.gaps).sum()

    def errors(self, runs: Activations | Outcomes) -> NDArray[np.float64]:
        """How far each pair's run ends from the clean output. A broken run is as far off as its partner."""
        return np.where(runs.derailed | runs.vanished, abs(self.gaps), abs(runs.y - self.y))


def corrupt(subject: Subject, count: int) -> Pairs:
    """Up to `count` pairs. Moments that leave the output alone or break the run are passed over."""
    tries = min(_TRIES_PER_DONOR * count, max(count, subject.runs_left() // 10))
    starts = np.vstack([np.full(len(subject.causes), UNSET), subject.donors(tries)])
    runs = subject.forward(starts)
    usable = np.flatnonzero((runs.y != subject.y) & ~runs.derailed)[:count]
    if not len(usable):
        subject.warn(f"None of {tries} moments of recorded play gave another output to compare with.")
    return Pairs(subject.y, runs.layers[0], runs.layers[usable], subject.y - runs.y[usable])


def donor_count(subject: Subject, runs_per_cause: float) -> int:
    """As many as the budget suits, if each takes so many runs for every cause that differs in it."""
    if subject.baseline is not None:
        return 1
    return affordable(subject.runs_left(), runs_per_cause * typically_differing(subject), MOST_DONORS)


def partners(subject: Subject, count: int, *, any_output: bool = False) -> Pairs:
    """The pairs that a circuit is sought in: the question's one baseline, or else up to `count` donors.

    With `any_output`, those that leave the output alone count too, and their gap is 0.
    """
    nothing = np.full((1, subject.horizon + 1, len(subject.causes)), UNSET, np.int16)
    if subject.runs_left() < 2:
        subject.warn(TOO_SMALL)
        return used(subject, Pairs(subject.y, nothing[0], nothing[:0], np.zeros(0)))
    count = 1 if subject.baseline is not None else min(count, subject.runs_left() - 1)
    if subject.baseline is None and not any_output:
        return used(subject, corrupt(subject, count))
    runs = subject.forward(np.vstack([nothing[0, 0], subject.donors(count)]))
    usable = 1 + np.flatnonzero((((runs.y != subject.y) | any_output) & ~runs.derailed)[1:])
    if not len(usable):
        subject.warn("The corrupted run derails or ends as the clean one does, so there is nothing to trace.")
    return used(subject, Pairs(subject.y, runs.layers[0], runs.layers[usable], subject.y - runs.y[usable]))


def used(subject: Subject, pairs: Pairs) -> Pairs:
    """Note these pairs as the ones that the explanation compares with."""
    subject.baselines = pairs.corrupted[:, 0] if pairs else None
    return pairs


def edge_cuts(subject: Subject, lag: int | None) -> tuple[int, ...]:
    """The cuts of a circuit of edges: a question's own, or else one every `lag` frames."""
    if subject.claim == "circuit" and lag is None:
        return subject.cuts
    lag = subject.checked_lag(lag or usual_lag(subject))
    return tuple(range(0, max(subject.horizon, lag + 1), lag))[:_MOST_CUTS]


def frames_after(subject: Subject, cut: int) -> int:
    """What a run from this cut to the output is billed."""
    return max(subject.horizon - cut, 1)


def shortlist(subject: Subject, promise: NDArray, frames: int, to_come: Sequence[int]) -> NDArray[np.intp]:
    """Which experiments of so many `frames` to make: all, or with a warning those of most `promise`.

    `to_come` holds the frames that each later step will want. In want, all steps get equal shares.
    """
    left = subject.runs_left(1)
    room = max(left - sum(to_come), left // (len(to_come) + 1)) // frames
    if len(promise) <= room:
        return np.arange(len(promise))
    subject.warn(TOO_SMALL)
    return np.lexsort((subject.rng.random(len(promise)), -promise))[:room]


def one_each(subject: Subject, cells: NDArray, values: NDArray) -> NDArray[np.int64]:
    """Rows, (cells, causes), that each set one of `cells` to its entry in `values`."""
    rows = np.full((len(cells), len(subject.causes)), UNSET)
    rows[np.arange(len(cells)), cells] = values
    return rows


def usual_lag(subject: Subject) -> int:
    """Games spread their work over two or four frames, so after one most cells have only kept a value."""
    return min(4, max(1, subject.horizon // 2))


def typically_differing(subject: Subject) -> int:
    """How many causes differ between the task and a moment of play, which decides what a donor costs."""
    moments = subject.recordings().moments(subject.causes)
    return max(1, round(np.count_nonzero(moments != as_rows(subject.causes, subject.values)) / len(moments)))
