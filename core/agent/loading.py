"""From a name or a file to an agent."""

import hashlib
import logging
import os
import re
from dataclasses import replace
from pathlib import Path

from core.agent.agent import Agent
from core.agent.formats import from_weights, read_checkpoint
from core.agent.known_answers import KNOWN_ANSWERS
from core.agent.planted import planted_agent
from core.agent.saving import is_safetensors, read_safetensors
from core.agent.sources import (
    CREDIT,
    FILE,
    PUBLISHED,
    PluginAgent,
    list_agents,
    plugin_agents,
    shipped_agents,
)
from core.agent.weights import MOST_MEGABYTES, Unusable
from core.support.checks import as_path, briefly
from core.support.errors import WorkbenchError, unknown_name
from core.support.files import PathLike, is_folder, read_bytes
from core.support.progress import Progress, quiet
from core.vcs.rom.rom import RomSource, bundled_games, load_rom

log = logging.getLogger("vcs_workbench.agents")
_ENVIRONMENT = re.compile(r"([a-z0-9]+?)(?:noframeskip|deterministic)?-v\d")
_FOLDERS_ABOVE = 2


def load_agent(
    source: "PathLike | Agent | PluginAgent",
    game: RomSource | None = None,
    *,
    download: bool = True,
    progress: Progress = quiet,
) -> Agent:
    """An agent with the preprocessing that it was trained with. No file that it reads can run code.

    Args:
        source: One of `list_agents()`, or a file: baby-a3c's weights, a Stable-Baselines3 zip (PPO, A2C or
            DQN), a CleanRL checkpoint (PPO, DQN or C51), or one of `save_agent`. "rally" comes with the
            install. "pong", "breakout" and "space_invaders" are baby-a3c's, of 3 MB each, and are downloaded
            on first use.
        game: What it is to play, to be checked now. Most files do not say, so by default it is taken from
            a name such as "PongNoFrameskip-v4" in the path, and failing that any game with as many actions.
        download: Whether a download is allowed.
        progress: Called with the share of a download that is done.

    Example:
        agent, rally = wb.load_agent("rally"), wb.Console("rally")
        for _ in range(600):
            rally.step(agent.act(rally))
    """
    agent = source if isinstance(source, Agent) else _found(source, download, progress)
    if game is not None:
        agent.actions_in(load_rom(game))
    return agent


def _found(source: PathLike | PluginAgent, download: bool, progress: Progress) -> Agent:
    name = source.name if isinstance(source, PluginAgent) else source
    if not isinstance(name, str) or name not in list_agents():
        return _read(_file(name))
    if name in plugin_agents():
        code = PluginAgent(name).code
        if not isinstance(agent := code.call(), Agent):
            raise code.refuse(briefly(agent), "a wb.Agent")
    elif name in KNOWN_ANSWERS:
        agent = planted_agent(name)
    elif name in PUBLISHED:
        if not (files := PUBLISHED[name].download).is_done:
            if not download:
                raise WorkbenchError(f"The agent {name} has not been downloaded yet.")
            files.fetch(progress)
            log.warning(CREDIT)
        agent = _read(files.folder / FILE)
    else:
        agent = _read(shipped_agents()[name])
    return replace(agent, name=name, source=name)


def _file(source: PathLike) -> Path:
    path = as_path(source)
    if not os.path.lexists(path) and os.path.lexists(zipped := f"{path}.zip"):
        return _file(zipped)  # Stable-Baselines3 adds that to the name that it is given.
    if isinstance(source, str) and re.fullmatch(r"[\w-]*", source) and not os.path.lexists(source):
        raise unknown_name("agent", source, list_agents(), "give the path of a file, or load its plug-in")
    if path.suffix.lower() == ".py":
        raise WorkbenchError(
            f"{path.name!r} is code, so load it with --plugin or wb.load_plugin, and then name its agent."
        )
    if os.path.exists(path) and not (os.path.isfile(path) or is_folder(path)):  # noqa: PTH110, PTH113
        raise WorkbenchError(f"{path.name!r} is not an ordinary file.")  # A pipe might never end.
    return path / FILE if is_folder(path) and os.path.lexists(path / FILE) else path


def _read(path: Path) -> Agent:
    data = read_bytes(path, "an agent", MOST_MEGABYTES)
    try:
        found = read_safetensors(data) if is_safetensors(data) else read_checkpoint(data)
        agent = found if isinstance(found, Agent) else from_weights(found)
    except (Unusable, WorkbenchError) as reason:
        clause = str(reason)[:1].lower() + str(reason)[1:].rstrip(".")
        raise WorkbenchError(f"{path.name!r} cannot be used as an agent, since {clause}.") from None
    path, digest = Path(os.path.abspath(path)), hashlib.sha256(data).hexdigest()  # noqa: PTH100 (keeps links)
    published = next((game for game, each in PUBLISHED.items() if each.sha256 == digest), "")
    game = agent.game or published or _game_named_in(path)
    return replace(agent, game=game, name=published or path.stem, source=str(path))


def _game_named_in(path: Path) -> str:
    """All three projects put the id of the Gymnasium environment into the name of the file or its folder."""
    games = {game.replace("_", ""): game for game in bundled_games()}
    parts = path.parts[::-1][: 1 + _FOLDERS_ABOVE]
    named = (name for part in parts for name in _ENVIRONMENT.findall(part.lower()))
    return next((games[name] for name in named if name in games), "")
