"""The twin's picture of what a cause does to the screen, beside the exact one."""

from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QPointF, Qt

from core.study.study import Study
from core.support.progress import Progress
from core.vcs.study.causes import GameCause
from oracle.oracle import Oracle
from oracle.screen_slopes import ScreenSlopes, screen_slopes
from resources.colours import POLES, backdrop_of, overlay_of
from widgets.common.captions import Heading, Legend, Readout
from widgets.common.choices import Choice
from widgets.common.parts import STRETCH, column, counted, fill, holder, row, tool
from widgets.common.screen_view import ScreenView, link_views
from workbench.app.common.context import Context
from workbench.app.common.dialogs import export_button
from workbench.app.explainer.shared_oracle import OracleWork
from workbench.app.panels.tracing.tracing_panel import CauseChoice, TracingPanel, needs_rom
from workbench.comparison.asking import picture_of
from workbench.comparison.naming import cause_name

_RULES = {"Secant rule": "secant", "Content rule": "content"}
_STEPS = {
    "Step ±1": (-1, 1),
    "Step +1": (0, 1),
    "Step −1": (-1, 0),
    "Step ±4": (-4, 4),
    "Step ±16": (-16, 16),
}
_CENTRED = Qt.AlignmentFlag.AlignHCenter
Settings = tuple[GameCause, str, tuple[int, int]]


class TwinPanel(TracingPanel):
    doing = "Differentiating the screen"
    result: ScreenSlopes | None

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.cause = CauseChoice("The cause to differentiate by", "The strongest")
        self.rule = Choice(
            "Secant slopes pass through branches and timing; content ones follow values alone", _RULES
        )
        self.step = Choice("The values between which the exact difference is taken", _STEPS)
        self.heading, self.legend, self.captions = Heading(), Legend(), (Readout(_CENTRED), Readout(_CENTRED))
        self.screens = ScreenView("Choose a cause, or click a cell."), ScreenView()
        self.zoom = tool("", "Zoom in on what changes", "search", checkable=True)
        self.zoom.setChecked(True)
        link_views(self.screens)
        panes = (column(*pair, gap=2) for pair in zip(self.captions, self.screens, strict=True))
        page = holder(column(self.heading, row(*panes), self.legend, gap=2))
        self.export = export_button(context, "twin", page, self.rows)
        controls = row(self.cause, self.rule, self.step, STRETCH, self.again, self.zoom, self.export)
        fill(self.view, page, controls)
        for box in (self.cause, self.rule, self.step):
            box.currentIndexChanged.connect(self.follow)
        self.zoom.toggled.connect(self._zoom)
        context.cell_selected.connect(self._choose_cell)
        if context.selected_cell is not None:
            self._choose_cell(context.selected_cell)

    def start_afresh(self) -> None:
        super().start_afresh()
        self.cause.forget()

    def settings(self, study: Study) -> Settings | None:
        task = study.task
        if self.current.live:
            return None
        self.cause.offer(task.causes, self.current.names)
        chosen = self.cause.chosen
        if chosen is None and (truth := study.truth(self.choices.protocol)) and truth.values.any():
            chosen = int((truth.values * truth.scored).argmax())
        if chosen is None:
            return None
        return task.causes[chosen], self.rule.value, self.step.value

    def work(self, study: Study, settings: Settings) -> OracleWork:
        def differentiate(oracle: Oracle, progress: Progress) -> ScreenSlopes:
            needs_rom(study)
            return screen_slopes(study.task, *settings)

        return differentiate

    def draw(self) -> None:
        slopes, study = self.result, self.study
        self.export.setEnabled(slopes is not None)
        for part in (self.captions[1], self.screens[1]):  # So that the hint has the whole width.
            part.setVisible(slopes is not None)
        if slopes is None or study is None:
            self.heading.show_heading("", "Pause to see the twin." if self.current.live else self.status.text)
            self.legend.show_entries({})
            for caption, screen in zip(self.captions, self.screens, strict=True):
                caption.show_text("")
                screen.show_image(None)
            return
        name, tv_format = cause_name(slopes.cause, self.current.names), study.task.state.tv_format
        most = max(np.abs(slopes.twin).max(), np.abs(slopes.exact).max()) or 1
        titles = "Twin", "Exact, from {} to {}".format(*slopes.between)
        for title, picture, caption, screen in zip(
            titles, (slopes.twin, slopes.exact), self.captions, self.screens, strict=True
        ):
            caption.show_text(f"{title}: {counted(int(np.count_nonzero(picture)), 'pixel')}")
            screen.show_image(backdrop_of(picture_of(study), 0.9), tv_format)
            screen.show_overlay(overlay_of(picture / most, "sign", 1))
        darker, brighter = POLES["sign"]
        self.legend.show_entries({"Darker": darker, f"Brighter, by up to {most:.3g} a unit": brighter})
        verdict = "the step changes no pixel" if slopes.agreement is None else f"r = {slopes.agreement:.2f}"
        warning = self.status.text or ("The step derails the game." if slopes.derailed else "")
        after = counted(study.task.horizon, "frame")
        self.heading.show_heading(f"d(screen)/d({name}) after {after}: {verdict}", warning)
        if self.zoom.isChecked():
            self._zoom(True)

    def rows(self) -> Iterator[Sequence[object]]:
        yield "x", "y", "twin", "exact"
        if slopes := self.result:
            for y, x in np.argwhere((slopes.twin != 0) | (slopes.exact != 0)).tolist():
                yield x, y, float(slopes.twin[y, x]), float(slopes.exact[y, x])

    def _choose_cell(self, cell: int) -> None:
        if (task := self.current.task) and GameCause.ram(cell) in task.causes:
            self.cause.offer(task.causes, self.current.names)
            self.cause.choose(task.causes.index(GameCause.ram(cell)))

    def _zoom(self, on: bool) -> None:
        zoom, centre = 1.0, np.array([0.5, 0.5])
        if on and (slopes := self.result) and (changed := (slopes.twin != 0) | (slopes.exact != 0)).any():
            shares = (np.argwhere(changed) + 0.5) / changed.shape
            zoom = 1 / (np.ptp(shares, axis=0).max() + 0.15)
            centre = (shares.min(axis=0) + shares.max(axis=0)) / 2
        for screen in self.screens:
            screen.show_view(zoom, QPointF(*centre[::-1]))
