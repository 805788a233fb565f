"""A protocol: which tasks are set, what counts as their truth, and how explanations are scored."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from hashlib import sha256
from pathlib import Path
from typing import Any

import resources
from core.study.causes import MAX_HORIZON
from core.support.checks import as_path, listed, whole_number
from core.support.errors import WorkbenchError, unknown_name
from core.support.files import PathLike, read_text

DEFAULT_PROTOCOL = "standard"
REGIMES = ("position", "content", "ram")
SCORE = "score"
"""A further kind of output, which seeded tasks have on request."""
_FOLDER = Path(resources.__file__).with_name("protocols")
_TASK_LIMITS = {
    "seeded": (1000, MAX_HORIZON, (*REGIMES, SCORE)),
    "published": (1, 15, ("position", "content")),
    "families": (1000, MAX_HORIZON, REGIMES),
    "given": (1000, MAX_HORIZON, REGIMES),
}
"""For each rule that picks tasks: the most states, the longest horizon, and the regimes."""
_CHOICES = {
    "tasks": tuple(_TASK_LIMITS),
    "measures": ("standard", "published", "claims", "classes", "objects"),
    "families": ("access", "study"),
    "values": ("seen", "all"),
}
_RANGES = {
    "seed": (0, 2**32 - 1),
    "states": (1, 1000),
    "horizon": (1, MAX_HORIZON),
    "budget": (1, 10**9),
    "swaps": (2, 100_000),
    "swap_size": (1, 128),
    "seeds": (1, 100),
    "event_horizon": (2, 240),
}
_OF_CLAIMS = ("budgets", "table_budgets", "seeds", "event_horizon", "exact")
_OF_OWN_CODE = ("own_outputs", "policy", "code")
_OF_VARIATION = {"mode": 9999, "difficulty": 3}
_DIGEST_KEYS = (
    *("name", "seed", "states", "horizon", "outputs", "budget", "values", "swaps", "swap_size", "mass"),
    *("parameters", "tasks", "measures", "families", "beside", "naive"),
)
"""Frozen: every stored digest is a hash of these."""


@dataclass(frozen=True)
class Protocol:
    """The settings of a protocol file. `resources/protocols/standard.toml` explains each.

    Args:
        name: What scores and leaderboards call it.
        seed: Picks the states, the outputs and the swaps, and seeds the methods.
        states: For each game.
        horizon: Frames from the state to the output.
        outputs: Some of "position", "content" and "ram"; for seeded tasks also "score".
        budget: Re-run frames that a method may spend on a task.
        values: What the truth averages over: a cell's values "seen" in play, or "all".
        swaps: How many held-out swaps lie behind S.
        swap_size: Cells in each swap.
        mass: M compares the top cells that hold this share of the true effect.
        parameters: By method, such as `{"occlusion": {"donors": 8}}`.
        tasks: The rule that picks tasks, "seeded", "published" or "families".
        measures: The truth and F, S and M, "standard" or "published"; or a mark for each of the "claims".
        families: Whether methods are grouped by their "access", or as in the "study".
        beside: Secondary metrics that cost more runs: "curves", "all_values" and "dataflow".
        naive: The gradient methods that run a second time, with `rule="content"`.
        budgets: Under "claims", in runs.
        table_budgets: The same for questions about twelve causes.
        seeds: How often a method that draws on chance answers each question.
        event_horizon: Frames from the state to a lost life or a point.
        exact: The gradient methods that also answer with `rule="exact"`.
        own_outputs: The names of outputs from `wb.output`, which are asked about beside `outputs`.
        policy: The name of a policy from `wb.policy`, which plays in place of chance.
        code: A hash of the sources of those, which a run fills in.
        mode: The variation that games are played in: one number for all, or a table of them by game.
        difficulty: Likewise.

    Example:
        dataclasses.replace(wb.load_protocol("standard"), horizon=5, budget=5000)
    """

    name: str
    seed: int
    states: int = field(compare=False)  # More states change no truth and no score.
    horizon: int
    outputs: tuple[str, ...]
    budget: int
    values: str
    swaps: int
    swap_size: int
    mass: int | float  # A whole number stays one, since the digest tells 1 from 1.0.
    parameters: Mapping[str, Mapping[str, Any]]
    tasks: str = "seeded"
    measures: str = "standard"
    families: str = "access"
    beside: tuple[str, ...] = field(default=(), compare=False)
    naive: tuple[str, ...] = field(default=(), compare=False)
    budgets: tuple[int, ...] = (64, 256, 1024)
    table_budgets: tuple[int, ...] = (32, 128, 512)
    seeds: int = 3
    event_horizon: int = 60
    exact: tuple[str, ...] = field(default=(), compare=False)
    own_outputs: tuple[str, ...] = ()
    policy: str = ""
    code: str = ""
    mode: int | Mapping[str, int] | None = None
    difficulty: int | Mapping[str, int] | None = None

    @property
    def title(self) -> str:
        """Its name, with any code of the user's: "standard with the policy chase and the output gap"."""
        outputs = f"the output{'s' * (len(self.own_outputs) > 1)} {', '.join(self.own_outputs)}"
        own = [f"the policy {self.policy}"] * bool(self.policy) + [outputs] * bool(self.own_outputs)
        return f"{self.name} with {' and '.join(own)}" if own else self.name

    @property
    def by_claim(self) -> bool:
        """Whether it marks each answer on its claim, in place of F, S and M."""
        return self.measures == "claims"

    @property
    def digest(self) -> str:
        """Twelve hex digits, the same for two protocols only if their records may stand together.

        Any setting beyond the frozen keys counts only where it is not at its default, so adding one changes
        no digest.
        """
        given = asdict(self)
        changed = [each.name for each in fields(self) if each.compare and given[each.name] != each.default]
        settings = {key: given[key] for key in (*_DIGEST_KEYS, *changed)} | {"states": None, "naive": None}
        return sha256(json.dumps(settings, sort_keys=True, default=str).encode()).hexdigest()[:12]

    @property
    def settings(self) -> dict[str, Any]:
        """As a leaderboard states them: those of "claims" only under it, or where they are changed."""
        given = asdict(self)
        shown = [f.name for f in fields(self) if f.name in _DIGEST_KEYS or given[f.name] != f.default]
        always = [name for name in given if self.by_claim and name not in (*_OF_OWN_CODE, *_OF_VARIATION)]
        return {name: value for name, value in given.items() if name in (*shown, *always)}

    def variation_of(self, game: str) -> dict[str, int]:
        """The mode and difficulty that it sets for a game, as keywords: `protocol.variation_of("pong")`."""
        given = {setting: getattr(self, setting) for setting in _OF_VARIATION}
        numbers = {
            name: each.get(game) if isinstance(each, Mapping) else each for name, each in given.items()
        }
        return {name: number for name, number in numbers.items() if number is not None}

    def __post_init__(self) -> None:
        """Not with pydantic, since the window makes a protocol as it starts."""
        for setting, most in _OF_VARIATION.items():
            if (given := getattr(self, setting)) is not None:
                for number in given.values() if isinstance(given, Mapping) else [given]:
                    whole_number(number, f"The protocol's {setting!r}", 0, most)
        for setting, (low, high) in _RANGES.items():
            whole_number(getattr(self, setting), f"The protocol's {setting!r}", low, high)
        if not isinstance(self.name, str) or not self.name:
            raise WorkbenchError(f"The protocol's 'name' must be some text, not {self.name!r}.")
        for setting in ("policy", "code"):
            if not isinstance(text := getattr(self, setting), str):
                raise WorkbenchError(f"The protocol's {setting!r} must be some text, not {text!r}.")
        for setting in ("outputs", "own_outputs", "beside", "naive", "exact"):
            names = getattr(self, setting)
            if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
                raise WorkbenchError(f"The protocol's {setting!r} must be a list of names, not {names!r}.")
            object.__setattr__(self, setting, tuple(dict.fromkeys(names)))
        for setting in ("budgets", "table_budgets"):
            what, given = f"Each of the protocol's {setting!r}", listed(getattr(self, setting), most=100)
            if not (runs := {whole_number(each, what, 4, 10**6) for each in given}):
                raise WorkbenchError(f"The protocol's {setting!r} must list at least one number of runs.")
            object.__setattr__(self, setting, tuple(sorted(runs)))
        if not self.outputs and not self.own_outputs:
            raise WorkbenchError(f"The protocol's 'outputs' must list some of {', '.join(REGIMES)}.")
        for output in self.outputs:
            _choose("kind of output", output, (*REGIMES, SCORE))
        for measure in self.beside:
            _choose("secondary metric", measure, ("curves", "all_values", "dataflow"))
        for setting, choices in _CHOICES.items():
            _choose(f"choice of {setting}", getattr(self, setting), choices)
        if self.by_claim != (self.tasks == "families"):
            raise WorkbenchError('The measures "claims" and the tasks "families" go only with each other.')
        if self.tasks == "published" and (self.policy or self.own_outputs):
            raise WorkbenchError("The published tasks are fixed, and take no policy or output of your own.")
        states, horizon, regimes = _TASK_LIMITS[self.tasks]
        if self.states > states or self.horizon > horizon or not set(self.outputs) <= set(regimes):
            raise WorkbenchError(
                f"The {self.tasks} tasks have at most {states} state{'s' * (states > 1)}, at most {horizon} "
                f"frames, and the outputs {' and '.join(regimes)}."
            )
        if not isinstance(self.mass, int | float) or not 0 < self.mass <= 1:
            raise WorkbenchError(f"The protocol's 'mass' must be above 0 and at most 1, not {self.mass!r}.")
        tables = self.parameters
        if not isinstance(tables, Mapping) or not all(isinstance(each, Mapping) for each in tables.values()):
            raise WorkbenchError("The protocol's 'parameters' must hold one table for each method.")


