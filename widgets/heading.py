"""A view's title, with a warning beside it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent

from widgets.parts import Readout, plain_tip
from widgets.theme import bold, theme


class Heading(Readout):
    def __init__(self) -> None:
        super().__init__()
        self.warning = ""

    def show_heading(self, title: str, warning: str) -> None:
        self.text, self.warning = title, warning
        self.setToolTip(plain_tip(f"{title}\n{warning}".strip()))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        align, elide = Qt.AlignmentFlag, Qt.TextElideMode.ElideRight
        warning = self.fontMetrics().elidedText(self.warning, elide, self.width() * 3 // 5)
        with QPainter(self) as painter:
            painter.setPen(QColor(theme().changed))
            taken = painter.drawText(self.rect(), align.AlignRight | align.AlignVCenter, warning).width()
            painter.setPen(QColor(theme().text))
            painter.setFont(bold(self.font()))
            title = painter.fontMetrics().elidedText(self.text, elide, self.width() - taken - 12)
            painter.drawText(self.rect(), align.AlignVCenter, title)
