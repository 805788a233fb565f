"""Beside the matrix of units: one unit's lesson, formula and answers, and the key to the grades."""

from dataclasses import replace

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy

from core.reporting.unit_matrix import GRADES, MARKS, UnitFacts, UnitMatrix, UnitResult, in_words
from widgets.common.captions import Readout
from widgets.common.painting import CENTRED, RIGHT, draw_text, elided
from widgets.common.parts import STRETCH, column, holder, label, plain_tip
from widgets.common.theme import bold, mono_font, small_font, theme
from widgets.scoring.unit_grid import grade_colour

_LEAST_LETTERS = 42
_SHORT = {"flat": "flat: rightly no slope", "n/a": "no graph to find", "error": "stopped"}


class UnitCard(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.title, self.lesson, self.formula = label(), label(wrap=True), label(wrap=True)
        self.answers, self.result = _Answers(), label(wrap=True)
        self.title.setFont(bold(self.font()))
        self.formula.setFont(mono_font())
        self.formula.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        parts = self.title, self.lesson, self.formula, self.answers, self.result
        self.setWidget(holder(column(*parts, STRETCH, gap=10)))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(_LEAST_LETTERS * self.fontMetrics().averageCharWidth())
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)

    def show_unit(self, matrix: UnitMatrix, id: str, method: str = "") -> None:
        """With one method's result, or else with the methods that pass."""
        unit, result = next(each for each in matrix.units if each.id == id), matrix.result(method, id)
        self.title.setText(unit.id)
        self.lesson.setText(unit.lesson)
        self.formula.setText(unit.formula and f"output = {unit.formula}")
        self.answers.show_answers(unit, result)
        judged = [each for each in matrix.results if each.unit == id and each.grade != "n/a"]
        passed = [each.method for each in judged if each.grade == "pass"]
        if method:
            lines = _verdict(result) if result else [f"{method} has not been run on {id}."]
        else:
            lines = (
                [f"{len(passed)} of {len(judged)} methods get it right.", ", ".join(passed)] if judged else []
            )
        self.result.setText("\n\n".join(lines))


def _verdict(result: UnitResult) -> list[str]:
    """Without the numbers that the table of answers has."""
    first, *rest = replace(result, values=[], expected=[]).describe()
    scale = " Only its proportions count." * result.rescaled
    return [f"{first} Its answer is read as: {result.kind}.{scale}" if result.kind else first, *rest]


class _Answers(Readout):
    """A line for each input: its baseline and value, the right answer and the method's."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[str, ...]] = []
        self.setFont(small_font())

    def show_answers(self, unit: UnitFacts, result: UnitResult | None) -> None:
        columns = {"Contribution": unit.contributions, "Slope": unit.slopes}
        if result and result.values:
            columns = {"Expected": result.expected, "Gave": result.values}
        moves = [f"{start} → {end}" for start, end in zip(unit.baseline, unit.values, strict=True)]
        numbers = ([in_words([each]) for each in values] or ["–"] * len(moves) for values in columns.values())
        self.rows = [("Input", "Base → value", *columns), *zip(unit.inputs, moves, *numbers, strict=False)]
        self.setFixedHeight(len(self.rows) * self._line)
        self.update()

    @property
    def _line(self) -> int:
        return self.fontMetrics().height() + 6

    def paintEvent(self, event: QPaintEvent) -> None:
        edges = [round(share * self.width()) for share in (0, 0.22, 0.52, 0.8, 0.99)]
        with QPainter(self) as painter:
            painter.fillRect(0, self._line - 1, self.width(), 1, QColor(theme().border))
            for place, row in enumerate(self.rows):
                for text, left, right in zip(row, edges, edges[1:], strict=False):
                    box, colour = QRect(left, place * self._line, right - left, self._line), theme().text
                    align = RIGHT if left else Qt.AlignmentFlag.AlignVCenter
                    draw_text(
                        painter,
                        box,
                        elided(self, text, box.width()),
                        colour if place else theme().muted,
                        align,
                    )


class GradeKey(Readout):
    def __init__(self) -> None:
        super().__init__()
        self.setFont(small_font())
        self.setToolTip(
            plain_tip("\n".join(f"{MARKS[grade]}  {meaning}" for grade, meaning in GRADES.items()))
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        left, side = 0, self.height()
        with QPainter(self) as painter:
            for grade, meaning in GRADES.items():
                painter.fillRect(box := QRect(left, 0, side, side), grade_colour(grade))
                draw_text(painter, box, MARKS[grade], theme().text, CENTRED)
                words = self.rect().adjusted(left + side + 5, 0, 0, 0)
                left = int(draw_text(painter, words, _SHORT.get(grade, meaning), theme().muted).right()) + 16
