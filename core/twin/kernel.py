"""Frames of the console, with the shadows kept in step."""

import numpy as np
from numba import int64

from core.hardware import opcodes as op
from core.hardware import registers as reg
from core.hardware.bus import is_ram, is_tia
from core.hardware.cartridge import rom_offset
from core.hardware.cpu import STACK, execute, step_instruction
from core.hardware.frame import begin_step, end_step
from core.hardware.intrinsics import assign, local_copy, switch_on_opcode
from core.hardware.jit import Record, entry, inline, outline
from core.hardware.machine import COLLISIONS
from core.hardware.waiting import skip_timer_wait
from core.twin.branches import NO_MEETING, follow_branch, meet_detours
from core.twin.controls import shadow_action
from core.twin.flows import COMMON
from core.twin.instructions import Done, memory_slot, propagate
from core.twin.picture import find_edges, find_lag_edges, shadow_write
from core.twin.shadows import CARRY, CLOCK, FRAME_ROWS, NO_SLOT, NZ, OVERFLOW, TAPE_ROWS, set_lag


@entry
def shadow_frames(passes: np.ndarray, inputs: np.ndarray) -> int:
    """Play a frame for each row of `inputs`, or as many as the tape is sure to hold. Returns how many.

    A row is an action, the two that a step up and a step down of some node would make it, and that node.
    """
    t = passes[0]
    t.rows = played = 0
    while played < len(inputs) and t.rows + FRAME_ROWS <= TAPE_ROWS:
        action, above, below, node = (
            inputs[played, 0],
            inputs[played, 1],
            inputs[played, 2],
            inputs[played, 3],
        )
        shadow_action(t.machine, t, action, above, below, node)
        _shadow_frame(t.machine, t, action)
        played += 1
    return played


@inline
def _shadow_frame(m: Record, t: Record, action: int) -> None:
    t.frames_left -= 1
    m.detail = COLLISIONS if t.frames_left else t.detail
    begin_step(m, action)
    t.edge_count = t.detours = t.shadows[CLOCK] = 0
    t.next_meeting = NO_MEETING
    t.locked[0], t.locked[1] = m.tia.registers[reg.RESMP0], m.tia.registers[reg.RESMP1]
    set_lag(m, t, 0, 0)
    assign(t.beam, m.tia)
    while m.cpu.left > 0:
        if m.cpu.pc & 0x1000 and m.plain[m.cpu.pc & 0xFFF] >= 3:
            code = rom_offset(m, m.cpu.pc)
            switch_on_opcode(_step_plain, int64(m.rom[code]), (m, t, code))
        else:
            _step_any(m, t)
        if m.cpu.left <= t.next_meeting:
            meet_detours(m, t)
    end_step(m)
    if m.detail != COLLISIONS:
        find_lag_edges(m, t)


@inline
def _step_plain(opcode: int, m: Record, t: Record, code: int) -> None:
    """Each common opcode gets its own copy of this. Copies for all 256 would take minutes to compile."""
    if not COMMON[opcode]:
        _step_any(m, t)
        return
    before = local_copy(m.cpu)
    if not t.detours:
        skip_timer_wait(opcode, m, m.cpu, code & 0x7FFF)
    _carry_shadows(opcode, m, t, before, execute(opcode, m, m.cpu, code & 0x7FFF))


@outline
def _step_any(m: Record, t: Record) -> None:
    before = local_copy(m.cpu)
    opcode, address, operand, result = step_instruction(m)
    _carry_shadows(opcode, m, t, before, (address, operand, result))


@inline
def _carry_shadows(opcode: int, m: Record, t: Record, before: Record, done: Done) -> None:
    operation, (address, _, result) = op.OPERATION[opcode], done
    if op.MODE[opcode] == op.REL:
        follow_branch(opcode, m, t, before)
    elif operation == op.JSR or operation == op.BRK:
        for pushed in range(before.sp - m.cpu.sp & 0xFF):
            _store(m, t, STACK | before.sp - pushed & 0xFF, 0, 0)
    elif operation == op.RTI:
        t.shadows[NZ] = t.shadows[CARRY] = t.shadows[OVERFLOW] = 0
    else:
        packed = propagate(opcode, m, t, before, done)
        if op.ACCESS[opcode] and m.detail != COLLISIONS and is_tia(address):
            find_edges(m, t)
        if op.ACCESS[opcode] & op.WRITES:
            _store(m, t, address, result, packed)


@inline
def _store(m: Record, t: Record, address: int, value: int, packed: int) -> None:
    slot = memory_slot(m, address)
    if is_tia(address):
        shadow_write(m, t, address & 0x3F, value, packed, m.cpu.cycle)
    elif slot != NO_SLOT and not (is_ram(address) and m.clamped[address & 0x7F]):
        t.shadows[slot] = packed
