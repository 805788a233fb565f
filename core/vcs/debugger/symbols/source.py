"""The author's own lines, and the instructions that each became."""

import re
from bisect import bisect_left
from collections import defaultdict
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np

from core.support.checks import as_path
from core.support.errors import WorkbenchError, unknown_name
from core.support.files import PathLike, read_text
from core.vcs.debugger.addresses import CARTRIDGE
from core.vcs.debugger.frame_trace import FrameTrace, Tracer
from core.vcs.debugger.symbols.files import start_of_image
from core.vcs.debugger.symbols.source_lines import Made, Place, last_pass, read_source
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.rom.rom import Rom

NO_LISTING = "There is no listing. Assemble with dasm's -l, as in: dasm game.asm -f3 -ogame.bin -lgame.lst"
_MOST_MEGABYTES = 4
_NEIGHBOURS = 4
"""How many lines of code on each side of a line are kept, to know it again by."""
CONTEXT_LINES = 2 * _NEIGHBOURS + 1


class SourceLine(NamedTuple):
    file: str
    """As the listing names it."""
    number: int
    text: str

    def __str__(self) -> str:
        return f"{PureWindowsPath(self.file).name}:{self.number}"


class ProgramSource:
    """The source of the ROM, if there is a dasm listing beside it. It is false if there is none.

    A file is read from disk if it is still what was assembled, and is otherwise pieced together from the
    listing. The code of a macro belongs both to its line in the macro and to the line that uses the macro.

    Attributes:
        listing: The listing's path, or None.
        chosen: That path as text, if the user chose it.
        files: The lines of each file, by its name in the listing. The main one is the first.
        notices: What the user should be told about the reading.

    Example:
        if line := debugger.source.line:
            print(line.file, line.number, line.text)
    """

    def __init__(self, rom: Rom, tracer: Tracer) -> None:
        self._rom, self._tracer = rom, tracer
        self.chosen = ""
        self._clear()
        if rom.path and rom.available:
            with suppress(OSError):
                beside = (each for each in rom.path.parent.iterdir() if each.stem == rom.path.stem)
                for path in sorted(each for each in beside if each.suffix.lower() == ".lst")[-1:]:
                    self._try(path)

    def __bool__(self) -> bool:
        return self.listing is not None

    def _clear(self) -> None:
        self.listing: Path | None = None
        self.files: dict[str, list[str]] = {}
        self.notices: list[str] = []
        self._made: dict[int, Made] = {}
        self._starts: dict[Place, dict[int, list[int]]] = {}
        """The ROM offsets of a line's instructions, for each time that it was assembled."""
        self._numbers: dict[str, list[int]] = {}
        """Each file's lines that have code."""
        self._codes: dict[str, list[str]] = {}
        """The code of those lines, with blanks for the neighbours that the first and the last lack."""
        self._turns = np.full(len(self._rom.image) + 1, -1)  # The last stands for code outside the ROM.

    def load(self, path: PathLike) -> None:
        """Use a listing from elsewhere than beside the ROM. The session remembers where it is.

        Args:
            path: Of a listing, from `dasm -l`. One of another build is refused.
        """
        self._read(path := as_path(path).absolute())
        self.chosen = str(path)

    def restore(self, chosen: str) -> None:
        """Go back to a listing that was chosen. If that fails, a notice says so."""
        self.chosen = chosen
        if chosen:
            self._try(Path(chosen))

    @property
    def line(self) -> SourceLine | None:
        """The line of the next instruction, or None if the listing does not have it."""
        return next(iter(self.next_lines()), None)

    def next_lines(self) -> list[SourceLine]:
        """`line`, and then the lines within macros that it has led to."""
        return self.lines_at(self._tracer.next_offset())

    def lines_at(self, offset: int) -> list[SourceLine]:
        """The line that made the statement at a ROM offset, and then its lines within macros."""
        return [self._line(place) for place in self._made[offset].places] if offset in self._made else []

    def has_code(self, file: str, number: int) -> bool:
        return (file, number) in self._starts

    def offsets(self, file: str, number: int) -> list[int]:
        """Where in the ROM a line's code begins, once for each time that it was assembled."""
        return [offsets[0] for offsets in self._starts.get((file, number), {}).values()]

    def instructions(self, file: str, number: int) -> list[int]:
        """The ROM offsets of all of a line's instructions."""
        return [offset for offsets in self._starts.get((file, number), {}).values() for offset in offsets]

    def address(self, offset: int) -> int:
        """Where the CPU may see the statement at a ROM offset."""
        address = self._made[offset].statement.address
        return address if address & CARTRIDGE and 0x8000 <= address <= 0xFFFF else 0xF000 | offset % CARTRIDGE

    def turns(self, offsets: np.ndarray | int) -> np.ndarray:
        """A number that instructions share if one line made them in one go; -1 for those of no line."""
        return np.asarray(self._turns[offsets])

    def arrivals(self, file: str, number: int, trace: FrameTrace) -> np.ndarray:
        """The instructions at which a line is begun. A loop within a macro does not begin it again."""
        code, turns = trace.rows["code"], self._starts.get((file, number), {}).values()
        rows = np.flatnonzero(np.isin(code, [offsets[0] for offsets in turns]))
        first_of = {offset: offsets[0] for offsets in turns if offsets[1:] for offset in offsets}
        if not first_of:
            return rows
        before = (first_of.get(offset) for offset in np.append(-1, code)[rows].tolist())
        return rows[
            np.array([one != other for one, other in zip(before, code[rows].tolist(), strict=True)], bool)
        ]

    def find(self, file: str, number: int) -> SourceLine:
        """The first line with code from this one on. The file's folders and its case may be left out."""
        file = self._file(file)
        if not 1 <= number <= len(self.files[file]):
            raise WorkbenchError(f"{file} has no line {number}: it has {len(self.files[file]):,} lines.")
        numbers = self._code_lines(file)
        if (index := bisect_left(numbers, number)) == len(numbers):
            raise WorkbenchError(f"{file} has no code from line {number} on.")
        return self._line((file, numbers[index]))

    def context(self, line: SourceLine) -> tuple[str, ...]:
        """A line's code amid that of its neighbours, by which `find_again` knows it in another build."""
        numbers = self._code_lines(line.file)
        return tuple(self._codes[line.file][numbers.index(line.number) :][:CONTEXT_LINES])

    def find_again(self, file: str, number: int, context: tuple[str, ...]) -> SourceLine | None:
        """The line that best fits a `context`, and of several the nearest. None if it has been deleted.

        It is the same code with a neighbour that is the same too, or code that is nowhere else, or else
        whatever now stands between the same neighbours.
        """
        try:
            file = self._file(file)
        except WorkbenchError:
            return None
        numbers, own = self._code_lines(file), context[_NEIGHBOURS]
        codes, fits = self._codes.get(file, []), []
        is_unique = codes.count(own) == 1 and context.count(own) == 1
        for index, candidate in enumerate(numbers):
            if (
                codes[index + _NEIGHBOURS] != own
                and codes[index + _NEIGHBOURS - 1] != context[_NEIGHBOURS - 1]
            ):
                continue  # Most lines, and quickly.
            same = [old == new for old, new in zip(context, codes[index : index + len(context)], strict=True)]
            beside = same[_NEIGHBOURS - 1] + same[_NEIGHBOURS + 1]
            if beside == 2 or (same[_NEIGHBOURS] and (beside or is_unique)):
                fits.append(
                    (sum(same) + _NEIGHBOURS * same[_NEIGHBOURS], -abs(candidate - number), candidate)
                )
        return self._line((file, max(fits)[-1])) if fits else None

    def _code_lines(self, file: str) -> list[int]:
        return self._numbers.get(file, [])

    def _line(self, place: Place) -> SourceLine:
        file, number = place
        return SourceLine(file, number, "".join(self.files.get(file, [])[number - 1 : number]))

    def _file(self, name: str) -> str:
        if not self:
            raise WorkbenchError(self.notices[0] if self.notices else NO_LISTING)
        if name in self.files:
            return name
        found = [
            each
            for each in self.files
            if PureWindowsPath(each).name.lower() == PureWindowsPath(name).name.lower()
        ]
        if len(found) > 1:
            raise WorkbenchError(f"{name!r} may be {' or '.join(found)}; write which.")
        if not found:
            raise unknown_name("source file", name, self.files)
        return found[0]

    def _try(self, path: Path) -> None:
        try:
            self._read(path)
        except WorkbenchError as error:
            self.notices.append(str(error))

    def _read(self, path: Path) -> None:
        if not (lines := last_pass(_lines_of(path, "a listing"))):
            raise WorkbenchError(f"{path.name!r} is not a listing from dasm's -l.")
        made, texts = read_source(lines)
        start, changed = start_of_image([each.statement for each in made], self._rom, path.name)
        self._clear()
        self.listing = path
        if changed:
            self.notices.append(
                f"{path.name} differs from the ROM in {changed:,} of its lines, which are passed over."
            )
        starts = defaultdict[Place, dict[int, list[int]]](lambda: defaultdict(list))
        for each in made:
            offset, statement = each.statement.address - start, each.statement
            if offset >= 0 and self._rom.image.startswith(statement.data, offset):
                self._made[offset], self._turns[offset] = each, each.turns[0]
                if statement.operation.upper() in op.MNEMONICS:
                    for place, turn in zip(each.places, each.turns, strict=True):
                        starts[place][turn].append(offset)
        self._starts = dict(starts)
        self.files = {file: self._text(path, file, listed) for file, listed in texts.items()}
        for file, number in sorted(starts):
            self._numbers.setdefault(file, []).append(number)
        edge = [""] * _NEIGHBOURS
        for file, numbers in self._numbers.items():
            self._codes[file] = [*edge, *(_code(self._line((file, each)).text) for each in numbers), *edge]

    def _text(self, listing: Path, file: str, listed: dict[int, str]) -> list[str]:
        """dasm names a file as seen from where it was run, which is often the folder above the listing."""
        name, was_found = Path(file.replace("\\", "/")), False
        for path in (listing.parent / name, listing.parent / name.name, listing.parent.parent / name):
            with suppress(WorkbenchError):
                lines, was_found = _lines_of(path, "a source file"), True
                if all(_agrees(text, "".join(lines[number - 1 : number])) for number, text in listed.items()):
                    return [line.expandtabs() for line in (lines if lines[-1] else lines[:-1])]
        if was_found:
            self.notices.append(f"{name.name} has changed since this build, so the listing's copy is shown.")
        return [listed.get(number, "") for number in range(1, max(listed) + 1)]


def _lines_of(path: Path, kind: str) -> list[str]:
    return re.split(r"\r\n?|\n", read_text(path, kind, _MOST_MEGABYTES))


def _code(text: str) -> str:
    """A line without its comment, its spacing and its case."""
    return re.sub(r"[\s:]", "", text.partition(";")[0]).lower()


def _agrees(listed: str, written: str) -> bool:
    """dasm lists `.byte` as `.byte.b`, and leaves block comments out."""
    one, other = (
        re.sub(r"\.[a-z]{1,2}(?=\s|$)|/\*.*?\*/", "", each, flags=re.I) for each in (listed, written)
    )
    return _code(one) in ("", _code(other))
