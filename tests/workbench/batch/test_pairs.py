from dataclasses import replace
from statistics import fmean

import pytest

from core.support.errors import WorkbenchError
from tests.support.boards import STANDARD, record
from tests.support.claim_boards import claims_board
from workbench.batch.aggregation import aggregate
from workbench.batch.differences import paired_differences
from workbench.batch.pairs import compare_rows

SCORES = {("a", 0): (0.9, 0.5), ("a", 1): (0.4, 0.2), ("b", 0): (0.1, 0.2), ("c", 0): (0.7, None)}
BOARD = aggregate(
    [
        record(id, game, F, episode)
        for (game, episode), both in SCORES.items()
        for id, F in zip(("lime", "rise"), both, strict=True)
    ],
    STANDARD,
)


def test_games_are_paired_and_an_undefined_score_is_left_out():
    pair = compare_rows(BOARD, "lime", "rise")
    assert [pair.overall] == list(paired_differences(BOARD, ["lime"]))
    assert {game: (it.difference, it.interval) for game, it in pair.games.items()} == {
        "a": (0.3, (0.2, 0.4)),
        "b": (-0.1, None),
    }
    assert pair.summary.endswith("higher in 1 and lower in 1 of 2 games.")


def test_under_claims_the_games_add_up_to_the_difference_of_the_marks():
    board = claims_board()
    for row in board.claims:
        for other, lead in row.differences.items():
            pair = compare_rows(board, row.id, other, row.claim, row.budget)
            assert pair.overall.interval == (lead.low, lead.high)
            assert fmean(it.difference for it in pair.games.values()) == pytest.approx(lead.score, abs=2e-4)


@pytest.mark.parametrize(
    ("board", "asked", "words"),
    [
        (BOARD, ("lime", "rice"), "did you mean 'rise'"),
        (BOARD, ("lime", "rise", "slope"), "under claims"),
        (replace(BOARD, records=()), ("lime", "rise"), "needs the run's records"),
        (claims_board(), ("occlusion", "saliency"), "do not both answer"),
        (claims_board(), ("occlusion", "ceiling", "necessity", 7), "The budgets of necessity are"),
        ("results", ("lime", "rise"), "not of a str"),
    ],
)
def test_what_cannot_be_compared_says_why(board, asked, words):
    with pytest.raises(WorkbenchError, match=words):
        compare_rows(board, *asked)
