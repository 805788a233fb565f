"""One step of the console: a frame, or as much of one as ale-py's instruction limit allows."""

import numpy as np

from core.support.jit import Record, entry, inline, noinline
from core.vcs.hardware.bus import is_tia, read
from core.vcs.hardware.cartridge.cartridge import code_offset, rom_offset
from core.vcs.hardware.controllers import press
from core.vcs.hardware.cpu.cpu import step_instruction
from core.vcs.hardware.cpu.decoding import LEAVE, decode_again
from core.vcs.hardware.cpu.dispatch import run_plain_rom
from core.vcs.hardware.machine import (
    CLOCKS_PER_LINE,
    COLLISIONS,
    CYCLES_PER_LINE,
    MAX_HEIGHT,
    NEVER,
    OBJECTS,
    STALLED,
    WIDTH,
)
from core.vcs.hardware.tia.beam import settle
from core.vcs.hardware.tia.sound import begin_sound, sound_until

INSTRUCTIONS_PER_STEP = 25_000
NO_PAUSE = 1 << 62
_HMOVE_FORGOTTEN = -CYCLES_PER_LINE
_DUMP_FORGOTTEN = -20_000


@entry
def play(machine: np.ndarray, action: int) -> None:
    run_step(machine[0], action)


@inline
def run_step(m: Record, action: int) -> None:
    """Run a whole step, or the rest of one that was begun an instruction at a time."""
    if not m.mid_step:
        begin_step(m, action)
    run_until(m, NO_PAUSE)
    end_step(m)


@noinline
def run_until(m: Record, cycle: int) -> None:
    """Run until the step is over, or a few instructions beyond this cycle."""
    m.pause_at = cycle
    while _running(m):
        run_plain_rom(m)
        while _running(m):
            if m.cpu.pc & 0x1000:
                decode_again(m, rom_offset(m, m.cpu.pc))
            step_instruction(m)
            if m.cpu.pc & 0x1000 and m.handlers[code_offset(m, m.cpu.pc)] != LEAVE:
                break


@inline
def _running(m: Record) -> bool:
    return m.cpu.left > 0 and m.cpu.cycle < m.pause_at


@noinline
def begin_step(m: Record, action: int) -> None:
    """Set the inputs. Call `step_instruction` while `m.cpu.left` is positive, and then `end_step`."""
    press(m, action)
    if not m.tia.unfinished:
        _begin_frame(m)
    begin_sound(m)
    m.mid_step = m.tia.unfinished = True
    m.faults |= STALLED
    m.cpu.left = 0 if m.jammed else INSTRUCTIONS_PER_STEP


@inline
def _begin_frame(m: Record) -> None:
    """The current scanline becomes line 0. The buffers swap uncleared, so a short frame shows an old one."""
    tia = m.tia
    elapsed = m.cpu.cycle - m.cpu.cycle % CYCLES_PER_LINE
    m.cpu.cycle -= elapsed
    m.riot.timer_set_at -= elapsed
    m.cartridge.dpc.music_at -= elapsed
    if tia.vsync_due != NEVER:
        tia.vsync_due = max(tia.vsync_due - elapsed, 0)
    # Times too old to matter are all made alike, so that states with the same future compare equal.
    tia.hmove_at = max(tia.hmove_at - elapsed, _HMOVE_FORGOTTEN)
    tia.dump_released_at = max(tia.dump_released_at - elapsed, _DUMP_FORGOTTEN)
    tia.frame_began_at = m.cpu.cycle
    tia.page ^= 1
    tia.greyed = False
    tia.colour_loss = tia.line_count & 1 if m.wiring.pal else 0
    tia.drawn_to = m.wiring.window_start
    tia.line_end = m.wiring.window_start + CLOCKS_PER_LINE
    tia.row = tia.painted_x = 0
    if m.detail == OBJECTS:
        for y in range(MAX_HEIGHT):
            for x in range(WIDTH):
                m.objects[y, x] = 0


@noinline
def end_step(m: Record) -> None:
    tia, line = m.tia, m.cpu.cycle // CYCLES_PER_LINE
    settle(m)
    sound_until(m, m.cpu.cycle)
    m.mid_step = False
    # ale-py now reads all of RAM over the bus. Only a program that is running in the TIA can tell.
    m.cpu.bus = read(m, m.cpu, 0xFF) if is_tia(m.cpu.pc) else 0
    if not tia.unfinished:
        tia.line_count = line
    elif not tia.greyed:
        tia.greyed = True
        if m.detail != COLLISIONS:  # ale-py greys what is left of an unfinished frame.
            pixels = m.frames[tia.page & 1]
            for y in range(max(line - m.wiring.first_line, 0), m.wiring.height):
                for x in range(WIDTH):
                    pixels[y, x] = pixels[y, x] % 16 // 2
