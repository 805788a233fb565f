"""A memo of emulation, by which re-runs that cannot be told apart share their work.

A step that has begun is cut into *segments* of a few scanlines, and a state is split into cells and chips;
see `cells.py`. What a segment does depends on the chips, and on the cells that it reads before writing
them. So it is played once, and from then on any run that agrees on those takes over its chips, the cells
that it wrote and the rows that it drew, and keeps its other cells. A memo serves all the frames and batches
of one game, and starts afresh when it is full.

The ROM is no part of a state. `offsets` lists the bytes that any re-run patches, and `patches`, (runs,
offsets), is what each has there. A segment also depends on those that it reads.
"""

import numpy as np
from numba import int64, uint64

from core.support.jit import Record, inline, noinline
from core.vcs.hardware.cpu.decoding import watch
from core.vcs.hardware.frame import NO_PAUSE, begin_step, end_step, run_until
from core.vcs.hardware.intrinsics import assign, differ_under, overwrite
from core.vcs.hardware.machine import COLLISIONS, CYCLES_PER_LINE, MAX_HEIGHT, MAX_ROM, OBJECTS, STATE, WIDTH
from core.vcs.hardware.sites import ROM, set_site
from core.vcs.hardware.tia.beam import settle
from core.vcs.rerun.cells import (
    CELL_WORDS,
    CELLS,
    POSITIONS,
    STATE_WORDS,
    chip_word,
    get_cells,
    note_use,
    set_cells,
)

MOST_PATCHES = 512
"""Of ROM bytes, in all the re-runs of a batch. With many to a run, few segments would be alike."""
RUNS_TOGETHER = 128
_SEGMENT_CYCLES = 24 * CYCLES_PER_LINE  # Shorter segments share more, but cost more to look up.
_SEGMENTS = 14  # In a step. The last one takes all that is left.
# Up to 64 MB in all.
_MOST_SEGMENTS, _MOST_CHIPS, _MOST_ROWS, _MOST_ROM_BYTES = 1 << 15, 1 << 14, 1 << 17, 1 << 21

_SEGMENT = np.dtype(
    [
        *((name, "i4") for name in ("chips", "chips_after", "left", "left_after", "cycles")),
        *((name, "i4") for name in ("first_pixel", "rows", "rows_at")),
        # How far it moves the objects whose positions it neither reads nor sets.
        ("shifts", "u1", POSITIONS),
        *((name, "i1") for name in ("detail", "moves", "ends_step")),
        ("read", CELLS),  # The bits that it depends on...
        ("before", CELLS),  # ...and what they must be.
        ("kept", CELLS),  # The bits that it leaves alone...
        ("after", CELLS),  # ...and those that it sets.
    ],
    align=True,
)
_RUN = np.dtype([("chips", "i8"), ("left", "i8"), ("ended", "i8"), ("cells", CELLS)], align=True)
# Of a hash table, which is small enough to stay in the cache. Indices count from 1, and 0 is free.
_SLOT = np.dtype([("tag", "i2"), ("index", "i2")], align=True)
MEMO = np.dtype(
    [
        *((name, "i8") for name in ("segment_count", "chip_count", "latest_chips", "row_count")),
        ("runs", _RUN, RUNS_TOGETHER),
        ("segment_table", _SLOT, 2 * _MOST_SEGMENTS),
        ("chip_table", _SLOT, 2 * _MOST_CHIPS),
        ("segments", _SEGMENT, _MOST_SEGMENTS),
        ("all_chips", STATE, _MOST_CHIPS),
        ("rows", "u1", (_MOST_ROWS, WIDTH)),
        ("rom_bytes", "i2", _MOST_ROM_BYTES),  # For each segment and offset: the byte that it read, or -1.
    ],
    align=True,
)
# Keys are unsigned, since LLVM may take it that a signed sum or product never overflows.
_FACTORS = np.random.default_rng(0).integers(1 << 63, size=MOST_PATCHES, dtype=np.uint64) * 2 + 1
_MIXER, _HALF, _LOW_HALF = _FACTORS[-1], np.uint64(32), np.uint64(0xFFFFFFFF)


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
    detail, m.detail = m.detail, COLLISIONS  # So that beginning a step clears no object map.
    _make_room(memo, len(states), len(offsets), detail)
    for index in range(len(states)):
        assign(m, states[index])
        if not m.mid_step:
            begin_step(m, actions[index])
        run = memo.runs[index]
        _split(memo, run, m)
        run.ended = False
    m.detail = detail
    for stage in range(_SEGMENTS):
        last, number = stage == _SEGMENTS - 1, 0
        for index in range(len(states)):
            run, own = memo.runs[index], patches[index]
            if run.ended:
                continue
            known = memo.segment_count
            # In a sweep, most runs take the same segment as the run before.
            if not (number and _matches(memo, number, run, detail, own, last)):
                number = _look_up(memo, run, detail, own, last)
            if number <= known:
                _apply(memo.segments[number], run)
            else:
                set_patches(m, offsets, own)
                _play(m, memo, run, offsets, last, screens.shape[1])
            segment = memo.segments[number]
            run.ended = segment.ends_step
            if segment.rows:
                _paste(screens[index], memo.rows[segment.rows_at :], segment)
                if detail == OBJECTS:
                    _paste(objects[index], memo.rows[segment.rows_at + segment.rows :], segment)
    for index in range(len(states)):
        _join(memo, memo.runs[index], states[index])


