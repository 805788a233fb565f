"""A scrolling view of bytes, and its form in hex, which can be typed over. Only what is seen is painted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from string import hexdigits

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QScrollBar

from widgets.common.painting import CENTRED, draw_text, paint_hint
from widgets.common.theme import mono_font, theme, tint

_KEY = Qt.Key
_TINT_OPACITY = 0.24


@dataclass(frozen=True, eq=False)
class BytePage:
    """What a view shows. Bytes are told by their index in it.

    Attributes:
        addresses: Of each byte.
        tints: For each byte, an index in `colours`; by default 0.
        colours: An empty one tints nothing.
        marked: Whether each byte is marked as changed.
        ringed: The indices of bytes to outline, such as a sprite's.
    """

    data: bytes = b""
    addresses: Sequence[int] = ()
    tints: Sequence[int] = ()
    colours: Sequence[str] = ("",)
    marked: Sequence[bool] = ()
    ringed: frozenset[int] = field(default_factory=frozenset)

    def colour(self, index: int) -> str:
        return self.colours[self.tints[index] if len(self.tints) else 0]

    def is_marked(self, index: int) -> bool:
        return bool(len(self.marked) and self.marked[index])


class ByteView(QAbstractScrollArea):
    """Bytes lie in lines, which are rows or columns, and the view scrolls by lines."""

    edited = Signal(object)
    """New values by index: of one typed byte, or of one stroke."""
    hovered = Signal(int)
    """-1 when the pointer is over no byte."""
    selected = Signal(int)
    menu_requested = Signal(int, QPoint)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.page, self.hint, self.cursor_at = BytePage(), "", -1
        self._pointer = -1
        self.setAccessibleName(name)
        self.setFont(mono_font())
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setMouseTracking(True)

    @property
    def per_line(self) -> int:
        raise NotImplementedError

    @property
    def lines_seen(self) -> int:
        raise NotImplementedError

    @property
    def bar(self) -> QScrollBar:
        raise NotImplementedError

    def byte_rect(self, index: int) -> QRect:
        raise NotImplementedError

    def byte_at(self, point: QPoint) -> int:
        """Or -1."""
        raise NotImplementedError

    def paint_bytes(self, painter: QPainter, seen: range) -> None:
        raise NotImplementedError

    def show_page(self, page: BytePage) -> None:
        self.page, self.cursor_at = page, min(self.cursor_at, len(page.data) - 1)
        self._fit()
        self.viewport().update()

    def show_cursor(self, index: int) -> None:
        """And scroll to it, if it is out of sight."""
        self.cursor_at, first = index, self.bar.value()
        line = index // self.per_line
        if index >= 0 and not first <= line < first + self.lines_seen:
            is_next = first - 1 <= line <= first + self.lines_seen
            lead = (line > first) * (self.lines_seen - 1) if is_next else self.lines_seen // 3
            self.bar.setValue(line - lead)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        first, page = self.bar.value() * self.per_line, self.page
        seen = range(first, min(first + (self.lines_seen + 1) * self.per_line, len(page.data)))
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(theme().panel))
            if not seen:
                painter.setFont(QApplication.font())
                return paint_hint(painter, self.viewport(), self.hint)
            painter.setFont(self.font())
            self.paint_bytes(painter, seen)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        self.show_cursor(self.cursor_at)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self.byte_at(event.position().toPoint())) >= 0:
            self._select(index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self.byte_at(event.position().toPoint()))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(-1)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (index := self.byte_at(event.pos())) >= 0:
            self.menu_requested.emit(index, event.globalPos())

    def _point_at(self, index: int) -> None:
        if index != self._pointer:
            self._pointer = index
            self.hovered.emit(index)

    def _select(self, index: int) -> None:
        self.show_cursor(index := min(max(index, 0), len(self.page.data) - 1))
        self.selected.emit(index)

    def _fit(self) -> None:
        self.bar.setRange(0, max(-(-len(self.page.data) // self.per_line) - self.lines_seen, 0))
        self.bar.setPageStep(self.lines_seen)

    def _or_none(self, index: int) -> int:
        return index if 0 <= index < len(self.page.data) else -1


class HexView(ByteView):
    """Two hex digits replace the byte at the cursor, which then moves on. Escape drops the first."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._digit = ""
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setToolTip("Click a byte, and type two hex digits over it")

    @property
    def per_line(self) -> int:
        room = (self.viewport().width() - self._margin) // (self.fontMetrics().horizontalAdvance("00") + 6)
        return 32 if room >= 40 else 16 if room >= 16 else 8

    @property
    def lines_seen(self) -> int:
        return max(self.viewport().height() // self._pitch - 1, 1)

    @property
    def bar(self) -> QScrollBar:
        return self.verticalScrollBar()

    def byte_rect(self, index: int) -> QRect:
        (line, place), width = divmod(index, self.per_line), self._width
        top = (line - self.bar.value() + 1) * self._pitch
        return QRect(self._margin + place * width, top, width - 1, self._pitch - 1)

    def byte_at(self, point: QPoint) -> int:
        place, line = (point.x() - self._margin) // self._width, point.y() // self._pitch - 1
        inside = 0 <= place < self.per_line and line >= 0
        return self._or_none((self.bar.value() + line) * self.per_line + place) if inside else -1

    def paint_bytes(self, painter: QPainter, seen: range) -> None:
        page, colours, count, pitch = self.page, theme(), self.per_line, self._pitch
        first, width = self.byte_rect(seen.start), self._width
        for place in range(count):
            area = first.translated(place * width, -pitch)
            draw_text(painter, area, f"{place:X}", colours.faint, CENTRED)
        for index in seen:
            line, place = divmod(index - seen.start, count)
            area, value = first.translated(place * width, line * pitch), page.data[index]
            if not place:
                margin = QRect(0, area.top(), self._margin, area.height())
                draw_text(painter, margin, f"${page.addresses[index]:04X}", colours.faint)
            ink, colour = colours.text if value else colours.faint, page.colour(index)
            if page.is_marked(index):
                painter.fillRect(area, QColor(colours.changed))
                ink = colours.on_accent
            elif colour:
                painter.fillRect(area, tint(colour, _TINT_OPACITY))
            typing = self._digit and index == self.cursor_at
            draw_text(painter, area, f"${self._digit}" if typing else f"{value:02X}", ink, CENTRED)
            if index in page.ringed:
                painter.fillRect(area.adjusted(0, area.height() - 2, 1, 0), QColor(colours.text))
            if index == self.cursor_at:
                painter.setPen(QColor(colours.accent))
                painter.drawRects([area.adjusted(-1, -1, 0, 0), area.adjusted(0, 0, -1, -1)])

    def show_cursor(self, index: int) -> None:
        self._digit = ""
        super().show_cursor(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        line, text, at = self.per_line, event.text(), self.cursor_at
        moves: dict[int, int] = {
            _KEY.Key_Left: -1,
            _KEY.Key_Right: 1,
            _KEY.Key_Up: -line,
            _KEY.Key_Down: line,
        }
        moves |= {_KEY.Key_PageUp: -line * self.lines_seen, _KEY.Key_PageDown: line * self.lines_seen}
        if at < 0:
            event.ignore()
        elif event.key() in moves:
            self._select(at + moves[event.key()])
        elif event.key() in (_KEY.Key_Escape, _KEY.Key_Backspace):
            self.show_cursor(at)
        elif len(text) != 1 or text not in hexdigits:
            event.ignore()
        elif self._digit:
            self.edited.emit({at: int(self._digit + text, 16)})
            self._select(at + 1)
        else:
            self._digit = text.upper()
            self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._digit = ""
        self.viewport().update()

    @property
    def _margin(self) -> int:
        return self.fontMetrics().horizontalAdvance("$F000") + 8

    @property
    def _width(self) -> int:
        room = (self.viewport().width() - self._margin) // self.per_line
        return max(min(room, 2 * self._pitch), 1)

    @property
    def _pitch(self) -> int:
        return self.fontMetrics().height() + 3
