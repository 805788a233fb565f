"""Two rows of a leaderboard compared, over all and game by game, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from core.reporting.leaderboard import Difference

ALL_GAMES = "All games"


@dataclass(frozen=True)
class PairedRows:
    """One row of a leaderboard minus another, on the tasks that they share, from `compare_rows`.

    Args:
        titles: Of the two rows.
        measure: What is compared, in words.
        overall: The difference, with its 95% interval over games and states.
        games: By game, largest first. An interval is over that game's states, so a single state gives none.

    Example:
        pair = wb.compare_rows(wb.load_leaderboard("published"), "occlusion", "saliency")
        pair.overall.difference, pair.overall.interval, pair.games["pong"].difference
    """

    titles: tuple[str, str]
    measure: str
    overall: Difference
    games: Mapping[str, Difference]

    @property
    def summary(self) -> str:
        """Which is ahead, by how much, and in how many games."""
        (first, second), lead = self.titles, self.overall
        words = f"{first} is {'ahead of' if lead.verdict == 'ahead' else 'behind'} {second}"
        words = f"{first} and {second} are not told apart" if lead.verdict == "not told apart" else words
        span = " (95% interval {:+z.3f} to {:+z.3f})".format(*lead.interval) if lead.interval else ""
        said = f"{words}: {lead.difference:+z.3f}{span}."
        if not self.games:
            return said
        higher, lower = (sum(sign * each.difference > 0 for each in self.games.values()) for sign in (1, -1))
        return f"{said} The first is higher in {higher} and lower in {lower} of {len(self.games)} games."

    def rows(self) -> list[dict[str, Any]]:
        """A flat row for all games together, and one for each: `pair.rows()[0]["difference"]`."""
        return [
            {"method": it.method, "other": it.other, "measure": self.measure, "game": game}
            | {"difference": it.difference, "low": low, "high": high}
            for game, it in [(ALL_GAMES, self.overall), *self.games.items()]
            for low, high in [it.interval or (None, None)]
        ]
