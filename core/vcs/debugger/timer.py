"""The RIOT's timer at every instruction of a frame, worked out as the chip does when it is read."""

from operator import attrgetter
from typing import NamedTuple

import numpy as np

from core.vcs.debugger.addresses import HARDWARE_ADDRESSES
from core.vcs.debugger.frame_trace import FrameTrace

_INTERVALS = {"TIM1T": 1, "TIM8T": 8, "TIM64T": 64, "T1024T": 1024}


class _Countdown(NamedTuple):
    row: int
    """The first instruction that sees it."""
    set_at: int
    ticks: int
    interval: int
    late: int = 0
    """How late it was first read after running out."""


def timer_values(trace: FrameTrace, flag: bool) -> np.ndarray:
    """What INTIM, or else the flag in TIMINT, holds before each instruction."""
    values, cycles = np.empty(len(trace), np.int64), trace.rows["cycle"].astype(np.int64)
    reads = trace.reads["row"][trace.reads["address"] == HARDWARE_ADDRESSES["INTIM"]]
    for start, set_at, ticks, interval, late in _countdowns(trace):  # Each replaces the rest of the last.
        rows, expiry = np.arange(start, len(trace)), set_at + 1 + ticks * interval
        remaining, lateness = expiry - cycles[rows], np.full(len(rows), late)
        late_reads = reads[(reads >= start) & (trace.ends[reads] > expiry)]
        if not late and len(late_reads):
            lateness[rows > late_reads[0]] = 1 + trace.ends[late_reads[0]] - expiry
        if flag:
            values[rows] = 0x80 * ((remaining <= 0) & (lateness == 0))
        else:
            overrun = (remaining < 0) * np.where(lateness, 1 - lateness, remaining)
            values[rows] = ((np.minimum(remaining, ticks * interval) - 1) // interval + overrun) & 0xFF
    return values


def _countdowns(trace: FrameTrace) -> list[_Countdown]:
    """Those that the program starts, and those under way when the frame begins and after an edit."""
    found, start = [], 0
    for name, interval in _INTERVALS.items():
        writes = trace.writes[trace.writes["address"] == HARDWARE_ADDRESSES[name]].tolist()
        found += [_Countdown(row + 1, int(trace.ends[row]), ticks, interval) for row, _, ticks in writes]
    for before, part in trace.segments:
        if len(part):  # A frame begins by moving the clock back.
            riot, moved = before.chips["riot"][0], part["cycle"][0] - before.chips["cpu"]["cycle"][0]
            set_at, interval = int(riot["timer_set_at"] + moved), 1 << int(riot["timer_shift"])
            found.append(_Countdown(start, set_at, int(riot["timer"]), interval, int(riot["timer_late"])))
        start += len(part)
    return sorted(found, key=attrgetter("row"))
