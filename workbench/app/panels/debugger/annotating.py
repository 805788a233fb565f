"""The fields under the disassembly that label, comment and mark its selected lines, and the exports."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QLineEdit

from core.support.errors import WorkbenchError
from core.vcs.debugger.addresses import CARTRIDGE, canonical
from core.vcs.debugger.annotation.annotations import Annotations
from core.vcs.debugger.annotation.program import ByteKind
from core.vcs.debugger.disassembly import Line
from core.vcs.hardware.cpu import opcodes as op
from widgets.common.choices import Choice
from widgets.common.parts import column, holder, row
from widgets.debugger.code_view import CodeView
from widgets.debugger.editors import LiveField
from workbench.app.common import dialogs
from workbench.app.common.context import Context

ACTIONS = ("label", "comment", "references", "operand_references")
_KINDS = {"As found": None} | {kind.name.title(): kind.name.lower() for kind in ByteKind if kind}
_FRAMES_AT_ONCE = 2
_PAUSES = {True: 15, False: 1}
"""Milliseconds between two bouts of tracing, by whether the game is running or the user is waiting."""


class LineAnnotator(QObject):
    """`view` shows while a line of the ROM is selected."""

    learned = Signal()
    """Coverage has caught up with a paused game, and has grown."""

    def __init__(self, context: Context, code: CodeView) -> None:
        super().__init__(context)
        self._context, self._code = context, code
        self.label, self.comment = LiveField(commits_on_leaving=True), LiveField(commits_on_leaving=True)
        self.kind = Choice("What the selected lines are. Shift+click selects a range.", _KINDS)
        self._line: Line | None = None
        """The one that the fields show, which a field that is being left still means."""
        self.label.setToolTip("A name for this place, which serves wherever an address is typed")
        self.comment.setPlaceholderText("Comment")
        for field, name in ((self.label, "Label"), (self.comment, "Comment")):
            field.setAccessibleName(name)
        self.view = holder(column(row(self.label, self.kind), self.comment))
        self.view.hide()
        self._tracing = QTimer(self, singleShot=True)
        self._has_news = False
        self._connect()

    def _connect(self) -> None:
        context, bind = self._context, self._context.actions.bind
        self.label.typed.connect(partial(self._write, Annotations.label))
        self.comment.typed.connect(partial(self._write, Annotations.comment))
        self.kind.activated.connect(lambda _: self._mark())
        self._code.selection_changed.connect(self.refresh)
        self._code.addActions([context.actions[id] for id in ACTIONS])
        self._tracing.timeout.connect(self._trace)
        context.changed.connect(self._trace_soon)
        context.game_changed.connect(self._start_afresh)
        bind("label", partial(self._edit, self.label))
        bind("comment", partial(self._edit, self.comment))
        bind("references", partial(self._show_references, of_operand=False))
        bind("operand_references", partial(self._show_references, of_operand=True))
        bind("export_source", partial(self._export, "source", ".asm"))
        bind("export_symbols", partial(self._export, "symbols", ".sym"))

    def refresh(self) -> None:
        line = self._code.selected
        self._line = line = line if line and line.bank is not None and self._context.has_game else None
        self.view.setVisible(line is not None)
        if line is None or not self._context.ready:
            return
        debugger = self._context.debugger
        offset, annotations = debugger.offset_of(f"${line.address:X}", line.bank), debugger.annotations
        own = debugger.names.labels.get(offset)
        self.label.show_text(own.name if own else "")
        self.label.setPlaceholderText(debugger.names.of_address(line.address, bank=line.bank) or "Label")
        self.comment.setPlaceholderText(f"Comment on ${line.address:04X}")
        self.comment.show_text(annotations.comments.get(offset, ""))
        if not self.kind.view().isVisible():
            kinds = (mark.kind for mark in annotations.marks if mark.start <= offset < mark.stop)
            self.kind.setCurrentIndex(next(kinds, 0))

    def _start_afresh(self) -> None:
        if self._context.ready:
            self._context.debugger.annotations.patience = 0  # `_trace` does it, a little at a time.
        self._line = None
        for field in (self.label, self.comment):
            field.setModified(False)
        self.view.hide()

    def _write(self, write: Callable[[Annotations, int, str, int | None], None], text: str) -> None:
        """The news waits, or the lines would shift under the click that has left the field."""
        context = self._context
        if line := self._line:
            context.attempted.emit()
            try:
                write(context.debugger.annotations, line.address, text, line.bank)
            except WorkbenchError as error:
                context.notify(str(error), error=True)
            QTimer.singleShot(0, context, context.changed.emit)

    def _mark(self) -> None:
        if lines := self._code.selected_range:
            (first, last), kind = lines, self.kind.value
            end = min(last.address + len(last.data) - 1, last.address | CARTRIDGE - 1)
            self._context.do(lambda it: it.annotations.mark(first.address, end, kind, first.bank))

    def _edit(self, field: QLineEdit) -> None:
        self._context.set_playing(False)
        self._context.show_panel("disassembly")
        self.refresh()
        if self._line is None:
            self._context.notify("Select a line of the ROM in the disassembly first.")
        else:
            field.setFocus()
            field.selectAll()

    def _show_references(self, of_operand: bool) -> None:
        context, line = self._context, self._code.selected
        if line is None:
            context.notify("Select a line in the disassembly first.")
        elif not of_operand:
            context.show_references(line.address, line.bank)
        elif line.target is None:
            context.notify(f"{line.text} names no address.")
        elif line.target & CARTRIDGE:
            program = context.debugger.annotations.program()
            target = (
                None if line.bank is None else program.target(program.layout.offset(line.address, line.bank))
            )
            context.show_references(line.target, None if target is None else target // program.layout.size)
        else:
            context.show_references(int(canonical(line.target, bool(op.ACCESS[line.data[0]] & op.WRITES))))

    def _export(self, what: str, ending: str) -> None:
        context = self._context
        context.set_playing(False)
        debugger, kinds = context.debugger, f"dasm {what} (*{ending})"
        name = Path(debugger.rom.name).name + "_exported" * bool(debugger.source) + ending
        lacks_patches = what == "source" and debugger.hacked_rom.patch != debugger.rom.patch
        remark = " It lacks the patches that come later on this branch." * lacks_patches
        if path := dialogs.ask_for_path(context, f"Export the {what}", kinds, name):
            context.borrow(
                f"Exporting the {what}",
                lambda it, progress: getattr(it, f"export_{what}")(path, progress=progress),
                lambda _: context.notify(f"Exported {path.name}.{remark}"),
            )

    def _trace_soon(self) -> None:
        if not self._tracing.isActive():
            self._tracing.start(_PAUSES[self._context.playing or self._context.worker.keeps_user_waiting])

    def _trace(self) -> None:
        """Coverage keeps up with play in bouts of a few milliseconds."""
        if self._context.ready:
            gathered = self._context.debugger.annotations.gathered
            known = len(gathered.sightings)
            is_done = gathered.gather(_FRAMES_AT_ONCE)
            self._has_news |= len(gathered.sightings) > known
            if not is_done:
                self._trace_soon()
            elif self._has_news and not self._context.playing:
                self._has_news = False
                self.learned.emit()
