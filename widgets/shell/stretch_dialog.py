"""Asks for a stretch of the timeline."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from widgets.common.parts import STRETCH, button, fill, label, number_box, row


class StretchDialog(QDialog):
    """It starts with all of the `frames`. `now` is the frame on show."""

    def __init__(self, parent: QWidget, title: str, frames: int, now: int) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.first = number_box("The frame at which it starts", frames, minimumWidth=90)
        self.last = number_box("The frame at which it ends", frames, value=frames, minimumWidth=90)
        self.first.setRange(0, frames - 1)
        self.first.setValue(0)
        self.first.valueChanged.connect(lambda first: self.last.setMinimum(first + 1))
        start = button("Start here", f"Start at frame {now:,}", lambda: self.first.setValue(now))
        end = button("End here", f"End at frame {now:,}", lambda: self.last.setValue(now))
        start.setEnabled(now < frames)
        end.setEnabled(now > 0)
        answers = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        answers.accepted.connect(self.accept)
        answers.rejected.connect(self.reject)
        stretch = row(label("From frame"), self.first, label("to frame"), self.last, STRETCH)
        fill(self, stretch, row(start, end, STRETCH, answers))


def ask_for_stretch(parent: QWidget, title: str, frames: int, now: int) -> tuple[int, int] | None:
    dialog = StretchDialog(parent, title, frames, now)
    stretch = (dialog.first.value(), dialog.last.value()) if dialog.exec() else None
    dialog.deleteLater()
    return stretch
