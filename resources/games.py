"""What is known about each game, keyed by the MD5 of its ROM.

The facts in ``games.json`` describe how the Arcade Learning Environment (ale-py 0.12.1) sets up,
starts and scores each game. An entry holds only what differs from the defaults of `Game`.
"""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

from resources.cartridges import UNIT_PREFIX, cartridge_file, cartridge_ids

ALL_ACTIONS = tuple(range(18))
Controller = Literal["joystick", "paddle", "driving", "keypad"]
CONTROLLERS: tuple[Controller, ...] = get_args(Controller)


@dataclass(frozen=True)
class BootStep:
    """One step on the way to a game's mode."""

    op: Literal["soft_reset", "select", "act"]
    frames: int = 0
    """How long one press holds SELECT."""
    actions: tuple[int, ...] = ()
    """The actions of one round, or those that follow each press."""
    until: str | None = None
    """A condition on RAM and the mode ``M``, tested before each round. Without one there is one round."""
    jitter: int = 0
    """Towards a chosen mode, a press is longer by a random number of frames below this."""


class _TakesPaddles(type):
    """Lets `Game` and `replace` take `paddles` and `right_paddles`, which overrule `controllers`.

    As fields they would be copied by every `replace`, and so undo a change of `controllers`.
    """

    def __call__(
        cls, *fields: Any, paddles: bool | None = None, right_paddles: bool | None = None, **named: Any
    ) -> Any:
        game = super().__call__(*fields, **named)
        ports = tuple(
            port if wanted in (None, port == "paddle") else "paddle" if wanted else "joystick"
            for port, wanted in zip(game.controllers, (paddles, right_paddles), strict=True)
        )
        object.__setattr__(game, "controllers", ports)
        return game


@dataclass(frozen=True)
class Game(metaclass=_TakesPaddles):
    """A game's display, controllers, start and rules. The defaults suit an unknown ROM."""

    id: str = ""
    title: str = "Unknown cartridge"

    tv_format: str | None = None
    """Either "NTSC" or "PAL", or None where the format is found by running the game."""
    first_line: int = 34
    height: int = 210
    """Rows of the picture before any enlargement for PAL."""
    pal_height: int = 250
    """What the usual 210 rows are enlarged to."""
    hmove_blanks: bool = True

    controllers: tuple[Controller, Controller] = ("joystick", "joystick")
    """What is plugged into the left port and into the right. Paddles come in pairs."""
    swap_ports: bool = False
    swap_paddles: bool = False
    paddle_max: int = 790_196
    probe_difficulty_a: bool = False
    legal_actions: tuple[int, ...] = ALL_ACTIONS
    minimal_actions: tuple[int, ...] = ALL_ACTIONS

    modes: tuple[int, ...] = (0,)
    """Its variations, by ale-py's numbers. The first is the default."""
    difficulties: tuple[int, ...] = (0, 1, 2, 3)
    """Bit 0 sets the left switch to A, and bit 1 the right."""
    mode: int | None = None
    difficulty: int | None = None
    """With either of these chosen, the game starts as after ale-py's setters and one more reset."""
    mode_selection: tuple[BootStep, ...] = ()
    starting_actions: tuple[tuple[int, int], ...] = ()
    """Runs of (action, frames) that end a reset."""

    # `core.vcs.console.rules` describes the language of the fields below.
    score: str | None = None
    rules: tuple[str, ...] = ()
    only_if: str | None = None
    memory: tuple[tuple[str, int], ...] = ()
    initial_lives: int = 0

    # A user's rules come before those above. They are in the language of `core.vcs.debugger.expressions`.
    own_score: str | None = None
    own_lives: str | None = None
    own_game_over: str | None = None

    scheme: str | None = None
    """Unless it is the usual one of its size. It saves following the code."""

    @property
    def keeps_score(self) -> bool:
        """Whether RAM shows a score. Without one there may still be rewards."""
        return bool(self.own_score or self.score)

    @property
    def played_mode(self) -> int:
        return self.modes[0] if self.mode is None else self.mode

    @property
    def paddles(self) -> bool:
        return self.controllers[0] == "paddle"

    @property
    def right_paddles(self) -> bool:
        return self.controllers[1] == "paddle"


RALLY = Game(
    "rally",
    "Rally",
    "NTSC",
    minimal_actions=(0, 1, 3, 4),
    score="bcd(R[5])",
    rules=("lives = R[6]", "game_over = lives == 0", "reward = score - prev", "prev = score"),
    memory=(("prev", 0),),
    initial_lives=3,
)
"""Our own game, which needs no ROM from anywhere else."""


def game_for(md5: str) -> Game:
    """The game whose ROM has this hash, or the defaults if there is none."""
    return _games().get(md5) or _own_games().get(md5, Game())


def game_called(id: str) -> Game:
    """Like `game_for`, by id."""
    return next((game for game in (_games() | _own_games()).values() if game.id == id), game_for(""))


def game_id(name: str) -> str | None:
    """Of the known game that has this id or title, whatever the case and the punctuation."""
    games = (_games() | _own_games()).values()
    return next((game.id for game in games if _bare(name) in (_bare(game.id), _bare(game.title))), None)


def game_ids() -> list[str]:
    """Of all known games, ale-py's first."""
    return sorted(game.id for game in _games().values()) + cartridge_ids()


def md5_of_game(id: str) -> str | None:
    """The hash of a known game's ROM."""
    return next((md5 for md5, game in (_games() | _own_games()).items() if game.id == id), None)


def known_games() -> dict[str, Game]:
    """Every game that comes with ale-py, by the hash of its ROM."""
    return dict(_games())


def own_games() -> dict[str, Game]:
    """Our own cartridges, by the hash of their ROMs: Rally and the units."""
    return dict(_own_games())


def playable_games() -> dict[str, Game]:
    """What a list of games offers: those of ale-py, and Rally."""
    return known_games() | {md5: game for md5, game in _own_games().items() if game is RALLY}


def _bare(name: str) -> str:
    return re.sub(r"[\s_\-.'*!:]", "", name).casefold()


@cache
def _own_games() -> dict[str, Game]:
    def game(id: str) -> Game:
        title = f"Unit: {id.removeprefix(UNIT_PREFIX).replace('_', ' ')}"
        return RALLY if id == RALLY.id else Game(id, title, "NTSC")

    return {
        hashlib.md5(cartridge_file(id).read_bytes(), usedforsecurity=False).hexdigest(): game(id)
        for id in cartridge_ids()
    }


@cache
def _games() -> dict[str, Game]:
    entries = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    return {md5: _game(entry) for md5, entry in entries.items()}


def _game(entry: dict[str, Any]) -> Game:
    steps = [BootStep(**_frozen_values(step)) for step in entry.get("mode_selection", ())]
    memory = list(entry.get("memory", {}).items())
    return Game(**_frozen_values(entry | {"mode_selection": steps, "memory": memory}))


def _frozen_values(entry: dict[str, Any]) -> dict[str, Any]:
    return {name: _frozen(value) for name, value in entry.items()}


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
