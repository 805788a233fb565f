"""Lays results out for reading: a method's, its claim's truth, and the interactions behind that."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from core.reporting.exhibit import ROWS, Bar, Callout, CauseGrid, Exhibit
from core.reporting.verdict import Verdict
from core.study.claims import CLAIMS
from core.study.forms import Circuit, EdgeCircuit
from core.study.method import ORACLE
from core.study.protocol import Protocol
from core.study.results import Attribution, Explanation
from core.study.study import Finding, MarkedAnswer, Study
from core.vcs.console.objects import box_of, find_sprites
from core.vcs.study.outputs import Box
from oracle.claims.judge import shares
from oracle.claims.wiring import only_watched
from oracle.protocols import measures_of
from workbench.comparison.asking import outline, track_output
from workbench.comparison.claim_verdicts import AnswerReading, Weights, figure, nearest_smallest, nodes_of
from workbench.comparison.naming import Names, cause_name, spent
from workbench.comparison.shares import EXPECTED, CauseComparison, title_of, top_causes
from workbench.comparison.verdicts import verdict_on

TRUTH_TITLES = {
    "necessity": "True effects",
    "slope": "True slopes",
    "contribution": "Exact Shapley values",
    "minimal_set": "Smallest sets",
    "circuit": "True circuit",
    "variable": "True variable",
    "relevance": "True effects over play",
    "wiring": "True wiring",
}
_CALLOUTS, _LEAST_CALLED = 3, 0.05
_WIDEST = 0.1
"""The share of the screen beyond which a footprint has no one place."""
_SETS = 2
"""For each goal."""


def by_truth(answers: Mapping[str, MarkedAnswer]) -> list[list[str]]:
    """The methods in groups that share one truth, or that have none."""
    groups: dict[object, list[str]] = {}
    for id, marked in answers.items():
        said, truth = marked.finding.explanation, marked.truth
        baseline = None if said.baselines is None or not marked.table else said.baselines.tobytes()
        exact = truth and (marked.asked, baseline, truth.values.tobytes())
        groups.setdefault((said.claim, exact), []).append(id)
    return list(groups.values())


def exhibits_of(study: Study, answers: Mapping[str, MarkedAnswer], names: Names) -> list[Exhibit]:
    """Each truth, followed by the methods that are marked on it."""
    found = []
    for group in by_truth(answers):
        first = answers[group[0]]
        found += [truth_exhibit(study, first, names)] if first.truth else []
        found += [answer_exhibit(study, answers[id], names) for id in group]
        found += [interactions_exhibit(study, first, names)] if has_interactions(first) else []
    return found


def plain_exhibit(study: Study, finding: Finding, protocol: Protocol, names: Names) -> Exhibit:
    """Against the one truth of a protocol of F, S and M."""
    compared, method = CauseComparison.of(study, finding.explanation, protocol), finding.explanation.method
    true, labels = None if method == EXPECTED else compared.true, _labels(study, names)
    bars = tuple(
        Bar(at, labels[at], compared.shares[at], None if true is None else true[at])
        for at in compared.top(ROWS)
    )
    notes = _truth_notes(study) if method == ORACLE else _notes(finding.explanation)
    return Exhibit(
        title_of(method),
        verdict_on(compared, names),
        compared.signed,
        true,
        bars,
        callouts=_callouts(study, _strongest(compared.shares, labels)),
        score=finding.score,
        notes=() if method == EXPECTED else notes,
        is_truth=method == ORACLE,
    )


def answer_exhibit(study: Study, marked: MarkedAnswer, names: Names) -> Exhibit:
    reading, answer = _reading(study, marked, names), marked.finding.explanation
    shown, notes = _exhibit(study, reading, answer, reading.said, reading.verdict()), _notes(answer)
    if isinstance(answer, EdgeCircuit):
        notes = *notes[:-1], "Each node by its strongest edge onwards"
    return replace(shown, title=title_of(answer.method), score=marked.finding.score, notes=notes)


def truth_exhibit(study: Study, marked: MarkedAnswer, names: Names) -> Exhibit:
    reading = _reading(study, marked, names)
    assert marked.truth is not None
    assert reading.true is not None
    verdict = reading.truth_verdict(len(study.task.causes))
    shown = _exhibit(study, reading, marked.truth, reading.true, verdict)
    title = TRUTH_TITLES[reading.claim] + " over play" * (
        reading.claim == "wiring" and only_watched(reading.answer)
    )
    notes: tuple[str, ...] = ()
    if table := marked.table:
        values = ", ".join(
            f"{name} {value}" for name, value in zip(reading.names, table.baseline, strict=True)
        )
        ends = f"Output {table.values[0]:.4g} at the baseline, {table.values[-1]:.4g} here"
        notes = ends, _lost_runs(table.derailed.mean(), table.vanished.mean()), f"Baseline: {values}"
    elif reading.claim == "necessity":
        notes = _truth_notes(study)
    return replace(
        shown, title=title, true=None, caption=CLAIMS[reading.claim].question, notes=notes, is_truth=True
    )


def has_interactions(marked: MarkedAnswer) -> bool:
    return marked.table is not None and marked.finding.explanation.claim == "contribution"


def interactions_exhibit(study: Study, marked: MarkedAnswer, names: Names) -> Exhibit:
    """Each pair's Shapley interaction index, which no weight for each cause can show."""
    assert marked.table is not None
    pairs, labels = marked.table.interactions.round(9), _reading(study, marked, names).names
    sizes, caption = abs(pairs).sum(axis=1), "Which pairs do more, or less, together than apart?"
    signed = _widened(shares(sizes), marked, study)
    if not sizes.any():
        verdict = Verdict("The causes add up", "No pair does more or less together than apart.")
        return Exhibit("Interactions", verdict, signed, caption=caption)
    top = [int(at) for at in np.argsort(-sizes, kind="stable")[:ROWS] if sizes[at]]
    first, second = np.argwhere(abs(pairs) == abs(pairs).max())[0]
    why = f"Together they add {figure(pairs[first, second])} to what they do apart, on average. "
    verdict = Verdict(
        f"{labels[first]} with {labels[second]}", why + "Shapley values split that between them."
    )
    numbers, shown = tuple(str(place + 1) for place in range(len(top))), pairs[np.ix_(top, top)]
    rows = tuple(f"{number} {labels[at]}" for number, at in zip(numbers, top, strict=True))
    causes = tuple(marked.asked[at] for at in top)
    texts = tuple(tuple(figure(each, 2) if each else "" for each in row) for row in shown)
    grid = CauseGrid(causes, rows, numbers, shown / abs(pairs).max(), texts=texts, corner="with")
    callouts = _callouts(study, [(marked.asked[at], labels[at]) for at in (first, second)])
    return Exhibit("Interactions", verdict, signed, grid=grid, callouts=callouts, caption=caption)


