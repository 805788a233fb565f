"""The sound of any stretch of a run."""

import copy
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.support.progress import Progress
from core.vcs.timeline.edits import Position
from core.vcs.timeline.playhead import Playhead
from core.vcs.timeline.timeline import Timeline


class Listener:
    """Gets sound by replaying the present branch, since snapshots hold none.

    The waves start afresh a frame before each stretch, so a stretch always gives the same samples.
    """

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline

    def frames(self, first: int, last: int | None, progress: Progress) -> Iterator[NDArray[np.uint8]]:
        """The channels' levels, (samples, 2), for each frame from the start of `first` to that of `last`."""
        played = self._timeline.branch.frames
        if not played:
            raise WorkbenchError("No frame has been played yet, so there is no sound.")
        first = whole_number(first, "The first frame", 0, played - 1)
        last = whole_number(played if last is None else last, "The last frame", first + 1, played)
        self._begin(first, lambda _: progress(0))
        for frame in range(first, last):
            progress((frame - first) / (last - first))
            yield self._play_to(Position(frame + 1))

    def latest(self) -> NDArray[np.uint8]:
        """The levels of a half-played frame so far, or else of the frame that has just ended."""
        frame, instruction = position = self._timeline.position
        self._begin(max(frame - (not instruction), 0), lambda _: None)
        return self._play_to(position)

    @cached_property
    def _head(self) -> Playhead:
        return Playhead(copy.copy(self._timeline.console))

    def _begin(self, frame: int, progress: Progress) -> None:
        self._head.console.track_audio = False
        self._head.go(self._timeline.branch, Position(max(frame - 1, 0)), progress)
        self._head.console.track_audio = True
        self._play_to(Position(frame))

    def _play_to(self, position: Position) -> NDArray[np.uint8]:
        self._head.go(self._timeline.branch, position)
        return self._head.console.audio_channels
