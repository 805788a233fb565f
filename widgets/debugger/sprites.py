"""What the TIA's objects would draw on a scanline, as their registers stand."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.vcs.debugger.chips import Chips
from core.vcs.hardware.machine import WIDTH
from widgets.common.painting import draw_text, elided, to_image
from widgets.common.theme import mono_font, theme

_ROWS = 8


class SpriteView(QWidget):
    """Each object's colour, its strip over the background and its registers in words; then collisions."""

    def __init__(self) -> None:
        super().__init__()
        self.strips: dict[str, NDArray[np.uint8]] = {}
        """Each object with its row of RGB pixels."""
        self.words: dict[str, str] = {}
        self._positions: list[int] = []
        self._swatches: list[list[int]] = []
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_objects(self, chips: Chips, palette: NDArray[np.uint8]) -> None:
        background, field, self.strips = chips.tia["COLUBK"], chips.tia["COLUPF"], {}
        self._positions = [sprite.x for sprite in chips.sprites]
        self._swatches = palette[[*(sprite.colour for sprite in chips.sprites), field, background]].tolist()
        for sprite in chips.sprites:
            strip = np.full(WIDTH, background)
            columns = sprite.x + np.add.outer(sprite.copies, np.flatnonzero(sprite.pixels))
            strip[columns % WIDTH] = sprite.colour
            self.strips[sprite.name] = palette[strip]
        self.strips["PF"] = palette[np.where(chips.playfield.repeat(4), field, background)]
        self.strips["BK"] = palette[np.full(WIDTH, background)]
        self.words = chips.object_words | {"CX": f"Collisions: {', '.join(chips.collisions) or 'none'}"}
        self.setToolTip("\n".join(f"{name}: {words}" for name, words in self.words.items()))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(WIDTH, _ROWS * (self.fontMetrics().height() + 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        pitch, colours = self.fontMetrics().height() + 1, theme()
        left = 3 * pitch
        width = WIDTH * max((self.width() - left) // (3 * WIDTH), 1)
        with QPainter(self) as painter:
            for place, (name, words) in enumerate(self.words.items()):
                top, start = place * pitch, left + (width + 8) * (name in self.strips)
                draw_text(painter, QRect(0, top, left, pitch), name, colours.muted, font=mono_font())
                painter.setFont(self.font())
                area = QRect(start, top, self.width() - start, pitch)
                draw_text(painter, area, elided(self, words, area.width()), colours.text)
            for place, (rgb, strip) in enumerate(zip(self._swatches, self.strips.values(), strict=True)):
                swatch = QRect(left - pitch, place * pitch + 2, pitch - 5, pitch - 5)
                painter.fillRect(swatch.adjusted(-1, -1, 1, 1), QColor(colours.faint))
                painter.fillRect(swatch, QColor(*rgb))
                painter.drawImage(QRect(left, place * pitch + 1, width, pitch - 3), to_image(strip[None]))
            for place, x in enumerate(self._positions):  # An object that is switched off still has a place.
                at = left + x * width // WIDTH
                painter.fillRect(at - 2, place * pitch + 1, 1, pitch - 3, QColor("black"))
                painter.fillRect(at - 1, place * pitch + 1, 1, pitch - 3, QColor("white"))
