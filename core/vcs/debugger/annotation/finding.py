"""Searching a ROM for bytes, as `A9 ?? 85`, and for instructions, as `lda #*; sta GRP*`."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache

import numpy as np

from core.support.errors import WorkbenchError, unknown_name
from core.vcs.debugger.addresses import CARTRIDGE, canonical, is_number, parse_number
from core.vcs.debugger.annotation.program import ByteKind, Program
from core.vcs.debugger.names import Names
from core.vcs.hardware.cpu import opcodes as op

_BYTES = re.compile(r"(?:(?:\$|0x)?(?:[0-9a-f?]{2})+(?:[\s,]+|$))+", re.IGNORECASE)
_FORMS = {
    r"#(.+)": (op.IMM,),
    r"\((.+),\s*x\s*\)": (op.IZX,),
    r"\((.+)\)\s*,\s*y": (op.IZY,),
    r"\((.+)\)": (op.IND, op.IZX, op.IZY),
    r"(.+),\s*x": (op.ZPX, op.ABX),
    r"(.+),\s*y": (op.ZPY, op.ABY),
    r"(.+)": (op.ZP, op.ZPX, op.ZPY, op.ABS, op.ABX, op.ABY, op.IZX, op.IZY, op.IND, op.REL),
}
_LONGEST_PATTERN = 1000
_HOW = "bytes in hex, such as A9 ?? 85, or instructions, such as sta GRP*"

Resolver = Callable[[str], tuple[int, int | None]]
"""Gives the address and the bank of a typed place."""


def checked_pattern(text: str) -> str:
    if not isinstance(text, str) or not text.replace(";", "").strip() or len(text) > _LONGEST_PATTERN:
        raise WorkbenchError(f"Search for {_HOW}, in up to {_LONGEST_PATTERN:,} characters.")
    return text.strip()


def is_bytes(pattern: str) -> bool:
    return bool(_BYTES.fullmatch(pattern))


def find_bytes(image: bytes, pattern: str) -> tuple[list[int], int]:
    """The offsets of all matches, and their length. A `?` stands for any hex digit."""
    digits = re.sub(r"0x|[$\s,]", "", pattern.lower())
    values = bytes.fromhex(digits.replace("?", "0"))
    masks = bytes.fromhex(re.sub(r"\w", "f", digits).replace("?", "0"))
    data, found = np.frombuffer(image, np.uint8), np.arange(len(image) - len(values) + 1)
    for step, (value, mask) in enumerate(zip(values, masks, strict=True)):
        found = found[data[found + step] & mask == value]
    return found.tolist(), len(values)


def find_instructions(program: Program, pattern: str, names: Names, resolve: Resolver) -> list[int]:
    """The offsets where these instructions follow each other: in code, and then in bytes of unknown kind."""
    image, end = np.frombuffer(program.image, np.uint8), program.layout.end
    unsure = (program.kinds == ByteKind.UNKNOWN) | ((program.kinds == ByteKind.DATA) & ~program.seen)
    firsts = np.concatenate([np.flatnonzero(program.starts), np.flatnonzero(unsure[:end])])
    nexts = firsts
    for text in filter(str.strip, pattern.split(";")):
        wanted = _Wanted(text, program, names, resolve)
        fits = (nexts < end) & wanted.opcodes[image[nexts % end]]
        fits[fits] = [wanted.has_operand(at) for at in nexts[fits].tolist()]
        firsts, nexts = firsts[fits], nexts[fits] + op.LENGTH[image[nexts[fits]]]
    return list(firsts[nexts <= end].tolist())


class _Wanted:
    """One instruction of a pattern. An operand with no index matches any mode but the immediate."""

    def __init__(self, text: str, program: Program, names: Names, resolve: Resolver) -> None:
        self._program, self._name = program, cache(names.of_operand)
        mnemonic, operand, *_ = *text.strip().split(maxsplit=1), ""
        self.opcodes = np.array([fnmatchcase(each, _glob(mnemonic)) for each in op.MNEMONICS])
        if not self.opcodes.any():
            raise unknown_name("instruction", mnemonic, set(op.MNEMONICS), f"search for {_HOW}")
        self._text, self._place = "*", None
        if operand in ("A", "a") and names.look_up(operand) is None:
            self.opcodes &= op.MODE == op.ACC
        elif operand not in ("", "*"):
            forms = ((re.fullmatch(form, operand, re.I | re.S), modes) for form, modes in _FORMS.items())
            self._text, modes = next((match[1].strip(), modes) for match, modes in forms if match)
            self.opcodes &= np.isin(op.MODE, modes)
            if not set("*?") & set(self._text):
                self._place = (_value(self._text, names), None) if op.IMM in modes else resolve(self._text)

    def has_operand(self, at: int) -> bool:
        if self._text == "*":
            return True
        program, opcode = self._program, self._program.image[at]
        if (address := program.operand(at)) is None:
            value = program.image[(at + 1) % len(program.image)]
            return value == self._place[0] if self._place else self._spells(f"${value:02X}")
        writes = bool(op.ACCESS[opcode] & op.WRITES) and op.MODE[opcode] not in (op.IZX, op.IZY)
        target = program.target(at)
        if self._place is None:
            name = self._name(address, writes, (at if target is None else target) // program.layout.size)
            return self._spells(name) or self._spells(f"${address:02X}")
        place, bank = self._place
        if place & CARTRIDGE and target is not None:
            alike = program.layout.count == 1 or not (address ^ place) % CARTRIDGE
            return alike and target == program.layout.offset(
                place, target // program.layout.size if bank is None else bank
            )
        return bool(canonical(address, writes) == canonical(place, writes))

    def _spells(self, text: str) -> bool:
        return bool(text) and fnmatchcase(text.upper(), _glob(self._text))


def _glob(text: str) -> str:
    return text.upper().replace("[", "[[]")


def _value(text: str, names: Names) -> int:
    value = None if is_number(text) else names.constant(text)
    if value is None and not is_number(text):
        value = names.look_up(text)
    if (value := parse_number(text) if value is None else value) > 0xFF:
        raise WorkbenchError(f"#{text} does not fit in a byte.")
    return value
