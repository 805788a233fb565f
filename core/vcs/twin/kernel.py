"""The loop of a traced run: the console's frames, with the tangents kept in step."""

import numpy as np
from numba import int64

from core.support.jit import Kernel, Record, entry, inline, noinline
from core.vcs.hardware import registers as reg
from core.vcs.hardware.bus import is_ram, is_tia, peek
from core.vcs.hardware.cartridge.cartridge import code_offset
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.cpu.cpu import OVER_THE_BUS, STACK, execute, step_instruction, store_to_tia
from core.vcs.hardware.cpu.decoding import ANY, LEAVE, OPCODE, REGISTER
from core.vcs.hardware.cpu.dispatch import goes_elsewhere, run_handlers
from core.vcs.hardware.cpu.idle_loop import skip_timer_wait
from core.vcs.hardware.frame import begin_step, end_step
from core.vcs.hardware.intrinsics import assign, local_copy, unlikely
from core.vcs.hardware.machine import COLLISIONS, MAX_ROM
from core.vcs.twin.arms import NO_JOIN
from core.vcs.twin.controls import propagate_action
from core.vcs.twin.instructions import Done, chip_address, memory_slot, propagate
from core.vcs.twin.lists import needs_tidying, tidy
from core.vcs.twin.picture import find_delay_diffs, find_diffs, propagate_write
from core.vcs.twin.reconvergence import propagate_branch, propagate_target, reconverge
from core.vcs.twin.tangents import CARRY, CLOCK, FRAME_ROWS, NO_SLOT, NZ, OVERFLOW, TAPE_ROWS, set_delay

# Nearly all that programs run: what touches no memory, most of zero page, loads, STA, BIT and the stack.
_COMMON = ~op.UNDOCUMENTED & (
    ((op.ACCESS == 0) & ~np.isin(op.OPERATION, (op.BRK, op.RTI)))
    | ((op.MODE == op.ZP) & ~np.isin(op.OPERATION, (op.ASL, op.LSR, op.ROL, op.ROR)))
    | ((op.OPERATION <= op.STA) & (op.MODE != op.IZX))
    | np.isin(op.OPERATION, (op.BIT, op.PHA, op.PHP, op.PLA))
)


@entry
def trace_frames(workspace: np.ndarray, inputs: np.ndarray) -> int:
    """Play a frame for each row of `inputs`, or as many as the tape is sure to hold. Returns how many.

    A row is an input word, the two that a step up and down of some node would make it, and that node.
    """
    return _trace_frames(workspace[0], inputs, _run_common)


@entry
def trace_frames_slowly(workspace: np.ndarray, inputs: np.ndarray) -> int:
    """The same with no handlers, which take longer to compile than all the rest."""
    return _trace_frames(workspace[0], inputs, _step_common)


@inline
def _trace_frames(t: Record, inputs: np.ndarray, run_common: Kernel) -> int:
    t.rows = frame = 0
    while frame < len(inputs) and t.rows + FRAME_ROWS <= TAPE_ROWS:
        action, above, below = inputs[frame, 0], inputs[frame, 1], inputs[frame, 2]
        propagate_action(t.machine, t, action, above, below, inputs[frame, 3])
        _trace_frame(t.machine, t, action, run_common)
        frame += 1
    return frame


@inline
def _trace_frame(m: Record, t: Record, action: int, run_common: Kernel) -> None:
    t.frames += 1
    m.detail = t.detail if t.frames == t.horizon else COLLISIONS
    begin_step(m, action)
    t.diff_count = t.pending = t.tangents[CLOCK] = 0
    t.next_join, t.trail_end = NO_JOIN, m.cpu.left
    t.locked[0], t.locked[1] = m.tia.registers[reg.RESMP0], m.tia.registers[reg.RESMP1]
    set_delay(m, t, 0, 0)
    assign(t.beam, m.tia)
    while m.cpu.left > 0:
        run_common(t)
        tidy(t)
        if m.cpu.left > t.next_join:
            _step_any(m, t, OVER_THE_BUS)
        if m.cpu.left <= t.next_join:
            reconverge(m, t)
    end_step(m)
    if m.detail != COLLISIONS:
        find_delay_diffs(m, t)


@inline
def _run_common(t: Record) -> None:
    """Run up to a join, the frame's end, an untidy heap, or an instruction that is for `_step_any`."""
    handler, code = _look_up(t, t.machine.cpu)
    if handler != LEAVE:
        cpu = local_copy(t.machine.cpu)
        run_handlers(_handle, handler, code, t, cpu)
        assign(t.machine.cpu, cpu)


