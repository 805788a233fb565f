"""Which line of which source file made each byte, going by a dasm listing.

A listing numbers the lines of a macro from its start, gives the line that calls a macro or includes a file
the number 0, and does not say where a macro ends. So its nesting is followed here as dasm followed it.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from core.vcs.debugger.symbols.listing import Statement, read_statements

_FILE = re.compile(r"-+ FILE (?P<name>.*?)(?: LEVEL (?P<level>\d+) PASS \d+)?\s*")
_NUMBERED = re.compile(r" *(?P<number>\d{1,6}) [U ][0-9a-f]{4,5}.{29}(?P<mark>[-* ])(?P<text>.*)")
_PARTS = re.compile(r"(?P<label>[^\s;]*)\s*(?P<operation>[^\s;]*)\s*(?P<rest>.*)")

Place = tuple[str, int]
"""A file and a line of it, from 1."""


class Made(NamedTuple):
    """A statement that made bytes."""

    statement: Statement
    places: tuple[Place, ...]
    """The line of a file, and then the line in each macro that this led into."""
    turns: tuple[int, ...]
    """For each place, a number that is another each time that the line is assembled."""


class ListedSource(NamedTuple):
    made: list[Made]
    texts: dict[str, dict[int, str]]
    """By file and line, as dasm has laid them out. The main file is the first."""


@dataclass
class _Macro:
    file: str
    start: int
    """The line of its MAC."""
    operations: list[str] = field(default_factory=list)


@dataclass
class _Level:
    """A file, or one use of a macro. LIST OFF may have hidden that macro's definition."""

    file: str | None
    macro: _Macro | None = None
    number: int = 0
    turn: int = 0

    @property
    def place(self) -> Place | None:
        if self.macro:
            return self.macro.file, self.macro.start + self.number
        return None if self.file is None else (self.file, self.number)

    def goes_on_with(self, number: int, operation: str) -> bool:
        if self.file is not None:
            return True
        if self.macro and self.number >= len(self.macro.operations):
            return False
        return number in (0, self.number + 1) or (operation == "repend" and number <= self.number)


def last_pass(lines: list[str]) -> list[str]:
    """Nothing, if this is no listing."""
    headings = ((index, _FILE.fullmatch(line)) for index, line in enumerate(lines))
    starts = [index for index, heading in headings if heading and heading["level"] == "1"]
    return lines[starts[-1] :] if starts else []


def read_source(lines: list[str]) -> ListedSource:
    """`lines` are those of one pass."""
    made, texts = list[Made](), defaultdict[str, dict[int, str]](dict)
    levels, macros, defining = list[_Level](), dict[str, _Macro](), None
    for turn, line in enumerate(lines):
        if heading := _FILE.fullmatch(line):
            _change_file(levels, heading["name"], entering=bool(heading["level"]))
            continue
        if not (listed := _NUMBERED.match(line.expandtabs().ljust(48))):
            continue
        number, parts = int(listed["number"]), _PARTS.match(listed["text"])
        assert parts
        operation = parts["operation"].lower().removeprefix(".")
        text = f"{parts['label']:<7} {parts['operation']:<3} {parts['rest']}".rstrip()
        if operation == "include" and not number and len(levels) > 1:  # It is listed under its own file.
            if (file := levels[-2].file) is not None:
                texts[file].setdefault(levels[-2].number, text)
            continue
        while not levels[-1].goes_on_with(number, operation):
            levels.pop()
        level, is_live = levels[-1], listed["mark"] != "-"
        level.number, level.turn = number or level.number + 1, turn
        if level.file is not None:
            texts[level.file].setdefault(level.number, text)
        if defining:
            defining.operations += [] if operation == "endm" else [operation]
            defining = None if operation == "endm" else defining
        elif operation in ("mac", "macro"):
            defining = _Macro(*(level.place or ("", 0)))
            if is_live:
                macros[parts["rest"].partition(";")[0].strip().lower()] = defining
        elif not number:
            levels.append(_Level(None, macros.get(operation.partition(".")[0])))
        elif operation == "mexit" and is_live and level.file is None:
            levels.pop()
        else:
            made += (
                _made(each, levels) for each in read_statements([line]) if each.in_rom and each.makes_bytes
            )
    return ListedSource(made, dict(texts))


def _change_file(levels: list[_Level], name: str, entering: bool) -> None:
    if entering:
        while levels and not levels[-1].goes_on_with(0, "include"):
            levels.pop()
        if levels:
            levels[-1].number += 1
        levels.append(_Level(name))
    elif depth := _innermost_file(levels):
        del levels[depth:]


def _made(statement: Statement, levels: list[_Level]) -> Made:
    known = [(level.place, level.turn) for level in levels[_innermost_file(levels) :] if level.place]
    return Made(statement, *zip(*known, strict=True))


def _innermost_file(levels: list[_Level]) -> int:
    return max(depth for depth, level in enumerate(levels) if level.file is not None)
