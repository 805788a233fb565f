"""Numbers read from a batch of re-runs that are much alike, with each distinct picture drawn only once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.vcs.console.controls import CONTROLS, played_words
from core.vcs.hardware.machine import COLLISIONS, STATE
from core.vcs.rerun.batch import Replay, Runs, as_bytes, play
from core.vcs.rerun.sweep import NOT_KEPT, UNPATCHED, LastFrames
from core.vcs.study.causes import GameCause
from core.vcs.twin.tape import Floats, Integers

_FEWEST_TO_SHARE = 32  # With fewer runs, finding the equal pictures takes longer than drawing them all.


class Reading(NamedTuple):
    """Some numbers for each run, and how much must be drawn for them."""

    read: Callable[[Runs], NDArray]
    detail: int = COLLISIONS
    reads_both: bool = False
    """Unless it is set, pictures are read without the rest of their runs."""


def measure(
    replay: Replay, causes: Sequence[GameCause], table: Integers, readings: Sequence[Reading], threads: int
) -> Floats:
    """The sum of the readings in a re-run for each row of `table`, (runs, causes)."""
    detail, last = max(reading.detail for reading in readings), len(replay.actions) - 1
    in_state = all(cause.kind == "input" or (cause.kind != "rom" and cause.frame < last) for cause in causes)
    apart = detail == COLLISIONS or any(reading.reads_both for reading in readings)
    if apart or not last or not in_state or not replay.can_share or len(table) < _FEWEST_TO_SHARE:
        return _measure_each(replay, causes, table, readings, threads)
    ends, frames = _all_but_drawing(replay, causes, table, threads)
    kept = frames.of_run != NOT_KEPT
    if not kept.any():
        return _measure_each(replay, causes, table, readings, threads)
    pictures = frames.draw(np.arange(frames.of_run.max() + 1), detail)
    parts = [
        each.read(ends) if each.detail == COLLISIONS else each.read(pictures)[frames.of_run]
        for each in readings
    ]
    totals = np.sum(parts, axis=0, dtype=float)
    if not kept.all():
        totals[~kept] = _measure_each(replay, causes, table[~kept], readings, threads)
    return totals


def _measure_each(
    replay: Replay, causes: Sequence[GameCause], table: Integers, readings: Sequence[Reading], threads: int
) -> Floats:
    def read(runs: Runs) -> Floats:
        return np.sum([reading.read(runs) for reading in readings], axis=0, dtype=float)

    detail = max(reading.detail for reading in readings)
    return np.concatenate(replay.run(causes, table, read, detail=detail, threads=threads))


def _all_but_drawing(
    replay: Replay, causes: Sequence[GameCause], table: Integers, threads: int
) -> tuple[Runs, LastFrames]:
    """The last frame is played apart, since that tells which runs draw alike in it."""
    last = len(replay.actions) - 1
    early = np.array([cause.frame < last for cause in causes], bool)
    batches = replay.first(last).run(
        [cause for cause in causes if cause.frame < last],
        table[:, early],
        lambda runs: as_bytes(runs.ends),
        threads=threads,
    )
    before = np.concatenate(batches).view(STATE)[:, 0]
    words = np.full(len(table), replay.actions[last], np.int64)
    for column in np.flatnonzero(~early).tolist():
        words = CONTROLS[causes[column].index].put(words, table[:, column].astype(np.int64))
    actions = played_words(replay.rom.game, words)
    ends = replay.blank_runs(np.zeros(len(table), STATE), COLLISIONS)
    painters = play(replay.machine(), before, actions[:, None], ends, 1)
    return ends, LastFrames(replay, before, actions, UNPATCHED.repeat(len(table)), ends.ends, painters)
