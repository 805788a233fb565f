"""An agent at one moment as a `System`. A run is one forward pass, so the horizon is 1.

`levels` has a subclass for each kind of cause.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from core.agent.causes import AgentOutput
from core.agent.moment import AgentMoment
from core.agent.network import Decision
from core.agent.recordings import AgentPlay, AgentRecordings, recorded_play
from core.agent.twin import AgentTwin, Response
from core.study.causes import UNSET, Cause, checked_values
from core.study.recordings import Split
from core.study.system import Reruns, System
from core.support.checks import as_array, briefly, whole_number
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet

_MOMENTS = 16


@dataclass(frozen=True)
class AgentSystem(System):
    """A cause's `index` is its place in `causes`."""

    moment: AgentMoment
    most_values = 256
    batch: ClassVar[int] = 16
    """Runs in one forward pass."""
    recorded_as: ClassVar[type[AgentRecordings]] = AgentRecordings

    def __str__(self) -> str:
        return f"the decision of {self.moment}"

    @property
    def horizon(self) -> int:
        return 1

    @property
    @abstractmethod
    def causes(self) -> tuple[Cause, ...]:
        """All that it has."""

    @property
    @abstractmethod
    def present(self) -> NDArray[np.int64]:
        """What each of them holds, (causes,)."""

    @abstractmethod
    def response(self, rule: str = "secant", baseline: NDArray | None = None) -> Response:
        """A differentiable function from the values of all causes, (runs, causes), to the decisions."""

    def decide(self, values: NDArray[np.int16], clamp: bool) -> tuple[Decision, NDArray[np.bool_]]:
        """The same for whole values, with no gradients; and which runs derailed."""
        with torch.no_grad():
            decision = self.response()(torch.from_numpy(values).float())
        return self.moment.settled(decision), np.zeros(len(values), bool)

    def values(self, causes: Sequence[Cause]) -> NDArray[np.int64]:
        return self.present[_places(causes)]

    def answers(
        self, causes: Sequence[Cause], rows: ArrayLike, clamp: bool = False, progress: Progress = quiet
    ) -> tuple[Decision, NDArray[np.bool_]]:
        """`decide` for rows in which `UNSET` leaves a cause alone, (runs, causes)."""
        table, columns = checked_values(causes, rows), _places(causes)
        found = [(Decision(*(each[:0] for each in self.moment.decision)), np.zeros(0, bool))]
        for first in range(0, len(table), self.batch):
            progress(first / len(table))
            found.append(self.decide(self._filled(columns, table[first : first + self.batch]), clamp))
        decisions, derailed = zip(*found, strict=True)
        return Decision(*map(torch.cat, zip(*decisions, strict=True))), np.concatenate(derailed)

    def _filled(self, columns: NDArray[np.intp], rows: NDArray) -> NDArray[np.int16]:
        """With a value for every cause."""
        sources = np.full(len(self.present), len(columns))
        sources[columns] = np.arange(len(columns))
        given = np.pad(rows, ((0, 0), (0, 1)), constant_values=UNSET).take(sources, axis=1)
        return np.where(given == UNSET, self.present.astype(np.int16), given)

    def rerun(
        self,
        causes: Sequence[Cause],
        rows: ArrayLike,
        outputs: Sequence[AgentOutput] = (),
        *,
        clamp: bool | Sequence[bool] = False,
        history: bool = False,
        last: NDArray[np.integer] | None = None,
        threads: int | None = None,
        progress: Progress = quiet,
    ) -> Reruns:
        table = checked_values(causes, rows)
        layers = np.zeros((len(table), 0), np.int16)
        if self.layer:  # It is all the causes, and the same before the step as after it.
            layers = table = self._filled(_places(causes), table)
            causes, table = self.layer, table if last is None else np.where(last == UNSET, table, last)
        decision, derailed = self.answers(causes, table, bool(np.any(clamp)), progress)
        y = np.array([output.read(decision).numpy() for output in outputs])
        return Reruns(y.reshape(len(outputs), len(table)).T, derailed, layers[:, None])

    def as_cause(self, cause: Any) -> Cause:
        """Its place among all the causes will do."""
        if not isinstance(cause, Cause):
            return self.causes[whole_number(cause, "A cause's number", 0, len(self.causes) - 1)]
        if cause not in self.causes[cause.index : cause.index + 1]:
            raise WorkbenchError(f"{briefly(cause)} is no cause of {self}.")
        return cause

    def twin(self, task: Any, rule: str, baseline: ArrayLike | None, threads: int) -> AgentTwin:
        columns = _places(task.causes)
        other = (
            None
            if baseline is None
            else self._filled(columns, checked_values(task.causes, as_array(baseline)[None]))[0]
        )
        return AgentTwin(task, self.response(rule, other), self.present, rule, other)

    def play(self, split: Split, progress: Progress = quiet) -> AgentPlay:
        found: AgentPlay = recorded_play(self.moment.agent, self.moment.replay.rom, split, progress=progress)
        return found

    def recorded_values(self, play: AgentPlay) -> NDArray[np.integer]:
        """Of all the causes, (episodes, steps, causes)."""
        return play.table(type(self), lambda moment: replace(self, moment=moment).present.astype(np.uint8))

    def recordings(self, causes: Sequence[Any], split: Split, progress: Progress = quiet) -> AgentRecordings:
        return self.recorded_as(self.recorded_values(self.play(split, progress)))

    def recorded_output(self, output: AgentOutput, progress: Progress = quiet) -> NDArray[np.float64]:
        """Each step has the decision on the step before, which is a horizon earlier."""

        def heads(moment: AgentMoment) -> Tensor:
            return torch.cat([moment.decision.logits[0], moment.decision.value])

        table = self.play("methods", progress).table(Decision, lambda moment: heads(moment).numpy())
        rows = torch.from_numpy(table).flatten(0, 1)
        y = output.read(Decision(rows[:, :-1], rows[:, -1], rows[:, :0])).reshape(table.shape[:2]).numpy()
        return np.pad(y[:, :-1], ((0, 0), (1, 0)), constant_values=np.nan)

    def moments(self, split: Split) -> list[Self]:
        every = self.play(split).moments
        return [replace(self, moment=replace(each)) for each in every[:: len(every) // _MOMENTS + 1]]


def _places(causes: Sequence[Cause]) -> NDArray[np.intp]:
    return np.array([cause.index for cause in causes], np.intp)
