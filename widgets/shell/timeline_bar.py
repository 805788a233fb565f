"""The whole run as a track to scrub along, with its edits, bookmarks and events."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from math import ceil, log2
from operator import attrgetter
from typing import Literal, NamedTuple

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from core.vcs.events.happenings import EVENT_KINDS, GameEvent
from widgets.common.parts import plain_tip
from widgets.common.theme import small_font, theme, tint

_INSET = 10
_TRACK_Y = 17
_SNAP = 5
_LANE = 12
"""The height of the marks' lane, above the track."""
_ROOM = {"life": 4, "conceded": 4, "point": 6, "collision": 3}
"""Pixels. Of the events of one kind within about so many, only the first is drawn."""
_MARK_WIDTH = 8
_FLAG, _DIAMOND = ((-4, 1), (4, 1), (4, 7), (0, 11), (-4, 7)), ((0, 2), (5, 7), (0, 12), (-5, 7))
_MOST_IN_TIP = 8
_frame_of = attrgetter("frame")
_TICK_STEPS = [digit * 10**power for power in range(8) for digit in (1, 2, 5)]


class TimelineMark(NamedTuple):
    frame: int
    kind: Literal["bookmark", "poke", "clamp"]
    text: str


class TimelineBar(QWidget):
    """Clicking or dragging asks for a frame; a click near a mark asks for the mark's own.

    A click on an event, in the lane above the track, asks why it happened.
    """

    frame_requested = Signal(int)
    event_clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.frame = self.last_frame = 0
        self._marks: Sequence[TimelineMark] = ()
        self._fork: int | None = None
        self._source: Sequence[GameEvent] = ()
        self._events: dict[str, list[GameEvent]] = {kind: [] for kind in EVENT_KINDS}
        self._scrubbing = False
        self.setFont(small_font())
        self.setAccessibleName("Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_position(self, frame: int, last_frame: int) -> None:
        self.frame, self.last_frame = frame, last_frame
        self.update()

    def show_marks(self, marks: Sequence[TimelineMark], fork: int | None = None) -> None:
        """`fork` is the frame at which this run left the one that it branched from."""
        self._marks, self._fork = marks, fork
        self.update()

    def show_events(self, events: Sequence[GameEvent]) -> None:
        """In order. A list that is shown again may only have grown."""
        if events is not self._source:
            self._source, self._events = events, {kind: [] for kind in EVENT_KINDS}
        for event in events[sum(map(len, self._events.values())) :]:
            self._events[event.kind].append(event)
        self.update()

    def drawn_events(self, kind: str) -> Iterator[GameEvent]:
        """The stretches that share a mark double in length as the run grows, so marks do not flicker."""
        events, pixels = self._events[kind], max(self.width() - 2 * _INSET, 1)
        span, place = 2 ** ceil(log2(max(_ROOM[kind] * self.last_frame / pixels, 1))), 0
        while place < len(events):
            yield events[place]
            place = bisect_left(events, (events[place].frame // span + 1) * span, place, key=_frame_of)

    def x_of(self, frame: int) -> float:
        return _INSET + (self.width() - 2 * _INSET) * frame / max(self.last_frame, 1)

    def sizeHint(self) -> QSize:
        return QSize(200, _TRACK_Y + 9 + self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme()
        with QPainter(self) as painter:
            self._paint_ticks(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            spans = [
                (0, max(self.last_frame, 1), QColor(colours.border)),
                (0, self.frame, QColor(colours.accent)),
            ]
            if self._fork is not None:
                spans.append((self._fork, self.last_frame, tint(colours.changed, 0.35)))
                spans.append((self._fork, max(self.frame, self._fork), QColor(colours.changed)))
            for first, last, colour in spans:
                painter.setBrush(colour)
                track = QRectF(self.x_of(first), _TRACK_Y - 2, self.x_of(last) - self.x_of(first), 5)
                painter.drawRoundedRect(track, 2.5, 2.5)
            places = {
                kind: [round(self.x_of(it.frame)) + 0.5 for it in self.drawn_events(kind)] for kind in _ROOM
            }
            _paint_events(painter, places)
            painter.setPen(QPen(QColor(colours.accent), 2))
            painter.setBrush(QColor(colours.text if self.hasFocus() else colours.panel))
            painter.drawEllipse(QPointF(self.x_of(self.frame), _TRACK_Y + 0.5), 6, 6)
            self._paint_marks(painter, sorted(places["life"] + places["conceded"] + places["point"]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        near = self._marks_near(event.position().x())
        happened = self._event_at(event.position())
        self._scrubbing = happened is None
        if happened:
            self.event_clicked.emit(happened)
        else:
            self._request(near[0].frame if near else self._frame_at(event.position().x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._scrubbing:
            self._request(self._frame_at(event.position().x()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if turn := event.angleDelta().y():
            self._request(self.frame + (1 if turn > 0 else -1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._request(self.frame + (1 if event.key() == Qt.Key.Key_Right else -1))
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        lines = [f"Frame {mark.frame:,}: {mark.text}" for mark in self._marks_near(event.x())]
        lines += [f"Frame {it.frame:,}: {it}" for it in self._events_near(event.x())]
        if len(lines) > _MOST_IN_TIP:
            lines[_MOST_IN_TIP - 1 :] = [f"and {len(lines) - _MOST_IN_TIP + 1:,} more"]
        if happened := self._event_at(QPointF(event.pos())):
            lines.append(f"Click to explain frame {happened.frame:,}.")
        text = "\n".join(lines) or f"Frame {self._frame_at(event.x()):,}"
        QToolTip.showText(event.globalPos(), plain_tip(text))
        return True

    def _request(self, frame: int) -> None:
        self.frame_requested.emit(min(max(frame, 0), self.last_frame))

    def _frame_at(self, x: float) -> int:
        return round(min(max((x - _INSET) / (self.width() - 2 * _INSET), 0), 1) * self.last_frame)

    def _marks_near(self, x: float) -> list[TimelineMark]:
        near = [mark for mark in self._marks if abs(self.x_of(mark.frame) - x) <= _SNAP]
        return sorted(near, key=lambda mark: abs(self.x_of(mark.frame) - x))

    def _events_near(self, x: float) -> list[GameEvent]:
        """The gravest first, and of those the nearest."""
        near: list[GameEvent] = []
        for events in self._events.values():
            first = bisect_left(events, x - _SNAP, key=lambda it: self.x_of(it.frame))
            stop = bisect_right(events, x + _SNAP, key=lambda it: self.x_of(it.frame))
            near += sorted(events[first:stop], key=lambda it: abs(self.x_of(it.frame) - x))
        return near

    def _event_at(self, point: QPointF) -> GameEvent | None:
        """An edit or a bookmark comes before a collision, of which there is often one near."""
        event = next(iter(self._events_near(point.x())), None) if point.y() <= _LANE else None
        return None if event and event.objects and self._marks_near(point.x()) else event

    def _paint_marks(self, painter: QPainter, taken: list[float]) -> None:
        """One whose place in the lane is `taken` by an event goes down onto the track."""
        colours = theme()
        inks = {"bookmark": colours.series[2], "poke": colours.changed, "clamp": colours.clamp}
        for x, kind in {(round(self.x_of(mark.frame)), mark.kind): None for mark in self._marks}:
            crowded = bisect_left(taken, x - _MARK_WIDTH) < bisect_right(taken, x + _MARK_WIDTH)
            painter.setPen(QPen(QColor(colours.window), 1) if crowded else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(inks[kind]))
            corners, down = _FLAG if kind == "bookmark" else _DIAMOND, (_TRACK_Y - 6.5) * crowded
            painter.drawPolygon([QPointF(x + dx, y + down) for dx, y in corners])

    def _paint_ticks(self, painter: QPainter) -> None:
        painter.setPen(QColor(theme().faint))
        step = next((step for step in _TICK_STEPS if self.x_of(step) - _INSET >= 80), _TICK_STEPS[-1])
        for frame in range(0, self.last_frame + 1, step):
            x, text = round(self.x_of(frame)), f"{frame:,}"
            width = self.fontMetrics().horizontalAdvance(text)
            painter.drawLine(x, _TRACK_Y + 5, x, _TRACK_Y + 8)
            painter.drawText(min(x - width // 2, self.width() - width), self.height() - 2, text)


def _paint_events(painter: QPainter, places: dict[str, list[float]]) -> None:
    """A tick for a collision, a dot for a point, a triangle for one conceded and a cross for a life."""
    colours = theme()
    painter.setPen(QPen(QColor(colours.faint), 1))
    painter.drawLines([QLineF(x, 9, x, 13) for x in places["collision"]])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.series[5]))
    for x in places["point"]:
        painter.drawEllipse(QPointF(x, 5), 2.5, 2.5)
    painter.setBrush(QColor(colours.series[3]))
    for x in places["conceded"]:
        painter.drawPolygon([QPointF(x - 4, 1), QPointF(x + 4, 1), QPointF(x, 9)])
    crosses = [QLineF(x - 3.5, 5 - up, x + 3.5, 5 + up) for x in places["life"] for up in (3.5, -3.5)]
    for ink, width in ((colours.window, 4), (colours.danger, 2)):
        painter.setPen(QPen(QColor(ink), width))
        painter.drawLines(crosses)
