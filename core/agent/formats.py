"""The checkpoints of other projects: baby-a3c, Stable-Baselines3 and CleanRL.

They hold only tensors, so each network is recognised by its tensors' names. No pickled object is ever made.
"""

import io
import json
import pickle
import re
import warnings
from collections.abc import Mapping
from typing import Any
from zipfile import ZipFile

import torch
from torch import Tensor, nn

from core.agent.agent import Agent, PlayStyle
from core.agent.network import Network
from core.agent.preprocessing import Preprocessing
from core.agent.weights import MOST_MEGABYTES, Unusable, Weights, check_sizes, fill, finite

_PLUG_IN = "any other network needs a plug-in, marked with @wb.agent"
_UNKNOWN = f"it is damaged, or no checkpoint of baby-a3c, Stable-Baselines3 or CleanRL; {_PLUG_IN}"
_RUNS_CODE = "it holds more than weights, and reading that could run code; if you trust it, use a plug-in"
_EPSILON = 0.05
"""At which Mnih et al. (2015) and CleanRL evaluate a DQN, and Stable-Baselines3 ends its training."""
_WRAPPERS = re.compile(r"^(?:_orig_mod\.|module\.)+")
"""What `torch.compile` and `DistributedDataParallel` put before each tensor's name."""
_NATURE_PARTS = ("layers.conv1.0", "layers.conv2.0", "layers.conv3.0", "layers.linear.1")


def read_checkpoint(data: bytes) -> Agent:
    """Raises `Unusable`."""
    return from_weights(*_unpacked(data))


def from_weights(weights: Weights, settings: Mapping[str, Any] | None = None) -> Agent:
    check_sizes(weights)
    weights = {_WRAPPERS.sub("", name): tensor for name, tensor in weights.items()}
    if "gru.weight_ih" in weights:
        return _baby_a3c(weights)
    if "network.0.weight" in weights:
        return _cleanrl(weights)
    if any("features_extractor.cnn.0" in name for name in weights):
        return _stable_baselines(weights, settings or {})
    raise Unusable(f"its network is neither baby-a3c's nor a NatureCNN; {_PLUG_IN}")


def _unpacked(data: bytes) -> tuple[Weights, dict[str, Any]]:
    """The tensors, and the JSON that Stable-Baselines3 keeps beside them, whose pickles stay mere text."""
    try:
        settings = {}
        if "policy.pth" in (members := _members(data)):
            with ZipFile(io.BytesIO(data)) as archive:
                settings = dict(json.loads(archive.read("data"))) if "data" in members else {}
                members = _members(data := archive.read("policy.pth"))
        if any(
            name.endswith(("/constants.pkl", "/archive_format")) for name in members
        ):  # TorchScript, export.
            raise Unusable(_RUNS_CODE)
        with warnings.catch_warnings(action="ignore"):
            weights = torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
    except Unusable:
        raise
    except pickle.UnpicklingError as error:
        raise Unusable(_RUNS_CODE if re.search(r"GLOBAL \w", str(error)) else _UNKNOWN) from None
    except Exception:  # Whatever zipfile, json and torch make of damaged bytes.
        raise Unusable(_UNKNOWN) from None
    return {str(name): tensor for name, tensor in _one_network(weights).items()}, settings


def _one_network(content: Any) -> Mapping[Any, Tensor]:
    """All of a checkpoint, or the one part that is a network, beside such as settings and an optimiser."""
    parts = content.values() if isinstance(content, Mapping) else ()
    networks = [
        each
        for each in (content, *parts)
        if isinstance(each, Mapping) and each and all(isinstance(it, Tensor) for it in each.values())
    ]
    if len(networks) != 1:
        raise Unusable(f"it holds something other than the tensors of one network; {_PLUG_IN}")
    return networks[0]


def _members(data: bytes) -> list[str]:
    if not data.startswith(b"PK\3\4"):
        return []
    with ZipFile(io.BytesIO(data)) as archive:
        if sum(each.file_size for each in archive.infolist()) > MOST_MEGABYTES << 20:
            raise Unusable(f"it unpacks to over {MOST_MEGABYTES} MB")
        return archive.namelist()


def _baby_a3c(weights: Weights) -> Agent:
    with torch.device("meta"):
        layers: dict[str, nn.Module] = {
            f"conv{n}": nn.Sequential(nn.Conv2d(32 if n > 1 else 1, 32, 3, 2, 1), nn.ELU())
            for n in range(1, 5)
        }
        layers["gru"] = nn.GRUCell(800, 256)
        network = Network(layers, nn.Linear(256, _size(weights, "actor_linear.weight")), nn.Linear(256, 1))
    names = {f"layers.conv{n}.0": f"conv{n}" for n in range(1, 5)}
    fill(network, weights, names | {"layers.gru": "gru", "actor": "actor_linear", "critic": "critic_linear"})
    style = PlayStyle((2, 4), maximum=False, stack=1, noops=0, fire=False, each_life=False)
    return Agent(network, Preprocessing((80, 80), (35, 195), "stretched", "bilinear"), style)


