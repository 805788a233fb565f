from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from methods.api import About, Access, Extra, Rule, Subject, Subspace, method
from methods.budget import TOO_SMALL, affordable, ration
from methods.components import scale_of
from methods.extras import bars, by_cause, number
from methods.mechanistic.corruption import Pairs, corrupt
from methods.mechanistic.interchange import accuracy, interchanged, loss, misses
from methods.observing import is_rotated

_MOST_SOURCES, _MOST_STEPS, _BATCH, _CHECKS = 96, 60, 4, 8
_FIRST_ANGLE, _MOMENTUM, _MEMORY = 0.2, 0.7, 0.8
_FAINT = 0.1  # Of the first singular value. A dimension that the output hardly feels would only do harm.
_TOO_FEW = "Too few moments of play change the output to train on some and test on others."


@method(
    "das",
    title="Distributed alignment search",
    tradition="mechanistic",
    access=Access.OBSERVE | Access.GRADIENT | Access.INTERVENE,
    paper="Geiger et al. 2021, 2024",
    version=2,
    claim="variable",
)
def das(
    subject: Subject,
    *,
    rank: Annotated[int, About("The most dimensions of the subspace.", 1, 128)] = 2,
    steps: Annotated[int | None, About("Steps of training. Up to 60, as the budget allows.", 1)] = None,
    rule: Rule = "secant",
) -> Subspace:
    """Train a subspace of RAM so that swapping it in from another moment brings that moment's output along.

        loss = sum_b huber((f(round(x + s * U U'((b-x)/s))) - f(b)) / d_b), s = max(1, std(X));
        w_i = sum_k U_ik², which sums to the dimensions

    The high-level model has one variable, which decides the output. The orthonormal basis U starts on the
    cells that do best alone or, in a rotated view, on the principal axes of the twin's gradients. Adam trains
    it, preconditioned by the second moment of those gradients, and held-out swaps choose the best step, which
    may be the start. Interchange accuracy is the share of swaps that miss by at most |d_b|/10. It is measured
    on a third set of swaps; under a question, whose mark is the test, on those that chose the step.
    """
    runs = subject.runs_left()
    nothing = Subspace(np.zeros(len(subject.causes)))
    if runs < 2:
        subject.warn(TOO_SMALL)
        return nothing
    sources = corrupt(subject, affordable(runs, 4, most=256 if subject.claim else _MOST_SOURCES))[
        :_MOST_SOURCES
    ]
    if len(sources) < 2:
        subject.warn(TOO_SMALL if runs < 8 else _TOO_FEW)
        search = _Training(subject, sources, rule)
        return (
            search.subspace(search.on_slopes(rank, subject.runs_left())) if is_rotated(subject) else nothing
        )
    quarter, tests = max(1, len(sources) // 4), 0 if subject.claim else len(sources) // 4
    held_out, unseen, training = sources[:quarter], sources[quarter:][:tests], sources[quarter + tests :]
    search = _Training(subject, training, rule)

    def spare() -> int:
        return subject.runs_left() - 2 * len(unseen) - len(held_out)

    start = (
        search.on_slopes(rank, spare() // 3) if is_rotated(subject) else search.on_cells(rank, spare() // 2)
    )
    checks = affordable(spare() / 4, len(held_out), most=_CHECKS)
    gradients = max(0, spare() - checks * len(held_out)) // subject.gradient_cost(rule)
    if gradients < (steps or 1):
        subject.warn(TOO_SMALL)
    batch = affordable(gradients, steps or 16, most=min(_BATCH * (2 if subject.claim else 1), len(training)))
    path = [start, *search.train(start, min(steps or _MOST_STEPS, gradients // batch), batch)]

    checked = np.unique(np.linspace(0, len(path) - 1, checks + 1).round()).astype(int)
    missed = [search.misses(held_out, path[step]) for step in checked]
    losses = np.array([loss(each) for each in missed])
    best = int(losses.argmin())
    basis = path[checked[best]]
    tested = [search.misses(unseen, each) for each in (start, basis)] if unseen else [missed[0], missed[best]]
    before, after = map(accuracy, tested)
    first = "on slopes" if is_rotated(subject) else "on cells"
    return search.subspace(
        basis,
        values=np.square(basis).sum(axis=1),
        baseline=sources.baseline,
        extras={
            "interchange accuracy": number(after),
            "before and after training": bars("interchange accuracy", {first: before, "rotated": after}),
            "training": Extra("lines", losses, "step", "loss", checked.astype(float), ("held-out swaps",)),
            "step chosen": number(checked[best]),
            "subspace": by_cause(subject.causes, basis, "dimension"),
        },
    )


class _Training:
    """Its bases are orthonormal, (causes, dimensions), in standardised values."""

    def __init__(self, subject: Subject, sources: Pairs, rule: str) -> None:
        self._subject, self._sources, self._rule = subject, sources, rule
        self._scale = scale_of(subject.recordings(), subject.causes, is_rotated(subject)).clip(min=1)
        self._free = sources.differing[:, 0].any(axis=0) | is_rotated(subject)
        self._felt = np.zeros((len(self._scale),) * 2)
        """The second moment of the slopes so far: the directions that the output responds to."""

    @cached_property
    def _twin(self) -> Any:
        return self._subject.twin(self._rule)

    def subspace(self, basis: NDArray, **fields: Any) -> Subspace:
        return Subspace(basis * self._scale[:, None], basis / self._scale[:, None], **fields)

    def misses(self, sources: Pairs, basis: NDArray) -> NDArray[np.float64]:
        return misses(self._subject, sources, self.subspace(basis))

    def on_cells(self, rank: int, runs: int) -> NDArray[np.float64]:
        axes, free = np.eye(len(self._scale)), np.flatnonzero(self._free)
        batch = self._sources[: affordable(runs, len(free), most=8)]
        cells = ration(self._subject, free, runs // len(batch))
        alone = [self.misses(batch, axes[:, [cell]]) @ abs(batch.gaps) for cell in cells]
        return axes[:, cells[np.argsort(alone, kind="stable")[:rank]]]

    def on_slopes(self, rank: int, runs: int) -> NDArray[np.float64]:
        """Or at random, as in the paper, if there are none to be had."""
        rows = np.vstack([self._subject.values, self._sources.corrupted[:31, 0]])
        if count := runs // self._subject.gradient_cost(self._rule):
            _, sizes, axes = np.linalg.svd(self._slopes(rows[:count])[1], full_matrices=False)
            if sizes[0]:
                return axes[sizes > _FAINT * sizes[0]][:rank].T
        return np.linalg.qr(self._subject.rng.normal(size=(len(self._scale), rank)))[0]

    def train(self, basis: NDArray, steps: int, batch: int) -> Iterator[NDArray[np.float64]]:
        """The basis after each step. Adam keeps one second moment for all, so no axis is special."""
        mean, square = np.zeros(basis.shape), 0.0
        for step in range(1, steps + 1):
            sources = self._sources[self._subject.rng.permutation(len(self._sources))[:batch]]
            gradient = self._gradient(sources, basis)
            mean += (1 - _MOMENTUM) * (gradient - mean)
            square += (1 - _MEMORY) * (np.square(gradient).sum() - square)
            move = mean / (1 - _MOMENTUM**step) / (np.sqrt(square / (1 - _MEMORY**step)) + 1e-9)
            basis = _orthonormal(basis - _FIRST_ANGLE * (1 - (step - 1) / steps) * move)
            yield basis

    def _gradient(self, sources: Pairs, basis: NDArray) -> NDArray[np.float64]:
        """Of the loss, in the directions that the output feels.

        A plain gradient also turns the basis towards whatever differs in a source. In a network that is
        harmless, but in RAM it overwrites pointers and flags.
        """
        y, slopes = self._slopes(interchanged(self._subject, sources, self.subspace(basis)))
        errors = ((y - sources.outputs) / abs(sources.gaps)).clip(-1, 1)
        offsets = _unit((sources.corrupted[:, 0] - self._subject.values) / self._scale)
        in_projection = (slopes.T * errors) @ offsets
        gradient = _outwards((in_projection + in_projection.T) @ basis, basis)
        return _outwards(self._felt @ gradient, basis) / (np.linalg.norm(self._felt) + 1e-12)

    def _slopes(self, rows: NDArray) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The output at each row, and its gradient there, scaled to one size since some are huge."""
        y, slopes = self._twin.value_and_gradient(rows)
        slopes = _unit(slopes * self._scale * self._free)
        self._felt += slopes.T @ slopes
        return y, slopes


def _unit(rows: NDArray) -> NDArray[np.float64]:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-12)


def _outwards(move: NDArray, basis: NDArray) -> NDArray[np.float64]:
    """The part of a move that leaves the subspace."""
    return move - basis @ (basis.T @ move)


def _orthonormal(basis: NDArray) -> NDArray[np.float64]:
    """The nearest that is. Unlike QR, this keeps rows of zeros exactly zero."""
    squares, axes = np.linalg.eigh(basis.T @ basis)
    return basis @ (axes / np.sqrt(squares)) @ axes.T
