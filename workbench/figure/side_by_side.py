"""Methods beside the truths of their claims, for Python and the command line."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from core.reporting.verdict import Verdict
from core.study.causes import Cause
from core.study.claims import Question, checked_claim
from core.study.method import ORACLE
from core.study.protocol import Protocol, load_protocol
from core.study.study import MarkedAnswer, Study
from core.support.checks import as_path, check_progress, listed, whole_number
from core.support.errors import WorkbenchError, unknown_name
from core.support.files import PathLike
from core.support.progress import Progress, quiet
from core.vcs.study.task import GameTask
from oracle.oracle import Oracle
from resources.labels import cell_names
from workbench.comparison import fairness
from workbench.comparison.answering import Request, answer, merge
from workbench.comparison.exhibits import answer_exhibit, exhibits_of
from workbench.comparison.naming import Names, question
from workbench.comparison.posing import POSED, fitting_task
from workbench.comparison.trying import attempt, predict
from workbench.registry import find_method

Parameters = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True, eq=False, repr=False)
class MethodComparison:
    """What `compare_methods` gives. It prints as a line for each method.

    Attributes:
        study: The task with all that was found, which a `Session` can keep.
        answers: By method, its `MarkedAnswer`.
        left_out: The methods that answer another claim than the chosen one, each with its own.
        problems: Why any other method has no answer.

    Example:
        print(wb.compare_methods(task, ["occlusion", "random"]))
    """

    study: Study
    answers: Mapping[str, MarkedAnswer]
    left_out: Mapping[str, str]
    problems: Mapping[str, str]
    names: Names = field(default_factory=dict)
    protocol: Protocol = field(default_factory=load_protocol)

    def __repr__(self) -> str:
        lines = [question(self.study.task, self.names)]
        for id, mark in self.marks.items():
            claim, said = self.answers[id].finding.explanation.claim, self.verdict(id)
            lines.append(
                f"{id}, on {claim}: {'–' if mark is None else f'{mark:z.2f}'}. {said.headline}. {said.why}"
            )
        return "\n".join(
            filter(None, [*lines, fairness.left_out_in_words(self.left_out), *self.problems.values()])
        )

    @property
    def marks(self) -> dict[str, float | None]:
        """By method; None where the task has no truth of its claim."""
        return {id: getattr(each.finding.score, "value", None) for id, each in self.answers.items()}

    def verdict(self, method: str) -> Verdict:
        """A `headline` and `why`, in the claim's own terms.

        Example:
            wb.compare_methods(task, ["occlusion"]).verdict("occlusion").headline
        """
        if method not in self.answers:
            raise unknown_name("compared method", str(method), self.answers)
        return answer_exhibit(self.study, self.answers[method], self.names).verdict

    def try_value(self, cause: Cause | int | str, value: int) -> dict[str, float | None]:
        """The output with one cause set, under "oracle", and what each method predicts it to be.

        A prediction is None where the method's claim makes none, and the output where its object vanishes.

        Example:
            wb.compare_methods(task, ["occlusion"]).try_value(49, 100)
        """
        task = self.study.task
        if (it := task.system.as_cause(cause)) not in task.causes:
            raise WorkbenchError(f"{it} is not among the task's causes.")
        place, value = task.causes.index(it), whole_number(value, f"A value of {it}", 0, it.size - 1)
        said = {
            id: predict(each.finding.explanation, task, place).at(value) for id, each in self.answers.items()
        }
        return {ORACLE: attempt(task, place, value).y, **said}

    def fitting_task(self, progress: Progress = quiet) -> GameTask:
        """The nearest task that has a truth for the first claim that has none here; this one if all have.

        Example:
            wb.compare_methods(task, ["occlusion"]).fitting_task()
        """
        claims = (each.finding.explanation.claim for each in self.answers.values() if each.truth is None)
        claim, task = next((each for each in claims if each in POSED), None), self.study.task
        return fitting_task(task, claim, self.protocol, progress) if claim else task

    def save_figure(self, path: PathLike) -> None:
        """Draw each truth and its methods, as .png, .svg or .pdf.

        Example:
            wb.compare_methods(task, ["occlusion"]).save_figure("claims.svg")
        """
        from workbench.figure.page import drawing
        from workbench.figure.panes import draw_page, page_size

        study, title = self.study, question(self.study.task, self.names)
        exhibits, note = (
            exhibits_of(study, self.answers, self.names),
            fairness.left_out_in_words(self.left_out),
        )
        with drawing(as_path(path), page_size(len(exhibits))) as page:
            draw_page(page, study, title, exhibits, note)


def compare_methods(
    task: GameTask | Question | Study,
    methods: Iterable[str] | str | None = None,
    claim: str | None = None,
    *,
    parameters: Parameters | None = None,
    protocol: Protocol | PathLike = "standard",
    names: Names | None = None,
    progress: Progress = quiet,
) -> MethodComparison:
    """Set each method beside the truth of the question that it answers, and mark it on that.

    A claim against a baseline is asked with a moment of held-out play that changes the output, unless a
    method's `baseline` parameter gives its own. Shapley values and sets are then exact over at most 12 of
    the causes, or 16 with such a baseline, and the methods are asked about those alone.

    Args:
        task: What to explain. A `Question` brings its claim and baseline. A `Study` keeps the results.
        methods: Their ids; by default three that answer the claim.
        claim: Such as "slope". A method that answers another is left out. By default each answers its own.
        parameters: By method, such as `{"lime": {"baseline": "zero"}}`.
        protocol: It gives the seed, the budget and the values that are tried.
        names: Of RAM cells, by index; by default the game's labels.
        progress: Called with the share done, and may raise `wb.Cancelled`.

    Example:
        wb.compare_methods(task, ["occlusion", "lesions"], "necessity").marks
    """
    check_progress(progress)
    asked = task if isinstance(task, Question) else None
    study = task if isinstance(task, Study) else Study(task.task if isinstance(task, Question) else task)
    if not isinstance(study.task, GameTask):
        raise WorkbenchError(f"Methods are compared on a game's Task, not a {type(study.task).__name__}.")
    claim = claim or (asked.claim if asked else fairness.OWN)
    request = request_for(study, methods, claim, parameters, load_protocol(protocol), asked)
    problems = fill_in(study, request, progress)
    answers = {id: it for id in request.methods if (it := request.marked(study, id))}
    names = cell_names(study.task.rom.game_md5) if names is None else names
    return MethodComparison(study, answers, request.left_out(study), problems, names, request.protocol)


def request_for(
    study: Study,
    methods: Iterable[str] | str | None,
    claim: str | None,
    parameters: Parameters | None,
    protocol: Protocol,
    asked: Question | None = None,
) -> Request:
    """Checked. A method keeps the parameters of its result in the study, and then needs no plug-in."""
    if claim not in (None, fairness.OWN):
        checked_claim(claim)
    usual = fairness.USUAL_METHODS.get(claim or "", fairness.FIRST_METHODS)
    ids = [id for id in (usual if methods is None else listed(methods, what="methods")) if id != ORACLE]
    given = {} if parameters is None else parameters
    if not isinstance(given, Mapping) or not all(isinstance(each, Mapping) for each in given.values()):
        raise WorkbenchError('The parameters go by method, as in {"lime": {"baseline": "zero"}}.')
    for id in given.keys() - set(map(str, ids)):
        raise unknown_name("compared method", str(id), map(str, ids))
    kept = {each.method: dict(each.parameters) for each in fairness.explanations_in(study)}
    for id in ids:
        if not isinstance(id, str) or id in given or id not in kept:
            find_method(id).resolve(given.get(id, {}) if isinstance(id, str) else {})
    chosen = {id: given.get(id, kept.get(id, {})) for id in ids}
    return Request(chosen, fairness.with_one_truth(protocol), claim=claim, question=asked)


def fill_in(study: Study, request: Request, progress: Progress) -> dict[str, str]:
    """Add to a study what it lacks. Gives, by method, why there is no answer."""
    if not study.task.rom.available:
        absent = (id for id in request.missing(study) if id != ORACLE)
        return {id: f"The session holds no marked answer of {id}, so it needs its ROM." for id in absent}
    problems = {}
    for step in answer(study, Oracle(study.task), request, progress):
        merge(study, step.study)
        if step.problem:
            problems[step.method] = step.problem
    return problems
