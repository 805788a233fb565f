"""A tree of text in which some fields are links."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPaintEvent, QPalette
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from widgets.common.painting import paint_viewport_hint
from widgets.common.parts import ENTER_KEYS, show_clickable
from widgets.common.table import Index
from widgets.common.theme import mono_font, small_font, theme

_LINK = Qt.ItemDataRole.UserRole


class Field(NamedTuple):
    text: str
    link: object = None


class Section(NamedTuple):
    title: str
    rows: Sequence[Sequence[Field]]
    open: bool = True
    more: Sequence["Section"] = ()
    """Sections within it, after its rows."""


class LinkTree(QTreeWidget):
    """A click, or Enter, follows a link or opens a section."""

    followed = Signal(object)

    def __init__(self, headings: Sequence[str]) -> None:
        super().__init__()
        self.hint = ""
        self.sections: Sequence[Section] = ()
        self._links: list[object] = []
        font = mono_font()
        font.setPointSizeF(small_font().pointSizeF())
        self.setFont(font)
        self.setHeaderLabels(list(headings))
        self.setHeaderHidden(True)
        self.header().setStretchLastSection(False)
        self.setIndentation(12)
        self.setFrameShape(QTreeWidget.Shape.NoFrame)
        self.setSelectionBehavior(QTreeWidget.SelectionBehavior.SelectItems)
        self.setMouseTracking(True)
        self.setExpandsOnDoubleClick(False)
        self.setItemDelegate(_LinkColours(self))
        self.clicked.connect(self._follow)
        self.entered.connect(self._point_at)
        self.expanded.connect(lambda _: self._fit_columns())

    def show_sections(self, sections: Sequence[Section], hint: str) -> None:
        self.hint = hint
        self.viewport().update()
        if sections == self.sections:
            return
        self.sections, self._links = sections, []
        self.clear()
        self.setHeaderHidden(not sections)
        for section in sections:
            self._add(self.invisibleRootItem(), section)
        self._fit_columns()

    def _add(self, within: QTreeWidgetItem, section: Section) -> None:
        parent = QTreeWidgetItem(within, [section.title])
        parent.setFirstColumnSpanned(True)
        for fields in section.rows:
            item = QTreeWidgetItem(parent, [field.text for field in fields])
            for column, field in enumerate(fields):
                if field.link is not None:
                    item.setData(column, _LINK, len(self._links))
                    self._links.append(field.link)
        for inner in section.more:
            self._add(parent, inner)
        parent.setExpanded(section.open)

    def _fit_columns(self) -> None:
        """To the rows that are open."""
        for column in range(self.columnCount()):
            self.resizeColumnToContents(column)
            self.setColumnWidth(column, self.columnWidth(column) + 4)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.sections:
            paint_viewport_hint(self, self.hint)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self._follow(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _point_at(self, index: QModelIndex) -> None:
        show_clickable(self.viewport(), index.data(_LINK) is not None)

    def _follow(self, index: QModelIndex) -> None:
        if (place := index.data(_LINK)) is not None:
            self.followed.emit(self._links[place])
        elif self.model().hasChildren(title := index.siblingAtColumn(0)):
            self.setExpanded(title, not self.isExpanded(title))


class _LinkColours(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if not index.parent().isValid():
            option.font.setBold(True)
        else:
            colour = theme().muted if index.data(_LINK) is None else theme().accent
            option.palette.setColor(QPalette.ColorRole.Text, QColor(colour))
