"""What can be set in an agent, and what can be read of its decision."""

from abc import abstractmethod
from dataclasses import dataclass, field
from functools import lru_cache
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from core.agent.moment import AgentMoment
from core.agent.network import Decision
from core.study.causes import Cause
from core.study.system import Output
from core.support.checks import briefly
from core.support.errors import WorkbenchError, unknown_name

PIXEL, OBJECT, UNIT = "pixel", "object", "unit"


@dataclass(frozen=True, order=True, repr=False)
class AgentCause(Cause):
    """A pixel or a hidden unit, with 256 levels; or an object, which is 1, or 0 when it is painted out."""

    name: str = field(default="", compare=False)

    @property
    def size(self) -> int:
        return 2 if self.kind == OBJECT else 256

    def __str__(self) -> str:
        return self.name or f"{self.kind} {self.index}"


@lru_cache(4)
def pixel_causes(shape: tuple[int, int, int]) -> tuple[AgentCause, ...]:
    """Of one frame of the network's input, by channel and then in reading order."""
    return tuple(
        AgentCause(PIXEL, index, name=f"pixel ({x}, {y})" + f" of channel {channel}" * (shape[0] > 1))
        for index, (channel, y, x) in enumerate(np.ndindex(shape))
    )


class AgentOutput(Output):
    kind: ClassVar[str]
    """As `output_at` takes it."""

    @abstractmethod
    def head(self, decision: Decision) -> Tensor:
        """All that the network gives of its kind, (batch, actions) or (batch, 1)."""

    @abstractmethod
    def read(self, decision: Decision) -> Tensor:
        """(batch,), with gradients."""


@dataclass(frozen=True)
class ActionOdds(AgentOutput):
    """log(p / (1 - p)) for one action. Unlike p, it still moves where the agent is all but certain."""

    index: int
    name: str
    kind = "action"

    def head(self, decision: Decision) -> Tensor:
        return decision.logits

    def read(self, decision: Decision) -> Tensor:
        logits = decision.logits.double()
        others = torch.arange(logits.shape[1]) != self.index
        return logits[:, self.index] - logits[:, others].logsumexp(1)

    def __str__(self) -> str:
        return f"the log-odds of {self.name}"


@dataclass(frozen=True)
class StateValue(AgentOutput):
    kind = "value"

    def head(self, decision: Decision) -> Tensor:
        return decision.value[:, None]

    def read(self, decision: Decision) -> Tensor:
        return decision.value.double()

    def __str__(self) -> str:
        return "the value"


def output_at(moment: AgentMoment, output: str) -> AgentOutput:
    """By its name: "action" for the one that the agent prefers at this moment, or "value"."""
    if not isinstance(moment, AgentMoment):
        raise WorkbenchError(f"This takes a moment from wb.agent_moment, not {briefly(moment)}.")
    if output not in ("action", "value"):
        raise unknown_name("output of an agent", str(output), ("action", "value"))
    if output == "action":
        return ActionOdds(moment.choice, moment.action.name)
    if moment.decision.value.isnan().any():
        raise WorkbenchError(f"The agent {moment.agent.name} has no critic, and so no value.")
    return StateValue()
