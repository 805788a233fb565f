"""VCS Workbench: explanations of Atari 2600 games, checked against the exact truth.

Everything public is here, as listed in `__init__.pyi`. A name is imported on first use, so nobody waits
for what they do not need.
"""

import ast
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from workbench import import_guard

__version__ = "0.2.0"

_STUB = ast.parse(Path(__file__).with_suffix(".pyi").read_bytes())
_HOMES = {
    each.name: f"{line.module}:{each.name}"
    for line in _STUB.body
    if isinstance(line, ast.ImportFrom)
    for each in line.names
}
_HOMES |= {
    ast.unparse(line.targets[0]): _HOMES.pop(ast.unparse(line.value))
    for line in _STUB.body
    if isinstance(line, ast.Assign)
}
__all__ = sorted(_HOMES)

import_guard.look()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    if obstacle := import_guard.obstacle():
        raise ImportError(obstacle)
    return resolve_name(_HOMES[name])


def __dir__() -> list[str]:
    return __all__
