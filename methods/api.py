"""What a method is written with, so that a built-in one reads like a plug-in."""

from core.study import WorkbenchError
from core.study.forms import CauseSet, Circuit, EdgeCircuit, Subspace
from core.study.method import method
from core.study.parameters import About, Rule
from core.study.results import Attribution, Extra, Graph
from core.study.subject import Access, Subject
from core.study.system import lacking

__all__ = [
    "About",
    "Access",
    "Attribution",
    "CauseSet",
    "Circuit",
    "EdgeCircuit",
    "Extra",
    "Graph",
    "Rule",
    "Subject",
    "Subspace",
    "WorkbenchError",
    "lacking",
    "method",
]
