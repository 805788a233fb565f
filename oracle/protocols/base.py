"""The two halves of a protocol."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from core.study.protocol import Protocol
from core.study.results import Explanation, Form, Score
from core.study.system import Output
from core.study.task import Task
from core.study.truth import Truth
from core.support.errors import WorkbenchError
from core.support.progress import Progress
from oracle.experiments import Experiments
from oracle.metrics import Weights


@dataclass(frozen=True)
class TaskRule(ABC):
    """Picks a game's states and outputs, before any method runs."""

    protocol: Protocol
    usual_games: ClassVar[str]
    """The group of games to score if none is named."""
    regimes: ClassVar[Mapping[type[Output], str]]
    """The regime of each class of output that it picks."""

    def check_is_for_games(self) -> None:  # noqa: B027
        """Raise `WorkbenchError` if it picks nothing in any game."""

    def check(self, rom: Any) -> None:  # noqa: B027
        """Raise `WorkbenchError` for a game for which it has no state."""

    @abstractmethod
    def moment(self, rom: Any, episode: int) -> Any:
        """A task that holds the state and the actions of one episode of a game."""

    @abstractmethod
    def at(self, moment: Any) -> list[Any]:
        """Its tasks for that state and those actions."""

    def for_game(self, rom: Any, episode: int = 0) -> list[Any]:
        return self.at(self.moment(rom, episode))

    def regime_of(self, output: Output) -> str:
        return self.regimes.get(type(output), "other")


@dataclass(frozen=True)
class Measures(ABC):
    """Measures the truth of a task, and scores explanations against it."""

    protocol: Protocol
    pooled_forms: ClassVar[tuple[Form, ...]] = ("map",)
    """Those whose scores are averaged together when families of methods are compared."""

    @abstractmethod
    def map_truth(self, experiments: Experiments, progress: Progress) -> Truth: ...

    @abstractmethod
    def graph_truth(self, experiments: Experiments, lag: int, progress: Progress) -> Truth: ...

    @abstractmethod
    def compare(self, weights: Weights, true: Weights, truth: Truth) -> Score:
        """The score of absolute weights whose largest is 1, against true effects that are not all equal."""

    @abstractmethod
    def donors(self, task: Task, rng: np.random.Generator) -> NDArray[np.integer]:
        """What stands in for the causes that deletion and insertion curves replace, (donors, causes)."""

    @abstractmethod
    def describe_values(self) -> str:
        """Which values a map's truth tries, in a few words."""

    def scored(self, task: Task) -> NDArray[np.bool_]:
        """Which causes count in a map."""
        return np.ones(len(task.causes), bool)

    def true_lag(self, lag: int) -> int:
        """The lag at which it measures the truth for graphs that say this one."""
        return lag

    def other_truths(self, experiments: Experiments, lag: int | None) -> dict[str, Weights]:
        """For the secondary metrics of a leaderboard."""
        return {}

    def published_rows(self) -> Mapping[str, Any]:
        """By method, the scores that others have published under these measures."""
        return {}

    def truth(self, experiments: Experiments, lag: int | None, progress: Progress) -> Truth:
        if lag is None:
            return self.map_truth(experiments, progress)
        return self.graph_truth(experiments, lag, progress)

    def score(self, explanation: Explanation, truth: Truth) -> Score:
        """The signs of the weights do not count. Only the truth can make a score undefined."""
        weights = np.abs(np.asarray(explanation.values, float))
        if weights.shape != truth.values.shape or not np.isfinite(weights).all():
            raise WorkbenchError(
                f"An explanation of this task has finite values of shape {truth.values.shape}."
            )
        weights = weights * truth.scored
        weights /= weights.max() or 1  # So that no scale can overflow.
        true = truth.values[truth.scored] if truth.effects is None else truth.effects
        if not true.size or np.ptp(true) == 0:
            reason = "All causes have the same effect." if true.any() else "No scored cause has any effect."
            return Score.undefined(self.protocol.name, reason)
        return self.compare(weights, true, truth)
