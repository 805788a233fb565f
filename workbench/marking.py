"""Runs methods on a study under a protocol and marks them. The window and the batch both come here."""

from typing import Any

from core.errors import WorkbenchError
from core.progress import Progress, part, quiet
from core.study.leaderboard import ORACLE
from core.study.protocol import Protocol
from core.study.results import Attribution, Explanation, Graph
from core.study.study import Finding, Study
from core.study.task import Task
from oracle.oracle import Oracle
from oracle.scoring import score
from workbench.explaining import explain, find_method

NAIVE = {"rule": "content"}
"""The parameters of the second run of a protocol's `naive` methods."""


def check_methods_of(protocol: Protocol) -> None:
    """A protocol is read before any plug-in, so the methods and parameters that it names are checked here."""
    for id, parameters in (*protocol.parameters.items(), *((id, NAIVE) for id in protocol.naive)):
        try:
            find_method(id).resolve(parameters)
        except WorkbenchError as error:
            raise WorkbenchError(f"In the protocol {protocol.name!r}, under {id!r}: {error}") from None


def explain_under(protocol: Protocol, method: str, task: Task, **options: Any) -> Explanation:
    """Run a method with the protocol's seed, budget and parameters, unless `options` give others."""
    settings = {"seed": protocol.seed, "budget": protocol.budget, **protocol.parameters.get(method, {})}
    return explain(method, task, **settings | options)


def mark(
    study: Study, explanation: Explanation, protocol: Protocol, oracle: Oracle, progress: Progress = quiet
) -> Finding:
    """Score an explanation against the study's kept truth, which is measured and kept if there is none."""
    lag = explanation.lag if isinstance(explanation, Graph) else None
    truth = study.truth(protocol, lag)
    if truth is None:
        truth = oracle.truth(protocol, lag, progress=progress)
        study.truths.append(truth)
    return Finding(explanation, score(explanation, truth))


def run_and_mark(
    study: Study, method: str, protocol: Protocol, oracle: Oracle, progress: Progress = quiet
) -> Finding:
    """A method's finding under the protocol, or `ORACLE`'s own."""
    if method == ORACLE:
        truth = study.truth(protocol) or oracle.truth(protocol, progress=progress)
        return mark(study, Attribution(truth.values, method=ORACLE, task=study.task), protocol, oracle)
    explanation = explain_under(
        protocol, method, study.task, threads=oracle.threads, progress=part(progress, 0, 0.5)
    )
    return mark(study, explanation, protocol, oracle, part(progress, 0.5, 1))
