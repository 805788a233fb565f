"""Score, lives and game over, read from RAM by each game's rules.

Rules are package data (see `resources.games.Game`), never user input. They are Python
expressions over console RAM ``R``, cartridge RAM ``SC``, the mode ``M`` and the functions in `_VOCABULARY`.
After each frame, unless the game's ``only_if`` is false, its ``score`` is worked out and its
``rules``, a list of assignments, run in order. ``reward``, ``lives``, ``game_over`` and the
names in the game's ``memory`` keep their values from frame to frame; other names do not.

What users give is in another language, which is parsed and not run: see `own_rules`.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from resources.games import Game


class Tally(NamedTuple):
    """How the game stands after a frame."""

    reward: int
    lives: int
    game_over: bool
    memory: tuple[int, ...]


class Rules:
    """One game's rules. They hold no state: all of that is in the `Tally`."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.memory_names = tuple(name for name, _ in game.memory)
        self.advance = _compile_rules(game)
        """From a tally, and both RAMs at the end of the next frame, to the tally after that frame."""
        self._own_score = None
        if game.own_score or game.own_lives or game.own_game_over:
            from core.vcs.console.own_rules import overruled, reader  # It is built on this module.

            self.advance = overruled(self.advance, game)
            self._own_score = reader(game.own_score) if game.own_score else None

    def __reduce__(self) -> tuple[type["Rules"], tuple[Game]]:
        return Rules, (self._game,)  # Compiled functions cannot be pickled.

    def start(self) -> Tally:
        """The tally of a new game."""
        memory = tuple(value for _, value in self._game.memory)
        return Tally(0, self._game.initial_lives, False, memory)

    def points(self, ram: bytes, cartridge_ram: bytes) -> int | None:
        """The score that RAM shows, or None if the game keeps no score."""
        if self._own_score:
            return self._own_score(ram)
        if self._game.score is None:
            return None
        return int(_compile_expression(self._game.score)(ram, cartridge_ram, ram, self._game.played_mode))


def holds(expression: str, ram: bytes, cartridge_ram: bytes, ram_before: bytes, mode: int = 0) -> bool:
    """Whether a boot step's condition is met. It knows `ram_before` as ``R0``."""
    return bool(_compile_expression(expression)(ram, cartridge_ram, ram_before, mode))


_DECIMAL = tuple(10 * (byte >> 4) + (byte & 15) for byte in range(256))


def _bcd(units: int, hundreds: int = 0, ten_thousands: int = 0) -> int:
    return _DECIMAL[units] + 100 * _DECIMAL[hundreds] + 10_000 * _DECIMAL[ten_thousands]


def _digits(*lowest_first: int) -> int:
    number = 0
    for digit in reversed(lowest_first):
        number = 10 * number + digit
    return number


_VOCABULARY: dict[str, Any] = {
    "bcd": _bcd,
    "digits": _digits,
    "blank": lambda digit: 0 if digit == 10 else digit,  # Games draw digit 10 as a space.
    "signed": lambda byte: byte - 256 if byte >= 128 else byte,
    "popcount": int.bit_count,
}


@cache
def _compile_expression(expression: str) -> Callable[[bytes, bytes, bytes, int], int]:
    function: Callable[..., int] = eval(f"lambda R, SC, R0, M: {expression}", dict(_VOCABULARY))
    return function


@cache
def _compile_rules(game: Game) -> Callable[[Tally, bytes, bytes], Tally]:
    """Join the rules into one function with local variables, because it runs on every frame."""
    memory = "".join(f"{name}, " for name, _ in game.memory)
    lines = [
        "def advance(tally, R, SC):",
        f"reward, lives, game_over, ({memory}) = tally",
        f"if not ({game.only_if or True}): return tally",
        f"score = {game.score}",
        *game.rules,
        f"return Tally(reward, lives, bool(game_over), ({memory}))",
    ]
    namespace: dict[str, Any] = _VOCABULARY | {"Tally": Tally, "M": game.played_mode}
    exec(compile("\n    ".join(lines), f"<rules of {game.title}>", "exec"), namespace)
    advance: Callable[..., Tally] = namespace["advance"]
    return advance
