"""The selected cell: its value, bits, name and note."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from widgets.parts import STRETCH, column, label, row
from widgets.ram_grid import cell_title
from widgets.registers import BitButtons, LiveField
from widgets.theme import mono_font


class CellInspector(QStackedWidget):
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
        self.value.setToolTip("The value in decimal. Type 177, $B1 or %10110001 and press Return.")
        self.name.setToolTip("A name of your own, for the disassembly and for conditions")
        self.note.setPlaceholderText("Note")
        hint, form = label("Select a cell to edit, clamp, plot or name it.", "muted"), QWidget()
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        form.setLayout(
            column(row(self.title, self.value, self.bits, STRETCH, *buttons), row(self.name, self.note))
        )
        self.addWidget(hint)
        self.addWidget(form)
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
