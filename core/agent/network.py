"""An agent's network: a chain of named layers, with one head for the actions and one for the value."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

LayerHook = Callable[[str, Tensor], Tensor]
"""Gets a layer's name and its output, (batch, ...), and returns what the next layer is to see."""


class Decision(NamedTuple):
    """What a network makes of a batch of inputs."""

    logits: Tensor
    """Or Q-values: (batch, actions)."""
    value: Tensor
    """(batch,). Of Q-values it is the highest, and with no critic NaN."""
    hidden: Tensor
    """The new recurrent state, (batch, hidden_size)."""


class Network(nn.Module):
    """Named layers, of which each feeds the next. It keeps nothing between calls, so threads may share it.

    Args:
        layers: In order, each with its activation function. One may be an `nn.GRUCell`.
        actor: From the last layer to the logits or Q-values. None if the last layer gives them.
        critic: From the last layer to the value, (batch, 1).
        q_values: Whether the actor gives Q-values rather than logits.

    Example:
        from torch import nn

        body = nn.Sequential(nn.Flatten(), nn.Linear(4 * 84 * 84, 8), nn.ReLU())
        network = wb.Network({"body": body}, actor=nn.Linear(8, 6), critic=nn.Linear(8, 1))
    """

    def __init__(
        self,
        layers: Mapping[str, nn.Module],
        actor: nn.Module | None = None,
        critic: nn.Module | None = None,
        q_values: bool = False,
    ) -> None:
        super().__init__()
        self.layers = nn.ModuleDict(layers)
        self.actor, self.critic, self.q_values = nn.Identity() if actor is None else actor, critic, q_values
        self.hidden_size = sum(each.hidden_size for each in layers.values() if isinstance(each, nn.GRUCell))

    def forward(
        self, inputs: Tensor, hidden: Tensor | None = None, hook: LayerHook | None = None
    ) -> Decision:
        """Decide on a batch.

        Args:
            inputs: Float (batch, channels, height, width), from 0 to 1, with the oldest frame first.
            hidden: The recurrent state, (batch, hidden_size), or (hidden_size,) for all. By default zeros.
            hook: Reads or replaces the output of each of `layers`.
        """
        state = (inputs.new_zeros(self.hidden_size) if hidden is None else hidden).expand(len(inputs), -1)
        flowing = inputs
        for name, layer in self.layers.items():
            recurrent = isinstance(layer, nn.GRUCell)
            flowing = layer(flowing.flatten(1), state) if recurrent else layer(flowing)
            flowing = hook(name, flowing) if hook else flowing
            state = flowing if recurrent else state
        logits = self.actor(flowing)
        if self.critic is not None:
            return Decision(logits, self.critic(flowing).reshape(len(inputs)), state)
        return Decision(
            logits, logits.amax(1) if self.q_values else torch.full((len(inputs),), torch.nan), state
        )

    def activations(self, inputs: Tensor, hidden: Tensor | None = None) -> dict[str, Tensor]:
        """The output of each layer by its name, (batch, ...), for the arguments of `forward`."""
        found: dict[str, Tensor] = {}
        self(inputs, hidden, found.setdefault)
        return found
