"""A die, lit by its nodes' levels or by weights, that can be zoomed and pointed at."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QRegion,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from core.chip.netlist import LAYERS
from widgets.chip.shapes import DiePart, DieShapes
from widgets.common.painting import CENTRED, draw_text
from widgets.common.theme import small_font, theme, tint

MOST_ZOOM, _FOUND_ZOOM = 64.0, 12.0
_ZOOM_STEP, _PAN_STEP, _MARGIN = 1.4, 60, 0.98
_LOW = np.array([0.05, 0.2, 0.2, 0.16, 0.16, 0.2])
_HIGH = np.array([0.36, 1, 1, 1, 1, 1])
"""Opacities, by layer. Metal lies over the rest, which must show through it."""
_UNMARKED = np.array([0.05, 0.14, 0.14, 0.14, 0.14, 0.14])
_STRONG, _MOST_THICKENED = 0.4, 150
_PANS = {Qt.Key.Key_Left: (1, 0), Qt.Key.Key_Right: (-1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
_ZOOMS = {Qt.Key.Key_Plus: _ZOOM_STEP, Qt.Key.Key_Equal: _ZOOM_STEP, Qt.Key.Key_Minus: 1 / _ZOOM_STEP}

DieMark = tuple[NDArray[np.floating], str]
"""Weights from 0 to 1, (nodes,), and their colour."""


class DieView(QWidget):
    """The wheel, + and - zoom; a drag or the arrows pan.

    One that is `for_maps` names no pins, and its transistors cannot be pointed at.
    """

    hovered = Signal(object)
    """A `DiePart`, or None."""
    clicked = Signal(object)
    view_changed = Signal(float, QPointF)

    def __init__(self, for_maps: bool = False) -> None:
        super().__init__()
        self._for_maps = for_maps
        self.shapes: DieShapes | None = None
        self.zoom, self._centre = 1.0, QPointF()
        self.lesions: Mapping[int, str] = {}
        self.selected: DiePart | None = None
        self.marks: Sequence[DieMark] | None = None
        self._lit: tuple[NDArray[np.bool_], NDArray[np.bool_]] | None = None
        self._pointed: DiePart | None = None
        self._planes: list[NDArray[np.intp]] = []
        self._planes_cover = QRectF()
        """The part of the die that they show. While new ones are drawn, they are stretched to fit."""
        self._wanted: tuple[QRectF, QTransform] | None = None
        self._drawing: tuple[Iterator[list[NDArray[np.intp]] | None], QRectF] | None = None
        self._idle = QTimer(self, interval=0)
        self._idle.timeout.connect(self._draw_a_slice)
        self._pressed_at: QPointF | None = None
        self._dragged = False
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("The die")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(80, 80)

    @property
    def is_sharp(self) -> bool:
        """Whether the geometry has been drawn for the present view."""
        return self.shapes is not None and self._drawing is None and self._wanted == self._view(self.shapes)

    def show_shapes(self, shapes: DieShapes | None) -> None:
        if shapes is not self.shapes:
            self.shapes, self._planes = shapes, []
            self._wanted = self._drawing = self._lit = self.marks = self._pointed = self.selected = None
            self.show_view(1, QPointF())

    def show_levels(self, nodes: NDArray[np.bool_], conducting: NDArray[np.bool_]) -> None:
        self._lit, self.marks = (nodes, conducting), None
        self.update()

    def show_marks(self, marks: Sequence[DieMark]) -> None:
        self.marks = marks
        self.update()

    def show_view(self, zoom: float, centre: QPointF) -> None:
        """A zoom of 1 fits the die. The centre is in the die's units."""
        self.zoom = min(max(zoom, 1.0), MOST_ZOOM)
        if self.shapes:
            whole, scale = self.shapes.whole, self._scale()
            reach = (QSizeF(whole.size() - self.size().toSizeF() / scale) / 2).expandedTo(QSizeF(0, 0))
            away = centre - whole.center()
            self._centre = whole.center() + QPointF(
                min(max(away.x(), -reach.width()), reach.width()),
                min(max(away.y(), -reach.height()), reach.height()),
            )
        self.update()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        if self.shapes:
            zoom = min(max(self.zoom * factor, 1.0), MOST_ZOOM)
            fixed = self._centre if about is None else self._to_die(about)
            self._move_view(zoom, fixed + (self._centre - fixed) * (self.zoom / zoom))

    def bring_into_view(self, part: DiePart) -> None:
        if self.shapes:
            area, fit = self.shapes.area_of(part), self._scale() / self.zoom
            room = min(self.width() / max(area.width(), 1), self.height() / max(area.height(), 1))
            self._move_view(
                min(room / fit / (12 if part.is_transistor or self.zoom > 3 else 1.5), _FOUND_ZOOM),
                area.center(),
            )

    def to_widget(self) -> QTransform:
        """From the die's units, in which y points up."""
        moved = QTransform().translate(self.width() / 2, self.height() / 2)
        return moved.scale(self._scale(), -self._scale()).translate(-self._centre.x(), -self._centre.y())

    def part_at(self, position: QPointF) -> DiePart | None:
        if self.shapes is None:
            return None
        point = self._to_die(position)
        if not self._for_maps and (transistor := self.shapes.transistor_at(point)) is not None:
            return DiePart(transistor, True)
        return None if (node := self.shapes.node_at(point)) is None else DiePart(node)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme().panel))
            if self.shapes is None:
                return
            self._keep_planes_sharp(self.shapes)
            table, target = self._colours(self.shapes), self.to_widget().mapRect(self._planes_cover)
            for codes in self._planes:
                pixels, (height, width) = table.take(codes, mode="clip"), codes.shape
                image = QImage(pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
                painter.drawImage(_snapped(target, self.devicePixelRatioF()), image)
            self._thicken_marks(painter, self.shapes)
            if not self._for_maps:
                self._name_pins(painter, self.shapes)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for part, colour in (self._pointed, theme().accent), (self.selected, theme().text):
                if part:
                    self._outline(painter, self.shapes, part, colour)
            self._ring_lesions(painter, self.shapes)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(_ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (key := Qt.Key(event.key())) in _ZOOMS:
            self.zoom_by(_ZOOMS[key])
        elif key in _PANS and self.shapes:
            self._pan(QPointF(*_PANS[key]) * _PAN_STEP)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, self._dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None or self.shapes is None:
            return self._point_at(self.part_at(event.position()))
        moved = event.position() - self._pressed_at
        if self._dragged or moved.manhattanLength() >= QApplication.startDragDistance():
            self._pressed_at, self._dragged = event.position(), True
            self._pan(moved)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = self._pressed_at is not None and not self._dragged
        self._pressed_at = None
        if (
            is_click
            and event.button() == Qt.MouseButton.LeftButton
            and (part := self.part_at(event.position()))
        ):
            self.clicked.emit(part)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def _point_at(self, part: DiePart | None) -> None:
        if part != self._pointed:
            self._pointed = part
            self.hovered.emit(part)
            self.update()

    def _scale(self) -> float:
        assert self.shapes is not None
        whole = self.shapes.whole
        return self.zoom * _MARGIN * min(self.width() / whole.width(), self.height() / whole.height())

    def _to_die(self, position: QPointF) -> QPointF:
        point: QPointF = self.to_widget().inverted()[0].map(position)
        return point

    def _pan(self, by: QPointF) -> None:
        self._move_view(self.zoom, self._to_die(QRectF(self.rect()).center() - by))

    def _move_view(self, zoom: float, centre: QPointF) -> None:
        self.show_view(zoom, centre)
        self.view_changed.emit(self.zoom, self._centre)

    def _view(self, shapes: DieShapes) -> tuple[QRectF, QTransform]:
        """The part of the widget that the die covers, and `to_widget`."""
        to_widget = self.to_widget()
        return _snapped(
            to_widget.mapRect(shapes.whole) & QRectF(self.rect()), self.devicePixelRatioF()
        ), to_widget

    def _keep_planes_sharp(self, shapes: DieShapes) -> None:
        """One drawing is finished before the next begins, so that a long drag does not starve them all."""
        (area, to_widget), ratio = self._view(shapes), self.devicePixelRatioF()
        if self._drawing is None and (area, to_widget) != self._wanted and not area.isEmpty():
            self._wanted = area, to_widget
            to_image = to_widget * QTransform().scale(ratio, ratio).translate(-area.x(), -area.y())
            slices = shapes.draw_codes((area.size() * ratio).toSize(), to_image)
            self._drawing = slices, to_widget.inverted()[0].mapRect(area)
            self._idle.start()

    def _draw_a_slice(self) -> None:
        if self._drawing is None:
            self._idle.stop()
        elif planes := next(self._drawing[0]):
            self._planes, self._planes_cover, self._drawing = planes, self._drawing[1], None
            self.update()

    def _colours(self, shapes: DieShapes) -> NDArray[np.uint32]:
        """By code, as premultiplied ARGB."""
        colours, netlist = theme(), shapes.netlist
        table = np.zeros(shapes.first_transistor + len(netlist.gates), np.uint32)
        nodes = table[1 : shapes.first_transistor].reshape(netlist.size, len(LAYERS))
        table[shapes.first_transistor :] = _argb([colours.faint], 0.6)
        if self.marks is not None:
            nodes[:] = _argb([colours.muted], _UNMARKED)
            for weights, colour in self.marks:
                marked = weights > 0
                nodes[marked] = _argb([colour], (0.15 + 0.85 * weights[marked, None]) * np.sqrt(_HIGH))
            return table
        hues = list(_hues().values())
        nodes[:] = _argb(hues, _LOW)
        if self._lit:
            high, conducting = self._lit
            nodes[high] = _argb(hues, _HIGH)
            nodes[list(netlist.rails)] = _argb(hues, _LOW)
            table[shapes.first_transistor :][conducting] = _argb([colours.text], 1.0)
        return table

    def _outline(self, painter: QPainter, shapes: DieShapes, part: DiePart, colour: str) -> None:
        painter.setPen(QPen(QColor(colour), 2 if part.is_transistor else 1))
        if part.is_transistor:
            painter.drawRect(self.to_widget().mapRect(shapes.area_of(part)).adjusted(-2, -2, 2, 2))
        elif part.number not in shapes.netlist.rails:
            for outline in shapes.outlines_of(part.number):
                painter.drawPolygon(self.to_widget().map(outline))

    def _thicken_marks(self, painter: QPainter, shapes: DieShapes) -> None:
        """A wire that is thinner than a pixel would break up. Many marks show well enough without this."""
        to_widget = self.to_widget()
        for weights, colour in self.marks or ():
            if len(strong := np.flatnonzero(weights >= _STRONG)) <= _MOST_THICKENED:
                for node in strong.tolist():
                    painter.setPen(tint(colour, float(weights[node]) ** 2))
                    for outline in shapes.outlines_of(node):
                        painter.drawPolygon(to_widget.map(outline))

    def _name_pins(self, painter: QPainter, shapes: DieShapes) -> None:
        """A name that would cover another is left out, until the view is closer."""
        painter.setFont(small_font())
        to_widget, view, taken = self.to_widget(), self.rect(), QRegion()
        for name, end in shapes.pins.items():
            area = painter.fontMetrics().tightBoundingRect(name).adjusted(-2, -2, 3, 2)
            area.moveCenter(at := to_widget.map(end))
            area.moveLeft(min(max(area.left(), 0), view.width() - area.width()))
            area.moveTop(min(max(area.top(), 0), view.height() - area.height()))
            if view.contains(at) and not taken.intersects(area):
                taken += area
                painter.fillRect(area, tint(theme().panel, 0.8))
                draw_text(painter, area, name, theme().text, CENTRED | Qt.TextFlag.TextDontClip)

    def _ring_lesions(self, painter: QPainter, shapes: DieShapes) -> None:
        """With a cross if it is stuck off, and a bar if on."""
        for transistor, stuck in self.lesions.items():
            at = self.to_widget().map(shapes.area_of(DiePart(transistor, True)).center())
            painter.setPen(QPen(QColor(theme().danger), 2))
            painter.setBrush(QColor(theme().panel))
            painter.drawEllipse(at, 7, 7)
            for arm in (QPointF(3, 3), QPointF(3, -3)) if stuck == "off" else (QPointF(6, 0),):
                painter.drawLine(at - arm, at + arm)


def layer_key() -> dict[str, str]:
    """What the colours of a lit die mean."""
    hues = _hues()
    key = {
        "metal": hues["metal"],
        "diffusion": hues["switched diffusion"],
        "polysilicon": hues["polysilicon"],
    }
    return {f"High {name}": hue for name, hue in key.items()} | {"Conducting": theme().text}


def _hues() -> dict[str, str]:
    colours = theme()
    hues = colours.series[5], colours.changed, colours.series[3], colours.series[2], colours.danger
    return dict(zip(LAYERS, (*hues, colours.clamp), strict=True))


def _snapped(area: QRectF, ratio: float) -> QRectF:
    """To whole pixels of the screen, where an image is copied and not resampled."""
    left, top, right, bottom = (round(each * ratio) / ratio for each in area.getCoords())  # type: ignore[attr-defined]
    return QRectF(left, top, right - left, bottom - top)


def _argb(colours: Sequence[str], opacity: NDArray | float) -> NDArray[np.uint32]:
    """`opacity` is broadcast against the colours."""
    channels = np.array([[each.blue(), each.green(), each.red(), 255] for each in map(QColor, colours)])
    scaled = (channels * np.asarray(opacity)[..., None]).astype(np.uint32)
    return np.asarray((scaled << np.array([0, 8, 16, 24], np.uint32)).sum(axis=-1), np.uint32)
