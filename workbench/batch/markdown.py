"""A leaderboard as tables of text, for Markdown and for the terminal."""

import re
from collections.abc import Iterable

from core.study.leaderboard import Gap, Leaderboard, LeaderboardRow
from workbench.batch.aggregation import comparable_rows, regimes_of

Rows = list[list[str]]
"""The first holds the headings."""


def as_markdown(board: Leaderboard) -> str:
    sections = {
        "Methods": ranking(board),
        "F by regime": _by_regime(board),
        "Family gaps in F": _gaps(board.gaps),
        "Failures": _failures(board),
    }
    blocks = ["# Leaderboard", _escaped(f"{board.summary}. VCS Workbench {board.workbench_version}.")]
    for title, (headings, *rows) in sections.items():
        lines = [
            f"| {' | '.join(map(_escaped, row))} |" for row in (headings, ["---"] * len(headings), *rows)
        ]
        blocks += [f"## {title}", "\n".join(lines)] if rows else []
    return "\n\n".join(blocks) + "\n"


def ranking(board: Leaderboard) -> Rows:
    """Under the study's measures, its F stands beside ours."""
    theirs = comparable_rows(board.protocol)
    table = [["method", "form", "family", "F", "95% interval", "S", "M", "verdict", "frames", "study's F"]]
    for row in board.methods:
        scores = [_number(row.F), _span(row.intervals.get("F")), _number(row.S), _number(row.M)]
        verdict, their_F = "pass" if row.verdict else "fail", getattr(theirs.get(row.id), "F", None)
        table.append([row.id, row.form, row.family, *scores, verdict, f"{row.frames:,.0f}", _number(their_F)])
    return table if theirs else [row[:-1] for row in table]


def _by_regime(board: Leaderboard) -> Rows:
    regimes = regimes_of(board.methods)

    def line(name: str, row: LeaderboardRow) -> list[str]:
        return [name, *(_number(getattr(row.regimes.get(regime), "F", None)) for regime in regimes)]

    return [
        ["method", *regimes],
        *(line(row.id, row) for row in board.methods),
        *(line(f"{row.id}, naive", row) for row in board.naive),
    ]


def _gaps(gaps: Iterable[Gap]) -> Rows:
    sides = ["first (methods)", "second (methods)"]
    table = [["families", "contrast", "regime", *sides, "gap", "95% interval", "study's"]]
    for gap in gaps:
        first = f"{_number(gap.first_mean)} ({len(gap.first)})"
        second = f"{_number(gap.second_mean)} ({len(gap.second)})"
        figures = [_number(gap.gap), _span(gap.interval), _number(gap.published)]
        table.append([gap.grouping, gap.name, gap.regime, first, second, *figures])
    return table


def _failures(board: Leaderboard) -> Rows:
    return [
        ["method", "game", "session", "error"],
        *([each.method, each.origin.game, each.origin.session, str(each.error)] for each in board.failures),
    ]


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:z.3f}"


def _span(interval: Iterable[float] | None) -> str:
    return " to ".join(map(_number, interval)) if interval else "-"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.split()))
