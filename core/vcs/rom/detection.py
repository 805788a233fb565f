"""Tell a cartridge's scheme by what its code does.

The code is followed under each scheme that the size allows, and the one whose hot spots it works wins.
Writes to the cartridge show where it has RAM. Bytes that were not reached decide nothing against the usual
scheme of the size: where code may have been missed, they are a reason for doubt. The walk goes through
branches, calls, jump tables and pushed addresses. The evidence is:

- F8, F6 or F4: the code gets to a second bank by the usual hot spots of its size.
- E0, E7, 3F, UA, 0840 and the like: it works that scheme's hot spots.
- FE: it calls between $Dxxx and $Fxxx, with no hot spots.
- A Superchip: it writes the first 128 bytes of a bank, and keeps no code or data there.
- DPC+, CDF or BUS: a driver at its start repeats its name, and F4's hot spots are not worked.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from core.vcs.hardware.cpu import opcodes as op
from core.vcs.rom.schemes import BANK, CANDIDATES, KB, LAYOUTS, Board, board_of
from core.vcs.rom.walk import Touch, Walk, hot_spots_near, walk

_WRITE_PORT, _READ_PORT = range(0x80), range(0x80, 0x100)  # Of the Superchip.
_CV_WRITE_PORT = range(0x400, 0x800)
_LATCH, _RAM_LATCH = 0x3F, 0x3E
_STORE_TO_LATCH = b"\x85\x3f"
_LAST_ROOM_FOR_A_TABLE = 0xFF2
_SUPERCHIP_OR_NOT = ("F8", "F6", "F4")

# An ARM cartridge begins with a driver, which repeats the name of its scheme.
_DRIVERS = (("DPC+", b"DPC+", 2), ("CDF", b"CDF", 3), ("CDF", b"PLUSCDFJ", 1), ("BUS", b"BUS", 2))
_TAG = re.compile(rb"(EF|DF|BF)(?:\1|SC)")

# What may be an instruction with an absolute operand, wherever it lies.
_ACCESS = re.compile(rb"(?=([\x0c\x2c\x8c\x8d\x8e\xac\xad\xae\xcd\x1c\x99\x9d\xb9\xbd\xdd]..))", re.DOTALL)


class Detection(NamedTuple):
    """The likeliest scheme, supported or not, and any others that the cartridge could well have."""

    scheme: str
    rivals: tuple[str, ...] = ()


def detect_scheme(image: bytes) -> Detection:
    """Name the scheme of an image whose size is in `IMAGE_SIZES`."""
    usual, driver = CANDIDATES[len(image)][0], _driver(image)
    if len(image) <= BANK:
        return _unbanked(image)
    if usual not in _SUPERCHIP_OR_NOT:
        return Detection(driver) if driver else _unusual(image)

    board = board_of(usual, len(image))
    code = walk(image, board, lambda code: _changes_bank(board, code) and _rules_out_superchip(image, code))
    if _changes_bank(board, code):
        found = Detection(usual, (driver,) if driver else ())
    elif usual == "F8" and image[:BANK] == image[BANK:]:
        found = Detection(usual)
    else:
        found = Detection(driver) if driver else _against_others(image, code)
    if found.scheme != usual:
        return found

    found = _with_superchip(image, found, code)
    return _unbanked(image[:BANK]) if found.scheme == "F8" and image[:BANK] == image[BANK:] else found


def _unusual(image: bytes) -> Detection:
    """Of the sizes that F8, F6 and F4 do not have."""
    usual, *others = CANDIDATES[len(image)]
    if tag := _TAG.search(image[-8:]):
        name = (tag[0] if tag[0] == b"EFSC" else tag[1]).decode()
        if tag[1].decode() in others:
            return Detection(name)
    if usual not in LAYOUTS or usual == "DPC":
        return Detection(usual)
    code = walk(image, board_of(usual, len(image)))
    found = _against_others(image, code) if others else Detection(_name(usual, code))
    return (
        _with_superchip(image, found, walk(image, board_of("EF", len(image))))
        if found.scheme == "EF"
        else found
    )


def _with_superchip(image: bytes, found: Detection, code: Walk) -> Detection:
    (superchip, sure), plain = _has_superchip(image, code), found.scheme
    scheme, other = (f"{plain}SC", plain) if superchip else (plain, f"{plain}SC")
    return Detection(scheme, found.rivals if sure else (*found.rivals, other))


def _changes_bank(board: Board, code: Walk) -> bool:
    return bool(_switches(board, code)) and len({offset // BANK for offset in code.code}) > 1


def _against_others(image: bytes, usual_code: Walk) -> Detection:
    """Weigh the other schemes of the size against the usual one, given what the code does under that."""
    usual, *others = CANDIDATES[len(image)]
    usual_board = board_of(usual, len(image))
    anywhere = _possible_accesses(image)
    weights: dict[str, tuple[int, int]] = {}
    possible = []
    for scheme in others:
        board = board_of(scheme, len(image))
        if board.hot_spots and not any(hot_spots_near(board, each) for each in anywhere | usual_code.touches):
            continue
        code = walk(image, board)
        code.touches |= usual_code.touches
        name = _name(scheme, code)
        weights[name] = _weight(scheme, board, code), len(code.code)
        may_latch = board.layout.latches and not usual_code.complete and _STORE_TO_LATCH in image
        if may_latch or _may_switch(board, code.touches if usual_code.complete else code.touches | anywhere):
            possible.append(name)

    # Bytes that look like the usual scheme's switching count for little, and only if code was missed.
    may_be_usual = not usual_code.complete and _may_switch(usual_board, anywhere)
    usual_weight = 2 * len(_switches(usual_board, usual_code)) or int(may_be_usual)
    best = max(weights, key=weights.__getitem__)
    if weights[best][0] > usual_weight:
        return Detection(best)
    if shown := [name for name, (weight, _) in weights.items() if weight]:
        return Detection(usual, tuple(shown))
    return Detection(usual, () if usual_weight else tuple(possible))


def _name(scheme: str, code: Walk) -> str:
    return "3E" if scheme == "3F" and _latched(code.touches, _RAM_LATCH) else scheme


def _weight(scheme: str, board: Board, code: Walk) -> int:
    """How many different things the code does that only this scheme explains."""
    if board.layout.by_a13:
        return int(code.far_calls)
    if board.layout.latches:
        # On such a board any write below $40 switches, so its programs use the TIA's mirror above.
        written = {touch.address for touch in code.touches if touch.writes}
        slices = len(_latched(code.touches, _LATCH)) + (_RAM_LATCH in written)
        if not written.isdisjoint(range(_RAM_LATCH)):
            return min(slices, 1)
        return slices and slices + (not written.isdisjoint(range(0x40, 0x80)))
    switches = len(_switches(board, code))
    has_ram = scheme == "E7" and (
        _writes(code.touches, range(0x400)) or _writes(code.touches, range(0x800, 0x900))
    )
    return switches and switches + has_ram


def _switches(board: Board, code: Walk) -> set[int]:
    """The hot spots that instructions name, leaving out those that may only be reading a table."""
    mirrors = {pc >> 12 for pc in code.code.values()}

    def may_read_table(touch: Touch) -> bool:
        among_code = touch.address >> 12 in mirrors and touch.address & 0xFFF <= _LAST_ROOM_FOR_A_TABLE
        return touch.indexed and among_code and not touch.writes and touch.operation != op.NOP

    named = (touch for touch in code.touches if hot_spots_near(board, touch))
    return {touch.address & 0x1FFF for touch in named if not may_read_table(touch)}


def _may_switch(board: Board, touches: set[Touch]) -> bool:
    """A program that switches has to come back, so it needs two hot spots."""
    return len({spot for touch in touches for spot in hot_spots_near(board, touch)}) > 1


def _latched(touches: set[Touch], latch: int) -> set[int | None]:
    return {touch.value for touch in touches if touch.writes and not touch.indexed and touch.address == latch}


def _unbanked(image: bytes) -> Detection:
    """A bank has room for the RAM of a CommaVid or a Superchip only where it keeps no code."""

    def runs_low(code: Walk) -> bool:
        return any(not pc & 0x800 for pc in code.code.values())

    code = walk(image, board_of("4K", BANK), lambda code: runs_low(code) and not _is_blank(image))
    if (
        not runs_low(code)
        and _writes(code.touches, _CV_WRITE_PORT)
        and not _reads(code.touches, _CV_WRITE_PORT)
    ):
        return Detection("CV")
    if _is_blank(image) and _writes(code.touches, _WRITE_PORT) and _reads(code.touches, _READ_PORT):
        return Detection("4KSC")
    return Detection("2K" if image == image[: 2 * KB] * max(len(image) // (2 * KB), 1) else "4K")


def _rules_out_superchip(image: bytes, code: Walk) -> bool:
    return not _is_blank(image) and any(pc & 0xFFF in _WRITE_PORT for pc in code.code.values())


def _has_superchip(image: bytes, code: Walk) -> tuple[bool, bool]:
    """Whether the first 256 bytes of each bank are the ports of a Superchip, and whether that is sure."""
    if _rules_out_superchip(image, code):
        return False, True
    blank = _is_blank(image)
    reads = _reads(code.touches, _READ_PORT) or any(pc & 0xFFF in _READ_PORT for pc in code.code.values())
    may_read = reads or bool(code.by_pointer & op.READS) or not code.complete
    holds_data = _reads(code.touches, _WRITE_PORT)
    if _writes(code.touches, _WRITE_PORT):
        if blank or (may_read and not holds_data):
            return True, blank or reads
        return False, not reads

    unreached = set() if code.complete else _possible_accesses(image)
    read = {touch.address for touch in unreached | code.touches if not touch.writes}
    stores = [touch for touch in unreached if _writes([touch], _WRITE_PORT)]
    paired = any(touch.address + len(_WRITE_PORT) in read for touch in stores)
    by_pointer = bool(code.by_pointer & op.WRITES)
    if not blank:
        return False, holds_data or not (paired or (reads and by_pointer))
    if paired or (by_pointer and may_read):
        return True, paired
    # It is never written. ale-py fits one all the same, and so do we where that cannot show.
    switches_by_writing = _writes(code.touches, range(0xFF4, 0xFFC))  # Which ale-py's F4SC ignores.
    return not (may_read or holds_data or switches_by_writing), not stores


def _is_blank(image: bytes) -> bool:
    """Whether both ports hold the same in each bank, as filler does, and as a dump of the RAM does."""
    return all(image[at : at + 0x80] == image[at + 0x80 : at + 0x100] for at in range(0, len(image), BANK))


def _writes(touches: Iterable[Touch], port: range) -> bool:
    return any(touch.writes and _is_in(touch, port) for touch in touches)


def _reads(touches: Iterable[Touch], port: range) -> bool:
    # BIT is how programs skip an instruction, which then passes for an address.
    return any(not touch.writes and touch.operation != op.BIT and _is_in(touch, port) for touch in touches)


def _is_in(touch: Touch, port: range) -> bool:
    address = touch.address + touch.indexed * (touch.address % 0x80 == 0x7F)  # An index may count from 1.
    return bool(address & 0x1000) and address & 0xFFF in port


def _possible_accesses(image: bytes) -> set[Touch]:
    """Those that the image would make if any byte could start an instruction."""
    operations, modes, accesses = op.OPERATION.tolist(), op.MODE.tolist(), op.ACCESS.tolist()
    return {
        Touch(0, operations[code], low + 256 * high, accesses[code] == op.WRITES, modes[code] != op.ABS, None)
        for code, low, high in _ACCESS.findall(image)
    }


def _driver(image: bytes) -> str | None:
    if len(image) < 29 * KB:
        return None
    named = (name for name, mark, times in _DRIVERS if mark in image[:BANK] and image.count(mark) >= times)
    return next(named, None)
