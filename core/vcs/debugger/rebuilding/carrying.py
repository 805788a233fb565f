"""Carrying a user's work from one build of a ROM to the next."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from core.support.errors import WorkbenchError
from core.vcs.console.state import State
from core.vcs.debugger.addresses import bank_size, format_cell
from core.vcs.debugger.annotation.annotations import CoverageRecord, RomNotes
from core.vcs.debugger.annotation.program import ByteKind, Program, RangeMark
from core.vcs.debugger.breakpoints.breakpoints import Breakpoints
from core.vcs.debugger.breakpoints.record import Breakpoint
from core.vcs.debugger.names import RomLabel
from core.vcs.debugger.play import BranchRecord, Play
from core.vcs.debugger.rebuilding.moves import Moves
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.rom.rom import Rom
from core.vcs.rom.schemes import LAYOUTS
from core.vcs.timeline.edits import Edit, EditKind, Position

_CONTEXT = 4
"""Bytes on each side of a patch that show it to be in the same place still."""


class Carrier:
    """Moves whatever has a symbol along with it, and notes in `notices` all that does not go smoothly."""

    def __init__(self, old: Rom, new: Rom, moves: Moves, program: Program) -> None:
        """`program` is the old build's."""
        self._old, self._new, self._moves, self._program = old.image, new.image, moves, program
        self.notices: list[str] = []
        self.dropped: list[Edit] = []
        """The patches that do not fit the new build."""
        self._edit = cache(self._carry_edit)  # Branches share edits, and each is told of once.

    def play(self, play: Play, start: State) -> Play:
        """The play for the new build, but for its breakpoints. It stands at the start of the same frame."""
        has_moved = any(self._moves.cell(cell) != cell for cell in range(RAM_SIZE))
        if has_moved and play.search[1:]:
            self.notices.append("The search of RAM starts again, since cells have moved.")
        return replace(
            play,
            start=start,
            branches=tuple(map(self._branch, play.branches)),
            position=play.position if self._old == self._new else Position(play.position.frame),
            names=self._by_cell(play.names, "name"),
            notes=self._by_cell(play.notes, "note"),
            rom_notes=self._rom_notes(play.rom_notes),
            coverage=play.coverage if self._old == self._new else CoverageRecord(),
            symbols=self._moves.new.symbols,
            watched=tuple(dict.fromkeys(map(self._cell, play.watched))),
            breakpoints=(),
            cycle_mark=play.cycle_mark if self._old == self._new else None,
            search=() if has_moved else play.search,
        )

    def breakpoints(self, old: Breakpoints, new: Breakpoints) -> None:
        """One that cannot be placed or understood any more is switched off."""
        for point in old:
            title, fault = old.describe(point), ""
            for candidate in self._candidates(point):
                try:
                    kept = new.add(replace(candidate, enabled=False) if fault else candidate)
                except WorkbenchError as error:
                    fault = fault or str(error)
                    continue
                if point.enabled and not kept.enabled:
                    self.notices.append(f"'{title}' is switched off. {fault or 'Its place has gone.'}")
                break
            else:
                self.notices.append(f"'{title}' was removed. {fault}")

    def _candidates(self, point: Breakpoint) -> Iterator[Breakpoint]:
        """The best form of a breakpoint comes first."""
        if point.address is not None and not point.file:  # One on a source line finds that again itself.
            place = self._moves.place(point.address, point.bank, point.kind == "execute")
            point = (
                replace(point, address=place[0], bank=place[1]) if place else replace(point, enabled=False)
            )
        yield replace(point, resolved="", resolved_log="")
        yield point
        yield replace(point, bank=None)

    def _branch(self, record: BranchRecord) -> BranchRecord:
        edits = tuple(filter(None, map(self._edit, record.edits)))
        turns = record.turns if self._old == self._new else ()
        return replace(record, edits=edits, ram=record.ram[:0], shared=0, turns=turns)

    def _carry_edit(self, edit: Edit) -> Edit | None:
        if edit.patch:
            return self._patch(edit)
        if edit.register == "PC" and (place := self._moves.place(edit.value, None)):
            return edit._replace(value=place[0])
        if edit.kind is EditKind.CARTRIDGE_POKE and edit.cell >= LAYOUTS[self._moves.new.rom.scheme].ram:
            self._tell("Pokes of cartridge RAM that the new build lacks were dropped.")
            return None
        return edit._replace(cell=self._cell(edit.cell)) if edit.is_of_ram else edit

    def _patch(self, edit: Edit) -> Edit | None:
        """An offset means nothing once code has moved, so a patch stays only amid the same bytes."""
        spans = [slice(max(at - _CONTEXT, 0), at + len(run) + _CONTEXT) for at, run in edit.patch]
        if _same_in(spans, self._old, self._new):
            self.notices += [f"'{edit}' is kept."] * (self._old != self._new)
            return edit
        if all(self._new.startswith(run, at) for at, run in edit.patch):
            self.notices.append(f"'{edit}' is part of the build now.")
        else:
            self.notices.append(f"'{edit}' was dropped, since the build has changed there.")
            self.dropped.append(edit)
        return None

    def _rom_notes(self, notes: RomNotes) -> RomNotes:
        labels, comments, marks = dict[int, RomLabel](), dict[int, str](), list[RangeMark]()
        for offset, label in notes.labels.items():
            there, address = self._in_rom(offset, f"The label {label.name}")
            if there in labels or there >= len(self._new):
                self.notices.append(f"The label {label.name} was dropped, since it has no place of its own.")
            else:
                labels[there] = label if there == offset else label._replace(address=address)
        for offset, text in sorted(notes.comments.items()):
            there = min(self._in_rom(offset, f"The comment {text!r}")[0], len(self._new) - 1)
            comments[there] = f"{comments[there]}; {text}" if there in comments else text
        for mark in sorted(map(self._mark, notes.marks)):
            if mark.stop > len(self._new) or (marks and mark.start < marks[-1].stop):
                self.notices.append(
                    f"A range marked as {mark.kind.name.lower()} was dropped, as it has no room."
                )
            else:
                marks.append(mark)
        return RomNotes(labels, comments, tuple(marks))

    def _mark(self, mark: RangeMark) -> RangeMark:
        what, size = f"A range marked as {mark.kind.name.lower()}", bank_size(self._moves.new.rom)
        start, last = self._in_rom(mark.start, what)[0], self._in_rom(mark.stop - 1, what)[0]
        stop = last + 1 if last >= start else start + mark.stop - mark.start
        return mark._replace(start=start, stop=min(stop, start - start % size + size))

    def _in_rom(self, offset: int, what: str) -> tuple[int, int]:
        """The new offset and address of a byte."""
        program, size = self._program, bank_size(self._moves.new.rom)
        address, is_code = program.address_of(offset), program.kinds[offset] == ByteKind.CODE
        if place := self._moves.place(address, offset // program.layout.size, bool(is_code)):
            return (place[1] or 0) * size + place[0] % size, place[0]
        self._tell(f"{what} stays at ${address:04X}, since the symbol before it has gone.")
        return offset, address

    def _tell(self, notice: str) -> None:
        self.notices += [notice] * (notice not in self.notices)

    def _cell(self, cell: int) -> int:
        if (moved := self._moves.cell(cell)) is not None:
            return moved
        self._tell(
            f"{self._moves.name_of(cell)} has gone, so what was set on it stays at {format_cell(cell)}."
        )
        return cell

    def _by_cell(self, texts: dict[int, str], kind: str) -> dict[int, str]:
        """A cell that its symbol has taken elsewhere has the first claim on its new place."""
        carried: dict[int, str] = {}
        for cell in sorted(texts, key=lambda cell: self._cell(cell) == cell):
            if (there := self._cell(cell)) in carried:
                self.notices.append(
                    f"The {kind} {texts[cell]!r} was dropped, since its cell is another's now."
                )
            carried.setdefault(there, texts[cell])
        return carried


def _same_in(spans: Iterable[slice], old: bytes, new: bytes) -> bool:
    return all(old[span] == new[span] for span in spans)
