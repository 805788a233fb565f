"""Skips the idle loop, in which a game polls the timer and where a third of its instructions may go.

    wait: LDA INTIM
          BNE wait

Each round overwrites all that the last one left, so only the final round need run.
"""

from numba import int64

from core.support.jit import Record, inline
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.riot import cycles_to_expiry

LOOP_BYTES = 5
_READ_CYCLES = 4


@inline
def skip_timer_wait(opcode: int, m: Record, cpu: Record, code: int) -> None:
    """If such a loop starts at the PC, pass over the rounds that are sure to branch back."""
    load = op.OPERATION[opcode]
    if op.MODE[opcode] != op.ABS or not (load <= op.LDY or load == op.BIT):
        return
    address = int64(m.rom[code + 1]) | (int64(m.rom[code + 2]) << 8)
    reads_timer, branches_back = (address & 0x1A84) == 0x284, m.rom[code + 4] == 256 - LOOP_BYTES
    if not reads_timer or not branches_back or m.plain[cpu.pc & 0xFFF] < LOOP_BYTES:
        return
    remaining = cycles_to_expiry(m.riot, cpu.cycle + _READ_CYCLES)
    branch, shift = op.OPERATION[m.rom[code + 3]], m.riot.timer_shift
    if load == op.BIT and branch != op.BPL and branch != op.BMI:
        return
    if address & 1:  # TIMINT is 0 until expiry.
        looping = remaining if branch == op.BPL or branch == op.BEQ else 0
    elif branch == op.BNE:
        looping = remaining - (1 << shift)
    elif branch == op.BMI:
        looping = remaining - (128 << shift)
    else:
        looping = remaining if branch == op.BPL and remaining <= (128 << shift) else 0
    if looping > 0:
        period = _READ_CYCLES + 3 + ((((cpu.pc + LOOP_BYTES) ^ cpu.pc) >> 8) & 1)
        rounds = min((looping + period - 1) // period, (cpu.left - 1) >> 1)
        cpu.cycle += rounds * period
        cpu.left -= 2 * rounds
