"""Which claim each method answers, and its answer marked beside that claim's own truth."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from core.study.claims import usual_cuts
from core.study.coalitions import Coalitions
from core.study.forms import Circuit
from core.study.method import ORACLE, REGISTRY
from core.study.problems import CircuitTruth, Problem
from core.study.protocol import Protocol, load_protocol
from core.study.results import Attribution, Explanation, Graph, Score
from core.study.study import Finding, MarkedAnswer, Study
from core.support.progress import Progress, part
from oracle.claims.judges import JUDGES
from oracle.claims.maps import MapJudge
from oracle.claims.wiring import edges_for
from workbench.comparison.shares import title_of
from workbench.evaluation import Evaluator
from workbench.registry import list_methods

OWN = "own"
"""In place of a claim: each method is marked on its home claim."""
FIRST_METHODS = ("occlusion", "saliency", "tuning")
USUAL_METHODS = {
    "necessity": ("occlusion", "lesions", "rise"),
    "slope": ("saliency", "smoothgrad", "guided_backprop"),
    "contribution": ("kernel_shap", "lime", "shapley_sampling"),
    "minimal_set": ("counterfactual", "extremal_perturbation", "causal_scrubbing"),
    "circuit": ("activation_patching", "path_patching", "acdc"),
    "variable": ("linear_probe", "dim_reduction", "dictionaries"),
    "relevance": ("tuning", "field_potentials", "whole_state"),
    "wiring": ("connectomics", "correlations", "granger"),
}


def claims_of(method: str, study: Study | None = None) -> tuple[str, ...]:
    """Its home claim first. If it states none, its result in the study tells; until then there is none."""
    if not REGISTRY:
        list_methods()
    known = REGISTRY.get(method)
    if known and (stated := known.claims or known.annotated_claim):
        return (stated,) if isinstance(stated, str) else stated
    return tuple(each.claim for each in (explanations_in(study) if study else ()) if each.method == method)[
        -1:
    ]


def explanations_in(study: Study) -> list[Explanation]:
    """The methods' own, whether scored or marked."""
    findings = [*study.findings, *(each.finding for each in study.marked)]
    return [each.explanation for each in findings if each.explanation.method != ORACLE]


def left_out_in_words(homes: Mapping[str, str]) -> str:
    each = ", ".join(f"{title_of(id)} ({claim.replace('_', ' ')})" for id, claim in homes.items())
    return f"Left out for answering another question: {each}." if homes else ""


def under_claims(protocol: Protocol) -> Protocol:
    """The same seed, budget and values, with the claims' judges for measures."""
    return protocol if protocol.by_claim else _with_settings("claims", protocol)


def with_one_truth(protocol: Protocol) -> Protocol:
    """The other way round."""
    return _with_settings("standard", protocol) if protocol.by_claim else protocol


def _with_settings(name: str, of: Protocol) -> Protocol:
    return replace(
        load_protocol(name), seed=of.seed, budget=of.budget, values=of.values, parameters=of.parameters
    )


def mark_as_it_is(
    evaluator: Evaluator, study: Study, answer: Explanation, progress: Progress
) -> MarkedAnswer:
    """For a claim that the bare task settles. The oracle keeps the truth, so its judge finds it ready."""
    judge, oracle, protocol = JUDGES[answer.claim], evaluator.oracle, evaluator.protocol
    truth: Explanation
    if isinstance(judge, MapJudge):
        truth = Attribution(judge.measure(oracle, protocol, progress) * study.task.scored, claim=answer.claim)
    else:
        truth = Graph(edges_for(oracle, answer, protocol, progress)[0].astype(float), answer.lag or 1)
    return MarkedAnswer(evaluator.score(study, answer), truth, tuple(range(len(study.task.causes))))


def mark_problem(
    evaluator: Evaluator,
    study: Study,
    problem: Problem,
    method: str,
    parameters: Mapping[str, Any],
    progress: Progress,
) -> MarkedAnswer:
    """Put a method the problem's question. Of a circuit, the truth shown is what each node restores alone."""
    judge, best = JUDGES[problem.claim], 1.0
    finding = evaluator.answer(problem, method, part(progress, 0, 0.9), parameters)
    truth = judge.ceiling(problem)
    if isinstance(problem.truth, CircuitTruth):
        best = judge.mark(truth, problem).value
        truth = Circuit(np.nan_to_num(problem.truth.restored), usual_cuts(study.task.horizon))
    asked = tuple(study.task.causes.index(cause) for cause in problem.task.causes)
    table = problem.truth if isinstance(problem.truth, Coalitions) else None
    return MarkedAnswer(finding, replace(truth, claim=problem.claim), asked, table, best)


def unmarked(answer: Explanation, claim: str, reason: str, protocol: Protocol) -> MarkedAnswer:
    """What a method says of the bare task, which has no truth of its claim."""
    score = Score(None, None, None, protocol.name, {"value": reason}, claim=claim)
    return MarkedAnswer(Finding(replace(answer, claim=claim), score), None, tuple(range(len(answer.values))))
