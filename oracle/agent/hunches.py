"""Does the agent use this object? A hunch is put to the game's state (Atrey et al. 2020)."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.agent.moment import AgentMoment, frames_taken_in
from core.agent.objects import ScreenObject
from core.support.checks import briefly, whole_number
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet
from core.vcs.console.console import Console
from core.vcs.console.memory import AgentMemory
from core.vcs.console.state import State
from oracle.agent.edits import OBJECT_BITS, ObjectEdit
from oracle.agent.redraw import RedrawTruth, redraw_truth

if TYPE_CHECKING:
    from core.vcs.debugger.debugger import Debugger

MOST_FRAMES = 108_000
"""Of an episode in ale-py."""
Watch = Callable[[AgentMemory, AgentMemory], object]


class PlayedOn(NamedTuple):
    """What came of play from a moment, which ends early with the game."""

    actions: tuple[int, ...]
    """One for each frame, from the moment's decision on."""
    reward: int
    """Their sum."""
    leaks: int
    """Decisions at which the agent saw the real picture, since every edit leaked."""


@dataclass(frozen=True, eq=False, repr=False)
class Hunch:
    """The test of whether an agent uses one object. Its text gives the result in a sentence.

    Attributes:
        moment: Where it starts.
        object: The one in question.
        edits: Those of the redraw truth that touch it.
        effect: Its redraw truth: their mean effect on the log-odds of the agent's action.
        chances: That action's probability with each of them.
        leads: How far its logit or Q-value is ahead of the best other, with each of them.
    """

    moment: AgentMoment
    object: ScreenObject
    edits: tuple[ObjectEdit, ...]
    effect: float
    chances: tuple[float, ...]
    leads: tuple[float, ...]

    def __repr__(self) -> str:
        return f"<Hunch: {self}>"

    def __str__(self) -> str:
        if not self.effect:
            return f"No edit of the {self.object} changes this decision."
        moment, action = self.moment, self.moment.action.name
        if moment.agent.network.q_values:  # It takes the highest, however close: their softmax is no chance.
            what, form, edited = f"the lead of {action}'s Q-value", ".3g", self.leads
            own = float(_lead(moment.decision.logits[0].numpy(), moment.choice))
        else:
            what, form, edited = f"the chance of {action}", ".0%", self.chances
            own = moment.probabilities[moment.choice]
        new, edit = max(zip(edited, self.edits, strict=True), key=lambda pair: abs(pair[0] - own))
        before, after = format(own, form), format(new, form)
        change = f"stays near {before}" if before == after else f"goes from {before} to {after}"
        return f"With the {self.object} {edit}, {what} {change}."

    @property
    def clamps(self) -> dict[int, int]:
        """The value to hold each cell at, so that the object is gone, or else is stuck in a wrong place."""
        removals = [edit for edit in self.edits if edit.change == "removed"]
        by_axis = {edit.direction in ("left", "right"): edit for edit in self.edits[::-1]}
        return {edit.cell: edit.value for edit in removals or by_axis.values()}

    def apply(self, debugger: "Debugger") -> None:
        """Make the clamps where a debugger stands. In the past of its timeline, that makes a branch.

        The game itself then changes, and not only what the agent sees: a ball that is held never arrives.

        Example:
            rally = wb.Debugger("rally")
            wb.try_hunch(wb.agent_moment(wb.load_agent("rally"), rally.console), "ball").apply(rally)
        """
        for cell, value in self.clamps.items():
            debugger.clamp(cell, value)

    def play(
        self,
        frames: int = 600,
        *,
        seed: int | None = None,
        progress: Progress = quiet,
        watch: Watch | None = None,
    ) -> PlayedOn:
        """Play on with the clamps in the agent's pictures alone. The game is left as it is.

        So the actions are a history that any debugger can replay, and they differ from ordinary play only if
        the agent uses the object. Where the clamps leak, the first of the `edits` that does not is made.

        Args:
            frames: For how many.
            seed: Of the agent's chance; by default its own stream runs on.
            progress: Called with the share done.
            watch: Called for each frame, with the agent's memory before and after it is asked.

        Example:
            moment = wb.agent_moment(wb.load_agent("rally"), wb.Console("rally"))
            points = wb.try_hunch(moment, "ball").play(60).reward
        """
        choices = [self.clamps, *({edit.cell: edit.value} for edit in self.edits)]
        return play_on(self.moment, frames, seed, choices, self.object.bits, progress, watch)


