# The public names. Editors and type checkers read this list, and so does `__init__.py`.
# ruff: noqa: I001

from core.actions import Action as Action, Switches as Switches
from core.console import Console as Console
from core.debugger.debugger import Debugger as Debugger
from core.errors import Cancelled as Cancelled, WorkbenchError as WorkbenchError
from core.rom import Rom as Rom, bundled_games as bundled_games, load_rom as load_rom
from core.state import State as State
from core.study.causes import Cause as Cause
from core.study.effects import Effects as Effects, Footprints as Footprints
from core.study.labels import Label as Label, LabelCheck as LabelCheck, published_labels as published_labels
from core.study.leaderboard import Leaderboard as Leaderboard, load_leaderboard as load_leaderboard
from core.study.method import Method as Method
from core.study.outputs import (
    ChangedPixels as ChangedPixels,
    Event as Event,
    GameScore as GameScore,
    ObjectX as ObjectX,
    ObjectY as ObjectY,
    Output as Output,
    Pixel as Pixel,
    RamByte as RamByte,
    Region as Region,
)
from core.study.parameters import About as About, Parameter as Parameter
from core.study.protocol import Protocol as Protocol, load_protocol as load_protocol
from core.study.results import (
    Attribution as Attribution,
    Explanation as Explanation,
    Extra as Extra,
    Graph as Graph,
    Score as Score,
)
from core.study.study import Finding as Finding, Study as Study
from core.study.subject import Access as Access, Subject as Subject
from core.study.task import Task as Task
from core.timeline.edits import Position as Position
from core.trace.provenance import Provenance as Provenance, why_pixel as why_pixel
from core.twin.module import Twin as Twin
from oracle.dataflow import DataFlowGraph as DataFlowGraph
from oracle.labels.discovery import discover_labels as discover_labels
from oracle.labels.pointing import find_object_cells as find_object_cells
from oracle.labels.tables import load_labels as load_labels, save_labels as save_labels
from oracle.labels.verification import check_labels as check_labels
from oracle.oracle import Oracle as Oracle
from oracle.units.catalogue import find_unit as find_unit
from sessions.file import load_session as load_session, save_session as save_session
from sessions.session import Session as Session
from workbench.batch.running import run_leaderboard as run_leaderboard
from workbench.batch.sources import rebuild_task as rebuild_task
from workbench.batch.units import run_units as run_units
from workbench.explaining import (
    explain as explain,
    explain_each as explain_each,
    list_methods as list_methods,
    method as method,
)
from workbench.plugins import load_plugin as load_plugin
from workbench.recording import record as record

__version__: str
