"""Follows a byte back through registers and RAM, to the ROM byte that it is a copy of.

Copies, shifts and masks are followed, and arithmetic is not. A cell that was filled long ago is found by the
last frame in which it changed, so the search costs a few traced frames however long the play is.
"""

import copy
from functools import cache
from typing import NamedTuple

import numpy as np

from core.vcs.console.console import Console
from core.vcs.console.controls import Controls
from core.vcs.console.state import State
from core.vcs.debugger.addresses import CARTRIDGE, is_ram
from core.vcs.debugger.cartridge_ram import cells_written
from core.vcs.debugger.frame_trace import FrameTrace, Tracer
from core.vcs.hardware.cartridge.dpc import LAST_GRAPHICS_BYTE
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.rom.schemes import LAYOUTS
from core.vcs.study.causes import GameCause
from core.vcs.timeline.edits import Position
from core.vcs.timeline.playhead import Playhead
from core.vcs.trace.dependence import DEFS

_A, _X, _Y = _REGISTERS = tuple(map(GameCause.cpu, "AXY"))
_TAKES = {
    op.STA: _A,
    op.PHA: _A,
    op.SAX: _A,
    op.STX: _X,
    op.STY: _Y,
    op.TAX: _A,
    op.TAY: _A,
    op.TXA: _X,
    op.TYA: _Y,
}
_LOADS, _MASKS = (op.LDA, op.LDX, op.LDY, op.LAX, op.PLA), (op.AND, op.ORA, op.EOR)
_DPC_DATA = range(0x08, 0x18)
_RECENT_FRAMES, _MOST_FRAMES, _MOST_STEPS = 4, 24, 200


class RamCopy(NamedTuple):
    """A cell of either RAM, and the byte that was read from it."""

    cell: GameCause
    value: int


class ByteOrigin(NamedTuple):
    """Where a byte came from.

    Attributes:
        offset: In the ROM's image, or None if the trail ends before the ROM.
        held_in: The cell that already had the byte at the start of the tracker's frame `since`, if any.
        earliest: The last cell on the trail, if any.
    """

    offset: int | None = None
    held_in: GameCause | None = None
    earliest: RamCopy | None = None


class OriginTracker:
    """For one question about the present branch; it keeps the frames that it traces."""

    def __init__(self, tracer: Tracer, since: int) -> None:
        self._tracer, self._since = tracer, since
        self._branch, self._rom = tracer.timeline.branch, tracer.timeline.console.rom
        self._traces: dict[int, FrameTrace] = {}
        self._writers, self._start = cache(self._find_writers), cache(self._find_start)

    def trace(self, frame: int) -> FrameTrace:
        if frame not in self._traces:
            self._traces[frame] = self._tracer.trace(frame)
        return self._traces[frame]

    def origin(self, at: Position) -> ByteOrigin:
        """Of the byte that the instruction at a position stores."""
        found = ByteOrigin()
        for _ in range(_MOST_STEPS):
            row = self.trace(at.frame).rows[at.instruction]
            source = self._source(row, at)
            if not isinstance(source, GameCause):
                return found._replace(offset=source)
            before = self._last_write(source, at)
            if source not in _REGISTERS:
                crosses = at.frame >= self._since and (before is None or before.frame < self._since)
                earliest = RamCopy(source, int(row["operand"]))
                found = ByteOrigin(None, source if crosses else found.held_in, earliest)
            if before is None:
                break
            at = before
        return found

    def _source(self, row: np.void, at: Position) -> GameCause | int | None:
        """The register, the cell or the ROM offset from which an instruction has its byte."""
        operation, mode = int(op.OPERATION[row["opcode"]]), op.MODE[row["opcode"]]
        if operation in _TAKES:
            return _TAKES[operation]
        if operation in _MASKS:  # The mask is the side that changes nothing, or else the operand.
            neutral = 0xFF if operation == op.AND else 0
            if row["a"] != neutral or row["operand"] == neutral or mode == op.IMM:
                return _A
        elif op.ASL <= operation <= op.ROR:
            if mode == op.ACC:
                return _A
        elif operation not in _LOADS:
            return None
        address = int(row["address"])
        if mode == op.IMM:
            return int(row["code"]) + 1 if row["code"] >= 0 and row["operand"] else None
        if row["cell"] >= 0:
            return GameCause.cartridge_ram(int(row["cell"]))
        if is_ram(address):
            return GameCause.ram(address % RAM_SIZE)
        if LAYOUTS[self._rom.scheme].dpc and address & CARTRIDGE and address % CARTRIDGE in _DPC_DATA:
            return self._fetched(at, address & 7)
        return int(row["source"]) if row["source"] >= 0 else None

    def _last_write(self, place: GameCause, before: Position) -> Position | None:
        frame, stop = before
        for _ in range(_RECENT_FRAMES):
            if frame < 0 or (frame not in self._traces and len(self._traces) >= _MOST_FRAMES):
                return None
            rows = self._writers(place, frame)
            if count := int(rows.searchsorted(stop)) if frame == before.frame else len(rows):
                return Position(frame, int(rows[count - 1]))
            frame = self._last_change(place.index, frame) if place.kind == "ram" else frame - 1
        return None

    def _last_change(self, cell: int, frame: int) -> int:
        """The frame before, unless that leaves the cell alone; and then the last one that changed it."""
        if frame and len(self._writers(GameCause.ram(cell), frame - 1)):
            return frame - 1
        return int(np.flatnonzero(np.diff(self._branch.ram(0, frame)[:, cell])).max(initial=-1))

    def _find_writers(self, place: GameCause, frame: int) -> np.ndarray:
        trace = self.trace(frame)
        if place.kind == "ram":
            return np.asarray(trace.writes["row"][trace.writes["address"] == RAM_SIZE + place.index])
        if place.kind == "cartridge_ram":
            return np.flatnonzero(cells_written(self._rom, trace.rows) == place.index)
        return np.flatnonzero(DEFS[trace.rows["opcode"]] >> _REGISTERS.index(place) & 1)

    def _fetched(self, at: Position, fetcher: int) -> int:
        """The offset that one of the DPC's fetchers is about to read. No trace holds that."""
        console, start = self._start(at.frame)
        console.restore(start)
        if at.instruction:
            console.trace(Controls.from_word(self._branch.actions[at.frame]), at.instruction)
        counters = console.save().chips["cartridge"]["dpc"]["counter"][0]
        return LAST_GRAPHICS_BYTE - (int(counters[fetcher]) & 0x7FF)

    def _find_start(self, frame: int) -> tuple[Console, State]:
        head = Playhead(copy.copy(self._tracer.timeline.console))
        head.go(self._branch, Position(frame))
        return head.console, head.console.save()
