"""The networks that other projects save, rebuilt from their tensors' names."""

from collections.abc import Mapping

from torch import Tensor, nn

from core.agent.agent import Agent, PlayStyle
from core.agent.network import Network
from core.agent.preprocessing import Preprocessing


def baby_a3c(weights: Mapping[str, Tensor]) -> Agent:
    layers: dict[str, nn.Module] = {
        f"conv{n}": nn.Sequential(nn.Conv2d(32 if n > 1 else 1, 32, 3, 2, 1), nn.ELU()) for n in range(1, 5)
    }
    layers["gru"] = nn.GRUCell(800, 256)
    network = Network(layers, nn.Linear(256, len(weights["actor_linear.bias"])), nn.Linear(256, 1))
    names = {f"layers.conv{n}.0": f"conv{n}" for n in range(1, 5)}
    names |= {"layers.gru": "gru", "actor": "actor_linear", "critic": "critic_linear"}
    parts = (key.rpartition(".") for key in network.state_dict())
    network.load_state_dict({f"{ours}.{part}": weights[f"{names[ours]}.{part}"] for ours, _, part in parts})
    style = PlayStyle((2, 4), maximum=False, stack=1, noops=0, fire=False, each_life=False)
    return Agent(network, Preprocessing((80, 80), (35, 195), "stretched", "bilinear"), style)
