"""Every panel of the window. A new one is added to `PANELS`, and given a place in `WORKSPACES`."""

from workbench.app.explainer.ask import AskPanel
from workbench.app.explainer.comparison import ComparisonPanel
from workbench.app.explainer.evidence import EvidencePanel
from workbench.app.explainer.methods import MethodsPanel
from workbench.app.panels.breakpoints import BreakpointsPanel
from workbench.app.panels.chips import CpuPanel, RiotPanel, TiaPanel
from workbench.app.panels.compare import ComparePanel
from workbench.app.panels.disassembly import DisassemblyPanel
from workbench.app.panels.events import EventsPanel
from workbench.app.panels.leaderboard import LeaderboardPanel
from workbench.app.panels.panel import Panel
from workbench.app.panels.plots import PlotsPanel
from workbench.app.panels.ram import RamPanel
from workbench.app.panels.screen import ScreenPanel
from workbench.app.panels.search import SearchPanel
from workbench.app.panels.units import UnitsPanel
from workbench.app.panels.writes import WritesPanel
from workbench.app.tracing.graphs import GraphsPanel
from workbench.app.tracing.twin import TwinPanel
from workbench.app.tracing.why import WhyPanel

PANELS: list[type[Panel]] = [
    ScreenPanel,
    RamPanel,
    SearchPanel,
    PlotsPanel,
    EventsPanel,
    ComparePanel,
    CpuPanel,
    TiaPanel,
    RiotPanel,
    DisassemblyPanel,
    BreakpointsPanel,
    WritesPanel,
    AskPanel,
    MethodsPanel,
    ComparisonPanel,
    EvidencePanel,
    LeaderboardPanel,
    GraphsPanel,
    WhyPanel,
    TwinPanel,
    UnitsPanel,
]
