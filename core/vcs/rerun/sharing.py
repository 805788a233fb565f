"""A memo of emulation, by which re-runs that cannot be told apart share their work.

A step is cut into *segments* of a few scanlines. A state is split into its *cells*, of which a segment uses
only a few, and the rest, its *chips*. What a segment does depends on the chips, and on the cells that it
reads before writing them. So it is played once, and from then on any run that agrees on those takes over its
chips, the cells that it wrote and the rows that it drew, and keeps its other cells. A memo serves all the
frames and batches of one game, and starts afresh when it is full.

The ROM is no part of a state. `offsets` lists the bytes that any re-run patches, and `patches`, (runs,
offsets), is what each has there. A segment also depends on those that it reads.
"""

from collections.abc import Iterator

import numpy as np
from numba import int64

from core.support.jit import Record, inline, noinline
from core.vcs.hardware import registers as reg
from core.vcs.hardware.cpu.decoding import watch
from core.vcs.hardware.frame import INSTRUCTIONS_PER_STEP, NO_PAUSE, begin_step, end_step, run_until
from core.vcs.hardware.intrinsics import assign, word_of
from core.vcs.hardware.machine import (
    COLLISIONS,
    CYCLES_PER_LINE,
    MAX_HEIGHT,
    MAX_ROM,
    OBJECTS,
    RAM_SIZE,
    SHOWN,
    STATE,
    TIA_USE,
    WIDTH,
)
from core.vcs.hardware.sites import ROM, set_site
from core.vcs.hardware.tia.beam import settle

MOST_PATCHES = 512
"""Of ROM bytes, in all the re-runs of a batch. With many to a run, few segments would be alike."""
RUNS_TOGETHER = 128
_SEGMENT_CYCLES = 24 * CYCLES_PER_LINE  # Shorter segments share more, but cost more to look up.
_SEGMENTS = 14  # In a step. The last one takes all that is left.
_MOST_SEGMENTS, _MOST_ROWS, _MOST_ROM_BYTES = 1 << 14, 1 << 17, 1 << 21  # Up to 50 MB in all.
_SLOT_BITS = 15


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
_TIA_CELLS, _POSITIONS = len(_REGISTER), 5

_CELLS = np.dtype(
    [("ram", "u1", RAM_SIZE), ("tia", "u1", _TIA_CELLS), ("latches", "i8"), ("action", "i8")], align=True
)
_CELL_WORDS, _STATE_WORDS = _CELLS.itemsize // 8, STATE.itemsize // 8
_SEGMENT = np.dtype(
    [
        *((name, "i4") for name in ("chips", "chips_after", "left", "left_after", "cycles")),
        *((name, "i4") for name in ("first_pixel", "rows", "rows_at")),
        (
            "shifts",
            "u1",
            _POSITIONS,
        ),  # How far it moves the objects whose positions it neither reads nor sets.
        *((name, "i1") for name in ("detail", "moves", "ends_step")),
        ("read", _CELLS),  # The bits that it depends on...
        ("before", _CELLS),  # ...and what they must be.
        ("kept", _CELLS),  # The bits that it leaves alone...
        ("after", _CELLS),  # ...and those that it sets.
    ],
    align=True,
)
_RUN = np.dtype([("chips", "i8"), ("left", "i8"), ("ended", "i8"), ("cells", _CELLS)], align=True)
# Of a hash table, which is small enough to stay in the cache. Indices count from 1, and 0 is free.
_SLOT = np.dtype([("tag", "i2"), ("index", "i2")], align=True)
MEMO = np.dtype(
    [
        *((name, "i8") for name in ("segment_count", "chip_count", "row_count")),
        ("runs", _RUN, RUNS_TOGETHER),
        *((name, _SLOT, 1 << _SLOT_BITS) for name in ("segment_table", "chip_table")),
        ("segments", _SEGMENT, _MOST_SEGMENTS),
        ("all_chips", STATE, _MOST_SEGMENTS),
        ("rows", "u1", (_MOST_ROWS, WIDTH)),
        ("rom_bytes", "i2", _MOST_ROM_BYTES),  # For each segment and offset: the byte that it read, or -1.
    ],
    align=True,
)
_FACTORS = np.random.default_rng(0).integers(1 << 62, size=MOST_PATCHES) * 2 + 1
_MIXER = int(_FACTORS[-1])


