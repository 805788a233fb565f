"""What a gradient costs, in plain re-runs that share no work.

The prices come from `python -m benchmarks.twin_cost`, as means over the core games at 15 frames. They are
constants, so that a method's bill is the same on every computer, and stays so when a rule is made faster.
The traced rules all pay what "secant", the dearest, costs.
"""

from math import ceil
from typing import Any

from core.study.task import Task
from core.support.errors import unknown_name
from core.vcs.console.ports import held_controllers

RULES = ("secant", "exact", "content", "guided", "deeplift")

_TRACED = 9
_TRACED_UP_TO, _CAUSES_PER_RUN = 128, 80  # More causes than RAM has, as in a whole ROM, cost a little more.
_TRACED_BY_FRAME = 19
_EXACT_BASE, _EXACT_PER_CAUSE = 6, 0.33
_EXACT_PER_FRAME = 40


def gradient_cost(task: Task, rule: str) -> int:
    """Of one row's forward pass and its gradient in the task's causes."""
    check_rule(rule)
    if rule == "exact":
        return ceil(_EXACT_BASE + _EXACT_PER_CAUSE * len(task.causes))
    traced = _TRACED + max(len(task.causes) - _TRACED_UP_TO, 0) // _CAUSES_PER_RUN
    measured = len(measured_columns(task))
    return traced + (measured and ceil(_EXACT_BASE + _EXACT_PER_CAUSE * measured))


def traces_buttons(task: Any) -> bool:
    """Tangents follow the first player's joystick or paddle, and no other control."""
    return held_controllers(task.rom.game)[0] != "driving"


def measured_columns(task: Any) -> list[int]:
    """The causes that no tangent follows, and whose slopes every rule therefore measures by re-runs."""
    inputs = [(column, cause) for column, cause in enumerate(task.causes) if cause.kind == "input"]
    return [column for column, cause in inputs if cause.index or not traces_buttons(task)]


def ram_gradient_cost(task: Task, rule: str) -> int:
    """Of `Twin.ram_gradients`, which is in all of RAM before every frame, whatever the causes."""
    check_rule(rule)
    return _EXACT_PER_FRAME * task.horizon if rule == "exact" else _TRACED_BY_FRAME


def check_rule(rule: str) -> None:
    if rule not in RULES:
        raise unknown_name("gradient rule", str(rule), RULES)
