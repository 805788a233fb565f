"""The registry: finding methods, whether built in, installed or loaded from a file, and running them."""

import ast
import importlib
import pkgutil
import re
import warnings
from collections.abc import Callable, Iterable
from functools import cache, wraps
from importlib.metadata import entry_points
from threading import RLock
from typing import Any

from core.study import method as registry
from core.study.claims import Question
from core.study.method import GRAPH_ORACLE, REGISTRY, TRADITIONS, Method, describe_failure
from core.study.results import Explanation, Form
from core.study.subject import Access
from core.study.task import SharedRuns, Task
from core.support.checks import briefly, check_progress, listed
from core.support.errors import WorkbenchError, unknown_name
from core.support.progress import Progress, part, quiet
from resources.inapplicable import INAPPLICABLE
from workbench.import_guard import HOME, our_methods

ENTRY_POINTS = "vcs_workbench.methods"
REGISTRY_LOCK = RLock()


def list_methods(*, vision: bool = False) -> list[Method]:
    """The built-in methods, those of installed packages and those of loaded plug-ins.

    Args:
        vision: Whether to list those too that need an agent's pixels, and so apply to no game.

    Returns:
        A `Method` for each, in order of tradition and then of id.

    Example:
        [method.id for method in wb.list_methods() if wb.Access.GRADIENT in method.access]
    """
    with REGISTRY_LOCK:
        _import_built_in()
        _import_installed()
        found = (each for each in REGISTRY.values() if vision or Access.VISION not in each.access)
        return sorted(found, key=lambda each: (TRADITIONS.index(each.tradition), each.id))


def find_method(id: str | Method) -> Method:
    if isinstance(id, Method):
        return id
    if not isinstance(id, str):
        raise WorkbenchError(f"A method is named by an id such as 'occlusion', not by {briefly(id)}.")
    known = {each.id: each for each in list_methods(vision=True)}
    if id in known:
        return known[id]
    if (parts := re.fullmatch(r"([^:]+):(\w+=.+)", id)) and parts[1] in known:
        raise WorkbenchError(
            f"{id!r} has settings, which only 'score' and wb.run_leaderboard take in this form. Here, name "
            f"the method {parts[1]}; wb.explain takes its settings as keywords."
        )
    for absent in INAPPLICABLE:
        if absent.id == id:
            raise WorkbenchError(f"{absent.title} cannot apply to this machine: it {absent.reason}.")
    raise unknown_name(
        "method", id, known, "'vcs-workbench methods' lists them, and --plugin loads a file of your own"
    )


def declared_form(id: str) -> Form:
    """Of a method that has given no result, only its annotation can tell."""
    return next(
        (each.form for each in list_methods() if each.id == id), "graph" if id == GRAPH_ORACLE else "map"
    )


def explain(method: str | Method, task: Task | Question, **options: Any) -> Explanation:
    """Run a method on a task.

    Args:
        method: An id such as "occlusion", or a `Method`.
        task: What to explain, or a `Question` that puts it as one claim's.
        **options: The method's own parameters, and any of these. `seed` (0) decides all of its chance.
            `budget` (15,000) is the most frames that it may emulate. `threads` is all cores by default.
            `progress` is called with the share done, and may raise `wb.Cancelled`.

    Returns:
        An `Attribution`, whose `values` are (causes,), or a `Graph`, whose `values` are (causes, causes)
        from source to target.

    Example:
        explanation = wb.explain("occlusion", task, seed=1, donors=2)
        task.causes[explanation.values.argmax()]
    """
    return find_method(method).explain(task, **options)


def explain_each(
    method: str | Method, tasks: Iterable[Task], *, progress: Progress = quiet, **options: Any
) -> list[Explanation]:
    """Like `explain` on each task in turn, but faster, since tasks of one state share their re-runs.

    Args:
        method: An id such as "occlusion", or a `Method`.
        tasks: What to explain.
        progress: Called with the share done of all the tasks.
        **options: As for `explain`. Each task has the whole budget, and is billed in full.

    Returns:
        An explanation for each task, in order.

    Example:
        x, y = wb.explain_each("occlusion", [task.replace(output=wb.RamByte(cell)) for cell in (49, 54)])
    """
    check_progress(progress)
    found, tasks = find_method(method), listed(tasks, most=10_000, what="tasks")
    if not all(isinstance(task, Task) for task in tasks):
        raise WorkbenchError("A method explains Tasks, and this list holds something else.")
    systems = {task.system for task in tasks}
    shared = {system: SharedRuns([task for task in tasks if task.system == system]) for system in systems}
    stages = [part(progress, index / len(tasks), (index + 1) / len(tasks)) for index in range(len(tasks))]
    return [
        found.explain(task, shared=shared[task.system], progress=stage, **options)
        for task, stage in zip(tasks, stages, strict=True)
    ]


@wraps(registry.method, assigned=["__doc__"])
def method(*arguments: Any, **options: Any) -> Callable[..., Any]:
    with REGISTRY_LOCK:
        _import_built_in()  # First, so that a clash of ids is laid at the newcomer's door.
    return registry.method(*arguments, **options)


@cache
def _import_built_in() -> None:
    with our_methods():
        for module in pkgutil.walk_packages([str(HOME / "methods")], "methods."):
            if "._" not in module.name:  # Those import heavy libraries, and wait until a method needs them.
                importlib.import_module(module.name)


@cache
def _import_installed() -> None:
    for point in entry_points(group=ENTRY_POINTS):
        try:
            point.load()
        except Exception as error:  # One broken package must not take the other methods with it.
            problem = describe_failure(error, "")
            warnings.warn(f"The methods of {point.value} could not be loaded: {problem}.", stacklevel=1)


def notation() -> str:
    """That of the methods' formulas. Read from the file, as a user's `methods.py` may hide the package."""
    docstring = ast.get_docstring(ast.parse((HOME / "methods" / "__init__.py").read_bytes()))
    return str(docstring).partition("Notation:\n")[2]
