"""The standard scores of an agent's pixels or objects, summed by object, against the redraw truth."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.study.results import Attribution, Explanation, Score
from core.study.truth import Truth
from core.support.progress import Progress
from oracle.experiments import Experiments
from oracle.metrics import Weights, correlation
from oracle.protocols.standard import StandardMeasures

OWNERS = "owners"
BY_MEAN = "F_by_mean"


class ObjectMeasures(StandardMeasures):
    """An object is scored if the network sees it and an edit touches it alone.

    A truth's `values` spread each object's effect over its causes. Its `others` hold each cause's owner,
    as a place among the moment's objects, or -1. A swap is one edit, and counts as changing the output if it
    moves that further than the moment's median edit does.
    """

    def map_truth(self, experiments: Experiments, progress: Progress) -> Truth:
        from oracle.agent.redraw import redraw_truth  # It loads torch.

        system: Any = experiments.task.system
        output: Any = experiments.task.output
        redrawn, owners = redraw_truth(system.moment, output.kind), system.owners
        names, effects = [each.name for each in system.moment.objects], redrawn.by_object
        places = np.array([names.index(edit.object) for edit in redrawn.edits], int)
        swapped, sizes = places[:, None] == owners, abs(redrawn.effects)
        seen = swapped.any(axis=1)
        return Truth(
            spread([effects.get(name, 0) for name in names], owners),
            swapped.any(axis=0),
            swapped[seen],
            sizes[seen] > (np.median(sizes[seen]) if seen.any() else 0),
            self.protocol,
            others=self.other_truths(experiments, None),
        )

    def other_truths(self, experiments: Experiments, lag: int | None) -> dict[str, Weights]:
        return {OWNERS: experiments.task.system.owners.astype(float)}  # type: ignore[attr-defined]

    def score(self, explanation: Explanation, truth: Truth) -> Score:
        if np.shape(explanation.values) != truth.values.shape:
            return super().score(explanation, truth)  # It says what is wrong.
        members = members_of(truth)[1]
        said, true = (abs(each.values) @ members for each in (explanation, truth))
        if not len(true):
            return Score.undefined(self.protocol.name, "No object that the agent sees has an edit.")
        pooled = Truth(true, np.ones(len(true), bool), truth.swapped @ members, truth.changed, truth.protocol)
        score = super().score(Attribution(said), pooled)
        if score.F is None:
            return score
        return replace(score, beside={**score.beside, BY_MEAN: correlation(said / members.sum(axis=0), true)})

    def describe_values(self) -> str:
        return "Edits of one object through RAM"


def members_of(truth: Truth) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The places of the scored objects among the moment's, and their causes, (causes, scored objects)."""
    owners = truth.others[OWNERS].astype(np.intp)
    places = np.unique(owners[truth.scored])
    return places, owners[:, None] == places


def spread(weights: Any, owners: NDArray[np.intp]) -> Weights:
    """A weight for each of the moment's objects, shared equally among its causes."""
    sizes = np.bincount(owners[owners >= 0], minlength=len(weights)).clip(1)
    return np.append(weights / sizes, 0)[owners]
