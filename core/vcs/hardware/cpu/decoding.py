"""Decodes a cartridge once: which handler of the hot loop runs the instruction at each byte of its ROM.

A handler is `cpu.execute` compiled for one opcode, or for one store to a hot TIA register. What has none
is left to `step_instruction`, which can run anything. A handler that was taken away, by a patch or by
`watch`, is decoded again when its instruction runs that way.
"""

import numpy as np
from numba import int64
from numpy.typing import NDArray

from core.support.jit import Record, inline
from core.vcs.hardware import registers as reg
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.cpu.idle_loop import LOOP_BYTES
from core.vcs.hardware.machine import MAX_ROM

LEAVE = 0
"""In place of a handler: the hot loop ends here."""
ANY = -1
PLAIN_BYTES = 4  # With so many, the next instruction also starts in this segment.

# What is hot and what is rare was counted in 54 games. Each handler adds to the wait for the compiler.
_ON_ZERO_PAGE = {int(op.OPERATION[code]): code for code in range(256) if op.MODE[code] == op.ZP}
_HOT = (reg.WSYNC, reg.GRP0, reg.GRP1, reg.ENABL, reg.COLUP0, reg.COLUP1, reg.COLUPF)
_HOT_FOR_STA = (
    reg.HMOVE,
    reg.HMCLR,
    reg.HMP0,
    reg.HMP1,
    reg.PF0,
    reg.PF1,
    reg.PF2,
    reg.COLUBK,
    reg.ENAM0,
    reg.ENAM1,
)
_RARE = (
    op.UNDOCUMENTED
    | ((op.MODE == op.IZX) & (op.OPERATION != op.LDA))
    | ((op.MODE == op.ABS) & (op.OPERATION >= op.ORA) & (op.OPERATION <= op.CPY))
    | ((op.MODE == op.ZPX) & (op.OPERATION >= op.ASL) & (op.OPERATION <= op.ROR))
    | ((op.MODE >= op.ABS) & (op.ACCESS == op.READS | op.WRITES))
)
_HANDLERS: list[tuple[int, int]] = [
    (ANY, ANY),
    *((opcode, ANY) for opcode in np.flatnonzero(~_RARE).tolist()),
    *((_ON_ZERO_PAGE[store], register) for store in (op.STA, op.STX, op.STY) for register in _HOT),
    *((_ON_ZERO_PAGE[op.STA], register) for register in _HOT_FOR_STA),
]
OPCODE, REGISTER = np.array(_HANDLERS, np.int64).T.copy()
"""By handler."""


def _by_first_two_bytes() -> NDArray[np.uint8]:
    """For boards without a latch and with one. A handler expects no write to zero page to switch banks."""
    table = np.full((2, 256, 256), LEAVE, np.uint8)
    for handler, (opcode, register) in enumerate(_HANDLERS[1:], 1):
        table[:, opcode, slice(None) if register == ANY else register] = handler
    writes = (op.ACCESS & op.WRITES) != 0
    table[1, writes & (op.MODE == op.ZP), :0x40] = LEAVE
    table[1, writes & np.isin(op.MODE, (op.ZPX, op.ZPY))] = LEAVE
    return table


_HANDLER_OF = _by_first_two_bytes()


def decode(rom: NDArray[np.uint8], plain_code: NDArray[np.uint8], latch: bool) -> NDArray[np.uint8]:
    """A machine's `handlers`, for all but the last byte of `rom`."""
    handlers = _HANDLER_OF[int(latch), rom[:-1], rom[1:]]
    return np.where(np.resize(plain_code, len(handlers)) >= PLAIN_BYTES, handlers, LEAVE).astype(np.uint8)


@inline
def decode_again(m: Record, offset: int) -> None:
    """`decode`, for one offset in the ROM."""
    code = offset & (MAX_ROM - 1)
    if m.plain_code[code & 0xFFF] >= PLAIN_BYTES:
        m.handlers[code] = _HANDLER_OF[int64(m.board.latch), m.rom[code], m.rom[code + 1]]


@inline
def watch(m: Record, offset: int) -> None:
    """Make `rom_read` tell whether this byte of the ROM is read from now on, at no cost to the hot loop.

    Handlers read their code without the bus, and an idle loop's reads the whole loop. So all that could reach
    the byte are taken away, and each of those instructions first runs over the bus.
    """
    m.rom_read[offset & (MAX_ROM - 1)] = 0
    for back in range(LOOP_BYTES):
        m.handlers[(offset - back) & (MAX_ROM - 1)] = LEAVE
