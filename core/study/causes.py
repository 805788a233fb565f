"""The things that can be set: RAM cells, chip registers, ROM bytes and inputs."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Literal, Self, get_args

from core.actions import Action
from core.checks import cell_index, whole_number
from core.errors import WorkbenchError, unknown_name
from core.hardware import registers as reg
from core.hardware.machine import MAX_ROM, RAM_SIZE

Kind = Literal["ram", "cpu", "tia", "riot", "rom", "input"]
KINDS: tuple[Kind, ...] = get_args(Kind)  # In the order of `hardware.sites`.
MAX_HORIZON = 3600

REGISTERS: dict[str, dict[int, str]] = {
    "cpu": dict(enumerate(("A", "X", "Y", "SP", "P", "PCL", "PCH"))),
    "tia": {register: reg.TIA_WRITE_NAMES[register] for register in sorted(reg.KEPT_BITS)}
    | dict(enumerate(reg.TIA_INNER_NAMES, reg.POSP0)),
    "riot": dict(enumerate(("INTIM", "SWCHB", "SWACNT"))),
}
"""The names of each chip's settable registers, by index."""
_INDICES = {"ram": range(RAM_SIZE), "rom": range(MAX_ROM), "input": range(1), **REGISTERS}


@dataclass(frozen=True, order=True)
class Cause:
    """One byte that can be set, or one frame's action: `Cause.ram(49)`, `Cause.tia("COLUBK")`..."""

    kind: Kind
    index: int
    frame: int = 0
    """The frame of the horizon before which it is set."""

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise unknown_name("kind of cause", str(self.kind), KINDS)
        if not isinstance(self.index, Integral) or self.index not in _INDICES[self.kind]:
            raise WorkbenchError(f"There is no cause of kind {self.kind!r} with index {self.index!r}.")
        whole_number(self.frame, "A cause's frame", 0, MAX_HORIZON - 1)

    @classmethod
    def ram(cls, cell: int) -> Self:
        return cls("ram", cell_index(cell))

    @classmethod
    def cpu(cls, register: str) -> Self:
        return cls("cpu", _register("cpu", register))

    @classmethod
    def tia(cls, register: str) -> Self:
        return cls("tia", _register("tia", register))

    @classmethod
    def riot(cls, register: str) -> Self:
        return cls("riot", _register("riot", register))

    @classmethod
    def rom(cls, offset: int) -> Self:
        """A byte of the cartridge, by its offset in the ROM file."""
        return cls("rom", whole_number(offset, "A ROM offset", 0, MAX_ROM - 1))

    @classmethod
    def input(cls, frame: int = 0) -> Self:
        return cls("input", 0, frame)

    def at(self, frame: int) -> Self:
        """The same place, set before a later frame of the horizon."""
        return replace(self, frame=frame)

    @property
    def size(self) -> int:
        """How many values it can take."""
        return len(Action) if self.kind == "input" else 256

    @property
    def site(self) -> tuple[int, int]:
        """Its kind and index, as `hardware.sites` takes them."""
        return KINDS.index(self.kind), self.index

    def __str__(self) -> str:
        if self.kind == "input":
            return f"input {self.frame}"
        if self.kind == "ram":
            name = f"${0x80 + self.index:02X} ({self.index})"
        else:
            name = f"ROM ${self.index:04X}" if self.kind == "rom" else REGISTERS[self.kind][self.index]
        return f"{name} at frame {self.frame}" if self.frame else name


RAM_CAUSES = tuple(map(Cause.ram, range(RAM_SIZE)))


def as_cause(cause: Cause | int) -> Cause:
    """Wherever a cause is asked for, a plain number is a RAM index."""
    return cause if isinstance(cause, Cause) else RAM_CAUSES[cell_index(cause)]


def _register(chip: str, name: str) -> int:
    indices = {known: index for index, known in REGISTERS[chip].items()}
    if str(name).upper() not in indices:
        raise unknown_name(f"{chip.upper()} register", str(name), indices)
    return indices[name.upper()]
