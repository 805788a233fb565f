"""What a flip does, and which nodes no amount of watching can tell apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.chip.causes import ChipCause
from core.chip.system import ChipSystem
from core.study.causes import UNSET
from core.support.progress import Progress, quiet


class FlipEffects(NamedTuple):
    """What became of a run in which one cause was flipped, for each of the causes."""

    changed: NDArray[np.bool_]
    """(causes, len(system.layer)): the nodes that differ at the horizon."""
    ringing: NDArray[np.bool_]
    """(causes,): whether the chip failed to settle, in which case `changed` shows where it was stopped."""


def flip_effects(
    system: ChipSystem,
    causes: Sequence[ChipCause] | None = None,
    *,
    threads: int | None = None,
    progress: Progress = quiet,
) -> FlipEffects:
    """Flip each cause, by default each gate node and pin, for one half-cycle. It depends on the moment."""
    causes = system.layer if causes is None else causes
    rows = np.full((len(causes) + 1, len(causes)), UNSET, np.int16)
    np.fill_diagonal(rows, 1 - system.values(causes))
    _, ringing, layers = system.rerun(causes, rows, threads=threads, progress=progress)
    return FlipEffects(layers[:-1, -1] != layers[-1, -1], ringing[:-1])


def trace_classes(
    traces: NDArray[np.integer | np.bool_], *, up_to_inversion: bool = False
) -> NDArray[np.intp]:
    """A number for each column of (..., nodes), which those with identical traces share, (nodes,).

    Classes are numbered from 0 in the order of their first members.
    """
    levels = np.asarray(traces, bool).reshape(-1, traces.shape[-1])
    keys = np.packbits(levels ^ levels[0] if up_to_inversion else levels, axis=0).T
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(key.tobytes(), len(numbers)) for key in keys], np.intp)


def by_class(values: NDArray, classes: NDArray[np.intp]) -> NDArray[np.float64]:
    """The largest size in each class, along every axis of a map (nodes,) or a graph (nodes, nodes).

    Do this to both an explanation and its truth, so that naming any member of the right class counts.
    """
    order = np.argsort(classes, kind="stable")
    starts, pooled = np.unique(classes[order], return_index=True)[1], np.abs(np.asarray(values, float))
    for axis in range(pooled.ndim):
        pooled = np.maximum.reduceat(pooled.take(order, axis), starts, axis)
    return pooled
