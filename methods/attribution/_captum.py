"""Captum, fitted to a `Subject`. It takes seconds to import, so a method imports this only when it runs."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from captum.attr import KernelShap, Lime
from numpy.typing import ArrayLike, NDArray
from torch.overrides import TorchFunctionMode

from methods.attribution.coalitions import CoalitionGame

_DRAWS: set[Any] = {torch.multinomial, torch.normal, torch.randn, torch.Tensor.random_}
_DRAWS |= {torch.nn.init.kaiming_uniform_, torch.nn.init.uniform_}  # KernelSHAP's fit ends in a new layer.
_SERIAL_ELEMENTS = 32_000
"""On larger tensors torch starts threads of its own, which compete with the re-runs."""


class PrivateRandomness(TorchFunctionMode):
    """Captum draws from torch's global generator. Inside this context it draws from one seeded by `rng`.

    The mode holds for one thread only, so methods can run side by side, and the user's draws are unchanged.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        super().__init__()
        self.generator = torch.Generator().manual_seed(int(rng.integers(2**63)))

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        own = {"generator": self.generator} if func in _DRAWS else {}
        return func(*args, **(kwargs or {}) | own)


def as_input(values: ArrayLike) -> torch.Tensor:
    return torch.tensor(np.asarray(values, float), requires_grad=True)


def attribute(
    algorithm: Callable[..., Any], game: CoalitionGame, rng: np.random.Generator, **options: Any
) -> NDArray:
    """Run one of Captum's perturbation algorithms, with the players as features that are 1 or 0."""
    origin: list[float] = []

    def forward(kept: torch.Tensor) -> torch.Tensor:
        y = game(kept.numpy())
        # Captum works in float32, where a large offset would drown small effects.
        origin[:] = origin or y[:1]
        return torch.from_numpy(y - origin[0])

    everyone, batch = torch.ones(1, game.players), max(1, _SERIAL_ELEMENTS // game.players)
    explainer, randomness = algorithm(forward), PrivateRandomness(rng)
    if isinstance(explainer, Lime):  # A coalition is its own input, which Captum would work out at length.
        explainer.from_interp_rep_transform = lambda coalition, _everyone, **_: coalition
    if isinstance(explainer, KernelShap):  # The others are given their draws.
        _confine(explainer, randomness)
    weights = explainer.attribute(everyone, baselines=0, perturbations_per_eval=batch, **options)
    return np.asarray(weights, float).ravel()


def _confine(explainer: Any, randomness: PrivateRandomness) -> None:
    """Captum's own draws and weights, with fewer calls to torch, and outside the mode, which slows each."""
    fit, generator = explainer.interpretable_model.fit, randomness.generator

    def draw(everyone: torch.Tensor, num_select_distribution: Any, **_: Any) -> Iterator[torch.Tensor]:
        yield from (everyone > 0, everyone < 0)
        while True:
            size = int(torch.multinomial(num_select_distribution.probs, 1, True, generator=generator))
            lots = torch.randn(everyone.shape, generator=generator).numpy()
            yield torch.from_numpy(lots > np.sort(lots)[0, -size - 1])

    def weight(_everyone: torch.Tensor, _input: torch.Tensor, coalition: torch.Tensor, **_: Any) -> float:
        return 1.0 if 0 < np.count_nonzero(kept := coalition.numpy()) < kept.size else explainer.inf_weight

    def fit_privately(samples: Any) -> None:
        with randomness:
            fit([samples.dataset.tensors])  # Its loader would take them apart and stack them again.

    explainer.perturb_func, explainer.similarity_func = draw, weight
    explainer.interpretable_model.fit = fit_privately
