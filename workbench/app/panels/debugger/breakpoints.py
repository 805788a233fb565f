"""Breakpoints and watchpoints, a form to add and edit them, and the log of those that do not stop."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QModelIndex, QTimer

from core.support.errors import WorkbenchError
from core.vcs.debugger.addresses import READ_NAMES, WRITE_NAMES
from core.vcs.debugger.breakpoints.breakpoints import Breakpoints
from core.vcs.debugger.breakpoints.hits import HitLog
from core.vcs.debugger.breakpoints.record import PLACELESS, Breakpoint
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.names import Names
from widgets.common.choices import Choice
from widgets.common.numbers import read_place, tell_rule
from widgets.common.parts import STRETCH, button, column, fill, holder, label, row, text_field, tool
from widgets.common.table import Table
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.panels.panel import Panel

_KINDS = {
    "Write of": "write",
    "Read of": "read",
    "Access to": "access",
    "Code at": "execute",
    "Anywhere": "condition",
    "Scanlines change": "scanlines",
}
_HOW = "Add a breakpoint above, click in the margin of the code, or right-click a RAM cell."
_CONDITIONS = """Such as:
value > 200 and scanline < 40
[$80+x] == 0 or word[pointer] > $F800
bank == 1 and COLUBK != 0
since_wsync > 73
x == 0 and hits == 3"""
_QUICK_FRAMES, _FRAMES_IN_PLAY = 16, 3
"""How many frames are replayed at a time to count hits."""
_SHOWN_IN_PLAY = 100


class _Entries(Sequence[Sequence[object]]):
    """Formats only the entries that are looked at."""

    def __init__(self, log: HitLog) -> None:
        self.log = log

    def __len__(self) -> int:
        return len(self.log)

    def __getitem__(self, index: Any) -> Any:
        entry = self.log[index]
        values = " ".join(f"{name}={value}" for name, value in entry.values.items())
        return entry.position.frame, entry.scanline, f"{values} · {entry.breakpoint}"


class BreakpointsPanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.kind = Choice("What stops the game", _KINDS)
        self.place = text_field("$B1, GRP0, game.asm:40", "A cell, register, address, symbol or line")
        self.condition = text_field("Only if…", _CONDITIONS)
        self.logged = text_field("Log these instead of stopping…", "Expressions, such as: x, [$80+x], cycle")
        tell_rule(self.place, self.condition, self.logged)
        self.table = Table({"On": 2, "Hits": 5, "Stop": 20}, _HOW)
        self.entries = Table({"Frame": 5, "Line": 4, "Logged": 20}, "Nothing has been logged yet.")
        self._points: list[Breakpoint] = []
        self._edited: tuple[Breakpoint, str] | None = None
        """With the text that stands for its place."""
        self._submit, self._cancel = (
            button("Add", "Add or change the breakpoint", self._add),
            button("Cancel", "Leave the breakpoint as it is", self._clear),
        )
        self._buttons = (
            button("Edit", "Change the selected breakpoint", self._edit),
            button("On / off", "Switch the selected breakpoint on or off", self._switch),
            button(
                "Recount",
                "Count its hits from here, and empty its log",
                lambda: self._on_selected(Breakpoints.restart),
            ),
            button("Remove", "Remove the selected breakpoint", self._remove),
        )
        self.export = tool("", "Export the log as CSV", "export")
        self._log = holder(
            column(self.entries, row(label("Click an entry to go there.", "muted"), STRETCH, self.export))
        )
        self._idle = QTimer(self, singleShot=True, interval=10)
        form = row(self.kind, self.place), self.condition, row(self.logged, self._cancel, self._submit)
        fill(self.view, *form, self.table, row(STRETCH, *self._buttons), self._log)
        self._cancel.hide()
        self.kind.currentIndexChanged.connect(
            lambda _: self.place.setEnabled(self.kind.value not in PLACELESS)
        )
        for field in (self.place, self.condition, self.logged):
            field.returnPressed.connect(self._add)
        self.table.clicked.connect(self._on_click)
        self.table.row_activated.connect(
            lambda _: self._edit() if self.table.currentIndex().column() else self._switch()
        )
        self.table.row_deleted.connect(lambda _: self._remove())
        self.entries.row_clicked.connect(self._go_to)
        self.entries.row_activated.connect(self._go_to)
        self.export.clicked.connect(self._export)
        self._idle.timeout.connect(self._catch_up)

    def start_afresh(self) -> None:
        self._clear()

    def refresh(self) -> None:
        points = self.context.debugger.breakpoints
        self._points, known = list(points), points.behind() <= _QUICK_FRAMES

        def cells(point: Breakpoint) -> tuple[str, str, str]:
            hits = "" if not point.enabled else f"{points.hits(point):,}" if known else "…"
            return (
                "●" if point.enabled else "○",
                hits,
                points.describe(point) + (point.log and f": log {point.log}"),
            )

        self.table.show_rows(list(map(cells, self._points)))
        for each in self._buttons:
            each.setEnabled(self.table.selected_row is not None)
        if self._edited and self._edited[0] not in self._points:
            self._clear()
        self._log.setVisible(any(point.log for point in self._points))
        if known:
            self._show_log(points.log(_SHOWN_IN_PLAY if self.context.playing else None))
        else:
            self._idle.start()

    def _show_log(self, log: HitLog) -> None:
        bar, count = self.entries.verticalScrollBar(), len(self.entries.rows)
        at_end = bar.value() == bar.maximum()
        self.entries.show_rows(_Entries(log))
        if at_end and len(log) != count:
            self.entries.scrollToBottom()

    def _catch_up(self) -> None:
        if self.context.ready:
            self.context.debugger.breakpoints.catch_up(
                _FRAMES_IN_PLAY if self.context.playing else _QUICK_FRAMES
            )
            self.refresh()

    def _add(self) -> None:
        kind, place, edited = self.kind.value, self.place.text(), self._edited

        def add(debugger: Debugger) -> None:
            points = debugger.breakpoints
            if edited and (kind, place) == (edited[0].kind, edited[1]):
                point = edited[0]
            elif kind in PLACELESS:
                point = Breakpoint(kind)
            else:
                point = (
                    points.on_code(read_place(place)) if kind == "execute" else points.on_access(place, kind)
                )
            condition, log = self.condition.text(), self.logged.text()
            if condition != point.condition:
                point = replace(point, condition=condition, resolved="")
            if log != point.log:
                point = replace(point, log=log, resolved_log="")
            if edited:
                points.swap(edited[0], replace(point, enabled=edited[0].enabled))
            else:
                points.add(point)

        if self.context.do(add):
            self._clear()

    def _edit(self) -> None:
        if (at := self.table.selected_row) is not None:
            point = self._points[at]
            self._edited = point, _place_of(point, self.context.debugger.names)
            self.kind.setCurrentIndex([*_KINDS.values()].index(point.kind))
            self._fill(self._edited[1], point.condition, point.log)
            self.condition.setFocus()

    def _clear(self) -> None:
        self._edited = None
        self._fill("", "", "")

    def _fill(self, *texts: str) -> None:
        for field, text in zip((self.place, self.condition, self.logged), texts, strict=True):
            field.setText(text)
        self._submit.setText("Change" if self._edited else "Add")
        self._cancel.setVisible(bool(self._edited))

    def _on_click(self, index: QModelIndex) -> None:
        if index.column():
            self.context.changed.emit()
        else:
            self._switch()

    def _switch(self) -> None:
        self._on_selected(lambda points, point: points.change(point, enabled=not point.enabled))

    def _remove(self) -> None:
        self._on_selected(Breakpoints.remove)

    def _on_selected(self, change: Callable[[Breakpoints, Breakpoint], object]) -> None:
        if (at := self.table.selected_row) is not None:
            self.context.do(lambda it: change(it.breakpoints, self._points[at]))

    def _go_to(self, at: int) -> None:
        if isinstance(rows := self.entries.rows, _Entries):
            self.context.seek(rows.log[at].position)

    def _export(self) -> None:
        context = self.context
        context.set_playing(False)
        if path := dialogs.ask_for_path(context, "Export the log", "CSV (*.csv)", "hits.csv"):
            context.borrow(
                "Exporting the log",
                lambda it, progress: it.breakpoints.log(progress=progress).to_csv(path),
                lambda _: context.notify(f"Wrote {path.name}."),
            )


def _place_of(point: Breakpoint, names: Names) -> str:
    """By its name, if that can be typed."""
    if point.file:
        return f"{point.file}:{point.line}"
    if point.address is None:
        return ""
    name = (READ_NAMES | WRITE_NAMES).get(point.address) or names.of_address(point.address, False, point.bank)
    with suppress(WorkbenchError):  # Several cells may share a game's label.
        if names.look_up(name) is not None:
            return name
    return f"${point.address:02X}"
