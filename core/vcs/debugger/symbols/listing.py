"""The statements of a dasm listing, and what takes several of them to tell: scopes, sizes and values."""

import ast
import operator
import re
from collections.abc import Iterator, Mapping
from itertools import chain, takewhile
from typing import NamedTuple

NAME = r"(?![0-9]+\b(?![.$]))[\w.@$]+"
WORD = re.compile(r"(?<![$%\w])[\w.@]+\$?")
"""A name or a decimal number in an operand."""

# With tabs expanded: line number, U in a segment without bytes, address, flags, 4 bytes, a mark, the source.
_LISTED = re.compile(
    r" *(?P<line>\d+) (?P<segment>[U ])(?P<address>[0-9a-f]{4,5}).{18}(?P<data>[0-9a-f ]{11})"
    r"(?P<mark>[-* ])(?P<label>\S*)\s*(?P<operation>[^\s;]*)\s*(?P<operand>[^;]*)"
)
_MOVES = ("org", "rorg", "rend", "seg", "align")
_WIDTHS = {"w": 2, "s": 2, "l": 4}
_TERM = re.compile(r"[$%]?[\w.@]+")
_BASES = {"$": 16, "%": 2, "0": 8}
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
}
_LONGEST_EXPRESSION = 200


class Statement(NamedTuple):
    """A line of a listing that was assembled."""

    address: int
    """By ORG, even where RORG gives the labels another."""
    in_rom: bool
    data: bytes
    """The first four bytes that it made, or the value of an equate."""
    label: str
    operation: str
    operand: str
    width: int
    """The bytes in one of its items: 2 for `ds.w`."""
    from_macro: bool
    scope: int
    """How many SUBROUTINEs have begun."""

    @property
    def is_equate(self) -> bool:
        return self.operation in ("=", "equ")

    @property
    def makes_bytes(self) -> bool:
        """Others show bytes too: an assignment its value, and ALIGN and ORG the filling before them."""
        return bool(self.data) and not self.is_equate and self.operation not in ("set", "setstr", *_MOVES)

    def key(self, name: str) -> str:
        """What tells a name, as this statement means it, from a local one of another SUBROUTINE."""
        return f"{self.scope}{name}" if name.startswith(".") else name


def read_statements(lines: list[str]) -> Iterator[Statement]:
    """Without the definitions of macros and the branches of IF that were skipped."""
    macro_at, in_macros, scope = None, set[tuple[int, str, str]](), 0
    for line in lines:
        match = _LISTED.match(line.expandtabs().ljust(48))
        if not match or match["mark"] == "-":
            continue
        number, label = int(match["line"]), match["label"].removesuffix(":")
        operation, _, width = match["operation"].lower().removeprefix(".").partition(".")
        if operation in ("mac", "macro"):
            macro_at = number
        elif operation == "endm":
            macro_at = None
        elif macro_at is not None:  # Where a macro is used, its lines are numbered from its start.
            in_macros.add((number - macro_at, label, operation))
        else:
            from_macro = (number, label, operation) in in_macros
            scope += operation == "subroutine" and not from_macro  # A macro's own ends with the macro.
            yield Statement(
                int(match["address"], 16),
                match["segment"] != "U",
                bytes(int(byte, 16) for byte in re.findall(r"[0-9a-f]{2}", match["data"])),
                label if re.fullmatch(NAME, label) and operation not in ("set", "eqm") else "",
                operation,
                match["operand"].strip(),
                _WIDTHS.get(width, 1),
                from_macro,
                scope,
            )


def subroutine_names(statements: list[Statement]) -> dict[int, str]:
    """By scope: the label on its SUBROUTINE, the name after that word, or a label just before or after."""

    def is_blank(each: Statement) -> bool:
        return not each.makes_bytes and each.operation not in _MOVES

    names: dict[int, str] = {}
    for index, each in enumerate(statements):
        if each.scope and each.scope not in names:
            before = takewhile(is_blank, (statements[at] for at in reversed(range(index))))
            after = _up_to_bytes(statements, index)
            labels = (near.label for near in chain(before, after) if not near.is_equate)
            candidates = chain((each.label, each.operand), labels)
            names[each.scope] = next((name for name in candidates if re.fullmatch(r"[^\W\d]\w*", name)), "")
    return names


def reserved(statements: list[Statement], index: int, values: Mapping[str, int]) -> int:
    """How many bytes a `ds` sets aside for the label of this statement; 1 if there is none to tell."""
    *blank, space = _up_to_bytes(statements, index)
    if space.operation != "ds" or any(each.operation in _MOVES for each in blank):
        return 1
    if (count := value_of(space.operand.partition(",")[0], space, values)) is not None:
        return count * space.width
    later = (statements[at] for at in range(index + len(blank) + 1, len(statements)))
    unmoved = takewhile(lambda each: each.operation not in _MOVES, later)
    # Other lines repeat the address of the line before them.
    placed = (each for each in unmoved if each.makes_bytes or (each.label and not each.is_equate))
    return next((each.address - space.address for each in placed), 1)


def _up_to_bytes(statements: list[Statement], index: int) -> Iterator[Statement]:
    for at in range(index, len(statements)):
        yield statements[at]
        if statements[at].makes_bytes or statements[at].operation in _MOVES:
            return


def value_of(text: str, within: Statement, values: Mapping[str, int]) -> int | None:
    """That of an expression in `+ - * /`, which a listing does not show. None for any other."""

    def number(term: re.Match[str]) -> str:
        word = term[0]
        if word[0] in "$%0123456789":
            return str(int(word.lstrip("$%"), _BASES.get(word[0], 10)))
        return str(values[within.key(word)])

    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(int(whole)):
                return whole
            case ast.BinOp(left, sign, right):
                return int(_OPERATORS[type(sign)](value(left), value(right)))
        raise ValueError

    if len(text) > _LONGEST_EXPRESSION:
        return None
    try:
        python = _TERM.sub(number, text.strip()).replace("[", "(").replace("]", ")")
        return value(ast.parse(python, mode="eval").body)
    except (KeyError, ValueError, SyntaxError, ZeroDivisionError):
        return None
