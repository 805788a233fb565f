"""The writes to the TIA, drawn on the screen where the beam was."""

import numpy as np
from PySide6.QtCore import QObject

from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.timing import BEAM_WRITE, register_addresses
from core.vcs.hardware.machine import HBLANK
from core.vcs.hardware.registers import TIA_WRITE_NAMES
from core.vcs.timeline.edits import Position
from widgets.common.captions import Legend
from widgets.common.parts import column, comma_list, holder, text_field
from widgets.common.screen_view import Border
from widgets.common.theme import DARK
from widgets.debugger.marked_screen import MarkedScreen
from workbench.app.common.context import Context

_AT_FIRST = ("GRP*", "PF*", "COLU*", "RESP*", "HMOVE")
_COLOURS = (*DARK.series, "#ff7373", "#ffffff")
"""They lie on the picture, which is dark in either theme."""
_RGB = np.array([list(bytes.fromhex(colour[1:])) for colour in _COLOURS], np.uint8)
_LINES = {"NTSC": 262, "PAL": 312}
_MOST_LINES = 400


class BeamWrites(QObject):
    """The part of the Screen panel that chooses the registers and answers the pointer."""

    def __init__(self, context: Context, screen: MarkedScreen) -> None:
        super().__init__(context)
        self._context, self._screen, self._writes = context, screen, np.empty(0, BEAM_WRITE)
        self._chosen, self._legend = tuple[str, ...](), Legend()
        self.registers = text_field(
            "Registers, such as GRP0, PF*", "The TIA's registers whose writes are drawn"
        )
        self.view = holder(column(self._legend, self.registers))
        self.view.hide()
        self.registers.editingFinished.connect(self._typed)
        screen.mark_hovered.connect(self._tell)
        screen.mark_clicked.connect(self._go_to)
        context.actions.bind(
            "beam_writes", lambda on: self._choose((self._chosen or _AT_FIRST) if on else ())
        )

    def refresh(self) -> None:
        debugger = self._context.debugger
        names = debugger.timing.registers
        self._context.actions["beam_writes"].setChecked(bool(names))
        self.view.setVisible(bool(names))
        if not names:
            self._screen.hide_marks()
            return
        if names != self._chosen:
            self._chosen = names
            self.registers.setText(", ".join(names))
            self._legend.show_entries({name: _COLOURS[at % len(_COLOURS)] for at, name in enumerate(names)})
        colour_of = np.zeros(len(TIA_WRITE_NAMES), int)
        for place, name in reversed(list(enumerate(names))):
            colour_of[register_addresses([name])] = place % len(_COLOURS)
        self._writes = writes = debugger.timing.writes(names)
        top, height = debugger.rom.game.first_line, self._screen.image.height() if self._screen.image else 0
        usual = (
            _LINES[debugger.console.tv_format] + 4
        )  # With room to spare, so that a long frame moves nothing.
        lines = min(int(writes["scanline"].max(initial=usual)) + 1, _MOST_LINES)
        border = Border(HBLANK, top, max(lines - top - height, 0))
        self._screen.show_marks(border, writes["x"], writes["y"], _RGB[colour_of[writes["address"]]])

    def _typed(self) -> None:
        if self.registers.isModified() and self._context.ready:
            self.registers.setModified(False)
            self._choose(tuple(comma_list(self.registers)))

    def _choose(self, names: tuple[str, ...]) -> None:
        self._context.do(lambda it: setattr(it.timing, "registers", names))

    def _tell(self, index: int) -> None:
        if index >= 0 and self._context.ready:
            self._screen.tell(_describe(self._context.debugger, self._writes[index]))

    def _go_to(self, index: int) -> None:
        self._context.seek(Position(*map(int, self._writes[index][["frame", "instruction"]].item())))


def _describe(debugger: Debugger, write: np.void) -> str:
    lines = debugger.source.lines_at(int(write["offset"]))
    place = lines[0] if lines else f"${write['pc']:04X}"
    spot = f"x {write['x']}" if write["x"] >= 0 else "in horizontal blank"
    when = f"Scanline {write['scanline']}, cycle {write['clock'] // 3}, clock {write['clock']}, {spot}"
    return f"{TIA_WRITE_NAMES[write['address']]} = ${write['value']:02X} at {place}\n{when}"
