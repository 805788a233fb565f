"""What a debugger and recorded play know of an agent. Agents need torch, so they are imported on demand."""

from typing import Protocol, runtime_checkable

from core.vcs.console.console import Console
from core.vcs.console.memory import AgentMemory
from core.vcs.rom.rom import Rom


@runtime_checkable
class PlayingAgent(Protocol):
    """`core.agent.agent.Agent` explains each."""

    name: str
    source: str
    game: str
    memory: AgentMemory

    @property
    def digest(self) -> str: ...

    def actions_in(self, rom: Rom) -> tuple[int, ...]: ...

    def step(self, console: Console, memory: AgentMemory) -> AgentMemory: ...


def find_agent(source: str, download: bool = True) -> PlayingAgent:
    from core.agent.loading import load_agent

    return load_agent(source, download=download)
