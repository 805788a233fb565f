"""A circuit's ordinary activity, half-cycle by half-cycle."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.chip.causes import TRANSISTOR, ChipCause
from core.chip.luminance import beam_luminance
from core.chip.simulator import Simulator
from core.study.recordings import EPISODES, STRIDE, Recordings, Split, cached_work
from core.support.errors import WorkbenchError
from core.support.progress import Progress

MOMENTS = 16
_STRETCH = 10
"""Half-cycles for which free inputs stay as they are."""
_SEEDS = {"methods": 0, "held-out": 1}


@dataclass(frozen=True)
class ChipActivity:
    """Where recordings come from: the circuit's `elsewhere`, once for each episode of so many steps."""

    origin: Simulator = field(compare=False)
    digest: str
    steps: int


class NodeRecordings(Recordings):
    """Every episode starts with the clock low.

    Attributes:
        levels: Of the netlist's `observable` nodes, int8 (episodes, steps, nodes).
        circuits: The circuit at `MOMENTS` of those steps, each with the clock low.
    """

    def __init__(self, activity: ChipActivity, split: Split, progress: Progress) -> None:
        rng, steps = np.random.default_rng(_SEEDS[split]), activity.steps
        self._netlist, self._lesions = activity.origin.netlist, activity.origin.lesions
        nodes, starts = self._netlist.observable, range(0, steps, _STRETCH)
        self.ages = np.tile(np.arange(steps), (EPISODES, 1))
        self.levels = np.empty((EPISODES, steps, len(nodes)), np.int8)
        self.circuits: list[Simulator] = []
        self._starts: list[Simulator] = []
        kept = {(moment % EPISODES, rng.choice(starts)) for moment in range(MOMENTS)}
        while len(kept) < MOMENTS:
            kept.add((int(rng.integers(EPISODES)), rng.choice(starts)))
        for episode, levels in enumerate(self.levels):
            progress(episode / EPISODES)
            circuit = activity.origin.elsewhere(rng)
            circuit.advance(int(circuit.clock))
            self._starts.append(circuit.fork())
            for start in starts:
                circuit.vary_inputs(rng)
                if (episode, start) in kept:
                    self.circuits.append(circuit.fork())
                levels[start], count = circuit.nodes[nodes], min(_STRETCH, steps - start)
                levels[start + 1 : start + count] = circuit.advance(count, nodes)[:-1, :, 0] & 1

    @cached_property
    def luminance(self) -> NDArray[np.float64]:
        """In a console: the latest pixel's at every `STRIDE`th step, and otherwise NaN, (episodes, steps)."""
        readings = np.full(self.ages.shape, np.nan)
        for start, episode in zip(self._starts, readings, strict=True):
            circuit = start.fork()
            for step in range(0, len(episode), STRIDE):
                episode[step] = beam_luminance(circuit)
                circuit.advance(STRIDE)
        return readings

    def of(self, causes: Sequence[ChipCause]) -> NDArray[np.int16]:
        """A transistor follows its gate, unless it is broken."""
        netlist, (ground, supply) = self._netlist, self._netlist.rails
        stuck = {each: supply if how == "on" else ground for each, how in self._lesions.items()}
        nodes = np.array(
            [stuck.get(c.index, netlist.gates[c.index]) if c.kind == TRANSISTOR else c.index for c in causes],
            int,
        )
        on_rail = np.isin(nodes, netlist.rails)
        for node in np.setdiff1d(nodes[~on_rail], netlist.observable)[:1]:
            raise WorkbenchError(f"Only gate nodes and pins are recorded, and node {node} is neither.")
        columns = np.searchsorted(netlist.observable, np.where(on_rail, 0, nodes))
        levels = self.levels.take(columns, axis=2).astype(np.int16)
        levels[..., on_rail] = nodes[on_rail] == supply
        return levels


@cached_work(8)
def recorded(activity: ChipActivity, split: Split, *, progress: Progress) -> NodeRecordings:
    return NodeRecordings(activity, split, progress)