def shipped_protocols() -> dict[str, Path]:
    """By name, the default first."""
    paths = sorted(_FOLDER.glob("*.toml"), key=lambda path: (path.stem != DEFAULT_PROTOCOL, path))
    return {path.stem: path for path in paths}


def load_protocol(source: Protocol | PathLike = DEFAULT_PROTOCOL) -> Protocol:
    """A shipped protocol by name, or a TOML file, in which what is left out is as in "standard".

    With `measures = "claims"`, it is as in "claims".

    Args:
        source: "claims", "standard", "published" or a path. A `Protocol` comes back as it is.

    Example:
        oracle.score(explanation, wb.load_protocol("published"))
    """
    if isinstance(source, Protocol):
        return source
    shipped = shipped_protocols()
    path = shipped.get(str(source).lower()) or as_path(source)
    if not path.suffix and not os.path.lexists(path):
        raise unknown_name("protocol", str(source), shipped)
    own, usual = _read(path), _read(shipped[DEFAULT_PROTOCOL])
    if own.get("measures") == "claims":
        usual |= _read(shipped["claims"])
    elif unused := [name for name in _OF_CLAIMS if name in own]:
        raise WorkbenchError(f'{path.name!r} sets {unused[0]!r}, which counts only with measures = "claims".')
    settings: dict[str, Any] = usual | {"name": path.stem} | own
    known = [each.name for each in fields(Protocol)]
    for setting in settings:
        _choose("protocol setting", setting, known)
    return Protocol(**settings)


def _read(path: Path) -> dict[str, Any]:
    try:
        settings = tomllib.loads(re.sub(r"\r\n?", "\n", read_text(path, "a protocol", 1)))
        json.dumps(settings)  # As leaderboards and sessions will.
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise WorkbenchError(f"{path.name!r} is not a TOML file: {error}.") from error
    except (TypeError, ValueError) as error:
        raise WorkbenchError(
            f"{path.name!r} has a date, a time or an endless number as a setting."
        ) from error
    return settings


def _choose(kind: str, name: Any, known: tuple[str, ...] | list[str]) -> None:
    if name not in known:
        raise unknown_name(kind, str(name), known)
