"""Carrying a user's work from one build of a ROM to the next."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import zip_longest

from core.support.errors import WorkbenchError
from core.vcs.console.state import State
from core.vcs.debugger.addresses import format_cell
from core.vcs.debugger.annotation.annotations import CoverageRecord, RomNotes
from core.vcs.debugger.annotation.layout import BankLayout
from core.vcs.debugger.annotation.program import RangeMark
from core.vcs.debugger.breakpoints import Breakpoint, Breakpoints
from core.vcs.debugger.moves import Moves
from core.vcs.debugger.names import RomLabel
from core.vcs.debugger.play import BranchRecord, Play
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.rom.rom import Rom
from core.vcs.timeline.edits import Edit, Position

_CONTEXT = 4
"""Bytes on each side of a patch that show it to be in the same place still."""


class Carrier:
    """Moves whatever has a symbol along with it, and notes in `notices` all that does not go smoothly."""

    def __init__(self, old: Rom, new: Rom, moves: Moves) -> None:
        self._old, self._new, self._moves = old.image, new.image, moves
        self._layouts = BankLayout(old), BankLayout(new)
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
            symbols=self._moves.new.symbols,
            watched=tuple(dict.fromkeys(map(self._cell, play.watched))),
            breakpoints=(),
            cycle_mark=play.cycle_mark if self._old == self._new else None,
            rom_notes=play.rom_notes if self._old == self._new else self._rom_notes(play.rom_notes),
            coverage=play.coverage if self._old == self._new else CoverageRecord(),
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

    def _rom_notes(self, notes: RomNotes) -> RomNotes:
        labels, comments, marks = dict[int, RomLabel](), dict[int, str](), list[RangeMark]()
        for offset, label in notes.labels.items():
            if (there := self._offset(offset)) is None or there in labels:
                self.notices.append(f"The label {label.name!r} was dropped, since its place has gone.")
            else:
                size = self._layouts[1].size
                labels[there] = label._replace(address=label.address & -size | there % size)
        for offset, text in notes.comments.items():
            if (there := self._offset(offset)) is None:
                self.notices.append(f"The comment {text!r} was dropped, since its place has gone.")
            else:
                comments[there] = f"{comments[there]} {text}" if there in comments else text
        for start, stop, kind in notes.marks:
            if (there := self._offset(start)) is not None:
                marks.append(RangeMark(there, there + stop - start, kind))
        marks.sort()
        apart = [
            mark for mark, after in zip_longest(marks, marks[1:]) if not after or mark.stop <= after.start
        ]
        if len(apart) < len(notes.marks):
            self.notices.append("Some marked ranges were dropped, since their places have gone.")
        return RomNotes(labels, comments, tuple(apart))

    def _offset(self, offset: int) -> int | None:
        old, new = self._layouts
        bank, within = divmod(offset, old.size)
        place = self._moves.place(old.usual_origin(self._old, bank) + within, bank)
        return place and new.offset(place[0], place[1] or 0)

    def _branch(self, record: BranchRecord) -> BranchRecord:
        edits = tuple(filter(None, map(self._edit, record.edits)))
        return replace(record, edits=edits, ram=record.ram[:0], shared=0)

    def _carry_edit(self, edit: Edit) -> Edit | None:
        if edit.patch:
            return self._patch(edit)
        if edit.register == "PC" and (place := self._moves.place(edit.value, None)):
            return edit._replace(value=place[0])
        return edit._replace(cell=self._cell(edit.cell)) if edit.cell >= 0 else edit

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

    def _cell(self, cell: int) -> int:
        if (moved := self._moves.cell(cell)) is not None:
            return moved
        notice = f"{self._moves.name_of(cell)} has gone, so what was set on it stays at {format_cell(cell)}."
        self.notices += [notice] * (notice not in self.notices)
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
