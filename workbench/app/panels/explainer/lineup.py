"""Which panes there are, and in which order: each truth, and then the methods that are marked on it."""

from typing import Literal, NamedTuple

from core.study.method import ORACLE
from core.study.study import Finding
from workbench.app.explainer.answers import Result
from workbench.app.explainer.explainer import Explainer
from workbench.comparison.exhibits import TRUTH_TITLES, by_truth, has_interactions
from workbench.comparison.shares import EXPECTED, title_of

_FEW = 2
"""With more truths on show than this, the methods need the room that interactions would take."""


class Seat(NamedTuple):
    """What one pane is for. A claim's truth comes with the result of a `method` that is marked on it."""

    role: Literal["truth", "answer", "interactions"]
    title: str
    method: str
    result: Result | None


def line_up(explainer: Explainer) -> dict[str, Seat]:
    """By key: a method's id, "oracle" for the first truth, and words with a space for any other."""
    current, results = explainer.current, explainer.answers.results
    seats, expected = dict[str, Seat](), dict[str, Seat]()
    if current.expected and current.study and current.tracked:
        given = Result(current.study, current.tracked, Finding(current.expected))
        expected[EXPECTED] = Seat("answer", title_of(EXPECTED), EXPECTED, given)

    def answers(ids: list[str]) -> dict[str, Seat]:
        return {id: Seat("answer", title_of(id), id, results.get(id)) for id in ids}

    if explainer.choices.claim is None or not (groups := _groups(explainer)):
        truth = Seat("truth", title_of(ORACLE), ORACLE, results.get(ORACLE))
        return {
            ORACLE: truth,
            **expected,
            **answers([] if explainer.choices.claim else explainer.choices.methods),
        }
    for number, (claim, ids) in enumerate(groups):
        found = [(id, it) for id in ids if (it := results.get(id)) and it.marked]
        method, result = min(found, key=lambda it: it[1].study is not current.study, default=(ids[0], None))
        marked = result.marked if result else None
        if claim and (marked is None or marked.truth):
            key = f"{ORACLE} {number}" if ORACLE in seats else ORACLE
            seats[key] = Seat("truth", TRUTH_TITLES[claim], method, result)
        seats |= answers(ids)
        if marked and has_interactions(marked) and len(groups) <= _FEW:
            seats[f"interactions {number}"] = Seat("interactions", "Interactions", method, result)
    return seats | expected


def _groups(explainer: Explainer) -> list[tuple[str | None, list[str]]]:
    """A method that has yet to answer waits with the first of its claim."""
    study, request = explainer.current.study, explainer.answers.request()
    left_out = request.left_out(study)
    claims = {id: request.claim_of(study, id) for id in request.methods if id not in left_out}
    fresh = {id: it for id, it in explainer.answers.results.items() if it.study is study}
    groups = by_truth({id: it.marked for id in claims if (it := fresh.get(id)) and it.marked})
    for id in (id for id in claims if not any(id in group for group in groups)):
        if alike := next((group for group in groups if claims[group[0]] == claims[id]), None):
            alike.append(id)
        else:
            groups.append([id])
    place = [*claims].index
    return [
        (claims[ids[0]], sorted(ids, key=place)) for ids in sorted(groups, key=lambda it: min(map(place, it)))
    ]
