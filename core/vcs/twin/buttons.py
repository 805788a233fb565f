"""An action as five buttons, each pressed or not, so that an input has a derivative."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.vcs.console.actions import Action
from core.vcs.console.controls import FIRST
from core.vcs.hardware import controllers

BUTTONS = (Action.UP, Action.DOWN, Action.LEFT, Action.RIGHT, Action.FIRE)
_BITS = controllers.BUTTONS[list(BUTTONS)]


def _action(bits: int) -> int:
    for opposites in (controllers.UP | controllers.DOWN, controllers.LEFT | controllers.RIGHT):
        bits &= ~opposites if (bits & opposites) == opposites else bits
    return list(controllers.BUTTONS).index(bits)


_ACTIONS = np.array([_action(bits) for bits in range(1 << len(BUTTONS))])


def buttons_of(actions: ArrayLike) -> NDArray[np.int64]:
    """1 for each button that the first player presses, along a new last axis."""
    return ((controllers.BUTTONS[FIRST.of(np.asarray(actions))][..., None] & _BITS) != 0).astype(np.int64)


def actions_of(buttons: NDArray[np.int64]) -> NDArray[np.int64]:
    """The reverse. Opposite directions cancel, as a joystick cannot point both ways."""
    return _ACTIONS[buttons @ _BITS]
