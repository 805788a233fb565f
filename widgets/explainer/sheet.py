"""The comparison as one figure: the question, a grid of panes and their colour bar."""

from math import ceil, copysign, sqrt

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QScrollArea, QSizePolicy, QWidget

from core.reporting.exhibit import cells_for
from resources.colours import GROUND, Scale, colours_of
from widgets.common.painting import to_image
from widgets.common.parts import GAP, STRETCH, column, label, row
from widgets.common.screen_view import ScreenView
from widgets.common.theme import bold, small_font, theme
from widgets.explainer.key import BarKey
from widgets.explainer.pane import Pane
from widgets.explainer.pane_plan import least_size, plan_pane

_PARTED = 0.85
"""How much less a picture counts for each truth that a grid parts from its methods."""


class Sheet(QScrollArea):
    """Panes zoom, pan and point together."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.panes: list[Pane] = []
        self.page, self.question = QWidget(), label(wrap=True)
        self._weights_key, self._other_key = ColourBar(), ColourBar()
        self._other_key.hide()
        self.bar_key = BarKey()
        self._grid, self._compact = QGridLayout(), False
        self._view = 1.0, QPointF(0.5, 0.5)
        font = bold(self.font())
        font.setPointSizeF(font.pointSizeF() * 1.15)
        self.question.setFont(font)
        self.question.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._grid.setSpacing(GAP)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignLeft)
        head = row(self.question, self.bar_key, self._weights_key, self._other_key, stretch=[1])
        head.setContentsMargins(2, 0, 0, 0)
        self.page.setLayout(column(head, self._grid, STRETCH, gap=4))
        self.setWidget(self.page)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumSize(340, 160)
        self.banner = _Banner(self.viewport(), textFormat=Qt.TextFormat.PlainText, wordWrap=True, margin=2)
        self.banner.setFont(font)
        self.banner.hide()
        self.verticalScrollBar().valueChanged.connect(self._place_banner)

    def show_question(self, text: str) -> None:
        self.question.setText(text)
        self.banner.setText(text)
        self._place_banner()

    def reveal(self, pane: Pane | None) -> None:
        """Scroll to a pane, unless all of it is in sight."""
        for widget in (self.page, self.viewport(), self):  # The grid has yet to make room for a new one.
            QCoreApplication.sendEvent(widget, QEvent(QEvent.Type.LayoutRequest))
        bar = self.verticalScrollBar()
        if pane and not 0 <= pane.y() - bar.value() <= self.viewport().height() - pane.height():
            bar.setValue(pane.y() - self.panes[0].y())

    def show_panes(self, panes: list[Pane]) -> None:
        """Those that were shown before, and are not now, are deleted."""
        for pane in set(self.panes) - set(panes):
            self._grid.removeWidget(pane)
            pane.hide()
            pane.deleteLater()
        for pane in set(panes) - set(self.panes):
            pane.screen_view.view_changed.connect(self.show_view)
            pane.screen_view.pixel_hovered.connect(self._point_at)
            pane.screen_view.show_view(*self._view)
            pane.screen_view.installEventFilter(self)
        self.panes = panes
        self.arrange()

    def show_scale(self, scale: Scale) -> None:
        """The key to weights stays, since the oracle's pane always shows those."""
        self._other_key.show_scale(scale)
        self._other_key.setVisible(scale != "size")
        self.arrange()

    def show_compact(self, compact: bool) -> None:
        self._compact = compact
        self.bar_key.setVisible(not compact)
        self.arrange()

    def show_view(self, zoom: float, centre: QPointF) -> None:
        self._view = zoom, centre
        for pane in self.panes:
            pane.screen_view.show_view(zoom, centre)

    def arrange(self) -> None:
        """In the grid that shows every pane with the largest picture. If there is none, it scrolls."""
        if not self.panes:
            return
        keys = (each for each in (self.bar_key, self._weights_key, self._other_key) if not each.isHidden())
        beside = self.width() - sum(each.width() + GAP for each in keys) - 2
        head = max(self.question.heightForWidth(beside), self._weights_key.height()) + 6
        line, count = QFontMetrics(small_font()).height(), len(self.panes)
        pictures = [(it.card.screen, it.screen_view) for it in self.panes if it.card.screen is not None]
        aspect = min((160 * view.pixel_aspect / len(screen) for screen, view in pictures), default=1.3)
        truths, options = [pane.is_truth for pane in self.panes], []
        for columns in sorted({ceil(count / rows) for rows in range(1, count + 1)}, reverse=True):
            width = (self.width() + GAP) // max(columns, 1 + (count == 1)) - GAP
            height = (self.height() - head + GAP) // ceil(count / columns) - GAP
            if plan := plan_pane(width, height, line, aspect, self._compact):
                cells, parted = cells_for(truths, columns)
                options.append((plan.picture * _PARTED**parted, width, height, plan, cells))
        if options:
            _, width, height, plan, cells = max(options, key=lambda option: option[0])
        else:
            least, height = least_size(line, self._compact)
            room = self.width() - self.verticalScrollBar().sizeHint().width() + GAP
            columns = max(room // (least + GAP), 1)
            width, cells = max(room // columns - GAP, least), [divmod(at, columns) for at in range(count)]
            plan = plan_pane(width, height, line, aspect, self._compact)
        assert plan is not None
        for pane, cell in zip(self.panes, cells, strict=True):
            pane.fit(width, height, plan)
            self._grid.removeWidget(pane)
            self._grid.addWidget(pane, *cell, Qt.AlignmentFlag.AlignTop)
            pane.show()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.arrange()
        return super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """If the panes overflow, the wheel scrolls them even over a picture, and zooms only with Ctrl."""
        scrolls = isinstance(watched, ScreenView) and self.verticalScrollBar().maximum()
        if scrolls and isinstance(event, QWheelEvent) and not event.modifiers():
            self.wheelEvent(event)
            return True
        return super().eventFilter(watched, event)

    def _place_banner(self) -> None:
        width = self.viewport().width()
        self.banner.resize(width, self.banner.heightForWidth(width))
        self.banner.setVisible(self.verticalScrollBar().value() > 0)

    def _point_at(self, x: int, y: int) -> None:
        for pane in self.panes:
            pane.screen_view.show_pointer(x, y)


class _Banner(QLabel):
    """Keeps the question in sight when the page has scrolled."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme().panel))
        super().paintEvent(event)


_ENDS = {"size": ("Weight", ""), "sign": ("Lowers", "Raises"), "difference": ("Missed", "Invented")}
_BAR = 8


class ColourBar(QWidget):
    """The key to the panes' colours."""

    def __init__(self) -> None:
        super().__init__()
        self.scale: Scale = "size"
        self.setFont(small_font())
        metrics = self.fontMetrics()
        self.setFixedSize(metrics.horizontalAdvance("0") * 38, _BAR + metrics.height() + 4)

    def show_scale(self, scale: Scale) -> None:
        self.scale = scale
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        first, last = _ENDS[self.scale]
        before, after = (self.fontMetrics().horizontalAdvance(each) for each in (first, last))
        bar = QRectF(before + 8, 3, self.width() - before - max(after, 10) - 16, _BAR)
        ticks = (0, 0.05, 0.25, 0.5, 1) if self.scale == "size" else (-1, -0.25, 0, 0.25, 1)
        low = ticks[0]
        roots = np.linspace(low, 1, 256)
        with QPainter(self) as painter:
            painter.fillRect(bar, QColor(GROUND))
            painter.drawImage(bar, to_image(colours_of(roots * abs(roots), self.scale)[None]))
            painter.setPen(QColor(theme().muted))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignLeft, first)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignRight, last)
            for tick in ticks:
                x = bar.left() + bar.width() * (copysign(sqrt(abs(tick)), tick) - low) / (1 - low)
                text = f"{abs(tick):.0%}" if tick else "0"
                below = QRectF(x - 25, bar.bottom() + 1, 50, 30)
                painter.drawText(below, Qt.AlignmentFlag.AlignHCenter, text)
