"""A replay, frame by frame: its instructions and how their values depend on each other."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.vcs.console.controls import played_words
from core.vcs.console.state import chip_view
from core.vcs.console.wiring import Machine
from core.vcs.hardware.cartridge.cartridge import DPC
from core.vcs.hardware.frame import INSTRUCTIONS_PER_STEP, play
from core.vcs.rerun.batch import Replay
from core.vcs.trace.dependence import build_graph
from core.vcs.trace.nodes import BUILDER, NO_NODE, NODE
from core.vcs.trace.places import NOWHERE, PLACES
from core.vcs.trace.post_dominators import executed_edges, immediate_post_dominators
from core.vcs.trace.recorder import INSTRUCTION, record_instructions


@dataclass(frozen=True, eq=False)
class Frame:
    rows: np.ndarray
    """`INSTRUCTION` records."""
    nodes: np.ndarray
    """`NODE` records."""
    last_defs: NDArray[np.int32]
    """The node that last defined each place, after the last row."""


class Recording:
    """Keeps only the state before each frame, and works a frame out again when asked, so it can be long.

    Frames before `first` are played but cannot be asked for.
    """

    def __init__(self, replay: Replay, first: int = 0) -> None:
        self.rom, self.frames = replay.rom, range(first, len(replay.actions))
        self._actions = played_words(replay.rom.game, replay.actions).tolist()
        self._origin = replay.machine()
        machine = self._origin.copy()
        for action in self._actions[:first]:
            play(machine, action)
        self._starts: dict[int, NDArray[np.uint8]] = {}
        taken: set[int] = set()
        for frame in self.frames:
            self._starts[frame] = chip_view(machine).copy()
            if len(rows := self._record(machine, frame, INSTRUCTIONS_PER_STEP)):
                taken |= executed_edges(rows)
        self._post_dominators = immediate_post_dominators(replay.rom.image, taken)

    def machine(self, frame: int, after: int = 0) -> Machine:
        """The machine after so many of a frame's instructions."""
        machine = self._origin.copy()
        chip_view(machine)[:] = self._starts[frame]
        if after:
            self._record(machine, frame, after)
        return machine

    def rows(self, frame: int) -> np.ndarray:
        return self._record(self.machine(frame), frame, INSTRUCTIONS_PER_STEP)

    def frame(self, frame: int, limit: int = INSTRUCTIONS_PER_STEP) -> Frame:
        """A frame's dependence graph, or that of its first `limit` instructions."""
        machine, builder = self.machine(frame), np.zeros(1, BUILDER)
        builder["count"], builder["last_def"], builder["predicate"] = PLACES, np.arange(PLACES), NO_NODE
        builder["clamped"], builder["tia"] = machine["clamped"], machine["tia"]["registers"]
        wiring = machine["wiring"]
        builder["superchip"], builder["dpc"] = wiring["superchip"], wiring["scheme"] == DPC
        builder["keypad"] = wiring["keypad_lines"] != 0
        rows = self._record(machine, frame, limit)
        nodes = np.zeros(PLACES + 2 * len(rows), NODE)
        nodes["place"] = NOWHERE
        build_graph(rows, self._post_dominators, builder, nodes)
        while builder["row"][0] < len(rows):
            nodes = np.concatenate([nodes, nodes])
            build_graph(rows, self._post_dominators, builder, nodes)
        return Frame(rows, nodes[: builder["count"][0]], builder["last_def"][0])

    def _record(self, machine: Machine, frame: int, limit: int) -> np.ndarray:
        rows = np.empty(limit, INSTRUCTION)
        return rows[: record_instructions(machine, self._actions[frame], rows)]
