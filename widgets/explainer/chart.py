"""A pyqtgraph plot of any `Extra`."""

from html import escape
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEvent

from core.study.results import Extra
from resources.colours import plasma
from widgets.common.axis import PlainAxis
from widgets.common.painting import paint_viewport_hint
from widgets.common.theme import small_font, theme

_MOST_TICKS = 8
_SYMBOLS = "oosx"


class Figure(NamedTuple):
    extra: Extra
    dots: bool = False
    """Whether the points of lines stand alone. The first line's are drawn strongest."""
    cursor: float | None = None
    log_x: bool = False
    predictions: tuple[tuple[str, np.ndarray], ...] = ()
    """Named lines to draw over the dots. They do not widen the axes."""

    def colour(self, line: int) -> str:
        colours = theme()
        dotted = colours.accent, colours.faint, colours.changed, colours.danger
        return dotted[line % len(dotted)] if self.dots else distinct_colour(line)

    def prediction_colour(self, line: int) -> str:
        """The series' first two are those of dots."""
        return distinct_colour(line + 2)

    @property
    def key(self) -> dict[str, str]:
        """The colour of each named line that has any points, or of a matrix's least and greatest value."""
        if self.extra.style == "matrix" and np.size(self.extra.values):
            table = np.nan_to_num(self.extra.values)
            ends = {f"{table.min():.3g}": plasma()[0], f"{table.max():.3g}": plasma()[-1]}
            return {value: f"#{rgb.tobytes().hex()}" for value, rgb in ends.items()}
        if self.extra.style != "lines":
            return {}
        lines = enumerate(zip(self.extra.names, np.atleast_2d(self.extra.values), strict=False))
        key = {name: self.colour(place) for place, (name, y) in lines if not np.isnan(y).all()}
        return key | {name: self.prediction_colour(at) for at, (name, _) in enumerate(self.predictions)}


def distinct_colour(line: int) -> str:
    """The theme's series, and after those ever new hues, a golden angle apart."""
    series = theme().series
    if line < len(series):
        return series[line]
    light = QColor(series[0]).lightnessF() + (-0.2 if line % 2 else 0.1)
    return QColor.fromHslF(line * 0.381966 % 1, 0.75, light).name()


class Chart(pg.PlotWidget):
    def __init__(self) -> None:
        self.figure: Figure | None = None
        self.hint = ""
        self._ready = False
        super().__init__(enableMenu=False, axisItems={side: PlainAxis(side) for side in ("left", "bottom")})
        self.setMinimumHeight(90)
        self.setAntialiasing(True)
        self._trial = pg.InfiniteLine()
        self._trial.hide()
        self.getViewBox().addItem(self._trial, ignoreBounds=True)
        self._ready = True
        self.show_figure(None)

    def show_figure(self, figure: Figure | None, hint: str = "") -> None:
        """The hint stands in for a figure, and so does a number."""
        self.figure, self.hint = figure, hint
        self.getPlotItem().clear()
        self.setBackground(theme().panel)
        extra = figure.extra if figure else None
        if extra and extra.style == "number":
            self.hint = f"{float(extra.values):.4g}"
        drawn = extra is not None and extra.style != "number" and np.size(extra.values) > 0
        self._style_axes(extra if drawn else None)
        self.getViewBox().invertY(extra is not None and extra.style == "matrix")
        if figure and drawn:
            {"lines": self._lines, "bars": self._bars, "matrix": self._matrix}[figure.extra.style](figure)
            self.getViewBox().enableAutoRange()
        self.viewport().update()

    def show_trial(self, x: float | None) -> None:
        """A line at the value that is being tried."""
        self._trial.setPen(theme().text)
        self._trial.setVisible(x is not None and self.figure is not None and self.figure.dots)
        self._trial.setValue(x or 0)

    def changeEvent(self, event: QEvent) -> None:
        if self._ready and event.type() == QEvent.Type.StyleChange:
            self.show_figure(self.figure, self.hint)
        super().changeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hint:
            paint_viewport_hint(self, self.hint)

    def _style_axes(self, extra: Extra | None) -> None:
        colours, size = theme(), f"{small_font().pointSizeF():.0f}pt"
        for side, title in (("bottom", extra and extra.x_label), ("left", extra and extra.y_label)):
            axis = self.getAxis(side)
            axis.setPen(colours.border)
            axis.setTextPen(colours.muted)
            axis.setStyle(tickFont=small_font(), maxTickLevel=1, hideOverlappingLabels=False)
            axis.setTicks(None)
            axis.setLabel(escape(title or ""), **{"color": colours.muted, "font-size": size})
            axis.showLabel(bool(title))
            self.showAxis(side, extra is not None)

    def _lines(self, figure: Figure) -> None:
        lines, x = np.atleast_2d(figure.extra.values), places(figure.extra)
        if figure.log_x:
            self.getAxis("bottom").setTicks([[(np.log2(each), f"{each:g}") for each in x]])
            x = np.log2(x)
        for place, y in enumerate(lines):
            if np.isnan(y).all():
                continue
            colour = figure.colour(place)
            if figure.dots:
                size = 2.5 if place == 1 else 4
                dots = pg.ScatterPlotItem(x, y, pen=None, brush=colour, size=size, symbol=_SYMBOLS[place % 4])
                dots.setZValue(-place)
                self.addItem(dots)
            else:
                pen = pg.mkPen(colour, width=1.6)
                self.addItem(pg.PlotCurveItem(x, y, pen=pen, connect="finite", antialias=True))
        for place, (_, y) in enumerate(figure.predictions):
            colour = figure.prediction_colour(place)
            if np.isnan(y).any():
                item = pg.ScatterPlotItem(x[: len(y)], y, pen=pg.mkPen(colour, width=1.6), brush=None, size=9)
            else:
                item = pg.PlotCurveItem(x[: len(y)], y, pen=pg.mkPen(colour, width=1.2), antialias=True)
            self.getPlotItem().addItem(item, ignoreBounds=True)
        if figure.cursor is not None:
            dashed = pg.mkPen(theme().muted, style=Qt.PenStyle.DashLine)
            self.addItem(pg.InfiniteLine(figure.cursor, pen=dashed))

    def _bars(self, figure: Figure) -> None:
        heights = np.ravel(figure.extra.values)
        x = np.arange(len(heights))
        self.addItem(pg.BarGraphItem(x=x, height=heights, width=0.7, brush=theme().accent, pen=None))
        self._name_ticks("bottom", figure.extra.names, max(self.width() // 70, 1))

    def _matrix(self, figure: Figure) -> None:
        table, x = np.nan_to_num(np.atleast_2d(figure.extra.values)), places(figure.extra)
        step = (x[-1] - x[0]) / (len(x) - 1) if len(x) > 1 else 1
        image = pg.ImageItem(table, axisOrder="row-major", lut=plasma())
        image.setRect(QRectF(x[0] - step / 2, -0.5, step * len(x), len(table)))
        self.addItem(image)
        self._name_ticks("left", figure.extra.names, _MOST_TICKS)

    def _name_ticks(self, side: str, names: tuple[str, ...], most: int) -> None:
        if names:
            self.getAxis(side).setTicks([list(enumerate(names))[:: -(-len(names) // most)]])


def places(extra: Extra) -> np.ndarray:
    """Where an extra's points or columns lie."""
    return np.arange(np.atleast_1d(extra.values).shape[-1]) if extra.x is None else np.asarray(extra.x)
