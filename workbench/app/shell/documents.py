"""Opening games and sessions, saving, recovering, and the list of recent files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

from core.support.errors import WorkbenchError
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.symbol_files import SUFFIXES as SYMBOL_SUFFIXES
from core.vcs.debugger.symbols import Symbols
from core.vcs.rom.rom import Rom, has_bundled_games, load_rom
from core.vcs.rom.schemes import ROM_SUFFIXES, UnsupportedScheme, fitting_schemes
from resources.games import RALLY, game_called, known_games, own_games, playable_games
from resources.labels import cell_names
from sessions.file import holds_rom, is_session, load_session, save_session
from sessions.session import Session
from widgets.common.parts import counted, plain_menu_text
from widgets.shell.pickers import CartridgeDialog, GamePicker, RecoveryDialog
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.common.worker import JobSlot, WorkerJob
from workbench.app.shell.autosave import Autosave, Copy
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
        context.actions.bind("games", self.pick_game)
        context.actions.bind("open", self._ask_and_open)
        context.actions.bind("cartridge", self._ask_about_open_rom)
        context.actions.bind("recover", self._ask_to_recover)
        context.actions.bind("save", self.save)
        context.actions.bind("save_as", self.save_as)

    def open(self, target: str, scheme: str | None = None, like: str | None = None) -> None:
        """What is open stays until the new one is ready. A game starts on autoplay, and a session paused."""
        if target.lower().endswith(SYMBOL_SUFFIXES):
            self.load_symbols(target)
        else:
            self._replace_with(target, partial(self._show, target, ask=scheme is None), scheme, like)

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
        def load(debugger: Debugger) -> None:
            debugger.names.load_symbols(path)
            self._context.notify(" ".join(_symbol_notices(debugger.names.symbols)))

        self._context.do(load)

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
        assert self._context.session is not None
        if self._rom_source is None:
            return self._context.notify(
                "A session keeps its scheme and its game; open the ROM to choose others."
            )
        self._ask_about_rom(self._rom_source, self._context.session.rom)

    def _ask_about_rom(self, target: str, rom: Rom) -> None:
        words = f"{game_title(rom)} is run as {rom.scheme}"
        words += f", but its code leaves room for {' or '.join(rom.rivals)}." if rom.rivals else "."
        if rom.resembles:
            words += f" It differs from {game_called(rom.resembles).title} in only a few bytes."
        schemes = dict.fromkeys((rom.scheme, *fitting_schemes(rom.image)))
        self._ask_how_to_run(target, words, list(schemes), rom.resembles or rom.game.id)

    def _ask_how_to_run(self, target: str, words: str, schemes: Sequence[str], like: str = "") -> None:
        games = sorted((known_games() | own_games()).values(), key=lambda game: game.title.casefold())
        titles = {game.id: game.title for game in games}
        dialog = CartridgeDialog(words, schemes, titles, like, self._context.window)
        dialog.chosen.connect(lambda scheme, like: self.open(target, scheme, like or None))
        self._context.game_changed.connect(dialog.close)
        dialog.show()

    def _replace_with(
        self,
        target: str,
        show: Callable[[Session, Debugger | None], None],
        scheme: str | None = None,
        like: str | None = None,
    ) -> None:
        if not self.may_discard():
            return
        given_up = self._context.unsaved

        def load(job: WorkerJob) -> tuple[Session, Debugger | None] | UnsupportedScheme:
            try:
                return _load(target, scheme, like, job)
            except UnsupportedScheme as refusal:
                if is_session(target) or not refusal.choices:
                    raise
                return refusal

        def arrive(made: tuple[Session, Debugger | None] | UnsupportedScheme) -> None:
            if isinstance(made, UnsupportedScheme):
                words = f"{Path(target).name} seems to use the {made.scheme} scheme, which is not supported."
                self._ask_how_to_run(target, f"{words} If that is wrong, choose another.", made.choices)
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
            context.set_playing(True)
        context.notify(" ".join((*session.notices, *session.rom.notices)))
        if ask and (session.rom.rivals or session.rom.resembles):
            self._ask_about_rom(target, session.rom)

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


def _load(
    target: str, scheme: str | None, like: str | None, job: WorkerJob
) -> tuple[Session, Debugger | None]:
    session = load_session(target) if is_session(target) else Session(load_rom(target, scheme, like))
    if not session.has_rom:
        return session, None
    debugger = session.debugger(progress=job.progress)
    if session.play is None:
        debugger.autoplay = 0
    debugger.names.known = cell_names(session.rom.game_md5)
    return replace(session, notices=(*session.notices, *_symbol_notices(debugger.names.symbols))), debugger


def _symbol_notices(symbols: Symbols) -> list[str]:
    loaded = [f"Loaded {counted(len(symbols), 'symbol')} from {symbols.file.name}."] if symbols.file else []
    return [*loaded, *symbols.notices]
