"""A graph on the game's picture: each cell is tied to its footprint, and arrows run between them."""

from collections.abc import Mapping
from itertools import islice, product

from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from core.reporting.diagram import Edge, ends_of, strongest_paths
from widgets.common.screen_view import ScreenView
from widgets.common.theme import DARK, tint
from widgets.tracing.drawing import Drawing, Node, node_box
from widgets.tracing.pointer import Pointer, Shown

_SPOTS = [
    QLineF.fromPolar(radius, angle).p2()
    for radius, angle in product(range(34, 260, 22), (90, 270, 45, 135, 225, 315, 0, 180, 20, 160, 200, 340))
]
"""Where a name may stand from its anchor, the nearest first."""
_CLEARANCE = QMarginsF(20, 20, 20, 20)
"""Between names, so that an arrow fits."""
_AREA_PER_NODE = 12_000
_TRIED = 30
"""How many of the nearest free places are weighed for a name."""
_WEIGHED = 10
"""The first so many names and arrows are kept from tangling. All of them would take too long."""
_TANGLE = 60
"""How many pixels farther a name would sooner stand than have an arrow cross another, or run under a name."""


class GraphOnFrame(ScreenView):
    def __init__(self) -> None:
        super().__init__()
        self.shown, self.drawing = Shown(), Drawing()
        self.anchors: Mapping[int, tuple[int, int]] = {}
        self.pointer = Pointer(self, lambda point: self.drawing.at(point))
        self.decorations.append(self._paint_graph)
        self._arranged_for: object = None

    def show_graph(self, shown: Shown, anchors: Mapping[int, tuple[int, int]]) -> None:
        """`anchors` has a pixel for each cause that shows on screen."""
        self.shown, self.anchors, self._arranged_for = shown, anchors, None
        self.update()

    def show_pointer(self, x: int, y: int) -> None:
        """Nodes and edges are pointed at here, and not pixels."""

    def _spot(self, cause: int) -> QPointF:
        x, y = self.anchors[cause]
        return self.to_widget(x + 0.5, y + 0.5)

    def _paint_graph(self, painter: QPainter) -> None:
        area = self._picture().intersected(QRectF(self.rect()))
        if self._arranged_for != (self._picture(), area):
            self._arranged_for, self.drawing = (self._picture(), area), self._arrange(area)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(QColor(DARK.muted))
        painter.setPen(QPen(tint(DARK.muted, 0.7), 1))
        for node in self.drawing.nodes:
            painter.drawLine(self._spot(node.cause), node.box.center())
            painter.drawEllipse(self._spot(node.cause), 2, 2)
        self.drawing.paint(painter, DARK, self.pointer.lit, self.shown.focus)

    def _arrange(self, area: QRectF) -> Drawing:
        in_sight = {cause for cause in self.anchors if area.contains(self._spot(cause))}
        most = max(area.width() * area.height() / _AREA_PER_NODE, 2)
        visible = [edge for edge in self.shown.edges if in_sight.issuperset(edge[:2])]
        edges: list[Edge] = []
        for edge in strongest_paths(visible, self.shown.limit):
            edges += [edge] if len(ends_of([*edges, edge])) <= most else []
        nodes: dict[int, Node] = {}
        for cause in dict.fromkeys(end for edge in edges for end in edge[:2]):
            if box := self._place(cause, edges, nodes, area):
                nodes[cause] = Node(cause, self.shown.names[cause], box)
        placed = [edge for edge in edges if edge.source in nodes and edge.target in nodes]
        arrows = {it: _arc(nodes[it.source].box, nodes[it.target].box) for it in placed}
        return Drawing([nodes[cause] for cause in ends_of(placed)], arrows)

    def _place(self, cause: int, edges: list[Edge], nodes: dict[int, Node], area: QRectF) -> QRectF | None:
        """The free place for a name that is nearest to its anchor, and tangles its arrows least."""
        taken = [QRectF(spot, spot) + _CLEARANCE / 2 for spot in map(self._spot, ends_of(edges))]
        taken += [node.box + _CLEARANCE for node in nodes.values()]
        anchor, size = self._spot(cause), node_box(self.shown.names[cause], 130)
        places = (_centred(size, anchor + spot) for spot in _SPOTS)
        free = (it for it in places if area.contains(it) and not any(map(it.intersects, taken)))
        centres = {end: complex(*node.box.center().toTuple()) for end, node in nodes.items()}
        drawn = [(centres[i], centres[j]) for i, j, *_ in edges if i in centres and j in centres]
        partners = [centres[end] for edge in edges if cause in edge[:2] for end in edge[:2] if end in centres]

        def cost(box: QRectF) -> float:
            at = complex(*box.center().toTuple())
            tangles = sum(_passes(line, at) for line in drawn)
            for partner in partners[:3]:
                tangles += sum(_cross((at, partner), line) for line in drawn[:_WEIGHED])
                tangles += sum(_passes((at, partner), other) for other in centres.values())
            return QLineF(anchor, box.center()).length() + _TANGLE * tangles

        return min(islice(free, _TRIED if len(nodes) < _WEIGHED else 1), key=cost, default=None)


_Line = tuple[complex, complex]


def _along(line: _Line, point: complex) -> complex:
    """The point, where the line runs from 0 to 1."""
    return (point - line[0]) / (line[1] - line[0])


def _cross(one: _Line, other: _Line) -> bool:
    return all(_along(a, b[0]).imag * _along(a, b[1]).imag < -1e-9 for a, b in ((one, other), (other, one)))


def _passes(line: _Line, name: complex) -> bool:
    """Whether a line runs under a name that is not at its end."""
    place = _along(line, name)
    return 0.01 < place.real < 0.99 and abs(place.imag * abs(line[1] - line[0])) < 28


def _centred(box: QRectF, centre: QPointF) -> QRectF:
    return box.translated(centre - box.center())


def _arc(source: QRectF, target: QRectF) -> QPainterPath:
    """Bent to one side, so that the two directions between a pair stay apart."""
    chord = target.center() - source.center()
    bend = source.center() + chord / 2 + QPointF(-chord.y(), chord.x()) * 0.18
    path = QPainterPath(_rim(source, bend))
    path.quadTo(bend, _rim(target, bend))
    return path


def _rim(box: QRectF, towards: QPointF) -> QPointF:
    way = towards - box.center()
    return box.center() + way / max(abs(way.x()) / (box.width() / 2), abs(way.y()) / (box.height() / 2), 1)
