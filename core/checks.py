"""Checks on the numbers that users pass in."""

import operator
from typing import Any

from core.actions import RESET_ACTION, Action
from core.errors import WorkbenchError
from core.hardware.machine import RAM_SIZE


def whole_number(value: Any, what: str, low: int, high: int) -> int:
    """`value` as an int from `low` to `high`, both included."""
    try:
        number = operator.index(value)
    except TypeError:
        raise WorkbenchError(f"{what} must be a whole number from {low} to {high}, not {value!r}.") from None
    if not low <= number <= high:
        raise WorkbenchError(f"{what} must be from {low} to {high}, not {number}.")
    return number


def cell_index(cell: Any) -> int:
    return whole_number(cell, "A RAM index", 0, RAM_SIZE - 1)


def byte(value: Any) -> int:
    return whole_number(value, "A byte", 0, 255)


def action_number(action: Any) -> int:
    if isinstance(action, int) and action == RESET_ACTION:
        return Action.NOOP.value
    return whole_number(action, "An action", 0, len(Action) - 1)
