"""Carries shadows through a branch that one step of a node would send the other way.

Such a branch, with both of its arms, counts as one long instruction that ends where the arms meet.
The untaken arm is worked out on a spare machine, a *detour*, and whatever differs at the meeting
becomes a shadow, the time included. That is how a delay loop's count reaches a position strobe.
Arms that do not meet within `LONGEST_ARM` instructions give no derivative.
"""

import numpy as np
from numba import int64, uint64

from core.hardware import opcodes as op
from core.hardware import registers as reg
from core.hardware.alu import branch_taken
from core.hardware.controllers import PADDLE_STEP
from core.hardware.cpu import step_instruction
from core.hardware.intrinsics import assign, local_copy
from core.hardware.jit import Record, inline, outline
from core.hardware.machine import COLLISIONS, CYCLES_PER_LINE, RAM_SIZE
from core.twin.merging import added
from core.twin.picture import around, is_position, moved_register
from core.twin.shadows import (
    CARRY,
    CLOCK,
    CONTENT,
    DOWN,
    LAG,
    MOST_DETOURS,
    NZ,
    OVERFLOW,
    PADDLE,
    RAM_SLOT,
    SLOTS,
    SP,
    SUPERCHIP_SLOT,
    SWCHA,
    SWCHB,
    TIA_SLOT,
    TRIGGER,
    UP,
    A,
    X,
    Y,
    change,
    change_by,
    node_of,
    nudge_registers,
    one_sided,
    set_lag,
)

LONGEST_ARM = 48
NO_MEETING = -1
_BLOCK = 16  # Slots are compared this many at a time, since few of them differ.
_NODE, _SIDE, _MEETING = range(3)  # A detour's meeting is the machine's `cpu.left` at that moment.
_FLAG = np.select(
    [op.OPERATION <= op.BMI, op.OPERATION <= op.BVS, op.OPERATION <= op.BCS], [NZ, OVERFLOW, CARRY], NZ
)


@inline
def _would_flip(opcode: int, t: Record, cpu: Record, side: int) -> bool:
    """Whether a conditional branch would go the other way on this side of the node that its flag follows."""
    flag, operation, other = t.shadows[_FLAG[opcode]], int64(op.OPERATION[opcode]), local_copy(cpu)
    other.nz += change(flag, side)
    other.carry ^= change(flag, side) & 1
    other.overflow ^= change(flag, side) & 1
    return branch_taken(other, operation) != branch_taken(cpu, operation)


@inline
def follow_branch(opcode: int, m: Record, taken: Record, untaken: Record, t: Record, before: Record) -> None:
    """Call this just after a conditional branch. `taken` and `untaken` are spare machines."""
    if not t.shadows[_FLAG[opcode]] or t.rule == CONTENT:
        return
    for side in (UP, DOWN):
        if _would_flip(opcode, t, before, side) and t.detours < MOST_DETOURS:
            _detour(m, taken, untaken, t, before, node_of(t.shadows[_FLAG[opcode]]), side)


@outline
def _detour(
    m: Record, taken: Record, untaken: Record, t: Record, before: Record, node: int, side: int
) -> None:
    assign(t.state, m)
    assign(t.state.cpu, before)
    assign(taken, t.state)
    assign(untaken, t.state)
    taken.detail = COLLISIONS
    _nudge(untaken, t, node, side)
    t.searches += 1
    for _ in range(LONGEST_ARM):
        step_instruction(taken)
        step_instruction(untaken)
        if taken.cpu.left <= 0 or untaken.cpu.left <= 0:
            return
        _visit(t, 0, taken.cpu)
        _visit(t, 1, untaken.cpu)
        meeting = _visited(t, 0, untaken.cpu)
        if meeting == NO_MEETING and _visited(t, 1, taken.cpu) != NO_MEETING:  # The untaken arm has overshot.
            meeting, stop = taken.cpu.left, _visited(t, 1, taken.cpu)
            assign(untaken, t.state)
            _nudge(untaken, t, node, side)
            while untaken.cpu.left > stop:
                step_instruction(untaken)
        if meeting != NO_MEETING:
            _await(untaken, t, node, side, meeting)
            return


@inline
def _visit(t: Record, arm: int, cpu: Record) -> None:
    if t.visits[arm, cpu.pc & 0xFFF] >> 24 != t.searches:
        t.visits[arm, cpu.pc & 0xFFF] = t.searches << 24 | cpu.sp << 16 | cpu.left


@inline
def _visited(t: Record, arm: int, cpu: Record) -> int:
    """When this arm first came to the same instruction, if it did so with the stack as deep."""
    visit = t.visits[arm, cpu.pc & 0xFFF]
    return visit & 0xFFFF if visit >> 16 == t.searches << 8 | cpu.sp else NO_MEETING


@inline
def _slot_count(m: Record) -> int:
    return SLOTS if m.wiring.superchip else SUPERCHIP_SLOT


