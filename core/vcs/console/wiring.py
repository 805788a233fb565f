"""Builds a machine record around a ROM: the cartridge, the controllers and the TV."""

from typing import NamedTuple

import numpy as np

from core.support.errors import WorkbenchError
from core.vcs.console.ports import wire_ports
from core.vcs.hardware.cartridge import cartridge
from core.vcs.hardware.cpu.decoding import decode
from core.vcs.hardware.machine import CLOCKS_PER_LINE, CYCLES_PER_LINE, MACHINE, MAX_ROM, PIXELS
from core.vcs.rom.rom import Rom

Machine = np.ndarray
"""An array of one `MACHINE` record, which numba takes much faster than the record itself."""

_NTSC_HEIGHT = 210
_LAST_LINE = {"NTSC": 290, "PAL": 342}


class _Scheme(NamedTuple):
    kind: int
    start: tuple[int, ...]  # The kilobytes of the image that are mapped after a reset.
    hot_spots: range = range(0)


_SCHEMES = {
    "2K": _Scheme(cartridge.FLAT, (0, 1, 0, 1)),
    "4K": _Scheme(cartridge.FLAT, (0, 1, 2, 3)),
    "F8": _Scheme(cartridge.BANKED, (4, 5, 6, 7), range(0xFF8, 0xFFA)),
    "F6": _Scheme(cartridge.BANKED, (0, 1, 2, 3), range(0xFF6, 0xFFA)),
    "F4": _Scheme(cartridge.BANKED, (0, 1, 2, 3), range(0xFF4, 0xFFC)),
    "E0": _Scheme(cartridge.E0, (4, 5, 6, 7), range(0xFE0, 0xFF8)),
    "FE": _Scheme(cartridge.FLAT, (0, 1, 2, 3)),
    "DPC": _Scheme(cartridge.DPC, (4, 5, 6, 7), range(0xFF8, 0xFFA)),
}


def build_machine(rom: Rom, tv_format: str) -> Machine:
    """A machine that is wired for this ROM, with its chips all zero."""
    if not rom.available:
        raise WorkbenchError(f"This needs the ROM of {rom.name} (MD5 {rom.md5}), which is not at hand.")
    machine = np.zeros(1, MACHINE)
    machine["detail"] = PIXELS
    machine["rom"][0, : len(rom.image)] = np.frombuffer(rom.image, np.uint8)
    machine["plain"] = _plain_lengths(rom)
    machine["handlers"][0, :MAX_ROM] = decode(machine["rom"][0], machine["plain"][0])

    wiring, game, scheme = machine["wiring"], rom.game, _scheme(rom)
    wiring["scheme"] = scheme.kind
    wiring["first_hot_spot"], wiring["banks"] = scheme.hot_spots.start, len(scheme.hot_spots)
    wiring["superchip"] = rom.scheme.endswith("SC")
    wiring["writes_switch_banks"] = rom.scheme != "F4SC"  # There, ale-py heeds only reads.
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


def starting_segments(rom: Rom) -> np.ndarray:
    """The cartridge's `segments` after a reset."""
    upper = _scheme(rom).start
    lower = (4, 5, 6, 7) if rom.scheme == "FE" else upper
    return np.array([*lower, 0, 0, 0, 0, *upper]) * cartridge.SEGMENT


def _scheme(rom: Rom) -> _Scheme:
    return _SCHEMES[rom.scheme.removesuffix("SC")]


def _plain_lengths(rom: Rom) -> np.ndarray:
    """A machine's `plain`: how far each address is from a hot spot, a port or the end of its segment."""
    special = np.zeros(0x1000, bool)
    special[list(_scheme(rom).hot_spots)] = True
    special[0x80:0x100] = rom.scheme.endswith("SC")
    if rom.scheme == "DPC":
        special[:0x80] = special[0xFC0:] = True
    addresses = np.arange(0x1000)
    stops = np.where(special, addresses, (addresses | (cartridge.SEGMENT - 1)) + 1)
    return np.minimum(np.minimum.accumulate(stops[::-1])[::-1] - addresses, 255)
