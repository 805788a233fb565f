"""A saved moment of a console."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from core.vcs.console.rules import Tally
from core.vcs.console.wiring import Machine
from core.vcs.hardware.cartridge.cartridge import UNDER_RAM
from core.vcs.hardware.machine import STATE, SUPERCHIP_SIZE, WIDTH
from core.vcs.rom.patches import Patch
from core.vcs.rom.rom import Rom
from core.vcs.rom.schemes import KB, LAYOUTS

REVISION = 1
"""Rises whenever the same state and inputs would lead to a different future."""


@dataclass(frozen=True)
class State:
    """Everything that decides the future and the present picture, clamps included. It cannot be changed.

    Attributes:
        rom_md5: Of the ROM that it was saved with, before any patch. No other can restore it.
        tv_format: "NTSC" or "PAL".
        frame: Frames played since the last reset.
        score: The sum of the rewards since then.
        tally: Lives, game over, and what the game's rules remember.
        random_draws: How many of ale-py's random numbers the resets have used.
        chip_bytes: The bytes of `chips`, and then any cartridge RAM beyond the 128 bytes in those.
        buffer_bytes: Both frame buffers, since a short frame shows what was drawn two frames before.
        mode: The one that was chosen, if any, which a reset starts again.
        difficulty: Likewise.
        jitter_draws: How many random numbers lie behind the choice of mode, in the one game that draws some.
        patch: That of the ROM at this moment.

    Example:
        state = console.save()
        console.step()
        changed_cells = np.flatnonzero(console.ram != state.ram)
    """

    rom_md5: str
    tv_format: str
    frame: int
    score: int
    tally: Tally = field(repr=False)
    random_draws: int = field(repr=False)
    chip_bytes: bytes = field(repr=False)
    buffer_bytes: bytes = field(repr=False)
    mode: int | None = field(default=None, repr=False)
    difficulty: int | None = field(default=None, repr=False)
    jitter_draws: int = field(default=0, repr=False)
    patch: Patch = field(default=(), repr=False)

    @property
    def chips(self) -> np.ndarray:
        """A read-only array of one `STATE` record."""
        return np.frombuffer(self.chip_bytes, STATE, 1)

    @property
    def buffers(self) -> NDArray[np.uint8]:
        """Both frame buffers, read-only, (2, height, 160)."""
        return np.frombuffer(self.buffer_bytes, np.uint8).reshape(2, -1, WIDTH)

    @property
    def ram(self) -> NDArray[np.uint8]:
        """A copy of the RAM, uint8 (128,): `console.save().ram[49]`."""
        return np.array(self.chips["ram"][0])

    @property
    def screen(self) -> NDArray[np.uint8]:
        """A copy of the picture as palette indices, uint8 (height, 160): `console.save().screen`."""
        return np.array(self.buffers[self.chips["tia"]["page"][0] & 1])

    @property
    def clamps(self) -> dict[int, int]:
        """The value that each clamped cell is held at, by RAM index: `console.save().clamps`."""
        return clamps_of(self.chips)

    @property
    def mid_frame(self) -> bool:
        """Whether the console was stopped between two instructions of a frame."""
        return bool(self.chips["mid_step"][0])

    def load_into(self, machine: Machine) -> None:
        machine.view(np.uint8)[: len(self.chip_bytes)] = np.frombuffer(self.chip_bytes, np.uint8)
        machine["frames"][0, :, : self.buffers.shape[1]] = self.buffers


def chip_view(machine: Machine) -> NDArray[np.uint8]:
    """The bytes of a machine that make up its `STATE`."""
    return machine.view(np.uint8)[: STATE.itemsize]


def state_size(rom: Rom) -> int:
    """How many of a machine's first bytes change as it runs. Beyond `STATE` they are cartridge RAM."""
    return STATE.itemsize + max(LAYOUTS[rom.scheme].ram - SUPERCHIP_SIZE, 0)


def fits_cartridge(state: State, rom: Rom) -> bool:
    """Whether a state has this cartridge's RAM, and shows only banks that it has."""
    size, segments = len(rom.image) or max(LAYOUTS[rom.scheme].sizes), state.chips["cartridge"]["segments"]
    in_rom = all(0 <= offset & ~UNDER_RAM < size and not offset % KB for offset in segments[0].tolist())
    return in_rom and len(state.chip_bytes) == state_size(rom)


def clamps_of(chips: np.ndarray) -> dict[int, int]:
    return {int(cell): int(chips["ram"][0, cell]) for cell in np.flatnonzero(chips["clamped"])}
