"""Bank switching, and the ways to a cartridge's RAM and to the DPC."""

from numba import int64

from core.support.jit import Record, inline, noinline
from core.vcs.hardware.cartridge.dpc import read_dpc, step_random, write_dpc
from core.vcs.hardware.cartridge.ram import NO_CELL, cell_at, get_cell, set_cell
from core.vcs.hardware.machine import MAX_ROM, MOST_SWITCHES

SEGMENT = 0x400
UPPER = 8  # Segments as seen with A13 high. Only scheme FE tells them from the lower ones.
UNDER_RAM = MAX_ROM  # Added to a segment's offset while RAM hides it. No handlers lie so far out.
KEEP = -2  # In a row of `switches`.
NO_SPOT, NEXT_BANK, ROM_LATCH, RAM_LATCH = 0, *range(MOST_SWITCHES, MOST_SWITCHES + 3)
"""In `hot_spots`, besides the numbers of rows in `switches`."""
READING = -1  # In place of the byte that is written.

_TIA_MIRROR = 0x40


@inline
def code_offset(m: Record, address: int) -> int:
    """Where in `handlers` a cartridge address now points."""
    offset = m.cartridge.segments[(address >> 10) & (UPPER | 3)] + (address & (SEGMENT - 1))
    return offset & (2 * MAX_ROM - 1)


@inline
def rom_offset(m: Record, address: int) -> int:
    """Where in the ROM image a cartridge address now points."""
    return code_offset(m, address) & (MAX_ROM - 1)


@inline
def routed(board: Record, address: int, writes: bool) -> int:
    """Where an access really goes, unless it reaches cartridge RAM. ale-py sends some to other chips.

    On a board with a latch, $00-$3F read as the cartridge, and writes to the cartridge go on to the TIA.
    """
    if board.latch:
        if writes and address & 0x1000:
            return _TIA_MIRROR | (address & 0x3F)
        if not writes and not address & 0x1FC0:
            return address | 0x1000
    return address


@inline
def read(m: Record, address: int, cycle: int) -> int:
    """A read of anything but plain ROM. One that switches banks returns a byte of the new bank."""
    if m.board.dpc:
        step_random(m.cartridge.dpc)
        if (address & 0xFFF) < 0x40:
            return read_dpc(m, address & 0xFFF, cycle)
    cell = cell_at(m.board, m.cartridge.first_cells, address, False)
    if cell != NO_CELL:
        return get_cell(m, cell)
    touch(m, address, READING)
    offset = rom_offset(m, address)
    m.rom_read[offset] = 1
    return int64(m.rom[offset])


@inline
def peek(m: Record, address: int) -> int:
    cell = cell_at(m.board, m.cartridge.first_cells, address, False)
    return int64(m.rom[rom_offset(m, address)]) if cell == NO_CELL else get_cell(m, cell)


@inline
def write(m: Record, address: int, value: int) -> bool:
    """Returns whether RAM took the byte."""
    cell = cell_at(m.board, m.cartridge.first_cells, address, True)
    if cell != NO_CELL:
        set_cell(m, cell, value)
        return True
    if m.board.dpc:
        step_random(m.cartridge.dpc)
        write_dpc(m.cartridge.dpc, address & 0xFFF, value)
    if m.board.writes_switch:
        touch(m, address, value)
    return False


@inline
def touch(m: Record, address: int, value: int) -> None:
    """Switch banks, if this is a hot spot."""
    spot = int64(m.hot_spots[address & 0x1FFF])
    if spot != NO_SPOT:
        _switch(m, spot, value)


@noinline
def _switch(m: Record, spot: int, value: int) -> None:
    first_cells, size = m.cartridge.first_cells, m.board.rom_size
    if spot < MOST_SWITCHES:
        for segment in range(4):
            if m.switches[spot, segment] != KEEP:
                _map(m, segment, m.switches[spot, segment])
        for window in range(2):
            if m.switches[spot, 4 + window] != KEEP:
                first_cells[window] = m.switches[spot, 4 + window]
    elif spot == NEXT_BANK:
        for segment in range(4):
            _map(m, segment, (m.cartridge.segments[segment] + 4 * SEGMENT) % size)
    elif value != READING:
        first_cells[0] = value * SEGMENT % m.board.ram_size if spot == RAM_LATCH else NO_CELL
        for segment in range(2):
            _map(m, segment, UNDER_RAM if spot == RAM_LATCH else (2 * value + segment) * SEGMENT % size)


@inline
def _map(m: Record, segment: int, offset: int) -> None:
    m.cartridge.segments[segment] = m.cartridge.segments[UPPER + segment] = offset
