"""The tasks behind one row of a leaderboard."""

from collections.abc import Callable, Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from core.reporting.exhibit import MEASURES
from core.reporting.leaderboard import Leaderboard, Origin, Record
from widgets.common.parts import fill, label
from widgets.scoring.score_table import Cell, ScoreTable, score_cell


class TaskList(QWidget):
    requested = Signal(str, object)
    """A row's id and an `Origin`."""
    records_wanted = Signal()
    """It lists the tasks of a leaderboard that lacks its records."""

    def __init__(self) -> None:
        super().__init__()
        self.table, self._caption = ScoreTable("Tasks"), label(role="muted", wrap=True)
        self._method = ""
        self._origins: list[Origin] = []
        self._again: Callable[[Leaderboard], None] | None = None
        fill(self, self._caption, self.table)
        self.table.cell_activated.connect(lambda row, _: self.request(row))

    def clear(self) -> None:
        self._origins, self._again = [], None
        self.table.show_cells([], [])
        self.hide()

    def show_tasks(
        self,
        board: Leaderboard,
        id: str,
        title: str,
        games: Collection[str],
        claim: str = "",
        budget: int = 0,
    ) -> None:
        """A leaderboard without its records has no score for each."""
        self._again = lambda whole: self.show_tasks(whole, id, title, games, claim, budget)
        records = {
            each.origin: each
            for each in board.records or board.failures
            if each.method == id and not each.naive and each.budget in (None, 0, budget)
        }
        origins = records if board.records else board.tasks
        self._method, self._origins = id, [it for it in origins if it.game in games and it.claim == claim]
        measures = {"value": "Mark"} if claim else MEASURES
        headings = ["Game", "State", "Families" if claim else "Regime", *measures.values(), "Output"]
        self.table.show_cells(headings, [_task(it, records.get(it), measures) for it in self._origins])
        for place, heading in enumerate(headings):  # A dash would say that they are undefined.
            self.table.setColumnHidden(place, heading in measures.values() and not board.records)
        self._caption.setText(f"The tasks of {title}. Double-click one to open it in the explainer.")
        self.show()
        if not board.records:
            self.records_wanted.emit()

    def take_records(self, board: Leaderboard) -> None:
        if self._again and board.records:
            self._again(board)

    def request(self, place: int) -> None:
        if self._origins and self._origins[place].output:
            self.requested.emit(self._method, self._origins[place])


def _task(origin: Origin, record: Record | None, measures: Collection[str]) -> list[Cell]:
    score, error = (record.score, record.error) if record else (None, None)
    remark = score.reason if score else error
    return [
        Cell(origin.game),
        Cell(str(origin.episode), origin.episode),
        Cell(", ".join(origin.families) or (record.regime if record else origin.regime)),
        *(score_cell(getattr(score, measure, None), shaded=True) for measure in measures),
        Cell(" — ".join(filter(None, (origin.output, remark)))),
    ]