@inline
def set_patches(m: Record, offsets: np.ndarray, values: np.ndarray) -> None:
    for index in range(len(offsets)):
        if m.rom[offsets[index] & (MAX_ROM - 1)] != values[index]:
            set_site(m, ROM, offsets[index], int64(values[index]))


@inline
def _make_room(memo: Record, runs: int, patches: int, detail: int) -> None:
    """For a step in which nothing is shared."""
    more = runs * (_SEGMENTS + 1) + 2
    segments, chips = memo.segment_count + more, memo.chip_count + more
    rows = memo.row_count + runs * (MAX_HEIGHT + _SEGMENTS) * detail  # One picture or two.
    too_many = segments > _MOST_SEGMENTS or chips > _MOST_CHIPS
    if too_many or rows > _MOST_ROWS or segments * patches > _MOST_ROM_BYTES:
        memo.segment_count = memo.chip_count = memo.latest_chips = memo.row_count = 0
        _empty(memo.segment_table)
        _empty(memo.chip_table)


@inline
def _empty(table: np.ndarray) -> None:
    for index in range(len(table)):
        table[index].index = table[index].tag = 0


@noinline
def _split(memo: Record, run: Record, m: Record) -> None:
    """Give the run the machine's state. Equal chips get the same index."""
    get_cells(run.cells, m)
    run.left = m.cpu.left
    if not _has_chips(m, memo.all_chips[memo.latest_chips]):  # Most often they are the last run's.
        memo.latest_chips = _intern_chips(memo, m)
    run.chips = memo.latest_chips


@inline
def _intern_chips(memo: Record, m: Record) -> int:
    key = uint64(0)
    for index in range(STATE_WORDS):
        key += _hashed(chip_word(m, index), index)
    while True:
        slot = _slot_of(memo.chip_table, key)
        if not slot.index:
            slot.index = memo.chip_count = memo.chip_count + 1
            assign(memo.all_chips[slot.index], m)
        if _has_chips(m, memo.all_chips[slot.index]):
            return int64(slot.index)
        key += _MIXER


@inline
def _has_chips(m: Record, chips: Record) -> bool:
    differs = 0
    for index in range(STATE_WORDS):
        differs |= chip_word(m, index) ^ chip_word(chips, index)
    return not differs


@noinline
def _join(memo: Record, run: Record, m: Record) -> None:
    """The reverse of `_split`."""
    assign(m, memo.all_chips[run.chips])
    set_cells(m, run.cells)
    m.cpu.left = run.left


