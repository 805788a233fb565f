"""What the player moves, found by holding the stick each way and seeing what differs."""

from dataclasses import replace

import numpy as np

from core.vcs.console.actions import Action
from core.vcs.hardware.machine import OBJECTS
from core.vcs.rerun.batch import Replay, Runs
from core.vcs.study.causes import GameCause
from core.vcs.study.outputs import Centroid, ObjectX, ObjectY
from core.vcs.study.task import GameTask
from workbench.comparison.sprites import VisibleSprite, room_of, sprites

_WAYS = (Action.LEFT, Action.RIGHT, Action.UP, Action.DOWN)
_PARTS = ("ends", "screens", "objects")
_FRAMES = 8
"""Long enough for a slow sprite to move, and too short for much else to answer it."""
_LEAST_MOVE = 1.5
"""Pixels. A sprite that only turns round shifts its centre by less."""


def steered_sprite(moment: GameTask) -> tuple[type[Centroid], VisibleSprite] | None:
    """The sprite on the task's last screen that the stick moves most, and the coordinate that it moves.

    Players come before missiles and the ball, since a shot moves with whatever carries it.
    """
    runs, found = _held_each_way(moment), []
    for sprite in sprites(moment):
        room = room_of(sprite, moment)
        for axis in (ObjectX, ObjectY):
            places = axis(sprite.object, room).read(runs, runs)
            seen = places[np.isfinite(places)]
            if len(seen) and (move := float(np.ptp(seen))) >= _LEAST_MOVE:
                found.append(((sprite.object.startswith("P"), move), axis, sprite))
    return max(found, key=lambda each: each[0])[1:] if found else None


def steered_cell(moment: GameTask) -> int | None:
    """The cell that takes the most different values, if the stick changes any."""
    kinds = [len(set(values)) for values in _held_each_way(moment).ram.T.tolist()]
    return int(np.argmax(kinds)) if max(kinds) > 1 else None


def _held_each_way(moment: GameTask) -> Runs:
    """The stick is held for the task's last frames, so that the same sprites show in a game that flickers."""
    frames = moment.horizon if moment.horizon >= _FRAMES else _FRAMES + moment.horizon % 2
    before = moment.actions[: frames - _FRAMES] if moment.horizon >= _FRAMES else ()
    replay = Replay(moment.rom, moment.state, before + (0,) * (frames - len(before)))
    stick, rows = [GameCause.input(len(before))], [[way] for way in _WAYS]
    batches = replay.run(stick, rows, lambda runs: runs, clamp=True, detail=OBJECTS, threads=1)
    ends, screens, objects = (np.concatenate([getattr(it, name) for it in batches]) for name in _PARTS)
    return replace(batches[0], ends=ends, screens=screens, objects=objects)
