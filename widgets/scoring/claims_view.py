"""A leaderboard under "claims": a choice of claim, its chart and table, and two rows compared."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from core.reporting.claim_rows import ClaimRow, Estimate
from core.reporting.claim_tables import (
    ClaimLine,
    ClaimTable,
    budget_in_words,
    claim_tables,
    rank_in_words,
    runs_in_words,
)
from core.reporting.leaderboard import Leaderboard
from core.study.claims import MARKS
from widgets.common.choices import Choice
from widgets.common.parts import column, fill, label, row
from widgets.scoring.chart import ChartView
from widgets.scoring.pair_view import PairView
from widgets.scoring.score_table import Cell, ScoreTable, score_cell
from widgets.scoring.task_list import TaskList

_NAME_HEIGHT, _TALL_CHART = 15, 330
"""Pixels. The chart names each line, and its axis takes the room of a few more."""
_BEFORE_MARKS = ["Method", "Family"]
_AT_MOST = ["95% interval", "Rank", "Minus reference", "Runs billed", "Failed"]


class ClaimsView(QWidget):
    task_requested = Signal(str, object)
    """A row's id and an `Origin`."""

    def __init__(self) -> None:
        super().__init__()
        self.board: Leaderboard | None = None
        self._tables: list[ClaimTable] = []
        self.claim, self.question = Choice("The claim on show"), label(wrap=True)
        self.table, self._caption = ScoreTable("Marks by budget"), label(role="muted", wrap=True)
        self.chart, self.pair, self.task_list = ChartView("Marks against budget"), PairView(), TaskList()
        self.tabs, marks = QTabWidget(documentMode=True), QWidget()
        above, self._halves = QSplitter(), QSplitter(Qt.Orientation.Vertical)
        for splitter, parts in ((above, (self.chart, self.task_list)), (self._halves, (above, self.table))):
            splitter.setChildrenCollapsible(False)
            for part in parts:
                splitter.addWidget(part)
            splitter.setSizes([5800, 4200])
        fill(marks, self._halves, self._caption)
        self._halves.setSizePolicy(self.chart.sizePolicy())
        self.tabs.addTab(marks, "Marks")
        self.tabs.addTab(self.pair, "Compare two")
        self.setLayout(column(row(self.claim, self.question, stretch=[0, 1]), self.tabs, stretch=[0, 1]))
        self.claim.activated.connect(self._show_claim)
        self.table.cell_selected.connect(self._list_tasks)
        self.table.cell_activated.connect(lambda *_: self.task_list.request(0))
        self.task_list.requested.connect(self.task_requested)

    def show_board(self, board: Leaderboard) -> None:
        """It keeps to the chosen claim if that has methods here, and else takes the first that has."""
        self.board = board
        self._tables, chosen = claim_tables(board.claims), self.claim.currentText()
        entered = [each.claim for each in self._tables if any(it.last.role == "method" for it in each.lines)]
        self.claim.clear()
        self.claim.addItems([table.claim for table in self._tables])
        if entered:
            self.claim.setCurrentText(chosen if chosen in entered else entered[0])
        self._show_claim()

    def _show_claim(self) -> None:
        self.task_list.clear()
        if not self._tables:
            self.chart.show_subject(None, "")
            self.pair.offer({})
            self.question.setText("No task of this run has a mark.")
            self._caption.clear()
            self.table.show_cells([], [])
            return
        table = self._tables[self.claim.currentIndex()]
        self.question.setText(table.question)
        most = budget_in_words(table.budgets[-1])
        self._caption.setText(
            f"The mark is {MARKS[table.mark]}. The columns after the marks are at {most}. "
            "The reference spends the same budget on the experiment that defines the truth. "
            "A task that a method fails or declines counts as 0. Select a row to list its tasks."
        )
        headings = [*_BEFORE_MARKS, *map(budget_in_words, table.budgets), *_AT_MOST]
        self.table.show_cells(headings, [_cells(line, table) for line in table.lines])
        self.chart.setMinimumHeight(min(_NAME_HEIGHT * (len(table.lines) + 6), _TALL_CHART))
        self.chart.show_subject(table)
        self.pair.offer({line.last.id: line.last.title for line in table.lines}, table.claim, table.budgets)

    def _list_tasks(self, place: int, column: int) -> None:
        """At the budget of the column, or else at the largest."""
        if self.board:
            table = self._tables[self.claim.currentIndex()]
            row, budgets = table.lines[place].last, dict(enumerate(table.budgets, len(_BEFORE_MARKS)))
            budget = budgets.get(column, row.budget)
            title = f"{row.title} at {budget_in_words(budget)}"
            self.task_list.show_tasks(self.board, row.id, title, self.board.games, table.claim, budget)


def _cells(line: ClaimLine, table: ClaimTable) -> list[Cell]:
    marks = [
        score_cell(getattr(line.rows.get(budget), "score", None), shaded=True) for budget in table.budgets
    ]
    last = line.rows.get(table.budgets[-1])
    rest = _details(last, table.lead(last)) if last else [score_cell(None)] * len(_AT_MOST)
    return [Cell(line.last.title + line.goal), Cell(line.kind), *marks, *rest]


def _details(last: ClaimRow, lead: Estimate | None) -> list[Cell]:
    return [
        Cell(_span(last), last.low),
        Cell("–", float("inf")) if last.rank is None else Cell(rank_in_words(last), last.rank),
        Cell(f"{lead.score:z.3f} ({_span(lead)})", lead.score) if lead else score_cell(None),
        Cell(runs_in_words(last), last.runs or 0),
        Cell(f"{last.failed} of {last.tasks}", last.failed),
    ]


def _span(mean: ClaimRow | Estimate) -> str:
    return f"{mean.low:z.3f} to {mean.high:z.3f}"
