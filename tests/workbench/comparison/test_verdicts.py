import numpy as np
import pytest

import workbench as wb
from core.study.truth import Truth
from workbench.comparison.shares import CauseComparison
from workbench.comparison.verdicts import truth_verdict, verdict
from workbench.registry import list_methods

NAMES = {0: "a", 1: "b", 2: "c"}


def read(weights, method="saliency", nudge=None, **details):
    """Against a truth in which a holds three quarters of the effect, b the rest and c none."""
    list_methods()
    protocol, none = wb.load_protocol(), np.zeros((3, 256), bool)
    truth = Truth(
        np.array([3.0, 1, 0]), np.ones(3, bool), np.zeros((0, 3), bool), np.zeros(0, bool), protocol
    )
    effects = [] if nudge is None else [wb.Effects(np.full((3, 256), nudge), none, none, 1.0 * none)]
    study = wb.Study(wb.Task(wb.Console("pong"), causes=NAMES), truths=[truth], effects=effects)
    return CauseComparison.of(
        study, wb.Attribution(np.array(weights, float), method=method, **details), protocol
    )


def test_the_difference_tells_missed_from_invented_whatever_the_signs():
    assert read([0, -2, 6]).difference.tolist() == [-0.75, 0, 0.75]


@pytest.mark.parametrize(
    ("compared", "headline", "words"),
    [
        ({"weights": [-6, 2, 0]}, "Agrees with the truth", "100%"),
        ({"weights": [0, 0, 0]}, "Empty: misses a", "75%"),
        ({"weights": [1, 15, 0], "kind": "slope", "nudge": 1.0}, "Underrates a", "per step of 1"),
        ({"weights": [1, 0, 9], "kind": "slope", "nudge": 0.0}, "Underrates a", "steep in c"),
        ({"weights": [1, 2, 0]}, "Underrates a", "b gets too much"),
        ({"weights": [0, 1, 3], "method": "tuning"}, "Misses a", "bystander"),
        ({"weights": [0, 1, 0], "kind": "slope", "nudge": 0.0}, "Misses a", "no slope"),
        ({"weights": [0, 1, 0], "kind": "slope", "nudge": 1.0}, "Misses a", "the gradient does not"),
    ],
)
def test_a_verdict_names_the_cause_and_the_reason(compared, headline, words):
    found = verdict(read(**compared), NAMES)
    assert found.headline == headline
    assert words in found.why


def test_the_truth_says_that_a_cell_s_own_value_is_left_out():
    protocol = wb.load_protocol()
    truth = Truth(np.array([3.0, 0]), np.ones(2, bool), np.zeros((0, 2), bool), np.zeros(0, bool), protocol)
    study = wb.Study(wb.Task(wb.Console("pong"), [0], wb.RamByte(0), causes=[0, 1]), truths=[truth])
    compared = CauseComparison.of(study, wb.Attribution(truth.values), protocol)
    assert truth_verdict(compared, NAMES).headline == "Nothing else decides it"
    assert "own earlier value is left out" in truth_verdict(compared, NAMES).why
    assert "No other cause" in verdict(compared, NAMES).why
    assert "left out" not in truth_verdict(read([3, 1, 0]), NAMES).why


@pytest.mark.parametrize("details", [{"kind": "slope", "nudge": 1.0}, {"method": "tuning"}])
def test_an_empty_answer_gives_its_own_reason_and_no_other(details):
    reason = "The map is empty: a gradient costs 9 runs, which is over the budget."
    found = verdict(read([0, 0, 0], warnings=[reason], **details), NAMES)
    assert found.why == f"{reason} a has 75% of the true effect."
