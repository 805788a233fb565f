"""The watched cells over time."""

import numpy as np

from widgets.legend import Legend
from widgets.parts import choice, fill, row
from widgets.plot import Plot, series_colour
from widgets.ram_grid import cell_title
from workbench.app.context import Context
from workbench.app.panels.panel import Panel

_SPANS = {"5 s": 300, "20 s": 1200, "1 min": 3600, "10 min": 36_000}


class PlotsPanel(Panel):
    id, title = "plots", "Plots"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.plot, self._legend = (
            Plot("Select a cell in the RAM grid and press Plot to follow it over time."),
            Legend(),
        )
        self._span = choice("How much play is shown. Click the plot to go to a frame.", _SPANS)
        fill(self.view, row(self._legend, self._span), self.plot)
        self._span.currentIndexChanged.connect(lambda _: context.changed.emit())
        self.plot.x_clicked.connect(lambda frame: context.seek(round(frame)))

    def refresh(self) -> None:
        debugger, span = self.context.debugger, _SPANS[self._span.currentText()]
        frame, frames = debugger.position.frame, debugger.timeline.branch.frames
        first = max(min(frame + span // 2, frames) - span, 0)
        lines = {}
        for cell in debugger.watched:
            values = debugger.history(cell, first, first + span)
            lines[cell_title(cell, debugger.names.of_cell(cell))] = (first + np.arange(len(values)), values)
        self._legend.show_entries({name: series_colour(place) for place, name in enumerate(lines)})
        self._span.setVisible(bool(lines))
        self.plot.show_lines(lines)
        self.plot.show_cursor(frame)
