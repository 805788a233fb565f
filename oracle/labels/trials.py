"""Trials of a cell at moments of seeded play: clamp it at several values, and watch each object."""

from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.study.causes import UNSET
from core.vcs.console.actions import seeded_actions
from core.vcs.console.console import Console
from core.vcs.console.objects import BACKGROUND, find_sprites, winners
from core.vcs.hardware.machine import OBJECTS
from core.vcs.rerun.batch import Replay
from core.vcs.rom.rom import Rom
from core.vcs.study.causes import GameCause
from core.vcs.study.outputs import GameScore

EPISODES, PER_EPISODE = 4, 8
_GAP = 157  # A prime, so that the moments fall on every phase of a game's flicker.
_AHEAD = 16

TALLEST_DIGITS = 24
"""In rows, of a score or a count of lives."""

_STEPS = np.array([-6, -3, 0, 2, 5])
_REACH = np.pad(np.ones((3, 3), bool), (2, 0))  # Two rows or columns may be empty within one sprite.
_TALLEST_SPRITE = 40
_LEAST_SLOPE = 0.2


class Movement(NamedTuple):
    object: int
    axis: int
    """0 for x and 1 for y."""
    slope: float | None
    """None if it moved, but not in proportion."""
    edge: int | None
    """Its left or top edge in the run with no clamp."""


class Trial(NamedTuple):
    rows: tuple[int, int] | None
    """The first and last screen row that changed, if any did."""
    movements: tuple[Movement, ...]
    recoloured: int | None
    """The object that changed colour, if that is all that happened."""
    scores: bool
    """Whether the game's score changed."""
    values: tuple[int, int]
    """Of the cell in the run with no clamp, after and before the last frame."""


@lru_cache(maxsize=2)
def moments(rom: Rom, purpose: str) -> tuple[Replay, ...]:
    """States with the actions that followed. Each purpose has episodes of its own."""
    console = Console(rom)
    start, found = console.save(), []
    for episode in range(EPISODES):
        console.restore(start)
        actions = list(islice(seeded_actions(rom.game, f"{purpose} {episode}"), _GAP * (PER_EPISODE + 1)))
        for moment in range(PER_EPISODE):
            end = _GAP * (moment + 1) - 29 * episode
            for action in actions[max(end - _GAP, 0) : end]:
                console.step(action)
                if console.game_over:
                    console.reset()
            found.append(Replay(rom, console.save(), tuple(actions[end : end + _AHEAD])))
    return tuple(found)


def frames_to_watch(number: int) -> int:
    """How many frames to watch a moment for. It varies, since some objects are drawn one frame in four."""
    return 2 + number // 2 % 4


def run_trial(replay: Replay, cell: int, high_nibble: bool = False) -> Trial:
    """Clamp a cell at five values near its present one, and compare the last frames of those runs.

    With `high_nibble`, only that is varied, and it counts as the unit. Runs that derail are left out.
    """
    value = int(replay.start.ram[cell])
    held = np.arange(5) if high_nibble else _STEPS + np.clip(value, -_STEPS[0], 255 - _STEPS[-1])
    table = np.append((held << 4) | (value & 15) if high_nibble else held, UNSET)[:, None]
    causes = [GameCause.ram(cell)]
    (runs,) = replay.run(causes, table, lambda it: it, clamp=True, detail=OBJECTS, history=True, threads=1)
    intact = np.flatnonzero((runs.ends["faults"][:-1] & ~runs.ends["faults"][-1]) == 0)
    values = int(runs.history[-1, -1, cell]), int(runs.history[-1, -2, cell])
    if len(intact) < 3:
        return Trial(None, (), None, False, values)
    maps, repainted = runs.objects[intact], (runs.screens[intact] != runs.screens[intact[0]]).any(axis=0)
    varying = np.bitwise_or.reduce(maps) ^ np.bitwise_and.reduce(maps)
    rows = np.flatnonzero(repainted.any(axis=1) | varying.any(axis=1))
    movements = [
        _movement(index, held[intact], maps, runs.objects[-1], varying)
        for index in range(BACKGROUND)
        if (varying & (1 << index)).any()
    ]
    only_colour = repainted.any() and not varying.any()
    return Trial(
        (int(rows[0]), int(rows[-1])) if len(rows) else None,
        tuple(filter(None, movements)),
        int(np.bincount(winners(maps[0][repainted])).argmax()) if only_colour else None,
        replay.rom.game.keeps_score and len(set(GameScore().read(runs, runs)[intact])) > 1,
        values,
    )


def _movement(
    index: int,
    held: NDArray[np.int64],
    maps: NDArray[np.uint8],
    free: NDArray[np.uint8],
    varying: NDArray[np.uint8],
) -> Movement | None:
    """A game draws many sprites with one object, so only those that the cell touches are measured."""
    bit = 1 << index
    rows = np.flatnonzero((varying & bit).any(axis=1))
    top = max(int(rows[0]) - _TALLEST_SPRITE, 0)
    band = np.s_[top : rows[-1] + _TALLEST_SPRITE]
    touched = (varying[band] & bit) != 0
    sprites = [sprites_on((each[band] & bit) != 0, touched) for each in maps]
    usual = np.median([sprite.shape[1] for sprite in sprites])
    kept = [run for run, sprite in enumerate(sprites) if 0 < 0.7 * usual <= sprite.shape[1] <= 1.4 * usual]
    if len(kept) < 3:
        return None
    centres = np.array([sprites[run].mean(axis=1) for run in kept])
    axis = int(np.ptp(centres, axis=0).argmax())
    travel = np.ptp(centres[:, axis])
    both_ends = min(np.ptp([end(sprites[run][axis]) for run in kept]) for end in (np.min, np.max))
    slope, intercept = np.polyfit(held[kept], centres[:, axis], 1)
    straight = np.abs(slope * held[kept] + intercept - centres[:, axis]).max() <= 0.15 * travel
    rigid = len({sprites[run].shape[1] for run in kept}) == 1
    proportional = straight and abs(slope) >= _LEAST_SLOPE
    if both_ends < max(2, 0.6 * travel) or not (proportional or (rigid and np.ptp(centres[:, 1 - axis]) < 1)):
        return None
    unclamped = sprites_on((free[band] & bit) != 0, touched)[axis]
    edge = int(unclamped.min()) + top * axis if len(unclamped) else None
    return Movement(index, axis, float(slope) if proportional else None, edge)


def sprites_on(mask: NDArray[np.bool_], touched: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The x and y, (2, pixels), of the whole sprites in a mask that lie on any touched pixel."""
    sprites = find_sprites(mask, _REACH)
    pixels = np.flatnonzero(mask)
    kept = pixels[np.isin(sprites.ravel()[pixels], sprites[mask & touched])]
    return np.array(np.divmod(kept, mask.shape[1])[::-1])
