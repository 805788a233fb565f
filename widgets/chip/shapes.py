"""A die's geometry, drawn as numbers, so that lighting it anew is one look-up in a table of colours."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygon, QTransform

from core.chip.netlist import LAYERS, Netlist

_METAL = LAYERS.index("metal")
_SLICE = 700
_GRID = 256
_SMALLEST_OUTLINE = 7
"""In pixels. Where the usual transistor is smaller, outlines would hide the wires, unless they are few."""
_FEW = 200


class DiePart(NamedTuple):
    number: int
    is_transistor: bool = False


class DieShapes:
    """A piece's *code* is its row in a table: 0 for none, then each node's layers, then the transistors."""

    def __init__(self, netlist: Netlist) -> None:
        self.netlist, self.first_transistor = netlist, 1 + netlist.size * len(LAYERS)
        pieces = sorted(netlist.polygons, key=lambda piece: piece.layer)
        self._outlines = [QPolygon([QPoint(x, y) for x, y in piece.points.tolist()]) for piece in pieces]
        self._nodes, self._layers = np.array([piece[:2] for piece in pieces]).T
        self._bounds = np.array([outline.boundingRect().getCoords() for outline in self._outlines])
        self._boxes = netlist.boxes[:, [0, 2, 1, 3]]
        self._usual_side = float(np.median((self._boxes[:, 2:] - self._boxes[:, :2]).max(axis=1)))
        self.whole = _around(np.concatenate([self._bounds, self._boxes]))
        self.pins = {pin: self._pad_of(netlist.names[pin]) for pin in netlist.inputs + netlist.outputs}
        """Where to name each."""

    def area_of(self, part: DiePart) -> QRectF:
        found = self._boxes[[part.number]] if part.is_transistor else self._bounds[self._nodes == part.number]
        return _around(found) if len(found) else self.whole

    def outlines_of(self, node: int) -> list[QPolygon]:
        return [self._outlines[piece] for piece in np.flatnonzero(self._nodes == node)]

    def transistor_at(self, point: QPointF) -> int | None:
        """The smallest, since the box of a winding one may hold others."""
        boxes, at = self._boxes, np.array([point.x(), point.y()])
        holding = np.flatnonzero(((boxes[:, :2] <= at) & (at <= boxes[:, 2:])).all(axis=1))
        sizes = (boxes[holding, 2:] - boxes[holding, :2]).prod(axis=1)
        return int(holding[sizes.argmin()]) if len(holding) else None

    def node_at(self, point: QPointF) -> int | None:
        """The uppermost: metal, then polysilicon, then diffusion."""
        near = np.flatnonzero(_touching(self._bounds, QRectF(point, point)))
        for piece in sorted(near, key=lambda piece: (self._layers[piece] != _METAL, -piece)):
            if self._outlines[piece].containsPoint(point.toPoint(), Qt.FillRule.OddEvenFill):
                return int(self._nodes[piece])
        return None

    def draw_codes(self, size: QSize, to_image: QTransform) -> Iterator[list[NDArray[np.intp]] | None]:
        """Yields None after each slice of the work, and last the codes below the metal and of the metal."""
        seen = to_image.inverted()[0].mapRect(QRectF(QPointF(), size.toSizeF()))
        shown, planes = _touching(self._bounds, seen), []
        codes = (1 + self._nodes * len(LAYERS) + self._layers).tolist()
        for is_metal in False, True:
            image = QImage(size, QImage.Format.Format_RGB32)
            image.fill(0)
            pieces = np.flatnonzero(shown & ((self._layers == _METAL) == is_metal)).tolist()
            for first in range(0, len(pieces), _SLICE):
                with QPainter(image) as painter:
                    painter.setTransform(to_image)
                    painter.setPen(Qt.PenStyle.NoPen)
                    for piece in pieces[first : first + _SLICE]:
                        painter.setBrush(QColor(codes[piece]))
                        painter.drawPolygon(self._outlines[piece])
                yield None
            if is_metal and (
                len(self._boxes) <= _FEW or self._usual_side * to_image.m11() >= _SMALLEST_OUTLINE
            ):
                self._outline_transistors(image, to_image, seen)
            pixels = np.frombuffer(image.constBits(), np.uint32).reshape(size.height(), size.width())
            planes.append((pixels & 0xFFFFFF).astype(np.intp))
        yield planes

    def _pad_of(self, node: int) -> QPoint:
        """Where its metal is widest; of several such places, the nearest to the die's edge."""
        from scipy.ndimage import distance_transform_cdt

        image, whole = QImage(_GRID, _GRID, QImage.Format.Format_Grayscale8), self.whole
        to_image = QTransform().scale(_GRID / whole.width(), _GRID / whole.height())
        image.fill(0)
        with QPainter(image) as painter:
            painter.setTransform(to_image.translate(-whole.x(), -whole.y()))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.white)
            for piece in np.flatnonzero((self._nodes == node) & (self._layers == _METAL)):
                painter.drawPolygon(self._outlines[piece])
        metal = np.frombuffer(image.constBits(), np.uint8).reshape(_GRID, _GRID)
        depth = distance_transform_cdt(np.pad(metal, 1))[1:-1, 1:-1]
        places = np.argwhere(depth == depth.max())[:, ::-1] + 0.5
        place = places[abs(places - _GRID / 2).sum(axis=1).argmax()]
        return to_image.inverted()[0].map(QPointF(*place.tolist())).toPoint()

    def _outline_transistors(self, image: QImage, to_image: QTransform, seen: QRectF) -> None:
        with QPainter(image) as painter:
            painter.setTransform(to_image)
            for number in np.flatnonzero(_touching(self._boxes, seen)).tolist():
                left, low, right, high = self._boxes[number].tolist()
                painter.setPen(QPen(QColor(self.first_transistor + number), 0))
                painter.drawRect(left, low, right - left, high - low)


def _around(boxes: NDArray) -> QRectF:
    return QRectF(QPointF(*boxes[:, :2].min(axis=0).tolist()), QPointF(*boxes[:, 2:].max(axis=0).tolist()))


def _touching(boxes: NDArray, area: QRectF) -> NDArray[np.bool_]:
    reach = (boxes[:, :2] <= (area.right(), area.bottom())) & (boxes[:, 2:] >= (area.left(), area.top()))
    return np.asarray(reach.all(axis=1))
