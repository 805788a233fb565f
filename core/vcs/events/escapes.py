"""The last frame at which another input avoids an event.

Going back from the event, each input is held from each frame, and let go in a few ways. Two plays that reach
the same state, with the same inputs to come, end alike, so the second stops there. That makes light of an
animation during which the game heeds no input.
"""

from typing import NamedTuple

from core.support.progress import Progress
from core.vcs.console.state import State
from core.vcs.events.stretch import Stretch

GRID, LONGEST_TAP = 8, 24
"""A held input is let go at each multiple of `GRID` within `LONGEST_TAP` frames, or else never."""
_FRAMES_PER_STRIDE = 20_000
"""Whenever so many more frames have been run, the step back is doubled."""
_LENGTHS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64, 96, 128, 192, 256)
_RECORDED = -1


class Hold(NamedTuple):
    """An input in place of the recorded ones."""

    frame: int
    value: int
    frames: int


class EscapeSearch:
    def __init__(self, stretch: Stretch, progress: Progress, thorough: bool = False) -> None:
        self._stretch, self._progress, self._thorough = stretch, progress, thorough
        self.tried: dict[int, list[Hold]] = {}
        """By the frame that they start at, the holds that avoid the event: at most one for each input."""
        self.delays: dict[int, int] = {}
        """Likewise, the most frames by which any other puts it off."""
        self.frames_run = 0
        self._ends: dict[tuple[int, int, int], int | None] = {}
        """By frame, held input and state: the frame at which the event came, or None."""
        self._done, self._opens_at = 0.0, stretch.opens_at

    def latest(self) -> list[Hold]:
        """The holds that avoid it from the last frame that has any, with the nearest first."""
        stretch = self._stretch
        later = frame = stretch.event.frame
        while frame > stretch.first:
            stride = 1 if self._thorough else 2 ** (self.frames_run // _FRAMES_PER_STRIDE)
            later, frame = frame, max(frame - stride, stretch.first)
            self._done = (stretch.event.frame - frame) / (stretch.event.frame - stretch.first)
            if self.at(frame):
                break
        else:
            return []
        while later - frame > 1:  # So that the frame after the answer is always one that was tried.
            middle = (frame + later) // 2
            frame, later = (middle, later) if self.at(middle) else (frame, middle)
        nearest, *others = sorted(self.tried[frame], key=self._changes)
        return [self._shortest(nearest), *others]

    def at(self, frame: int) -> list[Hold]:
        if frame not in self.tried:
            stretch, self.delays[frame] = self._stretch, 0
            others = [
                value for value in stretch.inputs if stretch.word(frame, value) != stretch.actions[frame]
            ]
            self.tried[frame] = [hold for value in others if (hold := self._try(frame, value))]
        return self.tried[frame]

    def _try(self, start: int, value: int) -> Hold | None:
        stretch, onlooker = self._stretch, self._stretch.onlooker
        self._progress(self._done)
        releases: list[tuple[int, State]] = []
        onlooker.restore(stretch.states[start])
        ends = {stretch.last: self._play(start, value, releases)}
        for frame, state in releases:
            onlooker.restore(state)
            ends[frame] = self._play(frame, _RECORDED)
            if ends[frame] is None:
                break
        delays = (end - stretch.event.frame for end in ends.values() if end)
        self.delays[start] = max(self.delays[start], *delays, 0)
        safe = [frame for frame, end in ends.items() if end is None]
        return Hold(start, value, min(safe) - start) if safe else None

    def _play(self, start: int, held: int, releases: list[tuple[int, State]] | None = None) -> int | None:
        """Play the onlooker on, and give the frame at which the event comes. Notes where it may be let go."""
        stretch, onlooker, passed, end = self._stretch, self._stretch.onlooker, [], None
        # A hold that joins a later one which failed, however it was let go, need not be let go again.
        may_join = releases is None or (start <= min(self.delays) and not any(self.tried.values()))
        for frame in range(start, stretch.last):
            self.frames_run += 1
            word = stretch.actions[frame] if held == _RECORDED else stretch.word(frame, held)
            if (stretch.step(frame, word) and frame + 1 >= self._opens_at) or onlooker.jammed:
                end = frame + 1
                break
            key = frame + 1, held, onlooker.fingerprint
            if key in self._ends and (may_join or frame >= start + LONGEST_TAP):
                end = self._ends[key]
                break
            passed.append(key)
            if releases is not None and (frame + 1) % GRID == 0 and frame < start + LONGEST_TAP:
                releases.append((frame + 1, onlooker.save()))
        self._ends |= dict.fromkeys(passed, end)
        return end

    def _changes(self, hold: Hold) -> int:
        frames, stretch = range(hold.frame, hold.frame + hold.frames), self._stretch
        return sum(stretch.word(frame, hold.value) != stretch.actions[frame] for frame in frames)

    def _shortest(self, hold: Hold) -> Hold:
        stretch, onlooker = self._stretch, self._stretch.onlooker
        state = stretch.states[hold.frame]
        for frames in range(1, hold.frames):
            self._progress(self._done)
            onlooker.restore(state)
            stretch.step(at := hold.frame + frames - 1, stretch.word(at, hold.value))
            state = onlooker.save()
            if frames in _LENGTHS and self._play(at + 1, _RECORDED) is None:
                return hold._replace(frames=frames)
        return hold
