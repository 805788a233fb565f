"""Turns a scheme's row of `core.vcs.rom.schemes` into the tables that the bus reads."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.vcs.hardware.cartridge import cartridge
from core.vcs.hardware.cartridge.ram import NO_CELL
from core.vcs.hardware.machine import BOARD, MOST_SWITCHES
from core.vcs.rom.rom import Rom
from core.vcs.rom.schemes import BANK, KB, SLICE, WINDOW, Board, Layout, board_of

_ADDRESSES = np.arange(2 * BANK)
_BRAZILIAN_SPOTS = [0x2A0, 0x2C0]
_SIGN_OF_UA = b"\x8d\x40\x02"


class BusTables(NamedTuple):
    """The machine's fields of these names, and last the cartridge's after a reset."""

    board: np.ndarray
    hot_spots: NDArray[np.uint8]
    switches: NDArray[np.int32]
    plain: NDArray[np.uint8]
    plain_code: NDArray[np.uint8]
    segments: tuple[int, ...]
    first_cells: tuple[int, ...]


def bus_tables(rom: Rom) -> BusTables:
    # What ale-py takes for UA does not switch at the Brazilian boards' addresses, where it finds the RIOT.
    return _tables(rom.scheme, len(rom.image), rom.scheme == "UA" and _SIGN_OF_UA in rom.image)


@cache
def _tables(scheme: str, size: int, as_ale_py: bool) -> BusTables:
    board = board_of(scheme, size)
    layout, (hot_spots, switches) = board.layout, _switching(board, size)
    if as_ale_py:
        hot_spots[_BRAZILIAN_SPOTS] = cartridge.NO_SPOT

    special = (hot_spots[BANK:] != cartridge.NO_SPOT) & (hot_spots[BANK:] < cartridge.ROM_LATCH)
    if layout.dpc:
        special[:0x80] = special[0xFC0:] = True
    in_code = special.copy()
    for window in layout.windows:
        port = slice(window.read_port, window.read_port + (window.read_size or window.size))
        special[port] = True
        in_code[port] |= window.size < KB  # A larger one takes whole segments; see `UNDER_RAM`.

    upper = [_offset(kilobyte, segment, size) for segment, kilobyte in enumerate(board.start)]
    lower = [offset + BANK * layout.by_a13 for offset in upper]
    first_cells = [NO_CELL if window.first_cell is None else window.first_cell for window in layout.windows]
    return BusTables(
        _board_record(layout, size, listens=bool(hot_spots[:BANK].any())),
        hot_spots,
        switches,
        _plain_lengths(special),
        _plain_lengths(in_code),
        (*lower, 0, 0, 0, 0, *upper),
        (*first_cells, 0, 0)[:2],
    )


def _switching(board: Board, size: int) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    layout, hot_spots = board.layout, np.zeros(len(_ADDRESSES), np.uint8)
    switches = np.full((MOST_SWITCHES, WINDOW + 2), cartridge.KEEP, np.int32)
    lines = layout.decoded(size // layout.bank)
    for row, (address, switch) in enumerate(board.hot_spots.items(), 1):
        hot_spots[_ADDRESSES & lines == address & lines] = cartridge.NEXT_BANK if layout.steps else row
        for column, shown in switch.items():
            cell = NO_CELL if shown is None else shown
            switches[row, column] = _offset(shown, column, size) if column < WINDOW else cell
    for half in hot_spots.reshape(2, BANK):  # In ale-py a latch also hears writes to the cartridge.
        half[list(layout.latches)] = cartridge.ROM_LATCH
        if layout.ram_latch:
            half[layout.ram_latch] = cartridge.RAM_LATCH
    return hot_spots, switches


def _offset(kilobyte: int | None, segment: int, size: int) -> int:
    """Under RAM lies the last slice, which a read of the write port gives."""
    return cartridge.UNDER_RAM + size - SLICE + segment * KB if kilobyte is None else kilobyte * KB


def _board_record(layout: Layout, size: int, listens: bool) -> np.ndarray:
    board = np.zeros(1, BOARD)
    board["rom_size"], board["ram_size"], board["listens"] = size, layout.ram, listens
    board["latch"] = bool(layout.latches)
    board["dpc"], board["writes_switch"] = layout.dpc, layout.writes_switch
    for n, window in enumerate(layout.windows):
        board["write_port"][0, n], board["read_port"][0, n] = window.write_port, window.read_port
        board["window_size"][0, n], board["read_size"][0, n] = window.size, window.read_size or window.size
    return board


def _plain_lengths(special: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """How far each address is from a special one, or from the end of its segment."""
    addresses = _ADDRESSES[:BANK]
    stops = np.where(special, addresses, (addresses | (cartridge.SEGMENT - 1)) + 1)
    return np.minimum(np.minimum.accumulate(stops[::-1])[::-1] - addresses, 255).astype(np.uint8)
