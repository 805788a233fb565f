"""Code as text, with the names of hardware, cells and symbols."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from core.vcs.console.console import Console
from core.vcs.debugger.addresses import CARTRIDGE, bank_size
from core.vcs.debugger.annotation.program import ByteKind, Program
from core.vcs.debugger.names import Names
from core.vcs.hardware.cartridge.cartridge import SEGMENT, UNDER_RAM, UPPER
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.rom.rom import Rom
from core.vcs.timeline.edits import read_register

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
    """Whether it has been seen to run."""
    kind: ByteKind = ByteKind.UNKNOWN
    """An instruction of unknown kind may be data."""
    comment: str = ""

    @property
    def text(self) -> str:
        return f"{self.mnemonic} {self.operand}".strip()


def decode(
    address: int,
    data: bytes,
    names: Names,
    bank: int | None = None,
    executed: bool = True,
    target_bank: int | None = None,
) -> Line:
    """The instruction that `data` starts with. Its operand lies in its own bank, or in `target_bank`."""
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
        name = (
            name_of(target, writes, bank if target_bank is None else target_bank)
            if target or mode == op.ZP
            else ""
        )
        operand = _FORMS.get(mode, "{}").format(name or f"${target:0{digits}X}")
    label, cycles = names.of_address(address, bank=bank), int(op.CYCLES[opcode])
    return Line(address, bank, data, label, op.MNEMONICS[opcode], operand, target, cycles, executed)


def decode_row(row: np.void, rom: Rom, names: Names) -> Line:
    """A traced instruction."""
    data = bytes([row["opcode"]]) + int(row["argument"]).to_bytes(2, "little")
    bank = int(row["code"]) // bank_size(rom) if row["code"] >= 0 else None
    return decode(int(row["pc"]), data, names, bank)


class Disassembler:
    """Lists a console's memory. What the `Program` knows settles where lines begin, and which are data."""

    def __init__(self, console: Console, program: Program, names: Names, comments: Mapping[int, str]) -> None:
        self._console, self._program, self._names, self._comments = console, program, names, comments
        self._bank_size = program.layout.size

    def around(self, address: int, bank: int | None, before: int, after: int) -> list[Line]:
        """Lines before and after the one at `address`, in a bank or else as memory is mapped now."""
        mapped, image = mapping(self._console), self._program.image
        bank = bank if address & CARTRIDGE else None  # RAM is the same in every bank.
        span = self._bank_size if bank is not None else CARTRIDGE if address & CARTRIDGE else 0x80

        def offset_of(at: int) -> int | None:
            return mapped(at) if bank is None else bank * span + at % span

        def byte_at(at: int) -> int:
            return self._console.peek(at & 0xFFFF) if bank is None else image[bank * span + at % span]

        low = address & -span
        start = max(address - 3 * before - _RESYNC_BYTES, low)
        stop = min(address + 3 * (after + 1), low + span)
        lines = list(self._sweep(range(start, address), offset_of, byte_at))
        rest = self._sweep(range(address, stop), offset_of, byte_at, from_a_start=True)
        return [*lines[max(len(lines) - before, 0) :], *islice(rest, after + 1)]

    def instruction_at(self, offset: int) -> Line:
        data = self._program.image[offset : offset + 3].ljust(3, b"\0")
        return self._instruction(self._program.address_of(offset), offset, data)

    def bytes_at(self, offset: int, count: int) -> Line:
        """It has no bank if it lies in the DPC's graphics."""
        data = self._program.image[offset : offset + count]
        return self._bytes(self._program.address_of(offset), offset, data)

    def in_ram(self, address: int) -> Line:
        """The instruction that is there now."""
        data = bytes(self._console.peek((address + nth) & 0xFFFF) for nth in range(3))
        return self._instruction(address, None, data)

    def _sweep(
        self,
        addresses: range,
        offset_of: Callable[[int], int | None],
        byte_at: Callable[[int], int],
        from_a_start: bool = False,
    ) -> Iterator[Line]:
        program, at = self._program, addresses.start
        next_to_run = mapping(self._console)(read_register(self._console, "PC"))
        while at < addresses.stop:
            opcode, offset = byte_at(at), offset_of(at)
            inner = range(at + 1, at + int(op.LENGTH[opcode]))
            in_rom = [each for each in map(offset_of, inner) if each is not None]
            kind = ByteKind.UNKNOWN if offset is None else program.kinds[offset]
            if offset is not None and (offset == next_to_run or program.starts[offset]):
                is_code = offset == next_to_run or program.ran[offset] or not program.ran[in_rom].any()
            else:
                is_code = not (kind or op.UNDOCUMENTED[opcode] or program.kinds[in_rom].any())
            if from_a_start:
                is_code = is_code or (at == addresses.start and kind <= ByteKind.CODE)
            if is_code and (from_a_start or inner.stop <= addresses.stop):
                line = self._instruction(at, offset, bytes([opcode, *map(byte_at, inner)]))
            else:
                line = self._bytes(at, offset, bytes([opcode]))
            yield line
            at += len(line.data)

    def _instruction(self, address: int, offset: int | None, data: bytes) -> Line:
        if offset is None:
            return decode(address, data, self._names, executed=False)
        program, size = self._program, self._bank_size
        target = program.target(offset)
        named_in = None if target is None else target // size
        line = decode(address, data, self._names, offset // size, bool(program.ran[offset]), named_in)
        kind = ByteKind.CODE if program.starts[offset] else ByteKind.UNKNOWN
        comments = filter(None, map(self._comments.get, range(offset, offset + len(line.data))))
        return line._replace(kind=kind, comment="\n".join(comments))

    def _bytes(self, address: int, offset: int | None, data: bytes) -> Line:
        program = self._program
        bank = None if offset is None or offset >= program.layout.end else offset // self._bank_size
        kind = ByteKind(0 if offset is None else program.kinds[offset])
        operand = ",".join(f"%{byte:08b}" if kind == ByteKind.GRAPHICS else f"${byte:02X}" for byte in data)
        label = "" if offset is not None and bank is None else self._names.of_address(address, bank=bank)
        comment = "" if offset is None else self._comments.get(offset, "")
        return Line(address, bank, data, label, ".byte", operand, kind=kind, comment=comment)


def mapping(console: Console) -> Callable[[int], int | None]:
    """From an address to the offset of the ROM byte that is mapped there now, if one is."""
    segments = console.save().chips["cartridge"]["segments"][0].tolist()

    def offset_of(address: int) -> int | None:
        offset = int(segments[(address >> 10) & (UPPER | 3)] + address % SEGMENT)
        return offset if address & CARTRIDGE and offset < UNDER_RAM else None

    return offset_of
