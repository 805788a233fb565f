"""Putting a file's tensors into a network, with a reason for whatever does not fit."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

MOST_MEGABYTES = 256
Weights = Mapping[str, Tensor]


class Unusable(Exception):
    """Why a file is no agent, as a clause: "it is empty"."""


def check_sizes(weights: Weights) -> None:
    """A tensor may repeat one stored number any number of times."""
    if sum(tensor.numel() for tensor in weights.values()) * 4 > MOST_MEGABYTES << 20:
        raise Unusable(f"its weights take over {MOST_MEGABYTES} MB")


def finite(name: str, tensor: Tensor) -> Tensor:
    """A copy in 32-bit floats."""
    dense = tensor.layout == torch.strided and not tensor.is_meta
    if not (dense and tensor.is_floating_point() and tensor.float().isfinite().all()):
        raise Unusable(f"its tensor {name!r} does not hold finite real numbers")
    return tensor.detach().float().clone(memory_format=torch.contiguous_format)


def fill(network: nn.Module, weights: Weights, names: Mapping[str, str] | None = None) -> None:
    """Give a network that was made on the "meta" device its weights.

    `names` has the file's name for each module of the network, where they differ.
    """
    found, unused = {}, dict(weights)
    for ours, blank in network.state_dict().items():
        module, _, part = ours.rpartition(".")
        name = f"{names[module]}.{part}" if names else ours
        if (tensor := unused.pop(name, None)) is None:
            raise Unusable(f"it has no tensor {name!r}")
        if tensor.shape != blank.shape:
            raise Unusable(
                f"its tensor {name!r} has the shape {tuple(tensor.shape)}, not {tuple(blank.shape)}"
            )
        found[ours] = finite(name, tensor)
    if unused:
        raise Unusable(f"it has a tensor that its network has no place for, {next(iter(unused))!r}")
    network.load_state_dict(found, assign=True)
