"""Captum, fitted to a `Subject`. It takes seconds to import, so a method imports this only when it runs."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch.overrides import TorchFunctionMode

_DRAWS: set[Any] = {torch.normal, torch.randn}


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
