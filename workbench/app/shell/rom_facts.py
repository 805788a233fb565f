"""What the window says of how a ROM is run, in the status bar and in the dialog of its settings."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from core.support.errors import WorkbenchError
from core.vcs.console.own_rules import reader, resolved
from core.vcs.debugger.debugger import Debugger
from core.vcs.rom.image import md5_of
from core.vcs.rom.rom import Rom
from core.vcs.rom.schemes import UnsupportedScheme, fitting_schemes
from core.vcs.rom.settings import RULES, RomSettings
from resources.games import game_called, game_for
from widgets.shell.rom_dialog import RomFacts
from workbench.comparison.naming import game_title


def in_short(rom: Rom, tv_format: str) -> str:
    """Such as "F8 · NTSC · paddle · mode 4", or "4K · guessed: PAL, joystick"."""
    left, right = rom.game.controllers
    ports = left if right in (left, "joystick") else f"{left} and {right}"
    facts = {"scheme": rom.scheme, "tv_format": tv_format, "controller": ports}
    parts = [words for name, words in facts.items() if name not in rom.guessed]
    parts += [f"{name} {n}" for name in ("mode", "difficulty") if (n := getattr(rom.game, name)) is not None]
    guesses = ", ".join(facts[name] for name in rom.guessed)
    return " · ".join([*parts, *[f"guessed: {guesses}"] * bool(guesses)])


def facts_of_running(debugger: Debugger) -> RomFacts:
    rom, settings = debugger.rom.original, debugger.rom.settings
    words = f"{game_title(rom)} is run as {rom.scheme}"
    words += f", but its code leaves room for {' or '.join(rom.rivals)}." if rom.rivals else "."
    if rom.resembles:
        words += f" It differs from {game_called(rom.resembles).title} in only a few bytes."
    own = max(game_for(rom.md5), game_for(md5_of(rom.image)), key=lambda game: bool(game.id))
    if like := rom.resembles or (rom.game.id != own.id and rom.game.id):
        settings = replace(settings, like=like)
    found = {
        name: f"{value} ({'a guess' if name in rom.guessed else 'known'})"
        for name, value in {"scheme": rom.scheme, "tv_format": debugger.console.tv_format}.items()
        if name not in settings.keywords
    }
    schemes = list(dict.fromkeys((rom.scheme, *fitting_schemes(rom.image))))
    return RomFacts(words, settings, schemes, own, found, partial(_try_rule, debugger))


def facts_of_refused(target: str, refusal: UnsupportedScheme) -> RomFacts:
    words = f"{Path(target).name} seems to use the {refusal.scheme} scheme, which is not supported."
    first = RomSettings(scheme=refusal.choices[0])
    return RomFacts(f"{words} If that is wrong, choose another.", first, refusal.choices)


def standing_alone(settings: RomSettings, debugger: Debugger) -> RomSettings:
    """A name that only this debugger knows gives way to its cell's number. The others stay as typed."""
    for rule in (rule for rule in RULES if rule in settings.keywords):
        typed = RomSettings().changed({rule: settings.keywords[rule]})
        meant = resolved(typed, debugger.rom, debugger.names)
        try:
            is_plain = resolved(typed, debugger.rom) == meant and settings.like == debugger.rom.settings.like
        except WorkbenchError:
            is_plain = False
        settings = settings if is_plain else settings.changed(meant.keywords)
    return settings


def _try_rule(debugger: Debugger, rule: str, text: str) -> str:
    plain = resolved(RomSettings().changed({rule: text}), debugger.rom, debugger.names)
    value = reader(plain.keywords[rule])(debugger.ram.tobytes())
    return f"now {str(bool(value)).lower() if rule == 'game_over' else value}"
