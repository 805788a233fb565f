"""What the user says about a ROM, and the questions that can be asked of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.support.checks import whole_number
from core.support.errors import WorkbenchError, unknown_name
from core.support.progress import Progress, quiet
from core.vcs.debugger.addresses import CARTRIDGE
from core.vcs.debugger.annotation import finding
from core.vcs.debugger.annotation.coverage import Coverage
from core.vcs.debugger.annotation.layout import BankLayout
from core.vcs.debugger.annotation.program import ByteKind, Program, RangeMark
from core.vcs.debugger.annotation.references import uses_of
from core.vcs.debugger.annotation.sightings import SIGHTING
from core.vcs.debugger.disassembly import Disassembler, Line, mapping
from core.vcs.debugger.names import Names, RomLabel
from core.vcs.rom.walk import Walker
from core.vcs.timeline.timeline import Timeline

Place = int | str
"""An address, as a number, as text such as "$F000", or by a name."""
MOST_HITS = 10_000


class CrossReference(NamedTuple):
    """One instruction's use of a place.

    Attributes:
        kind: "read", "write", "call", "jump" (a branch too), or "draw" where it stores a byte in the TIA.
        line: The instruction, with its `address`, `bank` and `text`.
        seen: Whether it was seen in play. If not, the instruction only names the place.
    """

    kind: str
    line: Line
    seen: bool


@dataclass(frozen=True)
class RomNotes:
    """The user's annotations as plain data, by offset in the image."""

    labels: dict[int, RomLabel] = field(default_factory=dict)
    comments: dict[int, str] = field(default_factory=dict)
    marks: tuple[RangeMark, ...] = ()


@dataclass(frozen=True)
class CoverageRecord:
    """The `SIGHTING`s so far, and how many frames of each branch they hold. The rest can be traced later."""

    sightings: np.ndarray = field(default_factory=lambda: np.empty(0, SIGHTING))
    traced_frames: tuple[int, ...] = ()

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, CoverageRecord)
            and self.traced_frames == other.traced_frames
            and np.array_equal(self.sightings, other.sightings)
        )

    def __hash__(self) -> int:
        return hash(self.traced_frames)


