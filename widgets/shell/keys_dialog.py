"""The dialog in which a game's keys are rebound."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QPushButton, QWidget

from widgets.common.key_map import (
    BUTTON_NAMES,
    UNBOUND,
    Binding,
    KeyMap,
    can_bind,
    clashes,
    default_keys,
    key_name,
)
from widgets.common.parts import GAP, STRETCH, fill, label, plain_menu_text, resize_within, row
from widgets.common.theme import theme

_Standard = QDialogButtonBox.StandardButton
_BESIDE = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_HOW = "Click a control, then press a key, or Backspace for none. Left and right turn paddles and wheels."


class KeyButton(QPushButton):
    """Once clicked, it takes the next key."""

    chosen = Signal(int)

    def __init__(self, binding: Binding) -> None:
        super().__init__(autoDefault=False)
        self.setCheckable(True)
        self.setMinimumWidth(72)
        self._name = ""
        self.setAccessibleName(str(binding))
        self.toggled.connect(self._show_text)
        self.clicked.connect(lambda: self.setFocus())

    def show_key(self, key: int, clashing: bool) -> None:
        self._name = plain_menu_text(key_name(key)) or "–"
        self.setStyleSheet(f"color: {theme().danger}; border-color: {theme().danger}" if clashing else "")
        self._show_text()

    def event(self, event: QEvent) -> bool:
        if not (self.isChecked() and isinstance(event, QKeyEvent)):
            return super().event(event)
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            self.setChecked(False)
            if event.key() != Qt.Key.Key_Escape:
                self.chosen.emit(UNBOUND if event.key() == Qt.Key.Key_Backspace else event.key())
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():  # The key that was just taken may still be down.
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.setChecked(False)
        super().focusOutEvent(event)

    def _show_text(self) -> None:
        self.setText("Press…" if self.isChecked() else self._name)


class KeysDialog(QDialog):
    """Edits a copy of a key map. It cannot be accepted while a key has two uses."""

    def __init__(self, parent: QWidget, keys: KeyMap, shortcuts: Mapping[int, str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Game keys")
        self.keys, self._shortcuts = dict(keys), shortcuts
        self.buttons = {binding: KeyButton(binding) for binding in keys}
        for binding, button in self.buttons.items():
            button.chosen.connect(lambda key, binding=binding: self._choose(binding, key))
        self.complaint = label(role="error", wrap=True)
        self.complaint.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.answers = QDialogButtonBox(_Standard.Ok | _Standard.Cancel | _Standard.RestoreDefaults)
        self.answers.accepted.connect(self.accept)
        self.answers.rejected.connect(self.reject)
        self.answers.button(_Standard.RestoreDefaults).clicked.connect(self._restore)
        keypads = row(self._keypad(0), STRETCH, self._keypad(1), gap=GAP)
        fill(self, label(_HOW, "muted", wrap=True), self._players(), keypads, self.complaint, self.answers)
        self._show_keys()
        resize_within(self, parent, 700, 0)

    def _players(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(GAP)
        grid.setContentsMargins(0, GAP, 0, 2 * GAP)
        for column, name in enumerate(BUTTON_NAMES, 1):
            grid.addWidget(label(name.title(), "muted"), 0, column, Qt.AlignmentFlag.AlignHCenter)
            grid.setColumnStretch(column, 1)
        for (holder, number, name), button in self.buttons.items():
            if holder == "player":
                grid.addWidget(button, number + 1, BUTTON_NAMES.index(name) + 1)
                if name == BUTTON_NAMES[0]:
                    grid.addWidget(label(f"Player {number + 1}"), number + 1, 0)
        return grid

    def _keypad(self, number: int) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(GAP)
        grid.setRowStretch(5, 1)
        grid.addWidget(label(f"Keypad {number + 1}"), 0, 0, 1, 6)
        for nth, binding in enumerate(it for it in self.buttons if it[:2] == ("keypad", number)):
            line, column = divmod(nth, 3)
            grid.addWidget(label(binding.name, "muted"), line + 1, 2 * column, _BESIDE)
            grid.addWidget(self.buttons[binding], line + 1, 2 * column + 1)
        return grid

    def _choose(self, binding: Binding, key: int) -> None:
        if can_bind(key):
            self.keys[binding] = key
            self._show_keys()
        else:
            self.complaint.setText(f"The window needs {key_name(key) or 'that key'}, so it cannot play.")

    def _restore(self) -> None:
        self.keys = default_keys()
        self._show_keys()

    def _show_keys(self) -> None:
        found = clashes(self.keys, self._shortcuts)
        for binding, key in self.keys.items():
            self.buttons[binding].show_key(key, key in found)
        self.complaint.setText(" ".join([*found.values(), "Give each key one use."] if found else []))
        self.answers.button(_Standard.Ok).setEnabled(not found)
