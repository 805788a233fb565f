"""Rebinding the game's keys, and letting the mouse turn a paddle."""

from PySide6.QtCore import QObject, Qt

from widgets.common.key_map import save_keys
from widgets.shell.keys_dialog import KeysDialog
from workbench.app.common.context import Context


class GameKeys(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context, self._mouse = context, context.actions["mouse_paddle"]
        self._mouse.setChecked(context.settings.value("mouse_paddle") != "off")
        context.actions.bind("game_keys", self._ask)
        context.actions.bind("mouse_paddle", self._allow_mouse)
        context.playing_changed.connect(self._lend_mouse)
        context.playing_changed.connect(context.controls.set_running)

    def _allow_mouse(self, allowed: bool) -> None:
        self._context.settings.setValue("mouse_paddle", "on" if allowed else "off")
        self._lend_mouse()

    def _lend_mouse(self) -> None:
        """While the game is paused, the mouse points at pixels."""
        self._context.controls.mouse_plays = self._context.playing and self._mouse.isChecked()

    def _ask(self) -> None:
        context = self._context
        context.set_playing(False)
        shortcuts = {
            int(keys[0].key()): action.text()  # type: ignore[index]
            for action in context.actions.values()
            for keys in action.shortcuts()
            if keys[0].keyboardModifiers() == Qt.KeyboardModifier.NoModifier  # type: ignore[index]
        }
        dialog = KeysDialog(context.window, context.controls.keys, shortcuts)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: self._keep(dialog))
        dialog.open()

    def _keep(self, dialog: KeysDialog) -> None:
        self._context.controls.keys = dialog.keys
        save_keys(self._context.settings, dialog.keys)
        self._context.changed.emit()
