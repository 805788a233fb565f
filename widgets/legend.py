"""A row of colours with their names."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent

from widgets.parts import Readout, plain_tip
from widgets.theme import theme


class Legend(Readout):
    def __init__(self) -> None:
        super().__init__()
        self.entries: dict[str, str] = {}

    def show_entries(self, entries: dict[str, str]) -> None:
        """Each name with its colour."""
        if entries != self.entries:
            self.entries = entries
            self.setToolTip(plain_tip("\n".join(entries)))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, left = self.fontMetrics(), 1
        with QPainter(self) as painter:
            for place, (name, colour) in enumerate(self.entries.items()):
                room = (self.width() - left) // (len(self.entries) - place) - 18
                shown = metrics.elidedText(name, Qt.TextElideMode.ElideRight, room)
                painter.setPen(QColor(theme().border))
                painter.setBrush(QColor(colour))
                painter.drawRect(left, self.height() // 2 - 5, 9, 9)
                painter.setPen(QColor(theme().muted))
                painter.drawText(
                    QRect(left + 14, 0, room + 4, self.height()), Qt.AlignmentFlag.AlignVCenter, shown
                )
                left += metrics.horizontalAdvance(shown) + 26
