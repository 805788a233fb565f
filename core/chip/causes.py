"""What can be set on a chip, and what can be read."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from core.chip.kernels.records import MOST_NODES
from core.chip.netlist import Netlist, Node
from core.study.causes import Cause
from core.study.system import Output

NODE, TRANSISTOR = "node", "transistor"
_PLACE_UNIT = 250
"""In the die's units. An electrode's usual reach of 2 is then the 500 of Jonas and Kording."""


@dataclass(frozen=True, order=True, repr=False)
class ChipCause(Cause):
    """A node's level, or whether a transistor conducts.

    Setting it to what it is does nothing. Setting it to the opposite *flips* it: it is held there for that
    half-cycle, and then released. A clamp holds it to the end, so a transistor clamped at 0 is stuck off.
    """

    name: str = field(default="", compare=False)
    place: tuple[float, ...] = field(default=(), compare=False)
    """Where on the die an electrode hears it: x and y."""

    @property
    def size(self) -> int:
        return 2

    @property
    def site(self) -> int:
        return self.index + MOST_NODES * (self.kind == TRANSISTOR)

    def __str__(self) -> str:
        place = self.name or f"{self.kind} {self.index}"
        return f"{place} at half-cycle {self.frame}" if self.frame else place


@dataclass(frozen=True)
class NodeValue(Output):
    """The number on some nodes, lowest bit first: a register, a bus, or one node."""

    name: str
    bits: tuple[ChipCause, ...]

    @property
    def cause(self) -> ChipCause | None:
        return self.bits[0] if len(self.bits) == 1 else None

    def __str__(self) -> str:
        return f"the {'level' if self.cause else 'value'} of {self.name}"


@dataclass(frozen=True)
class BeamLuminance(Output):
    """The grey level, 0 to 255, of the pixel that the beam has just drawn. Off the screen it is 0."""

    def __str__(self) -> str:
        return "the luminance of the latest pixel"


def node_cause(netlist: Netlist, node: Node) -> ChipCause:
    number = netlist.node(node)
    return ChipCause(NODE, number, name=netlist.name_of(number), place=_node_places(netlist)[number])


def transistor_cause(netlist: Netlist, number: int) -> ChipCause:
    number = netlist.transistor(number)
    return ChipCause(TRANSISTOR, number, place=tuple(_centres(netlist)[number].tolist()))


@lru_cache(8)
def _centres(netlist: Netlist) -> NDArray[np.float64]:
    return netlist.boxes.reshape(-1, 2, 2).mean(axis=2) / _PLACE_UNIT


@lru_cache(8)
def _node_places(netlist: Netlist) -> list[tuple[float, ...]]:
    """Amid the transistors that each switches, or if there are none, amid those that drive it."""
    driven = ~np.isin(netlist.channels, netlist.gates)
    nodes = np.append(netlist.gates, netlist.channels[driven])
    centres = np.concatenate([_centres(netlist), _centres(netlist)[np.nonzero(driven)[0]]])
    sums = np.zeros((netlist.size, 2))
    np.add.at(sums, nodes, centres)
    return list(map(tuple, (sums / np.bincount(nodes, minlength=netlist.size).clip(1)[:, None]).tolist()))


@lru_cache(8)
def observable_causes(netlist: Netlist) -> tuple[ChipCause, ...]:
    return tuple(node_cause(netlist, node) for node in netlist.observable)
