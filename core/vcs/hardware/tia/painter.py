"""Turns shapes into collisions and pixels, 32 at a time."""

import numpy as np
from numba import int64

from core.support.jit import Record, inline, noinline
from core.vcs.hardware import registers as reg
from core.vcs.hardware.intrinsics import LANES, masked_store, trailing_zeros, unlikely
from core.vcs.hardware.machine import COLLISIONS, MAX_HEIGHT, OBJECTS, SHOWN, WIDTH
from core.vcs.hardware.registers import BL, M0, M1, P0, P1, PF
from core.vcs.hardware.tia.shapes import filled, playfield_pixels, shape_extent, shape_pixels

BLANK_WIDTH = 8
SCORE_MODE, PRIORITY = 2, 4
_GROUP = 0x100 - LANES  # Rounds an x down to the first of its 32 pixels.

# A byte of `m.objects` has a bit for each object on that pixel, and these two, which settle who wins it.
FIELD_IN_FRONT = 0x40
PLAYFIELD_OVER_P1 = 0x80

# The pair of objects behind each bit of `tia.collisions`; bits 2n + 1 and 2n are bits 7 and 6 of register n.
# fmt: off
COLLISION_PAIRS = (
    (M0, P0), (M0, P1), (M1, P1), (M1, P0), (P0, BL), (P0, PF), (P1, BL), (P1, PF),
    (M0, BL), (M0, PF), (M1, BL), (M1, PF), None, (BL, PF), (M0, M1), (P0, P1),
)
# fmt: on
_PAIRS = {1 << bit: (1 << pair[0]) | (1 << pair[1]) for bit, pair in enumerate(COLLISION_PAIRS) if pair}
# The latches that are set by each set of objects on one pixel.
_LATCHES = np.array([sum(bit for bit in _PAIRS if not (_PAIRS[bit] & ~met)) for met in range(64)], np.int64)


def _overrunning_sets() -> np.ndarray:
    """By score mode and set of active objects: whether ale-py paints them in whole groups of 4 pixels."""
    table = np.zeros((2, 64), bool)
    table[:, [1 << one for one in range(6)]] = True
    table[:, [(1 << a) | (1 << b) for a, b in ((P0, P1), (M0, M1), (BL, M0), (BL, M1), (BL, P1))]] = True
    table[0, [(1 << PF) | (1 << other) for other in (P0, P1, BL)]] = True
    return table


_OVERRUNS = _overrunning_sets()


@inline
def paint(m: Record, start: int, stop: int) -> None:
    """Paint the pixels from `start` up to `stop` of the current row, with the registers as they stand."""
    tia = m.tia
    blank = tia.blank_pending and start < BLANK_WIDTH
    if blank and stop >= BLANK_WIDTH:
        tia.blank_pending = False
    if m.detail != COLLISIONS and 0 <= tia.row < MAX_HEIGHT:
        m.read_first[SHOWN] |= tia.active
        _draw(m, start, stop, blank)
    elif _LATCHES[tia.active & 63] & ~tia.collisions and not (tia.registers[reg.VBLANK] & 2):
        m.read_first[SHOWN] |= tia.active
        _find_collisions(tia, start, stop)


@inline
def blacken(m: Record, start: int, stop: int) -> None:
    y, x = m.tia.row & (MAX_HEIGHT - 1), start & _GROUP
    row, mapped = m.frames[m.tia.page & 1, y], m.detail == OBJECTS
    while x < stop:
        masked_store(row, x, _span(x, start, stop), 0, 0)
        if unlikely(mapped):
            masked_store(m.objects[y], x, _span(x, start, stop), 0, 0)
        x += LANES


@noinline
def _find_collisions(tia: Record, start: int, stop: int) -> None:
    anywhere, crowded = _extents(tia)
    groups = (anywhere if tia.playfield else crowded) & _groups(start, stop)
    while groups:
        group = trailing_zeros(groups)
        groups &= groups - 1
        x = (group * LANES) & _GROUP
        if playfield_pixels(tia.playfield, x) or (crowded >> group) & 1:
            _collide(tia, _objects_at(tia, x, _span(x, start, stop)))


@noinline
def _draw(m: Record, start: int, stop: int, blank: bool) -> None:
    tia, registers = m.tia, m.tia.registers
    if registers[reg.VBLANK] & 2:
        blacken(m, start, stop)
    else:
        groups = -1 if registers[reg.CTRLPF] & SCORE_MODE and tia.playfield else _extents(tia)[0]
        if start == 0 and stop == WIDTH:
            _draw_field(m, 0, WIDTH)  # With constants, it is unrolled.
        else:
            stop = _overrun(tia, start, stop)
            _draw_field(m, start, stop)
        if unlikely(m.detail == OBJECTS):
            _map_field(m, start, stop)
        groups &= _groups(start, stop)
        if groups:
            _draw_objects(m, start, stop, groups)
    if blank:
        blacken(m, start % BLANK_WIDTH, BLANK_WIDTH)  # The compiler then sees that it is one store.


