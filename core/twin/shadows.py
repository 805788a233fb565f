"""Shadows, and the tape that joins them.

Every byte of the machine has a *shadow* (node, up, down): one step of that node upwards would change the
byte by `up`, and one step downwards by `down`. It is packed into one integer, and 0 means a constant.
Nothing is made linear until two nodes meet in one byte. They then merge into a new node, on the *tape*.
"""

import numpy as np

from core.hardware.jit import Record, inline, outline
from core.hardware.machine import MAX_HEIGHT, MAX_ROM, RAM_SIZE, STATE, TIA

CONTENT, SECANT, DEEPLIFT = range(3)
UP, DOWN = 16, 0  # The two sides, as the places of their changes in a shadow.
EVERY_NODE = -1

# The slots: the places that have a shadow. The clock is in cycles, the lag in scanlines.
A, X, Y, SP, NZ, CARRY, OVERFLOW, CLOCK, LAG, SWCHA, SWCHB, TRIGGER, PADDLE = range(13)
CPU_SLOTS = OVERFLOW + 1
TIA_SLOT = 16
RAM_SLOT = TIA_SLOT + 64
SUPERCHIP_SLOT = RAM_SLOT + RAM_SIZE
SLOTS = SUPERCHIP_SLOT + RAM_SIZE
NO_SLOT = SLOTS  # Its shadow is always 0.

MOST_TERMS = 12
MOST_DETOURS = 8
TAPE_ROWS = 1 << 16  # For one frame.
_SMALL_STEP = 16

PASS = np.dtype(
    [
        ("rule", "i8"),
        ("shadows", "i8", SLOTS + 1),
        ("nodes", "i8"),  # How many there are, counting the unused node 0.
        # The instruction at hand; see `instructions.py`.
        ("inputs", "i8", MOST_TERMS),
        ("changes", "i8", (2 * MOST_TERMS + 2, CPU_SLOTS + 2)),
        # The nodes about to merge, each with the shadow that it alone would give the byte.
        ("terms", "i8", MOST_TERMS),
        # Untaken arms that wait for the machine to meet them; see `branches.py`.
        ("detours", "i8"),
        ("next_meeting", "i8"),
        ("detour", "i8", (MOST_DETOURS, 3)),
        ("detour_values", "i4", (MOST_DETOURS + 1, SLOTS)),
        ("state", STATE),
        ("searches", "i8"),
        ("visits", "i8", (2, 0x1000)),
        # The picture; see `picture.py`.
        ("first_row", "i8"),
        ("last_row", "i8"),
        ("edges", "i8"),
        ("beam", TIA),
        ("lags", "i8", MAX_HEIGHT),
        ("patched", "?"),  # Whether any ROM byte has a shadow.
        ("rom", "i8", MAX_ROM),
        ("rows", "i8"),
        ("tape", "f8", (TAPE_ROWS, 4)),
        ("knobs", "i8", 8),
    ],
    align=True,
)
# A row of the tape: NODE moves by WEIGHT for each step of SOURCE, and stands for a byte with this SPAN.
NODE, SOURCE, WEIGHT, SPAN = range(4)


@inline
def shadow(node: int, up: int, down: int) -> int:
    changes = (up & 0xFFFF) << UP | down & 0xFFFF
    return node << 32 | changes if changes else 0


@inline
def one_sided(node: int, side: int, amount: int) -> int:
    return shadow(node, amount if side == UP else 0, amount if side == DOWN else 0)


@inline
def node_of(packed: int) -> int:
    return packed >> 32


@inline
def change(packed: int, side: int) -> int:
    return (packed >> side & 0xFFFF ^ 0x8000) - 0x8000


@inline
def change_by(packed: int, node: int, side: int) -> int:
    """What one step of this node does to a byte, which is nothing if the byte follows another."""
    return change(packed, side) if node == node_of(packed) or node == EVERY_NODE else 0


@inline
def span(packed: int) -> int:
    """Twice the central difference."""
    return change(packed, UP) - change(packed, DOWN)


@inline
def unwrapped(t: Record, packed: int) -> int:
    """A byte's shadow, with a short or even step across the wrap from 255 to 0 read as the step it is."""
    if t.rule == DEEPLIFT:
        return packed
    up, down = change(packed, UP), change(packed, DOWN)
    short_up, short_down = (up + 128 & 0xFF) - 128, (down + 128 & 0xFF) - 128
    if short_up == -short_down or max(abs(short_up), abs(short_down)) <= _SMALL_STEP:
        return shadow(node_of(packed), short_up, short_down)
    return packed


@inline
def new_node(t: Record) -> int:
    t.nodes += 1
    return t.nodes - 1


@inline
def link(t: Record, node: int, source: int, weight: float, byte_span: int) -> None:
    if weight != 0 and t.rows < TAPE_ROWS:
        row = t.rows
        t.tape[row, NODE], t.tape[row, SOURCE] = node, source
        t.tape[row, WEIGHT], t.tape[row, SPAN] = weight, byte_span
    t.rows += weight != 0


@inline
def carrier(t: Record, count: int) -> int:
    """The term whose steps stand for all: the shortest, and an even one before a lopsided one."""
    best, lowest = 0, 1 << 30
    for index in range(count):
        term = t.terms[index]
        lopsided = change(term, UP) != -change(term, DOWN)
        rank = abs(span(term)) + (lopsided << 17) if span(term) else (1 << 19) + ((term == 0) << 19)
        if rank < lowest:
            best, lowest = index, rank
    return best


@outline
def merge(t: Record, count: int, byte_span: int, limit: float) -> int:
    """The node that sums the first `count` terms, in steps that move the byte by `byte_span`."""
    node = new_node(t)
    for index in range(count):
        weight = span(t.terms[index]) / byte_span
        link(t, node, node_of(t.terms[index]), min(max(weight, -limit), limit), byte_span)
    return node


@outline
def added(t: Record, first: int, second: int) -> int:
    """The shadow of the sum of two numbers."""
    if node_of(first) == node_of(second):
        up, down = change(first, UP) + change(second, UP), change(first, DOWN) + change(second, DOWN)
        return shadow(node_of(first), up, down)
    if not span(first) or not span(second):
        return first if span(first) or not second else second
    t.terms[0], t.terms[1] = unwrapped(t, first), unwrapped(t, second)
    chosen = carrier(t, 2)
    node = merge(t, 2, span(t.terms[chosen]), np.inf)
    return node << 32 | (second if chosen else first) & 0xFFFFFFFF
