"""An agent that plays on a timeline. Its turns are kept in the branches, so a rewind restores its memory."""

import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.support.errors import WorkbenchError
from core.vcs.console.actions import Action
from core.vcs.console.memory import AgentMemory
from core.vcs.study.agents import PlayingAgent, find_agent
from core.vcs.timeline.edits import Position
from core.vcs.timeline.playhead import Playhead
from core.vcs.timeline.run import SNAPSHOT_INTERVAL, Turn
from core.vcs.timeline.timeline import Timeline

_LONGEST_PAUSE = 128
"""Frames. An agent watches so many that others have played, and after more it starts afresh."""


@dataclass(frozen=True)
class AgentRecord:
    """Whose turns a timeline holds. A session has no weights, and finds them again at `source`."""

    name: str
    source: str
    digest: str
    seed: int
    actions: tuple[int, ...]
    playing: bool = True
    agent: PlayingAgent | None = field(default=None, compare=False, repr=False)
    """If it has been loaded."""


class AgentOutputs(NamedTuple):
    """What an agent made of each frame of a branch. It is NaN where the agent did not play or decide."""

    values: NDArray[np.float64]
    """(frames,)."""
    probabilities: NDArray[np.float64]
    """The softmax of its logits or Q-values, (frames, actions)."""
    actions: tuple[Action, ...]


class AgentPlayer:
    """One agent at a time has turns on a timeline. `Stepper` is its public face."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.record: AgentRecord | None = None
        self.notice = ""
        """Why a session's agent does not play on."""
        self._latest: tuple[object, int, AgentMemory] = None, 0, AgentMemory()

    @property
    def playing(self) -> PlayingAgent | None:
        return self.record.agent if self.record and self.record.playing else None

    def choose(self, agent: PlayingAgent | None) -> None:
        """None stops it. Another agent, or another seed, has no use for the turns so far, and drops them."""
        old, timeline = self.record, self._timeline
        if agent is None:
            self.record = old and replace(old, playing=False)
        else:
            actions, seed = tuple(map(int, agent.actions_in(timeline.console.rom))), agent.memory.seed
            self.record = AgentRecord(agent.name, agent.source, agent.digest, seed, actions, agent=agent)
            if not old or (old.digest, old.seed) != (self.record.digest, seed):
                for branch in timeline.branches:
                    branch.turns.clear()
                self._latest = None, 0, AgentMemory()
            self.notice = ""
        timeline.keeps_inputs = agent is None

    def resume(self, record: AgentRecord) -> None:
        """Take up a stored agent. If it cannot be had, its turns stay until it is chosen again."""
        self.record = replace(record, playing=False, agent=None)
        try:
            if not (record.agent or record.source):
                raise WorkbenchError("It was made in Python, and is in no file.")
            agent = record.agent or find_agent(record.source, download=False)
            if agent.digest != record.digest:
                raise WorkbenchError(f"{record.source!r} has changed since.")
            agent.actions_in(self._timeline.console.rom)
        except WorkbenchError as error:
            self.notice = f"The agent {record.name} cannot play on. {error}"
            return
        if not record.agent:
            agent.memory = AgentMemory(record.seed)
        self.record, self._timeline.keeps_inputs = replace(record, agent=agent), not record.playing

    def take_turn(self) -> int:
        """Ask the agent about the frame that is to be added to the branch."""
        branch, frame = self._timeline.branch, self._timeline.position.frame
        before = self.memory(frame)
        after = self.agent.step(self._timeline.console, before)
        note_turn(branch.turns, frame, before, after)
        self._latest = branch.version, frame + 1, after
        return after.action

    def memory(self, frame: int) -> AgentMemory:
        """Before the agent is asked about a frame of this branch. It watches again from its last snapshot."""
        branch, (version, first, memory) = self._timeline.branch, self._latest
        if version is branch.version and first == frame:
            return memory
        for kept in range(min(frame, len(branch.turns) - 1), max(frame - _LONGEST_PAUSE, 0) - 1, -1):
            if (turn := branch.turns[kept]) and turn.memory:
                if version is not branch.version or not kept <= first < frame:
                    first, memory = kept, turn.memory.unpacked()
                break
        else:
            return AgentMemory(self.record.seed if self.record else 0)
        for watched in range(first, frame):
            self._head.go(branch, Position(watched))
            memory = self.agent.step(self._head.console, memory)
        self._latest = branch.version, frame, memory
        return memory

    def actions_after_the_end(self, count: int) -> list[int]:
        """What it would play. Nothing is changed."""
        branch, actions = self._timeline.branch, []
        memory = self.memory(branch.frames)
        self._head.go(branch, Position(branch.frames))
        end, console = self._head.console.save(), self._head.console
        try:
            for _ in range(count):
                memory = self.agent.step(console, memory)
                console.step(memory.action)
                actions.append(memory.action)
        finally:
            console.restore(end)
        return actions

    def outputs(self, frames: range) -> AgentOutputs:
        actions = tuple(map(Action, self.record.actions if self.record else ()))
        table = turn_table(self._timeline.branch.turns[frames.start : frames.stop], len(actions), len(frames))
        odds = np.exp(table[:, 1:] - table[:, 1:].max(axis=1, keepdims=True, initial=-np.inf))
        return AgentOutputs(table[:, 0], odds / odds.sum(axis=1, keepdims=True), actions)

    @property
    def agent(self) -> PlayingAgent:
        if not (self.record and self.record.agent):
            raise WorkbenchError(self.notice or "No agent has played; set `autoplay` to one.")
        return self.record.agent

    @cached_property
    def _head(self) -> Playhead:
        return Playhead(copy.copy(self._timeline.console))


def note_turn(turns: list[Turn | None], frame: int, before: AgentMemory, after: AgentMemory) -> None:
    """Make this the last turn, from an agent's memory before and after it was asked about the frame."""
    turns[frame:] = [None] * (frame - len(turns))
    last = turns[-1] if frame else None
    turn = Turn(after.logits, after.value, None if last and frame % SNAPSHOT_INTERVAL else before.packed())
    turns.append(last if turn == last else turn)


def turn_table(turns: list[Turn | None], actions: int, frames: int) -> NDArray[np.float64]:
    """The value and then the logits of each frame, or NaN: (frames, 1 + actions)."""
    table = np.full((frames, 1 + actions), np.nan)
    frame = 0
    for turn, held in groupby(turns):  # One decision lasts for several frames.
        first, frame = frame, frame + len(list(held))
        if turn and turn.logits:
            table[first:frame] = (np.nan if turn.value is None else turn.value, *turn.logits)
    return table
