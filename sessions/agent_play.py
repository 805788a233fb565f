"""An agent's play in a session file: who it was, what it made of each frame, and its memories."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import h5py
import numpy as np

from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.vcs.console.actions import Action, action_number
from core.vcs.console.memory import AgentMemory
from core.vcs.debugger.agent_play import AgentRecord, turn_table
from core.vcs.debugger.play import BranchRecord, Play
from core.vcs.debugger.stepping import MOST_SEED
from core.vcs.timeline.run import Turn
from sessions.fields import checked, member, read_as, read_field, write_array, write_field

_TEXTS = ("name", "source", "digest")
_NUMBERS = ("draws", "action", "planned", "logits", "value", "frame", "lives")
_BYTES = ("hidden_bytes", "stack_bytes", "screen_bytes")


def write_agent(group: h5py.Group, play: Play) -> None:
    if not (record := play.agent):
        return
    group = group.create_group("agent")
    for name in (*_TEXTS, "seed", "actions", "playing"):
        write_field(group, name, getattr(record, name))
    for index, branch in enumerate(play.branches):
        pairs = zip(branch.turns, _inherited(branch, play.branches), strict=False)
        shared = sum(1 for _ in takewhile(lambda pair: pair[0] is pair[1], pairs))
        _write_turns(group.create_group(str(index)), shared, list(branch.turns[shared:]), len(record.actions))


def _write_turns(group: h5py.Group, shared: int, turns: list[Turn | None], actions: int) -> None:
    kept = {at: turn.memory for at, turn in enumerate(turns) if turn and turn.memory}
    parts = [getattr(memory, name) for memory in kept.values() for name in _BYTES]
    write_field(group, "shared", shared)
    write_array(group, "played", np.array([turn is not None for turn in turns], bool))
    write_array(group, "outputs", turn_table(turns, actions, len(turns)).astype(np.float32))
    memories = [{"turn": at} | {name: getattr(it, name) for name in _NUMBERS} for at, it in kept.items()]
    write_field(group, "memories", memories)
    write_array(group, "sizes", np.array(list(map(len, parts)), np.int64))
    write_array(group, "bytes", np.frombuffer(b"".join(parts), np.uint8))


def with_agent(play: Play, group: h5py.Group) -> Play:
    """The play that was read from a group, with any agent's part of it."""
    if "agent" not in group:
        return play
    group, branches = member(group, "agent"), list[BranchRecord]()
    name, source, digest = (read_as(str, group, name) for name in _TEXTS)
    seed = whole_number(read_field(group, "seed"), "The agent's seed", 0, MOST_SEED)
    actions = tuple(map(action_number, read_as(tuple[int, ...], group, "actions")))
    whole_number(len(actions), "The number of the agent's actions", 1, len(Action))
    record = AgentRecord(name, source, digest, seed, actions, read_as(bool, group, "playing"))
    for index, branch in enumerate(play.branches):
        stored, inherited = member(group, str(index)), _inherited(branch, branches)
        most = min(len(inherited), len(branch.actions))
        shared = whole_number(read_field(stored, "shared"), "The number of shared turns", 0, most)
        turns = _read_turns(stored, record, len(branch.actions) - shared)
        branches.append(replace(branch, turns=(*inherited[:shared], *turns)))
    return replace(play, branches=tuple(branches), agent=record)


def _inherited(branch: BranchRecord, branches: Sequence[BranchRecord]) -> tuple[Turn | None, ...]:
    return () if branch.parent is None else branches[branch.parent].turns


def _read_turns(group: h5py.Group, record: AgentRecord, most: int) -> list[Turn | None]:
    played, outputs, sizes, data = (
        np.asarray(read_field(group, name)) for name in ("played", "outputs", "sizes", "bytes")
    )
    memories = read_field(group, "memories")
    fits = (
        played.ndim == 1 and len(played) <= most and outputs.shape == (len(played), 1 + len(record.actions))
    )
    if not fits or sizes.shape != (len(memories) * len(_BYTES),) or sizes.sum() != data.size:
        raise WorkbenchError("The agent's turns do not fit their branch.")
    turns: list[Turn | None] = []
    for took_turn, row in zip(played.tolist(), outputs.astype(float), strict=True):
        value, *logits = row.tolist()
        turn = Turn(tuple(logits) if np.isfinite(row[1:]).all() else (), None if np.isnan(value) else value)
        turns.append((turns[-1] if [turn] == turns[-1:] else turn) if took_turn else None)
    parts = iter(np.split(data, np.cumsum(sizes)))
    for fields in memories:
        at = whole_number(fields["turn"], "A memory's turn", 0, len(turns) - 1)
        memory = _memory(
            {name: fields[name] for name in _NUMBERS} | {"seed": record.seed}, len(record.actions)
        )
        hidden, stack, screen = (next(parts).tobytes() for _ in _BYTES)
        memory = replace(memory, hidden_bytes=hidden, stack_bytes=stack, screen_bytes=screen)
        turns[at] = (turns[at] or Turn((), None))._replace(memory=memory)
    return turns


def _memory(fields: dict[str, object], actions: int) -> AgentMemory:
    memory: AgentMemory = checked(AgentMemory, fields, "an agent's memory")
    whole_number(memory.draws, "The number of the agent's draws", 0, MOST_SEED)
    if len(memory.logits) not in (0, actions):
        raise WorkbenchError("An agent's memory has the wrong number of logits.")
    return replace(
        memory, action=action_number(memory.action), planned=tuple(map(action_number, memory.planned))
    )
