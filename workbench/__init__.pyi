# The public names. Editors and type checkers read this list, and so does `__init__.py`.
# ruff: noqa: I001

from core.vcs.console.actions import Action as Action, Switches as Switches
from core.vcs.console.console import Console as Console
from core.vcs.console.controls import Controls as Controls
from core.vcs.debugger.annotation.program import ByteKind as ByteKind
from core.vcs.debugger.debugger import Debugger as Debugger
from core.vcs.events.happenings import GameEvent as GameEvent
from core.vcs.events.report import EventReport as EventReport
from core.support.errors import Cancelled as Cancelled, WorkbenchError as WorkbenchError
from core.vcs.rom.rom import Rom as Rom, bundled_games as bundled_games, load_rom as load_rom
from core.vcs.rom.ips import apply_ips as apply_ips, make_ips as make_ips
from core.vcs.rom.remembered import (
    remember_settings as remember_settings,
    remembered_settings as remembered_settings,
)
from core.vcs.rom.settings import RomSettings as RomSettings
from core.vcs.console.state import State as State
from core.vcs.study.causes import GameCause
from core.study.truth import Effects as Effects, Footprints as Footprints
from core.vcs.study.labels import (
    Label as Label,
    LabelCheck as LabelCheck,
    known_labels as known_labels,
    published_labels as published_labels,
)
from core.reporting.leaderboard import Leaderboard as Leaderboard, load_leaderboard as load_leaderboard
from core.study.claims import Question as Question
from core.study.forms import (
    CauseSet as CauseSet,
    Circuit as Circuit,
    EdgeCircuit as EdgeCircuit,
    Subspace as Subspace,
)
from core.study.method import Method as Method
from core.vcs.study.outputs import (
    ChangedPixels as ChangedPixels,
    Event as Event,
    GameScore as GameScore,
    Loudness as Loudness,
    ObjectX as ObjectX,
    ObjectY as ObjectY,
    GameOutput,
    Pitch as Pitch,
    Pixel as Pixel,
    RamByte as RamByte,
    Region as Region,
)
from core.vcs.study.own_outputs import output as output
from core.vcs.study.policies import policy as policy
from core.study.parameters import About as About, Parameter as Parameter
from core.study.protocol import Protocol as Protocol, load_protocol as load_protocol
from core.study.results import (
    Attribution as Attribution,
    Explanation as Explanation,
    Extra as Extra,
    Graph as Graph,
    Score as Score,
)
from core.study.study import Finding as Finding, MarkedAnswer as MarkedAnswer, Study as Study
from core.study.subject import Access as Access, Subject as Subject
from core.vcs.study.task import GameTask
from core.vcs.timeline.edits import Position as Position
from core.vcs.debugger.graphics import RomSprite as RomSprite
from core.vcs.trace.provenance import Provenance as Provenance, why_pixel as why_pixel
from core.vcs.twin.module import Twin as Twin
from core.vcs.trace.dataflow import DataFlowGraph as DataFlowGraph
from core.study.coalitions import Coalitions as Coalitions
from core.chip.coupled import ConsoleChip as ConsoleChip
from core.chip.demos import demo_netlist as demo_netlist
from core.chip.netlist import Netlist as Netlist
from core.chip.processor import Chip as Chip
from core.chip.simulator import Simulator as Simulator
from core.chip.system import chip_task as chip_task
from core.chip.trials import try_lesions as try_lesions
from core.chip.work import ChipMap as ChipMap, ChipWork as ChipWork, LesionTrial as LesionTrial
from workbench.chip_maps import map_chip as map_chip
from core.chip.visual6502 import load_netlist as load_netlist
from core.agent.agent import Agent as Agent, PlayStyle as PlayStyle
from core.agent.loading import load_agent as load_agent
from core.agent.known_answers import known_answer as known_answer
from core.agent.network import Network as Network
from core.agent.preprocessing import Preprocessing as Preprocessing
from core.agent.saving import save_agent as save_agent
from core.agent.sources import agent as agent, list_agents as list_agents
from core.vcs.console.memory import AgentMemory as AgentMemory
from core.agent.levels import agent_task as agent_task
from core.agent.moment import (
    AgentMoment as AgentMoment,
    agent_moment as agent_moment,
    last_moment as last_moment,
)
from oracle.agent.closed_loop import (
    ClosedLoopTruth as ClosedLoopTruth,
    closed_loop_truth as closed_loop_truth,
)
from oracle.agent.ram import RamTruth as RamTruth, ram_truth as ram_truth
from workbench.batch.agent.scoring import score_agent as score_agent
from oracle.agent.hunches import Hunch as Hunch, try_hunch as try_hunch
from oracle.agent.redraw import RedrawTruth as RedrawTruth, redraw_truth as redraw_truth
from workbench.agent_hunches import play_hunch as play_hunch
from workbench.agent_maps import SaliencyMap as SaliencyMap, saliency_map as saliency_map
from oracle.chip.lesions import lesion_table as lesion_table
from oracle.labels.discovery import discover_labels as discover_labels
from oracle.labels.pointing import find_object_cells as find_object_cells
from oracle.labels.tables import load_labels as load_labels, save_labels as save_labels
from oracle.labels.verification import check_labels as check_labels
from oracle.oracle import Oracle as Oracle
from oracle.units.catalogue import find_unit as find_unit
from sessions.file import load_session as load_session, save_session as save_session
from sessions.session import Session as Session
from workbench.batch.export.writing import save_leaderboard as save_leaderboard
from workbench.batch.pairs import compare_rows as compare_rows
from core.reporting.pairing import PairedRows as PairedRows
from workbench.batch.chip.battery import run_chip_battery as run_chip_battery
from workbench.batch.running import run_leaderboard as run_leaderboard
from workbench.batch.sources import rebuild_task as rebuild_task
from workbench.batch.units import run_units as run_units
from workbench.dataset import write_dataset as write_dataset
from workbench.figure.animation import save_animation as save_animation
from workbench.figure.side_by_side import (
    MethodComparison as MethodComparison,
    compare_methods as compare_methods,
)
from workbench.registry import (
    explain as explain,
    explain_each as explain_each,
    list_methods as list_methods,
    method as method,
)
from workbench.plugins.loading import load_plugin as load_plugin
from workbench.recording import record as record

Cause = GameCause
Output = GameOutput
Task = GameTask

__version__: str
