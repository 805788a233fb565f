"""How a function becomes an explanation method."""

import inspect
import re
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

import numpy as np

from core.study.claims import Question, checked_claim
from core.study.ledger import BYPASSED, Ledger
from core.study.parameters import Parameter, parameters_of, resolved
from core.study.results import Attribution, Explanation, Extra, Form, Graph
from core.study.rotation import Rotated
from core.study.subject import DEFAULT_BUDGET, Access, Subject
from core.study.task import SharedRuns, Task
from core.support.checks import as_numbers, listed, whole_number
from core.support.errors import Cancelled, NotApplicable, WorkbenchError, unknown_name
from core.support.progress import Progress, quiet
from core.support.spare_memory import register_release

Tradition = Literal["neuroscience", "attribution", "mechanistic", "control", "custom"]
TRADITIONS: tuple[Tradition, ...] = get_args(Tradition)
MethodFunction = TypeVar("MethodFunction", bound=Callable[..., Any])

ORACLE, GRAPH_ORACLE = "oracle", "oracle_graph"
"""The ids under which the truth itself is scored."""
CONSTANT = "constant_ranking"
"""The id of a control that is fitted to the truth of other tasks, and so is no method."""
_OPTIONS = ("task", "seed", "budget", "threads", "progress", "shared")


