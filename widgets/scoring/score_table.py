"""A sortable table of scores, in which a cell can be shaded by its value and opened."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QSortFilterProxyModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from widgets.common.parts import ENTER_KEYS, MARGIN, plain_tip
from widgets.common.table import Index
from widgets.common.theme import theme, tint

_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag
_ROOT = QModelIndex()


class Cell(NamedTuple):
    text: str
    value: float | None = None
    """What it is sorted by. A cell without one holds words."""
    shaded: bool = False


def score_cell(score: float | None, shaded: bool = False) -> Cell:
    """An undefined score sorts below all others."""
    return Cell("–", float("-inf")) if score is None else Cell(f"{score:z.3f}", float(score), shaded)


class ScoreTable(QTableView):
    """Rows are counted as they were given, however the table is sorted."""

    cell_selected = Signal(int, int)
    cell_activated = Signal(int, int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._cells, self._sorted = _ScoreModel(self), QSortFilterProxyModel(self)
        self._sorted.setSourceModel(self._cells)
        self._sorted.setSortRole(_Role.UserRole)
        self.setModel(self._sorted)
        self.setItemDelegate(OutlinedCells(self, QStyle.StateFlag.State_Selected, inset=1))
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSortingEnabled(True)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
        self.setCornerButtonEnabled(False)
        self.horizontalHeader().setSortIndicatorClearable(True)
        self.selectionModel().currentChanged.connect(lambda index: self._tell(self.cell_selected, index))
        self.clicked.connect(lambda index: self._tell(self.cell_selected, index))
        self.doubleClicked.connect(lambda index: self._tell(self.cell_activated, index))

    def show_cells(
        self, headings: Sequence[str], rows: Sequence[Sequence[Cell]], titles: Sequence[str] = ()
    ) -> None:
        """The rows' `titles` stay in sight while a wide table scrolls."""
        self._cells.beginResetModel()
        self._cells.headings, self._cells.rows, self._cells.titles = headings, rows, titles
        self._cells.endResetModel()
        self.verticalHeader().setVisible(bool(titles))
        self.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
        self.resizeColumnsToContents()

    def sizeHintForColumn(self, column: int) -> int:
        """From the texts. Asking the model for each cell's looks takes a tenth of a second."""
        texts = {row[column].text for row in self._cells.rows}
        return max(map(self.fontMetrics().horizontalAdvance, texts), default=0) + 3 * MARGIN

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self._tell(self.cell_activated, self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _tell(self, signal: Any, index: QModelIndex) -> None:
        if index.isValid():
            signal.emit(self._sorted.mapToSource(index).row(), index.column())


class OutlinedCells(QStyledItemDelegate):
    """A cell in one of the `marked` states gets an outline, since a fill would pass for a score."""

    def __init__(self, view: QTableView, marked: QStyle.StateFlag, inset: int = 0) -> None:
        super().__init__(view)
        self._marked, self._inset = marked, inset

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        inner = QStyleOptionViewItem(option)
        inner.rect = option.rect.adjusted(self._inset, self._inset, -self._inset, -self._inset)
        inner.state &= ~(self._marked | QStyle.StateFlag.State_MouseOver)
        painter.fillRect(option.rect, theme().panel)  # The view has already shaded what is under the pointer.
        super().paint(painter, inner, index)
        if option.state & self._marked:
            painter.save()
            painter.setPen(theme().text)
            painter.drawRect(option.rect.adjusted(0, 0, -1, -1))
            painter.restore()


class _ScoreModel(QAbstractTableModel):
    headings: Sequence[str] = ()
    titles: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return self.titles[section] if self.titles and role == _Role.DisplayRole else None
        if role == _Role.TextAlignmentRole and self.rows:
            return self.data(self.index(0, section), role)
        return self.headings[section] if role == _Role.DisplayRole else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        text, value, shaded = self.rows[index.row()][index.column()]
        match role:
            case _Role.DisplayRole:
                return text
            case _Role.ToolTipRole:
                return plain_tip(text)
            case _Role.UserRole:
                return text.casefold() if value is None else float(value)
            case _Role.TextAlignmentRole:
                return _Align.AlignVCenter | (_Align.AlignLeft if value is None else _Align.AlignHCenter)
            case _Role.BackgroundRole if shaded and value:
                return tint(theme().accent if value > 0 else theme().danger, 0.6 * min(abs(value), 1))
        return None
