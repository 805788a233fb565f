"""Who reads, writes, calls or jumps to a place: as seen in play, and as the instructions spell it out."""

import numpy as np

from core.vcs.debugger.addresses import CARTRIDGE, READ_NAMES, WRITE_NAMES, canonical
from core.vcs.debugger.annotation.program import Program
from core.vcs.debugger.annotation.sightings import CALLED, COLOURED, DREW, JUMPED, RAN, READ, WROTE
from core.vcs.hardware.cpu import opcodes as op

KINDS = {READ: "read", WROTE: "write", CALLED: "call", JUMPED: "jump", DREW: "draw", COLOURED: "draw"}

Uses = dict[tuple[int, int, str], bool]
"""Whether each was seen in play, by the instruction's offset, its PC and the kind of use.

Code in RAM has the offset -1, and other code the PC -1.
"""


def uses_of(program: Program, address: int, offset: int | None) -> Uses:
    """Of the ROM byte at an offset, or with None of whatever else is at the address."""
    uses = dict.fromkeys(_spelled(program, address, offset), False)
    seen = program.sightings[program.sightings["deed"] != RAN]
    if offset is None:
        seen = seen[_reaches(seen["address"], seen["deed"] == WROTE, address) & (seen["deed"] < DREW)]
    else:
        written = (seen["deed"] == WROTE) & (seen["address"] == address & 0x1FFF)
        seen = seen[(seen["source"] == offset) | written]
    for code, pc, _, deed, *_ in seen.tolist():
        uses[code, pc if code < 0 else -1, KINDS[deed]] = True
    return uses


def _spelled(program: Program, address: int, offset: int | None) -> list[tuple[int, int, str]]:
    starts = np.flatnonzero(program.starts)
    opcodes, operands = program.instructions(starts) & 0xFF, program.instructions(starts) >> 8
    modes, accesses = op.MODE[opcodes], op.ACCESS[opcodes]
    branches, pointers = modes == op.REL, np.isin(modes, (op.IZX, op.IZY, op.IND))
    # `STA $00,X` is how RAM is cleared, so an indexed address of zero says nothing about VSYNC.
    named = (op.LENGTH[opcodes] > 1) & (modes != op.IMM) & ~branches & ((operands > 0) | (modes == op.ZP))
    if offset is None:
        read, written = (named & _reaches(operands, write, address) for write in (False, True))
        read |= pointers & _reaches(operands + 1, False, address)
    else:
        near = np.where(branches, abs(starts - offset) < 0x100, named & ((operands - offset) % 0x400 == 0))
        read = np.isin(starts, [at for at in starts[near].tolist() if program.target(at) == offset])
        written = named & (operands & 0x1FFF == address & 0x1FFF)
    calls = op.OPERATION[opcodes] == op.JSR
    kinds = {
        "read": read & (pointers | (accesses & op.READS > 0)),
        "write": written & ~pointers & (accesses & op.WRITES > 0),
        "call": read & calls,
        "jump": read & (accesses == 0) & ~calls & ~pointers,
    }
    return [(at, -1, kind) for kind, which in kinds.items() for at in starts[which].tolist()]


def _reaches(addresses: np.ndarray, writes: np.ndarray | bool, place: int) -> np.ndarray:
    """A register that is only written is not what a read of its address gets, nor the other way round."""
    one_way = not place & CARTRIDGE and (place in READ_NAMES) != (place in WRITE_NAMES)
    right_way = (writes == (place in WRITE_NAMES)) if one_way else True
    return np.asarray((canonical(addresses, writes) == canonical(place, writes)) & right_way)
