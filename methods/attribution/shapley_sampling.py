import math
from functools import partial
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from methods.api import Access, Attribution, Subject, method
from methods.attribution.baselines import Baseline, Donors
from methods.attribution.coalitions import CoalitionGame, Samples, mean_over_games


@method(
    "shapley_sampling",
    tradition="attribution",
    access=Access.OBSERVE | Access.INTERVENE,
    paper="Castro et al. 2009",
    claim="contribution",
)
def shapley_sampling(
    subject: Subject, *, baseline: Baseline = "play", donors: Donors = None, samples: Samples = None
) -> Attribution:
    """Restore the causes one by one in random orders, and average what each adds to the output.

        w_i = mean_b mean_order (v(S+i) - v(S)), S = the causes before i

    Each order is followed by its reverse, which cancels the error of every interaction between two causes.
    The Shapley values are exact only where the samples suffice to try every order. Put a question, it pays
    once for a coalition that several orders pass through, and is exact if it can pay for them all.
    """
    solve = partial(_along_orders if subject.claim else _along_whole_orders, subject.rng)
    return mean_over_games(subject, solve, baseline, donors, samples)


def _along_whole_orders(rng: np.random.Generator, game: CoalitionGame, runs: int) -> NDArray[np.floating]:
    """Each order pays for all its coalitions but the empty one. The sums are in float32, as in Captum."""
    count, paid = game.players, (runs - 1) // game.players
    rng.integers(2**63)  # Unused, but a seed then gives the orders that it has in every release.
    if math.factorial(count) <= paid:
        orders = np.array(list(permutations(range(count))))
    else:
        drawn = [rng.permutation(count) for _ in range(0, paid, 2)]
        orders = np.array([order[::step] for order in drawn for step in (1, -1)][: paid - paid % 2 or 1])
    empty, total = game(np.zeros((1, count))), np.zeros(count, np.float32)
    for order in orders:
        y = game(order.argsort() <= np.arange(count)[:, None])
        total[order] += np.diff(y - empty, prepend=0)
    return total / len(orders)


def _along_orders(rng: np.random.Generator, game: CoalitionGame, runs: int) -> NDArray[np.float64]:
    count = game.players
    if 2**count <= runs + 1:
        kept = game.every_coalition()
        y, others = game.once_each(kept), kept.sum(axis=1)[:, None] - kept
        chances = np.array([1 / (count * math.comb(count - 1, size)) for size in range(count)])
        return (y - y[0]) @ (np.where(kept, 1, -1) * chances[others])
    turns: list[NDArray[np.int64]] = []  # For each order, when each player joins.
    seen: set[bytes] = set()
    while len(seen) <= runs + 1:
        turns.append(count - 1 - turns[-1] if len(turns) % 2 else rng.permutation(count))
        seen.update(row.tobytes() for row in turns[-1] < np.arange(count + 1)[:, None])
    paid = len(turns) - 1
    places = np.array(turns[: paid - paid % 2 or 1])
    chains = places[:, None] < np.arange(count + 1)[:, None]
    y = game.once_each(chains.reshape(-1, count)).reshape(len(places), -1)
    return np.take_along_axis(np.diff(y), places, axis=1).mean(axis=0)
