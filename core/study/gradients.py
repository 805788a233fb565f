"""The twin, as a method is given it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.study.parameters import About

if TYPE_CHECKING:
    from torch import Tensor

Rule = Annotated[
    Literal["secant", "content"],
    About("Secant gradients pass through branches, indexing and timing; content ones follow values alone."),
]
"""The `rule` parameter of a gradient method."""


class MeteredTwin:
    """A differentiable function from the causes' values to the output. Each row costs one run."""

    def __init__(self, twin: Any, spend: Callable[[int], Any], count: Callable[[int, int], None]) -> None:
        self._twin, self._spend, self._count = twin, spend, count

    def __call__(self, x: "Tensor") -> "Tensor":
        """The output, (batch,), for float values of shape (batch, causes), which are rounded and clipped."""
        self._spend(len(x))
        return self._twin(x)

    def rollout(self, x: "Tensor") -> tuple["Tensor", "Tensor"]:
        """RAM, (batch, 128), and luminance, (batch, height, 160), at the horizon."""
        self._spend(len(x))
        return self._twin.rollout(x)

    def gradient(self, values: ArrayLike) -> NDArray[np.float64]:
        """The output's slope in each cause, at each row of `values`: (runs, causes)."""
        import torch

        x = torch.tensor(np.asarray(values, float), requires_grad=True)
        return torch.autograd.grad(self(x).sum(), x)[0].numpy()
