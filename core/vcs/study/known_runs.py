"""Re-runs of one state that have been made already.

On a leaderboard, two in five of a state's re-runs come round again: for another of its outputs, in another
method that drew the same donors, or later in the same search.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from core.study.causes import UNSET, Causes
from core.study.system import Reruns
from core.support.spare_memory import register_release
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.rerun.batch import Replay
from core.vcs.study.causes import GameCause
from core.vcs.study.outputs import GameOutput

MOST_BYTES = 32 << 20
_ENTRY_BYTES = 1000  # For its key.


class _Kept(dict[tuple, bytes]):
    """The older half goes when it is full. An LRU cache would take as long as many a run."""

    size = 0

    def add(self, runs: dict[tuple, bytes]) -> None:
        self.update(runs)
        self.size += _size_of(runs)
        while self.size > MOST_BYTES:
            for key in list(self)[: len(self) // 2 + 1]:
                del self[key]
            self.size = _size_of(self)


def _size_of(runs: dict[tuple, bytes]) -> int:
    return sum(map(len, runs.values())) + _ENTRY_BYTES * len(runs)


_kept, _lock = _Kept(), Lock()


class KnownRuns:
    """A run is known by the pokes that change something.

    As in `SharedRuns`, it is read for the output that is asked for and for those after it, which spares
    the last outputs the drawing of pictures for the first.
    """

    def __init__(self, replay: Replay, outputs: Sequence[GameOutput]) -> None:
        self._outputs, self._ram, self._horizon = list(outputs), replay.start.ram, len(replay.actions)

    def covers(self, causes: Sequence[GameCause], outputs: Sequence[GameOutput]) -> bool:
        """Whether these are cells of RAM, with none twice in a frame, and the outputs are among its own."""
        return len(_places(Causes(causes))) == len(causes) and all(
            output in self._outputs for output in outputs
        )

    def recall(
        self,
        causes: Sequence[GameCause],
        table: NDArray[np.integer],
        outputs: Sequence[GameOutput],
        history: bool,
        run: Callable[[NDArray[np.integer], Sequence[GameOutput]], Reruns],
    ) -> Reruns:
        """What `run(table, outputs)` would give. It is called with those rows alone that are new."""
        read = self._outputs[min(map(self._outputs.index, outputs), default=len(self._outputs)) :]
        layers = (self._horizon if history else 1, RAM_SIZE)
        record = np.dtype([("y", float, (len(read),)), ("derailed", bool), ("layers", "u1", layers)])
        keys = [(self, history, pokes) for pokes in self._pokes(causes, table)]
        with _lock:
            found = {key: known for key in keys if len(known := _kept.get(key, b"")) >= record.itemsize}
        if new := {key: index for index, key in enumerate(keys) if key not in found}:
            made = np.empty(len(new), record)
            made["y"], made["derailed"], made["layers"] = run(table[list(new.values())], read)
            fresh = dict(zip(new, made.view(f"V{record.itemsize}").tolist(), strict=True))
            with _lock:
                _kept.add(fresh)
            found |= fresh
        runs = np.frombuffer(b"".join(found[key][-record.itemsize :] for key in keys), record)
        return Reruns(
            runs["y"][:, [*map(read.index, outputs)]], runs["derailed"].copy(), runs["layers"].copy()
        )

    def _pokes(self, causes: Sequence[GameCause], table: NDArray[np.integer]) -> list[bytes]:
        """For each row. To give a cell its own value at the start is to leave it alone."""
        places = _places(Causes(causes))
        own = np.where(places < RAM_SIZE, self._ram[places % RAM_SIZE].astype(np.int16), UNSET)
        changing = (table != UNSET) & (table != own)
        pokes = (places << 8 | table)[changing].tobytes()
        ends = (places.itemsize * changing.sum(axis=1).cumsum()).tolist()
        return [pokes[start:end] for start, end in pairwise([0, *ends])]


@lru_cache(64)
def _places(causes: Causes) -> NDArray[np.int32]:
    """A number for each different cell and frame."""
    places = (cause.frame * RAM_SIZE + cause.index for cause in causes if cause.kind == "ram")
    return np.fromiter(dict.fromkeys(places), np.int32)


def forget_runs() -> None:
    with _lock:
        _kept.clear()
        _kept.size = 0


register_release(forget_runs)
