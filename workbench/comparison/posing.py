"""Puts a task as a claim's question, with its truth. No method is looked at in doing so."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from core.study.claims import AGAINST_A_BASELINE, Question
from core.study.coalitions import MOST_CAUSES, Coalitions
from core.study.problems import Problem
from core.study.protocol import Protocol
from core.study.study import AnyTask
from core.study.task import Task
from core.support.errors import NotApplicable
from core.support.progress import Progress, quiet
from oracle.claims.circuits import measure_circuit, pick_circuit
from oracle.claims.tables import TABLE_SIZE, pick_table
from oracle.claims.variables import measure_variable
from oracle.oracle import Oracle
from oracle.values import held_out_moments

POSED = (*AGAINST_A_BASELINE, "variable")
"""The claims that a bare task does not settle: they need a baseline, or a rotation."""
_TRIES, _MOST_OFFERS = 64, 16
_SOON = 2  # Frames. Many games draw a sprite only in every second one.

OwnBaseline = str | Sequence[int] | None


def pose(oracle: Oracle, claim: str, protocol: Protocol, baseline: OwnBaseline = None) -> Problem:
    """The problem of one of the `POSED` claims, or `NotApplicable`. It is the same for every method.

    A baseline, "zero" or a value for each cause, takes the place of the moment of play that would be picked.
    """
    task, rng = oracle.task, np.random.default_rng(protocol.seed)
    own = None if baseline is None else Question(task, "circuit", baseline).baseline  # type: ignore[arg-type]

    def make() -> Problem:
        if claim == "variable":
            return Problem(Question(task, claim, rotation=protocol.seed), measure_variable(oracle, rng))
        if claim == "circuit":
            return _circuit(task, own, rng)
        table = _table(oracle, protocol, own, rng)
        return Problem(Question(table.task or task, claim, table.baseline), table)

    kind = claim if claim in ("variable", "circuit") else "table"
    key = ("posed", kind, task.output, protocol.seed, None if own is None else own.tobytes())
    problem: Problem = oracle.remembered(key, make)
    return replace(problem, question=replace(problem.question, claim=claim))


def fitting_task(task: AnyTask, claim: str, protocol: Protocol, progress: Progress = quiet) -> AnyTask:
    """The nearest task that has a truth for a `POSED` claim: the same output sooner, or else a sprite's."""
    for place, other in enumerate(islice(_neighbours(task, claim), _MOST_OFFERS)):
        progress(place / _MOST_OFFERS)
        with suppress(NotApplicable):
            if other != task and other.readable:
                pose(Oracle(other), claim, protocol)
                return other
    raise NotApplicable(f"No task that was tried at this frame has a truth of {claim}. Try another frame.")


def _neighbours(task: AnyTask, claim: str) -> Iterator[AnyTask]:
    early = tuple(cause for cause in task.causes if cause.frame < _SOON)
    soon = task.replace(causes=early).on(task.system.first(_SOON)) if early else task
    yield soon
    base = soon if claim == "variable" else task
    yield from (base.replace(output=output) for output in base.system.quantities())


def _circuit(task: Task, own: NDArray | None, rng: np.random.Generator) -> Problem:
    if own is not None:
        return Problem(Question(task, "circuit", own), measure_circuit(task, own)[0])
    if (found := pick_circuit(task, rng)) is None:
        raise NotApplicable("No moment of play that was tried changes the output through RAM alone.")
    return Problem(*found[:2])


def _table(oracle: Oracle, protocol: Protocol, own: NDArray | None, rng: np.random.Generator) -> Coalitions:
    """Of all the causes if they are few, or of the protocol's pick, or of those that matter most alone."""
    task, places = oracle.task, np.arange(len(oracle.task.causes))
    if len(places) > (TABLE_SIZE if own is None else MOST_CAUSES):
        if found := pick_table(task, task.scored, rng, oracle.threads):
            if own is None:
                return found[1]
            places = np.array([task.causes.index(cause) for cause in found[0].task.causes])
        else:
            effects = oracle.effects(protocol.values).importance() * task.scored
            places = np.sort(np.argsort(-effects)[: min(np.count_nonzero(effects), TABLE_SIZE)])
    if len(places):
        few = task.replace(causes=tuple(task.causes[place] for place in places))
        baselines = rng.choice(held_out_moments(few), _TRIES) if own is None else own[None, places]
        y, derailed, _ = few.rerun(baselines, threads=oracle.threads)
        for baseline in baselines[(y != task.y) & ~derailed][:1]:
            return Oracle(few, oracle.threads).coalitions(baseline)
    if own is not None:
        raise NotApplicable("Its baseline gives the same output, or breaks the game.")
    raise NotApplicable("No moment of play that was tried changes the output without breaking the game.")
