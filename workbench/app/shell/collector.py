"""Garbage collection, on the UI thread alone, and the return of free memory to the system."""

import ctypes
import gc
import sys
from collections.abc import Callable
from threading import Thread
from time import thread_time

from PySide6.QtCore import QObject, QTimer

from core.support.spare_memory import release_spare_memory
from workbench.app.common.context import Context

_EVERY_MS = 100
_OLDEST = 2
_MOST_OBJECTS = 30_000
"""That may pile up between two full collections."""
_SLOW = 0.015
"""Seconds for a full collection, past which what it leaves is frozen."""
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGE = 4 << 20


class Collector(QObject):
    """Stands in for Python's own while that is off.

    Python collects on whichever thread allocates, but Qt's objects may be destroyed only on their own.
    To look through all the libraries and leaderboards would take a third of a second, so what is alive is
    frozen whenever there is much of it. A frozen cycle is not freed while the window is open, so
    what is large and comes and goes, such as a game, must be part of none.
    """

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._survivors = _MOST_OBJECTS + 1
        """About how many objects since the last full collection. An earlier window may have left many."""
        _give_back_large_blocks()
        context.game_changed.connect(lambda: _in_background(_forget_last_game))
        context.destroyed.connect(gc.unfreeze)
        timer = QTimer(self, interval=_EVERY_MS)
        timer.timeout.connect(self._collect)
        timer.start()

    def _collect(self) -> None:
        if gc.isenabled():
            return
        counts, limits = gc.get_count(), gc.get_threshold()
        if self._survivors + counts[0] > _MOST_OBJECTS or counts[_OLDEST] > limits[_OLDEST]:
            began, self._survivors = thread_time(), 0
            gc.collect()
            if thread_time() - began > _SLOW:  # To list the objects would break a worker's half-built tuple.
                gc.freeze()
            else:
                _in_background(_give_back_free_memory)
        elif counts[0] > limits[0]:
            self._survivors += counts[0] - gc.collect(int(counts[1] > limits[1]))


def _give_back_large_blocks() -> None:
    """As soon as they are freed. Left to itself, glibc learns to keep up to 64 MB for each thread."""
    if mallopt := getattr(_LIBC, "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, _LARGE)
        mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE)


def _give_back_free_memory() -> None:
    """The gaps between the blocks in use, which come to hundreds of megabytes."""
    if trim := getattr(_LIBC, "malloc_trim", None):
        trim(0)


def _forget_last_game() -> None:
    release_spare_memory()
    _give_back_free_memory()


def _in_background(work: Callable[[], None]) -> None:
    Thread(target=work, name="trim").start()
