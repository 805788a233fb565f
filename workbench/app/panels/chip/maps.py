"""A method's map beside the truth, both on the die."""

import numpy as np
from numpy.typing import NDArray

from core.chip.work import ChipMap, lesions_in_words
from core.study.causes import MAX_HORIZON
from core.study.subject import Access
from widgets.chip.die_view import DieView
from widgets.chip.shapes import DiePart
from widgets.common.captions import Readout
from widgets.common.choices import NarrowChoice
from widgets.common.parts import button, column, fill, holder, label, number_box, row, text_field, tool
from widgets.common.table import Table
from widgets.common.theme import theme
from workbench.app.common.context import Context
from workbench.app.common.worker import JobSlot
from workbench.app.panels.chip.bench import CPU, BenchPanel
from workbench.app.panels.chip.die import credit_line
from workbench.app.panels.chip.naming import buses_among, describe, node_name
from workbench.chip_maps import map_chip
from workbench.registry import list_methods

_ASK = "Which nodes, as they are now, decide a later output? Choose a method, and Explain."
_MEASURES = "The measures of the standard protocol. 1 is best."


class ChipMapsPanel(BenchPanel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._job, self._listing = JobSlot(context.worker, self.bench.complain), JobSlot(context.worker)
        self._chosen: ChipMap | None = None
        self._ids = ["occlusion"]
        self._asked_of = ""
        self.methods = NarrowChoice("The method")
        self.methods.offer(["Occlusion"], 0)
        self.output = text_field("Output", "A node, register or bus, such as x or ab")
        self.output.setMaximumWidth(110)
        self.horizon = number_box("Until the output is read", MAX_HORIZON, value=6, suffix=" half-cycles")
        self.explain = button("Explain", "Run the method from the chip's present half-cycle", self._explain)
        self.results = NarrowChoice("The maps that the session keeps")
        self.forget = tool("", "Forget this map", "remove")
        self.verdict, self._name = label(wrap=True), label(role="muted")
        self.verdict.setToolTip(_MEASURES)
        self.dies = DieView(for_maps=True), DieView(for_maps=True)
        self.pointed = Readout()
        self.table = Table({"Node": 24, "Method": 10, "Truth": 10}, "")
        self._nodes: list[int] = []
        self._credit = credit_line()
        titled = zip((self._name, label("The truth", "muted")), self.dies, strict=True)
        self._pair = holder(row(*(column(title, die, gap=2) for title, die in titled), stretch=[1, 1]))
        question = row(self.methods, self.output, self.horizon, self.explain, stretch=[1])
        shown = column(self._pair, self.pointed, self.table, gap=2, stretch=[2, 0, 1])
        chooser = row(self.results, self.forget, stretch=[1])
        fill(self.view, question, chooser, self.verdict, shown, self._credit)
        for one, other in self.dies, self.dies[::-1]:
            one.view_changed.connect(other.show_view)
            one.clicked.connect(self._select)
            one.hovered.connect(self._tell_of)
        self.output.returnPressed.connect(self._explain)
        self.results.activated.connect(self._choose)
        self.forget.clicked.connect(self._forget)
        self.table.row_clicked.connect(self._locate)
        self._listing.start("", lambda _: list_methods(), lambda _: self.show_bench())  # It imports them all.

    @property
    def map(self) -> ChipMap | None:
        """The one on show."""
        maps = self.bench.work.maps
        return self._chosen if self._chosen in maps else next(reversed(maps), None)

    def start_afresh(self) -> None:
        self._job.stop()

    def show_bench(self) -> None:
        bench, found, netlist = self.bench, self.map, self.bench.netlist
        if not self._listing.busy:
            self._offer_methods()
        if netlist and self._asked_of != bench.title:
            self._asked_of = bench.title
            self.output.setText(buses_among(netlist, netlist.outputs)[0])
        self.explain.setEnabled(bench.circuit is not None)
        self.results.offer(list(map(_title, bench.work.maps)), bench.work.maps.index(found) if found else -1)
        for part in self.results, self.forget:
            part.setVisible(found is not None)
        self.verdict.setText("Explaining…" if self._job.busy else _verdict(found) if found else _ASK)
        self._name.setText(f"The map of {found.finding.explanation.method}" if found else "The method's map")
        for view in self._pair, self.pointed:
            view.setVisible(netlist is not None)
        self._credit.setVisible(netlist is not None and bench.title == CPU)
        for die in self.dies:
            die.show_shapes(bench.shapes)
            die.show_marks(())
            die.selected = bench.selected
        self.table.show_rows(self._show_map(found) if found else [])

    def _show_map(self, found: ChipMap) -> list[tuple[str, str, str]]:
        """Returns the table's rows: the nodes that either side names, the truth's first."""
        netlist, said = self.bench.netlist, found.finding.explanation.values
        fits = found.nodes < (netlist.size if netlist else np.inf)
        if netlist:
            colours = theme().changed, theme().series[2]
            for die, values, colour in zip(self.dies, (said, found.truth), colours, strict=True):
                weights = np.zeros(netlist.size)
                weights[found.nodes[fits]] = _shares(values[fits])
                die.show_marks([(weights, colour)])
        named = fits & ((said != 0) | (found.truth != 0))
        order = [place for place in np.lexsort([-abs(said), -found.truth]) if named[place]]
        self._nodes = found.nodes[order].tolist()
        return [
            (
                node_name(netlist, node) if netlist else f"node {node}",
                _figure(said[n]),
                _figure(found.truth[n]),
            )
            for n, node in zip(order, self._nodes, strict=True)
        ]

    def _offer_methods(self) -> None:
        """A chip has no gradients."""
        chosen = self._ids[self.methods.currentIndex()]
        found = [each for each in list_methods() if each.form == "map" and Access.GRADIENT not in each.access]
        self._ids = [each.id for each in found]
        self.methods.offer(
            [each.title for each in found], self._ids.index(chosen) if chosen in self._ids else 0
        )

    def _explain(self) -> None:
        self.context.attempted.emit()
        self.bench.take_over()
        if (circuit := (bench := self.bench).circuit) is None:
            return
        asked = self._ids[self.methods.currentIndex()], circuit.fork(), self.output.text().strip()
        horizon, title = self.horizon.value(), bench.title
        moment = bench.moment + f" and {circuit.half_cycles:,} half-cycles" * bool(circuit.half_cycles)

        def keep(found: ChipMap) -> None:
            if bench.title == title:
                self._chosen = found
                bench.keep(maps=(*bench.work.maps, found))
            self.show_bench()

        self._job.start(
            "Explaining the chip",
            lambda job: map_chip(*asked, horizon, moment=moment, progress=job.progress),
            keep,
        )
        self.show_bench()

    def _choose(self, place: int) -> None:
        self._chosen = self.bench.work.maps[place]
        self.show_bench()

    def _forget(self) -> None:
        self.bench.keep(maps=tuple(each for each in self.bench.work.maps if each is not self.map))

    def _tell_of(self, part: DiePart | None) -> None:
        words = describe(self.bench.netlist, part) if part and self.bench.netlist else ""
        if part and part.number in self._nodes:
            words += ": method {}, truth {}".format(*self.table.rows[self._nodes.index(part.number)][1:])
        self.pointed.show_text(words)

    def _select(self, part: DiePart) -> None:
        self.bench.select(part)
        if part.number in self._nodes:
            self.table.selectRow(self._nodes.index(part.number))

    def _locate(self, place: int) -> None:
        if self.bench.netlist:
            self.bench.select(part := DiePart(self._nodes[place]))
            self.dies[0].bring_into_view(part)


def _shares(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of the largest size. The root lets small ones be seen."""
    return np.sqrt(abs(values) / (abs(values).max(initial=0) or 1))


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e7 else f"{value:.3g}"


def _title(found: ChipMap) -> str:
    words = f"{found.finding.explanation.method}: {found.output} after {found.horizon} half-cycles"
    lesions = f", with {lesions_in_words(found.lesions)}" * bool(found.lesions)
    return words + f", from {found.moment}" * bool(found.moment) + lesions


def _verdict(found: ChipMap) -> str:
    score, explanation = found.finding.score, found.finding.explanation
    if score is None:
        return "It has no score."
    marks = {"Faithfulness": score.F, "sufficiency": score.S, "minimality": score.M}
    told = ", ".join(f"{name} {'undefined' if n is None else f'{n:.2f}'}" for name, n in marks.items())
    return " ".join([f"{told}.", score.reason or "", *explanation.warnings[-1:]]).strip()
