"""Keys to the colours of a plot and of the bars."""

from collections.abc import Iterator

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from widgets.common.painting import draw_text, elided
from widgets.common.parts import plain_tip
from widgets.common.theme import small_font, theme
from widgets.explainer.causes import paint_stretch

_SWATCH, _APART = 13, 10


class FlowingKey(QWidget):
    """Colours with their names, on as many lines as they need."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: dict[str, str] = {}
        self.setFont(small_font())
        self.setFixedHeight(0)

    def show_entries(self, entries: dict[str, str]) -> None:
        if entries != self.entries:
            self.entries = entries
            self._fit()
            self.update()

    def areas(self, width: int) -> Iterator[QRectF]:
        metrics, left, top = self.fontMetrics(), 0, 0
        for name in self.entries:
            wide = min(_SWATCH + metrics.horizontalAdvance(name) + 2, width)
            if left and left + wide > width:
                left, top = 0, top + metrics.height() + 2
            yield QRectF(left, top, wide, metrics.height() + 2)
            left += wide + _APART

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for name, area in zip(self.entries, self.areas(self.width()), strict=True):
                self._paint_swatch(painter, QRectF(area.left(), area.center().y() - 4, 9, 9), name)
                room = area.adjusted(_SWATCH, 0, 0, 0)
                draw_text(painter, room, elided(self, name, room.width()), theme().muted)

    def _fit(self) -> None:
        self.setFixedHeight(int(max((area.bottom() for area in self.areas(self.width())), default=0)))

    def _paint_swatch(self, painter: QPainter, area: QRectF, name: str) -> None:
        painter.fillRect(area, QColor(self.entries[name]))


class BarKey(FlowingKey):
    def __init__(self) -> None:
        super().__init__()
        self.entries = dict.fromkeys(("agreed", "invented", "missed"), "")
        whole = [*self.areas(10_000)][-1]
        self.setFixedSize(int(whole.right()) + _APART, int(whole.height()))
        self.setToolTip(
            plain_tip(
                "A bar is grey as far as method and truth agree,\n"
                "orange where the method says more, and hollow blue where it says less."
            )
        )

    def _paint_swatch(self, painter: QPainter, area: QRectF, name: str) -> None:
        paint_stretch(painter, area, name)
