"""One traced run, from its first shadows to its tape."""

import threading
from typing import NamedTuple

import numpy as np

from core.console import played_actions
from core.hardware.intrinsics import assign
from core.hardware.jit import entry
from core.hardware.machine import COLLISIONS, OBJECTS, PIXELS, STATE
from core.hardware.sites import set_site
from core.rerun.batch import Runs
from core.rerun.records import copy_records
from core.state import chip_view
from core.study.task import Task
from core.twin.kernel import shadow_frames
from core.twin.shadows import DEEPLIFT, PASS, RAM_SLOT, SLOTS
from core.twin.tape import Integers, Tape
from core.wiring import build_machine

_scratch = threading.local()


class View(NamedTuple):
    """How much of the last frame needs its edges."""

    detail: int = COLLISIONS
    rows: range = range(0)


class Start:
    """What all traced runs of a task under one rule have in common."""

    def __init__(self, task: Task, rule: int) -> None:
        self.task, self.rule = task, rule
        self.played = np.array(played_actions(task.rom))
        self.sites = np.array([cause.site for cause in task.causes])
        self.machine = build_machine(task.rom, task.state.tv_format)
        task.state.load_into(self.machine)


class TracedRun:
    """Seed it, `play` its frames, and `finish`. A thread has room for one at a time."""

    def __init__(self, start: Start, values: Integers, view: View) -> None:
        if not hasattr(_scratch, "passes"):
            _scratch.passes = np.zeros(1, PASS)
        self._passes = _scratch.passes
        self._start, self._view, self._pass = start, view, self._passes[0]
        _prepare(self._passes, start.machine, start.sites, np.array(values))
        if self._pass["patched"]:
            self._pass["rom"], self._pass["patched"] = 0, False
        self._pass["rule"], self._pass["nodes"], self._pass["shadows"] = start.rule, 1, 0
        self._pass["first_row"], self._pass["last_row"] = view.rows.start, view.rows.stop - 1
        self._pass["frames_left"], self._pass["detail"] = start.task.horizon, view.detail
        self.ram, self.shadows = self._pass["machine"]["ram"], self._pass["shadows"]
        self.rows: list[np.ndarray] = []
        self._seeds: list[Integers] = []
        self._spans: list[Integers] = []

    def seed(self, spans: Integers) -> Integers:
        """A new node for each of some numbers, whose two sides lie this far apart."""
        nodes = np.where(spans, self._pass["nodes"] + np.arange(len(spans)), 0)
        self._pass["nodes"] += len(spans)
        self._seeds.append(nodes)
        self._spans.append(spans)
        return nodes

    def shadow_rom(self, offsets: Integers, shadows: Integers) -> None:
        self._pass["patched"], self._pass["rom"][offsets] = len(offsets) > 0, shadows

    def play(self, actions: Integers, above: Integers, below: Integers, nodes: Integers) -> None:
        """A frame for each action. A step of its node would turn it into the one above or below."""
        played = self._start.played
        inputs = np.column_stack([played[actions], played[above], played[below], nodes])
        while len(inputs):
            inputs = inputs[shadow_frames(self._passes, inputs) :]
            self.rows.append(self._pass["tape"][: self._pass["rows"]].copy())

    def finish(self) -> Tape:
        rows, seeds, spans = map(np.concatenate, (self.rows, self._seeds, self._spans))
        steps = np.divide(2, spans, out=np.zeros(len(spans)), where=spans != 0)
        memory = self.shadows[RAM_SLOT:SLOTS].copy()
        edges = copy_records(self._pass["edges"][: self._pass["edge_count"]])
        wraps = self._start.rule != DEEPLIFT
        tape = Tape(self._ending(), rows, int(self._pass["nodes"]), seeds, steps, memory, wraps, edges)
        if wraps:
            tape.bound()
        return tape

    def _ending(self) -> Runs:
        machine, task, detail = self._passes["machine"], self._start.task, self._view.detail
        page, height = machine["tia"]["page"][0] & 1, task.state.buffers.shape[1]
        screens = machine["frames"][: int(detail >= PIXELS), page, :height].copy()
        objects = machine["objects"][: int(detail >= OBJECTS), :height].copy()
        end = chip_view(machine).copy().view(STATE)
        return Runs(task.rom, task.state, end, screens, objects, np.zeros(0, np.uint8))


@entry
def _prepare(passes: np.ndarray, origin: np.ndarray, sites: np.ndarray, values: np.ndarray) -> None:
    t = passes[0]
    assign(t.machine, origin[0])
    t.machine.detail = COLLISIONS
    for column in range(len(values)):
        set_site(t.machine, sites[column, 0], sites[column, 1], values[column])
    assign(t.spare, t.machine)
    assign(t.untaken, t.machine)
