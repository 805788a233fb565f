"""The secant rule: tangents, and the workspace that holds them during a traced run.

A byte has no derivative, so the twin takes the central difference over one step each way:

    df/dx = (f(x + 1) - f(x - 1)) / 2 = (up - down) / 2,  up = f(x + 1) - f(x),  down = f(x - 1) - f(x)

Every byte of the machine has a *tangent*: a list of *terms* (node, up, down), one for each node that moves
it. The two changes are kept apart and exact, so masks, shifts and tables keep their true response. This is
concurrent fault simulation (Ulrich and Baker 1974), with a step of a node as the fault. Nothing is made
linear until too many nodes meet in one byte; see `merging.py`.

    node      A variable on the tape: a seed, such as a cause, or a merge. A byte *follows* its terms'.
    side      One step of a node upwards (`UP`) or downwards (`DOWN`).
    span      up - down.
    slot      The index of a register or a memory cell among the tangents.

The other rules vary this. `CONTENT` holds addresses and branches fixed. `GUIDED` and `DEEPLIFT` act where
nodes meet, so they merge any two. Under `DEEPLIFT` the step down goes all the way to a baseline, and there is
no step up.
"""

from typing import Any

import numpy as np

from core.support.jit import Record, inline, noinline
from core.vcs.hardware.frame import INSTRUCTIONS_PER_STEP
from core.vcs.hardware.machine import (
    COLLISIONS,
    MACHINE,
    MAX_CARTRIDGE_RAM,
    MAX_HEIGHT,
    MAX_ROM,
    RAM_SIZE,
    STATE,
    TIA,
)

CONTENT, SECANT, GUIDED, DEEPLIFT = range(4)
UP, DOWN = 16, 0  # The two sides, as the places of their changes in a term.
EVERY_NODE = -1

# The slots. CLOCK is lateness in cycles, DELAY in whole scanlines.
A, X, Y, SP, NZ, CARRY, OVERFLOW, CLOCK, DELAY, SWCHA, SWCHB, TRIGGER, PADDLE = range(13)
CPU_SLOTS = OVERFLOW + 1
TIA_SLOT = 16
RAM_SLOT = TIA_SLOT + 64
CARTRIDGE_SLOT = RAM_SLOT + RAM_SIZE  # Of the cartridge's RAM.
SLOTS = CARTRIDGE_SLOT + MAX_CARTRIDGE_RAM
NO_SLOT = SLOTS  # Its tangent is always 0.

MOST_TERMS = 32  # In one tangent.
MOST_MEETING = 8 * MOST_TERMS  # In all that an instruction reads.
HALF_HEAP = 3 << 20  # More than can be needed: two longest lists for each slot and row, and the garbage.
MOST_ARMS = 128
MOST_NODES = 1 << 16  # Beyond this, nodes share their accounts of what they have spent.
MOST_DIFFS = 1 << 22  # A hundred for each pixel: both sides of every register that the TIA has.
FRAME_ROWS = 1 << 18  # A frame's room on the tape: ten for each instruction that it may run.
TAPE_ROWS = FRAME_ROWS + (1 << 15)  # Python empties it whenever another frame might not fit.
SMALL_STEP = 16

# On this side (1 or -1) of this node, this pixel would have this colour and these objects.
PIXEL_DIFF = np.dtype(
    [("node", "i4"), ("pixel", "u2"), ("side", "i1"), ("colour", "u1"), ("objects", "u1")], align=True
)
# How an untaken arm ends, on this side of this node. The machine joins it when `cpu.left` is `join`.
ARM = np.dtype([("node", "i8"), ("side", "i8"), ("join", "i8"), ("end", STATE)], align=True)

