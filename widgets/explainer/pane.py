"""One explanation: on the frame, in figures, in words and in RAM."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QEnterEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from core.reporting.exhibit import Bar, Callout, CauseGrid, place_labels
from core.reporting.verdict import Tone, Verdict
from core.study.results import Score
from core.vcs.study.outputs import Box
from resources.colours import GROUND, Scale, backdrop_of, overlay_of
from widgets.common.painting import CENTRED, draw_text, elided
from widgets.common.parts import holder, plain_tip, row, tool
from widgets.common.screen_view import ScreenView
from widgets.common.theme import small_font, theme, tint
from widgets.explainer.cause_grid import CauseGridView
from widgets.explainer.causes import CauseBars, RamMap
from widgets.explainer.pane_plan import PanePlan
from widgets.explainer.pane_text import PaneTitle, Scores, SmallPrint, VerdictView

_FOOTPRINT = np.array([[0, 0, 0, 0], [94, 242, 255, 255]], np.uint8)


@dataclass(frozen=True, eq=False)
class Card:
    """What one pane shows, as plain data."""

    verdict: Verdict
    screen: NDArray[np.uint8] | None = None
    """RGB."""
    tv_format: str = "NTSC"
    outline: Box | None = None
    """Of the thing that is asked about."""
    picture: NDArray[np.float64] | None = None
    """The shares on the screen."""
    cells: dict[int, tuple[int, float]] = field(default_factory=dict)
    """By RAM index, the cause's place and its share."""
    footprints: NDArray[np.bool_] | None = None
    bars: tuple[Bar, ...] = ()
    score: Score | None = None
    notes: tuple[str, ...] = ()
    """Lines of small print: cost, lost runs, baseline."""
    grid: CauseGrid | None = None
    callouts: tuple[Callout, ...] = ()
    caption: str = ""


class Pane(QWidget):
    cause_hovered = Signal(object)
    cause_clicked = Signal(int)
    cause_double_clicked = Signal(int)
    cause_dragged = Signal(int)
    """The one that was last clicked, by so many steps."""

    def __init__(self, title: str, is_truth: bool = False) -> None:
        super().__init__()
        self.card, self.stale = Card(Verdict("")), False
        self.is_truth, self._plan = is_truth, PanePlan({}, 0)
        self._tried: NDArray[np.uint8] | None = None
        self._backdrop: NDArray[np.uint8] | None = None
        self._overlay: np.ndarray | None = None
        self._hovered: int | None = None
        self.heading, self.screen_view, self.scores = PaneTitle(title), ScreenView(), Scores()
        self.verdict, self.bars, self.ram, self.notes = VerdictView(), CauseBars(), RamMap(), SmallPrint()
        self.grid, self._tools = CauseGridView(), holder(row(gap=0))
        self._tools.hide()
        self._parts: dict[str, QWidget] = {
            "heading": holder(row(self.heading, self._tools, gap=0, stretch=[1])),
            "screen": self.screen_view,
            "scores": self.scores,
            "verdict": self.verdict,
            "ram": self.ram,
            "notes": self.notes,
        }
        for part in (*self._parts.values(), self.bars, self.grid):
            part.setParent(self)
        self.screen_view.setMinimumSize(1, 1)
        self.setAccessibleName(title)
        self.screen_view.setCursor(Qt.CursorShape.CrossCursor)
        self.screen_view.decorations.append(self._decorate)
        self.verdict.clicked.connect(self.cause_clicked)
        for rows in (self.bars, self.grid):
            rows.dragged.connect(self.cause_dragged)
        for view in (self.bars, self.grid, self.ram):
            view.hovered.connect(self.cause_hovered)
            view.clicked.connect(self.cause_clicked)
            view.double_clicked.connect(self.cause_double_clicked)

    def offer(self, icon: str, tip: str, accept: Callable[[], object]) -> None:
        """Add a button to the heading. It shows only under the pointer, and so never in an export."""
        made = tool("", tip, icon)
        side = self.fontMetrics().height() + 4
        made.setFixedSize(side, side)
        made.clicked.connect(lambda: accept())
        self._tools.layout().addWidget(made)  # type: ignore[union-attr]

    def enterEvent(self, event: QEnterEvent) -> None:
        self._tools.show()

    def leaveEvent(self, event: QEvent) -> None:
        self._tools.hide()

    def show_card(self, card: Card, scale: Scale, opacity: float) -> None:
        self.card = card
        self._overlay = None if card.picture is None else overlay_of(card.picture, scale, opacity)
        shaded = 0 if card.picture is None else opacity
        self._backdrop = None if card.screen is None else backdrop_of(card.screen, shaded)
        self._show_picture()
        self.scores.show_score(card.score, card.caption)
        self.verdict.show_verdict(card.verdict)
        self.heading.setToolTip(plain_tip("\n".join([*card.verdict[:2], *card.notes]).strip()))
        self.bars.show_bars(card.bars)
        self.grid.show_grid(card.grid)
        self.ram.show_cells(card.cells, scale)
        self.notes.show_lines(card.notes)
        self._place_parts()

    def show_title(self, title: str) -> None:
        if title != self.heading.title:
            self.heading.title = title
            self.heading.update()
            self.setAccessibleName(title)

    def show_trial(self, verdict: Verdict | None, screen: NDArray[np.uint8] | None) -> None:
        """While a cause is tried by hand, these take the place of the card's own."""
        if (verdict or self.card.verdict) != self.verdict.verdict:
            self.verdict.show_verdict(verdict or self.card.verdict)
        if screen is not self._tried:
            self._tried = screen
            self._show_picture()

    def show_state(self, badge: str, tone: Tone = "plain", stale: bool = False) -> None:
        self.heading.show_badge(badge, tone)
        if stale != self.stale:
            self.stale = stale
            self.screen_view.update()

    def show_marks(self, hovered: int | None, selected: int | None) -> None:
        """The hovered cause's footprint takes the overlay's place."""
        self.bars.show_marks(hovered, selected)
        self.grid.show_marks(hovered, selected)
        self.ram.show_marks(hovered, selected)
        if hovered != self._hovered:
            self._hovered = hovered
            self._show_overlay()

    def fit(self, width: int, height: int, plan: PanePlan) -> None:
        self._plan = plan
        self.setFixedSize(width, height)
        self._place_parts()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme().accent if self.is_truth else theme().border))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)

    def _place_parts(self) -> None:
        causes, unused = (self.grid, self.bars) if self.card.grid else (self.bars, self.grid)
        unused.hide()
        for name, part in {**self._parts, "causes": causes}.items():
            if name in self._plan.parts:
                part.setGeometry(self._plan.parts[name])
            part.setVisible(name in self._plan.parts)

    def _show_picture(self) -> None:
        self.screen_view.show_image(
            self._backdrop if self._tried is None else self._tried, self.card.tv_format
        )
        self._show_overlay()

    def _show_overlay(self) -> None:
        masks, cause = self.card.footprints, self._hovered
        if self._tried is not None:
            self.screen_view.show_overlay(None)
        elif masks is None or cause is None or cause >= len(masks):
            self.screen_view.show_overlay(self._overlay)
        else:
            self.screen_view.show_overlay(_FOOTPRINT[masks[cause].astype(int)])

    def _decorate(self, painter: QPainter) -> None:
        view = self.screen_view
        if self.card.outline:
            x, y, width, height = self.card.outline
            area = QRectF(view.to_widget(x, y), view.to_widget(x + width, y + height))
            _paint_corners(painter, area.adjusted(-7, -7, 7, 7) if width * height < 200 else area)
        if self._hovered is None and self._tried is None:
            _paint_callouts(painter, view, self.card.callouts)
        if self.stale:
            painter.fillRect(view.rect(), tint(theme().panel, 0.55))


