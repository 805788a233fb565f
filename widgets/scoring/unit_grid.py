"""The matrix of unit cartridges by methods, each cell coloured by its grade."""

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from core.reporting.unit_matrix import MARKS, UnitMatrix
from widgets.common.painting import CENTRED, RIGHT, draw_text
from widgets.common.parts import ENTER_KEYS, GAP, plain_tip
from widgets.common.table import Index
from widgets.common.theme import small_font, theme, tint

_ROOT, _ROLE = QModelIndex(), Qt.ItemDataRole
_ACROSS = Qt.Orientation.Horizontal
_MOST_LETTERS = 28
_POINTED_AT = QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus


def grade_colour(grade: str) -> QColor:
    shades = theme()
    colours = {"pass": shades.series[2], "near": shades.changed, "fail": shades.danger, "error": shades.clamp}
    return tint(colours.get(grade, shades.faint), {"n/a": 0, "pass": 0.55, "fail": 0.25}.get(grade, 0.4))


class UnitGrid(QTableView):
    """Its signals carry a method and a unit. Its cells share out the room, as far as they can."""

    cell_pointed = Signal(str, str)
    cell_chosen = Signal(str, str)
    unit_pointed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._model = _GradeModel(self)
        self.setHorizontalHeader(_UprightHeader(_ACROSS, self))
        self.setModel(self._model)
        self.setItemDelegate(_GradeCells(self._model, self))
        self.setFont(small_font())
        self.setMouseTracking(True)
        self.setCornerButtonEnabled(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setAccessibleName("Unit cartridges by methods")
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setFont(small_font())
            header.setMinimumSectionSize(self.fontMetrics().height() + 3)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.clicked.connect(lambda index: self.cell_chosen.emit(*self._model.cell(index)))
        self.verticalHeader().sectionPressed.connect(
            lambda row: self.unit_pointed.emit(self.matrix.units[row].id)
        )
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
            self.horizontalHeader().viewport().update()
            self.viewport().update()
        else:
            model.beginResetModel()
            model.matrix = matrix
            model.endResetModel()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.currentIndex().isValid() and event.key() in ENTER_KEYS:
            self.cell_chosen.emit(*self._model.cell(self.currentIndex()))
        else:
            super().keyPressEvent(event)

    def _point(self, index: QModelIndex) -> None:
        if index.isValid():
            self.cell_pointed.emit(*self._model.cell(index))


class _GradeCells(QStyledItemDelegate):
    """Painted by hand, since the usual way asks the model seven times about each of hundreds of cells."""

    def __init__(self, model: "_GradeModel", view: QTableView) -> None:
        super().__init__(view)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        area, colours = option.rect, theme()
        painter.fillRect(area, colours.panel)  # The view has already shaded what is under the pointer.
        if result := self._model.matrix.result(*self._model.cell(index)):
            painter.fillRect(area, grade_colour(result.grade))
            draw_text(painter, area, MARKS[result.grade], colours.text, CENTRED)
        if option.state & _POINTED_AT:
            painter.setPen(colours.text)
            painter.drawRect(area.adjusted(0, 0, -1, -1))


class _UprightHeader(QHeaderView):
    """Headings that read upwards, so that a column can be narrow. Each has its tally at the top."""

    def sectionSizeFromContents(self, section: int) -> QSize:
        metrics, method = self.fontMetrics(), self.model().headerData(section, _ACROSS)
        return QSize(metrics.height(), metrics.horizontalAdvance(f"{method[:_MOST_LETTERS]} 00/00") + 2 * GAP)

    def paintSection(self, painter: QPainter, area: QRect, section: int) -> None:
        line = QRect(GAP, 0, area.height() - GAP, area.width())
        heading = partial(self.model().headerData, section, _ACROSS)
        painter.save()
        painter.translate(area.bottomLeft())
        painter.rotate(-90)
        draw_text(painter, line, heading()[:_MOST_LETTERS], theme().muted)
        draw_text(painter, line, heading(_ROLE.UserRole), theme().text, RIGHT)
        painter.restore()


class _GradeModel(QAbstractTableModel):
    matrix = UnitMatrix((), (), ())

    def cell(self, index: Index) -> tuple[str, str]:
        return self.matrix.methods[index.column()], self.matrix.units[index.row()].id

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.matrix.units)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.matrix.methods)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        texts: dict[int, str]
        if orientation == _ACROSS:
            method = self.matrix.methods[section]
            texts = {_ROLE.DisplayRole: method, _ROLE.ToolTipRole: plain_tip(method)}
            return self.matrix.tally(method) if role == _ROLE.UserRole else texts.get(role)
        unit = self.matrix.units[section]
        texts = {
            _ROLE.DisplayRole: unit.id,
            _ROLE.ToolTipRole: plain_tip(f"{unit.lesson}\n{unit.formula}".strip()),
        }
        return texts.get(role)

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        result = self.matrix.result(*self.cell(index))
        return MARKS[result.grade] if result and role == _ROLE.DisplayRole else None
