"""Where in a traced frame a breakpoint is met."""

import numpy as np

from core.vcs.debugger.addresses import (
    CARTRIDGE,
    RAM_START,
    address_mask,
    canonical,
    is_ram,
    shows_several_banks,
)
from core.vcs.debugger.breakpoints.conditions import Candidates, Condition
from core.vcs.debugger.breakpoints.record import NOWHERE, WATCHPOINTS, Breakpoint, only_goes_the_other_way
from core.vcs.debugger.frame_trace import ACCESS, UNLISTED, FrameTrace, Tracer
from core.vcs.debugger.symbols.source import ProgramSource
from core.vcs.rom.rom import Rom


class BreakpointMatcher:
    """Searches the traces of one ROM. It keeps nothing between frames."""

    def __init__(self, rom: Rom, tracer: Tracer, source: ProgramSource) -> None:
        self._rom, self._tracer, self._source = rom, tracer, source
        self.reads_own_bank = not shows_several_banks(rom)
        """Whether code can read no other bank of the ROM than the one that it runs in."""

    def find(self, point: Breakpoint, condition: Condition | None, trace: FrameTrace) -> Candidates:
        """The hits in a frame."""
        if point.kind == "condition":
            found = Candidates(trace, np.arange(len(trace)))
            if condition is None:
                return found
            true = condition.holds(found)
            was_true = np.append(true[:1].any() and self._held_before(condition, trace.frame), true[:-1])
            return found.only(true & ~was_true[: len(true)])
        if point.kind == "scanlines":
            changed = trace.frame > 0 and self._tracer.trace(trace.frame - 1).line_count != trace.line_count
            found = Candidates(trace, np.arange(len(trace))[-1:] if changed else np.arange(0))
        elif point.kind == "execute":
            found = Candidates(trace, self.rows_at(point, trace))
        else:
            both = np.concatenate([self.accesses(point, trace, write) for write in (False, True)])
            both = both[np.argsort(both["row"], kind="stable")]
            found = Candidates(trace, both["row"], both["value"].astype(np.int64))
        found = found.only(condition.holds(found)) if condition else found
        return found.only(np.diff(found.rows, prepend=-1) > 0)  # INC reads and writes, but is one hit.

    def rows_at(self, point: Breakpoint, trace: FrameTrace) -> np.ndarray:
        """The instructions of a frame that are at the place of an "execute" breakpoint."""
        if self.offsets(point):
            return self._source.arrivals(point.file, point.line, trace)
        address = point.address or 0
        rows = np.flatnonzero(((trace.rows["pc"] ^ address) & self.mask(address)) == 0)
        return rows if point.bank is None else rows[trace.banks[rows] == point.bank]

    def _held_before(self, condition: Condition, frame: int) -> bool:
        if frame == 0:
            return False
        previous = self._tracer.trace(frame - 1)
        return bool(condition.holds(Candidates(previous, np.arange(len(previous))[-1:])).any())

    def accesses(self, point: Breakpoint, trace: FrameTrace, write: bool) -> np.ndarray:
        """A watchpoint's reads, or its writes."""
        if write not in WATCHPOINTS[point.kind] or only_goes_the_other_way(point.address or 0, write):
            return np.empty(0, ACCESS)
        address = int(canonical(point.address or 0, write))
        accesses = trace.writes if write else trace.reads
        accesses = accesses[accesses["address"] == address]
        if point.bank is not None and address & CARTRIDGE and self.reads_own_bank:
            banks = trace.banks[accesses["row"]]  # Code in RAM does not show which bank is in.
            accesses = accesses[(banks < 0) | (banks == point.bank)]
        if is_ram(address) and (accesses["value"] == UNLISTED).any():
            accesses["value"] = trace.cell_values(address - RAM_START)[accesses["row"]]
        return accesses

    def mask(self, address: int) -> int:
        return address_mask(self._rom) if address & CARTRIDGE else 0x1FFF

    def offsets(self, point: Breakpoint) -> list[int]:
        return [] if point.address == NOWHERE else self._source.offsets(point.file, point.line)
