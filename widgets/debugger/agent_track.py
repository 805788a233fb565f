"""An agent over time: its value as a line, and below that a strip for each action's probability."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from widgets.common.painting import RIGHT, draw_text, paint_hint, to_image
from widgets.common.theme import series_colour, small_font, theme

_GAP = 6
_HINT = "Choose an agent beside Autoplay, and run. Its value and its actions' probabilities are plotted here."


class AgentTrack(QWidget):
    x_clicked = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.values, self.probabilities = np.zeros(0), np.zeros((0, 0))
        self._names: Sequence[str] = ()
        self._first = self._cursor = 0
        self.setFont(small_font())
        self.setMinimumHeight(60)

    def show_play(
        self, first: int, values: NDArray, probabilities: NDArray, names: Sequence[str], cursor: int
    ) -> None:
        """From frame `first` on: (frames,) and (frames, actions), with NaN where there is nothing to show."""
        self._first, self.values, self.probabilities = first, values, probabilities
        self._names, self._cursor = names, cursor
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not np.isfinite(self.probabilities).any():
                return paint_hint(painter, self, _HINT)
            area, has_value = self._area, np.isfinite(self.values).any()
            split = round(area.top() + area.height() * 0.45 * has_value)
            if has_value:
                self._paint_value(painter, QRectF(area.topLeft(), QPointF(area.right(), split - _GAP)))
            self._paint_actions(painter, QRectF(QPointF(area.left(), split), area.bottomRight()))
            below = QRectF(area.left(), area.bottom(), area.width(), self.height() - area.bottom())
            draw_text(painter, below, f"frame {self._first:,}", theme().muted)
            draw_text(painter, below, f"{self._first + len(self.values):,}", theme().muted, RIGHT)
            x = area.left() + (self._cursor - self._first) / len(self.values) * area.width()
            painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if len(self.values) and event.button() == Qt.MouseButton.LeftButton:
            share = (event.position().x() - self._area.left()) / self._area.width()
            self.x_clicked.emit(self._first + min(max(share, 0), 1) * len(self.values))

    @property
    def _area(self) -> QRectF:
        metrics = self.fontMetrics()
        left = max(map(metrics.horizontalAdvance, ["-00.00", *self._names])) + _GAP
        return QRectF(left, 2, max(self.width() - left - 2, 1), max(self.height() - metrics.height() - 4, 1))

    def _paint_value(self, painter: QPainter, area: QRectF) -> None:
        known = np.isfinite(self.values)
        low, high, line = self.values[known].min(), self.values[known].max(), self.fontMetrics().height()
        for value, top in (high, area.top()), (low, area.bottom() - line):
            draw_text(painter, QRectF(0, top, area.left() - _GAP, line), f"{value:.2f}", theme().muted, RIGHT)
        frames = np.arange(0, len(known), self._stride)
        x = area.left() + (frames + 0.5) / len(known) * area.width()
        y = area.bottom() - (self.values[frames] - low) / ((high - low) or 1) * area.height()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, self.devicePixelRatioF() == 1)
        painter.setPen(QColor(series_colour(1)))
        for run in np.split(np.column_stack([x, y]), np.flatnonzero(np.diff(known[frames])) + 1):
            if np.isfinite(run).all():
                painter.drawPolyline(QPolygonF([QPointF(*point) for point in run.tolist()]))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _paint_actions(self, painter: QPainter, area: QRectF) -> None:
        chances = np.nan_to_num(self.probabilities[:: self._stride].T)
        strips = np.empty((*chances.shape, 4), np.uint8)
        strips[..., :3], strips[..., 3] = list(bytes.fromhex(series_colour(0)[1:])), chances * 255
        painter.fillRect(area, QColor(theme().raised))
        painter.drawImage(area, to_image(strips))
        height, line = area.height() / len(self._names), self.fontMetrics().height()
        for place in range(0, len(self._names), int(0.7 * line / max(height, 1)) + 1):
            beside = QRectF(0, area.top() + (place + 0.5) * height - line / 2, area.left() - _GAP, line)
            draw_text(painter, beside, self._names[place], theme().muted, RIGHT)

    @property
    def _stride(self) -> int:
        return len(self.values) // max(self.width(), 1) + 1
