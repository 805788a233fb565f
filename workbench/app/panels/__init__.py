"""Every panel of the window. A new one is added to `PANELS`, and given a place in `WORKSPACES`."""

from importlib import import_module
from typing import NamedTuple

from workbench.app.context import Context
from workbench.app.panels.panel import Panel


class Kind(NamedTuple):
    """A panel is imported and built when it is first shown, so that the window opens sooner."""

    title: str
    home: str
    """Its class, within `workbench.app`."""
    binds_actions: bool = False
    """If so, it is built at once, for the sake of the menus and the keys."""

    def build(self, context: Context) -> Panel:
        module, _, name = f"workbench.app.{self.home}".rpartition(".")
        return getattr(import_module(module), name)(context)


PANELS = {
    "screen": Kind("Screen", "panels.screen.ScreenPanel", binds_actions=True),
    "ram": Kind("RAM", "panels.ram.RamPanel", binds_actions=True),
    "search": Kind("Search", "panels.search.SearchPanel", binds_actions=True),
    "plots": Kind("Plots", "panels.plots.PlotsPanel"),
    "events": Kind("Events", "panels.events.EventsPanel"),
    "compare": Kind("Compare", "panels.compare.ComparePanel"),
    "cpu": Kind("CPU", "panels.chips.CpuPanel"),
    "tia": Kind("TIA", "panels.chips.TiaPanel"),
    "riot": Kind("RIOT", "panels.chips.RiotPanel"),
    "disassembly": Kind("Disassembly", "panels.disassembly.DisassemblyPanel", binds_actions=True),
    "breakpoints": Kind("Breakpoints", "panels.breakpoints.BreakpointsPanel"),
    "writes": Kind("Write log", "panels.writes.WritesPanel", binds_actions=True),
    "ask": Kind("Ask", "explainer.ask.AskPanel", binds_actions=True),
    "methods": Kind("Methods", "explainer.methods.MethodsPanel", binds_actions=True),
    "comparison": Kind("Methods beside the truth", "explainer.comparison.ComparisonPanel"),
    "evidence": Kind("Evidence", "explainer.evidence.EvidencePanel"),
    "leaderboard": Kind("Leaderboard", "panels.leaderboard.LeaderboardPanel"),
    "graphs": Kind("Graphs", "tracing.graphs.GraphsPanel"),
    "why": Kind("Why this pixel", "tracing.why.WhyPanel"),
    "twin": Kind("Twin", "tracing.twin.TwinPanel"),
    "units": Kind("Units", "panels.units.UnitsPanel"),
}
