"""The log of what the program wrote."""

from collections.abc import Callable, Sequence
from typing import Any

from core.vcs.debugger.write_log import WriteLog
from core.vcs.timeline.edits import Position
from widgets.common.numbers import tell_rule
from widgets.common.parts import action_button, comma_list, fill, number_box, row, text_field
from widgets.common.table import Table
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.panels.panel import Panel

_COLUMNS = {"Frame": 6, "Line": 4, "Cycle": 5, "PC": 5, "Value": 7, "To": 10}


class _Rows(Sequence[Sequence[object]]):
    """Formats only the writes that are looked at, since a log may hold a million."""

    def __init__(self, log: WriteLog) -> None:
        self.log = log

    def __len__(self) -> int:
        return len(self.log)

    def __getitem__(self, index: Any) -> Any:
        write = self.log[index]
        value, place = f"${write.value:02X} {write.value:3}", f"${write.address:02X} {write.name}"
        return write.frame, write.scanline, write.cycle, f"${write.pc:04X}", value, place


class WritesPanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.only = text_field(
            "Only these, such as GRP0, $B1", "Cells and registers, with commas between them"
        )
        tell_rule(self.only)
        self.frames = number_box("How many of the latest frames are logged", 3600, prefix="Frames: ")
        self.table = Table(_COLUMNS, "")
        self._asked: object = None
        self._places: list[str] | None = None
        export = action_button(context.actions["export_writes"])
        fill(self.view, row(self.only, self.frames, export), self.table)
        self.only.editingFinished.connect(self._filter)
        self.frames.valueChanged.connect(lambda _: context.changed.emit())
        self.table.row_activated.connect(self._go_to)
        context.actions.bind("export_writes", self._export)

    def start_afresh(self) -> None:
        self.only.clear()
        self._places = None

    def refresh(self) -> None:
        debugger = self.context.debugger
        if self.context.playing:
            self._asked, self.table.hint = None, "Pause to see what the game wrote."
            self.table.show_rows([])
            return
        self.table.hint = "Nothing was written there in these frames."
        asked = (debugger.position, debugger.timeline.branch.version, self.frames.value(), self._places)
        if asked != self._asked:  # Or a cancelled log would start again at once.
            self._asked = asked
            self.table.show_rows([])
            self._log("Logging writes", lambda log: log, self._show)

    def _show(self, log: WriteLog) -> None:
        self.table.show_rows(_Rows(log))
        self.table.scrollToBottom()

    def _log(self, title: str, use: Callable[[WriteLog], object], then: Callable[[Any], object]) -> None:
        frames, places = self.frames.value(), self._places
        self.context.borrow(
            title, lambda it, progress: use(it.write_log(frames, places, progress=progress)), then
        )

    def _filter(self) -> None:
        self._places = comma_list(self.only) or None
        self.context.changed.emit()

    def _go_to(self, at: int) -> None:
        if isinstance(rows := self.table.rows, _Rows):
            self.context.show_panel("source" if self.context.debugger.source else "disassembly")
            self.context.seek(Position(*rows.log[at][:2]))

    def _export(self) -> None:
        self.context.set_playing(False)
        path = dialogs.ask_for_path(self.context, "Export the write log", "CSV (*.csv)", "writes.csv")
        if path:
            done = f"Wrote {path.name}."
            self._log("Exporting writes", lambda log: log.to_csv(path), lambda _: self.context.notify(done))
