"""The row above the panes: the choice of claim, what that leaves out, and a task that would fit it."""

from PySide6.QtCore import QObject

from core.study.claims import CLAIMS
from widgets.common.captions import Readout
from widgets.common.choices import Choice
from widgets.common.parts import button, label, plain_tip, row
from workbench.app.common.context import Context
from workbench.app.common.worker import JobSlot
from workbench.app.explainer.explainer import Explainer
from workbench.comparison.fairness import OWN, left_out_in_words
from workbench.comparison.posing import POSED, fitting_task

_CHOICES: dict[str, str | None] = {
    "Each method's own": OWN,
    **{claim.replace("_", " ").capitalize(): claim for claim in CLAIMS},
    "None: one truth for all": None,
}
_ABOUT = {
    OWN: "Each method stands beside the truth of its own question. Marks of different claims do not compare.",
    None: "Every method is scored on the same true effects, whichever question it answers.",
}


class ClaimBar(QObject):
    def __init__(self, context: Context, explainer: Explainer) -> None:
        super().__init__(context)
        self._explainer = explainer
        self._before: list[str] = []
        self._after: list[str] = []
        """The chosen methods, before and after a claim brought its own."""
        self._slot = JobSlot(context.worker, lambda problem: context.notify(problem.text))
        self.choice, self.note = Choice("The question that the methods are marked on", _CHOICES), Readout()
        self.offer = button(
            "Find a task that fits", "Ask the nearest question that has such a truth", self._fit
        )
        self.offer.hide()
        self.layout = row(label("Claim", "muted"), self.choice, self.note, self.offer)
        self.choice.activated.connect(self._pick)
        explainer.current.task_changed.connect(self._slot.stop)

    def draw(self) -> None:
        claim, study = self._explainer.choices.claim, self._explainer.current.study
        if not self.choice.view().isVisible():
            self.choice.setCurrentIndex([*_CHOICES.values()].index(claim))
        about = CLAIMS[claim].question if claim in CLAIMS else _ABOUT[claim]
        note = left_out_in_words(self._explainer.answers.request().left_out(study)) or about
        if note != self.note.text:
            self.note.show_text(note)
            self.note.setToolTip(plain_tip(note))
        self.offer.setVisible(self._unfit() is not None)

    def _pick(self) -> None:
        """The methods that a claim brought leave with it, unless the user has changed the choice."""
        choices = self._explainer.choices
        self._before = choices.methods = self._before if choices.methods == self._after else choices.methods
        self._explainer.answers.set_claim(self.choice.value)
        self._after = choices.methods

    def _unfit(self) -> str | None:
        """The first claim on show that has no truth in this task."""
        study, request = self._explainer.current.study, self._explainer.answers.request()
        if study is None or not study.task.rom.available:
            return None
        answers = filter(None, (request.marked(study, id) for id in request.methods))
        claims = (each.finding.explanation.claim for each in answers if each.truth is None)
        return next((each for each in claims if each in POSED), None)

    def _fit(self) -> None:
        explainer, task, claim = self._explainer, self._explainer.current.task, self._unfit()
        if task and claim:
            protocol = explainer.choices.protocol
            self._slot.start(
                "Looking for a task",
                lambda job: fitting_task(task, claim, protocol, job.progress),
                explainer.turn_to,
            )
