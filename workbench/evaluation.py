"""The one way from a task and a method to a score. The window, the commands and the batch all take it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from core.study.claims import Question
from core.study.method import GRAPH_ORACLE, ORACLE
from core.study.problems import Problem
from core.study.protocol import Protocol
from core.study.results import Attribution, Explanation, Graph, Score
from core.study.study import Finding, Study
from core.study.task import Task
from core.study.truth import Truth
from core.support.errors import WorkbenchError
from core.support.progress import Progress, part, quiet
from oracle.claims.judges import JUDGES
from oracle.oracle import Oracle
from oracle.protocols import score
from oracle.secondary_metrics import deletion_and_insertion
from workbench.registry import explain, find_method

NAIVE = {"rule": "content"}
"""The parameters of the second run of a protocol's `naive` methods."""
ORACLE_LAGS = {ORACLE: None, GRAPH_ORACLE: 1}
"""The entrants whose explanation is the truth itself."""


@dataclass
class Evaluator:
    """Runs methods under a protocol on the studies of one state, and scores what they say."""

    protocol: Protocol
    oracle: Oracle

    def evaluate(self, study: Study, method: str, progress: Progress = quiet, **options: Any) -> Finding:
        """`explain`, and then `score`."""
        explanation = self.explain(study, method, part(progress, 0, 0.5), **options)
        return self.score(study, explanation, part(progress, 0.5, 1))

    def explain(self, study: Study, method: str, progress: Progress = quiet, **options: Any) -> Explanation:
        """With the protocol's seed, budget and parameters, unless `options` give others."""
        if method in ORACLE_LAGS:
            return as_explanation(self.truth(study, ORACLE_LAGS[method], progress), method, study.task)
        return self._ask(study.task, method, progress, options)

    def answer(
        self, problem: Problem, method: str, progress: Progress, options: Mapping[str, Any]
    ) -> Finding:
        """A method's answer to a problem's question, marked by the judge of its claim."""
        explanation = self._ask(problem.question, method, progress, options)
        value, beside = JUDGES[problem.claim].mark(explanation, problem)
        marks = Score(None, None, None, self.protocol.name, {}, dict(beside), problem.claim, value)
        return Finding(explanation, marks)

    def _ask(
        self, asked: Task | Question, method: str, progress: Progress, options: Mapping[str, Any]
    ) -> Explanation:
        protocol = self.protocol
        settings = {"seed": protocol.seed, "budget": protocol.budget, **protocol.parameters.get(method, {})}
        return explain(
            method, asked, threads=self.oracle.threads, progress=progress, **{**settings, **options}
        )

    def score(
        self, study: Study, explanation: Explanation, progress: Progress = quiet, *, curves: bool = False
    ) -> Finding:
        """With `curves`, a map also gets its deletion and insertion curves, which take further runs.

        Under "claims" the score is the mark on the explanation's own claim, and there are no curves.
        """
        if self.protocol.by_claim:
            return Finding(
                explanation, self.oracle.about(study.task.output).score(explanation, self.protocol)
            )
        truth = self.truth(study, explanation.lag, progress)
        marks = score(explanation, truth)
        found = (
            deletion_and_insertion(study.task, explanation, truth, self.oracle.threads) if curves else None
        )
        return Finding(explanation, marks, found)

    def truth(self, study: Study, lag: int | None, progress: Progress = quiet) -> Truth:
        """The one that the study keeps, which is measured and kept if there is none."""
        if (truth := study.truth(self.protocol, lag)) is None:
            if not study.task.system.can_run:
                name = self.protocol.name
                raise WorkbenchError(f"The session holds no truth under {name}, and its ROM is absent.")
            study.truths.append(truth := self._measure(study, lag, progress))
        return truth

    def _measure(self, study: Study, lag: int | None, progress: Progress) -> Truth:
        return self.oracle.about(study.task.output).truth(self.protocol, lag, progress=progress)


def as_explanation(truth: Truth, method: str, task: Task | None = None) -> Explanation:
    """What the oracle would say."""
    if truth.lag is None:
        return Attribution(truth.values, method=method, task=task)
    return Graph(truth.values, truth.lag, method=method, task=task)


def check_methods_of(protocol: Protocol) -> None:
    """A protocol is read before any plug-in, so the methods and parameters that it names are checked here."""
    for id, parameters in (
        *protocol.parameters.items(),
        *((id, NAIVE) for id in (*protocol.naive, *protocol.exact)),
    ):
        try:
            find_method(id).resolve(parameters)
        except WorkbenchError as error:
            raise WorkbenchError(f"In the protocol {protocol.name!r}, under {id!r}: {error}") from None
