"""The words and figures of a pane: its heading, its scores, its verdict and its small print."""

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from core.reporting.exhibit import named_marks
from core.reporting.verdict import Tone, Verdict
from core.study.claims import CLAIMS, MARKS
from core.study.results import Score
from widgets.common.painting import CENTRED, MIDDLE, draw_text, elided
from widgets.common.parts import plain_tip, show_clickable
from widgets.common.theme import bold, small_font, theme, tint

_APART = 8
_MEANINGS = {
    "F": "Faithfulness: how well the weights correlate with the true effects",
    "S": "Sufficiency: how well they predict whether a swap of cells changes the output",
    "M": "Minimality: how much of the true effect lies in the top causes",
}


def tone_colour(tone: Tone) -> str:
    colours = theme()
    inks = {"plain": colours.text, "good": colours.series[2], "fair": colours.changed, "bad": colours.danger}
    return inks[tone]


class PaneTitle(QWidget):
    """A title, and a badge such as "Stale"."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title, self.badge = title, ""
        self._tone: Tone = "plain"

    def show_badge(self, badge: str, tone: Tone) -> None:
        if (badge, tone) != (self.badge, self._tone):
            self.badge, self._tone = badge, tone
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        width = QFontMetrics(small_font()).horizontalAdvance(self.badge) + 12 if self.badge else 0
        pill = QRectF(self.width() - width, 1, width, self.height() - 2)
        with QPainter(self) as painter:
            painter.setFont(bold(self.font()))
            draw_text(painter, self.rect(), elided(painter, self.title, pill.left()), theme().text)
            if self.badge:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(tint(tone_colour(self._tone), 0.16))
                painter.drawRoundedRect(pill, 5, 5)
                draw_text(painter, pill, self.badge, tone_colour(self._tone), CENTRED, small_font())


class Scores(QWidget):
    """A method's marks under their names, or else a caption: the question that a truth answers."""

    def __init__(self) -> None:
        super().__init__()
        self.score: Score | None = None
        self.caption = ""
        self.setFont(small_font())

    def show_score(self, score: Score | None, caption: str = "") -> None:
        self.score, self.caption = score, caption
        meanings = _MEANINGS
        if score and score.claim in CLAIMS:
            question, mark = CLAIMS[score.claim]
            meanings = {"value": f"{question}\nThe mark is {MARKS[mark]}"}
        undefined = {key: f". Undefined. {reason}" for key, reason in score.reasons.items()} if score else {}
        lines = [text + undefined.get(key, "") for key, text in meanings.items() if score]
        self.setToolTip(plain_tip(caption or "\n".join(lines)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.score is None:
                caption = _fitted(self, self.caption, self.rect())
                draw_text(painter, self.rect(), caption, theme().muted, MIDDLE | Qt.TextFlag.TextWordWrap)
                return
            marks = named_marks(self.score)
            pitch = (self.width() + _APART) / len(marks)
            for place, (name, value) in enumerate(marks.items()):
                self._paint_mark(
                    painter,
                    QRectF(round(place * pitch), 0, round(pitch - _APART), self.height()),
                    name,
                    value,
                )

    def _paint_mark(self, painter: QPainter, area: QRectF, name: str, value: float | None) -> None:
        colours, line = theme(), self.fontMetrics().height()
        draw_text(
            painter,
            area,
            elided(self, name, area.width() + 3),
            colours.muted,
            Qt.TextFlag.TextDontClip,
            self.font(),
        )
        below = area.adjusted(0, line, 0, 0)
        if value is None:
            draw_text(painter, below, "undefined", colours.muted)
            return
        figure = f"{value:z.2f}".replace("-", "−")
        used = draw_text(painter, below, figure, colours.text, font=bold(QApplication.font())).width() + 5
        track = QRectF(below.left() + used, below.center().y() - 2, below.width() - used, 4)
        painter.fillRect(track, QColor(colours.border))
        track.setWidth(track.width() * max(value, 0))
        painter.fillRect(track, QColor(colours.accent))


class VerdictView(QWidget):
    """A click asks for the evidence."""

    clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.verdict = Verdict("")
        self.setFont(small_font())

    def show_verdict(self, verdict: Verdict) -> None:
        self.verdict = verdict
        offer = "" if verdict.cause is None else "Click to see the evidence."
        self.setToolTip(plain_tip("\n".join(filter(None, (verdict.headline, verdict.why, offer)))))
        show_clickable(self, verdict.cause is not None)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.verdict.cause is not None:
            self.clicked.emit(self.verdict.cause)

    def paintEvent(self, event: QPaintEvent) -> None:
        wrapped, ink = Qt.TextFlag.TextWordWrap, tone_colour(self.verdict.tone)
        with QPainter(self) as painter:
            painter.setFont(bold(self.font()))
            headline, one_line = self.verdict.headline, self.height() < 2 * self.fontMetrics().height()
            used = draw_text(
                painter,
                self.rect(),
                elided(painter, headline, self.width()) if one_line else headline,
                ink,
                wrapped,
            )
            room = self.rect().adjusted(0, int(used.height()) + 2, 0, 0)
            draw_text(
                painter, room, _fitted(self, self.verdict.why, room), theme().text, wrapped, self.font()
            )


def _fitted(view: QWidget, text: str, room: QRect) -> str:
    words, metrics = text.split(), view.fontMetrics()
    while words and metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height() > room.height():
        words.pop()
        text = " ".join(words) + "…" * bool(words)
    return text


class SmallPrint(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lines: tuple[str, ...] = ()
        self.setFont(small_font())

    def show_lines(self, lines: tuple[str, ...]) -> None:
        self.lines = lines
        self.setToolTip(plain_tip("\n".join(lines)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = "\n".join(elided(self, line, self.width()) for line in self.lines)
        with QPainter(self) as painter:
            draw_text(painter, self.rect(), shown, theme().muted, 0)
