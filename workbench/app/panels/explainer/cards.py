"""Lays a result out for a pane."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.reporting.verdict import Verdict
from core.study.method import ORACLE
from core.study.results import Attribution, Score
from core.study.study import Study
from core.vcs.study.causes import GameCause
from oracle.protocols import measures_of
from resources.colours import Scale
from widgets.explainer.causes import Bar, CauseBars
from widgets.explainer.pane import Card
from workbench.comparison.asking import TrackedOutput, outline, picture_of
from workbench.comparison.naming import Names, cause_name, spent
from workbench.comparison.shares import EXPECTED, CauseComparison, Shares
from workbench.comparison.verdicts import verdict_on


def blank_card(study: Study | None, tracked: TrackedOutput | None, words: Verdict) -> Card:
    if study is None or tracked is None:
        return Card(words)
    return Card(words, picture_of(study), study.task.state.tv_format, outline(tracked))


def card(
    compared: CauseComparison,
    tracked: TrackedOutput,
    score: Score | None,
    names: Names,
    scale: Scale,
    source_of: Callable[[int], str],
) -> Card:
    study, method, causes = compared.study, compared.explanation.method, compared.study.task.causes
    shown = shown_shares(compared, scale)
    true = None if method == EXPECTED else compared.true
    footprints = study.footprints
    return replace(
        blank_card(study, tracked, verdict_on(compared, names)),
        picture=footprints.overlay(shown) * np.abs(shown).sum() if footprints else None,
        footprints=footprints.masks if footprints else None,
        cells={each.index: (at, shown[at]) for at, each in enumerate(causes) if each.kind == "ram"},
        bars=tuple(
            Bar(
                at,
                cause_name(causes[at], names),
                compared.shares[at],
                None if true is None else true[at],
                _tip(causes[at], names, source_of),
            )
            for at in compared.top(CauseBars.ROWS)
        ),
        score=score,
        notes=() if method == EXPECTED else _truth_notes(study) if method == ORACLE else _notes(compared),
    )


def scale_for(method: str, scale: Scale) -> Scale:
    """The truth has no sign, and does not differ from itself."""
    return "size" if method == ORACLE or (method == EXPECTED and scale == "difference") else scale


def shown_shares(compared: CauseComparison, scale: Scale) -> Shares:
    return {"size": compared.shares, "sign": compared.signed, "difference": compared.difference}[scale]


def _tip(cause: GameCause, names: Names, source_of: Callable[[int], str]) -> str:
    if cause.kind != "ram" or cause.index not in names:
        return str(cause)
    return f"{names[cause.index]}, cell {cause}\nSource of the name: {source_of(cause.index)}"


def _notes(compared: CauseComparison) -> tuple[str, ...]:
    explanation, cost = compared.explanation, compared.explanation.cost
    seconds = f"{cost.seconds:.2g}" if cost.seconds < 10 else f"{cost.seconds:.0f}"
    lines = [f"{spent(cost)} · {seconds} s"]
    if cost.runs:
        lines.append(_lost_runs(cost.derailed / cost.runs, cost.vanished / cost.runs))
    if explanation.form == "graph":
        lines.append(f"Outgoing edges of a graph at lag {explanation.lag}")
    elif isinstance(explanation, Attribution) and explanation.baseline != "none":
        lines.append(f"Baseline: {explanation.baseline}")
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
