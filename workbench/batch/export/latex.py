"""A leaderboard as LaTeX tables, which need only the package booktabs."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from core.reporting.claim_rows import ClaimRow, Estimate
from core.reporting.claim_tables import ClaimTable, budget_in_words, claim_tables, rank_in_words
from core.reporting.exhibit import MEASURES
from core.reporting.leaderboard import Difference, Leaderboard, LeaderboardRow
from core.study.claims import CLAIMS
from core.support.text import visible
from workbench.batch.aggregation import regimes_of
from workbench.batch.export.comparison import COMPARISON_KEY
from workbench.batch.export.text import Rows, number

TABLES: tuple[str, ...] = ("map", "graph", "regimes", "against", *CLAIMS)
"""All the names that `latex_tables` may give."""

_INTERVALS = "Brackets hold the middle 95% of a bootstrap over games and their states."
_PAGE, _BETWEEN_COLUMNS = 397, 8  # Points. The text of NeurIPS and ICLR is 5.5 inches wide.
_SPECIAL = {
    **{mark: rf"\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*`"},  # After the end of a row, [ and * would be read as options.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "×": r"$\times$",
    "−": "$-$",
    "–": "--",
    "—": "---",
    "’": "'",
    "ß": r"\ss{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c\u0327", "`'^~\"vc", strict=True))
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi"
_SPECIAL |= {chr(ord("α") + place): f"$\\{name}$" for place, name in enumerate(_GREEK.split())}


def latex_tables(board: Leaderboard) -> dict[str, str]:
    """By name: one for each claim; or those of maps, of graphs and of F by regime; and a comparison's."""
    tables = {table.claim: _of_claim(board, table) for table in claim_tables(board.claims)}
    forms = {form: [row for row in board.methods if row.form == form] for form in ("map", "graph")}
    tables |= {form: _of_form(board, form, rows) for form, rows in forms.items() if rows}
    if forms["map"]:
        tables["regimes"] = _by_regime(board, forms["map"])
    return tables | ({"against": _comparisons(board)} if board.differences else {})


def tex(text: str) -> str:
    """Any text as ASCII that LaTeX prints and never obeys. A letter that it lacks is shown by its code."""
    return "".join(map(_letter, unicodedata.normalize("NFC", " ".join(visible(text, keep="\t\n\r").split()))))


def _letter(letter: str) -> str:
    if letter in _SPECIAL or letter.isascii():
        return _SPECIAL.get(letter, letter)
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"U+{ord(letter):04X}"


def _of_form(board: Leaderboard, form: str, rows: Sequence[LeaderboardRow]) -> str:
    body = [
        [
            _name(row),
            *(_figure(getattr(row, measure), row.intervals.get(measure)) for measure in "FSM"),
            f"{row.frames:,.0f}",
        ]
        for row in rows
    ]
    caption = f"The scores of {form}s against the exact truth, and the frames emulated for one explanation."
    return _table(board, form, caption, ["Method", *MEASURES.values(), "Frames"], [body])


def _by_regime(board: Leaderboard, rows: Sequence[LeaderboardRow]) -> str:
    regimes = regimes_of(rows)
    body = [
        [_name(row), *(_figure(m.F, m.interval) if m else "--" for m in map(row.regimes.get, regimes))]
        for row in rows
    ]
    return _table(board, "regimes", "Faithfulness by kind of output.", ["Method", *regimes], [body])


def _of_claim(board: Leaderboard, table: ClaimTable) -> str:
    """Only the largest budget has intervals, so that the table fits a page."""
    *smaller, most = table.budgets
    by_role: dict[str, Rows] = {}
    for line in table.lines:
        last = line.rows.get(most)
        marks = [_figure(getattr(line.rows.get(budget), "score", None)) for budget in smaller]
        marks += [_estimate(last), _estimate(table.lead(last) if last else None)]
        rank = re.sub("^-| to ", "--", rank_in_words(last) if last else "-")
        name = _name(line.last) + line.goal + " (flagged)" * (line.kind == "flagged")
        by_role.setdefault(line.last.role, []).append([name, *marks, rank])
    caption = (
        f"{table.claim.replace('_', ' ').capitalize()}: {table.question} The mark is {table.mark}, by budget "
        "in runs of the game. The paired difference from the reference and the rank are at the largest. "
        "References and controls follow the methods."
    )
    budgets = [*(budget_in_words(budget, "") for budget in smaller), budget_in_words(most)]
    return _table(
        board, table.claim, caption, ["Method", *budgets, "Minus reference", "Rank"], by_role.values()
    )


