"""A leaderboard as tables of text, for Markdown and for the terminal."""

from collections.abc import Iterable

from core.reporting.appendix import Analysis
from core.reporting.leaderboard import Gap, Leaderboard, LeaderboardRow
from core.support.text import visible
from oracle.protocols import measures_of
from workbench.batch.aggregation import regimes_of
from workbench.batch.export.claim_text import claim_blocks
from workbench.batch.export.comparison import COMPARISON_KEY, comparison_tables
from workbench.batch.export.text import Rows, escaped, markdown_table, number, span

_THEIRS = "study's faithfulness"
_FAILED = "A task on which a method failed counts as 0."
_ANOTHER_PROTOCOL = (
    "The study measured its gaps under another protocol, in which *content* is a RAM cell, "
    "so they do not compare with these."
)


def as_markdown(board: Leaderboard) -> str:
    source = (
        f"{board.summary}. Protocol digest {board.protocol.digest}, seed {board.protocol.seed}. "
        f"{board.caution}{' ' * bool(board.caution)}"
        f"VCS Workbench {board.workbench_version}, emulator revision {board.emulator_revision}."
    )
    blocks = ["# Leaderboard", escaped(source), COMPARISON_KEY * bool(board.differences)]
    for title, table in comparison_tables(board).items():
        blocks += [f"## {escaped(title)}", markdown_table(table)]
    blocks += claim_blocks(board) if board.protocol.by_claim else ()
    sections = {
        "Methods": ranking(board),
        "Faithfulness by regime": _by_regime(board),
        "Family gaps in faithfulness": _gaps(board.gaps),
        "Analyses": analysis_scores(board),
        **{escaped(each.title): [*map(list, each.table)] for each in _analyses(board)},
        "Failures": _failures(board),
    }
    unlike = not measures_of(board.protocol).published_rows() and any(
        gap.published is not None for gap in board.gaps
    )
    notes = {
        "Methods": _FAILED * bool(board.failures),
        "Family gaps in faithfulness": _ANOTHER_PROTOCOL * unlike,
    }
    for title, table in sections.items():
        blocks += [f"## {title}", markdown_table(table), notes.get(title, "")] if table[1:] else []
    if board.appendix and board.appendix.credit:
        blocks += ["## Credit", escaped(board.appendix.credit)]
    if board.command:
        blocks += ["## To make it again", f"    {visible(board.command, keep='')}"]
    return "\n\n".join(filter(None, blocks)) + "\n"


def ranking(board: Leaderboard) -> Rows:
    """Under the study's measures, its faithfulness gets a column. So do failures, if there are any."""
    theirs = measures_of(board.protocol).published_rows()
    measures = ["faithfulness", "95% interval", "sufficiency", "minimality"]
    table = [["method", "form", "family", *measures, "verdict", "failed", "frames", _THEIRS]]
    for row in board.methods:
        scores = [number(row.F), span(row.intervals.get("F")), number(row.S), number(row.M)]
        verdict, their_F = row.verdict_word, getattr(theirs.get(row.id), "F", None)
        counts = [f"{row.failed} of {row.tasks}" if row.failed else "-", f"{row.frames:,.0f}"]
        table.append([row.id, row.form, row.family, *scores, verdict, *counts, number(their_F)])
    wanted = {"failed": bool(board.failures), _THEIRS: bool(theirs)}
    shown = [place for place, heading in enumerate(table[0]) if wanted.get(heading, True)]
    return [[row[place] for place in shown] for row in table]


def analysis_scores(board: Leaderboard) -> Rows:
    rows = [
        [each.title, each.truth, each.measure, number(each.score), span(each.interval), number(each.chance)]
        for each in _analyses(board)
    ]
    return [["analysis", "truth", "measure", "score", "95% interval", "by chance"], *rows]


def _analyses(board: Leaderboard) -> tuple[Analysis, ...]:
    return board.appendix.analyses if board.appendix else ()


def _by_regime(board: Leaderboard) -> Rows:
    regimes = regimes_of(board.methods)

    def line(name: str, row: LeaderboardRow) -> list[str]:
        return [name, *(number(getattr(row.regimes.get(regime), "F", None)) for regime in regimes)]

    return [
        ["method", *regimes],
        *(line(row.id, row) for row in board.methods),
        *(line(f"{row.id}, naive", row) for row in board.naive),
    ]


def _gaps(gaps: Iterable[Gap]) -> Rows:
    sides = ["first (methods)", "second (methods)"]
    table = [["families", "contrast", "regime", *sides, "gap", "95% interval", "study's"]]
    for gap in gaps:
        first = f"{number(gap.first_mean)} ({len(gap.first)})"
        second = f"{number(gap.second_mean)} ({len(gap.second)})"
        figures = [number(gap.gap), span(gap.interval), number(gap.published)]
        table.append([gap.grouping, gap.name, gap.regime, first, second, *figures])
    return table


def _failures(board: Leaderboard) -> Rows:
    by_claim = board.protocol.by_claim
    table = [["method", "game", "session", "state", "task", *["claim", "budget"] * by_claim, "error"]]
    for each in board.failures:
        method, origin = each.method + ", naive" * each.naive, each.origin
        task = [origin.game, origin.session, str(origin.episode), origin.output or "all"]
        asked = [origin.claim or "all", f"{each.budget:,}" if each.budget else "all"]
        table.append([method, *task, *asked * by_claim, str(each.error)])
    return table
