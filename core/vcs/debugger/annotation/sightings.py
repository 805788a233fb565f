"""Boils traced instructions down to sightings: each different thing that an instruction was seen to do.

To tell graphics from other data, every register and cell remembers the ROM bytes that its value came from
(dynamic taint tracking). Copies, shifts and masks keep them; arithmetic and immediates do not.
"""

import numpy as np
from numba import int64, uint64

from core.support.jit import Record, entry, inline
from core.vcs.hardware import registers as reg
from core.vcs.hardware.cpu import opcodes as op

RAN, READ, WROTE, CALLED, JUMPED, DREW, COLOURED = DEEDS = range(7)

SIGHTING = np.dtype(
    [
        ("code", "i4"),  # The instruction's offset in the ROM image, or -1.
        ("pc", "i4"),
        ("instruction", "i4"),  # Its bytes, little-endian, so that a patch shows. In RAM, only the opcode.
        ("deed", "i4"),
        ("address", "i4"),  # The 13 bits of what it reached.
        ("source", "i4"),  # The offset of the ROM byte that it read, led to or put on the screen, or -1.
    ]
)

_MOST_PER_ROW = 8
_RECENT = 1 << 16
_MIX = np.uint64(0x2545F4914F6CDD1D)
_A, _X, _Y, _NOTHING = range(0x2000, 0x2004)
"""Places for origins, after those of the addresses."""
_PUSHED = -2
"""In place of an origin: PHA put the byte there, and no ROM byte is known behind it."""


class Witness:
    """Watches one run, frame after frame.

    Args:
        read_at: For each of the cartridge's 4,096 addresses, where what is written there can be read.
    """

    def __init__(self, read_at: np.ndarray) -> None:
        self._read_at = read_at
        self._origins = np.full((_NOTHING + 1, 2), -1, np.int32)
        self._recent = np.zeros(_RECENT, np.int64)

    def forget_values(self) -> None:
        """Call it before rows that do not follow the last."""
        self._origins[:] = -1

    def sightings(self, rows: np.ndarray) -> np.ndarray:
        """`SIGHTING`s of these `INSTRUCTION` rows. Most of those that were given before are left out."""
        found = np.empty(_MOST_PER_ROW * len(rows), SIGHTING)
        return found[: _watch(rows, self._origins, self._read_at, self._recent, found)]


@entry
def _watch(
    rows: np.ndarray, origins: np.ndarray, read_at: np.ndarray, recent: np.ndarray, found: np.ndarray
) -> int:
    count = 0
    for index in range(len(rows)):
        row = rows[index]
        opcode, address = int64(row.opcode) & 0xFF, int64(row.address) & 0x1FFF
        operation, mode, access = op.OPERATION[opcode], op.MODE[opcode], op.ACCESS[opcode]
        count = _note(row, RAN, 0, -1, recent, found, count)
        if mode in (op.IZX, op.IZY, op.IND):
            pointer = int64(row.argument) + (row.x if mode == op.IZX else 0)
            page = pointer & 0x1F00 if mode == op.IND else 0
            for byte in range(2):
                count = _note(row, READ, page | ((pointer + byte) & 0xFF), -1, recent, found, count)

        if access & op.READS:
            count = _note(row, READ, address, int64(row.source), recent, found, count)
        held = _follow_value(row, origins, read_at)
        if access & op.WRITES:
            count = _note(row, WROTE, address, -1, recent, found, count)
            deed = _shown_as(address)
            for each in range(2):
                if deed != RAN and origins[held, each] >= 0:
                    count = _note(row, deed, address, int64(origins[held, each]), recent, found, count)

        leads = operation in (op.JMP, op.BRK)
        if operation == op.JSR:
            for byte in range(2):
                stack = 0x100 | ((row.sp - byte) & 0xFF)
                count = _note(row, WROTE, stack, -1, recent, found, count)
                _set(origins, _place(stack), -1, -1)
        elif operation == op.RTS:  # It is a jump if the program pushed the address itself.
            leads = origins[_place(0x100 | ((row.sp + 1) & 0xFF)), 0] != -1
        if index + 1 < len(rows):
            after = rows[index + 1]
            if leads or operation == op.JSR or (mode == op.REL and after.pc != row.pc + 2):
                deed = CALLED if operation == op.JSR else JUMPED
                count = _note(row, deed, int64(after.pc) & 0x1FFF, int64(after.code), recent, found, count)
    return count


