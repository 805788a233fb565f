"""What the program has been seen to do, from power-on and in every frame that has been played.

Play itself records nothing. Frames are traced afterwards, on another console, when someone asks.
"""

import copy
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.support.progress import Progress, quiet
from core.vcs.console.actions import Switches
from core.vcs.console.console import Console
from core.vcs.debugger.annotation.sightings import SIGHTING, Witness
from core.vcs.debugger.frame_trace import FrameTrace
from core.vcs.rom.rom import Rom
from core.vcs.timeline.edits import Edit
from core.vcs.timeline.inputs import Inputs
from core.vcs.timeline.playhead import Playhead
from core.vcs.timeline.run import Branch
from core.vcs.timeline.timeline import Timeline

MOST_SIGHTINGS = 1_000_000
"""A game has thousands. Only a program that has crashed comes near this."""
_START_UP = (Switches.NONE,) * 60 + (Switches.RESET,) * 8


class _Traced(NamedTuple):
    """So many frames of a branch, as it was when they were traced."""

    frames: int
    version: object
    actions: Inputs
    edits: tuple[Edit, ...]


class Coverage:
    """The sightings of a timeline. They stay when their branch is undone or removed.

    Attributes:
        sightings: `SIGHTING` rows, each once. The array is replaced when there are more.
    """

    def __init__(self, timeline: Timeline, read_at: np.ndarray) -> None:
        self._timeline, self._read_at = timeline, read_at
        self.sightings = np.empty(0, SIGHTING)
        self._known: set[tuple[int, ...]] = set()
        self._traced: dict[Branch, _Traced] = {}
        self._next: tuple[object, int] | None = None
        self._glanced: FrameTrace | None = None
        self._has_start_up = False

    def gather(self, most_frames: int | None = None, progress: Progress = quiet) -> bool:
        """Trace the played frames that have not been, or so many of them. Returns whether none is left."""
        timeline = self._timeline
        if not self._has_start_up:
            for rows in _start_up(timeline.console.rom):
                self.add(self._witness.sightings(rows))
            self._has_start_up = True
        branches = sorted(timeline.branches, key=lambda branch: branch is not timeline.branch)
        self._traced = {branch: self._as_traced(branch, self.traced_frames(branch)) for branch in branches}
        left = sum(max(_played(branch) - self._traced[branch].frames, 0) for branch in branches)
        count, done = left if most_frames is None else min(left, most_frames), 0
        for branch in branches:
            for frame in range(self._traced[branch].frames, _played(branch))[: count - done]:
                progress(done / count)
                self._trace(branch, frame)
                done += 1
        return count == left

    def glance(self, trace: FrameTrace) -> None:
        """Note a frame out of turn, as the present one must be."""
        if trace is not self._glanced:
            self._glancer.forget_values()
            self.add(self._glancer.sightings(trace.rows))
            self._glanced = trace

    def add(self, sightings: np.ndarray) -> None:
        new = [each for each in dict.fromkeys(sightings.tolist()) if each not in self._known]
        if new := new[: MOST_SIGHTINGS - len(self._known)]:
            self._known.update(new)
            self.sightings = np.concatenate([self.sightings, np.array(new, SIGHTING)])

    def traced_frames(self, branch: Branch) -> int:
        """How many frames from the start need no tracing, having had it on this or another branch."""
        if (own := self._traced.get(branch)) and own.version is branch.version:
            return own.frames
        shared = (
            min(each.frames, branch.frames_shared_with(each.actions, each.edits))
            for each in self._traced.values()
        )
        return max(shared, default=0)

    def restore(self, sightings: np.ndarray, traced_frames: Sequence[int]) -> None:
        """Take stored sightings, and how far each of the timeline's branches had been traced for them."""
        self.add(sightings)
        for branch, frames in zip(self._timeline.branches, traced_frames, strict=False):
            self._traced[branch] = self._as_traced(branch, min(frames, branch.frames))

    def _trace(self, branch: Branch, frame: int) -> None:
        if self._next != (branch.version, frame) and (frame or self._next):
            self._witness.forget_values()
        for segment in self._head.trace(branch, frame):
            self.add(self._witness.sightings(segment.rows))
        self._next, self._traced[branch] = (branch.version, frame + 1), self._as_traced(branch, frame + 1)

    @staticmethod
    def _as_traced(branch: Branch, frames: int) -> _Traced:
        return _Traced(frames, branch.version, branch.actions, branch.edits)

    @cached_property
    def _head(self) -> Playhead:
        return Playhead(copy.copy(self._timeline.console))

    @cached_property
    def _witness(self) -> Witness:
        return Witness(self._read_at)

    @cached_property
    def _glancer(self) -> Witness:
        return Witness(self._read_at)


def _played(branch: Branch) -> int:
    """A new branch has its parent's later inputs, which it has yet to play."""
    return min(branch.reached.frame + bool(branch.reached.instruction), branch.frames)


def _start_up(rom: Rom) -> Iterator[np.ndarray]:
    """The instructions of the frames that every console plays before its frame 0."""
    console = Console(rom.original)
    console.power_on()
    for switches in _START_UP:
        console.switches = switches
        yield console.trace()
