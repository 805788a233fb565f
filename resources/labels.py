"""Published names for RAM cells, keyed by the MD5 of the ROM.

They are the work of AtariARI (Anand et al., 2019) and OCAtari (Delfosse et al., 2023), as collected for
42 games by Maier, Bayer and Krauss (2026). Where OCAtari has several names for a cell, one is kept.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

SOURCES = ("AtariARI", "OCAtari")


def published_names(md5: str) -> list[tuple[int, str, str]]:
    """Cell, name and source, by cell and with AtariARI's first. Empty for a ROM that has none."""
    entry = _entries().get(md5, {})
    names = [(int(cell), name, source) for source in SOURCES for cell, name in entry.get(source, {}).items()]
    return sorted(names, key=lambda named: named[0])


def cell_names(md5: str) -> dict[int, str]:
    """One name to show for each cell that has any."""
    names: dict[int, str] = {}
    for cell, name, _ in published_names(md5):
        names.setdefault(cell, name)
    return names


def labelled_games() -> list[str]:
    """The ids of the games that have published names."""
    return [entry["game"] for entry in _entries().values()]


@cache
def _entries() -> dict[str, Any]:
    entries: dict[str, Any] = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    return entries
