"""Keeps the picture in step with the program, as lazily as is exact.

Every TIA access catches up: it moves `drawn_to` on. The pixels so passed are only pending. They are painted
when the row ends, when collisions are read, or just before something changes that would alter them.
"""

from numba import int64

from core.support.jit import Record, inline, noinline
from core.vcs.hardware import registers as reg
from core.vcs.hardware.intrinsics import unlikely
from core.vcs.hardware.machine import CLOCKS_PER_LINE, COLLISIONS, CYCLES_PER_LINE, MAX_HEIGHT, WIDTH
from core.vcs.hardware.tia.painter import BLANK_WIDTH, blacken, paint
from core.vcs.hardware.tia.shapes import ball_shape, missile_shape, player_shape, playfield_cells

_STAR_DRIFT = (18, 33, 0, 17)
_NO_SIGN = (1 << 62) - 1  # A remainder takes half the work when the compiler knows the sign.


@inline
def cycle_in_line(cycle: int) -> int:
    return (cycle & _NO_SIGN) % CYCLES_PER_LINE


@inline
def catch_up(m: Record, clock: int) -> None:
    if unlikely(clock > m.tia.line_end):
        _finish_rows(m, clock)
    elif clock > m.tia.drawn_to:
        _reach(m, clock)


@inline
def _reach(m: Record, clock: int) -> None:
    """`catch_up`, within the row."""
    tia = m.tia
    tia.drawn_to = clock
    if unlikely(tia.blank_pending):
        x = clock - tia.line_end + WIDTH
        if m.detail != COLLISIONS and x <= 0 and tia.row < MAX_HEIGHT:
            _overshoot(m, x)


@noinline
def _overshoot(m: Record, x: int) -> None:
    """ale-py's black bar reaches too far, until it is painted over."""
    blacken(m, 0, min(BLANK_WIDTH - x, WIDTH))


@inline
def settle(m: Record) -> None:
    """Paint the pixels that are pending."""
    tia = m.tia
    start, stop = max(int64(tia.painted_x), 0), min(tia.drawn_to - tia.line_end + WIDTH, WIDTH)
    if stop > start:
        tia.painted_x = stop
        paint(m, start, stop)


@noinline
def _finish_rows(m: Record, clock: int) -> None:
    """`catch_up`, beyond the row and so perhaps beyond the picture."""
    tia, registers, clock = m.tia, m.tia.registers, min(clock, m.wiring.window_end)
    if clock <= tia.drawn_to or clock < m.wiring.window_start:
        return
    while clock > tia.line_end:
        tia.drawn_to = tia.line_end
        settle(m)
        tia.line_end += CLOCKS_PER_LINE
        tia.row += 1
        tia.painted_x = 0
        reflected = (registers[reg.CTRLPF] & 1) != 0
        if unlikely(tia.starfield or tia.hidden[0] or tia.hidden[1] or tia.reflected != reflected):
            tia.reflected = reflected
            tia.hidden[0] = tia.hidden[1] = False
            if tia.starfield:
                tia.star_shape = tia.star_phase = (tia.star_phase + 1) & 3
                registers[reg.POSM0] = (registers[reg.POSM0] - _STAR_DRIFT[tia.star_phase & 3]) % WIDTH
            show_all(m)
    _reach(m, clock)


@inline
def _show(m: Record, index: int, shape: int) -> None:
    tia = m.tia
    if unlikely(shape != tia.shapes[index]):
        settle(m)
        tia.shapes[index] = shape
        tia.active = (tia.active & ~(1 << index)) | ((shape != 0) * (1 << index))


@noinline
def move(m: Record, index: int, shift: int) -> None:
    """Put an object so many pixels to the right. Its shape falls as its position rises."""
    tia = m.tia
    old = tia.registers[reg.POSP0 + index]
    new = tia.registers[reg.POSP0 + index] = (old + shift) % WIDTH
    if tia.shapes[index]:
        settle(m)
        tia.shapes[index] += old - new


@inline
def show_player(m: Record, player: int) -> None:
    """Make the picture follow this player's registers from `drawn_to` on."""
    _show(m, reg.P0 + player, player_shape(m.tia, player))


@inline
def show_missile(m: Record, missile: int) -> None:
    _show(m, reg.M0 + missile, missile_shape(m.tia, missile))


@inline
def show_ball(m: Record) -> None:
    _show(m, reg.BL, ball_shape(m.tia))


@inline
def show_playfield(m: Record) -> None:
    tia, cells = m.tia, playfield_cells(m.tia)
    if cells != tia.playfield:
        settle(m)
        tia.playfield = cells
        tia.active = (tia.active & ~(1 << reg.PF)) | ((cells != 0) * (1 << reg.PF))


@noinline
def show_all(m: Record) -> None:
    for index in range(2):
        show_player(m, index)
        show_missile(m, index)
    show_ball(m)
    show_playfield(m)
