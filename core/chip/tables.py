"""Turns a netlist into the tables that the kernels read."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from core.chip.kernels.records import DRIVER, MOST_NODES, TABLES
from core.chip.netlist import BUS, CLOCK, Netlist


@lru_cache(8)
def tables_of(netlist: Netlist) -> np.ndarray:
    """An array of one `TABLES` record."""
    tables, (ground, supply) = np.zeros(1, TABLES), netlist.rails
    t, nodes, gates = tables[0], np.arange(netlist.size), netlist.gates
    t["ground"], t["clock"], t["ready"] = (netlist.names.get(name, ground) for name in ("vss", CLOCK, "rdy"))
    t["bus"] = [netlist.names.get(pin, ground) for pin in BUS]

    on_rail = np.isin(netlist.channels, netlist.rails)
    near, far = np.where(on_rail[:, :1], netlist.channels[:, ::-1], netlist.channels).T  # A rail is far.
    is_tap, is_link = on_rail.sum(axis=1) == 1, ~on_rail.any(axis=1) & (near != far)
    component, sites = (
        _components(netlist.size, near[is_link], far[is_link]),
        MOST_NODES + np.arange(len(gates)),
    )
    t["component"][nodes], t["component"][sites] = component, component[near]

    def fill(name: str, firsts: str, keys: NDArray, *columns: NDArray) -> NDArray:
        """Sort rows by their keys into a table. Returns how many each key has."""
        counts = np.bincount(keys, minlength=MOST_NODES)
        t[firsts][1:] = counts.cumsum()
        rows = np.column_stack(columns)[np.argsort(keys, kind="stable")]
        t[name].reshape(len(t[name]), -1)[: len(keys), : len(columns)] = rows
        return counts

    source, pins = np.where(netlist.pulled_up, supply, nodes), [netlist.names[pin] for pin in netlist.inputs]
    source[pins] = DRIVER + nodes[pins]
    free = np.setdiff1d(nodes, netlist.rails)  # A rail's component has no members, so it never changes.
    sizes = fill("members", "first_member", component[free], free, source[free])
    reach = np.zeros(netlist.size, int)
    ordered = t["members"][: len(free), 0]
    reach[ordered] = 2 * (np.arange(len(free)) - t["first_member"][component[ordered]])

    taps = component[near], gates, sites, reach[near] + (far == supply)
    links = component[near], gates, sites, reach[near], reach[far]
    fill("taps", "first_tap", *(column[is_tap] for column in taps))
    fill("links", "first_link", *(column[is_link] for column in links))
    t["simple"] = sizes == 1
    t["simple"][component[near[is_tap & (far == supply)]]] = False
    fill("gated", "first_gated", *np.unique(np.column_stack([gates, component[near]]), axis=0).T)
    return tables


def _components(size: int, one: NDArray, other: NDArray) -> NDArray[np.intp]:
    """For each node, the lowest that links join it to."""
    lowest = np.arange(size)
    while (lowest[one] != lowest[other]).any():
        np.minimum.at(lowest, one, lowest[other])
        np.minimum.at(lowest, other, lowest[one])
    return lowest
