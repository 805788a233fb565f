"""The bookmarks, edits and events of the branch on show."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QCheckBox, QInputDialog

from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.play import Bookmark
from core.vcs.events.happenings import GameEvent
from core.vcs.timeline.edits import Edit
from widgets.common.parts import STRETCH, button, fill, row
from widgets.common.table import Table
from workbench.app.common.context import Context
from workbench.app.explainer.inquiry import Inquiry
from workbench.app.panels.panel import Panel

Entry = Bookmark | Edit | GameEvent
_SIGNS = {"life": "✕", "conceded": "▼", "point": "●", "collision": "╷"}
"""As on the timeline."""


class EventsPanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        hint = "Lives, points, pokes, clamps and bookmarks are listed here. F9 bookmarks this moment."
        self.table, self._inquiry = Table({"Frame": 8, "Event": 20}, hint), Inquiry.of(context)
        self.collisions = QCheckBox("Collisions")
        self.collisions.setToolTip("List where two objects begin to touch")
        self._entries: list[Entry] = []
        self._listed: tuple = ()
        self._followed: GameEvent | None = None
        self.explain = button("Explain", "Why did the selected event happen?", self._explain)
        self._buttons = (
            button("Rename…", "Rename the selected bookmark", self._rename),
            button("Remove", "Remove the selected bookmark", self._remove),
        )
        fill(self.view, self.table, row(self.collisions, STRETCH, self.explain, *self._buttons))
        self.table.row_clicked.connect(self._go)
        self.table.row_activated.connect(lambda _: self._rename() if self._bookmark() else self._explain())
        self.table.row_deleted.connect(lambda _: self._remove())
        self.table.selectionModel().selectionChanged.connect(self._offer)
        self.collisions.toggled.connect(self._catch_up)
        self._inquiry.found.connect(self._catch_up)
        self._inquiry.changed.connect(self._catch_up)

    def refresh(self) -> None:
        debugger, events, all_kinds = self.context.debugger, self._inquiry.events, self.collisions.isChecked()
        own: list[Entry] = [*debugger.bookmarks, *debugger.timeline.branch.edits]
        if (listed := (own, events, len(events), all_kinds)) != self._listed:
            shown = [event for event in events if all_kinds or event.kind != "collision"]
            chosen = self._selected()
            self._listed, self._entries = listed, sorted([*shown, *own], key=_moment)
            self.table.show_rows(_EventRows(self._entries))
            if chosen != self._selected():
                self._select(chosen)
        if (asked := self._inquiry.asked) and asked != self._followed and asked in self._entries:
            self._followed = asked
            self._select(asked)
        self._offer()

    def _select(self, entry: Entry | None) -> None:
        if entry in self._entries:
            self.table.selectRow(self._entries.index(entry))
        else:
            self.table.clearSelection()

    def _catch_up(self) -> None:
        if self.context.ready and self.view.isVisible() and not self.context.playing:
            self.refresh()

    def _offer(self) -> None:
        self.explain.setVisible(self._bookmark() is None)
        self.explain.setEnabled(isinstance(self._selected(), GameEvent))
        for each in self._buttons:
            each.setVisible(self._bookmark() is not None)

    def _selected(self) -> Entry | None:
        place = self.table.selected_row
        return self._entries[place] if place is not None and place < len(self._entries) else None

    def _bookmark(self) -> Bookmark | None:
        return entry if isinstance(entry := self._selected(), Bookmark) else None

    def _go(self, place: int) -> None:
        entry = self._entries[place]
        self.context.seek(entry.frame if isinstance(entry, GameEvent) else entry.position)

    def _explain(self) -> None:
        if isinstance(event := self._selected(), GameEvent):
            self._inquiry.explain(event)

    def _rename(self) -> None:
        if (mark := self._bookmark()) is None:
            return
        name, chosen = QInputDialog.getText(self.view, "Bookmark", "Name", text=mark.name)

        def rename(debugger: Debugger) -> None:
            renamed = mark._replace(name=name.strip())
            debugger.bookmarks[:] = [renamed if each == mark else each for each in debugger.bookmarks]

        if chosen and name.strip():
            self.context.do(rename)

    def _remove(self) -> None:
        if mark := self._bookmark():
            self.context.do(lambda it: it.bookmarks.remove(mark))


class _EventRows(Sequence[tuple[str, str]]):
    """An hour of play has thousands, so each is put into words only when it is painted."""

    def __init__(self, entries: list[Entry]) -> None:
        self._entries = entries

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, place: Any) -> Any:
        entry = self._entries[place]
        if isinstance(entry, GameEvent):
            return f"{entry.frame:,}", f"{_SIGNS[entry.kind]} {entry}"
        return f"{entry.position.frame:,}", f"⚑ {entry.name}" if isinstance(entry, Bookmark) else str(entry)


def _moment(entry: Entry) -> tuple[int, int]:
    return (entry.frame, 0) if isinstance(entry, GameEvent) else entry.position
