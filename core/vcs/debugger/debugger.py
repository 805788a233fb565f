"""The debugger that scripts and the window share."""

import copy
from typing import Any, Self

from core.support.errors import WorkbenchError
from core.support.files import PathLike
from core.support.progress import Progress, part, quiet
from core.vcs.console.console import Console
from core.vcs.console.controls import input_array
from core.vcs.debugger.editing import Cell
from core.vcs.debugger.exporting import Exporter
from core.vcs.debugger.play import Bookmark, BranchRecord, Play
from core.vcs.debugger.rebuilding.carrying import Carrier
from core.vcs.debugger.rebuilding.moves import Build, Moves
from core.vcs.debugger.rebuilding.rebuild import (
    Differences,
    PatchesDoNotFit,
    Rebuild,
    first_differences,
    read_build,
    read_symbols_again,
)
from core.vcs.debugger.search import RamSearch
from core.vcs.events.chronicle import Chronicle, GameEvents
from core.vcs.events.explaining import explain_stretch
from core.vcs.events.happenings import GameEvent
from core.vcs.events.report import EventReport
from core.vcs.events.stretch import BACK
from core.vcs.rom.rom import Rom, RomSource
from core.vcs.timeline.edits import Position
from core.vcs.timeline.run import Branch


class Debugger(Exporter):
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
        source: The author's own lines, a `ProgramSource`, if there is a listing beside the ROM.
        timing: A `Timing`, with cycles, the beam at each write, and each frame's scanlines.
        annotations: The ROM's labels, comments and coverage; see `Annotations`.
        search: A `RamSearch` on the present RAM.
        chronicle: Its `reports` are those that `explain_event` has made.
        bookmarks: A list of named positions, in order.
        watched: The RAM indices of the cells to plot.
        rebuild: What the last `reload` found, a `Rebuild`, or None.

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
        timeline = (
            self.timeline
        )  # With no cycle through `self`, a debugger is freed as soon as it is dropped.
        self.search = RamSearch(lambda: timeline.console.ram)
        self.chronicle = Chronicle(self.timeline)
        self.bookmarks: list[Bookmark] = []
        self.watched: list[int] = []
        self.rebuild: Rebuild | None = None
        self._placed_in = Build(self.rom.original, self.names.symbols)
        """The build whose addresses the user's work has, which is an older one while new symbols are late."""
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

    # Events

    def events(self, *kinds: str, progress: Progress = quiet) -> GameEvents:
        """The lives lost, points and collisions of the present branch, in order, as a list of `GameEvent`s.

        Args:
            kinds: Any of "life", "conceded", "point" and "collision"; by default all.
            progress: Called with the share done.

        Example:
            debugger.run(300)
            table = debugger.events("conceded", "point").to_frame()
        """
        return self.chronicle.events(kinds, progress)

    def explain_event(
        self,
        event: GameEvent | str | None = None,
        *,
        back: int = BACK,
        ahead: int | None = None,
        player: int = 1,
        thorough: bool = False,
        progress: Progress = quiet,
    ) -> EventReport:
        """Find the last frame at which another input avoids an event, and the cells that decide it.

        The report is kept for the session, and its escape becomes the last of `timeline.branches`, unless it
        is among them. Edits before the event hold in every re-run, and so do the other players' inputs.

        Args:
            event: One of `events()`; or a kind, for its latest up to the present; by default the latest loss.
            back: The most frames to search. The search also stops at a reset, or at the loss before a loss.
            ahead: For how many frames after the event no other may come: 60, or 30 for a collision.
            player: Whose inputs to change, from 1.
            thorough: Whether to try every frame, however long that takes, and not skip some in a long search.
            progress: Called with the share done. Cancelling changes nothing.

        Example:
            debugger.run(300)
            last_chance = debugger.explain_event("conceded").escape.frame
        """
        chronicle = self.chronicle
        chronicle.log.complete(part(progress, 0, 0.1))
        chosen = chronicle.latest(event) if event is None or isinstance(event, str) else event
        stretch, names = chronicle.stretch(chosen, back, ahead, player), chronicle.names(self.names.cells())
        chronicle.keep(report := explain_stretch(stretch, names, part(progress, 0.1, 1), thorough))
        chronicle.escape_branch(report)
        return report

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
            "rom_notes": self.annotations.notes(),
            "event_reports": tuple(self.chronicle.reports),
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
        self.annotations.take_notes(play.rom_notes)
        self.chronicle.reports = list(play.event_reports)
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
            place, turns = (branch.name, index, branch.fork, branch.reached), tuple(branch.turns)
            return BranchRecord(*place, actions, branch.edits, ram, shared, turns=turns)

        return Play(
            timeline.start,
            tuple(map(record, branches)),
            branches.index(timeline.branch),
            self.position,
            self._seed,
            agent=self.agent_player.record,
            symbols=self.names.symbols,
            power_on=self._power_on,
            coverage=self.annotations.record(),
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
        debugger.timeline.branches = _branches_of(play)
        debugger._resume(play, progress)
        debugger.mark_saved()
        return debugger

    def _resume(self, play: Play, progress: Progress = quiet) -> None:
        self.seek(play.position, self.timeline.branches[play.branch], progress=progress)
        self._power_on, self.autoplay, names = play.power_on, play.autoplay, self.names
        if play.agent:
            self.agent_player.resume(play.agent)
        names.symbols = play.symbols or names.symbols  # The file beside the ROM may be another build's.
        self._take_over(play)
        self.annotations.gathered.restore(play.coverage.sightings, play.coverage.traced_frames)
        self.search.start()
        self.search.looks = list(play.search) or self.search.looks

    # Rebuilding

    def reload(
        self, path: PathLike | None = None, *, drop_patches: bool = True, progress: Progress = quiet
    ) -> Rebuild:
        """Read the ROM and its symbols again, and replay the inputs up to the start of the same frame.

        Branches and bookmarks stay. Breakpoints, watches, names, annotations and edits follow their symbols.
        `timeline`, `breakpoints` and the like are new objects afterwards. A failure changes nothing.

        Args:
            path: Of the new build; by default the file that the ROM was read from.
            drop_patches: Whether to drop the patches around which the build has changed, or to refuse it.
            progress: Called with the share done.

        Returns:
            A `Rebuild`, with the `first_difference`, and `notices` of all that could not be kept.

        Example:
            print(debugger.reload())
        """
        old, before, was_unsaved = copy.copy(self), self.export(with_ram=False), self.unsaved
        old_rom, symbols = self.rom.original, self.names.symbols
        placed = self._placed_in if self._placed_in.symbols is symbols else Build(old_rom, symbols)
        console = _started(rom := read_build(old_rom, path), self.power_on)
        new_symbols, notices = read_symbols_again(placed, rom)
        moves = Moves(placed, placed if new_symbols is None else Build(rom, new_symbols))
        changed, carrier = rom.md5 != old_rom.md5, Carrier(old_rom, rom, moves, self.annotations.program())
        play = carrier.play(before, console.save() if changed else before.start)
        if carrier.dropped and not drop_patches:
            raise PatchesDoNotFit(len(carrier.dropped))
        if changed and before.start != _started(old_rom, self.power_on).save():
            notices += ("Frame 0 was a console's state, and is now the start of the game.",)

        branches = _branches_of(play)
        differences = self.rebuild.differences if self.rebuild else Differences()
        if changed:
            runs = (self.console, self.timeline.branch), (console, branches[play.branch])
            differences = first_differences(*runs, moves, progress)
        console.restore(play.start)
        try:
            Debugger.__init__(self, console)
            self.timeline.branches = branches
            if not changed and all(map(_same_edits, play.branches, before.branches)):
                self.timeline.take_history(old.timeline)
            self.names.known, self._placed_in = old.names.known, moves.new
            self._resume(play, progress)
            carrier.breakpoints(old.breakpoints, self.breakpoints)
        except BaseException:
            vars(self).update(vars(old))
            raise
        self._saved_work = () if was_unsaved else copy.deepcopy(self._work())
        self.rebuild = Rebuild(changed, differences, (*notices, *carrier.notices), old_rom, before)
        return self.rebuild


def _started(rom: Rom, power_on: bool) -> Console:
    console = Console(rom)
    if power_on:
        console.power_on()
    return console


def _same_edits(one: BranchRecord, other: BranchRecord) -> bool:
    return one.edits == other.edits


def _load_kernels(spare: Console) -> None:
    """Compile now what stepping and inspecting need, so that no later call stalls a window."""
    spare.trace(limit=1)
    spare.peek(0)


def _branches_of(play: Play) -> list[Branch]:
    branches = [Branch(play.start, record.name, None, record.fork) for record in play.branches]
    for branch, record in zip(branches, play.branches, strict=True):
        branch.parent = None if record.parent is None else branches[record.parent]
        branch.reached = record.reached
        branch.rewrite(record.actions, record.edits)
        branch.turns = list(record.turns)
        branch.preload_ram(record.ram, record.shared, branch.parent)
    return branches
