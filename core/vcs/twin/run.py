"""One traced run, from its first tangents to its tape."""

from typing import NamedTuple

import numpy as np

from core.support.jit import entry, until_compiled
from core.support.spare_memory import register_release
from core.vcs.console.controls import CONTROLS, FIRST, played_words
from core.vcs.console.state import chip_view
from core.vcs.console.wiring import parts_in_use
from core.vcs.hardware.machine import COLLISIONS, OBJECTS, PIXELS, STATE
from core.vcs.hardware.registers import AUDC0, AUDV1
from core.vcs.hardware.sites import set_site
from core.vcs.rerun.batch import Runs
from core.vcs.study.task import GameTask
from core.vcs.twin.kernel import trace_frames, trace_frames_slowly
from core.vcs.twin.lists import clear_heap, listed_terms
from core.vcs.twin.merging import new_node
from core.vcs.twin.tangents import (
    CARTRIDGE_SLOT,
    DEEPLIFT,
    GUIDED,
    MOST_TERMS,
    PIXEL_DIFF,
    RAM_SLOT,
    TIA_SLOT,
    WORKSPACE,
    slot_count,
)
from core.vcs.twin.tape import Floats, Integers, Tape


class View(NamedTuple):
    """How much of the last frame the output needs."""

    detail: int = COLLISIONS
    rows: range = range(0)
    memory: bool = True
    """Whether it reads RAM or the sound registers."""


_NO_TERMS = (np.zeros(0, np.int64),) * 2


class Start:
    """What all traced runs of a task under one rule have in common."""

    def __init__(self, task: GameTask, rule: int) -> None:
        self.task, self.rule = task, rule
        self.key = frozenset([(task.replay, task.causes, rule)])
        """The same for tasks that differ only in their output. Unlike a tuple, it works out its hash once."""
        self._inputs = [(column, cause) for column, cause in enumerate(task.causes) if cause.kind == "input"]
        self.sites = np.array([cause.site for cause in task.causes])
        machine = task.replay.machine()
        self.parts = [(part, machine.view(np.uint8)[part]) for part in parts_in_use(machine)]
        self.memory = slice(RAM_SLOT, CARTRIDGE_SLOT + machine["board"]["ram_size"].item())
        self.window_end = machine["wiring"]["window_end"].item()
        self._actions = np.array(task.actions, np.int64)

    def words(self, values: Integers) -> Integers:
        """The input of each frame, once the causes have these values."""
        words = self._actions.copy()
        for column, cause in self._inputs:
            words[cause.frame] = CONTROLS[cause.index].put(words[cause.frame], values[column])
        return words


class _Workspace:
    """A `WORKSPACE`, and views of it, which numpy is slow to make for so large a record."""

    def __init__(self) -> None:
        self.workspace = t = np.zeros(1, WORKSPACE)
        machine = t["machine"]
        self.nodes, self.rows, self.diff_count = t["nodes"], t["rows"], t["diff_count"]
        self.tangents, self.tape, self.diffs = t["tangents"][0], t["tape"][0], t["diffs"][0]
        self.heap = t["heap"][0]
        self.machines = [t[name].view(np.uint8) for name in ("machine", "scratch", "ahead")]
        self.wired_for: object = None
        """The key of the last `Start`."""
        self.chips, self.tia = chip_view(machine), machine["tia"][0]
        self.ram, self.frames, self.objects = machine["ram"][0], machine["frames"], machine["objects"]


_spare: list[_Workspace] = []
"""Each is over 100 MB, so there are only as many as have been in use at once."""
register_release(_spare.clear)
_trace_frames = until_compiled(trace_frames, trace_frames_slowly)


