"""The stack, with its calls."""

from core.vcs.debugger.addresses import RAM_START, hardware_name
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.stack import StackEntry
from core.vcs.timeline.edits import read_register
from widgets.common.captions import Readout
from widgets.common.parts import action_button, counted, fill, row
from widgets.common.table import Table
from workbench.app.common.context import Context
from workbench.app.panels.panel import Panel


class StackPanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.table, self.facts = Table({"At": 3, "Bytes": 5, "From": 20}, ""), Readout()
        self.table.setAccessibleName("The stack")
        self.facts.setToolTip(
            "Click an entry for its code; double-click it to go back to when it was pushed."
        )
        self._entries: list[StackEntry] = []
        fill(self.view, self.table, row(self.facts, action_button(context.actions["step_out"], True)))
        self.table.row_clicked.connect(self._show_code)
        self.table.row_activated.connect(self._go_back)

    def refresh(self) -> None:
        debugger, playing = self.context.debugger, self.context.playing
        self._entries = [] if playing else debugger.stack()
        self.table.hint = "Pause to see the stack." if playing else "The stack is empty."
        self.table.show_rows(
            [(f"${it.address:02X}", it.data.hex(" ").upper(), _origin(debugger, it)) for it in self._entries]
        )
        pointer, calls = read_register(debugger.console, "SP"), sum(it.kind == "call" for it in self._entries)
        trick = f"a push writes {hardware_name(pointer, write=True) or 'the TIA'}"
        self.facts.show_text(
            ""
            if playing
            else f"SP ${pointer:02X} · {trick if pointer < RAM_START else counted(calls, 'call')}"
        )

    def _show_code(self, at: int) -> None:
        if (entry := self._entries[at]).pc is not None:
            self.context.show_code(entry.pc, entry.bank)

    def _go_back(self, at: int) -> None:
        if position := self._entries[at].position:
            self.context.seek(position)


def _origin(debugger: Debugger, entry: StackEntry) -> str:
    if entry.pc is None:
        return f"not pushed: {entry.text}" if entry.text else "not pushed"
    lines = debugger.source.lines_at(entry.offset)
    return (
        f"{entry.text} at {lines[0] if lines else f'${entry.pc:04X}'}{'' if entry.position else ', probably'}"
    )
