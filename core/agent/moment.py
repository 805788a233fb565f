"""One decision of an agent, kept so that its picture can be drawn again and the agent asked again."""

from collections import deque
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from core.agent.agent import Agent
from core.agent.network import Decision
from core.agent.objects import ScreenObject, find_objects, object_called
from core.support.checks import briefly
from core.support.errors import WorkbenchError
from core.vcs.console.actions import Action
from core.vcs.console.console import Console
from core.vcs.console.memory import AgentMemory
from core.vcs.console.objects import BACKGROUND, winners
from core.vcs.console.state import State
from core.vcs.hardware.machine import OBJECTS
from core.vcs.rerun.batch import Replay, Runs
from core.vcs.rom.rom import Rom
from core.vcs.study.causes import GameCause
from core.vcs.timeline.edits import Position
from core.vcs.timeline.playhead import Playhead
from resources.palettes import palette

if TYPE_CHECKING:
    from core.vcs.debugger.debugger import Debugger

_MOST_FALSE_STARTS = 4
"""The wait for a decision is given up after the frames that so many starts of a game could take."""
_ROUNDING = 1e-5
"""Batches of different sizes round a network's sums differently, which must not pass for an effect."""
_MOST_OPENING = 60  # Frames.


class Redrawn(NamedTuple):
    """The frames that an agent takes in, once for each run."""

    screens: NDArray[np.uint8]
    """Palette indices, (runs, frames, height, 160)."""
    maps: NDArray[np.uint8]
    """Object maps of the same shape, if they were asked for."""
    ram: NDArray[np.uint8]
    """Afterwards, (runs, 128)."""
    derailed: NDArray[np.bool_]


@dataclass(frozen=True, repr=False)
class AgentMoment:
    """An agent about to decide. `wb.agent_moment` makes one.

    Every experiment changes the present picture alone. The memory, with any earlier frames, stays as it was.

    Attributes:
        agent: The one that decides.
        replay: The frame that it takes in, or the two of which it takes the maximum, and the state before.
        memory: The agent's, before the decision.
    """

    agent: Agent
    replay: Replay
    memory: AgentMemory = field(repr=False)

    def __str__(self) -> str:
        return f"{self.agent.name} at frame {self.frame} of {self.replay.rom.name}"

    def __repr__(self) -> str:
        return f"<AgentMoment: {self}>"

    @property
    def frame(self) -> int:
        """The console's, as the agent decides."""
        return self.replay.start.frame + len(self.replay.actions)

    @cached_property
    def drawn(self) -> Redrawn:
        """The one run with nothing changed."""
        runs = self._undisturbed
        screens, maps = np.stack([it.screens for it in runs], 1), np.stack([it.objects for it in runs], 1)
        return Redrawn(screens, maps, runs[-1].ram, np.zeros(1, bool))

    @cached_property
    def view(self) -> NDArray[np.uint8]:
        """The picture that the agent takes in, RGB (height, 160, 3)."""
        return self.views(self.drawn.screens)[0].numpy()

    @cached_property
    def objects(self) -> tuple[ScreenObject, ...]:
        """Those in that picture, each with its `name` and its `mask`."""
        return find_objects(self.drawn.screens[0], self.drawn.maps[0])

    @cached_property
    def decision(self) -> Decision:
        """The network's answer, as a batch of one."""
        with torch.no_grad():
            return self.agent.decide(self.views(self.drawn.screens), self.memory)

    @property
    def choice(self) -> int:
        """Which of the network's outputs is the highest."""
        return int(self.decision.logits.argmax())

    @property
    def action(self) -> Action:
        """The action that the agent prefers. One that draws its actions may play another."""
        return Action(self.agent.actions_in(self.replay.rom)[self.choice])

    @property
    def probabilities(self) -> NDArray[np.float64]:
        """The softmax of the network's outputs, (actions,)."""
        return self.decision.logits[0].double().softmax(0).numpy()

    def find(self, object: ScreenObject | str) -> ScreenObject:
        """The object of this name, or the only one whose name begins so: `moment.find("ball").mask`."""
        return object_called(self.objects, str(object))

    def redraw(
        self, cells: Sequence[GameCause], rows: ArrayLike, *, clamp: bool = False, detail: int = OBJECTS
    ) -> Redrawn:
        """Set these cells to each of `rows`, (runs, cells), and draw the agent's frames again."""
        by_frame = [
            replay.run(cells, rows, lambda runs: runs, clamp=clamp, detail=detail, threads=1)
            for replay in self.replays
        ]
        batches = list(zip(*by_frame, strict=True))
        return Redrawn(
            np.concatenate([np.stack([runs.screens for runs in batch], 1) for batch in batches]),
            np.concatenate([np.stack([runs.objects for runs in batch], 1) for batch in batches]),
            np.concatenate([runs.ram for runs in by_frame[-1]]),
            np.concatenate([runs.derailed(self._undisturbed[-1]) for runs in by_frame[-1]]),
        )

    @property
    def replays(self) -> list[Replay]:
        """One that ends at each of the agent's frames."""
        return [self.replay.first(frames + 1) for frames in range(len(self.replay.actions))]

    @cached_property
    def _undisturbed(self) -> list[Runs]:
        return [replay.undisturbed() for replay in self.replays]

    def painted_out(self, hidden: ArrayLike) -> NDArray[np.uint8]:
        """Screens in which the `hidden` objects, (runs, objects), have the background's colour."""
        screens, background = self.drawn.screens[0], winners(self.drawn.maps[0]) == BACKGROUND
        tally = np.zeros((screens.shape[1], 256))
        np.add.at(tally, (np.nonzero(background)[1], screens[background]), 1)
        # A row's own commonest colour, or where it shows no background, the screen's.
        colours = (tally + tally.sum(axis=0) / (tally.sum() + 1)).argmax(axis=1).astype(np.uint8)
        pixels = np.reshape([each.pixels for each in self.objects], (-1, *screens.shape))
        covered = [pixels[row].any(axis=0) for row in np.asarray(hidden, bool)]
        return np.where(np.reshape(covered, (-1, *screens.shape)), colours[:, None], screens)

    def views(self, screens: NDArray[np.uint8]) -> Tensor:
        """From (runs, frames, height, 160) to what `Agent.decide` takes."""
        return torch.from_numpy(palette(self.replay.start.tv_format).take(screens, axis=0).max(axis=1))

    def ask(self, screens: NDArray[np.uint8]) -> Decision:
        """The network's answer to each of `screens`, (runs, frames, height, 160). Repeats cost nothing."""
        places: dict[bytes, int] = {}
        place = np.array([places.setdefault(each.tobytes(), len(places)) for each in screens], int)
        with torch.no_grad():
            views = self.views(screens[np.unique(place, return_index=True)[1]])
            answers = self.agent.decide(views, self.memory)
        return self.settled(Decision(*(each[place] for each in answers)))

    def settled(self, answers: Decision) -> Decision:
        """With what differs from this moment's own answer only by rounding made equal to it."""
        own, scale = self.decision, max(1, float(self.decision.logits.abs().max()))
        logits, value = (
            torch.where(torch.isclose(new, old, _ROUNDING, _ROUNDING * scale), old, new)
            for new, old in ((answers.logits, own.logits), (answers.value, own.value))
        )
        return Decision(logits, value, answers.hidden)


