from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from core.study.causes import UNSET
from methods.api import About, Access, EdgeCircuit, Extra, Subject, method
from methods.budget import TOO_SMALL
from methods.extras import number, strongest
from methods.mechanistic.corruption import Donors, Lag, Pairs, donor_count, edge_cuts, frames_after, partners

_IN_GROUPS = "The budget is too small to try each edge alone, so some were cut in groups."
_NOT_ALL_CARRIED = "Part of the difference passes outside the causes, where no edge can carry it."
_USUAL_RECEIVERS = 8  # At a cut. It is a guess, for the number of donors.


@method(
    "acdc",
    title="ACDC",
    tradition="mechanistic",
    access=Access.OBSERVE | Access.INTERVENE,
    paper="Conmy et al. 2023",
    version=2,
    claim="circuit",
)
def acdc(
    subject: Subject,
    *,
    threshold: Annotated[float, About("An edge stays if cutting it adds this much loss.", 1e-9, 1)] = 0.01,
    lag: Lag = None,
    donors: Donors = None,
) -> EdgeCircuit:
    """Cut edges one by one, from the output backwards, and keep those that the output cannot do without.

        loss = sum_b |f(circuit) - y| / sum_b |d_b|;
        W_ij = the loss that cutting the edge adds, or 0 if that is below `threshold`

    Edges run from each cut to the next, and on to the output; the graph is those between the first two. A cut
    edge carries its value from the run of b, and stays cut, so of two that back each other up, the one tried
    last stays. On a short budget it warns, tries edges in groups, and halves a group that is missed.
    At each cut, the chips and any cells outside the task hold their values from the run of b.
    """
    cuts = edge_cuts(subject, lag)
    pairs = partners(
        subject, donors or donor_count(subject, 2 + _USUAL_RECEIVERS * cuts[-1] / subject.horizon)
    )
    pruning = _Pruning(subject, pairs, cuts, threshold)
    try:
        if pairs:
            pruning.run()
    except _Spent:
        subject.warn(TOO_SMALL)
    extras = {}
    if pruning.losses and not subject.claim:
        extras["pruning"] = Extra(
            "lines", np.array([pruning.losses]), "edges tried", "loss", names=("circuit",)
        )
        extras["loss of the circuit"] = number(pruning.losses[-1])
    return EdgeCircuit(pruning.weights[:-1], pruning.weights[-1, :, 0], cuts, extras=extras)


class _Spent(Exception):
    """The budget does not cover the next experiment."""


