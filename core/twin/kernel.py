"""One frame of the console, with the shadows kept in step."""

import numpy as np
from numba import int64

from core.hardware import opcodes as op
from core.hardware import registers as reg
from core.hardware.bus import is_ram, is_tia
from core.hardware.cartridge import rom_offset
from core.hardware.cpu import STACK, execute, step_instruction
from core.hardware.frame import begin_step, end_step
from core.hardware.intrinsics import assign, local_copy, switch_on_opcode
from core.hardware.jit import Record, entry, inline
from core.hardware.machine import COLLISIONS
from core.hardware.waiting import skip_timer_wait
from core.twin.branches import NO_MEETING, follow_branch, meet_detours
from core.twin.controls import shadow_action
from core.twin.instructions import memory_slot, propagate
from core.twin.picture import find_edges, find_lag_edges, shadow_write
from core.twin.shadows import CARRY, CLOCK, NO_SLOT, NZ, OVERFLOW, set_lag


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
    """Play a frame on the first of three machines; the others are spares. If it is drawn, find its edges.

    A step of `node` would turn the action into `above` or `below`.
    """
    m, taken, untaken, t = machines[0], machines[1], machines[2], passes[0]
    t.rows = t.edges = t.detours = t.shadows[CLOCK] = 0
    shadow_action(m, taken, t, action, above, below, node)
    begin_step(m, action)
    t.next_meeting = NO_MEETING
    t.locked[0], t.locked[1] = m.tia.registers[reg.RESMP0], m.tia.registers[reg.RESMP1]
    set_lag(m, t, 0, 0)
    assign(t.beam, m.tia)
    while m.cpu.left > 0:
        before = local_copy(m.cpu)
        _carry_shadows(_run_instruction(m, t), m, taken, untaken, t, before, edges)
        if m.cpu.left <= t.next_meeting:
            meet_detours(m, t)
    end_step(m)
    if m.detail != COLLISIONS:
        find_lag_edges(m, t, edges)


@inline
def _run_instruction(m: Record, t: Record) -> int:
    """Returns its opcode, and leaves the rest in `t.done`."""
    if m.cpu.pc & 0x1000 and m.plain[m.cpu.pc & 0xFFF] >= 3:
        code = rom_offset(m, m.cpu.pc)
        opcode = int64(m.rom[code])
        switch_on_opcode(_run_plain, opcode, (m, t, code))
    else:
        opcode, t.done.address, t.done.operand, t.done.result = step_instruction(m)
    return opcode


@inline
def _run_plain(opcode: int, m: Record, t: Record, code: int) -> None:
    """Only this is compiled once for each opcode. With the shadows too, compiling would take minutes."""
    if not t.detours:
        skip_timer_wait(opcode, m, m.cpu, code & 0x7FFF)
    t.done.address, t.done.operand, t.done.result = execute(opcode, m, m.cpu, code & 0x7FFF)


@inline
def _carry_shadows(
    opcode: int, m: Record, taken: Record, untaken: Record, t: Record, before: Record, edges: np.ndarray
) -> None:
    done, operation = t.done, op.OPERATION[opcode]
    if op.MODE[opcode] == op.REL:
        follow_branch(opcode, m, taken, untaken, t, before)
    elif operation == op.JSR or operation == op.BRK:
        for pushed in range(before.sp - m.cpu.sp & 0xFF):
            _store(m, t, STACK | before.sp - pushed & 0xFF, 0, 0)
    elif operation == op.RTI:
        t.shadows[NZ] = t.shadows[CARRY] = t.shadows[OVERFLOW] = 0
    else:
        propagate(opcode, m, t, before, done)
        if m.detail != COLLISIONS and op.ACCESS[opcode] and is_tia(done.address):
            find_edges(m, taken, t, edges)
        if op.ACCESS[opcode] & op.WRITES:
            _store(m, t, done.address, done.result, done.shadow)


@inline
def _store(m: Record, t: Record, address: int, value: int, packed: int) -> None:
    slot = memory_slot(m, address)
    if is_tia(address):
        shadow_write(m, t, address & 0x3F, value, packed, m.cpu.cycle)
    elif slot != NO_SLOT and not (is_ram(address) and m.clamped[address & 0x7F]):
        t.shadows[slot] = packed
