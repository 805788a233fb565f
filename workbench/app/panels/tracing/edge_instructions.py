"""The instructions that carried one edge."""

from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget

from core.reporting.diagram import Edge
from core.vcs.debugger.addresses import RAM_START
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.disassembly import Line
from core.vcs.study.causes import GameCause
from core.vcs.study.task import GameTask
from core.vcs.trace.dataflow import CodeAddress, dataflow_graph
from widgets.common.captions import Readout
from widgets.common.parts import counted, row, tool
from workbench.app.common.worker import JobSlot, WorkerJob
from workbench.app.panels.tracing.tracing_panel import TracingPanel, bank_of


class EdgeInstructions(QWidget):
    """Names an edge and steps the disassembly through its code, from where its source is read."""

    def __init__(self, panel: TracingPanel) -> None:
        super().__init__()
        self._panel = panel
        self._slot = JobSlot(panel.context.worker)
        self.code: tuple[CodeAddress, ...] = ()
        self.words, self.lines = Readout(), QComboBox()
        self.lines.setToolTip("The instructions that carried this edge, in the order in which they first ran")
        self.lines.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.lines.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 30)
        self.steps = tool("", "The instruction before", "up"), tool("", "The next instruction", "down")
        self.setLayout(row(self.words, self.lines, *self.steps))
        self.setMinimumHeight(self.lines.sizeHint().height())
        self.lines.activated.connect(self._go_to)
        for step, by in zip(self.steps, (-1, 1), strict=True):
            step.clicked.connect(lambda _=False, by=by: self._go_to(self.lines.currentIndex() + by))
        self.clear()

    def clear(self) -> None:
        self._slot.stop()
        self.code = ()
        for widget in (self.lines, *self.steps):
            widget.hide()
        self.say("Click a cell to see its neighbours, or an edge to see its instructions.")

    def trace(self, task: GameTask, lag: int, edge: Edge, title: str) -> None:
        self.clear()
        if not task.rom.available or self._panel.current.foreign:
            return self.say(f"Open this task's game to see the instructions of {title}.")
        ends = task.causes[edge.source], task.causes[edge.target]

        def work(job: WorkerJob) -> tuple[tuple[str, ...], tuple[CodeAddress, ...]]:
            graph = dataflow_graph(task, lag)
            return graph.kinds(*ends), graph.instructions(*ends)

        self.say(f"{title}…")
        self._slot.start("Tracing", work, lambda found: self._show(title, ends[0], *found))

    def hover(self, text: str) -> None:
        """Say something else for as long as the pointer is on it."""
        self.words.show_text(text or self._said)

    def say(self, text: str) -> None:
        self._said = text
        self.words.show_text(text)

    def _show(
        self, title: str, source: GameCause, kinds: tuple[str, ...], code: tuple[CodeAddress, ...]
    ) -> None:
        context = self._panel.context
        if not code:
            return self.say(f"{title}: no instruction carried it in this run, but other values would.")
        self.say(f"{title}: {counted(len(code), 'instruction')} carried it, by {', '.join(kinds)}.")
        if context.ready:
            self.code, lines = code, [_line(context.debugger, *each) for each in code]
            self.lines.clear()
            self.lines.addItems([f"${line.address:04X}  {line.text}" for line in lines])
            for widget in (self.lines, *self.steps):
                widget.show()
            cell = RAM_START + source.index if source.kind == "ram" else -1
            self._go_to(next((at for at, line in enumerate(lines) if line.target == cell), 0))

    def _go_to(self, index: int) -> None:
        self.lines.setCurrentIndex(index % len(self.code))
        self._panel.show_code(*self.code[index % len(self.code)])


def _line(debugger: Debugger, address: int, offset: int) -> Line:
    return debugger.disassemble(address, bank_of(debugger, offset), 0, 1)[0]
