"""Tangents through a branch, a jump or a write that one step of a node would send elsewhere.

Such a fork, with both of its arms, counts as one long instruction that ends at the *join*, where the arms
reconverge. This is if-conversion (Allen et al. 1983, "Conversion of control dependence to data dependence"),
done at run time. At the join, for every slot,

    change on that side = value after the untaken arm - value after the taken arm

Time has slots too, which is how a delay loop's count reaches a position strobe.

The secant rule gives up a side whose arm never joins, since what is known of it no longer holds. It also
has a budget: while the run has spent too much on arms, it gives up each side that has had its share.
"""

import numpy as np
from numba import int64

from core.support.jit import Record, inline, noinline
from core.vcs.hardware.bus import peek
from core.vcs.hardware.cartridge.ram import copy_extra_ram, extra_cells
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.cpu.alu import branch_taken
from core.vcs.hardware.intrinsics import assign, local_copy, unlikely
from core.vcs.hardware.machine import CYCLES_PER_LINE, SUPERCHIP_SIZE
from core.vcs.twin.arms import NO_JOIN, find_join
from core.vcs.twin.instructions import memory_slot
from core.vcs.twin.lists import change_by, following, is_full, places, tidy
from core.vcs.twin.masks import BLOCK, pop_lowest, unequal
from core.vcs.twin.merging import added
from core.vcs.twin.picture import around, is_position
from core.vcs.twin.tangents import (
    CARRY,
    CARTRIDGE_SLOT,
    CLOCK,
    CONTENT,
    DELAY,
    DOWN,
    MOST_ARMS,
    MOST_NODES,
    NZ,
    OVERFLOW,
    RAM_SLOT,
    SECANT,
    SP,
    TIA_SLOT,
    UP,
    A,
    X,
    Y,
    change,
    node_of,
    one_sided,
    set_delay,
    slot_count,
)

# The budget is in an arm's instructions for each frame so far, and for a few more.
_BUDGET, _SHARE, _HEAD_START = 3500, 350, 3
_SETTING_UP = 30  # What an arm costs besides its instructions.

_FLAG = np.select(
    [op.OPERATION <= op.BMI, op.OPERATION <= op.BVS, op.OPERATION <= op.BCS], [NZ, OVERFLOW, CARRY], NZ
)
_JUMPS_BY_POINTER = (op.OPERATION == op.JMP) & (op.MODE != op.ABS)
_INDEXED_WRITES = ((op.ACCESS & op.WRITES) != 0) & np.isin(op.MODE, (op.ZPX, op.ZPY, op.ABX, op.ABY, op.IZY))
_TIMED_CPU = (1 << (CLOCK + 1)) - 1  # A bit for each of the CPU's slots and for the clock.


@inline
def _would_flip(opcode: int, cpu: Record, amount: int) -> bool:
    """Whether a conditional branch would go the other way if its flag changed by this much."""
    operation, other = int64(op.OPERATION[opcode]), local_copy(cpu)
    other.nz += amount
    other.carry ^= amount & 1
    other.overflow ^= amount & 1
    return branch_taken(other, operation) != branch_taken(cpu, operation)


@inline
def propagate_branch(opcode: int, m: Record, t: Record, before: Record) -> None:
    """Call this just after a conditional branch."""
    if not t.tangents[_FLAG[opcode]] or t.rule == CONTENT:
        return
    flips = False
    for place in places(t.tangents[_FLAG[opcode]]):
        term = t.heap[place]
        flips |= _would_flip(opcode, before, change(term, UP)) | _would_flip(
            opcode, before, change(term, DOWN)
        )
    if unlikely(flips):
        _follow_flips(opcode, m, t, local_copy(before))


@noinline
def _follow_flips(opcode: int, m: Record, t: Record, before: Record) -> None:
    for place in places(t.tangents[_FLAG[opcode]]):
        term = t.heap[place]
        for side in (UP, DOWN):
            if _would_flip(opcode, before, change(term, side)):
                _follow_arm(m, t, before, node_of(term), side)


@inline
def propagate_target(opcode: int, m: Record, t: Record, cpu: Record) -> None:
    """Call this just before an instruction, in case a step would make it jump or write elsewhere."""
    low = high = 0
    if op.OPERATION[opcode] == op.RTS or _JUMPS_BY_POINTER[opcode]:
        pointer = (
            peek(m, cpu.pc + 1) | (peek(m, cpu.pc + 2) << 8) if _JUMPS_BY_POINTER[opcode] else cpu.sp + 1
        )
        low, high = t.tangents[memory_slot(m, pointer, False)], t.tangents[memory_slot(m, pointer + 1, False)]
    elif _INDEXED_WRITES[opcode]:
        low = t.tangents[X if op.MODE[opcode] == op.ZPX or op.MODE[opcode] == op.ABX else Y]
    if unlikely((low | high) != 0) and t.rule == SECANT:
        _follow_targets(m, t, local_copy(cpu), low, high)


@noinline
def _follow_targets(m: Record, t: Record, before: Record, low: int, high: int) -> None:
    for tangent in (low, high):
        for place in places(tangent):
            term = t.heap[place]
            for side in (UP, DOWN):
                if change(term, side):
                    _follow_arm(m, t, before, node_of(term), side)