WORKSPACE = np.dtype(
    [
        ("machine", MACHINE),
        ("rule", "i8"),
        ("most_terms", "i8"),
        ("used", "i8"),  # Where the next list goes in the heap; see `lists.py`.
        ("collect_at", "i8"),
        ("tangents", "i8", SLOTS + 1),
        ("nodes", "i8"),  # How many there are, counting the unused node 0.
        ("frames", "i8"),  # Begun so far.
        ("horizon", "i8"),
        # For the instruction at hand; see `instructions.py`.
        ("defined", "i8", CPU_SLOTS + 1),
        ("changes", "i8", (2 * MOST_MEETING, CPU_SLOTS + 2)),
        ("terms", "i8", MOST_MEETING),  # Those about to merge.
        # Untaken arms whose join the machine has yet to reach; see `reconvergence.py`.
        ("pending", "i8"),
        ("next_join", "i8"),
        ("arms", ARM, MOST_ARMS),
        ("nudges", "i8", PADDLE + 1),  # What the step at hand does to the first few slots.
        ("arm_ram", "u1", (MOST_ARMS, MAX_CARTRIDGE_RAM)),  # What each of `arms` leaves in `extra_ram`.
        ("spent", "i8", (MOST_NODES, 2)),  # On the arms of each side of each node.
        ("all_spent", "i8"),
        ("searches", "i8"),
        ("visits", "i8", (MAX_ROM, 2)),
        ("trail", "i8", INSTRUCTIONS_PER_STEP),  # Where the program will be, by `cpu.left`; see `arms.py`.
        ("trail_end", "i8"),
        ("ahead", MACHINE),  # Lays the trail.
        ("scratch", MACHINE),  # Runs an untaken arm, or repaints the picture.
        # The last frame's picture; see `picture.py`.
        ("detail", "i8"),
        ("first_row", "i8"),
        ("last_row", "i8"),
        ("diff_count", "i8"),
        ("beam", TIA),
        ("locked", "i8", 2),  # RESMP0 and RESMP1 before the write at hand.
        ("unpainted", "i8", 64),  # For each register, the terms whose nodes have yet to be painted.
        ("delays", "i8", MAX_HEIGHT),
        ("patched", "i8"),  # No ROM byte from this offset on has a tangent.
        ("rom", "i8", MAX_ROM),
        ("heap", "i8", MAX_ROM + 2 * HALF_HEAP),
        ("rows", "i8"),
        ("tape", "f8", (TAPE_ROWS, 4)),
        ("diffs", PIXEL_DIFF, MOST_DIFFS),
    ],
    align=True,
)
# A row of the tape: NODE moves by WEIGHT for each step of SOURCE, and stands for a byte with this SPAN.
NODE, SOURCE, WEIGHT, SPAN = range(4)


@inline
def slot_count(m: Record) -> int:
    return CARTRIDGE_SLOT + m.board.ram_size


@inline
def pack(node: int, up: int, down: int) -> int:
    """A term, as one integer. It is 0 if neither step changes anything."""
    changes = ((up & 0xFFFF) << UP) | (down & 0xFFFF)
    return (node << 32) | changes if changes else 0


@inline
def one_sided(node: int, side: int, amount: int) -> int:
    return pack(node, amount if side == UP else 0, amount if side == DOWN else 0)


@inline
def node_of(term: Any) -> Any:
    return term >> 32


@inline
def change(term: Any, side: int) -> Any:
    return (((term >> side) & 0xFFFF) ^ 0x8000) - 0x8000


@inline
def perturb_registers(cpu: Record, changes: Any) -> None:
    """Move a copy of the CPU, given its registers' changes by slot."""
    cpu.a = (cpu.a + changes[A]) & 0xFF
    cpu.x = (cpu.x + changes[X]) & 0xFF
    cpu.y = (cpu.y + changes[Y]) & 0xFF
    cpu.sp = (cpu.sp + changes[SP]) & 0xFF
    cpu.nz += changes[NZ]
    cpu.carry ^= changes[CARRY] & 1
    cpu.overflow ^= changes[OVERFLOW] & 1


@inline
def span(term: int) -> int:
    """Twice the central difference."""
    return change(term, UP) - change(term, DOWN)


@inline
def unwrapped_changes(term: Any) -> tuple[Any, Any]:
    """A byte's two changes, with small or even steps across the wrap from 255 to 0 kept short.

    It has no branches, so that it takes arrays of terms too.
    """
    up, down = change(term, UP), change(term, DOWN)
    short_up, short_down = ((up + 128) & 0xFF) - 128, ((down + 128) & 0xFF) - 128
    wraps = (short_up == -short_down) | ((abs(short_up) <= SMALL_STEP) & (abs(short_down) <= SMALL_STEP))
    return up + wraps * (short_up - up), down + wraps * (short_down - down)


@noinline
def set_delay(m: Record, t: Record, tangent: int, line: int) -> None:
    """From this scanline on, the program would run late by this tangent's number of lines."""
    t.tangents[DELAY] = tangent
    if m.detail != COLLISIONS:
        for row in range(max(line - m.wiring.first_line, 0), MAX_HEIGHT):
            t.delays[row] = tangent
