"""What a protocol does: it sets tasks, measures their truths, and scores explanations.

A `Protocol` holds settings, two of which name objects: its `tasks` a `TaskRule`, and its `measures` a
`Measures`. The two tables here are the only place where those names are looked up. Start with `base`.
"""

from core.study.protocol import Protocol
from core.study.results import Explanation, Score
from core.study.truth import Truth
from oracle.protocols.base import Measures, TaskRule
from oracle.protocols.by_class import ClassMeasures
from oracle.protocols.by_object import ObjectMeasures
from oracle.protocols.family_tasks import FamilyTasks
from oracle.protocols.given_tasks import GivenTasks
from oracle.protocols.published import PublishedMeasures, PublishedTasks
from oracle.protocols.seeded_tasks import SeededTasks
from oracle.protocols.standard import StandardMeasures

_TASKS: dict[str, type[TaskRule]] = {
    "seeded": SeededTasks,
    "published": PublishedTasks,
    "families": FamilyTasks,
    "given": GivenTasks,
}
_MEASURES: dict[str, type[Measures]] = {
    "standard": StandardMeasures,
    "published": PublishedMeasures,
    "claims": StandardMeasures,
    "classes": ClassMeasures,
    "objects": ObjectMeasures,
}
"""A claim's mark is in `oracle.claims`. Whatever wants one truth of a map under "claims" gets necessity's."""


def tasks_of(protocol: Protocol) -> TaskRule:
    return _TASKS[protocol.tasks](protocol)


def measures_of(protocol: Protocol) -> Measures:
    return _MEASURES[protocol.measures](protocol)


def score(explanation: Explanation, truth: Truth) -> Score:
    """An explanation's score, under the protocol that the truth was measured for. It needs no system."""
    return measures_of(truth.protocol).score(explanation, truth)
