"""What the window's controllers share."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QMainWindow

from core.study.study import Study
from core.support.errors import Cancelled, WorkbenchError
from core.support.progress import Progress
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.graphics import RomSprite
from core.vcs.rom.rom import Rom, load_rom
from core.vcs.timeline.edits import Position
from sessions.session import Session
from widgets.common.joystick import GameControls
from widgets.common.key_map import load_keys
from workbench.app.common.commands import Actions
from workbench.app.common.worker import Worker, WorkerJob
from workbench.comparison.answering import working_copy

_PATIENCE = 0.03
"""Seconds for which the window waits on borrowed work before it shows that it is busy."""


class Context(QObject):
    """The open game and the news about it. Controllers talk to each other only through this."""

    task_is_foreign = Signal(bool)
    """Whether the explainer is now on another game than the debugger."""
    game_changed = Signal()
    """Another game or session is open."""
    changed = Signal()
    """The position has moved, or something was edited."""
    work_changed = Signal()
    """There is something new to save that `changed` does not tell of."""
    saved = Signal()
    playing_changed = Signal(bool)
    ready_changed = Signal(bool)
    cell_selected = Signal(int)
    code_requested = Signal(int, object)
    """An address and its bank or None."""
    references_requested = Signal(int, object)
    """Likewise."""
    line_selected = Signal(object)
    """A `Line` of the disassembly."""
    rom_requested = Signal(int)
    """An offset in the image."""
    sprite_requested = Signal(object)
    pixel_requested = Signal(int, int)
    game_requested = Signal(str)
    panel_requested = Signal(str)
    workspace_requested = Signal(str)
    compiling = Signal(str)
    notified = Signal(str, bool)
    """A sentence for the status bar, and whether it tells of an error."""
    attempted = Signal()
    """A change or a move is about to be tried, so a complaint about the one before is out of date."""

    def __init__(self, window: QMainWindow, settings: QSettings) -> None:
        super().__init__(window)
        self.window, self.settings = window, settings
        self.actions, self.worker = Actions(window), Worker(self)
        self.session: Session | None = None
        self.playing = False
        self.controls = GameControls(self, load_keys(settings))
        self.selected_cell: int | None = None
        self._modified = False
        self._debugger: Debugger | None = None
        self._loan: tuple[WorkerJob, Callable[[], None]] | None = None
        self.worker.changed.connect(self._end_loan)

    @property
    def has_game(self) -> bool:
        return self._debugger is not None

    @property
    def ready(self) -> bool:
        """Whether `debugger` may be used: a game is open, and no worker has borrowed it."""
        return self._debugger is not None and self._loan is None

    @property
    def debugger(self) -> Debugger:
        if self._debugger is None or self._loan is not None:
            raise WorkbenchError("The console is busy." if self._loan else "No game is open.")
        return self._debugger

    @property
    def studies(self) -> list[Study]:
        """The open session's own list, which is saved with it."""
        return self.session.studies if self.session else []

    @property
    def unsaved(self) -> bool:
        return self._modified or (self._debugger is not None and self._debugger.unsaved)

    @property
    def recent(self) -> list[str]:
        """The games and files last opened or saved. QSettings gives a list of one back as a string."""
        stored = self.settings.value("recent") or []
        return [str(each) for each in (stored if isinstance(stored, list) else [stored])]

    def source_of(self, rom: Rom) -> str | None:
        """The id or the recent file that still loads a ROM."""
        for source in filter(None, (rom.game.id, str(rom.path or ""), *self.recent)):
            with suppress(WorkbenchError):
                if load_rom(source, rom.scheme).md5 == rom.md5:
                    return source
        return None

    def mark_modified(self) -> None:
        """For whoever changes `studies`. The debugger keeps track of its own work."""
        self._modified = True
        self.work_changed.emit()

    def mark_saved(self) -> None:
        self._modified = False
        if self._debugger:
            self._debugger.mark_saved()
        self.saved.emit()
        self.changed.emit()

    def snapshot(self, with_ram: bool = True) -> Session:
        """All the work so far. Nothing that the user goes on to do changes it."""
        assert self.session is not None
        play = self.debugger.export(with_ram=with_ram) if self.has_game else self.session.play
        return replace(self.session, studies=list(map(working_copy, self.studies)), play=play)

    def open(self, session: Session, debugger: Debugger | None) -> None:
        """A session whose ROM is missing has no debugger."""
        self.set_playing(False)
        if self._loan:
            (job, _), self._loan = self._loan, None
            job.cancel()
        self.session, self._debugger = session, debugger
        self.selected_cell, self._modified = None, False
        self.controls.plug_in(session.rom.game)
        self.game_changed.emit()
        self.ready_changed.emit(self.ready)
        self.changed.emit()

    @property
    def joystick(self) -> int | None:
        """The input that the keys and the mouse give the next frame, if any.

        A mouse that merely passes over the screen disturbs neither autoplay nor a replay.
        """
        if not self.ready:
            return None
        debugger = self.debugger
        live = debugger.autoplay is None and debugger.position.frame == debugger.timeline.branch.frames
        return self.controls.input(debugger.console, live)

    def set_playing(self, playing: bool) -> None:
        if playing != self.playing:
            self.playing = playing
            self.playing_changed.emit(playing)
            self.changed.emit()

    def do(self, change: Callable[[Debugger], object]) -> bool:
        """Make a quick change and announce it. Bad input goes to the status bar, and gives False."""
        self.attempted.emit()
        try:
            change(self.debugger)
        except WorkbenchError as error:
            self.notify(str(error), error=True)
            return False
        finally:
            self.changed.emit()
        return True

    def borrow(
        self,
        title: str,
        work: Callable[[Debugger, Progress], Any],
        on_done: Callable[[Any], object],
        patience: float = _PATIENCE,
    ) -> None:
        """Lend the debugger to work that may be long. If it is, the panels wait and the user can cancel."""
        if not self.ready:
            return
        debugger, outcome = self.debugger, Future[Any]()

        def run(job: WorkerJob) -> None:
            try:
                outcome.set_result(work(debugger, job.progress))
            except Exception as error:
                outcome.set_exception(error)

        def finish() -> None:
            try:
                with suppress(Cancelled):
                    if outcome.done():
                        on_done(outcome.result())
            except WorkbenchError as error:
                self.notify(str(error), error=True)

        job = self.worker.start("", run)
        if wait([outcome], patience).done:
            finish()
        else:
            job.title, self._loan = title, (job, finish)
            self.ready_changed.emit(False)
            self.worker.changed.emit()

    def travel(self, title: str, move: Callable[[Debugger, Progress], Any]) -> None:
        """Pause and move, which may be long. If the move returns a reason for stopping, it is shown."""

        def arrive(stop: Any) -> None:
            if stop:
                self.notify(stop.message)
            self.changed.emit()

        self.attempted.emit()
        self.set_playing(False)
        self.borrow(title, move, arrive)

    def seek(self, target: Position | int) -> None:
        """Go to a moment of this branch, or to its end if it is shorter."""
        at = target if isinstance(target, Position) else Position(max(target, 0))
        self.travel(
            "Replaying",
            lambda it, progress: it.seek(min(at, Position(it.timeline.branch.frames)), progress=progress),
        )

    def select_cell(self, cell: int) -> None:
        self.selected_cell = cell
        self.cell_selected.emit(cell)

    def show_code(self, address: int, bank: int | None = None) -> None:
        """Bring up the disassembly at an address. For a ROM offset, see `Debugger.locate`."""
        self.set_playing(False)
        self.show_panel("disassembly")
        self.code_requested.emit(address, bank)

    def show_references(self, address: int, bank: int | None = None) -> None:
        """List the instructions that use a place in the ROM, a cell or a register."""
        self.show_panel("references")
        self.references_requested.emit(address, bank)

    def show_rom(self, offset: int) -> None:
        self.show_panel("rom")
        self.rom_requested.emit(offset)

    def show_sprite(self, sprite: RomSprite) -> None:
        self.show_panel("rom")
        self.sprite_requested.emit(sprite)

    def show_why(self, x: int, y: int) -> None:
        """Trace a pixel of the live screen."""
        self.show_panel("pixel")
        self.pixel_requested.emit(x, y)

    def show_panel(self, id: str) -> None:
        self.panel_requested.emit(id)

    def notify(self, text: str, error: bool = False) -> None:
        self.notified.emit(text, error)

    def _end_loan(self) -> None:
        if self._loan and self._loan[0] not in self.worker.jobs:
            (_, finish), self._loan = self._loan, None
            self.ready_changed.emit(self.ready)
            finish()
            self.changed.emit()
