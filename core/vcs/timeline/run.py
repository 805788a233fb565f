"""One history of inputs and edits, with what replaying it has shown so far."""

import zlib
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.vcs.console.console import Console
from core.vcs.console.memory import AgentMemory
from core.vcs.console.state import State
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.timeline.edits import START, Edit, Position
from core.vcs.timeline.inputs import AnyInputs, Inputs, common_length, joined

SNAPSHOT_INTERVAL = 32
"""Frames between snapshots, and so the most that a seek replays."""

by_position = attrgetter("position")


class Turn(NamedTuple):
    """What an agent made of one frame: the outputs of its last decision, if it had made any."""

    logits: tuple[float, ...]
    value: float | None
    memory: AgentMemory | None = None
    """Before the frame, and packed. It is kept where the agent took over, and beside each snapshot."""


class Run:
    """An action or the number of `Controls` for each frame, and edits in the order they apply.

    The snapshot and the RAM kept for a frame are those on arriving at it, before the edits made there.
    """

    def __init__(self, start: State) -> None:
        self.actions: Inputs = bytearray()
        self.edits: tuple[Edit, ...] = ()
        self.turns: list[Turn | None] = []
        """By frame, as far as an agent has played."""
        self.version = object()
        """Replaced whenever the past changes. Adding frames leaves it alone."""
        self.replayed = 0
        """The last frame that can be reached quickly."""
        self._snapshots = [_pack(start)]
        self._ram = [start.ram.tobytes()]

    @property
    def frames(self) -> int:
        return len(self.actions)

    @property
    def patches(self) -> tuple[Edit, ...]:
        return tuple(edit for edit in self.edits if edit.patch)

    def ram(self, first: int = 0, last: int | None = None) -> NDArray[np.uint8]:
        """The RAM on arriving at each frame from `first` to `last`, as far as known: (frames, 128)."""
        rows = self._ram[first : None if last is None else last + 1]
        return np.frombuffer(b"".join(rows), np.uint8).reshape(-1, RAM_SIZE)

    def preload_ram(self, ram: NDArray[np.uint8], first: int = 0, parent: "Run | None" = None) -> None:
        """Take stored RAM from frame `first` on, and the parent's before, to stand in until replayed."""
        if parent:
            self._ram += parent._ram[len(self._ram) : first]
        if len(self._ram) >= first:
            self._ram += map(bytes, ram[len(self._ram) - first :])

    def edits_in(self, frame: int) -> tuple[Edit, ...]:
        first, stop = (bisect_left(self.edits, Position(at), key=by_position) for at in (frame, frame + 1))
        return self.edits[first:stop]

    def rewrite(self, actions: AnyInputs, edits: Iterable[Edit]) -> None:
        """Take on another history, and keep what still holds of the replay."""
        edits = tuple(sorted(edits, key=by_position))
        if edits != self.edits or common_length(actions, self.actions) < self.frames:
            shared = self.frames_shared_with(actions, edits)
            del self._ram[shared + 1 :], self._snapshots[shared // SNAPSHOT_INTERVAL + 1 :]
            del self.turns[shared:]
            self.version, self.replayed = object(), min(self.replayed, shared)
        self.actions, self.edits = joined(actions), edits

    def reuse_replay(self, other: "Run") -> None:
        """Share what a run with the same start has replayed of the past that the two have in common."""
        common = self.frames_shared_with(other.actions, other.edits)
        self.turns += other.turns[len(self.turns) : common]
        if (shared := min(common, other.replayed)) > self.replayed:
            fresh, self.replayed = slice(self.replayed + 1, shared + 1), shared
            self._ram[fresh] = other._ram[fresh]
            self._snapshots += other._snapshots[len(self._snapshots) : shared // SNAPSHOT_INTERVAL + 1]

    def note_arrival(self, frame: int, console: Console) -> None:
        if frame == self.replayed + 1:
            if frame % SNAPSHOT_INTERVAL == 0:
                self._snapshots.append(_pack(console.save()))
            self._ram[frame : frame + 1], self.replayed = [console.ram.tobytes()], frame

    def snapshot_frame(self, frame: int) -> int:
        """The last frame up to this one that has a snapshot."""
        return min(frame, self.replayed) // SNAPSHOT_INTERVAL * SNAPSHOT_INTERVAL

    def snapshot(self, frame: int) -> State:
        packed = self._snapshots[frame // SNAPSHOT_INTERVAL]
        return replace(packed, buffer_bytes=zlib.decompress(packed.buffer_bytes))

    def frames_shared_with(self, actions: AnyInputs, edits: tuple[Edit, ...]) -> int:
        """The last frame at which this history and another arrive in the same state."""
        shared = common_length(self.actions, actions)
        for pair in zip_longest(self.edits, edits):
            if pair[0] != pair[1]:
                return min(shared, *(edit.position.frame for edit in pair if edit))
        return shared


def _pack(state: State) -> State:
    return replace(state, buffer_bytes=zlib.compress(state.buffer_bytes, 1))


class Branch(Run):
    """One of a timeline's runs. The first has no parent."""

    def __init__(
        self, start: State, name: str, parent: "Branch | None" = None, fork: Position = START
    ) -> None:
        super().__init__(start)
        self.name, self.parent, self.fork = name, parent, fork
        self.reached = fork
        """The furthest position that the user has been to. What lies before it is the past."""

    def __repr__(self) -> str:
        return f"<Branch {self.name!r}, {self.frames} frames>"
