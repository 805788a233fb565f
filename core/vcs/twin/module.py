"""The console as a torch module."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.autograd.function import once_differentiable

from core.study.task import Outcomes
from core.vcs.console.actions import Action
from core.vcs.console.controls import FIRST, Controls, with_control
from core.vcs.study.causes import GameCause
from core.vcs.study.task import GameTask
from core.vcs.twin.buttons import actions_of, buttons_of
from core.vcs.twin.derivatives import Derivatives
from core.vcs.twin.points import Points
from core.vcs.twin.tape import Floats


class Twin(torch.nn.Module):
    """A task's output as a function of its causes, with gradients through the game's own instructions.

    The forward pass is a batch of re-runs, so it is exact. The backward pass gives the secant
    (f(x + 1) - f(x - 1)) / 2 in every cause. The rule "exact" measures it by re-runs, for any output. The
    others estimate it in one traced run; where `ChangedPixels` is 0 they give the size of the screen's
    derivative.

    Args:
        task: Its causes are the columns of every batch.
        rule: "secant", "exact", "content" (through stored values alone), "guided" (gated where values
            merge) or "deeplift" (secants towards `baseline`).
        baseline: For "deeplift" alone: a value for each cause, (causes,).
        threads: How many share a batch; by default, one for each core.

    Attributes:
        task: As given.
        rule: As given.
        runs: How many runs have been asked for.
        derailed: How many of them derailed.
        vanished: How many of them lost the output's object.

    Example:
        twin = wb.Twin(wb.Task(console, [0] * 4, wb.ObjectX("BL")))
        x = twin.values.requires_grad_()
        twin(x).backward()
        x.grad[0, 49]  # Pixels that the ball moves for each unit of cell 49.
    """

    def __init__(
        self,
        task: GameTask,
        rule: str = "secant",
        baseline: ArrayLike | None = None,
        threads: int | None = None,
    ) -> None:
        super().__init__()
        self._derivatives = Derivatives(task, rule, _plain(baseline), threads)
        self.task, self.rule = task, rule
        self.runs = self.derailed = self.vanished = 0

    @property
    def values(self) -> Tensor:
        """The task's own values of its causes, as a new batch of one, (1, causes): `wb.Twin(task).values`."""
        return torch.tensor(self.task.values[None], dtype=torch.get_default_dtype())

    @property
    def buttons(self) -> Tensor:
        """The task's own actions, as a new batch of one, (1, frames, 5): up, down, left, right and fire.

        Example:
            twin = wb.Twin(task)
            buttons = twin.buttons.requires_grad_()
            twin(twin.values, buttons).backward()  # `buttons.grad` is pressed minus released.
        """
        return torch.tensor(buttons_of([self.task.actions]), dtype=torch.get_default_dtype())

    def actions(self, buttons: Tensor) -> list[int]:
        """The action of each frame for one row of buttons, (1, frames, 5), to play on a console.

        Example:
            twin = wb.Twin(task)
            twin.actions(twin.buttons)  # The task's own.
        """
        pressed = self._derivatives.points([self.task.values], _plain(buttons)).buttons[0]
        chosen = zip(self.task.actions, actions_of(pressed).tolist(), strict=True)
        words = (with_control(word, FIRST, action) for word, action in chosen)
        return [word if isinstance(word, Controls) else Action(word) for word in words]

    def forward(self, x: Tensor, buttons: Tensor | None = None) -> Tensor:
        """The task's output for each row of values. Call the twin itself, as with any torch module.

        Args:
            x: The causes' values, (batch, causes), which are rounded and clipped.
            buttons: Replaces the task's actions, (batch, frames, 5). One above 0.5 is pressed.

        Returns:
            (batch,), differentiable in `x` and `buttons`.

        Example:
            twin = wb.Twin(task)
            y = twin(twin.values.repeat(3, 1))  # (3,)
        """
        return _Output.apply(self, x, buttons)

    def rollout(self, x: Tensor, buttons: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The machine at the horizon, for a loss of your own. The arguments are as for `forward`.

        Returns:
            RAM, (batch, 128), and the screen's luminance, (batch, height, 160). Both are differentiable.

        Example:
            twin = wb.Twin(task)
            x = twin.values.requires_grad_()
            ram, screen = twin.rollout(x)
            screen[0, :, :80].mean().backward()
        """
        return _Rollout.apply(self, x, buttons)

    def value_and_gradient(self, values: ArrayLike) -> tuple[Floats, Floats]:
        """What a forward and a backward pass give, in less time, since a traced run can do for both.

        Args:
            values: (batch, causes), which are rounded and clipped.

        Returns:
            The output, (batch,), and its gradient, (batch, causes), as numpy arrays.

        Example:
            y, slopes = wb.Twin(task).value_and_gradient([task.values])
        """
        outcomes, gradients = self._derivatives.with_gradients(self._derivatives.points(values))
        self.runs += len(gradients)
        return self._counted(outcomes), gradients

    def screen_derivative(
        self, cause: GameCause | Action | int | str, values: ArrayLike | None = None, frame: int | None = None
    ) -> Floats:
        """How the screen at the horizon changes with one cause: a jvp.

        Args:
            cause: One of the task's causes, or its RAM index. An `Action` such as RIGHT means its button.
            values: Where the derivative is taken, (causes,); by default at the task's own values.
            frame: For a button, the one frame in which it is pressed; by default all.

        Returns:
            d(luminance)/d(cause), a numpy array (height, 160).

        Example:
            image = wb.Twin(wb.Task(console, [0] * 4)).screen_derivative(49)  # The ball's two sides.
        """
        image = self._derivatives.screen_derivative(cause, _plain(values), frame)
        self.runs += 1
        return image

    def ram_gradients(self, values: ArrayLike | None = None) -> Floats:
        """The output's gradient in the RAM before each frame. The rule "deeplift" has none.

        Args:
            values: Where the gradient is taken, (causes,); by default at the task's own values.

        Returns:
            A numpy array (frames, 128).

        Example:
            wb.Twin(task).ram_gradients()[-1]  # The cells that act in the last frame.
        """
        gradients = self._derivatives.ram_gradients(_plain(values))
        self.runs += 1
        return gradients

    def extra_repr(self) -> str:
        return f"{self.task} Rule: {self.rule}."

    def _counted(self, outcomes: Outcomes) -> Floats:
        self.derailed += int(outcomes.derailed.sum())
        self.vanished += int(outcomes.vanished.sum())
        return outcomes.y

    def _begin(self, context: Any, x: Tensor, buttons: Tensor | None) -> Points:
        context.derivatives, context.inputs = self._derivatives, (x, buttons)
        context.points = self._derivatives.points(_plain(x), _plain(buttons))
        self.runs += len(context.points.values)
        return context.points


class _Output(torch.autograd.Function):
    """Forward is a batch of plain re-runs. Backward plays them afresh, so no tape is kept between."""

    @staticmethod
    def forward(context: Any, twin: Twin, x: Tensor, buttons: Tensor | None) -> Tensor:
        context.y = twin._counted(twin._derivatives.outcomes(twin._begin(context, x, buttons)))
        return _like(x, context.y)

    @staticmethod
    @once_differentiable
    def backward(context: Any, weights: Tensor) -> tuple[Tensor | None, ...]:
        wanted = context.needs_input_grad[1:]
        gradients = context.derivatives.output_gradients(context.points, context.y, wanted)
        weighted = [None if each is None else (each.T * _plain(weights)).T for each in gradients]
        return _returned(context, weighted)


class _Rollout(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, twin: Twin, x: Tensor, buttons: Tensor | None) -> tuple[Tensor, Tensor]:
        ram, screens, derailed = twin._derivatives.rollouts(twin._begin(context, x, buttons))
        twin.derailed += int(derailed.sum())
        return _like(x, ram), _like(x, screens)

    @staticmethod
    @once_differentiable
    def backward(context: Any, ram: Tensor, screens: Tensor) -> tuple[Tensor | None, ...]:
        wanted, of_screens = context.needs_input_grad[1:], _plain(screens) if screens.any() else None
        gradients = context.derivatives.rollout_gradients(context.points, _plain(ram), of_screens, wanted)
        return _returned(context, gradients)


def _plain(numbers: Any) -> Any:
    return numbers.detach().double().numpy(force=True) if isinstance(numbers, Tensor) else numbers


def _like(x: Any, numbers: np.ndarray) -> Tensor:
    if isinstance(x, Tensor) and x.is_floating_point():
        return torch.from_numpy(numbers).to(x.device, torch.promote_types(x.dtype, torch.float32), copy=True)
    return torch.tensor(numbers, dtype=torch.get_default_dtype())


def _returned(context: Any, gradients: Sequence[Floats | None]) -> tuple[Tensor | None, ...]:
    pairs = zip(context.inputs, gradients, strict=True)
    return None, *(None if gradient is None else _like(given, gradient) for given, gradient in pairs)
