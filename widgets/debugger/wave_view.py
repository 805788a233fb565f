"""One sound channel's wave through a frame."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from widgets.common.painting import to_image
from widgets.common.theme import series_colour, theme

_LEVELS = 16
_INSET = 4


class WaveView(QWidget):
    """Time runs to the right, and each sample is a bar as high as its level."""

    def __init__(self, channel: int) -> None:
        super().__init__()
        self._channel, self.levels, self._room = channel, np.zeros(0, np.uint8), 1
        self.setAccessibleName(f"The wave of channel {channel}")
        self.setToolTip("The level, 0 to 15, through the latest frame: two samples to a scanline")
        self.setMinimumHeight(_LEVELS + 2 * _INSET)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_levels(self, levels: NDArray[np.uint8], room: int) -> None:
        """`room` is how many samples a whole frame has."""
        if room != self._room or not np.array_equal(levels, self.levels):
            self.levels, self._room = levels, room
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect().adjusted(_INSET, _INSET, -_INSET, -_INSET))
        area.setWidth(area.width() * len(self.levels) / max(self._room, len(self.levels)))
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme().raised))
            if len(self.levels):
                colour, height = QColor(series_colour(self._channel)), max(round(area.height()), _LEVELS)
                tops = self.levels * ((height - 1) / (_LEVELS - 1))
                pixels = np.zeros((height, len(tops), 4), np.uint8)
                pixels[np.arange(height)[::-1, None] <= tops] = (
                    colour.red(),
                    colour.green(),
                    colour.blue(),
                    255,
                )
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(area, to_image(pixels))
