"""How a function becomes an explanation method."""

import inspect
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

import numpy as np

from core.checks import whole_number
from core.errors import WorkbenchError, unknown_name
from core.progress import Progress, quiet
from core.study.results import Explanation, Graph
from core.study.subject import DEFAULT_BUDGET, Access, Subject
from core.study.task import Task

Tradition = Literal["neuroscience", "attribution", "mechanistic", "control"]
MethodFunction = TypeVar("MethodFunction", bound=Callable[..., Explanation])


@dataclass(frozen=True)
class Method:
    """A registered method. Its parameters are the keyword arguments of its function."""

    id: str
    title: str
    tradition: Tradition
    access: Access
    paper: str
    version: int
    function: Callable[..., Explanation]

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]

    @property
    def defaults(self) -> dict[str, Any]:
        _subject, *parameters = inspect.signature(self.function).parameters.values()
        return {parameter.name: parameter.default for parameter in parameters}

    def explain(
        self,
        task: Task,
        *,
        seed: int = 0,
        budget: int = DEFAULT_BUDGET,
        threads: int | None = None,
        progress: Progress = quiet,
        **parameters: Any,
    ) -> Explanation:
        """Run the method, check what it returns, and add where it came from and what it cost."""
        for name in parameters.keys() - self.defaults.keys():
            raise unknown_name(f"parameter of {self.id}", name, self.defaults)
        seed = whole_number(seed, "The seed", 0, 2**63 - 1)
        subject = Subject(task, self.access, seed=seed, budget=budget, threads=threads, progress=progress)
        began = time.perf_counter()
        result = self.function(subject, **parameters)
        values = np.asarray(result.values, float)
        shape = (len(task.causes),) * (2 if isinstance(result, Graph) else 1)
        if values.shape != shape or not np.isfinite(values).all():
            raise WorkbenchError(f"The method {self.id} must return finite values of shape {shape}.")
        return replace(
            result,
            values=values,
            method=self.id,
            version=self.version,
            task=task,
            parameters=self.defaults | parameters,
            seed=seed,
            cost=replace(subject.cost, seconds=time.perf_counter() - began),
            warnings=tuple(subject.warnings),
        )


REGISTRY: dict[str, Method] = {}


def method(
    id: str, *, title: str, tradition: Tradition, access: Access, paper: str = "", version: int = 1
) -> Callable[[MethodFunction], MethodFunction]:
    """Register a function of a `Subject` as a method. Raise `version` whenever its results change."""

    def register(function: MethodFunction) -> MethodFunction:
        REGISTRY[id] = Method(id, title, tradition, access, paper, version, function)
        return function

    return register
