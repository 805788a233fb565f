"""The things that can be set: RAM cells, chip registers, ROM bytes and inputs."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, Literal, Self, cast, get_args

from core.study.causes import MAX_HORIZON, Cause
from core.support.checks import whole_number
from core.support.errors import WorkbenchError, unknown_name
from core.vcs.console.controls import ACTIONS, CONTROLS, KEYPADS, KNOBS, PORT_NAMES
from core.vcs.hardware import registers as reg
from core.vcs.hardware.machine import MAX_CARTRIDGE_RAM, MAX_ROM, RAM_SIZE
from core.vcs.rom.rom import Rom
from core.vcs.rom.schemes import LAYOUTS

Kind = Literal["ram", "cpu", "tia", "riot", "rom", "input", "cartridge_ram"]
KINDS: tuple[Kind, ...] = get_args(Kind)  # In the order of `hardware.sites`.

REGISTERS: dict[str, dict[int, str]] = {
    "cpu": dict(enumerate(("A", "X", "Y", "SP", "P", "PCL", "PCH"))),
    "tia": {register: reg.TIA_WRITE_NAMES[register] for register in sorted(reg.KEPT_BITS)}
    | dict(enumerate(reg.TIA_INNER_NAMES, reg.POSP0)),
    "riot": dict(enumerate(("INTIM", "SWCHB", "SWACNT"))),
}
"""The names of each chip's settable registers, by index."""
_INDICES = {"ram": range(RAM_SIZE), "rom": range(MAX_ROM), "input": range(len(CONTROLS)), **REGISTERS}
_INDICES["cartridge_ram"] = range(MAX_CARTRIDGE_RAM)


def cell_index(cell: Any) -> int:
    return whole_number(cell, "A RAM index", 0, RAM_SIZE - 1)


def byte(value: Any) -> int:
    return whole_number(value, "A byte", 0, 255)