class Annotations:
    """A debugger's labels, comments and coverage, with cross-references and a search of the ROM.

    A place is an address with its bank, which by default is that of the label, or else the one that is mapped
    now. A call that needs coverage first traces the frames played since the last, at about 1,000 a second.

    Attributes:
        comments: By offset in the ROM's image. The labels are `debugger.names.labels`.
        marks: The ranges of offsets whose kind the user has set, in order.
        patience: The most frames that `debugger.disassemble` traces before it answers.

    Example:
        debugger.run(60)
        writer = debugger.annotations.references("GRP0")[0].line
        debugger.annotations.label(writer.address, "DrawPaddle", writer.bank)
        debugger.breakpoints.break_at("DrawPaddle")
    """

    def __init__(
        self, timeline: Timeline, names: Names, resolve: Callable[[Place, int | None], tuple[int, int | None]]
    ) -> None:
        self._timeline, self._names, self._resolve = timeline, names, resolve
        self._layout = BankLayout(timeline.console.rom)
        self.gathered = Coverage(timeline, self._layout.read_at)
        self.comments: dict[int, str] = {}
        self.marks: tuple[RangeMark, ...] = ()
        self.patience = 1800
        self._program: tuple[int, Program] | None = None
        self._walker: tuple[object, Walker] | None = None

    def label(self, place: Place, name: str, bank: int | None = None) -> None:
        """Name a place in the ROM. The name then serves wherever an address is taken.

        Args:
            place: A number, text such as "$F000", or a name.
            name: Any text but a number or the name of something else. An empty one takes the label away.
            bank: The bank that it is in.

        Example:
            debugger.annotations.label("$F000", "Start")
        """
        address, offset = self._in_rom(place, bank)
        self._names.set_label(offset, RomLabel(_text(name, "A label"), address))

    def comment(self, place: Place, text: str, bank: int | None = None) -> None:
        """Set the comment on a place in the ROM, or with "" take it away.

        Example:
            debugger.annotations.comment("$F000", "Runs once, at power-on")
        """
        offset = self._in_rom(place, bank)[1]
        self.comments[offset] = _text(text, "A comment")
        if not self.comments[offset]:
            del self.comments[offset]

    def mark(self, first: Place, last: Place, kind: str | None, bank: int | None = None) -> None:
        """Say what a range of the ROM is, whatever coverage has found.

        Args:
            first: Its first byte.
            last: Its last, in the same bank.
            kind: "code", "data", "graphics" or "colours"; or None to go by coverage again.
            bank: The bank that it is in.

        Example:
            debugger.annotations.mark("$F700", "$F70F", "graphics")
        """
        kinds = {each.name.lower(): each for each in ByteKind if each}
        if kind is not None and str(kind).lower() not in kinds:
            raise unknown_name("kind of bytes", str(kind), kinds)
        (low, start), size = self._in_rom(first, bank), self._layout.size
        high, end = self._in_rom(last, bank, start // size)
        if end < start or end // size != start // size or (high - low) % CARTRIDGE >= size:
            raise WorkbenchError(f"${low:04X} to ${high:04X} is not a range within one bank.")
        before = [mark._replace(stop=min(mark.stop, start)) for mark in self.marks if mark.start < start]
        after = [mark._replace(start=max(mark.start, end + 1)) for mark in self.marks if mark.stop > end + 1]
        new = [] if kind is None else [RangeMark(start, end + 1, kinds[kind.lower()])]
        self.marks, self._program, self._walker = (*before, *new, *after), None, None

    def coverage(self, *, progress: Progress = quiet) -> NDArray[np.uint8]:
        """The `ByteKind` of each byte of the ROM's image, uint8 (bytes,).

        0 is unknown, 1 code, 2 data, 3 graphics and 4 colours.

        Example:
            graphics = np.flatnonzero(debugger.annotations.coverage() == wb.ByteKind.GRAPHICS)
        """
        return self.complete_program(progress).kinds.copy()

    def references(
        self, place: Place, bank: int | None = None, *, progress: Progress = quiet
    ) -> list[CrossReference]:
        """The instructions that use a place. Those seen in play include uses by an index or a pointer.

        Args:
            place: A place in the ROM, a cell or a register, by index, address or name.
            bank: The bank of a place in the ROM.
            progress: Called with the share done.

        Returns:
            `CrossReference`s in the order of the ROM, each with its `kind`, `line` and `seen`.

        Example:
            writers = [each.line for each in debugger.annotations.references(49) if each.kind == "write"]
        """
        address, offset = self._located(place, bank)
        if address & CARTRIDGE and self._layout.is_port(address):
            offset = None
        uses = uses_of(self.complete_program(progress), address, offset)
        code = self.disassembler()
        return [
            CrossReference(kind, code.instruction_at(at) if at >= 0 else code.in_ram(pc), seen)
            for (at, pc, kind), seen in sorted(uses.items())
        ]

    def find(self, pattern: str, *, progress: Progress = quiet) -> list[Line]:
        """Search all banks for bytes or for instructions.

        Args:
            pattern: Bytes in hex, with `?` for any digit: "A9 ?? 85". Or instructions, with `;` between them
                and with `*` and `?` as wildcards: "dec lives", "lda #*; sta GRP*".
            progress: Called with the share done.

        Returns:
            A `Line` for each of the first 10,000 matches. Instructions in known code come first, and then
            those in bytes that may be code, whose `kind` is not `ByteKind.CODE`.

        Example:
            addresses = [line.address for line in debugger.annotations.find("sta GRP*")]
        """
        pattern, program = finding.checked_pattern(pattern), self.complete_program(progress)
        code = self.disassembler()
        if finding.is_bytes(pattern):
            offsets, length = finding.find_bytes(program.image, pattern)
            return [code.bytes_at(at, length) for at in offsets[:MOST_HITS]]
        offsets = finding.find_instructions(program, pattern, self._names, lambda it: self._resolve(it, None))
        return [code.instruction_at(at) for at in offsets[:MOST_HITS]]

    def prepare(self) -> None:
        """Trace the start-up and walk the code now, so that no later look stalls a window."""
        self.gathered.gather(0)
        self.program()

    def complete_program(self, progress: Progress = quiet) -> Program:
        """`program`, once every frame that was played has been traced."""
        self.gathered.gather(progress=progress)
        return self.program()

    def program(self) -> Program:
        """The ROM as it is patched here, going by the frames that have been traced so far."""
        image, sightings = self._timeline.console.rom.image, self.gathered.sightings
        if self._walker is None or self._walker[0] != image:
            walker = Walker(image, self._layout.board)
            walker.walk()
            self._walker, self._program = (image, walker), None
        if self._program is None or self._program[0] != len(sightings):
            self._program = (
                len(sightings),
                Program(image, self._layout, sightings, self.marks, self._walker[1]),
            )
        return self._program[1]

    def disassembler(self) -> Disassembler:
        return Disassembler(self._timeline.console, self.program(), self._names, self.comments)

    def notes(self) -> RomNotes:
        return RomNotes(dict(self._names.labels), dict(self.comments), self.marks)

    def take_notes(self, notes: RomNotes) -> None:
        """Those that lie beyond this ROM, which may be another build, are left out."""
        end = self._layout.end
        self._names.labels = {offset: label for offset, label in notes.labels.items() if offset < end}
        self.comments = {offset: text for offset, text in notes.comments.items() if offset < end}
        self.marks = tuple(mark for mark in notes.marks if mark.stop <= end)
        self._program = self._walker = None

    def record(self) -> CoverageRecord:
        frames = tuple(map(self.gathered.traced_frames, self._timeline.branches))
        return CoverageRecord(self.gathered.sightings, frames if len(self.gathered.sightings) else ())

    def _located(self, place: Place, bank: int | None, usual: int | None = None) -> tuple[int, int | None]:
        """The address, and its offset if it is in the ROM."""
        address, bank = self._resolve(place, bank)
        if (bank := usual if bank is None else bank) is None:
            return address, mapping(self._timeline.console)(address)
        bank = whole_number(bank, "The bank", 0, self._layout.count - 1)
        return address, self._layout.offset(address, bank) if address & CARTRIDGE else None

    def _in_rom(self, place: Place, bank: int | None, usual: int | None = None) -> tuple[int, int]:
        address, offset = self._located(place, bank, usual)
        if offset is None:
            raise WorkbenchError(f"${address:02X} is not in the ROM. A cell gets its name and note in RAM.")
        return address, offset


def _text(text: str, what: str) -> str:
    if not isinstance(text, str):
        raise WorkbenchError(f"{what} is text, not {type(text).__name__}.")
    return text.strip()
