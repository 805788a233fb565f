"""Asks what a leaderboard run should cover."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QSpinBox, QWidget

from widgets.parts import choice, fill, label, text_field


class RunDialog(QDialog):
    def __init__(self, folder: Path, cores: int, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Score methods")
        self.games = text_field(
            "The protocol's games", "Ids or ROM files, with commas between; core or study"
        )
        self.methods = text_field("All methods", "Ids, with commas between")
        self.protocol = choice("A protocol, or the path of a TOML file", ["standard", "published"])
        self.protocol.setEditable(True)
        self.states = QSpinBox(minimum=1, maximum=1000)
        self.cores = QSpinBox(minimum=1, maximum=cores, value=max(cores - 1, 1))  # One is for the window.
        self.folder = text_field("A folder for the results")
        self.folder.setText(str(folder))
        form = QFormLayout()
        form.addRow("&Games", self.games)
        form.addRow("&Methods", self.methods)
        form.addRow("&Protocol", self.protocol)
        form.addRow("&States per game", self.states)
        form.addRow("&Cores", self.cores)
        form.addRow("&Folder", self.folder)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.start = buttons.addButton("Start", QDialogButtonBox.ButtonRole.AcceptRole)
        self.start.setDefault(True)
        self.folder.textChanged.connect(lambda text: self.start.setEnabled(bool(text.strip())))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        note = "The folder's leaderboard is replaced. A cancelled run resumes from what it keeps there."
        fill(self, form, label(note, "muted", wrap=True), buttons)
        self.setMinimumWidth(480)

    def options(self) -> dict[str, Any]:
        """As `run_leaderboard` takes them."""
        games, methods = (
            [name.strip() for name in field.text().split(",") if name.strip()]
            for field in (self.games, self.methods)
        )
        return {
            "out": Path(self.folder.text().strip()).expanduser(),
            "games": games,
            "methods": methods,
            "protocol": self.protocol.currentText().strip(),
            "states": self.states.value(),
            "jobs": self.cores.value(),
        }
