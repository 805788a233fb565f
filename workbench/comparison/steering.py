"""What the player moves, found by holding the stick each way and seeing what differs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.study.causes import UNSET
from core.vcs.console.actions import Action
from core.vcs.hardware.machine import OBJECTS
from core.vcs.rerun.batch import Replay, Runs
from core.vcs.study.causes import GameCause
from core.vcs.study.outputs import Centroid, ObjectX, ObjectY
from core.vcs.study.task import GameTask
from workbench.comparison.sprites import VisibleSprite, room_of, sprites

_WAYS = (Action.LEFT, Action.RIGHT, Action.UP, Action.DOWN)
_ALONG: dict[type[Centroid], tuple[int, int]] = {ObjectX: (0, 1), ObjectY: (2, 3)}
"""The ways that lower and raise each coordinate."""
_NUDGES = np.array([-64, -16, 16, 64])
"""The larger ones outlast a stick that pushes the sprite back against a wall."""
_PARTS = ("ends", "screens", "objects")
_FRAMES = 8
"""Long enough for a slow sprite to move, and too short for much else to answer it."""
_LEAST_MOVE = 1.5
"""Pixels. A sprite that only turns round shifts its centre by less."""


class SteeredSprite(NamedTuple):
    sprite: VisibleSprite
    output: Centroid
    """The coordinate that the stick moves."""
    move: float
    """By how many pixels."""


def steered_sprite(moment: GameTask) -> SteeredSprite | None:
    """The sprite on the task's last screen that the stick moves most.

    One that goes the stick's way comes first and one that goes against it last, since that is how scenery
    scrolls. Then players come before missiles and the ball, since a shot moves with whatever carries it.
    """
    runs, found = _held_each_way(moment), []
    for sprite in sprites(moment):
        room = room_of(sprite, moment)
        for axis, (back, forth) in _ALONG.items():
            output = axis(sprite.object, room)
            places = output.read(runs, runs)
            seen, along = places[np.isfinite(places)], places[forth] - places[back]
            if len(seen) and (move := float(np.ptp(seen))) >= _LEAST_MOVE:
                way = int(along >= _LEAST_MOVE) - int(along <= -_LEAST_MOVE)
                found.append(
                    ((way, sprite.object.startswith("P"), move), SteeredSprite(sprite, output, move))
                )
    return max(found, key=lambda each: each[0])[1] if found else None


def placed_by_ram(steered: SteeredSprite, moment: GameTask) -> bool:
    """Whether a cell that the stick changes, set at the start, can move the sprite half as far.

    A paddle soon returns to where its knob is, so RAM holds little that explains its place.
    """
    cells = np.flatnonzero(np.ptp(_held_each_way(moment).ram, axis=0))
    if not len(cells):
        return False
    nudged = (moment.state.ram[cells] + _NUDGES[:, None, None]) % 256
    rows = np.where(np.eye(len(cells), dtype=bool), nudged, UNSET)
    task = moment.replace(output=steered.output)
    batches = task.replay.run(
        [GameCause.ram(int(cell)) for cell in cells],
        rows.reshape(-1, len(cells)),
        lambda runs: steered.output.read(runs, task.undisturbed),
        detail=OBJECTS,
        threads=1,
    )
    return bool((abs(np.concatenate(batches) - task.y) >= steered.move / 2).any())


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
