"""Finding nodes by name, their waveforms, and those that carried out an instruction."""

import numpy as np

from core.chip.netlist import CLOCK
from core.chip.simulator import Stuck
from core.vcs.debugger.disassembly import Line
from widgets.chip.shapes import DiePart
from widgets.chip.waveforms import Waveform, WaveformView
from widgets.common.parts import button, counted, fill, label, row, text_field
from widgets.common.table import Table
from workbench.app.common.context import Context
from workbench.app.panels.chip.bench import CPU, BenchPanel
from workbench.app.panels.chip.naming import describe, node_name, nodes_named, search


class WaveformsPanel(BenchPanel):
    """While an instruction is on show, they are of its cycles, with its decode lines."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.waves = WaveformView("Click a wire on the die, or find a node by its name, to watch it here.")
        self.waves.setToolTip("A click finds it on the die, a right click removes it, and Ctrl+wheel zooms")
        fill(self.view, self.waves)
        self.waves.name_clicked.connect(lambda name: self.bench.select(DiePart(self._nodes[name][0]), True))
        self.waves.removed.connect(lambda name: self.bench.watch(name, False))
        self._nodes: dict[str, list[int]] = {}
        self.bench.stepped.connect(self.show_bench)

    def show_bench(self) -> None:
        bench, history = self.bench, self.bench.history
        self._nodes = bench.watched if bench.circuit else {}
        first = bench.circuit.half_cycles + 1 - len(history) if bench.circuit else 0
        if bench.execution:
            run = bench.execution[1]
            lines = {node_name(run.netlist, n): [n] for n in (run.netlist.node(CLOCK), *run.decode_lines)}
            self._nodes, history, first = lines | self._nodes, run.levels, 0
        waves = [
            Waveform(name, history[:, nodes] @ (1 << np.arange(len(nodes))), len(nodes))
            for name, nodes in self._nodes.items()
        ]
        self.waves.show_waves(waves, first)


class NodesPanel(BenchPanel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.query = text_field(
            "Find a node or transistor", "Part of a name, a node's number, or such as t17"
        )
        self.table = Table({"Name": 22, "Node": 8, "": 7}, "Nothing has that name.")
        self.watch = button("Watch", "Show its waveform, or take that away", self._toggle_watch)
        self.off = button("Stick off", "Or heal it", lambda: self._lesion("off"))
        self.on = button("Stick on", "Or heal it", lambda: self._lesion("on"))
        self.about = label(role="muted", wrap=True)
        self._found: list[tuple[str, DiePart]] = []
        self._searched: object = None
        fill(self.view, self.query, self.table, row(self.about, self.watch, self.off, self.on, stretch=[1]))
        self.query.textChanged.connect(lambda _: self.show_bench())
        self.query.returnPressed.connect(lambda: self._locate(0))
        self.table.row_clicked.connect(self._locate)
        self.table.row_activated.connect(self._locate)
        self.table.row_activated.connect(lambda _: self._toggle_watch())

    def show_bench(self) -> None:
        netlist, selected, watched = self.bench.netlist, self.bench.selected, self.bench.watched
        if (netlist, self.query.text()) != self._searched:
            self._searched = netlist, self.query.text()
            self._found = list(search(netlist, self.query.text()).items()) if netlist else []
            self.table.clearSelection()
        self.table.hint = "Nothing has that name." if netlist else "There is no netlist yet."
        self.table.show_rows(
            [(name, self._number(name, part), "watched" * (name in watched)) for name, part in self._found]
        )
        is_transistor = bool(selected and selected.is_transistor)
        self.off.setVisible(is_transistor)
        self.on.setVisible(is_transistor)
        self.watch.setVisible(not is_transistor)
        self.watch.setEnabled(selected is not None)
        self.watch.setText("Unwatch" if self._chosen_name() in watched else "Watch")
        self.about.setText(describe(netlist, selected) if netlist and selected else "")

    def _number(self, name: str, part: DiePart) -> str:
        if part.is_transistor or self.bench.netlist is None:
            return ""
        bits = len(nodes_named(self.bench.netlist, name))
        return f"{bits} bits" if bits > 1 else str(part.number)

    def _locate(self, place: int) -> None:
        if place < len(self._found):
            self.table.selectRow(place)
            self.bench.select(self._found[place][1], locate=True)

    def _chosen_name(self) -> str:
        """That of the chosen row, which may be a bus, unless another node has been selected since."""
        netlist, part, place = self.bench.netlist, self.bench.selected, self.table.selected_row
        if netlist is None or part is None or part.is_transistor:
            return ""
        is_row = place is not None and self._found[place][1] == part
        return self._found[place or 0][0] if is_row else node_name(netlist, part.number)

    def _toggle_watch(self) -> None:
        if name := self._chosen_name():
            self.bench.watch(name, name not in self.bench.watched)

    def _lesion(self, stuck: Stuck) -> None:
        if (part := self.bench.selected) and part.is_transistor:
            self.context.show_panel("lesions")
            self.bench.toggle_lesion(part.number, stuck)


class ExecutionPanel(BenchPanel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.summary = label(wrap=True)
        self.table = Table({"Kind": 7, "Node": 20}, "")
        self._nodes: list[int] = []
        fill(self.view, self.summary, self.table)
        self.table.row_clicked.connect(lambda place: self.bench.select(DiePart(self._nodes[place]), True))
        self.table.row_activated.connect(lambda place: self.bench.watch(str(self.table.rows[place][1])))
        context.line_selected.connect(self._follow_selection)

    def show_bench(self) -> None:
        shown = self.bench.execution
        self.summary.setVisible(shown is not None)
        self.table.hint = (
            "Click an instruction in the disassembly, to see the decode lines and nodes that carry it out."
            if self.bench.netlist and self.bench.title == CPU
            else "With the 6502's netlist, this shows the nodes that carry out an instruction."
        )
        if shown is None:
            return self.table.show_rows([])
        line, run = shown
        kinds = {"decode": run.decode_lines, "control": run.control_lines}
        lines = {node for nodes in kinds.values() for node in nodes}
        others = sorted(set(run.nodes.tolist()) - lines, key=lambda node: not run.netlist.name_of(node))
        kinds["other"] = others
        self._nodes = [node for nodes in kinds.values() for node in nodes]
        self.table.show_rows(
            [(kind, node_name(run.netlist, node)) for kind, nodes in kinds.items() for node in nodes]
        )
        words = f"${line.address:04X} {line.text}, in {counted(run.cycles, 'cycle')}."
        self.summary.setText(
            words + " The game does not reach it soon, so the chip jumped there." * run.forced
        )

    def _follow_selection(self, line: Line) -> None:
        if not self.view.visibleRegion().isEmpty() and self.bench.netlist and self.bench.title == CPU:
            self.bench.show_line(line)
