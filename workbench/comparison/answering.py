"""The work behind the panes: what a study still lacks, found one piece at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from core.study.claims import AGAINST_A_BASELINE, Question
from core.study.method import ORACLE, REGISTRY
from core.study.protocol import Protocol
from core.study.results import Explanation
from core.study.study import Finding, MarkedAnswer, Study
from core.study.truth import Effects
from core.support.errors import NotApplicable, WorkbenchError
from core.support.progress import Progress, part
from oracle.oracle import Oracle
from oracle.values import nudged
from workbench.comparison import fairness
from workbench.comparison.posing import POSED, OwnBaseline, pose
from workbench.evaluation import Evaluator

QUICK_METHODS = ("occlusion", "saliency")
"""Those that keep up with a running game."""

NEEDS_ROM = "This needs the game's ROM."


class Update(NamedTuple):
    """The study so far, and the method that is being worked on or that has failed."""

    study: Study
    method: str = ""
    problem: str = ""
    applies: bool = True
    """If not, the problem is no failure: the method has no answer to such a task."""


@dataclass(frozen=True)
class Request:
    """Which methods to show, each with the parameters that the user has changed."""

    methods: Mapping[str, Mapping[str, Any]]
    protocol: Protocol
    scored: bool = True
    """If not, the truth is left out, as it takes too long for a running game."""
    lock: Lock = field(default_factory=Lock)
    """Held while the oracle is in use."""
    claim: str | None = None
    """The claim to mark the methods on, or `OWN` for each one's own. With None, all get F, S and M."""
    question: Question | None = None
    """One whose baseline is to be used, if it is about the study's task."""

    def parameters(self, method: str) -> dict[str, Any]:
        return {**self.protocol.parameters.get(method, {}), **self.methods.get(method, {})}

    def found(self, study: Study, method: str) -> Finding | None:
        """The study's finding that answers this request for a method."""
        findings = [each for each in study.findings if each.explanation.method == method]
        return next((each for each in reversed(findings) if self._fits(each.explanation)), None)

    def claim_of(self, study: Study | None, method: str) -> str | None:
        """The claim that a method is marked on; None if it answers another, or that is not known yet."""
        claims = fairness.claims_of(method, study)
        return next((each for each in claims if self.claim in (fairness.OWN, each)), None)

    def left_out(self, study: Study | None) -> dict[str, str]:
        """The methods that answer another claim than the chosen one, each with its home claim."""
        homes = {id: fairness.claims_of(id, study) for id in self.methods if self.claim}
        return {id: claims[0] for id, claims in homes.items() if claims and not self.claim_of(study, id)}

    def baseline(self, study: Study, method: str) -> OwnBaseline:
        """The one that the user has set for a method, or else that of the request's question."""
        if self.claim_of(study, method) not in AGAINST_A_BASELINE:
            return None
        own = self.parameters(method).get("baseline")
        if isinstance(own, list | tuple) or own == "zero":
            return own
        given = self.question.baseline if self.question and self.question.task == study.task else None
        return None if given is None else given.tolist()

    def marked(self, study: Study, method: str) -> MarkedAnswer | None:
        """Like `found`, for the answer to a method's claim."""
        wanted, baseline = (method, self.claim_of(study, method)), self.baseline(study, method)
        for each in reversed(study.marked):
            said = each.finding.explanation
            same = (said.method, said.claim) == wanted and self._fits(said)
            if same and (baseline is None or not each.truth or _is_against(each, baseline, study)):
                return each
        return None

    def missing(self, study: Study) -> list[str]:
        """Under a claim, the oracle's own finding serves Evidence alone, and so comes last."""
        if self.claim and self.scored:
            shown = [id for id in self.methods if id not in self.left_out(study)]
            return [id for id in shown if not self.marked(study, id)] + [ORACLE] * (
                not self.found(study, ORACLE)
            )
        wanted = [ORACLE, *self.methods] if self.scored else list(self.methods)
        found = {id: self.found(study, id) for id in wanted}
        return [id for id, it in found.items() if it is None or (self.scored and it.curves is None)]

    def _fits(self, explanation: Explanation) -> bool:
        method = REGISTRY.get(explanation.method)
        if method is None:  # The oracle, or a plug-in whose result came with a session.
            return True
        wanted = method.defaults | self.parameters(method.id)
        kept = {
            name: list(it) if isinstance(it, tuple) else it for name, it in explanation.parameters.items()
        }
        return explanation.version == method.version and kept == wanted


