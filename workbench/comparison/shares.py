"""An explanation set against the truth: each cause's share of the weight, and what went wrong."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.study.method import ORACLE, REGISTRY
from core.study.protocol import Protocol
from core.study.results import Explanation
from core.study.study import Study
from core.study.truth import Truth
from oracle.protocols import measures_of
from workbench.comparison.naming import Names, cause_name
from workbench.registry import list_methods

EXPECTED = "expected answer"
"""Stands where a method's id would, which can hold no space."""

Shares = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class CauseComparison:
    study: Study
    explanation: Explanation
    signed: Shares
    """Each cause's weight over the sum of the absolute weights."""
    true: Shares | None
    """The same of the truth, if that is known."""
    leaves_out_output: bool = False
    """Whether the output is itself one of the causes, and the protocol gives it no share."""

    @classmethod
    def of(cls, study: Study, explanation: Explanation, protocol: Protocol) -> Self:
        truth = study.truth(protocol, explanation.lag)
        left_out = ~measures_of(protocol).scored(study.task)
        true = None if truth is None else _shares(truth, left_out)
        return cls(study, explanation, _shares(explanation, left_out), true, bool(left_out.any()))

    @property
    def shares(self) -> Shares:
        return np.abs(self.signed)

    @property
    def difference(self) -> Shares:
        """Above zero where weight was invented, and below where it was missed."""
        return 0 * self.signed if self.true is None else self.shares - self.true

    def top(self, count: int) -> list[int]:
        return top_causes(self.shares, self.true, count)

    def strongest(self, names: Names) -> str:
        """The top three causes with their shares, in words."""
        shares, causes = self.shares, self.study.task.causes
        top = [at for at in np.argsort(-shares, kind="stable")[:3] if shares[at]]
        return ", ".join(f"{cause_name(causes[at], names)} {shares[at]:.0%}" for at in top) or "none"


def top_causes(said: Shares, true: Shares | None, count: int) -> list[int]:
    """The strongest causes. The last two places go to those that were missed most, if any were."""
    difference = 0 * said if true is None else said - true
    strongest = [int(each) for each in np.argsort(-said, kind="stable") if said[each]]
    missed = [int(each) for each in np.argsort(difference)[:count] if difference[each] < -0.02]
    chosen = list(dict.fromkeys(strongest[: count - 2] + missed + strongest[:count]))[:count]
    return sorted(chosen, key=lambda each: -said[each])


def title_of(method: str) -> str:
    if not REGISTRY:
        list_methods()
    titles = {ORACLE: "Oracle", EXPECTED: "Expected answer"}
    return REGISTRY[method].title if method in REGISTRY else titles.get(method, method)


def _shares(result: Explanation | Truth, left_out: NDArray[np.bool_]) -> Shares:
    """A graph credits a cause with its outgoing edges. A map loses the causes that are not scored."""
    weights = np.array(result.values, float) / (np.abs(result.values).max() or 1)
    if result.form == "graph":
        np.fill_diagonal(weights, 0)
        weights = np.abs(weights).sum(axis=1)
    else:
        weights[left_out] = 0
    return weights / (np.abs(weights).sum() or 1)
