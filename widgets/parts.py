"""Small pieces that views are built from, with one spacing and with users' text kept as text."""

import html
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from widgets.theme import set_icon, theme

GAP = 6
MARGIN = 8
STRETCH = None
"""Among the items of a row or column: the room that is left."""

Item = QWidget | QLayout | None


def row(*items: Item, gap: int = GAP) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, gap)


def column(*items: Item, gap: int = GAP) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, gap)


def fill(widget: QWidget, *items: Item) -> None:
    """Lay a view's items out from top to bottom, inside the usual margin."""
    layout = column(*items)
    layout.setContentsMargins(MARGIN, GAP, MARGIN, GAP)
    widget.setLayout(layout)


def resize_within(dialog: QWidget, parent: QWidget, width: int, height: int) -> None:
    """No larger than its window, so that the dialog's buttons can be reached on a small screen."""
    dialog.resize(QSize(width, height).boundedTo(parent.window().size()))


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """A label that never reads its text as markup. Roles: "muted", "error"."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def hint(text: str) -> QLabel:
    """What a page says while it has nothing to show."""
    made = label(text, "muted", wrap=True)
    made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return made


def button(text: str, tip: str, clicked: Callable[[], object]) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setToolTip(tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: clicked())
    return made


def tool(text: str, tip: str, icon: str = "", checkable: bool = False) -> QToolButton:
    """A flat button. With no text, it shows its icon alone."""
    made = QToolButton()
    made.setText(text)
    made.setToolTip(tip)
    made.setAccessibleName(text or tip)
    made.setCheckable(checkable)
    if icon:
        set_icon(made, icon)
    if icon and text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def action_button(action: QAction, with_text: bool = False) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    if with_text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def choice(tip: str, options: Iterable[str] = ()) -> QComboBox:
    """A drop-down list that leaves the keyboard where it was, so that play goes on."""
    made = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
    made.addItems(list(options))
    made.setToolTip(tip)
    made.setAccessibleName(tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def text_field(placeholder: str, tip: str = "") -> QLineEdit:
    made = QLineEdit(placeholderText=placeholder)
    made.setToolTip(tip)
    made.setAccessibleName(placeholder)
    return made


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def plain_tip(text: str) -> str:
    """A tooltip that shows `text` letter for letter; Qt would otherwise guess that it is markup."""
    wrapping = "pre-wrap" if max(map(len, text.split("\n"))) > 70 else "pre"
    return f'<p style="white-space:{wrapping}">{html.escape(text)}</p>' if text else ""


def plain_menu_text(text: str) -> str:
    """Menus and buttons take "&" for the mark of a key, and a tab for the start of a shortcut."""
    return text.replace("&", "&&").replace("\t", " ")


def plain_title(text: str) -> str:
    """A window's title takes "[*]" for the place of a mark of unsaved work."""
    return text.replace("[*]", "[*][*]")


def to_image(pixels: NDArray[np.uint8]) -> QImage:
    """A copy of an RGB or RGBA array, (height, width, 3 or 4)."""
    height, width, channels = pixels.shape
    layout = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_RGBA8888
    fastest = QImage.Format.Format_RGB32 if channels == 3 else QImage.Format.Format_ARGB32_Premultiplied
    packed = np.ascontiguousarray(pixels, np.uint8)
    return QImage(packed.data, width, height, width * channels, layout).convertToFormat(fastest)


def paint_hint(painter: QPainter, widget: QWidget, text: str) -> None:
    """What an empty view says in place of its contents."""
    painter.setPen(QColor(theme().muted))
    area = widget.rect().adjusted(16, 0, -16, 0)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)


class Readout(QWidget):
    """One line of plain text that may change every frame: unlike a label, it never moves the layout."""

    def __init__(self, align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__()
        self.text, self._align = "", align | Qt.AlignmentFlag.AlignVCenter
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_text(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QColor(theme().muted))
            shown = self.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), self._align, shown)


def _filled(layout: QBoxLayout, items: tuple[Item, ...], gap: int) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(gap)
    for item in items:
        if item is STRETCH:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
