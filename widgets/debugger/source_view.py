"""The lines of a source file, with the PC, a cursor, cycles, and a margin for breakpoints."""

import re
from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from widgets.common.painting import RIGHT, draw_text
from widgets.common.theme import mono_font, theme
from widgets.debugger.code_lines import MARGIN, cursor_moves, paint_breakpoint, paint_next

_CYCLES = 4
_PARTS = re.compile(r"([^\s;]*)(\s*[^\s;]*)([^;]*)(.*)")


class SourceView(QAbstractScrollArea):
    """Lines are numbered from 1. While it has the keyboard, the keys of its actions beat the window's."""

    breakpoint_toggled = Signal(int)
    line_activated = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[str] = ()
        self.selected: int | None = None
        self.next_lines: Sequence[int] = ()
        """The line of the next instruction, and its lines in macros."""
        self.stops: Mapping[int, bool] = {}
        """The lines with a breakpoint, and whether it is on."""
        self.cycles_of: Callable[[int], str] = lambda _: ""
        self.has_code: Callable[[int], bool] = lambda _: False
        self._longest = 0
        self.setFont(mono_font())
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Source")
        self.setToolTip(
            "Click the margin for a breakpoint; double-click a line to run to it.\n"
            "After a line's number are the cycles that it took in this frame."
        )
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setMinimumHeight(80)

    def show_lines(self, lines: Sequence[str]) -> None:
        if lines is not self.lines:
            self.lines, self.selected, self._longest = lines, None, max(map(len, lines), default=0)
            self._fit_bars()
        self.viewport().update()

    def reveal(self, number: int) -> None:
        """Scroll to a line, unless it is well in sight."""
        bar, edge = self.verticalScrollBar(), min(2, self._room // 4)
        if not bar.value() + edge < number <= bar.value() + self._room - edge:
            bar.setValue(number - 1 - self._room // 3)
        self.viewport().update()

    def line_rect(self, number: int) -> QRect:
        top = (number - 1 - self.verticalScrollBar().value()) * self._pitch
        return QRect(0, top, self.viewport().width(), self._pitch)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() in (
            QEvent.Type.ShortcutOverride,
            QEvent.Type.KeyPress,
        ):
            for action in self.actions():
                if QKeySequence(event.keyCombination()) in action.shortcuts():
                    event.accept()
                    if event.type() == QEvent.Type.KeyPress:
                        action.trigger()
                    return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        first = self.verticalScrollBar().value() + 1
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QColor(theme().panel))
            painter.setFont(self.font())
            for number in range(first, min(first + self._room, len(self.lines)) + 1):
                self._paint_line(painter, number)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_bars()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        number = self.verticalScrollBar().value() + int(event.position().y()) // self._pitch + 1
        if 1 <= number <= len(self.lines):
            self.selected = number
            self.viewport().update()
            if event.position().x() < MARGIN and event.button() == Qt.MouseButton.LeftButton:
                self.breakpoint_toggled.emit(number)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.selected and event.position().x() >= MARGIN:
            self.line_activated.emit(self.selected)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        moves = cursor_moves(max(self._room - 1, 1))
        moves |= {Qt.Key.Key_Home: -len(self.lines), Qt.Key.Key_End: len(self.lines)}
        if event.key() not in moves or not self.lines:
            super().keyPressEvent(event)
            return
        bar = self.verticalScrollBar()
        start = self.selected or next(iter(self.next_lines), bar.value() + 1)
        self.selected = min(max(start + moves[event.key()], 1), len(self.lines))
        bar.setValue(min(max(bar.value(), self.selected - self._room), self.selected - 1))
        self.viewport().update()

    @property
    def _pitch(self) -> int:
        return self.fontMetrics().height() + 3

    @property
    def _room(self) -> int:
        return max(self.viewport().height() // self._pitch, 1)

    def _left_of(self, column: int) -> int:
        return MARGIN + self.fontMetrics().horizontalAdvance("0" * column)

    @property
    def _gutter(self) -> int:
        return len(str(len(self.lines))) + _CYCLES + 1

    def _fit_bars(self) -> None:
        across, down, width = self.horizontalScrollBar(), self.verticalScrollBar(), self.viewport().width()
        down.setRange(0, max(len(self.lines) - self._room, 0))
        down.setPageStep(self._room)
        across.setRange(0, max(self._left_of(self._gutter + self._longest) - width, 0))
        across.setPageStep(width)
        across.setSingleStep(MARGIN)

    def _paint_line(self, painter: QPainter, number: int) -> None:
        colours, area, gutter = theme(), self.line_rect(number), self._gutter
        if number == self.selected:
            painter.fillRect(area, QColor(colours.selection))
        if number in self.next_lines:
            paint_next(painter, area)
        if number in self.stops:
            paint_breakpoint(painter, area, self.stops[number])
        for end, text, colour in (
            (gutter - _CYCLES - 1, str(number), colours.muted if self.has_code(number) else colours.faint),
            (gutter - 1, self.cycles_of(number), colours.changed),
        ):
            draw_text(painter, QRect(0, area.top(), self._left_of(end), area.height()), text, colour, RIGHT)
        painter.setClipRect(area.adjusted(self._left_of(gutter), 0, 0, 0))
        parts, inks = (
            _PARTS.match(self.lines[number - 1]),
            (colours.series[2], colours.accent, colours.text, colours.faint),
        )
        assert parts
        for group, ink in enumerate(inks, 1):
            left = self._left_of(gutter + parts.start(group)) - self.horizontalScrollBar().value()
            draw_text(painter, area.adjusted(left, 0, 0, 0), parts[group], ink)
        painter.setClipping(False)
