"""What one traced run leaves behind, and the two sweeps over it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.hardware.jit import entry
from core.rerun.batch import Runs
from core.twin.shadows import NODE, SOURCE, SPAN, WEIGHT

Floats = NDArray[np.float64]
KNOBS = {"arm": 48, "lag": 1, "widest": 256.0, "limit": 1e9}


@dataclass(frozen=True)
class Tape:
    """A run's derivative: from its seeds through merges to nodes, and from nodes to RAM and pixels."""

    run: Runs
    rows: Floats
    nodes: int
    seeds: NDArray[np.int64]
    """The node of each seed. It is 0, the constant node, for one that cannot move."""
    steps: Floats
    """Steps of its node for each unit of a seed."""
    memory: NDArray[np.int64]
    """The shadows of RAM and then of the Superchip's, at the horizon."""
    edges: np.ndarray

    def backward(self, slopes: Floats, guided: bool = False) -> Floats:
        """The gradient in the seeds, given the slope of the output in each node with all others held."""
        totals = slopes.astype(float)
        _sweep_back(self.rows, totals, guided)
        return totals[self.seeds] * self.steps

    def forward(self, directions: Floats) -> Floats:
        """How far every node moves, (nodes, k), as the seeds move in each of k directions, (seeds, k)."""
        moves = np.zeros((self.nodes, directions.shape[1]))
        moves[self.seeds] = directions * self.steps[:, None]
        _sweep_on(self.rows, moves)
        return moves


@entry
def _sweep_back(rows: np.ndarray, totals: np.ndarray, guided: bool) -> None:
    for row in range(len(rows) - 1, -1, -1):
        total = totals[int(rows[row, NODE])]
        # Guided backprop lets a gradient through a merge only if raising the merged byte raises the output.
        if not guided or total * rows[row, SPAN] > 0:
            totals[int(rows[row, SOURCE])] += total * rows[row, WEIGHT]


@entry
def _sweep_on(rows: np.ndarray, moves: np.ndarray) -> None:
    for row in range(len(rows)):
        target, source, weight = moves[int(rows[row, NODE])], moves[int(rows[row, SOURCE])], rows[row, WEIGHT]
        for direction in range(len(target)):
            target[direction] += weight * source[direction]


@entry
def bound_weights(rows: np.ndarray, reach: np.ndarray, widest: float, limit: float) -> None:
    """Cut the weights by which one step of a seed would carry a byte further than a byte can go.

    Without this, a counter or a random generator that feeds on itself grows without end.
    `reach` starts as 1 for the seeds' nodes and 0 for the others.
    """
    for row in range(len(rows)):
        node, arriving = int(rows[row, NODE]), reach[int(rows[row, SOURCE])]
        room = max(widest / abs(rows[row, SPAN]), 1.0) - reach[node]
        rows[row, WEIGHT] = min(max(rows[row, WEIGHT], -limit), limit)
        room = max(widest / abs(rows[row, SPAN]), 1.0)
        if abs(rows[row, WEIGHT]) * arriving > room:
            rows[row, WEIGHT] = np.sign(rows[row, WEIGHT]) * room / arriving
        reach[node] = max(reach[node], abs(rows[row, WEIGHT]) * arriving)
