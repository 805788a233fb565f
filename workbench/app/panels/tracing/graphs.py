"""A recovered graph against a true one: as a diagram, on the frame and as matrices."""

from functools import partial

from core.reporting.diagram import Edge
from core.study.method import REGISTRY
from core.study.study import Study
from oracle.oracle import Oracle
from resources.colours import backdrop_of
from widgets.common.captions import Heading, Readout
from widgets.common.choices import Choice
from widgets.common.export import Rows
from widgets.common.parts import STRETCH, button, column, counted, fill, holder, label, number_box, row
from widgets.tracing.diagram import Diagram
from widgets.tracing.drawing import EdgeKey
from widgets.tracing.matrices import Matrices
from widgets.tracing.on_frame import GraphOnFrame
from widgets.tracing.pointer import Shown, Thing
from workbench.app.common.context import Context
from workbench.app.common.dialogs import export_button, export_file
from workbench.app.explainer.questions import LIVE_HORIZON
from workbench.app.explainer.shared_oracle import OracleWork
from workbench.app.panels.tracing.edge_instructions import EdgeInstructions
from workbench.app.panels.tracing.graphing import (
    GraphRequest,
    Graphs,
    edge_rows,
    find_graphs,
    graph_methods,
    save_graphml,
)
from workbench.app.panels.tracing.tracing_panel import CauseChoice, TracingPanel
from workbench.comparison.answering import merge, working_copy
from workbench.comparison.asking import moment_of
from workbench.comparison.edges import TRUE_GRAPHS
from workbench.comparison.shares import title_of

_FIRST_METHOD = "connectomics"
_FEW, _MOST = 6, 48
"""Edges: those drawn at first and added on each request, and the limit."""
_LIVE_EVERY = 6
"""Frames between live graphs, at the least. Faster ones could not be read."""


