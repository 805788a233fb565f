"""The *cells* of a state, of which a few scanlines use only some. All the rest are its *chips*."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import int64

from core.support.jit import Record, inline
from core.vcs.hardware import registers as reg
from core.vcs.hardware.intrinsics import assign, word_of
from core.vcs.hardware.machine import CONTROLLERS, PORTS_USED, RAM_SIZE, SHOWN, STATE, TIA_USE, WIDTH


def _bits(*numbers: int) -> int:
    return sum(1 << number for number in numbers)


def _tia_cells() -> Iterator[tuple[int, int, int, int]]:
    """The TIA's registers that are cells, positions first.

    With each come the objects that read it by showing, and the registers whose writes read and replace it.
    """
    for i in range(2):
        yield reg.POSP0 + i, _bits(reg.P0 + i), _bits(reg.RESP0 + i, reg.RESMP0 + i), 0
    for i in range(2):
        yield reg.POSM0 + i, _bits(reg.M0 + i), _bits(reg.RESMP0 + i), _bits(reg.RESM0 + i)
    yield reg.POSBL, _bits(reg.BL), 0, _bits(reg.RESBL)
    for i in range(2):
        placing = _bits(reg.RESP0 + i, reg.RESMP0 + i)
        yield reg.NUSIZ0 + i, _bits(reg.P0 + i, reg.M0 + i), placing, _bits(reg.NUSIZ0 + i)
        yield reg.REFP0 + i, _bits(reg.P0 + i), 0, _bits(reg.REFP0 + i)
    for motion in range(reg.HMP0, reg.HMBL + 1):  # The starfield depends on what a write to HMM0 replaces.
        yield motion, 0, _bits(reg.HMOVE) | (motion == reg.HMM0) << motion, _bits(motion, reg.HMCLR)
    for colour in range(reg.COLUP0, reg.COLUBK + 1):
        yield colour, _PICTURE, 0, _bits(colour)
    for sound in range(reg.AUDC0, reg.AUDV1 + 1):  # No re-run makes samples.
        yield sound, 0, 0, _bits(sound)


_PICTURE = 0x40  # Beside the objects' bits: a pixel was drawn.
_REGISTER, _SHOWN_BY, _READ_BY, _WRITTEN_BY = np.array(list(_tia_cells()), np.int64).T.copy()
_TIA_CELLS, POSITIONS = len(_REGISTER), 5

_FIELDS = np.dtype(
    [
        ("controllers", CONTROLLERS),
        ("ram", "u1", RAM_SIZE),
        ("tia", "u1", _TIA_CELLS),
        ("latches", "i4"),
        ("page", "i4"),
        ("music_at", "i8"),  # The DPC's. Each frame moves it, on any cartridge.
    ],
    align=True,
)
_CONTROLLER_WORDS, CELL_WORDS, STATE_WORDS = (each.itemsize // 8 for each in (CONTROLLERS, _FIELDS, STATE))
_PLACES: Any = _FIELDS.fields
CELLS = np.dtype(_PLACES | {"words": (("i8", CELL_WORDS), 0)}, align=True)
"""Its `words` lie over all the other fields."""


def _chip_bits() -> np.ndarray:
    """By word of a state. The instructions that are left to a step are neither cell nor chip."""
    bits = np.full(STATE_WORDS, -1, np.int64)
    state = bits.view(STATE)
    state["ram"] = state["controllers"] = state["cpu"]["left"] = state["cartridge"]["dpc"]["music_at"] = 0
    state["tia"]["collisions"] = state["tia"]["page"] = state["tia"]["registers"][:, _REGISTER] = 0
    return bits


_CHIP_BITS = _chip_bits()


@inline
def chip_word(state: Record, index: int) -> int:
    """A word of a state, with zeros for its cells."""
    return word_of(state, index) & _CHIP_BITS[index]


@inline
def get_cells(cells: Record, m: Record) -> None:
    assign(cells.controllers, m.controllers)
    for cell in range(RAM_SIZE):
        cells.ram[cell] = m.ram[cell]
    for cell in range(_TIA_CELLS):
        cells.tia[cell] = m.tia.registers[_REGISTER[cell]]
    cells.latches, cells.page, cells.music_at = m.tia.collisions, m.tia.page, m.cartridge.dpc.music_at


@inline
def set_cells(m: Record, cells: Record) -> None:
    assign(m.controllers, cells.controllers)
    for cell in range(RAM_SIZE):
        m.ram[cell] = cells.ram[cell]
    for cell in range(_TIA_CELLS):
        m.tia.registers[_REGISTER[cell]] = cells.tia[cell]
    m.tia.collisions, m.tia.page, m.cartridge.dpc.music_at = cells.latches, cells.page, cells.music_at


@inline
def note_use(segment: Record, m: Record, cells: Record) -> None:
    """Note which cells a segment depends on, and what it does to them. `m` has played it, and has `cells`."""
    read, kept, ports, dpc = segment.read, segment.kept, m.read_first[PORTS_USED], int64(m.board.dpc)
    for index in range(_CONTROLLER_WORDS):
        read.words[index], kept.words[index] = -ports, ports - 1
    for cell in range(RAM_SIZE):
        read.ram[cell], kept.ram[cell] = -m.read_first[cell], m.written[cell] - 1
    read.page, kept.page, read.music_at, kept.music_at = 0, -1, -dpc, dpc - 1
    _note_registers(segment, m)
    _note_latches(segment, m)
    for index in range(CELL_WORDS):
        segment.after.words[index] = cells.words[index] & ~kept.words[index]
    segment.after.latches, segment.moves = cells.latches, False
    for cell in range(POSITIONS):
        moved = int64(cells.tia[cell]) - int64(segment.before.tia[cell])
        segment.shifts[cell] = (moved % WIDTH) & kept.tia[cell]
        segment.moves |= segment.shifts[cell] != 0


@inline
def _note_registers(segment: Record, m: Record) -> None:
    """An object that shows at the end reads its registers too, since its shape is among the chips."""
    shown, writes = m.read_first[SHOWN] | m.tia.active | (_PICTURE if segment.rows else 0), 0
    for register in range(reg.CXCLR):
        writes |= int64(m.written[TIA_USE + register]) << register
    for cell in range(_TIA_CELLS):
        reads = (shown & _SHOWN_BY[cell]) | (writes & _READ_BY[cell])
        knows = reads | (writes & _WRITTEN_BY[cell])
        segment.read.tia[cell], segment.kept.tia[cell] = 0xFF * (reads != 0), 0xFF * (knows == 0)


@inline
def _note_latches(segment: Record, m: Record) -> None:
    """A segment also depends on the latches that were set already: it never saw if it would set them."""
    cleared = m.written[TIA_USE + reg.CXCLR]
    read = 0 if cleared else segment.before.latches
    for register in range(8):
        read |= (3 * m.read_first[TIA_USE + register]) << (2 * register)
    segment.read.latches, segment.kept.latches = read, cleared - 1
