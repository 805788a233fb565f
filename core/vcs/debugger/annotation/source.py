"""A dasm source that assembles to the bytes of a ROM's file.

Whatever dasm could assemble otherwise is written as bytes, with the instruction in a comment: an opcode that
shares its spelling with another, and an instruction that has another inside it or passes its bank's end.
"""

import re
import textwrap
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from core.support.text import visible
from core.vcs.debugger.addresses import CARTRIDGE, RAM_START
from core.vcs.debugger.annotation.operands import Operands
from core.vcs.debugger.annotation.program import ByteKind, Program
from core.vcs.debugger.names import Names
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.rom.rom import Rom

_FORMS = {
    **dict.fromkeys((op.ZPX, op.ABX), "{},x"),
    **dict.fromkeys((op.ZPY, op.ABY), "{},y"),
    op.IZX: "({},x)",
    op.IZY: "({}),y",
    op.IND: "({})",
}
_SPELLINGS = list(zip(op.MNEMONICS, op.MODE.tolist(), strict=True))
_ASSEMBLED = {_SPELLINGS.index(each) for each in _SPELLINGS if each[0] != "JAM"} - {0x1A} | {0xEA}
"""dasm takes the lowest opcode of a spelling, but for NOP."""
_INDENT, _REMARK_COLUMN, _WIDTH = " " * 8, 40, 110
_ROW, _LONG_RUN = 8, 32
_REMARKS = {ByteKind.UNKNOWN: "not reached", ByteKind.COLOURS: "colours"}


def source_text(rom: Rom, program: Program, names: Names, comments: Mapping[int, str]) -> str:
    """`rom` gives the file, whose image is that of `program`."""
    data, image, layout = rom.file_bytes, program.image, program.layout
    header = max(data.find(image), 0)
    shown = _shown(program, len(data))
    writer = _Writer(program, names, comments, shown)
    banks = [
        range(max(start, shown.start), min(start + layout.size, shown.stop))
        for start in range(0, min(layout.end, shown.stop), layout.size)
    ]
    for bank in banks:  # A first pass makes up the labels, some of which lie before their uses.
        writer.name_targets(bank)

    body = _plain("The file's header", 0, data[:header])
    for number, bank in enumerate(banks):
        origin = f"${program.address_of(bank.start):04X}"
        if len(banks) == 1 and len(data) == len(bank):
            body += ["", f"{_INDENT}org {origin}", *writer.lines(bank)]
        else:
            place = f"{_INDENT}org ${header + bank.start - shown.start:04X}"
            body += ["", f"; Bank {number}", place, f"{_INDENT}rorg {origin}", *writer.lines(bank)]
            body.append(f"{_INDENT}rend")
    if graphics := range(layout.end, shown.stop):
        place = f"{_INDENT}org ${header + layout.end:04X}"
        body += ["", "; The DPC's graphics", place, *writer.lines(graphics)]
    tail = header + len(shown)
    body += _plain("The rest of the file, which the console does not use", tail, data[tail:])

    title = f"{rom.name}: {len(data):,} bytes, scheme {rom.scheme}"
    opening = [*_comment(title), "; dasm THIS_FILE -f3 -ogame.bin", "", f"{_INDENT}processor 6502"]
    return "\n".join([*opening, *writer.definitions(), *body, ""])


