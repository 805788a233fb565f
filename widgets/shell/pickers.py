"""The dialogs that choose what to open: a bundled game, or work left by a crash."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QImage, QKeyEvent, QPixmap
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from resources.games import Game, game_called
from widgets.common.parts import STRETCH, button, fill, label, resize_within, row, text_field
from widgets.common.table import Table
from widgets.common.theme import theme
from widgets.shell.rom_dialog import VariationChoice

_THUMBNAIL = QSize(136, 104)
_ID = Qt.ItemDataRole.UserRole


class GamePicker(QDialog):
    game_chosen = Signal(str, object)
    """An id, and its mode and difficulty as keywords."""
    file_requested = Signal()

    def __init__(self, titles: Mapping[str, str], parent: QWidget) -> None:
        """`titles` holds each game's title by its id."""
        super().__init__(parent)
        self.setWindowTitle("Choose a game")
        self.search = text_field(f"Search {len(titles)} games")
        self.search.setClearButtonEnabled(True)
        self.wall = QListWidget()
        self.wall.setViewMode(QListWidget.ViewMode.IconMode)
        self.wall.setMovement(QListWidget.Movement.Static)
        self.wall.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.wall.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.wall.setIconSize(_THUMBNAIL)
        self.wall.setSpacing(3)
        self._count = label(role="muted")
        self._open = button("Open", "Open the selected game", self._choose)
        self._open.setDefault(True)
        other = button("Open a file…", "Open a ROM of your own, or a session", self._ask_for_file)
        self.variation = VariationChoice()
        cancel = button("Cancel", "", self.reject)
        buttons = row(other, self._count, STRETCH, self.variation, cancel, self._open)
        fill(self, self.search, self.wall, buttons)
        resize_within(self, parent, 800, 560)

        blank = QPixmap(_THUMBNAIL)
        blank.fill(QColor(theme().raised))
        self._items = {
            game: QListWidgetItem(QIcon(blank), title, self.wall) for game, title in titles.items()
        }
        for game, item in self._items.items():
            item.setData(_ID, game)
            item.setToolTip(f"{item.text()} ({game})")
            item.setSizeHint(_THUMBNAIL + QSize(12, self.fontMetrics().height() + 14))
        self.search.textChanged.connect(self._narrow)
        self.wall.itemActivated.connect(self._choose)
        self.wall.currentItemChanged.connect(self._offer_variations)
        self._narrow("")

    def show_thumbnail(self, game: str, image: QImage) -> None:
        pixmap = QPixmap.fromImage(image.scaled(_THUMBNAIL * 2))
        picture = QIcon(pixmap)
        picture.addPixmap(pixmap, QIcon.Mode.Selected)
        self._items[game].setIcon(picture)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self.wall.setFocus()
        else:
            super().keyPressEvent(event)

    def _narrow(self, text: str) -> None:
        for game, item in self._items.items():
            item.setHidden(not any(_letters(text) in _letters(name) for name in (game, item.text())))
        shown = [item for item in self._items.values() if not item.isHidden()]
        best = min(shown, key=lambda item: _distance(_letters(text), item), default=None)
        self.wall.setCurrentRow(-1 if best is None else self.wall.row(best))
        self._open.setEnabled(bool(shown))
        self._count.setText("" if shown else "No bundled game has that name.")

    def _offer_variations(self, item: QListWidgetItem | None) -> None:
        self.variation.offer(game_called(item.data(_ID)) if item else Game())
        self.variation.setVisible(item is not None)

    def _choose(self) -> None:
        if self.isVisible() and (item := self.wall.currentItem()) is not None:
            self.accept()
            self.game_chosen.emit(item.data(_ID), self.variation.keywords)

    def _ask_for_file(self) -> None:
        self.reject()
        self.file_requested.emit()


def _distance(typed: str, item: QListWidgetItem) -> tuple[bool, bool, str]:
    """The whole of an id or a title comes first, then the start of a title, and a game before its sequel."""
    title = _letters(item.text())
    return typed not in (title, _letters(item.data(_ID))), not title.startswith(typed), title


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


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
