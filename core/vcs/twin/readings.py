"""Numbers read from a batch of re-runs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.vcs.hardware.machine import COLLISIONS
from core.vcs.rerun.batch import Replay, Runs
from core.vcs.study.causes import GameCause
from core.vcs.twin.tape import Floats, Integers


class Reading(NamedTuple):
    """Some numbers for each run, and how much must be drawn for them."""

    read: Callable[[Runs], NDArray]
    detail: int = COLLISIONS


def measure(
    replay: Replay, causes: Sequence[GameCause], table: Integers, readings: Sequence[Reading], threads: int
) -> Floats:
    """The sum of the readings in a re-run for each row of `table`, (runs, causes)."""

    def read(runs: Runs) -> Floats:
        return np.sum([reading.read(runs) for reading in readings], axis=0, dtype=float)

    detail = max(reading.detail for reading in readings)
    return np.concatenate(replay.run(causes, table, read, detail=detail, threads=threads))