def _labels(study: Study, names: Names) -> list[str]:
    return [cause_name(cause, names) for cause in study.task.causes]


def _reading(study: Study, marked: MarkedAnswer, names: Names) -> AnswerReading:
    return AnswerReading(marked, _labels(study, names), study.task.scored, study.task.horizon)


def _widened(values: Weights, marked: MarkedAnswer, study: Study) -> Weights:
    """From the causes that were asked about to all the task's."""
    whole = np.zeros(len(study.task.causes))
    whole[[*marked.asked]] = values
    return whole


def _exhibit(
    study: Study, reading: AnswerReading, shown: Explanation, said: Weights, verdict: Verdict
) -> Exhibit:
    marked, true, grid = reading.marked, reading.true, None
    called = _strongest(shares(said), reading.names)
    if marked.table and reading.claim == "minimal_set":
        grid, true = _set_grid(reading, shown is marked.truth)
    elif isinstance(marked.truth, Circuit):
        grid, called = _circuit_grid(reading, shown, marked.truth, said)
    return Exhibit(
        "",
        verdict,
        _widened(shares(said) * np.sign(said), marked, study),
        None if true is None else _widened(shares(true), marked, study),
        tuple(_bars(reading, said, true)),
        grid,
        _callouts(study, [(marked.asked[at], text) for at, text in called]),
    )


def _bars(reading: AnswerReading, said: Weights, true: Weights | None) -> Iterable[Bar]:
    """Slopes and contributions keep their sign and their units, as their marks do."""
    amounts = reading.claim in ("slope", "contribution")
    lengths: Weights
    real: Weights | None
    if amounts:
        longest = max(abs(said).max(), 0 if true is None else abs(true).max()) or 1
        lengths, real = (said / longest).round(9), None if true is None else (true / longest).round(9)
    else:
        lengths, real = shares(said), None if true is None else shares(true)
    for at in top_causes(abs(lengths), None if real is None else abs(real), ROWS):
        tip = f"Said {figure(said[at])}, truly {figure(true[at])}" if amounts and true is not None else ""
        yield Bar(
            reading.marked.asked[at],
            reading.names[at],
            lengths[at],
            None if real is None else real[at],
            tip,
            figure(said[at]) if amounts else "",
        )


