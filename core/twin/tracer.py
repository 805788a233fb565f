"""Traced runs of a task. Each seeds some shadows, plays the horizon, and returns its `Tape`."""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.console import played_actions
from core.errors import WorkbenchError
from core.hardware import registers as reg
from core.hardware import sites
from core.hardware.intrinsics import assign
from core.hardware.jit import entry
from core.hardware.machine import COLLISIONS, MACHINE, OBJECTS, PIXELS, RAM_SIZE, STATE
from core.rerun.batch import Runs
from core.state import chip_view
from core.study.causes import Cause
from core.study.task import Task
from core.twin import shadows
from core.twin.buttons import actions_of
from core.twin.kernel import shadow_frame
from core.twin.picture import EDGE
from core.twin.shadows import DEEPLIFT, PASS, RAM_SLOT, SLOTS, TAPE_ROWS, TIA_SLOT
from core.twin.tape import KNOBS, Tape, bound_weights
from core.wiring import build_machine

Integers = NDArray[np.int64]

_MOST_EDGES = 1 << 21  # Over 50 for each pixel, which is more than the TIA's registers can give.
_REGISTER_SLOTS = {
    (sites.CPU, sites.A): shadows.A,
    (sites.CPU, sites.X): shadows.X,
    (sites.CPU, sites.Y): shadows.Y,
    (sites.RIOT, sites.SWCHB): shadows.SWCHB,
}
_scratch = threading.local()


class View(NamedTuple):
    """How much of the last frame needs its edges."""

    detail: int = COLLISIONS
    rows: range = range(0)


class Tracer:
    """Traces runs from a task's state. Every method takes the causes' values and the actions of one run."""

    def __init__(self, task: Task, rule: int, baseline: Integers | None) -> None:
        self._task, self._rule, self._baseline = task, rule, baseline
        self._played = np.array(played_actions(task.rom))
        self._origin = build_machine(task.rom, task.state.tv_format)
        task.state.load_into(self._origin)
        self._sites = np.array([cause.site for cause in task.causes])
        self._highest = np.array([cause.size - 1 for cause in task.causes])
        self._slots = np.array([_slot(cause) for cause in task.causes])

    def causes(self, values: Integers, actions: Integers, view: View) -> Tape:
        """The seeds are the task's causes."""
        for column in np.flatnonzero((self._slots < 0) & (self._sites[:, 0] < sites.ROM))[:1]:
            raise WorkbenchError(f"The twin has no gradient for the cause {self._task.causes[column]}.")
        run, (kinds, indices) = _Run(self, values, actions), self._sites.T
        if self._baseline is None:
            up, down = _unit_steps(values, self._highest)
        else:
            up, down = np.zeros_like(values), self._baseline - values
        nodes = run.seed(up, down)
        for column in np.flatnonzero(kinds == sites.TIA):
            up[column], down[column] = run.tia_changes(
                indices[column], values[column], up[column], down[column]
            )
        seeds = _shadows(nodes, up, down)
        run.shadows[self._slots[self._slots >= 0]] = seeds[self._slots >= 0]
        if (in_rom := kinds == sites.ROM).any():
            run.passes["patched"], run.passes["rom"][0, indices[in_rom]] = True, seeds[in_rom]
        for column in np.flatnonzero(kinds == sites.INPUT):
            action = values[column]
            run.inputs[self._task.causes[column].frame, 1:] = (
                action + up[column],
                action + down[column],
                nodes[column],
            )
        return run.play(view)

    def button(self, values: Integers, buttons: Integers, button: int, view: View) -> Tape:
        """The seeds are one button in each frame. Buttons share a port, so each needs a run to itself."""
        run, pressed = _Run(self, values, actions_of(buttons)), buttons[:, button]
        for column, state in ((1, 1), (2, 0)):
            run.inputs[:, column] = actions_of(
                np.where(np.arange(buttons.shape[1]) == button, state, buttons)
            )
        run.inputs[:, 3] = run.seed(1 - pressed, -pressed)
        return run.play(view)

    def ram_by_frame(self, values: Integers, actions: Integers, view: View) -> Tape:
        """The seeds are the RAM cells before each frame."""
        return _Run(self, values, actions).play(view, reseed=True)


