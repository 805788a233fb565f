"""Over time: the watched cells, the scanlines of each frame, or an agent's value and actions."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QCheckBox, QStackedWidget

from core.support.progress import Progress
from core.vcs.debugger.debugger import Debugger
from widgets.common.captions import Legend
from widgets.common.choices import Choice
from widgets.common.parts import fill, hint, row
from widgets.common.theme import series_colour
from widgets.debugger.agent_track import AgentTrack
from widgets.debugger.ram_grid import cell_title
from workbench.app.common.context import Context
from workbench.app.panels.panel import Panel

if TYPE_CHECKING:
    from widgets.debugger.plot import Plot

_SPANS = {"5 s": 300, "20 s": 1200, "1 min": 3600, "10 min": 36_000}
_CELLS, _SCANLINES, _AGENT = "Cells", "Scanlines", "Agent"
_SNAP = 1 / 80
"""The share of the plot within which a click goes to an odd frame, since one frame is too thin to hit."""

Lines = dict[str, tuple[np.ndarray, np.ndarray]]


class PlotsPanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._pages, self._legend = QStackedWidget(), Legend()
        self._pages.addWidget(hint("Select a cell in the RAM grid and press Plot to follow it over time."))
        self.subject = Choice("What is plotted", {each: each for each in (_CELLS, _SCANLINES, _AGENT)})
        self.track = AgentTrack()
        self.track.x_clicked.connect(self._go_to)
        self._pages.addWidget(self.track)
        self._agent: object = None
        self.stop = QCheckBox("Stop on a change")
        self.stop.setToolTip("Stop when a frame has another number of scanlines than the one before")
        self._span = Choice("How much play is shown. Click the plot to go to a frame.", _SPANS)
        self._frames = self._counts = np.empty(0, int)
        self._watched: list[int] = []
        self._again = QTimer(self, singleShot=True, interval=10)
        fill(self.view, row(self.subject, self._legend, self.stop, self._span), self._pages)
        for choice in (self.subject, self._span):
            choice.currentIndexChanged.connect(lambda _: context.changed.emit())
        self.stop.clicked.connect(lambda: context.do(self._set_stop))
        self._again.timeout.connect(lambda: self.refresh() if context.ready else None)

    @cached_property
    def plot(self) -> "Plot":
        """Made on first use, as pyqtgraph is slow to import."""
        from widgets.debugger.plot import Plot

        plot = Plot()
        plot.x_clicked.connect(self._go_to)
        self._pages.addWidget(plot)
        return plot

    def refresh(self) -> None:
        debugger, span = self.context.debugger, self._span.value
        is_new, self._watched = set(debugger.watched) - set(self._watched), list(debugger.watched)
        record = debugger.agent_player.record
        last_agent, self._agent = self._agent, record and record.digest
        with QSignalBlocker(self.subject):  # Else other panels would refresh, and might borrow the console.
            if is_new:
                self.subject.setCurrentText(_CELLS)
            elif self._agent != last_agent and (record or self.subject.value == _AGENT):
                self.subject.setCurrentText(_AGENT if record else _CELLS)
        frame, frames = debugger.position.frame, debugger.timeline.branch.frames
        first = max(min(frame + span // 2, frames) - span, 0)
        self.stop.setVisible(self.subject.value == _SCANLINES)
        if self.subject.value == _AGENT:
            return self._show_agent(first, min(first + span, frames))
        lines = (self._scanlines if self.subject.value == _SCANLINES else self._cells)(first, first + span)
        self._legend.show_entries({name: series_colour(place) for place, name in enumerate(lines)})
        self._span.setVisible(bool(lines))
        self.stop.setChecked(any(each.kind == "scanlines" and each.enabled for each in debugger.breakpoints))
        if lines:
            self.plot.show_lines(lines)
            self.plot.show_cursor(frame)
        self._pages.setCurrentIndex(self._pages.indexOf(self.plot) if lines else 0)

    def _show_agent(self, first: int, last: int) -> None:
        debugger = self.context.debugger
        values, probabilities, actions = debugger.agent_outputs(first, last)
        self.track.show_play(
            first, values, probabilities, [it.name for it in actions], debugger.position.frame
        )
        self._legend.show_entries(
            {"value": series_colour(1), "probability": series_colour(0)} if actions else {}
        )
        self._span.show()
        self._pages.setCurrentWidget(self.track)

    def _cells(self, first: int, last: int) -> Lines:
        debugger, lines = self.context.debugger, {}
        for cell in debugger.watched:
            values = debugger.history(cell, first, last)
            lines[cell_title(cell, debugger.names.of_cell(cell))] = (first + np.arange(len(values)), values)
        return lines

    def _scanlines(self, first: int, last: int) -> Lines:
        timing = self.context.debugger.timing
        if not timing.measure(first, last + 1, briefly=True) and not self.context.playing:
            self._again.start()
        counts = timing.measured(first, last + 1)
        self._frames, self._counts = first + np.flatnonzero(counts >= 0), counts[counts >= 0]
        ends = np.unique([self._counts.min(), self._counts.max()]) if len(self._counts) else ()
        return {" to ".join(map(str, ends)) or "No frames yet": (self._frames, self._counts)}

    def _go_to(self, x: float) -> None:
        if self.subject.value != _SCANLINES or not len(self._frames):
            self.context.seek(round(x))
            return
        away = np.abs(self._frames - x)
        is_odd = (self._counts != np.median(self._counts)) & (away <= _SNAP * len(self._frames))
        frame = int(self._frames[np.lexsort((away, ~is_odd))[0]])

        def go_to_its_end(debugger: Debugger, progress: Progress) -> None:
            debugger.seek(frame + 1, progress=progress)
            debugger.back_instruction()

        self.context.travel("Replaying", go_to_its_end)

    def _set_stop(self, debugger: Debugger) -> None:
        points, wanted = debugger.breakpoints, self.stop.isChecked()
        present = [point for point in points if point.kind == "scanlines"]
        for point in present:
            if wanted or point.condition or point.log:
                points.change(point, enabled=wanted)
            else:
                points.remove(point)
        if wanted and not present:
            points.break_on_scanlines()
