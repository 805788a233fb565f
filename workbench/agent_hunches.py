"""A hunch about the agent in a debugger, played out as a branch."""

import copy
from dataclasses import dataclass
from functools import partial

from core.agent.agent import Agent
from core.agent.moment import agent_moment
from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.support.progress import Progress, part, quiet
from core.vcs.console.memory import AgentMemory
from core.vcs.debugger.agent_play import note_turn
from core.vcs.debugger.debugger import Debugger
from core.vcs.timeline.inputs import common_length, joined
from core.vcs.timeline.run import Branch, Turn
from oracle.agent.hunches import Hunch, PlayedOn, play_on, try_hunch

FRAMES = 1200
_MOST_FRAMES = 36_000


@dataclass(frozen=True, eq=False, repr=False)
class PlayedHunch:
    """Two runs from one moment, with the same luck. Its text gives the result.

    Attributes:
        hunch: The effect on the decision at that moment; see `wb.try_hunch`.
        edited: The play in which the agent's pictures have the object edited: its `actions` and `reward`.
        control: The play in which they do not.
        branch: The first of those in the debugger. Its parent has the second.
    """

    hunch: Hunch
    edited: PlayedOn
    control: PlayedOn
    branch: Branch

    def __repr__(self) -> str:
        return f"<PlayedHunch: {self}>"

    def __str__(self) -> str:
        edited, control = self.edited, self.control
        same = common_length(bytes(edited.actions), bytes(control.actions))
        if edited.actions == control.actions:
            result = f"it plays exactly the same for {same:,} frames"
        else:
            lengths = len(edited.actions), len(control.actions)
            times = (f" in {lengths[0]:,} frames", f" in {lengths[1]:,}" * (lengths[0] != lengths[1]))
            result = (
                f"it first acts otherwise {f'after {same:,} frames' if same else 'at once'}, and scores "
                f"{edited.reward:,}{times[0]}, against {control.reward:,}{times[1]}"
            )
        leaks = f" At {edited.leaks:,} of its decisions no edit was clean, and it saw the real picture."
        return f"{self.hunch} With the object edited in every picture, {result}.{leaks * bool(edited.leaks)}"


def play_hunch(
    debugger: Debugger, object: str, frames: int = FRAMES, *, progress: Progress = quiet
) -> PlayedHunch:
    """Does the debugger's agent use this object? Let it play on without it, on a new branch, and go there.

    The object is removed, or else held in a wrong place, in the agent's pictures alone. So the branch is a
    real game, which differs from its parent only if the agent uses the object. It is one run, and no mean.

    Args:
        debugger: Its `autoplay` is an agent, or was last.
        object: The name of one on the screen, as for `wb.try_hunch`: "ball" or "paddle".
        frames: How many to play, unless the game ends first.
        progress: Called with the share done. Cancelling changes nothing.

    Example:
        rally = wb.Debugger("rally")
        rally.autoplay = wb.load_agent("rally")
        rally.run(100)
        print(wb.play_hunch(rally, "ball", 300))
    """
    agent, timeline, fork = debugger.agent_player.agent, debugger.timeline, debugger.position
    assert isinstance(agent, Agent)
    frames = whole_number(frames, "The number of frames", 1, _MOST_FRAMES)
    if (console := copy.copy(debugger.console)).mid_frame:
        console.step()
    first, memory = fork.frame + bool(fork.instruction), debugger.agent_memory
    moment = agent_moment(agent, console, memory)
    actions, turns = timeline.branch.actions[:first], timeline.branch.turns[:first]
    while console.frame < moment.frame and not console.game_over:  # It holds its last action until then.
        before, memory = memory, agent.step(console, memory)
        note_turn(turns, len(actions), before, memory)
        actions.append(memory.action)
        console.step(memory.action)
    if console.game_over:
        raise WorkbenchError("The game is over, so there is no play to test a hunch on.")

    hunch, control_turns, edited_turns = try_hunch(moment, object), list(turns), list(turns)
    keep = partial(_keep_turn, len(actions) - moment.frame)
    control = play_on(moment, frames, progress=part(progress, 0, 0.3), watch=partial(keep, control_turns))
    edited = hunch.play(frames, progress=part(progress, 0.3, 1), watch=partial(keep, edited_turns))

    edits = tuple(edit for edit in timeline.branch.edits if edit.position <= fork)

    def add(title: str, parent: Branch, played: PlayedOn, its_turns: list[Turn | None]) -> Branch:
        branch = timeline.add_branch(title, parent, fork, joined(actions, bytes(played.actions)), edits)
        branch.turns = its_turns
        return branch

    usual = joined(actions, bytes(control.actions))
    parent = next((it for it in timeline.branches if it.frames_shared_with(usual, edits) == len(usual)), None)
    parent = parent or add("Control", timeline.branch, control, control_turns)
    debugger.seek(fork, branch := add(f"Without the {hunch.object}", parent, edited, edited_turns))
    return PlayedHunch(hunch, edited, control, branch)


def _keep_turn(offset: int, turns: list[Turn | None], before: AgentMemory, after: AgentMemory) -> None:
    """`offset` is how far the timeline's frames are ahead of the console's."""
    note_turn(turns, after.frame + offset, before, after)
