from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from methods.api import Access, Attribution, Subject, method
from methods.attribution.baselines import Baseline, Donors
from methods.attribution.coalitions import CoalitionGame, Samples, mean_over_games

_WEIGHT_OF_THE_ENDS = 1e6


@method(
    "kernel_shap",
    title="KernelSHAP",
    tradition="attribution",
    access=Access.OBSERVE | Access.INTERVENE,
    paper="Lundberg & Lee 2017",
    claim="contribution",
)
def kernel_shap(
    subject: Subject, *, baseline: Baseline = "play", donors: Donors = None, samples: Samples = None
) -> Attribution:
    """Estimate Shapley values by regression on coalitions drawn from the Shapley kernel.

        w = mean_b argmin_u sum_S (v(S) - f(b) - sum(u_S))², P(|S|=k) ~ 1/(k*(n-k))

    The weights are held to sum to mean_b d_b. With few samples, idle causes get some of it. Put a question,
    it draws no coalition twice, and pairs each with its complement.
    """

    def solve(game: CoalitionGame, runs: int) -> NDArray[np.float64]:
        if game.players == 1:  # There is no coalition to draw between none and all.
            return subject.y - game([[0]])
        if subject.claim:
            return _regress(game, runs)
        return _regress_as_captum(game, runs, int(subject.rng.integers(2**63)))

    return mean_over_games(subject, solve, baseline, donors, samples)


def _regress_as_captum(game: CoalitionGame, runs: int, seed: int) -> NDArray[np.float64]:
    """With its draws and its precision. A large weight on the whole and the empty coalition holds the sum."""
    from sklearn.linear_model import LinearRegression

    kept = _draws(game.players, runs, seed)
    weights = np.where(kept.all(axis=1) | ~kept.any(axis=1), _WEIGHT_OF_THE_ENDS, 1)
    data = (each.astype(np.float32) for each in (kept, game.from_first(kept), weights))
    return LinearRegression().fit(*data).coef_


@lru_cache(4)
def _draws(players: int, runs: int, seed: int) -> NDArray[np.bool_]:
    """(runs, players), from the whole and the empty coalition on. Each output of a state has the same."""
    import torch

    generator, sizes = torch.Generator().manual_seed(seed), torch.arange(players, dtype=torch.float)
    mass = torch.where(sizes > 0, torch.tensor(players - 1) / (sizes * (players - sizes)), 0)
    chances, kept = mass / mass.sum(), np.zeros((runs, players), bool)
    kept[0] = True
    for row in kept[2:]:
        size = int(torch.multinomial(chances, 1, True, generator=generator))
        lots = torch.randn(players, generator=generator).numpy()
        row[:] = lots > np.sort(lots)[-size - 1]
    return kept


def _regress(game: CoalitionGame, runs: int) -> NDArray[np.float64]:
    """Each player gets an equal part of the gap, and the fit moves weight among them, so the sum holds."""
    count, sizes = game.players, np.arange(1, game.players)
    kept, weights = game.sample(runs, np.pad(1 / (sizes * (count - sizes)), 1), paired=True)
    y = game.once_each(kept)
    gap, share, root = y[1] - y[0], kept.mean(axis=1), np.sqrt(weights)
    design = (kept - share[:, None]) * root[:, None]
    return gap / count + np.linalg.lstsq(design, (y - y[0] - gap * share) * root, rcond=1e-10)[0]
