"""A picture with crisp pixels at a television's aspect, that can be zoomed, pointed at and drawn over."""

from collections.abc import Callable, Iterable
from itertools import permutations
from math import floor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from widgets.common.painting import paint_hint, to_image
from widgets.common.theme import theme, tint

PIXEL_ASPECT = {"NTSC": 12 / 7, "PAL": 25 / 12}
"""A pixel's width over its height."""
MOST_ZOOM = 16.0
_BLANKING = "#46506b"
_DIFFERENT, _HALO = (255, 225, 250), (170, 40, 140)

Region = tuple[int, int, int, int]
"""x, y, width and height, in pixels of the picture."""


class Border(NamedTuple):
    """Room around the picture, in its pixels, for the beam's blanking."""

    left: int = 0
    top: int = 0
    bottom: int = 0


NO_BORDER = Border()


class ScreenView(QWidget):
    """The wheel zooms, the right or middle button pans, and the left one clicks a pixel or drags a region."""

    pixel_hovered = Signal(int, int)
    """(-1, -1) when the pointer leaves the picture."""
    pixel_clicked = Signal(int, int)
    menu_requested = Signal(int, int, QPoint)
    """A right click that did not pan: the pixel, and the place on the desktop."""
    region_dragged = Signal(int, int, int, int)
    view_changed = Signal(float, QPointF)

    def __init__(self, hint: str = "") -> None:
        super().__init__()
        self.hint = hint
        """Shown while there is no picture."""
        self.pixel_aspect = PIXEL_ASPECT["NTSC"]
        self.decorations: list[Callable[[QPainter], None]] = []
        """Each paints last, in the widget's coordinates; see `to_widget`."""
        self.image: QImage | None = None
        self.border = NO_BORDER
        self.zoom = 1.0
        """1 fits the whole picture."""
        self._centre = QPointF(0.5, 0.5)
        self._overlay: QImage | None = None
        self._beam: tuple[int, int] | None = None
        self._region: Region | None = None
        self._pointer = (-1, -1)
        self._pressed_at: QPointF | None = None
        self._first_pressed_at = QPointF()
        self._dragged: Region | None = None
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(80, 60)

    def show_image(self, rgb: NDArray[np.uint8] | None, tv_format: str = "NTSC") -> None:
        self.pixel_aspect = PIXEL_ASPECT[tv_format]
        self.image = None if rgb is None else to_image(rgb)
        self.update()

    def show_overlay(self, rgba: NDArray[np.uint8] | None) -> None:
        self._overlay = None if rgba is None else to_image(rgba)
        self.update()

    def show_beam(self, beam: tuple[int, int] | None) -> None:
        """Mark the beam at (x, y), which may lie outside the picture, and dim what it has yet to draw."""
        self._beam = beam
        self.update()

    def show_region(self, region: Region | None) -> None:
        self._region = region
        self.update()

    def show_pointer(self, x: int, y: int) -> None:
        self._pointer = (x, y)
        self.update()

    def show_view(self, zoom: float, centre: QPointF) -> None:
        """Zoom about a centre that is given as shares of the picture's width and height."""
        self.zoom = min(max(zoom, 1.0), MOST_ZOOM)
        self._centre = centre
        if self.image is not None:  # Never leave a gap at an edge that the picture could fill.
            size = self._whole().size()
            reach_x = max(0.0, 1 - self.width() / size.width()) / 2
            reach_y = max(0.0, 1 - self.height() / size.height()) / 2
            self._centre = QPointF(
                min(max(centre.x(), 0.5 - reach_x), 0.5 + reach_x),
                min(max(centre.y(), 0.5 - reach_y), 0.5 + reach_y),
            )
        self.update()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        if self.image is None:
            return
        zoom, picture = min(max(self.zoom * factor, 1.0), MOST_ZOOM), self._whole()
        offset = QPointF() if about is None else about - QRectF(self.rect()).center()
        shift = QPointF(offset.x() / picture.width(), offset.y() / picture.height()) * (1 - self.zoom / zoom)
        self._move_view(zoom, self._centre + shift)

    def to_widget(self, x: float, y: float) -> QPointF:
        """Where the top left corner of a pixel is drawn."""
        assert self.image is not None
        picture, size = self._picture(), self.image.size()
        inside = QPointF(x * picture.width() / size.width(), y * picture.height() / size.height())
        return picture.topLeft() + inside

    def sizeHint(self) -> QSize:
        return QSize(274, 210)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme().panel))
            if self.image is None:
                paint_hint(painter, self, self.hint)
                return
            shrunk = self._picture().height() * self.devicePixelRatio() < self.image.height()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, shrunk)  # Or rows would be lost.
            if any(self.border):
                painter.fillRect(self._whole(), QColor(_BLANKING))
            for layer in (self.image, self._overlay):
                if layer is not None:
                    painter.drawImage(self._picture(), layer)
            if self._beam:
                self._paint_beam(painter, self.image, *self._beam)
            pointer = (*self._pointer, 1, 1) if self._pointer[0] >= 0 else None
            for region in filter(None, (self._dragged or self._region, pointer)):
                for colour, reach in (("black", 2), ("white", 1)):
                    painter.setPen(QColor(colour))
                    painter.drawRect(self._area(*region).adjusted(-reach, -reach, reach - 1, reach - 1))
            for decorate in self.decorations:
                painter.save()
                decorate(painter)
                painter.restore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.25 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._first_pressed_at = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.image is None:
            return
        at, start = event.position(), self._pressed_at
        if start is not None and event.buttons() & Qt.MouseButton.LeftButton:
            if self._dragged or (at - start).manhattanLength() >= QApplication.startDragDistance():
                (x0, y0), (x1, y1) = self._nearest_pixel(start), self._nearest_pixel(at)
                self._dragged = (min(x0, x1), min(y0, y1), abs(x1 - x0) + 1, abs(y1 - y0) + 1)
        elif start is not None:
            picture, moved, self._pressed_at = self._whole(), at - start, at
            shift = QPointF(moved.x() / picture.width(), moved.y() / picture.height())
            self._move_view(self.zoom, self._centre - shift)
        self._point_at(*(self._nearest_pixel(at) if self._picture().contains(at) else (-1, -1)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged, self._dragged, self._pressed_at = self._dragged, None, None
        at, button = event.position(), event.button()
        is_still = (at - self._first_pressed_at).manhattanLength() < QApplication.startDragDistance()
        self.update()
        if dragged:
            self.region_dragged.emit(*dragged)
        elif self.image is not None and self._picture().contains(at):
            if button == Qt.MouseButton.LeftButton:
                self.pixel_clicked.emit(*self._nearest_pixel(at))
            elif button == Qt.MouseButton.RightButton and is_still:
                self.menu_requested.emit(*self._nearest_pixel(at), event.globalPosition().toPoint())

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(-1, -1)

    def _point_at(self, x: int, y: int) -> None:
        self.show_pointer(x, y)
        self.pixel_hovered.emit(x, y)

    def _move_view(self, zoom: float, centre: QPointF) -> None:
        self.show_view(zoom, centre)
        self.view_changed.emit(self.zoom, self._centre)

    def _picture(self) -> QRectF:
        assert self.image is not None
        whole, (left, top, bottom) = self._whole(), self.border
        across = whole.width() / (left + self.image.width())
        down = whole.height() / (top + self.image.height() + bottom)
        return whole.adjusted(left * across, top * down, 0, -bottom * down)

    def _whole(self) -> QRectF:
        """The picture with its border."""
        assert self.image is not None
        width = (self.border.left + self.image.width()) * self.pixel_aspect
        height = self.border.top + self.image.height() + self.border.bottom
        scale = min(self.width() / width, self.height() / height) * self.zoom
        width, height = max(1, round(width * scale)), max(1, round(height * scale))
        left = round(self.width() / 2 - width * self._centre.x())
        return QRectF(left, round(self.height() / 2 - height * self._centre.y()), width, height)

    def _area(self, x: int, y: int, width: int, height: int) -> QRectF:
        return QRectF(self.to_widget(x, y), self.to_widget(x + width, y + height))

    def _nearest_pixel(self, point: QPointF) -> tuple[int, int]:
        assert self.image is not None
        picture, width, height = self._picture(), self.image.width(), self.image.height()
        x = floor((point.x() - picture.left()) * width / picture.width())
        y = floor((point.y() - picture.top()) * height / picture.height())
        return min(max(x, 0), width - 1), min(max(y, 0), height - 1)

    def _paint_beam(self, painter: QPainter, image: QImage, x: int, y: int) -> None:
        width, height, shade = image.width(), image.height(), tint("black", 0.45)
        is_shown = any(self.border) and y < height + self.border.bottom
        exact = self.to_widget(x, y + 0.5) if is_shown else None
        x = 0 if y < 0 else width if y >= height else min(max(x, 0), width)
        y = min(max(y, 0), height - 1)
        painter.fillRect(self._area(x, y, width - x, 1), shade)
        painter.fillRect(self._area(0, y + 1, width, height - y - 1), shade)
        spot, picture = exact or self.to_widget(x, y + 0.5), self._whole()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(tint("white", 0.6), 1, Qt.PenStyle.DashLine))
        painter.drawLine(QPointF(picture.left(), spot.y()), QPointF(picture.right(), spot.y()))
        painter.setPen(QPen(QColor("white"), 1.5))
        painter.setBrush(QColor(theme().danger))
        painter.drawEllipse(spot, 4, 4)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def with_differences(rgb: NDArray[np.uint8], changed: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """A dimmed picture. Its changed pixels have a halo, so that a lone one can be seen in a small view."""
    marked, wide = rgb // 4, np.pad(changed, ((2, 2), (1, 1)))
    wide = wide[:, :-2] | wide[:, 1:-1] | wide[:, 2:]
    marked[np.logical_or.reduce([wide[shift : shift + len(changed)] for shift in range(5)])] = _HALO
    marked[changed] = _DIFFERENT
    return marked


def link_views(views: Iterable[ScreenView]) -> None:
    """Make views zoom, pan and point together."""
    for one, other in permutations(views, 2):
        one.view_changed.connect(other.show_view)
        one.pixel_hovered.connect(other.show_pointer)
