"""Lines of disassembly, with the PC, a cursor and a margin for breakpoints."""

from collections.abc import Collection, Mapping, Sequence
from textwrap import wrap

import numpy as np
from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.support.text import visible
from core.vcs.debugger.annotation.program import ByteKind
from core.vcs.debugger.disassembly import Line
from widgets.common.painting import draw_text
from widgets.common.theme import mono_font, theme, tint
from widgets.debugger.code_lines import MARGIN, cursor_moves, paint_breakpoint, paint_next

_COMMENT_ROWS = 3
_WIDE = 44
"""Characters from which there is room for an instruction's bytes."""


class CodeView(QWidget):
    """Shows the lines that it is given, and asks for others when it is scrolled."""

    scrolled = Signal(int)
    resized = Signal()
    selection_changed = Signal()
    breakpoint_toggled = Signal(object)
    line_activated = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[Line] = ()
        self._selected: Line | None = None
        self.patched: Collection[int] = ()
        """The addresses of the lines that differ from the original ROM."""
        self.taken: Mapping[int, str] = {}
        """By address, the cycles that lines took in this frame. The others show their minimum."""
        self.colours = np.zeros((256, 3), np.uint8)
        """The red, green and blue of each value of a colour register."""
        self._anchor: Line | None = None
        """The other end of a range that Shift has selected."""
        self._next: Line | None = None
        self._stops: Collection[int] = ()
        self._rows: list[tuple[Line, str]] = []
        """A line's comment and label have rows of their own above it, whose text is given."""
        self._turned = 0
        self.setFont(mono_font())
        self.setAccessibleName("Disassembly")
        self.setToolTip(
            "Click the margin for a breakpoint; double-click a line to run to it.\n"
            "Amber cycles are those taken in this frame, and dim ones the least that a line can take.\n"
            "Dim lines have not been seen to run, and a star marks a patched one."
        )
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(80)

    @property
    def selected(self) -> Line | None:
        return self._selected

    @selected.setter
    def selected(self, line: Line | None) -> None:
        self._selected = self._anchor = line
        self.selection_changed.emit()

    @property
    def selected_range(self) -> tuple[Line, Line] | None:
        """Its first line and its last."""
        if self._selected is None or self._anchor is None:
            return None
        ends = self._anchor, self._selected
        return ends if ends[0].address <= ends[1].address else ends[::-1]

    @property
    def lines_in_sight(self) -> int:
        return sum(not heading for _, heading in self._rows[: self.room])

    @property
    def room(self) -> int:
        return self.height() // self._pitch + 1

    @property
    def _pitch(self) -> int:
        return self.fontMetrics().height() + 3

    def show_lines(self, lines: Sequence[Line], next_line: Line, breakpoints: Collection[int]) -> None:
        self.lines, self._next, self._stops = lines, next_line, breakpoints
        self._rows = [(line, heading) for line in lines for heading in (*self._headings(line), "")]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for place, (line, heading) in enumerate(self._rows[: self.room]):
                area = QRect(0, place * self._pitch, self.width(), self._pitch)
                if heading:
                    is_label = heading == f"{line.label}:"
                    self._write(painter, area, 0, heading, theme().series[2] if is_label else theme().muted)
                else:
                    self._paint_line(painter, area, line)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (place := int(event.position().y()) // self._pitch) < len(self._rows):
            self._select(self._rows[place][0], event)
            self.update()
            if event.position().x() < MARGIN and event.button() == Qt.MouseButton.LeftButton:
                self.breakpoint_toggled.emit(self.selected)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.selected and event.position().x() >= MARGIN:
            self.line_activated.emit(self.selected)

    def wheelEvent(self, event: QWheelEvent) -> None:
        lines, self._turned = divmod(self._turned - event.angleDelta().y(), 40)
        if lines:
            self.scrolled.emit(lines)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        moves = cursor_moves(page := max(self.lines_in_sight - 3, 1))
        if event.key() not in moves or not self.lines:
            event.ignore()
            return
        place = next((at for at, line in enumerate(self.lines) if _same(line, self.selected)), 0)
        if 0 <= place + moves[event.key()] < min(page, len(self.lines)):
            place += moves[event.key()]
        else:
            self.scrolled.emit(moves[event.key()])
        self._select(self.lines[min(place, len(self.lines) - 1)], event)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def _select(self, line: Line, event: QMouseEvent | QKeyEvent) -> None:
        extends = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if extends and self._anchor and self._anchor.bank == line.bank:
            self._selected = line
            self.selection_changed.emit()
        else:
            self.selected = line

    def _headings(self, line: Line) -> list[str]:
        columns = (self.width() - MARGIN) // self.fontMetrics().horizontalAdvance("0")
        comment = wrap(visible(line.comment), max(columns - 3, 10), max_lines=_COMMENT_ROWS, placeholder="…")
        return [*[f"{line.label}:"] * bool(line.label), *(f"; {part}" for part in comment)]

    def _paint_picture(self, painter: QPainter, area: QRect, column: int, line: Line) -> None:
        """Graphics as bits that join those of the next line, and a colour as a swatch."""
        left, byte = MARGIN + column * self.fontMetrics().horizontalAdvance("0"), line.data[0]
        unit = max(min((area.width() - left) // 8, area.height()), 1)
        whole = QRect(left, area.top(), 8 * unit, area.height())
        if line.kind == ByteKind.GRAPHICS:
            painter.fillRect(whole, QColor(theme().raised))
            for bit in range(8):
                if byte & 0x80 >> bit:
                    painter.fillRect(
                        whole.left() + bit * unit, area.top(), unit, area.height(), QColor(theme().text)
                    )
        elif line.kind == ByteKind.COLOURS:
            painter.fillRect(whole, QColor(*map(int, self.colours[byte & 0xFE])))

    def _paint_line(self, painter: QPainter, area: QRect, line: Line) -> None:
        colours, columns = theme(), (self.width() - MARGIN) // self.fontMetrics().horizontalAdvance("0")
        first, last = self.selected_range or (None, None)
        if first and last and line.bank == first.bank and first.address <= line.address <= last.address:
            painter.fillRect(area, QColor(colours.selection))
        if _same(line, self._next):
            paint_next(painter, area)
        if line.address in self._stops:
            paint_breakpoint(painter, area)
        start = 16 if columns >= _WIDE else 6
        self._write(painter, area, 0, f"{line.address:04X}", colours.muted)
        if patched := line.address in self.patched:
            self._write(painter, area, 4, "*", colours.clamp)
            painter.fillRect(area, tint(colours.clamp, 0.14))
        if columns >= _WIDE:
            self._write(
                painter, area, 6, line.data.hex(" ").upper(), colours.clamp if patched else colours.faint
            )
        if line.kind > ByteKind.CODE:
            self._write(painter, area, start, f".byte ${line.data[0]:02X}", colours.text)
            self._paint_picture(painter, area, start + 11, line)
            return
        quiet = colours.muted if line.kind == ByteKind.CODE else colours.faint
        self._write(painter, area, start, line.mnemonic, colours.accent if line.executed else quiet)
        ink = colours.text if line.executed else quiet
        self._write(painter, area, start + max(len(line.mnemonic), 3) + 1, line.operand, ink)
        taken = self.taken.get(line.address)
        cycles = taken or str(line.cycles)
        if line.cycles and start + len(line.text) + len(cycles) + 2 < columns:
            self._write(
                painter, area, columns - 1 - len(cycles), cycles, colours.changed if taken else colours.faint
            )

    def _write(self, painter: QPainter, area: QRect, column: int, text: str, colour: str) -> None:
        left = MARGIN + column * self.fontMetrics().horizontalAdvance("0")
        draw_text(painter, area.adjusted(left, 0, 0, 0), text, colour)


def _same(line: Line, other: Line | None) -> bool:
    return other is not None and (line.address, line.bank) == (other.address, other.bank)
