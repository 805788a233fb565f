"""Finding a cell by saying what its value did."""

from functools import partial

from core.vcs.debugger.search import AGAINST_LAST_LOOK
from widgets.common.captions import Readout
from widgets.common.numbers import tell_rule
from widgets.common.parts import button, counted, fill, row, text_field, tool
from widgets.common.table import Table
from widgets.debugger.ram_grid import cell_title
from workbench.app.common.context import Context
from workbench.app.panels.debugger.ram import read_value
from workbench.app.panels.panel import Panel

_HOW = (
    "Pause and press Start. Step until the thing you are after has moved, "
    "then say what its value did. Repeat until few cells are left."
)


class SearchPanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.table, self._summary = Table({"Cell": 10, "Now": 5, "Last look": 9, "Name": 10}, _HOW), Readout()
        self.start = button("Start", "Make every cell a candidate, and look at its value", self._start)
        self.tests = {
            test: button(
                test.title(), f"Keep the cells that {test} since the last look", partial(self._narrow, test)
            )
            for test in AGAINST_LAST_LOOK
        }
        self.tests["unchanged"].setToolTip("Keep the cells that are as they were at the last look")
        self.value = text_field("Equals 177 or $B1", "Keep the cells that hold this value.")
        tell_rule(self.value)
        self.value.returnPressed.connect(lambda: self._narrow("equals"))
        self._back = tool("", "Take back the last test", "undo")
        self._back.clicked.connect(lambda: context.do(lambda it: it.search.back()))
        self._started = False
        self._cells: list[int] = []
        controls = row(self.start, *self.tests.values(), self.value, gap=4)
        fill(self.view, controls, self.table, row(self._summary, self._back))
        self.table.row_clicked.connect(lambda at: context.select_cell(self._cells[at]))
        context.actions.bind("find", self._come_forward)

    def start_afresh(self) -> None:
        self._started = False

    def refresh(self) -> None:
        debugger = self.context.debugger
        search, ram = debugger.search, debugger.ram
        self._started |= bool(search.steps)  # A session may bring a search along.
        cells = self._cells = search.candidates if self._started else []
        self.table.hint = "No cell is left. Take back a test, or start again." if self._started else _HOW
        last_look, name = search.last_look, debugger.names.of_cell
        self.table.show_rows([(cell_title(at), ram[at], last_look[at], name(at)) for at in cells])
        left = f"{counted(len(cells), 'cell')} left"
        steps = ", ".join(search.steps) or "now step, then say what the value did"
        self._summary.show_text(f"{left}: {steps}" if self._started else "")
        self._back.setVisible(bool(search.steps))
        for test in self.tests.values():
            test.setEnabled(self._started)

    def _start(self) -> None:
        self._started = True
        self.context.do(lambda it: it.search.start())

    def _narrow(self, test: str) -> None:
        self._started, text = True, self.value.text()
        self.context.do(lambda it: it.search.narrow(test, read_value(text, 10) if test == "equals" else None))

    def _come_forward(self) -> None:
        self.context.show_panel("search")
        self.start.setFocus()
