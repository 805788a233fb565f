"""Bytes in hex that can be typed over, and as bitmaps that can be drawn on. Only what is seen is painted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from string import hexdigits

import numpy as np
from numpy.typing import NDArray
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
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QScrollBar

from widgets.common.painting import CENTRED, draw_text, paint_hint, to_image
from widgets.common.theme import mono_font, theme, tint

_LEFT, _KEY = Qt.MouseButton.LeftButton, Qt.Key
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


class BitmapView(ByteView):
    """A byte to a row of 8 pixels, in columns. A stroke gives every pixel the opposite of its first.

    Attributes:
        mirrored: Whether bit 0 is on the left.
        upwards: Whether a column's first byte is at its foot, as most games store their sprites.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.mirrored = self.upwards = False
        self._stroke: dict[int, int] = {}
        self._ink, self._pen = False, QPoint()
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)

    @property
    def pixel(self) -> tuple[int, int]:
        """Its width and height."""
        return 7, 5

    @property
    def per_line(self) -> int:
        return max((self.viewport().height() - self._top) // self.pixel[1] // 8 * 8, 8)

    @property
    def lines_seen(self) -> int:
        return max(self.viewport().width() // self._pitch, 1)

    @property
    def bar(self) -> QScrollBar:
        return self.horizontalScrollBar()

    def byte_rect(self, index: int) -> QRect:
        (line, place), (width, height) = divmod(index, self.per_line), self.pixel
        left = self._left + (line - self.bar.value()) * self._pitch
        return QRect(left, self._top + self._turned(place) * height, 8 * width, height)

    def pixel_rect(self, index: int, column: int) -> QRect:
        area, width = self.byte_rect(index), self.pixel[0]
        return QRect(area.left() + column * width, area.top(), width, area.height())

    def byte_at(self, point: QPoint) -> int:
        (line, within), (width, height) = divmod(point.x() - self._left, self._pitch), self.pixel
        place = (point.y() - self._top) // height
        inside = line >= 0 and within < 8 * width and 0 <= place < self.per_line
        return (
            self._or_none((self.bar.value() + line) * self.per_line + self._turned(place)) if inside else -1
        )

    def paint_bytes(self, painter: QPainter, seen: range) -> None:
        page, count = self.page, self.per_line
        for first in seen[::count]:
            column = range(first, min(first + count, seen.stop))
            area = self.byte_rect(first).united(self.byte_rect(column[-1]))
            painter.drawImage(area, to_image(self._pixels(column)[:: -1 if self.upwards else 1]))
            self.paint_captions(painter, column, area)
            for index in column:
                if page.is_marked(index):
                    self._paint_edge(painter, index, theme().changed, 8 * self.pixel[0] + 1)
                if index in page.ringed or index == self.cursor_at:
                    self._paint_edge(painter, index, theme().accent, -4)

    def paint_captions(self, painter: QPainter, column: range, area: QRect) -> None:
        title = f"${self.page.addresses[column[-1] if self.upwards else column[0]]:04X}"
        draw_text(painter, QRect(area.left(), 0, self._pitch, self._top), title, theme().faint)

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.bar, event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        point = event.position().toPoint()
        if event.button() == _LEFT and (index := self.byte_at(point)) >= 0:
            self._ink, self._pen = not self.page.data[index] & self._bit_at(point), point
            self._stroke = {index: self.page.data[index]}
            self._draw_to(point)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self._stroke:
            self._draw_to(event.position().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._stroke and event.button() == _LEFT:
            self._draw_to(event.position().toPoint())
            stroke, self._stroke = self._stroke, {}
            self.edited.emit({index: it for index, it in stroke.items() if index < len(self.page.data)})
            self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._stroke and event.key() == _KEY.Key_Escape:
            self._stroke = {}
            self.viewport().update()
        else:
            super().keyPressEvent(event)

    def _draw_to(self, end: QPoint) -> None:
        """A quick mouse skips pixels, so the line to it is followed. A stroke stays in its column."""
        start, self._pen = self._pen, end
        steps, line = (end - start).manhattanLength() // 2 + 1, next(iter(self._stroke)) // self.per_line
        for point in (start + (end - start) * (step / steps) for step in range(steps + 1)):
            if (index := self.byte_at(point)) // self.per_line == line:
                value, bit = self._stroke.get(index, self.page.data[index]), self._bit_at(point)
                self._stroke[index] = value | bit if self._ink else value & ~bit
        self.viewport().update()

    def _bit_at(self, point: QPoint) -> int:
        column = (point.x() - self._left) % self._pitch // self.pixel[0]
        return 1 << column if self.mirrored else 0x80 >> column

    def _turned(self, place: int) -> int:
        return self.per_line - 1 - place if self.upwards else place

    def _pixels(self, column: range) -> NDArray[np.uint8]:
        """RGB (rows, 8, 3). A byte's tint colours both its ink and, faintly, its paper."""
        values = np.array([[self._stroke.get(index, self.page.data[index])] for index in column], np.uint8)
        lit = np.unpackbits(values, axis=1)[:, :: -1 if self.mirrored else 1, None]
        rgb = {each: _rgb(each or theme().muted) for each in self.page.colours}
        inks, share = np.array([rgb[self.page.colour(index)] for index in column])[:, None], 0.13 + 0.87 * lit
        return np.asarray(inks * share + _rgb(theme().panel) * (1 - share), np.uint8)

    def _paint_edge(self, painter: QPainter, index: int, colour: str, offset: int) -> None:
        area = self.byte_rect(index)
        painter.fillRect(area.left() + offset, area.top(), 3, area.height(), QColor(colour))

    @property
    def _left(self) -> int:
        return 5

    @property
    def _top(self) -> int:
        return self.fontMetrics().height() + 2

    @property
    def _pitch(self) -> int:
        return 8 * self.pixel[0] + 12


class SpriteEditor(BitmapView):
    """One sprite, as large as fits, with each row's address and byte beside it. A tall one takes columns."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.aspect = 1.0
        """A pixel's width over its height on the screen."""

    @property
    def pixel(self) -> tuple[int, int]:
        height = min(max(self.viewport().height() // max(len(self.page.data), 1), 9), 28)
        return max(
            min(round(height * self.aspect), 40, (self.viewport().width() - self._note) // 8), 9
        ), height

    @property
    def per_line(self) -> int:
        return max(self.viewport().height() // self.pixel[1], 1)

    def paint_captions(self, painter: QPainter, column: range, area: QRect) -> None:
        (width, height), font = self.pixel, self.font()
        for place in range(1, 8):
            painter.fillRect(area.left() + place * width, area.top(), 1, area.height(), QColor(theme().panel))
        font.setPixelSize(min(height, self.fontInfo().pixelSize()))
        for index in column:
            row = self.byte_rect(index)
            painter.fillRect(row.left(), row.top(), row.width(), 1, QColor(theme().panel))
            words = f"${self.page.addresses[index]:04X} {self._stroke.get(index, self.page.data[index]):02X}"
            beside = QRect(row.right() + 10, row.top() - 2, self._note, height + 4)
            draw_text(painter, beside, words, theme().muted, font=font)

    @property
    def _note(self) -> int:
        return self.fontMetrics().horizontalAdvance("$F000 00") + 24

    @property
    def _left(self) -> int:
        columns = -(-len(self.page.data) // self.per_line)
        return max((self.viewport().width() - columns * self._pitch) // 2, 5)

    @property
    def _top(self) -> int:
        return 0

    @property
    def _pitch(self) -> int:
        return 8 * self.pixel[0] + self._note


def _rgb(colour: str) -> NDArray[np.float64]:
    return np.array(list(bytes.fromhex(colour[1:])), float)
