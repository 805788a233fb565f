"""Moments of a run, and what a user can do to the machine at one."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from core.support.checks import whole_number
from core.support.errors import unknown_name
from core.vcs.console.actions import Switches
from core.vcs.console.console import Console
from core.vcs.rom.patches import Patch, describe
from core.vcs.rom.rom import Rom
from core.vcs.study.causes import KINDS, REGISTERS, GameCause, check_fitted
from core.vcs.timeline.catching_up import catch_up_with_beam


class Position(NamedTuple):
    """A moment of a run. Positions are tuples, so they compare in the order of time.

    Args:
        frame: Whole frames since the start of the timeline.
        instruction: Instructions of the next frame that have run.

    Example:
        debugger.run(10)
        debugger.seek(wb.Position(5, 1200))
    """

    frame: int
    instruction: int = 0


START = Position(0)


class EditKind(StrEnum):
    POKE = "poke"
    CLAMP = "clamp"
    RELEASE = "release"
    REGISTER = "register"
    SWITCHES = "switches"
    RESET = "reset"
    POWER = "power"
    PATCH = "patch"
    CARTRIDGE_POKE = "cartpoke"


class Edit(NamedTuple):
    """One change to the machine. It is part of the state at its position, and of all that follows."""

    position: Position
    kind: EditKind
    cell: int = -1
    """The RAM index of a poke, clamp or release, or a cell of the cartridge's RAM."""
    value: int = 0
    register: str = ""
    patch: Patch = ()

    def __str__(self) -> str:
        if self.kind is EditKind.PATCH:
            return f"Patch {describe(self.patch)}"
        if self.kind is EditKind.CARTRIDGE_POKE:
            return f"Poke {GameCause.cartridge_ram(self.cell)} to {format_byte(self.value)}"
        cell = GameCause.ram(self.cell) if self.is_of_ram else None
        switches = Switches(self.value) if self.kind is EditKind.SWITCHES else ()
        return {
            EditKind.POKE: f"Poke {cell} to {format_byte(self.value)}",
            EditKind.CLAMP: f"Clamp {cell} at {format_byte(self.value)}",
            EditKind.RELEASE: f"Release {cell}",
            EditKind.REGISTER: f"Set {self.register} to ${self.value:02X}",
            EditKind.SWITCHES: f"Switches: {', '.join(map(_switch_title, switches)) or 'none'}",
            EditKind.RESET: "Reset the game",
            EditKind.POWER: "Switch off and on",
        }[self.kind]

    @property
    def is_input(self) -> bool:
        """Whether a player could have done it on a real console."""
        return self.kind in (EditKind.SWITCHES, EditKind.RESET, EditKind.POWER)

    @property
    def is_of_ram(self) -> bool:
        """Whether `cell` is one of the console's own."""
        return self.kind in (EditKind.POKE, EditKind.CLAMP, EditKind.RELEASE)

    def apply(self, console: Console) -> None:
        match self.kind:
            case EditKind.POKE:
                console.poke(self.cell, self.value)
            case EditKind.CLAMP:
                console.clamp(self.cell, self.value)
            case EditKind.RELEASE:
                console.release(self.cell)
            case EditKind.REGISTER:
                write_register(console, self.register, self.value)
            case EditKind.SWITCHES:
                console.switches = Switches(self.value)
            case EditKind.RESET:
                console.reset()
            case EditKind.POWER:
                console.power_on()
            case EditKind.PATCH:
                console.apply_patch(self.patch)
            case EditKind.CARTRIDGE_POKE:
                console.set(GameCause.cartridge_ram(self.cell), self.value)


def apply_edits(edits: Iterable[Edit], console: Console) -> None:
    """Of one moment. Patches go in together, since each decodes the whole ROM and a drawing has many."""
    for _, group in groupby(edits, attrgetter("is_input")):  # A reset runs the ROM as it is by then.
        together = list(group)
        if patch := tuple(chain.from_iterable(edit.patch for edit in together)):
            console.apply_patch(patch)
        for edit in together:
            if not edit.patch:
                edit.apply(console)


def cartridge_cell(rom: Rom, cell: int) -> int:
    """Raises for a cell that this cartridge's RAM lacks."""
    check_fitted(cause := GameCause.cartridge_ram(cell), rom)
    return cause.index


def format_byte(value: int) -> str:
    """Both ways of writing a value, since the grid may show either: `$40 (64)`."""
    return f"${value:02X} ({value})"


def _switch_title(switch: Switches) -> str:
    return " ".join(word if len(word) == 1 else word.lower() for word in str(switch.name).split("_"))


_CAUSES = {name: GameCause(chip, index) for chip in KINDS for index, name in REGISTERS.get(chip, {}).items()}
REGISTER_NAMES = ("PC", *_CAUSES)


def register_name(name: str) -> str:
    if str(name).strip().upper() not in REGISTER_NAMES:
        raise unknown_name("register that can be set", str(name), REGISTER_NAMES)
    return name.strip().upper()


def register_value(name: str, value: int) -> int:
    return whole_number(value, f"The value of {name}", 0, 0xFFFF if name == "PC" else 0xFF)


def read_register(console: Console, name: str) -> int:
    if name == "PC":
        return (console.get(_CAUSES["PCH"]) << 8) | console.get(_CAUSES["PCL"])
    return console.get(_CAUSES[name])


def write_register(console: Console, name: str, value: int) -> None:
    if name == "PC":
        console.set(_CAUSES["PCH"], value >> 8)
        console.set(_CAUSES["PCL"], value & 0xFF)
    else:
        if name in REGISTERS["tia"].values():  # The pixels behind the beam keep the old value.
            catch_up_with_beam(console._machine)
        console.set(_CAUSES[name], value)
