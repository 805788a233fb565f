"""Every panel of the window, and where each workspace puts it. A new panel is entered in both tables.

The panels' ids and the workspaces' names are stored in users' settings.
"""

from typing import NamedTuple


class PanelEntry(NamedTuple):
    """A panel is imported and built when it is first shown, so that the window opens sooner."""

    title: str
    home: str
    """Its class, within `workbench.app.panels`."""
    binds_actions: bool = False
    """If so, it is built at once, for the sake of the menus and the keys."""


PANELS = {
    "screen": PanelEntry("Screen", "debugger.screen.ScreenPanel", binds_actions=True),
    "ram": PanelEntry("RAM", "debugger.ram.RamPanel", binds_actions=True),
    "rom": PanelEntry("ROM", "debugger.rom.RomPanel", binds_actions=True),
    "pixel": PanelEntry("Why", "debugger.pixel.PixelPanel", binds_actions=True),
    "search": PanelEntry("Search", "debugger.search.SearchPanel", binds_actions=True),
    "plots": PanelEntry("Plots", "debugger.plots.PlotsPanel"),
    "events": PanelEntry("Events", "debugger.events.EventsPanel"),
    "compare": PanelEntry("Compare", "debugger.compare.ComparePanel"),
    "cpu": PanelEntry("CPU", "debugger.chips.CpuPanel"),
    "tia": PanelEntry("TIA", "debugger.chips.TiaPanel"),
    "sound": PanelEntry("Sound", "debugger.sound.SoundPanel"),
    "riot": PanelEntry("RIOT", "debugger.chips.RiotPanel"),
    "disassembly": PanelEntry("Disassembly", "debugger.disassembly.DisassemblyPanel", binds_actions=True),
    "source": PanelEntry("Source", "debugger.source.SourcePanel"),
    "stack": PanelEntry("Stack", "debugger.stack.StackPanel"),
    "timing": PanelEntry("Timing", "debugger.timing.TimingPanel"),
    "breakpoints": PanelEntry("Breakpoints", "debugger.breakpoints.BreakpointsPanel"),
    "references": PanelEntry("References", "debugger.references.ReferencesPanel", binds_actions=True),
    "writes": PanelEntry("Write log", "debugger.writes.WritesPanel", binds_actions=True),
    "prompt": PanelEntry("Prompt", "debugger.prompt.PromptPanel"),
    "ask": PanelEntry("Ask", "explainer.ask.AskPanel", binds_actions=True),
    "methods": PanelEntry("Methods", "explainer.methods.MethodsPanel", binds_actions=True),
    "comparison": PanelEntry("Methods beside the truth", "explainer.comparison.ComparisonPanel"),
    "evidence": PanelEntry("Evidence", "explainer.evidence.EvidencePanel"),
    "event": PanelEntry("Why it happened", "explainer.event.EventPanel"),
    "leaderboard": PanelEntry("Leaderboard", "scoring.leaderboard.LeaderboardPanel"),
    "graphs": PanelEntry("Graphs", "tracing.graphs.GraphsPanel"),
    "why": PanelEntry("Why this pixel", "tracing.why.WhyPanel"),
    "twin": PanelEntry("Twin", "tracing.twin.TwinPanel"),
    "units": PanelEntry("Units", "scoring.units.UnitsPanel"),
}


class Column(NamedTuple):
    width: int
    stacks: dict[str, int]
    """From top to bottom: the ids of panels that are tabs of one place, and its height in per cent."""


_CODE = "disassembly source breakpoints"
WORKSPACES = {
    "Debug": (
        Column(34, {"screen": 62, "plots events pixel prompt": 38}),
        Column(38, {"ram rom tia sound": 62, "search compare writes references timing": 38}),
        Column(28, {"cpu riot stack": 22, _CODE: 78}),
    ),
    "Compare": (
        Column(62, {"compare": 70, "plots events": 30}),
        Column(38, {"ram": 58, "screen": 42}),
    ),
    "Explain": (
        Column(21, {"ask": 22, "methods": 39, "evidence": 39}),
        Column(79, {"comparison": 100}),
    ),
    "Events": (
        Column(23, {"events": 62, "screen": 38}),
        Column(77, {"event": 100}),
    ),
    "Graph": (
        Column(73, {"graphs": 100}),
        Column(27, {"disassembly": 100}),
    ),
    "Trace": (
        Column(64, {"why": 55, "twin": 45}),
        Column(36, {"ram rom": 58, "disassembly": 42}),
    ),
    "Compact": (
        Column(28, {"screen cpu riot stack timing": 100}),
        Column(72, {f"ram rom pixel search plots compare events {_CODE} writes references tia sound": 100}),
    ),
    "Score": (Column(100, {"leaderboard": 100}),),
    "Units": (Column(100, {"units": 100}),),
}
