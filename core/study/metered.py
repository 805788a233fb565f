"""The twin as a method is given it: billed, cancellable, and with no way back to the task.

A system's own twin maps a batch of values to outputs, and has its `task` and the counts `derailed` and
`vanished`. One with layers also has `ram_gradients`, and one with a picture `rollout`. One with a quicker way
than autograd's has `value_and_gradient`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import Context
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from core.support.checks import as_numbers
from core.support.errors import WorkbenchError
from core.support.progress import Progress, part

_FRAMES_PER_THREAD = 60  # In one piece of a batch: few enough to cancel promptly.
_FORWARD_SHARE = 0.2  # Of the time that a gradient takes.


class MeteredTwin:
    """A differentiable function from the causes to the output.

    A row costs one run, and `cost` with its gradient. Without one, it counts as an intervention.
    """

    def __init__(
        self,
        twin: Any,
        threads: int,
        bill: Callable[[int], Progress],
        tally: Callable[..., None],
        cost: int = 1,
        cost_of_layers: int = 1,
    ) -> None:
        self._costs = cost, cost_of_layers
        self._twin, self._bill, self._tally = twin, bill, tally
        self._piece = threads * max(1, _FRAMES_PER_THREAD // twin.task.horizon)

    def __call__(self, x: Tensor) -> Tensor:
        """The output, (batch,), for float values of shape (batch, causes), which are rounded and clipped."""
        return self._in_pieces(lambda piece: (self._twin(piece),), x)[0]

    def rollout(self, x: Tensor) -> tuple[Tensor, ...]:
        """RAM, (batch, 128), and luminance, (batch, height, 160), at the horizon."""
        return self._in_pieces(self._twin.rollout, x)

    def gradient(self, values: ArrayLike) -> NDArray[np.float64]:
        """The output's slope in each cause, at each row of `values`: (runs, causes)."""
        return self.value_and_gradient(values)[1]

    def value_and_gradient(self, values: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The output, (runs,), and what `gradient` gives, for the same price."""
        rows, twin = as_numbers(values, "The causes' values"), self._twin
        if not hasattr(type(twin), "value_and_gradient"):
            with torch.enable_grad():
                output = self(x := torch.tensor(rows, requires_grad=True))
                return output.detach().numpy(), torch.autograd.grad(output.sum(), x)[0].numpy()
        progress, found = self._bill(_count_rows(rows) * self._costs[0]), []
        with self._counting(gradients=len(rows)):
            for first in range(0, len(rows) or 1, self._piece):
                progress(first / (len(rows) or 1))
                found.append(Context().run(twin.value_and_gradient, rows[first : first + self._piece]))
        y, slopes = map(np.concatenate, zip(*found, strict=True))
        return y, slopes

    def ram_gradients(self, values: ArrayLike | None = None) -> NDArray[np.floating]:
        """The output's slope in each RAM cell before each frame, (frames, 128), at one row of values."""
        self._bill(self._costs[1])(0)
        self._tally(gradients=1)
        return Context().run(self._twin.ram_gradients, values)

    def _in_pieces(self, run: Callable[..., tuple[Tensor, ...]], x: Tensor) -> tuple[Tensor, ...]:
        """Between two pieces, forward and backward, progress is reported and the work can be cancelled."""
        progress, pieces, passes = self._bill(_count_rows(x)), x.split(self._piece), count()
        results: list[tuple[Tensor, ...]] = []

        def going_back(rows: int, _gradients: Any) -> None:
            done = next(passes) / len(pieces)
            self._bill(rows * (self._costs[0] - (done < 1)))  # A further backward pass plays them again.
            self._tally(gradients=rows, interventions=0 if done >= 1 else -rows)
            part(progress, _FORWARD_SHARE, 1)(min(done, 1))

        with self._counting(interventions=len(x)):
            for piece in pieces:
                progress(_FORWARD_SHARE * len(results) / len(pieces))
                results.append(Context().run(run, piece))  # Billed, so the ledger need not watch.
                if node := results[-1][0].grad_fn:
                    node.register_prehook(partial(going_back, len(piece)))
        return tuple(map(torch.cat, zip(*results, strict=True)))

    @contextmanager
    def _counting(self, **counts: int) -> Iterator[None]:
        twin = self._twin
        derailed, vanished = twin.derailed, twin.vanished
        yield
        self._tally(**counts, derailed=twin.derailed - derailed, vanished=twin.vanished - vanished)


def _count_rows(batch: NDArray | Tensor) -> int:
    """Or a single row would be billed as so many runs, and refused for its cost."""
    if batch.ndim != 2:
        raise WorkbenchError(f"The causes' values must have shape (batch, causes), not {tuple(batch.shape)}.")
    return len(batch)
