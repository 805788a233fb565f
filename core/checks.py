"""Checks on the numbers that users pass in."""

import operator
from typing import Any

import numpy as np

from core.actions import RESET_ACTION, Action
from core.errors import WorkbenchError
from core.hardware.machine import RAM_SIZE

_ACTION_NUMBERS = {int(action): int(action) for action in Action} | {RESET_ACTION: 0}


def whole_number(value: Any, what: str, low: int, high: int) -> int:
    """`value` as an int from `low` to `high`, both included."""
    try:
        number = operator.index(value)
    except TypeError:
        raise WorkbenchError(f"{what} must be a whole number from {low} to {high}, not {value!r}.") from None
    if not low <= number <= high:
        shown = number if number.bit_length() < 200 else "a number so long"
        raise WorkbenchError(f"{what} must be from {low} to {high}, not {shown}.")
    return number


def cell_index(cell: Any) -> int:
    return whole_number(cell, "A RAM index", 0, RAM_SIZE - 1)


def byte(value: Any) -> int:
    return whole_number(value, "A byte", 0, 255)


def action_number(action: Any) -> int:
    if isinstance(action, (int, np.integer)) and action in _ACTION_NUMBERS:
        return _ACTION_NUMBERS[int(action)]
    raise WorkbenchError(f"An action is a whole number from 0 to {len(Action) - 1}, not {action!r}.")
