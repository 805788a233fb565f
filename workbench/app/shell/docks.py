"""The docks that hold the panels."""

import sys
from pkgutil import resolve_name
from time import monotonic, sleep

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDockWidget, QScrollArea, QWidget

from workbench.app.common.context import Context
from workbench.app.panels.panel import Panel
from workbench.app.shell.layout import PANELS
from workbench.app.shell.view_settings import keep_view

_PACKAGE = "workbench.app.panels"
_MOST_SECONDS_GIVEN, _PAUSE = 2, 0.05
_SMALLEST = QSize(70, 36)
"""So that three panels fit above one another on a small screen at 200%."""


def import_panel(id: str) -> type[Panel]:
    return resolve_name(f"{_PACKAGE}.{PANELS[id].home}")


class Dock(QDockWidget):
    """Builds its panel when that is first needed, and refreshes it while it can be seen."""

    def __init__(self, id: str, context: Context, turn: int) -> None:
        super().__init__(PANELS[id].title, context.window)
        self._entry, self._context, self._turn, self.seen = PANELS[id], context, turn, False
        self._panel: Panel | None = None
        self._moving, self._never_refreshed = False, True
        self.waiting = False
        """Whether it has just come into sight, and is blank or out of date until `fill` is called."""
        self._had_keyboard: QWidget | None = None
        self.setObjectName(id)
        self._frame = QScrollArea(widgetResizable=True)
        self._frame.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._frame.setObjectName("panel")
        self._frame.setMinimumSize(_SMALLEST)
        self.setWidget(self._frame)
        self.visibilityChanged.connect(self._on_visibility)
        context.changed.connect(self._on_change)
        if self._entry.binds_actions:
            self.panel()

    def panel(self) -> Panel:
        if self._panel is None:
            self._panel = import_panel(self.objectName())(self._context)
            self._frame.setWidget(self._panel.view)
            keep_view(self._context.settings, self.objectName(), self._panel)
            self._context.game_changed.connect(self._panel.start_afresh)
            if self._panel.needs_game:
                self._context.ready_changed.connect(self._allow)
                self._allow(self._context.ready)
        return self._panel

    def set_moving(self, moving: bool) -> None:
        """While docks are arranged, each comes into sight many times, even one that ends up hidden."""
        self._moving, self.waiting = moving, self.seen and not moving

    def fill(self) -> None:
        if self.waiting:
            self.waiting = False
            self._refresh()

    def advance(self) -> None:
        """Like `fill`, but a panel that has to be built is refreshed only by the next call."""
        if self.waiting and self._panel is None:
            self.panel()
        else:
            self.fill()

    def import_soon(self) -> None:
        """For a worker. An import keeps the GIL from work that the user is waiting for."""
        until = monotonic() + _MOST_SECONDS_GIVEN * (self._entry.gives_way and not self._is_imported)
        while self.waiting and self._context.worker.keeps_user_waiting and monotonic() < until:
            sleep(_PAUSE)
        import_panel(self.objectName())

    @property
    def _is_imported(self) -> bool:
        return f"{_PACKAGE}.{self._entry.home.rpartition('.')[0]}" in sys.modules

    def show_title(self, shown: bool) -> None:
        blank = self.titleBarWidget()
        if shown != (blank is None):
            self.setTitleBarWidget(None if shown else QWidget(self))  # type: ignore[arg-type]
            if blank:
                blank.deleteLater()  # Qt only hides it.

    def _allow(self, ready: bool) -> None:
        view, focused = self.panel().view, self.window().focusWidget()
        view.setEnabled(ready)
        view.setVisible(self._context.has_game)
        if ready and self._had_keyboard:  # Disabling a widget takes the keyboard from it.
            self._had_keyboard.setFocus()
        self._had_keyboard = focused if focused and not ready and view.isAncestorOf(focused) else None

    def _on_visibility(self, seen: bool) -> None:
        self.seen, self.waiting = seen, seen and self._never_refreshed and not self._moving
        self._refresh()

    def _on_change(self) -> None:
        self._turn += 1  # Docks start on different turns, so that the slow ones share the frames out.
        if (
            self.seen
            and not self.waiting
            and (not self._context.playing or self._turn % self.panel().every == 0)
        ):
            self._refresh()

    def _refresh(self) -> None:
        due = self.seen and not (self._moving or self.waiting)
        if due and (not self.panel().needs_game or self._context.ready):
            self._never_refreshed = False
            self.panel().refresh()


class Panels:
    """Each panel by its id, once all those in sight are up to date."""

    def __init__(self, context: Context) -> None:
        self.docks = {id: Dock(id, context, turn) for turn, id in enumerate(PANELS)}

    def __getitem__(self, id: str) -> Panel:
        for dock in self.docks.values():
            dock.fill()
        return self.docks[id].panel()
