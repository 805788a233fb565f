"""The two halves of the prompt: what has been said, and the field in which Python is typed."""

import codeop
import re
import warnings

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QTextCharFormat, QTextCursor, QTextOption
from PySide6.QtWidgets import QPlainTextEdit

from widgets.common.parts import ENTER_KEYS
from widgets.common.theme import mono_font

_MOST_LINES, _TALLEST = 2000, 8
_INDENT = "    "


class Transcript(QPlainTextEdit):
    def __init__(self, hint: str) -> None:
        super().__init__(readOnly=True, placeholderText=hint)
        self.setAccessibleName("What the prompt has said")
        self.setFont(mono_font())
        self.setStyleSheet("QPlainTextEdit { background: transparent; border: none; padding: 0 }")
        self.setMaximumBlockCount(_MOST_LINES)
        self.setMinimumHeight(24)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)

    def write(self, text: str, colour: str = "", on_new_line: bool = False) -> None:
        cursor, style = QTextCursor(self.document()), QTextCharFormat()
        cursor.movePosition(QTextCursor.MoveOperation.End)
        if colour:
            style.setForeground(QColor(colour))
        # Qt lays a paragraph out again for each addition, so none may grow without end.
        if cursor.positionInBlock() > (0 if on_new_line else 2000):
            text = "\n" + text
        cursor.insertText(text, style)
        self.verticalScrollBar().setValue(self.verticalScrollBar().maximum())


class PythonField(QPlainTextEdit):
    """Return enters a finished statement, Up and Down recall earlier ones, and Tab asks for endings."""

    entered = Signal(str)
    completion_requested = Signal(str)
    """The text before the cursor."""
    interrupted = Signal()

    def __init__(self, history: list[str]) -> None:
        super().__init__(placeholderText="Python. Tab completes, Up recalls.")
        self.history, self._back, self._draft = history, 0, ""
        self.setAccessibleName("Python")
        self.setFont(mono_font())
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.blockCountChanged.connect(self._fit)
        self._fit(1)

    @property
    def before_cursor(self) -> str:
        cursor = self.textCursor()
        return cursor.block().text()[: cursor.positionInBlock()]

    def accept(self) -> None:
        """Move the text to the history."""
        if [text := self.toPlainText().rstrip()] != self.history[-1:]:
            self.history.append(text)
        self._back = 0
        self.clear()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, cursor, line = event.key(), self.textCursor(), self.before_cursor
        if key in ENTER_KEYS:
            text = self.toPlainText()
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or not _is_finished(text):
                indent = line[: len(line) - len(line.lstrip())]
                self.insertPlainText("\n" + indent + _INDENT * line.rstrip().endswith(":"))
            elif text.strip():
                self.entered.emit(text.rstrip())
        elif key == Qt.Key.Key_Tab and line.strip():
            self.completion_requested.emit(line)
        elif key == Qt.Key.Key_Tab:
            self.insertPlainText(_INDENT)
        elif key == Qt.Key.Key_Backspace and line.endswith(_INDENT) and not line.strip():
            for _ in _INDENT:
                cursor.deletePreviousChar()
        elif key == Qt.Key.Key_Up and cursor.blockNumber() == 0:
            self._recall(self._back + 1)
        elif key == Qt.Key.Key_Down and cursor.blockNumber() == self.blockCount() - 1:
            self._recall(self._back - 1)
        elif key == Qt.Key.Key_Escape or (
            event.matches(QKeySequence.StandardKey.Copy) and not cursor.hasSelection()
        ):
            self.interrupted.emit()
        else:
            super().keyPressEvent(event)

    def _recall(self, back: int) -> None:
        if 0 <= back <= len(self.history):
            self._draft = self._draft if self._back else self.toPlainText()
            self._back = back
            self.setPlainText(self.history[-back] if back else self._draft)
            self.moveCursor(QTextCursor.MoveOperation.End)

    def _fit(self, lines: int) -> None:
        self.setFixedHeight(min(lines, _TALLEST) * self.fontMetrics().lineSpacing() + 16)


def _is_finished(source: str) -> bool:
    """As in Python's own prompt, an indented block ends with an empty line, and an error ends anything."""
    if re.search(r"(?<=:)[ \t]*\n(.*\n)*[ \t]+\S.*\Z", source):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            return codeop.compile_command(source.rstrip(), symbol="exec") is not None
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
        return True