def _shown(program: Program, file_size: int) -> range:
    """The offsets that the file holds. Of a small ROM's mirrors, it is the one where most code lies."""
    image = program.image
    if file_size >= len(image) or image[:file_size] * (len(image) // file_size) != image:
        return range(min(file_size, len(image)))
    start = file_size * int(program.starts.reshape(-1, file_size).sum(axis=1).argmax())
    return range(start, start + file_size)


class _Writer:
    def __init__(self, program: Program, names: Names, comments: Mapping[int, str], shown: range) -> None:
        self._program, self._image, self._notes = program, program.image, names.notes
        self._operands = operands = Operands(program, names, shown)
        self._comments: dict[int, str] = {}
        for offset, text in comments.items():
            at = operands.listed_at(offset)
            self._comments[at] = f"{self._comments[at]}\n{text}" if at in self._comments else text
        self._kinds, self._starts = program.kinds.tobytes(), program.starts.tobytes()
        self._vectors = {
            operands.listed_at(at + step): remark
            for at in program.layout.vectors
            for step, remark in ((0, "reset vector"), (2, "BRK vector"))
            if program.kinds[at + step] == program.kinds[at + step + 1] == ByteKind.DATA
        }

    def name_targets(self, part: range) -> None:
        for at in np.flatnonzero(self._program.starts[part.start : part.stop]).tolist():
            self._instruction(part.start + at, part)
        for at in self._vectors:
            self._vector(at)

    def definitions(self) -> Iterator[str]:
        operands = self._operands
        yield from ["", "; Registers"] if operands.equates else ()
        for name, value in sorted(operands.equates.items(), key=lambda item: item[1]):
            yield f"{name:15} = ${value:02X}"
        yield from ["", "; RAM"] if operands.cells else ()
        for cell, name in sorted(operands.cells.items()):
            yield from _remarked(f"{name:15} = ${RAM_START + cell:02X}", "", self._notes.get(cell, ""))

    def lines(self, part: range) -> Iterator[str]:
        at, labels, kind = part.start, self._operands.labels, None
        while at < part.stop:
            length, statement, remark = self._statement(at, part)
            if kind != self._kinds[at] or at in labels:
                kind = self._kinds[at]
                yield from ["", labels[at]] if at in labels else [""]
                remark = remark or _REMARKS.get(ByteKind(kind), "")
            inner = range(at + 1, at + length)
            yield from (f"{labels[each]} = * + {each - at}" for each in inner if each in labels)
            comment = "\n".join(self._comments[each] for each in (at, *inner) if each in self._comments)
            yield from _remarked(_INDENT + statement, remark, comment)
            at += length

    def _statement(self, at: int, part: range) -> tuple[int, str, str]:
        """Its length, its text and a remark."""
        image, kind = self._image, self._kinds[at]
        if self._starts[at]:
            text, whole = self._instruction(at, part), int(op.LENGTH[image[at]])
            length = next((n for n in range(1, whole) if at + n == part.stop or self._starts[at + n]), whole)
            if length == whole and image[at] in _ASSEMBLED:
                return length, text, ""
            return length, _bytes(image[at : at + length]), text
        if at in self._vectors and at + 1 < part.stop:
            return 2, f".word {self._vector(at)}", self._vectors[at]
        if kind == ByteKind.GRAPHICS:
            bits = f"{image[at]:08b}"
            return 1, f".byte %{bits}", f"|{bits.replace('0', ' ').replace('1', 'X')}|"

        alike = image[at : min(self._breaks[bisect_right(self._breaks, at)], part.stop)]
        if (run := len(alike) - len(alike.lstrip(alike[:1]))) >= _LONG_RUN:
            return run, f"ds {run}, ${image[at]:02X}", ""
        return len(alike[:_ROW]), _bytes(alike[:_ROW]), ""

    @cached_property
    def _breaks(self) -> list[int]:
        """The offsets at which a line of bytes must end, once all labels are known."""
        kinds, starts = self._program.kinds, self._program.starts
        changes = np.flatnonzero((kinds != np.roll(kinds, 1)) | starts).tolist()
        return sorted({*changes, *self._operands.labels, *self._comments, *self._vectors, len(kinds)})

    def _instruction(self, at: int, part: range) -> str:
        program, opcode = self._program, self._image[at]
        mnemonic, mode, length = op.MNEMONICS[opcode].lower(), int(op.MODE[opcode]), int(op.LENGTH[opcode])
        if length == 1 or at + length > part.stop:
            return mnemonic
        if (address := program.operand(at)) is None:
            return f"{mnemonic} #${self._image[at + 1]:02X}"
        if mode == op.REL:
            step = 2 + int.from_bytes(self._image[at + 1 : at + 2], signed=True)
            if at + step not in part:
                return f"{mnemonic} *{step:+}"
            return f"{mnemonic} {self._operands.of_rom(at + step, program.address_of(at + step))}"

        if any(self._starts[at + 1 : at + length]):  # It is there to skip an instruction, and means no place.
            name = ""
        elif (target := program.target(at)) is not None:
            name = self._operands.of_rom(target, address)
        elif address or mode == op.ZP:  # `sta $00,x` is how RAM is cleared, and says nothing about VSYNC.
            writes = bool(op.ACCESS[opcode] & op.WRITES) and mode not in (op.IZX, op.IZY)
            name = self._operands.of_other(address, writes)
        else:
            name = ""
        if length == 3 and address <= 0xFF and op.ACCESS[opcode]:
            mnemonic += ".w"  # Or dasm would take the shorter form.
        return f"{mnemonic} " + _FORMS.get(mode, "{}").format(name or f"${address:0{2 * length - 2}X}")

    def _vector(self, at: int) -> str:
        program, address = self._program, int.from_bytes(self._image[at : at + 2], "little")
        target = program.layout.offset_from(at, program.address_of(at), address)
        if address & CARTRIDGE and target is not None and program.starts[target]:
            return self._operands.of_rom(target, address)
        return f"${address:04X}"


def _bytes(data: bytes) -> str:
    return ".byte " + ",".join(f"${byte:02X}" for byte in data)


def _plain(title: str, start: int, data: bytes) -> list[str]:
    rows = [_INDENT + _bytes(data[at : at + _ROW]) for at in range(0, len(data), _ROW)]
    return ["", f"; {title}", f"{_INDENT}org ${start:04X}", *rows] if data else []


def _remarked(statement: str, remark: str, comment: str) -> Iterator[str]:
    """The user's comment goes beside the statement if it fits there, and else above."""
    above = _comment(comment)
    beside = [f"; {remark}"] * bool(remark)
    if len(above) == 1 and len(statement.ljust(_REMARK_COLUMN) + remark + above[0]) < _WIDTH:
        beside.append(above.pop())
    yield from above
    yield " ".join([statement.ljust(_REMARK_COLUMN - 1), *beside]).rstrip()


def _comment(text: str) -> list[str]:
    """dasm crashes on a long line, and some versions see a C comment even after a semicolon."""
    lines = re.sub(r"/(?=\*)|\*(?=/)", r"\g<0> ", visible(text)).splitlines()
    return [f"; {piece}".rstrip() for line in lines for piece in textwrap.wrap(line, _WIDTH - 2) or [""]]
