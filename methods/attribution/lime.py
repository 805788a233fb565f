import math
from functools import partial
from typing import Annotated, Any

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

    if subject.claim:
        return mean_over_games(subject, fit_distinct, baseline, donors, samples)

    import torch
    from captum.attr import Lime

    from methods.attribution._captum import attribute

    def draw(everyone: torch.Tensor, **_: Any) -> torch.Tensor:
        players = everyone.shape[1]
        return torch.from_numpy(subject.rng.permutation(players)[None] < subject.rng.integers(players + 1))

    def proximity(_everyone: torch.Tensor, kept: torch.Tensor, _mask: torch.Tensor, **_: Any) -> float:
        return near(kept.numpy().sum(dtype=np.float32) / kept.numel())

    def solve(game: CoalitionGame, runs: int) -> NDArray[np.float64]:
        algorithm = partial(
            Lime, interpretable_model=_Surrogate(sparsity), similarity_func=proximity, perturb_func=draw
        )
        return attribute(algorithm, game, subject.rng, n_samples=runs, return_input_shape=False)

    return mean_over_games(subject, solve, baseline, donors, samples)


class _Surrogate:
    """Captum's own lasso has a fixed penalty, which wipes out the whole map of an output with small units."""

    def __init__(self, sparsity: float) -> None:
        self._sparsity = sparsity

    def fit(self, samples: Any) -> None:
        masks, y, proximity = (tensor.numpy().astype(float) for tensor in samples.dataset.tensors)
        self._weights = _sparse_fit(masks, y, proximity, self._sparsity)

    def representation(self) -> NDArray[np.float64]:
        return self._weights


def _sparse_fit(masks: NDArray, y: NDArray, proximity: NDArray, sparsity: float) -> NDArray[np.float64]:
    from sklearn.linear_model import lars_path

    root = np.sqrt(proximity / proximity.mean())
    masks = (masks - np.average(masks, axis=0, weights=proximity)) * root[:, None]
    y = (y - np.average(y, weights=proximity)) * root
    weights = np.zeros(masks.shape[1])
    if y.std() > 0:
        chosen = lars_path(masks, y / y.std(), alpha_min=sparsity, method="lasso")[2][:, -1] != 0
        weights[chosen] = np.linalg.lstsq(masks[:, chosen], y)[0]
    return weights
