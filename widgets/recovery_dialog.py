"""Offers the work that a crash left unsaved."""

from collections.abc import Sequence
from datetime import datetime

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from widgets.parts import STRETCH, button, fill, label, row
from widgets.table import Table


class RecoveryDialog(QDialog):
    """Its signals carry a place in the list."""

    recovery_requested = Signal(int)
    discard_requested = Signal(int)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Recover unsaved work")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.table = Table({"Last copied": 18, "Work": 20}, "")
        self.recover = button("Recover", "Open the selected work", lambda: self._ask(recover=True))
        self.discard = button(
            "Discard", "Delete the selected work for good", lambda: self._ask(recover=False)
        )
        self.later = button("Later", "Keep it for File ▸ Recover unsaved work", self.reject)
        self.recover.setDefault(True)
        self.table.row_activated.connect(lambda _: self._ask(recover=True))
        words = "The workbench stopped before this work was saved. It is kept until you save or discard it."
        fill(self, label(words, wrap=True), self.table, row(self.discard, STRETCH, self.later, self.recover))
        self.resize(460, 220)

    def show_work(self, work: Sequence[tuple[datetime, str]]) -> None:
        """When each was last copied, and its name. With none left, the dialog closes."""
        self.table.show_rows([(f"{time:%Y-%m-%d %H:%M}", name) for time, name in work])
        self.table.selectRow(0)
        if not work:
            self.reject()

    def _ask(self, recover: bool) -> None:
        if (place := self.table.selected_row) is None:
            return
        if recover:
            self.accept()
        (self.recovery_requested if recover else self.discard_requested).emit(place)