def forget(memo: np.ndarray) -> None:
    memo["segment_count"] = _MOST_SEGMENTS  # As it is full, its next use empties it.


@noinline
def step_together(
    m: Record,
    memo: Record,
    states: np.ndarray,
    actions: np.ndarray,
    offsets: np.ndarray,
    patches: np.ndarray,
    screens: np.ndarray,
    objects: np.ndarray,
) -> None:
    """Advance up to `RUNS_TOGETHER` states in place, each by its own action. `m` is scratch.

    `screens` and `objects` get as much as `m.detail` asks for, and are right if the step fills them.
    All take one segment before any takes the next, since a processor then foresees the program far better.
    """
    _make_room(memo, len(offsets), m.detail)
    for index in range(len(states)):
        assign(m, states[index])
        if not m.mid_step:
            m.cpu.left = INSTRUCTIONS_PER_STEP
        run = memo.runs[index]
        _split(memo, run, m)
        run.cells.action, run.ended = actions[index], False
    for stage in range(_SEGMENTS):
        for index in range(len(states)):
            run = memo.runs[index]
            if run.ended:
                continue
            slot = _look_up(memo, run, m.detail, patches[index], stage == _SEGMENTS - 1)
            if slot.index:
                _apply(memo.segments[slot.index], run)
            else:
                slot.index = memo.segment_count = memo.segment_count + 1
                set_patches(m, offsets, patches[index])
                _play(m, memo, run, offsets, stage == _SEGMENTS - 1, screens.shape[1])
            segment = memo.segments[slot.index]
            run.ended = segment.ends_step
            if segment.rows:
                _paste(screens[index], memo.rows[segment.rows_at :], segment)
                if m.detail == OBJECTS:
                    _paste(objects[index], memo.rows[segment.rows_at + segment.rows :], segment)
    for index in range(len(states)):
        _join(memo, memo.runs[index], m)
        assign(states[index], m)


@inline
def set_patches(m: Record, offsets: np.ndarray, values: np.ndarray) -> None:
    for index in range(len(offsets)):
        if m.rom[offsets[index] & (MAX_ROM - 1)] != values[index]:
            set_site(m, ROM, offsets[index], int64(values[index]))


@inline
def _make_room(memo: Record, patches: int, detail: int) -> None:
    """For a step in which nothing is shared."""
    count = max(memo.segment_count, memo.chip_count) + RUNS_TOGETHER * (_SEGMENTS + 1) + 2
    rows = memo.row_count + RUNS_TOGETHER * (MAX_HEIGHT + _SEGMENTS) * detail  # One picture or two.
    if count > _MOST_SEGMENTS or count * patches > _MOST_ROM_BYTES or rows > _MOST_ROWS:
        memo.segment_count = memo.chip_count = memo.row_count = 0
        for index in range(1 << _SLOT_BITS):
            memo.segment_table[index].index = memo.chip_table[index].index = 0
            memo.segment_table[index].tag = memo.chip_table[index].tag = 0


@noinline
def _split(memo: Record, run: Record, m: Record) -> None:
    """Give the run the machine's state. Equal chips get the same index."""
    cells, chips = run.cells, memo.all_chips[memo.chip_count + 1]
    assign(chips, m)
    for cell in range(RAM_SIZE):
        cells.ram[cell], chips.ram[cell] = m.ram[cell], 0
    for cell in range(_TIA_CELLS):
        cells.tia[cell], chips.tia.registers[_REGISTER[cell]] = m.tia.registers[_REGISTER[cell]], 0
    cells.latches, chips.tia.collisions = m.tia.collisions, 0
    run.left, chips.cpu.left = m.cpu.left, 0
    key = 0
    for index in range(_STATE_WORDS):
        key += word_of(chips, index) * _FACTORS[index]
    while True:
        slot = _slot_of(memo.chip_table, key)
        if not slot.index:
            slot.index = memo.chip_count = memo.chip_count + 1
            break
        known, differs = memo.all_chips[slot.index], 0
        for index in range(_STATE_WORDS):
            differs |= word_of(chips, index) ^ word_of(known, index)
        if not differs:
            break
        key += 1
    run.chips = slot.index


