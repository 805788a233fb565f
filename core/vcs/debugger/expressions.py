"""The workbench's one language of expressions, such as `100 * bcd([$8D]) + word[score + x]`.

An expression is parsed into numpy calls, so that it can be worked out for many moments at once. Nothing in
it is run as code. Here it knows numbers and RAM; `conditions` adds the registers and the beam.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from core.support.errors import WorkbenchError, unknown_name
from core.vcs.debugger.addresses import NUMBER, RAM_START, is_hex, is_number, is_ram, parse_cell, parse_number
from core.vcs.hardware.machine import RAM_SIZE

MOST_TOKENS = 200
NOT_RAM = -1
"""What brackets give for a computed address that is outside RAM."""

Term = Callable[[Any], Any]
"""It is given the moments, whose `cells(indices)` are the bytes that those cells hold."""


def _or_zero(divide: np.ufunc) -> Callable[[Any, Any], Any]:
    return lambda left, right: np.where(right == 0, 0, divide(left, np.where(right == 0, 1, right)))


# From the loosest to the tightest, as in Python: `x & 1 == 0` tests the bit.
_LEVELS: tuple[dict[str, Callable[[Any, Any], Any]], ...] = (
    {"or": np.logical_or, "||": np.logical_or},
    {"and": np.logical_and, "&&": np.logical_and},
    {
        **dict.fromkeys(("==", "="), np.equal),
        "!=": np.not_equal,
        "<": np.less,
        "<=": np.less_equal,
        ">": np.greater,
        ">=": np.greater_equal,
    },
    {"|": np.bitwise_or},
    {"^": np.bitwise_xor},
    {"&": np.bitwise_and},
    {"<<": np.left_shift, ">>": np.right_shift},
    {"+": np.add, "-": np.subtract},
    {"*": np.multiply, **dict.fromkeys(("/", "//"), _or_zero(np.floor_divide)), "%": _or_zero(np.remainder)},
)
_COMPARISONS = 2
_PREFIXES: dict[str, Callable[[Any], Any]] = {
    "-": np.negative,
    "<": lambda word: word & 0xFF,
    ">": lambda word: (word >> 8) & 0xFF,
}
_TOKEN = re.compile(rf"(?:{NUMBER})(?!\w)|[\w.$@]+|\|\||&&|[=!<>]=|<<|>>|//|\S", re.IGNORECASE)


class _OneRam(NamedTuple):
    ram: Sequence[int] | np.ndarray

    def cells(self, index: Any) -> int:
        return int(self.ram[int(index)])


class Expression:
    """A whole number that is worked out from RAM.

    A number from $80 to $FF in hex means that cell where it opens a comparison, and `[$B1]`, `[49]` and
    `*$B1` do anywhere. Brackets may hold a sum, in which the first cell is the base and later ones stand for
    what they hold: `[$80+x]`, `[table+index]`, or `table[index]`. `word[...]` is two bytes, low first, and
    `bcd(...)` reads hex digits as decimal ones.

    Args:
        text: The expression.
        cells: The RAM index behind each name that it may use.

    Attributes:
        resolved: The text with its names replaced, so that it outlasts them.
    """

    noun: ClassVar[str] = "expression"

    def __init__(self, text: str, cells: Mapping[str, int] | None = None) -> None:
        self.text, self._cells = text, cells or {}
        self._tokens: list[str] = _TOKEN.findall(text)
        self._next, self._opening, self._wants_base = 0, True, False
        if sum(token not in "[]+" for token in self._tokens) > MOST_TOKENS:  # Resolving adds these.
            raise WorkbenchError(f"The {self.noun} may have at most {MOST_TOKENS} parts.")
        try:
            self._term = self._expression(0)
        except RecursionError:
            raise WorkbenchError(f"This {self.noun} is nested too deeply.") from None
        if self._peek():
            raise self._unexpected()
        self.resolved = " ".join(self._tokens)

    def of_ram(self, ram: Sequence[int] | np.ndarray) -> int:
        """Its value for these 128 bytes."""
        return int(self._term(_OneRam(ram)))

    def _cell_called(self, name: str) -> int | None:
        """The RAM index behind a name, if it is a cell's."""
        return self._cells.get(name)

    def _variable(self, name: str) -> Term | None:
        """A name that comes before those of cells."""
        return None

    def _other(self, name: str) -> Term:
        """A name that is neither a variable nor a cell."""
        raise unknown_name("cell", name, self._cells)

    def _expression(self, level: int) -> Term:
        if level == len(_LEVELS):
            return self._operand()
        if level == _COMPARISONS and self._peek() in ("not", "!"):
            self._take()
            negated = self._expression(level)
            return lambda at: np.equal(negated(at), 0) * 1
        left, compared = self._expression(level + 1), False
        while self._operator() in _LEVELS[level]:
            if compared:
                raise WorkbenchError(f"Join the comparisons in {self.text!r} with 'and'.")
            operation, self._opening = _LEVELS[level][self._take().lower()], level < _COMPARISONS
            left, compared = _apply(operation, left, self._expression(level + 1)), level == _COMPARISONS
        return left

    def _operator(self) -> str:
        if re.fullmatch("%[01]+", token := self._peek()):  # `frame%10` has no binary number.
            self._tokens[self._next : self._next + 1] = "%", token[1:]
        return self._peek()

    def _operand(self) -> Term:
        if not re.fullmatch(r"[\w.$@]+|%[01]+|[(\[*<>-]", self._peek()):
            raise self._unexpected()
        token = self._take()
        if token == "(":
            return self._closed(self._expression(0), ")")
        if token in _PREFIXES:
            self._opening, self._wants_base = False, token != "-"  # `<table` is the address's low byte.
            operand, self._wants_base = self._operand(), False
            return _apply(_PREFIXES[token], operand)
        if token == "*":
            return _byte(self._fixed_cell(self._take()))
        if token == "[":
            return _byte(self._address())
        if (token.lower(), self._peek()) == ("word", "["):
            self._take()
            low = self._address()
            return _apply(lambda low, high: low | (high << 8), _byte(low), _byte(lambda at: low(at) + 1))
        if (token.lower(), self._peek()) == ("bcd", "("):
            self._opening = True  # `100 * bcd($85)` can only mean the cell.
            return _apply(_from_bcd, self._operand())
        return self._number(token) if is_number(token) else self._named(token)

    def _number(self, token: str) -> Term:
        number = parse_number(token)
        is_cell = is_hex(token) and number <= 0xFF and is_ram(number)
        self._wants_base &= not is_cell
        return _byte(_fixed(number)) if is_cell and self._opening else _fixed(number)

    def _named(self, name: str) -> Term:
        if variable := self._variable(name):
            return variable
        if (cell := self._cell_called(name)) is None:
            return self._other(name)
        address = RAM_START + cell
        if self._peek() == "[":
            self._tokens[self._next - 1 : self._next + 1] = "[", f"${address:02X}", "+"
            return _byte(self._address())
        is_base, self._wants_base = self._wants_base, False
        self._rewrite(f"${address:02X}" if is_base else f"[ {cell} ]")
        return _fixed(address) if is_base else _byte(_fixed(address))

    def _address(self) -> Term:
        """What follows an opening bracket, up to the closing one."""
        ahead, outer = self._tokens[self._next : self._next + 4], (self._opening, self._wants_base)
        if ahead[1::2] == ["+", "]"] and self._cell_called("".join(ahead[:3])) is not None:
            self._tokens[self._next : self._next + 3] = ["".join(ahead[:3])]  # As `Names` takes `SCORE+2`.
        elif ahead[1:2] != ["]"] or (self._cell_called(ahead[0]) is None and self._variable(ahead[0])):
            is_index = ahead[1:2] in (["+"], ["-"]) and is_number(ahead[0])
            if is_index and is_hex(ahead[0]):
                parse_cell(ahead[0])
            self._opening, self._wants_base = False, not is_index
            address = self._closed(self._expression(0), "]")
            self._opening, self._wants_base = outer
            return address
        return self._closed(self._fixed_cell(self._take()), "]")

    def _fixed_cell(self, token: str) -> Term:
        cell = self._cell_called(token)
        cell = self._cell_numbered(token) if cell is None else cell
        self._rewrite(str(cell))
        return _fixed(RAM_START + cell)

    def _cell_numbered(self, token: str) -> int:
        return parse_cell(token)

    def _closed(self, term: Term, bracket: str) -> Term:
        if self._peek() != bracket:
            raise WorkbenchError(f"The {self.noun} {self.text!r} lacks a {bracket!r}.")
        self._take()
        return term

    def _peek(self) -> str:
        return self._tokens[self._next].lower() if self._next < len(self._tokens) else ""

    def _take(self) -> str:
        if not self._peek():
            raise self._unexpected()
        self._next += 1
        return self._tokens[self._next - 1]

    def _rewrite(self, text: str) -> None:
        """Say what the token just taken is in `resolved`."""
        self._tokens[self._next - 1] = text

    def _unexpected(self) -> WorkbenchError:
        problem = f"has an unexpected {self._tokens[self._next]!r}" if self._peek() else "ends too soon"
        return WorkbenchError(f"The {self.noun} {self.text!r} {problem}.")


def _apply(operation: Callable[..., Any], *operands: Term) -> Term:
    return lambda at: np.asarray(operation(*(operand(at) for operand in operands)), np.int64)


def _fixed(number: int) -> Term:
    return lambda _: number


def _byte(place: Term) -> Term:
    """What is at a RAM index, or at any mirror of an address in RAM."""

    def read(at: Any) -> Any:
        address = place(at)
        inside = (address >= 0) & ((address < RAM_SIZE) | ((address & 0x1280) == RAM_START))
        return np.where(inside, at.cells(address % RAM_SIZE), NOT_RAM)

    return read


def _from_bcd(number: Any) -> Any:
    return sum(((number >> (4 * digit)) & 15) * 10**digit for digit in range(8))