@dataclass(frozen=True, order=True, repr=False)
class GameCause(Cause):
    """One byte of a console that can be set, or one control in one frame.

    Args:
        kind: "ram", "cartridge_ram", "cpu", "tia", "riot", "rom" or "input", each with its constructor.
        index: The cell, the register, or the offset in the ROM file; for an input, which control.
        frame: The frame of the horizon before which it is set.

    Example:
        wb.Task(console, causes=[wb.Cause.ram(49), wb.Cause.tia("COLUBK"), wb.Cause.input(0)])
    """

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise unknown_name("kind of cause", str(self.kind), KINDS)
        known = isinstance(self.index, Integral) and self.index in _INDICES[self.kind]
        if not known and not self.by_name:
            raise WorkbenchError(f"There is no cause of kind {self.kind!r} with index {self.index!r}.")
        whole_number(self.frame, "A cause's frame", 0, MAX_HORIZON - 1)

    @classmethod
    def ram(cls, cell: int | str) -> Self:
        """A cell by its index, 0 to 127: `wb.Cause.ram(49)` is the one at address $B1.

        A name, as in `wb.Cause.ram("ball_x")`, is looked up by the task or console that is given the cause.
        """
        return cls("ram", cast(int, cell) if isinstance(cell, str) else cell_index(cell))

    @classmethod
    def cartridge_ram(cls, cell: int) -> Self:
        """A cell of the cartridge's own RAM, counted through its banks: `wb.Cause.cartridge_ram(5)`."""
        return cls("cartridge_ram", whole_number(cell, "A cell of cartridge RAM", 0, MAX_CARTRIDGE_RAM - 1))

    @classmethod
    def cpu(cls, register: str) -> Self:
        """A, X, Y, SP, P, PCL or PCH: `wb.Cause.cpu("X")`."""
        return cls("cpu", _register("cpu", register))

    @classmethod
    def tia(cls, register: str) -> Self:
        """A register of the video chip, by its name on the data sheet: `wb.Cause.tia("COLUBK")`."""
        return cls("tia", _register("tia", register))

    @classmethod
    def riot(cls, register: str) -> Self:
        """INTIM, SWCHB or SWACNT: `wb.Cause.riot("SWCHB")`."""
        return cls("riot", _register("riot", register))

    @classmethod
    def rom(cls, offset: int) -> Self:
        """A byte of the cartridge, by its offset in the ROM file: `wb.Cause.rom(0x65E)`."""
        return cls("rom", whole_number(offset, "A ROM offset", 0, MAX_ROM - 1))

    @classmethod
    def input(cls, frame: int = 0, player: int = 1) -> Self:
        """The action of player 1 to 4 in one frame of the horizon, with 18 values: `wb.Cause.input(3)`."""
        return cls("input", CONTROLS.index(ACTIONS[_player(player)]), frame)

    @classmethod
    def knob(cls, frame: int = 0, player: int = 1) -> Self:
        """Where a player puts the paddle in a frame, 1 to 255, or 0 to leave it: `wb.Cause.knob(3)`."""
        return cls("input", CONTROLS.index(KNOBS[_player(player)]), frame)

    @classmethod
    def key(cls, frame: int = 0, port: str = "left") -> Self:
        """The keypad's key that is down in a frame, 1 to 12 row by row, or 0: `wb.Cause.key(3, "right")`."""
        if port not in PORT_NAMES:
            raise unknown_name("port", str(port), PORT_NAMES)
        return cls("input", CONTROLS.index(KEYPADS[PORT_NAMES.index(port)]), frame)

    @property
    def by_name(self) -> bool:
        """Whether it is a cell whose `index` is still a name: `wb.Cause.ram("ball_x").by_name`."""
        return self.kind == "ram" and isinstance(self.index, str)

    @cached_property
    def size(self) -> int:
        """How many values it can take."""
        return CONTROLS[self.index].size if self.kind == "input" else 256

    @property
    def node(self) -> int | str:
        return self.index if self.kind == "ram" else str(self)

    @property
    def site(self) -> tuple[int, int]:
        """Its kind and index, as `hardware.sites` takes them."""
        return KINDS.index(self.kind), self.index

    def __str__(self) -> str:
        if self.kind == "input":
            return f"{CONTROLS[self.index].name} {self.frame}"
        if self.kind == "ram":
            name = str(self.index) if self.by_name else f"${0x80 + self.index:02X} ({self.index})"
        elif self.kind == "cartridge_ram":
            name = f"cartridge RAM {self.index}"
        else:
            name = f"ROM ${self.index:04X}" if self.kind == "rom" else REGISTERS[self.kind][self.index]
        return f"{name} at frame {self.frame}" if self.frame else name


RAM_CAUSES = tuple(map(GameCause.ram, range(RAM_SIZE)))


def as_cause(cause: GameCause | int) -> GameCause:
    """Wherever a cause is asked for, a plain number is a RAM index."""
    return cause if isinstance(cause, GameCause) else RAM_CAUSES[cell_index(cause)]


def check_fitted(cause: GameCause, rom: Rom) -> None:
    """Raises for a byte of ROM or of cartridge RAM that this cartridge lacks."""
    if cause.kind == "rom" and rom.available and cause.index >= len(rom.image):
        raise WorkbenchError(f"{cause} lies beyond the {len(rom.image)} bytes of {rom.name}.")
    if cause.kind == "cartridge_ram" and cause.index >= (size := LAYOUTS[rom.scheme].ram):
        has = f"only {size:,} bytes of" if size else "no"
        raise WorkbenchError(f"There is no {cause}: {rom.name}, as {rom.scheme}, has {has} RAM of its own.")


def _player(player: Any) -> int:
    return whole_number(player, "A player", 1, len(ACTIONS)) - 1


def _register(chip: str, name: str) -> int:
    indices = {known: index for index, known in REGISTERS[chip].items()}
    if str(name).upper() not in indices:
        raise unknown_name(f"{chip.upper()} register", str(name), indices)
    return indices[name.upper()]
