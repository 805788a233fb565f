"""The matrix of methods by unit cartridges, each cell coloured by its grade."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from core.study.unit_matrix import MARKS, UnitMatrix
from widgets.parts import plain_tip
from widgets.theme import small_font, theme, tint

Index = QModelIndex | QPersistentModelIndex
_ROOT, _ROLE = QModelIndex(), Qt.ItemDataRole


class UnitGrid(QTableView):
    """Its signals carry a method and a unit."""

    cell_pointed = Signal(str, str)
    cell_chosen = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Cells(self))
        self.setFont(small_font())
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setAccessibleName("Methods by unit cartridges")
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.clicked.connect(lambda index: self.cell_chosen.emit(*self._model.cell(index)))
        self.entered.connect(self._point)
        self.selectionModel().currentChanged.connect(self._point)

    @property
    def matrix(self) -> UnitMatrix:
        return self._model.matrix

    def show_matrix(self, matrix: UnitMatrix) -> None:
        """The scroll position and the current cell stay, unless the rows or columns are others."""
        model = self._model
        if (matrix.methods, matrix.units) == (self.matrix.methods, self.matrix.units):
            model.matrix = matrix
            model.headerDataChanged.emit(Qt.Orientation.Vertical, 0, len(matrix.methods) - 1)
            self.viewport().update()
        else:
            model.beginResetModel()
            model.matrix = matrix
            model.endResetModel()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.currentIndex().isValid() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.cell_chosen.emit(*self._model.cell(self.currentIndex()))
        else:
            super().keyPressEvent(event)

    def _point(self, index: QModelIndex) -> None:
        if index.isValid():
            self.cell_pointed.emit(*self._model.cell(index))


class _Cells(QStyledItemDelegate):
    """A cell keeps its grade's colour while it is pointed at or chosen, and gets an outline."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        marks = QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus
        plain = QStyleOptionViewItem(option)
        plain.state &= ~marks
        painter.fillRect(option.rect, theme().panel)  # The view has already shaded what is under the pointer.
        super().paint(painter, plain, index)
        if option.state & marks:
            painter.save()
            painter.setPen(option.palette.text().color())
            painter.drawRect(option.rect.adjusted(0, 0, -1, -1))
            painter.restore()


class _Model(QAbstractTableModel):
    matrix = UnitMatrix((), (), ())

    def cell(self, index: Index) -> tuple[str, str]:
        return self.matrix.methods[index.row()], self.matrix.units[index.column()].id

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.matrix.methods)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.matrix.units)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            unit = self.matrix.units[section]
            texts: dict[int, str] = {
                _ROLE.DisplayRole: unit.id.replace("_", "\n"),
                _ROLE.ToolTipRole: plain_tip(unit.lesson),
            }
            return texts.get(role)
        method = self.matrix.methods[section]
        return f"{method}  {self.matrix.tally(method)}".rstrip() if role == _ROLE.DisplayRole else None

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        result = self.matrix.result(*self.cell(index))
        if result is None:
            return None
        if role == _ROLE.DisplayRole:
            return MARKS[result.grade]
        if role == _ROLE.BackgroundRole:
            shades = theme()
            colours = {"pass": shades.series[2], "near": shades.changed, "fail": shades.danger}
            return None if result.grade == "n/a" else tint(colours.get(result.grade, shades.faint), 0.35)
        return Qt.AlignmentFlag.AlignCenter if role == _ROLE.TextAlignmentRole else None
