"""Turns shapes into collisions and pixels, 32 at a time."""

import numpy as np
from numba import int64

from core.hardware import registers as reg
from core.hardware.intrinsics import LANES, stencil
from core.hardware.jit import Record, inline, outline
from core.hardware.machine import COLLISIONS, MAX_HEIGHT, OBJECTS, WIDTH
from core.hardware.registers import BL, M0, M1, P0, P1, PF
from core.hardware.shapes import filled, playfield_pixels, shape_pixels

BLANK_WIDTH = 8
SCORE_MODE, PRIORITY = 2, 4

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
_LATCHES = np.array(
    [
        sum(
            1 << bit
            for bit, pair in enumerate(COLLISION_PAIRS)
            if pair and met >> pair[0] & met >> pair[1] & 1
        )
        for met in range(64)
    ],
    np.int64,
)


def _overrunning_sets() -> np.ndarray:
    """By score mode and set of active objects: whether ale-py paints them in whole groups of 4 pixels."""
    table = np.zeros((2, 64), bool)
    table[:, [1 << one for one in range(6)]] = True
    table[:, [1 << a | 1 << b for a, b in ((P0, P1), (M0, M1), (BL, M0), (BL, M1), (BL, P1))]] = True
    table[0, [1 << PF | 1 << other for other in (P0, P1, BL)]] = True
    return table


_OVERRUNS = _overrunning_sets()


@outline
def paint(m: Record, start: int, stop: int) -> None:
    """Paint the pixels from `start` up to `stop` of the current row, with the registers as they stand."""
    tia = m.tia
    blank = tia.blank_pending and start < BLANK_WIDTH
    if blank and stop >= BLANK_WIDTH:
        tia.blank_pending = False
    shown = m.detail != COLLISIONS and 0 <= tia.row < MAX_HEIGHT
    if tia.registers[reg.VBLANK] & 2:
        if shown:
            blacken(m, start, stop)
    elif shown:
        _paint_objects(m, start, _overrun(tia, start, stop))
    elif tia.active & tia.active - 1:
        for x in range(start & -LANES, stop, LANES):
            _collide(tia, _objects_at(tia, x, _span(x, start, stop)))
    if blank and shown:
        blacken(m, start, BLANK_WIDTH)


@inline
def blacken(m: Record, start: int, stop: int) -> None:
    y = m.tia.row & MAX_HEIGHT - 1
    for x in range(start & -LANES, stop, LANES):
        stencil(m.frames[m.tia.page & 1, y], x, _span(x, start, stop), 0, 0)
        if m.detail == OBJECTS:
            stencil(m.objects[y], x, _span(x, start, stop), 0, 0)


@inline
def _paint_objects(m: Record, start: int, stop: int) -> None:
    tia, y = m.tia, m.tia.row & MAX_HEIGHT - 1
    registers, row, loss = tia.registers, m.frames[tia.page & 1, y], tia.colour_loss
    in_front = registers[reg.CTRLPF] & PRIORITY != 0
    # With priority too, ale-py keeps the score colours only while the playfield is alone.
    scoring = registers[reg.CTRLPF] & SCORE_MODE != 0 and (not in_front or tia.active == 1 << PF)
    background, field_colour = registers[reg.COLUBK] | loss, registers[reg.COLUPF] | loss
    colour0, colour1 = registers[reg.COLUP0] | loss, registers[reg.COLUP1] | loss
    for x in range(start & -LANES, stop, LANES):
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
        stencil(row, x, span, 0, background)
        stencil(row, x, field, 0, field_colour)
        stencil(row, x, second, 0, colour1)
        stencil(row, x, first, 0, colour0)
        if m.detail == OBJECTS:
            stencil(m.objects[y], x, span, 0, FIELD_IN_FRONT * in_front)
            stencil(m.objects[y], x, left_field, 0xFF, PLAYFIELD_OVER_P1)
            for index in range(6):
                stencil(m.objects[y], x, objects[index], 0xFF, 1 << index)


@inline
def _span(x: int, start: int, stop: int) -> int:
    """A bit for each of the 32 pixels from `x` on that lies between `start` and `stop`."""
    return (1 << min(stop - x, LANES)) - (1 << max(start - x, 0))


@inline
def _objects_at(tia: Record, x: int, span: int) -> tuple[int, ...]:
    shapes, p0, p1, m0, m1, ball = tia.shapes, 0, 0, 0, 0, 0
    if tia.active & (1 << P0 | 1 << P1):
        p0, p1 = shape_pixels(shapes[P0], x) & span, shape_pixels(shapes[P1], x) & span
    if tia.active & (1 << M0 | 1 << M1 | 1 << BL):
        m0, m1 = shape_pixels(shapes[M0], x) & span, shape_pixels(shapes[M1], x) & span
        ball = shape_pixels(shapes[BL], x) & span
    return p0, p1, m0, m1, ball, playfield_pixels(tia.playfield, x) & span


@inline
def _collide(tia: Record, objects: tuple[int, ...]) -> None:
    covered = shared = 0
    for pixels in objects:
        shared |= covered & pixels
        covered |= pixels
    while shared:
        pixel, met, alike = shared & -shared, 0, shared
        for index in range(6):
            present = objects[index] & pixel != 0
            met |= present * (1 << index)
            alike &= objects[index] if present else ~objects[index]
        tia.collisions |= _LATCHES[met & 63]
        shared &= ~alike


@inline
def _overrun(tia: Record, start: int, stop: int) -> int:
    """Where ale-py really stops. The extra pixels show only when a frame ends in the middle of a row."""
    group = stop & ~3
    if group == stop or group < start or not _OVERRUNS[tia.registers[reg.CTRLPF] >> 1 & 1, tia.active & 63]:
        return stop
    x, touched = group & ~7, 0
    for index in range(5):
        shape = int64(tia.shapes[index])
        touched |= shape_pixels(filled(shape) if index <= P1 else shape, x)
    return stop if touched >> (group - x) & 15 else group + 4
