"""A network with all that it needs to play a console, frame by frame."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from core.agent.network import Decision, LayerHook, Network
from core.agent.preprocessing import Preprocessing, check_choice, check_pair
from core.support.checks import briefly, whole_number
from core.support.errors import WorkbenchError
from core.vcs.console.actions import Action, action_number
from core.vcs.console.console import Console
from core.vcs.console.memory import AgentMemory
from core.vcs.rom.rom import Rom
from resources.palettes import palette

_MOST_SEED, _LONGEST_HOLD, _MOST_STACKED = 2**63 - 1, 120, 16


@dataclass(frozen=True)
class PlayStyle:
    """How an agent was trained to play. The defaults are those of Stable-Baselines3's Atari wrappers.

    Args:
        hold: The fewest and the most frames for which an action is held. It draws between them.
        maximum: Whether it sees the brighter of the last two screens, which hides flicker.
        stack: How many frames the network sees: the present one, and those of the decisions before.
        padding: What stands for frames from before the start: "zeros", or the "first" frame.
        noops: A new game opens with one to so many frames of NOOP.
        fire: Whether a start is followed by the second and third actions of its set, if the second is FIRE.
        each_life: Whether a lost life is a start too, after one hold of NOOP.
        epsilon: The chance of a random action in place of the best. None draws from the softmax.

    Example:
        every_other_frame = wb.PlayStyle(hold=(2, 2), maximum=False, stack=1)
    """

    hold: tuple[int, int] = (4, 4)
    maximum: bool = True
    stack: int = 4
    padding: Literal["zeros", "first"] = "zeros"
    noops: int = 30
    fire: bool = True
    each_life: bool = True
    epsilon: float | None = None

    def __post_init__(self) -> None:
        check_pair(self.hold, "The hold", 1, _LONGEST_HOLD)
        whole_number(self.hold[1], "The longest hold", self.hold[0], _LONGEST_HOLD)
        whole_number(self.stack, "The stack", 1, _MOST_STACKED)
        whole_number(self.noops, "The most NOOP frames", 0, _LONGEST_HOLD)
        check_choice(self.padding, "padding", ("zeros", "first"))
        if not (self.epsilon is None or (isinstance(self.epsilon, int | float) and 0 <= self.epsilon <= 1)):
            raise WorkbenchError(f"Epsilon must be None or from 0 to 1, not {briefly(self.epsilon)}.")


@dataclass(eq=False, repr=False)
class Agent:
    """A player that looks at the screen. `wb.load_agent` reads one from a file.

    `reset` and `act` keep its memory in `memory`. Every other call takes a memory and changes nothing, so
    threads may share an agent, and a moment of play is a console's `State` with an `AgentMemory`.

    Args:
        network: It takes float (batch, *input_shape). Its weights are frozen.
        preprocessing: From a screen to one frame.
        style: How it stacks frames and holds actions.
        game: The id of the game that it plays. With none, it plays any that has as many actions.
        actions: The `Action` of each output. By default the game's minimal set, or else all 18.
        name: What it is called in the window and in reports.
        source: What `wb.load_agent` reads it from, if anything.

    Example:
        from torch import nn

        agent = wb.Agent(wb.Network({"all": nn.Sequential(nn.Flatten(), nn.Linear(4 * 84 * 84, 6))}))
        agent.reset(seed=1)
        for _ in range(60):
            agent, rally = wb.load_agent("rally"), wb.Console("rally")
            rally.step(agent.act(rally))
    """

    network: Network
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    style: PlayStyle = field(default_factory=PlayStyle)
    game: str = ""
    actions: tuple[int, ...] = ()
    name: str = "agent"
    source: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.network, Network):
            raise WorkbenchError(
                f"An agent needs a wb.Network, not a {type(self.network).__name__}; "
                "wrap a torch module as wb.Network({'model': module})."
            )
        self.actions = tuple(map(action_number, self.actions))
        self.network.eval().requires_grad_(False)
        try:
            self.action_count: int = self.network(torch.zeros(1, *self.input_shape)).logits.shape[1]
        except (RuntimeError, IndexError, ValueError, TypeError, AttributeError) as error:
            shape = "×".join(map(str, self.input_shape))
            problem = str(error).partition("\n")[0].rstrip(".")
            raise WorkbenchError(f"The network fails on an input of {shape}: {problem}.") from error
        if self.actions and len(self.actions) != self.action_count:
            raise WorkbenchError(
                f"The network has {self.action_count} outputs for {len(self.actions)} actions."
            )
        self.memory = AgentMemory()

    def __repr__(self) -> str:
        return f"<Agent {self.name}, for {self.game or f'{self.action_count} actions'}>"

    @property
    def input_shape(self) -> tuple[int, int, int]:
        """Channels, height and width of the network's input. The last channels are the present frame's."""
        channels, height, width = self.preprocessing.shape
        return channels * self.style.stack, height, width

    @property
    def digest(self) -> str:
        """Of its weights and its way of playing, whatever it is called and wherever it came from."""
        hashed = hashlib.sha256(repr((self.preprocessing, self.style, self.actions)).encode())
        for tensor in self.network.state_dict().values():
            hashed.update(tensor.contiguous().numpy())
        return hashed.hexdigest()[:16]

    def actions_in(self, rom: Rom) -> tuple[int, ...]:
        """The `Action` of each of the network's outputs. It raises for a game that the agent cannot play."""
        if self.game and self.game != rom.game.id:
            raise WorkbenchError(f"The agent {self.name} plays {self.game}, not {rom.name}.")
        sets = [self.actions] if self.actions else [rom.game.minimal_actions, tuple(range(len(Action)))]
        for actions in sets:
            if len(actions) == self.action_count:
                return actions
        raise WorkbenchError(
            f"The agent {self.name} has {self.action_count} actions and {rom.name} has {len(sets[0])}, "
            "so it was made for another game."
        )

    def reset(self, seed: int = 0) -> None:
        """Forget everything, and start the random stream of this seed: `agent.reset(seed=1)`."""
        self.memory = AgentMemory(whole_number(seed, "The seed", 0, _MOST_SEED))

    def act(self, console: Console) -> Action:
        """The action for the console's next frame. Call it before every frame: it holds actions itself.

        Example:
            agent, rally = wb.load_agent("rally"), wb.Console("rally")
            rally.step(agent.act(rally))
        """
        self.memory = self.step(console, self.memory)
        return Action(self.memory.action)

    def step(self, console: Console, memory: AgentMemory) -> AgentMemory:
        """`act`, with the memory passed in and out. The result's `action` is for the console's next frame.

        Args:
            console: It is only read. The agent starts afresh if it has been reset.
            memory: From the call for the frame before, or `AgentMemory(seed)` at first.
        """
        actions = self.actions_in(console.rom)
        if self._starts(console, memory):
            memory = self._started(console, memory, actions)
        if not memory.planned:
            memory = self._decided(console, memory, actions)
        action, *planned = memory.planned
        screen = console.screen.tobytes() if self.style.maximum and not planned else b""
        return replace(
            memory, action=action, planned=tuple(planned), frame=console.frame, screen_bytes=screen
        )

    def is_due(self, console: Console, memory: AgentMemory) -> bool:
        """Whether `step` would ask the network now, rather than play an action that it has planned."""
        if self._starts(console, memory):
            memory = self._started(console, memory, self.actions_in(console.rom))
        return not memory.planned

    def view(self, console: Console, memory: AgentMemory) -> Tensor:
        """The screen as the agent takes it, with the frame maximum if it uses one: uint8 (height, 160, 3).

        Example:
            agent = wb.load_agent("rally")
            picture = agent.view(wb.Console("rally"), agent.memory)
        """
        colours, screen = palette(console.tv_format), console.screen
        picture = colours.take(screen, axis=0)
        if len(memory.screen_bytes) == screen.size:
            before = np.frombuffer(memory.screen_bytes, np.uint8).reshape(screen.shape)
            picture = np.maximum(picture, colours.take(before, axis=0))
        return torch.from_numpy(picture)

    def inputs(self, views: Tensor, memory: AgentMemory) -> Tensor:
        """The network's input for each of these present pictures, after the frames in its memory.

        Args:
            views: RGB from 0 to 255, (batch, height, 160, 3), as from `view`. Gradients reach float ones.
            memory: As it is before the decision.

        Returns:
            Float (batch, *input_shape), from 0 to 1.
        """
        return self._stacked(self.preprocessing(views), memory) / 255

    def hidden(self, memory: AgentMemory) -> Tensor:
        """The recurrent state in a memory, (hidden_size,)."""
        self._check_size(memory.hidden_bytes, 4 * self.network.hidden_size)
        stored = np.frombuffer(memory.hidden_bytes, np.float32)
        return torch.tensor(stored) if len(stored) else torch.zeros(self.network.hidden_size)

    def decide(self, views: Tensor, memory: AgentMemory, hook: LayerHook | None = None) -> Decision:
        """The network's answer to each picture. It takes what `inputs` does, and the hook of `Network`.

        Example:
            agent, rally = wb.load_agent("rally"), wb.Console("rally")
            logits = agent.decide(agent.view(rally, agent.memory)[None], agent.memory).logits[0]
        """
        return self.network(self.inputs(views, memory), self.hidden(memory), hook)

    def _stacked(self, frames: Tensor, memory: AgentMemory) -> Tensor:
        self._check_size(memory.stack_bytes, (self.style.stack - 1) * frames.shape[1:].numel())
        if memory.stack_bytes:
            earlier = torch.tensor(np.frombuffer(memory.stack_bytes, np.uint8)).reshape(-1, *frames.shape[2:])
            return torch.cat([earlier.float().expand(len(frames), -1, -1, -1), frames], dim=1)
        padding = frames if self.style.padding == "first" else torch.zeros_like(frames)
        return torch.cat([*[padding] * (self.style.stack - 1), frames], dim=1)

    def _check_size(self, remembered: bytes, size: int) -> None:
        if len(remembered) not in (0, size):
            raise WorkbenchError(f"This memory is another agent's, and does not fit {self.name}.")

    def _starts(self, console: Console, memory: AgentMemory) -> bool:
        lost_life = self.style.each_life and not memory.planned and 0 < console.lives < memory.lives
        return memory.frame < 0 or console.frame == 0 < memory.frame or lost_life

    def _started(self, console: Console, memory: AgentMemory, actions: tuple[int, ...]) -> AgentMemory:
        style, hold = self.style, self.style.hold[1]
        if console.frame:
            noops = hold if memory.frame >= 0 else 0
        else:
            noops = int(_stream(memory).integers(style.noops)) + 1 if style.noops else 0
        pressed = actions[1:3] if style.fire and actions[1:2] == (Action.FIRE,) else ()
        planned = (0,) * noops + tuple(action for action in pressed for _ in range(hold))
        return AgentMemory(memory.seed, memory.draws + 1, planned=planned, lives=console.lives)

    def _decided(self, console: Console, memory: AgentMemory, actions: tuple[int, ...]) -> AgentMemory:
        with torch.no_grad():
            frames = self.preprocessing(self.view(console, memory)[None])
            stack = self._stacked(frames, memory)
            logits, value, hidden = (each[0] for each in self.network(stack / 255, self.hidden(memory)))
        if not logits.isfinite().all():
            raise WorkbenchError(f"The network of {self.name} gives outputs that are not finite numbers.")
        stream = _stream(memory)
        action = actions[self._choose(logits.numpy(), stream)]
        return AgentMemory(
            memory.seed,
            memory.draws + 1,
            planned=(action,) * int(stream.integers(*self.style.hold, endpoint=True)),
            logits=tuple(logits.tolist()),
            value=None if value.isnan() else float(value),
            lives=console.lives,
            hidden_bytes=hidden.numpy().tobytes(),
            stack_bytes=stack[0, frames.shape[1] :].byte().numpy().tobytes(),
        )

    def _choose(self, logits: NDArray[np.float32], stream: np.random.Generator) -> int:
        if (
            self.style.epsilon is None
        ):  # The Gumbel trick: a small change of the logits seldom changes the draw.
            return int((logits + stream.gumbel(size=len(logits))).argmax())
        exploring, any_action = stream.random() < self.style.epsilon, stream.integers(len(logits))
        return int(any_action if exploring else logits.argmax())


def _stream(memory: AgentMemory) -> np.random.Generator:
    """Each draw has a stream of its own, so two branches meet the same luck whatever they do."""
    return np.random.default_rng([memory.draws, memory.seed])
