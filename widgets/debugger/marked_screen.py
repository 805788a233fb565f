"""The screen within its whole frame, blanking included, with marks where the beam was."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter
from PySide6.QtWidgets import QToolTip

from widgets.common.painting import to_image
from widgets.common.parts import plain_tip, show_clickable
from widgets.common.screen_view import NO_BORDER, Border, ScreenView

_MARK_WIDTH = 3
_REACH = 5
"""How near, in the widget's pixels, the pointer must be to a mark."""
_SHADE = (0, 0, 0, 110)


class MarkedScreen(ScreenView):
    """A click on a mark is not a click on the pixel beneath it."""

    mark_hovered = Signal(int)
    """Its index, or -1."""
    mark_clicked = Signal(int)

    def __init__(self, hint: str = "") -> None:
        super().__init__(hint)
        self._spots, self._hovered = np.empty((0, 2)), -1
        self._marks: QImage | None = None
        self.decorations.append(self._paint_marks)

    def show_marks(self, border: Border, x: np.ndarray, y: np.ndarray, rgb: NDArray[np.uint8]) -> None:
        """Each mark begins at its (x, y), in pixels of the picture, and may lie in the border around it."""
        assert self.image is not None
        self.border, self._spots, self._hovered = border, np.column_stack([x, y]), -1
        height, width = border.top + self.image.height() + border.bottom, border.left + self.image.width()
        layer, inside = np.full((height, width, 4), _SHADE, np.uint8), y + border.top < height
        for step in reversed(range(_MARK_WIDTH)):
            columns = np.minimum(x[inside] + border.left + step, width - 1)
            layer[y[inside] + border.top, columns] = np.insert(rgb[inside], 3, 255, axis=1)
        self._marks = to_image(layer)
        self.update()

    def hide_marks(self) -> None:
        if self._marks is not None:
            self.border, self._spots, self._marks, self._hovered = NO_BORDER, np.empty((0, 2)), None, -1
            self.update()

    def tell(self, text: str) -> None:
        """Say what the mark under the pointer is."""
        if self._hovered >= 0:
            QToolTip.showText(
                self.mapToGlobal(self.mark_centre(self._hovered).toPoint()), plain_tip(text), self
            )

    def mark_centre(self, index: int) -> QPointF:
        x, y = self._spots[index].tolist()
        return self.to_widget(x + _MARK_WIDTH / 2, y + 0.5)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._hover(self._mark_near(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = event.button() == Qt.MouseButton.LeftButton and not self._dragged
        if is_click and (index := self._mark_near(event.position())) >= 0:
            self._pressed_at = None
            self.mark_clicked.emit(index)
        else:
            super().mouseReleaseEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._hover(-1)

    def _hover(self, index: int) -> None:
        if index >= 0 or self._hovered >= 0:
            self._hovered = index
            show_clickable(self, index >= 0)
            if index < 0:
                QToolTip.hideText()
            self.mark_hovered.emit(index)
            self.update()

    def _mark_near(self, point: QPointF) -> int:
        if self.image is None or not len(self._spots):
            return -1
        origin = self.to_widget(0, 0)
        pixel = self.to_widget(1, 1) - origin
        scale, half = np.array([pixel.x(), pixel.y()]), np.array([_MARK_WIDTH / 2, 0.5])
        away = np.abs((self._spots + half) * scale - [point.x() - origin.x(), point.y() - origin.y()])
        nearest = int(np.hypot(*away.T).argmin())
        return nearest if (away[nearest] <= half * scale + _REACH).all() else -1

    def _paint_marks(self, painter: QPainter) -> None:
        if self._marks is None or self.image is None:
            return
        painter.drawImage(self._whole(), self._marks)
        painter.setPen(QColor(255, 255, 255, 70))
        painter.drawRect(self._picture().adjusted(0, 0, -1, -1))
        if self._hovered >= 0:
            x, y = self._spots[self._hovered].tolist()
            painter.setPen(QColor("white"))
            painter.drawRect(QRectF(self._area(x, y, _MARK_WIDTH, 1)).adjusted(-2, -2, 1, 1))
