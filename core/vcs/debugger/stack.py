"""What is on the stack, and which of it are calls.

The stack shares RAM with the variables, and games move its pointer to clear memory, to keep a number, or to
write the TIA with PHP. So a byte is told by the instruction that last wrote it, not by where it lies.
"""

from typing import NamedTuple

import numpy as np

from core.vcs.debugger.addresses import CARTRIDGE, RAM_START, bank_size
from core.vcs.debugger.frame_trace import BRK, JSR, FrameTrace, Tracer
from core.vcs.debugger.names import Names
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.timeline.edits import Position, read_register

FRAMES_SEARCHED = 8
_TOP = 0xFF
_RETURNS = np.isin(op.OPERATION, (op.RTS, op.RTI))
_PULLS = _RETURNS | (op.MODE == op.PULL)
_PULLED = np.select([op.OPERATION == op.RTI, op.OPERATION == op.RTS, _PULLS], [3, 2, 1])


class StackEntry(NamedTuple):
    """A call's return address, or one other byte.

    Attributes:
        address: Of its lowest byte, from $80 to $FF.
        data: Its bytes.
        kind: "call", "pushed", or "data" for a byte that no push is known to have written.
        text: Such as "JSR Draw" or "PHA", or for data the name of its cell.
        pc: The address of the instruction that wrote it, or None for data.
        bank: That instruction's, if it is known.
        position: Just before that instruction. None if it ran more than 8 frames ago; a call is then told by
            the JSR that its bytes point back at.
        offset: That instruction's in the ROM, or -1.
    """

    address: int
    data: bytes
    kind: str
    text: str
    pc: int | None = None
    bank: int | None = None
    position: Position | None = None
    offset: int = -1

    @property
    def top(self) -> int:
        """The stack pointer before it was pushed."""
        return self.address + len(self.data) - 1


class _Touch(NamedTuple):
    position: Position
    row: np.void
    pulled: bool


def read_stack(tracer: Tracer, names: Names) -> list[StackEntry]:
    """The latest entry first. A call beneath the pointer is listed if the frame goes on to return from it."""
    console, touches = tracer.timeline.console, _last_touches(tracer)
    pointer, ram, entries, address = read_register(console, "SP"), console.ram.tobytes(), [], _TOP
    resumed = _returns_ahead(tracer)
    while address >= RAM_START:
        touch = touches.get(address)
        entry = (
            _seen(address, touch, touches, ram, tracer, names)
            if touch
            else _guessed(address, touches, ram, tracer, names)
        )
        entry = entry or StackEntry(
            address, ram[address - RAM_START :][:1], "data", names.of_cell(address % RAM_SIZE)
        )
        is_call = entry.kind == "call"
        is_above = entry.address > pointer and (pointer >= RAM_START - 1 or (is_call and entry.position))
        if is_above or (is_call and entry.top in resumed):
            entries.append(entry)
        address = entry.address - 1
    return entries[::-1]


def rows_leaving(call: StackEntry, start: Position, trace: FrameTrace) -> np.ndarray:
    """The instructions after which a call is over: it has returned, or its address has been pulled."""
    opcodes, pointers = trace.rows["opcode"], trace.rows["sp"]
    after = pointers + _PULLED[opcodes]
    # A pull elsewhere, with the pointer borrowed for a trick, is none of this call's.
    rows = np.flatnonzero((_RETURNS[opcodes] & (after >= call.top)) | (_PULLS[opcodes] & (after == call.top)))
    return rows[rows >= (start.instruction if trace.frame == start.frame else 0)] + 1


def _seen(
    address: int, touch: _Touch, touches: dict[int, _Touch], ram: bytes, tracer: Tracer, names: Names
) -> StackEntry | None:
    row, opcode = touch.row, int(touch.row["opcode"])
    size = {JSR: 2, BRK: 3}.get(opcode, int(op.MODE[opcode] == op.PUSH))
    cells = range(address - size + 1, address + 1)
    is_whole = all(cell in touches and touches[cell].position == touch.position for cell in cells)
    if touch.pulled or not size or not is_whole:
        return None
    bank = int(row["code"]) // bank_size(tracer.timeline.console.rom) if row["code"] >= 0 else None
    text = _call(int(row["argument"]), bank, names) if opcode == JSR else op.MNEMONICS[opcode]
    data, kind = ram[cells.start - RAM_START :][:size], "call" if size > 1 else "pushed"
    return StackEntry(cells.start, data, kind, text, int(row["pc"]), bank, touch.position, int(row["code"]))


def _guessed(
    address: int, touches: dict[int, _Touch], ram: bytes, tracer: Tracer, names: Names
) -> StackEntry | None:
    if address == RAM_START or address - 1 in touches:
        return None
    data, peek = ram[address - 1 - RAM_START :][:2], tracer.timeline.console.peek
    pc = int.from_bytes(data, "little") - 2
    if pc < 0 or not pc & CARTRIDGE or peek(pc) != JSR:
        return None
    return StackEntry(address - 1, data, "call", _call(peek(pc + 1) | peek(pc + 2) << 8, None, names), pc)


def _call(target: int, bank: int | None, names: Names) -> str:
    return f"JSR {names.of_operand(target, False, bank) or f'${target:04X}'}"


def _last_touches(tracer: Tracer) -> dict[int, _Touch]:
    """For each address in RAM, the latest instruction that wrote it or pulled it."""
    now, touches = tracer.timeline.position, dict[int, _Touch]()
    for frame in range(max(now.frame - FRAMES_SEARCHED, 0), now.frame + bool(now.instruction)):
        trace = tracer.trace(frame)
        done = now.instruction if frame == now.frame else len(trace)
        accesses = _stack_accesses(trace)
        accesses = accesses[accesses["row"] < done][::-1]
        addresses, firsts = np.unique(accesses["address"], return_index=True)
        for address, index in zip(addresses.tolist(), accesses["row"][firsts].tolist(), strict=True):
            row = trace.rows[index]
            touches[address] = _Touch(Position(frame, index), row, bool(_PULLS[row["opcode"]]))
    return touches


def _returns_ahead(tracer: Tracer) -> set[int]:
    """The addresses that the rest of this frame returns through before it writes them."""
    frame, instruction = tracer.timeline.position
    if not instruction:
        return set()
    accesses = _stack_accesses(trace := tracer.trace(frame))
    accesses = accesses[accesses["row"] >= instruction]
    addresses, firsts = np.unique(accesses["address"], return_index=True)
    return set(addresses[_RETURNS[trace.rows["opcode"][accesses["row"][firsts]]]].tolist())


def _stack_accesses(trace: FrameTrace) -> np.ndarray:
    pulls = trace.reads[_PULLS[trace.rows["opcode"][trace.reads["row"]]]]
    accesses = np.concatenate([trace.writes, pulls])
    accesses = accesses[accesses["address"] // RAM_SIZE == 1]
    return accesses[np.argsort(accesses["row"], kind="stable")]
