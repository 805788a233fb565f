"""A pyqtgraph plot in the colours of the theme."""

from collections.abc import Mapping
from math import ceil

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QMouseEvent

from widgets.common.axis import PlainAxis
from widgets.common.theme import series_colour, small_font, theme

_SIDES = ("left", "bottom")


class _WholeAxis(PlainAxis):
    """Frames and bytes have no fractions."""

    def tickSpacing(self, minVal: float, maxVal: float, size: float) -> list[tuple[int, float]]:
        return [(ceil(step), offset) for step, offset in super().tickSpacing(minVal, maxVal, size)]


class Plot(pg.PlotWidget):
    """Named lines of whole numbers, with a cursor."""

    x_clicked = Signal(float)

    def __init__(self) -> None:
        self._lines: dict[str, pg.PlotCurveItem] = {}
        self._ready = False
        super().__init__(enableMenu=False, axisItems={side: _WholeAxis(side) for side in _SIDES})
        self._cursor = pg.InfiniteLine()
        self._cursor.hide()
        self.addItem(self._cursor, ignoreBounds=True)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setMinimumHeight(60)
        self._ready = True
        self._restyle()

    def show_lines(self, lines: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> None:
        """Each line is (x, y), and takes the next colour of the theme's series."""
        if list(lines) != list(self._lines):
            for line in self._lines.values():
                self.removeItem(line)
            smooth = self.devicePixelRatioF() == 1  # Qt is very slow to smooth a wider line.
            self._lines = {name: pg.PlotCurveItem(antialias=smooth) for name in lines}
            for line in self._lines.values():
                self.addItem(line)
            self._restyle()
        for name, (x, y) in lines.items():
            self._lines[name].setData(x, y)

    def show_cursor(self, x: float | None) -> None:
        self._cursor.setVisible(x is not None and bool(self._lines))
        self._cursor.setValue(x or 0)

    def changeEvent(self, event: QEvent) -> None:
        if self._ready and event.type() == QEvent.Type.StyleChange:
            self._restyle()
        super().changeEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._lines and event.button() == Qt.MouseButton.LeftButton:
            spot = self.mapToScene(event.position().toPoint())
            self.x_clicked.emit(self.getViewBox().mapSceneToView(spot).x())

    def _restyle(self) -> None:
        colours = theme()
        self.setBackground(colours.panel)
        self._cursor.setPen(colours.muted)
        for side in _SIDES:
            self.showAxis(side, bool(self._lines))
            axis = self.getAxis(side)
            axis.setPen(colours.border)
            axis.setTextPen(colours.muted)
            axis.setStyle(tickFont=small_font(), maxTickLevel=0)
        for place, line in enumerate(self._lines.values()):
            line.setPen(series_colour(place), width=self.devicePixelRatioF())