def _paint_callouts(painter: QPainter, view: ScreenView, callouts: tuple[Callout, ...]) -> None:
    """Outlines where each cause shows, and names it nearby. One that shows nowhere is named in a corner."""
    if view.image is None:
        return

    def area(x: int, y: int, width: int, height: int) -> QRectF:
        return QRectF(view.to_widget(x, y), view.to_widget(x + width, y + height))

    painter.setFont(small_font())
    room, metrics = (
        area(0, 0, view.image.width(), view.image.height()) & QRectF(view.rect()),
        painter.fontMetrics(),
    )
    texts = [elided(painter, each.text, room.width() - 8) for each in callouts]
    boxes = [area(*box).adjusted(-2, -2, 2, 2) if box else None for _, box in callouts]
    sizes = [(metrics.horizontalAdvance(text) + 6, metrics.height() + 2) for text in texts]
    corners = place_labels([box.getRect() if box else None for box in boxes], sizes, room.getRect())  # type: ignore[arg-type,misc]
    labels = [QRectF(*corner, *size) for corner, size in zip(corners, sizes, strict=True)]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(tint("white", 0.85))
    for box, label in zip(boxes, labels, strict=True):
        if box:
            start = label.center()
            end = QPointF(
                min(max(start.x(), box.left()), box.right()), min(max(start.y(), box.top()), box.bottom())
            )
            painter.drawRoundedRect(box, 2, 2)
            painter.drawLine(start, end)
    for text, label in zip(texts, labels, strict=True):
        painter.fillRect(label, QColor(GROUND))
        draw_text(painter, label, text, "white", CENTRED)


def _paint_corners(painter: QPainter, area: QRectF) -> None:
    """Brackets, which leave what they mark in plain sight."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for pen in (QPen(tint("black", 0.6), 3), QPen(QColor("white"), 1.3)):
        painter.setPen(pen)
        for x, across in ((area.left(), 5), (area.right(), -5)):
            for y, down in ((area.top(), 5), (area.bottom(), -5)):
                painter.drawPolyline([QPointF(x + across, y), QPointF(x, y), QPointF(x, y + down)])
