"""Code as text, with the names of hardware, cells and symbols."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.vcs.console.console import Console
from core.vcs.debugger.addresses import CARTRIDGE, bank_size, usual_address
from core.vcs.debugger.names import Names
from core.vcs.hardware.cartridge.cartridge import SEGMENT, UNDER_RAM, UPPER
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.rom.rom import Rom

_FORMS = {
    **dict.fromkeys((op.ZPX, op.ABX), "{},X"),
    **dict.fromkeys((op.ZPY, op.ABY), "{},Y"),
    op.IZX: "({},X)",
    op.IZY: "({}),Y",
    op.IND: "({})",
}
_RESYNC_BYTES = 24
"""Bytes decoded before the first line shown, within which decoding nearly always falls into step."""


class Line(NamedTuple):
    """One instruction, or a byte that is none."""

    address: int
    bank: int | None
    """None outside the cartridge."""
    data: bytes
    label: str
    mnemonic: str
    operand: str
    target: int | None = None
    """The address that the operand names."""
    cycles: int = 0
    executed: bool = False
    """Whether it has been seen to run. Other lines may be data."""

    @property
    def text(self) -> str:
        return f"{self.mnemonic} {self.operand}".strip()


def decode(address: int, data: bytes, names: Names, bank: int | None = None, executed: bool = True) -> Line:
    """The instruction that `data` starts with."""
    opcode = data[0]
    mode, data = int(op.MODE[opcode]), data[: op.LENGTH[opcode]]
    argument, target, operand = int.from_bytes(data[1:], "little"), None, ""
    if mode == op.IMM:
        operand = f"#${argument:02X}"
    elif len(data) > 1:
        target = (address + 2 + (argument ^ 0x80) - 0x80) & 0xFFFF if mode == op.REL else argument
        digits = 4 if mode == op.REL else 2 * (len(data) - 1)
        # `STA $00,X` is how RAM is cleared, so an indexed address of zero says nothing about VSYNC.
        writes = bool(op.ACCESS[opcode] & op.WRITES)
        name_of = names.of_address if mode == op.REL else names.of_operand
        name = name_of(target, writes, bank) if target or mode == op.ZP else ""
        operand = _FORMS.get(mode, "{}").format(name or f"${target:0{digits}X}")
    label, cycles = names.of_address(address, bank=bank), int(op.CYCLES[opcode])
    return Line(address, bank, data, label, op.MNEMONICS[opcode], operand, target, cycles, executed)


def decode_row(row: np.void, rom: Rom, names: Names) -> Line:
    """A traced instruction."""
    data = bytes([row["opcode"]]) + int(row["argument"]).to_bytes(2, "little")
    bank = int(row["code"]) // bank_size(rom) if row["code"] >= 0 else None
    return decode(int(row["pc"]), data, names, bank)


class Disassembler:
    """Lists code around an address. Instructions that were seen to run settle where lines begin."""

    def __init__(self, rom: Rom, names: Names) -> None:
        self._rom, self._names, self._bank_size = rom, names, bank_size(rom)
        self._ran_at = np.full(len(rom.image), -1, np.int32)

    def mark_executed(self, rows: np.ndarray) -> None:
        in_rom = rows["code"] >= 0
        self._ran_at[rows["code"][in_rom]] = rows["pc"][in_rom]

    def locate(self, offset: int) -> tuple[int, int]:
        """The address and bank of an offset in the ROM image, going by where its bank was seen to run."""
        bank, within = divmod(offset, self._bank_size)
        seen = int(self._ran_at[offset - within : offset - within + self._bank_size].max())
        return (usual_address(self._rom, bank) if seen < 0 else seen & -self._bank_size) + within, bank

    def around(self, console: Console, address: int, bank: int | None, before: int, after: int) -> list[Line]:
        """Lines before and after the one at `address`, in a bank or else as memory is mapped now."""
        if bank is None:
            segments = console.save().chips["cartridge"]["segments"][0].tolist()
            span = CARTRIDGE if address & CARTRIDGE else 0x80

            def offset_of(at: int) -> int:
                offset = int(segments[(at >> 10) & (UPPER | 3)] + at % SEGMENT)
                return offset if at & CARTRIDGE and offset < UNDER_RAM else -1
        else:
            span = self._bank_size

            def offset_of(at: int) -> int:
                return bank * span + at % span

        def byte_at(at: int) -> int:
            return console.peek(at & 0xFFFF) if bank is None else console.rom.image[offset_of(at)]

        low = address & -span
        start = max(address - 3 * before - _RESYNC_BYTES, low)
        stop = min(address + 3 * (after + 1), low + span)
        lines = self._linear_sweep(range(start, address), offset_of, byte_at)
        rest = self._linear_sweep(range(address, stop), offset_of, byte_at, starts_with_code=True)
        return lines[max(len(lines) - before, 0) :] + rest[: after + 1]

    def _linear_sweep(
        self,
        addresses: range,
        offset_of: Callable[[int], int],
        byte_at: Callable[[int], int],
        starts_with_code: bool = False,
    ) -> list[Line]:
        def ran(at: int) -> bool:
            return bool(offset_of(at) >= 0 and self._ran_at[offset_of(at)] >= 0)

        lines, at = [], addresses.start
        while at < addresses.stop:
            opcode = byte_at(at)
            inner = range(at + 1, at + int(op.LENGTH[opcode]))
            bank = offset_of(at) // self._bank_size if offset_of(at) >= 0 else None
            certain = ran(at) or (starts_with_code and at == addresses.start)
            doubtful = op.UNDOCUMENTED[opcode] or any(map(ran, inner))
            if (inner.stop > addresses.stop and not starts_with_code) or (doubtful and not certain):
                label = self._names.of_address(at, bank=bank)
                lines.append(Line(at, bank, bytes([opcode]), label, ".byte", f"${opcode:02X}"))
            else:
                lines.append(decode(at, bytes([opcode, *map(byte_at, inner)]), self._names, bank, ran(at)))
            at += len(lines[-1].data)
        return lines