@outline
def _nudge(m: Record, t: Record, node: int, side: int) -> None:
    """Move a spare machine one step along a node."""
    cpu, shadows, controllers = m.cpu, t.shadows, m.controllers
    nudge_registers(cpu, shadows, node, side)
    cpu.cycle = max(cpu.cycle + change_by(shadows[CLOCK], node, side), 0)
    controllers.swcha += change_by(shadows[SWCHA], node, side)
    controllers.triggers[int64(m.wiring.swap_ports)] += change_by(shadows[TRIGGER], node, side)
    controllers.paddles[m.wiring.player_paddle & 1] += change_by(shadows[PADDLE], node, side) * PADDLE_STEP
    m.riot.switches += change_by(shadows[SWCHB], node, side)
    for register in range(reg.OLDENABL + 1):
        if node_of(shadows[TIA_SLOT + register]) == node:
            amount = change(shadows[TIA_SLOT + register], side)
            m.tia.registers[register] = moved_register(m.tia, register, amount)
    for cell in range(RAM_SIZE):
        m.ram[cell] += change_by(shadows[RAM_SLOT + cell], node, side)
    if m.wiring.superchip:
        for cell in range(RAM_SIZE):
            m.cartridge.ram[cell] += change_by(shadows[SUPERCHIP_SLOT + cell], node, side)


@inline
def _await(untaken: Record, t: Record, node: int, side: int, meeting: int) -> None:
    """Until the meeting, this side of the node is away on the detour, and only the picture still shows it."""
    index = t.detours
    t.detours += 1
    t.detour[index, _NODE], t.detour[index, _SIDE], t.detour[index, _MEETING] = node, side, meeting
    t.next_meeting = max(t.next_meeting, meeting)
    _note_values(untaken, t, index)
    for slot in range(CLOCK + 1):
        t.shadows[slot] = _without(t.shadows[slot], node, side)
    for cell in range(_slot_count(untaken) - RAM_SLOT):
        t.shadows[RAM_SLOT + cell] = _without(t.shadows[RAM_SLOT + cell], node, side)


@inline
def _without(packed: int, node: int, side: int) -> int:
    rest = packed & ~(0xFFFF << side)
    return packed if node_of(packed) != node else rest if rest & 0xFFFFFFFF else 0


@outline
def _note_values(m: Record, t: Record, row: int) -> None:
    cpu, values = m.cpu, t.detour_values[row]
    values[A], values[X], values[Y], values[SP] = cpu.a, cpu.x, cpu.y, cpu.sp
    values[NZ], values[CARRY], values[OVERFLOW], values[CLOCK] = cpu.nz, cpu.carry, cpu.overflow, cpu.cycle
    for register in range(RAM_SLOT - TIA_SLOT):
        values[TIA_SLOT + register] = m.tia.registers[register]
    for cell in range(RAM_SIZE):
        values[RAM_SLOT + cell] = m.ram[cell]
        values[SUPERCHIP_SLOT + cell] = m.cartridge.ram[cell]


@outline
def meet_detours(m: Record, t: Record) -> None:
    """Call this when `m.cpu.left` has come down to `t.next_meeting`."""
    _note_values(m, t, MOST_DETOURS)
    t.next_meeting, index = NO_MEETING, 0
    while index < t.detours:
        if t.detour[index, _MEETING] < m.cpu.left:
            t.next_meeting = max(t.next_meeting, t.detour[index, _MEETING])
            index += 1
            continue
        _meet(m, t, index)
        t.detours -= 1
        if index < t.detours:
            for column in range(3):
                t.detour[index, column] = t.detour[t.detours, column]
            for slot in range(SLOTS):
                t.detour_values[index, slot] = t.detour_values[t.detours, slot]


@inline
def _meet(m: Record, t: Record, index: int) -> None:
    node, side = t.detour[index, _NODE], t.detour[index, _SIDE]
    there, here = t.detour_values[index], t.detour_values[MOST_DETOURS]
    lines = (there[CLOCK] - here[CLOCK] + CYCLES_PER_LINE // 2) // CYCLES_PER_LINE
    there[CLOCK] -= lines * CYCLES_PER_LINE
    if lines:
        lag = added(t, t.shadows[LAG], one_sided(node, side, lines))
        set_lag(m, t, lag, here[CLOCK] // CYCLES_PER_LINE + min(lines, 0))
    for first in range(0, _slot_count(m), _BLOCK):
        touched = False
        for slot in range(uint64(first), uint64(first + _BLOCK)):
            touched |= (there[slot] != here[slot]) | (node_of(t.shadows[slot]) == node)
        for slot in range(first, first + _BLOCK * touched):
            amount = there[slot] - here[slot] - change_by(t.shadows[slot], node, side)
            amount = around(amount) if is_position(slot - TIA_SLOT) else amount
            if amount and not CLOCK < slot < TIA_SLOT:
                t.shadows[slot] = added(t, t.shadows[slot], one_sided(node, side, amount))