class GraphsPanel(TracingPanel):
    doing, uses_oracle = "Finding the graphs", True
    result: Graphs | None

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.method = Choice("The method whose graph is compared")
        self.truth = Choice(
            "The true graph. A method's own is the one on which the wiring claim marks it.",
            {"Its own truth": ""} | {each.title: id for id, each in TRUE_GRAPHS.items()},
        )
        self.lag = number_box("Frames from source to target", 99, prefix="Lag ", value=2)
        self.limit = _FEW
        self.more = button("More edges", "Draw the next strongest too", lambda: self._open(_FEW))
        self.fewer = button("Fewer", "Draw only the strongest", lambda: self._open(-_FEW))
        self.focus = CauseChoice("Show only this cell's edges", "All cells")
        self.heading, self.key, self.instructions = Heading(), EdgeKey(), EdgeInstructions(self)
        self.meaning = Readout()
        self.diagram, self.frame, self.matrices = self._views = Diagram(), GraphOnFrame(), Matrices()
        layouts = {
            "Diagram, frame": (self.diagram, self.frame),
            "Diagram": (self.diagram,),
            "Frame": (self.frame,),
            "Matrices": (self.matrices,),
        }
        self.layout = Choice("How the graphs are shown", layouts)
        views = row(*self._views, gap=14, stretch=(4, 5, 1))
        self.page = holder(column(self.heading, self.meaning, self.key, views))
        self.export = export_button(context, "graph", self.page, self.rows)
        self.export.menu().addAction("Graph as GraphML…", self._export_graphml)
        compared = self.method, label("against", "muted"), self.truth, self.lag
        controls = row(*compared, STRETCH, self.focus, self.layout, self.export)
        fill(self.view, controls, self.page, row(self.instructions, self.again, self.fewer, self.more))
        self._chosen: Edge | None = None
        self._offered_for: object = None
        self._live: Study | None = None
        self._was_live = False
        context.controls.listen_to(self.view)
        for asked in (self.method.currentIndexChanged, self.truth.currentIndexChanged, self.lag.valueChanged):
            asked.connect(self.follow)
        self.method.activated.connect(lambda _: setattr(self.current, "asked", True))
        for box in (self.focus, self.layout):
            box.currentIndexChanged.connect(self.draw)
        for view in self._views:
            view.pointer.hovered.connect(self._hover)
            view.pointer.clicked.connect(self._click)
        self.matrices.hide()

    def start_afresh(self) -> None:
        super().start_afresh()
        self._live, self.limit = None, _FEW
        self.focus.forget()
        self.instructions.clear()

    def refresh(self) -> None:
        was_live, self._was_live = self._was_live, self.current.live
        if self._was_live and not was_live:  # Work on the paused frame would hold up the live graphs.
            self.slot.stop()
            self._wanted = None
        if not (self._was_live and was_live):
            self.explainer.catch_up()
        self.follow()

    def subject(self) -> tuple[Study | None, Oracle | None]:
        """A running game is followed directly, so that the explainer's unseen methods cost nothing."""
        if not (self.current.live and self.context.ready):
            self._live = None
            return super().subject()
        debugger = self.context.debugger
        if self._live is None or abs(debugger.position.frame - self._live.task.state.frame) >= _LIVE_EVERY:
            self._live = Study(moment_of(debugger, LIVE_HORIZON, self.context.joystick))
        return self._live, Oracle(self._live.task, 1)

    def settings(self, study: Study) -> GraphRequest:
        """A running game leaves time for the data flow alone."""
        lag = min(self.lag.value(), study.task.horizon)
        if not (self.current.live and self.method.count()):
            self._offer_methods(study)
        if self.current.live:
            return GraphRequest("", {}, "dataflow", lag, self.choices.protocol)
        method = self.method.currentData()
        self.lag.setVisible(method not in REGISTRY or "lag" in REGISTRY[method].defaults)
        parameters = self.choices.parameters.get(method, {})
        return GraphRequest(method, parameters, self.truth.value, lag, self.choices.protocol)

    def work(self, study: Study, settings: GraphRequest) -> OracleWork:
        return partial(find_graphs, working_copy(study), settings)

    def keep(self, study: Study, result: Graphs) -> None:
        self._chosen = None
        self.instructions.clear()
        if merge(study, result.study):
            self.explainer.cache.note_gain(study)

    def draw(self) -> None:
        graphs, layout = self.result, self.layout.value
        for view in self._views:
            view.setVisible(view in layout)
        self.export.setEnabled(graphs is not None)
        for each in (self.more, self.fewer):
            each.setVisible(graphs is not None and self.matrices not in layout)
        if graphs is None:
            self.meaning.show_text("")
            self.heading.show_heading("", "")
            self.key.show_key({}, "")
            self.diagram.show_graph(Shown(), 1, self.status.text)
            self.matrices.show_graph(Shown(), None, self.status.text)
            self.frame.hint = "" if self.diagram in layout else self.status.text
            return self.frame.show_image(None)
        task, comparison, request = graphs.study.task, graphs.comparison, graphs.request
        self.focus.offer(task.causes, self.current.names)
        focus, names = self.focus.chosen, self.focus.names
        shown = Shown(comparison.edges(focus, self.focus.named), names, focus, self.limit)
        self.fewer.setEnabled(self.limit > _FEW)
        self.more.setEnabled(self.limit < min(len(shown.edges), _MOST))
        hint = "There are no edges." if focus is None else f"{names[focus]} has no edges."
        self.diagram.show_graph(shown, request.lag, hint)
        self.matrices.show_graph(shown, comparison, hint)
        self.frame.show_image(backdrop_of(graphs.picture, 0.6) // 3 * 2, task.state.tv_format)
        self.frame.show_graph(shown, graphs.anchors)
        on_frame = " The picture has only cells that show on it." * (self.frame in layout)
        self.meaning.show_text(f"An edge is true if {TRUE_GRAPHS[request.truth].meaning}.{on_frame}")
        self.key.show_key(comparison.key, "" if comparison.said is None else comparison.scores)
        truth = "true data flow" if request.truth == "dataflow" else "true effects"
        what = "The" if comparison.said is None else f"{title_of(request.method)} against the"
        when = f"from frame {task.state.frame:,}, over {counted(request.lag, 'frame')}"
        self.heading.show_heading(f"{what} {truth} {when}", self.status.text or graphs.problem)
        self._hover(None)

    def rows(self) -> Rows:
        return edge_rows(self.result, self.focus.names) if self.result else ()

    def _open(self, more: int) -> None:
        self.limit += more
        self.draw()

    def _offer_methods(self, study: Study) -> None:
        if self._offered_for != (key := (study, len(study.findings))):
            self._offered_for, ids = key, ["", *graph_methods(study)]
            if ids != list(map(self.method.itemData, range(self.method.count()))):
                chosen = self.method.currentData() if self.method.count() else _FIRST_METHOD
                self.method.blockSignals(True)
                self.method.clear()
                for id in ids:
                    self.method.addItem(title_of(id) or "No method", id)
                self.method.setCurrentIndex(max(self.method.findData(chosen), 0))
                self.method.blockSignals(False)

    def _title(self, edge: Edge) -> str:
        return f"{self.focus.names[edge.source]} → {self.focus.names[edge.target]}"

    def _verdict(self, edge: Edge, graphs: Graphs) -> str:
        return f"{self._title(edge)} {graphs.comparison.meaning(edge.kind)}"

    def _hover(self, thing: Thing) -> None:
        for view in self._views:
            view.pointer.light(self._chosen if thing is None else thing)
        if isinstance(thing, Edge) and thing != self._chosen and self.result:
            true, said, at = self.result.comparison.true, self.result.comparison.said, thing[:2]
            weights = f"true {true[at]:.2g}" + ("" if said is None else f", recovered {said[at]:.2g}")
            self.instructions.hover(f"{self._verdict(thing, self.result)} ({weights}).")
        else:
            self.instructions.hover("")

    def _click(self, thing: Thing) -> None:
        self._chosen = thing if isinstance(thing, Edge) else None
        self.instructions.clear()
        if isinstance(thing, Edge) and self.result:
            task, lag = self.result.study.task, self.result.request.lag
            if thing.kind == "unfounded":
                self.instructions.say(f"{self._verdict(thing, self.result)}.")
            else:
                self.instructions.trace(task, lag, thing, self._title(thing))
        elif isinstance(thing, int) and self.result:
            self.focus.choose(None if thing == self.focus.chosen else thing)
            if (cause := self.result.study.task.causes[thing]).kind == "ram":
                self.context.select_cell(cause.index)
        self._hover(None)

    def _export_graphml(self) -> None:
        if self.result:
            export_file(self.context, "graph.graphml", partial(save_graphml, self.result, self.focus.names))
