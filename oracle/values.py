"""Which values the oracle tries for each cause, and how much each one counts."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.errors import WorkbenchError, unknown_name
from core.rerun.batch import checked_values
from core.rerun.kernel import UNSET
from core.state import State
from core.study.arguments import briefly
from core.study.effects import as_shares
from core.study.recordings import recordings
from core.study.task import Task

Rule = Literal["all", "zero", "offset", "donor", "seen"]
Values = Rule | State | ArrayLike
OFFSET = 17
"""The step of Maier, Bayer and Krauss (2026). It changes both halves of a byte."""


def choose_values(
    task: Task, values: Values, clamp: bool = False
) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Which values to try, and the share that each has in its cause's mean: both (causes, 256)."""
    table = _by_rule(task, values) if isinstance(values, str) else _given(task, values)
    if (table == UNSET).all():
        raise WorkbenchError("There must be at least one value to try.")
    counts = np.array([np.bincount(row[row != UNSET], minlength=256) for row in table], float)
    tried = counts > 0
    if rule_name(values) == "all" and not clamp:  # Poking a cause with its own value is no test of it.
        counts[np.arange(len(counts)), task.values] = 0
    return tried, as_shares(counts)


def rule_name(values: Values) -> str:
    return values if isinstance(values, str) else "donor" if isinstance(values, State) else "given"


def nudged(task: Task, *steps: int) -> NDArray[np.int64]:
    """Each cause's own value plus each step, wrapped round: (causes, steps)."""
    return (task.values[:, None] + steps) % [[cause.size] for cause in task.causes]


def _by_rule(task: Task, rule: str) -> np.ndarray:
    if rule == "all":
        return np.array([np.where(np.arange(256) < c.size, np.arange(256), UNSET) for c in task.causes])
    if rule == "zero":
        return np.zeros((len(task.causes), 1), int)
    if rule == "offset":
        return nudged(task, OFFSET)
    if rule not in get_args(Rule):
        raise unknown_name("choice of values", rule, get_args(Rule))
    play = recordings(task.rom, task.causes, "held-out").of(task.causes).astype(np.int16)
    return play.reshape(-1, len(task.causes)).T if rule == "seen" else play[0, play.shape[1] // 2, :, None]


def _given(task: Task, values: State | ArrayLike) -> np.ndarray:
    if isinstance(values, State):
        return Task.from_state(task.rom, values, task.actions, task.output, task.causes).values[:, None]
    try:
        table = np.atleast_2d(np.asarray(values))
        if table.dtype.kind not in "iuf":
            raise WorkbenchError(
                f"Values are a word such as 'all', a State or numbers, not {briefly(values)}."
            )
        table = np.broadcast_to(table, (len(task.causes), table.shape[1]))
    except ValueError:
        raise WorkbenchError(
            f"Values are one list for all causes, or {len(task.causes)} lists of one length, one per cause."
        ) from None
    return checked_values(task.causes, table.T).T
