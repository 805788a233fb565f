"""The main window, which puts the parts together."""

import sys
import traceback
from types import TracebackType

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragMoveEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QToolBar, QToolButton

from core.support.user_folders import settings_path
from core.vcs.debugger.symbols.files import SUFFIXES
from widgets.common.parts import plain_title, tool
from widgets.common.theme import DARK, LIGHT, THEMES, apply_theme, icon, theme
from workbench.app.common import dialogs
from workbench.app.common.autoplay import Autoplay
from workbench.app.common.commands import MENUS, TOOLBAR, WITH_TEXT
from workbench.app.common.context import Context
from workbench.app.shell.collector import Collector
from workbench.app.shell.docks import Panels
from workbench.app.shell.documents import Documents
from workbench.app.shell.guide import Guide
from workbench.app.shell.navigator import Navigator
from workbench.app.shell.player import Player
from workbench.app.shell.rebuilding import Rebuilder
from workbench.app.shell.rom_files import RomFiles
from workbench.app.shell.sound import Sound
from workbench.app.shell.status import StatusBar
from workbench.app.shell.transport import Transport
from workbench.app.shell.view_settings import keep
from workbench.app.shell.workspaces import Workspaces

_LARGEST_START = QSize(1500, 900)


def user_settings() -> QSettings:
    path = settings_path() / "window.ini"
    return QSettings(str(path), QSettings.Format.IniFormat)


