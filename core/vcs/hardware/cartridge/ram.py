"""A cartridge's own RAM, of which up to two windows show some cells.

The first 128 cells, which are all that a Superchip has, lie in `STATE`. The rest are the machine's
`extra_ram`, so that the states of other games stay small.
"""

import numpy as np
from numba import int64

from core.support.jit import Record, inline
from core.vcs.hardware.machine import MAX_CARTRIDGE_RAM, SUPERCHIP_SIZE

NO_CELL = -1


@inline
def cell_at(board: Record, first_cells: np.ndarray, address: int, writes: bool) -> int:
    """The cell that an access reaches while the windows start at these cells, or `NO_CELL`."""
    if board.ram_size and address & 0x1000:
        for window in range(2):
            size = board.window_size[window]
            within = (address & 0xFFF) - (board.write_port[window] if writes else board.read_port[window])
            if first_cells[window] >= 0 and 0 <= within < (size if writes else board.read_size[window]):
                return (first_cells[window] + (within & (size - 1))) & (board.ram_size - 1)
    return NO_CELL


@inline
def get_cell(m: Record, cell: int) -> int:
    cell &= MAX_CARTRIDGE_RAM - 1
    return int64(m.cartridge.ram[cell] if cell < SUPERCHIP_SIZE else m.extra_ram[cell - SUPERCHIP_SIZE])


@inline
def set_cell(m: Record, cell: int, value: int) -> None:
    cell &= MAX_CARTRIDGE_RAM - 1
    if cell < SUPERCHIP_SIZE:
        m.cartridge.ram[cell] = value
    else:
        m.extra_ram[cell - SUPERCHIP_SIZE] = value


@inline
def extra_cells(m: Record) -> int:
    """How much of `extra_ram` is in use."""
    return max(m.board.ram_size - SUPERCHIP_SIZE, 0)


@inline
def copy_extra_ram(m: Record, target: np.ndarray, source: np.ndarray) -> None:
    for cell in range(extra_cells(m)):
        target[cell] = source[cell]