@inline
def _hashed(word: int, index: int) -> int:
    """A word's part of a key. Vector units multiply 32 bits at a time."""
    bits, factor = uint64(word), _FACTORS[index]
    return (bits & _LOW_HALF) * (factor & _LOW_HALF) + (bits >> _HALF) * (factor >> _HALF)


@inline
def _slot_of(table: np.ndarray, key: int) -> Record:
    """The first slot that may have this key, or else a free one, which is given it."""
    mixed = int64((key ^ (key >> _HALF)) * _MIXER)
    place, tag = mixed >> 48, (mixed >> 32) & 0x7FFF
    while True:
        slot = table[place & (len(table) - 1)]
        if not slot.index or slot.tag == tag:
            slot.tag = tag
            return slot
        place += 1


@inline
def _look_up(memo: Record, run: Record, detail: int, patches: np.ndarray, last: bool) -> int:
    """The number of the segment that comes next for this run, which is a new one if it is yet to be played.

    The key starts from the chips, and takes in the run's own value of all that each wrong segment depends on.
    """
    key, cells = uint64(4 * run.chips + detail), run.cells
    while True:
        slot = _slot_of(memo.segment_table, key)
        if not slot.index:
            slot.index = memo.segment_count = memo.segment_count + 1
            return memo.segment_count
        if _matches(memo, slot.index, run, detail, patches, last):
            return int64(slot.index)
        segment, rom_bytes = memo.segments[slot.index], slot.index * len(patches)
        key = key * _MIXER + uint64(1 if _is_ample(segment, run) else run.left)
        for index in range(CELL_WORDS):
            key += _hashed(cells.words[index] & segment.read.words[index], index)
        for index in range(len(patches)):
            key += _hashed((memo.rom_bytes[rom_bytes + index] >= 0) * int64(patches[index]), index)


@inline
def _matches(memo: Record, number: int, run: Record, detail: int, patches: np.ndarray, last: bool) -> bool:
    segment = memo.segments[number & (_MOST_SEGMENTS - 1)]
    if segment.chips != run.chips or segment.detail != detail or (last and not segment.ends_step):
        return False
    differs = 0 if _is_ample(segment, run) else segment.left ^ run.left
    differs |= differ_under(run.cells, segment.before, segment.read)
    for index in range(len(patches)):
        byte = memo.rom_bytes[number * len(patches) + index]
        differs |= (byte >= 0) & (byte != patches[index])
    return not differs


@inline
def _is_ample(segment: Record, run: Record) -> bool:
    """An instruction takes two cycles or more, so with this many left neither can meet the step's limit."""
    return min(run.left, segment.left) > segment.cycles


@inline
def _apply(segment: Record, run: Record) -> None:
    """Take a run to the end of a segment that matches it."""
    cells = run.cells
    overwrite(cells, segment.kept, segment.after)
    if segment.moves:
        for cell in range(POSITIONS):
            cells.tia[cell] = (int64(cells.tia[cell]) + segment.shifts[cell]) % WIDTH
    run.chips = segment.chips_after
    run.left = segment.left_after + (0 if segment.ends_step else run.left - segment.left)


@noinline
def _play(m: Record, memo: Record, run: Record, offsets: np.ndarray, last: bool, height: int) -> None:
    """Emulate a run's next segment, and note what it used and what it did in the memo's newest."""
    _join(memo, run, m)
    segment = memo.segments[memo.segment_count]
    for place in range(len(m.written)):
        m.read_first[place] = m.written[place] = 0
    for offset in offsets:
        watch(m, offset)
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
    rom_bytes = memo.rom_bytes[memo.segment_count * len(offsets) :]
    for place in range(len(offsets)):
        offset = offsets[place] & (MAX_ROM - 1)
        rom_bytes[place] = int64(m.rom[offset]) if m.rom_read[offset] else -1
    assign(segment.before, run.cells)
    _split(memo, run, m)
    segment.chips_after = run.chips
    note_use(segment, m, run.cells)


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
