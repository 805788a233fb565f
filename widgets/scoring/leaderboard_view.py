"""A leaderboard: its charts, the ranking, method by game, two rows compared, and the tasks behind a cell."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from core.reporting.exhibit import MEASURES
from core.reporting.leaderboard import Leaderboard, LeaderboardRow
from widgets.common.choices import Choice
from widgets.common.parts import STRETCH, fill, label, row
from widgets.scoring.chart import ChartView
from widgets.scoring.pair_view import PairView
from widgets.scoring.score_table import Cell, ScoreTable, score_cell
from widgets.scoring.task_list import TaskList

_F, _S, _M = MEASURES.values()
_RANKING = ["Method", "Form", "Family", _F, "95% interval", _S, _M, "Verdict", "Frames", "Failed"]
_BEFORE_GAMES = ["Form"]
_KEY = (
    "Faithfulness: how well the weights follow the true effects. Sufficiency: how well they predict held-out "
    "changes. Minimality: how far they keep to the causes that matter. A dash is undefined."
)


class LeaderboardView(QSplitter):
    task_requested = Signal(str, object)
    """A row's id and an `Origin`."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.board: Leaderboard | None = None
        self.ranking, self.by_game = ScoreTable("Ranking"), ScoreTable("Method by game")
        self.figure, self.chart = Choice("The chart on show"), ChartView("Chart")
        self.pair, self.task_list = PairView(), TaskList()
        self.tasks = self.task_list.table
        self.tabs, charts, ranking = QTabWidget(documentMode=True), QWidget(), QWidget()
        fill(
            charts,
            row(self.figure, label("A bar through a dot is a 95% interval.", "muted"), STRETCH),
            self.chart,
        )
        fill(ranking, self.ranking, label(_KEY, "muted", wrap=True))
        pages = {
            "Charts": charts,
            "Ranking": ranking,
            "Method by game": self.by_game,
            "Compare two": self.pair,
        }
        for title, page in pages.items():
            self.tabs.addTab(page, title)
        self.addWidget(self.tabs)
        self.addWidget(self.task_list)
        self.setSizes([650, 350])
        for table in (self.ranking, self.by_game):
            table.cell_activated.connect(lambda *_: self.task_list.request(0))
        self.ranking.cell_selected.connect(lambda row, _: self._list_tasks(row, -1))
        self.by_game.cell_selected.connect(lambda row, at: self._list_tasks(row, at - len(_BEFORE_GAMES)))
        self.task_list.requested.connect(self.task_requested)
        self.tabs.currentChanged.connect(self.task_list.clear)
        self.figure.activated.connect(self._show_chart)

    def show_board(self, board: Leaderboard) -> None:
        self.board, games = board, board.games
        self.ranking.show_cells(_RANKING, [_ranked(row) for row in board.methods])
        rows, titles = [_by_game(row, games) for row in board.methods], [row.title for row in board.methods]
        self.by_game.show_cells([*_BEFORE_GAMES, *games], rows, titles)
        scored = sorted(
            (it for it in board.methods if it.F is not None), key=lambda it: it.family == "oracle"
        )
        self.pair.offer({row.id: row.title for row in scored})
        self.task_list.clear()

    def offer_charts(self, titles: Mapping[str, str]) -> None:
        """By the figures' names."""
        chosen = self.figure.currentData()
        self.figure.clear()
        for name, title in titles.items():
            self.figure.addItem(title, name)
        self.figure.setCurrentIndex(max(self.figure.findData(chosen), 0))
        self._show_chart()

    def _show_chart(self) -> None:
        name = self.figure.currentData()
        self.chart.show_subject(name, "Drawing…" if name else "No row of this run has a score.")

    def _list_tasks(self, place: int, game: int) -> None:
        """In all games, if `game` is negative."""
        if board := self.board:
            row = board.methods[place]
            self.task_list.show_tasks(
                board, row.id, row.title, board.games if game < 0 else [board.games[game]]
            )


def _ranked(row: LeaderboardRow) -> list[Cell]:
    interval = row.intervals.get("F")
    return [
        Cell(row.title),
        Cell(row.form),
        Cell(row.family.replace("_", " and ")),
        score_cell(row.F, shaded=True),
        Cell("{:z.3f} to {:z.3f}".format(*interval), interval[0]) if interval else score_cell(None),
        score_cell(row.S, shaded=True),
        score_cell(row.M, shaded=True),
        Cell("undefined" if row.F is None else row.verdict_word),
        Cell(f"{row.frames:,.0f}", row.frames),
        Cell(f"{row.failed} of {row.tasks}", row.failed),
    ]


def _by_game(row: LeaderboardRow, games: list[str]) -> list[Cell]:
    scores = (score_cell(getattr(row.games.get(game), "F", None), shaded=True) for game in games)
    return [Cell(row.form), *scores]
