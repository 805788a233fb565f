"""From a pixel to the ROM bytes of all the rows of its sprite, or of its strip of the playfield."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.vcs.console.objects import OBJECT_NAMES, OBJECT_TITLES, winners
from core.vcs.debugger.origins import ByteOrigin, OriginTracker
from core.vcs.hardware import registers as reg
from core.vcs.hardware.machine import CLOCKS_PER_LINE, HBLANK, WIDTH
from core.vcs.hardware.tia.tia import DELAY
from core.vcs.rom.rom import Rom
from core.vcs.study.causes import GameCause
from core.vcs.timeline.edits import START, Position

_AIM = 3
"""A click counts for a player that is so many pixels away."""
_NEARBY, _LONGEST_GAP, _FEWEST_TO_MATCH = 16, 8, 4
_INK, _PAPER = "#", "."


@dataclass(frozen=True)
class RomSprite:
    """The ROM bytes behind a sprite, as the screen has them. Printed, it is a picture of `#` and `.`.

    Attributes:
        object: "P0", "P1" or "PF".
        offsets: In the ROM's image, a byte for each row from the top down.
        data: What they held when it was found.
        mirrored: Whether bit 0 is on the left, as for a reflected player, PF0 and PF2.
        line_height: The scanlines that most rows take.
        pixel_width: The pixels that a bit takes.
        copies: Each offset that the game copied some time ago, with the RAM cell that holds the copy.
        guessed: Whether the copying was not seen, and the bytes were found by searching the ROM for them.
        found_at: The debugger's position then.

    Example:
        debugger = wb.Debugger("space_invaders")
        debugger.run(200)
        print(debugger.find_sprite(38, 190))
    """

    object: str
    offsets: tuple[int, ...]
    data: bytes
    mirrored: bool
    line_height: int = 1
    pixel_width: int = 1
    copies: tuple[tuple[int, GameCause], ...] = ()
    guessed: bool = False
    found_at: Position = START

    @property
    def pixels(self) -> NDArray[np.bool_]:
        """bool (rows, 8), as on the screen: `upside_down = sprite.pixels[::-1]`."""
        bits = np.unpackbits(np.frombuffer(self.data, np.uint8)[:, None], axis=1)
        return bits[:, :: -1 if self.mirrored else 1].astype(bool)

    def __str__(self) -> str:
        return "\n".join("".join(_INK if lit else _PAPER for lit in row) for row in self.pixels)


def drawn_bytes(sprite: RomSprite, picture: str | Iterable) -> dict[int, int]:
    """By offset, the bytes that give a sprite another picture. Of rows with one byte, a changed one wins."""
    rows = picture.split() if isinstance(picture, str) else picture
    if not isinstance(rows, Iterable) or len(rows := list(rows)) != len(sprite.offsets):
        raise WorkbenchError(f"This sprite takes a picture of {len(sprite.offsets)} rows of 8 pixels.")
    values = [int(_digits(row)[:: -1 if sprite.mirrored else 1], 2) for row in rows]
    triples = sorted(zip(sprite.offsets, values, sprite.data, strict=True), key=lambda it: it[1] != it[2])
    return {offset: value for offset, value, _ in triples}


def _digits(row: object) -> str:
    if isinstance(row, str):
        if len(row) == 8 and set(row) <= {_INK, _PAPER}:
            return row.replace(_INK, "1").replace(_PAPER, "0")
    elif not isinstance(row, Iterable):
        return f"{whole_number(row, 'A row of a picture', 0, 0xFF):08b}"
    elif len(pixels := list(row)) == 8 and all(np.ndim(each) == 0 and each in (0, 1) for each in pixels):
        return "".join("01"[bool(each)] for each in pixels)
    raise WorkbenchError(f"A row is 8 pixels, such as '..####..', 8 truth values or a byte; not {row!r}.")


class _Scanline(NamedTuple):
    value: int = 0
    origin: ByteOrigin = ByteOrigin()


def aim(covering: NDArray[np.uint8], x: int, y: int) -> tuple[int, int]:
    """The pixel that is meant in an object map: this one, or if it is background the nearest of a player."""
    shown = winners(covering)
    if shown[y, x] > reg.PF:
        near = np.argwhere(shown <= reg.P1) - (y, x)
        if len(near := near[(abs(near) <= _AIM).all(axis=1)]):
            down, across = near[np.argmin((near**2).sum(axis=1))].tolist()
            return x + across, y + down
    return x, y


def sprite_at(
    tracker: OriginTracker, rom: Rom, frame: int, covering: NDArray[np.uint8], x: int, y: int
) -> RomSprite:
    """`covering` is the object map that the frame drew."""
    shown = int(winners(covering[y, x]))
    if shown not in (reg.P0, reg.P1, reg.PF):
        raise WorkbenchError(f"Pixel ({x}, {y}) shows {OBJECT_TITLES[shown]}, which has no bitmap.")
    column = _Column(tracker, frame, rom.game.first_line, shown, x, y)
    present = (covering[:, max(x - _NEARBY, 0) : x + _NEARBY] >> shown & 1).max(axis=1)

    @cache
    def line(row: int) -> _Scanline:
        found = column.line(row)
        return found if present[row] or not found.value else _Scanline()

    above, below = (list(_rest(line, y, rows)) for rows in (range(y)[::-1], range(y + 1, len(covering))))
    origins = [each.origin for each in (*above[::-1], line(y), *below)]
    if guessed := all(each.offset is None for each in origins):
        origins = _matched(origins, rom.image)
    runs = [list(run) for at, run in groupby(origins, lambda it: it.offset) if at is not None]
    if not runs:
        cell = line(y).origin.earliest
        place = f"comes from {cell.cell}, and is" if cell else "is"
        raise WorkbenchError(f"The shape at ({x}, {y}) {place} not seen to be a copy of bytes in the ROM.")
    offsets = tuple(int(run[0].offset or 0) for run in runs)
    copies = ((int(it.offset or 0), it.held_in) for run in runs for it in run if it.held_in)
    return RomSprite(
        OBJECT_NAMES[shown],
        offsets,
        bytes(rom.image[at] for at in offsets),
        column.mirrored,
        int(np.bincount([len(run) for run in runs]).argmax()),
        column.pixel_width,
        tuple(dict.fromkeys(copies)),
        guessed,
    )


def _rest(line: Callable[[int], _Scanline], y: int, rows: range) -> Iterator[_Scanline]:
    """The sprite's lines on one side of `y`. It goes on after a gap if its table does."""
    last, gap = line(y), list[_Scanline]()
    for found in map(line, rows):
        if not found.value:
            gap.append(found)
            if len(gap) > _LONGEST_GAP:
                return
            continue
        if gap:
            if (blanks := _blank_rows(last.origin, gap, found.origin)) is None:
                return
            yield from blanks
        yield found
        last, gap = found, []


