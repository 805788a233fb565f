"""A short run of the comparison of sound with ale-py's. `make conformance` runs it on every game."""

import pytest

from tests.conformance.sound import compare_sound


@pytest.mark.parametrize("game", ["pong", "seaquest", "pitfall2", "berzerk", "double_dunk"])
def test_every_sample_is_ale_py_s(game):
    difference, audible = compare_sound(game, frames=300)
    assert difference is None
    assert audible > 0
