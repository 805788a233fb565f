"""What a flip does, and which nodes no amount of watching can tell apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.chip.causes import ChipCause
from core.chip.system import ChipSystem
from core.study.causes import UNSET
from core.support.progress import Progress, quiet
from oracle.classes import by_class, trace_classes

__all__ = ["FlipEffects", "by_class", "flip_effects", "trace_classes"]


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
