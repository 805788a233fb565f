"""A user's own score, lives and game over: expressions over RAM, which are parsed and never run as code."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from core.support.errors import WorkbenchError
from core.vcs.console.rules import Tally
from core.vcs.debugger.addresses import RAM_START
from core.vcs.debugger.expressions import Expression, Term
from core.vcs.debugger.names import Names
from core.vcs.debugger.play import names_for
from core.vcs.rom.rom import Rom
from core.vcs.rom.settings import RULES, RomSettings
from core.vcs.study.names import cell_in
from resources.games import Game

Advance = Callable[[Tally, bytes, bytes], Tally]


class _RuleExpression(Expression):
    """It knows a ROM's labels, and the cells and constants among its symbols."""

    def __init__(self, text: str, rom: Rom, names: Names | None) -> None:
        self._rom, self._given = rom, names
        super().__init__(text)

    @cached_property
    def _names(self) -> Names:
        return self._given or names_for(self._rom)

    def _cell_called(self, name: str) -> int | None:
        if re.match(r"[^\W\d]|[.@]", name) and self._names.constant(name) is None:
            with suppress(WorkbenchError):
                return cell_in(self._rom, name, self._names)
        return None

    def _other(self, name: str) -> Term:
        if (number := self._names.constant(name)) is None:
            cell_in(self._rom, name, self._names)  # It says best what is wrong with the name.
            raise self._unexpected()
        self._rewrite(str(number))
        return lambda _: number


class _WatchedRam(bytes):
    was_read = False

    def __getitem__(self, _cell: Any) -> Any:
        self.was_read = True
        return 0


def resolved(settings: RomSettings, rom: Rom, names: Names | None = None) -> RomSettings:
    """The settings with addresses in place of the names in their expressions, so that they need no symbols.

    `names` are a debugger's. A `WorkbenchError` tells which expression is wrong, and how.
    """
    plain = {}
    for rule, text in settings.keywords.items():
        if rule in RULES:
            try:
                plain[rule] = _resolved(text, rom, names)
            except WorkbenchError as error:
                raise WorkbenchError(f"The rule for {rule.replace('_', ' ')} is wrong. {error}") from None
    return settings.changed(plain)


def _resolved(text: str, rom: Rom, names: Names | None) -> str:
    expression = _RuleExpression(text, rom, names)
    expression.of_ram(ram := _WatchedRam())
    if not ram.was_read:
        raise WorkbenchError(f"{text!r} reads no cell; write a cell as [49], [$B1] or by its name.")
    tight = re.sub(r"(?<=[(\[]) | (?=[)\]])|(?<=bcd) |(?<=word) ", "", expression.resolved, flags=re.I)
    return re.sub(r"\[(\d+)\]", lambda cell: f"[${RAM_START + int(cell[1]):02X}]", tight)


@cache
def reader(text: str) -> Callable[[bytes], int]:
    """What a resolved expression makes of RAM."""
    return Expression(text).of_ram


def overruled(advance: Advance, game: Game) -> Advance:
    """A game's rules, with the user's in place of those that they give.

    Game over counts only once it has been false, since a title screen often looks like an ended game.
    """
    score, lives, over = (
        text and reader(text) for text in (game.own_score, game.own_lives, game.own_game_over)
    )

    def advance_own(before: Tally, ram: bytes, cartridge_ram: bytes) -> Tally:
        tally = advance(before, ram, cartridge_ram)
        *memory, points, begun = tally.memory
        reward, game_over = tally.reward, tally.game_over
        if score:
            previous, points = points, score(ram)
            reward = points - previous
        if over:
            ended = bool(over(ram))
            game_over, begun = ended and bool(begun), int(begun or not ended)
        return Tally(reward, lives(ram) if lives else tally.lives, game_over, (*memory, points, begun))

    return advance_own
