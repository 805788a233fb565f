"""A debugger's breakpoints: setting and describing them, and the first that stops a frame."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from core.support.checks import whole_number
from core.support.errors import WorkbenchError, unknown_name
from core.support.progress import Progress, quiet
from core.vcs.debugger.addresses import (
    CARTRIDGE,
    READ_NAMES,
    WRITE_NAMES,
    bank_count,
    bank_size,
    format_cell,
    is_ram,
)
from core.vcs.debugger.breakpoints.conditions import Candidates
from core.vcs.debugger.breakpoints.hits import HitCounter, HitLog
from core.vcs.debugger.breakpoints.matching import BreakpointMatcher
from core.vcs.debugger.breakpoints.record import (
    KINDS,
    NOWHERE,
    PLACELESS,
    WATCHPOINTS,
    Breakpoint,
    comma_list,
    only_goes_the_other_way,
    parse_breakpoint,
)
from core.vcs.debugger.frame_trace import UNLISTED, FrameTrace, Tracer
from core.vcs.debugger.names import Names
from core.vcs.debugger.symbols.source import ProgramSource, SourceLine
from core.vcs.rom.rom import Rom
from core.vcs.timeline.edits import Position

_SOURCE_LINE = re.compile(r"\s*(.+?)\s*:\s*([0-9]{1,9})\s*")
_UNPLACED = "(a label of unknown bank may be here; a listing, from dasm -l, would tell)"


class _Checked(NamedTuple):
    point: Breakpoint
    counter: HitCounter
    logged: list[str]


class Hit(NamedTuple):
    instruction: int
    """How many of the frame's instructions have run at the stop."""
    breakpoint: Breakpoint
    message: str


