"""One traced run, from its first shadows to its tape."""

import threading
from typing import NamedTuple

import numpy as np

from core.console import played_actions
from core.hardware.intrinsics import assign
from core.hardware.jit import entry
from core.hardware.machine import COLLISIONS, MACHINE, OBJECTS, PIXELS, STATE
from core.hardware.sites import set_site
from core.rerun.batch import Runs
from core.state import chip_view
from core.study.task import Task
from core.twin.kernel import shadow_frame
from core.twin.picture import EDGE
from core.twin.shadows import DEEPLIFT, PASS, RAM_SLOT, SLOTS
from core.twin.tape import Integers, Tape
from core.wiring import build_machine

_MOST_EDGES = 1 << 22  # A hundred for each pixel: both sides of every register that the TIA has.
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
    """Seed it, `play` each frame, and `finish`. A thread has room for one at a time."""

    def __init__(self, start: Start, values: Integers, view: View) -> None:
        if not hasattr(_scratch, "arrays"):
            _scratch.arrays = np.zeros(3, MACHINE), np.zeros(1, PASS), np.empty(_MOST_EDGES, EDGE)
        self._machines, passes, self._edges = _scratch.arrays
        self._start, self._view, self._pass = start, view, passes[0]
        _prepare(self._machines, start.machine, start.sites, values)
        if self._pass["patched"]:
            self._pass["rom"], self._pass["patched"] = 0, False
        self._pass["rule"], self._pass["nodes"], self._pass["shadows"] = start.rule, 1, 0
        self._pass["first_row"], self._pass["last_row"] = view.rows.start, view.rows.stop - 1
        self.ram, self.shadows = self._machines["ram"][0], self._pass["shadows"]
        self.rows: list[np.ndarray] = []
        self._frames_left = start.task.horizon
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

    def play(self, action: int, above: int, below: int, node: int) -> None:
        """One frame. A step of `node` would turn its action into `above` or `below`."""
        self._frames_left -= 1
        if not self._frames_left:
            self._machines["detail"][0] = self._view.detail
        played = self._start.played
        shadow_frame(*_scratch.arrays, played[action], played[above], played[below], int(node))
        self.rows.append(self._pass["tape"][: self._pass["rows"]].copy())

    def finish(self) -> Tape:
        rows, seeds, spans = map(np.concatenate, (self.rows, self._seeds, self._spans))
        steps = np.divide(2, spans, out=np.zeros(len(spans)), where=spans != 0)
        memory, edges = self.shadows[RAM_SLOT:SLOTS].copy(), self._edges[: self._pass["edges"]].copy()
        wraps = self._start.rule != DEEPLIFT
        tape = Tape(self._ending(), rows, int(self._pass["nodes"]), seeds, steps, memory, wraps, edges)
        if wraps:
            tape.bound()
        return tape

    def _ending(self) -> Runs:
        machine, task, detail = self._machines[:1], self._start.task, self._view.detail
        page, height = machine["tia"]["page"][0] & 1, task.state.buffers.shape[1]
        screens = machine["frames"][: int(detail >= PIXELS), page, :height].copy()
        objects = machine["objects"][: int(detail >= OBJECTS), :height].copy()
        end = chip_view(machine).copy().view(STATE)
        return Runs(task.rom, task.state, end, screens, objects, np.zeros(0, np.uint8))


@entry
def _prepare(machines: np.ndarray, origin: np.ndarray, sites: np.ndarray, values: np.ndarray) -> None:
    for index in range(len(machines)):
        assign(machines[index], origin[0])
        machines[index].detail = COLLISIONS
        for column in range(len(values)):
            set_site(machines[index], sites[column, 0], sites[column, 1], values[column])
