"""All that the players do in one frame, as one number."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import repeat
from random import Random
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.vcs.console.actions import Action, action_number
from core.vcs.console.ports import held_controllers
from core.vcs.hardware import controllers as word
from core.vcs.hardware.controllers import LAST_KNOB, PLAYERS, PORTS
from resources.games import ALL_ACTIONS, Game

KEYS = "123456789*0#"
"""A keypad's, row by row."""
PORT_NAMES = ("left", "right")
_LONGEST_HOLD = 24
_WIDE = 1 << 62  # Marks a word that holds more than the first action, so that no stray number passes for one.


class Control(NamedTuple):
    """One field of a frame's word, which `core.vcs.hardware.controllers` describes."""

    name: str
    shift: int
    size: int

    @property
    def mask(self) -> int:
        return (1 << (self.size - 1).bit_length()) - 1

    def of(self, words: Any) -> Any:
        """Its value in a word, or in each of an array."""
        return (words >> self.shift) & self.mask

    def put(self, words: Any, values: Any) -> Any:
        """The same words, with these values in this field."""
        return (words & ~(self.mask << self.shift)) | (values << self.shift)


ACTIONS = tuple(
    Control(f"player {nth + 1} input" if nth else "input", nth * word.ACTION_BITS, len(Action))
    for nth in range(PLAYERS)
)
KNOBS = tuple(
    Control(f"player {nth + 1} knob", word.FIRST_KNOB_BIT + nth * word.KNOB_BITS, LAST_KNOB + 1)
    for nth in range(PLAYERS)
)
KEYPADS = tuple(
    Control(f"{side} keypad", word.FIRST_KEY_BIT + nth * word.KEY_BITS, len(KEYS) + 1)
    for nth, side in enumerate(PORT_NAMES)
)
CONTROLS = (*ACTIONS, *KNOBS, *KEYPADS)
"""By the index of their causes."""
FIRST = ACTIONS[0]
_NOOP, _PLAIN = Action.NOOP, (int, Action)
_FIELDS = sum(each.mask << each.shift for each in CONTROLS)


class Controls(int):
    """What all the players do in one frame. It is a number, and goes wherever an action does.

    Players are counted from the left port, and a port with paddles seats two. Where ale-py gives its player
    another controller, as in Pong and Surround, that one comes first. What is not plugged in does nothing.

    Args:
        *actions: An `Action` for each of up to four players. Left and right turn a paddle or a wheel.
        knobs: For each player, where to put the paddle before the action turns it: from 1, fully to the left,
            to 255. None leaves it where it is.
        keys: The key that is down on the left keypad and on the right: one of `123456789*0#`, or None.

    Example:
        console.step(wb.Controls(wb.Action.FIRE, wb.Action.LEFT, knobs=[200]))
        task = wb.Task(console, [wb.Controls(wb.Action.NOOP, wb.Action.RIGHT)] * 5)
    """

    def __new__(
        cls, *actions: int, knobs: Sequence[int | None] = (), keys: Sequence[str | None] = ()
    ) -> Self:
        values = [
            *map(action_number, _padded(actions, PLAYERS, "actions", 0)),
            *map(_knob_number, _padded(knobs, PLAYERS, "knobs", None)),
            *map(_key_number, _padded(keys, PORTS, "keys", None)),
        ]
        return cls.from_word(sum(value << each.shift for each, value in zip(CONTROLS, values, strict=True)))

    @classmethod
    def from_word(cls, number: int) -> Self:
        number &= _FIELDS
        return int.__new__(cls, number | _WIDE if number > FIRST.mask else number)

    def __reduce__(self) -> tuple[Any, tuple[int]]:
        return self.from_word, (int(self),)

    @property
    def actions(self) -> tuple[Action, ...]:
        """Those of the four players: `wb.Controls(0, 3).actions[1]` is `Action.RIGHT`."""
        return tuple(Action(each.of(self)) for each in ACTIONS)

    @property
    def knobs(self) -> tuple[int | None, ...]:
        """Where each of the four players puts the paddle: `wb.Controls(knobs=[200]).knobs[0]`."""
        return tuple(each.of(self) or None for each in KNOBS)

    @property
    def keys(self) -> tuple[str | None, ...]:
        """What is down on the left keypad and on the right: `wb.Controls(keys=["#"]).keys[0]`."""
        return tuple((None, *KEYS)[each.of(self)] for each in KEYPADS)

    def __repr__(self) -> str:
        parts = [str(int(action)) for action in _trimmed(self.actions)]
        named = {"knobs": _trimmed(self.knobs), "keys": _trimmed(self.keys)}
        parts += [f"{name}={given}" for name, given in named.items() if given]
        return f"wb.Controls({', '.join(parts)})"