class TracedRun:
    """Seed it, `play` its frames, and `finish`."""

    def __init__(self, start: Start, values: Integers, view: View) -> None:
        self._start, self._view = start, view
        try:
            self._room = room = _spare.pop()
        except IndexError:
            self._room = room = _Workspace()
        self.workspace, self.ram = room.workspace, room.ram
        settings = start.rule, start.task.horizon, view.detail, view.rows.start, view.rows.stop - 1
        # The other machines take their state from the first whenever they are used.
        for machine in room.machines[: 1 if room.wired_for is start.key else None]:
            for part, contents in start.parts:
                machine[part] = contents
        room.wired_for = start.key
        _prepare(self.workspace, start.sites, np.array(values), settings)
        self._words = start.words(values)[:, None]
        self.rows: list[np.ndarray] = []
        self.seeds: list[tuple[Integers, Floats]] = []
        """The nodes and the steps of each call to `seed`."""

    def seed(self, spans: Integers) -> Integers:
        """A new node for each of some numbers, whose two sides lie this far apart."""
        nodes, steps = np.zeros(len(spans), np.int64), np.zeros(len(spans))
        _seed(self.workspace, spans, nodes, steps)
        self.seeds.append((nodes, steps))
        return nodes

    def play(self, inputs: Integers) -> None:
        """A frame for each row: an action, what a step up and down of some node make it, and that node."""
        words, self._words = self._words[: len(inputs)], self._words[len(inputs) :]
        inputs = inputs.astype(np.int64)
        inputs[:, :3] = played_words(self._start.task.rom.game, FIRST.put(words, inputs[:, :3]))
        while len(inputs):
            inputs = inputs[_trace_frames(self.workspace, inputs) :]
            self.rows.append(self._room.tape[: self._room.rows[0]].copy())

    def pass_over(self, frames: int, rows: list[np.ndarray], seeds: list[tuple[Integers, Floats]]) -> None:
        """In place of `play`, once the workspace has been put where those frames would leave it."""
        self._words, self.rows, self.seeds = self._words[frames:], rows.copy(), seeds.copy()

    def memory(self) -> tuple[Integers, Integers]:
        """The terms of RAM and then of the cartridge's, as they stand: each one's cell, and the term."""
        return listed_terms(self._room.heap, self._room.tangents[self._start.memory])

    def finish(self) -> Tape:
        rows, seeds, steps = map(np.concatenate, (self.rows, *zip(*self.seeds, strict=True)))
        room = self._room
        diffs = np.frombuffer(room.diffs[: room.diff_count[0]].tobytes(), PIXEL_DIFF)
        nodes, wraps = int(room.nodes[0]), self._start.rule != DEEPLIFT
        memory = sound = _NO_TERMS
        if self._view.memory:
            memory = self.memory()
            sound = listed_terms(room.heap, room.tangents[TIA_SLOT + AUDC0 : TIA_SLOT + AUDV1 + 1])
        ending, tia = self._ending(), room.tia
        # A frame is greyed if it took more than one step.
        whole = tia["drawn_to"] == self._start.window_end and not tia["greyed"]
        tape = Tape(ending, whole, rows, nodes, seeds, steps, *memory, wraps, diffs, sound)
        _spare.append(room)
        if wraps:
            tape.clip()
        return tape

    def _ending(self) -> Runs:
        task, room, detail = self._start.task, self._room, self._view.detail
        height, end = task.state.buffers.shape[1], np.frombuffer(room.chips.copy(), STATE)
        screens = room.frames[: int(detail >= PIXELS), room.tia["page"] & 1, :height].copy()
        objects = room.objects[: int(detail >= OBJECTS), :height].copy()
        return Runs(task.rom, task.state, end, screens, objects, np.zeros(0, np.uint8))


@entry
def _prepare(workspace: np.ndarray, sites: np.ndarray, values: np.ndarray, settings: tuple[int, ...]) -> None:
    t = workspace[0]
    t.rule, t.horizon, t.detail, t.first_row, t.last_row = settings
    t.nodes, t.most_terms = 1, 1 if t.rule in (GUIDED, DEEPLIFT) else MOST_TERMS
    t.frames = t.all_spent = 0
    clear_heap(t)
    for slot in range(slot_count(t.machine)):
        t.tangents[slot] = 0
    for offset in range(t.patched):
        t.rom[offset] = 0
    t.patched = 0
    for column in range(len(values)):
        for m in (t.machine, t.scratch, t.ahead):
            set_site(m, sites[column, 0], sites[column, 1], values[column])


@entry
def _seed(workspace: np.ndarray, spans: np.ndarray, nodes: np.ndarray, steps: np.ndarray) -> None:
    for index in range(len(spans)):
        node = new_node(workspace[0])
        if spans[index]:
            nodes[index], steps[index] = node, 2 / spans[index]
