"""Two views of an explanation's causes: the strongest by name, and all of RAM as a map."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from core.reporting.exhibit import ROWS, Bar, stretches
from resources.colours import GROUND, INVENTED, MISSED, Scale, colours_of
from widgets.common.painting import RIGHT, draw_text, elided
from widgets.common.parts import plain_tip
from widgets.common.theme import small_font, theme, tint

_COLUMNS, _ROWS = 16, 8
_STEP, _LEAST_DRAG = 2, 4
"""In pixels: one step of a dragged value, and what is still a click."""


class CauseView(QWidget):
    """Causes go by their place in the task, and None is no cause."""

    hovered = Signal(object)
    clicked = Signal(int)
    double_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._hovered: int | None = None
        self._selected: int | None = None
        self.setMouseTracking(True)
        self.setFont(small_font())

    def areas(self) -> dict[int, QRectF]:
        raise NotImplementedError

    def show_marks(self, hovered: int | None, selected: int | None) -> None:
        if (hovered, selected) != (self._hovered, self._selected):
            self._hovered, self._selected = hovered, selected
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (cause := self._cause_at(event.position())) != self._hovered:
            self.hovered.emit(cause)

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (cause := self._cause_at(event.position())) is not None:
            self.clicked.emit(cause)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (cause := self._cause_at(event.position())) is not None:
            self.double_clicked.emit(cause)

    def _cause_at(self, point: QPointF) -> int | None:
        return next((cause for cause, area in self.areas().items() if area.contains(point)), None)


class CauseRows(CauseView):
    """A named row for each cause, which can be dragged sideways."""

    dragged = Signal(int)
    """By how many steps from where it was pressed."""

    def __init__(self) -> None:
        super().__init__()
        self._pressed: float | None = None
        self._dragging = False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        on_a_row = self._cause_at(event.position()) is not None
        self._pressed, self._dragging = event.position().x() if on_a_row else None, False
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            on_a_row = self._cause_at(event.position()) is not None
            self.setCursor(Qt.CursorShape.SizeHorCursor if on_a_row else Qt.CursorShape.ArrowCursor)
            return super().mouseMoveEvent(event)
        way = event.position().x() - self._pressed
        self._dragging |= abs(way) >= _LEAST_DRAG
        if self._dragging:
            self.dragged.emit(round(way / _STEP))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pressed = None

    def name_width(self, names: Sequence[str], most: float) -> int:
        """As much as the names need, up to a share of the view's."""
        widest = max(map(self.fontMetrics().horizontalAdvance, ["0" * 9, *names]))
        return min(widest + 10, round(self.width() * most))

    def paint_name(self, painter: QPainter, area: QRectF, cause: int, name: str, width: int) -> None:
        if cause in (self._selected, self._hovered):
            painter.fillRect(area, QColor(theme().selection if cause == self._selected else theme().hover))
        draw_text(
            painter, area.adjusted(3, 0, 0, 0), elided(self, name, width - 6, middle=True), theme().text
        )


class CauseBars(CauseRows):
    """A bar is grey as far as method and truth agree, then orange if invented or hollow blue if missed."""

    def __init__(self) -> None:
        super().__init__()
        self.bars: tuple[Bar, ...] = ()
        self.setAccessibleName("Top causes")

    def show_bars(self, bars: tuple[Bar, ...]) -> None:
        self.bars = bars
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            cause = self._cause_at(QPointF(event.pos()))
            self.setToolTip(next((plain_tip(it.tip) for it in self.bars if it.cause == cause and it.tip), ""))
        return super().event(event)

    def areas(self) -> dict[int, QRectF]:
        pitch = self.height() // ROWS
        return {bar.cause: QRectF(0, row * pitch, self.width(), pitch) for row, bar in enumerate(self.bars)}

    def paintEvent(self, event: QPaintEvent) -> None:
        named = self.name_width([bar.name for bar in self.bars], 0.55)
        figures = max(map(self.fontMetrics().horizontalAdvance, ["100%", *(bar.text for bar in self.bars)]))
        signed = any(min(bar.share, bar.true_share or 0) < 0 for bar in self.bars)
        with QPainter(self) as painter:
            for bar, area in zip(self.bars, self.areas().values(), strict=True):
                self.paint_name(painter, area, bar.cause, bar.name, named)
                draw_text(painter, area.adjusted(0, 0, -3, 0), bar.text, theme().muted, RIGHT)
                paint_bar(
                    painter, area.adjusted(named, 4, -figures - 7, -4), bar.share, bar.true_share, signed
                )


