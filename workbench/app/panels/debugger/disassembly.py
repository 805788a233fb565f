"""The code around the PC, or wherever the user has gone."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction

from core.vcs.debugger.addresses import bank_count
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.disassembly import Line
from core.vcs.timeline.edits import read_register
from resources.palettes import palette
from widgets.common.choices import Choice
from widgets.common.numbers import read_place, tell_rule
from widgets.common.parts import action_button, button, fill, row, text_field
from widgets.common.theme import set_icon
from widgets.debugger.code_view import CodeView
from workbench.app.common.context import Context
from workbench.app.common.patching import ask_for_bytes, ask_for_code
from workbench.app.panels.debugger.annotating import LineAnnotator
from workbench.app.panels.panel import Panel

_LINES_ABOVE = 4


class DisassemblyPanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.code = CodeView()
        self.annotator = LineAnnotator(context, self.code)
        self.place = text_field("Go to $F000 or a label", "An address or a label")
        tell_rule(self.place)
        self._banks = Choice("The bank on show")
        self._follow = button("PC", "Go back to the next instruction", self._follow_pc)
        self._top: int | None = None
        """The address of the first line, or None to follow the PC."""
        self._bank: int | None = None
        self._position: object = None
        self.on_the_die = QAction("Show on the die", self)
        self.on_the_die.setToolTip("Show the decode lines and nodes that carry out the selected instruction")
        set_icon(self.on_the_die, "chip")
        self.on_the_die.triggered.connect(self._show_on_the_die)
        above = row(self.place, self._banks, self._follow, action_button(self.on_the_die))
        fill(self.view, above, self.code, self.annotator.view)
        self.annotator.learned.connect(context.changed)
        self.place.returnPressed.connect(lambda: context.do(self._go_to_place))
        self._banks.activated.connect(lambda bank: self._go_to(self.code.lines[_LINES_ABOVE].address, bank))
        self.code.scrolled.connect(self._scroll)
        self.code.resized.connect(self._fill_room, Qt.ConnectionType.QueuedConnection)
        self.code.breakpoint_toggled.connect(self._toggle)
        self.code.line_activated.connect(self._run_to)
        self.code.addActions([context.actions["breakpoint"], context.actions["run_to"]])
        context.actions.bind("breakpoint", lambda: self._toggle(self.code.selected))
        context.actions.bind("run_to", lambda: self._run_to(self.code.selected))
        self.code.addActions([context.actions["assemble"], context.actions["edit_bytes"]])
        context.actions.bind("assemble", lambda: ask_for_code(context, self._line_to_patch()))
        context.actions.bind("edit_bytes", lambda: ask_for_bytes(context, self._line_to_patch()))
        self.code.addAction(self.on_the_die)
        self.code.selection_changed.connect(self._tell_selection)
        context.code_requested.connect(self._go_to)

    def start_afresh(self) -> None:
        self._top = self._bank = self.code.selected = None
        count = bank_count(self.context.debugger.rom) if self.context.ready else 1
        self._banks.clear()
        self._banks.addItems([f"Bank {bank}" for bank in range(count)])
        self._banks.setVisible(count > 1)

    def refresh(self) -> None:
        debugger, room = self.context.debugger, max(self.code.room, _LINES_ABOVE + 2)
        pc = read_register(debugger.console, "PC")
        now = debugger.disassemble(pc, None, 0, 1)[0]
        if debugger.position != self._position:
            self._position = debugger.position
            in_sight = any(line[:2] == now[:2] for line in self.code.lines[1 : self.code.lines_in_sight - 2])
            self._top, self._bank = self.code.lines[0].address if in_sight else None, None
        if self._top is None:
            lines = debugger.disassemble(pc, None, _LINES_ABOVE, room)
        else:
            lines = debugger.disassemble(self._top, self._bank, 0, room)
        stops = {line.address for line in lines if debugger.breakpoints.at(line.address, line.bank)}
        self.code.patched = {line.address for line in lines if debugger.is_patched(line)}
        self.code.taken = debugger.timing.of_lines(lines)
        self.code.colours = palette(debugger.console.tv_format)
        self.annotator.refresh()
        self.code.show_lines(lines, now, stops)
        self._banks.setCurrentIndex(lines[0].bank or 0)

    def _fill_room(self) -> None:
        if self.context.ready and 0 < len(self.code.lines) < self.code.room:
            self.refresh()

    def _tell_selection(self) -> None:
        if self.code.selected:
            self.context.line_selected.emit(self.code.selected)

    def _show_on_the_die(self) -> None:
        from workbench.app.panels.chip.bench import ChipBench  # Here, so that the window opens sooner.

        context, line = self.context, self._line_to_patch()
        context.set_playing(False)
        context.workspace_requested.emit("Chip")
        for panel in "die", "execution":
            context.show_panel(panel)
        ChipBench.of(context).show_line(line)

    def _follow_pc(self) -> None:
        self._top = self._bank = None
        self.context.changed.emit()

    def _go_to_place(self, debugger: Debugger) -> None:
        address, bank = debugger.breakpoints.code_place(read_place(self.place.text()))
        self._go_to(address, self._bank if bank is None else bank)
        self.code.setFocus()

    def _go_to(self, address: int, bank: int | None) -> None:
        self.context.set_playing(False)
        if self.context.ready:
            debugger = self.context.debugger
            self._top, self._bank = debugger.disassemble(address, bank, _LINES_ABOVE, 1)[0].address, bank
            self.code.selected = debugger.disassemble(address, bank, 0, 1)[0]
            self._position = debugger.position
            self.refresh()

    def _scroll(self, lines: int) -> None:
        if self.context.ready and self.code.lines:
            top = self.code.lines[0].address
            nearby = self.context.debugger.disassemble(top, self._bank, max(-lines, 0), max(lines, 0) + 1)
            self._top = nearby[0 if lines < 0 else min(lines, len(nearby) - 1)].address
            self.refresh()

    def _toggle(self, line: Line | None) -> None:
        chosen = line or self.context.debugger.disassemble(None, None, 0, 1)[0]
        self.context.do(lambda it: it.breakpoints.toggle(chosen.address, chosen.bank))

    def _line_to_patch(self) -> Line:
        """The selected one as it now reads, or else the next to run."""
        address, bank = self.code.selected[:2] if self.code.selected else (None, None)
        return self.context.debugger.disassemble(address, bank, 0, 0)[0]

    def _run_to(self, line: Line | None) -> None:
        if line is None:
            self.context.notify("Select a line in the disassembly first.")
        else:
            self.context.travel(
                "Running", lambda it, progress: it.run_to(line.address, line.bank, progress=progress)
            )
