"""A read-only table of text that says what to do while it is empty."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QTableView

from widgets.common.painting import paint_viewport_hint
from widgets.common.parts import ENTER_KEYS, plain_tip
from widgets.common.theme import mono_font

Index = QModelIndex | QPersistentModelIndex
Rows = Sequence[Sequence[object]]
_ROOT = QModelIndex()
_DISPLAY, _TIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole


class Table(QTableView):
    """`columns` gives each heading its width in characters; the last column takes what is left."""

    row_clicked = Signal(int)
    row_activated = Signal(int)
    row_deleted = Signal(int)

    def __init__(self, columns: dict[str, int], hint: str) -> None:
        super().__init__()
        self._hint = hint
        self._model = _TextModel(list(columns), self)
        self.setModel(self._model)
        self.setFont(mono_font())
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setMinimumHeight(50)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.hide()
        for place, characters in enumerate(columns.values()):
            self.setColumnWidth(place, self.fontMetrics().horizontalAdvance("0" * characters) + 12)
        self.clicked.connect(lambda index: self.row_clicked.emit(index.row()))
        self.doubleClicked.connect(lambda index: self.row_activated.emit(index.row()))

    @property
    def hint(self) -> str:
        """What is shown while there are no rows."""
        return self._hint

    @hint.setter
    def hint(self, hint: str) -> None:
        if hint != self._hint:
            self._hint = hint
            self.viewport().update()

    @property
    def rows(self) -> Rows:
        return self._model.rows

    @property
    def selected_row(self) -> int | None:
        return next((index.row() for index in self.selectionModel().selectedRows()), None)

    def show_rows(self, rows: Rows) -> None:
        """Rows are read only as they are painted. The scroll position stays."""
        if rows != self.rows:
            self._model.replace(rows)
            self.horizontalHeader().setVisible(len(rows) > 0)
            self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not len(self.rows):
            paint_viewport_hint(self, self.hint)

    def resizeEvent(self, event: QResizeEvent) -> None:
        bar = self.verticalScrollBar()
        at_end = 0 < bar.maximum() == bar.value()
        super().resizeEvent(event)
        if at_end:
            self.scrollToBottom()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.selected_row is not None and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.row_deleted.emit(self.selected_row)
        elif self.selected_row is not None and event.key() in ENTER_KEYS:
            self.row_activated.emit(self.selected_row)
        else:
            super().keyPressEvent(event)


class _TextModel(QAbstractTableModel):
    def __init__(self, headings: list[str], parent: Table) -> None:
        super().__init__(parent)
        self._headings = headings
        self.rows: Rows = []

    def replace(self, rows: Rows) -> None:
        before, after = len(self.rows), len(rows)
        if after > before:
            self.beginInsertRows(_ROOT, before, after - 1)
        elif after < before:
            self.beginRemoveRows(_ROOT, after, before - 1)
        self.rows = rows
        if after > before:
            self.endInsertRows()
        elif after < before:
            self.endRemoveRows()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        wanted = role == _DISPLAY and orientation == Qt.Orientation.Horizontal
        return self._headings[section] if wanted else None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TIP):
            return None
        text = str(self.rows[index.row()][index.column()])
        return text if role == _DISPLAY else plain_tip(text)
