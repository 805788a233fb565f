"""Seeded play, for demonstrations and for recordings."""

from collections.abc import Iterator
from itertools import repeat
from random import Random

from resources.games import Game

_LONGEST_HOLD = 24


def seeded_actions(game: Game, seed: int | str) -> Iterator[int]:
    """Endless random actions. Each is held for a while, since a new one on every frame gets nowhere."""
    draw = Random(seed).random  # The one method whose stream Python promises to keep.
    while True:
        action = game.minimal_actions[int(draw() * len(game.minimal_actions))]
        yield from repeat(action, 1 + int(draw() * _LONGEST_HOLD))
