"""The names that come with a game's RAM cells, keyed by the MD5 of the ROM.

`labels.json` has the published ones, of 42 games. They are the work of AtariARI (Anand et al., 2019), from
its own table, and of OCAtari (Delfosse et al., 2023), as collected by Maier, Bayer and Krauss (2026). Where
OCAtari has several names for a cell, one is kept.

`roles.json` has the roles that the workbench measured. `python -m benchmarks.cell_roles` writes it.
"""

import json
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

SOURCES = ("AtariARI", "OCAtari")
MEASURED = "measured by the workbench"
ROLES_FILE = Path(__file__).with_name("roles.json")

# What a script calls its variables when it has nothing to say about the game.
_EMPTY_WORDS = re.compile(
    r"[a-z]|xy|wh|loc|offset|index|value|temp|last|prev|obj|objects|list|slice|ram|info|conditions|rel.vant"
)


class KnownName(NamedTuple):
    cell: int
    name: str
    source: str
    note: str = ""
    """The evidence for a measured role."""


def published_names(md5: str) -> list[tuple[int, str, str]]:
    """Cell, name and source, by cell and with AtariARI's first. Empty for a ROM that has none."""
    entry = _entries().get(md5, {})
    names = [(int(cell), name, source) for source in SOURCES for cell, name in entry.get(source, {}).items()]
    return sorted(names, key=lambda named: named[0])


@lru_cache(1024)
def says_nothing(name: str) -> bool:
    """Whether a name has only single letters and a programmer's stock words, as "p1.value" has."""
    return all(map(_EMPTY_WORDS.fullmatch, re.findall(r"[a-z]+", name.lower())))


def known_names(md5: str) -> dict[int, KnownName]:
    """For each cell, a published name that says something, or else its role, or else any published name."""
    published = [KnownName(*named) for named in published_names(md5)]
    telling = [each for each in published if not says_nothing(each.name)]
    roles = _roles().get(md5, {}).get("cells", {})
    measured = [KnownName(int(cell), name, MEASURED, note) for cell, (name, note) in roles.items()]
    names: dict[int, KnownName] = {}
    for each in (*telling, *measured, *published):
        names.setdefault(each.cell, each)
    return dict(sorted(names.items()))


def cell_names(md5: str) -> dict[int, str]:
    """One name to show for each cell that has any."""
    return {cell: known.name for cell, known in known_names(md5).items()}


def labelled_games() -> list[str]:
    """The ids of the games that have published names."""
    return [entry["game"] for entry in _entries().values()]


@cache
def _entries() -> dict[str, Any]:
    entries: dict[str, Any] = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    return entries


@cache
def _roles() -> dict[str, Any]:
    roles: dict[str, Any] = json.loads(ROLES_FILE.read_bytes())
    return roles
