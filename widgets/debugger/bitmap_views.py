"""Bytes as bitmaps that can be drawn on: a whole bank, or one sprite."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QScrollBar

from widgets.common.painting import draw_text, to_image
from widgets.common.theme import theme
from widgets.debugger.byte_views import ByteView

_LEFT = Qt.MouseButton.LeftButton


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
        if self._stroke and event.key() == Qt.Key.Key_Escape:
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