class _Pruning:
    """The search. A stage is the edges that leave one cut. The last one's only receiver is the output."""

    def __init__(self, subject: Subject, pairs: Pairs, cuts: Sequence[int], threshold: float) -> None:
        self._subject, self._cuts, self._threshold = subject, cuts, threshold
        self._runs = [_Run(subject, pairs[index : index + 1], cuts) for index in range(len(pairs))]
        self._gap = abs(pairs.gaps).sum()
        self.weights = np.zeros((len(cuts), len(subject.causes), len(subject.causes)))
        """(stages, senders, receivers), with the output as the last stage's receiver 0."""
        self.losses: list[float] = []

    def run(self) -> None:
        self.losses.append(sum(run.begin() for run in self._runs) / self._gap)
        if self.losses[0] >= self._threshold:
            self._subject.warn(_NOT_ALL_CARRIED)
        needed = np.zeros(len(self._subject.causes))
        for stage in reversed(range(len(self._cuts))):
            differing = np.array([run.full[stage] != run.corrupted[stage] for run in self._runs])
            receivers = [0] if stage == len(self._cuts) - 1 else strongest(needed).tolist()
            # Cells that are needed later often carry themselves. With those last, receivers share trials.
            senders = np.flatnonzero(differing.any(axis=0))
            others, likely = senders[needed[senders] == 0], senders[needed[senders] > 0]
            groups = [*others[:, None], *likely[:, None]]
            if receivers and len(others) > 1 and self._is_short(stage, differing.sum(), len(receivers)):
                self._subject.warn(_IN_GROUPS)
                groups = [others, *likely[:, None]]
            for receiver in receivers:
                self._prune(stage, receiver, groups)
            needed = self.weights[stage].sum(axis=1)

    def _is_short(self, stage: int, senders: int, receivers: int) -> bool:
        """Whether single trials would use up the budget, if earlier cuts have a few more receivers."""
        last, cut = stage == len(self._cuts) - 1, self._cuts[stage]
        own = frames_after(self._subject, cut) if last else receivers * self._cuts[1]
        return senders * (own + (receivers + 2) * cut) > self._subject.runs_left(1)

    def _prune(self, stage: int, receiver: int, groups: list[NDArray[np.intp]]) -> None:
        """Try a receiver's edges in turn.

        Most are cut, so a batch holds the next few trials as they will be if each before them succeeds. Those
        after one that fails are thrown away, and the result is that of one trial at a time.
        """
        kept = np.ones(len(self._subject.causes), bool)
        while groups:
            # A long batch is quicker, and a short one wastes less of the budget.
            ahead = groups[: np.clip(self._subject.runs_left() // (28 + 4 * len(self._runs)), 2, 16)]
            trials = np.tile(kept, (len(ahead), 1))
            for index, group in enumerate(ahead):
                trials[index:, group] = False
            errors = [run.errors(stage, receiver, trials, self.weights) for run in self._runs]
            for group, trial, loss in zip(ahead, trials, np.sum(errors, axis=0) / self._gap, strict=True):
                groups, added = groups[1:], loss - self.losses[-1]
                if added < self._threshold:
                    kept = trial
                    self.losses.append(loss)
                    continue
                self.losses.append(self.losses[-1])
                if len(group) == 1:
                    self.weights[stage, group, receiver] = added
                else:
                    groups = np.array_split(group, 2) + groups
                break
        for run in self._runs:
            run.settle(stage, receiver, kept)


class _Run:
    """One pair's run through the circuit. No experiment is made twice."""

    def __init__(self, subject: Subject, pair: Pairs, cuts: Sequence[int]) -> None:
        self._subject, self._pair, self._cuts = subject, pair, cuts
        self.corrupted = pair.corrupted[0, list(cuts)]
        self.full = pair.clean[list(cuts)]
        """What the cells hold at each cut, as far as the edges into them have been cut."""
        results = [*self.corrupted[1:], abs(pair.gaps[0])]
        self._known = [{row.tobytes(): result} for row, result in zip(self.corrupted, results, strict=True)]

    def begin(self) -> float:
        """The error with no edge cut. It is not 0 if something other than the causes carries the gap."""
        for stage in range(len(self._cuts) - 1):
            self.full[stage + 1] = self._next(stage, self.full[stage, None])[0]
        return float(self._next(len(self._cuts) - 1, self.full[-1:])[0])

    def errors(self, stage: int, receiver: int, trials: NDArray[np.bool_], weights: NDArray) -> NDArray:
        """The output's error, (trials,), if the receiver hears those senders alone, (trials, causes)."""
        results = self._next(stage, np.where(trials, self.full[stage], self.corrupted[stage]))
        if stage == len(self._cuts) - 1:
            return results
        values, which = np.unique(results[:, receiver], return_inverse=True)
        held = np.tile(self.full[stage + 1], (len(values), 1))
        held[:, receiver] = values
        return self._onwards(stage + 1, held, weights)[which]

    def settle(self, stage: int, receiver: int, kept: NDArray[np.bool_]) -> None:
        if stage < len(self._cuts) - 1:
            row = np.where(kept, self.full[stage], self.corrupted[stage])
            self.full[stage + 1, receiver] = self._next(stage, row[None])[0, receiver]

    def _onwards(self, first: int, held: NDArray, weights: NDArray) -> NDArray[np.float64]:
        """The error for each row of values at a cut, through the stages that are already pruned."""
        broken, last = np.zeros(len(held), bool), len(self._cuts) - 1
        for stage in range(first, last + 1):
            broken |= ((held == UNSET) & (self.corrupted[stage] != UNSET)).any(axis=1)
            if stage == last:
                break
            receivers = np.flatnonzero(weights[stage].any(axis=0))
            rows = np.where(weights[stage].T[receivers] > 0, held[:, None], self.corrupted[stage])
            results = self._next(stage, rows.reshape(-1, held.shape[1])).reshape(rows.shape)
            held = np.tile(self.corrupted[stage + 1], (len(held), 1))
            held[:, receivers] = results[:, np.arange(len(receivers)), receivers]
        errors = self._next(last, np.where(weights[last, :, 0] > 0, held, self.corrupted[last]))
        return np.where(broken, abs(self._pair.gaps), errors)

    def _next(self, stage: int, rows: NDArray) -> NDArray:
        """For each row of values at a cut: those at the next, or after the last cut the output's error."""
        subject, known, (start, *stop) = self._subject, self._known[stage], self._cuts[stage : stage + 2]
        keys = [row.tobytes() for row in rows]
        if new := {key: index for index, key in enumerate(keys) if key not in known}:
            if subject.runs_left(stop[0] - start if stop else frames_after(subject, start)) < len(new):
                raise _Spent
            patches = np.where(rows == self.corrupted[stage], UNSET, rows)[list(new.values())]
            results: NDArray = (
                subject.between(self.corrupted[0], patches, start, stop[0])
                if stop
                else self._pair.errors(subject.onwards(self.corrupted[0], patches, start))
            )
            known.update(zip(new, results, strict=True))
        return np.array([known[key] for key in keys])
