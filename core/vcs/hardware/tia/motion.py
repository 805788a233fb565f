"""Where the TIA's objects go: position resets and HMOVE. `h` is the colour clock within the scanline."""

import numpy as np

from core.support.jit import Record, inline, lookup_table, noinline
from core.vcs.hardware import registers as reg
from core.vcs.hardware.intrinsics import unlikely
from core.vcs.hardware.machine import CLOCKS_PER_LINE, HBLANK, WIDTH
from core.vcs.hardware.tia.beam import catch_up, cycle_in_line, move, settle, show_all, show_player
from core.vcs.hardware.tia.shapes import COPIES, SCALE

# Resets soon after an HMOVE that land elsewhere: object, cycles since the HMOVE, h, position.
_LATE_RESETS = (
    (reg.M0, 20, 69, 8),
    (reg.M1, 3, 18, 3),
    (reg.BL, 3, 18, 3),
    (reg.BL, 6, 27, 5),
    (reg.BL, 7, 30, 6),
    (reg.BL, 18, 60, 10),
    (reg.BL, 18, 69, 10),
)


def _hmove_shift(h: int, nibble: int) -> int:
    pulses = nibble ^ 8
    if h <= 60:
        return 8 - min(pulses, (70 - h) // 4)
    return 8 - pulses if h == 225 else -max(0, pulses - (222 - h) // 4)


# Pixels to the right, by the HMOVE's cycle within the scanline and the motion register's high nibble.
HMOVE_SHIFT = lookup_table([[_hmove_shift(3 * cycle, n) for n in range(16)] for cycle in range(76)], np.int8)


@inline
def reset_position(index: int, h: int) -> int:
    """Where a reset strobe puts an object."""
    lead = 1 if index <= reg.P1 else 0
    return 2 + lead if h < HBLANK else (h - HBLANK + 4 + lead) % WIDTH


@noinline
def reset_player(m: Record, player: int, clock: int) -> None:
    registers = m.tia.registers
    position, mode = reset_position(player, clock % CLOCKS_PER_LINE), registers[reg.NUSIZ0 + player] & 7
    ahead, hidden = (position - registers[reg.POSP0 + player]) % WIDTH, True
    for copy in range(5):
        into_copy = ahead - 16 * copy
        if (COPIES[mode] >> copy) & 1 and 0 <= into_copy < 4 + 8 * SCALE[mode]:
            hidden = into_copy >= 4
            if hidden:
                catch_up(m, clock + 11)  # The copy under way is finished first.
    registers[reg.POSP0 + player] = position
    m.tia.hidden[player] = hidden
    show_player(m, player)


@noinline
def reset_missile_or_ball(m: Record, index: int, cycle: int) -> None:
    h = 3 * cycle % CLOCKS_PER_LINE
    position = reset_position(index, h)
    for late_index, gap, late_h, late_position in _LATE_RESETS:
        if index == late_index and cycle - m.tia.hmove_at == gap and h == late_h:
            position = late_position
    m.tia.registers[reg.POSP0 + index] = position
    if index == reg.M0:
        m.tia.star_shape = 0
    show_all(m)


@inline
def centre_missile(tia: Record, missile: int) -> None:
    scale = SCALE[tia.registers[reg.NUSIZ0 + missile] & 7]
    tia.registers[reg.POSM0 + missile] = (tia.registers[reg.POSP0 + missile] + 4 * scale) % WIDTH
    if missile == 0:
        tia.star_shape = 0


@inline
def hmove(m: Record, cycle: int) -> None:
    tia, registers, in_line = m.tia, m.tia.registers, cycle_in_line(cycle)
    h = 3 * in_line
    for index in range(5):
        shift = HMOVE_SHIFT[in_line, (registers[reg.HMP0 + index] >> 4) & 15]
        if unlikely(shift != 0):
            move(m, index, shift)
    if m.wiring.hmove_blanks and (h <= 60 or h == 225):
        settle(m)
        tia.blank_pending = True
    tia.hmove_at = cycle
    if unlikely(tia.hidden[0] or tia.hidden[1] or tia.starfield):
        tia.hidden[0] = tia.hidden[1] = tia.starfield = False
        tia.star_shape = 0
        show_all(m)
