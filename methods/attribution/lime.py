import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from methods.api import About, Access, Attribution, Subject, method
from methods.attribution.baselines import Baseline, Donors
from methods.attribution.coalitions import CoalitionGame, Samples, mean_over_games


@method(
    "lime",
    title="LIME",
    tradition="attribution",
    access=Access.OBSERVE | Access.INTERVENE,
    paper="Ribeiro et al. 2016",
    claim="contribution",
)
def lime(
    subject: Subject,
    *,
    baseline: Baseline = "play",
    donors: Donors = None,
    samples: Samples = None,
    kernel_width: Annotated[
        float, About("The cosine distance at which a mask stops being near.", 0.05, 100)
    ] = 0.25,
    sparsity: Annotated[
        float, About("The lasso's penalty, in standard deviations of the output.", 0, 1)
    ] = 0.01,
) -> Attribution:
    """Fit a sparse linear model to the output under random masks, trusting most those that change least.

        w = mean_b argmin_u sum_S p(S) * (v(S) - u_0 - sum(u_S))²;
        p(S) = exp(-(1-sqrt(|S|/n))² / (2*kernel_width²))

    Every size of S is equally likely, so that some masks are near. A lasso first chooses which u may differ
    from 0. Interactions are not modelled, and where there are some its limit is this fit and not the Shapley
    values: the weights need not sum to d_b. Put a question, it draws no mask twice.
    """

    def near(share: float) -> float:
        return max(math.exp(-(((1 - math.sqrt(share)) / kernel_width) ** 2) / 2), 1e-12)

    def fit_distinct(game: CoalitionGame, runs: int) -> NDArray[np.float64]:
        kept, weights = game.sample(runs, np.ones(game.players + 1))
        proximity = [near(share) for share in kept.mean(axis=1)]
        return _sparse_fit(
            kept.astype(float), game.once_each(kept) - subject.y, weights * proximity, sparsity
        )

    def fit_drawn(game: CoalitionGame, runs: int) -> NDArray[np.float64]:
        rng, count = subject.rng, game.players
        rng.integers(2**63)  # Unused, but a seed then gives the masks that it has in every release.
        kept = np.array([rng.permutation(count) < rng.integers(count + 1) for _ in range(runs)])
        proximity = [near(share) for share in kept.sum(axis=1, dtype=np.float32) / count]
        y, weights = np.array([game.from_first(kept), proximity], np.float32).astype(float)  # As in Captum.
        return _sparse_fit(kept.astype(float), y, weights, sparsity)

    return mean_over_games(subject, fit_distinct if subject.claim else fit_drawn, baseline, donors, samples)


def _sparse_fit(masks: NDArray, y: NDArray, proximity: NDArray, sparsity: float) -> NDArray[np.float64]:
    """A lasso with a fixed penalty would wipe out the whole map of an output with small units."""
    from sklearn.linear_model import lars_path

    root = np.sqrt(proximity / proximity.mean())
    masks = (masks - np.average(masks, axis=0, weights=proximity)) * root[:, None]
    y = (y - np.average(y, weights=proximity)) * root
    weights = np.zeros(masks.shape[1])
    if y.std() > 0:
        chosen = lars_path(masks, y / y.std(), alpha_min=sparsity, method="lasso")[2][:, -1] != 0
        weights[chosen] = np.linalg.lstsq(masks[:, chosen], y)[0]
    return weights
