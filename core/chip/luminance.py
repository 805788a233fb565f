"""The pixel that a chip's console has just drawn."""

import copy

from core.chip.coupled import ConsoleChip
from core.chip.simulator import Simulator
from core.study.system import lacking
from core.vcs.hardware.machine import CYCLES_PER_LINE, HBLANK
from resources.palettes import luminance


def beam_luminance(chip: Simulator) -> float:
    """Its grey level, 0 to 255; 0 while the beam is off the screen. The chip must have a single lane."""
    if not isinstance(chip, ConsoleChip):
        raise lacking("a picture")
    scanline, cycle = divmod(chip.cycle - 1, CYCLES_PER_LINE)
    x, y = 3 * cycle + 2 - HBLANK, scanline - chip.console.rom.game.first_line
    if not chip.console.mid_frame or x < 0 or not 0 <= y < len(chip.console.screen):
        return 0.0
    # The TIA paints lazily, so a copy ends the frame. Whatever its own CPU does, it cannot change the past.
    console = copy.copy(chip.console)
    console.step()
    return float(luminance(console.tv_format)[console.screen[y, x]])
