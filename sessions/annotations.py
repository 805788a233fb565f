"""The user's annotations of the ROM, and its coverage, in a session file."""

from typing import Any

import h5py
import numpy as np

from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.vcs.debugger.annotation.annotations import CoverageRecord, RomNotes
from core.vcs.debugger.annotation.coverage import MOST_SIGHTINGS
from core.vcs.debugger.annotation.program import ByteKind, RangeMark
from core.vcs.debugger.annotation.sightings import DEEDS, SIGHTING
from core.vcs.debugger.names import RomLabel
from core.vcs.debugger.stepping import MOST_FRAMES
from core.vcs.hardware.machine import MAX_ROM
from sessions.fields import read_as, read_field, write_array, write_field

_KINDS = {kind.name.lower(): kind for kind in ByteKind if kind}
_BOUNDS = {
    "code": (-1, MAX_ROM - 1),
    "pc": (0, 0xFFFF),
    "instruction": (0, 0xFFFFFF),
    "deed": (0, DEEDS[-1]),
    "address": (0, 0x1FFF),
    "source": (-1, MAX_ROM - 1),
}


def write_annotations(group: h5py.Group, notes: RomNotes, coverage: CoverageRecord) -> None:
    """What is empty is left out."""
    fields = {
        "labels": [(offset, *label) for offset, label in notes.labels.items()],
        "comments": list(notes.comments.items()),
        "marks": [(start, stop, kind.name.lower()) for start, stop, kind in notes.marks],
    }
    for name, value in fields.items():
        if value:
            write_field(group, name, value)
    if len(coverage.sightings):
        write_array(group, "sightings", coverage.sightings)
        write_array(group, "traced_frames", np.array(coverage.traced_frames, np.int64))


def read_notes(group: h5py.Group) -> RomNotes:
    labels = {
        _offset(offset): RomLabel(name, whole_number(address, "A label's address", 0x1000, 0xFFFF))
        for offset, name, address in read_as(tuple[tuple[int, str, int], ...], group, "labels", ())
    }
    names = [label.name for label in labels.values()]
    if len(set(names)) < len(names) or not all(names):
        raise WorkbenchError("A label is empty, or is given twice.")
    comments = read_as(tuple[tuple[int, str], ...], group, "comments", ())
    marks = list[RangeMark]()
    for start, stop, kind in read_as(tuple[tuple[int, int, str], ...], group, "marks", ()):
        if kind not in _KINDS:
            raise WorkbenchError(f"A range of the ROM is marked with the unknown kind {kind!r}.")
        whole_number(start, "The start of a marked range", marks[-1].stop if marks else 0, MAX_ROM - 1)
        whole_number(stop, "The end of a marked range", start + 1, MAX_ROM)
        marks.append(RangeMark(start, stop, _KINDS[kind]))
    return RomNotes(labels, {_offset(offset): text for offset, text in comments}, tuple(marks))


def read_coverage(group: h5py.Group) -> CoverageRecord:
    if (stored := read_field(group, "sightings", default=None)) is None:
        return CoverageRecord()
    sightings = np.asarray(stored)
    if sightings.dtype != SIGHTING or sightings.ndim != 1 or len(sightings) > MOST_SIGHTINGS:
        raise WorkbenchError("The coverage is not a table of sightings.")
    for name, (low, high) in _BOUNDS.items():
        for extreme in (sightings[name].min(initial=0), sightings[name].max(initial=0)):
            whole_number(extreme, f"A sighting's {name}", low, high)
    frames = np.ravel(read_field(group, "traced_frames", default=()))
    return CoverageRecord(sightings, tuple(whole_number(n, "A traced frame", 0, MOST_FRAMES) for n in frames))


def _offset(offset: Any) -> int:
    return whole_number(offset, "A ROM offset", 0, MAX_ROM - 1)
