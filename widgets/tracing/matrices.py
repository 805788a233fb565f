"""Adjacency matrices side by side: the truth, the method, and how they differ."""

from math import ceil

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.reporting.diagram import Edge, EdgeComparison, ends_of
from widgets.common.painting import CENTRED, RIGHT, draw_text, elided, paint_hint
from widgets.common.theme import small_font, theme, tint
from widgets.tracing.drawing import edge_colour
from widgets.tracing.pointer import Pointer, Shown, Thing

_NAMES, _TITLE, _GAP = 116, 24, 16
_MARKED_FROM = 7
"""Pixels that a square needs for its kind to show in its shape too."""


class Matrices(QWidget):
    """Rows are sources and columns are targets. Causes with no edge are left out."""

    def __init__(self) -> None:
        super().__init__()
        self.shown, self.hint = Shown(), ""
        self.causes: list[int] = []
        self._weights: dict[str, np.ndarray | None] = {}
        self._edges: dict[tuple[int, int], Edge] = {}
        self.pointer = Pointer(self, self._find)
        self.setFont(small_font())
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(380, 240)

    def show_graph(self, shown: Shown, comparison: EdgeComparison | None, hint: str) -> None:
        self.shown, self.hint, self.causes = shown, hint, ends_of(shown.edges)
        self._edges = {(edge.source, edge.target): edge for edge in shown.edges}
        self._weights = {"True": comparison.true} if comparison else {}
        if comparison and comparison.said is not None:
            self._weights |= {"Recovered": comparison.said, "Compared": None}
        self.update()

    def square(self, matrix: int, source: int, target: int) -> QRectF:
        frame = self._frames()[matrix]
        side, row, column = frame.width() / len(self.causes), *map(self.causes.index, (source, target))
        return QRectF(frame.left() + column * side, frame.top() + row * side, side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self.causes:
                return paint_hint(painter, self, self.hint)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, (title, frame) in enumerate(zip(self._weights, self._frames(), strict=True)):
                painter.fillRect(frame, QColor(theme().raised))
                above = QRectF(frame.left(), frame.top() - _TITLE, frame.width(), _TITLE)
                draw_text(painter, above, f"{title}: source ↓, target →", theme().text, CENTRED)
                self._paint_names(painter, frame, rows=place == 0)
                self._paint_squares(painter, frame, self._weights[title])
                if isinstance(lit := self.pointer.lit, Edge) and lit[:2] in self._edges:
                    square, glow = self.square(place, lit.source, lit.target), tint(theme().accent, 0.25)
                    painter.fillRect(QRectF(frame.left(), square.top(), frame.width(), square.height()), glow)
                    painter.fillRect(QRectF(square.left(), frame.top(), square.width(), frame.height()), glow)

    def _frames(self) -> list[QRectF]:
        count = len(self._weights)
        side = min((self.width() - _NAMES) / count - _GAP, self.height() - _NAMES - _TITLE)
        left = (self.width() + _NAMES - count * (side + _GAP)) / 2
        top = (self.height() - side - _NAMES + _TITLE) / 2
        return [QRectF(left + place * (side + _GAP), top, side, side) for place in range(count)]

    def _paint_squares(self, painter: QPainter, frame: QRectF, weights: np.ndarray | None) -> None:
        side, places = frame.width() / len(self.causes), {cause: at for at, cause in enumerate(self.causes)}
        for (source, target), edge in self._edges.items():
            square = QRectF(places[target] * side, places[source] * side, side, side)
            square.translate(frame.topLeft())
            square.adjust(side / 16, side / 16, -side / 16, -side / 16)
            if weights is None:
                _paint_mark(painter, square, edge)
            elif weight := weights[source, target]:
                painter.fillRect(square, tint(theme().text, 0.25 + 0.75 * weight))

    def _paint_names(self, painter: QPainter, frame: QRectF, rows: bool) -> None:
        """Where they do not all fit, every so many."""
        side, metrics = frame.width() / len(self.causes), self.fontMetrics()
        painter.setPen(QColor(theme().muted))
        for at in range(0, len(self.causes), ceil((metrics.height() - 1) / side)):
            name = elided(self, self.shown.names[self.causes[at]], _NAMES - 6, middle=True)
            line = QRectF(-_NAMES, (at + 0.5) * side - 10, _NAMES - 4, 20)
            if rows:
                painter.drawText(line.translated(frame.topLeft()), RIGHT, name)
            painter.save()
            painter.translate(frame.bottomLeft())
            painter.rotate(-90)
            painter.drawText(line, RIGHT, name)
            painter.restore()

    def _find(self, point: QPointF) -> Thing:
        for frame in self._frames() if self.causes else ():
            inside = (point - frame.topLeft()) * (len(self.causes) / frame.width())
            if 0 <= inside.x() < len(self.causes) and 0 <= inside.y() < len(self.causes):
                return self._edges.get((self.causes[int(inside.y())], self.causes[int(inside.x())]))
        return None


def _paint_mark(painter: QPainter, square: QRectF, edge: Edge) -> None:
    """Right is filled, real is round, unfounded is crossed and missed is hollow."""
    kind, colour = edge.kind, edge_colour(edge.kind, theme())
    if kind == "unfounded":  # Some methods name nearly every edge, most of them faintly.
        colour.setAlphaF(0.25 + 0.75 * edge.strength)
    if kind == "right" or square.width() < _MARKED_FROM:
        return painter.fillRect(square, colour)
    inner = square.adjusted(1, 1, -1, -1)
    painter.setPen(QPen(colour, 2))
    if kind == "missed":
        painter.drawRect(inner)
    elif kind == "real":
        painter.drawEllipse(inner)
    else:
        painter.drawLine(inner.topLeft(), inner.bottomRight())
        painter.drawLine(inner.topRight(), inner.bottomLeft())
