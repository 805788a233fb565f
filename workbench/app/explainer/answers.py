"""The methods' results for the current task, and the job that finds them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from core.study.method import ORACLE
from core.study.results import Explanation
from core.study.study import Finding, MarkedAnswer, Study
from core.vcs.study.task import GameTask
from workbench.app.common.context import Context
from workbench.app.common.worker import JobProblem, JobSlot, WorkerJob
from workbench.app.explainer.choices import Choices
from workbench.app.explainer.current import CurrentTask
from workbench.app.explainer.shared_oracle import SharedOracle
from workbench.app.explainer.study_cache import StudyCache
from workbench.comparison.answering import NEEDS_ROM, QUICK_METHODS, Request, Update, answer, merge
from workbench.comparison.asking import TrackedOutput, track_output
from workbench.comparison.fairness import USUAL_METHODS


class Result(NamedTuple):
    """A method's latest finding, with the study and the output that it belongs to."""

    study: Study
    tracked: TrackedOutput
    finding: Finding
    marked: MarkedAnswer | None = None
    """Its answer to the chosen claim."""

    @property
    def answer(self) -> Explanation:
        """The explanation that is on show."""
        return (self.marked.finding if self.marked else self.finding).explanation


class Answers(QObject):
    method_added = Signal(str)

    def __init__(self, context: Context, choices: Choices, current: CurrentTask, cache: StudyCache) -> None:
        super().__init__(context)
        self._choices, self._current, self._cache = choices, current, cache
        self.shared = SharedOracle()
        self._slot = JobSlot(context.worker, self._finish)
        self.clear()

    def clear(self) -> None:
        self._stop()
        self.shared.turn_to(None)
        self.results: dict[str, Result] = {}
        """By method. One whose study is not the current one is left from an earlier frame."""
        self.failures: dict[str, str] = {}
        """Why a method has no result."""
        self.inapplicable: set[str] = set()
        """Those of them that have not failed, but have no answer to such a task."""
        self.problem: JobProblem | None = None
        """Why the work as a whole has stopped."""

    @property
    def busy(self) -> bool:
        return self._slot.busy

    def findings(self) -> dict[str, Finding]:
        """Of the current study: the oracle's, and those of the chosen methods in their order."""
        left_out = self.request().left_out(self._current.study)
        shown = {id: self.results.get(id) for id in (ORACLE, *self._choices.methods) if id not in left_out}
        return {id: it.finding for id, it in shown.items() if it and it.study is self._current.study}

    def set_methods(self, methods: Iterable[str]) -> None:
        before, self._choices.methods = self._choices.methods, list(methods)
        self._current.asked = True
        self.resume()
        if added := [id for id in self._choices.methods if id not in before]:
            self.method_added.emit(added[0])

    def set_claim(self, claim: str | None) -> None:
        """If none of the chosen methods answers it, some that do join them."""
        choices, study = self._choices, self._current.study
        choices.claim, self.results, self._current.asked = claim, {}, True
        if claim in USUAL_METHODS and len(self.request().left_out(study)) == len(choices.methods):
            choices.methods = [*choices.methods, *USUAL_METHODS[claim]]
        self.resume()

    def choose(self, method: str, chosen: bool) -> None:
        self.set_methods([id for id in self._choices.methods if id != method] + [method] * chosen)

    def set_parameters(self, method: str, parameters: dict[str, Any]) -> None:
        self._choices.parameters[method] = parameters
        self.results.pop(method, None)
        self.set_methods(dict.fromkeys([*self._choices.methods, method]))

    def forget(self, method: str) -> None:
        """Drop all that a method has found, as its code has changed."""
        if not self._making_task:
            self._stop()
        self._cache.forget(method)
        self.results.pop(method, None)
        self._choices.parameters.pop(method, None)

    def resume(self) -> None:
        """Work out whatever is missing, as after a cancel."""
        if not self._making_task:
            self._answer()
        self._current.changed.emit()

    def make_task(
        self, make: Callable[[], GameTask], then: Callable[[GameTask, TrackedOutput], None]
    ) -> None:
        """Making a task runs the game, whose kernels may have to be compiled, so it is a job too."""

        def work(job: WorkerJob) -> tuple[GameTask, TrackedOutput]:
            task = make()
            _ = task.y
            return task, track_output(task)

        self._stop()
        self._slot.start(self._title("Running to the horizon"), work, lambda made: then(*made))
        self._making_task = True
        if not self._current.live:
            self._current.changed.emit()

    def show(self, task: GameTask, tracked: TrackedOutput, asked: bool, study: Study | None) -> None:
        """Make a task the current one, with its own `study` or the cache's, and start on its results."""
        current = self._current
        self._stop()
        if asked or (current.task and type(current.task.output) is not type(task.output)):
            # These answer another question. Live ones are about to be replaced, and would only blink.
            self.results = {id: it for id, it in self.results.items() if current.live and id in QUICK_METHODS}
        current.made_live = current.live and study is None
        study = study or (Study(task) if current.live else self._cache.study(task, self._choices.protocol))
        current.study, current.tracked, current.asked = study, tracked, asked
        self.shared.turn_to(task, current.live)
        if (study.findings or study.marked) and not self._cache.is_kept:
            self._cache.note_gain(study)
        self._answer()
        current.task_changed.emit()
        if not (current.live and self.busy and self.results):
            current.changed.emit()

    def request(self) -> Request:
        methods = {id: self._choices.parameters.get(id, {}) for id in self._choices.methods}
        claim, question = self._choices.claim, self._choices.question
        return Request(methods, self._choices.protocol, True, self.shared.lock, claim, question)

    def _answer(self) -> None:
        self.failures, self.inapplicable, self.problem = {}, set(), None
        self._stop()
        study, oracle, request = self._current.study, self.shared.oracle, self.request()
        if study is None or oracle is None:
            return
        self._collect(study)
        if self._current.live:
            shown = set(QUICK_METHODS) - request.left_out(study).keys()
            quick = {id: given for id, given in request.methods.items() if id in shown}
            request = replace(request, methods=quick, scored=False)

        def work(job: WorkerJob) -> None:
            for step in answer(study, oracle, request, job.progress):
                # Live overlays arrive together, so that the window is painted once for all of them.
                if request.scored or step.problem or not step.method:
                    job.deliver(step)

        if not study.task.rom.available:
            self.failures = {id: NEEDS_ROM for id in request.missing(study) if not self._has(id)}
        elif request.missing(study) or (request.methods and not study.footprints):
            self._slot.start(self._title("Explaining"), work, self._finish, None, partial(self._take, study))

    def _take(self, study: Study, step: Update) -> None:
        if merge(study, step.study):
            self._cache.note_gain(study)
        self._collect(study)
        self.working_on = step.method
        if step.problem:
            self.failures[step.method] = step.problem
            self.inapplicable |= set() if step.applies else {step.method}
            self.results.pop(step.method, None)
        self._current.changed.emit()

    def _collect(self, study: Study) -> None:
        request, tracked = self.request(), self._current.tracked
        for method in (ORACLE, *request.methods):
            marked = request.marked(study, method) if request.claim else None
            if tracked and (finding := request.found(study, method) or (marked.finding if marked else None)):
                self.results[method] = Result(study, tracked, finding, marked)

    def _has(self, method: str) -> bool:
        result = self.results.get(method)
        return result is not None and (method == ORACLE or not self._choices.claim or bool(result.marked))

    def _title(self, title: str) -> str:
        """Live work shows in the status bar only until it has warmed up."""
        shown = self._choices.methods - self.request().left_out(self._current.study).keys()
        warm = all(id in self.results for id in QUICK_METHODS if id in shown)
        return "" if self._current.live and warm else title

    def _stop(self) -> None:
        self._making_task, self.working_on = False, ""
        self._slot.stop()

    def _finish(self, problem: JobProblem | None) -> None:
        if problem and problem.cancelled and self._current.live:
            self._choices.following = False
        self.problem = problem
        self._stop()
        self._current.changed.emit()
