"""What each version of the format stores, as data. Sessions and packs share the version.

A file holds the names in `formats.toml`, whatever the classes and the console's record call them.
A released version never changes, so:

- To rename a class, change its entry in `CLASSES`. To rename a field, add an entry to `RENAMED`.
- To store a new field, give it a default and add a version to `formats.toml`. Old files take the default,
  which for a chip is 0, unless an entry in `MIGRATIONS` works out a better value.

`tests/sessions/test_formats.py` fails for a field that the newest version does not store.
"""

import tomllib
from collections.abc import Callable, Mapping
from itertools import accumulate
from operator import or_
from pathlib import Path
from typing import Any

from core.chip.work import ChipMap, ChipWork, LesionTrial
from core.reporting.leaderboard import Origin, RecordProvenance, with_horizon
from core.study.coalitions import Coalitions
from core.study.forms import CauseSet, Circuit, EdgeCircuit, Subspace
from core.study.ledger import Cost
from core.study.problems import CircuitTruth, MapTruth, VariableTruth, WiringTruth
from core.study.protocol import Protocol
from core.study.results import Attribution, Explanation, Extra, Graph, Score
from core.study.study import Finding, MarkedAnswer
from core.study.truth import Effects, Footprints, Truth
from core.vcs.debugger.breakpoints.record import Breakpoint
from core.vcs.debugger.search import Look
from core.vcs.events.happenings import GameEvent
from core.vcs.events.report import Escape, EventReport
from core.vcs.study import outputs
from core.vcs.study.own_outputs import OwnOutput

_CHANGES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
FIELDS: dict[int, dict[str, list[str]]] = dict(enumerate(accumulate(_CHANGES.values(), or_), 1))
"""By version: the fields of each stored type."""
VERSION = max(FIELDS)
"""The one that is written."""
MEASURES_WITH_EFFECTS = ("published",)
"""Under these measures, and no others, the truth of a map is stored with its `effects`."""

MIGRATIONS: dict[tuple[int, str], Callable[[dict[str, Any]], dict[str, Any]]] = {(1, "Origin"): with_horizon}
"""By version and stored type: what turns its fields into those that came after that version."""
RENAMED: dict[tuple[str, str], str] = {}
"""By stored type and field: the name in the code, where that is another."""
OUTPUT_CLASSES: dict[str, type] = {
    "RamByte": outputs.RamByte,
    "GameScore": outputs.GameScore,
    "Pixel": outputs.Pixel,
    "Region": outputs.Region,
    "ChangedPixels": outputs.ChangedPixels,
    "ObjectX": outputs.ObjectX,
    "ObjectY": outputs.ObjectY,
    "Event": outputs.Event,
    "Loudness": outputs.Loudness,
    "Pitch": outputs.Pitch,
}
CLASSES: dict[str, type] = OUTPUT_CLASSES | {
    "OwnOutput": OwnOutput,
    "Finding": Finding,
    "MarkedAnswer": MarkedAnswer,
    "Explanation": Explanation,
    "Attribution": Attribution,
    "Graph": Graph,
    "CauseSet": CauseSet,
    "Circuit": Circuit,
    "EdgeCircuit": EdgeCircuit,
    "Subspace": Subspace,
    "Cost": Cost,
    "Extra": Extra,
    "Score": Score,
    "Truth": Truth,
    "MapTruth": MapTruth,
    "Coalitions": Coalitions,
    "CircuitTruth": CircuitTruth,
    "VariableTruth": VariableTruth,
    "WiringTruth": WiringTruth,
    "Protocol": Protocol,
    "Effects": Effects,
    "Footprints": Footprints,
    "Origin": Origin,
    "Provenance": RecordProvenance,
    "Breakpoint": Breakpoint,
    "Look": Look,
    "GameEvent": GameEvent,
    "Escape": Escape,
    "EventReport": EventReport,
    "ChipWork": ChipWork,
    "LesionTrial": LesionTrial,
    "ChipMap": ChipMap,
}
"""By stored type. Reading a file builds no other class."""


def stored_type(value: object) -> str:
    """An object of a subclass, such as a data-flow graph, is kept as the class of ours that it extends."""
    types = {kind: name for name, kind in CLASSES.items()}
    for kind in type(value).__mro__:
        if kind in types:
            return types[kind]
    raise TypeError(f"a {type(value).__name__} has no stored form")


def stored_names(kind: str, version: int = VERSION) -> list[str]:
    return FIELDS[version][kind]


def live_name(kind: str, name: str) -> str:
    return RENAMED.get((kind, name), name)


def stored_fields(value: object) -> dict[str, Any]:
    """An object's fields, under their stored names."""
    kind = stored_type(value)
    return {name: getattr(value, live_name(kind, name)) for name in stored_names(kind)}


def live_fields(kind: str, stored: Mapping[str, Any], version: int) -> dict[str, Any]:
    """The fields in a file of this version, migrated, and under their names in the code."""
    fields = dict(stored)
    for step in range(version, VERSION + 1):
        fields = MIGRATIONS.get((step, kind), dict)(fields)
    return {live_name(kind, name): value for name, value in fields.items()}