@inline
def _note(
    row: Record, deed: int, address: int, source: int, recent: np.ndarray, found: np.ndarray, count: int
) -> int:
    instruction = int64(row.opcode) | (int64(row.argument) << 8 if row.code >= 0 else 0)
    mixed = uint64(((int64(row.code) << 16) | row.pc) << 24 | instruction) * _MIX
    key = int64(((mixed ^ (mixed >> uint64(29))) + uint64((source << 16) | (address << 3) | deed)) * _MIX)
    slot = (key >> 40) & (_RECENT - 1)
    if recent[slot] == key:
        return count
    recent[slot], new = key, found[count]
    new.code, new.pc, new.instruction = row.code, row.pc, instruction
    new.deed, new.address, new.source = deed, address, source
    return count + 1


@inline
def _follow_value(row: Record, origins: np.ndarray, read_at: np.ndarray) -> int:
    """Move the origins as the instruction moves values. Returns the place of those that it stores."""
    opcode, address = int64(row.opcode) & 0xFF, int64(row.address) & 0x1FFF
    operation, access = op.OPERATION[opcode], op.ACCESS[opcode]
    first, second = int64(row.source), -1
    if access & op.READS and first < 0:
        place = _place(address)
        first, second = origins[place, 0], origins[place, 1]

    if op.LDA <= operation <= op.LDY:
        _set(origins, _A + operation - op.LDA, first, second)
    elif operation in (op.PLA, op.LAX):
        _set(origins, _A, first, second)
        if operation == op.LAX:
            _set(origins, _X, first, second)
    elif op.ORA <= operation <= op.EOR:
        if first >= 0:
            _set(origins, _A, first, origins[_A, 0])
    elif op.TAX <= operation <= op.TAY:
        _set(origins, _X + operation - op.TAX, origins[_A, 0], origins[_A, 1])
    elif op.TXA <= operation <= op.TYA:
        held = _X + operation - op.TXA
        _set(origins, _A, origins[held, 0], origins[held, 1])
    elif op.INX <= operation <= op.DEY:
        _set(origins, _X + (operation - op.INX) % 2, -1, -1)
    elif op.ADC <= operation <= op.SBC:
        _set(origins, _A, -1, -1)
    elif operation in (op.TSX, op.SBX):
        _set(origins, _X, -1, -1)
    elif access & op.WRITES and not op.ASL <= operation <= op.ROR:
        held = _A + operation - op.STA if op.STA <= operation <= op.STY else _NOTHING
        held = _A if operation in (op.PHA, op.SAX) else held
        first = _PUSHED if operation == op.PHA and origins[held, 0] < 0 else origins[held, 0]
        place = _place(0x1000 | read_at[address & 0xFFF] if address & 0x1000 else address)
        _set(origins, place, first, origins[held, 1])
        return held
    return _NOTHING


@inline
def _place(address: int) -> int:
    if address & 0x1000:
        return address & 0x1FFF
    return address & 0xFF if (address & 0x280) == 0x80 else _NOTHING


@inline
def _set(origins: np.ndarray, place: int, first: int, second: int) -> None:
    if place != _NOTHING:
        origins[place, 0], origins[place, 1] = first, second


@inline
def _shown_as(address: int) -> int:
    """`DREW` or `COLOURED` for a write that reaches the picture so, and `RAN` for any other."""
    register = -1 if address & 0x1080 else address & 0x3F
    if reg.PF0 <= register <= reg.PF2 or reg.GRP0 <= register <= reg.GRP1:
        return DREW
    return COLOURED if reg.COLUP0 <= register <= reg.COLUBK else RAN
