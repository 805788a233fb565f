"""How far some rows of a leaderboard are ahead of the others, on the tasks that they share."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from core.reporting.leaderboard import Difference, Leaderboard, Record
from workbench.batch.bootstrap import Bootstrap, state_means
from workbench.batch.failures import with_zeros


def paired_differences(board: Leaderboard, ids: Sequence[str]) -> Iterator[Difference]:
    """Each of these rows minus every other row that meets the same truth, in the leaderboard's order."""
    return _of_marks(board, ids) if board.protocol.by_claim else _of_F(board, ids)


def _of_marks(board: Leaderboard, ids: Sequence[str]) -> Iterator[Difference]:
    tables = defaultdict(list)
    for row in board.claims:
        tables[row.claim, row.budget].append(row)
    for row in (row for id in ids for row in board.claims if row.id == id):
        for other in tables[row.claim, row.budget]:
            if lead := row.differences.get(other.id):
                yield Difference(row.id, other.id, lead.score, (lead.low, lead.high), row.claim, row.budget)


def paired_records(board: Leaderboard) -> Callable[[str, str], tuple[list[Record], list[Record]]]:
    """From two rows' ids to their records of the tasks on which both have an F.

    Maps are paired by task. Graphs are paired by state, whose tasks all have one true graph.
    """
    scored: dict[str, dict[object, list[Record]]] = defaultdict(dict)
    for each in with_zeros(board.records):
        if not each.naive and each.score and each.score.F is not None:
            task = each.origin.state if each.form == "graph" else each.origin
            scored[each.method].setdefault(task, []).append(each)

    def pair(id: str, other: str) -> tuple[list[Record], list[Record]]:
        shared = [task for task in scored[id] if task in scored[other]]
        ours, theirs = ([r for task in shared for r in scored[side][task]] for side in (id, other))
        return ours, theirs

    return pair


def lead_of(
    ours: Sequence[Record], theirs: Sequence[Record], measure: str, bootstrap: Bootstrap
) -> Difference:
    lead = fmean(state_means(ours, measure).values()) - fmean(state_means(theirs, measure).values())
    interval = bootstrap.interval(bootstrap.means(ours, measure) - bootstrap.means(theirs, measure))
    return Difference(ours[0].method, theirs[0].method, round(lead, 4) + 0.0, interval)


def _of_F(board: Leaderboard, ids: Sequence[str]) -> Iterator[Difference]:
    bootstrap, pair = Bootstrap(board.records, board.protocol.seed), paired_records(board)
    for id in ids:
        for ours, theirs in (pair(id, row.id) for row in board.methods if row.id != id):
            if ours:
                yield lead_of(ours, theirs, "F", bootstrap)
