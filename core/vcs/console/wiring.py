"""Builds a machine record around a ROM: the cartridge, the controllers and the TV."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from core.support.errors import WorkbenchError
from core.vcs.console.board import bus_tables
from core.vcs.console.ports import wire_ports
from core.vcs.hardware.cartridge.cartridge import UNDER_RAM
from core.vcs.hardware.cpu.decoding import decode
from core.vcs.hardware.machine import CLOCKS_PER_LINE, CYCLES_PER_LINE, MACHINE, PIXELS, SUPERCHIP_SIZE
from core.vcs.rom.rom import Rom
from core.vcs.rom.schemes import LAYOUTS

Machine = np.ndarray
"""An array of one `MACHINE` record, which numba takes much faster than the record itself."""

_NTSC_HEIGHT = 210
_LAST_LINE = {"NTSC": 290, "PAL": 342}
_BEYOND_THE_END = 8  # Bytes after the ROM that a look at an instruction's operands may reach.


def build_machine(rom: Rom, tv_format: str) -> Machine:
    """A machine that is wired for this ROM, with its chips all zero."""
    if not rom.available:
        raise WorkbenchError(f"This needs the ROM of {rom.name} (MD5 {rom.md5}), which is not at hand.")
    machine, tables = np.empty(1, MACHINE), bus_tables(rom)
    for part in _parts_in_use(len(rom.image), LAYOUTS[rom.scheme].ram):
        machine.view(np.uint8)[part] = 0
    for name in ("board", "hot_spots", "switches", "plain", "plain_code"):
        machine[name] = getattr(tables, name)
    machine["detail"] = PIXELS
    load_image(machine, rom.image)

    wiring, game = machine["wiring"], rom.game
    wiring["hmove_blanks"] = game.hmove_blanks
    wire_ports(wiring, game)

    height = screen_height(rom, tv_format)
    wiring["pal"], wiring["first_line"], wiring["height"] = tv_format == "PAL", game.first_line, height
    wiring["window_start"] = game.first_line * CLOCKS_PER_LINE
    wiring["window_end"] = (game.first_line + height) * CLOCKS_PER_LINE
    wiring["overflow_at"] = (_LAST_LINE[tv_format] + 1) * CYCLES_PER_LINE
    return machine


def screen_height(rom: Rom, tv_format: str) -> int:
    return rom.game.pal_height if tv_format == "PAL" and rom.game.height == _NTSC_HEIGHT else rom.game.height


def load_image(machine: Machine, image: bytes) -> None:
    """Put other bytes of the same length in a machine's ROM, and decode them. Its state stays as it is."""
    rom, size = machine["rom"][0], int(machine["board"]["rom_size"][0])
    rom[:size] = np.frombuffer(image, np.uint8)
    latch = bool(machine["board"]["latch"][0])
    machine["handlers"][0, :size] = decode(rom[: size + 1], machine["plain_code"][0], latch)


def copy_machine(machine: Machine) -> Machine:
    """Much quicker than `machine.copy()`, which also copies the room for larger cartridges."""
    copy = np.empty(1, MACHINE)
    target, source = copy.view(np.uint8), machine.view(np.uint8)
    for part in parts_in_use(machine):
        target[part] = source[part]
    return copy


def parts_in_use(machine: Machine) -> tuple[slice, ...]:
    """The runs of a machine's bytes that mean anything. No kernel reads the others."""
    board = machine["board"]
    return _parts_in_use(board["rom_size"].item(), board["ram_size"].item())


@cache
def _parts_in_use(rom_size: int, ram_size: int) -> tuple[slice, ...]:
    def bounds(name: str) -> tuple[int, int]:
        assert MACHINE.fields
        kind, start = MACHINE.fields[name][:2]
        return start, start + kind.itemsize

    used, (first, last) = rom_size + _BEYOND_THE_END, bounds("handlers")
    fields = [
        (*bounds("extra_ram"), max(ram_size - SUPERCHIP_SIZE, 0)),
        *((*bounds(name), used) for name in ("rom", "rom_read")),
        (first, first + UNDER_RAM, used),
        (first + UNDER_RAM, last, used),
    ]
    edges = [edge for start, stop, size in sorted(fields) for edge in (min(start + size, stop), stop)]
    return tuple(map(slice, [0, *edges[1::2]], [*edges[::2], MACHINE.itemsize]))


def cartridge_ram_parts(machine: Machine) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Views of the cartridge's RAM: the cells that lie in `STATE`, and the rest."""
    size = machine["board"]["ram_size"].item()
    return machine["cartridge"]["ram"][0, :size], machine["extra_ram"][0, : max(size - SUPERCHIP_SIZE, 0)]
