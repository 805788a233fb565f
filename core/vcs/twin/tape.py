"""The tape of a traced run, and the forward and backward passes over it.

A row (node, source, weight) is one partial derivative, and rows are in the order of execution:

    jvp, first row to last:  tangent[node]   += weight * tangent[source]
    vjp, last row to first:  adjoint[source] += weight * adjoint[node]
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.support.jit import entry
from core.vcs.rerun.batch import Runs
from core.vcs.twin.tangents import DOWN, NODE, SOURCE, SPAN, UP, WEIGHT, change, unwrapped_changes

Floats = NDArray[np.floating]
Integers = NDArray[np.int64]

_LANES = 8
_SEEDS_PER_PASS = 32
_BYTE_RANGE = 256


@dataclass(frozen=True)
class Tape:
    """A run's derivative: from its seeds through merges to nodes, and from nodes to RAM and pixels."""

    run: Runs
    whole: bool
    """Whether its last step drew all of a picture. If not, a re-run would show earlier frames too."""
    rows: Floats
    nodes: int
    seeds: Integers
    """The node of each seed. It is 0, the constant node, for one that cannot move."""
    steps: Floats
    """Steps of its node for each unit of a seed."""
    cells: Integers
    """The cell of each of the `terms`. The cartridge's come after RAM's."""
    terms: Integers
    """Those of memory at the horizon."""
    wraps: bool
    """Whether a small step from 255 to 0 counts as small."""
    diffs: np.ndarray
    sound: tuple[Integers, Integers]
    """The terms of the six sound registers at the horizon: each one's register, from AUDC0, and the term."""

    def clip(self) -> None:
        """Clip the weights by which one step of a seed would carry a byte further than a byte can go.

        Without this, a random generator, or anything else that feeds on itself, grows without end.
        The seeds are dealt out over a few directions, to keep the forward pass that finds out cheap.
        """
        _clipping_pass(self.rows, self.seeds, np.zeros((self.nodes, _LANES)))

    def vjp(self, adjoints: Floats, guided: bool = False) -> Floats:
        """The gradient in the seeds, given the output's partial derivative in each node, (nodes,)."""
        totals = adjoints.astype(float)
        _backward_pass(self.rows, totals, guided)
        return totals[self.seeds] * self.steps

    def jvp(self, directions: Floats) -> Floats:
        """How far every node moves, (nodes, k), as the seeds move in each of k directions, (seeds, k)."""
        tangents = np.zeros((self.nodes, directions.shape[1]))
        tangents[self.seeds] = directions * self.steps[:, None]
        _forward_pass(self.rows, tangents)
        return tangents

    def absolute_jvps(self, weights: Floats) -> Floats:
        """For each seed by itself, a weighted sum of how far, either way, it moves each node."""
        needed = weights != 0
        _mark_sources(self.rows, needed)
        # Most of a tape leads nowhere, so the passes go over a shorter one, with its nodes numbered afresh.
        numbers, used = np.cumsum(needed) - 1, np.flatnonzero(needed[self.seeds])
        rows = self.rows[needed[self.rows[:, NODE].astype(int)]]
        rows[:, [NODE, SOURCE]] = numbers[rows[:, [NODE, SOURCE]].astype(int)]
        totals, weights = np.zeros(len(self.seeds)), weights[needed]
        for first in range(0, len(used), _SEEDS_PER_PASS):
            chosen = used[first : first + _SEEDS_PER_PASS]
            tangents = np.zeros((len(weights), len(chosen)))
            tangents[numbers[self.seeds[chosen]], np.arange(len(chosen))] = self.steps[chosen]
            _forward_pass(rows, tangents)
            totals[chosen] = weights @ np.abs(tangents, out=tangents)
        return totals


def byte_secants(terms: Integers, wraps: bool = True) -> Floats:
    """The central differences that these terms of bytes stand for."""
    up, down = unwrapped_changes(terms) if wraps else (change(terms, UP), change(terms, DOWN))
    return (up - down) / 2


@entry
def _backward_pass(rows: np.ndarray, adjoints: np.ndarray, guided: bool) -> None:
    for row in range(len(rows) - 1, -1, -1):
        adjoint = adjoints[int(rows[row, NODE])]
        # Guided backprop (Springenberg et al. 2015): only if raising the merged byte raises the output.
        if not guided or adjoint * rows[row, SPAN] > 0:
            adjoints[int(rows[row, SOURCE])] += adjoint * rows[row, WEIGHT]


@entry
def _forward_pass(rows: np.ndarray, tangents: np.ndarray) -> None:
    for row in range(len(rows)):
        target, source = tangents[int(rows[row, NODE])], tangents[int(rows[row, SOURCE])]
        weight = rows[row, WEIGHT]
        for direction in range(len(target)):
            target[direction] += weight * source[direction]


@entry
def _mark_sources(rows: np.ndarray, marked: np.ndarray) -> None:
    for row in range(len(rows) - 1, -1, -1):
        marked[int(rows[row, SOURCE])] |= marked[int(rows[row, NODE])]


@entry
def _clipping_pass(rows: np.ndarray, seeds: np.ndarray, reach: np.ndarray) -> None:
    """A merge's pivot comes first on the tape, so it is the last to be clipped."""
    for index in range(len(seeds)):
        reach[seeds[index], index % _LANES] = 1
    for row in range(len(rows)):
        target, source = reach[int(rows[row, NODE])], reach[int(rows[row, SOURCE])]
        # A seed that others feed has only their reach.
        if row == 0 or rows[row, NODE] != rows[row - 1, NODE]:
            for lane in range(_LANES):
                target[lane] = 0
        weight, room = rows[row, WEIGHT], max(_BYTE_RANGE / abs(rows[row, SPAN]), 1.0)
        for lane in range(_LANES):
            step = weight * source[lane]
            if abs(target[lane] + step) > room and step:
                weight *= max((room - np.sign(step) * target[lane]) / abs(step), 0.0)
        for lane in range(_LANES):
            target[lane] += weight * source[lane]
        rows[row, WEIGHT] = weight
