"""Nodes and buses over the latest half-cycles, as on a logic analyser."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from widgets.common.painting import CENTRED, draw_text, elided, paint_hint
from widgets.common.theme import mono_font, small_font, theme, tint

_STEP_WIDTHS = (4, 48)
_TICK_SPACING = 70


class Waveform(NamedTuple):
    name: str
    values: NDArray[np.integer]
    """After each half-cycle."""
    bits: int = 1
    wrong: NDArray[np.bool_] | None = None
    """The half-cycles to mark as faulty."""


class WaveformView(QWidget):
    """The latest that fit are shown. Ctrl and the wheel stretch time. With `fitted`, all of them are."""

    name_clicked = Signal(str)
    removed = Signal(str)
    """By a right click."""

    def __init__(self, hint: str = "", fitted: bool = False) -> None:
        super().__init__()
        self.hint, self._fitted, self._step = hint, fitted, 20.0
        self.waves: Sequence[Waveform] = ()
        self._first = 0
        self.setFont(mono_font())
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def row_height(self) -> int:
        return self.fontMetrics().height() + 4

    def show_waves(self, waves: Sequence[Waveform], first: int = 0) -> None:
        """`first` is the number of the first half-cycle."""
        self.waves, self._first = waves, first
        self.setMinimumHeight(self.row_height * (len(waves) + 1))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self.waves:
                painter.setFont(QApplication.font())
                return paint_hint(painter, self, self.hint)
            widest = max(self.fontMetrics().horizontalAdvance(wave.name) for wave in self.waves)
            left, length = min(widest + 10, self.width() // 3), len(self.waves[0].values)
            step = (self.width() - left) / length if self._fitted else self._step
            start = 0 if self._fitted else max(length - max(int((self.width() - left) / step), 1), 0)
            self._paint_time(painter, left, step, range(self._first + start, self._first + length))
            painter.setFont(self.font())
            for place, wave in enumerate(self.waves, 1):
                area = QRectF(0, place * self.row_height, left - 6, self.row_height)
                draw_text(painter, area, elided(painter, wave.name, area.width()), theme().text)
                self._paint_wave(painter, wave, start, QRectF(left, area.top() + 2, step, area.height() - 4))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if 0 <= (place := int(event.position().y()) // self.row_height - 1) < len(self.waves):
            signal = self.removed if event.button() == Qt.MouseButton.RightButton else self.name_clicked
            signal.emit(self.waves[place].name)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            return event.ignore()
        self._step = float(np.clip(self._step * 1.25 ** (event.angleDelta().y() / 120), *_STEP_WIDTHS))
        self.update()

    def _paint_time(self, painter: QPainter, left: int, step: float, half_cycles: range) -> None:
        every = 2 * int(np.ceil(_TICK_SPACING / step / 2))
        for place, number in enumerate(half_cycles):
            if number % every == 0:
                x = round(left + place * step)
                painter.fillRect(x, 2, 1, self.minimumHeight() - 2, QColor(theme().border))
                area = QRectF(x + 3, 0, _TICK_SPACING, self.row_height)
                if x + QFontMetrics(small_font()).horizontalAdvance(text := f"{number:,}") + 3 < self.width():
                    draw_text(painter, area, text, theme().muted, font=small_font())

    def _paint_wave(self, painter: QPainter, wave: Waveform, start: int, cell: QRectF) -> None:
        """`cell` is the room of the first half-cycle on show."""
        values, step, top, bottom = wave.values[start:], cell.width(), cell.top(), cell.bottom()
        lines = []
        for begin, end in pairwise([0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)]):
            run = QRectF(cell.left() + begin * step, top, (end - begin) * step, cell.height())
            for y in (top, bottom) if wave.bits > 1 else (top if values[begin] else bottom,):
                lines.append(QLineF(run.left(), y, run.right(), y))
            lines += [QLineF(run.topLeft(), run.bottomLeft())] * (begin > 0)
            text = f"{values[begin]:0{-(-wave.bits // 4)}X}"
            if wave.bits == 1 and values[begin]:
                painter.fillRect(run, tint(theme().accent, 0.16))
            elif wave.bits > 1 and self.fontMetrics().horizontalAdvance(text) < run.width():
                draw_text(painter, run.adjusted(0, -2, 0, 2), text, theme().text, CENTRED)
        painter.setPen(QColor(theme().accent))
        painter.drawLines(lines)
        # On the level's own line, since a filled cell would look high.
        for place in () if wave.wrong is None else np.flatnonzero(wave.wrong[start:]).tolist():
            level = QRectF(cell.left() + place * step, (top if values[place] else bottom) - 1, step, 3)
            painter.fillRect(level, QColor(theme().danger))
