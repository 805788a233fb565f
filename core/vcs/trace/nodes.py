"""The dynamic dependence graph of one frame, as arrays, and the forward and backward passes over it.

A node is a value: the first are what the places held as the frame began, and each later one was
defined by an instruction. Its links lead to the earlier nodes that it came from, so the nodes are in
topological order and one pass is enough. See Agrawal and Horgan (1990), "Dynamic program slicing".
"""

import numpy as np
from numba import int64

from core.support.jit import Record, entry, inline, noinline
from core.vcs.hardware.intrinsics import trailing_zeros
from core.vcs.hardware.machine import BOARD, MAX_CARTRIDGE_RAM
from core.vcs.trace.places import CARTRIDGE, NOWHERE

KINDS = ("value", "address", "timing", "branch")
VALUE, ADDRESS, TIMING, BRANCH = range(4)
"""The kinds of link, from the most direct to the least. A path is of the kind of its least direct link."""

MOST_LINKS = 10
MOST_REGIONS = 256
NO_NODE = -1

NODE = np.dtype(
    [
        ("row", "i4"),  # Of the instruction that made it.
        ("place", "i4"),  # The memory or TIA register that it went into, or NOWHERE.
        ("links", "i2"),
        ("parent", "i4", MOST_LINKS),
        ("kind", "i1", MOST_LINKS),
    ],
    align=True,
)

# What is kept from one instruction to the next while the graph is built.
BUILDER = np.dtype(
    [
        ("count", "i8"),  # Of nodes.
        ("row", "i8"),
        ("places", "i8"),
        ("place_of", "i4", MAX_CARTRIDGE_RAM),  # Each cell of the cartridge's RAM.
        ("last_def", "i4", CARTRIDGE + MAX_CARTRIDGE_RAM),  # The node that last defined each place.
        ("clamped", "i1", 128),
        ("board", BOARD),
        ("first_cells", "i2", 2),  # As the instruction at hand left them.
        ("keypad", "?"),
        ("tia", "i2", 64),  # The bytes last written.
        ("spent", "i1", 5),  # Motion registers that are zero, and that an HMOVE has already accounted for.
        # A stack of regions: calls, and branches whose paths have not reconverged. Entry 0 is neither.
        ("depth", "i8"),
        ("predicate", "i4", MOST_REGIONS),
        ("until", "i4", MOST_REGIONS),
    ],
    align=True,
)


@inline
def new_node(builder: Record, nodes: np.ndarray) -> int:
    node = builder.count
    builder.count += 1
    nodes[node].row, nodes[node].place, nodes[node].links = builder.row, NOWHERE, 0
    return node


@noinline
def new_result(builder: Record, nodes: np.ndarray) -> int:
    """A node that is also control dependent on the predicate that led to its instruction."""
    node = new_node(builder, nodes)
    link(nodes, node, builder.predicate[builder.depth], BRANCH)
    return node


@noinline
def link(nodes: np.ndarray, node: int, parent: int, kind: int) -> None:
    if parent != NO_NODE:
        child = nodes[node]
        child.parent[child.links], child.kind[child.links] = parent, kind
        child.links += 1


@entry
def forward_pass(nodes: np.ndarray, sources: np.ndarray) -> None:
    """Hand sets of bits, (nodes, words), on from each node to those that came from it."""
    for index in range(CARTRIDGE, len(nodes)):
        node = nodes[index]
        for each in range(node.links):
            for word in range(sources.shape[1]):
                sources[index, word] |= sources[node.parent[each], word]


@entry
def backward_pass(nodes: np.ndarray, targets: np.ndarray, least_direct: int) -> None:
    """Hand sets of bits, (nodes, words), back from each node to its parents, along links up to a kind."""
    for index in range(len(nodes) - 1, CARTRIDGE - 1, -1):
        node = nodes[index]
        for each in range(node.links):
            if node.kind[each] <= least_direct:
                for word in range(targets.shape[1]):
                    targets[node.parent[each], word] |= targets[index, word]


@entry
def backward_pass_by_kind(nodes: np.ndarray, targets: np.ndarray) -> None:
    """Hand sets of bits back along all links, with a set for each kind of path: (nodes, kinds, words)."""
    for index in range(len(nodes) - 1, CARTRIDGE - 1, -1):
        node = nodes[index]
        for kind in range(targets.shape[1]):
            for word in range(targets.shape[2]):
                bits = targets[index, kind, word]
                for each in range(node.links if bits else 0):
                    targets[node.parent[each], max(kind, node.kind[each]), word] |= bits


@entry
def scatter(members: np.ndarray, columns: np.ndarray, bits: np.ndarray, table: np.ndarray) -> None:
    """For each i, and each row in the set `members[i]`, add `bits[i]` to `table[row, columns[i]]`."""
    for index in range(len(members)):
        for group in range(members.shape[1]):
            rows = int64(members[index, group])
            while rows:
                cell = table[64 * group + trailing_zeros(rows), columns[index]]
                for word in range(bits.shape[1]):
                    cell[word] |= bits[index, word]
                rows &= rows - 1
