"""A small 6502 assembler that reads dasm's syntax: instructions, labels, expressions and data."""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from core.support.errors import WorkbenchError, unknown_name
from core.vcs.hardware.cpu import opcodes as op

LookUp = Callable[[str], int]
"""Gives the value of a symbol, or raises a `WorkbenchError`."""

_OPCODES = {  # Of several for one instruction the documented wins, and then the lowest.
    (op.MNEMONICS[opcode], op.IMP if op.LENGTH[opcode] == 1 else int(op.MODE[opcode])): opcode
    for opcode in sorted(range(256), key=lambda opcode: (op.UNDOCUMENTED[opcode], opcode), reverse=True)
}
_MNEMONICS = frozenset(op.MNEMONICS)
_FORMS = [  # How an operand is written, and the modes that it may then have, shortest first.
    (re.compile(pattern, re.IGNORECASE), modes)
    for pattern, modes in (
        (r"(a?)", (op.IMP,)),
        (r"#(.*)", (op.IMM,)),
        (r"\((.*),\s*x\s*\)", (op.IZX,)),
        (r"\(([^()]*)\)\s*,\s*y", (op.IZY,)),
        (r"\(([^()]*)\)", (op.IND,)),
        (r"(.*),\s*x", (op.ZPX, op.ABX)),
        (r"(.*),\s*y", (op.ZPY, op.ABY)),
        (r"(.*)", (op.REL, op.ZP, op.ABS)),
    )
]
_DATA = {"BYTE": 1, "DC": 1, "DC.B": 1, "WORD": 2, "DC.W": 2}
_WIDTHS = {"": (1, 2), "B": (1,), "Z": (1,), "W": (2,), "A": (2,), "WX": (2,), "WY": (2,)}
_STATEMENT = re.compile(r"\s*(?:([\w.]+):)?\s*([\w.]*)\s*((?:'.|[^;])*)")
_TOKEN = re.compile(r"\$\w+|%[01]+|'.|[\w.]+\$?|<<|>>|\S")
_UNARY: dict[str, Callable[[int], int]] = {
    "-": operator.neg,
    "~": operator.invert,
    "<": lambda value: value & 0xFF,
    ">": lambda value: (value >> 8) & 0xFF,
}
_BINARY: tuple[dict[str, Callable[[int, int], int]], ...] = (  # From the loosest to the tightest.
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"<<": lambda value, bits: value << min(bits, 32), ">>": operator.rshift},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": lambda value, by: int(value / by)},
)


class Assembly(NamedTuple):
    code: bytes
    labels: dict[str, int]


def assemble(source: str, origin: int, look_up: LookUp, mirror: int = 0x2000) -> Assembly:
    """The bytes of statements, one to a line, the first of which is at the address `origin`.

    A label ends in a colon, and other names go to `look_up`. Addresses that are `mirror` apart are one place.
    """
    statements = [_STATEMENT.findall(line)[0] for line in source.splitlines() if line]
    labels = dict.fromkeys((label for label, _, _ in statements if label), origin)

    def value_of(name: str) -> int:
        return labels[name] if name in labels else look_up(name)

    for is_final in (False, True):  # The first pass places the labels.
        code = b""
        for label, word, operand in statements:
            address = origin + len(code)
            if label:
                labels[label] = address
            if word or operand:
                code += _Statement(address, value_of, mirror, is_final).encode(word, operand.strip())
    return Assembly(code, labels)


class _Statement(NamedTuple):
    address: int
    look_up: LookUp
    mirror: int
    is_final: bool

    def encode(self, word: str, operand: str) -> bytes:
        name = word.upper().removeprefix(".")
        if name in _DATA:
            return b"".join(self._bytes(self._value(each), _DATA[name]) for each in operand.split(","))
        if name == "HEX":
            return hex_bytes(operand)
        mnemonic, _, suffix = name.partition(".")
        if mnemonic not in _MNEMONICS or suffix not in _WIDTHS:
            raise unknown_name("instruction", word or operand, _MNEMONICS, "write one such as LDA #3")
        written, modes = next((found, modes) for form, modes in _FORMS if (found := form.fullmatch(operand)))
        opcodes = [_OPCODES[mnemonic, mode] for mode in modes if (mnemonic, mode) in _OPCODES]
        if modes == (op.IMP,) and opcodes:
            return bytes(opcodes)
        if not (opcodes := [each for each in opcodes if op.LENGTH[each] - 1 in _WIDTHS[suffix]]):
            fault = f"cannot take the operand {operand!r}" if operand else "needs an operand"
            raise WorkbenchError(f"{word.upper()} {fault}.")
        value = self._value(written[1])
        opcode = opcodes[0 if 0 <= value <= 0xFF else -1]
        if op.MODE[opcode] == op.REL:
            value = self._distance(value)
        return bytes([opcode]) + self._bytes(value, int(op.LENGTH[opcode]) - 1)

    def _distance(self, target: int) -> int:
        half = self.mirror // 2
        distance = (target - self.address - 2 + half) % self.mirror - half
        if self.is_final and (not -128 <= distance <= 127 or (target ^ self.address) & 0x1000):
            raise WorkbenchError(f"${target:04X} is too far for a branch, which reaches about 128 bytes.")
        return distance

    def _bytes(self, value: int, width: int) -> bytes:
        limit = 256**width
        if self.is_final and not -limit // 2 <= value < limit:
            raise WorkbenchError(
                f"{value} (${value:X}) does not fit in a {'byte' if width == 1 else 'word'}."
            )
        return (value % limit).to_bytes(width, "little")

    def _value(self, text: str) -> int:
        tokens = _TOKEN.findall(text)[::-1]

        def expression(level: int = 0) -> int:
            if level == len(_BINARY):
                return operand(tokens.pop())
            value = expression(level + 1)
            while tokens and tokens[-1] in _BINARY[level]:
                value = _BINARY[level][tokens.pop()](value, expression(level + 1))
            return value

        def operand(token: str) -> int:
            if token in _UNARY:
                return _UNARY[token](operand(tokens.pop()))
            if token in ("(", "["):
                value = expression()
                if token + tokens.pop() not in ("()", "[]"):
                    raise ValueError
                return value
            if token in ("*", "."):
                return self.address
            return self.look_up(token) if re.match(r"[^\W\d]|\.", token) else _number(token)

        try:
            value = expression()
            if tokens:
                raise ValueError
        except (ValueError, IndexError, ArithmeticError, RecursionError):
            raise WorkbenchError(
                f"{text.strip()!r} is not an expression such as 10, $B1, %1010, <Table or Score+1."
            ) from None
        return value


def hex_bytes(text: str) -> bytes:
    """The bytes of text such as "EA EA", "eaea" or "$EA, $EA"."""
    words = re.sub(r"\$|\b0x|,", " ", text, flags=re.IGNORECASE).split()
    try:
        return bytes.fromhex("".join(word.zfill(2) + " " for word in words))
    except ValueError:
        raise WorkbenchError(f"{text.strip()!r} is not bytes in hex, such as EA EA.") from None


def _number(token: str) -> int:
    if token[0] == "'" and token[1:]:
        return ord(token[1])
    if token[0] in "$%":
        return int(token[1:], 16 if token[0] == "$" else 2)
    return int(token, 16 if token[:2] == "0x" else 8 if token[0] == "0" else 10)  # As in dasm, 010 is 8.
