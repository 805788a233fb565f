"""A protocol: which tasks are set, what counts as their truth, and how explanations are marked."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import resources
from core.checks import whole_number
from core.errors import WorkbenchError, unknown_name
from core.files import PathLike, file_error
from core.study.causes import MAX_HORIZON

REGIMES = ("position", "content", "ram")
_FOLDER = Path(resources.__file__).with_name("protocols")
_RANGES = {
    "seed": (0, 2**32 - 1),
    "states": (1, 1000),
    "horizon": (1, MAX_HORIZON),
    "budget": (1, 10**9),
    "swaps": (2, 100_000),
    "swap_size": (1, 128),
}


@dataclass(frozen=True)
class Protocol:
    """The settings of a protocol file. `resources/protocols/standard.toml` explains each."""

    name: str
    seed: int
    states: int
    horizon: int
    outputs: tuple[str, ...]
    budget: int
    values: str
    swaps: int
    swap_size: int
    mass: float
    parameters: Mapping[str, Mapping[str, Any]]

    def __post_init__(self) -> None:
        for setting, (low, high) in _RANGES.items():
            whole_number(getattr(self, setting), f"The protocol's {setting!r}", low, high)
        if not isinstance(self.name, str) or not self.name:
            raise WorkbenchError(f"The protocol's 'name' must be some text, not {self.name!r}.")
        if not isinstance(self.outputs, list | tuple) or not self.outputs:
            raise WorkbenchError(f"The protocol's 'outputs' must list some of {', '.join(REGIMES)}.")
        for output in self.outputs:
            _choose("kind of output", output, REGIMES)
        object.__setattr__(self, "outputs", tuple(dict.fromkeys(self.outputs)))
        _choose("choice of values", self.values, ("seen", "all"))
        if not isinstance(self.mass, int | float) or not 0 < self.mass <= 1:
            raise WorkbenchError(f"The protocol's 'mass' must be above 0 and at most 1, not {self.mass!r}.")
        tables = self.parameters
        if not isinstance(tables, Mapping) or not all(isinstance(each, Mapping) for each in tables.values()):
            raise WorkbenchError("The protocol's 'parameters' must hold one table for each method.")


def load_protocol(source: Protocol | PathLike = "standard") -> Protocol:
    """A shipped protocol by name, or a TOML file, in which what is left out is as in "standard"."""
    if isinstance(source, Protocol):
        return source
    shipped = {path.stem: path for path in _FOLDER.glob("*.toml")}
    path = shipped.get(os.fspath(source).lower(), Path(source))
    if not path.suffix and not path.exists():
        raise unknown_name("protocol", os.fspath(source), shipped)
    settings: dict[str, Any] = _read(shipped["standard"]) | {"name": path.stem} | _read(path)
    known = [field.name for field in fields(Protocol)]
    for setting in settings:
        _choose("protocol setting", setting, known)
    return Protocol(**settings)


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise file_error("read", path, error) from error
    except ValueError as error:
        raise WorkbenchError(f"{path.name!r} is not a TOML file in UTF-8: {error}.") from error


def _choose(kind: str, name: Any, known: tuple[str, ...] | list[str]) -> None:
    if name not in known:
        raise unknown_name(kind, str(name), known)