def _comparisons(board: Leaderboard) -> str:
    """A table for each new method, and under "claims" for each of its claims at the largest budget."""
    groups: dict[tuple[str, str], list[Difference]] = {}
    for each in board.differences:
        groups.setdefault((each.method, each.claim), []).append(each)
    tables = []
    for place, ((method, claim), own) in enumerate(groups.items(), 1):
        rows: Sequence[LeaderboardRow | ClaimRow] = board.methods or board.claims
        titles = {row.id: row.title for row in rows if getattr(row, "claim", "") == claim}
        most = max(each.budget for each in own)
        body = [
            [tex(titles.get(each.other, each.other)), _figure(each.difference, each.interval), each.verdict]
            for each in own
            if each.budget == most
        ]
        measure = f"{claim.replace('_', ' ')} at {budget_in_words(most)}" if claim else "faithfulness"
        caption = f"{titles.get(method, method)} against {board.against}, on {measure}. {COMPARISON_KEY}"
        tables.append(_table(board, f"against-{place}", caption, ["Minus", "Difference", "Verdict"], [body]))
    return "\n".join(tables)


def _name(row: LeaderboardRow | ClaimRow) -> str:
    return tex(row.title) + r"$^\dagger$" * bool(row.failed)


def _estimate(mean: ClaimRow | Estimate | None) -> str:
    return _figure(mean.score, (mean.low, mean.high)) if mean else "--"


def _figure(value: float | None, interval: Iterable[float] | None = None) -> str:
    if value is None:
        return "--"
    ends = ", ".join(number(end, 2) for end in interval or ())
    return f"${number(value, 2)}$" + (rf" {{\scriptsize $[{ends}]$}}" if ends else "")


def _room_for_names(rows: Rows) -> int:
    """The points within which the first column must wrap for the table to fit a page; 0 if it need not."""
    names, *others = (max(map(_points, column)) for column in zip(*rows, strict=True))
    room = max(_PAGE - sum(others) - _BETWEEN_COLUMNS * len(others), _PAGE / 4)
    return int(room) if names > room else 0


def _points(cell: str) -> float:
    """About how wide it is set in a 10-point document, and seldom less."""
    printed = re.sub(r"\\[a-z]+|[${}\\]", "", cell)
    return sum(
        2.5 if mark in " .,[]il" else 6.6 if mark in "-mw" or mark.isupper() else 4.3 for mark in printed
    )


def _table(board: Leaderboard, name: str, caption: str, headings: list[str], parts: Iterable[Rows]) -> str:
    """The caption and the headings are text, and the rows are LaTeX already."""
    protocol = board.protocol
    whole = " in all claims together" * protocol.by_claim
    source = (
        f"{board.summary}{whole}; digest {protocol.digest}, seed {protocol.seed}. {board.caution}".strip()
    )
    parts, first = list(parts), "l"
    if room := _room_for_names([list(map(tex, headings)), *(row for rows in parts for row in rows)]):
        first = f"p{{{room}pt}}"
        parts = [[[rf"\raggedright\hangindent=1em {name}", *rest] for name, *rest in rows] for rows in parts]
    body = [line for rows in parts for line in (r"  \midrule", *(rf"  {' & '.join(row)} \\" for row in rows))]
    failures = r" $^\dagger$Failed on some tasks, which count as 0." * any(r"$^\dagger$" in x for x in body)
    comments = [f"VCS Workbench {board.workbench_version}. Needs \\usepackage{{booktabs}}.", board.command]
    lines = [
        *(f"% {visible(comment, keep='')}" for comment in comments if comment),
        r"\begin{table}",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{tex(f'{caption} {_INTERVALS} {source}')}{failures}}}",
        rf"\label{{tab:vcs-{name.replace('_', '-')}}}\smallskip",
        rf"\begin{{tabular}}{{@{{}}{first}{'r' * (len(headings) - 1)}@{{}}}}",
        r"  \toprule",
        rf"  {' & '.join(map(tex, headings))} \\",
        *body,
        r"  \bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
