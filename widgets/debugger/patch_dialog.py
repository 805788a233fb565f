"""Asks for new code or bytes, and says what they would do as they are typed."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from core.support.errors import WorkbenchError
from widgets.common.parts import STRETCH, button, fill, label, row, text_field
from widgets.common.theme import mono_font, theme


class PatchOutlook(NamedTuple):
    words: str
    overwrites: bool = False
    """Whether more would be replaced than the user pointed at."""


class PatchDialog(QDialog):
    chosen = Signal(str)

    def __init__(
        self, title: str, place: str, text: str, foresee: Callable[[str], PatchOutlook], parent: QWidget
    ) -> None:
        """`foresee` raises a `WorkbenchError` for text that cannot be used."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._foresee, self.field, self.outlook = foresee, text_field(title), label(wrap=True)
        self.field.setFont(mono_font())
        self.field.setMinimumWidth(420)
        self.outlook.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.outlook.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.patch = button("Patch", "Change the ROM from here on, on a new branch", self._choose)
        self.patch.setDefault(True)
        buttons = row(STRETCH, button("Cancel", "", self.reject), self.patch)
        fill(self, label(place), self.field, self.outlook, buttons)
        self.field.textChanged.connect(self._look_ahead)
        self.field.setText(text)
        self.field.selectAll()

    def _look_ahead(self, text: str) -> None:
        try:
            (words, overwrites), usable = self._foresee(text), True
        except WorkbenchError as error:
            words, overwrites, usable = str(error), False, False
        ink = theme().changed if overwrites else theme().muted if usable else theme().danger
        self.outlook.setStyleSheet(f"color: {ink}")
        self.outlook.setText(words)
        self.patch.setEnabled(usable)
        self.patch.setText("Overwrite" if overwrites else "Patch")

    def _choose(self) -> None:
        self.accept()
        self.chosen.emit(self.field.text())