class _Run:
    """One traced run, from its seeding to its tape."""

    def __init__(self, tracer: Tracer, values: Integers, actions: Integers) -> None:
        self._tracer, self._task = tracer, tracer._task
        if not hasattr(_scratch, "passes"):
            _scratch.machines, _scratch.passes = np.zeros(3, MACHINE), np.zeros(1, PASS)
            _scratch.edges = np.empty(_MOST_EDGES, EDGE)
        self.machines, self.passes = _scratch.machines, _scratch.passes
        self.shadows = self.passes["shadows"][0]
        _prepare(self.machines, tracer._origin, tracer._sites, values)
        if self.passes["patched"][0]:
            self.passes["rom"], self.passes["patched"] = 0, False
        self.passes["rule"], self.passes["nodes"], self.passes["lags"], self.shadows[:] = (
            tracer._rule,
            1,
            0,
            0,
        )
        self.passes["knobs"][0, :2] = KNOBS["arm"], KNOBS["lag"]
        self.inputs = np.column_stack([actions, actions, actions, np.zeros_like(actions)])
        """For each frame: the action, the actions one step above and below it, and their node."""
        self._rows: list[np.ndarray] = []
        self._seeds: list[Integers] = []
        self._spans: list[Integers] = []

    def seed(self, up: Integers, down: Integers) -> Integers:
        """New nodes, whose steps move some numbers this far."""
        nodes = np.where(up != down, self.passes["nodes"][0] + np.arange(len(up)), 0)
        self.passes["nodes"] += len(up)
        self._seeds.append(nodes)
        self._spans.append(up - down)
        return nodes

    def tia_changes(self, register: int, value: int, up: int, down: int) -> tuple[int, int]:
        """What is left of two changes in a register that keeps only some bits."""
        if reg.POSP0 <= register <= reg.POSBL:
            return up, down
        kept = reg.KEPT_BITS.get(reg.ENABL if register == reg.OLDENABL else register, 0xFF)
        return (value + up & kept) - (value & kept), (value + down & kept) - (value & kept)

    def _reseed_ram(self) -> None:
        """Give every cell a node of its own, which its shadow so far feeds."""
        ram, old = self.machines["ram"][0].astype(np.int64), self.shadows[RAM_SLOT : RAM_SLOT + RAM_SIZE]
        up, down = _unit_steps(ram, 255)
        nodes, weights = self.seed(up, down), 2 * byte_slopes(old) / (up - down)
        self._rows.append(np.column_stack([nodes, old >> 32, weights, up - down])[weights != 0])
        old[:] = _shadows(nodes, up, down)

    def play(self, view: View, reseed: bool = False) -> Tape:
        passes, machines, edges = self.passes, self.machines, _scratch.edges
        tape, filled = passes["tape"][0], passes["rows"]
        self.inputs[:, :3] = self._tracer._played[self.inputs[:, :3]]
        for frame, inputs in enumerate(self.inputs.tolist(), 1):
            if reseed:
                self._reseed_ram()
            if frame == len(self.inputs):
                machines["detail"][0] = view.detail
                passes["first_row"], passes["last_row"] = view.rows.start, view.rows.stop - 1
            shadow_frame(machines, passes, edges, *inputs)
            self._rows.append(tape[: min(filled[0], TAPE_ROWS)].copy())
        rows, seeds, spans = map(np.concatenate, (self._rows, self._seeds, self._spans))
        nodes = int(passes["nodes"][0])
        if self._tracer._rule != DEEPLIFT:
            bound_weights(
                rows, np.bincount(seeds, minlength=nodes).astype(float), KNOBS["widest"], KNOBS["limit"]
            )
        steps = np.divide(2, spans, out=np.zeros(len(spans)), where=spans != 0)
        memory, found = self.shadows[RAM_SLOT:SLOTS].copy(), edges[: passes["edges"][0]].copy()
        return Tape(self._ending(view.detail), rows, nodes, seeds, steps, memory, found)

    def _ending(self, detail: int) -> Runs:
        machine, state = self.machines[:1], self._task.state
        height = state.buffers.shape[1]
        screens = machine["frames"][: detail >= PIXELS, machine["tia"]["page"][0] & 1, :height].copy()
        objects = machine["objects"][: detail >= OBJECTS, :height].copy()
        end = chip_view(machine).copy().view(STATE)
        return Runs(self._task.rom, state, end, screens, objects, np.zeros(0, np.uint8))


@entry
def _prepare(machines: np.ndarray, origin: np.ndarray, places: np.ndarray, values: np.ndarray) -> None:
    for index in range(len(machines)):
        assign(machines[index], origin[0])
        machines[index].detail = COLLISIONS
        for column in range(len(values)):
            sites.set_site(machines[index], places[column, 0], places[column, 1], values[column])


def _slot(cause: Cause) -> int:
    first = {"ram": RAM_SLOT, "tia": TIA_SLOT}.get(cause.kind)
    return _REGISTER_SLOTS.get(cause.site, -1) if first is None else first + cause.index


def _unit_steps(values: Integers, highest: Integers | int) -> tuple[Integers, Integers]:
    """One up and one down, but never out of range."""
    return np.minimum(values + 1, highest) - values, np.maximum(values - 1, 0) - values


def _shadows(nodes: Integers, up: Integers, down: Integers) -> Integers:
    return np.where(up | down, nodes << 32 | (up & 0xFFFF) << shadows.UP | down & 0xFFFF, 0)


def byte_slopes(packed: Integers, wraps: bool = True) -> NDArray[np.float64]:
    """The central differences of shadowed bytes. An even step across the wrap from 255 to 0 stays short."""
    up, down = shadows.change(packed, shadows.UP), shadows.change(packed, shadows.DOWN)
    even = wraps & ((up + down) % 256 == 0) & (up + down != 0)
    return np.where(even, np.where(abs(up) <= abs(down), up, -down), (up - down) / 2)