@inline
def _step_common(t: Record) -> None:
    """What `_run_common` does, an instruction at a time."""
    handler, code = _look_up(t, t.machine.cpu)
    while handler != LEAVE and _COMMON[OPCODE[handler]]:
        _step_any(t.machine, t, code)
        handler, code = _look_up(t, t.machine.cpu)


@inline
def _handle(handler: int, code: int, t: Record, cpu: Record) -> tuple[int, int]:
    """The console's handlers, with tangents. Copies for rare opcodes too would double the compile time."""
    m, opcode, register, before = t.machine, OPCODE[handler], REGISTER[handler], local_copy(cpu)
    if not _COMMON[opcode]:
        return LEAVE, 0
    code, length = code & (MAX_ROM - 1), int64(op.LENGTH[opcode])
    if register == ANY:
        _skip_idle_loop(opcode, t, cpu, code)
        propagate_target(opcode, m, t, cpu)
        done = execute(opcode, m, cpu, code)
        _propagate_any(opcode, m, t, before, cpu, done)
        if goes_elsewhere(opcode, m, cpu, before.pc, done[0]):
            return _look_up(t, cpu)
    else:
        store_to_tia(opcode, m, cpu, register)
        tangent = propagate(opcode, m, t, before, cpu, (register, 0, cpu.bus))
        if unlikely(m.detail != COLLISIONS):
            find_diffs(m, t)
        propagate_write(m, t, register, cpu.bus, tangent, cpu.cycle)
    if unlikely(cpu.left <= t.next_join) or unlikely(needs_tidying(t)):
        return LEAVE, 0
    return int64(m.handlers[code + length]), code + length


@inline
def _skip_idle_loop(opcode: int, t: Record, cpu: Record, code: int) -> None:
    if cpu.left > t.next_join + 2:  # Arms join in a loop's first round, or not in it at all.
        skip_timer_wait(opcode, t.machine, cpu, code & (MAX_ROM - 1))


@inline
def _look_up(t: Record, cpu: Record) -> tuple[int, int]:
    """The next instruction's handler and its offset in the ROM."""
    if unlikely(cpu.left <= t.next_join) or unlikely(needs_tidying(t)) or unlikely(not (cpu.pc & 0x1000)):
        return LEAVE, 0
    code = code_offset(t.machine, cpu.pc)
    return int64(t.machine.handlers[code]), code


@noinline
def _step_any(m: Record, t: Record, code: int) -> None:
    before, opcode = local_copy(m.cpu), peek(m, m.cpu.pc)
    if code != OVER_THE_BUS:
        _skip_idle_loop(opcode, t, m.cpu, code)
    propagate_target(opcode, m, t, before)
    opcode, address, operand, result = step_instruction(m)
    _propagate_any(opcode, m, t, before, m.cpu, (address, operand, result))


@inline
def _propagate_any(opcode: int, m: Record, t: Record, before: Record, after: Record, done: Done) -> None:
    operation, access, (address, _, result) = op.OPERATION[opcode], op.ACCESS[opcode], done
    if op.MODE[opcode] == op.REL:
        propagate_branch(opcode, m, t, before)
    elif operation == op.JSR or operation == op.BRK:
        for pushed in range(2 if operation == op.JSR else 3):
            _store(m, t, STACK | ((before.sp - pushed) & 0xFF), 0, 0, after.cycle)
    elif operation == op.RTI:
        t.tangents[NZ] = t.tangents[CARRY] = t.tangents[OVERFLOW] = 0
    else:
        if access & op.READS:
            m.cpu.cycle = after.cycle  # `peek` tells the time by it, and `after` may be a copy.
        tangent = propagate(opcode, m, t, before, after, done)
        writes = (access & op.WRITES) != 0
        if access and unlikely(m.detail != COLLISIONS) and is_tia(chip_address(m, address, writes)):
            find_diffs(m, t)
        if writes:
            _store(m, t, chip_address(m, address, True), result, tangent, after.cycle)


@inline
def _store(m: Record, t: Record, address: int, value: int, tangent: int, cycle: int) -> None:
    slot = memory_slot(m, address, True)
    if is_tia(address):
        _propagate_any_write(m, t, address & 0x3F, value, tangent, cycle)
    elif slot != NO_SLOT and not (is_ram(address) and m.clamped[address & 0x7F]):
        t.tangents[slot] = tangent


@noinline
def _propagate_any_write(m: Record, t: Record, register: int, value: int, tangent: int, cycle: int) -> None:
    propagate_write(m, t, register, value, tangent, cycle)
