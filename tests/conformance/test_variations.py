"""A sample of the modes and difficulties, against ale-py. `variations.py` checks them all."""

import pytest

import workbench as wb
from resources.games import known_games
from tests.conformance.reference import Reference
from tests.conformance.variations import check_variation


@pytest.mark.parametrize(
    ("game", "mode", "difficulty"),
    [
        ("breakout", 4, 1),
        ("breakout", None, 1),
        ("surround", 0, None),  # Choosing the default mode is one more reset.
        ("adventure", 2, 3),  # Its presses are of random length.
        ("double_dunk", 10, None),  # It walks a menu.
        ("ms_pacman", 2, None),
        ("video_cube", 4102, 1),  # It takes more rounds than a default mode may.
    ],
)
def test_a_variation_is_identical_to_ale_py(game, mode, difficulty):
    assert check_variation(game, mode, difficulty, frames=40) is None


def test_as_many_modes_are_known_as_ale_py_lists():
    counts = [len(game.modes) for game in known_games().values() if len(game.modes) > 1]
    assert (len(counts), sum(counts)) == (61, 520)


@pytest.mark.parametrize(("mode", "reward"), [(1, 1), (11, -1)])
def test_losing_checkers_swaps_the_signs_of_the_reward(mode, reward):
    ours, theirs = wb.Console("video_checkers", mode=mode), Reference("video_checkers")
    theirs.choose(mode, None)
    for cell in range(0x23):
        if ours.ram[cell] in (0x90, 0xA0):
            ours.poke(cell, 0)
            theirs.poke(cell, 0)
    assert ours.step() == theirs.step(0) == reward
