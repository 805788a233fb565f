"""The switch-level rule. `t` is a `TABLES` record, and `c` one of copies.

A transistor conducts while its gate is high, and conducting channels join nodes into a group. A group that
touches ground is low. Otherwise it is high if it touches the supply, or has a pull-up or stored charge.
Each *wave* evaluates the disturbed components from the old levels, and then commits them together.
"""

from typing import Any

import numpy as np
from numba import int64

from core.chip.kernels.lanes import in_any, put, row
from core.chip.kernels.records import MOST_NODES
from core.support.jit import Record, entry, inline, noinline

MOST_WAVES = 50
"""A lane that still moves after so many is ringing. A healthy 6502 needs fewer than half."""


@entry
def resettle(tables: np.ndarray, copies: np.ndarray, sites: np.ndarray) -> None:
    """Settle after these sites have been driven, held or released."""
    t, c = tables[0], copies[0]
    for site in sites:
        disturb(c, t.component[site])
        if site < MOST_NODES:
            _commit(t, c, site, _as_held(c, site, row(c.level, site)))
    settle(t, c)


@noinline
def settle(t: Record, c: Record) -> None:
    """Run waves until nothing changes. Lanes that ring are retired."""
    waves = 0
    while c.waiting:
        count = 0
        for place in range(c.waiting):
            component = int64(c.queue[place])
            c.queued[component] = 0
            if t.simple[component]:
                count = _evaluate_gate(t, c, component, count)
            else:
                count = _evaluate_group(t, c, component, count)
        c.waiting = 0
        waves += 1
        if waves > MOST_WAVES:
            _retire(c, count)
        else:
            for place in range(count):
                _commit(t, c, int64(c.changed[place]), row(c.next, place))


@inline
def disturb(c: Record, component: int) -> None:
    c.queue[c.waiting] = component
    c.waiting += 1 - int64(c.queued[component])
    c.queued[component] = 1


@inline
def _commit(t: Record, c: Record, node: int, level: Any) -> None:
    put(c.level, node, level)
    for place in range(int64(t.first_gated[node]), int64(t.first_gated[node + 1])):
        disturb(c, t.gated[place])


@inline
def _retire(c: Record, count: int) -> None:
    for place in range(count):
        moving = row(c.next, place) ^ row(c.level, c.changed[place])
        put(c.ringing, 0, row(c.ringing, 0) | moving)
        put(c.live, 0, row(c.live, 0) & ~moving)


@inline
def _as_held(c: Record, site: int, level: Any) -> Any:
    return (level & ~row(c.held, c.slot[site])) | row(c.held_high, c.slot[site])


@inline
def _propose(c: Record, node: int, level: Any, count: int) -> int:
    """Note a node's next level, and count it if it is new. No branch, since none could be predicted."""
    old = row(c.level, node)
    change = (_as_held(c, node, level) ^ old) & row(c.live, 0)
    put(c.next, count, old ^ change)
    c.changed[count] = node
    return count + in_any(change)


@inline
def _evaluate_gate(t: Record, c: Record, component: int, count: int) -> int:
    low, member = row(c.level, t.ground), t.first_member[component]
    for tap in range(int64(t.first_tap[component]), int64(t.first_tap[component + 1])):
        low |= _as_held(c, int64(t.taps[tap, 1]), row(c.level, t.taps[tap, 0]))
    return _propose(c, int64(t.members[member, 0]), row(c.level, t.members[member, 1]) & ~low, count)


@inline
def _evaluate_group(t: Record, c: Record, component: int, count: int) -> int:
    first, last = int64(t.first_member[component]), int64(t.first_member[component + 1])
    for place in range(last - first):
        put(c.reach, 2 * place, row(c.level, t.ground))
        put(c.reach, 2 * place + 1, row(c.level, t.members[first + place, 1]))
    for tap in range(int64(t.first_tap[component]), int64(t.first_tap[component + 1])):
        conducts = _as_held(c, int64(t.taps[tap, 1]), row(c.level, t.taps[tap, 0]))
        put(c.reach, t.taps[tap, 2], row(c.reach, t.taps[tap, 2]) | conducts)
    links = 0
    for link in range(int64(t.first_link[component]), int64(t.first_link[component + 1])):
        conducts = _as_held(c, int64(t.links[link, 1]), row(c.level, t.links[link, 0])) & row(c.live, 0)
        put(c.open, links, conducts)
        c.ends[links, 0], c.ends[links, 1] = t.links[link, 2], t.links[link, 3]
        links += in_any(conducts)
    _spread(c, links, row(c.level, t.ground))
    for place in range(last - first):
        level = row(c.reach, 2 * place + 1) & ~row(c.reach, 2 * place)
        count = _propose(c, int64(t.members[first + place, 0]), level, count)
    return count


@inline
def _spread(c: Record, links: int, nothing: Any) -> None:
    """Low and high flow along the open links, there and back, until neither gets any further."""
    for sweep in range(links):
        flowed = nothing
        for place in range(links):
            link = links - 1 - place if sweep & 1 else place
            one, other, conducts = int64(c.ends[link, 0]), int64(c.ends[link, 1]), row(c.open, link)
            low = _flow(c, one, other, conducts)
            flowed |= low | (_flow(c, one + 1, other + 1, conducts) & ~row(c.reach, one))
        if not in_any(flowed):
            break


@inline
def _flow(c: Record, one: int, other: int, conducts: Any) -> Any:
    here, there = row(c.reach, one), row(c.reach, other)
    flow = (here ^ there) & conducts
    put(c.reach, one, here | flow)
    put(c.reach, other, there | flow)
    return flow
