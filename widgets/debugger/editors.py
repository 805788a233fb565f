"""Fields for values that can be typed over or flipped bit by bit: registers, and the selected cell."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from math import ceil

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QLineEdit, QSizePolicy, QStackedWidget, QWidget

from widgets.common.numbers import tell_rule, write_signs
from widgets.common.parts import GAP, STRETCH, column, holder, label, row, tool
from widgets.common.theme import mono_font
from widgets.debugger.ram_grid import cell_title


class LiveField(QLineEdit):
    """Follows a changing value, except while the user types over it. Return commits, and Escape does not.

    A number is replaced by what is typed. Text that `commits_on_leaving` is edited where it is clicked.
    """

    typed = Signal(str)

    def __init__(self, commits_on_leaving: bool = False) -> None:
        super().__init__()
        self._shown, self._commits_on_leaving = "", commits_on_leaving
        self.returnPressed.connect(self._commit)

    def show_text(self, text: str) -> None:
        self._shown = text
        if not self.isModified() and text != self.text():
            selected = self.hasFocus()
            self.setText(text)
            if selected:
                self.selectAll()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if not (self._commits_on_leaving or self.isModified() or self.hasSelectedText()):
            self.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
            self.clearFocus()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if self._commits_on_leaving:
            self._commit()
        self.setText(self._shown)
        super().focusOutEvent(event)

    def _commit(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.typed.emit(self.text())
        self.clearFocus()  # So that the keys that run and step work again.


class RegisterForm(QWidget):
    """Names and hex values, in as many columns as fit."""

    typed = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, LiveField] = {}
        self._names: list[QLabel] = []
        self._swatches: Mapping[str, Sequence[int]] = {}
        self._columns, self._widest = 0, 1
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(GAP)
        self._grid.setVerticalSpacing(2)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_values(self, values: Mapping[str, int], read_only: Collection[str] = ()) -> None:
        """The names are those of the first call."""
        if not self.fields:
            for name in values:
                self._add(name, name in read_only)
            self._arrange()
        for name, value in values.items():
            self.fields[name].show_text(f"{value:0{_digits(name)}X}")

    def show_meanings(self, words: Mapping[str, str], swatches: Mapping[str, Sequence[int]]) -> None:
        """Each register tells its words in a tooltip, and a colour register has its colour beside it."""
        for title, (name, field) in zip(self._names, self.fields.items(), strict=True):
            for widget in (title, field):
                widget.setToolTip(f"{name}: {words[name]}")
        self._swatches = swatches
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for name, rgb in self._swatches.items():
                area = self.fields[name].geometry()
                painter.fillRect(area.left() - 5, area.top() + 1, 5, area.height() - 2, QColor(*rgb))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
        QTimer.singleShot(0, self, self.updateGeometry)  # The layout that is resizing it would not notice.

    def _add(self, name: str, read_only: bool) -> None:
        field, title = LiveField(), label(name, "muted")
        field.setProperty("role", "register")
        field.setAlignment(Qt.AlignmentFlag.AlignCenter)
        field.setAccessibleName(name)
        field.setEnabled(not read_only)
        field.setToolTip(
            f"{name} can only be read" if read_only else f"{name} in hex. Type a value and press Return."
        )
        if not read_only:
            write_signs(field)
        for widget in (field, title):
            widget.setFont(mono_font())
        field.setFixedWidth(field.fontMetrics().horizontalAdvance("$" + "0" * _digits(name)) + 9)
        field.typed.connect(partial(self.typed.emit, name))
        self.fields[name] = field
        self._names.append(title)
        self._widest = max(self._widest, title.sizeHint().width() + field.width() + 2 * GAP)

    def _arrange(self) -> None:
        pairs = list(zip(self._names, self.fields.values(), strict=True))
        columns = min(max((self.width() + GAP) // self._widest, 1), len(pairs))
        columns = columns and ceil(len(pairs) / ceil(len(pairs) / columns))  # So that the rows are even.
        if columns != self._columns:
            self._grid.setColumnStretch(2 * self._columns, 0)
            self._columns = columns
            for place, (name, field) in enumerate(pairs):
                line, at = divmod(place, columns)
                name.setIndent(GAP * (at > 0))
                self._grid.addWidget(name, line, 2 * at)
                self._grid.addWidget(field, line, 2 * at + 1)
            self._grid.setColumnStretch(2 * columns, 1)


class BitButtons(QWidget):
    """A button for each named bit of a byte."""

    flipped = Signal(int)
    """The byte with the clicked bit flipped."""

    def __init__(self, bits: Mapping[str, int]) -> None:
        super().__init__()
        self._value = 0
        self.buttons = {mask: tool(name, f"Flip bit {name}", checkable=True) for name, mask in bits.items()}
        for mask, button in self.buttons.items():
            button.setProperty("role", "chip")
            button.setFixedWidth(20)
            button.clicked.connect(lambda _=False, mask=mask: self.flipped.emit(self._value ^ mask))
        self.setLayout(row(*self.buttons.values(), gap=2))

    def show_value(self, value: int) -> None:
        self._value = value
        for mask, button in self.buttons.items():
            button.setChecked(bool(value & mask))


def _digits(name: str) -> int:
    return 4 if name == "PC" else 2


class CellInspector(QStackedWidget):
    """The selected cell: its value, bits, name and note."""

    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self.title, self.value = label(), LiveField()
        self.name, self.note = LiveField(commits_on_leaving=True), LiveField(commits_on_leaving=True)
        self.value_typed, self.renamed, self.annotated = self.value.typed, self.name.typed, self.note.typed
        self.bits = BitButtons({str(bit): 1 << bit for bit in reversed(range(8))})
        self.bits.flipped.connect(lambda value: self.value.typed.emit(str(value)))
        for widget in (self.title, self.value):
            widget.setFont(mono_font())
        self.title.setFixedWidth(self.title.fontMetrics().horizontalAdvance(cell_title(127)) + 2)
        self.title.setToolTip("The cell's address, and its index as ALE counts")
        self.value.setFixedWidth(self.value.fontMetrics().horizontalAdvance("0000") + 16)
        self.value.setToolTip("Type a value and press Return.")
        tell_rule(self.value)
        self.name.setToolTip("A name of your own, for the disassembly and for conditions")
        self.note.setPlaceholderText("Note")
        hint = label("Select a cell to edit, clamp, plot or name it.", "muted")
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        first = row(self.title, self.value, self.bits, STRETCH, *buttons)
        self.addWidget(hint)
        self.addWidget(holder(column(first, row(self.name, self.note))))
        self.setSizePolicy(self.sizePolicy().horizontalPolicy(), self.value.sizePolicy().verticalPolicy())

    def show_cell(self, cell: int, value: int, name: str, note: str, default_name: str) -> None:
        self.setCurrentIndex(1)
        self.title.setText(cell_title(cell))
        self.value.show_text(str(value))
        self.bits.show_value(value)
        self.name.show_text(name)
        self.name.setPlaceholderText(default_name or "Name")
        self.note.show_text(note)

    def show_nothing(self) -> None:
        self.setCurrentIndex(0)
