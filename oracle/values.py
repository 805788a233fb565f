"""Which values the oracle tries for each cause, and how much each one counts."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from core.study.causes import UNSET, as_rows, checked_values
from core.study.task import Task
from core.study.truth import as_shares
from core.support.checks import as_array, as_numbers, briefly, unbatched
from core.support.errors import WorkbenchError, unknown_name

Rule = Literal["all", "zero", "offset", "donor", "seen"]
Values = Rule | Any
"""Or a saved state of the system, or numbers."""
OFFSET = 17
"""The step of Maier, Bayer and Krauss (2026). It changes both halves of a byte."""
_FEWEST_READINGS = 100


def choose_values(
    task: Task, values: Values, clamp: bool = False
) -> tuple[str, NDArray[np.bool_], NDArray[np.float64]]:
    """The rule's name, which values to try, and the share of each in its cause's mean: (causes, values)."""
    if isinstance(values, str) and values == "seen":
        seen = task.system.recordings(task.causes, "held-out").counts(task.causes, task.system.most_values)
        return values, seen > 0, as_shares(seen.astype(float))
    if isinstance(values, str):
        rule, table = values, _by_rule(task, values)
    elif donor := task.system.as_donor(values):
        rule, table = "donor", donor.values(task.causes)[:, None]
    else:
        rule, table = "given", _given(task, values)
    if (table == UNSET).all():
        raise WorkbenchError("There must be at least one value to try.")
    counts = np.array(
        [np.bincount(row[row != UNSET], minlength=task.system.most_values) for row in table], float
    )
    tried = counts > 0
    if rule == "all" and not clamp:  # Poking a cause with its own value is no test of it.
        counts[np.arange(len(counts)), task.values] = 0
    return rule, tried, as_shares(counts)


def one_value_each(task: Task, baseline: Values) -> NDArray[np.int64]:
    """(causes,), from "zero", "offset", "donor", a saved state, or a list."""
    count = len(task.causes)
    problem = WorkbenchError(
        f'A baseline has one value for each of the {count} causes, or is "zero" or "donor".'
    )
    if not isinstance(baseline, str) and not task.system.as_donor(baseline):
        baseline = unbatched(as_numbers(baseline, "A baseline"))[..., None]
        if baseline.shape != (count, 1):
            raise problem
    _, tried, _ = choose_values(task, baseline)
    if (tried.sum(axis=1) != 1).any():
        raise problem
    return tried.argmax(axis=1)


def nudged(task: Task, *steps: int) -> NDArray[np.int64]:
    """Each cause's own value plus each step, wrapped round: (causes, steps)."""
    return (task.values[:, None] + steps) % [[cause.size] for cause in task.causes]


def held_out_moments(task: Task) -> NDArray[np.signedinteger]:
    """The donors of the recordings that no method sees, (moments, causes)."""
    return as_rows(task.causes, task.system.recordings(task.causes, "held-out").donors(task.causes))


def correlations_in_play(task: Task) -> NDArray[np.float64]:
    """Pearson's r between each cause in the methods' recordings and the output a horizon later, (causes,)."""
    play, y = task.system.recordings(task.causes, "methods"), task.system.recorded_output(task.output)
    episodes, steps = np.nonzero(np.isfinite(y) & (play.ages >= task.horizon))
    if len(steps) < _FEWEST_READINGS:
        return np.zeros(len(task.causes))
    x, y = play.of(task.causes)[episodes, steps - task.horizon], y[episodes, steps]
    spreads = x.std(axis=0) * y.std()
    return (y - y.mean()) @ (x - x.mean(axis=0)) / len(y) / np.where(spreads > 1e-9, spreads, np.inf)


def held_out_swaps(
    task: Task, among: NDArray[np.bool_], count: int, size: int, seed: int
) -> NDArray[np.signedinteger]:
    """Rows for `Task.rerun`: each gives `size` random causes their values at one held-out moment."""
    rng = np.random.default_rng(seed)
    # With few causes, swapping all of them every time would tell nothing about any one.
    size = min(size, max(among.sum() // 2, 1))
    chosen = np.zeros((count, len(among)), bool)
    chosen[:, among] = rng.permuted(np.tile(np.arange(among.sum()) < size, (count, 1)), axis=1)
    return np.where(chosen, rng.choice(held_out_moments(task), count), UNSET)


def _by_rule(task: Task, rule: str) -> np.ndarray:
    if rule == "all":
        every = np.arange(task.system.most_values)
        return np.array([np.where(every < cause.size, every, UNSET) for cause in task.causes])
    if rule == "zero":
        return np.zeros((len(task.causes), 1), int)
    if rule == "offset":
        return nudged(task, OFFSET)
    if rule not in get_args(Rule):
        raise unknown_name("choice of values", rule, get_args(Rule))
    play = task.system.recordings(task.causes, "held-out")
    middle = play.ages.shape[1] // 2  # Of the first episode.
    return as_rows(task.causes, play.donors(task.causes)[middle, :, None])


def _given(task: Task, values: Any) -> np.ndarray:
    try:
        table = np.atleast_2d(as_array(values))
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
