"""A chart that is drawn elsewhere, to the size and theme that this view asks for."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPoint, QTimer, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from widgets.common.painting import paint_viewport_hint, to_image

_SETTLED_MS = 120


class ChartView(QAbstractScrollArea):
    """It scrolls if the chart needs more height than it has."""

    wanted = Signal()
    """It is in sight, and its subject, size or theme has changed."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.image, self.hint = QImage(), ""
        self.subject: object = None
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumHeight(160)
        self.verticalScrollBar().setSingleStep(24)
        self._settled = QTimer(self, singleShot=True, interval=_SETTLED_MS)
        self._settled.timeout.connect(self._ask)

    @property
    def room(self) -> tuple[int, int]:
        """Without the width of a scroll bar, whose coming would otherwise call for another drawing."""
        return self.width() - self.verticalScrollBar().sizeHint().width(), self.height()

    def show_subject(self, subject: object, hint: str = "Drawing…") -> None:
        """With None, only the hint shows."""
        self.subject, self.hint = subject, hint
        self._show(QImage())
        self._settled.start()

    def show_pixels(self, pixels: NDArray[np.uint8], ratio: float) -> None:
        image = to_image(pixels)
        image.setDevicePixelRatio(ratio)
        self._show(image)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return paint_viewport_hint(self, self.hint)
        with QPainter(self.viewport()) as painter:
            painter.drawImage(
                -QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value()), self.image
            )

    def event(self, event: QEvent) -> bool:
        changed = event.type() == QEvent.Type.PaletteChange or isinstance(event, QShowEvent | QResizeEvent)
        if changed and hasattr(self, "_settled"):
            self._settled.start()
        return super().event(event)

    def _ask(self) -> None:
        if self.isVisible() and self.subject is not None:
            self._show(self.image)
            self.wanted.emit()

    def _show(self, image: QImage) -> None:
        self.image, spare = image, image.deviceIndependentSize().toSize() - self.size()
        for bar, more, page in (
            (self.horizontalScrollBar(), spare.width(), self.width()),
            (self.verticalScrollBar(), spare.height(), self.height()),
        ):
            bar.setRange(0, more if more > 1 else 0)
            bar.setPageStep(page)
        self.viewport().update()
