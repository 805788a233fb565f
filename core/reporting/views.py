"""What is shown of each kind of result: its title, its table, its ranking and its chart.

    Result                         A row of `to_frame()`       `top(n)`                  `plot()`
    A map, set or subspace         a cause                     causes                    bars
    A graph                        an edge that is not 0       edges                     sources by targets
    `Circuit`                      a node that is not 0        nodes                     causes by frames
    `EdgeCircuit`                  an edge that is not 0       edges                     bars
    `Effects`                      a cause at one value        causes, by mean effect    bars
    `Footprints`                   a cause                     causes, by pixels         the screen
    `Coalitions`                   a set of causes             causes, by Shapley value  bars
    `Score`                        all its figures                                       bars
    `Study`, `Session`             a finding                                             scores
    Checks of labels               a label                                               verdicts, counted
    `Leaderboard`                  a method                    maps, then graphs, by F   F with its interval
    `Leaderboard` under "claims"   a method, claim and budget  at the largest budget     methods by claims
    A matrix of units              a method on a unit          methods, by units passed  methods by units

A truth is shown as a map or a graph is, and a `Finding` as its explanation.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import singledispatch
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.reporting.claim_rows import ClaimRow
from core.reporting.claim_tables import budget_in_words
from core.reporting.leaderboard import Leaderboard
from core.reporting.tabulating import in_brief, length, rows_of
from core.reporting.unit_matrix import GRADES, MARKS, UnitMatrix
from core.study.coalitions import Coalitions, members_of
from core.study.display import BarChart, HeatMap, ResultView, Table
from core.study.forms import CauseSet, Circuit, EdgeCircuit, Subspace
from core.study.results import Explanation, Score
from core.study.study import Finding, Study
from core.study.task import Task
from core.study.truth import Effects, Footprints, Truth

_IN_GIST, _IN_CHART = 3, 15
_SHADES = {"pass": 1.0, "near": 0.45, "flat": 0.0, "fail": -0.55, "error": -1.0}


@singledispatch
def view_of(result: Any) -> ResultView:
    raise TypeError(f"a {type(result).__name__} has no view")


class _CauseNames:
    """The causes of a result. Without a task that fits it, they are known only by their places."""

    def __init__(self, task: Task | None, count: int) -> None:
        causes = task.causes if task and len(task.causes) == count else ()
        self.nodes = np.array([cause.node for cause in causes] or range(count), object)
        if all(isinstance(node, int) for node in self.nodes):
            self.nodes = self.nodes.astype(int)
        own = [task.system.name_of(cause) for cause in causes] if task else []
        texts = [str(cause) for cause in causes] or [f"cause {place}" for place in range(count)]
        for place, name in enumerate(own):
            if name:
                texts[place] = f"{name} ({self.nodes[place]})" if own.count(name) > 1 else name
        self.names = np.array(texts, object)

    def columns(self, places: Any = slice(None), role: str = "") -> dict[str, NDArray]:
        return {role or "cause": self.nodes[places], f"{role}_name".lstrip("_"): self.names[places]}


def _about(what: str, task: Task | None) -> str:
    if task is None:
        return what
    name = (cause := task.output.cause) and task.system.name_of(cause)
    return f"{what}, for {name or task.output} in {task.system}, horizon {task.horizon}"


def _strongest(weights: NDArray) -> NDArray[np.intp]:
    """The places of those that are not 0, the largest in size first."""
    order = np.argsort(-np.abs(weights), kind="stable")
    return order[weights[order] != 0]


def _gist(labels: Sequence[str], values: Any, count: int | None = None) -> str:
    first = [f"{label}: {in_brief(value)}" for label, value in zip(labels[:_IN_GIST], values, strict=False)]
    more = (len(labels) if count is None else count) - len(first)
    return ", ".join(first) + f" and {more:,} more" * (more > 0)


def _ranked(title: str, table: Table, by: str, label: str = "{name}") -> ResultView:
    """A table's rows by the size of one column, with bars for the first. `label` is made of other columns."""
    ranking = rows_of(table, _strongest(np.asarray(table[by])))
    first = range(min(length(ranking), _IN_CHART))
    labels = [label.format_map({name: column[row] for name, column in ranking.items()}) for row in first]
    values = ranking[by][:_IN_CHART]
    gist = _gist(labels, values, length(ranking)) or "all zero"
    return ResultView(title, gist, table, BarChart(labels, values, by), ranking)


def _of_weights(title: str, task: Task | None, weights: NDArray, measure: str, **more: NDArray) -> ResultView:
    weights = np.ravel(weights)
    return _ranked(title, _CauseNames(task, len(weights)).columns() | {measure: weights} | more, measure)


