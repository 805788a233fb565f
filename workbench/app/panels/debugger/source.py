"""The author's own lines around the PC, from the listing."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget

from core.support.errors import WorkbenchError
from core.vcs.debugger.addresses import CARTRIDGE, bank_size, is_number
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.symbols.source import NO_LISTING, ProgramSource, SourceLine
from core.vcs.debugger.timing import CycleRange
from widgets.common.captions import Banner, Readout
from widgets.common.choices import NarrowChoice
from widgets.common.parts import STRETCH, action_button, button, column, fill, hint, holder, row, text_field
from widgets.debugger.source_view import SourceView
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.panels.panel import Panel


class SourcePanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.code, self.caption, self.notice = SourceView(), Readout(), Banner()
        self.files = NarrowChoice("The file on show")
        self.place = text_field("Line or text", "A line's number, or text to find. Return finds the next.")
        self.why_empty, self._pages = hint(""), QStackedWidget()
        self._file, self._shown, self._position = "", object(), object()
        choose = button("Choose a listing…", "Use a listing from elsewhere than beside the ROM", self._choose)
        follow = button("PC", "Go back to the next line", self._follow_again)
        steps = (action_button(context.actions[id]) for id in ("line", "line_over", "step_out"))
        top = row(self.files, self.place, follow, stretch=[1, 1])
        self._pages.addWidget(holder(column(STRETCH, self.why_empty, row(STRETCH, choose, STRETCH), STRETCH)))
        self._pages.addWidget(holder(column(top, self.notice, self.code, row(self.caption, *steps))))
        fill(self.view, self._pages)
        self.files.activated.connect(lambda index: self._show_file([*context.debugger.source.files][index]))
        self.place.returnPressed.connect(lambda: context.do(self._find))
        self.code.breakpoint_toggled.connect(self._toggle)
        self.code.line_activated.connect(self._run_to)
        for id, act in (("breakpoint", self._toggle), ("run_to", self._run_to)):
            own = QAction(context.actions[id].text(), self.code)
            own.setShortcuts(context.actions[id].shortcuts())
            own.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            own.triggered.connect(lambda _=False, act=act: act(self._cursor()))
            self.code.addAction(own)
        context.code_requested.connect(self._go_to)

    def refresh(self) -> None:
        debugger = self.context.debugger
        source = debugger.source
        self._pages.setCurrentIndex(bool(source))
        if not source:
            self.why_empty.setText(next(iter(source.notices), NO_LISTING))
            return
        if self._shown is not source.files:
            self._shown, self._position = source.files, None
            self._file = self._file if self._file in source.files else next(iter(source.files))
            self.notice.show_notice(" ".join(source.notices))
            self.notice.setVisible(bool(source.notices))
        here = source.next_lines()
        follows = bool(here) and debugger.position != self._position and not self.context.playing
        if follows:
            self._position, self._file = debugger.position, here[0].file
        self.caption.show_text(_whereabouts(here))
        self.files.offer([*source.files], [*source.files].index(self._file))
        self.code.show_lines(source.files[self._file])
        self.code.next_lines = [line.number for line in here if line.file == self._file]
        self.code.stops = _stops(debugger, self._file)
        self.code.has_code = partial(source.has_code, self._file)
        self.code.cycles_of = partial(_cycles, source, debugger.timing.taken(), self._file)
        if follows:
            self.code.reveal(here[0].number)

    def _cursor(self) -> int:
        return self.code.selected or next(iter(self.code.next_lines), 1)

    def _show_file(self, file: str, number: int | None = None) -> None:
        self.refresh()
        self._file = file
        self.refresh()
        self.code.selected = number
        self.code.reveal(number or 1)

    def _follow_again(self) -> None:
        self._position = None
        self.context.set_playing(False)
        self.context.changed.emit()

    def _go_to(self, address: int, bank: int | None) -> None:
        if self.context.ready and address & CARTRIDGE:
            debugger, size = self.context.debugger, bank_size(self.context.debugger.rom)
            bank = debugger.disassemble(address, bank, 0, 1)[0].bank or 0
            for line in debugger.source.lines_at(bank * size + address % size)[:1]:
                self._show_file(line.file, line.number)

    def _find(self, debugger: Debugger) -> None:
        """Text is looked for after the cursor, and then in the other files."""
        files, text = debugger.source.files, self.place.text().strip().lower()
        if text.isdigit() and is_number(text):
            self._show_file(self._file, min(max(int(text), 1), len(files[self._file])))
            return
        order = {file: index for index, file in enumerate(files)}
        found = [
            (file, at) for file in files for at, line in enumerate(files[file], 1) if text in line.lower()
        ]
        if not found:
            raise WorkbenchError(f"The source has no {self.place.text().strip()!r}.")
        cursor = order[self._file], self.code.selected or 0
        self._show_file(*min(found, key=lambda place: (order[place[0]], place[1]) <= cursor))

    def _toggle(self, number: int) -> None:
        def toggle(debugger: Debugger) -> None:
            line, points = debugger.source.find(self._file, number), debugger.breakpoints
            present = points.on_line(line.file, line.number)
            for point in present:
                points.remove(point)
            if not present:
                points.break_at(f"{line.file}:{line.number}")

        self.context.do(toggle)

    def _run_to(self, number: int) -> None:
        place = f"{self._file}:{number}"
        self.context.travel("Running", lambda it, progress: it.run_to(place, progress=progress))

    def _choose(self) -> None:
        if path := dialogs.ask_for_path(self.context, "Choose a listing", "Listings (*.lst *.txt)"):
            self.context.set_playing(False)
            self.context.borrow(
                "Reading", lambda it, _: it.source.load(path), lambda _: self.context.changed.emit()
            )


def _whereabouts(here: list[SourceLine]) -> str:
    if not here:
        return "The listing does not have the next instruction."
    return (
        f"{here[0]} ▸ {here[-1]}  {' '.join(here[-1].text.partition(';')[0].split())}"
        if here[1:]
        else str(here[0])
    )


def _stops(debugger: Debugger, file: str) -> dict[int, bool]:
    points, stops = debugger.breakpoints, dict[int, bool]()
    for point in points:
        for line in points.lines_of(point):
            if line.file == file:
                stops[line.number] = stops.get(line.number, False) or point.enabled
    return stops


def _cycles(source: ProgramSource, taken: dict[int, CycleRange], file: str, number: int) -> str:
    """Only for a line that is one instruction."""
    offsets = source.instructions(file, number)
    runs = [taken[offset] for offset in offsets if offset in taken]
    if not runs or offsets != source.offsets(file, number):
        return ""
    return str(CycleRange(min(each.least for each in runs), max(each.most for each in runs)))
