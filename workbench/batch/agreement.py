"""Whether methods rank on another system as they do on games."""

import numpy as np
from numpy.typing import NDArray

from core.reporting.appendix import Analysis, AnalysisPlot
from core.reporting.leaderboard import Interval, Leaderboard, LeaderboardRow
from oracle.metrics import rank_correlation
from workbench.batch.bootstrap import RESAMPLES

_FEWEST_METHODS, _MOVES = 4, 3
_Pairs = list[tuple[LeaderboardRow, LeaderboardRow]]


def rank_agreement(board: Leaderboard, other: Leaderboard) -> Analysis:
    """Spearman's correlation of F, over the methods that both score. Its own score is that of the maps.

    Oracles and controls are left out, since they would agree on any system.
    """
    theirs = {row.id: row for row in other.methods if row.F is not None}
    shared = [
        (row, theirs[row.id])
        for row in board.methods
        if row.F is not None and row.id in theirs and row.family not in ("oracle", "control")
    ]
    groups = {f"{form}s": [pair for pair in shared if pair[0].form == form] for form in ("map", "graph")}
    found = {
        name: _spearman(pairs, board.protocol.seed)
        for name, pairs in (groups | {"both": shared}).items()
        if len(pairs) >= _FEWEST_METHODS
    }
    rows = [
        (name, str(len(groups.get(name, shared))), f"{rho:.2f}", f"{low:.2f} to {high:.2f}")
        for name, (rho, (low, high)) in found.items()
    ]
    plots = [
        AnalysisPlot.of(
            "points",
            name.capitalize(),
            _places(pairs)[0],
            ["place"],
            columns=[ours.id for ours, _ in pairs],
            x=_places(pairs)[1],
            labels=("place on games; 1 is the best", "place here"),
        )
        for name, pairs in groups.items()
        if pairs
    ]
    rho, interval = found.get("maps", (None, None))
    return Analysis(
        "The ranking beside that on games",
        f"Each method's place by F here, against that in the leaderboard `{other.protocol.name}`, without "
        "oracles and controls. An interval holds the middle 95% of a bootstrap over the methods, and over "
        f"the games of each leaderboard. It takes {_FEWEST_METHODS} methods to give a correlation."
        + (_changes(groups["maps"]) if "maps" in found else ""),
        tuple(plots),
        "the ranking of maps on games",
        "Spearman's rho",
        rho,
        interval=interval,
        table=(("Form", "Methods", "Spearman's rho", "95% interval"), *rows) if rows else (),
    )


def _places(pairs: _Pairs) -> NDArray[np.int64]:
    """In each leaderboard, from 1, (2, methods)."""
    from scipy.stats import rankdata

    return rankdata([[-(row.F or 0) for row in rows] for rows in zip(*pairs, strict=True)], "min", axis=1)


def _changes(maps: _Pairs) -> str:
    """Whether the order is the same, and if not, who leads and who moves furthest."""
    here, there = _places(maps)
    if (here == there).all():
        return " The maps come in the same order."
    ids = [row.id for row, _ in maps]
    moved = [place for place in np.argsort(-abs(here - there), kind="stable") if here[place] != there[place]]
    moves = "; ".join(f"`{ids[each]}` from place {there[each]} to {here[each]}" for each in moved[:_MOVES])
    ours, theirs = ids[here.argmin()], ids[there.argmin()]
    leaders = f"`{ours}` leads on both" if ours == theirs else f"`{theirs}` leads on games, and `{ours}` here"
    return f" The maps do not come in the same order. {leaders}. The furthest to move are {moves}."


def _spearman(pairs: _Pairs, seed: int) -> tuple[float, Interval]:
    from scipy.stats import rankdata

    rng = np.random.default_rng(seed)
    drawn = rng.integers(len(pairs), size=(RESAMPLES, len(pairs)))
    sides = list(zip(*pairs, strict=True))
    ranks = [rankdata(np.take_along_axis(_resampled(rows, rng), drawn, 1), axis=1) for rows in sides]
    first, second = (each - each.mean(axis=1, keepdims=True) for each in ranks)
    spread = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    resampled = (first * second).sum(axis=1) / np.where(spread > 0, spread, 1)
    low, high = np.percentile(resampled, [2.5, 97.5]).round(4).tolist()
    return round(rank_correlation(*(np.array([row.F for row in rows]) for rows in sides)), 4), (low, high)


def _resampled(rows: tuple[LeaderboardRow, ...], rng: np.random.Generator) -> NDArray[np.float64]:
    """Each row's F when the games are drawn again, (resamples, rows)."""
    games = sorted({game for row in rows for game in row.games})
    F = np.array([[getattr(row.games.get(game), "F", None) for row in rows] for game in games], float)
    times = rng.multinomial(len(games), np.full(len(games), 1 / len(games)), RESAMPLES)
    return times @ np.nan_to_num(F) / (times @ np.isfinite(F)).clip(1)
