"""Opening games and sessions, saving, recovering, and the list of recent files."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

from core.support.errors import WorkbenchError
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.symbols.files import SUFFIXES as SYMBOL_SUFFIXES
from core.vcs.debugger.symbols.symbols import Symbols
from core.vcs.rom.remembered import FOLDER_NAME, remember_settings, remembered_settings
from core.vcs.rom.rom import has_bundled_games, load_rom
from core.vcs.rom.schemes import ROM_SUFFIXES, UnsupportedScheme
from core.vcs.rom.settings import RomSettings
from resources.games import RALLY, playable_games
from sessions.file import holds_rom, is_session, load_session, save_session
from sessions.session import Session
from widgets.common.parts import counted, plain_menu_text
from widgets.shell.pickers import GamePicker, RecoveryDialog
from widgets.shell.rom_dialog import RomDialog, RomFacts
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.common.worker import JobSlot, WorkerJob
from workbench.app.explainer.explainer import WORKSPACE
from workbench.app.shell.autosave import Autosave, Copy
from workbench.app.shell.rom_facts import facts_of_refused, facts_of_running, standing_alone
from workbench.app.shell.thumbnails import deliver_thumbnails
from workbench.comparison.naming import game_title

_MOST_RECENT = 10
_PATTERNS = " ".join(f"*{suffix}" for suffix in (*ROM_SUFFIXES, ".zip", ".h5", ".hdf5"))
_OPENABLE = f"Games and sessions ({_PATTERNS} {_PATTERNS.upper()});;All files (*)"


class Documents(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context = context
        self.path: Path | None = None
        """Where the open session is saved."""
        self.autosave = Autosave(context, Path(context.settings.fileName()).with_name("recovery"))
        self._remembered = Path(context.settings.fileName()).with_name(FOLDER_NAME)
        self._name = ""
        """What to call its file."""
        self._holds_rom = False
        """Whether it came with its ROM inside, which may be the only copy of that."""
        self._rom_source: str | None = None
        """The game or the file that was opened, unless it was a session."""
        self._opening = JobSlot(context.worker)
        self._recent_menu = QMenu(context.window)
        self._recent_menu.aboutToShow.connect(self._list_recent)
        context.actions["recent"].setMenu(self._recent_menu)
        context.game_requested.connect(self.open)
        context.actions.bind("games", self.pick_game)
        context.actions.bind("open", self._ask_and_open)
        context.actions.bind("cartridge", self._ask_about_open_rom)
        context.actions.bind("recover", self._ask_to_recover)
        context.actions.bind("save", self.save)
        context.actions.bind("save_as", self.save_as)

    def open(self, target: str, *, power_on: bool = False, **settings: Any) -> None:
        """What is open stays until the new one is ready. A game starts on autoplay, and a session paused.

        A ROM gets the settings that are remembered for it, and these on top. With `power_on` it starts
        paused, before its first instruction.
        """
        if target.lower().endswith(SYMBOL_SUFFIXES):
            self.load_symbols(target)
        else:
            asked = RomSettings().changed(settings)
            load = partial(_with_remembered, target, asked, self._remembered)
            self._replace_with(target, partial(self._show, target, ask=not asked.scheme), load, power_on)

    def offer_recovery(self) -> RecoveryDialog | None:
        """Unless there is nothing to recover."""
        if not (copies := self.autosave.abandoned()):
            return None
        dialog = RecoveryDialog(self._context.window)

        def show() -> None:
            dialog.show_work([(copy.time, copy.path.stem) for copy in copies])

        def discard(place: int) -> None:
            copies.pop(place).delete()
            show()

        dialog.recovery_requested.connect(lambda place: self.recover(copies[place]))
        dialog.discard_requested.connect(discard)
        show()
        dialog.open()
        return dialog

    def recover(self, copy: Copy) -> None:
        self._replace_with(str(copy.path), partial(self._show_recovered, copy))

    def load_symbols(self, path: str) -> None:
        def load(debugger: Debugger, _: object) -> Symbols:
            debugger.names.load_symbols(path)
            with suppress(WorkbenchError):  # Only a listing has the source as well.
                debugger.source.load(path)
            return debugger.names.symbols

        def tell(symbols: Symbols) -> None:
            self._context.notify(" ".join(_symbol_notices(symbols)))

        self._context.do(lambda _: self._context.borrow("Reading symbols", load, tell))

    def open_last_game(self) -> None:
        """Open the game that was last played, or else Pong, or without ale-py our own."""
        last = str(self._context.settings.value("last_game", "pong"))
        try:
            _with_remembered(last, RomSettings(), self._remembered)
        except WorkbenchError:
            last = "pong" if has_bundled_games() else RALLY.id
        self.open(last)

    def pick_game(self) -> GamePicker:
        context = self._context
        context.set_playing(False)
        games = sorted(playable_games().values(), key=lambda game: game.title.casefold().rstrip("!"))
        titles = {game.id: game.title for game in games}
        picker = GamePicker(titles, context.window)
        job = context.worker.start(
            "", partial(deliver_thumbnails, titles), on_partial=lambda made: picker.show_thumbnail(*made)
        )
        picker.finished.connect(lambda: job.cancel())
        picker.finished.connect(picker.deleteLater)
        picker.game_chosen.connect(lambda game, variation: self.open(game, **variation))
        picker.file_requested.connect(self._ask_and_open)
        picker.open()
        return picker

    def save(self) -> bool:
        return self.save_to(self.path) if self.path else self.save_as()

    def save_as(self) -> bool:
        self._context.set_playing(False)
        name = self.path.name if self.path else f"{self._name}.h5"
        path = dialogs.ask_for_path(self._context, "Save the session", "Sessions (*.h5 *.hdf5)", name)
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        context = self._context
        _finish_typing()
        notices = [f"Saved {path.name}."]
        try:
            save_session(context.snapshot(), path, embed_rom=self._holds_rom, notify=notices.append)
        except WorkbenchError as error:
            dialogs.show_error(context.window, error, "Nothing is lost: your work is still here, unsaved.")
            return False
        self._name, self.path = path.stem, path
        self.autosave.start_afresh(self._name)
        self._remember(str(path.resolve()))
        context.mark_saved()
        context.notify(" ".join(notices))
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
        game = game_title(session.rom)
        return f"{game} ({self.path.name})" if self.path else game

    def _ask_and_open(self) -> None:
        self._context.set_playing(False)
        if path := dialogs.ask_for_path(self._context, "Open a ROM or a session", _OPENABLE):
            self.open(str(path))

    def _ask_to_recover(self) -> None:
        if self.offer_recovery() is None:
            self._context.notify("There is no work to recover.")

    def _ask_about_open_rom(self) -> None:
        context = self._context
        assert context.session is not None
        if (source := self._rom_source or context.source_of(context.session.rom)) is None:
            return context.notify("A session keeps its settings; open the ROM to choose others.")
        context.do(lambda debugger: self._ask_how_to_run(source, facts_of_running(debugger), debugger))

    def _ask_how_to_run(self, target: str, facts: RomFacts, running: Debugger | None = None) -> None:
        for earlier in self._context.window.findChildren(RomDialog):
            earlier.close()
        dialog = RomDialog(facts, self._context.window)
        dialog.chosen.connect(partial(self._start_afresh, target, running))
        self._context.game_changed.connect(dialog.close)
        dialog.show()

    def _start_afresh(
        self, target: str, running: Debugger | None, settings: RomSettings, remember: bool
    ) -> None:
        """Just these settings hold. The cells keep the names and notes that the user gave them."""

        def start() -> Session:
            chosen = standing_alone(settings, running) if running else settings
            return Session(load_rom(target, **chosen.keywords))

        def show(session: Session, debugger: Debugger | None) -> None:
            if running and debugger:
                debugger.names.own, debugger.names.notes = dict(running.names.own), dict(running.names.notes)
            self._show(target, session, debugger, ask=False)
            if remember:
                try:
                    remember_settings(session.rom, self._remembered)
                except WorkbenchError as error:
                    self._context.notify(f"The settings are not remembered. {error}", error=True)

        self._replace_with(target, show, start, bool(running and running.power_on))

    def _replace_with(
        self,
        target: str,
        show: Callable[[Session, Debugger | None], None],
        start: Callable[[], Session] | None = None,
        power_on: bool = False,
    ) -> None:
        """`start` loads a target that is a ROM."""
        if not self.may_discard():
            return
        given_up = self._context.unsaved

        def load(job: WorkerJob) -> tuple[Session, Debugger | None] | UnsupportedScheme:
            try:
                session = start() if start and not is_session(target) else load_session(target)
                return _load(session, job, power_on)
            except UnsupportedScheme as refusal:
                if is_session(target) or not refusal.choices:
                    raise
                return refusal

        def arrive(made: tuple[Session, Debugger | None] | UnsupportedScheme) -> None:
            if isinstance(made, UnsupportedScheme):
                self._ask_how_to_run(target, facts_of_refused(target, made))
            elif given_up or self.may_discard():  # The user may have gone on working while it loaded.
                show(*made)

        self._opening.start(f"Opening {Path(target).name}", load, arrive)

    def _show(self, target: str, session: Session, debugger: Debugger | None, ask: bool) -> None:
        context = self._context
        target = str(Path(target).resolve()) if Path(target).is_file() else target
        self.path = Path(target) if is_session(target) else None
        self._rom_source = None if self.path else target
        self._name = self.path.stem if self.path else session.rom.name
        self._holds_rom = self.path is not None and holds_rom(self.path)
        self.autosave.start_afresh(self._name)
        self._remember(target)
        context.open(session, debugger)
        if self.path is None:
            context.settings.setValue("last_game", target)
            explaining = context.settings.value("workspace") == WORKSPACE  # The truth needs a still game.
            context.set_playing(not (explaining or (debugger and debugger.power_on)))
        context.notify(" ".join((*session.notices, *session.rom.notices)))
        if ask and debugger and (session.rom.rivals or session.rom.resembles):
            self._ask_how_to_run(target, facts_of_running(debugger), debugger)

    def _show_recovered(self, copy: Copy, session: Session, debugger: Debugger | None) -> None:
        """It has no path, so that saving asks for one and replaces nothing unasked."""
        context = self._context
        if not copy.claim():
            return context.notify("Another window has recovered that work.", error=True)
        self.path, self._name = None, f"{copy.path.stem} (recovered)"
        self._rom_source, self._holds_rom = None, False
        self.autosave.start_afresh(copy.path.stem, copy)
        context.open(session, debugger)
        context.mark_modified()
        context.notify(" ".join(("Recovered. Save it to keep it.", *session.notices)))

    def _remember(self, target: str) -> None:
        recent = list(dict.fromkeys([target, *self._context.recent]))
        self._context.settings.setValue("recent", recent[:_MOST_RECENT])

    def _list_recent(self) -> None:
        self._recent_menu.clear()
        for target in self._context.recent:
            self._recent_menu.addAction(plain_menu_text(target), partial(self.open, target))


def _finish_typing() -> None:
    """A name or a note is kept when its field is left."""
    if isinstance(field := QApplication.focusWidget(), QLineEdit):
        field.clearFocus()


def _with_remembered(target: str, asked: RomSettings, folder: Path) -> Session:
    """Remembered settings that no longer work, as when a symbol file has gone, do not bar the ROM."""
    try:
        kept = remembered_settings(target, folder)
        rom = load_rom(target, **kept.keywords | asked.keywords)
        return Session(rom, notices=(f"Remembered for this ROM: {kept}.",) * bool(kept))
    except WorkbenchError as error:
        rom = load_rom(target, **asked.keywords)
        return Session(
            rom, notices=(f"The settings that are remembered for this ROM were not used. {error}",)
        )


def _load(session: Session, job: WorkerJob, power_on: bool) -> tuple[Session, Debugger | None]:
    if not session.has_rom:
        return session, None
    debugger = Debugger(session.rom, power_on=True) if power_on else session.debugger(progress=job.progress)
    if session.play is None and not power_on:
        debugger.autoplay = 0
    debugger.annotations.prepare()
    notices = (*session.notices, debugger.agent_player.notice, *_symbol_notices(debugger.names.symbols))
    return replace(session, notices=tuple(filter(None, notices))), debugger


def _symbol_notices(symbols: Symbols) -> list[str]:
    loaded = [f"Loaded {counted(len(symbols), 'symbol')} from {symbols.file.name}."] if symbols.file else []
    return [*loaded, *symbols.notices]