class AtomMeans(nn.Module):
    """The Q-values of C51 (Bellemare et al. 2017): the mean of each action's distribution over returns."""

    atoms: Tensor

    def __init__(self, logits: nn.Module, atoms: Tensor) -> None:
        super().__init__()
        self.logits = logits
        self.register_buffer("atoms", atoms)

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.logits(features)
        return logits.unflatten(1, (-1, len(self.atoms))).softmax(2) @ self.atoms


def _cleanrl(weights: Weights) -> Agent:
    atoms, weights = weights.get("atoms"), {name: it for name, it in weights.items() if name != "atoms"}
    heads = (
        {"actor": "network.9"} if "network.9.weight" in weights else {"actor": "actor", "critic": "critic"}
    )
    network = _nature_cnn(weights, [f"network.{n}" for n in (0, 2, 4, 7)], heads, "critic" not in heads)
    if atoms is not None:
        outputs, atoms = _size(weights, f"{heads['actor']}.weight"), finite("atoms", atoms)
        if atoms.ndim != 1 or not len(atoms) or outputs % len(atoms):
            raise Unusable(f"its atoms, of the shape {tuple(atoms.shape)}, do not fit its {outputs} outputs")
        network.actor = AtomMeans(network.actor, atoms)
    style = PlayStyle(padding="first", epsilon=_EPSILON if network.q_values else None)
    return Agent(network, Preprocessing(resize_first=True), style)


def _stable_baselines(weights: Weights, settings: Mapping[str, Any]) -> Agent:
    if isinstance(options := settings.get("policy_kwargs"), dict):
        own_extractor = "NatureCNN" not in str(options.get("features_extractor_class", "NatureCNN"))
        if own_extractor or str(options.get("normalize_images")) == "False":
            raise Unusable(f"it has a feature extractor or a scaling of its own; {_PLUG_IN}")
    if q_values := any(name.startswith("q_net.") for name in weights):
        body, heads = "q_net.features_extractor", {"actor": "q_net.q_net.0"}
    else:
        body, heads = "pi_features_extractor", {"actor": "action_net", "critic": "value_net"}
        if f"{body}.cnn.0.weight" not in weights:  # Before version 1.7.
            body = "features_extractor"
        elif not weights[f"{body}.cnn.0.weight"].equal(
            weights.get("vf_features_extractor.cnn.0.weight", torch.ones(0))
        ):
            del heads["critic"]  # It has a body of its own.
    spare = re.compile(r"q_net_target\.|(pi_|vf_)?features_extractor\.|value_net\.")
    parts = [f"{body}.{part}" for part in ("cnn.0", "cnn.2", "cnn.4", "linear.0")]
    used = (f"{body}.", *heads.values())
    kept = {
        name: tensor for name, tensor in weights.items() if name.startswith(used) or not spare.match(name)
    }
    stack = _size(kept, f"{parts[0]}.weight", axis=1)
    epsilon = settings.get("exploration_final_eps")
    epsilon = epsilon if isinstance(epsilon, int | float) and 0 <= epsilon <= 1 else _EPSILON
    style = PlayStyle(stack=stack, epsilon=epsilon if q_values else None)
    return Agent(_nature_cnn(kept, parts, heads, q_values, stack), Preprocessing(), style)


def _nature_cnn(
    weights: Weights, parts: list[str], heads: dict[str, str], q_values: bool, stack: int = 4
) -> Network:
    """The network of Mnih et al. (2015), from the names that a file has for its four layers and its heads."""
    features = _size(weights, f"{parts[-1]}.weight")
    with torch.device("meta"):
        layers = {
            "conv1": nn.Sequential(nn.Conv2d(stack, 32, 8, 4), nn.ReLU()),
            "conv2": nn.Sequential(nn.Conv2d(32, 64, 4, 2), nn.ReLU()),
            "conv3": nn.Sequential(nn.Conv2d(64, 64, 3), nn.ReLU()),
            "linear": nn.Sequential(nn.Flatten(), nn.Linear(3136, features), nn.ReLU()),
        }
        actor = nn.Linear(features, _size(weights, f"{heads['actor']}.weight"))
        network = Network(layers, actor, nn.Linear(features, 1) if "critic" in heads else None, q_values)
    fill(network, weights, dict(zip(_NATURE_PARTS, parts, strict=True)) | heads)
    return network


def _size(weights: Weights, name: str, axis: int = 0) -> int:
    """Where the tensor is missing or has no such axis, `fill` will say so."""
    return max([*weights[name].shape[axis : axis + 1], 1]) if name in weights else 1