@noinline
def _follow_arm(m: Record, t: Record, before: Record, node: int, side: int) -> None:
    """Work out the untaken arm, unless this side of the node is away in one already."""
    for index in range(t.pending):
        if t.arms[index].node == node and t.arms[index].side == side:
            return
    if t.pending == MOST_ARMS or is_full(t):
        return
    arm, spent, frames = t.arms[t.pending], t.spent[node & (MOST_NODES - 1)], t.frames + _HEAD_START
    arm.node, arm.side, arm.join = node, side, NO_JOIN
    if t.rule != SECANT or t.all_spent <= _BUDGET * frames or spent[side // UP] <= _SHARE * frames:
        arm.join, steps = find_join(m, t, before, arm)
        spent[side // UP] += steps + _SETTING_UP
        t.all_spent += steps + _SETTING_UP
    if arm.join != NO_JOIN:
        t.pending += 1
        t.next_join = max(t.next_join, arm.join)
        if t.most_terms == 1:  # The join sets this side anew, but could not take it back out of a merge.
            _drop_side(m, t, node, side)
    elif t.rule == SECANT:
        _drop_side(m, t, node, side)


@noinline
def _drop_side(m: Record, t: Record, node: int, side: int) -> None:
    """Take one side of a node out of the CPU, the clock and memory. Only the picture still shows it."""
    _drop_from(t, 0, following(t, 0, node) & _TIMED_CPU, node, side)
    for first in range(RAM_SLOT, slot_count(m), BLOCK):
        _drop_from(t, first, following(t, first, node), node, side)


@inline
def _drop_from(t: Record, first: int, slots: int, node: int, side: int) -> None:
    while slots:
        offset, slots = pop_lowest(slots)
        tangent = t.tangents[first + offset]
        t.tangents[first + offset] = added(
            t, tangent, one_sided(node, side, -change_by(t, tangent, node, side))
        )


@noinline
def reconverge(m: Record, t: Record) -> None:
    """Call this when `m.cpu.left` has come down to `t.next_join`."""
    t.next_join, index = NO_JOIN, 0
    while index < t.pending:
        arm = t.arms[index]
        if arm.join < m.cpu.left:
            t.next_join = max(t.next_join, arm.join)
            index += 1
            continue
        tidy(t)
        _join_cpu(m, t, arm)
        _join_bytes(t, arm, TIA_SLOT, arm.end.tia.registers, m.tia.registers)
        _join_bytes(t, arm, RAM_SLOT, arm.end.ram, m.ram)
        if m.board.ram_size:
            _join_bytes(t, arm, CARTRIDGE_SLOT, arm.end.cartridge.ram, m.cartridge.ram)
            extra_ram = m.extra_ram[: extra_cells(m)]
            _join_bytes(t, arm, CARTRIDGE_SLOT + SUPERCHIP_SIZE, t.arm_ram[index], extra_ram)
        t.pending -= 1
        if index < t.pending:
            assign(arm, t.arms[t.pending])
            copy_extra_ram(m, t.arm_ram[index], t.arm_ram[t.pending])


@inline
def _join_cpu(m: Record, t: Record, arm: Record) -> None:
    """Whole scanlines of a difference in time go to the delay, and the rest to the clock."""
    there, here = arm.end.cpu, m.cpu
    lines = (there.cycle - here.cycle + CYCLES_PER_LINE // 2) // CYCLES_PER_LINE
    if lines:
        delay = added(t, t.tangents[DELAY], one_sided(arm.node, arm.side, lines))
        set_delay(m, t, delay, here.cycle // CYCLES_PER_LINE + min(lines, 0))
    _set_difference(t, arm, A, there.a - here.a)
    _set_difference(t, arm, X, there.x - here.x)
    _set_difference(t, arm, Y, there.y - here.y)
    _set_difference(t, arm, SP, there.sp - here.sp)
    _set_difference(t, arm, NZ, there.nz - here.nz)
    _set_difference(t, arm, CARRY, there.carry - here.carry)
    _set_difference(t, arm, OVERFLOW, there.overflow - here.overflow)
    _set_difference(t, arm, CLOCK, there.cycle - here.cycle - lines * CYCLES_PER_LINE)


@inline
def _join_bytes(t: Record, arm: Record, first_slot: int, there: np.ndarray, here: np.ndarray) -> None:
    for first in range(0, len(here), BLOCK):
        touched = unequal(there, here, first) | following(t, first_slot + first, arm.node)
        while touched:
            offset, touched = pop_lowest(touched)
            index = first + offset
            _set_difference(t, arm, first_slot + index, int64(there[index]) - int64(here[index]))


@inline
def _set_difference(t: Record, arm: Record, slot: int, difference: int) -> None:
    """Make the arm's side of its node change a slot by this much."""
    amount = difference - change_by(t, t.tangents[slot], arm.node, arm.side)
    amount = around(amount) if is_position(slot - TIA_SLOT) else amount
    if amount:
        t.tangents[slot] = added(t, t.tangents[slot], one_sided(arm.node, arm.side, amount))
