"""What the netlist itself says: which node acts on which, and what each one means."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from core.chip.netlist import Netlist


def gate_edges(netlist: Netlist) -> NDArray[np.intp]:
    """Each distinct pair of a gate and a node on its channel, (edges, 2), without rails and self-loops."""
    return _distinct(netlist, np.column_stack([netlist.gates.repeat(2), netlist.channels.ravel()]))


def channel_pairs(netlist: Netlist) -> NDArray[np.intp]:
    """Each distinct pair of nodes that a channel joins, lower number first, (pairs, 2), without rails."""
    return _distinct(netlist, np.sort(netlist.channels))


def _distinct(netlist: Netlist, pairs: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.unique(pairs[~np.isin(pairs, netlist.rails).any(axis=1) & (pairs[:, 0] != pairs[:, 1])], axis=0)


def wiring(netlist: Netlist, nodes: Sequence[int] | NDArray[np.intp]) -> NDArray[np.bool_]:
    """[source, target] among these nodes: whether one gates a channel of the other, or a channel joins them.

    A path through nodes that gate nothing, such as the middle of a NAND, counts as one step.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    def matrix(pairs: NDArray[np.intp]) -> coo_array:
        return coo_array((np.ones(len(pairs)), tuple(pairs.T)), (netlist.size,) * 2)

    pairs, hidden = channel_pairs(netlist), ~np.isin(np.arange(netlist.size), netlist.observable)
    _, cluster = connected_components(matrix(pairs[hidden[pairs].all(axis=1)]), directed=False)
    inside = matrix(np.column_stack([np.arange(netlist.size), cluster])[hidden])
    joined = matrix(pairs) + matrix(pairs).T
    direct = (matrix(gate_edges(netlist)) + joined).tocsr()
    edges = (direct + direct @ inside @ inside.T @ joined).toarray()[nodes][:, nodes] > 0
    return edges & ~np.eye(len(nodes), dtype=bool)


def meanings(netlist: Netlist) -> dict[int, list[str]]:
    """The published names of every gate node that has any."""
    return {int(node): names for node in netlist.gate_nodes if (names := netlist.names_of(node))}
