"""The instructions of one frame, and every access to memory that they made."""

import copy
from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
from cachetools import LRUCache

from core.vcs.console.console import Console
from core.vcs.console.controls import Controls
from core.vcs.console.state import State
from core.vcs.debugger.addresses import RAM_START, bank_size, canonical
from core.vcs.hardware import registers as reg
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.machine import CYCLES_PER_LINE, RAM_SIZE
from core.vcs.timeline.playhead import Playhead, TraceSegment
from core.vcs.timeline.timeline import Timeline

ACCESS = np.dtype([("row", "i4"), ("address", "i2"), ("value", "i2")])
"""`address` is canonical. `value` is `UNLISTED` for the reads of pointers and return addresses."""
UNLISTED = -1

_STACK = 0x100
_WAYS = 8
"""A replay costs more than a look on its way, so a search cuts a stretch into this many parts."""
JSR, _RTS, BRK, _RTI, _JMP_INDIRECT = 0x20, 0x60, 0x00, 0x40, 0x6C
_THROUGH_POINTER = np.isin(op.MODE, (op.IZX, op.IZY))


class FrameTrace:
    """Row n of `rows` is the instruction that runs from `Position(frame, n)`."""

    def __init__(self, frame: int, segments: list[TraceSegment], spare: Console, action: int) -> None:
        """`spare` is a console on which parts of the frame may be played again."""
        self.frame, self.segments, self._spare, self._action = frame, segments, spare, action
        self._ports: dict[int, np.ndarray] = {}
        parts = [segment.rows for segment in segments]
        self.rows = parts[0] if len(parts) == 1 else np.concatenate(parts)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def scanlines(self) -> np.ndarray:
        """The scanline on which each instruction starts."""
        return np.asarray(self.rows["cycle"] // CYCLES_PER_LINE)

    @cached_property
    def banks(self) -> np.ndarray:
        """The bank that each instruction lies in, or -1 outside the ROM."""
        return np.asarray(self.rows["code"] // bank_size(self._spare.rom))

    @cached_property
    def ends(self) -> np.ndarray:
        """The cycle on which each instruction is over, before any wait for WSYNC."""
        starts, opcodes = self.rows["cycle"], self._opcodes
        fixed = starts + op.CYCLES[opcodes]  # A write never takes an extra cycle, and only writes can wait.
        return np.where(op.ACCESS[opcodes] & op.WRITES, fixed, np.append(starts[1:], fixed[-1:]))

    @cached_property
    def times(self) -> np.ndarray:
        """The cycles from the first instruction to each, and last of all to the end of the frame."""
        times = np.append(self.rows["cycle"], self.ends[-1:] if len(self) else 0)
        return np.asarray(times - times[0])

    @cached_property
    def since_wsync(self) -> np.ndarray:
        """The cycles at each instruction since WSYNC let the CPU go, or else since the frame's first line."""
        starts, released = self.rows["cycle"], np.zeros(len(self), np.int64)
        after = self.writes["row"][self.writes["address"] == reg.WSYNC] + 1
        released[after[after < len(self)]] = starts[after[after < len(self)]]
        return np.asarray(starts - np.maximum.accumulate(released))

    @property
    def line_count(self) -> int:
        """The scanlines of the whole frame."""
        return int(self.ends[-1]) // CYCLES_PER_LINE if len(self) else 0

    @cached_property
    def writes(self) -> np.ndarray:
        """`ACCESS` rows, in order. A clamp turns a write away, but it is listed."""
        rows = self.rows
        listed = np.flatnonzero(op.ACCESS[rows["opcode"]] & op.WRITES)
        parts = [(listed, rows["address"][listed], rows["result"][listed])]
        calls, breaks = self._running(JSR), self._running(BRK)
        for at in (calls, breaks):
            back = rows["pc"][at] + 2
            parts += [(at, self._stack(at, 0), (back >> 8) & 0xFF), (at, self._stack(at, -1), back & 0xFF)]
        parts.append((breaks, self._stack(breaks, -2), rows["status"][breaks]))
        return _accesses(parts, write=True)

    @cached_property
    def reads(self) -> np.ndarray:
        """`ACCESS` rows, in order, without the fetching of code and the reads whose byte is thrown away."""
        rows, opcodes = self.rows, self.rows["opcode"]
        indirect, jumps = np.flatnonzero(_THROUGH_POINTER[opcodes]), self._running(_JMP_INDIRECT)
        offset = np.where(op.MODE[opcodes[indirect]] == op.IZX, rows["x"][indirect], 0)
        pointer, vector = (rows["argument"][indirect] + offset) & 0xFF, rows["argument"][jumps]
        returns, resumes = self._running(_RTS), self._running(_RTI)
        implied = [
            *((indirect, pointer + byte) for byte in (0, 1)),
            *((jumps, (vector & 0xFF00) | ((vector + byte) & 0xFF)) for byte in (0, 1)),
            *((returns, self._stack(returns, depth)) for depth in (1, 2)),
            *((resumes, self._stack(resumes, depth)) for depth in (1, 2, 3)),
        ]
        listed = np.flatnonzero(op.ACCESS[opcodes] & op.READS)
        parts = [(at, address, np.full(len(at), UNLISTED)) for at, address in implied]
        return _accesses([*parts, (listed, rows["address"][listed], rows["operand"][listed])], write=False)

    def cell_values(self, cell: int) -> np.ndarray:
        """What a cell holds before each instruction."""
        writes = self.writes[self.writes["address"] == RAM_START + cell]
        return self._held(writes, lambda before: (before.ram[cell], cell in before.clamps))

    def ram_at(self, rows: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """What each of these cells holds before the instruction that is given with it."""
        values, start, span = np.empty(len(rows), np.int64), 0, len(self) + 1
        in_ram = self.writes[self.writes["address"] // RAM_SIZE == 1]
        for before, part in self.segments:
            landed = in_ram[
                (in_ram["row"] >= start) & ~np.isin(in_ram["address"] - RAM_START, [*before.clamps])
            ]
            # Sorted by cell and then by time, with what each cell starts with before its writes.
            written = (landed["address"].astype(np.int64) - RAM_START) * span + landed["row"] + 1
            keys = np.append(np.arange(RAM_SIZE) * span, written)
            order, here = np.argsort(keys, kind="stable"), rows >= start
            latest = np.searchsorted(keys[order], cells[here] * span + rows[here], "right") - 1
            values[here] = np.append(before.ram, landed["value"])[order[latest]]
            start += len(part)
        return values

    def register_values(self, register: int) -> np.ndarray:
        """What a register of the TIA that keeps what is written to it holds before each instruction."""
        clears = (self.writes["address"] == reg.HMCLR) & (reg.HMP0 <= register <= reg.HMBL)
        writes = self.writes[(self.writes["address"] == register) | clears]
        writes["value"] &= reg.KEPT_BITS[register] * (writes["address"] == register)
        return self._held(writes, lambda before: (before.chips["tia"]["registers"][0, register], False))

    def _held(self, writes: np.ndarray, at_first: Callable[[State], tuple[int, bool]]) -> np.ndarray:
        """What a place holds before each instruction. `at_first` gives its byte and if it is clamped."""
        values, start = np.empty(len(self), np.int64), 0
        for before, part in self.segments:
            (first, is_clamped), stop = at_first(before), start + len(part)
            landed = writes[(writes["row"] >= start) & (not is_clamped)]
            held = np.append(first, landed["value"])
            values[start:stop] = held[np.searchsorted(landed["row"], np.arange(start, stop))]
            start = stop
        return values

    def port_values(self, address: int) -> np.ndarray:
        """What a collision latch or an input would read as before each instruction.

        The trace does not hold these. But between two writes that can clear them they change only one way,
        so a few replays find each change by narrowing down.
        """
        if address not in self._ports:
            clears = self.writes["row"][np.isin(self.writes["address"], (reg.CXCLR, reg.VBLANK))]
            parts, start = [], 0
            for segment in self.segments:
                count = len(segment.rows)
                cuts = np.concatenate([clears - start, clears - start + 1, [0, 1, count - 1]])
                parts.append(_narrowed_down(partial(self._peek, segment, address), cuts, count))
                start += count
            self._ports[address] = np.concatenate(parts)
        return self._ports[address]

    def _peek(self, segment: TraceSegment, address: int, rows: list[int]) -> list[int]:
        self._spare.restore(segment.before)
        values = []
        for done, row in pairwise([0, *rows]):
            if row > done:
                self._spare.trace(self._action, row - done)
            values.append(self._spare.peek(address))
        return values

    def _running(self, opcode: int) -> np.ndarray:
        return np.flatnonzero(self._opcodes == opcode)

    @cached_property
    def _opcodes(self) -> np.ndarray:
        return np.ascontiguousarray(self.rows["opcode"])

    def _stack(self, at: np.ndarray, depth: int) -> np.ndarray:
        return np.asarray(_STACK | ((self.rows["sp"][at] + depth) & 0xFF))


def _narrowed_down(read: Callable[[list[int]], list[int]], cuts: np.ndarray, count: int) -> np.ndarray:
    """All `count` values, given that they are the same between two cuts that have the same one."""
    known, wanted = dict[int, int](), np.unique(cuts[(cuts >= 0) & (cuts < count)]).tolist()
    while wanted:
        known.update(zip(wanted, read(wanted), strict=True))
        gaps = (pair for pair in pairwise(sorted(known)) if pair[1] - pair[0] > 1)
        changing = ((low, high) for low, high in gaps if known[low] != known[high])
        wanted = [row for low, high in changing for row in range(low, high, (high - low) // _WAYS or 1)[1:]]
    rows = sorted(known)
    return np.repeat(np.array([known[row] for row in rows], np.int64), np.diff([*rows, count]))


def _accesses(parts: list[tuple[np.ndarray, np.ndarray, np.ndarray]], write: bool) -> np.ndarray:
    rows, addresses, values = (np.concatenate(column) for column in zip(*parts, strict=True))
    order, accesses = np.argsort(rows, kind="stable"), np.empty(len(rows), ACCESS)
    accesses["row"], accesses["value"] = rows[order], values[order]
    accesses["address"] = canonical(addresses[order], write)
    return accesses


class Tracer:
    """Traces frames of the present branch on a console of its own, and remembers the last few."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self._head = timeline, Playhead(copy.copy(timeline.console))
        self._spare = copy.copy(timeline.console)
        self._traces: LRUCache = LRUCache(16)

    def trace(self, frame: int) -> FrameTrace:
        branch = self.timeline.branch
        if (trace := self._traces.get(key := (branch.version, frame))) is None:
            traced, controls = self._head.trace(branch, frame), Controls.from_word(branch.actions[frame])
            trace = self._traces[key] = FrameTrace(frame, traced, self._spare, controls)
        return trace

    def next_offset(self) -> int:
        """The ROM offset of the next instruction, or -1. It is known before its frame has an input."""
        self._spare.restore(self.timeline.console.save())
        return int(self._spare.trace(limit=1)["code"].max(initial=-1))


class SeenPast:
    """Tells whoever keeps something for each frame how much of it a change of the past has left true."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._look()

    def shared(self) -> int | None:
        """How many frames are as they were at the last call, or None if all are."""
        branch = self._timeline.branch
        shared = None if branch.version is self._version else branch.frames_shared_with(*self._history)
        self._look()
        return shared

    def _look(self) -> None:
        branch = self._timeline.branch  # Its actions are only added to, or else replaced.
        self._version, self._history = branch.version, (branch.actions, branch.edits)
