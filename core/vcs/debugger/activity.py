"""What the program has lately done to memory. It is worked out by replay, so it is right after a rewind."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.support.errors import WorkbenchError
from core.support.progress import Progress
from core.vcs.debugger.addresses import RAM_START, canonical, format_cell
from core.vcs.debugger.disassembly import Line, decode_row
from core.vcs.debugger.frame_trace import FrameTrace, Tracer
from core.vcs.debugger.names import Names
from core.vcs.debugger.write_log import MOST_WRITES, WRITE, WriteLog, write_table
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.timeline.edits import START, Edit, EditKind, Position, format_byte
from core.vcs.timeline.timeline import Timeline

POKE_FOLLOWED_FOR = 60
"""Frames. A poke that lasts longer has worked."""


class Heat(NamedTuple):
    """How often each of the 128 cells was read and written."""

    reads: NDArray[np.int64]
    writes: NDArray[np.int64]


class Overwrite(NamedTuple):
    """The instruction that put another value in a poked cell."""

    poke: Edit
    position: Position
    """Just before that instruction."""
    line: Line
    value: int
    was_read: bool
    """Whether the game read the poked value first."""

    def __str__(self) -> str:
        unread = "" if self.was_read else " before the game had read it"
        return (
            f"{self.line.text} at ${self.line.address:04X} overwrote your {format_byte(self.poke.value)} "
            f"in {format_cell(self.poke.cell)} with {format_byte(self.value)}{unread}."
        )


class Activity:
    def __init__(self, timeline: Timeline, tracer: Tracer, names: Names) -> None:
        self._timeline, self._tracer, self._names = timeline, tracer, names
        self._followed: tuple[object, Edit] | None = None
        self._next_frame, self._was_read = 0, False
        self._overwrite: Overwrite | None = None

    def heat(self, frames: int) -> Heat:
        reads, writes = np.zeros((2, RAM_SIZE), np.int64)
        for trace, start, stop in self._recent(frames):
            for counts, accesses in ((reads, trace.reads), (writes, trace.writes)):
                addresses = _between(accesses, start, stop)["address"]
                counts += np.bincount(addresses, minlength=RAM_START + RAM_SIZE)[RAM_START:][:RAM_SIZE]
        return Heat(reads, writes)

    def write_log(self, frames: int, only: Iterable[int] | None, progress: Progress) -> WriteLog:
        wanted = None if only is None else canonical(np.array(list(only), int), True)
        tables, count = [np.empty(0, WRITE)], 0
        for done, (trace, start, stop) in enumerate(self._recent(frames)):
            progress(done / (frames + 1))
            writes = _between(trace.writes, start, stop)
            writes = writes if wanted is None else writes[np.isin(writes["address"], wanted)]
            tables.append(write_table(trace, writes))
            if (count := count + len(writes)) > MOST_WRITES:
                raise WorkbenchError(
                    f"That is over {MOST_WRITES:,} writes; log fewer frames or fewer places."
                )
        return WriteLog(np.concatenate(tables), self._names)

    def overwrite(self) -> Overwrite | None:
        branch, now = self._timeline.branch, self._timeline.position
        past = (edit for edit in reversed(branch.edits) if edit.position <= now and edit.is_of_ram)
        poke = next(past, None)
        if poke is None or poke.kind is not EditKind.POKE or poke.cell in self._timeline.console.clamps:
            return None
        if self._followed != (branch.version, poke):
            self._followed, self._next_frame = (branch.version, poke), poke.position.frame
            self._overwrite, self._was_read = None, False
        give_up_at = min(now, Position(poke.position.frame + POKE_FOLLOWED_FOR))
        while not self._overwrite and Position(self._next_frame) < give_up_at:
            self._follow(poke, self._tracer.trace(self._next_frame))
            self._next_frame += 1
        return self._overwrite if self._overwrite and self._overwrite.position < now else None

    def _follow(self, poke: Edit, trace: FrameTrace) -> None:
        start = poke.position.instruction if trace.frame == poke.position.frame else 0
        reads, writes = (
            each[(each["address"] == RAM_START + poke.cell) & (each["row"] >= start)]
            for each in (trace.reads, trace.writes)
        )
        writes = writes[writes["value"] != poke.value]
        row = int(writes["row"][0]) if len(writes) else len(trace)
        self._was_read |= bool((reads["row"] <= row).any())
        if len(writes):
            line = decode_row(trace.rows[row], self._timeline.console.rom, self._names)
            value = int(writes["value"][0])
            self._overwrite = Overwrite(poke, Position(trace.frame, row), line, value, self._was_read)

    def _recent(self, frames: int) -> Iterator[tuple[FrameTrace, int, int]]:
        """The traces of the latest so many frames, each with the start and stop of its rows that count."""
        now = self._timeline.position
        since = max(Position(now.frame - frames, now.instruction), START)
        for frame in range(since.frame, now.frame + bool(now.instruction)):
            trace = self._tracer.trace(frame)
            start = since.instruction if frame == since.frame else 0
            yield trace, start, now.instruction if frame == now.frame else len(trace)


def _between(accesses: np.ndarray, start: int, stop: int) -> np.ndarray:
    return accesses[slice(*np.searchsorted(accesses["row"], (start, stop)))]
