"""The instructions of the frame on show, with the cycles that each took, and a stopwatch."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QAbstractItemView

from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.disassembly import decode_row
from core.vcs.debugger.frame_trace import FrameTrace
from core.vcs.debugger.timing import executed_table
from core.vcs.timeline.edits import Position
from widgets.common.captions import Readout
from widgets.common.parts import action_button, fill, row
from widgets.common.table import Table
from workbench.app.common.context import Context
from workbench.app.panels.panel import Panel

_COLUMNS = {"Line": 4, "Cycle": 5, "Clock": 5, "Took": 5, "Mark": 7, "Instruction": 20}
_MARK_COLUMN = 4


def stopwatch(debugger: Debugger) -> tuple[str, int | None, bool]:
    """In words, the cycles since the mark if they are known, and whether frames are still to be measured."""
    timing, since_wsync = debugger.timing, debugger.timing.since_wsync()
    facts = [] if since_wsync is None else [f"{since_wsync:,} since WSYNC"]
    frames = sorted(((timing.mark or debugger.position).frame, debugger.position.frame))
    reached = frames[1] <= debugger.timeline.branch.frames
    waiting = reached and not timing.measure(frames[0], frames[1], briefly=True)
    if (count := None if waiting else timing.since_mark()) is not None:
        facts.append(f"{abs(count):,} {'before' if count < 0 else 'since'} the mark")
    return " · ".join(facts + ["counting from the mark…"] * waiting), count, waiting


class _Instructions(Sequence[Sequence[object]]):
    """Formats only the instructions that are looked at."""

    def __init__(self, debugger: Debugger, trace: FrameTrace, done: int, since_mark: int | None) -> None:
        self._rom, self._names, self._trace = debugger.rom, debugger.names, trace
        self.table = executed_table(trace)
        self._marked = None if since_mark is None else trace.times - trace.times[done] + since_mark

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, index: Any) -> Any:
        _, _, scanline, cycle, pc, cycles, waited = self.table[index].item()
        text = decode_row(self._trace.rows[index], self._rom, self._names).text
        marked = "" if self._marked is None else f"{self._marked[index]:,}"
        return (
            scanline,
            cycle,
            3 * cycle,
            f"{cycles}+{waited}" if waited else cycles,
            marked,
            f"{pc:04X} {text}",
        )


class TimingPanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.table, self.facts = Table(_COLUMNS, ""), Readout()
        self.table.horizontalHeader().setToolTip(
            "The scanline, cycle and colour clock at which each instruction starts.\n"
            "Took: its cycles, plus any wait for WSYNC. Mark: the cycles from the mark to its start."
        )
        self._again = QTimer(self, singleShot=True, interval=10)
        self._again.timeout.connect(context.changed)
        self._position: object = None
        fill(self.view, row(self.facts, action_button(context.actions["mark_cycles"], True)), self.table)
        self.table.row_clicked.connect(self._go_to)
        self.table.row_activated.connect(self._go_to)

    def refresh(self) -> None:
        debugger, playing = self.context.debugger, self.context.playing
        if playing or not (shown := debugger.timing.on_show()):
            self.table.hint = (
                f"{'Pause' if playing else 'Step'} to see the cycles that each instruction took."
            )
            self.table.show_rows([])
            self.facts.show_text("")
            self._position = None
            return
        (trace, done), (words, since_mark, waiting) = shown, stopwatch(debugger)
        self.facts.show_text(
            " · ".join(filter(None, (f"Frame {trace.frame:,}: {trace.line_count} lines", words)))
        )
        self.table.show_rows(_Instructions(debugger, trace, done, since_mark))
        self.table.setColumnHidden(_MARK_COLUMN, since_mark is None)
        if debugger.position != self._position:
            self._position, index = debugger.position, self.table.model().index(min(done, len(trace) - 1), 0)
            if self.table.selected_row != done:  # Not under the pointer of a user who has just clicked it.
                self.table.clearSelection()
                self.table.selectRow(done)
                self.table.scrollTo(index, QAbstractItemView.ScrollHint.PositionAtCenter)
        if waiting:
            self._again.start()

    def _go_to(self, at: int) -> None:
        if isinstance(rows := self.table.rows, _Instructions):
            self.context.seek(Position(int(rows.table["frame"][at]), at))
