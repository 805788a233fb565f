"""The 128 cells of RAM as a grid that can be edited, clamped and tinted."""

from collections.abc import Callable, Collection, Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QToolTip, QWidget

from core.vcs.hardware.machine import RAM_SIZE
from widgets.common.numbers import signed, write_signs
from widgets.common.parts import ENTER_KEYS, plain_tip
from widgets.common.theme import mono_font, theme, tint

COLUMNS, ROWS = 16, 8
BASES = {"Hex": 16, "Decimal": 10, "Bits": 2}
_DIGITS = {16: "{:02X}", 10: "{}", 2: "{:08b}"}
_MOVES: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -16, Qt.Key.Key_Down: 16}
_CENTRED = int(Qt.AlignmentFlag.AlignCenter)


def cell_title(cell: int, name: str = "") -> str:
    """Both ways in which people write a cell, and its name."""
    return f"${0x80 + cell:02X} · {cell}" + (f" · {name}" if name else "")


class RamGrid(QWidget):
    """Typing or a double click edits a cell; Space or Ctrl+click asks for a clamp."""

    cell_selected = Signal(int)
    cell_hovered = Signal(int)
    """-1 when the pointer is over no cell."""
    cell_typed = Signal(int, str)
    clamp_toggled = Signal(int)
    menu_requested = Signal(int, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self.values: list[int] = []
        self.selected: int | None = None
        self.base = 16
        self._clamped: Collection[int] = ()
        self._marked: Collection[int] = ()
        self._heat: NDArray[np.uint8] | None = None
        self._names: Mapping[int, str] = {}
        self._notes: Mapping[int, str] = {}
        self._source_of: Callable[[int], str] | None = None
        self._editor = QLineEdit(self, alignment=Qt.AlignmentFlag.AlignCenter)
        self._editor.setProperty("role", "register")
        self._editor.hide()
        write_signs(self._editor, lambda: self.base)
        self._editor.installEventFilter(self)
        for widget in (self, self._editor):
            widget.setFont(mono_font())
        self.setAccessibleName("RAM")
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_values(self, ram: NDArray[np.uint8], clamped: Collection[int] = ()) -> None:
        self.values, self._clamped = ram.tolist(), clamped
        self.update()

    def show_heat(self, rgba: NDArray[np.uint8] | None) -> None:
        """Tint each cell with a colour, (128, 4). The digits stay readable on any of them."""
        self._heat = rgba
        self.update()

    def show_labels(
        self,
        names: Mapping[int, str],
        notes: Mapping[int, str] | None = None,
        source_of: Callable[[int], str] | None = None,
    ) -> None:
        """Named cells are underlined, and tell their name, its source and their note in a tooltip."""
        self._names, self._notes, self._source_of = names, notes or {}, source_of
        self.update()

    def show_marks(self, cells: Collection[int]) -> None:
        """Outline some cells, such as the results of a search."""
        self._marked = cells
        self.update()

    def show_selected(self, cell: int | None) -> None:
        self.selected = cell
        self._editor.hide()
        self.update()

    def show_base(self, base: int) -> None:
        self.base = base
        self.update()

    def cell_rect(self, cell: int) -> QRect:
        """Cells -16 to -1 are the column headings."""
        left, top = self._headings()
        width, height = (self.width() - left) // COLUMNS, (self.height() - top) // ROWS
        line, place = divmod(cell, COLUMNS)
        if line < 0:
            return QRect(left + place * width, 0, width - 1, top)
        return QRect(left + place * width, top + line * height, width - 1, height - 1)

    def cell_at(self, point: QPoint) -> int | None:
        first = self.cell_rect(0)
        place = (point.x() - first.left()) // (first.width() + 1)
        line = (point.y() - first.top()) // (first.height() + 1)
        return line * COLUMNS + place if self.values and 0 <= place < COLUMNS and 0 <= line < ROWS else None

    def minimumSizeHint(self) -> QSize:
        left, top = self._headings()
        return QSize(left + COLUMNS * (self.fontMetrics().horizontalAdvance("000") + 2), top * (ROWS + 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.panel))
            self._paint_headings(painter)
            first = self.cell_rect(0)
            across, down = first.width() + 1, first.height() + 1
            areas = [first.translated(cell % COLUMNS * across, cell // COLUMNS * down) for cell in range(128)]
            for area, value, (back, ink) in zip(areas, self.values, self._cell_colours(), strict=False):
                painter.fillRect(area, back)
                if self.base == 2:
                    _paint_bits(painter, area, value, ink)
                else:
                    painter.setPen(ink)
                    painter.drawText(area, _CENTRED, _DIGITS[self.base].format(value))
            for cell in self._names:
                painter.fillRect(areas[cell].adjusted(5, first.height() - 2, -5, -1), QColor(colours.faint))
            for cell in self._marked:
                painter.setPen(QColor(colours.series[2]))
                painter.drawRect(areas[cell].adjusted(0, 0, -1, -1))
            if self.selected is not None:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(colours.accent), 2))
                painter.drawRoundedRect(areas[self.selected], 3, 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (cell := self.cell_at(event.position().toPoint())) is not None:
            self._select(cell)
            if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
                self.clamp_toggled.emit(cell)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.cell_at(event.position().toPoint()) is not None:
            self._edit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cell = self.cell_at(event.position().toPoint())
        self.cell_hovered.emit(-1 if cell is None else cell)

    def leaveEvent(self, event: QEvent) -> None:
        self.cell_hovered.emit(-1)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (cell := self.cell_at(event.pos())) is not None:
            self.menu_requested.emit(cell, event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.selected is None or self._editor.isVisible():
            event.ignore()
        elif event.key() in _MOVES:
            self._select((self.selected + _MOVES[event.key()]) % RAM_SIZE)
        elif event.key() == Qt.Key.Key_Space:
            self.clamp_toggled.emit(self.selected)
        elif event.key() in ENTER_KEYS:
            self._edit()
        elif event.text() and event.text() in "0123456789abcdefABCDEF$%#":
            self._edit(event.text())
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        cell = self.cell_at(event.pos())
        QToolTip.showText(event.globalPos(), "" if cell is None else self.tip(cell), self)
        return True

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        """Return commits the editor; Escape and leaving it do not."""
        key = event.key() if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress else None
        done = key in (*ENTER_KEYS, Qt.Key.Key_Escape)
        if done:
            self.setFocus()
        if done or event.type() == QEvent.Type.FocusOut:
            self._editor.hide()
        if key in ENTER_KEYS:
            self.cell_typed.emit(self.selected, self._editor.text())
        return done

    def tip(self, cell: int) -> str:
        value = self.values[cell]
        held = ", clamped" if cell in self._clamped else ""
        lines = (cell_title(cell, self._names.get(cell, "")), f"${value:02X} = {value} = %{value:08b}{held}")
        source = self._source_of(cell) if self._source_of else ""
        remarks = source and f"Source of the name: {source}", self._notes.get(cell, "")
        return plain_tip("\n".join(filter(None, (*lines, *remarks))).strip())

    def _select(self, cell: int) -> None:
        self.show_selected(cell)
        self.cell_selected.emit(cell)

    def _edit(self, typed: str = "") -> None:
        if self.selected is None:
            return
        area = self.cell_rect(self.selected)
        least = self.fontMetrics().horizontalAdvance("0") * (11 if self.base == 2 else 5)
        area.setWidth(max(area.width(), least))
        area.moveRight(min(area.right(), self.width() - 1))
        self._editor.setGeometry(area)
        self._editor.setText(
            signed(typed or _DIGITS[self.base].format(self.values[self.selected]), self.base)
        )
        if not typed:
            self._editor.selectAll()
        self._editor.show()
        self._editor.setFocus()

    def _headings(self) -> tuple[int, int]:
        metrics = self.fontMetrics()
        return metrics.horizontalAdvance("$80") + 6, metrics.height() + 2

    def _paint_headings(self, painter: QPainter) -> None:
        """Addresses go with hex and bits, and indices with decimal."""
        painter.setPen(QColor(theme().faint))
        for place in range(COLUMNS):
            heading = str(place) if self.base == 10 else f"{place:X}"
            painter.drawText(self.cell_rect(place - COLUMNS), _CENTRED, heading)
        for cell in range(0, RAM_SIZE, COLUMNS):
            area = self.cell_rect(cell)
            heading = str(cell) if self.base == 10 else f"${0x80 + cell:02X}"
            painter.drawText(QRect(0, area.top(), area.left() - 3, area.height()), _CENTRED, heading)

    def _cell_colours(self) -> list[tuple[QColor, QColor]]:
        colours = theme()
        plain, text, zero = QColor(colours.raised), QColor(colours.text), QColor(colours.faint)
        pairs = [(plain, text if value else zero) for value in self.values]
        if self._heat is not None and pairs:
            share = self._heat[:, 3:] / 255
            mixed = self._heat[:, :3] * share + np.array(plain.getRgb())[:3] * (1 - share)
            for cell in np.flatnonzero(share).tolist():
                red, green, blue = mixed[cell].astype(int).tolist()
                bright = 0.299 * red + 0.587 * green + 0.114 * blue > 135
                pairs[cell] = QColor(red, green, blue), QColor("#10131a" if bright else "#ffffff")
        for cell in self._clamped:
            pairs[cell] = QColor(colours.clamp), QColor(colours.on_accent)
        return pairs


def heat_colours(amounts: ArrayLike, colour: str) -> NDArray[np.uint8]:
    """For `show_heat`: one colour, as strong as each amount from 0 to 1."""
    strength = np.clip(np.asarray(amounts, float), 0, 1)
    rgba = np.tile(np.array(tint(colour, 1).getRgb(), np.uint8), (len(strength), 1))
    rgba[:, 3] = strength * 200
    return rgba


def _paint_bits(painter: QPainter, area: QRect, value: int, ink: QColor) -> None:
    pitch = (area.width() - 2) // 8
    left, middle = area.left() + (area.width() - 8 * pitch + 1) // 2, area.center().y()
    for bit in range(8):
        height = 9 if (value << bit) & 0x80 else 1
        painter.fillRect(left + bit * pitch, middle + 5 - height, max(pitch - 1, 1), height, ink)
