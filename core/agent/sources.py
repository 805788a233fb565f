"""The agents that have names: ours, the published ones, and those of plug-ins. It needs no torch."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import resources
from core.agent.known_answers import KNOWN_ANSWERS
from core.support.downloads import Download
from core.support.user_folders import cache_path
from core.vcs.study.own import OWN_CODE, Named

SHIPPED = Path(resources.__file__).with_name("agents")
COMMIT = "7f9734b96f5f89c27ddf87a642886d9a90883a35"
ADDRESS = f"https://raw.githubusercontent.com/greydanus/baby-a3c/{COMMIT}"
MIRROR_VARIABLE = "VCS_WORKBENCH_AGENTS_URL"
"""The environment variable that names another address with the same folders."""
CREDIT = "This agent was trained by Sam Greydanus (Baby A3C, 2017), and is under the Apache License 2.0."
FILE = "model.80.tar"


class PublishedAgent(NamedTuple):
    """One of baby-a3c's, with the mean score and its spread as its author gives them."""

    folder: str
    sha256: str
    score: float
    spread: float

    @property
    def download(self) -> Download:
        address = f"{(os.environ.get(MIRROR_VARIABLE) or ADDRESS).rstrip('/')}/{self.folder}"
        folder = cache_path() / f"baby-a3c-{COMMIT[:7]}" / self.folder
        otherwise = f"give the path of a copy of {self.folder}/{FILE} in place of the name"
        return Download("baby-a3c's agent", address, {FILE: self.sha256}, folder, otherwise)


PUBLISHED = {
    "pong": PublishedAgent(
        "pong-v4", "070942837671289755da61918afa47eef4cc24c60bc18e6cf03cfc07e4255bbd", 17.9, 1
    ),
    "breakout": PublishedAgent(
        "breakout-v4", "af6c793df878de5021e95af93028e11107b9840b7c92d81f770574af32f4df77", 190, 20
    ),
    "space_invaders": PublishedAgent(
        "spaceinvaders-v4", "72ec71ee5aaf555ee5ed25ec54e2d3778393a47e7164d3211fee55dd4a7de33b", 550, 30
    ),
}
"""By the id of the game, which is also the agent's name."""


@dataclass(frozen=True, eq=False)
class PluginAgent(Named):
    """The function that `wb.agent` has registered under this name."""

    kind = "agent"


def agent(name: str) -> Callable[[Callable[[], Any]], PluginAgent]:
    """Register a function that makes an `Agent`, so that `load_agent`, commands and the window know it.

    Args:
        name: Of letters, digits, "_" and "-". It hides a built-in agent of the same name.

    Example:
        @wb.agent("mine")
        def mine():
            from torch import nn

            model = nn.Sequential(nn.Flatten(), nn.Linear(4 * 84 * 84, 6))  # Load its weights here.
            return wb.Agent(wb.Network({"model": model}), game="pong")

        action = wb.load_agent("mine").act(console)
    """
    PluginAgent.check_name(name)
    return lambda function: PluginAgent.register(name, function, {0: "no arguments"})


def plugin_agents() -> list[str]:
    return [name for kind, name in OWN_CODE if kind == PluginAgent.kind]


def shipped_agents() -> dict[str, Path]:
    """By name, which begins with the id of the game: "rally", or "rally-" and more."""
    return {path.stem: path for path in sorted(SHIPPED.glob("*.safetensors"), key=lambda path: path.stem)}


def needs_download(name: str) -> bool:
    return name in PUBLISHED and name not in plugin_agents() and not PUBLISHED[name].download.is_done


def list_agents(game: str | None = None) -> list[str]:
    """The names that `load_agent` takes: `wb.list_agents("rally")`.

    Args:
        game: A game's id, to leave out the built-in agents of other games.
    """
    names = (*shipped_agents(), *KNOWN_ANSWERS, *PUBLISHED)
    built_in = [name for name in names if game in (None, name.partition("-")[0])]
    return list(dict.fromkeys([*built_in, *plugin_agents()]))
