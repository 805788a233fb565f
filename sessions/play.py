"""What the user did in the debugger, in a session file."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import h5py
import numpy as np

from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.vcs.console.actions import Action
from core.vcs.console.controls import are_words, input_array
from core.vcs.debugger.breakpoints.record import KINDS, PLACELESS, Breakpoint, parse_breakpoint
from core.vcs.debugger.names import Names
from core.vcs.debugger.play import Bookmark, BranchRecord, Play
from core.vcs.debugger.search import Look
from core.vcs.debugger.stepping import MOST_FRAMES, MOST_SEED
from core.vcs.debugger.symbols.source import CONTEXT_LINES
from core.vcs.debugger.symbols.symbols import Symbols
from core.vcs.debugger.timing import register_addresses
from core.vcs.events.report import EventReport
from core.vcs.hardware.frame import INSTRUCTIONS_PER_STEP
from core.vcs.hardware.machine import MAX_ROM, RAM_SIZE
from core.vcs.rom.patches import Patch
from core.vcs.rom.rom import Rom
from core.vcs.rom.schemes import KB
from core.vcs.study.causes import byte, cell_index
from core.vcs.timeline.edits import (
    START,
    Edit,
    EditKind,
    Position,
    cartridge_cell,
    register_name,
    register_value,
)
from sessions.agent_play import with_agent, write_agent
from sessions.annotations import read_coverage, read_notes, write_annotations
from sessions.fields import (
    build,
    checked,
    member,
    numbered,
    read_as,
    read_field,
    version_of,
    write_array,
    write_field,
)
from sessions.formats import stored_fields, stored_names
from sessions.hdf5 import blaming
from sessions.patches import read_patch, stored_patch
from sessions.states import read_state, write_state

_MOST_EDITS, _MOST_SHARED_FRAMES = 1_000_000, 250_000_000
_BOOKMARK = ("frame", "instruction", "name")
_EDIT = np.dtype(
    [
        ("frame", "i4"),
        ("instruction", "i4"),
        ("kind", "S8"),
        ("cell", "i2"),
        ("value", "i4"),
        ("register", "S8"),
    ]
)


def write_play(group: h5py.Group, play: Play, rom: Rom) -> None:
    write_state(group.create_group("start"), play.start, rom)
    with blaming(group):
        _check_shared(branch.shared for branch in play.branches)
    branches = group.create_group("branches")
    for index, branch in enumerate(play.branches):
        _write_branch(branches.create_group(str(index)), branch)
    fields = {
        "branch": play.branch,
        "position": np.array(play.position),
        "autoplay": play.autoplay,
        "bookmarks": [dict(zip(_BOOKMARK, (*at, name), strict=True)) for at, name in play.bookmarks],
        "names": {str(cell): name for cell, name in play.names.items()},
        "notes": {str(cell): note for cell, note in play.notes.items()},
        "symbols": dict(play.symbols),
        "watched": play.watched,
        "breakpoints": list(map(stored_fields, play.breakpoints)),
        "search": list(map(stored_fields, play.search)),
    }
    if isinstance(symbols := play.symbols, Symbols):
        fields["constants"], fields["symbol_banks"] = symbols.constants, symbols.banks
        optional = {"symbol_sizes": symbols.sizes, "unplaced_symbols": list(symbols.unplaced)}
        fields |= {name: value for name, value in optional.items() if value}
        fields["symbols_came_with_rom"] = symbols.came_with_rom
    if play.event_reports:
        fields["event_reports"] = play.event_reports
    if play.power_on:
        fields["power_on"] = True
    chosen = {"listing": play.listing, "cycle_mark": play.cycle_mark, "drawn_registers": play.drawn_registers}
    fields |= {
        name: list(value) if isinstance(value, tuple) else value for name, value in chosen.items() if value
    }
    for name, value in fields.items():
        write_field(group, name, value)
    write_annotations(group, play.rom_notes, play.coverage)
    write_agent(group, play)


def _write_branch(group: h5py.Group, branch: BranchRecord) -> None:
    write_field(group, "name", branch.name)
    write_field(group, "parent", -1 if branch.parent is None else branch.parent)
    edits = [(*edit.position, edit.kind.value, edit.cell, edit.value, edit.register) for edit in branch.edits]
    write_array(group, "edits", np.array(edits, _EDIT))
    if patches := [stored_patch(edit.patch) for edit in branch.edits if edit.kind is EditKind.PATCH]:
        write_field(group, "patches", patches)
    write_field(group, "shared", branch.shared)
    write_array(group, "actions", input_array(branch.actions[branch.shared :]))
    for name in ("fork", "reached", "ram"):
        write_array(group, name, np.asarray(getattr(branch, name)))


def read_play(group: h5py.Group, rom: Rom) -> Play:
    """Raises `ValueError`, `LookupError` or `TypeError` for anything that no debugger could have given."""

    def listed(name: str) -> Any:
        return read_field(group, name, default=())

    def table(name: str, hint: Any) -> Any:
        return read_as(hint, group, name, {}).items()

    def built(kind: str, fields: dict[str, Any]) -> Any:
        return build(kind, {name: fields[name] for name in stored_names(kind, version_of(group))}, group)

    with blaming(group):
        stored, branches = numbered(member(group, "branches")), list[BranchRecord]()
        _check_shared(read_as(int, each, "shared", 0) for each in stored)
        for each in stored:
            branches.append(_read_branch(each, branches, rom))
        if not branches:
            raise WorkbenchError("There is no branch.")
        branch = whole_number(read_field(group, "branch", 0), "The present branch", 0, len(branches) - 1)
        seed = read_field(group, "autoplay", default=None)
        mark, drawn = (
            read_field(group, "cycle_mark", None),
            read_as(tuple[str, ...], group, "drawn_registers", ()),
        )
        register_addresses(drawn)
        play = Play(
            read_state(member(group, "start"), rom),
            tuple(branches),
            branch,
            _position(read_field(group, "position", default=START), len(branches[branch].actions)),
            None if seed is None else whole_number(seed, "The seed", 0, MOST_SEED),
            tuple(map(_bookmark, listed("bookmarks"))),
            {cell_index(cell): name for cell, name in table("names", dict[int, str])},
            {cell_index(cell): note for cell, note in table("notes", dict[int, str])},
            _read_symbols(group),
            tuple(map(cell_index, listed("watched"))),
            tuple(_breakpoint(built("Breakpoint", each)) for each in listed("breakpoints")),
            tuple(_look(built("Look", each)) for each in listed("search")),
            rom_notes=read_notes(group),
            coverage=read_coverage(group),
            power_on=read_as(bool, group, "power_on", False),
            listing=read_as(str, group, "listing", ""),
            cycle_mark=None if mark is None else _position(mark, MOST_FRAMES),
            drawn_registers=drawn,
            event_reports=read_as(tuple[EventReport, ...], group, "event_reports", ()),
        )
        return with_agent(play, group)


def _read_symbols(group: h5py.Group) -> Mapping[str, int]:
    """Format 1 has only the addresses."""

    def table(field: str, check: Callable[[int], int]) -> dict[str, int]:
        stored = read_as(dict[str, int], group, field, {})
        return {name: check(number) for name, number in stored.items() if name.isprintable()}

    addresses = table("symbols", _address)
    if read_field(group, "constants", default=None) is None:
        return addresses
    banks = {name: bank for name, bank in table("symbol_banks", _bank).items() if name in addresses}
    came_with_rom = read_as(bool, group, "symbols_came_with_rom", False)
    sizes, unplaced = table("symbol_sizes", _address), read_as(tuple[str, ...], group, "unplaced_symbols", ())
    return Symbols(addresses, table("constants", _address), banks, came_with_rom, sizes, unplaced)


def _check_shared(frames: Iterable[int]) -> None:
    """They take no room in a file, but do in memory."""
    whole_number(sum(map(abs, frames)), "The number of frames that branches share", 0, _MOST_SHARED_FRAMES)


def _read_branch(group: h5py.Group, earlier: list[BranchRecord], rom: Rom) -> BranchRecord:
    """In format 1 each branch is complete from frame 0, and so shares nothing."""
    index = len(earlier)
    parent = whole_number(read_field(group, "parent"), "A branch's parent", 0 if index else -1, index - 1)
    inherited = earlier[parent].actions if index else np.zeros(0, np.uint8)
    shared = whole_number(read_field(group, "shared", 0), "The number of shared frames", 0, len(inherited))
    actions, edits = np.asarray(read_field(group, "actions")), read_field(group, "edits", default=())
    ram = np.asarray(read_field(group, "ram", default=np.zeros((0, RAM_SIZE), np.uint8)))
    whole_number(len(edits), "The number of edits", 0, _MOST_EDITS)
    if actions.dtype not in (np.uint8, np.int64) or actions.ndim != 1 or not are_words(actions):
        raise WorkbenchError(
            f"The actions of branch {index} are not a list of bytes below {len(Action)}, or of controls."
        )
    frames = whole_number(shared + len(actions), "The number of frames", 0, MOST_FRAMES)
    if ram.dtype != np.uint8 or ram.shape[1:] != (RAM_SIZE,) or len(ram) > len(actions) + 1:
        raise WorkbenchError(f"The RAM of branch {index} is not {RAM_SIZE} bytes for each of its frames.")
    patches = (read_patch(each, rom) for each in read_field(group, "patches", default=()))
    return BranchRecord(
        read_as(str, group, "name"),
        parent if index else None,
        _position(read_field(group, "fork"), frames),
        _position(read_field(group, "reached"), frames),
        np.concatenate([inherited[:shared], actions]),
        tuple(_edit(row, frames, patches, rom) for row in edits),
        ram,
        shared,
    )


def _edit(row: np.void, frames: int, patches: Iterator[Patch], rom: Rom) -> Edit:
    position, kind = _position((row["frame"], row["instruction"]), frames), EditKind(row["kind"].decode())
    if kind is EditKind.REGISTER:
        name = register_name(row["register"].decode())
        return Edit(position, kind, value=register_value(name, row["value"]), register=name)
    if kind is EditKind.PATCH:
        if not (patch := next(patches, ())):
            raise WorkbenchError("A patch has no bytes.")
        return Edit(position, kind, patch=patch)
    if kind in (EditKind.RESET, EditKind.POWER) and position.instruction:
        raise WorkbenchError("A reset lies in the middle of a frame.")
    edit = Edit(position, kind, value=byte(row["value"]))
    if kind is EditKind.CARTRIDGE_POKE:
        return edit._replace(cell=cartridge_cell(rom, row["cell"]))
    return edit if edit.is_input else edit._replace(cell=cell_index(row["cell"]))


def _bookmark(fields: dict[str, Any]) -> Bookmark:
    *position, name = (fields[key] for key in _BOOKMARK)
    return Bookmark(_position(position, MOST_FRAMES), checked(str, name, "the name of a bookmark"))


def _breakpoint(point: Breakpoint) -> Breakpoint:
    if point.kind not in KINDS:
        raise WorkbenchError(f"A breakpoint is of the unknown kind {point.kind!r}.")
    if (point.condition and not point.resolved) or (point.log and not point.resolved_log):
        raise WorkbenchError("A breakpoint has an expression without its resolved form.")
    parse_breakpoint(point, Names())
    if point.file and (point.kind != "execute" or point.line < 1 or len(point.context) != CONTEXT_LINES):
        raise WorkbenchError(f"A breakpoint is on no line of {point.file!r}.")
    if point.since is not None:
        _position(point.since, MOST_FRAMES)
    if point.bank is not None:
        _bank(point.bank)
    return replace(point, address=None if point.kind in PLACELESS else _address(point.address))


def _look(look: Look) -> Look:
    if len(look.ram) != RAM_SIZE:
        raise WorkbenchError(f"A search has not looked at {RAM_SIZE} bytes.")
    return Look(look.test, tuple(map(cell_index, look.candidates)), tuple(map(byte, look.ram)))


def _position(pair: Any, frames: int) -> Position:
    frame, instruction = pair
    frame = whole_number(frame, "A frame", 0, frames)
    return Position(
        frame, whole_number(instruction, "An instruction", 0, INSTRUCTIONS_PER_STEP * (frame < frames))
    )


def _bank(bank: int) -> int:
    return whole_number(bank, "A bank", 0, MAX_ROM // KB - 1)


def _address(address: Any) -> int:
    return whole_number(address, "An address", 0, 0xFFFF)
