"""The one table of actions, from which menus, toolbar, shortcuts and the list of keys are made."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from widgets.theme import set_icon


@dataclass(frozen=True)
class Command:
    id: str
    text: str
    keys: str = ""
    """Shortcuts, with spaces between them."""
    icon: str = ""
    tip: str = ""
    checkable: bool = False
    needs_game: bool = True
    stella_keys: str = ""
    """The shortcuts while "Stella's keys" is on, where they differ."""


# fmt: off
MENUS: dict[str, list[list[Command]]] = {  # Each menu is a list of groups.
    "&File": [
        [Command("games", "Games…", "Ctrl+G", "games", "Choose one of the bundled games", needs_game=False),
         Command("open", "Open…", "Ctrl+O", "open", "Open a ROM or a session", needs_game=False),
         Command("recent", "Open recent", needs_game=False),
         Command("recover", "Recover unsaved work…", tip="Open what a crash left unsaved", needs_game=False)],
        [Command("save", "Save session", "Ctrl+S", "save", stella_keys="Ctrl+Alt+S"),
         Command("save_as", "Save session as…", "Ctrl+Shift+S")],
        [Command("symbols", "Load symbols…", tip="Read the names in a dasm .sym file"),
         Command("export_writes", "Export write log…", icon="export", tip="Export the write log as CSV")],
        [Command("quit", "Quit", "Ctrl+Q", needs_game=False)],
    ],
    "&Edit": [
        [Command("undo", "Undo", "Ctrl+Z", "undo"), Command("redo", "Redo", "Ctrl+Shift+Z Ctrl+Y", "redo")],
        [Command("find", "Search RAM", "Ctrl+F", "search", stella_keys="Ctrl+Alt+F"),
         Command("clamp", "Clamp", "Ctrl+K", "lock", "Hold the selected cell against every write", True),
         Command("plot", "Plot", "Ctrl+P", "plot", "Plot the selected cell over time", True),
         Command("watch_writes", "Break when the cell is written"),
         Command("watch_reads", "Break when the cell is read")],
        [Command("stella_keys", "Stella's keys", tip="Ctrl+S and Ctrl+F step, as in Stella", checkable=True,
                 needs_game=False)],
    ],
    "&Run": [
        [Command("run", "Run", "F5 `", "play", "Run or pause"),
         Command("slower", "Slower", "["), Command("faster", "Faster", "]")],
        [Command("frame", "Step a frame", ".", "frame", stella_keys="Ctrl+F ."),
         Command("scanline", "Step a scanline", "Ctrl+L", "scanline"),
         Command("instruction", "Step an instruction", "Ctrl+I", "instruction", stella_keys="Ctrl+S Ctrl+I"),
         Command("step_over", "Step over", "Ctrl+T", "step_over", "Step over a subroutine"),
         Command("run_to", "Run to cursor", "Ctrl+R", tip="Run to the line selected in the disassembly")],
        [Command("frame_back", "Back a frame", ",", "frame_back"),
         Command("scanline_back", "Back a scanline", "Ctrl+Shift+L", "scanline_back"),
         Command("instruction_back", "Back an instruction", "Ctrl+Shift+I", "instruction_back")],
        [Command("breakpoint", "Toggle breakpoint", "Ctrl+B", "breakpoint")],
    ],
    "&Timeline": [
        [Command("rewind", "Rewind a second", "Alt+Left", "rewind"),
         Command("unwind", "Unwind a second", "Alt+Right", "unwind"),
         Command("start", "Go to the start", "Alt+Home"), Command("end", "Go to the end", "Alt+End")],
        [Command("bookmark", "Bookmark this moment", "F9", "bookmark"),
         Command("last_bookmark", "Back to the last bookmark", "F11")],
        [Command("compare", "Compare with the original", "Ctrl+D", "compare", needs_game=False),
         Command("remove_branch", "Remove this branch", icon="remove")],
    ],
    "&Console": [
        [Command("autoplay", "Autoplay", "Ctrl+U", "autoplay", "Let seeded random input play", True),
         Command("seed", "Autoplay seed…"), Command("new_game", "New game", "Ctrl+N")],
        [Command("SELECT", "Press Select", "F1"), Command("RESET", "Press Reset", "F2")],
        [Command("BLACK_AND_WHITE", "Black and white", "F3", checkable=True),
         Command("LEFT_DIFFICULTY_A", "Left difficulty A", "F6", checkable=True),
         Command("RIGHT_DIFFICULTY_A", "Right difficulty A", "F7", checkable=True)],
    ],
    "E&xplain": [
        [Command("explain", "Explain", "Ctrl+E", "explain", "Methods beside the truth", needs_game=False),
         Command("explain_cell", "Explain this cell")],
        [Command("copy_python", "Copy as Python", "Ctrl+Shift+C", needs_game=False),
         Command("plugin", "Load a plug-in…", tip="Add your own methods", needs_game=False)],
    ],
    "&View": [
        [Command("objects", "Objects", "Ctrl+J", "objects", "Colour each pixel by its TIA object", True),
         Command("zoom_in", "Zoom in", "Ctrl++ Ctrl+="), Command("zoom_out", "Zoom out", "Ctrl+-"),
         Command("zoom_fit", "Fit the screen", "Ctrl+0")],
        [Command("panels", "Panels", needs_game=False), Command("workspaces", "Workspace", needs_game=False),
         Command("reset_layout", "Reset layout", needs_game=False)],
        [Command("dark", "Dark theme", icon="theme", checkable=True, needs_game=False)],
    ],
    "&Help": [[Command("keys", "Keys", "Ctrl+/", needs_game=False)]],
}
TOOLBAR = [
    ["games", "open", "save"], ["run"], ["frame_back", "scanline_back", "instruction_back"],
    ["instruction", "step_over", "scanline", "frame"], ["undo", "redo"], ["autoplay"],
]
# fmt: on
WITH_TEXT = ("games", "run", "autoplay")
"""The toolbar's buttons that show their text."""
COMMANDS = [command for groups in MENUS.values() for group in groups for command in group]


class Actions(dict[str, QAction]):
    """The action of each command, by id."""

    def __init__(self, window: QWidget) -> None:
        for command in COMMANDS:
            action = self[command.id] = QAction(command.text, window, checkable=command.checkable)
            if command.icon:
                set_icon(action, command.icon)
            action.setIconVisibleInMenu(not command.checkable)
            action.setStatusTip(command.tip)
            window.addAction(action)
        self.use_stella_keys(False)

    def bind(self, id: str, handler: Callable[..., object]) -> None:
        """The handler of a checkable action is told whether it is now checked."""
        action = self[id]
        action.triggered.connect(lambda: handler(action.isChecked()) if action.isCheckable() else handler())

    def use_stella_keys(self, stella: bool) -> None:
        for command in COMMANDS:
            action, keys = self[command.id], (stella and command.stella_keys) or command.keys
            action.setShortcuts([QKeySequence(key) for key in keys.split()])
            action.setToolTip(f"{command.tip or command.text}   {self.keys_of(command.id)}".strip())

    def keys_of(self, id: str) -> str:
        return " or ".join(
            key.toString(QKeySequence.SequenceFormat.NativeText) for key in self[id].shortcuts()
        )

    def allow(self, game_ready: bool) -> None:
        for command in COMMANDS:
            self[command.id].setEnabled(game_ready or not command.needs_game)
