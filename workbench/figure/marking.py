"""Marked answers as a table, with what is to be said under it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from core.study.claims import CLAIMS
from core.study.study import MarkedAnswer, Study
from core.support.errors import NotApplicable
from workbench.comparison.exhibits import answer_exhibit, by_truth, truth_exhibit
from workbench.comparison.fairness import left_out_in_words
from workbench.comparison.naming import Names, question, spent
from workbench.figure.side_by_side import MethodComparison
from workbench.figure.words import mark

HEADINGS = ("method", "claim", "marked by", "top causes", "mark", "cost")
_UNLIKE = "Marks of different claims do not compare, nor with a leaderboard's, which sets tasks and budgets."


def table(study: Study, answers: Mapping[str, MarkedAnswer], names: Names) -> Iterator[list[str]]:
    for id, marked in answers.items():
        said, value = marked.finding.explanation, getattr(marked.finding.score, "value", None)
        bars = answer_exhibit(study, marked, names).bars
        top = ", ".join(f"{bar.name} {bar.text}" for bar in bars[:3] if bar.share) or "none"
        yield [id, said.claim, CLAIMS[said.claim].mark, top, mark(value), spent(said.cost)]


def notes(compared: MethodComparison) -> Iterator[str]:
    """Each truth, and the verdicts on its methods, or why they have no mark."""
    study, answers, names = compared.study, compared.answers, compared.names
    for group in by_truth(answers):
        if answers[group[0]].truth:
            truth = truth_exhibit(study, answers[group[0]], names)
            yield f"{truth.title}: {truth.verdict.headline}. {truth.verdict.why}"
        for id in group:
            said, score = answer_exhibit(study, answers[id], names).verdict, answers[id].finding.score
            yield (
                f"{id} has no mark. {said.why}"
                if score and score.reason
                else f"{id}: {said.headline}. {said.why}"
            )
    if study.task.rom.available:
        with suppress(NotApplicable):
            if (other := compared.fitting_task()) != study.task:
                yield f"Try --output and --horizon for one that has such a truth: {question(other, names)}"
    if compared.left_out:
        yield left_out_in_words(compared.left_out)
    yield _UNLIKE
