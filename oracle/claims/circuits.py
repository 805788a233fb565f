"""The circuit claim, which is marked by running the circuit (after MIB: Mueller et al. 2025)."""

import numpy as np
from numpy.typing import NDArray

from core.study.causes import UNSET
from core.study.circuits import run_edges, run_nodes
from core.study.claims import Question, checked_baseline, checked_cuts, usual_cuts
from core.study.forms import Circuit, EdgeCircuit
from core.study.layers import run_patched
from core.study.problems import CircuitTruth, Problem
from core.study.protocol import Protocol
from core.study.results import Explanation
from core.study.subject import Access, Subject
from core.study.task import Outcomes, Task
from core.support.errors import NotApplicable, WorkbenchError
from core.support.progress import quiet
from oracle.claims.judge import MOST_BASELINES, Judge, Mark, baselines_of, mean_mark, weights_of
from oracle.claims.references import greedy_pruning, share_kept
from oracle.experiments import Experiments
from oracle.metrics import Weights, area_under_roc
from oracle.values import held_out_moments

SIZES = tuple(2**power for power in range(8))
_TRIES = 24
_ENOUGH = 0.9


class CircuitJudge(Judge[CircuitTruth]):
    """The mean, over k = 1, 2, 4 ... 128, of the share of the difference that the top k nodes or edges keep.

        share = 1 - |f(circuit) - y| / |f(baseline) - y|, from 0 to 1; 0 for a run that breaks

    A path needs a node at every cut, so no answer reaches 1. A map ranks its causes alike at every cut.
    """

    def score(self, oracle: Experiments, answer: Explanation, protocol: Protocol) -> Mark:
        task = oracle.task
        circuit = _as_circuit(answer, task)
        baselines = baselines_of(answer, len(task.causes))[:MOST_BASELINES]
        pairs = [
            pair for baseline in baselines if (pair := _Pair(task, checked_baseline(task, baseline))).gap
        ]
        if not pairs:
            raise NotApplicable("The baseline gives the same output.")
        return mean_mark([pair.mark(circuit, pair.restored(circuit.cuts), 0) for pair in pairs])

    def mark(self, answer: Explanation, problem: Problem[CircuitTruth]) -> Mark:
        task = problem.task
        circuit, pair = _as_circuit(answer, task), _Pair(task, problem.question.baseline)
        if circuit.cuts != (cuts := usual_cuts(task.horizon)):  # With fewer, a path would need fewer nodes.
            raise WorkbenchError(f"This question's circuit has the cuts {cuts}, not {circuit.cuts}.")
        return pair.mark(circuit, problem.truth.restored, problem.seed)

    def ceiling(self, problem: Problem[CircuitTruth]) -> Explanation:
        return Circuit(problem.truth.best, usual_cuts(problem.task.horizon))

    def top_cause(self, problem: Problem[CircuitTruth]) -> Explanation:
        effects = abs(np.nan_to_num(problem.truth.restored)).sum(axis=0)
        return self.guess(1.0 * (np.arange(len(effects)) == effects.argmax()), problem)

    def random(self, rng: np.random.Generator, problem: Problem[CircuitTruth]) -> Explanation:
        return Circuit(rng.random(problem.truth.best.shape), usual_cuts(problem.task.horizon))


def pick_circuit(task: Task, rng: np.random.Generator) -> tuple[Question, CircuitTruth, bool] | None:
    """The first held-out moment that changes the output through the layers alone, and breaks nothing.

    It also tells whether the nodes that matter alone fail to keep the output together.
    """
    cuts, count = usual_cuts(task.horizon), len(task.causes)
    for moment in rng.choice(held_out_moments(task), _TRIES):
        pair = _Pair(task, baseline := np.where(task.scored, moment, task.values))
        everything = EdgeCircuit(np.ones((len(cuts) - 1, count, count)), np.ones(count), cuts)
        if not pair.gap or pair.kept(everything, [len(cuts) * count**2], 0)[0] < 1:
            continue
        return Question(task, "circuit", baseline), *measure_circuit(task, baseline)
    return None


def measure_circuit(task: Task, baseline: NDArray) -> tuple[CircuitTruth, bool]:
    """The truth against a baseline, and whether the nodes that matter alone fail to keep the output."""
    cuts, pair = usual_cuts(task.horizon), _Pair(task, baseline)
    if not pair.gap:
        raise NotApplicable("The baseline gives the same output.")
    restored = pair.restored(cuts)
    subject = Subject(task, Access.INTERVENE, budget=2**62, threads=1, claim="circuit", baseline=baseline)
    alone = Circuit(abs(np.nan_to_num(restored)), cuts)
    found = (_without_ties(circuit) for circuit in (greedy_pruning(subject), alone))
    best = max(found, key=lambda circuit: pair.kept(circuit, SIZES, 0).mean())
    suffice = pair.kept(alone, [restored.size], 0)[0] >= _ENOUGH
    return CircuitTruth(restored, best.nodes), not suffice


