"""Where the time goes: the cycles that instructions took, the beam at each write, and each frame's length."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.support.checks import listed, whole_number
from core.support.errors import unknown_name
from core.support.progress import Progress, quiet
from core.vcs.debugger.addresses import bank_size
from core.vcs.debugger.disassembly import Line
from core.vcs.debugger.frame_trace import FrameTrace, SeenPast, Tracer
from core.vcs.hardware import registers as reg
from core.vcs.hardware.machine import CLOCKS_PER_LINE, CYCLES_PER_LINE, HBLANK
from core.vcs.timeline.edits import EditKind, Position

EXECUTED = np.dtype(
    [(name, "i4") for name in ("frame", "instruction", "scanline", "cycle", "pc", "cycles", "waited")]
)
BEAM_WRITE = np.dtype(
    [
        (name, "i4")
        for name in (
            "frame",
            "instruction",
            "scanline",
            "clock",
            "x",
            "y",
            "pc",
            "offset",
            "address",
            "value",
        )
    ]
)
_BLOCK = 32


class CycleRange(NamedTuple):
    """The cycles that an instruction took in one frame, without waits for WSYNC."""

    least: int
    most: int

    def __str__(self) -> str:
        return str(self.least) if self.least == self.most else f"{self.least}-{self.most}"


class Timing:
    """A debugger's stopwatch. The *frame on show* is a half-played one, or else the one just finished.

    Attributes:
        mark: The `Position` that `since_mark` counts from, or None.

    Example:
        debugger.timing.mark = debugger.position
        debugger.step_scanline()
        cycles = debugger.timing.since_mark()
    """

    def __init__(self, tracer: Tracer) -> None:
        self._tracer, self._timeline, self._past = tracer, tracer.timeline, SeenPast(tracer.timeline)
        self.mark: Position | None = None
        self._registers: tuple[str, ...] = ()
        self._lengths = np.empty((0, 2), np.int32)
        """The scanlines and the cycles of each frame, or -1 until it has been measured."""

    @property
    def registers(self) -> tuple[str, ...]:
        """The TIA's registers whose writes the window draws on the picture, named as `writes` takes them."""
        return self._registers

    @registers.setter
    def registers(self, names: Iterable[str]) -> None:
        register_addresses(names := [str(name).strip().upper() for name in listed(names)])
        self._registers = tuple(dict.fromkeys(names))

    def on_show(self) -> tuple[FrameTrace, int] | None:
        """The frame on show, and how many of its instructions have run."""
        frame, instruction = self._timeline.position
        if not frame and not instruction:
            return None
        trace = self._tracer.trace(frame - (not instruction))
        return trace, instruction or len(trace)

    def executed(self) -> np.ndarray:
        """The instructions that the frame on show has run.

        Returns:
            A structured array, (instructions,). `frame` and `instruction` are the position before each,
            and `scanline` and `cycle` when it starts. `cycles` is what it took, with a branch taken and a
            page crossed, and `waited` how long WSYNC then held the CPU.

        Example:
            debugger.step_frame()
            idle = debugger.timing.executed()["waited"].sum()
        """
        shown = self.on_show()
        return executed_table(shown[0])[: shown[1]] if shown else np.empty(0, EXECUTED)

    def taken(self) -> dict[int, CycleRange]:
        """The cycles of each instruction that runs anywhere in the frame on show, by its ROM offset."""
        if not (shown := self.on_show()):
            return {}
        code, cycles = shown[0].rows["code"], shown[0].ends - shown[0].rows["cycle"]
        ranges: dict[int, CycleRange] = {}
        for key in np.unique((code << 8 | cycles)[code >= 0]).tolist():
            offset, count = divmod(key, 256)
            ranges[offset] = CycleRange(ranges[offset].least if offset in ranges else count, count)
        return ranges

    def of_lines(self, lines: Iterable[Line]) -> dict[int, str]:
        """`taken` as text, by the addresses of those lines of a disassembly that have run."""
        taken, size = self.taken(), bank_size(self._timeline.console.rom)
        offsets = {
            each.address: each.bank * size + each.address % size for each in lines if each.bank is not None
        }
        return {address: str(taken[offset]) for address, offset in offsets.items() if offset in taken}

    def since_wsync(self) -> int | None:
        """The cycles since WSYNC last let the CPU go: `debugger.timing.since_wsync()`.

        Over 76, the code has run into another scanline. None if this frame and the last have no WSYNC.
        """
        frame, instruction = self._timeline.position
        elapsed, frames = 0, (frame, frame - 1)[not instruction :]
        if any(edit.kind is EditKind.POWER for edit in self._timeline.branch.edits_in(frame)):
            frames = frames[:-1]
        for trace in (self._tracer.trace(at) for at in frames if at >= 0):
            times, done = trace.times, instruction if trace.frame == frame else len(trace)
            rows = trace.writes["row"][(trace.writes["address"] == reg.WSYNC) & (trace.writes["row"] < done)]
            if len(rows):
                return elapsed + int(times[done] - times[rows[-1] + 1])
            elapsed += int(times[done])
        return None

    def since_mark(self, *, progress: Progress = quiet) -> int | None:
        """The cycles since `mark`, with waits: `debugger.timing.since_mark()`.

        It is negative before the mark, and None if there is none or this branch does not reach it.
        """
        now, mark = self._timeline.position, self.mark
        if mark is None or mark > Position(self._timeline.branch.frames):
            return None
        first, stop = sorted((mark.frame, now.frame))
        self.measure(first, stop, progress=progress)
        whole = int(self._lengths[first:stop, 1].sum(dtype=np.int64))
        return (whole if now >= mark else -whole) + self._into_frame(now) - self._into_frame(mark)

    def writes(self, registers: Iterable[str] | None = None) -> np.ndarray:
        """Where the beam was at each write to the TIA in the frame on show.

        Args:
            registers: Their names, in which a last `*` stands for any ending; by default all.

        Returns:
            A structured array, (writes,). `frame` and `instruction` are the position before the write.
            `scanline` and `clock`, 0 to 227, are when it reaches the TIA, and `x` and `y` the same in screen
            pixels, so that `x` is negative in horizontal blank. It also has the instruction's `pc` and ROM
            `offset`, and the register's `address` and `value`.

        Example:
            debugger.step_frame()
            late = debugger.timing.writes(["GRP*"])["x"] >= 0
        """
        wanted = register_addresses(["*"] if registers is None else registers)
        if not (shown := self.on_show()):
            return np.empty(0, BEAM_WRITE)
        trace, count = shown
        writes = trace.writes[np.isin(trace.writes["address"], wanted) & (trace.writes["row"] < count)]
        table, rows = np.empty(len(writes), BEAM_WRITE), writes["row"]
        table["frame"], table["instruction"], table["pc"] = trace.frame, rows, trace.rows["pc"][rows]
        table["offset"] = trace.rows["code"][rows]
        table["address"], table["value"] = writes["address"], writes["value"]
        table["scanline"], table["clock"] = np.divmod(3 * trace.ends[rows], CLOCKS_PER_LINE)
        table["x"] = table["clock"] - HBLANK
        table["y"] = table["scanline"] - self._timeline.console.rom.game.first_line
        return table

    def scanlines(
        self, first: int = 0, last: int | None = None, *, progress: Progress = quiet
    ) -> NDArray[np.int32]:
        """How many scanlines each frame of this branch has. NTSC wants 262, and PAL 312.

        Args:
            first: The first frame.
            last: The last, which is included; by default the last that has been played.
            progress: Called with the share done.

        Returns:
            int32 (frames,).

        Example:
            debugger.run(60)
            odd_frames = np.flatnonzero(debugger.timing.scanlines() != 262)
        """
        first, frames = whole_number(first, "The first frame", 0, 2**31), self._timeline.branch.frames
        stop = frames if last is None else min(whole_number(last, "The last frame", 0, 2**31) + 1, frames)
        self.measure(first, stop, progress=progress)
        return self.measured(first, stop)

    def measured(self, first: int, stop: int) -> NDArray[np.int32]:
        """The scanlines of these frames as far as they are known, and -1 for the others."""
        frames = self._timeline.branch.frames
        if (shared := self._past.shared()) is not None:
            self._lengths[shared:] = -1
        if len(self._lengths) < frames:
            self._lengths = np.concatenate([self._lengths, np.full((frames, 2), -1, np.int32)])
        return self._lengths[first : min(stop, frames), 0].copy()

    def measure(self, first: int, stop: int, briefly: bool = False, progress: Progress = quiet) -> bool:
        """Replay those of the frames that are not known, and say whether all now are.

        `briefly` takes only the last few that are quick to reach, so that a window can afford it.
        """
        missing = todo = first + np.flatnonzero(self.measured(first, stop) < 0)
        if briefly:
            todo = missing[missing <= self._timeline.branch.replayed][-_BLOCK:]
        for done, frame in enumerate(todo.tolist()):
            progress(done / len(todo))
            trace = self._tracer.trace(frame)
            self._lengths[frame] = trace.line_count, trace.times[-1]
        return len(todo) == len(missing)

    def _into_frame(self, position: Position) -> int:
        if not position.instruction:
            return 0
        return int(self._tracer.trace(position.frame).times[: position.instruction + 1][-1])


def register_addresses(names: Iterable[str]) -> list[int]:
    """Those of the TIA's registers with these names, in which a last `*` stands for any ending."""
    addresses: list[int] = []
    for name in (str(each).strip().upper() for each in listed(names)):
        fitting = [
            address
            for address, known in enumerate(reg.TIA_WRITE_NAMES)
            if known == name or (name.endswith("*") and known.startswith(name[:-1]))
        ]
        if not fitting:
            raise unknown_name("register of the TIA", name, reg.TIA_WRITE_NAMES)
        addresses += fitting
    return list(dict.fromkeys(addresses))


def executed_table(trace: FrameTrace) -> np.ndarray:
    """`EXECUTED` rows for a whole frame."""
    table, starts = np.empty(len(trace), EXECUTED), trace.rows["cycle"]
    table["frame"], table["instruction"], table["pc"] = trace.frame, np.arange(len(trace)), trace.rows["pc"]
    table["scanline"], table["cycle"] = np.divmod(starts, CYCLES_PER_LINE)
    table["cycles"] = trace.ends - starts
    table["waited"] = np.diff(trace.times) - table["cycles"]
    return table
