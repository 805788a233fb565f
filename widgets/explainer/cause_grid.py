"""Causes by frames, by sets or by other causes: the view of a circuit, of sets and of interactions."""

import re

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent

from core.reporting.exhibit import ROWS, CauseGrid
from resources.colours import POLES
from widgets.common.painting import CENTRED, draw_text
from widgets.common.theme import theme, tint
from widgets.explainer.causes import CauseRows, paint_bar


class CauseGridView(CauseRows):
    def __init__(self) -> None:
        super().__init__()
        self.grid: CauseGrid | None = None
        self.setAccessibleName("Grid of causes")

    def show_grid(self, grid: CauseGrid | None) -> None:
        self.grid = grid
        self.update()

    def areas(self) -> dict[int, QRectF]:
        pitch, causes = self.height() / (ROWS + 1), self.grid.causes if self.grid else ()
        return {cause: QRectF(0, row * pitch, self.width(), pitch) for row, cause in enumerate(causes, 1)}

    def fitted(self, figure: str, width: float) -> str:
        """A narrow cell loses a figure's plus, then its leading zero, and at last all but its sign."""
        plain = figure.lstrip("+")
        shorter = figure, plain, re.sub(r"\b0\.", ".", plain)
        return next((it for it in shorter if self.fontMetrics().horizontalAdvance(it) < width), figure[:1])

    def paintEvent(self, event: QPaintEvent) -> None:
        if (grid := self.grid) is None or not grid.columns:
            return
        named = self.name_width(grid.names, 0.4 if grid.texts else 0.45)
        across, down = (self.width() - named) / len(grid.columns), self.height() / (ROWS + 1)
        with QPainter(self) as painter:
            draw_text(painter, QRectF(3, 0, named, down), grid.corner, theme().muted)
            for column, title in enumerate(grid.columns):
                heading = QRectF(named + column * across - 9, 0, across + 18, down)
                draw_text(painter, heading, title, theme().muted, CENTRED)
            for (cause, area), name in zip(self.areas().items(), grid.names, strict=True):
                self.paint_name(painter, area, cause, name, named)
            for (row, column), said in np.ndenumerate(grid.said):
                cell = QRectF(named + column * across, (row + 1) * down, across, down).toRect()
                if grid.texts:
                    painter.fillRect(cell.adjusted(1, 1, 0, 0), QColor(theme().raised))
                    shade = tint(POLES["sign"][int(said > 0)], 0.55 * abs(said) ** 0.5)
                    painter.fillRect(cell.adjusted(1, 1, 0, 0), shade)
                    draw_text(
                        painter, cell, self.fitted(grid.texts[row][column], across), theme().text, CENTRED
                    )
                else:
                    true = None if grid.true is None else float(grid.true[row, column])
                    paint_bar(painter, QRectF(cell.adjusted(1, 2, -2, -2)), said, true)