def paint_bar(
    painter: QPainter, track: QRectF, said: float, true: float | None, signed: bool = False
) -> None:
    """A `signed` one starts in the middle of its track."""
    unit = track.width() / (1 + signed)
    zero = track.right() - unit
    painter.fillRect(track, QColor(theme().raised))
    for kind, ends in stretches(said, true).items():
        left, right = (round(zero + end * unit) for end in ends)
        if right > left:
            paint_stretch(painter, QRectF(left, track.top(), right - left, track.height()), kind)
    if signed:
        painter.fillRect(QRectF(round(zero), track.top() - 2, 1, track.height() + 4), QColor(theme().faint))


def paint_stretch(painter: QPainter, area: QRectF, kind: str) -> None:
    if kind == "missed":
        painter.fillRect(area, tint(MISSED, 0.3))
        painter.setPen(QColor(MISSED))
        painter.drawRect(area.adjusted(0, 0, -1, -1))
    else:
        painter.fillRect(area, QColor(INVENTED if kind == "invented" else theme().muted))


class RamMap(CauseView):
    """Laid out like the debugger's RAM grid: sixteen cells to a row."""

    def __init__(self) -> None:
        super().__init__()
        self.cells: Mapping[int, tuple[int, float]] = {}
        self._left = self.fontMetrics().horizontalAdvance("$C0") + 6
        self._scale: Scale = "size"
        self._grid: list[QRectF] = []
        self.setAccessibleName("RAM heat map")

    def show_cells(self, cells: Mapping[int, tuple[int, float]], scale: Scale) -> None:
        """By RAM index, the cause and its share."""
        self.cells, self._scale = cells, scale
        self.update()

    def areas(self) -> dict[int, QRectF]:
        self._grid = self._grid or [self._area(cell) for cell in range(_COLUMNS * _ROWS)]
        return {cause: self._grid[cell] for cell, (cause, _) in self.cells.items()}

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._grid = []

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.cells:
            return
        areas, shares = self.areas(), [share for _, share in self.cells.values()]
        blank = QColor(GROUND).lighter(120)
        with QPainter(self) as painter:
            painter.setPen(QColor(theme().faint))
            for cell in range(0, _COLUMNS * _ROWS, 2 * _COLUMNS):
                area = self._area(cell)
                painter.drawText(QRectF(2, area.top() - 1, area.left(), 30), f"${0x80 + cell:02X}")
            whole = self._area(0).united(self._area(_COLUMNS * _ROWS - 1))
            painter.fillRect(whole.adjusted(0, 0, 1, 1), QColor(GROUND).darker(150))
            for area, rgba in zip(areas.values(), colours_of(shares, self._scale).tolist(), strict=True):
                painter.fillRect(area.adjusted(1, 1, 0, 0), blank)
                if rgba[3]:
                    painter.fillRect(area.adjusted(1, 1, 0, 0), QColor(*rgba))
            for cause, colour in ((self._selected, "white"), (self._hovered, "#5ef2ff")):
                if cause in areas:
                    painter.setPen(QPen(QColor(colour), 1))
                    painter.drawRect(areas[cause])

    def _area(self, cell: int) -> QRectF:
        left = self._left
        width, height = (self.width() - left - 1) / _COLUMNS, (self.height() - 1) / _ROWS
        row, place = divmod(cell, _COLUMNS)
        x, y = round(left + place * width), round(row * height)
        return QRectF(x, y, round(left + (place + 1) * width) - x, round((row + 1) * height) - y)
