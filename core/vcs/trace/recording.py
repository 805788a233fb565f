"""A replay, frame by frame: its instructions and how their values depend on each other."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.vcs.console.controls import played_words
from core.vcs.console.state import state_size
from core.vcs.console.wiring import Machine, copy_machine
from core.vcs.hardware.frame import INSTRUCTIONS_PER_STEP, play
from core.vcs.rerun.batch import Replay
from core.vcs.rom.schemes import BANK, LAYOUTS, SLICE
from core.vcs.study.causes import GameCause
from core.vcs.trace.dependence import build_graph
from core.vcs.trace.nodes import BUILDER, NO_NODE, NODE
from core.vcs.trace.places import CARTRIDGE, NOWHERE, PLACES_OF
from core.vcs.trace.post_dominators import executed_edges, immediate_post_dominators
from core.vcs.trace.recorder import INSTRUCTION, mark_cartridge_ram, record_instructions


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

    Attributes:
        places: How many there are. Of a cartridge's RAM, only the cells that are touched have one.
        places_of: The places that each cause sets.
        cause_at: The cause that sets each place.
    """

    def __init__(self, replay: Replay, first: int = 0) -> None:
        self.rom, self.frames = replay.rom, range(first, len(replay.actions))
        self._actions = played_words(replay.rom.game, replay.actions).tolist()
        self._origin = replay.machine()
        machine = copy_machine(self._origin)
        for action in self._actions[:first]:
            play(machine, action)
        self._starts: dict[int, NDArray[np.uint8]] = {}
        taken, touched = set[int](), np.zeros(machine["board"]["ram_size"].item(), bool)
        for frame in self.frames:
            self._starts[frame] = machine.view(np.uint8)[: state_size(self.rom)].copy()
            if len(rows := self._record(machine, frame, INSTRUCTIONS_PER_STEP)):
                taken |= executed_edges(rows)
                if len(touched):
                    mark_cartridge_ram(machine, rows, touched)
        halved = LAYOUTS[self.rom.scheme].fixes_last_slice
        self._post_dominators = immediate_post_dominators(self.rom.image, taken, SLICE if halved else BANK)
        cells = dict(enumerate(np.flatnonzero(touched).tolist(), CARTRIDGE))
        self.places, self._place_of = CARTRIDGE + len(cells), np.full(len(touched), NOWHERE)
        self._place_of[touched] = list(cells)
        self.places_of = PLACES_OF | {GameCause.cartridge_ram(cell): (at,) for at, cell in cells.items()}
        self.cause_at = {place: cause for cause, held in self.places_of.items() for place in held}

    def machine(self, frame: int, after: int = 0) -> Machine:
        """The machine after so many of a frame's instructions."""
        machine = copy_machine(self._origin)
        machine.view(np.uint8)[: state_size(self.rom)] = self._starts[frame]
        if after:
            self._record(machine, frame, after)
        return machine

    def rows(self, frame: int) -> np.ndarray:
        return self._record(self.machine(frame), frame, INSTRUCTIONS_PER_STEP)

    def frame(self, frame: int, limit: int = INSTRUCTIONS_PER_STEP) -> Frame:
        """A frame's dependence graph, or that of its first `limit` instructions."""
        machine, builder = self.machine(frame), np.zeros(1, BUILDER)
        last_defs = builder["last_def"][0, : self.places]
        builder["count"] = builder["places"] = self.places
        last_defs[:], builder["predicate"] = np.arange(self.places), NO_NODE
        builder["clamped"], builder["tia"] = machine["clamped"], machine["tia"]["registers"]
        builder["board"], builder["place_of"][0, : len(self._place_of)] = machine["board"], self._place_of
        builder["keypad"] = machine["wiring"]["keypad_lines"] != 0
        rows = self._record(machine, frame, limit)
        nodes = np.zeros(self.places + 2 * len(rows), NODE)
        nodes["place"] = NOWHERE
        build_graph(rows, self._post_dominators, builder, nodes)
        while builder["row"][0] < len(rows):
            nodes = np.concatenate([nodes, nodes])
            build_graph(rows, self._post_dominators, builder, nodes)
        return Frame(rows, nodes[: builder["count"][0]], last_defs.copy())

    def _record(self, machine: Machine, frame: int, limit: int) -> np.ndarray:
        rows = np.empty(limit, INSTRUCTION)
        return rows[: record_instructions(machine, self._actions[frame], rows)]