class _Pair:
    """The clean run and a corrupted one. The `gap` between their outputs is 0 if that one breaks."""

    def __init__(self, task: Task, baseline: NDArray | None) -> None:
        runs = run_patched(task, np.array([[task.values], [baseline]]), 1, quiet)
        self._task, (self._clean, self._corrupted), self._y = task, runs.layers, runs.y[1]
        self.gap = 0.0 if runs.derailed[1] else task.y - self._y

    def mark(self, circuit: Circuit | EdgeCircuit, restored: Weights, seed: int) -> Mark:
        """Beside it is the AUROC in telling, of the nodes that differ, those that matter alone."""
        nodes, differing = _by_node(circuit), ~np.isnan(restored)
        matters = restored[differing] != 0
        told_apart = 0 < matters.sum() < matters.size
        beside = {"auroc": area_under_roc(matters, nodes[differing])} if told_apart else {}
        return Mark(float(self.kept(circuit, SIZES, seed).mean()), beside)

    def kept(self, circuit: Circuit | EdgeCircuit, sizes: tuple[int, ...] | list[int], seed: int) -> Weights:
        """The share of the difference that the top nodes or edges keep, for each size."""
        task, cuts = self._task, circuit.cuts
        if isinstance(circuit, Circuit):
            chosen, place = _tops(circuit.nodes.ravel(), sizes, seed)
            runs = run_nodes(task, self._corrupted, cuts, chosen.reshape(-1, *circuit.nodes.shape), 1)
        else:
            chosen, place = _tops(np.append(circuit.edges, circuit.to_output), sizes, seed)
            inner, last = np.split(chosen, [circuit.edges.size], axis=1)
            each = [
                run_edges(task, self._corrupted, cuts, edges.reshape(circuit.edges.shape), to_output, 1)
                for edges, to_output in zip(inner, last, strict=True)
            ]
            runs = Outcomes(*map(np.concatenate, zip(*each, strict=True)))
        return share_kept(runs, task.y, self.gap)[place]

    def restored(self, cuts: tuple[int, ...]) -> Weights:
        """(cuts, causes), as in `CircuitTruth`."""
        frames = np.array(cuts)
        rows, causes = np.nonzero(self._clean[frames] != self._corrupted[frames])
        patches = np.full((len(rows), cuts[-1] + 1, len(self._task.causes)), UNSET)
        patches[:, 0] = self._corrupted[0]
        patches[np.arange(len(rows)), frames[rows], causes] = self._clean[frames[rows], causes]
        runs = run_patched(self._task, patches, 1, quiet)
        found = np.full((len(cuts), len(self._task.causes)), np.nan)
        found[rows, causes] = np.where(runs.derailed | runs.vanished, 0, runs.y - self._y)
        return found


def _tops(
    weights: Weights, sizes: tuple[int, ...] | list[int], seed: int
) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    """The distinct sets of the largest weights, and which belongs to each size. Ties fall by the seed."""
    counts, place = np.unique(np.minimum(sizes, np.count_nonzero(weights)), return_inverse=True)
    return _ranks(weights, seed) < counts[:, None], place


def _ranks(weights: Weights, seed: int) -> Weights:
    """From 0 for the largest weight, and infinite for a weight of 0."""
    named = np.random.default_rng(seed).permutation(np.flatnonzero(weights))
    ranks = np.full(len(weights), np.inf)
    ranks[named[np.argsort(-abs(weights[named]), kind="stable")]] = np.arange(len(named))
    return ranks


def _without_ties(circuit: Circuit) -> Circuit:
    """So that the ranking which is marked is the one that was found best, whatever the problem's seed."""
    return Circuit(1 / (1 + _ranks(circuit.nodes.ravel(), 0).reshape(circuit.nodes.shape)), circuit.cuts)


def _by_node(circuit: Circuit | EdgeCircuit) -> Weights:
    """A node of an edge circuit weighs as its strongest edge onwards."""
    if isinstance(circuit, Circuit):
        return abs(circuit.nodes)
    return np.vstack([abs(circuit.edges).max(axis=2), abs(circuit.to_output)])


def _as_circuit(answer: Explanation, task: Task) -> Circuit | EdgeCircuit:
    weights = weights_of(answer, len(task.causes), 2 if isinstance(answer, EdgeCircuit) else 1)
    if isinstance(answer, Circuit | EdgeCircuit):
        checked_cuts(answer.cuts, task.horizon)
        return answer
    cuts = usual_cuts(task.horizon)
    return Circuit(np.tile(weights, (len(cuts), 1)), cuts)
