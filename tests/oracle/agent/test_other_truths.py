"""The RAM truth and the closed-loop truth, on agents whose weights are set by hand."""

import numpy as np
import pytest
from scipy.stats import ttest_rel

import workbench as wb
from oracle.agent.closed_loop import PairedReturns
from tests.support.rally_moments import BALL, LIVES, PADDLE, SCORE, moment_of, short_recordings  # noqa: F401


def test_the_ram_truth_finds_the_cells_that_place_the_ball_and_the_paddle():
    truth = wb.ram_truth(moment_of("rally-distractor"))
    assert set(truth.effects.top(2)["name"]) == {"ball_x", "paddle_x"}
    assert [truth.by_object[name] for name in (SCORE, LIVES)] == [0, 0]
    assert truth.by_object[PADDLE] == truth.by_cell[0] > 0


def test_the_return_needs_the_ball_and_not_an_ignored_score():
    truth = wb.closed_loop_truth(moment_of("rally-distractor"), ["ball", SCORE], frames=200, episodes=2)
    assert truth.usual == 2
    assert truth.by_object[SCORE] == (0, (0, 0), 2, 0)
    assert truth.by_object[BALL].mean <= -1


def test_the_interval_is_that_of_a_paired_test():
    usual, edited = [5, 3, 8, 6], [1, 2, 3, 6]
    episodes = [PairedReturns(u, {BALL: e}, {BALL: 0}) for u, e in zip(usual, edited, strict=True)]
    found = wb.ClosedLoopTruth((*episodes, PairedReturns(9, {PADDLE: 4}, {PADDLE: 3})), 100).by_object
    assert found[BALL].interval == pytest.approx(tuple(ttest_rel(edited, usual).confidence_interval()))
    assert found[BALL].mean == np.mean(edited) - np.mean(usual)
    assert found[PADDLE] == (-5, None, 1, 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frames": 0}, "frames must be from 1"),
        ({"episodes": 10**9}, "episodes"),
        ({"objects": "bat"}, "no object"),
    ],
)
def test_bad_input_gets_a_sentence(options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.closed_loop_truth(moment_of("rally-ball"), **options)
