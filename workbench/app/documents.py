"""Opening games and sessions, saving, and the list of recent files."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

from core.debugger.debugger import Debugger
from core.errors import WorkbenchError
from core.rom import has_bundled_games, load_rom
from resources.games import RALLY, playable_games
from resources.labels import cell_names
from sessions.file import is_session, load_session, save_session
from sessions.session import Session
from widgets.game_picker import GamePicker
from widgets.parts import counted
from workbench.app import dialogs
from workbench.app.context import Context
from workbench.app.thumbnails import deliver_thumbnails
from workbench.app.worker import Job

_MOST_RECENT = 10
_OPENABLE = "Games and sessions (*.bin *.a26 *.rom *.zip *.h5 *.hdf5 *.BIN *.A26 *.ROM *.ZIP);;All files (*)"


class Documents(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context = context
        self.path: Path | None = None
        """Where the open session is saved."""
        self._opening: Job | None = None
        self._recent_menu = QMenu(context.window)
        self._recent_menu.aboutToShow.connect(self._list_recent)
        context.actions["recent"].setMenu(self._recent_menu)
        context.actions.bind("games", self.pick_game)
        context.actions.bind("open", self._ask_and_open)
        context.actions.bind("save", self.save)
        context.actions.bind("save_as", self.save_as)

    @property
    def recent(self) -> list[str]:
        stored = self._context.settings.value("recent") or []
        return [str(each) for each in (stored if isinstance(stored, list) else [stored])]

    def open(self, target: str) -> None:
        """What is open stays until the new one is ready. A game starts on autoplay, and a session paused."""
        if target.lower().endswith(".sym"):
            self.load_symbols(target)
            return
        if not self.may_discard():
            return
        if self._opening:
            self._opening.cancel()
        self._opening = self._context.worker.start(
            f"Opening {Path(target).name}", partial(_load, target), lambda made: self._show(target, *made)
        )

    def load_symbols(self, path: str) -> None:
        self._context.do(lambda it: self._context.notify(_read_symbols(it, Path(path))))

    def open_last_game(self) -> None:
        """Open the game that was last played, or else Pong, or without ale-py our own."""
        last = str(self._context.settings.value("last_game", "pong"))
        try:
            load_rom(last)
        except WorkbenchError:
            last = "pong" if has_bundled_games() else RALLY.id
        self.open(last)

    def pick_game(self) -> GamePicker:
        context = self._context
        context.set_playing(False)
        games = sorted(playable_games().values(), key=lambda game: game.title.casefold())
        titles = {game.id: game.title for game in games}
        picker = GamePicker(titles, context.window)
        job = context.worker.start(
            "", partial(deliver_thumbnails, titles), on_partial=lambda made: picker.show_thumbnail(*made)
        )
        picker.finished.connect(lambda: job.cancel())
        picker.finished.connect(picker.deleteLater)
        picker.game_chosen.connect(self.open)
        picker.file_requested.connect(self._ask_and_open)
        picker.open()
        return picker

    def save(self) -> bool:
        return self.save_to(self.path) if self.path else self.save_as()

    def save_as(self) -> bool:
        context = self._context
        context.set_playing(False)
        name = self.path.name if self.path else f"{context.session.rom.name if context.session else ''}.h5"
        path = dialogs.ask_for_path(context, "Save the session", "Sessions (*.h5)", name)
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        context = self._context
        _finish_typing()
        try:
            debugger = context.debugger
            assert context.session is not None
            save_session(replace(context.session, play=debugger.export()), path)
        except WorkbenchError as error:
            dialogs.show_error(context.window, error)
            return False
        debugger.mark_saved()
        self.path, context.studies_modified = path, False
        self._remember(str(path.resolve()))
        context.notify(f"Saved {path.name}.")
        context.changed.emit()
        return True

    def may_discard(self) -> bool:
        """Offer to save any unsaved work. False if the user would rather stay."""
        context = self._context
        _finish_typing()
        if not context.unsaved or context.session is None:
            return True
        context.set_playing(False)
        answer = dialogs.ask_to_save(context.window, self.title)
        return self.save() if answer == dialogs.Answer.Save else answer == dialogs.Answer.Discard

    @property
    def title(self) -> str:
        if (session := self._context.session) is None:
            return ""
        game = session.rom.game.title if session.rom.game.id else session.rom.name
        return f"{game} ({self.path.name})" if self.path else game

    def _ask_and_open(self) -> None:
        self._context.set_playing(False)
        if path := dialogs.ask_for_path(self._context, "Open a ROM or a session", _OPENABLE):
            self.open(str(path))

    def _show(self, target: str, session: Session, debugger: Debugger | None) -> None:
        context = self._context
        target = str(Path(target).resolve()) if Path(target).is_file() else target
        self.path = Path(target) if is_session(target) else None
        self._remember(target)
        context.open(session, debugger)
        if self.path is None:
            context.settings.setValue("last_game", target)
            context.set_playing(True)
        context.notify(" ".join((*session.notices, *session.rom.notices)))

    def _remember(self, target: str) -> None:
        self._context.settings.setValue("recent", list(dict.fromkeys([target, *self.recent]))[:_MOST_RECENT])

    def _list_recent(self) -> None:
        self._recent_menu.clear()
        for target in self.recent:
            self._recent_menu.addAction(target.replace("&", "&&"), partial(self.open, target))


def _finish_typing() -> None:
    """A name or a note is kept when its field is left."""
    if isinstance(field := QApplication.focusWidget(), QLineEdit):
        field.clearFocus()


def _load(target: str, job: Job) -> tuple[Session, Debugger | None]:
    session = load_session(target) if is_session(target) else Session(load_rom(target))
    if not session.rom.image:
        return session, None
    debugger = session.debugger(progress=job.progress)
    if session.play is None:
        debugger.autoplay = 0
    debugger.names.known = cell_names(session.rom.md5)
    symbols = Path(target).parent / f"{Path(target).stem}.sym"
    if Path(target).is_file() and not is_session(target) and symbols.is_file():
        try:
            notice = _read_symbols(debugger, symbols)
        except WorkbenchError as error:
            notice = str(error)
        debugger.mark_saved()
        session = replace(session, notices=(*session.notices, notice))
    return session, debugger


def _read_symbols(debugger: Debugger, path: Path) -> str:
    return f"Loaded {counted(debugger.names.load_symbols(path), 'symbol')} from {path.name}."
