"""A graph as columns of named nodes, with time running from left to right."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.reporting.diagram import Edge, lay_out
from widgets.common.painting import CENTRED, MIDDLE, RIGHT, draw_text, paint_hint
from widgets.common.parts import counted
from widgets.common.theme import small_font, theme
from widgets.tracing.drawing import Drawing, Node, node_box
from widgets.tracing.pointer import Pointer, Shown

_CAPTION = 22
_LOOSEST = 56


class Diagram(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shown, self.drawing, self.hint, self._lag = Shown(), Drawing(), "", 1
        self.pointer = Pointer(self, lambda point: self.drawing.at(point))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(240, 160)

    def show_graph(self, shown: Shown, lag: int, hint: str) -> None:
        self.shown, self._lag, self.hint = shown, lag, hint
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self.drawing.arrows:
                return paint_hint(painter, self, self.hint)
            self.drawing.paint(painter, theme(), self.pointer.lit, self.shown.focus)
            above = max(min(node.box.top() for node in self.drawing.nodes) - 1.5 * _CAPTION, 0)
            top, later = QRectF(2, above, self.width() - 4, _CAPTION), f"{counted(self._lag, 'frame')} later"
            left, right = ("Now", later) if self.shown.focus is None else ("Its sources", "Its targets")
            count = f"{len(self.drawing.arrows)} of {counted(len(self.shown.edges), 'edge')}"
            for text, side in ((left, MIDDLE), (count, CENTRED), (right, RIGHT)):
                draw_text(painter, top, text, theme().muted, side, small_font())

    def _fitting(self, rows: int) -> list[Edge]:
        """The strongest edges whose names have room."""
        edges: list[Edge] = []
        sources: set[int] = set()
        targets: set[int] = set()
        for edge in self.shown.edges:
            if len(edges) == self.shown.limit:
                break
            more = sources | {edge.source}, targets | {edge.target}
            if max(map(len, more)) <= rows:
                (sources, targets), edges = more, [*edges, edge]
        return edges

    def _arrange(self) -> None:
        names, room, height = self.shown.names, self.height() - _CAPTION - 2, node_box("", 0).height()
        edges = self._fitting(int(room // (height + 2)))
        columns, spans = lay_out(edges, self.shown.focus)
        nodes = {}
        for place, column in enumerate(columns):
            widest = self.width() / (len(columns) + 1.3)
            width = max((node_box(names[cause], widest).width() for cause in column), default=0)
            left = 2 + (self.width() - 4 - width) * place / (len(columns) - 1)
            pitch = min(room / max(len(column), 1), _LOOSEST)
            for row, cause in enumerate(column):
                middle = _CAPTION + room / 2 + pitch * (row - (len(column) - 1) / 2)
                box = QRectF(left, middle - height / 2, width, height)
                nodes[place, cause] = Node(cause, names[cause], box)
        arrows = {
            edge: _curve(nodes[start, edge.source].box, nodes[end, edge.target].box)
            for edge, (start, end) in zip(edges, spans, strict=True)
        }
        self.drawing = Drawing(list(nodes.values()), arrows)
        self.update()


def _curve(source: QRectF, target: QRectF) -> QPainterPath:
    start, end = QPointF(source.right(), source.center().y()), QPointF(target.left(), target.center().y())
    path, pull = QPainterPath(start), QPointF((end.x() - start.x()) / 2, 0)
    path.cubicTo(start + pull, end - pull, end)
    return path
