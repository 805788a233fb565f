"""One frame of the console, with the shadows kept in step."""

import numpy as np
from numba import int64

from core.hardware import opcodes as op
from core.hardware import registers as reg
from core.hardware.bus import is_ram, is_tia
from core.hardware.cartridge import rom_offset
from core.hardware.cpu import STACK, step_instruction
from core.hardware.frame import begin_step, end_step
from core.hardware.intrinsics import assign, local_copy
from core.hardware.jit import Record, entry, inline
from core.hardware.machine import COLLISIONS
from core.hardware.waiting import skip_timer_wait
from core.twin.branches import NO_MEETING, follow_branch, meet_detours
from core.twin.controls import shadow_action
from core.twin.instructions import memory_slot, propagate
from core.twin.picture import find_edges, find_lag_edges, shadow_write
from core.twin.shadows import CARRY, CLOCK, CONTENT, LAG, NO_SLOT, NZ, OVERFLOW


@entry
def shadow_frame(
    machines: np.ndarray,
    passes: np.ndarray,
    edges: np.ndarray,
    action: int,
    above: int,
    below: int,
    node: int,
) -> None:
    """Play a frame on the first of three machines. Its edges are found if its pixels are drawn.

    A step of `node` would turn the action into `above` or `below`.
    """
    m, taken, untaken, t = machines[0], machines[1], machines[2], passes[0]
    shadow_action(m, taken, t, action, above, below, node)
    begin_step(m, action)
    t.rows = t.edges = t.detours = t.shadows[CLOCK] = t.shadows[LAG] = 0
    t.next_meeting = NO_MEETING
    assign(t.beam, m.tia)
    while m.cpu.left > 0:
        _step(m, taken, untaken, t, edges)
        if m.cpu.left <= t.next_meeting:
            meet_detours(m, t)
    end_step(m)
    if m.detail != COLLISIONS:
        find_lag_edges(m, t, edges)


@inline
def _step(m: Record, taken: Record, untaken: Record, t: Record, edges: np.ndarray) -> None:
    if m.cpu.pc & 0x1000 and m.plain[m.cpu.pc & 0xFFF] >= 3 and not t.detours:
        code = rom_offset(m, m.cpu.pc)
        skip_timer_wait(int64(m.rom[code]), m, m.cpu, code)
    before = local_copy(m.cpu)
    was_locked = m.tia.registers[reg.RESMP0] >> 1 | m.tia.registers[reg.RESMP1]
    opcode, address, operand, result = step_instruction(m)
    operation = op.OPERATION[opcode]
    if op.MODE[opcode] == op.REL:
        if t.rule != CONTENT:
            follow_branch(opcode, m, taken, untaken, t, before)
    elif operation == op.JSR or operation == op.BRK:
        for pushed in range(before.sp - m.cpu.sp & 0xFF):
            _store(m, t, STACK | before.sp - pushed & 0xFF, 0)
    elif operation == op.RTI:
        t.shadows[NZ] = t.shadows[CARRY] = t.shadows[OVERFLOW] = 0
    elif op.ACCESS[opcode] and is_tia(address):
        packed = propagate(opcode, m, t, before, address, operand)
        if m.detail != COLLISIONS:
            find_edges(m, taken, t, edges)
        if op.ACCESS[opcode] & op.WRITES:
            shadow_write(m, t, address & 0x3F, result, packed, was_locked)
    else:
        packed = propagate(opcode, m, t, before, address, operand)
        if op.ACCESS[opcode] & op.WRITES:
            _store(m, t, address, packed)


@inline
def _store(m: Record, t: Record, address: int, packed: int) -> None:
    slot = memory_slot(m, address)
    if slot != NO_SLOT and not (is_ram(address) and m.clamped[address & 0x7F]):
        t.shadows[slot] = packed
