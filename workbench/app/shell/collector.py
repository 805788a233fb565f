"""Garbage collection, on the UI thread alone, and the return of free memory to the system."""

import ctypes
import gc
import sys
from threading import Thread

from PySide6.QtCore import QObject, QTimer

from workbench.app.common.context import Context

_EVERY_MS = 500
_OLDEST = 2
_MOST_GROWTH = 200_000
"""In Python's blocks of memory, since the last freeze. That is about 40 ms of collecting."""
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGE = 4 << 20


class Collector(QObject):
    """Stands in for Python's own while that is off.

    Python collects on whichever thread allocates, but Qt's objects may be destroyed only on their own.
    To look through all the libraries and leaderboards would take a third of a second, so what is alive is
    frozen whenever memory reaches a new height. A frozen cycle is not freed while the window is open, so
    what is large and comes and goes, such as a game, must be part of none.
    """

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._blocks = 0
        _give_back_large_blocks()
        context.game_changed.connect(_give_back_free_memory)
        context.destroyed.connect(gc.unfreeze)
        timer = QTimer(self, interval=_EVERY_MS)
        timer.timeout.connect(self._collect)
        timer.start()

    def _collect(self) -> None:
        if gc.isenabled():
            return
        if sys.getallocatedblocks() > self._blocks + _MOST_GROWTH:
            gc.collect()
            if sys.getallocatedblocks() > self._blocks + _MOST_GROWTH / 2:  # It was no garbage.
                gc.freeze()
                self._blocks = sys.getallocatedblocks()
        counts, limits = gc.get_count(), gc.get_threshold()
        if due := [age for age in range(_OLDEST + 1) if counts[age] > limits[age]]:
            gc.collect(due[-1])
            if due[-1] == _OLDEST:
                _give_back_free_memory()


def _give_back_large_blocks() -> None:
    """As soon as they are freed. Left to itself, glibc learns to keep up to 64 MB for each thread."""
    if mallopt := getattr(_LIBC, "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, _LARGE)
        mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE)


def _give_back_free_memory() -> None:
    """The gaps between the blocks in use, which come to hundreds of megabytes."""
    if trim := getattr(_LIBC, "malloc_trim", None):
        Thread(target=trim, args=(0,), name="trim").start()
