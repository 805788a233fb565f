"""The debugger that scripts and the window share."""

import copy
from typing import Any, Self

from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet
from core.vcs.console.console import Console
from core.vcs.console.controls import input_array
from core.vcs.debugger.editing import Cell
from core.vcs.debugger.patching import Patcher
from core.vcs.debugger.play import Bookmark, BranchRecord, Play
from core.vcs.debugger.search import RamSearch
from core.vcs.rom.rom import RomSource
from core.vcs.timeline.edits import Position
from core.vcs.timeline.run import Branch
from core.vcs.timeline.timeline import Timeline


class Debugger(Patcher):
    """A game that can be stepped, rewound, edited and inspected.

    `Stepper` has the steps, `Editor` the edits, `Inspector` the views and `Patcher` the ROM's patches.
    An edit is an event on the timeline, and one that is made in the past starts a branch. The debugger sends
    no signals: ask again after each call. One thread at a time may use it. A call that takes a `progress`
    may be long, and is stopped by raising `Cancelled` from that.

    Args:
        game: Whatever `Console` takes, or a console, whose present state becomes frame 0.
        power_on: Whether frame 0 is before the first instruction, and not where ale-py starts the game.
        settings: The fields of `RomSettings`, such as `mode=4`.

    Attributes:
        timeline: Its `branches`, the present `branch`, and the titles of undo and redo.
        breakpoints: The `Breakpoints`, watchpoints among them.
        names: The `Names` of cells, with notes, and the symbols of the file beside the ROM.
        source: The author's own lines, a `Source`, if there is a listing beside the ROM.
        timing: A `Timing`, with cycles, the beam at each write, and each frame's scanlines.
        search: A `RamSearch` on the present RAM.
        bookmarks: A list of named positions, in order.
        watched: The RAM indices of the cells to plot.

    Example:
        debugger = wb.Debugger("pong")
        debugger.run(100)
        debugger.seek(80)
        debugger.poke(49, 120)
        debugger.run(5)
        changed_cells = debugger.compare().changed_cells
    """

    def __init__(self, game: RomSource | Console, *, power_on: bool = False, **settings: Any) -> None:
        if isinstance(game, Console) and settings:
            raise WorkbenchError("A console keeps its settings; give them to Console, or name the game.")
        console = copy.copy(game) if isinstance(game, Console) else Console(game, **settings)
        if power_on:
            console.power_on()
        super().__init__(console)
        self._power_on = power_on
        self.search = RamSearch(lambda: self.ram)
        self.bookmarks: list[Bookmark] = []
        self.watched: list[int] = []
        _load_kernels(copy.copy(self.console))
        self.mark_saved()

    def __repr__(self) -> str:
        return f"<Debugger {self.rom.name}, frame {self.position.frame} of {self.timeline.branch.name}>"

    @property
    def power_on(self) -> bool:
        """Whether frame 0 is before the first instruction: `wb.Debugger("pong", power_on=True).power_on`."""
        return self._power_on

    # Moving about

    def seek(
        self, target: Position | int, branch: Branch | None = None, *, progress: Progress = quiet
    ) -> None:
        """Go to a moment that has been played. It is quick up to frame `timeline.branch.replayed`.

        Args:
            target: A `Position`, or a frame for its start.
            branch: One of `timeline.branches`; by default the present one.
            progress: Called with the share done. Cancelling changes nothing.

        Example:
            debugger.run(60)
            debugger.seek(30)
        """
        self.timeline.seek(target, branch, progress)

    def switch_to(self, branch: Branch, *, progress: Progress = quiet) -> None:
        """Go to the same position on another branch, or to its end if it is shorter.

        Args:
            branch: One of `timeline.branches`.
            progress: Called with the share done.

        Example:
            debugger.switch_to(debugger.timeline.branches[0])
        """
        self.seek(min(self.position, Position(branch.frames)), branch, progress=progress)

    def bookmark(self, name: str = "") -> Bookmark:
        """Name the present position, in place of any name that it had.

        Args:
            name: By default one such as "Frame 60".

        Returns:
            The new entry of `bookmarks`, with its `position` and `name`.

        Example:
            serve = debugger.bookmark("Serve")
            debugger.seek(serve.position)
        """
        mark = Bookmark(self.position, name.strip() or f"Frame {self.position.frame}")
        self.bookmarks[:] = sorted([*(old for old in self.bookmarks if old.position != self.position), mark])
        return mark

    def watch(self, cell: Cell) -> None:
        """Add a cell, by index, address or name, to `watched`: `debugger.watch(49)`.

        For a watchpoint, see `breakpoints.watch`.
        """
        if (cell := self.names.cell(cell)) not in self.watched:
            self.watched.append(cell)

    def unwatch(self, cell: Cell) -> None:
        """Take a cell, by index, address or name, out of `watched`: `debugger.unwatch(49)`."""
        if (cell := self.names.cell(cell)) in self.watched:
            self.watched.remove(cell)

    # Keeping

    @property
    def unsaved(self) -> bool:
        """Whether the user has done anything since `mark_saved`. Watching and moving about do not count."""
        return self._work() != self._saved_work

    def mark_saved(self) -> None:
        self._saved_work = copy.deepcopy(self._work())

    def _work(self) -> tuple:
        timeline, symbols = self.timeline, self.names.symbols
        play = timeline.revision, self._frames_by_hand, [branch.name for branch in timeline.branches]
        counted_from = [point.since for point in self.breakpoints]
        return play, counted_from, symbols.addresses, symbols.constants, symbols.banks, self._kept()

    def _kept(self) -> dict[str, Any]:
        """The user's work beside the timeline, as fields of `Play`. A change in any counts as unsaved."""
        return {
            "bookmarks": tuple(self.bookmarks),
            "names": dict(self.names.own),
            "notes": dict(self.names.notes),
            "watched": tuple(self.watched),
            "breakpoints": tuple(self.breakpoints),
            "listing": self.source.chosen,
            "cycle_mark": self.timing.mark,
            "drawn_registers": self.timing.registers,
        }

    def _take_over(self, play: Play) -> None:
        """Put back what `_kept` gave."""
        self.bookmarks = list(play.bookmarks)
        self.names.own = dict(play.names)
        self.names.notes = dict(play.notes)
        self.watched = list(play.watched)
        self.timing.mark, self.timing.registers = play.cycle_mark, play.drawn_registers
        self.source.restore(play.listing)
        for point in play.breakpoints:
            self.breakpoints.add(point)

    def export(self, *, with_ram: bool = True) -> Play:
        """All that the user did but for the undo history, as plain data for a `Session` or for `from_play`.

        Args:
            with_ram: Whether to keep each frame's RAM, which can also be had by replaying.

        Example:
            session = wb.Session(debugger.rom, play=debugger.export())
        """
        timeline, branches = self.timeline, self.timeline.branches

        def record(branch: Branch) -> BranchRecord:
            parent = timeline.parent_of(branch)
            index, actions = branches.index(parent) if parent else None, input_array(branch.actions)
            shared = branch.frames_shared_with(parent.actions, parent.edits) if parent else 0
            ram = branch.ram(shared, None if with_ram else shared)
            return BranchRecord(
                branch.name, index, branch.fork, branch.reached, actions, branch.edits, ram, shared
            )

        return Play(
            timeline.start,
            tuple(map(record, branches)),
            branches.index(timeline.branch),
            self.position,
            self.autoplay,
            symbols=self.names.symbols,
            power_on=self._power_on,
            search=tuple(self.search.looks),
            **self._kept(),
        )

    @classmethod
    def from_play(cls, play: Play, game: RomSource, *, progress: Progress = quiet) -> Self:
        """The debugger that gave `play`, replayed up to its position.

        Args:
            play: From `export`, or a session's.
            game: The same ROM, in any form that `load_rom` takes.
            progress: Called with the share done.

        Example:
            copy = wb.Debugger.from_play(debugger.export(), "pong")
        """
        console = Console(game)
        console.restore(play.start)
        debugger = cls(console)
        debugger._power_on = play.power_on
        _restore_branches(debugger.timeline, play)
        debugger.seek(play.position, debugger.timeline.branches[play.branch], progress=progress)
        debugger.autoplay, names = play.autoplay, debugger.names
        names.symbols = play.symbols or names.symbols  # The file beside the ROM may be another build's.
        debugger._take_over(play)
        debugger.search.start()
        debugger.search.looks = list(play.search) or debugger.search.looks
        debugger.mark_saved()
        return debugger


def _load_kernels(spare: Console) -> None:
    """Compile now what stepping and inspecting need, so that no later call stalls a window."""
    spare.trace(limit=1)
    spare.peek(0)


def _restore_branches(timeline: Timeline, play: Play) -> None:
    branches = [Branch(play.start, record.name, None, record.fork) for record in play.branches]
    for branch, record in zip(branches, play.branches, strict=True):
        branch.parent = None if record.parent is None else branches[record.parent]
        branch.reached = record.reached
        branch.rewrite(record.actions, record.edits)
        branch.preload_ram(record.ram, record.shared, branch.parent)
    timeline.branches = branches
