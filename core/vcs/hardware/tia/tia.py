"""What reading and writing the TIA's registers does."""

import numpy as np

from core.support.jit import Record, inline, lookup_table
from core.vcs.hardware import registers as reg
from core.vcs.hardware.controllers import paddle_input
from core.vcs.hardware.intrinsics import unlikely
from core.vcs.hardware.machine import CLOCKS_PER_LINE, CYCLES_PER_LINE, NEVER, PORTS_USED, STALLED, TIA_USE
from core.vcs.hardware.tia import beam
from core.vcs.hardware.tia.motion import centre_missile, hmove, reset_missile_or_ball, reset_player
from core.vcs.hardware.tia.sound import sound_until

KEPT_BITS = lookup_table([reg.KEPT_BITS.get(register, 0) for register in range(64)], np.int16)

# Colour clocks until a write shows, by register and by the clock modulo 4.
DELAY = lookup_table(np.zeros((64, 4)), np.int8)
DELAY[[reg.VBLANK, reg.REFP0, reg.REFP1, reg.GRP0, reg.GRP1]] = 1
DELAY[[reg.NUSIZ0, reg.NUSIZ1, reg.RESM0, reg.RESM1]] = 8
DELAY[[reg.PF0, reg.PF1, reg.PF2]] = 4, 3, 2, 5

_REFLECTION_CLOSES = 147
_STARFIELD_GAP = 21


@inline
def read_tia(m: Record, register: int, cycle: int) -> int:
    beam.catch_up(m, 3 * cycle)
    if register < 8:
        beam.settle(m)
        m.read_first[TIA_USE + register] |= m.written[TIA_USE + reg.CXCLR] ^ 1
    elif register < 14:
        m.read_first[PORTS_USED] = 1
    return peek_tia(m, register, cycle)


@inline
def peek_tia(m: Record, register: int, cycle: int) -> int:
    """Bits 7 and 6 of a readable register."""
    if register < 8:
        return ((m.tia.collisions >> (2 * register)) & 3) << 6
    if register < 12:
        return paddle_input(m, register - 8, cycle)
    return m.controllers.triggers[register & 1] & 0x80 if register < 14 else 0


@inline
def write_tia(m: Record, register: int, value: int, cycle: int, follows_write: bool) -> int:
    """Returns the cycle at which the CPU goes on. Clears `tia.unfinished` if the write ends the frame."""
    tia = m.tia
    phase = (3 * cycle) & 3 if reg.PF0 <= register <= reg.PF2 else 0  # So most handlers have a constant.
    beam.catch_up(m, 3 * cycle + DELAY[register, phase])
    if unlikely(cycle >= m.wiring.overflow_at):
        tia.unfinished = False
    value &= KEPT_BITS[register]
    if register == reg.WSYNC:
        latest = cycle + CYCLES_PER_LINE - 1
        return cycle if follows_write else latest - beam.cycle_in_line(latest)
    m.written[TIA_USE + register] = 1
    if register == reg.GRP0 or register == reg.GRP1:
        _write_graphics(m, register, value)
    elif not KEPT_BITS[register]:
        _strobe(m, register, cycle)
    elif register == reg.VSYNC:
        _write_vsync(m, value, cycle)
    elif register == reg.CTRLPF:
        _write_control(m, value, cycle)
    elif register == reg.NUSIZ0 or register == reg.NUSIZ1:
        _write_size(m, register & 1, value)
    elif value != tia.registers[register]:
        _change(m, register, value, cycle)
    return cycle


@inline
def _write_graphics(m: Record, register: int, value: int) -> None:
    """Each player's write also passes the other's graphics on to its delayed copy."""
    registers, player = m.tia.registers, (register - reg.GRP0) & 1
    other = player ^ 1
    if player and registers[reg.OLDENABL] != registers[reg.ENABL]:
        registers[reg.OLDENABL] = registers[reg.ENABL]
        beam.show_ball(m)
    if registers[reg.GRP0 + player] != value:
        registers[reg.GRP0 + player] = value
        if not registers[reg.VDELP0 + player]:
            beam.show_player(m, player)
    if registers[reg.OLDGRP0 + other] != registers[reg.GRP0 + other]:
        registers[reg.OLDGRP0 + other] = registers[reg.GRP0 + other]
        if registers[reg.VDELP0 + other]:
            beam.show_player(m, other)


@inline
def _strobe(m: Record, register: int, cycle: int) -> None:
    if register == reg.HMOVE:
        hmove(m, cycle)
    elif register == reg.HMCLR:
        for index in range(5):
            m.tia.registers[reg.HMP0 + index] = 0
    elif register == reg.CXCLR:
        beam.settle(m)
        m.tia.collisions = 0
    elif register == reg.RESP0 or register == reg.RESP1:
        reset_player(m, register & 1, 3 * cycle)
    elif reg.RESM0 <= register <= reg.RESBL:
        reset_missile_or_ball(m, register - reg.RESP0, cycle)


@inline
def _write_vsync(m: Record, value: int, cycle: int) -> None:
    """A frame ends when VSYNC goes off, a scanline or more after it was last switched on."""
    tia = m.tia
    tia.registers[reg.VSYNC] = value
    if value:
        tia.vsync_due = cycle + CYCLES_PER_LINE
    elif cycle >= tia.vsync_due:
        tia.vsync_due = NEVER
        tia.unfinished = False
        m.faults &= ~STALLED


@inline
def _write_control(m: Record, value: int, cycle: int) -> None:
    tia = m.tia
    if value != tia.registers[reg.CTRLPF]:
        beam.settle(m)
        tia.registers[reg.CTRLPF] = value
        beam.show_ball(m)
    if tia.reflected != (value & 1) and 3 * cycle % CLOCKS_PER_LINE < _REFLECTION_CLOSES:
        tia.reflected = value & 1
        beam.show_playfield(m)


@inline
def _write_size(m: Record, player: int, value: int) -> None:
    m.tia.registers[reg.NUSIZ0 + player] = value
    m.tia.hidden[player] = False
    if player == 0:
        m.tia.star_shape = 0
    beam.show_player(m, player)
    beam.show_missile(m, player)


@inline
def _change(m: Record, register: int, value: int, cycle: int) -> None:
    """A new value for one of the registers on which writing the old value again has no effect."""
    tia, old = m.tia, m.tia.registers[register]
    if register <= reg.COLUBK:  # The painter reads VBLANK and the colours itself.
        beam.settle(m)
    elif reg.AUDC0 <= register <= reg.AUDV1:
        sound_until(m, cycle)
    tia.registers[register] = value
    if reg.PF0 <= register <= reg.PF2:
        beam.show_playfield(m)
    elif register == reg.ENAM0 or register == reg.ENAM1:
        beam.show_missile(m, (register - reg.ENAM0) & 1)
    elif register == reg.ENABL:
        beam.show_ball(m)
    elif register == reg.VBLANK:
        if old & ~value & 0x80:
            tia.dump_released_at = cycle
    elif register == reg.HMM0:
        if old == 0x70 and value == 0x60 and cycle - tia.hmove_at == _STARFIELD_GAP:
            tia.starfield, tia.star_phase = True, 0
    elif register == reg.REFP0 or register == reg.REFP1 or register >= reg.VDELP0:
        if register >= reg.RESMP0 and not value:
            centre_missile(tia, register & 1)
        beam.show_all(m)
