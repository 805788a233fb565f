"""Between a tape's nodes and an output: the adjoints that start a vjp, and the last step of a jvp."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from core.support.errors import NotApplicable, WorkbenchError
from core.vcs.console.objects import object_index
from core.vcs.hardware.machine import RAM_SIZE, WIDTH
from core.vcs.hardware.registers import AUDC0
from core.vcs.study.outputs import (
    COLLISION_BITS,
    Box,
    Centroid,
    ChangedPixels,
    Event,
    GameScore,
    Pixel,
    RamByte,
    Region,
    SoundOutput,
    crop,
)
from core.vcs.study.own_outputs import OwnOutput
from core.vcs.study.task import GameTask
from core.vcs.twin.run import View
from core.vcs.twin.tangents import DOWN, UP, change, node_of
from core.vcs.twin.tape import Floats, Integers, Tape, byte_secants
from resources.palettes import luminance


def view_for(task: GameTask) -> View:
    """What must be drawn for the gradient of a task's output. Raises if it has none."""
    output = task.output
    if isinstance(output, Pixel | Region | Centroid | ChangedPixels):
        _, y, _, height = _box(task)
        return View(output.detail, range(y, min(y + height, task.state.buffers.shape[1])), memory=False)
    if isinstance(output, RamByte | GameScore | SoundOutput) or (
        isinstance(output, Event) and output.name not in COLLISION_BITS
    ):
        return View()
    refusal = NotApplicable if isinstance(output, OwnOutput) else WorkbenchError
    raise refusal(f"This rule has no gradient for {output}; the rule 'exact' has one.")


def output_range(task: GameTask) -> float:
    """How far apart two values of the output can lie."""
    output, (_, _, width, height) = task.output, _box(task)
    if isinstance(output, Centroid):
        return (width, height)[output.axis] - 1
    if isinstance(output, Pixel | Region):
        return float(np.ptp(luminance(task.state.tv_format)))
    if isinstance(output, ChangedPixels):
        return width * height
    if isinstance(output, SoundOutput):
        return output.highest
    return 255 if isinstance(output, RamByte) else 1 if isinstance(output, Event) else np.inf


def output_adjoints(task: GameTask, tape: Tape) -> Floats:
    """The partial derivative of a task's output in each node, (nodes,)."""
    output = task.output
    if isinstance(output, RamByte):
        return ram_vjp(tape, np.arange(RAM_SIZE) == output.cell)
    if isinstance(output, ChangedPixels):
        usual = task.undisturbed.screens[0].take(tape.diffs["pixel"])
        return _by_node(tape, (tape.diffs["colour"] != usual) * 1.0 - (_colours(tape) != usual))
    if isinstance(output, Centroid):
        return _centroid_adjoints(output, _box(task), tape)
    if isinstance(output, Pixel | Region):
        weights = np.zeros(tape.run.screens[0].shape)
        inside = crop(weights, _box(task))
        inside[:] = 1 / inside.size
        return screen_vjp(tape, weights)
    if isinstance(output, SoundOutput):
        return _sound_adjoints(output, tape)
    return _memory_adjoints(task, tape)


def ram_vjp(tape: Tape, weights: NDArray) -> Floats:
    """The nodes' adjoints for a weighted sum of the RAM cells."""
    cells, nodes, secants = _ram_secants(tape)
    return _sums(nodes, weights[cells] * secants, tape.nodes)


def ram_jvp(tape: Tape, node_tangents: Floats) -> Floats:
    """How RAM changes, (128, k), as the nodes move in k directions."""
    cells, nodes, secants = _ram_secants(tape)
    changes = np.zeros((RAM_SIZE, node_tangents.shape[1]))
    np.add.at(changes, cells, node_tangents[nodes] * secants[:, None])
    return changes


def screen_vjp(tape: Tape, weights: NDArray) -> Floats:
    """The nodes' adjoints for a weighted sum of the pixels' luminances."""
    return _by_node(tape, weights.take(tape.diffs["pixel"]) * _brightening(tape))


def screen_jvp(tape: Tape, node_tangents: Floats) -> Floats:
    """How the luminances change as each node moves by this much."""
    diffs, shape = tape.diffs, tape.run.screens[0].shape
    changes = node_tangents[diffs["node"]] * diffs["side"] / 2 * _brightening(tape)
    return _sums(diffs["pixel"], changes, shape[0] * shape[1]).reshape(shape)


