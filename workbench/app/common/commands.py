"""The one table of actions, from which menus, toolbar, shortcuts and the list of keys are made."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from widgets.common.theme import set_icon


@dataclass(frozen=True)
class MenuItem:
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
MENUS: dict[str, list[list[MenuItem]]] = {  # Each menu is a list of groups.
    "&File": [
        [MenuItem("games", "Games…", "Ctrl+G", "games", "Choose one of the bundled games", needs_game=False),
         MenuItem("open", "Open…", "Ctrl+O", "open", "Open a ROM or a session", needs_game=False),
         MenuItem("recent", "Open recent", needs_game=False),
         MenuItem("recover", "Recover unsaved work…", tip="Open what a crash left unsaved",
                  needs_game=False)],
        [MenuItem("save", "Save session", "Ctrl+S", "save", stella_keys="Ctrl+Alt+S"),
         MenuItem("save_as", "Save session as…", "Ctrl+Shift+S")],
        [MenuItem("export_writes", "Export write log…", icon="export", tip="Export the write log as CSV"),
         MenuItem("export_sound", "Export sound…", icon="export", tip="Export some frames' sound as WAV")],
        [MenuItem("quit", "Quit", "Ctrl+Q", needs_game=False)],
    ],
    "&Edit": [
        [MenuItem("undo", "Undo", "Ctrl+Z", "undo"),
         MenuItem("redo", "Redo", "Ctrl+Shift+Z Ctrl+Y", "redo")],
        [MenuItem("find", "Search RAM", "Ctrl+F", "search", stella_keys="Ctrl+Alt+F"),
         MenuItem("clamp", "Clamp", "Ctrl+K", "lock", "Hold the selected cell against every write", True),
         MenuItem("plot", "Plot", "Ctrl+P", "plot", "Plot the selected cell over time", True)],
        [MenuItem("watch_writes", "Break when the cell is written"),
         MenuItem("watch_reads", "Break when the cell is read"),
         MenuItem("cell_references", "Who uses this cell")],
        [MenuItem("stella_keys", "Stella's keys", tip="Ctrl+S and Ctrl+F step, as in Stella", checkable=True,
                  needs_game=False)],
    ],
    "&View": [
        [MenuItem("job_debug", "Debug", "Ctrl+1", tip="Play, step and change the game", needs_game=False),
         MenuItem("job_explain", "Explain", "Ctrl+2", tip="Find what causes what", needs_game=False),
         MenuItem("job_score", "Score", "Ctrl+3", tip="Rank explanation methods", needs_game=False),
         MenuItem("workspaces", "Workspace", needs_game=False)],
        [MenuItem("panels", "Panels", needs_game=False),
         MenuItem("prompt", "Python prompt", "Ctrl+Shift+P", needs_game=False),
         MenuItem("compact", "Compact layout", tip="For a small screen", checkable=True, needs_game=False),
         MenuItem("reset_layout", "Reset layout", needs_game=False)],
        [MenuItem("objects", "Objects", "Ctrl+J", "objects", "Colour each pixel by its TIA object", True),
         MenuItem("beam_writes", "Writes", "Ctrl+Shift+J", "beam",
                  "Draw the writes to the TIA where the beam was", True)],
        [MenuItem("zoom_in", "Zoom in", "Ctrl++ Ctrl+="),
         MenuItem("zoom_out", "Zoom out", "Ctrl+-"),
         MenuItem("zoom_fit", "Fit the screen", "Ctrl+0")],
        [MenuItem("dark", "Dark theme", icon="theme", checkable=True, needs_game=False)],
    ],
    "&Run": [
        [MenuItem("run", "Run", "F5 `", "play", "Run or pause"),
         MenuItem("slower", "Slower", "["),
         MenuItem("faster", "Faster", "]")],
        [MenuItem("frame", "Step a frame", ".", "frame", stella_keys="Ctrl+F ."),
         MenuItem("scanline", "Step a scanline", "Ctrl+L", "scanline"),
         MenuItem("instruction", "Step an instruction", "Ctrl+I", "instruction", stella_keys="Ctrl+S Ctrl+I"),
         MenuItem("step_over", "Step over", "Ctrl+T", "step_over", "Step over a subroutine"),
         MenuItem("step_out", "Step out", "Ctrl+Shift+T", "step_out", "Run until this subroutine returns"),
         MenuItem("line", "Step a source line", "Ctrl+F10", "line"),
         MenuItem("line_over", "Step over a source line", "F10", "line_over"),
         MenuItem("run_to", "Run to cursor", "Ctrl+R", tip="Run to the line selected in the disassembly")],
        [MenuItem("frame_back", "Back a frame", ",", "frame_back"),
         MenuItem("scanline_back", "Back a scanline", "Ctrl+Shift+L", "scanline_back"),
         MenuItem("instruction_back", "Back an instruction", "Ctrl+Shift+I", "instruction_back")],
        [MenuItem("breakpoint", "Toggle breakpoint", "Ctrl+B", "breakpoint"),
         MenuItem("mark_cycles", "Mark cycles", "Ctrl+Shift+M", "stopwatch",
                  "Count cycles from here. At the mark itself, take it away.")],
    ],
    "&Timeline": [
        [MenuItem("rewind", "Rewind a second", "Alt+Left", "rewind"),
         MenuItem("unwind", "Unwind a second", "Alt+Right", "unwind"),
         MenuItem("start", "Go to the start", "Alt+Home"),
         MenuItem("end", "Go to the end", "Alt+End")],
        [MenuItem("bookmark", "Bookmark this moment", "F9", "bookmark"),
         MenuItem("last_bookmark", "Back to the last bookmark", "F11")],
        [MenuItem("compare", "Compare with the original", "Ctrl+D", "compare", needs_game=False),
         MenuItem("remove_branch", "Remove this branch", icon="remove")],
    ],
    "&Console": [
        [MenuItem("new_game", "New game", "Ctrl+N"),
         MenuItem("power_on", "Power on", "Ctrl+Shift+N", tip="Stop before the first instruction")],
        [MenuItem("autoplay", "Autoplay", "Ctrl+U", "autoplay", "Let random input or an agent play", True),
         MenuItem("player", "Autoplay by", tip="Choose who plays: random input, or an agent"),
         MenuItem("seed", "Autoplay seed…")],
        [MenuItem("SELECT", "Press Select", "F1"),
         MenuItem("RESET", "Press Reset", "F2"),
         MenuItem("BLACK_AND_WHITE", "Black and white", "F3", checkable=True),
         MenuItem("LEFT_DIFFICULTY_A", "Left difficulty A", "F6", checkable=True),
         MenuItem("RIGHT_DIFFICULTY_A", "Right difficulty A", "F7", checkable=True)],
        [MenuItem("game_keys", "Game keys…", tip="Choose the players' keys", needs_game=False),
         MenuItem("mouse_paddle", "Mouse turns the paddle", checkable=True, needs_game=False),
         MenuItem("mute", "Mute", "Ctrl+M", "sound", checkable=True, needs_game=False)],
    ],
    "R&OM": [
        [MenuItem("cartridge", "ROM settings…", tip="Its variation, scheme, TV, controllers and rules"),
         MenuItem("symbols", "Load symbols…", tip="Read dasm symbols, a listing or VICE labels")],
        [MenuItem("reload", "Reload the ROM", "F8", tip="Replay the inputs on a new build, to this frame"),
         MenuItem("reload_on_change", "Reload when its file changes", checkable=True, needs_game=False),
         MenuItem("rebuild_report", "What the reload changed…", tip="Go to the first frame that differs")],
        [MenuItem("find_in_rom", "Find bytes or instructions", "Ctrl+Shift+F", "search"),
         MenuItem("references", "Who uses this line", "Ctrl+Shift+U", tip="Who calls, jumps to or reads it"),
         MenuItem("operand_references", "Who else uses its operand")],
        [MenuItem("label", "Label this line", "Ctrl+Alt+L", tip="Name the line selected in the disassembly"),
         MenuItem("comment", "Comment on this line", "Ctrl+;"),
         MenuItem("assemble", "Assemble…", "F4", tip="Patch the line selected in the disassembly"),
         MenuItem("edit_bytes", "Edit bytes…", "Shift+F4", tip="Patch the bytes of the selected line")],
        [MenuItem("save_rom", "Save ROM as…", tip="Write the ROM with this branch's patches"),
         MenuItem("save_ips", "Save IPS patch…"),
         MenuItem("load_ips", "Apply IPS patch…")],
        [MenuItem("export_source", "Export source…", icon="export", tip="Write a source for dasm"),
         MenuItem("export_symbols", "Export symbols…", icon="export", tip="Write the names and labels")],
    ],
    "E&xplain": [
        [MenuItem("explain", "Explain", "Ctrl+E", "explain", "Methods beside the truth", needs_game=False),
         MenuItem("explain_event", "Explain the latest event", "Ctrl+Shift+E",
                  tip="Why was the last life or point lost, and what would have avoided it?"),
         MenuItem("explain_cell", "Explain this cell"),
         MenuItem("explain_sound", "Explain this sound", icon="explain",
                  tip="Go back by the horizon, and ask what decides the loudness of this frame")],
        [MenuItem("copy_python", "Copy as Python", "Ctrl+Shift+C", needs_game=False),
         MenuItem("plugin", "Load a plug-in…", tip="Add your own methods", needs_game=False)],
    ],
    "&Help": [
        [MenuItem("guide", "Guided start", needs_game=False),
         MenuItem("manual", "Manual", "Shift+F1", needs_game=False),
         MenuItem("keys", "Keys", "Ctrl+/", needs_game=False)],
    ],
}
TOOLBAR = [
    ["games", "open", "save"], ["run"], ["frame_back", "scanline_back", "instruction_back"],
    ["instruction", "step_over", "step_out", "scanline", "frame"], ["undo", "redo"], ["autoplay"],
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