def _set_grid(reading: AnswerReading, of_truth: bool) -> tuple[CauseGrid, Weights]:
    """The truth's smallest sets for each goal, or a method's set beside the nearest of them."""
    table, places = reading.marked.table, np.arange(len(reading.names))
    assert table is not None
    nearest: Weights = np.ones(len(places)) * np.isin(
        places, nearest_smallest(table, reading.goal, np.flatnonzero(reading.said).tolist())
    )
    if of_truth:
        sets = [(goal, each) for goal in ("keep", "flip") for each in table.minimal_sets(goal)[:_SETS]]
        columns = tuple(f"{goal}s" for goal, _ in sets)
        said = true = 1.0 * np.reshape([np.isin(places, each) for _, each in sets], (-1, len(places))).T
    else:
        columns = "its set", "smallest"
        said, true = np.column_stack([reading.said, nearest]), np.column_stack([nearest, nearest])
    interest = said.sum(axis=1) + 2 * (said != true).any(axis=1) * nearest
    rows = [int(at) for at in np.argsort(-interest, kind="stable") if interest[at]]
    more = f"{ROWS} of {len(rows)}" if len(rows) > ROWS else "set that" if of_truth else f"to {reading.goal}"
    return _grid(reading, rows[:ROWS], columns, said, true, more), nearest


def _circuit_grid(
    reading: AnswerReading, shown: Explanation, truth: Circuit, weights: Weights
) -> tuple[CauseGrid, list[tuple[int, str]]]:
    """Cells by frames, and for the picture the frames at which each of the strongest takes part."""
    said, true = (nodes_of(each, reading.horizon).T for each in (shown, truth))
    said, true = said / (said.max() or 1), true / (true.max() or 1)
    rows = top_causes(shares(weights), shares(true.sum(axis=1)), ROWS)
    cuts, called = np.array(truth.cuts), []
    for at, name in _strongest(shares(weights), reading.names):
        frames = " ".join(f"+{cut}" for cut in cuts[said[at] >= said[at].max() / 10])
        called.append((at, f"{name} {frames}"))
    return _grid(reading, rows, tuple(f"+{cut}" for cut in cuts), said, true, "frame"), called


def _grid(
    reading: AnswerReading,
    rows: list[int],
    columns: tuple[str, ...],
    said: Weights,
    true: Weights,
    corner: str,
) -> CauseGrid:
    causes, names = tuple(reading.marked.asked[at] for at in rows), tuple(reading.names[at] for at in rows)
    return CauseGrid(causes, names, columns, said[rows], true[rows], corner=corner)


def _strongest(sizes: Weights, labels: Sequence[str]) -> list[tuple[int, str]]:
    order = np.argsort(-sizes, kind="stable")[:_CALLOUTS]
    return [(int(at), labels[at]) for at in order if sizes[at] >= _LEAST_CALLED]


def _callouts(study: Study, called: Iterable[tuple[int, str]]) -> tuple[Callout, ...]:
    if study.footprints is None:
        return ()
    # The strongest is named where it touches the object in question, even if it shows more elsewhere.
    masks, asked = study.footprints.masks, outline(track_output(study.task))
    return tuple(
        Callout(text, _largest_patch(masks[at], None if place else asked))
        for place, (at, text) in enumerate(called)
    )


def _largest_patch(mask: NDArray[np.bool_], touching: Box | None) -> Box | None:
    if not 0 < mask.mean() < _WIDEST:
        return None
    patches = find_sprites(mask, np.ones((7, 7), bool)) * mask
    x, y, width, height = touching or (0, 0, 0, 0)
    within = patches[y : y + height, x : x + width]
    among = within if within.any() else patches
    return box_of(patches == np.bincount(among[among > 0]).argmax())


def _notes(explanation: Explanation) -> tuple[str, ...]:
    cost = explanation.cost
    seconds = f"{cost.seconds:.2g}" if cost.seconds < 10 else f"{cost.seconds:.0f}"
    lines = [f"{spent(cost)} · {seconds} s"]
    if cost.runs:
        lines.append(_lost_runs(cost.derailed / cost.runs, cost.vanished / cost.runs))
    if explanation.form == "graph":
        lines.append(f"Outgoing edges of a graph at lag {explanation.lag}")
    elif isinstance(explanation, Attribution) and explanation.baseline != "none":
        lines.append(f"Baseline: {explanation.baseline.removesuffix(' baseline')}")
    return tuple(lines)


def _truth_notes(study: Study) -> tuple[str, ...]:
    truth = next((each for each in reversed(study.truths) if each.form == "map"), None)
    if truth is None:
        return ()
    lost = _lost_runs(truth.derailed_share, truth.vanished_share)
    behind = [each for each in study.effects if each.values == truth.protocol.values]
    runs = [f"{each.tried.sum():,} exact re-runs" for each in behind]
    return *runs[:1], lost, measures_of(truth.protocol).describe_values()


def _lost_runs(derailed: float, vanished: float) -> str:
    return f"{derailed:.1%} derailed · {vanished:.1%} vanished"
