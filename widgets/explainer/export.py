"""Any view as a picture, and its numbers as a table."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, QPoint
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QGraphicsView, QWidget

from core.errors import WorkbenchError
from core.files import write_atomically
from widgets.theme import theme

Rows = Iterable[Sequence[object]]
"""A table, with its headings first."""

_PNG_SCALE = 3


def export_view(view: QWidget, rows: Rows, path: Path) -> None:
    """Write the view as PNG or SVG, or the rows as CSV, as the file's name says."""
    match path.suffix.lower():
        case ".png":
            data = _png(view)
        case ".svg":
            data = _svg(view)
        case ".csv":
            data = _csv(rows)
        case _:
            raise WorkbenchError(f"Cannot export {path.name!r}: the name must end in .png, .svg or .csv.")
    write_atomically(path, data)


def _png(view: QWidget) -> bytes:
    image, file = QImage(view.size() * _PNG_SCALE, QImage.Format.Format_RGB32), QBuffer()
    image.setDevicePixelRatio(_PNG_SCALE)
    with QPainter(image) as painter:
        _paint(view, painter)
    image.save(file, "PNG")  # type: ignore[call-overload]
    return bytes(file.data().data())


def _svg(view: QWidget) -> bytes:
    drawing, file = QSvgGenerator(), QBuffer()
    drawing.setOutputDevice(file)
    drawing.setResolution(view.logicalDpiX())
    drawing.setSize(view.size())
    drawing.setViewBox(view.rect())
    drawing.setTitle(view.accessibleName())
    drawing.setDescription("Made with VCS Workbench")
    with QPainter(drawing) as painter:
        _paint(view, painter)
    # Viewers would otherwise blur the game's pixels.
    return bytes(file.data().data()).replace(b"<image ", b'<image style="image-rendering:pixelated" ')


def _paint(view: QWidget, painter: QPainter) -> None:
    for part in view.findChildren(QWidget):
        if part.underMouse():  # What shows only under the pointer is no part of the figure.
            QApplication.sendEvent(part, QEvent(QEvent.Type.Leave))
    painter.fillRect(view.rect(), QColor(theme().panel))
    if isinstance(view, QGraphicsView):
        view.render(painter, view.rect(), view.viewport().rect())
    else:
        view.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)


def _csv(rows: Rows) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _as_text(field: object) -> object:
    """A spreadsheet would take a name such as "=x" for a formula."""
    return f"'{field}" if isinstance(field, str) and re.match(r"[=+\-@\t\r]", field) else field
