"""A truth over held-out play is the same from any state, so a game keeps it on disk."""

from dataclasses import dataclass

import numpy as np
import pytest

import workbench as wb
from oracle.claims import maps
from oracle.claims.judges import JUDGES

CLAIMS = wb.load_protocol("claims")


@dataclass(frozen=True)
class UsersByte(wb.RamByte):
    pass


@pytest.fixture
def sweeps(monkeypatch, tmp_path):
    """Grows with each moment of play that is run."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    made, necessities = [], maps.necessities
    monkeypatch.setattr(maps, "necessities", lambda *given: made.append(1) or necessities(*given))
    return made


def relevance(frames=0, game="pong", **changes):
    console = wb.Console(game)
    for _ in range(frames):
        console.step(wb.Action.FIRE)
    task = wb.Task(console, [0, 0], wb.RamByte(49), [54, 56, 58]).replace(**changes)
    return JUDGES["relevance"].measure(wb.Oracle(task), CLAIMS)


def test_another_state_finds_it_ready_and_as_it_would_have_measured_it(sweeps, monkeypatch, tmp_path):
    relevance()
    measured = len(sweeps)
    kept = relevance(90)
    assert len(sweeps) == measured > 0
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    assert np.array_equal(kept, relevance(90))
    assert kept.any()
    assert len(sweeps) == 2 * measured


@pytest.mark.parametrize(
    "change",
    [{"game": "breakout"}, {"actions": [0] * 3}, {"output": wb.RamByte(54)}, {"causes": [58, 56, 54]}],
    ids=lambda change: next(iter(change)),
)
def test_another_question_is_measured_afresh(sweeps, change):
    relevance()
    sweeps.clear()
    relevance(**change)
    assert sweeps


def test_an_output_of_the_users_own_is_not_kept(sweeps):
    relevance(output=UsersByte(49))
    sweeps.clear()
    relevance(output=UsersByte(49))
    assert sweeps
