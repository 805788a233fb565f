"""Tangents into the TIA's registers, and from there to the pixels.

Each stretch of the picture is painted again on both sides of each node that the registers follow. A pixel
that comes out differently is recorded as a *diff*. The diffs are the screen's Jacobian in the nodes, sparse.
"""

from numba import int64

from core.support.jit import Record, inline, noinline
from core.vcs.hardware import registers as reg
from core.vcs.hardware.intrinsics import assign
from core.vcs.hardware.machine import CLOCKS_PER_LINE, CYCLES_PER_LINE, OBJECTS, WIDTH
from core.vcs.hardware.tia.beam import catch_up, settle, show_all
from core.vcs.hardware.tia.motion import HMOVE_SHIFT, reset_position
from core.vcs.hardware.tia.painter import SCORE_MODE
from core.vcs.hardware.tia.tia import KEPT_BITS
from core.vcs.twin.lists import (
    append,
    change_by,
    finished,
    first_term,
    length,
    places,
    reserve,
    single,
    without_first,
)
from core.vcs.twin.masks import BLOCK, nonzero, pop_lowest, unequal
from core.vcs.twin.merging import added, new_node, record_weight
from core.vcs.twin.tangents import (
    CLOCK,
    CONTENT,
    DOWN,
    GUIDED,
    MOST_DIFFS,
    TIA_SLOT,
    UP,
    change,
    node_of,
    pack,
    span,
)

_COLOURS = sum(1 << register for register in range(reg.COLUP0, reg.COLUBK + 1))
_READ_BY_PAINTER = _COLOURS | (1 << reg.VBLANK) | (1 << reg.CTRLPF)
_SHAPING = sum(
    1 << register
    for first, last in (
        (reg.NUSIZ0, reg.PF2),
        (reg.GRP0, reg.ENABL),
        (reg.VDELP0, reg.RESMP1),
        (reg.POSP0, reg.OLDENABL),
    )
    for register in range(first, last + 1)
)
_VISIBLE = _SHAPING | _READ_BY_PAINTER
_PLACING_PLAYER = (1 << reg.POSP0) | (1 << reg.REFP0)
_SHARED_WITH_MISSILE = (1 << reg.NUSIZ0) | (1 << reg.COLUP0)


@inline
def is_position(register: int) -> bool:
    return reg.POSP0 <= register <= reg.POSBL


