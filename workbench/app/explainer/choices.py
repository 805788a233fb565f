"""What the user has chosen in the explainer."""

from typing import Any

from core.study.claims import Question
from core.study.protocol import Protocol, load_protocol
from core.study.study import Study
from workbench.comparison.fairness import FIRST_METHODS, OWN, claims_of, explanations_in

Parameters = dict[str, dict[str, Any]]


class Choices:
    """The methods and settings. They can be set aside for a task that brings its own."""

    def __init__(self) -> None:
        self.methods = list(FIRST_METHODS)
        self.parameters: Parameters = {}
        """By method, those that the user has set."""
        self.claim: str | None = OWN
        """What the methods are marked on, as in a `Request`."""
        self.question: Question | None = None
        """One that came with an opened task, and gives its baseline."""
        self.protocol = load_protocol()
        self.horizon = self.protocol.horizon
        self.following = True
        """Whether the question is asked again when the game moves on."""
        self.aside: tuple[list[str], Parameters, int, Protocol, str | None] | None = None

    def adopt(self, study: Study) -> None:
        """Take on a study's own methods and settings, so that nothing has to be worked out again."""
        found = explanations_in(study)
        self.parameters |= {each.method: dict(each.parameters) for each in found}
        self.methods = list(dict.fromkeys(each.method for each in found)) or self.methods
        shown = [
            truth.protocol for truth in study.truths if not truth.protocol.by_claim
        ]  # It shows F, S and M.
        self.protocol = shown[-1] if shown else load_protocol()
        self.horizon = study.task.horizon
        if study.marked:
            answered = {(it.finding.explanation.method, it.finding.explanation.claim) for it in study.marked}
            at_home = all((id, *claims_of(id, study)[:1]) in answered for id in self.methods)
            self.claim = OWN if at_home else study.marked[-1].finding.explanation.claim
        elif found:
            self.claim = None

    def set_aside(self) -> None:
        self.aside = self.methods, dict(self.parameters), self.horizon, self.protocol, self.claim

    def restore(self) -> None:
        if self.aside:
            self.methods, self.parameters, self.horizon, self.protocol, self.claim = self.aside
            self.aside = None