def changed_pixels_per_step(tape: Tape, guided: bool) -> Floats:
    """The size of the screen's derivative in each seed: the pixels that one step changes, to first order."""
    changed = np.bincount(tape.diffs["node"], minlength=tape.nodes) / 2
    # Gating is not linear, so it has no jvp.
    return abs(tape.vjp(changed, guided)) if guided else tape.absolute_jvps(changed)


def _ram_secants(tape: Tape) -> tuple[Integers, Integers, Floats]:
    """Cells, nodes, and the secant of each cell in its node."""
    inside = tape.cells < RAM_SIZE
    return tape.cells[inside], node_of(tape.terms[inside]), byte_secants(tape.terms[inside], tape.wraps)


def _sums(indices: NDArray, numbers: NDArray, size: int) -> Floats:
    return np.bincount(indices, numbers, size).astype(float)  # With no numbers at all it would give integers.


def _box(task: GameTask) -> Box:
    output = task.output
    if isinstance(output, Pixel):
        return output.x, output.y, 1, 1
    return getattr(output, "box", None) or (0, 0, WIDTH, task.state.buffers.shape[1])


def _colours(tape: Tape) -> NDArray[np.uint8]:
    return tape.run.screens[0].take(tape.diffs["pixel"])


def _brightening(tape: Tape) -> NDArray[np.float32]:
    levels = luminance(tape.run.start.tv_format)
    return levels[tape.diffs["colour"]] - levels[_colours(tape)]


def _by_node(tape: Tape, changes: NDArray) -> Floats:
    """Central differences, from the change of the output at each diff."""
    return np.bincount(tape.diffs["node"], changes * tape.diffs["side"], tape.nodes) / 2


def _centroid_adjoints(output: Centroid, box: Box, tape: Tape) -> Floats:
    """The secant of the centroid itself on each side of a node, or 0 where the object vanishes."""
    objects, bit = tape.run.objects[0], 1 << object_index(output.object)
    area = np.count_nonzero(crop(objects, box) & bit)
    if not area:
        return np.zeros(tape.nodes)
    diffs = tape.diffs.compress((tape.diffs["objects"] ^ objects.take(tape.diffs["pixel"])) & bit)
    y, x = np.divmod(diffs["pixel"], WIDTH)
    gained = np.where(diffs["objects"] & bit, 1.0, -1.0) * ((box[0] <= x) & (x < box[0] + box[2]))
    offsets = (x, y)[output.axis] - output.read(tape.run, tape.run)[0]
    sides = 2 * diffs["node"] + (diffs["side"] > 0)
    areas = area + _sums(sides, gained, 2 * tape.nodes)
    shifts = _sums(sides, gained * offsets, 2 * tape.nodes) / np.maximum(areas, 1)
    return (shifts[1::2] - shifts[::2]) / 2


def _sound_adjoints(output: SoundOutput, tape: Tape) -> Floats:
    """Read the output on both sides of each node in the sound registers."""
    registers, terms = tape.sound
    (nodes, rows), sides = np.unique(node_of(terms), return_inverse=True), []
    for side in (UP, DOWN):
        ends = tape.run.ends.repeat(len(nodes))
        ends["tia"]["registers"][rows, AUDC0 + registers] += change(terms, side)
        sides.append(output.read(replace(tape.run, ends=ends), tape.run).astype(float))
    return _sums(nodes, (sides[0] - sides[1]) / 2, tape.nodes)


def _memory_adjoints(task: GameTask, tape: Tape) -> Floats:
    """For an output that the game's rules read from memory: read it on both sides of each node there."""
    known = tape.cells < 2 * RAM_SIZE  # Rules see no more of a cartridge's RAM than a Superchip has.
    cells, terms = tape.cells[known], tape.terms[known]
    (nodes, rows), sides = np.unique(node_of(terms), return_inverse=True), []
    for side in (UP, DOWN):
        changes = np.zeros((len(nodes), 2 * RAM_SIZE), np.uint8)
        changes[rows, cells] = change(terms, side)
        ends = tape.run.ends.repeat(len(nodes))
        ends["ram"] += changes[:, :RAM_SIZE]
        ends["cartridge"]["ram"] += changes[:, RAM_SIZE:]
        sides.append(task.output.read(replace(tape.run, ends=ends), task.undisturbed).astype(float))
    return _sums(nodes, (sides[0] - sides[1]) / 2, tape.nodes)
