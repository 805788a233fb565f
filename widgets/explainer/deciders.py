"""What decided an event: a row for the input and for each cell, and a column for each frame."""

from math import isnan

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from core.study.display import HeatMap
from widgets.common.painting import CENTRED, RIGHT, draw_text, elided
from widgets.common.parts import plain_tip
from widgets.common.theme import small_font, theme, tint

_HEADINGS = 2
_TALLEST_ROW = 26


class Deciders(QWidget):
    """The last column is the event's own frame, and has no values. One column is selected."""

    column_chosen = Signal(int)
    row_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.chart: HeatMap | None = None
        self.column = 0
        self._frames: list[str] = []
        self._notes: dict[int, str] = {}
        self.setFont(small_font())
        self.setAccessibleName("The inputs and cells that decided it, by frame")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)

    def show_chart(self, chart: HeatMap, last_frame: int, notes: dict[int, str]) -> None:
        """`notes` go above some of the columns."""
        self.chart, self._frames, self._notes = chart, [*chart.columns, f"{last_frame:,}"], notes
        self.updateGeometry()
        self.update()

    def show_column(self, column: int) -> None:
        self.column = column
        self.update()

    def box(self, row: int, column: int) -> QRectF:
        """Rows -2 and -1 are the headings."""
        width, height = (self.width() - self._left) / len(self._frames), self.height() / self._lines
        return QRectF(self._left + column * width, (row + _HEADINGS) * height, width, height)

    def sizeHint(self) -> QSize:
        return QSize(400, self._lines * min(_TALLEST_ROW, self.window().height() // 42))

    def minimumSizeHint(self) -> QSize:
        return QSize(240, self._lines * self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (chart := self.chart):
            return
        colours = theme()
        with QPainter(self) as painter:
            for column, frame in enumerate(self._frames):
                note = self.box(-2, column).adjusted(-20, 0, 20 * (column < len(chart.columns)), 0)
                draw_text(painter, note, self._notes.get(column, ""), colours.text, CENTRED)
                draw_text(painter, self.box(-1, column), frame, colours.muted, CENTRED)
            for row, name in enumerate(chart.rows):
                area = self.box(row, 0)
                area = QRectF(0, area.top(), self._left - 8, area.height())
                draw_text(painter, area, elided(self, name, area.width(), middle=True), colours.text, RIGHT)
                for column, share in enumerate(chart.values[row].tolist()):
                    self._paint_share(painter, row, column, share)
            painter.setPen(QPen(QColor(colours.accent if self.hasFocus() else colours.muted), 1))
            chosen = self.box(-1, self.column).united(self.box(len(chart.rows) - 1, self.column))
            painter.drawRect(chosen.adjusted(0, 0, -1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.chart:
            row, column = self._place(event.position())
            if row >= 0:
                self.row_chosen.emit(row)
            if column >= 0:
                self.column_chosen.emit(column)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.chart and (column := self._place(event.position())[1]) >= 0:
            self.column_chosen.emit(column)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.chart and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            column = self.column + (1 if event.key() == Qt.Key.Key_Right else -1)
            self.column_chosen.emit(min(max(column, 0), len(self._frames) - 1))
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent) or not self.chart:
            return super().event(event)
        (row, column), text = self._place(QPointF(event.pos())), "Click a frame to see its pictures."
        if row >= 0 and 0 <= column < len(self.chart.columns):
            share = self.chart.values[row, column]
            effect = "bring the event back in the escape" if share < 0 else "avoid the event"
            found = "not tried" if isnan(share) else f"{abs(share):.0%} of the other values tried {effect}"
            text = f"{self.chart.rows[row]} at frame {self._frames[column]}: {found}"
        QToolTip.showText(event.globalPos(), plain_tip(text))
        return True

    @property
    def _lines(self) -> int:
        return _HEADINGS + (len(self.chart.rows) if self.chart else 0)

    @property
    def _left(self) -> int:
        widest = max(map(self.fontMetrics().horizontalAdvance, self.chart.rows)) if self.chart else 0
        return min(widest + 14, self.width() // 3)

    def _place(self, at: QPointF) -> tuple[int, int]:
        first = self.box(0, 0)
        row, column = (at.y() - first.top()) // first.height(), (at.x() - first.left()) // first.width()
        return min(int(row), self._lines - _HEADINGS - 1), min(int(column), len(self._frames) - 1)

    def _paint_share(self, painter: QPainter, row: int, column: int, share: float) -> None:
        colours, box = theme(), self.box(row, column).adjusted(1, 1, -1, -1)
        painter.fillRect(box, QColor(colours.raised))
        if abs(share) > 0:
            painter.fillRect(
                box, tint(colours.accent if share > 0 else colours.changed, 0.1 + 0.38 * abs(share))
            )
        if share != 0:
            text = "not tried" if isnan(share) else f"{share:+.0%}".replace("-", "−")
            draw_text(painter, box, text, colours.text, CENTRED)
