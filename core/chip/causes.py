"""What can be set on a chip, and what can be read."""

from dataclasses import dataclass, field
from functools import lru_cache

from core.chip.kernels.records import MOST_NODES
from core.chip.netlist import Netlist, Node
from core.study.causes import Cause
from core.study.system import Output

NODE, TRANSISTOR = "node", "transistor"


@dataclass(frozen=True, order=True, repr=False)
class ChipCause(Cause):
    """A node's level, or whether a transistor conducts.

    Setting it to what it is does nothing. Setting it to the opposite *flips* it: it is held there for that
    half-cycle, and then released. A clamp holds it to the end, so a transistor clamped at 0 is stuck off.
    """

    name: str = field(default="", compare=False)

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


def node_cause(netlist: Netlist, node: Node) -> ChipCause:
    number = netlist.node(node)
    return ChipCause(NODE, number, name=netlist.name_of(number))


def transistor_cause(netlist: Netlist, number: int) -> ChipCause:
    return ChipCause(TRANSISTOR, netlist.transistor(number))


@lru_cache(8)
def observable_causes(netlist: Netlist) -> tuple[ChipCause, ...]:
    return tuple(node_cause(netlist, node) for node in netlist.observable)
