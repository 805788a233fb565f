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
        self._generator = torch.Generator().manual_seed(int(rng.integers(2**63)))

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        own = {"generator": self._generator} if func in _DRAWS else {}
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
        explainer.from_interp_rep_transform = lambda coalition, _everyone, **_: coalition.float()
    if isinstance(explainer, KernelShap):  # The others are given their draws.
        _confine(explainer, randomness)
    weights = explainer.attribute(everyone, baselines=0, perturbations_per_eval=batch, **options)
    return np.asarray(weights, float).ravel()


def _confine(explainer: Any, randomness: PrivateRandomness) -> None:
    """Only the steps that draw take place in the mode, since it slows every call to torch."""
    sample, fit = explainer.perturb_func, explainer.interpretable_model.fit

    def sample_privately(*arguments: Any, **options: Any) -> Iterator[torch.Tensor]:
        samples = sample(*arguments, **options)
        while True:
            with randomness:
                coalition = next(samples)
            yield coalition

    def fit_privately(samples: Any) -> None:
        with randomness:
            fit(samples)

    explainer.perturb_func, explainer.interpretable_model.fit = sample_privately, fit_privately
