"""Runs methods on a study under a protocol and marks them. The window and the batch both come here."""

from core.progress import Progress, part, quiet
from core.study.protocol import Protocol
from core.study.results import Attribution, Explanation, Graph
from core.study.study import Finding, Study
from oracle.oracle import Oracle
from oracle.scoring import score
from workbench.explaining import explain

ORACLE = "oracle"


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
    """A method's finding, with the protocol's seed, budget and parameters; or `ORACLE`'s own."""
    if method == ORACLE:
        truth = study.truth(protocol) or oracle.truth(protocol, progress=progress)
        return mark(study, Attribution(truth.values, method=ORACLE, task=study.task), protocol, oracle)
    explanation = explain(
        method,
        study.task,
        seed=protocol.seed,
        budget=protocol.budget,
        threads=oracle.threads,
        progress=part(progress, 0, 0.5),
        **protocol.parameters.get(method, {}),
    )
    return mark(study, explanation, protocol, oracle, part(progress, 0.5, 1))
