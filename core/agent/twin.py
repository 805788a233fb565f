"""The gradients of an agent's decision: autograd's, or those of two rules that change the backward pass."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from core.agent.network import Decision
from core.support.checks import as_array
from core.support.errors import WorkbenchError
from core.vcs.twin.cost import check_rule

Response = Callable[[Tensor], Decision]

_RECTIFIERS: set[Any] = {functional.relu, torch.relu, Tensor.relu, functional.elu, functional.leaky_relu}
_SQUASHES: set[Any] = {torch.tanh, Tensor.tanh, torch.sigmoid, Tensor.sigmoid, functional.hardtanh}
_LEAST_STEP = 1e-5


class AgentTwin:
    """A task's output as a function of its causes' values, (batch, causes), which need not be whole.

    Under "guided", a rectifier passes back only positive signals (Springenberg et al. 2015). Under
    "deeplift", each activation function passes back its secant to the baseline's run, which is the rule
    Rescale (Shrikumar et al. 2017). Neither reaches inside a GRU.
    """

    derailed = vanished = 0

    def __init__(
        self, task: Any, respond: Response, present: NDArray, rule: str, baseline: NDArray | None
    ) -> None:
        check_rule(rule)
        if (rule == "deeplift") != (baseline is not None):
            raise WorkbenchError("The rule 'deeplift' needs a baseline, and no other rule takes one.")
        self.task, self._respond, self._rule = task, respond, rule
        self._present = torch.tensor(present[None], dtype=torch.float32)
        self._columns = torch.tensor([cause.index for cause in task.causes])
        self._references: list[Tensor] = []
        if baseline is not None:
            with torch.no_grad(), _Activations(self._noted, _RECTIFIERS | _SQUASHES):
                respond(torch.tensor(baseline[None], dtype=torch.float32))

    def __call__(self, x: Tensor) -> Tensor:
        values = self._present.expand(len(x), -1).index_copy(1, self._columns, x.float())
        references = iter(self._references)
        changed = {
            "guided": _Activations(_guided, _RECTIFIERS),
            "deeplift": _Activations(lambda act, x: _rescaled(act, x, references), _RECTIFIERS | _SQUASHES),
        }
        with changed.get(self._rule, _Activations(_guided, set())):
            y: Tensor = self.task.output.read(self._respond(values))
        return y.to(x.dtype)

    def ram_gradients(self, values: ArrayLike | None = None) -> NDArray[np.float64]:
        """The output's slope in each cause of the system's layer, (1, layer)."""
        whole = AgentTwin(
            self.task.replace(causes=self.task.system.causes),
            self._respond,
            self._present[0].numpy(),
            self._rule,
            None,
        )
        x = self._present.double()
        x[0, self._columns] = torch.tensor(as_array(self.task.values if values is None else values, float))
        with torch.enable_grad():
            return torch.autograd.grad(whole(x.requires_grad_()).sum(), x)[0].numpy()

    def _noted(self, activate: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
        self._references.append(x)
        return activate(x)


class _Activations(TorchFunctionMode):
    """Inside it, each call of one of these activation functions goes through `rule`, on this thread alone."""

    def __init__(
        self, rule: Callable[[Callable[[Tensor], Tensor], Tensor], Tensor], functions: set[Any]
    ) -> None:
        super().__init__()
        self._rule, self._functions = rule, functions

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        options = kwargs or {}
        if func not in self._functions:
            return func(*args, **options)
        return self._rule(lambda x: func(x.clone(), *args[1:], **options), args[0])  # It may work in place.


def _guided(activate: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    y = activate(x)
    if y.requires_grad:
        y.register_hook(lambda signal: signal.clamp(min=0))
    return y


def _rescaled(activate: Callable[[Tensor], Tensor], x: Tensor, references: Iterator[Tensor]) -> Tensor:
    y, reference = activate(x), next(references)
    step = x.detach() - reference
    apart = step.abs() > _LEAST_STEP
    secant = (y.detach() - activate(reference)) / torch.where(apart, step, 1)
    return torch.where(apart, y.detach() + secant * (x - x.detach()), y)