def _of_edges(title: str, task: Task | None, weights: NDArray, measure: str, **more: NDArray) -> ResultView:
    """A row for each edge that is not 0. The chart has the ends of the strongest."""
    causes, (sources, targets) = _CauseNames(task, len(weights)), np.nonzero(weights)
    table = causes.columns(sources, "source") | causes.columns(targets, "target")
    table |= {name: each[sources, targets] for name, each in ({measure: weights} | more).items()}
    order = _strongest(table[measure])
    rows, columns = (
        sorted([*dict.fromkeys(ends[order].tolist())][:_IN_CHART]) for ends in (sources, targets)
    )
    labels = list(causes.names[rows]), list(causes.names[columns])
    chart = HeatMap(weights[np.ix_(rows, columns)], measure, "target", "source", *labels)
    return replace(_ranked(title, table, measure, "{source_name} → {target_name}"), chart=chart)


def _heading(result: Explanation, detail: str) -> str:
    return _about(f"{result.method} ({detail})" if result.method else detail, result.task)


@view_of.register
def _explanation(result: Explanation) -> ResultView:
    if result.form == "graph":
        view = _of_edges(_heading(result, f"lag {result.lag}"), result.task, result.values, "weight")
    else:
        title = _heading(result, getattr(result, "kind", result.claim))
        view = _of_weights(title, result.task, result.values, "weight")
    return replace(view, notes=result.warnings)


@view_of.register
def _set(result: CauseSet) -> ResultView:
    title, members = _heading(result, f"to {result.goal} the output"), np.ravel(result.values) != 0
    view = _of_weights(title, result.task, result.values, "weight", member=members)
    gist = ", ".join(np.asarray(view.table["name"])[members]) or "no cause"
    return replace(view, gist=gist, notes=result.warnings)


@view_of.register
def _subspace(result: Subspace) -> ResultView:
    basis = {f"basis_{place}": column for place, column in enumerate(result.basis.T)}
    view = _of_weights(_heading(result, f"rank {len(basis)}"), result.task, result.values, "weight", **basis)
    return replace(view, notes=result.warnings)


@view_of.register
def _circuit(result: Circuit) -> ResultView:
    causes, (cuts, places) = _CauseNames(result.task, result.nodes.shape[1]), np.nonzero(result.nodes)
    table = {
        "frame": np.array(result.cuts)[cuts],
        **causes.columns(places),
        "weight": result.nodes[cuts, places],
    }
    rows = _strongest(np.abs(result.nodes).max(axis=0))[:_IN_CHART]
    labels = list(causes.names[rows]), [str(cut) for cut in result.cuts]
    view = _ranked(_heading(result, "nodes"), table, "weight", "{name} at {frame}")
    return replace(
        view, chart=HeatMap(result.nodes.T[rows], "weight", "frame", "", *labels), notes=result.warnings
    )


@view_of.register
def _edge_circuit(result: EdgeCircuit) -> ResultView:
    """An edge's frame is its source's. The output is the target of those from the last cut."""
    causes, (cuts, sources, targets) = (
        _CauseNames(result.task, len(result.to_output)),
        np.nonzero(result.edges),
    )
    last = np.flatnonzero(result.to_output)
    table: Table = {
        "frame": np.array(result.cuts)[np.append(cuts, np.full(len(last), -1))],
        **causes.columns(np.append(sources, last), "source"),
        **{
            name: [*ends.tolist(), *["output"] * len(last)]
            for name, ends in causes.columns(targets, "target").items()
        },
        "weight": np.append(result.edges[cuts, sources, targets], result.to_output[last]),
    }
    view = _ranked(_heading(result, "edges"), table, "weight", "{source_name} at {frame} → {target_name}")
    return replace(view, notes=result.warnings)


@view_of.register
def _truth(result: Truth) -> ResultView:
    """What does not count, such as an output's own cell, is in the table and not in the ranking."""
    lag = "" if result.lag is None else f" at lag {result.lag}"
    title = _about(f"the truth of {result.protocol.name}{lag}", result.task)
    make = _of_weights if result.lag is None else _of_edges
    whole = make(title, result.task, result.values, "effect", scored=result.scored)
    return replace(make(title, result.task, result.values * result.scored, "effect"), table=whole.table)


@view_of.register
def _effects(result: Effects) -> ResultView:
    """The table has a row for each run, and the ranking one for each cause."""
    title = _about(f"{'clamps' if result.clamp else 'pokes'} at {result.values} values", result.task)
    places, values = tried = np.nonzero(result.tried)
    table = _CauseNames(result.task, len(result.delta)).columns(places) | {"value": values}
    table |= {name: getattr(result, name)[tried] for name in ("delta", "derailed", "vanished")}
    view = _of_weights(title, result.task, result.importance(), "importance")
    note = (
        f"Of the runs, {result.derailed_share:.1%} derailed and {result.vanished_share:.1%} lost the object."
    )
    return replace(view, table=table | {"weight": result.weights[tried]}, notes=[note])