@dataclass(frozen=True)
class Method:
    """A registered method, as `wb.method` makes it and `wb.list_methods` gives it.

    Attributes:
        id: Its name in commands and results, such as "occlusion".
        title: Its name for people.
        tradition: "neuroscience", "attribution", "mechanistic", "control" or "custom".
        access: What it may ask of its `Subject`.
        paper: Where it comes from.
        version: It is raised whenever the results change.
        parameters: A `Parameter` for each keyword argument of its function.
        function: The function of a `Subject` that does the work.
        claims: The questions that it answers, its home claim first. With none, its result's kind tells.

    Example:
        {method.id: method.defaults for method in wb.list_methods() if method.form == "graph"}
    """

    id: str
    title: str
    tradition: Tradition
    access: Access
    paper: str
    version: int
    parameters: tuple[Parameter, ...] = field(repr=False)
    function: Callable[..., Any] = field(repr=False)
    claims: tuple[str, ...] = ()

    @property
    def description(self) -> str:
        """Its docstring: the idea, an indented formula in the reference's notation, and the limits."""
        return inspect.getdoc(self.function) or ""

    @property
    def summary(self) -> str:
        """The first paragraph of its description, on one line."""
        return " ".join(self.description.partition("\n\n")[0].split())

    @property
    def form(self) -> Form:
        """That of the result which its function is annotated to return, and otherwise "map"."""
        return self._result_class.form

    @property
    def annotated_claim(self) -> str | None:
        """That of the form which its function is annotated to return; None for a plain map."""
        claim = self._result_class.fitting_claim()
        return None if claim == Explanation.fitting_claim() else claim

    @property
    def _result_class(self) -> type[Explanation]:
        with suppress(Exception):  # An annotation may be any text at all.
            hint = resolved(inspect.signature(self.function).return_annotation, self.function)
            return hint if issubclass(hint, Explanation) else Explanation
        return Explanation

    @property
    def defaults(self) -> dict[str, Any]:
        """Each parameter's default, by name."""
        return self.resolve({})

    def parameter(self, name: str) -> Parameter:
        """One parameter, or an error that suggests the nearest: `method.parameter("donors").accepts`."""
        by_name = {parameter.name: parameter for parameter in self.parameters}
        if name not in by_name:
            raise unknown_name(f"parameter of {self.id}", name, by_name)
        return by_name[name]

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The value of every parameter, checked and JSON-like: `method.resolve({"donors": 2})`."""
        defaults = {parameter.name: copy(parameter.default) for parameter in self.parameters}
        return defaults | {name: self.parameter(name).check(value) for name, value in given.items()}

    def explain(
        self,
        /,
        task: Task | Question,
        *,
        seed: int = 0,
        budget: int = DEFAULT_BUDGET,
        threads: int | None = None,
        progress: Progress = quiet,
        shared: SharedRuns | None = None,
        **parameters: Any,
    ) -> Explanation:
        """Run the method, check what it returns, and add where it came from and what it cost.

        The arguments and the result are those of `wb.explain`. `shared` holds the re-runs that tasks of one
        state have in common.

        Example:
            wb.list_methods()[0].explain(task, seed=1).cost
        """
        question, task = (task, task.task) if isinstance(task, Question) else (None, task)
        if not isinstance(task, Task):
            raise WorkbenchError(f"A method explains a Task, not a {type(task).__name__}.")
        seed = whole_number(seed, "The seed", 0, 2**63 - 1)
        arguments = self.resolve(parameters)
        claim, baseline = (question.claim, question.baseline) if question else (None, None)
        rotated = _rotated(task, question.rotation) if question and claim == "variable" else None
        seen, ledger = rotated.view() if rotated else task, Ledger(budget)
        subject = Subject(
            seen,
            self.access,
            seed=seed,
            ledger=ledger,
            threads=threads,
            progress=progress,
            shared=None if rotated else shared,
            claim=claim,
            baseline=baseline,
        )
        began, chance = time.perf_counter(), subject.rng.bit_generator
        untouched = chance.state
        subject.progress(0)
        with ledger.watching():
            result = self._checked(self._call(subject, arguments), len(seen.causes))
        subject.progress(1)
        if result.empty:
            subject.warn(subject.why_empty)
        compared = next(
            (each for each in (baseline, result.baselines) if each is not None), subject.baselines
        )
        result = replace(
            rotated.unrotated(result) if rotated else result,
            method=self.id,
            version=self.version,
            task=task,
            claim=claim or next(iter(self.claims), result.fitting_claim(getattr(result, "kind", ""))),
            baselines=None if rotated else compared,  # type: ignore[arg-type]
            parameters=self.resolve(parameters),
            seed=seed,
            drew=chance.state != untouched,
            cost=replace(ledger.cost, seconds=time.perf_counter() - began),
            warnings=(*[BYPASSED] * ledger.cost.bypassed, *result.warnings, *subject.warnings),
        )
        options = {"seed": seed, "budget": ledger.budget} | {
            name: result.parameters[name] for name in parameters
        }
        given = ", ".join(f"{name}={value!r}" for name, value in options.items())
        result.__dict__["command"] = f"wb.explain({self.id!r}, {'question' if question else 'task'}, {given})"
        return result

    def _call(self, subject: Subject, arguments: dict[str, Any]) -> Any:
        try:
            return self.function(subject, **arguments)
        except Cancelled:
            raise
        except NotApplicable as error:
            raise NotApplicable(f"The method {self.id} does not apply: {_after_colon(str(error))}") from error
        except WorkbenchError as error:
            raise WorkbenchError(f"The method {self.id} stopped: {_after_colon(str(error))}") from error
        except (Exception, SystemExit) as error:
            where = getattr(inspect.unwrap(self.function), "__code__", None)
            problem = describe_failure(error, where.co_filename if where else "")
            raise WorkbenchError(f"The method {self.id} raised {problem}.") from error

    def _checked(self, result: Any, causes: int) -> Explanation:
        """A bare array is taken as an attribution or a graph, by its shape."""
        try:
            values = as_numbers(result.values if isinstance(result, Explanation) else result, "It").copy()
        except WorkbenchError:
            raise WorkbenchError(
                f"The method {self.id} must return an Attribution, a Graph or an array of numbers, "
                f"not this {type(result).__name__}."
            ) from None
        if not isinstance(result, Attribution | Graph):
            square = values.ndim == 2 and len(values) == len(values.T)
            result = Graph(values) if square else Attribution(values)
            values = result.values
        shape = (causes,) * (2 if result.form == "graph" else 1)
        if values.shape != shape:
            raise WorkbenchError(f"The method {self.id} returned the shape {values.shape}, not {shape}.")
        if not np.isfinite(values).all():
            raise WorkbenchError(f"The method {self.id} returned NaN or infinite values.")
        if not isinstance(result.extras, Mapping) or not all(
            isinstance(extra, Extra) for extra in result.extras.values()
        ):
            raise WorkbenchError(f"The extras of the method {self.id} must map names to Extra objects.")
        return replace(result, values=values)


REGISTRY: dict[str, Method] = {}
_rotated = lru_cache(2)(Rotated)  # So that methods share what they learn from its recordings.
register_release(_rotated.cache_clear)


def method(
    id: str,
    *,
    access: Access | None = None,
    title: str = "",
    tradition: Tradition = "custom",
    paper: str = "",
    version: int = 1,
    claim: str | Sequence[str] = (),
) -> Callable[[MethodFunction], MethodFunction]:
    """Register a function of a `Subject` as a method.

    The function returns an `Attribution`, a `Graph`, a `CauseSet`, a `Circuit`, an `EdgeCircuit` or a
    `Subspace`, or a bare array of (causes,) or (causes, causes). Annotate it with `-> wb.Graph` to have it
    listed among the graph methods. Its keyword arguments, which need defaults, become its parameters, and its
    docstring becomes its description.

    Args:
        id: Its name, of letters, digits, "_" and "-".
        access: What it needs, such as `wb.Access.OBSERVE | wb.Access.INTERVENE`. It gets nothing else.
        title: Its name for people; by default the id, in words.
        tradition: "neuroscience", "attribution", "mechanistic", "control" or "custom".
        paper: Where it comes from.
        version: Raise it whenever the results change.
        claim: The question that it answers, such as "slope"; or several, its home claim first. By default
            it is the one that fits its result's form and kind.

    Example:
        @wb.method("setting", access=wb.Access.INTERVENE)
        def setting(subject, *, value: int = 0):
            return abs(subject.rerun(subject.alone(value)) - subject.y)
    """
    if callable(id):
        raise WorkbenchError(
            "A method needs an id and its access: @wb.method('mine', access=wb.Access.OBSERVE)."
        )
    if not isinstance(id, str) or not re.fullmatch(r"\w[\w-]*", id):
        raise WorkbenchError(f"A method's id is made of letters, digits, '_' and '-', unlike {id!r}.")
    if access is None:
        raise WorkbenchError(f"The method {id} must declare its access, as in access=wb.Access.INTERVENE.")
    if not isinstance(access, Access):
        raise WorkbenchError(f"The access of {id} must be one such as Access.INTERVENE, not {access!r}.")
    if tradition not in TRADITIONS:
        raise unknown_name("tradition", str(tradition), TRADITIONS)
    version = whole_number(version, f"The version of {id}", 1, 2**31 - 1)
    claims = tuple(dict.fromkeys(map(checked_claim, listed(claim))))

    def register(function: MethodFunction) -> MethodFunction:
        parameters = parameters_of(function)
        for name in {parameter.name for parameter in parameters}.intersection(_OPTIONS):
            raise WorkbenchError(f"The method {id} cannot have a parameter {name}: explain() uses that name.")
        # The same module may register an id again, as a notebook does whenever a cell is run.
        elsewhere = id in REGISTRY and REGISTRY[id].function.__module__ != function.__module__
        if elsewhere or id in (ORACLE, GRAPH_ORACLE):
            raise WorkbenchError(f"The method id {id!r} is already taken.")
        shown = title or id.replace("_", " ").capitalize()
        REGISTRY[id] = Method(id, shown, tradition, access, paper, version, parameters, function, claims)
        return function

    return register


def describe_failure(error: BaseException, file: str) -> str:
    """An error in one line, with the last place in a user's file that it passed through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    text = " ".join(str(error).split()).rstrip(".?")
    place = f" in line {lines[-1]} of {Path(file).name}" if lines else ""
    return f"{type(error).__name__}{place}: {text}".removesuffix(": ")


def error_in_words(error: BaseException) -> str:
    return str(error) if isinstance(error, WorkbenchError) else f"{describe_failure(error, '')}."


def _after_colon(sentence: str) -> str:
    return re.sub(r"^[A-Z](?=[a-z ])", lambda first: first[0].lower(), sentence)
