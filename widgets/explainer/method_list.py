"""The methods to choose from, in groups, with a line on each."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from core.study.method import Method
from widgets.common.painting import MIDDLE, draw_text, elided
from widgets.common.parts import plain_tip
from widgets.common.table import Index
from widgets.common.theme import bold, small_font, theme

_ID, _SUMMARY = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_GROUPS = {"control": "Controls", "custom": "Your own"}
_ORDER = ("custom", "attribution", "mechanistic", "neuroscience", "control")


class MethodList(QListWidget):
    toggled = Signal(str, bool)

    def __init__(self) -> None:
        super().__init__()
        self.items_by_id: dict[str, QListWidgetItem] = {}
        self._groups: list[tuple[QListWidgetItem, list[QListWidgetItem]]] = []
        self.setAccessibleName("Methods")
        self.setItemDelegate(_TwoLines(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setMinimumHeight(60)
        self.itemChanged.connect(
            lambda it: self.toggled.emit(it.data(_ID), it.checkState() == Qt.CheckState.Checked)
        )

    @property
    def current(self) -> str | None:
        return item.data(_ID) if (item := self.currentItem()) else None

    def show_methods(self, methods: Sequence[Method]) -> None:
        self.clear()
        self.items_by_id, self._groups = {method.id: _item(method) for method in methods}, []
        for tradition in _ORDER:
            if members := [self.items_by_id[each.id] for each in methods if each.tradition == tradition]:
                heading = QListWidgetItem(_GROUPS.get(tradition, tradition).upper())
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setFont(bold(small_font()))
                self._groups.append((heading, members))
                for item in (heading, *members):
                    self.addItem(item)

    def show_chosen(self, chosen: Collection[str]) -> None:
        self.blockSignals(True)
        for id, item in self.items_by_id.items():
            item.setCheckState(Qt.CheckState.Checked if id in chosen else Qt.CheckState.Unchecked)
        self.blockSignals(False)

    def show_matches(self, words: str) -> None:
        for heading, members in self._groups:
            for item in members:
                text = " ".join((heading.text(), item.text(), item.data(_ID), item.data(_SUMMARY))).casefold()
                item.setHidden(not all(word in text for word in words.casefold().split()))
            heading.setHidden(all(item.isHidden() for item in members))


def _item(method: Method) -> QListWidgetItem:
    item = QListWidgetItem(method.title)
    item.setData(_ID, method.id)
    claims = ", ".join(method.claims).replace("_", " ").capitalize()
    item.setData(_SUMMARY, " · ".join(filter(None, (claims, method.summary))))
    item.setCheckState(Qt.CheckState.Unchecked)
    item.setToolTip(plain_tip(f"{method.summary}\n{method.paper}".strip()))
    return item


class _TwoLines(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.displayAlignment = Qt.AlignmentFlag.AlignTop if index.data(_ID) else MIDDLE

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        line = option.fontMetrics.height()
        return QSize(80, 2 * line + 3 if index.data(_ID) else line + 6)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if index.data(_ID):
            area = option.rect.adjusted(23, option.fontMetrics.height(), -2, 0)
            painter.save()
            painter.setFont(small_font())
            draw_text(painter, area, elided(painter, index.data(_SUMMARY), area.width()), theme().muted, 0)
            painter.restore()