@noinline
def _join(memo: Record, run: Record, m: Record) -> None:
    """The reverse of `_split`."""
    cells = run.cells
    assign(m, memo.all_chips[run.chips])
    for cell in range(RAM_SIZE):
        m.ram[cell] = cells.ram[cell]
    for cell in range(_TIA_CELLS):
        m.tia.registers[_REGISTER[cell]] = cells.tia[cell]
    m.tia.collisions, m.cpu.left = cells.latches, run.left


@inline
def _slot_of(table: np.ndarray, key: int) -> Record:
    """The first slot that may have this key, or else a free one, which is given it."""
    mixed = (key ^ (key >> 32)) * _MIXER
    place, tag = mixed >> (64 - _SLOT_BITS), (mixed >> 32) & 0x7FFF
    while True:
        slot = table[place & ((1 << _SLOT_BITS) - 1)]
        if not slot.index or slot.tag == tag:
            slot.tag = tag
            return slot
        place += 1


@inline
def _look_up(memo: Record, run: Record, detail: int, patches: np.ndarray, last: bool) -> Record:
    """The slot of the segment that comes next for this run, which is free if it is yet to be played.

    The key starts from the chips, and takes in the run's own value of all that each wrong segment depends on.
    """
    key, cells = 4 * run.chips + detail, run.cells
    while True:
        slot = _slot_of(memo.segment_table, key)
        if not slot.index:
            return slot
        segment, rom_bytes = memo.segments[slot.index], memo.rom_bytes[slot.index * len(patches) :]
        # An instruction takes two cycles or more, so with this many left neither can meet the step's limit.
        ample = min(run.left, segment.left) > segment.cycles
        differs = (segment.chips ^ run.chips) | (segment.detail ^ detail) | (last and not segment.ends_step)
        differs |= 0 if ample else segment.left ^ run.left
        for index in range(_CELL_WORDS):
            differs |= (word_of(cells, index) ^ word_of(segment.before, index)) & word_of(segment.read, index)
        for index in range(len(patches)):
            differs |= (rom_bytes[index] >= 0) & (rom_bytes[index] != patches[index])
        if not differs:
            return slot
        key = key * _MIXER + (1 if ample else run.left)
        for index in range(_CELL_WORDS):
            key += (word_of(cells, index) & word_of(segment.read, index)) * _FACTORS[index]
        for index in range(len(patches)):
            key += (rom_bytes[index] >= 0) * patches[index] * _FACTORS[index]


@inline
def _apply(segment: Record, run: Record) -> None:
    """Take a run to the end of a segment that matches it."""
    cells, kept, after = run.cells, segment.kept, segment.after
    for cell in range(RAM_SIZE):
        cells.ram[cell] = (cells.ram[cell] & kept.ram[cell]) | after.ram[cell]
    for cell in range(_TIA_CELLS):
        cells.tia[cell] = (cells.tia[cell] & kept.tia[cell]) | after.tia[cell]
    cells.latches = (cells.latches & kept.latches) | after.latches
    if segment.moves:
        for cell in range(_POSITIONS):
            cells.tia[cell] = (int64(cells.tia[cell]) + segment.shifts[cell]) % WIDTH
    run.chips = segment.chips_after
    run.left = segment.left_after + (0 if segment.ends_step else run.left - segment.left)


