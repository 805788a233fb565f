"""The command line that makes a result again, from the arguments of the call that made it."""

import inspect
import json
import os
import shlex
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.study.protocol import Protocol, load_protocol, shipped_protocols
from core.support.checks import as_path
from core.support.errors import WorkbenchError
from core.vcs.rom.rom import Rom, load_rom
from core.vcs.study.own import OWN_CODE
from oracle.units.planted import rom_or_generated
from resources.study import expand_groups
from workbench.plugins.loading import loaded_plugins
from workbench.registry import list_methods

PROTOCOL_FILE = "leaderboard-protocol.toml"
"""In a result's folder: a protocol that was given as an object, and is not a shipped one."""

_NO_EFFECT = ("jobs", "threads", "scheduler", "cache", "progress", "notify", "on_partial")
_POSITIONAL = ("agent", "game", "sessions", "pack", "files")
_REPEATED = {"roms": "rom", "plugins": "plugin"}
_GROUPS = ("study", "test", "others", "generated", "core")
_WITH_PLUGINS = ("score", "units", "pack", "chip", "agent")


def command_line(name: str, call: Callable[..., Any], given: Mapping[str, Any]) -> str:
    """The command `name`, with an option for each argument of `call` that is not at its default.

    `given` is the call's `locals()`. An argument `time_limit` is the option `--time-limit`, and a list is
    joined by commas, so a new argument needs nothing here. What cannot change a result is left out.
    """
    parameters = inspect.signature(call).parameters
    options = {key: given[key] for key in parameters if key not in _NO_EFFECT}
    if isinstance(options.get("protocol"), Protocol):
        options |= _protocol_options(options)
    if name in _WITH_PLUGINS or options.get("policy"):
        options["plugins"] = _plugin_files()
    words, cartridges = ["vcs-workbench", name], dict[str, str]()
    for key, value in sorted(
        options.items(), key=lambda pair: (pair[0] not in _POSITIONAL, pair[0] == "out")
    ):
        default = parameters[key].default if key in parameters else None
        if value is None or (type(value) is type(default) and value == default):
            continue
        items = list(value) if isinstance(value, Collection) and not isinstance(value, str) else [value]
        for rom in (item for item in items if isinstance(item, Rom) and name != "score-pack"):
            cartridges |= _cartridge_options(rom)
        words += _option(key, list(map(_word, items)))
    return shlex.join([*words, *(word for pair in cartridges.items() for word in pair)])


def protocol_files(command: str, protocol: Protocol) -> dict[str, bytes]:
    """The protocol as TOML, if the command needs that."""
    lines = (f"{key} = {_toml(value)}\n" for key, value in protocol.settings.items() if value is not None)
    return {PROTOCOL_FILE: "".join(lines).encode(errors="replace")} if PROTOCOL_FILE in command else {}


def _option(key: str, texts: Sequence[str]) -> Iterator[str]:
    if key in _POSITIONAL:
        yield from (f"./{text}" if text.startswith("-") else text for text in texts)
    elif key in _REPEATED:
        yield from (word for text in texts for word in (f"--{_REPEATED[key]}", text))
    elif texts:
        yield f"--{key.replace('_', '-')}"
        yield ",".join(_grouped(list(texts)) if key == "games" else texts)


def _word(value: object) -> str:
    if isinstance(value, Rom):
        named = _loaded(value.name)
        return value.name if (named and named.md5 == value.md5) or not value.path else _word(value.path)
    if isinstance(value, os.PathLike):
        path = as_path(value)
        return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return str(getattr(value, "id", getattr(value, "name", value)))


def _loaded(game: str) -> Rom | None:
    with suppress(WorkbenchError):
        return load_rom(rom_or_generated(game))
    return None


def _cartridge_options(rom: Rom) -> dict[str, str]:
    """How it is run, where that is not what its file alone would give."""
    usual = _loaded(_word(rom)) or rom
    chosen = rom.settled.keywords | {
        "scheme": rom.scheme if rom.scheme != usual.scheme else None,
        "like": rom.game.id if rom.game.id not in ("", usual.game.id) else None,
    }
    return {
        f"--{name.replace('_', '-')}": ",".join(value) if isinstance(value, tuple) else str(value)
        for name, value in chosen.items()
        if value is not None
    }


def _grouped(games: list[str]) -> list[str]:
    for group in _GROUPS:
        members = expand_groups([group])
        for start in range(len(games)):
            if games[start : start + len(members)] == members:
                games[start : start + len(members)] = [group]
    return games


def _plugin_files() -> list[Path]:
    """A script that defines a method, an output or a policy serves as its plug-in."""
    files = [plugin.path for plugin in loaded_plugins()]
    script = getattr(sys.modules["__main__"], "__file__", None)
    functions = [each.function for each in list_methods(vision=True)] + [
        each.function for each in OWN_CODE.values()
    ]
    if script and any(function.__module__ == "__main__" for function in functions):
        files.append(Path(script))
    return [file for file in dict.fromkeys(files) if file.is_file()]


def _protocol_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """A shipped protocol's name, with the seed and the states that differ from its own; or else a file."""
    protocol = options["protocol"]
    if protocol.name in shipped_protocols():
        usual = load_protocol(protocol.name)
        if replace(protocol, seed=usual.seed, states=usual.states).settings == usual.settings:
            free = ("seed", "states") if options["games"] or options["sessions"] else ("seed",)
            own = {key: getattr(protocol, key) for key in free if options[key] is None}
            return {"protocol": protocol.name} | {k: v for k, v in own.items() if v != getattr(usual, k)}
    return {"protocol": as_path(options["out"]) / PROTOCOL_FILE}


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{_toml(key)} = {_toml(item)}" for key, item in value.items() if item is not None)
        return f"{{{', '.join(pairs)}}}"
    return json.dumps(value, ensure_ascii=False, default=lambda array: array.tolist())
