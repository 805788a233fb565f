"""VCS Workbench: explanations of Atari 2600 games, checked against the exact truth.

Everything public is here, as listed in `__init__.pyi`. A name is imported on first use, so nobody waits
for what they do not need.
"""

import ast
from importlib import import_module
from pathlib import Path
from typing import Any

from workbench import shadowing

__version__ = "0.1.0"

_STUB = ast.parse(Path(__file__).with_suffix(".pyi").read_bytes())
_HOMES = {
    each.name: line.module for line in _STUB.body if isinstance(line, ast.ImportFrom) for each in line.names
}
__all__ = sorted(_HOMES)

shadowing.look()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    if obstacle := shadowing.obstacle():
        raise ImportError(obstacle)
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