class Breakpoints:
    """A debugger's breakpoints and watchpoints. Iterating gives each `Breakpoint`.

    A condition is written as in Python, over registers (`a`, `x`, `y`, `sp`, `pc`), flags (`z`, `c`...),
    the TIA's registers, `frame`, `scanline`, `cycle`, `clock`, `bank`, `hits`, and cells by name or in
    brackets: "[$80+x] > 128 and scanline < 40". Hits count from where a breakpoint was set, along the branch
    on show, so going back takes them back.

    Example:
        point = debugger.breakpoints.watch(49)
        stop = debugger.run(600)
        debugger.breakpoints.remove(point)
    """

    def __init__(self, rom: Rom, names: Names, tracer: Tracer, source: ProgramSource) -> None:
        self._rom, self._names, self._tracer, self._source = rom, names, tracer, source
        self._points: dict[Breakpoint, _Checked] = {}
        self._matcher = BreakpointMatcher(rom, tracer, source)

    def __iter__(self) -> Iterator[Breakpoint]:
        return iter([replace(each.point, since=each.counter.since) for each in self._points.values()])

    def __len__(self) -> int:
        return len(self._points)

    @property
    def armed(self) -> bool:
        return any(point.enabled for point in self._points)

    def break_at(
        self, address: int | str, bank: int | None = None, condition: str = "", *, log: str = ""
    ) -> Breakpoint:
        """Stop before an instruction, and return the new `Breakpoint`.

        Args:
            address: A number, text such as "$F000", a symbol, "Draw+3", or a source line: "game.asm:40".
            bank: The bank that it must be in; by default that of the symbol if it is known, or else any.
            condition: What must hold as well.
            log: Expressions such as "x, ball_y", whose values go to `log()` in place of a stop.

        Example:
            debugger.breakpoints.break_at("$F0A0", condition="x == 0")
        """
        return self.add(replace(self.on_code(address, bank), condition=condition, log=log))

    def watch(self, place: int | str, on: str = "write", condition: str = "", *, log: str = "") -> Breakpoint:
        """Stop after an instruction that touches a place, and return the new `Breakpoint`.

        Args:
            place: A cell, or a register of the TIA or the RIOT, by index, address or name.
            on: "read", "write" or "access".
            condition: What must hold as well. `value` is the byte read or written.
            log: As in `break_at`.

        Example:
            debugger.breakpoints.watch(49, "write", "value > 200")
        """
        return self.add(replace(self.on_access(place, on), condition=condition, log=log))

    def break_when(self, condition: str, *, log: str = "") -> Breakpoint:
        """Stop wherever a condition turns from false to true, and return the new `Breakpoint`.

        Args:
            condition: What to wait for.
            log: As in `break_at`.

        Example:
            debugger.breakpoints.break_when("[49] > 128 and scanline < 40")
        """
        return self.add(Breakpoint("condition", None, None, condition, log=log))

    def break_on_scanlines(self, condition: str = "", *, log: str = "") -> Breakpoint:
        """Stop at the end of a frame whose number of scanlines has changed, and return the new `Breakpoint`.

        Args:
            condition: What must hold as well. `scanlines` is the new number.
            log: As in `break_at`.

        Example:
            debugger.breakpoints.break_on_scanlines("scanlines > 262")
        """
        return self.add(Breakpoint("scanlines", None, None, condition, log=log))

    def toggle(self, address: int, bank: int | None = None) -> None:
        """Remove the breakpoints on an instruction, or set one if it has none.

        Args:
            address: The instruction's, as a number.
            bank: The bank that it is in; by default any.

        Example:
            debugger.breakpoints.toggle(debugger.chips().cpu["PC"])
        """
        present = self.at(address, bank)
        for point in present:
            self.remove(point)
        if not present:
            self.break_at(address, bank)

    def at(self, address: int, bank: int | None = None) -> list[Breakpoint]:
        """The breakpoints on an instruction."""
        size = bank_size(self._rom)

        def is_here(point: Breakpoint) -> bool:
            if offsets := self._matcher.offsets(point):
                fitting = (each for each in offsets if address & CARTRIDGE and each % size == address % size)
                return any(bank in (None, each // size) for each in fitting)
            is_near = (((point.address or 0) ^ address) & self._matcher.mask(address)) == 0
            return is_near and (bank is None or point.bank in (None, bank))

        return [point for point in self if point.kind == "execute" and is_here(point)]

    def lines_of(self, point: Breakpoint) -> list[SourceLine]:
        """The source lines that a breakpoint is on. One that is set by address may be in several banks."""
        if point.file:
            return [SourceLine(point.file, point.line, "")] if self._matcher.offsets(point) else []
        if point.kind != "execute" or not (address := point.address or 0) & CARTRIDGE:
            return []
        size, banks = (
            bank_size(self._rom),
            range(bank_count(self._rom)) if point.bank is None else [point.bank],
        )
        return [line for bank in banks for line in self._source.lines_at(bank * size + address % size)[:1]]

    def on_line(self, file: str, number: int) -> list[Breakpoint]:
        """The breakpoints on a source line."""
        return [point for point in self if (file, number) in (line[:2] for line in self.lines_of(point))]

    def add(self, point: Breakpoint) -> Breakpoint:
        checked = self._checked(point)
        return self._points.setdefault(checked.point, checked).point

    def remove(self, point: Breakpoint) -> None:
        """Remove a `Breakpoint`, if it is still here: `points.remove(points.break_at(0xF000))`."""
        self._points.pop(point, None)

    def clear(self) -> None:
        """Remove them all: `debugger.breakpoints.clear()`."""
        self._points.clear()

    def change(
        self,
        point: Breakpoint,
        enabled: bool | None = None,
        condition: str | None = None,
        *,
        log: str | None = None,
    ) -> Breakpoint:
        """Put a changed breakpoint in the place of this one, and return it.

        Args:
            point: One of these breakpoints.
            enabled: Whether it stops play or logs; None leaves that as it is.
            condition: A new one, "" for none, or None for the same.
            log: New expressions to log, "" to stop instead, or None for the same.

        Example:
            point = debugger.breakpoints.watch(49)
            point = debugger.breakpoints.change(point, enabled=False)
        """
        new = point if enabled is None else replace(point, enabled=enabled)
        new = new if condition is None else replace(new, condition=condition, resolved="")
        return self.swap(point, new if log is None else replace(new, log=log, resolved_log=""))

    def swap(self, old: Breakpoint, new: Breakpoint) -> Breakpoint:
        """Put any other breakpoint in the place of this one. It counts its hits from the same moment."""
        before = self._points.get(old)
        checked = self._checked(replace(new, since=before.counter.since) if before else new)
        if before:
            checked.counter.furthest = self._logged_until(before)
        pairs = self._points.items()
        self._points = dict((checked.point, checked) if pair[0] == old else pair for pair in pairs)
        return checked.point

    def hits(self, point: Breakpoint, *, progress: Progress = quiet) -> int:
        """How often a breakpoint has been hit, from where it was set up to the present position.

        Args:
            point: One of these breakpoints.
            progress: Called with the share done, if frames have to be replayed.

        Example:
            point = debugger.breakpoints.watch("WSYNC", log="scanline")
            debugger.run(2)
            count = debugger.breakpoints.hits(point)
        """
        return self._known(point).counter.count(self._tracer.timeline.position, progress)

    def restart(self, point: Breakpoint) -> None:
        """Count a breakpoint's hits from here, and empty its log: `points.restart(points.watch(49))`."""
        counter = self._known(point).counter
        counter.furthest = self._tracer.timeline.position
        counter.count_from(counter.furthest)

    def log(self, last: int | None = None, *, progress: Progress = quiet) -> HitLog:
        """The hits of the breakpoints that log, as far as this branch has been played with them on.

        Args:
            last: The most entries of each; it keeps 100,000.
            progress: Called with the share done, if frames have to be replayed.

        Returns:
            A `HitLog`, whose entries have a `position`, `scanline`, `cycle`, `pc`, `hit` and `values`.

        Example:
            debugger.breakpoints.watch(49, log="x, [54]")
            debugger.run(100)
            values = [entry.values["[54]"] for entry in debugger.breakpoints.log()]
        """
        kept = slice(None if last is None else -whole_number(last, "The number of entries", 1, 2**31), None)
        parts = []
        for each in (each for each in self._points.values() if each.logged):
            table = each.counter.table(self._logged_until(each), progress)[kept].copy()
            parts.append((self.describe(each.point), each.logged, table))
        return HitLog(parts)

    def behind(self, for_play: bool = False) -> int:
        """How many frames must be replayed to know all hits and logs, or only those that play depends on."""
        return max((counter.behind(frame) for counter, frame in self._goals(for_play)), default=0)

    def catch_up(self, frames: int | None = None, progress: Progress = quiet) -> None:
        """Replay up to so many of those frames, by default all."""
        for counter, goal in self._goals(for_play=False):
            missing = counter.behind(goal)
            counter.catch_up(goal - missing + min(missing, missing if frames is None else frames), progress)

    def _goals(self, for_play: bool) -> list[tuple[HitCounter, int]]:
        frame = self._tracer.timeline.position.frame
        if for_play:
            needed = (each for each in self._points.values() if each.point.enabled and not each.logged)
            return [(each.counter, frame) for each in needed if each.counter.numbers_matter]
        return [
            (each.counter, self._logged_until(each).frame if each.logged else frame)
            for each in self._points.values()
            if each.point.enabled or each.logged
        ]

    def _logged_until(self, checked: _Checked) -> Position:
        counter = checked.counter
        counter.behind(0)
        if checked.point.enabled:
            counter.furthest = max(counter.furthest, self._tracer.timeline.position)
        return counter.furthest

    def note_play(self) -> None:
        """After a step forwards, so that a log still reaches here once the user has gone back."""
        for each in self._points.values():
            self._logged_until(each)

    def _known(self, point: Breakpoint) -> _Checked:
        if point not in self._points:
            raise WorkbenchError("That breakpoint has been changed or removed.")
        return self._points[point]

    def describe(self, point: Breakpoint, met_at: np.void | None = None) -> str:
        """Such as "Write of ball_x $B1 (49) if value > 200".

        A breakpoint may hold in several banks, so the traced row that it was `met_at` gives the true place.
        """
        proviso = point.condition and f"if {point.condition}"
        if point.kind == "scanlines":
            return f"Change of scanlines {proviso}".strip()
        if point.address is None:
            return f"When {point.condition}"
        if point.file:
            gone = "" if self._source else f"(with no listing, so at ${point.address:04X} as before)"
            gone = "(a line that is gone)" if point.address == NOWHERE else gone
            return " ".join(filter(None, (f"At {SourceLine(point.file, point.line, '')}", proviso, gone)))
        address, bank, is_code = point.address, point.bank, point.kind == "execute"
        is_banked = bank_count(self._rom) > 1 and address & CARTRIDGE
        if (
            met_at is not None
            and is_banked
            and met_at["code"] >= 0
            and (is_code or self._matcher.reads_own_bank)
        ):
            address = int(met_at["pc"]) if is_code else address
            bank = int(met_at["code"]) // bank_size(self._rom)
        name = (READ_NAMES | WRITE_NAMES).get(address) or self._names.of_address(address, False, bank)
        words = (
            "At" if is_code else f"{point.kind.capitalize()} of",
            name,
            format_cell(address & 0x7F) if is_ram(address) else f"${address:02X}",
            f"in bank {bank}" if is_banked and bank is not None else "",
            proviso,
            _UNPLACED if not name and self._names.may_have_label(address) else "",
        )
        return " ".join(filter(None, words))

    def code_address(self, place: int | str) -> int:
        """The address of an instruction given by number or symbol. Four bare digits are hex."""
        if isinstance(place, str) and self._names.look_up(place) is None and len(place.strip()) == 4:
            place = f"${place.strip()}" if set(place.strip().lower()) <= set("0123456789abcdef") else place
        return whole_number(self._names.address(place), "An address", 0, 0xFFFF)

    def code_place(self, place: int | str, bank: int | None = None) -> tuple[int, int | None]:
        """`code_address`, with the bank: the one given, or else that of a symbol or a source line."""
        if line := self._source_line(place):
            offset = self._source.offsets(*line[:2])[0]
            return self._source.address(offset), offset // bank_size(self._rom)
        return self.code_address(place), self._names.bank_of(place) if bank is None else bank

    def on_code(self, place: int | str, bank: int | None = None) -> Breakpoint:
        """A breakpoint on an instruction or a source line, which is not added."""
        point = Breakpoint("execute", *self.code_place(place, bank))
        if line := self._source_line(place):
            return replace(point, file=line.file, line=line.number, context=self._source.context(line))
        if point.bank is not None:
            whole_number(point.bank, "The bank", 0, bank_count(self._rom) - 1)
        return point

    def on_access(self, place: int | str, on: str) -> Breakpoint:
        """A watchpoint, which is not added."""
        if str(on) not in WATCHPOINTS:
            raise unknown_name("kind of watchpoint", on, WATCHPOINTS)
        bank = self._names.bank_of(place) if self._matcher.reads_own_bank else None
        return Breakpoint(on, self._names.address(place), bank)

    def _source_line(self, place: int | str) -> SourceLine | None:
        found = _SOURCE_LINE.fullmatch(place) if isinstance(place, str) else None
        return self._source.find(found[1], int(found[2])) if found else None

    def _checked(self, point: Breakpoint) -> _Checked:
        """Resolves its names and finds its line. Raises if it can never be met."""
        if point.kind not in KINDS:
            raise unknown_name("kind of breakpoint", point.kind, KINDS)
        if point.file and self._source:
            point = self._on_its_line(point)
        if point.kind not in PLACELESS:
            address = whole_number(point.address, "An address", 0, 0xFFFF)
            if point.kind in ("read", "write") and only_goes_the_other_way(address, point.kind == "write"):
                way = "written" if point.kind == "read" else "read"
                raise WorkbenchError(f"{(READ_NAMES | WRITE_NAMES)[address]} can only be {way}.")
        if point.bank is not None:
            whole_number(point.bank, "The bank", 0, bank_count(self._rom) - 1)
        condition, logged = parse_breakpoint(point, self._names)
        titles = comma_list(point.log)
        point = replace(
            point,
            condition=point.condition.strip(),
            resolved=condition.resolved if condition else "",
            log=", ".join(titles),
            resolved_log=", ".join(each.resolved for each in logged),
        )
        timeline = self._tracer.timeline
        since = timeline.position if point.since is None else Position(*point.since)
        find = partial(self._matcher.find, point, condition and condition.rest)
        after = int(point.kind in WATCHPOINTS)
        return _Checked(
            point, HitCounter(self._tracer, since, find, after, condition, logged or None), titles
        )

    def _on_its_line(self, point: Breakpoint) -> Breakpoint:
        """One whose line has been deleted is switched off, since its address now means something else."""
        if not (line := self._source.find_again(point.file, point.line, point.context)):
            return replace(point, enabled=False, address=NOWHERE, bank=None)
        moved = self.on_code(f"{line.file}:{line.number}")
        return replace(
            point, **{name: getattr(moved, name) for name in ("address", "bank", "file", "line", "context")}
        )

    def first_hit(self, trace: FrameTrace, start: int, leaving: bool) -> Hit | None:
        """The first stop from instruction `start` on. When `leaving`, none is before that instruction."""
        hits = []
        for point, counter, logged in (each for each in self._points.values() if each.point.enabled):
            if (now := Position(trace.frame, start)) < counter.since and not counter.numbers_matter:
                counter.count_from(now)  # So that what is played again from further back is logged too.
            if logged and counter.behind(trace.frame):
                continue
            found, places = counter.met(trace)
            due = np.flatnonzero((found.rows >= start) & (places >= start + leaving) & (not logged))
            hits += [Hit(int(places[index]), point, self._message(point, found, index)) for index in due[:1]]
        return min(hits, key=lambda hit: hit.instruction, default=None)

    def rows_at(self, point: Breakpoint, trace: FrameTrace) -> np.ndarray:
        return self._matcher.rows_at(point, trace)

    def _message(self, point: Breakpoint, found: Candidates, index: int) -> str:
        trace, row = found.trace, found.trace.rows[found.rows[index]]
        if point.kind == "scanlines":
            before = self._tracer.trace(trace.frame - 1).line_count
            return f"Frame {trace.frame:,} has {trace.line_count} scanlines; the one before had {before}"
        if found.values is None:
            return self.describe(point, row)
        value, writes = found.values[index], self._matcher.accesses(point, trace, write=True)
        is_write = bool(((writes["row"] == found.rows[index]) & (writes["value"] == value)).any())
        byte = "it" if value == UNLISTED else f"${value:02X} ({value})"
        return f"{self.describe(point, row)}: ${row['pc']:04X} {'wrote' if is_write else 'read'} {byte}"
