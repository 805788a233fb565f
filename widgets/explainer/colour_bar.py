"""The key to the panes' colours."""

from math import copysign, sqrt

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from resources.colours import GROUND, Scale, colours_of
from widgets.parts import to_image
from widgets.theme import small_font, theme

_ENDS = {"size": ("Weight", ""), "sign": ("Lowers", "Raises"), "difference": ("Missed", "Invented")}
_TICKS = {
    "size": (0, 0.05, 0.25, 0.5, 1),
    "sign": (-1, -0.25, 0, 0.25, 1),
    "difference": (-1, -0.25, 0, 0.25, 1),
}
_BAR = 8


class ColourBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scale: Scale = "size"
        self.setFont(small_font())
        metrics = self.fontMetrics()
        self.setFixedSize(metrics.horizontalAdvance("0") * 38, _BAR + metrics.height() + 4)

    def show_scale(self, scale: Scale) -> None:
        self.scale = scale
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        first, last = _ENDS[self.scale]
        before, after = (self.fontMetrics().horizontalAdvance(each) for each in (first, last))
        bar = QRectF(before + 8, 3, self.width() - before - max(after, 10) - 16, _BAR)
        low = _TICKS[self.scale][0]
        roots = np.linspace(low, 1, 256)
        with QPainter(self) as painter:
            painter.fillRect(bar, QColor(GROUND))
            painter.drawImage(bar, to_image(colours_of(roots * abs(roots), self.scale)[None]))
            painter.setPen(QColor(theme().muted))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignLeft, first)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignRight, last)
            for tick in _TICKS[self.scale]:
                x = bar.left() + bar.width() * (copysign(sqrt(abs(tick)), tick) - low) / (1 - low)
                text = f"{abs(tick):.0%}" if tick else "0"
                painter.drawText(
                    QRectF(x - 25, bar.bottom() + 1, 50, 30), Qt.AlignmentFlag.AlignHCenter, text
                )