@inline
def around(pixels: int) -> int:
    """The shorter way round the scanline."""
    return (pixels + WIDTH // 2) % WIDTH - WIDTH // 2


@inline
def moved_register(tia: Record, register: int, amount: int) -> int:
    value = tia.registers[register] + amount
    return value % WIDTH if is_position(register) else value & 0xFF


@inline
def propagate_write(m: Record, t: Record, register: int, value: int, tangent: int, cycle: int) -> None:
    """Call this just after a write of `value`, which has this tangent."""
    tangents, kept = t.tangents, int64(KEPT_BITS[register])
    if kept:
        tangents[TIA_SLOT + register] = (
            _masked(t, tangent, value, kept) if tangent and kept != 0xFF else tangent
        )
        if register == reg.GRP0:
            tangents[TIA_SLOT + reg.OLDGRP1] = tangents[TIA_SLOT + reg.GRP1]
        elif register == reg.GRP1:
            tangents[TIA_SLOT + reg.OLDGRP0] = tangents[TIA_SLOT + reg.GRP0]
            tangents[TIA_SLOT + reg.OLDENABL] = tangents[TIA_SLOT + reg.ENABL]
        elif register >= reg.RESMP0:  # A missile that is let go lands on its player.
            missile = register & 1
            if t.locked[missile] and not (value & kept):
                tangents[TIA_SLOT + reg.POSM0 + missile] = tangents[TIA_SLOT + reg.POSP0 + missile]
            t.locked[missile] = value & kept
    elif register == reg.WSYNC:
        tangents[CLOCK] = 0
    else:
        _propagate_strobe(m, t, register, cycle)


@inline
def _masked(t: Record, tangent: int, value: int, kept: int) -> int:
    masked = reserve(t, length(tangent))
    for place in places(tangent):
        term = t.heap[place]
        up, down = (value + change(term, UP)) & kept, (value + change(term, DOWN)) & kept
        masked = append(t, masked, pack(node_of(term), up - (value & kept), down - (value & kept)))
    return finished(masked)


@inline
def _propagate_strobe(m: Record, t: Record, register: int, cycle: int) -> None:
    if reg.RESP0 <= register <= reg.RESBL:
        index, clock = register - reg.RESP0, t.tangents[CLOCK]
        now, position = reset_position(index, 3 * cycle % CLOCKS_PER_LINE), reserve(t, length(clock))
        for place in places(clock):
            term = t.heap[place]
            up = reset_position(index, 3 * (cycle + change(term, UP)) % CLOCKS_PER_LINE)
            down = reset_position(index, 3 * (cycle + change(term, DOWN)) % CLOCKS_PER_LINE)
            position = append(t, position, pack(node_of(term), around(up - now), around(down - now)))
        t.tangents[TIA_SLOT + reg.POSP0 + index] = finished(position)
    elif register == reg.HMCLR:
        for index in range(5):
            t.tangents[TIA_SLOT + reg.HMP0 + index] = 0
    elif register == reg.HMOVE:
        for index in range(5):
            if t.tangents[TIA_SLOT + reg.HMP0 + index]:
                _propagate_motion(m, t, index, cycle)


@noinline
def _propagate_motion(m: Record, t: Record, index: int, cycle: int) -> None:
    motion, value = t.tangents[TIA_SLOT + reg.HMP0 + index], m.tia.registers[reg.HMP0 + index]
    shifts, slot = HMOVE_SHIFT[cycle % CYCLES_PER_LINE], TIA_SLOT + reg.POSP0 + index
    now = shifts[(value >> 4) & 15]
    for place in places(motion):
        term = t.heap[place]
        up = shifts[((value + change(term, UP)) >> 4) & 15]
        down = shifts[((value + change(term, DOWN)) >> 4) & 15]
        position, shift = first_term(t, t.tangents[slot]), pack(node_of(term), up - now, down - now)
        if t.rule == GUIDED and span(position) and span(shift) and node_of(position) != node_of(shift):
            # A coarse and a fine step may nearly cancel, so neither can stand for their sum: one pixel does.
            node = new_node(t)
            record_weight(t, node, node_of(position), span(position) / 2, 2)
            record_weight(t, node, node_of(shift), span(shift) / 2, 2)
            t.tangents[slot] = single(t, pack(node, 1, -1))
        else:
            t.tangents[slot] = added(t, t.tangents[slot], shift)


@noinline
def find_diffs(m: Record, t: Record) -> None:
    """Call this after a TIA access, before its tangents are set. `t.beam` is the TIA after the last one."""
    settle(m)
    beam, tia = t.beam, m.tia
    drawn = tia.row > beam.row or tia.painted_x > beam.painted_x
    if drawn and tia.row >= t.first_row and beam.row <= t.last_row:
        moving = nonzero(t.tangents, TIA_SLOT) | (nonzero(t.tangents, TIA_SLOT + BLOCK) << BLOCK)
        moving &= _COLOURS if t.rule == CONTENT else _VISIBLE
        telling = registers = moving & ~_idle_registers(beam)
        while registers:
            register, registers = pop_lowest(registers)
            t.unpainted[register] = t.tangents[TIA_SLOT + register]
        node = _take_node(t, telling)
        while node:
            for side in (UP, DOWN):
                if _repaint(m, t.scratch, t, moving, telling, node, side):
                    _compare(m, t, node, side)
            node = _take_node(t, telling)
    assign(beam, tia)


@inline
def _idle_registers(tia: Record) -> int:
    """Those that tell nothing by themselves, since their objects are switched off."""
    registers, idle = tia.registers, 0
    for index in range(2):
        player = registers[reg.GRP0 + index] | registers[reg.OLDGRP0 + index]
        missile = registers[reg.ENAM0 + index]
        if not player:
            idle |= _PLACING_PLAYER << index
        if not missile:
            idle |= 1 << (reg.POSM0 + index)
        if not (player | missile | (registers[reg.CTRLPF] & SCORE_MODE)):
            idle |= _SHARED_WITH_MISSILE << index
    return idle if registers[reg.ENABL] | registers[reg.OLDENABL] else idle | (1 << reg.POSBL)


@inline
def _take_node(t: Record, registers: int) -> int:
    """The highest node that has yet to be painted for any of these registers, or 0."""
    node, rest = 0, registers
    while rest:
        register, rest = pop_lowest(rest)
        node = max(node, node_of(first_term(t, t.unpainted[register])))
    while registers and node:
        register, registers = pop_lowest(registers)
        if node_of(first_term(t, t.unpainted[register])) == node:
            t.unpainted[register] = without_first(t.unpainted[register])
    return node


@inline
def _repaint(
    m: Record, scratch: Record, t: Record, registers: int, telling: int, node: int, side: int
) -> bool:
    """Paint the stretch with these registers moved to one side, unless that can make no difference."""
    tia, moved = scratch.tia, 0
    assign(tia, t.beam)
    while registers:
        register, registers = pop_lowest(registers)
        amount = change_by(t, t.tangents[TIA_SLOT + register], node, side)
        if amount:
            tia.registers[register] = moved_register(tia, register, amount)
            moved |= 1 << register
    if not (moved & telling):
        return False
    tia.reflected ^= ((tia.registers[reg.CTRLPF] ^ t.beam.registers[reg.CTRLPF]) & 1) != 0
    show_all(scratch)
    differs = (moved & telling & _READ_BY_PAINTER) != 0 or tia.playfield != t.beam.playfield
    for index in range(5):
        differs |= tia.shapes[index] != t.beam.shapes[index]
    if differs:
        scratch.detail = m.detail
        catch_up(scratch, m.tia.drawn_to)
        settle(scratch)
    return differs


@inline
def _compare(m: Record, t: Record, node: int, side: int) -> None:
    for row in range(max(t.beam.row, t.first_row), min(m.tia.row, t.last_row) + 1):
        start = t.beam.painted_x if row == t.beam.row else 0
        stop = m.tia.painted_x if row == m.tia.row else WIDTH
        _record_diffs(m, t.scratch, t, node, side, row, row, start, stop)


@noinline
def find_delay_diffs(m: Record, t: Record) -> None:
    """After the frame: where the program would have run whole scanlines late, the picture slides down."""
    for row in range(t.first_row, t.last_row + 1):
        for place in places(t.delays[row]):
            term = t.heap[place]
            for side in (UP, DOWN):
                source = row - change(term, side)
                if source != row and 0 <= source < m.wiring.height:
                    _record_diffs(m, m, t, node_of(term), side, row, source, 0, WIDTH)


@noinline
def _record_diffs(
    m: Record, other: Record, t: Record, node: int, side: int, row: int, source: int, start: int, stop: int
) -> None:
    """Where a stretch of this row differs from the same stretch of the other machine's row `source`."""
    page, mapped, count = m.tia.page & 1, m.detail == OBJECTS, t.diff_count
    colours, other_colours = m.frames[page, row], other.frames[page, source]
    objects, other_objects = m.objects[row], other.objects[source]
    for first in range(start & -BLOCK, stop if stop > start else 0, BLOCK):
        differing = unequal(colours, other_colours, first)
        differing |= unequal(objects, other_objects, first) if mapped else 0
        differing &= (1 << min(stop - first, BLOCK)) - (1 << max(start - first, 0))
        while differing and count < MOST_DIFFS:
            offset, differing = pop_lowest(differing)
            diff, x = t.diffs[count], first + offset
            diff.node, diff.pixel, diff.side = node, row * WIDTH + x, 1 if side == UP else -1
            diff.colour, diff.objects = other_colours[x], other_objects[x]
            count += 1
    t.diff_count = count
