"""Two rows of a leaderboard, paired task by task."""

from collections.abc import Sequence

from core.reporting.claim_tables import budget_in_words, claim_tables
from core.reporting.leaderboard import Difference, Leaderboard, Record
from core.reporting.pairing import PairedRows
from core.support.errors import WorkbenchError, unknown_name
from workbench.batch.bootstrap import Bootstrap, grouped
from workbench.batch.claims.ranking import counted_records
from workbench.batch.differences import lead_of, paired_records


def compare_rows(
    board: Leaderboard, method: str, other: str, claim: str = "", budget: int | None = None
) -> PairedRows:
    """How far one row of a leaderboard is ahead of another, over all and in each game.

    Both rows are resampled with the same draws, so that a hard game widens the interval only as far as it is
    harder for one of them. There is no correction for the number of comparisons.

    Args:
        board: With its records, as from `load_leaderboard` of a run's folder or a shipped name.
        method: A row's id.
        other: The id of the row whose score is taken away.
        claim: Under "claims", whose mark is compared; by default the first that has both rows.
        budget: Under "claims", in runs; by default the largest.

    Example:
        print(wb.compare_rows(wb.load_leaderboard("published"), "occlusion", "saliency").summary)
    """
    if not isinstance(board, Leaderboard):
        raise WorkbenchError(f"This compares the rows of a Leaderboard, not of a {type(board).__name__}.")
    titles = {row.id: row.title for row in board.methods} | {row.id: row.title for row in board.claims}
    for id in (method, other):
        if not isinstance(id, str) or id not in titles:
            raise unknown_name("row", str(id), list(titles))
    if method == other:
        raise WorkbenchError("Choose two different rows.")
    if board.protocol.by_claim:
        return _of_marks(board, method, other, claim, budget)
    if claim or budget is not None:
        raise WorkbenchError("Only a leaderboard under claims has a claim and a budget to choose.")
    if not board.records:
        raise WorkbenchError("Pairing needs the run's records. Open its folder, with records.json in it.")
    ours, theirs = paired_records(board)(method, other)
    if not ours:
        raise WorkbenchError(
            f"{titles[method]} and {titles[other]} share no task on which both have a score."
        )
    overall = lead_of(ours, theirs, "F", Bootstrap(board.records, board.protocol.seed))
    games = _by_game(ours, theirs, "F", board.protocol.seed)
    return PairedRows((titles[method], titles[other]), "faithfulness", overall, games)


def _of_marks(board: Leaderboard, method: str, other: str, claim: str, budget: int | None) -> PairedRows:
    tables = {table.claim: table for table in claim_tables(board.claims)}
    if claim and claim not in tables:
        raise unknown_name("claim", str(claim), list(tables))
    shared = [name for name, it in tables.items() if {method, other} <= {line.last.id for line in it.lines}]
    if not shared or (claim and claim not in shared):
        raise WorkbenchError(f"{method} and {other} do not both answer {claim or 'any one claim'}.")
    table = tables[claim or shared[0]]
    budget = table.budgets[-1] if budget is None else budget
    if budget not in table.budgets:
        raise WorkbenchError(f"The budgets of {table.claim} are {', '.join(map(str, table.budgets))}.")
    rows = table.at(budget)
    if not {method, other} <= rows.keys():
        raise WorkbenchError(f"{method} and {other} do not both have a mark at {budget_in_words(budget)}.")
    lead = rows[method].differences[other]
    counted = counted_records(board.records, board.protocol, table.claim, budget)
    ours, theirs = ([each for each in counted if each.method == id] for id in (method, other))
    return PairedRows(
        (rows[method].title, rows[other].title),
        f"{table.mark} at {budget_in_words(budget)}",
        Difference(method, other, lead.score, (lead.low, lead.high), table.claim, budget),
        _by_game(ours, theirs, "value", board.protocol.seed),
    )


def _by_game(
    ours: Sequence[Record], theirs: Sequence[Record], measure: str, seed: int
) -> dict[str, Difference]:
    first, second = (grouped(side, lambda record: record.origin.game) for side in (ours, theirs))
    leads = {
        game: lead_of(own, second[game], measure, Bootstrap([*own, *second[game]], seed))
        for game, own in first.items()
        if game in second
    }
    return dict(sorted(leads.items(), key=lambda each: -each[1].difference))
