"""The pixel that a chip's console has just drawn."""

from core.chip.coupled import ConsoleChip
from core.chip.simulator import Simulator
from core.study.system import lacking
from core.vcs.console.wiring import copy_machine
from core.vcs.hardware.frame import play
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
    machine = copy_machine(chip.console._machine)
    play(machine, 0)
    return float(luminance(chip.console.tv_format)[machine["frames"][0, machine["tia"]["page"][0] & 1, y, x]])
