"""What a new build changed, and what became of the work on the one before."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from core.vcs.debugger.rebuilding.rebuild import Rebuild
from widgets.common.parts import STRETCH, button, fill, resize_within, row

_RESPECTS = ("Picture", "Scanlines", "RAM")


class RebuildReport(QDialog):
    """It leaves the keyboard where it is, which may be in the user's editor."""

    frame_requested = Signal(int)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("The last reload")
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self._frames: tuple[int | None, ...] = ()
        self.text = QPlainTextEdit(readOnly=True)
        self.text.setAccessibleName("Report")
        tip = "Go to the first frame that differs in this"
        self.jumps = [button(name, tip, partial(self._jump, at)) for at, name in enumerate(_RESPECTS)]
        fill(self, self.text, row(*self.jumps, STRETCH, button("Close", "", self.reject)))
        resize_within(self, parent, 560, 240)

    def show_rebuild(self, rebuild: Rebuild) -> None:
        self._frames = rebuild.differences[:3]
        self.text.setPlainText("\n\n".join(rebuild.paragraphs()))
        for jump, name, frame in zip(self.jumps, _RESPECTS, self._frames, strict=True):
            jump.setText(f"{name}: frame {frame or 0:,}")
            jump.setVisible(frame is not None)
        self.show()

    def _jump(self, respect: int) -> None:
        self.frame_requested.emit(self._frames[respect])
