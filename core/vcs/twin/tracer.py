"""Seeds a traced run with what its derivative is taken in: the causes, a button, or RAM in each frame."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from core.support.errors import WorkbenchError
from core.support.jit import entry
from core.vcs.hardware import registers as reg
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.study.causes import GameCause
from core.vcs.study.task import GameTask
from core.vcs.twin import tangents
from core.vcs.twin.buttons import BUTTONS, actions_of
from core.vcs.twin.checkpoints import play_from_checkpoint
from core.vcs.twin.cost import measured_columns
from core.vcs.twin.lists import append, finished, single
from core.vcs.twin.points import neighbours
from core.vcs.twin.run import Start, TracedRun, View
from core.vcs.twin.tangents import CARTRIDGE_SLOT, RAM_SLOT, TIA_SLOT, pack
from core.vcs.twin.tape import Integers, Tape, byte_secants

_SLOT, _ROM, _INPUT, _MEASURED, _NOWHERE = range(5)
_LONGEST_SLOPE = 4
_RAM_PLACES = np.array([(_SLOT, RAM_SLOT + cell, 0xFF) for cell in range(RAM_SIZE)])
_REGISTER_SLOTS = {
    GameCause.cpu("A"): tangents.A,
    GameCause.cpu("X"): tangents.X,
    GameCause.cpu("Y"): tangents.Y,
    GameCause.riot("SWCHB"): tangents.SWCHB,
}
_KEPT_BITS = reg.KEPT_BITS | {reg.OLDENABL: reg.KEPT_BITS[reg.ENABL]}


class TangentTracer:
    """Traces runs from a task's state. Each method takes the causes' values and the inputs of one run."""

    def __init__(self, task: GameTask, rule: int, baseline: Integers | None) -> None:
        self._start, self._baseline = Start(task, rule), baseline
        self._highest = np.array([cause.size - 1 for cause in task.causes])
        self._places = np.array([_place(cause) for cause in task.causes])
        self._places[measured_columns(task), 0] = _MEASURED
        self._refused = [cause for cause in task.causes if _place(cause)[0] == _NOWHERE]

    def causes(self, values: Integers, actions: Integers, view: View) -> Tape:
        """The seeds are the task's causes."""
        if self._refused:
            raise WorkbenchError(f"The twin has no gradient for the cause {self._refused[0]}.")
        baseline = self._baseline
        above, below = neighbours(values, self._highest) if baseline is None else (values, baseline)
        run, inputs = TracedRun(self._start, values, view), _fixed_inputs(actions)
        seeds = np.array([run.seed(above - below), values, above, below])
        _seed_tangents(run.workspace, inputs, self._places, seeds)
        play_from_checkpoint(self._start, run, seeds.tobytes(), inputs, run.play)
        return run.finish()

    def button(self, values: Integers, buttons: Integers, button: int, view: View) -> Tape:
        """The seeds are one button in each frame. Buttons share a port, so each needs a run to itself."""
        run, chosen = TracedRun(self._start, values, view), np.arange(len(BUTTONS)) == button
        actions = map(actions_of, (buttons, buttons | chosen, buttons & ~chosen))
        run.play(np.column_stack([*actions, run.seed(np.ones(len(buttons), int))]))
        return run.finish()

    def ram_by_frame(self, values: Integers, actions: Integers, view: View) -> Tape:
        """The seeds are the RAM cells before each frame. Each is fed by the tangent it had until then."""
        run = TracedRun(self._start, values, view)
        point, play = ("by frame", values.tobytes()), partial(_play_seeding_ram, run)
        play_from_checkpoint(self._start, run, point, _fixed_inputs(actions), play)
        return run.finish()


def _play_seeding_ram(run: TracedRun, frames: Integers) -> None:
    for inputs in frames[:, None]:
        ram = run.ram.astype(np.int64)
        above, below = neighbours(ram, 255)
        nodes, (cells, terms) = run.seed(above - below), run.memory()
        chained = (cells < RAM_SIZE) & ~_is_jump(terms)
        cells, terms = cells[chained], terms[chained]
        spans = (above - below)[cells]
        weights = 2 * byte_secants(terms) / spans
        run.rows.append(
            np.column_stack([nodes[cells], tangents.node_of(terms), weights, spans])[weights != 0]
        )
        _seed_tangents(run.workspace, inputs, _RAM_PLACES, np.array([nodes, ram, above, below]))
        run.play(inputs)


def _place(cause: GameCause) -> tuple[int, int, int]:
    """Where a cause's tangent goes, its index there, and the bits that the cause keeps."""
    match cause.kind:
        case "ram":
            return _SLOT, RAM_SLOT + cause.index, 0xFF
        case "cartridge_ram":
            return _SLOT, CARTRIDGE_SLOT + cause.index, 0xFF
        case "tia":
            return _SLOT, TIA_SLOT + cause.index, _KEPT_BITS.get(cause.index, 0xFF)
        case "rom":
            return _ROM, cause.index, 0xFF
        case "input":
            return _INPUT, cause.frame, 0xFF
    return (_SLOT, _REGISTER_SLOTS[cause], 0xFF) if cause in _REGISTER_SLOTS else (_NOWHERE, 0, 0)


def _is_jump(terms: Integers) -> NDArray[np.bool_]:
    """A large change on one side alone. The chain rule would multiply it by slopes that hold for one step."""
    up, down = tangents.unwrapped_changes(terms)
    return (2 * abs(up + down) > abs(up - down)) & (np.maximum(abs(up), abs(down)) > _LONGEST_SLOPE)


def _fixed_inputs(actions: Integers) -> Integers:
    """Rows for `TracedRun.play` in which no node moves the action."""
    return np.multiply.outer(actions, (1, 1, 1, 0))


@entry
def _seed_tangents(workspace: np.ndarray, inputs: np.ndarray, places: np.ndarray, seeds: np.ndarray) -> None:
    """`seeds` has a column for each place: its node, its value, and the values above and below."""
    t = workspace[0]
    for column in range(len(places)):
        where, index, kept = places[column, 0], places[column, 1], places[column, 2]
        node, value, above, below = seeds[0, column], seeds[1, column], seeds[2, column], seeds[3, column]
        term = pack(node, (above & kept) - (value & kept), (below & kept) - (value & kept))
        if where == _SLOT:
            t.tangents[index] = single(t, term)
        elif where == _ROM:
            t.patched, t.rom[index] = max(t.patched, index + 1), finished(append(t, index, term))
        elif where == _INPUT:
            inputs[index, 1], inputs[index, 2], inputs[index, 3] = above, below, node
