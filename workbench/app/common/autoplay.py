"""Who plays while autoplay is on: random input, or an agent, which is loaded in the background."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Self

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QInputDialog, QMenu

from core.agent.sources import PUBLISHED, list_agents, needs_download
from core.vcs.console.memory import AgentMemory
from core.vcs.rom.rom import Rom
from core.vcs.study.agents import PlayingAgent
from widgets.common.parts import plain_menu_text
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.common.linking import link_torch
from workbench.app.common.worker import JobProblem, JobSlot, WorkerJob

_FILES = "Agents (*.safetensors *.zip *.tar *.pt *.pth *.cleanrl_model);;All files (*)"


class Autoplay(QObject):
    """A window has one, `Autoplay.of(context)`. Its `menu` lists the players of the open game."""

    changed = Signal()
    """Loading has begun or ended."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context, self._seed, self._by_agent = context, 0, False
        self._arrived: PlayingAgent | None = None
        self.problem = ""
        """Why the agent that was last asked for is not playing."""
        self.loading = JobSlot(context.worker, self._fail)
        self.menu = QMenu(context.window)
        self.menu.aboutToShow.connect(self._list_players)
        context.actions["player"].setMenu(self.menu)
        context.actions.bind("autoplay", self._switch)
        context.actions.bind("seed", self._ask_for_seed)
        context.changed.connect(self._follow)
        context.game_changed.connect(self._start_afresh)
        context.ready_changed.connect(lambda _: self._adopt(self._arrived))

    @classmethod
    def of(cls, context: Context) -> Self:
        return context.findChild(cls) or cls(context)

    @property
    def agent(self) -> PlayingAgent | None:
        """The one that plays the open game, or last did."""
        record = self._context.debugger.agent_player.record
        return record.agent if record else None

    def load(self, source: str) -> None:
        """Let the agent of this name or file play."""
        if not self._context.ready:
            return self._context.notify("The console is busy.", error=True)
        self.problem, title = "", "Downloading" if needs_download(source) else "Loading"
        record = self._context.debugger.agent_player.record
        seed = record.seed if record and not record.agent else self._seed  # A session's lost agent goes on.
        work = partial(_load, source, self._context.debugger.rom, seed)
        self.loading.start(f"{title} the agent {Path(source).name}", work, self._adopt)
        self.changed.emit()

    def ask_for_file(self) -> None:
        if path := dialogs.ask_for_path(self._context, "Open an agent", _FILES):
            self.load(str(path))

    def _adopt(self, agent: PlayingAgent | None) -> None:
        self._arrived = None if self._context.ready else agent
        if agent and self._context.ready and self._set(agent):
            credit = " It is Sam Greydanus's, from baby-a3c (Apache License 2.0)." * (agent.name in PUBLISHED)
            self._context.notify(f"The agent {agent.name} plays now.{credit}")
            self.changed.emit()

    def _fail(self, problem: JobProblem) -> None:
        self.problem = problem.text
        self._context.notify(problem.text, error=not problem.cancelled)
        self.changed.emit()

    def _set(self, player: int | PlayingAgent | None) -> bool:
        self.loading.stop()
        return self._context.do(lambda it: setattr(it, "autoplay", player))

    def _switch(self, on: bool) -> None:
        agent = self.agent if self._by_agent else None
        self._set((agent or self._seed) if on else None)

    def _ask_for_seed(self) -> None:
        seed, chosen = QInputDialog.getInt(self._context.window, "Autoplay", "Seed", self._seed % 2**31, 0)
        if chosen and self._context.ready:
            self._seed = seed
            if self._by_agent and (agent := self.agent):
                agent.memory = AgentMemory(seed)
            self._switch(True)

    def _list_players(self) -> None:
        self.menu.clear()
        if not self._context.ready:
            return
        players: dict[str, Callable[[], object]] = {"Random input": partial(self._set, self._seed)}
        for name in list_agents(self._context.debugger.rom.game.id):
            players[name + " (download 3 MB)" * needs_download(name)] = partial(self.load, name)
        if agent := self.agent:
            players[agent.name] = partial(self._set, agent)
        chosen = agent.name if agent and self._by_agent else "Random input"
        for title, choose in players.items():
            action = self.menu.addAction(plain_menu_text(title))
            action.triggered.connect(lambda _=False, choose=choose: choose())
            action.setCheckable(True)
            action.setChecked(title == chosen)
        self.menu.addSeparator()
        self.menu.addAction("Open an agent…", self.ask_for_file)

    def _follow(self) -> None:
        if self._context.ready:
            debugger = self._context.debugger
            player, record = debugger.autoplay, debugger.agent_player.record
            self._context.actions["autoplay"].setChecked(player is not None)
            if isinstance(player, int):
                self._seed, self._by_agent = player, False
            elif player and record:
                self._seed, self._by_agent = record.seed, True

    def _start_afresh(self) -> None:
        self.loading.stop()
        self._arrived, self._by_agent, self.problem = None, False, ""


def _load(source: str, rom: Rom, seed: int, job: WorkerJob) -> PlayingAgent:
    link_torch()
    from core.agent.loading import load_agent  # It imports torch, which takes seconds.

    agent = load_agent(source, rom, progress=job.progress)
    agent.reset(seed)
    return agent
