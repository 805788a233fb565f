"""The standard scores, on classes of causes with identical traces."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from core.study.results import Attribution, Explanation, Graph, Score
from core.study.task import Task
from core.study.truth import Truth
from core.support.progress import Progress
from oracle.classes import by_class, trace_classes
from oracle.experiments import Experiments
from oracle.metrics import Weights
from oracle.protocols.standard import StandardMeasures

_CLASSES = "classes"


def classes_of(task: Task) -> NDArray[np.intp]:
    """Each cause's class in the held-out recordings, (causes,)."""
    return trace_classes(task.system.recordings(task.causes, "held-out").of(task.causes))


class ClassMeasures(StandardMeasures):
    """A class has the largest weight and the largest effect of its members, so naming any of them counts.

    An edge within a class is not scored. A truth keeps each cause's class among its `others`.
    """

    def truth(self, experiments: Experiments, lag: int | None, progress: Progress) -> Truth:
        return replace(super().truth(experiments, lag, progress), others=self.other_truths(experiments, lag))

    def other_truths(self, experiments: Experiments, lag: int | None) -> dict[str, Weights]:
        return {_CLASSES: classes_of(experiments.task).astype(float)}

    def score(self, explanation: Explanation, truth: Truth) -> Score:
        if np.shape(explanation.values) != truth.values.shape:
            return super().score(explanation, truth)  # It says what is wrong.
        classes = truth.others[_CLASSES].astype(np.intp)
        members = classes[:, None] == np.unique(classes)
        scored = truth.scored & (truth.form == "map" or classes[:, None] != classes)
        pooled = Truth(
            by_class(truth.values * scored, classes),
            by_class(scored, classes) > 0,
            truth.swapped @ members,
            truth.changed if truth.form == "map" else truth.changed @ members,
            truth.protocol,
            truth.lag,
        )
        said = by_class(explanation.values * scored, classes)
        return super().score(Attribution(said) if truth.lag is None else Graph(said, truth.lag), pooled)
