"""The objects on an agent's screen, with a method's weight on each beside the truth."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem

from widgets.common.painting import draw_text
from widgets.common.table import Index, Table
from widgets.common.theme import series_colour, theme, tint

_MAP, _TRUTH = 2, 3


class ShareBar(NamedTuple):
    text: str
    share: float = 0.0

    def __str__(self) -> str:
        return self.text


class ObjectRow(NamedTuple):
    name: str
    cell: str
    weight: ShareBar
    truth: ShareBar


class ObjectTable(Table):
    """The selection stays with an object's name while the rows change."""

    def __init__(self) -> None:
        super().__init__({"Object": 21, "Its cell": 13, "Share of the map": 8, "True effect": 8}, "")
        self._bars = _ShareBars(self)
        for column in _MAP, _TRUTH:
            self.setItemDelegateForColumn(column, self._bars)
            self.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)

    def show_objects(self, rows: Sequence[ObjectRow], chosen: str) -> None:
        self.show_rows(rows)
        place = next((place for place, row in enumerate(rows) if row.name == chosen), None)
        if place is None:
            self.clearSelection()
        elif place != self.selected_row:
            self.selectRow(place)


class _ShareBars(QStyledItemDelegate):
    def __init__(self, table: ObjectTable) -> None:
        super().__init__(table)
        self._table = table

    def displayText(self, value: object, locale: object) -> str:
        return ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        bar, area = self._table.rows[index.row()][index.column()], QRectF(option.rect).adjusted(4, 3, -4, -3)
        assert isinstance(bar, ShareBar)
        colour = series_colour(0 if index.column() == _MAP else 2)
        painter.fillRect(area.adjusted(0, 0, area.width() * (bar.share - 1), 0), tint(colour, 0.45))
        draw_text(
            painter,
            QRectF(option.rect).adjusted(7, 0, 0, 0),
            bar.text,
            theme().text if bar.share else theme().muted,
        )
