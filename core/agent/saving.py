"""An agent as one safetensors file: the weights, and JSON with its layers, preprocessing and style."""

import json
from dataclasses import asdict, dataclass
from typing import Any

import safetensors.torch
import torch
from torch import nn

from core.agent.agent import Agent, PlayStyle
from core.agent.network import Network
from core.agent.preprocessing import Preprocessing
from core.agent.weights import Unusable, fill
from core.support.checks import as_path, briefly
from core.support.errors import WorkbenchError
from core.support.files import PathLike, write_atomically

_KEY = "vcs_workbench_agent"
_ARGUMENTS: dict[type[nn.Module], tuple[str, ...]] = {
    nn.Conv2d: ("in_channels", "out_channels", "kernel_size", "stride", "padding", "groups", "bias"),
    nn.Linear: ("in_features", "out_features", "bias"),
    nn.GRUCell: ("input_size", "hidden_size", "bias"),
    nn.MaxPool2d: ("kernel_size", "stride", "padding"),
    nn.AvgPool2d: ("kernel_size", "stride", "padding"),
    nn.Flatten: (),
    nn.Identity: (),
    nn.ReLU: (),
    nn.ELU: (),
    nn.Tanh: (),
    nn.Sigmoid: (),
}
_KINDS = {kind.__name__: kind for kind in _ARGUMENTS}
_MOST_MODULES, _MOST_CHANNELS, _MOST_PADDING = 100, 1024, 8

Blueprint = dict[str, Any] | list[dict[str, Any]]
"""A module's `kind` and its arguments, or a list of such for an `nn.Sequential`."""


@dataclass(frozen=True)
class _AgentDescription:
    layers: list[tuple[str, Blueprint]]
    actor: Blueprint
    critic: Blueprint | None
    q_values: bool
    preprocessing: Preprocessing
    style: PlayStyle
    game: str
    actions: tuple[int, ...]


def save_agent(agent: Agent, path: PathLike) -> None:
    """Write an agent as a safetensors file, from which `load_agent` has all that it needs.

    Args:
        agent: Its layers may be Conv2d, Linear, GRUCell, MaxPool2d, AvgPool2d, Flatten, ReLU, ELU, Tanh and
            Sigmoid, alone or in an `nn.Sequential`.
        path: By convention it ends in ".safetensors".

    Example:
        wb.save_agent(wb.load_agent("rally"), "mine.safetensors")
    """
    network = agent.network
    description = _AgentDescription(
        [(name, _blueprint(layer)) for name, layer in network.layers.items()],
        _blueprint(network.actor),
        None if network.critic is None else _blueprint(network.critic),
        network.q_values,
        agent.preprocessing,
        agent.style,
        agent.game,
        agent.actions,
    )
    weights = {
        name: each.clone(memory_format=torch.contiguous_format) for name, each in network.state_dict().items()
    }
    data = safetensors.torch.save(weights, {_KEY: json.dumps(asdict(description))})
    try:
        read_safetensors(data)
    except Unusable as reason:
        raise WorkbenchError(f"The agent {agent.name} could not be read again, since {reason}.") from None
    write_atomically(as_path(path), data)


def is_safetensors(data: bytes) -> bool:
    return data[8:9] == b"{" and int.from_bytes(data[:8], "little") < 1 << 32


def read_safetensors(data: bytes) -> Agent | dict[str, torch.Tensor]:
    """The agent, or just the tensors if `save_agent` did not write them. Raises `Unusable`."""
    try:
        weights = safetensors.torch.load(data)
        header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    except (safetensors.SafetensorError, ValueError, KeyError):
        raise Unusable("it is damaged or cut short") from None
    if (text := (header.get("__metadata__") or {}).get(_KEY)) is None:
        return weights
    # Only where it is used: if Qt is loaded while pydantic is half imported, pydantic's later imports fail.
    from pydantic import TypeAdapter, ValidationError

    try:
        given = TypeAdapter(_AgentDescription).validate_json(text)
        if text.count('"kind"') > _MOST_MODULES:
            raise Unusable(f"it has over {_MOST_MODULES} layers")
        with torch.device("meta"):
            layers = {name: _built(each) for name, each in given.layers}
            critic = None if given.critic is None else _built(given.critic)
            network = Network(layers, _built(given.actor), critic, given.q_values)
        fill(network, weights)
        return Agent(network, given.preprocessing, given.style, given.game, given.actions)
    except ValidationError as error:
        first = error.errors()[0]
        raise Unusable(
            f"its description is wrong at {'.'.join(map(str, first['loc'])) or 'the top'}"
        ) from None
    except (TypeError, ValueError, KeyError, RuntimeError, ArithmeticError):
        raise Unusable("it describes a layer that cannot be made") from None


def _blueprint(module: nn.Module) -> Blueprint:
    def described(part: nn.Module) -> dict[str, Any]:
        if type(part) in _ARGUMENTS:
            given = {name: getattr(part, name) for name in _ARGUMENTS[type(part)]}
            if "bias" in given:
                given["bias"] = given["bias"] is not None and given["bias"] is not False
            plain = type(part)(**given, **({"device": "meta"} if "bias" in given else {}))
            if _settings(plain) == _settings(part):
                return {"kind": type(part).__name__, **given}
        raise WorkbenchError(f"The layer {briefly(part)} cannot be saved; keep this agent as a plug-in.")

    return list(map(described, module)) if type(module) is nn.Sequential else described(module)


def _settings(module: nn.Module) -> dict[str, Any]:
    names = getattr(module, "__constants__", ())
    return {name: getattr(module, name) for name in names if name != "inplace"}


def _built(blueprint: Blueprint) -> nn.Module:
    if isinstance(blueprint, list):
        return nn.Sequential(*map(_built, blueprint))
    kind = _KINDS[blueprint["kind"]]
    given = {name: blueprint[name] for name in _ARGUMENTS[kind]}
    # A few weights could otherwise ask for any amount of memory.
    padding = torch.tensor(0 if isinstance(each := given.get("padding", 0), str) else each, device="cpu")
    if given.get("out_channels", 0) > _MOST_CHANNELS or padding.max() > _MOST_PADDING:
        raise Unusable(f"a layer has over {_MOST_CHANNELS:,} channels, or a padding over {_MOST_PADDING}")
    return kind(**{name: tuple(value) if isinstance(value, list) else value for name, value in given.items()})