@view_of.register
def _footprints(result: Footprints) -> ResultView:
    title = f"pixels that each cause changes in {result.task.system}" if result.task else "changed pixels"
    view = _of_weights(title, result.task, result.masks.sum(axis=(1, 2)), "pixels")
    return replace(view, chart=HeatMap(result.masks.sum(axis=0), "causes that change the pixel", "x", "y"))


@view_of.register
def _coalitions(result: Coalitions) -> ResultView:
    """The table has a row for each set, with a column for each cause; the ranking has Shapley values."""
    count, title = len(result.baseline), _about(f"Shapley values of {len(result.values):,} sets", result.task)
    view = _of_weights(title, result.task, result.shapley, "shapley", baseline=result.baseline)
    table = {f"has {name}": held for name, held in zip(view.table["name"], members_of(count).T, strict=True)}
    return replace(
        view, table=table | {"y": result.values, "derailed": result.derailed, "vanished": result.vanished}
    )


def _marks(score: Score) -> dict[str, float | None]:
    return {score.claim: score.value} if score.claim else {"F": score.F, "S": score.S, "M": score.M}


@view_of.register
def _score(result: Score) -> ResultView:
    marks = _marks(result)
    labels, values = list(marks), list(marks.values())
    table = {name: [value] for name, value in (marks | dict(result.beside)).items()}
    gist, notes = _gist(labels, values), [result.reason] if result.reason else []
    chart = BarChart(labels, values, "score")
    return ResultView(result.protocol or "no protocol", "; ".join([gist, *notes]), table, chart, notes=notes)


@view_of.register
def _finding(result: Finding) -> ResultView:
    view = view_of(result.explanation)
    if result.score is None:
        return view
    marks = view_of(result.score).gist
    return replace(view, gist=f"{marks} | {view.gist}", notes=[f"Score: {marks}", *view.notes])


@view_of.register
def _study(result: Study) -> ResultView:
    view = view_of_studies(_about("findings", result.task), [result])
    table = {name: column for name, column in view.table.items() if name not in ("study", "task")}
    return replace(view, table=table, gist=", ".join(table["method"]) or "none")


def view_of_studies(title: str, studies: Sequence[Study], notes: Sequence[str] = ()) -> ResultView:
    """A row for each finding."""
    found = [(place, each) for place, study in enumerate(studies) for each in study.findings]
    scores = [each.score or Score(None, None, None) for _, each in found]
    table: dict[str, list[Any]] = {
        "study": [place for place, _ in found],
        "task": [_about("", studies[place].task).removeprefix(", for ") for place, _ in found],
        **_columns([each.explanation for _, each in found], ["method", "claim"]),
        **_columns(scores, ["protocol", "F", "S", "M", "value"]),
        "frames": [each.explanation.cost.frames for _, each in found],
    }
    labels = [each.explanation.method + f" (study {place})" * (len(studies) > 1) for place, each in found]
    marks = [each.value if each.claim else each.F for each in scores]
    measure = " or ".join(sorted({"mark on its claim" if each.claim else "F" for each in scores}))
    gist = f"{len(studies)} {'study' if len(studies) == 1 else 'studies'}, {_count(len(found), 'finding')}"
    return ResultView(title, gist, table, BarChart(labels, marks, measure), notes=notes)


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _columns(rows: Sequence[Any], names: Iterable[str]) -> dict[str, list[Any]]:
    return {name: [getattr(row, name) for row in rows] for name in names}


@view_of.register
def _leaderboard(board: Leaderboard) -> ResultView:
    notes = [
        f"{_count(len(board.failures), 'failure')}, such as: {each.error}" for each in board.failures[:1]
    ]
    view = _of_claims(board) if board.protocol.by_claim else _of_methods(board)
    view = _with_differences(view, board) if board.differences else view
    return replace(
        view, gist=view.gist + f"; {len(board.failures):,} failed" * bool(notes), notes=[*notes, *view.notes]
    )


def _with_differences(view: ResultView, board: Leaderboard) -> ResultView:
    """Columns for each new method: its score minus the row's. The ranking has them for the first alone."""
    leads = {(it.method, it.other, it.claim, it.budget): it for it in board.differences}
    methods = list(dict.fromkeys(each.method for each in board.differences))

    def columns(table: Table, method: str) -> dict[str, list[Any]]:
        keys = zip(table["id"], table.get("claim", repeat("")), table.get("budget", repeat(0)), strict=False)
        found = [leads.get((method, *key)) for key in keys]
        ends = [(each and each.interval) or (None, None) for each in found]
        return {
            f"{method} minus": [each and each.difference for each in found],
            f"{method} minus_low": [low for low, _ in ends],
            f"{method} minus_high": [high for _, high in ends],
            f"{method} is": [each and each.verdict for each in found],
        }

    table, ranking = dict(view.table), dict(view.ranking or {})
    for method in methods:
        table |= columns(view.table, method)
    note = f"Against {board.against}: {methods[0]}'s score minus each row's, paired, with its 95% interval."
    note += " to_frame() has the other new methods too." * (len(methods) > 1)
    return replace(view, table=table, ranking=ranking | columns(ranking, methods[0]), notes=[note])


