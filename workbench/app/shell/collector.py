"""Garbage collection, on the UI thread alone."""

import ctypes
import gc
import sys

from PySide6.QtCore import QObject, QTimer

from workbench.app.common.context import Context

_EVERY_MS = 500
_OLDEST = 2
_MOST_GROWTH = 200_000
"""In Python's blocks of memory, since the last freeze. That is about 40 ms of collecting."""


class Collector(QObject):
    """Stands in for Python's own while that is off.

    Python collects on whichever thread allocates, but Qt's objects may be destroyed only on their own.
    To look through all the libraries and leaderboards would take a third of a second, so what is alive is
    frozen whenever memory reaches a new height. What is frozen is never freed if it is part of a cycle, so
    that long look is taken after all when a game has gone.
    """

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._game_has_gone, self._blocks = False, sys.getallocatedblocks()
        context.game_changed.connect(lambda: setattr(self, "_game_has_gone", True))
        timer = QTimer(self, interval=_EVERY_MS)
        timer.timeout.connect(self._collect)
        timer.start()

    def _collect(self) -> None:
        if gc.isenabled():
            return
        if self._game_has_gone:
            self._game_has_gone = False
            gc.unfreeze()
            gc.collect()
            self._freeze()
            _give_back_free_memory()
        elif sys.getallocatedblocks() > self._blocks + _MOST_GROWTH:
            gc.collect()
            if sys.getallocatedblocks() > self._blocks + _MOST_GROWTH / 2:  # It was no garbage.
                self._freeze()
        counts, limits = gc.get_count(), gc.get_threshold()
        if due := [age for age in range(_OLDEST + 1) if counts[age] > limits[age]]:
            gc.collect(due[-1])
            if due[-1] == _OLDEST:
                _give_back_free_memory()

    def _freeze(self) -> None:
        gc.freeze()
        self._blocks = sys.getallocatedblocks()


def _give_back_free_memory() -> None:
    """glibc keeps what each thread has freed, which comes to hundreds of megabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
