"""Two views of an explanation's causes: the strongest by name, and all of RAM as a map."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from resources.colours import GROUND, INVENTED, MISSED, Scale, colours_of
from widgets.common.painting import RIGHT, draw_text, elided
from widgets.common.parts import plain_tip
from widgets.common.theme import small_font, theme, tint

_COLUMNS, _ROWS = 16, 8


class Bar(NamedTuple):
    cause: int
    """Its place among the task's causes."""
    name: str
    share: float
    true_share: float | None
    tip: str = ""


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


class CauseBars(CauseView):
    """A bar is grey as far as method and truth agree, then orange if invented or hollow blue if missed."""

    ROWS = 5

    def __init__(self) -> None:
        super().__init__()
        self.bars: tuple[Bar, ...] = ()
        self._pitch = self.fontMetrics().height() + 3
        self.setFixedHeight(self.ROWS * self._pitch)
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
        pitch = self._pitch
        return {bar.cause: QRectF(0, row * pitch, self.width(), pitch) for row, bar in enumerate(self.bars)}

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, metrics = theme(), self.fontMetrics()
        named = round(self.width() * 0.52)
        length = self.width() - named - metrics.horizontalAdvance("100%") - 8
        with QPainter(self) as painter:
            for bar, area in zip(self.bars, self.areas().values(), strict=True):
                if bar.cause in (self._selected, self._hovered):
                    shade = colours.selection if bar.cause == self._selected else colours.hover
                    painter.fillRect(area, QColor(shade))
                name = elided(self, bar.name, named - 8, middle=True)
                draw_text(painter, area.adjusted(3, 0, 0, 0), name, colours.text)
                share = "<1%" if 0 < bar.share < 0.005 else f"{bar.share:.0%}"
                draw_text(painter, area.adjusted(0, 0, -3, 0), share, colours.muted, RIGHT)
                _paint_bar(painter, QRectF(named, area.top() + 4, length, area.height() - 8), bar)


def _paint_bar(painter: QPainter, track: QRectF, bar: Bar) -> None:
    def stretch(start: float, stop: float) -> QRectF:
        return track.adjusted(round(start * track.width()), 0, round((stop - 1) * track.width()), 0)

    true = bar.share if bar.true_share is None else bar.true_share
    painter.fillRect(track, QColor(theme().raised))
    painter.fillRect(stretch(0, min(bar.share, true)), QColor(theme().muted))
    if bar.share > true:
        painter.fillRect(stretch(true, bar.share), QColor(INVENTED))
    elif (gap := stretch(bar.share, true)).width() >= 1:
        painter.fillRect(gap, tint(MISSED, 0.3))
        painter.setPen(QColor(MISSED))
        painter.drawRect(gap.adjusted(0, 0, -1, -1))


class RamMap(CauseView):
    """Laid out like the debugger's RAM grid: sixteen cells to a row."""

    def __init__(self) -> None:
        super().__init__()
        self.cells: Mapping[int, tuple[int, float]] = {}
        self._scale: Scale = "size"
        self._grid = [QRectF()] * (_COLUMNS * _ROWS)
        self.setMinimumHeight(_ROWS * 6)
        self.setAccessibleName("RAM heat map")

    def show_cells(self, cells: Mapping[int, tuple[int, float]], scale: Scale) -> None:
        """By RAM index, the cause and its share."""
        self.cells, self._scale = cells, scale
        self.update()

    def areas(self) -> dict[int, QRectF]:
        return {cause: self._grid[cell] for cell, (cause, _) in self.cells.items()}

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._grid = [self._area(cell) for cell in range(_COLUMNS * _ROWS)]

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
        left = self.fontMetrics().horizontalAdvance("$C0") + 6
        width, height = (self.width() - left - 1) / _COLUMNS, (self.height() - 1) / _ROWS
        row, place = divmod(cell, _COLUMNS)
        x, y = round(left + place * width), round(row * height)
        return QRectF(x, y, round(left + (place + 1) * width) - x, round((row + 1) * height) - y)
