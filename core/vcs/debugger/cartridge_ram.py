"""Where the CPU sees a cartridge's own RAM."""

from typing import NamedTuple

import numpy as np

from core.vcs.debugger.addresses import CARTRIDGE
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.rom.rom import Rom
from core.vcs.rom.schemes import BANK, LAYOUTS

_TOP = 0xF000


class RamPage(NamedTuple):
    """Cells that are switched in together, with the addresses at which the first is read and written."""

    cells: range
    read_at: int
    write_at: int


def ram_pages(rom: Rom) -> list[RamPage]:
    """All of a cartridge's RAM, in order. Each window shows the cells up to those of the next."""
    layout = LAYOUTS[rom.scheme]
    starts = [*(window.first_cell or 0 for window in layout.windows), layout.ram]
    return [
        RamPage(range(first, first + window.size), _TOP + window.read_port, _TOP + window.write_port)
        for window, start, stop in zip(layout.windows, starts, starts[1:], strict=False)
        for first in range(start, stop, window.size)
    ]


def cells_written(rom: Rom, rows: np.ndarray) -> np.ndarray:
    """The cell of the cartridge's RAM that each `INSTRUCTION` row writes, or -1."""
    cells, addresses = np.full(len(rows), -1), rows["address"]
    writes = (op.ACCESS[rows["opcode"]] & op.WRITES != 0) & (addresses & CARTRIDGE != 0)
    for index, window in enumerate(LAYOUTS[rom.scheme].windows):
        first, within = rows["first_cells"][:, index], addresses % BANK - window.write_port
        reached = writes & (first >= 0) & (within >= 0) & (within < window.size)
        cells[reached] = (first + within)[reached]
    return cells
