"""The options that say how a ROM is run, which every command that takes a ROM has."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeVar

from typer import Option

from core.support.errors import WorkbenchError
from workbench.cli.terminal import complain

if TYPE_CHECKING:
    from core.vcs.rom.rom import Rom

Result = TypeVar("Result")

HEADING = "How the ROM is run"
_SETTINGS: dict[str, tuple[type, str, str]] = {
    "mode": (int, "N", "The variation of the game, by ale-py's number; 'games GAME' lists them."),
    "difficulty": (int, "N", "1 sets the left switch to A, 2 the right, and 3 both."),
    "scheme": (str, "NAME", "How it switches banks, such as F8; by default its code tells."),
    "like": (str, "GAME", "A known game whose controller, rules and labels it gets."),
    "tv_format": (str, "NAME", "NTSC or PAL; by default its frames tell."),
    "controller": (str, "LEFT[,RIGHT]", "Each a joystick, paddle, driving or keypad."),
    "first_line": (int, "N", "The scanline of the picture's top row."),
    "height": (int, "N", "Rows of the picture."),
    "score": (str, "EXPRESSION", "The score, from RAM, such as 'bcd([$85])'."),
    "lives": (str, "EXPRESSION", "The lives left, such as '[$86] & 7'."),
    "game_over": (str, "EXPRESSION", "When the game has ended, such as '[$86] == 0'."),
}
"""By field of `RomSettings`: its type, and how the help shows it."""
FLAGS = tuple(f"--{name.replace('_', '-')}" for name in (*_SETTINGS, "remembered"))


class RomOptions(NamedTuple):
    """What was typed: keywords for `load_rom`, and whether they go on top of the remembered settings."""

    keywords: dict[str, Any]
    remembered: bool = False

    def load(self, game: str | Path) -> "Rom":
        """Load a ROM, and print its notices."""
        from core.vcs.rom.remembered import remembered_settings
        from core.vcs.rom.rom import load_rom
        from oracle.units.planted import rom_or_generated

        source = rom_or_generated(game)
        kept = remembered_settings(source).keywords if self.remembered else {}
        rom = load_rom(source, **kept | self.keywords)
        complain(*rom.notices)
        if self.remembered:
            complain(
                f"{rom.name} is run with {rom.settings}."
                if kept
                else f"No settings are remembered for {rom.name}."
            )
        else:
            with suppress(WorkbenchError):  # What is not used cannot fail the command.
                if remembered_settings(rom).keywords.keys() - self.keywords.keys():
                    complain(
                        f"The settings that are remembered for {rom.name} are used only with --remembered."
                    )
        return rom

    def load_all(self, games: list[str]) -> "list[Rom]":
        """The same for `--games`, with its groups spelt out."""
        from resources.study import expand_groups

        return [self.load(game) for game in expand_groups(games)]

    def refuse(self) -> None:
        """For a command that was given only sessions, or nothing."""
        if names := [*self.keywords, *["remembered"] * self.remembered]:
            flags = " and ".join(f"--{name.replace('_', '-')}" for name in names)
            need = "needs" if len(names) == 1 else "need"
            raise WorkbenchError(f"{flags} {need} a game or a ROM file; a session keeps its own.")


def with_rom_options(command: Callable[..., Result]) -> Callable[..., Result]:
    """Give a command these options in place of its parameter `run_as`, which receives them."""

    @wraps(command)
    def gathering(*, remembered: bool = False, **given: Any) -> Result:
        keywords = {name: value for name in _SETTINGS if (value := given.pop(name, None)) is not None}
        return command(**given, run_as=RomOptions(keywords, remembered))

    options = [
        _parameter(name, kind | None, None, Option(metavar=metavar, help=words, rich_help_panel=HEADING))
        for name, (kind, metavar, words) in _SETTINGS.items()
    ]
    words = "Start from the settings that the window remembers for it."
    options.append(
        _parameter("remembered", bool, False, Option("--remembered", help=words, rich_help_panel=HEADING))
    )
    own = [each for name, each in inspect.signature(command).parameters.items() if name != "run_as"]
    gathering.__signature__ = inspect.Signature([*own, *options])  # type: ignore[attr-defined]
    gathering.__annotations__ = {each.name: each.annotation for each in (*own, *options)}
    return gathering


def _parameter(name: str, kind: Any, default: Any, option: Any) -> inspect.Parameter:
    hint = Annotated[kind, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint)
