"""The claims whose truth is a number for each cause: necessity, slope and relevance."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np

from core.study.claims import Question
from core.study.problems import MapTruth, Problem
from core.study.protocol import Protocol
from core.study.results import Attribution, Explanation
from core.study.system import Output
from core.support.errors import NotApplicable
from core.support.progress import Progress, quiet
from oracle.claims.judge import Judge, Mark, only_largest, overlap, shares, skill, weights_of
from oracle.experiments import Experiments
from oracle.metrics import Weights


class MapJudge(Judge[MapTruth]):
    @abstractmethod
    def measure(self, oracle: Experiments, protocol: Protocol, progress: Progress = quiet) -> Weights:
        """The truth, (causes,)."""

    def compare(self, said: Weights, true: Weights) -> float:
        return overlap(said, true)

    def score(self, oracle: Experiments, answer: Explanation, protocol: Protocol) -> Mark:
        truth = MapTruth(self.measure(oracle, protocol) * oracle.task.scored)
        return self.mark(answer, Problem(Question(oracle.task, answer.claim), truth))

    def mark(self, answer: Explanation, problem: Problem[MapTruth]) -> Mark:
        said, scored = weights_of(answer, len(problem.task.causes)), problem.task.scored
        if not problem.truth.values.any():
            raise NotApplicable("No scored cause has any effect.")
        return Mark(self.compare(said[scored], problem.truth.values[scored]))

    def ceiling(self, problem: Problem[MapTruth]) -> Explanation:
        return Attribution(problem.truth.values)

    def top_cause(self, problem: Problem[MapTruth]) -> Explanation:
        return Attribution(only_largest(problem.truth.values))


class NecessityJudge(MapJudge):
    """The truth is each cause's mean absolute effect, over its values in held-out play."""

    def measure(self, oracle: Experiments, protocol: Protocol, progress: Progress = quiet) -> Weights:
        return oracle.effects(protocol.values, progress=progress).importance()


class SlopeJudge(MapJudge):
    """The truth is half the change from one step below to one above."""

    def measure(self, oracle: Experiments, protocol: Protocol, progress: Progress = quiet) -> Weights:
        return oracle.slopes(progress=progress)

    def compare(self, said: Weights, true: Weights) -> float:
        return skill(said, true)

    def guess(self, weights: Weights, problem: Problem[MapTruth]) -> Explanation:
        """Skill needs a scale, so a control is told the sum of the slopes, and shares it out."""
        return Attribution(shares(weights * problem.task.scored) * problem.truth.values.sum())


class RelevanceJudge(MapJudge):
    """The truth is necessity's, averaged over moments of held-out play."""

    def measure(self, oracle: Experiments, protocol: Protocol, progress: Progress = quiet) -> Weights:
        def mean() -> Weights:
            outputs, moments = [oracle.task.output], in_play(oracle, progress)
            return np.mean([necessities(each, outputs, protocol)[0] for each in moments], axis=0)

        return oracle.over_play(("relevance", protocol.values), mean, oracle.task.output)


def in_play(oracle: Experiments, progress: Progress = quiet) -> Iterator[Experiments]:
    """The oracle of the same task at each of several moments of held-out play."""
    moments = oracle.task.system.moments("held-out")
    for place, system in enumerate(moments):
        progress(place / len(moments))
        yield Experiments(oracle.task.on(system), oracle.threads)


def necessities(oracle: Experiments, outputs: Sequence[Output], protocol: Protocol) -> Weights:
    """(outputs, causes), from one set of runs. It is 0 for an output that cannot be read at this moment."""
    found = np.zeros((len(outputs), len(oracle.task.causes)))
    tasks = {row: task for row, each in enumerate(outputs) if (task := oracle.about(each).task).readable}
    effects = oracle.effects_on([task.output for task in tasks.values()], protocol.values) if tasks else []
    for (row, task), own in zip(tasks.items(), effects, strict=True):
        found[row] = own.importance() * task.scored
    return found
