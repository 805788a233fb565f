"""VCS Workbench: explanations of Atari 2600 games, checked against the exact truth.

Everything public is here. A name is imported on first use, so nobody waits for what they do not need.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "core.actions": ("Action", "Switches"),
    "core.console": ("Console",),
    "core.debugger.debugger": ("Debugger",),
    "core.errors": ("Cancelled", "WorkbenchError"),
    "core.rom": ("bundled_games", "load_rom"),
    "core.state": ("State",),
    "core.study.causes": ("Cause",),
    "core.study.effects": ("Effects", "Footprints"),
    "core.study.method": ("Method",),
    "core.study.parameters": ("About", "Parameter"),
    "core.study.outputs": (
        "ChangedPixels",
        "Event",
        "GameScore",
        "ObjectX",
        "ObjectY",
        "Pixel",
        "RamByte",
        "Region",
    ),
    "core.study.results": ("Attribution", "Extra", "Graph", "Score"),
    "core.study.subject": ("Access", "Subject"),
    "core.study.task": ("Task",),
    "core.twin.module": ("Twin",),
    "core.timeline.edits": ("Position",),
    "core.study.labels": ("Label", "LabelCheck", "published_labels"),
    "core.trace.provenance": ("Provenance", "why_pixel"),
    "oracle.dataflow": ("DataFlowGraph",),
    "oracle.labels.discovery": ("discover_labels",),
    "oracle.labels.pointing": ("find_object_cells",),
    "oracle.labels.tables": ("load_labels", "save_labels"),
    "oracle.labels.verification": ("check_labels",),
    "oracle.oracle": ("Oracle",),
    "core.study.protocol": ("Protocol", "load_protocol"),
    "core.study.study": ("Finding", "Study"),
    "sessions.file": ("load_session", "save_session"),
    "sessions.session": ("Session",),
    "core.study.leaderboard": ("Leaderboard", "load_leaderboard"),
    "workbench.batch.running": ("run_leaderboard",),
    "workbench.batch.sources": ("rebuild_task",),
    "workbench.batch.units": ("run_units",),
    "oracle.units.catalogue": ("find_unit",),
    "workbench.recording": ("record",),
    "workbench.explaining": ("explain", "explain_each", "list_methods", "method"),
    "workbench.plugins": ("load_plugin",),
}
_HOME_OF = {name: module for module, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(import_module(_HOME_OF[name]), name)


def __dir__() -> list[str]:
    return __all__
