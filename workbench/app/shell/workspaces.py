"""Named layouts of the panels, grouped by job. What the user makes of each is remembered."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, pairwise

from PySide6.QtCore import QByteArray, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMainWindow, QMenu, QTabWidget

from workbench.app.common.context import Context
from workbench.app.common.worker import JobSlot
from workbench.app.shell.docks import Dock
from workbench.app.shell.layout import JOBS, WORKSPACES, Column, folded, home_of, job_of, stacks_of

_NARROWEST_UNFOLDED = 1150
_AREA = Qt.DockWidgetArea.TopDockWidgetArea
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Workspaces(QObject):
    changed = Signal()

    def __init__(self, context: Context, docks: dict[str, Dock]) -> None:
        super().__init__(context)
        self._window, self._settings = context.window, context.settings
        self.docks = docks
        self.name = self._previous = ""
        self._last: dict[str, str] = {}
        option = QMainWindow.DockOption
        self._window.setDockOptions(
            option.AllowNestedDocks | option.AllowTabbedDocks | option.GroupedDragging
        )
        self._window.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self._tidying = QTimer(self, singleShot=True, interval=0)
        self._tidying.timeout.connect(self._tidy_titles)
        self._tidying.timeout.connect(self._keep_keyboard_in_sight)
        self._tidying.timeout.connect(self._fill_a_dock)
        self._filling = JobSlot(context.worker)
        for dock in self.docks.values():
            for signal in (dock.dockLocationChanged, dock.topLevelChanged, dock.visibilityChanged):
                signal.connect(lambda _: self._tidying.start())
        self.choices: dict[str, QAction] = {}
        self.menu = self._workspace_menu()
        context.actions["workspaces"].setMenu(self.menu)
        context.actions["panels"].setMenu(self._panel_menu())
        self._compact = context.actions["compact"]
        is_narrow = self._window.screen().size().width() < _NARROWEST_UNFOLDED
        if is_narrow and not self._settings.contains("workspace"):
            self._settings.setValue("compact", True)
        self.compact = str(self._settings.value("compact")).lower() == "true"
        context.actions.bind("compact", self._choose_compact)
        context.actions.bind("reset_layout", self.reset)
        context.actions.bind(
            "compare", lambda: self.switch_to(self._previous if self.name == "Compare" else "Compare")
        )
        context.panel_requested.connect(self.show_panel)
        context.workspace_requested.connect(self.switch_to)

    @property
    def columns(self) -> tuple[Column, ...]:
        """The present workspace, as it is before the user arranges it."""
        return folded(WORKSPACES[self.name]) if self._is_folded else WORKSPACES[self.name]

    def switch_to(self, name: str) -> None:
        """An unknown name, as from the settings of another version, means the first workspace."""
        self.remember()
        if name == "Compact":  # In stored settings, it is the name of the folded Debug workspace.
            name, self.compact = "Debug", True
            self._settings.setValue("compact", True)
        name = name if name in WORKSPACES else next(iter(WORKSPACES))
        self.name, self._previous = name, self._previous if name == self.name else self.name
        self._last[job_of(name)] = name
        self._settings.setValue("workspace", name)  # At once, in case the program is killed.
        self._arrange()

    def take_up(self, job: str) -> None:
        """In the workspace where it was left."""
        self.switch_to(self._last.get(job) or next(iter(JOBS[job])))

    def remember(self) -> None:
        if self.name:
            self._settings.setValue(self._key, self._window.saveState())

    def show_panel(self, id: str) -> None:
        """In its own workspace, if this one lacks it and they serve the same job."""
        if not self._is_placed(id) and (home := home_of(id)) and job_of(home) == job_of(self.name):
            self.switch_to(home)
        self.show_here(id)
        self.docks[id].fill()

    def show_here(self, id: str) -> None:
        if not self._is_placed(id):
            self._place(id)
        self.docks[id].show()
        self.docks[id].raise_()

    def reset(self) -> None:
        with self._moving_docks():
            self._lay_out()

    @contextmanager
    def _moving_docks(self) -> Iterator[None]:
        for dock in self.docks.values():
            dock.set_moving(True)
        try:
            yield
        finally:
            for dock in self.docks.values():
                dock.set_moving(False)
            self._fill_a_dock()

    def _fill_a_dock(self) -> None:
        """One at a time, once a worker has imported its panel, so that the window is not held up."""
        waiting = [dock for dock in self.docks.values() if dock.waiting]

        def fill(_: object) -> None:
            waiting[0].advance()
            self._fill_a_dock()

        if waiting and not self._filling.busy:
            self._filling.start("", lambda _: waiting[0].import_soon(), fill)

    def _lay_out(self) -> None:
        window, columns = self._window, self.columns
        self._clear()
        layout = window.layout()
        assert layout
        layout.setEnabled(False)  # Or Qt would lay out the whole window for each dock that is shown.
        grid = [[[self.docks[id] for id in ids.split()] for ids in column.stacks] for column in columns]
        for stacks in grid:
            window.addDockWidget(_AREA, stacks[0][0], _ACROSS)
            stacks[0][0].show()
        for stacks in grid:
            for above, below in pairwise(stacks):
                window.splitDockWidget(above[0], below[0], _DOWN)
                below[0].show()
            for first, *others in stacks:
                for other in others:
                    window.tabifyDockWidget(first, other)
                    other.show()
                first.raise_()
        self._tidy_titles()
        layout.setEnabled(True)
        layout.activate()
        widths = [column.width * window.width() // 100 for column in columns]
        window.resizeDocks([stacks[0][0] for stacks in grid], widths, _ACROSS)
        for column, stacks in zip(columns, grid, strict=True):
            heights = [share * window.height() // 100 for share in column.stacks.values()]
            window.resizeDocks([stack[0] for stack in stacks], heights, _DOWN)

    @property
    def _is_folded(self) -> bool:
        return self.compact and self.name in JOBS["Debug"]

    @property
    def _key(self) -> str:
        if not self._is_folded:
            return f"layout/{self.name}"
        return "layout/Compact" if self.name == "Debug" else f"layout/Compact{self.name}"

    def _choose_compact(self, compact: bool) -> None:
        self.remember()
        self.compact = compact
        self._settings.setValue("compact", compact)
        self._arrange()

    def _arrange(self) -> None:
        state = self._settings.value(self._key)
        with self._moving_docks():
            if not (isinstance(state, QByteArray) and self._restore(state)):
                self._lay_out()
        self._compact.setChecked(self.compact)
        if self.name in self.choices:
            self.choices[self.name].setChecked(True)
        self.changed.emit()

    def _restore(self, state: QByteArray) -> bool:
        """Whichever version stored it. Panels that the workspace has gained since then join it."""
        version = int.from_bytes(state.mid(4, 4).data(), signed=True)  # Qt refuses any other than its own.
        self._clear()
        if not self._window.restoreState(state, version):
            return False
        for id in chain(*stacks_of(self.columns)):
            if not self._is_placed(id):
                self._place(id)
        self._tidy_titles()
        return True

    def _clear(self) -> None:
        if focused := self._window.focusWidget():
            focused.clearFocus()  # Or Qt would pass the keyboard on to the toolbar as the panels go.
        for dock in self.docks.values():
            if dock.isFloating():  # Qt would restyle it in any case.
                dock.setFloating(False)
            dock.hide()  # First, or a saved layout would bring back the panels of other workspaces.
            self._window.removeDockWidget(dock)
        if layout := self._window.layout():
            layout.activate()  # Or the old tab bars would stay in sight for a turn.

    def _is_placed(self, id: str) -> bool:
        dock = self.docks[id]
        return dock.isFloating() or self._window.dockWidgetArea(dock) != Qt.DockWidgetArea.NoDockWidgetArea

    def _place(self, id: str) -> None:
        """Behind a panel with which it shares tabs somewhere, or else in a column of its own."""
        stacks = (ids for columns in (self.columns, *WORKSPACES.values()) for ids in stacks_of(columns))
        mates = (self.docks[other] for ids in stacks if id in ids for other in ids if self._is_placed(other))
        mate = next((dock for dock in mates if not dock.isHidden() and not dock.isFloating()), None)
        if mate:
            self._window.tabifyDockWidget(mate, self.docks[id])
        else:
            self._window.addDockWidget(_AREA, self.docks[id])
        self.docks[id].show()
        if mate:
            mate.raise_()

    def _workspace_menu(self) -> QMenu:
        menu, group = QMenu(self._window), QActionGroup(self)
        for job, names in JOBS.items():
            menu.addSeparator()
            menu.addAction(job).setEnabled(False)
            for name, words in names.items():
                title, _, purpose = words.partition(": ")
                choice = self.choices[name] = group.addAction(title)
                choice.setCheckable(True)
                choice.setData(name)
                choice.setToolTip(purpose[0].upper() + purpose[1:])
                choice.setStatusTip(choice.toolTip())
                menu.addAction(choice)
        group.triggered.connect(lambda choice: self.switch_to(choice.data()))
        return menu

    def _panel_menu(self) -> QMenu:
        menu = QMenu(self._window)
        by_job = {job: menu.addMenu(job) for job in JOBS}
        for id, dock in sorted(self.docks.items(), key=lambda each: each[1].windowTitle().casefold()):
            by_job[job_of(home_of(id))].addAction(action := dock.toggleViewAction())
            action.triggered.connect(lambda shown, id=id: self.show_here(id) if shown else None)
        return menu

    def _keep_keyboard_in_sight(self) -> None:
        """Qt leaves the keyboard with a panel behind another tab, where typing would edit it unseen."""
        focused = self._window.focusWidget()
        if focused and any(dock.isAncestorOf(focused) for dock in self.docks.values() if not dock.seen):
            focused.clearFocus()
        if self._window.focusWidget() is None and self.docks["screen"].seen:
            self.docks["screen"].panel().view.setFocus()

    def _tidy_titles(self) -> None:
        """A panel that has a tab needs no title bar as well."""
        for dock in self.docks.values():
            if not dock.isHidden():
                dock.show_title(all(other.isHidden() for other in self._window.tabifiedDockWidgets(dock)))
