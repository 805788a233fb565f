"""A comparison with an earlier run as tables of text, for the terminal, Markdown and the report."""

from collections import defaultdict

from core.reporting.leaderboard import Difference, Leaderboard
from workbench.batch.export.text import Rows, number, span

COMPARISON_KEY = (
    "Each figure is the new method's score minus the other row's, on the tasks that they share. It is ahead "
    "or behind if the 95% interval leaves out 0, with no correction for the number of comparisons."
)


def comparison_tables(board: Leaderboard) -> dict[str, Rows]:
    """By title: one for each new method, and under "claims" for each of its claims."""
    groups: dict[tuple[str, str], list[Difference]] = defaultdict(list)
    for each in board.differences:
        groups[each.method, each.claim].append(each)
    tables = {}
    for (method, claim), own in groups.items():
        budgets = sorted({each.budget for each in own})
        leads = {(each.other, each.budget): each.difference for each in own}
        columns = [f"at {budget:,}" for budget in budgets] if claim else ["difference"]
        rows = [["minus", *columns, "95% interval", "verdict"]]
        for each in (each for each in own if each.budget == budgets[-1]):
            figures = [number(leads.get((each.other, budget))) for budget in budgets]
            rows.append([each.other, *figures, span(each.interval), each.verdict])
        measure = f"{claim}, with the interval at {budgets[-1]:,} runs" if claim else "faithfulness"
        tables[f"{method} against {board.against}: {measure}"] = rows
    return tables
