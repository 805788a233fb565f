"""A tangent is a list of terms in `t.heap`, from the highest node down, named by one integer:

    bits 0-22  where it starts      bits 23-31  its length      bits 32-63  two bits for each node

A list never changes once it is made, so copying a byte copies that integer. 0 is the empty list. The high
bits are a Bloom filter, by which the few slots that may follow a node are found 32 at a time. To make a list:

    tangent = reserve(t, most)
    tangent = append(t, tangent, term)  # At most so many times.
    return finished(tangent)
"""

import numpy as np

from core.support.jit import Record, inline, noinline
from core.vcs.hardware.machine import COLLISIONS, MAX_HEIGHT, MAX_ROM
from core.vcs.twin.masks import having_bits
from core.vcs.twin.tangents import EVERY_NODE, HALF_HEAP, change, node_of, slot_count

_ONE_TERM = 1 << 23
_GARBAGE = 1 << 14  # Terms between two collections: few, so that the heap stays in the cache.


@inline
def start_of(tangent: int) -> int:
    return tangent & (_ONE_TERM - 1)


@inline
def length(tangent: int) -> int:
    return (tangent & 0xFFFFFFFF) // _ONE_TERM


@inline
def places(tangent: int) -> range:
    """Of its terms, in the heap."""
    return range(start_of(tangent), start_of(tangent) + length(tangent))


@inline
def first_term(t: Record, tangent: int) -> int:
    return t.heap[start_of(tangent)] if length(tangent) else 0


@inline
def without_first(tangent: int) -> int:
    return tangent + 1 - _ONE_TERM


@inline
def reserve(t: Record, most: int) -> int:
    t.used += most
    return t.used - most


@inline
def append(t: Record, tangent: int, term: int) -> int:
    t.heap[start_of(tangent) + length(tangent)] = term
    return (tangent + _ONE_TERM) | _bits(node_of(term)) if term else tangent


@inline
def finished(tangent: int) -> int:
    return tangent if length(tangent) else 0


@inline
def single(t: Record, term: int) -> int:
    return append(t, reserve(t, 1), term) if term else 0


@inline
def change_by(t: Record, tangent: int, node: int, side: int) -> int:
    """What one step of this node does to a byte."""
    if (tangent & _bits(node)) == _bits(node) or node == EVERY_NODE:
        for place in places(tangent):
            if node_of(t.heap[place]) == node or node == EVERY_NODE:
                return change(t.heap[place], side)
    return 0


@inline
def following(t: Record, first: int, node: int) -> int:
    """A mask of the 32 slots from `first` on that follow this node, and of a few that do not."""
    return having_bits(t.tangents, first, _bits(node))


@inline
def _bits(node: int) -> int:
    return ((1 << 32) << (node & 15)) | ((1 << 48) << ((node + (node >> 4)) & 15))


@inline
def clear_heap(t: Record) -> None:
    """Below `MAX_ROM` lie the terms of ROM bytes, which stay where they are."""
    t.used, t.collect_at = MAX_ROM, MAX_ROM + _GARBAGE


@inline
def needs_tidying(t: Record) -> bool:
    return t.used > t.collect_at


@inline
def is_full(t: Record) -> bool:
    """Whether it is too long overdue for tidying to take a new list for every slot."""
    return t.used > t.collect_at + _GARBAGE


@inline
def tidy(t: Record) -> None:
    """Call this often, and only where no tangent is held outside `t`."""
    if needs_tidying(t):
        _collect(t)


@noinline
def _collect(t: Record) -> None:
    """Copy the lists that are still in use to the other half of the heap."""
    t.used = MAX_ROM + HALF_HEAP * (t.used < MAX_ROM + HALF_HEAP)
    for slot in range(slot_count(t.machine)):
        t.tangents[slot] = _moved(t, t.tangents[slot])
    old = new = 0
    for row in range(MAX_HEIGHT if t.machine.detail != COLLISIONS else 0):
        if t.delays[row] != old:
            old, new = t.delays[row], _moved(t, t.delays[row])
        t.delays[row] = new
    t.collect_at = t.used + _GARBAGE


@inline
def _moved(t: Record, tangent: int) -> int:
    if not tangent:
        return 0
    start = reserve(t, length(tangent))
    for index in range(length(tangent)):
        t.heap[start + index] = t.heap[start_of(tangent) + index]
    return tangent - start_of(tangent) + start


def listed_terms(heap: np.ndarray, tangents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In Python: all the terms of some tangents, each with the index of the tangent that it belongs to."""
    lengths = length(tangents)
    owners = np.repeat(np.arange(len(tangents)), lengths)
    offsets = start_of(tangents) - (np.cumsum(lengths) - lengths)
    return owners, heap[offsets[owners] + np.arange(len(owners))]
