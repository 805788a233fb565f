"""Which family a method belongs to."""

from collections.abc import Sequence

from core.reporting.leaderboard import Record
from core.study.method import CONSTANT, GRAPH_ORACLE, ORACLE
from core.study.subject import Access
from resources.study import published_rows
from workbench.batch.sweeps import method_of
from workbench.registry import list_methods

_FAMILY_OF = {Access.INTERVENE: "intervention", Access.GRADIENT: "gradient", Access.OBSERVE: "observation"}


def family_of(records: Sequence[Record], grouping: str) -> str:
    """Of one method: as in the "study"; or by "access", the strongest that it declares or mostly used."""
    method, costs = method_of(records[0].method), [record.cost for record in records]
    if any(cost.bypassed for cost in costs):
        return "flagged"
    if method in (ORACLE, GRAPH_ORACLE):
        return "oracle"
    known = next((each for each in list_methods(vision=True) if each.id == method), None)
    if known.tradition == "control" if known else method == CONSTANT:
        return "control"
    if grouping == "study":
        return getattr(published_rows().get(method), "family", None) or "other"
    if sum(cost.interventions for cost in costs) > sum(cost.gradients for cost in costs):
        return "intervention"
    return next((name for access, name in _FAMILY_OF.items() if known and access in known.access), "other")
