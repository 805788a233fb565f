"""The game that masking methods play: some causes keep their values, and the rest take a baseline's."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.study.coalitions import members_of
from core.study.task import Outcomes
from methods.api import About, Attribution, Subject, WorkbenchError
from methods.attribution.baselines import baselines, warn_if_few
from methods.budget import affordable, lifted

Samples = Annotated[int | None, About("Re-runs in all; by default 512 and 16 more for each cause.", 2, 10**7)]

_MOST_DONORS, _MOST_EVER = 4, 256
_RUNS_PER_PLAYER = 4  # Below this, a further baseline costs more in noise than it brings.
_FEWEST_RUNS_PER_PLAYER = 3
_VALUES_AT_ONCE = 1 << 20


class CoalitionGame:
    """The players are the causes that differ from the baseline, since no other can matter.

    Where they are more than `most_players`, neighbours play as one and share their weight.
    """

    def __init__(self, subject: Subject, baseline: NDArray[np.int64], most_players: int) -> None:
        self._subject, self._baseline = subject, baseline
        self._differing = np.flatnonzero(baseline != subject.values)
        self.players = min(len(self._differing), max(most_players, 1))
        self._player_of = np.arange(len(self._differing)) * self.players // max(len(self._differing), 1)
        if self.players < len(self._differing):
            subject.warn("Too few runs to try each cause by itself, so neighbours share their weight.")

    def __call__(self, kept: ArrayLike) -> NDArray[np.float64]:
        """The output for each row of `kept`, (runs, players)."""
        return self.outcomes(kept).y

    def outcomes(self, kept: ArrayLike) -> Outcomes:
        absent = np.asarray(kept)[:, self._player_of] == 0
        rows = np.full((len(absent), len(self._baseline)), -1)
        rows[:, self._differing] = np.where(absent, self._baseline[self._differing], -1)
        return self._subject.outcomes(rows)

    def from_first(self, kept: NDArray[np.bool_]) -> NDArray[np.float64]:
        """Like a call, less the first row's output. In float32, a large offset would drown small effects."""
        size = max(1, _VALUES_AT_ONCE // len(self._baseline))
        y = np.concatenate([self(kept[first : first + size]) for first in range(0, len(kept), size)])
        return y - y[0]

    def once_each(self, kept: NDArray[np.bool_]) -> NDArray[np.float64]:
        """Like a call, but it pays once for a coalition that recurs, and not at all for the whole."""
        distinct, place = np.unique(kept, axis=0, return_inverse=True)
        y, partial = np.full(len(distinct), self._subject.y), ~distinct.all(axis=1)
        y[partial] = self(distinct[partial])
        return y[place]

    def every_coalition(self) -> NDArray[np.bool_]:
        """(2**players, players), from the empty one to the whole."""
        return members_of(self.players)

    def sample(
        self, runs: int, mass: NDArray[np.float64], *, paired: bool = False
    ) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
        """As many different coalitions as the runs pay for, the empty and the whole first, and their weights.

        A size is drawn in proportion to its `mass`, (players + 1,), which the coalitions of that size then
        share. `paired` follows each with its complement.
        """
        rng, count = self._subject.rng, self.players
        if 2**count <= runs + 1:
            kept = np.roll(self.every_coalition(), 1, axis=0)
            kept[:2] = ~kept[:2]
        else:
            found = dict.fromkeys(np.full(count, end).tobytes() for end in (False, True))
            while len(found) <= runs:
                sizes = rng.choice(count + 1, runs, p=mass / mass.sum())
                drawn = rng.permuted(np.arange(count) < sizes[:, None], axis=1)
                drawn = np.hstack([drawn, ~drawn]).reshape(-1, count) if paired else drawn
                found |= dict.fromkeys(row.tobytes() for row in drawn)
            wanted = runs + 1 - (paired and runs % 2 == 0)
            kept = np.frombuffer(b"".join(found), bool).reshape(-1, count)[:wanted]
        sizes = kept.sum(axis=1)
        return kept, mass[sizes] / np.bincount(sizes)[sizes]

    def to_causes(self, weights: ArrayLike) -> NDArray[np.float64]:
        """The players' weights, as a map over all causes."""
        shares = np.asarray(weights, float) / np.bincount(self._player_of)
        values = np.zeros(len(self._baseline))
        values[self._differing] = shares[self._player_of]
        return values


def mean_over_games(
    subject: Subject,
    solve: Callable[[CoalitionGame, int], ArrayLike],
    baseline: str | Sequence[int],
    donors: int | None,
    samples: int | None,
) -> Attribution:
    """Average the players' weights, `solve(game, runs)`, over baselines that share the samples."""
    runs = run_count(subject, samples)
    most_changes = math.inf if donors else runs / _RUNS_PER_PLAYER
    rows, words = baselines(
        subject, baseline, donors or min(lifted(subject, _MOST_DONORS), _MOST_EVER), most_changes
    )
    total = np.zeros(len(subject.causes))
    for row, share in zip(rows, shares(subject, rows, runs), strict=True):
        game = CoalitionGame(subject, row, most_players=share // 2)
        if game.players:
            warn_if_few(subject, share, _FEWEST_RUNS_PER_PLAYER * game.players, "samples")
            total += game.to_causes(solve(game, max(share, 1 if subject.claim else 2)))
    return Attribution(total / len(rows), kind="contribution", baseline=words)


def run_count(subject: Subject, samples: int | None) -> int:
    """The number asked for, or one that grows with the causes as far as the budget allows."""
    if samples is None:
        samples = affordable(subject.runs_left(), 1, most=lifted(subject, 512 + 16 * len(subject.causes)))
    elif samples > subject.runs_left():
        raise WorkbenchError(f"The budget allows {subject.runs_left():,} samples, not {samples:,}.")
    subject.expect(samples)
    return samples


def shares(subject: Subject, rows: NDArray[np.int64], runs: int) -> list[int]:
    """The runs, divided among the baselines by the number of causes in which each differs."""
    changes = np.count_nonzero(rows != subject.values, axis=1)
    return (runs * changes // max(changes.sum(), 1)).tolist()
