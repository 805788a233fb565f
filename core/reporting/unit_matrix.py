"""How each method did on each unit cartridge, as plain data: the contents of `units.json`."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import resources
from core.study.display import RankedResult
from core.support.checks import as_path
from core.support.errors import WorkbenchError
from core.support.files import PathLike, is_folder, write_atomically
from core.support.plain import MALFORMED, from_plain, read_json

UNITS_FILE, FORMAT = "units.json", 1
SHIPPED_UNITS = Path(resources.__file__).with_name(UNITS_FILE)
"""Every built-in method on every unit. `make units` writes it."""

Grade = Literal["pass", "near", "fail", "flat", "n/a", "error"]
GRADES: dict[Grade, str] = {
    "pass": "right",
    "near": "roughly right",
    "fail": "wrong",
    "flat": "a slope of 0, which is right and says nothing",
    "n/a": "a graph, on a unit that has none",
    "error": "the method stopped",
}
MARKS: dict[Grade, str] = {"pass": "+", "near": "~", "fail": "x", "flat": "0", "n/a": ".", "error": "!"}
METRICS = {
    "squared_error": "Squared error",
    "mask_error": "Mask error",
    "feature_error": "Feature error",
    "infidelity": "Infidelity",
    "max_sensitivity": "Max-sensitivity",
}


@dataclass(frozen=True)
class UnitFacts:
    """A unit and its right answers. Each list has an item for each input."""

    id: str
    lesson: str
    inputs: list[str]
    values: list[int]
    baseline: list[int]
    contributions: list[float]
    slopes: list[float]
    formula: str = ""
    """Of the output, in Python."""

    def describe_inputs(self) -> str:
        """Each input with its baseline and its explained value, such as "guard 1 → 0"."""
        inputs = zip(self.inputs, self.baseline, self.values, strict=True)
        return ", ".join(f"{name} {start} → {end}" for name, start, end in inputs)


@dataclass(frozen=True)
class UnitResult:
    """One method on one unit. A metric that does not apply is None."""

    unit: str
    method: str
    grade: Grade
    kind: str = ""
    """That of the attribution, or "graph"."""
    values: list[float] = field(default_factory=list)
    """Over the unit's inputs, in order. For a graph, each input's outgoing edges are summed."""
    expected: list[float] = field(default_factory=list)
    edges: list[list[float]] | None = None
    squared_error: float | None = None
    mask_error: float | None = None
    feature_error: float | None = None
    infidelity: float | None = None
    max_sensitivity: float | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    note: str = ""
    rescaled: bool = False
    """Whether the values were multiplied by the factor that fits best before they were judged."""

    @property
    def error(self) -> float | None:
        """The figure that a matrix shows."""
        return self.squared_error if self.feature_error is None else self.feature_error

    def describe(self) -> list[str]:
        """The result in a few lines."""
        figures = {title: getattr(self, name) for name, title in METRICS.items()}
        scale = " (only the proportions count)" if self.rescaled else ""
        lines = [
            f"{self.method} on {self.unit}: {GRADES[self.grade]}.",
            f"Gave ({self.kind}): {in_words(self.values)}" if self.values else "",
            f"Expected: {in_words(self.expected)}{scale}" if self.expected else "",
            ", ".join(f"{title} {in_words([each])}" for title, each in figures.items() if each is not None),
            self.note,
        ]
        return [line for line in lines if line]


@dataclass(frozen=True)
class UnitMatrix(RankedResult):
    """How each method did on each unit cartridge, from `run_units`.

    Args:
        units: Each one's lesson, inputs and right answers.
        methods: Their ids.
        results: One for each method on each unit, with its `grade`, its `values` and those `expected`.
        seed: Of the methods.
        command: The command line that makes it again.
        versions: Of the methods, by id.
        emulator_revision: Of the console that ran them.

    Example:
        matrix = wb.run_units(methods=["occlusion"], units=["boolean_or"])
        matrix.result("occlusion", matrix.units[0].id).grade
    """

    units: tuple[UnitFacts, ...]
    methods: tuple[str, ...]
    results: tuple[UnitResult, ...]
    seed: int = 0
    command: str = field(default="", compare=False)
    versions: Mapping[str, int] = field(default_factory=dict, repr=False, compare=False)
    emulator_revision: int = field(default=0, compare=False)

    def result(self, method: str, unit: str) -> UnitResult | None:
        """By their ids, as in `matrix.result("lime", "coalition")`; None if that pair was not run."""
        return self._by_cell.get((method, unit))

    def tally(self, method: str) -> str:
        """Such as "12/19": the units passed, of those on which the method was judged."""
        grades = [each.grade for each in self.results if each.method == method and each.grade != "n/a"]
        return f"{grades.count('pass')}/{len(grades)}" if grades else ""

    def save(self, path: PathLike) -> None:
        """Write it as JSON, which the Units panel loads: `matrix.save("units.json")`."""
        write_atomically(
            as_path(path), json.dumps({"format": FORMAT, **asdict(self)}, indent=1).encode() + b"\n"
        )

    @cached_property
    def _by_cell(self) -> dict[tuple[str, str], UnitResult]:
        return {(each.method, each.unit): each for each in self.results}


def load_units(path: PathLike) -> UnitMatrix:
    """Read a `units.json`, or the one in a folder."""
    file = as_path(path)
    file = file / UNITS_FILE if is_folder(file) else file
    try:
        matrix = from_plain(UnitMatrix, read_json(file, "a matrix of units", FORMAT))
        for unit in matrix.units:
            unit.describe_inputs()  # Its lists must be equally long.
    except MALFORMED:
        raise WorkbenchError(f"{file.name!r} is not a matrix written by vcs-workbench units.") from None
    return matrix


def in_words(numbers: list[float]) -> str:
    return ", ".join(f"{round(number, 3):z.4g}" for number in numbers)
