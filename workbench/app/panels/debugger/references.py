"""Who uses a place, and where the ROM holds some bytes or instructions."""

from collections.abc import Sequence

from core.support.progress import Progress
from core.vcs.debugger.addresses import RAM_START, WRITE_NAMES, bank_count
from core.vcs.debugger.annotation.annotations import MOST_HITS, CrossReference
from core.vcs.debugger.annotation.finding import is_bytes
from core.vcs.debugger.annotation.program import ByteKind
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.disassembly import Line
from widgets.common.captions import Readout
from widgets.common.choices import Choice
from widgets.common.numbers import read_place, write_signs
from widgets.common.parts import counted, fill, row, text_field
from widgets.common.table import Table
from workbench.app.common.context import Context
from workbench.app.panels.panel import Panel

_MODES = {"Uses of": "references", "Find": "find"}
_PLACEHOLDERS = {
    "references": "A label, cell, register or address",
    "find": "$A9 ?? $85, dec lives or sta GRP*",
}
_HINTS = {
    "references": "See who reads, writes, calls or jumps to a place. Click a line to go there.",
    "find": "Search all banks for bytes or instructions. * and ? are wildcards, and ; joins instructions.",
}

Hits = list[tuple[Line, str]]
"""Each line, with what is said of it."""


class ReferencesPanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.mode, self.query = Choice("What to look for", _MODES), text_field("", "Press Return to look")
        self.table, self._summary = Table({"Where": 7, "Line": 19, "What": 12}, ""), Readout()
        write_signs(self.query, self._base)
        self._lines: list[Line] = []
        fill(self.view, row(self.mode, self.query), self.table, self._summary)
        self.mode.currentIndexChanged.connect(lambda _: self._clear())
        self.query.returnPressed.connect(self._look)
        self.table.row_clicked.connect(self._go_to)
        self.table.row_activated.connect(self._go_to)
        context.references_requested.connect(self._show_references)
        context.actions.bind("find_in_rom", self._come_forward)
        context.actions.bind("cell_references", self._show_for_cell)
        self._clear()

    def start_afresh(self) -> None:
        self.query.clear()
        self._clear()

    def _base(self) -> int:
        """Bytes are hex. Until there is a digit, the text may become an instruction such as `dec`."""
        text = self.query.text()
        return 16 if self.mode.value == "find" and any(map(str.isdigit, text)) and is_bytes(text) else 10

    def _clear(self) -> None:
        self.query.setPlaceholderText(_PLACEHOLDERS[self.mode.value])
        self.table.hint, self._lines = _HINTS[self.mode.value], []
        self.table.show_rows([])
        self.table.viewport().update()
        self._summary.show_text("")

    def _come_forward(self) -> None:
        self.mode.setCurrentText("Find")
        self.context.show_panel("references")
        self.query.setFocus()
        self.query.selectAll()

    def _show_for_cell(self) -> None:
        if (cell := self.context.selected_cell) is None:
            self.context.notify("Select a cell in the RAM grid first.")
        else:
            self.context.show_references(RAM_START + cell)

    def _show_references(self, address: int, bank: int | None) -> None:
        names, number = self.context.debugger.names, f"${address:02X}"
        name = names.of_address(address, address in WRITE_NAMES, bank)
        self.mode.setCurrentText("Uses of")
        self.query.setText(name or number)
        self._look(number, bank)

    def _look(self, place: str = "", bank: int | None = None) -> None:
        text, finds = place or self.query.text(), self.mode.value == "find"

        def look(debugger: Debugger, progress: Progress) -> Hits:
            if finds:
                return [(line, _kind(line)) for line in debugger.annotations.find(text, progress=progress)]
            return _by_line(debugger.annotations.references(read_place(text), bank, progress=progress))

        self._clear()
        self.context.attempted.emit()
        if text.strip():
            self.context.borrow("Searching the ROM", look, self._show)

    def _show(self, hits: Hits) -> None:
        is_banked = bank_count(self.context.debugger.rom) > 1
        self._lines = [line for line, _ in hits]
        self.table.hint = "Nothing was found."
        self.table.show_rows([(_where(line, is_banked), line.text, words) for line, words in hits])
        self.table.clearSelection()
        self.table.scrollToTop()
        self._summary.show_text("The first " * (len(hits) == MOST_HITS) + counted(len(hits), "line"))

    def _go_to(self, at: int) -> None:
        line = self._lines[at]
        if _is_dpc_graphics(line):
            self.context.notify("That lies in the DPC's graphics, which have no address.")
        else:
            self.context.show_code(line.address, line.bank)


def _by_line(references: Sequence[CrossReference]) -> Hits:
    uses: dict[Line, list[CrossReference]] = {}
    for each in references:
        uses.setdefault(each.line, []).append(each)
    return [
        (line, ", ".join(each.kind for each in its) + " (not seen)" * (not any(each.seen for each in its)))
        for line, its in uses.items()
    ]


def _kind(line: Line) -> str:
    if line.kind == ByteKind.UNKNOWN:
        return "not reached"
    return "code, seen" if line.executed else line.kind.name.lower()


def _is_dpc_graphics(line: Line) -> bool:
    return line.bank is None and line.kind != ByteKind.UNKNOWN


def _where(line: Line, is_banked: bool) -> str:
    if _is_dpc_graphics(line):
        return f"DPC {line.address:03X}"
    return (
        f"{line.bank}:${line.address:04X}" if is_banked and line.bank is not None else f"${line.address:04X}"
    )