def input_word(given: Any, second: Any = Action.NOOP) -> int:
    """An action as a plain number, or else `Controls`. A second player's action other than NOOP joins it."""
    if second is _NOOP and type(given) in _PLAIN and 0 <= given < FIRST.size:  # As in nearly every frame.
        return int(given)
    wide = isinstance(given, (int, np.integer)) and given >= _WIDE
    if not (wide and isinstance(given, Controls)):
        given = Controls.from_word(int(given)) if wide and are_words(given) else action_number(given)
    return with_control(given, ACTIONS[1], second) if (second := action_number(second)) else given


def with_control(given: int, control: Control, value: int) -> int:
    """The same input, with another value in one field."""
    return input_word(Controls.from_word(control.put(given, value)))


def is_plugged(game: Game, control: Control) -> bool:
    """Whether any of a game's controllers heeds it."""
    if control in KEYPADS:
        return game.controllers[KEYPADS.index(control)] == "keypad"
    held = dict(enumerate(held_controllers(game)))
    if control in KNOBS:
        return held.get(KNOBS.index(control)) == "paddle"
    return held.get(ACTIONS.index(control), "keypad") != "keypad"


def seeded_values(control: Control, seed: str) -> Iterator[int]:
    """Endless random play of one control. As in `seeded_actions`, each value is held for a while."""
    draw = Random(f"{seed} {control.name}").random
    while True:
        yield from repeat(int(draw() * control.size), 1 + int(draw() * _LONGEST_HOLD))


def are_words(numbers: Any) -> bool:
    """Whether a number, or each of an array, is an action or the number of some `Controls`."""
    numbers = numbers.astype(np.int64) if isinstance(numbers, np.ndarray) else int(numbers)
    marked = (numbers & ~_FIELDS) == _WIDE * ((numbers & _FIELDS) > FIRST.mask)
    return bool(np.all(marked)) and all(np.all(each.of(numbers) < each.size) for each in CONTROLS)


def input_array(words: ArrayLike) -> NDArray[np.integer]:
    """As they are stored: uint8 if only the first player acts, and otherwise int64."""
    array = np.array(words, np.int64)
    return array if array.max(initial=0) >= _WIDE else array.astype(np.uint8)


def played_words(game: Game, words: ArrayLike) -> NDArray[np.int64]:
    """What inputs amount to in this game: ale-py plays an illegal action of the first player as NOOP."""
    array = np.array(words, np.int64)
    if game.legal_actions == ALL_ACTIONS:
        return array
    return array & _kept_bits(game.legal_actions)[FIRST.of(array)]


@cache
def _kept_bits(legal: tuple[int, ...]) -> NDArray[np.int64]:
    """Of a word, by the first player's action."""
    return np.where(np.isin(range(FIRST.mask + 1), legal), -1, FIRST.put(-1, 0))


def _padded(given: Any, count: int, what: str, blank: Any) -> list[Any]:
    if not isinstance(given, (list, tuple, np.ndarray)) or len(given) > count:
        raise WorkbenchError(f"The {what} are a list of at most {count}, not {given!r}.")
    return [*given, *[blank] * (count - len(given))]


def _trimmed(values: Sequence[Any]) -> list[Any]:
    return list(values[: max((nth + 1 for nth, value in enumerate(values) if value), default=0)])


def _knob_number(knob: Any) -> int:
    return 0 if knob is None else whole_number(knob, "A knob's place", 1, LAST_KNOB)


def _key_number(key: Any) -> int:
    if key is not None and str(key) not in tuple(KEYS):
        raise WorkbenchError(f"A keypad's key is one of {KEYS}, or None, not {key!r}.")
    return 0 if key is None else KEYS.index(str(key)) + 1
