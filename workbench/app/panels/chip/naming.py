"""What the window calls a netlist's nodes, buses and transistors."""

import re

from core.chip.netlist import Netlist
from widgets.chip.shapes import DiePart

_UNNAMED = re.compile(r"(?:node )?([0-9]{1,9})")
_TRANSISTOR = re.compile(r"(?:t|transistor ?)([0-9]{1,9})")
_MOST_BITS = 32


def node_name(netlist: Netlist, node: int) -> str:
    return netlist.name_of(node) or f"node {node}"


def nodes_named(netlist: Netlist, name: str) -> list[int]:
    """Those of a bus, lowest bit first, or one node, which may be given as "node 17"."""
    unnamed = _UNNAMED.fullmatch(name)
    return netlist.bits(int(unnamed[1]) if unnamed else name)[:_MOST_BITS]


def buses_among(netlist: Netlist, names: tuple[str, ...]) -> list[str]:
    """The names, with each whole bus in place of its bits."""
    stems = {name: name.rstrip("0123456789") for name in names}
    whole = {stem for stem in netlist.buses if {f"{stem}0", f"{stem}1"} <= {*names}}
    return list(dict.fromkeys(stem if stem in whole else name for name, stem in stems.items()))


def search(netlist: Netlist, text: str) -> dict[str, DiePart]:
    """Transistors and nodes by number, and then buses and nodes by name. A bus stands for its lowest bit."""
    text, found = text.strip().casefold(), {}
    if (number := _TRANSISTOR.fullmatch(text)) and int(number[1]) < len(netlist.gates):
        found[f"transistor {int(number[1])}"] = DiePart(int(number[1]), True)
    if (number := _UNNAMED.fullmatch(text)) and int(number[1]) < netlist.size:
        found[node_name(netlist, int(number[1]))] = DiePart(int(number[1]))
    names, meant = tuple(netlist.search(text)), [bus for bus in netlist.buses if bus.casefold() == text]
    listed = (*meant, *buses_among(netlist, names), *names)
    return found | {name: DiePart(netlist.bits(name)[0]) for name in listed}


def describe(netlist: Netlist, part: DiePart) -> str:
    if not part.is_transistor:
        return " ".join([f"Node {part.number}", *netlist.names_of(part.number)])
    gate, one, other = (
        node_name(netlist, node) for node in (netlist.gates[part.number], *netlist.channels[part.number])
    )
    return f"Transistor {part.number}: {gate} joins {one} and {other}"
