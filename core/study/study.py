"""A task together with all that has been found out about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from core.study.coalitions import Coalitions
from core.study.display import RankedResult, ShownResult
from core.study.protocol import Protocol
from core.study.results import Explanation, Extra, Score
from core.study.task import Task
from core.study.truth import Effects, Footprints, Truth

AnyTask = TypeVar("AnyTask", bound=Task)


@dataclass(frozen=True, eq=False)
class Finding(RankedResult):
    """One method's explanation, and its score if it has one.

    Example:
        wb.Finding(explanation, oracle.score(explanation))
    """

    explanation: Explanation
    score: Score | None = None
    curves: Mapping[str, Extra] | None = field(default=None, repr=False)
    """Its "deletion" and "insertion" curves, if they have been measured."""


@dataclass(frozen=True, eq=False)
class MarkedAnswer:
    """A method's answer to one claim, beside that claim's truth.

    Attributes:
        finding: The answer, over the causes that were asked about, and its mark.
        truth: The exact answer in the same form; None if the task has none, and then the score says why.
        asked: Which of the study's causes the question holds, by place.
        table: Of a contribution or a minimal set: the output for every subset of those causes.
        best: The best mark that is known to be within reach.

    Example:
        wb.compare_methods(task, ["occlusion"]).answers["occlusion"].truth.values
    """

    finding: Finding
    truth: Explanation | None
    asked: tuple[int, ...]
    table: Coalitions | None = field(default=None, repr=False)
    best: float = 1.0


@dataclass(eq=False)
class Study(ShownResult, Generic[AnyTask]):
    """What a session keeps of a task. All of it can be viewed, and scored again, without the ROM.

    Args:
        task: The question.
        findings: What methods said of it.
        truths: From `Oracle.truth`, one for each protocol and lag.
        effects: From `Oracle.effects`.
        footprints: From `Oracle.footprints`.
        marked: Answers beside the truths of their claims, from `compare_methods`.

    Example:
        wb.Study(task, [wb.Finding(explanation)], truths=[oracle.truth()])
    """

    task: AnyTask
    findings: list[Finding] = field(default_factory=list)
    truths: list[Truth] = field(default_factory=list)
    effects: list[Effects] = field(default_factory=list)
    footprints: Footprints | None = None
    stored_screen: NDArray[np.uint8] | None = field(default=None, repr=False)
    marked: list[MarkedAnswer] = field(default_factory=list, repr=False)
    stored_y: float | None = field(default=None, repr=False, kw_only=True)
    """The task's `y` in a session, so that it can be saved again without the plug-in that has its output."""

    @property
    def screen(self) -> NDArray[np.uint8]:
        """The undisturbed picture at the horizon, as palette indices, (height, 160)."""
        return self.task.system.picture() if self.stored_screen is None else self.stored_screen

    def truth(self, protocol: Protocol, lag: int | None = None) -> Truth | None:
        """The kept truth for attributions, or for graphs of this lag: `study.truth(wb.load_protocol())`."""
        return next((each for each in self.truths if (each.protocol, each.lag) == (protocol, lag)), None)
