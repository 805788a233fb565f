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
MOST_STRANDED = 2
"""Games that were open at a freeze and have gone since. With one more, everything is looked through."""


class Collector(QObject):
    """Stands in for Python's own while that is off.

    Python collects on whichever thread allocates, but Qt's objects may be destroyed only on their own.
    To look through all the libraries and leaderboards would take a third of a second, so what is alive is
    frozen whenever memory reaches a new height. A game that is frozen stays in memory after it is closed,
    so once a few have, that long look is taken after all.
    """

    _stranded, _game_is_frozen = 0, False  # Like the frozen objects, these belong to the process.

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._game_has_gone, self._blocks = False, sys.getallocatedblocks()
        context.game_changed.connect(self._note_new_game)
        timer = QTimer(self, interval=_EVERY_MS)
        timer.timeout.connect(self._collect)
        timer.start()

    def _note_new_game(self) -> None:
        self._game_has_gone = True
        Collector._stranded += Collector._game_is_frozen
        Collector._game_is_frozen = False

    def _freeze(self) -> None:
        gc.freeze()
        self._blocks, Collector._game_is_frozen = sys.getallocatedblocks(), True

    def _collect(self) -> None:
        if gc.isenabled():
            return
        if Collector._stranded > MOST_STRANDED:
            Collector._stranded = 0
            gc.unfreeze()
            gc.collect()
            self._freeze()
        if sys.getallocatedblocks() > self._blocks + _MOST_GROWTH:
            gc.collect()
            if sys.getallocatedblocks() > self._blocks + _MOST_GROWTH / 2:  # It was no garbage.
                self._freeze()
        counts, limits = gc.get_count(), gc.get_threshold()
        due = [age for age in range(_OLDEST + 1) if counts[age] > limits[age] or self._game_has_gone]
        if due:
            self._game_has_gone = False
            gc.collect(due[-1])
            if due[-1] == _OLDEST:
                _give_back_free_memory()


def _give_back_free_memory() -> None:
    """glibc keeps what each thread has freed, which comes to hundreds of megabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
