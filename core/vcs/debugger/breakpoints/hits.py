"""How often a breakpoint has been hit, and the log of those that do not stop.

Both are worked out from the branch on show, not collected as play goes by. So going back takes hits back,
playing a stretch twice counts it once, and a session need only keep the moment from which to count.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from core.support.checks import as_path
from core.support.progress import Progress, quiet
from core.support.tables import as_text, write_csv
from core.vcs.debugger.breakpoints.conditions import Candidates, Condition
from core.vcs.debugger.frame_trace import UNLISTED, FrameTrace, SeenPast, Tracer
from core.vcs.hardware.machine import CYCLES_PER_LINE
from core.vcs.timeline.edits import Position

MOST_LOGGED = 100_000
"""For each breakpoint. Older entries are dropped."""
_FIXED = 7
"""The columns of a log's table before those of the breakpoint's own expressions."""


class HitCounter:
    """The hits of one breakpoint from a moment on.

    Args:
        find: Gives the instructions of a frame that are hits, in order.
        after: 1 if a hit lies after its instruction, as a watchpoint's does, and otherwise 0.
        condition: It decides which of the hits count for a stop or the log, if it looks at their number.
        logged: The expressions whose values are logged, or None for no log.
    """

    def __init__(
        self,
        tracer: Tracer,
        since: Position,
        find: Callable[[FrameTrace], Candidates],
        after: int,
        condition: Condition | None,
        logged: Sequence[Condition] | None,
    ) -> None:
        self._tracer, self._find, self._after, self._logged = tracer, find, after, logged
        self._chooser = condition if condition and condition.counts_hits else None
        self._past = SeenPast(tracer.timeline)
        self.furthest = since
        """How far it has been played through."""
        self.count_from(since)

    @property
    def numbers_matter(self) -> bool:
        return self._chooser is not None

    def count_from(self, since: Position) -> None:
        self.since, self._totals = since, [0]
        self._table, self._length = np.empty((0, _FIXED + len(self._logged or ())), np.int64), 0

    def behind(self, frame: int) -> int:
        """How many frames must be replayed to know the hits before this one."""
        if (shared := self._past.shared()) is not None:
            del self._totals[max(shared - self.since.frame, 0) + 1 :]
            self._length = int(np.searchsorted(self._table[: self._length, 0], shared))
            self.furthest = min(self.furthest, Position(shared))
        return max(frame - self._next_frame, 0)

    def catch_up(self, frame: int, progress: Progress = quiet) -> None:
        for done in range(count := self.behind(frame)):
            progress(done / count)
            self._numbered(self._tracer.trace(self._next_frame))

    def met(self, trace: FrameTrace) -> tuple[Candidates, np.ndarray]:
        """The hits of a frame that meet the whole condition, and the instruction at which each lies."""
        if self._chooser:
            self.catch_up(trace.frame)
        found = self._find(trace) if self.behind(trace.frame) else self._chosen(self._numbered(trace))
        return found, found.rows + self._after

    def count(self, now: Position, progress: Progress = quiet) -> int:
        """The hits up to and including one at this position."""
        if now < self.since:
            return 0
        self.catch_up(now.frame, progress)
        count = self._totals[now.frame - self.since.frame]
        if now.frame < self._tracer.timeline.branch.frames:
            found = self._numbered(self._tracer.trace(now.frame))
            return int(np.asarray(found.hits)[found.rows + self._after <= now.instruction].max(initial=count))
        return count

    def table(self, until: Position, progress: Progress = quiet) -> np.ndarray:
        """The log: frame, instruction, scanline, cycle, pc, hit and value, and then each expression."""
        self.catch_up(min(until.frame + 1, self._tracer.timeline.branch.frames), progress)
        table = self._table[: self._length]
        first, stop = np.searchsorted(table[:, 0], (until.frame, until.frame + 1))
        return table[: first + np.count_nonzero(table[first:stop, 1] <= until.instruction)][-MOST_LOGGED:]

    @property
    def _next_frame(self) -> int:
        return self.since.frame + len(self._totals) - 1

    def _numbered(self, trace: FrameTrace) -> Candidates:
        """Those before `since` get the number 0. The frame must not be beyond the next to be counted."""
        found, (frame, start) = self._find(trace), self.since
        counts = np.full(len(found.rows), trace.frame >= frame)
        if trace.frame == frame and start:
            counts = found.rows + self._after > start
        found = found._replace(hits=(self._totals[max(trace.frame - frame, 0)] + counts.cumsum()) * counts)
        if trace.frame == self._next_frame:
            self._totals.append(self._totals[-1] + int(counts.sum()))
            if self._logged is not None and counts.any():
                self._log(self._chosen(found.only(counts)), self._logged)
        return found

    def _chosen(self, found: Candidates) -> Candidates:
        return found.only(self._chooser.holds(found)) if self._chooser else found

    def _log(self, found: Candidates, logged: Sequence[Condition]) -> None:
        rows, values = found.trace.rows[found.rows], UNLISTED if found.values is None else found.values
        columns = [found.trace.frame, found.rows + self._after, *np.divmod(rows["cycle"], CYCLES_PER_LINE)]
        columns += [rows["pc"], found.hits, values, *(each.values(found) for each in logged)]
        if self._length + len(rows) > len(self._table):
            kept = self._table[: self._length][-MOST_LOGGED:]
            self._table, self._length = (
                np.resize(kept, (2 * (len(kept) + len(rows)), len(columns))),
                len(kept),
            )
        self._table[self._length :][: len(rows)] = np.column_stack(np.broadcast_arrays(*columns))
        self._length += len(rows)


class LoggedHit(NamedTuple):
    position: Position
    """Where the breakpoint would have stopped."""
    scanline: int
    cycle: int
    """With `scanline`, when its instruction starts."""
    pc: int
    hit: int
    """Its number among the breakpoint's hits."""
    breakpoint: str
    values: dict[str, int]
    """Those of the logged expressions, and the `value` that a watchpoint saw."""


