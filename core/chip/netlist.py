"""A chip's transistors, names and geometry."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.support.checks import whole_number
from core.support.errors import WorkbenchError, unknown_name

LAYERS = (
    "metal",
    "switched diffusion",
    "input diode",
    "grounded diffusion",
    "powered diffusion",
    "polysilicon",
)
CLOCK = "clk0"
BUS = (*(f"ab{bit}" for bit in range(16)), *(f"db{bit}" for bit in range(8)), "rw", "sync")
_REGISTERS = {"A": ("a",), "X": ("x",), "Y": ("y",), "SP": ("s",), "PC": ("pcl", "pch")}
"""By the debugger's name of each, its buses, lowest first."""

Node = int | str
"""A node's number, or one of its names."""


class DiePolygon(NamedTuple):
    """A piece of a node, in one of `LAYERS`. `points` is (corners, 2): x, and y upwards."""

    node: int
    layer: int
    points: NDArray[np.int32]


@dataclass(frozen=True, eq=False, repr=False)
class Netlist:
    """Transistors, which join nodes. Netlists with the same wiring are equal.

    Attributes:
        title: What it is, such as "6502".
        gates: Each transistor's gate node, (transistors,).
        channels: The two nodes that it joins while its gate is high, (transistors, 2).
        pulled_up: Whether each node has a pull-up, (nodes,).
        names: The published names of nodes. "vss" is ground, "vcc" the supply and "clk0" the clock.
        inputs: The names of the pins that are driven from outside.
        outputs: The names of the other pins.
        boxes: Where each transistor lies, (transistors, 4): least x, most x, least y, most y.
        polygons: The nodes' shapes, as `DiePolygon`s.
        decode_lines: The nodes that decode instructions, in the die's order.
        credit: Its authors and terms, to show wherever it is shown. Empty for one of ours.

    Example:
        adder = wb.demo_netlist("adder")
        adder.name_of(adder.gates[0]), adder.search("carry")
    """

    title: str
    gates: NDArray[np.intp]
    channels: NDArray[np.intp]
    pulled_up: NDArray[np.bool_]
    names: Mapping[str, int]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    boxes: NDArray[np.int32]
    polygons: tuple[DiePolygon, ...]
    decode_lines: tuple[int, ...] = ()
    credit: str = ""

    def __repr__(self) -> str:
        return f"<Netlist {self.title}: {len(self.gates):,} transistors>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Netlist) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def digest(self) -> str:
        """A SHA-256 of all but its geometry."""
        wiring = self.gates.tolist(), self.channels.tolist(), self.pulled_up.tolist()
        return hashlib.sha256(
            repr((wiring, dict(self.names), self.inputs, self.outputs)).encode()
        ).hexdigest()

    @property
    def size(self) -> int:
        """One more than the highest node's number."""
        return len(self.pulled_up)

    @property
    def rails(self) -> tuple[int, int]:
        """Ground and the supply."""
        return self.names["vss"], self.names["vcc"]

    @cached_property
    def gate_nodes(self) -> NDArray[np.intp]:
        """Every node but a rail that is some transistor's gate, in order."""
        return np.setdiff1d(self.gates, self.rails)

    @cached_property
    def observable(self) -> NDArray[np.intp]:
        """The gate nodes and the pins, in order. Others' levels may depend on the order of evaluation."""
        return np.union1d(self.gate_nodes, [self.names[pin] for pin in self.inputs + self.outputs])

    @cached_property
    def _names_by_node(self) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        for name, node in self.names.items():
            found.setdefault(node, []).append(name)
        return found

    @cached_property
    def buses(self) -> dict[str, tuple[int, ...]]:
        """The nodes of names numbered from 0 with no gap, lowest first: "ab" has those of ab0 to ab15."""
        numbered: dict[str, set[str]] = {}
        for name in self.names:
            numbered.setdefault(name.rstrip("0123456789"), set()).add(name)
        found = {
            stem: tuple(self.names[name] for name in in_order)
            for stem, names in numbered.items()
            if len(names) > 1 and names == set(in_order := [f"{stem}{bit}" for bit in range(len(names))])
        }
        for register, parts in _REGISTERS.items():
            if self.decode_lines and found.keys() >= set(parts):  # Only a CPU has registers.
                found[register] = tuple(node for part in parts for node in found[part])
        return found

    def names_of(self, node: int) -> list[str]:
        """All of a node's published names, of which it may have none: `netlist.names_of(558)`."""
        return list(self._names_by_node.get(node, ()))

    def name_of(self, node: int) -> str:
        """The first of them, or "": `netlist.name_of(558)`."""
        return next(iter(self.names_of(node)), "")

    def node(self, node: Node) -> int:
        """The number of a node that is given by name or number: `netlist.node("clk0")`."""
        if not isinstance(node, str):
            return whole_number(node, "A node's number", 0, self.size - 1)
        if node not in self.names:
            raise unknown_name("node", node, self.names)
        return self.names[node]

    def bits(self, name: Node) -> list[int]:
        """The nodes of a register or a bus, lowest bit first, or one node: `netlist.bits("ab")`."""
        if not isinstance(name, str) or name in self.names:
            return [self.node(name)]
        if name in self.buses:
            return list(self.buses[name])
        if {f"{name}0", f"{name}1"} <= self.names.keys():
            raise WorkbenchError(f"Some bits of {name!r} have no node; name one that has, such as '{name}0'.")
        raise unknown_name("node or bus", name, [*self.names, *self.buses])

    def transistor(self, number: int) -> int:
        """A transistor's number, checked: `netlist.transistor(3)`."""
        return whole_number(number, "A transistor's number", 0, len(self.gates) - 1)

    def search(self, text: str) -> dict[str, int]:
        """The names with this text in any case, best first, and their nodes: `netlist.search("alu")`."""
        text = text.strip().casefold()
        found = [name for name in self.names if text in name.casefold()]
        found.sort(key=lambda name: (not name.casefold().startswith(text), len(name), name))
        return {name: self.names[name] for name in found}
