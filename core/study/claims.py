"""What a method can claim to answer, and a task put to it as one of those questions."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.study.causes import UNSET, checked_values
from core.study.task import Task
from core.support.checks import as_numbers, listed, unbatched, whole_number
from core.support.errors import WorkbenchError, unknown_name


class Wording(NamedTuple):
    question: str
    mark: str


MARKS = {
    "overlap": "the share of the answer's weight that lies where the truth's does",
    "skill": "1 minus the answer's error as a share of the truth's size",
    "size ratio": "the smallest size that reaches a set's own goal over the set's size, or 0 if it misses",
    "share kept": "the share of the difference that its top nodes or edges carry alone",
    "interchange": "how well swapping the subspace moves its object, and no other",
    "average precision": "the area under precision and recall",
}
CLAIMS: dict[str, Wording] = {
    "necessity": Wording("Which causes, set alone, move the output?", "overlap"),
    "slope": Wording("What does one step of each cause do?", "skill"),
    "contribution": Wording("How is the change from this baseline shared out?", "skill"),
    "minimal_set": Wording("What is the smallest set that keeps, or flips, the output?", "size ratio"),
    "circuit": Wording("Which cells at which frames carry this difference?", "share kept"),
    "variable": Wording("Where is this quantity held, in a basis that hides the cells?", "interchange"),
    "relevance": Wording("Over play, which cells drive this output?", "overlap"),
    "wiring": Wording("Which cell drives which, one frame on?", "average precision"),
}
AGAINST_A_BASELINE = ("contribution", "minimal_set", "circuit")
_CUTS = 4


@dataclass(frozen=True, eq=False)
class Question:
    """A task, put as one claim's question. `wb.explain` takes it in place of the task.

    A method may then spend its whole budget, and pays for a gradient what that costs.

    Args:
        task: What to explain.
        claim: "necessity", "slope", "contribution", "minimal_set", "circuit", "variable", "relevance" or
            "wiring".
        baseline: A value for each cause, (causes,), or "zero"; for "contribution", "minimal_set" and
            "circuit" alone.
        rotation: For "variable": the seed of the rotation through which the method sees the causes.

    Example:
        question = wb.Question(task.replace(causes=[49, 54, 58]), "contribution", baseline=[100, 80, 0])
        wb.Oracle(question.task).score(wb.explain("kernel_shap", question), "claims").value
    """

    task: Task
    claim: str
    baseline: NDArray[np.int64] | None = field(default=None, repr=False)
    rotation: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.task, Task):
            raise WorkbenchError(f"A question is about a Task, not a {type(self.task).__name__}.")
        whole_number(self.rotation, "The seed of the rotation", 0, 2**63 - 1)
        if (self.baseline is None) == (checked_claim(self.claim) in AGAINST_A_BASELINE):
            needs = "needs a" if self.baseline is None else "takes no"
            raise WorkbenchError(f"A question of {self.claim} {needs} baseline.")
        if self.baseline is not None:
            self.__dict__["baseline"] = checked_baseline(self.task, self.baseline)


def checked_claim(claim: Any) -> str:
    if not isinstance(claim, str) or claim not in CLAIMS:
        raise unknown_name("claim", str(claim), CLAIMS)
    return claim


def checked_baseline(task: Task, baseline: Any) -> NDArray[np.int64]:
    zero = isinstance(baseline, str) and baseline == "zero"
    values = np.zeros(len(task.causes)) if zero else unbatched(as_numbers(baseline, "A baseline"))
    if values.shape != task.values.shape or (values == UNSET).any():
        raise WorkbenchError(f"A baseline has one value for each of the {len(task.causes)} causes.")
    return checked_values(task.causes, [values])[0].astype(np.int64)


def usual_cuts(horizon: int) -> tuple[int, ...]:
    """The frames before which a circuit has its nodes: 0, 4, 8 and 12 of 15."""
    return tuple(range(0, max(horizon, 2), -(-horizon // _CUTS)))


def checked_cuts(cuts: Any, horizon: int) -> tuple[int, ...]:
    frames = tuple(whole_number(cut, "A circuit's cut", 0, horizon) for cut in listed(cuts, most=horizon + 1))
    if frames[:1] != (0,) or (np.diff(frames) <= 0).any():
        raise WorkbenchError(f"A circuit's cuts are frames that rise from 0, unlike {list(frames)}.")
    return frames
