"""Traced runs as they stood before their last frame, which is the only one that depends on the output.

The tasks of one state are often traced at the same points. A search often comes back to a point, so
gradients are kept too.
"""

from collections.abc import Callable, Hashable
from functools import cache
from itertools import chain
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from core.support.spare_memory import register_release
from core.vcs.console.state import state_size
from core.vcs.hardware.machine import MAX_ROM
from core.vcs.twin.run import Start, TracedRun
from core.vcs.twin.tangents import HALF_HEAP, MOST_NODES, WORKSPACE
from core.vcs.twin.tape import Floats, Integers

MOST_BYTES = 32 << 20


class _Checkpoint(NamedTuple):
    parts: list[tuple[slice, np.ndarray]]
    """Of the workspace, in words."""
    rows: list[np.ndarray]
    seeds: list[tuple[Integers, Floats]]
    size: int


_kept: LRUCache[Hashable, _Checkpoint] = LRUCache(MOST_BYTES, lambda checkpoint: checkpoint.size)
_gradients: LRUCache[Hashable, Floats] = LRUCache(2 << 20, lambda gradient: 1000 + 2 * gradient.nbytes)
_lock = Lock()


@cached(_gradients, key=lambda key, _trace: key, lock=_lock)
def remembered_gradient(_key: Hashable, trace: Callable[[], Floats]) -> Floats:
    """At a point that a search has come back to, not even the last frame is traced again."""
    return trace()


def play_from_checkpoint(
    start: Start, run: TracedRun, point: Hashable, inputs: Integers, play: Callable[[Integers], None]
) -> None:
    """`play(inputs)`, which advances the run. `point` stands for the causes' values and the seeds."""
    words, key = run.workspace.view(np.int64), (start.key, point, inputs.tobytes())
    with _lock:
        checkpoint = _kept.get(key)
    if checkpoint:
        for part, contents in checkpoint.parts:
            words[part] = contents
        run.pass_over(len(inputs) - 1, checkpoint.rows, checkpoint.seeds)
    elif len(inputs) > 1:
        play(inputs[:-1])
        parts = [(part, words[part].copy()) for part in _carried(words, start)]
        size = sum(each.nbytes for each in chain((words for _, words in parts), run.rows, *run.seeds))
        if size <= MOST_BYTES:
            with _lock:
                _kept[key] = _Checkpoint(parts, run.rows.copy(), run.seeds.copy(), size)
    play(inputs[-1:])


def forget_checkpoints() -> None:
    with _lock:
        _kept.clear()
        _gradients.clear()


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


@cache
def _place(field: str) -> int:
    assert WORKSPACE.fields
    return WORKSPACE.fields[field][1] // 8
