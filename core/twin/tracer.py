"""The three things that a traced run can take its derivative in: causes, a button, and RAM frame by frame."""

import numpy as np

from core.errors import WorkbenchError
from core.hardware import registers as reg
from core.hardware import sites
from core.hardware.machine import RAM_SIZE
from core.study.causes import Cause
from core.study.task import Task
from core.twin import shadows
from core.twin.buttons import BUTTONS, actions_of
from core.twin.run import Start, TracedRun, View
from core.twin.shadows import RAM_SLOT, TIA_SLOT
from core.twin.tape import Integers, Tape, byte_slopes

_NO_SLOT = -1
_REGISTER_SLOTS = {
    Cause.cpu("A"): shadows.A,
    Cause.cpu("X"): shadows.X,
    Cause.cpu("Y"): shadows.Y,
    Cause.riot("SWCHB"): shadows.SWCHB,
}
_KEPT_BITS = reg.KEPT_BITS | {reg.OLDENABL: reg.KEPT_BITS[reg.ENABL]}


class Tracer:
    """Traces runs from a task's state. Each method takes the causes' values and the inputs of one run."""

    def __init__(self, task: Task, rule: int, baseline: Integers | None) -> None:
        self._start, self._causes, self._baseline = Start(task, rule), task.causes, baseline
        self._highest = np.array([cause.size - 1 for cause in task.causes])
        self._frames = np.array([cause.frame for cause in task.causes])
        self._slots = np.array([_slot(cause) for cause in task.causes])
        self._kept = np.array(
            [_KEPT_BITS.get(c.index, 0xFF) if c.kind == "tia" else 0xFF for c in task.causes]
        )

    def causes(self, values: Integers, actions: Integers, view: View) -> Tape:
        """The seeds are the task's causes."""
        kinds, indices = self._start.sites.T
        slotted, in_rom, inputs = self._slots != _NO_SLOT, kinds == sites.ROM, kinds == sites.INPUT
        for column in np.flatnonzero(~(slotted | in_rom | inputs))[:1]:
            raise WorkbenchError(f"The twin has no gradient for the cause {self._causes[column]}.")
        above, below = (
            _neighbours(values, self._highest) if self._baseline is None else (values, self._baseline)
        )
        run = TracedRun(self._start, values, view)
        nodes = run.seed(above - below)
        seeds = _shadows(nodes, values & self._kept, above & self._kept, below & self._kept)
        run.shadows[self._slots[slotted]] = seeds[slotted]
        run.shadow_rom(indices[in_rom], seeds[in_rom])
        frames = np.column_stack([actions, actions, actions, np.zeros_like(actions)])
        frames[self._frames[inputs], 1:] = np.column_stack([above, below, nodes])[inputs]
        run.play(*frames.T)
        return run.finish()

    def button(self, values: Integers, buttons: Integers, button: int, view: View) -> Tape:
        """The seeds are one button in each frame. Buttons share a port, so each needs a run to itself."""
        run, chosen = TracedRun(self._start, values, view), np.arange(len(BUTTONS)) == button
        actions = map(actions_of, (buttons, buttons | chosen, buttons & ~chosen))
        run.play(*actions, run.seed(np.ones(len(buttons), int)))
        return run.finish()

    def ram_by_frame(self, values: Integers, actions: Integers, view: View) -> Tape:
        """The seeds are the RAM cells before each frame. Each is fed by the shadow that it had until then."""
        run = TracedRun(self._start, values, view)
        cells = run.shadows[RAM_SLOT : RAM_SLOT + RAM_SIZE]
        for action in actions[:, None]:
            ram = run.ram.astype(np.int64)
            above, below = _neighbours(ram, 255)
            nodes, weights = run.seed(above - below), 2 * byte_slopes(cells) / (above - below)
            run.rows.append(
                np.column_stack([nodes, shadows.node_of(cells), weights, above - below])[weights != 0]
            )
            cells[:] = _shadows(nodes, ram, above, below)
            run.play(action, action, action, np.zeros_like(action))
        return run.finish()


def _slot(cause: Cause) -> int:
    first = {"ram": RAM_SLOT, "tia": TIA_SLOT}.get(cause.kind)
    return _REGISTER_SLOTS.get(cause, _NO_SLOT) if first is None else first + cause.index


def _neighbours(values: Integers, highest: Integers | int) -> tuple[Integers, Integers]:
    """One up and one down, but never out of range."""
    return np.minimum(values + 1, highest), np.maximum(values - 1, 0)


def _shadows(nodes: Integers, values: Integers, above: Integers, below: Integers) -> Integers:
    """`shadows.shadow`, for arrays."""
    changes = (above - values & 0xFFFF) << shadows.UP | below - values & 0xFFFF
    return np.where(changes, nodes << 32 | changes, 0)