def _blank_rows(before: ByteOrigin, gap: list[_Scanline], after: ByteOrigin) -> list[_Scanline] | None:
    """The gap's lines that lie between two rows in their table, in ROM or RAM; None if some are missing."""
    for place in (attrgetter("offset"), _cell_of):
        first, last = place(before), place(after)
        if first is None or last is None or (place is _cell_of and first == last):
            continue
        between = range(min(first, last) + 1, max(first, last))
        blanks = [each.origin for each in gap if place(each.origin) in between]
        if len(set(map(place, blanks))) < len(between):
            continue
        if blanks and before.offset is not None and after.offset is not None:
            step, rest = divmod(after.offset - before.offset, last - first)
            if rest or abs(step) != 1:
                return None
            # A zero that was copied over a zero left no trail.
            blanks = [it._replace(offset=before.offset + step * (place(it) - first)) for it in blanks]
        return [_Scanline(0, each) for each in blanks]
    return None


def _cell_of(origin: ByteOrigin) -> Any:
    return origin.earliest and origin.earliest.cell.index


def _matched(origins: list[ByteOrigin], image: bytes) -> list[ByteOrigin]:
    """Bytes that were in RAM before the play began are looked for in the ROM, either way up."""
    copies = list(dict.fromkeys(each.earliest for each in origins if each.earliest))
    for ordered in (copies, copies[::-1]):
        data = bytes(each.value for each in ordered)
        if len(data) >= _FEWEST_TO_MATCH and len(set(data)) > 1 and (start := image.find(data)) >= 0:
            offsets = {each: at for at, each in enumerate(ordered, start)}
            return [each._replace(offset=offsets[each.earliest]) for each in origins if each.earliest]
    return []


class _Column:
    """What one object's register held as the beam crossed a column of the screen."""

    def __init__(
        self, tracker: OriginTracker, frame: int, first_line: int, shown: int, x: int, y: int
    ) -> None:
        self._tracker, self._frame, self._shown = tracker, frame, shown
        self._trace = trace = tracker.trace(frame)
        self._clock = first_line * CLOCKS_PER_LINE + HBLANK + x
        self._values, self._writes = cache(trace.register_values), cache(self._find_writes)
        if shown == reg.PF:
            reflected = x >= WIDTH // 2 and bool(self._held(reg.CTRLPF, y) & 1)
            cell = 39 - x // 4 if reflected else x // 4 % 20
            self._register = reg.PF0 + (cell >= 4) + (cell >= 12)
            self.mirrored, self.pixel_width = (self._register != reg.PF1) != reflected, 4
        else:
            self._register, self.mirrored = reg.GRP0 + shown, bool(self._held(reg.REFP0 + shown, y))
            self.pixel_width = {5: 2, 7: 4}.get(self._held(reg.NUSIZ0 + shown, y) & 7, 1)

    def line(self, y: int) -> _Scanline:
        clock = self._clock + y * CLOCKS_PER_LINE
        if self._shown != reg.PF and self._held(reg.VDELP0 + self._shown, y):
            # The delayed copy was taken at the last write to the other player.
            clocks = self._writes(reg.GRP1 - self._shown)[1]
            count = clocks.searchsorted(clock, "right")
            clock = clocks[count - 1] if count else -1
        writes, clocks = self._writes(self._register)
        if not (count := clocks.searchsorted(clock, "right")):
            return _Scanline()
        write = writes[count - 1]
        origin = self._tracker.origin(Position(self._frame, int(write["row"])))
        return _Scanline(int(write["value"]) & reg.KEPT_BITS[self._register], origin)

    def _held(self, register: int, y: int) -> int:
        row = (3 * self._trace.ends).searchsorted(self._clock + y * CLOCKS_PER_LINE, "right")
        return int(self._values(register)[min(row, len(self._trace) - 1)])

    def _find_writes(self, register: int) -> tuple[np.ndarray, np.ndarray]:
        """Its `ACCESS` rows, and the colour clock from which each shows."""
        writes = self._trace.writes[self._trace.writes["address"] == register]
        clocks = 3 * self._trace.ends[writes["row"]]
        return writes, clocks + DELAY[register, clocks & 3]