def try_hunch(moment: AgentMoment | RedrawTruth, object: ScreenObject | str) -> Hunch:
    """Does the agent use this object? Edit it through RAM, and see what the agent does.

    Args:
        moment: From `wb.agent_moment`; or its redraw truth for the action, if that is at hand.
        object: One of the moment's `objects`; or the start of its name, or of the name of a cell that changes
            it, as "enemy" is of Pong's "enemy_y".

    Example:
        hunch = wb.try_hunch(wb.agent_moment(wb.load_agent("rally"), wb.Console("rally")), "ball")
        str(hunch), hunch.clamps, hunch.play(300).reward
    """
    if not isinstance(moment, AgentMoment | RedrawTruth):
        raise WorkbenchError(f"This takes a moment from wb.agent_moment, not {briefly(moment)}.")
    truth = moment if isinstance(moment, RedrawTruth) else redraw_truth(moment)
    found = truth.find(object)
    if not (own := [place for place, edit in enumerate(truth.edits) if edit.object == found.name]):
        raise WorkbenchError(f"No cell changes the {found} alone at this moment, so it cannot be tested.")
    edits, choice = tuple(truth.edits[place] for place in own), truth.moment.choice
    chances, leads = truth.probabilities[own, choice].tolist(), _lead(truth.logits[own], choice).tolist()
    return Hunch(truth.moment, found, edits, truth.by_object[found.name], tuple(chances), tuple(leads))


def _lead(logits: NDArray, choice: int) -> NDArray:
    """Of one action over the best other, (...,) from (..., actions)."""
    lead: NDArray = logits[..., choice] - np.delete(logits, choice, -1).max(-1)
    return lead


def play_on(
    moment: AgentMoment,
    frames: int,
    seed: int | None = None,
    choices: Sequence[Mapping[int, int]] = (),
    bits: int = 0,
    progress: Progress = quiet,
    watch: Watch | None = None,
) -> PlayedOn:
    """Before each decision, a second console draws the agent's frames again with some clamps.

    It takes the first of the choices that changes no bit of the object map other than `bits`.
    """
    frames, agent = whole_number(frames, "The number of frames", 1, MOST_FRAMES), moment.agent
    memory = moment.memory if seed is None else replace(moment.memory, seed=seed)
    real, edited = Console(moment.replay.rom), Console(moment.replay.rom)
    real.restore(moment.replay.start)
    real.track_objects = edited.track_objects = bool(choices)
    recent: deque[tuple[State, int]] = deque(maxlen=frames_taken_in(agent))
    for action in moment.replay.actions:
        recent.append((real.save(), action))
        real.step(action)
    actions, reward, leaks = list[int](), 0, 0
    while len(actions) < frames and not real.game_over:
        progress(len(actions) / frames)
        seen = real
        if choices and agent.is_due(real, memory):
            for clamps in choices:
                fooled = _redrawn(edited, recent, clamps, memory)
                others = (edited.objects ^ real.objects) & (OBJECT_BITS & ~bits)
                if not others.any() and edited.lives == real.lives:
                    seen, memory = edited, fooled
                    break
            leaks += seen is real
        before, memory = memory, agent.step(seen, memory)
        if watch:
            watch(before, memory)
        recent.append((real.save(), memory.action))
        actions.append(memory.action)
        reward += real.step(memory.action)
    return PlayedOn(tuple(actions), reward, leaks)


def _redrawn(
    console: Console, recent: deque[tuple[State, int]], clamps: Mapping[int, int], memory: AgentMemory
) -> AgentMemory:
    """Play the recent frames under the clamps. The memory comes back with their last screen but one."""
    console.restore(recent[0][0])
    for cell, value in clamps.items():
        console.clamp(cell, value)
    for _, action in recent:
        before = console.screen
        console.step(action)
    return replace(memory, screen_bytes=before.tobytes()) if memory.screen_bytes else memory
