"""Traced runs as they stood before their last frame, which is the only one that depends on the output.

The tasks of one state are often traced at the same points, and a search often comes back to a point.
"""

from collections.abc import Hashable
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from cachetools.keys import hashkey

from core.support.spare_memory import register_release
from core.vcs.console.state import state_size
from core.vcs.hardware.machine import MAX_ROM
from core.vcs.twin.run import Start, TracedRun
from core.vcs.twin.tangents import HALF_HEAP, MOST_NODES, WORKSPACE
from core.vcs.twin.tape import Integers

MOST_BYTES = 32 << 20


class _Checkpoint(NamedTuple):
    parts: list[tuple[slice, np.ndarray]]
    """Of the workspace, in words."""
    rows: list[np.ndarray]

    @property
    def size(self) -> int:
        return sum(words.nbytes for _, words in self.parts) + sum(rows.nbytes for rows in self.rows)


_kept: LRUCache[Hashable, _Checkpoint] = LRUCache(MOST_BYTES, lambda checkpoint: checkpoint.size)
_lock = Lock()


def play_from_checkpoint(start: Start, run: TracedRun, seeds: Integers, inputs: Integers) -> None:
    """`run.play(inputs)`. The `seeds` hold the causes' values, and those on either side."""
    words = run.workspace.view(np.int64)
    key = hashkey(start.task.replay, start.task.causes, start.rule, seeds.tobytes(), inputs.tobytes())
    with _lock:
        checkpoint = _kept.get(key)
    if checkpoint:
        for part, contents in checkpoint.parts:
            words[part] = contents
        run.pass_over(len(inputs) - 1, checkpoint.rows)
    elif len(inputs) > 1:
        run.play(inputs[:-1])
        parts = [(part, words[part].copy()) for part in _carried(words, start)]
        if (checkpoint := _Checkpoint(parts, run.rows.copy())).size <= MOST_BYTES:
            with _lock:
                _kept[key] = checkpoint
    run.play(inputs[-1:])


def forget_checkpoints() -> None:
    with _lock:
        _kept.clear()


register_release(forget_checkpoints)


def _carried(words: np.ndarray, start: Start) -> list[slice]:
    """The parts of a workspace that one frame leaves to the next."""
    used, nodes = words[_place("used")], words[_place("nodes")]
    half = MAX_ROM + HALF_HEAP * (used >= MAX_ROM + HALF_HEAP)
    lengths = {
        "machine": state_size(start.task.rom) // 8,
        "tangents": start.memory.stop,
        "spent": 2 * min(nodes, MOST_NODES),
        **dict.fromkeys(("used", "collect_at", "nodes", "frames", "all_spent"), 1),
    }
    parts = [slice(_place(name), _place(name) + length) for name, length in lengths.items()]
    return [*parts, slice(_place("heap") + half, _place("heap") + used)]


def _place(field: str) -> int:
    assert WORKSPACE.fields
    return WORKSPACE.fields[field][1] // 8
