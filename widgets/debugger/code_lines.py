"""What the views of disassembly and of source share: the margin's marks, and the keys that move a cursor."""

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QPainter

from widgets.common.theme import theme, tint

MARGIN = 18


def cursor_moves(page: int) -> dict[int, int]:
    """By how many lines each key moves."""
    return {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -page, Qt.Key.Key_PageDown: page}


def paint_next(painter: QPainter, line: QRect) -> None:
    """Mark the line that runs next."""
    painter.fillRect(line, tint(theme().changed, 0.22))
    painter.fillRect(line.left(), line.top(), 2, line.height(), QColor(theme().changed))


def paint_breakpoint(painter: QPainter, line: QRect, enabled: bool = True) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(theme().danger))
    painter.setBrush(QColor(theme().danger) if enabled else Qt.BrushStyle.NoBrush)
    painter.drawEllipse(QPoint(MARGIN // 2 + 1, line.center().y() + 1), 4, 4)
