"""The window's questions and messages, all in plain text, and the export of a view to a file."""

import re
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMenu, QMessageBox, QToolButton, QWidget

from core.support.errors import WorkbenchError
from widgets.common.export import Rows, export_view
from widgets.common.parts import fill, label, resize_within, tool
from widgets.common.table import Table
from workbench.app.common.commands import COMMANDS
from workbench.app.common.context import Context

if TYPE_CHECKING:  # Slow to import.
    from widgets.shell.manual_view import ManualWindow

Answer = QMessageBox.StandardButton
_OTHER_KEYS = [
    ("Play, with the screen focused", "Console ▸ Game keys"),
    ("Edit the selected cell", "Type, or Return"),
    ("Clamp a cell", "Space, or Ctrl+click"),
    ("Zoom and pan the screen", "Wheel, right drag"),
]


def show_error(parent: QWidget, error: BaseException, comfort: str = "") -> None:
    """Bad input gets its sentence; anything else also gets its traceback. One such box shows at a time."""
    if any(box.isVisible() for box in parent.findChildren(QMessageBox, "error")):
        return
    box = _box(parent, f"{error}\n\n{comfort}".strip())
    box.setObjectName("error")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if not isinstance(error, WorkbenchError):
        box.setText(f"Something went wrong: {error!r}\n\nYour work is still here, and can be saved.")
        box.setDetailedText("".join(traceback.format_exception(error)))
    box.setStandardButtons(Answer.Ok)
    box.open()


def ask_to_save(parent: QWidget, name: str) -> Answer:
    question = f"Save your work on {name} first?\n\nWhat is not saved in a session will be lost."
    return _ask(parent, question, Answer.Save | Answer.Discard | Answer.Cancel, Answer.Save)


def ask_to_save_build(parent: QWidget, loss: str) -> Answer:
    question = f"{loss}\n\nSave a session of the old build first? Your other work is carried over either way."
    return _ask(parent, question, Answer.Save | Answer.Discard | Answer.Cancel, Answer.Save)


def confirm(parent: QWidget, question: str) -> bool:
    return _ask(parent, question, Answer.Yes | Answer.No, Answer.No) == Answer.Yes


def ask_for_path(context: Context, title: str, kinds: str, save_as: str = "") -> Path | None:
    """A file to open or, given a name to suggest, to write. It starts in the folder last used."""
    dialog = QFileDialog(context.window, title, str(context.settings.value("folder", "")), kinds)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.selectFile(save_as)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.setOption(QFileDialog.Option.HideNameFilterDetails)  # ROMs have dozens of extensions.
    if (path := _chosen_in(dialog)) is None:
        return None
    context.settings.setValue("folder", str(path.parent))
    endings = re.findall(r"\*(\.\w+)", kinds)
    if save_as and path.suffix.lower() not in endings:
        # A system's own dialog may ask about replacing only the name as it was typed.
        path = path.with_name(path.name + endings[0])
        if path.exists() and not confirm(context.window, f"{path.name} already exists. Replace it?"):
            return None
    return path


def ask_for_folder(context: Context, title: str) -> Path | None:
    dialog = QFileDialog(context.window, title, str(context.settings.value("folder", "")))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _chosen_in(dialog)


def show_keys(context: Context) -> None:
    dialog, table = QDialog(context.window), Table({"Action": 34, "Keys": 24}, "")
    dialog.setWindowTitle("Keys")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    keys = [(command.text, context.actions.keys_of(command.id)) for command in COMMANDS if command.keys]
    table.show_rows(_OTHER_KEYS + keys)
    fill(dialog, table, label("Edit ▸ Stella's keys makes Ctrl+S and Ctrl+F step.", "muted"))
    resize_within(dialog, context.window, 520, 560)
    dialog.show()


def show_manual(context: Context, page: str = "") -> None:
    """By default where it was left. `page` is a path in the repository, such as "docs/tutorial.md"."""

    def show(kind: type["ManualWindow"]) -> None:
        manual = context.window.findChild(kind) or kind(context.window)
        manual.show()
        manual.raise_()
        manual.activateWindow()
        manual.query.setFocus()
        if page or not manual.visited:
            context.worker.post(lambda: manual.open_page(page or "docs/tutorial.md"))

    context.worker.start("", lambda _: resolve_name("widgets.shell.manual_view:ManualWindow"), show)


def _chosen_in(dialog: QFileDialog) -> Path | None:
    """The last, since Qt's own dialog also selects folders that a typed path has passed through."""
    path = Path(dialog.selectedFiles()[-1]) if dialog.exec() else None
    dialog.deleteLater()
    return path


def _ask(parent: QWidget, question: str, answers: Answer, default: Answer) -> Answer:
    box = _box(parent, question)
    box.setStandardButtons(answers)
    box.setDefaultButton(default)
    answer = Answer(box.exec())
    box.deleteLater()
    return answer


def _box(parent: QWidget, text: str) -> QMessageBox:
    box = QMessageBox(parent, text=text, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle("VCS Workbench")
    return box


_FORMATS = {"png": "Picture as PNG…", "svg": "Picture as SVG…", "csv": "Numbers as CSV…"}


def export_button(context: Context, name: str, view: QWidget, rows: Callable[[], Rows]) -> QToolButton:
    """Its menu offers PNG, SVG and CSV. `name` is the suggested file's, without an ending."""

    def export(ending: str) -> None:
        export_file(context, f"{name}.{ending}", lambda path: export_view(view, rows(), path))

    button = tool("", "Export this view, or its numbers", "export")
    menu = QMenu(button)
    for ending, text in _FORMATS.items():
        menu.addAction(text, partial(export, ending))
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return button


def export_file(context: Context, suggestion: str, write: Callable[[Path], object]) -> None:
    """Ask where, write, and say how it went."""
    context.set_playing(False)
    ending = Path(suggestion).suffix
    if path := ask_for_path(context, "Export", f"{ending[1:].upper()} (*{ending})", suggestion):
        try:
            write(path)
        except WorkbenchError as error:
            show_error(context.window, error)
        else:
            context.notify(f"Exported {path.name}.")
