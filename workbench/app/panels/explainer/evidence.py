"""One plot at a time: a cause's effect, the deletion and insertion curves, or a method's own extras."""

from functools import partial

from core.study.method import ORACLE
from core.study.study import Study
from core.study.truth import Effects
from widgets.common.choices import NarrowChoice
from widgets.common.parts import column, fill, holder, row
from widgets.explainer.chart import Chart, Figure
from widgets.explainer.key import FlowingKey
from workbench.app.common.context import Context
from workbench.app.common.dialogs import export_button
from workbench.app.common.worker import JobSlot
from workbench.app.panels.explainer.figures import (
    effect_figure,
    figure_rows,
    is_swept,
    method_figures,
    sweep_cause,
)
from workbench.app.panels.panel import ExplainerPanel
from workbench.comparison.naming import cause_name

_NOTHING = "Click a cause or a verdict in a pane to see the effect of each of its values."


class EvidencePanel(ExplainerPanel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.choice, self.chart, self.legend = NarrowChoice("What to plot"), Chart(), FlowingKey()
        self._wanted = ""
        """The title that the user chose; "" for the selected cause's effect."""
        self._drawn: object = None
        self._titles: list[str] = []
        self._swept: tuple[Study, int] | None = None
        self._slot = JobSlot(context.worker)
        page = holder(column(self.chart, self.legend, gap=0, stretch=[1]))
        export = export_button(
            context, "evidence", page, lambda: figure_rows(it.extra) if (it := self.chart.figure) else ()
        )
        fill(self.view, row(self.choice, export, gap=2), page)
        self.choice.activated.connect(lambda at: self._choose(self._titles[at] if at else ""))
        self.current.changed.connect(lambda: context.worker.put_off(self.refresh))
        self.explainer.trial.changed.connect(self._show_trial)
        self.current.cause_selected.connect(self._show_cause)

    def refresh(self) -> None:
        study = self.current.study
        if not self.view.isVisible():
            return
        results = self.answers.findings()
        cause, names = self.current.selected, self.current.names
        if cause is None and study and (truth := study.truth(self.choices.protocol)) and truth.values.any():
            cause = int((truth.values * truth.scored).argmax())
        if study and cause is not None:
            self._sweep(study, cause)
        if self.current.live:
            results, cause = {}, None
        said = {id: self.answers.results[id].answer for id in results if id != ORACLE}
        shown = (results, said, cause, names, study and [*study.effects], self._wanted, self.current.live)
        if shown == self._drawn:
            return
        self._drawn = shown
        figures: dict[str, Figure | None] = {"Effect of a cause": None}
        if study and cause is not None:
            name = cause_name(study.task.causes[cause], names)
            figures = {f"Effect of {name}": effect_figure(study, cause, said)}
        figures |= method_figures(results, names)
        self._titles = titles = list(figures)
        title = self._wanted if self._wanted in figures else titles[0]
        self.choice.offer(titles, titles.index(title))
        figure = figures[title]
        hint = "Plots catch up when the game pauses." if self.current.live else _NOTHING
        self.chart.show_figure(figure, "" if figure else hint)
        self.legend.show_entries(figure.key if figure else {})
        self._show_trial()

    def _show_trial(self) -> None:
        self.chart.show_trial(self.explainer.trial.value)

    def _choose(self, title: str) -> None:
        self._wanted = title
        self.refresh()

    def _show_cause(self) -> None:
        self.context.show_panel("evidence")
        self._choose("")

    def _sweep(self, study: Study, cause: int) -> None:
        """Each cause is tried once, so that a cancel is heeded."""
        if self.current.live or not study.task.rom.available or is_swept(study, cause):
            return
        if self._swept != (study, cause):
            self._swept, work = (study, cause), partial(sweep_cause, cause=cause)
            self.answers.shared.run(self._slot, "Trying every value", work, partial(self._keep, study))

    def _keep(self, study: Study, effects: Effects) -> None:
        study.effects.append(effects)
        self.refresh()