def _of_methods(board: Leaderboard) -> ResultView:
    rows = board.methods
    intervals = [row.intervals.get("F") for row in rows]
    table = _columns(rows, ["id", "title", "form", "family", "F", "S", "M"])
    for measure in "FSM":
        for side, end in enumerate(("low", "high")):
            table[f"{measure}_{end}"] = [(row.intervals.get(measure) or (None, None))[side] for row in rows]
    table |= _columns(rows, ["verdict", "frames", "seconds", "tasks", "undefined", "failed"])
    entered = [place for place, row in enumerate(rows) if row.family != "oracle"]
    brief = {name: table[name] for name in ("form", "id", "F", "F_low", "F_high", "S", "M", "tasks")}
    ranking = rows_of(brief, entered)
    labels = [row.id + " (graph)" * (row.form == "graph" and row.family != "oracle") for row in rows]
    gist = f"F of {_gist(list(ranking['id']), ranking['F'])}" if entered else "no methods"
    return ResultView(
        board.summary, gist, table, BarChart(labels, table["F"], "F", intervals), ranking, "form"
    )


def _of_claims(board: Leaderboard) -> ResultView:
    """Marks on different claims do not compare, so each claim is ranked apart, at its largest budget."""
    brief = ["claim", "budget", "id", "score", "low", "high", "rank"]
    rest = ["rank_low", "rank_high", "title", "role", "family", "home", "runs", "tasks", "failed"]
    budgets: dict[str, int] = {}
    for row in board.claims:
        budgets[row.claim] = max(row.budget, budgets.get(row.claim, 0))
    claims = list(budgets)
    rows = [row for row in board.claims if row.budget == budgets[row.claim]]
    rows.sort(key=lambda row: (claims.index(row.claim), -row.score))
    methods = [row for row in rows if row.role == "method"]
    gist = f"{_count(len({row.id for row in methods}), 'method')} on {_count(len(claims), 'claim')}"
    ranking = _columns([row for row in methods if row.rank is not None], brief)
    return ResultView(
        board.summary,
        gist,
        _columns(board.claims, brief + rest),
        _claims_chart(rows, budgets),
        ranking,
        "claim",
    )


def _claims_chart(rows: Sequence[ClaimRow], budgets: dict[str, int]) -> HeatMap:
    ids = list(dict.fromkeys(row.id for row in sorted(rows, key=lambda row: row.role != "method")))
    marks = {(row.id, row.claim): row.score for row in rows}
    values = np.array([[marks.get((id, claim), np.nan) for claim in budgets] for id in ids])
    texts = [["" if np.isnan(mark) else f"{mark:z.2f}" for mark in row] for row in values]
    columns = [f"{claim}, {budget_in_words(budget)}" for claim, budget in budgets.items()]
    return HeatMap(values, "mark", rows=ids, columns=columns, texts=texts)


@view_of.register
def _units(matrix: UnitMatrix) -> ResultView:
    metrics = ["squared_error", "mask_error", "feature_error", "infidelity", "max_sensitivity"]
    table = _columns(matrix.results, ["method", "unit", "grade", "kind", *metrics, "note"])
    units = [unit.id for unit in matrix.units]
    grades = [
        [each.grade if (each := matrix.result(id, unit)) else "n/a" for unit in units]
        for id in matrix.methods
    ]
    tallies: Table = {
        "method": matrix.methods,
        "passed": [row.count("pass") for row in grades],
        "judged": [len(row) - row.count("n/a") for row in grades],
    }
    ranking = rows_of(tallies, np.argsort(-np.array(tallies["passed"]), kind="stable"))
    shades = np.array([[_SHADES.get(grade, np.nan) for grade in row] for row in grades])
    texts = [[MARKS[grade] for grade in row] for row in grades]
    key = "   ".join(f"{MARKS[grade]} {grade}" for grade in GRADES)
    title = f"{_count(len(matrix.methods), 'method')} on {_count(len(units), 'unit')}"
    gist = _gist(list(ranking["method"]), [matrix.tally(id) or None for id in ranking["method"]])
    return ResultView(title, gist, table, HeatMap(shades, "", key, "", matrix.methods, units, texts), ranking)
