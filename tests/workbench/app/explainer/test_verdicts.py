import numpy as np
import pytest

import workbench as wb
from core.study.truth import Truth
from workbench.app.explainer.reading import Reading
from workbench.app.explainer.verdicts import verdict
from workbench.explaining import list_methods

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
    return Reading.of(study, wb.Attribution(np.array(weights, float), method=method, **details), protocol)


def test_the_difference_tells_missed_from_invented_whatever_the_signs():
    assert read([0, -2, 6]).difference.tolist() == [-0.75, 0, 0.75]


@pytest.mark.parametrize(
    ("reading", "headline", "words"),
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
def test_a_verdict_names_the_cause_and_the_reason(reading, headline, words):
    found = verdict(read(**reading), NAMES)
    assert found.headline == headline
    assert words in found.why
