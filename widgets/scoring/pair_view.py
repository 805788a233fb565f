"""Two rows of a leaderboard: which is ahead, and by how much in each game."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from core.reporting.claim_tables import budget_in_words
from core.reporting.pairing import PairedRows
from widgets.common.choices import Choice
from widgets.common.parts import STRETCH, fill, label, row
from widgets.common.theme import bold
from widgets.scoring.chart import ChartView

_KEY = (
    "Each dot is the first row's score minus the second's, on the tasks that they share. A line is a 95% "
    "interval, and the band is that of all games."
)


class PairView(QWidget):
    wanted = Signal()
    """It is in sight, and has not got the comparison that is chosen."""

    def __init__(self) -> None:
        super().__init__()
        self.pair: PairedRows | None = None
        self.claim = ""
        self.first, self.second = Choice("The first row"), Choice("The row that is taken away")
        self.budget, self.summary = Choice("The budget"), label(wrap=True)
        self.summary.setFont(bold(self.font()))
        self.chart, self._key = ChartView("Differences by game"), label(role="muted", wrap=True)
        choices = row(self.first, label("minus", "muted"), self.second, self.budget, STRETCH)
        fill(self, choices, self.summary, self.chart, self._key)
        for each in (self.first, self.second, self.budget):
            each.activated.connect(self._ask)

    def offer(self, titles: Mapping[str, str], claim: str = "", budgets: tuple[int, ...] = ()) -> None:
        """The rows by id, of which the first two are chosen."""
        self.claim = claim
        for place, choice in enumerate((self.first, self.second)):
            choice.clear()
            for id, title in titles.items():
                choice.addItem(title, id)
            choice.setCurrentIndex(min(place, len(titles) - 1))
        self.budget.clear()
        for budget in reversed(budgets):
            self.budget.addItem(f"at {budget_in_words(budget)}", budget)
        self.budget.setVisible(bool(budgets))
        self._ask()

    def show_pair(self, pair: PairedRows | None, hint: str = "Drawing…") -> None:
        self.pair = pair
        self.summary.setText(pair.summary if pair else "")
        lone = pair and any(each.interval is None for each in pair.games.values())
        self._key.setText(_KEY + " A game with one state has no interval." * bool(lone) if pair else "")
        self.chart.show_subject(pair, hint)

    def showEvent(self, event: QShowEvent) -> None:
        if self.pair is None:
            self._ask()

    def _ask(self) -> None:
        self.show_pair(
            None, "Pairing the tasks…" if self.first.count() > 1 else "A comparison needs two rows."
        )
        if self.isVisible() and self.first.count() > 1:
            self.wanted.emit()