def agent_moment(agent: Agent, console: Console, memory: AgentMemory | None = None) -> AgentMoment:
    """The agent's next decision, a few frames from now. The console and the agent are left as they are.

    Args:
        agent: From `wb.load_agent`.
        console: The game that it plays.
        memory: The agent's, before it is asked about the console's next frame; by default `agent.memory`.

    Example:
        agent, console = wb.load_agent("rally"), wb.Console("rally")
        moment = wb.agent_moment(agent, console)
        moment.action, [each.name for each in moment.objects]
    """
    if not isinstance(agent, Agent) or not isinstance(console, Console):
        raise WorkbenchError(
            f"This takes an Agent and a Console, not {briefly(agent)} and {briefly(console)}."
        )
    if (console := copy(console)).mid_frame:
        console.step()
    return next(decisions(agent, console, agent.memory if memory is None else memory))


def last_moment(debugger: "Debugger") -> AgentMoment:
    """The latest decision of a debugger's agent, up to the frame at which the debugger stands.

    Args:
        debugger: One whose `autoplay` has been an agent. It is left as it is.

    Example:
        rally = wb.Debugger("rally")
        rally.autoplay = wb.load_agent("rally")
        rally.run(100)
        wb.redraw_truth(wb.last_moment(rally))
    """
    player = getattr(debugger, "agent_player", None)
    if not (player and player.record and isinstance(agent := player.record.agent, Agent)):
        raise WorkbenchError("This takes a debugger in which an agent has played; set its `autoplay` to one.")
    branch, now, lead = debugger.timeline.branch, debugger.position.frame, frames_taken_in(agent)
    head, states, found = Playhead(copy(debugger.console)), list[State](), None
    for frame in range(max(now - 2 * agent.style.hold[1] - lead, 0), now + 1):
        head.go(branch, Position(frame))
        memory, first = player.memory(frame), frame - lead
        # An edit among the frames that it takes in would be missing when they are drawn again.
        edited = any(Position(first) < edit.position <= Position(frame) for edit in branch.edits)
        if len(states) >= lead and not edited and memory.frame >= 0 and agent.is_due(head.console, memory):
            replay = Replay(head.console.rom, states[-lead], tuple(branch.actions[first:frame]))
            found = AgentMoment(agent, replay, memory)
        states.append(head.console.save())
    if found is None:
        raise WorkbenchError(f"The agent has made no decision in the frames just before frame {now}.")
    return found


def decisions(agent: Agent, console: Console, memory: AgentMemory) -> Iterator[AgentMoment]:
    """Let the agent play for ever, and give each moment at which it decides. A lost game starts again."""
    recent: deque[Replay] = deque(maxlen=frames_taken_in(agent))
    waited, style = 0, agent.style
    while waited < _MOST_FALSE_STARTS * (style.noops + 4 * style.hold[1]):
        if console.game_over:
            console.reset()
            recent.clear()
        if len(recent) == recent.maxlen and agent.is_due(console, memory):
            actions, waited = tuple(each.actions[0] for each in recent), 0
            yield AgentMoment(agent, Replay(console.rom, recent[0].start, actions), memory)
        memory, waited = agent.step(console, memory), waited + 1
        recent.append(Replay(console.rom, console.save(), (memory.action,)))
        console.step(memory.action)
    raise WorkbenchError(f"The agent makes no decision, since {console.rom.name} ends as soon as it starts.")


def frames_taken_in(agent: Agent) -> int:
    return 2 if agent.style.maximum else 1


def seeded_play(agent: Agent, rom: Rom, rng: np.random.Generator) -> Iterator[AgentMoment]:
    """The decisions of a new game. It opens at random, so that even a fixed policy's games differ."""
    console = Console(rom)
    for action in rng.choice(agent.actions_in(rom), rng.integers(_MOST_OPENING)).tolist():
        console.step(action)
    return decisions(agent, console, AgentMemory(int(rng.integers(2**63))))


def seeded_moment(agent: Agent, rom: Rom, rng: np.random.Generator, within: range) -> AgentMoment:
    """One of the decisions `within` a game of its own."""
    return next(islice(seeded_play(agent, rom, rng), int(rng.choice(within)), None))