@noinline
def _play(m: Record, memo: Record, run: Record, offsets: np.ndarray, last: bool, height: int) -> None:
    """Emulate a run's next segment, and note what it used and what it did in the memo's newest."""
    _join(memo, run, m)
    segment, begins = memo.segments[memo.segment_count], not m.mid_step
    for place in range(len(m.written)):
        m.read_first[place] = m.written[place] = 0
    for offset in offsets:
        watch(m, offset)
    if begins:
        begin_step(m, run.cells.action)
    first_cycle, first_pixel = m.cpu.cycle, _pixels_drawn(m, height)
    run_until(m, NO_PAUSE if last else (first_cycle // _SEGMENT_CYCLES + 1) * _SEGMENT_CYCLES)
    settle(m)  # No segment leaves pixels for a later one to paint.
    if m.cpu.left <= 0:
        end_step(m)
    elif m.cpu.pc & 0x1000:
        m.cpu.bus = 0  # The next opcode replaces it.

    segment.chips, segment.detail, segment.ends_step = run.chips, m.detail, not m.mid_step
    segment.left, segment.left_after, segment.cycles = run.left, m.cpu.left, m.cpu.cycle - first_cycle
    _keep_rows(m, memo, segment, first_pixel, _pixels_drawn(m, height))
    assign(segment.before, run.cells)
    read, kept, after = segment.read, segment.kept, segment.after
    read.action = -int64(begins)
    for cell in range(RAM_SIZE):
        read.ram[cell], kept.ram[cell] = -m.read_first[cell], m.written[cell] - 1
        after.ram[cell] = m.ram[cell] & -m.written[cell]
    _note_registers(m, segment)
    _note_latches(m, segment)
    rom_bytes = memo.rom_bytes[memo.segment_count * len(offsets) :]
    for place in range(len(offsets)):
        offset = offsets[place] & (MAX_ROM - 1)
        rom_bytes[place] = int64(m.rom[offset]) if m.rom_read[offset] else -1
    _split(memo, run, m)
    segment.chips_after = run.chips


@inline
def _note_registers(m: Record, segment: Record) -> None:
    """An object that shows at the end reads its registers too, since its shape is among the chips."""
    shown, writes = m.read_first[SHOWN] | m.tia.active | (_PICTURE if segment.rows else 0), 0
    for register in range(reg.CXCLR):
        writes |= int64(m.written[TIA_USE + register]) << register
    segment.moves = False
    for cell in range(_TIA_CELLS):
        value, read = (
            m.tia.registers[_REGISTER[cell]],
            ((shown & _SHOWN_BY[cell]) | (writes & _READ_BY[cell])) != 0,
        )
        known = read or (writes & _WRITTEN_BY[cell]) != 0
        segment.read.tia[cell], segment.kept.tia[cell] = 0xFF * read, 0xFF * (not known)
        segment.after.tia[cell] = value * known
        if cell < _POSITIONS:
            segment.shifts[cell] = 0 if known else (value - int64(segment.before.tia[cell])) % WIDTH
            segment.moves |= segment.shifts[cell] != 0


@inline
def _note_latches(m: Record, segment: Record) -> None:
    """A segment also depends on the latches that were set already: it never saw if it would set them."""
    cleared = m.written[TIA_USE + reg.CXCLR]
    read = 0 if cleared else segment.before.latches
    for register in range(8):
        read |= (3 * m.read_first[TIA_USE + register]) << (2 * register)
    segment.read.latches, segment.kept.latches, segment.after.latches = read, cleared - 1, m.tia.collisions


@inline
def _pixels_drawn(m: Record, height: int) -> int:
    x = min(max(m.tia.drawn_to - m.tia.line_end + WIDTH, 0), WIDTH)
    return min(max(m.tia.row * WIDTH + x, 0), min(height, MAX_HEIGHT) * WIDTH)


@inline
def _keep_rows(m: Record, memo: Record, segment: Record, first_pixel: int, last_pixel: int) -> None:
    top = first_pixel // WIDTH
    drew = m.detail != COLLISIONS and last_pixel > first_pixel
    segment.first_pixel, segment.rows_at = first_pixel, memo.row_count
    segment.rows = (last_pixel - 1) // WIDTH + 1 - top if drew else 0
    copy_rows(memo.rows[memo.row_count :], m.frames[m.tia.page & 1, top:], segment.rows)
    memo.row_count += segment.rows
    if m.detail == OBJECTS:
        copy_rows(memo.rows[memo.row_count :], m.objects[top:], segment.rows)
        memo.row_count += segment.rows


@noinline
def _paste(picture: np.ndarray, rows: np.ndarray, segment: Record) -> None:
    """The first row's start is an earlier segment's. A later one will paint over the last row's end."""
    top, left = divmod(segment.first_pixel, WIDTH)
    target, source = picture[top, left:], rows[0, left:]
    for x in range(len(target)):
        target[x] = source[x]
    copy_rows(picture[top + 1 :], rows[1:], segment.rows - 1)


@inline
def copy_rows(target: np.ndarray, source: np.ndarray, height: int) -> None:
    for y in range(height):
        for x in range(WIDTH):
            target[y, x] = source[y, x]