def answer(study: Study, oracle: Oracle, request: Request, progress: Progress) -> Iterator[Update]:
    """Fill in a copy of the study, and hand it over after each piece. A method that fails fails alone."""
    study, missing = working_copy(study), request.missing(study)
    if study.footprints is None:
        with request.lock:
            study.footprints = oracle.footprints(progress=part(progress, 0, 0.1))
    for place, method in enumerate(missing):
        yield Update(working_copy(study), method)
        stage = part(part(progress, 0.1, 1), place / len(missing), (place + 1) / len(missing))
        try:
            fair = request.claim and request.scored and method != ORACLE
            (_mark if fair else _find)(study, method, oracle, request, stage)
        except WorkbenchError as error:
            yield Update(working_copy(study), method, str(error), not isinstance(error, NotApplicable))
    yield Update(study)


def _find(study: Study, method: str, oracle: Oracle, request: Request, progress: Progress) -> None:
    evaluator, stage = Evaluator(request.protocol, oracle), part(progress, 0, 0.8)
    finding = earlier = request.found(study, method)
    if finding is None and method == ORACLE:
        with request.lock:
            finding = Finding(evaluator.explain(study, ORACLE, stage))
            study.effects += _single_effects(oracle, request.protocol, part(progress, 0.8, 0.9))
    elif finding is None:
        finding = Finding(evaluator.explain(study, method, stage, **request.methods[method]))
    if request.scored:
        with request.lock:  # Only the truth needs the oracle.
            evaluator.truth(study, finding.explanation.lag, part(progress, 0.9, 1))
        finding = evaluator.score(study, finding.explanation, curves=True)
    study.findings = [*(each for each in study.findings if each is not earlier), finding]


def _mark(study: Study, method: str, oracle: Oracle, request: Request, progress: Progress) -> None:
    """Where the bare task settles the claim, the answer to it is the one that also gets F, S and M."""
    evaluator = Evaluator(fairness.under_claims(request.protocol), oracle)

    def plain() -> Explanation:
        if (kept := request.found(study, method)) is None or kept.curves is None:
            _find(study, method, oracle, request, part(progress, 0, 0.4))
        return (request.found(study, method) or study.findings[-1]).explanation

    if not fairness.claims_of(method, study):
        plain()
    if (claim := request.claim_of(study, method)) is None:
        return
    stage = part(progress, 0.4, 1)
    if claim not in POSED:
        said = replace(plain(), claim=claim)
        with request.lock:
            study.marked.append(fairness.mark_as_it_is(evaluator, study, said, stage))
        return
    try:
        with request.lock:
            problem = pose(oracle, claim, evaluator.protocol, request.baseline(study, method))
    except NotApplicable as reason:
        study.marked.append(fairness.unmarked(plain(), claim, str(reason), evaluator.protocol))
    else:
        parameters = request.methods[method]
        study.marked.append(fairness.mark_problem(evaluator, study, problem, method, parameters, stage))


def _is_against(marked: MarkedAnswer, baseline: OwnBaseline, study: Study) -> bool:
    values = np.zeros(len(study.task.causes)) if isinstance(baseline, str) else np.array(baseline)
    used = marked.finding.explanation.baselines
    return (
        used is not None
        and len(values) > max(marked.asked)
        and np.array_equal(used[0], values[[*marked.asked]])
    )


def _single_effects(oracle: Oracle, protocol: Protocol, progress: Progress) -> list[Effects]:
    """The runs behind the truth, and the nudges that tell why a gradient misses a cause."""
    tried = protocol.values, nudged(oracle.task, -1, 1)
    return [oracle.effects(values, progress=progress) for values in tried]


def working_copy(study: Study) -> Study:
    """One that another thread may read, or add to."""
    lists = {name: [*getattr(study, name)] for name in ("findings", "truths", "effects", "marked")}
    return replace(study, **lists)  # type: ignore[arg-type]


def merge(study: Study, later: Study) -> bool:
    """Add to a study what a copy of it has gained, and tell whether that was anything."""
    findings = [each for each in later.findings if each not in study.findings]
    fresh = [each.explanation for each in findings]
    truths = [each for each in later.truths if each not in study.truths]
    effects = [each for each in later.effects if each not in study.effects]
    marked = [each for each in later.marked if each not in study.marked]
    gained = bool(marked or findings or truths or effects or (later.footprints and not study.footprints))
    study.findings = [*(each for each in study.findings if each.explanation not in fresh), *findings]
    study.marked += marked
    study.truths += truths
    study.effects += effects
    study.footprints = study.footprints or later.footprints
    return gained
