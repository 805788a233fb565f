"""Finding methods and running them."""

import importlib
import pkgutil
from functools import cache
from typing import Any

import methods
from core.errors import unknown_name
from core.study.method import REGISTRY, Method
from core.study.results import Explanation
from core.study.task import Task


def list_methods() -> list[Method]:
    _import_built_in()
    return list(REGISTRY.values())


def find_method(id: str) -> Method:
    _import_built_in()
    if id not in REGISTRY:
        raise unknown_name("method", str(id), REGISTRY)
    return REGISTRY[id]


def explain(method: str, task: Task, **options: Any) -> Explanation:
    """Run a method. Options are `seed`, `budget`, `threads`, `progress` and the method's own parameters."""
    return find_method(method).explain(task, **options)


@cache
def _import_built_in() -> None:
    for module in pkgutil.walk_packages(methods.__path__, "methods."):
        importlib.import_module(module.name)
