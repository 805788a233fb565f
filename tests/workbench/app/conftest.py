import pytest
from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtWidgets import QApplication

from workbench.app.common import dialogs
from workbench.app.shell.window import Window
from workbench.comparison import asking


class User:
    """Works a window through its actions and widgets."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.context, self.panels = qtbot, window, window.context, window.panels
        self.grid = window.panels["ram"].grid

    @property
    def debugger(self):
        return self.context.debugger

    @property
    def message(self):
        return self.window.status.message.text()

    def settle(self):
        docks = self.panels.docks.values()
        self.qtbot.waitUntil(
            lambda: not (self.context.worker.busy or any(it.waiting for it in docks)), timeout=180_000
        )

    def open(self, target):
        """Open something, and stop it before it has played a frame."""

        def pause(playing):
            self.context.set_playing(False)

        self.context.playing_changed.connect(pause)
        self.window.documents.open(str(target))
        self.settle()
        self.context.playing_changed.disconnect(pause)

    def trigger(self, *ids):
        for id in ids:
            assert self.context.actions[id].isEnabled()
            self.context.actions[id].trigger()
            self.settle()

    def play(self, frames):
        self.context.do(lambda it: it.run(frames))
        self.settle()

    def show(self, id):
        self.context.show_panel(id)
        QApplication.processEvents()
        self.settle()
        return self.panels[id]

    def click(self, widget, at=None, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, modifier, at or widget.rect().center())
        self.settle()

    def click_cell(self, cell, modifier=Qt.KeyboardModifier.NoModifier):
        self.click(self.grid, self.grid.cell_rect(cell).center(), modifier)

    def enter(self, field, text):
        field.setFocus()
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)
        self.settle()


@pytest.fixture
def new_user(qtbot, tmp_path, monkeypatch):
    """Makes a window with no game. All the windows of one test share their settings."""
    windows = []

    def make():
        settings = QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat)
        settings.setValue("workspace", settings.value("workspace", "Debug"))  # Or it would be compact.
        window = Window(settings)
        windows.append(window)
        with qtbot.waitActive(window):
            window.showNormal()
            window.resize(1366, 740)
            window.activateWindow()
        window.workspaces.switch_to("Debug")
        return User(qtbot, window)

    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: dialogs.Answer.Discard)
    yield make
    for window in windows:
        window.documents.may_discard = lambda: True
        window.close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def user(new_user):
    """At frame 80 of Pong, with the ball in flight."""
    user = new_user()
    user.open("pong")
    user.play(80)
    return user


@pytest.fixture
def on_the_ball(monkeypatch):
    """No object is taken for the player's, so the first question is about one that moves."""
    monkeypatch.setattr(asking, "steered_sprite", lambda moment: None)
