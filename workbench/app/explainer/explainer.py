"""Puts the explainer's parts together, and opens whole studies in them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Self, cast

from PySide6.QtCore import QObject

from core.study.claims import Question
from core.study.method import ORACLE
from core.study.protocol import Protocol, load_protocol
from core.study.results import Attribution
from core.study.study import Study
from core.vcs.study.task import GameTask
from workbench.app.common.context import Context
from workbench.app.explainer.answers import Answers
from workbench.app.explainer.choices import Choices, Parameters
from workbench.app.explainer.current import CurrentTask
from workbench.app.explainer.questions import Questions
from workbench.app.explainer.study_cache import StudyCache
from workbench.app.explainer.trial import HandTrial
from workbench.comparison.fairness import with_one_truth
from workbench.comparison.naming import Names

WORKSPACE = "Explain"


class Explainer(QObject):
    """A window has one: get it with `Explainer.of(context)`. A panel calls `catch_up` in its `refresh`."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context, self.choices = context, Choices()
        self.current = CurrentTask(context, self.choices)
        self.cache = StudyCache(context, self.current)
        self.answers = Answers(context, self.choices, self.current, self.cache)
        self.questions = Questions(context, self.choices, self.current, self.answers)
        self.trial = HandTrial(context, self.current)
        context.game_changed.connect(self._start_afresh)
        self.questions.came_back.connect(self._start_afresh)
        self.current.task_changed.connect(self._tell_if_foreign)

    @classmethod
    def of(cls, context: Context) -> Self:
        return context.findChild(cls) or cls(context)

    def catch_up(self) -> None:
        """Keep up with the game. The first task is the session's last, if it has any."""
        if self.questions.place is None and self._context.studies:
            self._load(self._context.studies[-1])
        else:
            self.questions.catch_up()

    def open(
        self,
        subject: GameTask | Study | Question,
        *,
        methods: Iterable[str] | None = None,
        expected: Attribution | None = None,
        names: Names | None = None,
        protocol: Protocol | None = None,
        parameters: Parameters | None = None,
    ) -> None:
        """Bring up the explainer on a task or a study of any game. An `expected` answer gets a pane too.

        With `methods`, the task is a guest: it is worked out afresh under the `protocol` and the `parameters`
        alone, and the user's own choices come back afterwards. A `Question` brings its claim and baseline.
        """
        choices, current, guest = self.choices, self.current, methods is not None
        self._context.set_playing(False)
        question = subject if isinstance(subject, Question) else None
        if isinstance(subject, Question):
            subject, protocol = cast(GameTask, subject.task), protocol and with_one_truth(protocol)
        if not isinstance(subject, Study):
            subject = Study(subject) if guest else self.cache.study(subject, protocol or load_protocol())
        self._load(subject, guest)
        if methods is not None:
            current.guest, choices.parameters = subject, parameters or {}
            choices.methods = [id for id in dict.fromkeys(methods) if id != ORACLE]
        if question or guest:
            choices.claim, choices.question = question.claim if question else None, question
        if expected and expected.kind == "slope":  # Beside the true effects, a right slope would look wrong.
            choices.claim = "slope"
        current.given_answer = expected and replace(expected, task=subject.task)
        current.given_names, choices.protocol = names or {}, protocol or choices.protocol
        self._context.workspace_requested.emit(WORKSPACE)
        current.changed.emit()

    def turn_to(self, task: GameTask) -> None:
        """Put the same methods and claim to another task."""
        self.choices.horizon = task.horizon
        self.questions.ask_as_in(self.cache.study(task, self.choices.protocol))

    def _load(self, study: Study, guest: bool = False) -> None:
        self._clear()
        if guest:
            self.choices.set_aside()
        self.choices.adopt(study)
        self.questions.ask_as_in(study)
        self.current.task_changed.emit()

    def _tell_if_foreign(self) -> None:
        self._context.task_is_foreign.emit(self.current.foreign and self._context.has_game)

    def _clear(self) -> None:
        for part in (self.answers, self.current, self.questions):
            part.clear()
        self.choices.restore()

    def _start_afresh(self) -> None:
        self._clear()
        self.cache.clear()
        self.choices.protocol, self.choices.question = load_protocol(), None
        self.current.task_changed.emit()
        self.current.changed.emit()
