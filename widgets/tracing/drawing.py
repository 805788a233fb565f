"""Nodes and arrows: how they are painted, which of them the pointer is on, and their key."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QPainter,
    QPainterPath,
    QPainterPathStroker,
    QPaintEvent,
    QPen,
    QPolygonF,
    QResizeEvent,
)

from core.reporting.diagram import Edge, EdgeKind
from resources.colours import EDGE_STYLES
from widgets.common.captions import Readout
from widgets.common.painting import CENTRED, RIGHT, draw_text, elided
from widgets.common.theme import Theme, small_font, theme

_HEAD = 8
_REACH = 9


class Node(NamedTuple):
    cause: int
    name: str
    box: QRectF


def edge_colour(kind: str, colours: Theme) -> QColor:
    style = EDGE_STYLES[kind]
    return QColor(style.on_dark if colours.name == "dark" else style.on_light)


def edge_pen(kind: str, colours: Theme, width: float) -> QPen:
    pen = QPen(edge_colour(kind, colours), width, c=Qt.PenCapStyle.FlatCap)
    if dashes := EDGE_STYLES[kind].dashes:
        pen.setDashPattern(list(dashes))
    return pen


def node_box(name: str, widest: float) -> QRectF:
    metrics = QFontMetrics(small_font())
    return QRectF(0, 0, min(metrics.horizontalAdvance(name) + 14, widest), metrics.height() + 3)


@dataclass
class Drawing:
    nodes: list[Node] = field(default_factory=list)
    arrows: dict[Edge, QPainterPath] = field(default_factory=dict)

    def at(self, point: QPointF) -> int | Edge | None:
        """The cause or else the edge at a point; of edges that run together, the nearest."""
        for node in self.nodes:
            if node.box.contains(point):
                return node.cause
        stroker = QPainterPathStroker()
        for width in (_REACH / 3, _REACH):
            stroker.setWidth(width)
            for edge, path in self.arrows.items():
                if stroker.createStroke(path).contains(point):
                    return edge
        return None

    def paint(self, painter: QPainter, colours: Theme, lit: int | Edge | None, focus: int | None) -> None:
        """While a cause or an edge is `lit`, the edges that have nothing to do with it fade."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        bright = [edge for edge in self.arrows if lit in (edge, edge.source, edge.target)]
        for edge, path in self.arrows.items():
            painter.setOpacity(1 if edge in bright or not bright else 0.35)
            pen = edge_pen(edge.kind, colours, 1 + edge.strength + (edge == lit))
            painter.strokePath(path, pen)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(pen.color())
            painter.drawPolygon(_head(path))
        painter.setOpacity(1)
        painter.setFont(small_font())
        marked = (focus, *lit[:2]) if isinstance(lit, Edge) else (focus, lit)
        for cause, name, box in self.nodes:
            painter.setPen(QColor(colours.accent if cause in marked else colours.faint))
            painter.setBrush(QColor(colours.selection if cause == focus else colours.raised))
            painter.drawRoundedRect(box, 4, 4)
            shown = elided(painter, name, box.width() - 6, middle=True)
            draw_text(painter, box, shown, colours.text, CENTRED)


def _head(path: QPainterPath) -> QPolygonF:
    tip = path.currentPosition()
    back = QLineF(tip, path.pointAtPercent(path.percentAtLength(max(path.length() - _HEAD, 0)))).angle()
    return QPolygonF([tip, *(tip + QLineF.fromPolar(_HEAD, back + turn).p2() for turn in (-24, 24))])


_LINE = 26


class EdgeKey(Readout):
    """The kinds of edge with their counts, and the scores. It takes more lines sooner than be cut short."""

    def __init__(self) -> None:
        super().__init__()
        self.key: Mapping[EdgeKind, str] = {}

    def show_key(self, key: Mapping[EdgeKind, str], scores: str) -> None:
        self.key, self.text = key, scores
        self.updateGeometry()
        self.update()

    def boxes(self) -> list[QRectF]:
        """Of each kind, and then of the scores."""
        advance, line = self.fontMetrics().horizontalAdvance, super().sizeHint().height()
        boxes, left, top = list[QRectF](), 2, 0
        for width in [*(_LINE + 6 + advance(text) for text in self.key.values()), advance(self.text)]:
            if boxes and width and left + width + 2 > self.width():
                left, top = 2, top + line
            boxes.append(QRectF(left, top, width + 1, line))
            left += width + 18
        boxes[-1].moveRight(self.width() - 1)
        return boxes

    def sizeHint(self) -> QSize:
        return QSize(40, int(self.boxes()[-1].bottom()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.updateGeometry()

    def paintEvent(self, event: QPaintEvent) -> None:
        *boxes, scores = self.boxes()
        with QPainter(self) as painter:
            for (kind, text), box in zip(self.key.items(), boxes, strict=True):
                painter.setPen(edge_pen(kind, theme(), 2))
                painter.drawLine(QLineF(box.left(), box.center().y(), box.left() + _LINE, box.center().y()))
                draw_text(painter, box.adjusted(_LINE + 6, 0, 0, 0), text, theme().text)
            draw_text(painter, scores, self.text, theme().text, RIGHT)
