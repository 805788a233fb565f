"""Everything that a user did in a debugger, as plain data that needs no ROM."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.vcs.console.state import State
from core.vcs.debugger.agent_play import AgentRecord
from core.vcs.debugger.annotation.annotations import CoverageRecord, RomNotes
from core.vcs.debugger.breakpoints.record import Breakpoint
from core.vcs.debugger.names import Names
from core.vcs.debugger.search import Look
from core.vcs.debugger.symbols.symbols import Symbols
from core.vcs.events.report import EventReport
from core.vcs.rom.rom import Rom
from core.vcs.timeline.edits import START, Edit, Position
from core.vcs.timeline.run import Turn


class Bookmark(NamedTuple):
    """A named position. It belongs to no branch, so it finds the same moment in each."""

    position: Position
    name: str


@dataclass(frozen=True, eq=False)
class BranchRecord:
    name: str
    parent: int | None
    """Its index among the branches."""
    fork: Position
    reached: Position
    actions: NDArray[np.integer]
    """One for each frame: uint8, or int64 if any is the number of some `Controls`."""
    edits: tuple[Edit, ...]
    ram: NDArray[np.uint8]
    """On arriving at frame `shared` and those after it, as far as they have been replayed: (frames, 128)."""
    shared: int = 0
    """How many frames, from the start, are the same as its parent's."""
    turns: tuple[Turn | None, ...] = field(default=(), kw_only=True, repr=False)
    """An agent's, from frame 0."""


@dataclass(frozen=True, eq=False)
class Play:
    """What `Debugger.export` gives and `Debugger.from_play` takes."""

    start: State
    branches: tuple[BranchRecord, ...]
    branch: int = 0
    position: Position = START
    autoplay: int | None = None
    bookmarks: tuple[Bookmark, ...] = ()
    names: dict[int, str] = field(default_factory=dict)
    notes: dict[int, str] = field(default_factory=dict)
    symbols: Mapping[str, int] = field(default_factory=Symbols)
    """`Symbols`, or from format 1 a plain table, whose constants and banks the ROM has yet to tell."""
    watched: tuple[int, ...] = ()
    breakpoints: tuple[Breakpoint, ...] = ()
    search: tuple[Look, ...] = ()
    rom_notes: RomNotes = field(default_factory=RomNotes, kw_only=True)
    coverage: CoverageRecord = field(default_factory=CoverageRecord, kw_only=True)
    power_on: bool = field(default=False, kw_only=True)
    """Whether `start` is before the first instruction."""
    listing: str = field(default="", kw_only=True)
    """The path of one that the user chose."""
    cycle_mark: Position | None = field(default=None, kw_only=True)
    event_reports: tuple[EventReport, ...] = field(default=(), kw_only=True)
    drawn_registers: tuple[str, ...] = field(default=(), kw_only=True)
    agent: AgentRecord | None = field(default=None, kw_only=True)
    """The one whose turns the branches hold. While it plays, `autoplay` is None."""

    @property
    def has_chosen_symbols(self) -> bool:
        """Whether it has symbols other than those that are known to have come with the ROM."""
        return bool(self.symbols) and not (isinstance(self.symbols, Symbols) and self.symbols.came_with_rom)


def names_for(rom: Rom, play: Play | None = None) -> Names:
    """All that a game's cells are called, with no debugger.

    Args:
        rom: It brings its known labels, and the symbols of the file beside it.
        play: A session's. It brings the user's own names, and symbols that replace the file's.

    Returns:
        `Names`, whose `cells()` has them by RAM index. Show the user its `symbols.notices`.

    Example:
        assert names_for(wb.load_rom("rally")).cells()[1] == "ball_x"
    """
    names = Names(rom, play.symbols if play else None)
    if play:
        names.own, names.notes = dict(play.names), dict(play.notes)
        names.labels = dict(play.rom_notes.labels)
    return names
