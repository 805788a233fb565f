"""The TIA's two sound channels, which run only while `m.sound.on`, and as lazily as the picture.

The sound clock beats twice a scanline, and each beat makes a sample. A channel *ticks* every AUDF + 1 beats.
A tick moves its *shifters*, the 5-bit register N and the 4-bit register P, in the way that AUDC picks, and
the channel gives AUDV while bit 3 of P is set. No program can read any of this, so it is no part of a state.
"""

import numpy as np
from numba import int64

from core.support.jit import Record, inline, lookup_table, noinline
from core.vcs.hardware import registers as reg
from core.vcs.hardware.intrinsics import unlikely
from core.vcs.hardware.machine import CYCLES_PER_LINE, MAX_SAMPLES

CYCLES_PER_SAMPLE = CYCLES_PER_LINE // 2
FIRST_SHIFTERS = 0x11  # N is the upper five bits.


def _after_tick(mode: int) -> np.ndarray:
    """What a tick makes of each of the 512 values of the shifters."""
    old, p = np.divmod(np.arange(512), 16)
    n = old
    if mode == 8:
        n = (n << 1) & 31 | ((n >> 4) ^ (p >> 3)) | ((n | p) == 0)
    elif mode in (2, 3, 6, 7, 9, 10, 14, 15):
        n = (n << 1) & 31 | ((n >> 4) ^ (n >> 2)) & 1 | (n == 0)
    if mode in (0, 11):
        shifted = p << 1 | 1
    elif mode <= 3:
        shifted = p << 1 | ((p >> 3) ^ (p >> 2)) & 1 | (p == 0)
    elif mode <= 7:
        shifted = p << 1 | ~p & 1
    elif mode <= 10:
        shifted = p << 1 | (n if mode == 10 else old) >> 4
    else:
        shifted = ~p << 1 | np.isin(p & 7, (1, 2, 3))
    moves = (n & 15) == 8 if mode in (2, 6, 10, 14) else n >> 4 if mode in (3, 7, 15) else True
    return n << 4 | np.where(moves, shifted & 15, p)


_AFTER_TICK = lookup_table([_after_tick(mode) for mode in range(16)], np.int16)


@inline
def begin_sound(m: Record) -> None:
    """A step's samples replace those of the step before."""
    if unlikely(m.sound.on):
        m.sound.first, m.sound.count = m.cpu.cycle // CYCLES_PER_SAMPLE, 0


@inline
def sound_until(m: Record, cycle: int) -> None:
    """Make the samples that are complete by this cycle. Call it just before a sound register changes."""
    if unlikely(m.sound.on):
        generate(m, cycle // CYCLES_PER_SAMPLE - m.sound.first)


@noinline
def generate(m: Record, count: int) -> None:
    """Add samples, from the registers as they stand, until the step has so many."""
    sound, registers = m.sound, m.tia.registers
    for sample in range(max(sound.count, 0), min(count, MAX_SAMPLES)):
        levels = 0
        for channel in range(2):
            sound.dividers[channel] += 1
            if sound.dividers[channel] > registers[reg.AUDF0 + channel]:
                mode, shifters = registers[reg.AUDC0 + channel] & 15, sound.shifters[channel] & 511
                sound.dividers[channel], sound.shifters[channel] = 0, _AFTER_TICK[mode, shifters]
            if sound.shifters[channel] & 8:
                levels |= (int64(registers[reg.AUDV0 + channel]) & 15) << (4 * channel)
        sound.levels[sample], sound.count = levels, sample + 1
