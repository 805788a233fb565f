"""Lays a result out for a pane."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.reporting.exhibit import Exhibit
from core.reporting.verdict import Verdict
from core.study.protocol import Protocol
from core.study.study import Finding, Study
from core.vcs.study.causes import GameCause
from resources.colours import Scale
from widgets.explainer.pane import Card
from workbench.app.explainer.answers import Result
from workbench.app.panels.explainer.lineup import Seat
from workbench.comparison import exhibits
from workbench.comparison.asking import TrackedOutput, outline, picture_of
from workbench.comparison.naming import Names, cause_name
from workbench.comparison.shares import EXPECTED
from workbench.comparison.trying import Attempt, predict

_LAYOUTS = {
    "truth": exhibits.truth_exhibit,
    "answer": exhibits.answer_exhibit,
    "interactions": exhibits.interactions_exhibit,
}


def blank_card(study: Study | None, tracked: TrackedOutput | None, words: Verdict) -> Card:
    if study is None or tracked is None:
        return Card(words)
    return Card(words, picture_of(study), study.task.state.tv_format, outline(tracked))


def exhibit_of(seat: Seat, result: Result, protocol: Protocol, names: Names, by_claim: bool) -> Exhibit:
    """Under a claim, an answer that is not marked yet is set against no other truth meanwhile."""
    if result.marked:
        return _LAYOUTS[seat.role](result.study, result.marked, names)
    study, explanation = result.study, replace(result.finding.explanation, method=seat.method)
    if by_claim and seat.role == "answer":
        return exhibits.plain_exhibit(replace(study, truths=[]), Finding(explanation), protocol, names)
    return exhibits.plain_exhibit(study, replace(result.finding, explanation=explanation), protocol, names)


def card(
    exhibit: Exhibit, result: Result, names: Names, scale: Scale, source_of: Callable[[int], str]
) -> Card:
    causes, footprints, sizes = result.study.task.causes, result.study.footprints, abs(exhibit.signed)
    difference = 0 * sizes if exhibit.true is None else sizes - exhibit.true
    shown = {"size": sizes, "sign": exhibit.signed, "difference": difference}[scale]
    return replace(
        blank_card(result.study, result.tracked, exhibit.verdict),
        picture=footprints.overlay(shown) * np.abs(shown).sum() if footprints else None,
        footprints=footprints.masks if footprints else None,
        cells={each.index: (at, shown[at]) for at, each in enumerate(causes) if each.kind == "ram"},
        bars=tuple(
            bar._replace(tip=f"{_tip(causes[bar.cause], names, source_of)}\n{bar.tip}".strip())
            for bar in exhibit.bars
        ),
        grid=exhibit.grid,
        callouts=exhibit.callouts,
        score=exhibit.score,
        caption=exhibit.caption,
        notes=exhibit.notes,
    )


def scale_for(seat: Seat, scale: Scale) -> Scale:
    """A truth does not differ from itself, and only a claim's may have a sign."""
    if seat.role == "answer" and seat.method != EXPECTED:
        return scale
    signed = seat.method == EXPECTED or (seat.role == "truth" and seat.result and seat.result.marked)
    return scale if signed and scale == "sign" else "size"


def trial_verdict(seat: Seat, result: Result, tried: Attempt, names: Names) -> Verdict | None:
    """In a truth's pane what came of the value, and in a method's what it predicts."""
    task = result.study.task
    if seat.role == "interactions":
        return None
    if seat.role == "truth":
        name, broke = cause_name(task.causes[tried.cause], names), " This run derailed." * tried.derailed
        headline = "Truly, the object vanishes" if tried.y is None else f"Truly {tried.y:.5g}"
        own = task.values[tried.cause]
        why = f"With {name} at {tried.value}. At its own {own}, the output is {task.y:.5g}."
        return Verdict(headline, why + broke)
    prediction = predict(result.answer, task, tried.cause)
    if (said := prediction.at(tried.value)) is None:
        return Verdict("Predicts no value", prediction.why)
    if tried.y is None:
        return Verdict(f"Predicts {said:.5g}, but it vanishes", prediction.why, "bad")
    close = abs(said - tried.y) <= abs(tried.y - task.y) / 10 + 1e-6
    return Verdict(f"Predicts {said:.5g}; truly {tried.y:.5g}", prediction.why, "good" if close else "bad")


def _tip(cause: GameCause, names: Names, source_of: Callable[[int], str]) -> str:
    if cause.kind != "ram" or cause.index not in names:
        return str(cause)
    return f"{names[cause.index]}, cell {cause}\nSource of the name: {source_of(cause.index)}"