class HitLog:
    """A sequence of `LoggedHit`s, oldest first, as `debugger.breakpoints.log()` returns it."""

    def __init__(self, parts: Sequence[tuple[str, Sequence[str], np.ndarray]]) -> None:
        """Each part is a breakpoint's description, its expressions and its table."""
        self._parts = parts
        keys = [
            np.column_stack([table[:, :2], np.full(len(table), part), np.arange(len(table))])
            for part, (_, _, table) in enumerate(parts)
        ]
        merged = np.concatenate([np.empty((0, 4), np.int64), *keys])
        self._order = merged[np.argsort((merged[:, 0] << 32) + merged[:, 1], kind="stable"), 2:]

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, index: int) -> LoggedHit:
        part, row = self._order[index]
        title, expressions, table = self._parts[part]
        frame, instruction, scanline, cycle, pc, hit, value, *rest = table[row].tolist()
        values = ({} if value == UNLISTED else {"value": value}) | dict(zip(expressions, rest, strict=True))
        return LoggedHit(Position(frame, instruction), scanline, cycle, pc, hit, title, values)

    def __iter__(self) -> Iterator[LoggedHit]:
        return map(self.__getitem__, range(len(self)))

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write the log as a table.

        Args:
            path: The file. Its columns are frame, instruction, scanline, cycle, pc, hit, breakpoint, value,
                and one for each logged expression.

        Example:
            debugger.breakpoints.log().to_csv("hits.csv")
        """
        names = dict.fromkeys(chain(["value"], *(expressions for _, expressions, _ in self._parts)))
        heading = (
            "frame",
            "instruction",
            "scanline",
            "cycle",
            "pc",
            "hit",
            "breakpoint",
            *map(as_text, names),
        )

        def cells(each: LoggedHit) -> tuple[object, ...]:
            when = (*each.position, each.scanline, each.cycle, f"0x{each.pc:04X}", each.hit)
            return (*when, as_text(each.breakpoint), *(each.values.get(name, "") for name in names))

        write_csv(as_path(path), chain([heading], map(cells, self)))
