"""Who plays a game up to its states and through its recordings: chance, the user's policy, or an agent."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from core.support.checks import briefly, whole_number
from core.support.errors import WorkbenchError
from core.vcs.console.actions import Action, action_number, seeded_actions
from core.vcs.console.console import Console
from core.vcs.console.memory import AgentMemory
from core.vcs.study.agents import PlayingAgent, find_agent
from core.vcs.study.own import Named, find_code

FRAMES = 1500
"""In an episode of recorded play, unless a policy asks for more."""
_MOST_FRAMES, _LONGEST_WARM_UP = 30_000, 1_000_000
_LONGEST_OPENING = 120
AGENT_PREFIX = "agent:"


@dataclass(frozen=True, eq=False)
class Policy(Named):
    """The policy that `wb.policy` has registered under this name."""

    kind = "policy"

    @property
    def settings(self) -> Mapping[str, Any]:
        return self.code.settings

    def choose(self, console: Console, rng: np.random.Generator) -> int:
        action = self.code.call(console.ram.astype(np.int64), console.screen, rng)
        try:
            return action_number(action)
        except WorkbenchError:
            raise self.code.refuse(briefly(action), f"an action from 0 to {len(Action) - 1}") from None


class AgentPolicy(Policy):
    """An agent as a policy. Its name is "agent:" and what `wb.load_agent` takes, so a worker finds it."""

    @cached_property
    def agent(self) -> PlayingAgent:
        return find_agent(self.name.removeprefix(AGENT_PREFIX))

    @property
    def settings(self) -> Mapping[str, Any]:
        return {"warm_up": 0, "frames": FRAMES}

    @cached_property
    def digest(self) -> str:
        """Empty if the agent has gone, since a session's stored results can do without it."""
        try:
            return self.agent.digest
        except WorkbenchError:
            return ""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AgentPolicy) and self.name == other.name and self.digest == other.digest

    __hash__ = Policy.__hash__


AnyPolicy = Policy | PlayingAgent | str | None


def policy(
    name: str, *, warm_up: int = 0, frames: int = FRAMES, sticky: float = 0.25
) -> Callable[[Callable[..., Any]], Policy]:
    """Register a function of `(ram, screen, rng)` as a policy, which plays in place of chance.

    It is called before every frame, with copies: `ram` is int64 (128,), and `screen` is palette indices,
    uint8 (height, 160). It returns an action. For play to be reproducible, it must draw only from `rng`, a
    numpy generator, and keep nothing between calls. Each episode opens with up to 120 frames of random play.

    Args:
        name: Of letters, digits, "_" and "-". `wb.Task`, `wb.run_leaderboard` and `score --policy` take it.
        warm_up: Frames that it plays in each episode before any is recorded or a state is looked for.
        frames: In each episode of recorded play, from 1,500 to 30,000.
        sticky: The chance that a frame repeats the last action instead, so that the episodes of a policy
            that never draws still differ.

    Example:
        @wb.policy("follow_ball", warm_up=600)
        def follow_ball(ram, screen, rng):
            return wb.Action.RIGHTFIRE if ram[54] < ram[51] else wb.Action.LEFTFIRE

        task = wb.Task(console, [0] * 5, wb.RamByte(54), policy=follow_ball)
    """
    Policy.check_name(name)
    if not isinstance(sticky, int | float) or not 0 <= sticky < 1:
        raise WorkbenchError(f"The policy's 'sticky' must be at least 0 and below 1, not {briefly(sticky)}.")
    settings = {
        "warm_up": whole_number(warm_up, "The policy's 'warm_up'", 0, _LONGEST_WARM_UP),
        "frames": whole_number(frames, "The policy's 'frames'", FRAMES, _MOST_FRAMES),
        "sticky": float(sticky),
    }
    return lambda function: Policy.register(name, function, {3: "(ram, screen, rng)"}, **settings)


def stored_policy(name: str) -> Policy:
    """Nothing is looked for until it has to play."""
    return AgentPolicy(name) if name.startswith(AGENT_PREFIX) else Policy(name)


def as_policy(given: AnyPolicy) -> Policy | None:
    """None, or a protocol's empty name, is random play."""
    if given is None or isinstance(given, Policy):
        return given
    if isinstance(given, PlayingAgent):
        if not given.source or (named := AgentPolicy(AGENT_PREFIX + given.source)).digest != given.digest:
            raise WorkbenchError(
                f"The agent {given.name} cannot be loaded again as it is, which a policy must be; "
                "register it with @wb.agent, or save it with wb.save_agent and load that."
            )
        return named
    if not isinstance(given, str):
        raise WorkbenchError(
            f"A policy is a function marked with @wb.policy, its name, or an agent, not {briefly(given)}."
        )
    if given.startswith(AGENT_PREFIX):  # A relative path would not hold in a worker, or in a session.
        return AgentPolicy(AGENT_PREFIX + AgentPolicy(given).agent.source)
    return Policy(find_code(Policy.kind, given).name) if given else None


class EpisodePlayer:
    """Plays one episode on a console, at random if it has no policy. A game that ends is started again."""

    def __init__(self, console: Console, policy: Policy | None, seed: str) -> None:
        self._console, self._policy = console, policy
        self._random = seeded_actions(console.rom.game, seed)
        self._own, self._for_policy = np.random.default_rng(list(seed.encode())).spawn(2)
        self._memory = AgentMemory(zlib.crc32(seed.encode()))
        self.actions = self._chosen(policy) if policy else self._random
        """Endless. A policy picks each from the console as it then is."""

    def step(self, action: int) -> None:
        self._console.step(action)
        if self._console.game_over:
            self._console.reset()

    def play(self, frames: int) -> None:
        for action in islice(self.actions, frames):
            self.step(action)

    def warm_up(self) -> None:
        """A policy's random opening, and the frames that it asks for. Random play has neither."""
        if self._policy:
            for action in islice(self._random, int(self._own.integers(_LONGEST_OPENING)) + 1):
                self.step(action)
            self.play(self._policy.settings["warm_up"])

    def plan(self, frames: int, restarting: bool = False) -> list[int]:
        """The next actions, with the console left as it is. In a task, a game that ends stays over."""
        if not self._policy:
            return list(islice(self.actions, frames))
        start, memory, planned = self._console.save(), self._memory, []
        for action in islice(self.actions, frames):
            planned.append(action)
            (self.step if restarting else self._console.step)(action)
        self._console.restore(start)
        self._memory = memory
        return planned

    def _chosen(self, policy: Policy) -> Iterator[int]:
        while isinstance(policy, AgentPolicy):
            self._memory = policy.agent.step(self._console, self._memory)
            yield self._memory.action
        sticky = policy.settings["sticky"]
        while True:
            yield (action := policy.choose(self._console, self._for_policy))
            while self._own.random() < sticky:
                yield action