@inline
def _draw_field(m: Record, start: int, stop: int) -> None:
    """The background and the playfield, which is all that most pixels show."""
    tia, x = m.tia, start & _GROUP
    row, playfield = m.frames[tia.page & 1, tia.row & (MAX_HEIGHT - 1)], tia.playfield
    background = tia.registers[reg.COLUBK] | tia.colour_loss
    colour = tia.registers[reg.COLUPF] | tia.colour_loss
    while x < stop:
        span = _span(x, start, stop)
        masked_store(row, x, span, 0, background)
        masked_store(row, x, playfield_pixels(playfield, x) & span, 0, colour)
        x += LANES


@inline
def _map_field(m: Record, start: int, stop: int) -> None:
    tia, x = m.tia, start & _GROUP
    row, playfield = m.objects[tia.row & (MAX_HEIGHT - 1)], tia.playfield
    order = FIELD_IN_FRONT * ((tia.registers[reg.CTRLPF] & PRIORITY) != 0)
    while x < stop:
        span = _span(x, start, stop)
        masked_store(row, x, span, 0, order)
        masked_store(row, x, playfield_pixels(playfield, x) & span, 0, order | (1 << PF))
        x += LANES


@noinline
def _draw_objects(m: Record, start: int, stop: int, groups: int) -> None:
    """Whatever else there is, in the groups of 32 pixels that have a bit in `groups`."""
    tia, y = m.tia, m.tia.row & (MAX_HEIGHT - 1)
    registers, row, loss = tia.registers, m.frames[tia.page & 1, y], tia.colour_loss
    in_front = (registers[reg.CTRLPF] & PRIORITY) != 0
    # With priority too, ale-py keeps the score colours only while the playfield is alone.
    scoring = (registers[reg.CTRLPF] & SCORE_MODE) != 0 and (not in_front or tia.active == (1 << PF))
    while groups:
        x = (trailing_zeros(groups) * LANES) & _GROUP
        groups &= groups - 1
        span = _span(x, start, stop)
        objects = _objects_at(tia, x, span)
        _collide(tia, objects)
        first, second, field = objects[P0] | objects[M0], objects[P1] | objects[M1], objects[BL] | objects[PF]
        left_field = 0
        if scoring:
            left_field = objects[PF] & _span(x, 0, max(x, WIDTH // 2))
            first, second = first | left_field, second | objects[PF]
        elif in_front:
            first, second = first & ~field, second & ~field
        masked_store(row, x, objects[BL], 0, registers[reg.COLUPF] | loss)
        masked_store(row, x, second, 0, registers[reg.COLUP1] | loss)
        masked_store(row, x, first, 0, registers[reg.COLUP0] | loss)
        if unlikely(m.detail == OBJECTS):
            masked_store(m.objects[y], x, left_field, 0xFF, PLAYFIELD_OVER_P1)
            for index in range(5):
                masked_store(m.objects[y], x, objects[index], 0xFF, 1 << index)


@inline
def _extents(tia: Record) -> tuple[int, int]:
    """The groups of 32 pixels that may hold an object besides the playfield, and those that may hold two."""
    anywhere = crowded = 0
    if tia.active & ~(1 << PF):
        for index in range(5):
            extent = shape_extent(tia.shapes[index])
            crowded |= anywhere & extent
            anywhere |= extent
    return anywhere, crowded


@inline
def _groups(start: int, stop: int) -> int:
    """A bit for each group of 32 pixels that has any between `start` and `stop`."""
    return (2 << (((stop - 1) >> 5) & 7)) - (1 << ((start >> 5) & 7))


@inline
def _span(x: int, start: int, stop: int) -> int:
    """A bit for each of the 32 pixels from `x` on that lies between `start` and `stop`."""
    return (1 << min(stop - x, LANES)) - (1 << max(start - x, 0))


@inline
def _objects_at(tia: Record, x: int, span: int) -> tuple[int, ...]:
    shapes, p0, p1, m0, m1, ball = tia.shapes, 0, 0, 0, 0, 0
    if tia.active & ((1 << P0) | (1 << P1)):
        p0, p1 = shape_pixels(shapes[P0], x) & span, shape_pixels(shapes[P1], x) & span
    if tia.active & ((1 << M0) | (1 << M1) | (1 << BL)):
        m0, m1 = shape_pixels(shapes[M0], x) & span, shape_pixels(shapes[M1], x) & span
        ball = shape_pixels(shapes[BL], x) & span
    return p0, p1, m0, m1, ball, playfield_pixels(tia.playfield, x) & span


@inline
def _collide(tia: Record, objects: tuple[int, ...]) -> None:
    covered = shared = 0
    for pixels in objects:
        shared |= covered & pixels
        covered |= pixels
    while unlikely(shared != 0):
        pixel, met, alike = shared & -shared, 0, shared
        for index in range(6):
            present = (objects[index] & pixel) != 0
            met |= present * (1 << index)
            alike &= objects[index] if present else ~objects[index]
        tia.collisions |= _LATCHES[met & 63]
        shared &= ~alike


@inline
def _overrun(tia: Record, start: int, stop: int) -> int:
    """Where ale-py really stops. The extra pixels show only when a frame ends in the middle of a row."""
    group = stop & ~3
    if group == stop or group < start or not _OVERRUNS[(tia.registers[reg.CTRLPF] >> 1) & 1, tia.active & 63]:
        return stop
    x, touched = group & ~7, 0
    for index in range(5):
        shape = int64(tia.shapes[index])
        touched |= shape_pixels(filled(shape) if index <= P1 else shape, x)
    return stop if (touched >> (group - x)) & 15 else group + 4
