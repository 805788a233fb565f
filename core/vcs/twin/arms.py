"""Runs an untaken arm up to its join: the first instruction that both arms reach with the stack equally deep.

The untaken arm runs on a scratch machine, moved to one side of a node. `reconvergence.py` says what for.
"""

import numpy as np
from numba import int64

from core.support.jit import Record, inline, noinline
from core.vcs.hardware.cartridge.cartridge import rom_offset
from core.vcs.hardware.cartridge.ram import copy_extra_ram
from core.vcs.hardware.controllers import PADDLE_STEP
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.cpu.cpu import execute, step_instruction
from core.vcs.hardware.intrinsics import assign, switch_on_opcode
from core.vcs.hardware.machine import COLLISIONS, JAMMED, LEFT_CARTRIDGE, MAX_ROM, RAN_BRK, SUPERCHIP_SIZE
from core.vcs.twin.lists import change_by, following
from core.vcs.twin.masks import BLOCK, pop_lowest
from core.vcs.twin.picture import moved_register
from core.vcs.twin.tangents import (
    CARTRIDGE_SLOT,
    CLOCK,
    PADDLE,
    RAM_SLOT,
    SECANT,
    SWCHA,
    SWCHB,
    TIA_SLOT,
    TRIGGER,
    perturb_registers,
    slot_count,
)

LONGEST_ARM = 1000  # Instructions. It spans a game's logic for a frame, which a mode may switch off.
SHORT_ARM = 48  # For the rules that merge any two nodes, and would take a mode's jumps for slopes.
NO_JOIN = 0  # No arms join as late as this, the `cpu.left` at which a frame ends.
_NOWHERE = -1
_DERAILED = JAMMED | LEFT_CARTRIDGE | RAN_BRK
_BUSIEST = np.array(op.FREQUENCY) > 50  # Opcodes that are worth code of their own in an arm.


@inline
def find_join(m: Record, t: Record, before: Record, arm: Record) -> tuple[int, int]:
    """Step both arms in turn, until one comes to a spot where the other has been, and set `arm.end`.

    Returns `cpu.left` at the join, or `NO_JOIN`, and the steps that it took.
    """
    untaken, longest = t.scratch, LONGEST_ARM if t.rule == SECANT else SHORT_ARM
    extra_ram = t.arm_ram[t.pending]
    assign(arm.end, m)
    copy_extra_ram(m, extra_ram, m.extra_ram)
    assign(arm.end.cpu, before)
    if t.trail_end >= before.left:
        _resume(t.ahead, arm.end, extra_ram)
        t.trail_end = before.left
    _perturb(arm.end, extra_ram, m, t, arm.node, arm.side)
    _resume(untaken, arm.end, extra_ram)
    t.searches += 1
    t.ahead.detail = untaken.detail = COLLISIONS
    for steps in range(1, longest + 1):
        _step(untaken)
        left = before.left - steps
        if untaken.cpu.left <= 0 or untaken.faults & ~t.ahead.faults & _DERAILED:
            return NO_JOIN, steps
        here, there = _taken_spot(t, left), _spot(untaken)
        _visit(t, 0, here, left)
        _visit(t, 1, there, left)
        join, overshot = _visited(t, 0, there), _visited(t, 1, here)
        if join == NO_JOIN and overshot != NO_JOIN:
            join = left
            _resume(untaken, arm.end, extra_ram)
            while untaken.cpu.left > overshot:
                _step(untaken)
        if join != NO_JOIN:
            assign(arm.end, untaken)
            copy_extra_ram(m, extra_ram, untaken.extra_ram)
            return join, steps
    return NO_JOIN, longest


@inline
def _resume(m: Record, state: Record, extra_ram: np.ndarray) -> None:
    assign(m, state)
    copy_extra_ram(m, m.extra_ram, extra_ram)


@inline
def _spot(m: Record) -> int:
    """The next instruction's offset in the ROM, and the stack's depth."""
    return ((rom_offset(m, m.cpu.pc | 0x1000) & (MAX_ROM - 1)) << 8) | (m.cpu.sp & 0xFF)


@inline
def _taken_spot(t: Record, left: int) -> int:
    """Every taken arm is the program's own future, so one machine runs ahead for them all."""
    if left < t.trail_end and t.ahead.cpu.left > 0:
        _step(t.ahead)
        if t.ahead.cpu.left > 0:
            t.trail[left], t.trail_end = _spot(t.ahead), left
    return t.trail[left] if left >= t.trail_end else _NOWHERE


@noinline
def _step(m: Record) -> None:
    """`step_instruction`, but quicker in plain ROM."""
    if m.cpu.pc & 0x1000 and m.plain[m.cpu.pc & 0xFFF] >= 3:
        code = rom_offset(m, m.cpu.pc)
        switch_on_opcode(_step_plain, int64(m.rom[code]), (m, code))
    else:
        step_instruction(m)


@inline
def _step_plain(opcode: int, m: Record, code: int) -> None:
    if _BUSIEST[opcode]:
        execute(opcode, m, m.cpu, code & (MAX_ROM - 1))
    else:
        step_instruction(m)


@inline
def _visit(t: Record, arm: int, spot: int, left: int) -> None:
    if spot != _NOWHERE and (t.visits[spot >> 8, arm] >> 24) != t.searches:
        t.visits[spot >> 8, arm] = (t.searches << 24) | ((spot & 0xFF) << 16) | left


@inline
def _visited(t: Record, arm: int, spot: int) -> int:
    """When this arm first came to the same instruction, if it did so with the stack as deep."""
    visit = t.visits[spot >> 8, arm] if spot != _NOWHERE else 0
    return visit & 0xFFFF if (visit >> 16) == ((t.searches << 8) | (spot & 0xFF)) else NO_JOIN


@noinline
def _perturb(state: Record, extra_ram: np.ndarray, m: Record, t: Record, node: int, side: int) -> None:
    """Move a copy of the machine's state one step along a node."""
    cpu, controllers, changes = state.cpu, state.controllers, t.nudges
    for slot in range(len(changes)):
        changes[slot] = change_by(t, t.tangents[slot], node, side)
    perturb_registers(cpu, changes)
    cpu.cycle = max(cpu.cycle + changes[CLOCK], 0)
    controllers.swcha += changes[SWCHA]
    controllers.triggers[int64(m.wiring.swap_ports)] += changes[TRIGGER]
    controllers.paddles[m.wiring.player_paddle & 1] += changes[PADDLE] * PADDLE_STEP
    state.riot.switches += changes[SWCHB]
    for first in range(TIA_SLOT, slot_count(m), BLOCK):
        slots = following(t, first, node)
        while slots:
            offset, slots = pop_lowest(slots)
            slot = first + offset
            amount = change_by(t, t.tangents[slot], node, side)
            if slot < RAM_SLOT:
                state.tia.registers[slot - TIA_SLOT] = moved_register(state.tia, slot - TIA_SLOT, amount)
            elif slot < CARTRIDGE_SLOT:
                state.ram[slot - RAM_SLOT] += amount
            elif slot < CARTRIDGE_SLOT + SUPERCHIP_SIZE:
                state.cartridge.ram[slot - CARTRIDGE_SLOT] += amount
            else:
                extra_ram[slot - CARTRIDGE_SLOT - SUPERCHIP_SIZE] += amount
