"""Which method fails on which unit cartridge. A cell opens that cartridge in the explainer."""

from dataclasses import replace
from functools import partial

from core.reporting.unit_matrix import SHIPPED_UNITS, UnitMatrix, load_units
from core.support.errors import WorkbenchError
from oracle.units.catalogue import UNITS, find_unit
from oracle.units.unit import OUTPUT
from widgets.common.captions import Readout
from widgets.common.parts import button, column, fill, row
from widgets.scoring.unit_card import GradeKey, UnitCard
from widgets.scoring.unit_grid import UnitGrid
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.common.worker import JobSlot, WorkerJob
from workbench.app.explainer.explainer import Explainer
from workbench.app.panels.panel import Panel
from workbench.batch.units import facts, parameters_for, run_units
from workbench.registry import list_methods

_SHIPPED = "The matrix that ships. Point at a cell for its figures; click it to open the explainer."


class UnitsPanel(Panel):
    needs_game = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.grid, self.details, self.source = UnitGrid(), UnitCard(), Readout()
        self.run = button("Run all", "Run every method on every unit: a minute or two", self._run_all)
        self.load = button("Load…", "Show a units.json that vcs-workbench units wrote", self._load)
        matrix = column(self.grid, GradeKey())
        fill(
            self.view,
            row(self.run, self.load, self.source),
            row(matrix, self.details, gap=16, stretch=(3, 1)),
        )
        self.grid.cell_pointed.connect(self._describe)
        self.grid.unit_pointed.connect(partial(self._describe, ""))
        self.grid.cell_chosen.connect(self._choose)
        self._slot = JobSlot(context.worker)
        self._seen = False

    def refresh(self) -> None:
        """When first seen, it shows the matrix that ships."""
        if self._seen:
            return self._take(self.grid.matrix) if self.grid.matrix.units else None
        self._seen = True

        def work(_: WorkerJob) -> UnitMatrix:
            list_methods()  # The first call imports them all.
            return load_units(SHIPPED_UNITS)

        self.context.worker.start("", work, self._start_from)

    def _start_from(self, shipped: UnitMatrix) -> None:
        if not self.grid.matrix.results:
            self.grid.show_matrix(shipped)
            self._show(shipped, _SHIPPED)

    def _show(self, matrix: UnitMatrix, source: str) -> None:
        self.grid.show_matrix(replace(self.grid.matrix, results=()))
        self._take(matrix)
        self.source.show_text(source)
        self._describe("", self.grid.matrix.units[0].id)

    def _take(self, news: UnitMatrix) -> None:
        """Every unit and every known method has its place, whether or not it has been run."""
        known = self.grid.matrix
        methods = dict.fromkeys([*(each.id for each in list_methods()), *known.methods, *news.methods])
        results = {(each.method, each.unit): each for each in (*known.results, *news.results)}
        units = known.units or tuple(map(facts, UNITS))
        self.grid.show_matrix(UnitMatrix(units, tuple(methods), tuple(results.values())))

    def _run_all(self) -> None:
        def work(job: WorkerJob) -> None:
            run_units(jobs=None, progress=job.progress, on_partial=job.deliver)

        self._show(UnitMatrix((), (), ()), "A run of your own, with any plug-ins.")
        self._slot.start("Running the units", work, on_partial=self._take)

    def _load(self) -> None:
        if path := dialogs.ask_for_path(self.context, "Load a matrix", "Unit matrices (*.json)"):
            try:
                loaded = load_units(path)
            except WorkbenchError as error:
                return self.context.notify(str(error), error=True)
            self._show(loaded, f"From {path.name}.")

    def _describe(self, method: str, unit: str) -> None:
        self.details.show_unit(self.grid.matrix, unit, method)

    def _choose(self, method: str, unit: str) -> None:
        """The method is run first, since the kind of its answer decides which answer is expected."""
        self.context.worker.start(
            f"Running {method} on {unit}",
            lambda job: run_units([unit], [method], progress=job.progress),
            partial(self._open, method, unit),
        )

    def _open(self, method: str, id: str, news: UnitMatrix) -> None:
        self._take(news)
        unit, kind = find_unit(id), news.results[0].kind
        Explainer.of(self.context).open(
            unit.task(),
            methods=[method],
            expected=unit.expected(kind if kind in ("slope", "contribution") else "importance"),
            names=dict(enumerate(unit.inputs)) | {OUTPUT.cell: "output"},
            parameters={each.id: parameters_for(each, unit) for each in list_methods()},
        )
