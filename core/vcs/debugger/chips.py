"""The registers of the CPU, the TIA and the RIOT as plain data, with what they would draw."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.vcs.console.console import Console
from core.vcs.debugger.addresses import bank_size
from core.vcs.debugger.tia_words import collisions_in, in_words, motion
from core.vcs.hardware import registers as reg
from core.vcs.hardware.cartridge.cartridge import UNDER_RAM, UPPER
from core.vcs.hardware.tia.shapes import COPIES, SCALE
from core.vcs.study.causes import REGISTERS
from core.vcs.timeline.edits import read_register
from resources.palettes import palette

FLAGS = {"N": 0x80, "V": 0x40, "D": 0x08, "I": 0x04, "Z": 0x02, "C": 0x01}
"""The bits of the status register P."""
_TIA_READS = 0x40  # The mirror that every board leaves to the TIA.
_COPY_SPACING = 16


class Sprite(NamedTuple):
    """A player, a missile or the ball as its registers stand."""

    name: str
    x: int
    colour: int
    """A palette index."""
    pixels: NDArray[np.bool_]
    """One copy from left to right, with delay, reflection and size applied. All false if it is off."""
    copies: tuple[int, ...]
    """How far right of `x` each copy starts."""
    motion: int
    """Pixels to the right at the next HMOVE."""


@dataclass(frozen=True, eq=False)
class Chips:
    """A copy of the chips. `Debugger.set_register` takes every name in `cpu`, `tia` and `riot`."""

    cpu: dict[str, int]
    """PC, A, X, Y, SP and P."""
    tia: dict[str, int]
    riot: dict[str, int]
    read_only: dict[str, int]
    """The collision latches, the input ports, SWCHA and TIMINT."""
    timer_interval: int
    banks: tuple[int, ...]
    """The bank behind each quarter of $F000 to $FFFF."""
    sprites: tuple[Sprite, ...]
    """P0, P1, M0, M1 and BL."""
    playfield: NDArray[np.bool_]
    """Its 40 cells from left to right."""
    tv_format: str = "NTSC"

    @property
    def flags(self) -> dict[str, bool]:
        return {name: bool(self.cpu["P"] & bit) for name, bit in FLAGS.items()}

    @property
    def words(self) -> dict[str, str]:
        """What each of the TIA's registers means as it stands, such as "two copies, close"."""
        latches = {name: value for name, value in self.read_only.items() if name in reg.TIA_READ_NAMES}
        return {name: in_words(name, value, self.tv_format) for name, value in (self.tia | latches).items()}

    @property
    def object_words(self) -> dict[str, str]:
        """For P0 to BL, PF and BK, all that their registers say, but for what is at rest."""
        tia, words, said = self.tia, self.words, {}
        for sprite in self.sprites:
            name, side = sprite.name, sprite.name[1]
            if name == "BL":
                facts, switches = [f"{len(sprite.pixels)} wide"], ["VDELBL"]
            elif name[0] == "M":
                copies = words[f"NUSIZ{side}"].partition(";")[0] if sprite.copies[1:] else ""
                facts, switches = [f"{len(sprite.pixels)} wide", copies], [f"RESMP{side}"]
            else:
                facts, switches = [words[f"NUSIZ{side}"].partition(";")[0]], [f"REF{name}", f"VDEL{name}"]
            facts += [words[switch] for switch in switches if tia[switch]]
            facts += [f"moves {words[f'HM{name}']}"] * bool(sprite.motion)
            off = "off" * (name[0] != "P" and not sprite.pixels.any())
            said[name] = " · ".join(filter(None, (f"x {sprite.x}", off, *facts)))
        return said | {"PF": words["CTRLPF"].partition(";")[0], "BK": words["COLUBK"]}

    @property
    def swatches(self) -> dict[str, tuple[int, ...]]:
        """The red, green and blue of each colour register."""
        colours = palette(self.tv_format)
        return {name: tuple(colours[it].tolist()) for name, it in self.tia.items() if name.startswith("COLU")}

    @property
    def collisions(self) -> list[str]:
        """The pairs that have met since CXCLR, such as "P0-BL"."""
        latches = (name for name in self.read_only if name.startswith("CX"))
        return [pair for name in latches for pair in collisions_in(name, self.read_only[name])]


def inspect_chips(console: Console) -> Chips:
    state = console.save().chips[0]
    registers = state["tia"]["registers"].tolist()
    ports = dict(enumerate(reg.TIA_READ_NAMES, _TIA_READS)) | {0x280: "SWCHA", 0x285: "TIMINT"}
    offsets = state["cartridge"]["segments"][UPPER:].tolist()
    return Chips(
        cpu={name: read_register(console, name) for name in ("PC", "A", "X", "Y", "SP", "P")},
        tia={name: registers[index] for index, name in REGISTERS["tia"].items()},
        riot={name: read_register(console, name) for name in REGISTERS["riot"].values()},
        read_only={name: console.peek(address) for address, name in ports.items()},
        timer_interval=1 << int(state["riot"]["timer_shift"]),
        banks=tuple(offset // bank_size(console.rom) for offset in offsets if offset < UNDER_RAM),
        sprites=(*(part(registers, n) for part in (_player, _missile) for n in (0, 1)), _ball(registers)),
        playfield=_playfield(registers),
        tv_format=console.tv_format,
    )


def _player(registers: list[int], side: int) -> Sprite:
    graphics = registers[(reg.OLDGRP0 if registers[reg.VDELP0 + side] else reg.GRP0) + side]
    mode = registers[reg.NUSIZ0 + side] & 7
    pixels = _bits(graphics)[:: -1 if registers[reg.REFP0 + side] else 1].repeat(SCALE[mode])
    return _sprite(registers, f"P{side}", reg.P0 + side, reg.COLUP0 + side, pixels, mode)


def _missile(registers: list[int], side: int) -> Sprite:
    shown = registers[reg.ENAM0 + side] and not registers[reg.RESMP0 + side]
    size = registers[reg.NUSIZ0 + side]
    return _sprite(registers, f"M{side}", reg.M0 + side, reg.COLUP0 + side, _bar(size, shown), size & 7)


def _ball(registers: list[int]) -> Sprite:
    shown = registers[reg.OLDENABL if registers[reg.VDELBL] else reg.ENABL]
    return _sprite(registers, "BL", reg.BL, reg.COLUPF, _bar(registers[reg.CTRLPF], shown), 0)


def _sprite(
    registers: list[int], name: str, index: int, colour: int, pixels: np.ndarray, mode: int
) -> Sprite:
    copies = tuple(_COPY_SPACING * copy for copy in range(5) if (COPIES[mode] >> copy) & 1)
    moves = motion(registers[reg.HMP0 + index])
    return Sprite(name, registers[reg.POSP0 + index], registers[colour], pixels, copies, moves)


def _playfield(registers: list[int]) -> NDArray[np.bool_]:
    pf0, pf1, pf2 = (_bits(registers[register]) for register in (reg.PF0, reg.PF1, reg.PF2))
    left = np.concatenate([pf0[3::-1], pf1, pf2[::-1]])
    return np.concatenate([left, left[::-1] if registers[reg.CTRLPF] & 1 else left])


def _bar(size: int, shown: int) -> NDArray[np.bool_]:
    return np.full(1 << ((size >> 4) & 3), bool(shown))


def _bits(byte: int) -> NDArray[np.bool_]:
    """From bit 7 down."""
    return np.unpackbits(np.array([byte], np.uint8)).astype(bool)