class Window(QMainWindow):
    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        system = LIGHT if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Light else DARK
        apply_theme(THEMES.get(str(settings.value("theme")), system))
        self.setWindowIcon(icon("app"))
        self.setAcceptDrops(True)
        self.context = context = Context(self, settings)
        self.sound = Sound(context, may_speak=lambda: not self.status.message.text())
        self.documents, self.player = Documents(context), Player(context, self.sound)
        keep(settings, "speed", self.player.speed)
        self.autoplay = Autoplay.of(context)
        self.transport = Transport(context)
        self.status = StatusBar(context)
        self.setStatusBar(self.status)
        self.panels = Panels(context)
        self.workspaces = Workspaces(context, self.panels.docks)
        self.navigator = Navigator(context, self.workspaces)
        self.rebuilder = Rebuilder(context, self.documents)
        RomFiles(context, self.documents)
        Collector(context)
        self._build_menus()
        self._build_toolbars()
        self.guide = Guide(context, self.documents)
        self.workspaces.changed.connect(self.guide.stay_in_place)
        self._bind()
        room = self.screen().availableSize()
        self.resize((room * 0.95).boundedTo(_LARGEST_START))
        # Before maximising: Qt would then keep the layout for later, and crash if it changed meanwhile.
        self.workspaces.switch_to(str(settings.value("workspace")))
        if room.height() < _LARGEST_START.height():
            self.setWindowState(Qt.WindowState.WindowMaximized)
        if isinstance(geometry := settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

    def report_crash(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        """For `sys.excepthook`."""
        traceback.print_exception(kind, error, trace, file=sys.stderr)
        self._show_error(error)
        self.documents.autosave.copy_now()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.documents.may_discard():
            self.shut_down()
        else:
            event.ignore()

    def shut_down(self) -> None:
        """Without a question: any unsaved work is given up."""
        self.context.set_playing(False)
        self.context.settings.setValue("geometry", self.saveGeometry())
        self.workspaces.remember()
        self.context.settings.sync()
        self.hide()
        self.documents.autosave.shut_down()
        self.context.worker.shut_down()
        self.sound.shut_down()
        self.status.stop_listening()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.navigator.follow()
        self.guide.stay_in_place()

    def createPopupMenu(self) -> QMenu:
        """On a right click on a bar or a title. Qt's own would list all the panels, unsorted."""
        menu = QMenu(self)
        menu.addActions([self.context.actions[id] for id in ("panels", "compact", "reset_layout")])
        return menu

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            _accept_as_copy(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        _accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        _accept_as_copy(event)
        # Later, since a question about unsaved work would hold up the program that the file came from.
        QTimer.singleShot(0, self, lambda: self.documents.open(path))

    def _build_menus(self) -> None:
        for title, groups in MENUS.items():
            menu = self.menuBar().addMenu(title)
            for group in groups:
                menu.addSeparator()
                menu.addActions([self.context.actions[command.id] for command in group])

    def _build_toolbars(self) -> None:
        actions, bar = self.context.actions, self._add_toolbar("Toolbar", Qt.ToolBarArea.TopToolBarArea)
        for group in TOOLBAR:
            if bar.actions():
                bar.addSeparator()
            bar.addActions([actions[id] for id in group])
        for id in WITH_TEXT:
            if isinstance(button := bar.widgetForAction(actions[id]), QToolButton):
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
                button.setMinimumWidth(76)
        players = tool("", actions["player"].statusTip(), "down")
        players.setMenu(self.autoplay.menu)
        players.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        players.setFixedWidth(20)
        players.setEnabled(False)
        self.context.ready_changed.connect(players.setEnabled)
        bar.addWidget(players)
        bar.addWidget(self.player.speed)
        bar.addWidget(self.navigator.view)
        below = self._add_toolbar("Timeline", Qt.ToolBarArea.BottomToolBarArea)
        below.addWidget(self.transport.view)
        below.addWidget(self.sound.view)

    def _add_toolbar(self, title: str, area: Qt.ToolBarArea) -> QToolBar:
        bar = QToolBar(title, self, movable=False, iconSize=QSize(18, 18))
        bar.setObjectName(title)
        self.addToolBar(area, bar)
        return bar

    def _bind(self) -> None:
        context, actions = self.context, self.context.actions
        actions.bind("quit", self.close)
        actions.bind("keys", lambda: dialogs.show_keys(context))
        actions.bind("manual", lambda: dialogs.show_manual(context))
        actions.bind("prompt", self._go_to_prompt)
        actions.bind("symbols", self._ask_for_symbols)
        actions.bind("power_on", lambda: context.travel("Switching on", lambda it, _: it.power_cycle()))
        actions.bind("dark", self._choose_theme)
        actions.bind("stella_keys", self._choose_keys)
        actions["dark"].setChecked(theme() is DARK)
        self._choose_keys(context.settings.value("keys") == "stella")
        actions.allow(False)
        context.ready_changed.connect(actions.allow)
        context.changed.connect(self._show_title)
        context.work_changed.connect(self._show_title)
        context.worker.failed.connect(self._show_error)
        self.status.compiling.connect(context.compiling)
        self._show_title()

    def _go_to_prompt(self) -> None:
        self.context.set_playing(False)
        self.context.show_panel("prompt")
        self.panels["prompt"].view.setFocus()

    def _choose_theme(self, dark: bool) -> None:
        apply_theme(DARK if dark else LIGHT)
        self.context.settings.setValue("theme", theme().name)
        self.context.changed.emit()

    def _choose_keys(self, stella: bool) -> None:
        self.context.actions["stella_keys"].setChecked(stella)
        self.context.actions.use_stella_keys(stella)
        self.context.settings.setValue("keys", "stella" if stella else "standard")

    def _ask_for_symbols(self) -> None:
        kinds = f"Symbols, listings and labels (*{' *'.join(SUFFIXES)});;All files (*)"
        if path := dialogs.ask_for_path(self.context, "Load symbols", kinds):
            self.documents.load_symbols(str(path))

    def _show_error(self, error: BaseException) -> None:
        dialogs.show_error(self, error)
        self.context.set_playing(False)

    def _show_title(self) -> None:
        game = ("• " if self.context.unsaved else "") + self.documents.title
        self.setWindowTitle(f"{plain_title(game)} — VCS Workbench" if game else "VCS Workbench")


def _accept_as_copy(event: QDropEvent) -> None:
    """After a move, the program that the file came from would delete it."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.setAccepted(event.dropAction() == Qt.DropAction.CopyAction)
