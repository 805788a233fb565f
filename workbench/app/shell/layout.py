"""Every panel of the window, where each workspace puts it, and which job each workspace serves.

A new panel is entered in `PANELS` and `WORKSPACES`, and a new workspace in `JOBS` too.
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
    gives_way: bool = False
    """If so, it is slow to import and only adds to another panel, whose work goes first for a little."""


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
    "evidence": PanelEntry("Evidence", "explainer.evidence.EvidencePanel", gives_way=True),
    "event": PanelEntry("Why it happened", "explainer.event.EventPanel"),
    "leaderboard": PanelEntry("Leaderboard", "scoring.leaderboard.LeaderboardPanel"),
    "graphs": PanelEntry("Graphs", "tracing.graphs.GraphsPanel"),
    "why": PanelEntry("Why this pixel", "tracing.why.WhyPanel"),
    "twin": PanelEntry("Twin", "tracing.twin.TwinPanel"),
    "die": PanelEntry("Die", "chip.die.DiePanel"),
    "chip_maps": PanelEntry("Map beside the truth", "chip.maps.ChipMapsPanel"),
    "waveforms": PanelEntry("Waveforms", "chip.nodes.WaveformsPanel"),
    "nodes": PanelEntry("Nodes", "chip.nodes.NodesPanel"),
    "execution": PanelEntry("Instruction on the die", "chip.nodes.ExecutionPanel"),
    "lesions": PanelEntry("Lesions", "chip.lesions.LesionsPanel"),
    "saliency": PanelEntry("Saliency beside the truth", "agent.saliency.SaliencyPanel"),
    "units": PanelEntry("Units", "scoring.units.UnitsPanel"),
}


class Column(NamedTuple):
    width: int
    stacks: dict[str, int]
    """From top to bottom: the ids of panels that are tabs of one place, and its height in per cent."""


_CODE = "disassembly source breakpoints"
WORKSPACES = {
    "Play": (
        Column(52, {"screen": 68, "plots events sound": 32}),
        Column(48, {"ram": 60, "search prompt": 40}),
    ),
    "Debug": (
        Column(32, {"screen": 60, "plots prompt": 40}),
        Column(37, {"ram tia": 60, "references writes": 40}),
        Column(31, {"cpu riot stack": 22, _CODE: 78}),
    ),
    "ROM": (
        Column(32, {"screen": 52, "pixel": 48}),
        Column(38, {"rom ram": 68, "references prompt": 32}),
        Column(30, {_CODE: 100}),
    ),
    "Timing": (
        Column(36, {"screen": 68, "plots prompt": 32}),
        Column(35, {"timing writes": 52, "tia ram": 48}),
        Column(29, {"cpu riot stack": 22, _CODE: 78}),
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
    "Chip": (
        Column(48, {"die chip_maps": 100}),
        Column(29, {"lesions nodes": 65, "waveforms": 35}),
        Column(23, {"disassembly": 55, "execution": 45}),
    ),
    "Agent": (
        Column(30, {"screen": 52, "plots ram": 48}),
        Column(70, {"saliency": 100}),
    ),
    "Score": (Column(100, {"leaderboard": 100}),),
    "Units": (Column(100, {"units": 100}),),
}

JOBS = {
    "Debug": {
        "Play": "Play: the game, its RAM and a search of it",
        "Debug": "Code: step through instructions, and break",
        "ROM": "ROM: annotate and patch the cartridge, and redraw its sprites",
        "Timing": "Timing: cycles, the beam and the TIA",
        "Compare": "Compare: this branch beside another",
    },
    "Explain": {
        "Explain": "Methods: explanation methods beside the truth",
        "Events": "Events: why a life or a point was lost",
        "Graph": "Graph: which cell drives which",
        "Trace": "Trace: where a pixel came from, and its gradient",
        "Chip": "Chip: the 6502's transistors, lit and lesioned",
        "Agent": "Agent: what a network that plays looks at, and what it really uses",
    },
    "Score": {
        "Score": "Leaderboard: the methods, ranked over many games",
        "Units": "Units: the methods on tiny cartridges with known answers",
    },
}
"""Each job's workspaces by name, with the title on show and, after a colon, what it is for."""

_BESIDE_SCREEN = ("screen", "cpu", "riot", "stack")


def job_of(workspace: str) -> str:
    return next((job for job, names in JOBS.items() if workspace in names), "Debug")


def stacks_of(columns: tuple[Column, ...]) -> list[list[str]]:
    return [ids.split() for column in columns for ids in column.stacks]


def home_of(panel: str) -> str:
    """The first workspace that holds a panel."""
    names = (name for job in JOBS.values() for name in job)
    return next((name for name in names if any(panel in ids for ids in stacks_of(WORKSPACES[name]))), "")


def folded(columns: tuple[Column, ...]) -> tuple[Column, ...]:
    """For a small screen: the picture on the left, and all else as tabs, with the largest panel first."""
    sizes = {ids: column.width * height for column in columns for ids, height in column.stacks.items()}
    ids = " ".join(sorted(sizes, key=lambda ids: -sizes[ids])).split()
    left, right = (id for id in _BESIDE_SCREEN if id in ids), (id for id in ids if id not in _BESIDE_SCREEN)
    return Column(28, {" ".join(left): 100}), Column(72, {" ".join(right): 100})
