"""What a user may choose about how a ROM is run, as one record."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Self

from core.support.checks import briefly, listed, whole_number
from core.support.errors import WorkbenchError, unknown_name
from core.vcs.rom.schemes import scheme_called
from resources.games import CONTROLLERS, Game, game_id, game_ids

TV_FORMATS = ("NTSC", "PAL")
RANGES = {"first_line": (0, 120), "height": (32, 256), "mode": (0, 9999), "difficulty": (0, 3)}
RULES = ("score", "lives", "game_over")
_MOST_LISTED = 20


@dataclass(frozen=True)
class RomSettings:
    """The keywords of `load_rom`, `Console` and `Debugger`. What is None is known or guessed from the ROM.

    Args:
        scheme: How its banks are switched, such as "F8" or "F6SC".
        like: A known game whose controller, start, rules and labels it gets, as a patched copy needs.
        tv_format: "NTSC" or "PAL".
        controller: "joystick", "paddle", "driving" or "keypad" for the left port, or a pair for both ports.
        first_line: The scanline of the picture's top row, usually 34.
        height: How many rows the picture has, from 32 to 256.
        mode: The variation of the game, by ale-py's number. `rom.game.modes` lists them.
        difficulty: Bit 0 sets the left switch to A, and bit 1 the right. `rom.game.difficulties` lists them.
        score: An expression over RAM, written like a breakpoint's condition: "100 * bcd([$85]) + bcd(units)".
        lives: Likewise.
        game_over: Likewise, such as "[$87] == 0". It counts only once it has been false.

    Example:
        settings = wb.load_rom("breakout", mode=4).settings
        console = wb.Console("breakout", **settings.keywords)
    """

    scheme: str | None = None
    like: str | None = None
    tv_format: str | None = None
    controller: str | tuple[str, str] | None = None
    first_line: int | None = None
    height: int | None = None
    mode: int | None = None
    difficulty: int | None = None
    score: str | None = None
    lives: str | None = None
    game_over: str | None = None

    def __post_init__(self) -> None:
        for name, value in self.keywords.items():
            object.__setattr__(self, name, _checked(name, value))

    def __bool__(self) -> bool:
        return bool(self.keywords)

    def __str__(self) -> str:
        """As keywords, in a form that is both Python and TOML: `scheme="F8", mode=4`."""
        return ", ".join(self.pairs)

    @property
    def pairs(self) -> list[str]:
        return [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.keywords.items()]

    @classmethod
    def parse(cls, text: str) -> Self:
        """The reverse of `str`."""
        try:
            return cls().changed(tomllib.loads(f"settings = {{{text}}}")["settings"])
        except (ValueError, RecursionError):
            raise WorkbenchError(f"{briefly(text)} are not the settings of a ROM.") from None

    @property
    def keywords(self) -> dict[str, Any]:
        """Those that are chosen."""
        return {name: value for name, value in vars(self).items() if value is not None}

    @property
    def has_rules(self) -> bool:
        return not self.keywords.keys().isdisjoint(RULES)

    def changed(self, keywords: Mapping[str, Any]) -> Self:
        """A copy with these keywords, of which any that is None changes nothing."""
        for name in keywords.keys() - asdict(self).keys():
            raise unknown_name("setting of a ROM", name, [each.name for each in fields(self)])
        return replace(self, **{name: value for name, value in keywords.items() if value is not None})

    def applied_to(self, game: Game) -> Game:
        """The game as these settings have it. The scheme, `like` and cells' names are left to `load_rom`."""
        _check_listed(self.mode, game.modes, "mode", game)
        _check_listed(self.difficulty, game.difficulties, "difficulty", game)
        ports = self.controller
        changes: dict[str, Any] = {
            "tv_format": self.tv_format,
            "controllers": (ports, game.controllers[1]) if isinstance(ports, str) else ports,
            "first_line": self.first_line,
            "height": self.height,
            "pal_height": self.height,
            "mode": self.mode,
            "difficulty": self.difficulty,
        }
        if self.has_rules:
            changes |= {f"own_{rule}": getattr(self, rule) for rule in RULES}
            changes["memory"] = tuple((dict(game.memory) | {"own_score": 0, "own_begun": 0}).items())
        return replace(game, **{name: value for name, value in changes.items() if value is not None})


def _checked(name: str, value: Any) -> Any:
    """A setting in its usual spelling."""
    if name in RANGES:
        return int(whole_number(value, f"The {name.replace('_', ' ')}", *RANGES[name]))
    if name in RULES:
        if not isinstance(value, str):
            raise WorkbenchError(f"The rule for {name} is text, such as '[$85]', not {briefly(value)}.")
        return " ".join(value.split())
    if name == "scheme":
        return scheme_called(value)
    if name == "like":
        return _game_called(value)
    if name == "tv_format":
        return _one_of("TV format", value, TV_FORMATS)
    names = value.split(",") if isinstance(value, str) else listed(value, most=2, what="controllers")
    if len(names) not in (1, 2):
        raise WorkbenchError(f"Name one controller, or one for each of the two ports, not {briefly(value)}.")
    ports = tuple(_one_of("controller", each, CONTROLLERS) for each in names)
    return ports if len(ports) == 2 else ports[0]


def _game_called(name: Any) -> str:
    if isinstance(name, str) and (found := game_id(name)):
        return found
    raise unknown_name("game", name, game_ids(), "'vcs-workbench games' lists them")


def _one_of(kind: str, name: Any, known: tuple[str, ...]) -> str:
    for each in known:
        if isinstance(name, str) and name.strip().casefold() == each.casefold():
            return each
    raise unknown_name(kind, name, known)


def _check_listed(number: int | None, known: tuple[int, ...], kind: str, game: Game) -> None:
    if number is None or number in known:
        return
    if not game.id:
        raise WorkbenchError("No modes are known for this ROM; use SELECT, or say which game it is like.")
    if kind == "mode" and len(known) == 1:
        raise WorkbenchError(f"Only mode {known[0]} of {game.title} is known; use SELECT for any other.")
    shown = known if len(known) <= _MOST_LISTED else (*known[: _MOST_LISTED - 2], "...", known[-1])
    raise WorkbenchError(f"{game.title} has no {kind} {number}; choose from {', '.join(map(str, shown))}.")
