"""Follow a program from its reset vector without running it, and note which addresses it touches.

This is recursive disassembly with a little constant propagation. Both sides of a branch are followed, once
each. Registers, pointers and the stack keep what constants and tables in ROM put there, which is enough to
get through trampolines, jump tables and addresses pushed for an RTS. A path that ends in bytes that no
program would run has strayed into data, and its last instructions are forgotten.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from core.vcs.hardware.cpu import opcodes as op
from core.vcs.rom.schemes import KB, Board, Segments, Switch

_FIRST_LOOK, _MOST_STEPS = 100, 30_000
_MOST_VISITS = 32  # To the target of a jump: each caller of a trampoline leads somewhere else.
_LONGEST_TABLE = 32
_STRAY_STEPS = 8

_INSTRUCTIONS = np.column_stack((op.OPERATION, op.MODE, op.LENGTH, op.ACCESS)).tolist()
_USEFUL_UNDOCUMENTED = bytes.fromhex(
    "04 0B 0C 14 1C 4B 6B 80 82 87 8F 97 A3 A7 AB AF B3 B7 BF C7 CB D7 E7 F7"
)
_NEVER_WRITTEN = {code for code in range(256) if op.UNDOCUMENTED[code]} - set(_USEFUL_UNDOCUMENTED)

_LOADS = {op.LDA: "A", op.LDX: "X", op.LDY: "Y"}
_STORES = {op.STA: "A", op.STX: "X", op.STY: "Y"}
_TRANSFERS = {op.TAX: ("A", "X"), op.TAY: ("A", "Y"), op.TXA: ("X", "A"), op.TYA: ("Y", "A")}
_CHANGES = {
    **dict.fromkeys((op.ORA, op.AND, op.EOR, op.ADC, op.SBC, op.ANC, op.ASR, op.ARR, op.ISB), "A"),
    **dict.fromkeys((op.ASL, op.LSR, op.ROL, op.ROR), "A"),
    **dict.fromkeys((op.INX, op.DEX, op.TSX, op.SBX), "X"),
    **dict.fromkeys((op.INY, op.DEY), "Y"),
    **dict.fromkeys((op.LAX, op.LXA), "AX"),
}
_INDEXES = {op.ABX: "X", op.ABY: "Y", op.IZY: "Y"}
_OPPOSITE = {op.BPL: op.BMI, op.BVC: op.BVS, op.BCC: op.BCS, op.BNE: op.BEQ}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}
_SURE_AFTER = {op.CLC: (op.BCC,), op.SEC: (op.BCS,), op.CLV: (op.BVC,)}


class Touch(NamedTuple):
    """An access by the instruction at `pc`. If it is indexed, `address` is its base."""

    pc: int
    operation: int
    address: int
    writes: bool
    indexed: bool
    value: int | None


@dataclass
class Walk:
    """What the code that was reached does.

    Attributes:
        code: The address of each instruction, by its offset in the image.
        touches: Its accesses, but for those to console RAM.
        far_calls: Whether a JSR changes A13.
        by_pointer: `op.READS` and `op.WRITES`, where there are accesses that could go anywhere.
        complete: False if there are computed jumps, and so may be more code.
    """

    code: dict[int, int] = field(default_factory=dict)
    touches: set[Touch] = field(default_factory=set)
    far_calls: bool = False
    by_pointer: int = 0
    complete: bool = True


def walk(image: bytes, board: Board, enough: Callable[[Walk], bool] = lambda _: False) -> Walk:
    """Follow the code of an image as this board would map it, to its end or until there is `enough`."""
    return Walker(image, board).walk(enough)


def hot_spots_near(board: Board, touch: Touch) -> list[int]:
    """The hot spots that an access can hit. An index may count banks from 1."""
    address = touch.address & 0x1FFF
    if not touch.indexed:
        return [address] if address in board.hot_spots else []
    if address in board.hot_spots or address + 1 in board.hot_spots:
        return [spot for spot in board.hot_spots if spot >= address]
    return []


class _Entry(NamedTuple):
    """Some byte of the table at this offset in the image."""

    table: int


class _Return(NamedTuple):
    """Either byte of the address that a call has pushed."""

    pc: int
    segments: Segments


_Value = int | _Entry | _Return | None
_Known = dict[str | int, _Value]  # Registers by name, and RAM by address.


@dataclass(slots=True)
class _Path:
    pc: int
    segments: Segments
    stack: tuple[_Value, ...] = ()
    known: _Known = field(default_factory=dict)
    sure: tuple[int, ...] = ()  # The branches that would be taken now.


class _Strayed(Exception):
    """The path has left the program."""


class Walker:
    """Follows one image. What it has `found` grows with each walk."""

    def __init__(self, image: bytes, board: Board) -> None:
        self._image, self._board, self.found = image, board, Walk()
        self._paths: list[_Path] = []
        self._seen: set[tuple[int | None, int]] = set()
        self._visits: Counter[tuple[int | None, int]] = Counter()
        self._steps = 0
        self._trail: list[tuple[int, int]] = []
        self._touches: list[tuple[int, Touch]] = []  # Each with the length of the trail at the time.

    def walk(self, enough: Callable[[Walk], bool] = lambda _: False) -> Walk:
        path = _Path(0, self._board.start)
        path.pc = self._vector(path, 0xFFFC) or self._vector(path, 0xFFFE)  # $0000 reads as BRK.
        self._paths.append(path)
        next_look = _FIRST_LOOK
        while self._paths:
            self._follow(self._paths.pop())
            if self._steps > next_look:
                next_look = 2 * self._steps
                if enough(self.found):
                    return replace(self.found, complete=False)
        return self.found

    def follow_from(self, pc: int, segments: Segments) -> None:
        """Walk on from an instruction that is known by other means."""
        path, self._steps = _Path(pc, segments), 0
        if self._is_new(path, pc, op.NOP):
            self._paths.append(path)
        while self._paths:
            self._follow(self._paths.pop())

    def _follow(self, path: _Path) -> None:
        self._trail, self._touches = [], []
        try:
            while self._step(path):
                pass
        except _Strayed:
            del self._trail[-_STRAY_STEPS:]
        self.found.code.update(self._trail)
        touches = {touch for step, touch in self._touches if step <= len(self._trail)}
        self.found.far_calls |= any(touch.operation == op.JSR for touch in touches)
        self.found.touches |= {touch for touch in touches if touch.operation != op.JSR}

    def _step(self, path: _Path) -> bool:
        """Take one instruction, and say whether the path goes on."""
        pc, image = path.pc, self._image
        if pc & 0x1FFF in self._board.hot_spots:
            path.segments = _switched(path.segments, self._board.hot_spots[pc & 0x1FFF])
        at = self._offset(path, pc)
        self._steps += 1
        if at is None and not pc & 0x1080:
            raise _Strayed
        if at is None or self._steps > _MOST_STEPS:
            self.found.complete = False
            return self._unwind(path)
        self._trail.append((at, pc))
        if image[at] in _NEVER_WRITTEN:
            raise _Strayed
        operation, mode, length, access = _INSTRUCTIONS[image[at]]
        operand = int.from_bytes(image[at + 1 : at + length], "little")
        path.pc = (pc + length) & 0xFFFF
        if mode == op.REL:
            return self._branch(path, operation, path.pc + operand - 2 * (operand & 0x80))
        if operation in (op.JMP, op.JSR, op.BRK, op.RTS, op.RTI):
            return self._jump(path, pc, operation, mode, operand)
        self._compute(path, operation, mode, operand, access)
        return self._access(path, pc, operation, mode, operand, access) if access else True

    def _compute(self, path: _Path, operation: int, mode: int, operand: int, access: int) -> None:
        known = path.known
        if operation in _STORES:
            if mode in (op.ZP, op.ABS) and 0x80 <= operand <= 0xFF:
                known.pop(operand, None)
                if (value := known.get(_STORES[operation])) is not None:
                    known[operand] = value
            return
        path.sure = _SURE_AFTER.get(operation, ())
        if operation in _LOADS and mode == op.IMM:
            known[_LOADS[operation]] = operand
            path.sure = (op.BNE if operand else op.BEQ, op.BMI if operand & 0x80 else op.BPL)
        elif operation in _LOADS:
            known[_LOADS[operation]] = self._read(path, operand, indexed=mode != op.ABS)
        elif operation in _TRANSFERS:
            source, target = _TRANSFERS[operation]
            known[target] = known.get(source)
        elif mode == op.PUSH:
            path.stack += (known.get("A") if operation == op.PHA else None,)
        elif mode == op.PULL:
            if operation == op.PLA:
                known["A"] = path.stack[-1] if path.stack else None
            path.stack = path.stack[:-1]
        else:
            for register in _CHANGES.get(operation, ""):
                known[register] = None
            if access & op.WRITES:
                known.pop(operand, None)

    def _access(self, path: _Path, pc: int, operation: int, mode: int, address: int, access: int) -> bool:
        board, known = self._board, path.known
        if mode in (op.IZX, op.IZY):
            self.found.by_pointer |= access
            low, high = known.get(address), known.get(address + 1)
            if mode == op.IZX or not (isinstance(low, int) and isinstance(high, int)):
                return True
            address = low + 256 * high
        elif mode in (op.ZPX, op.ZPY, op.PUSH, op.PULL) or 0x80 <= address < 0x200:
            return True
        stored, index = known.get(_STORES.get(operation, "")), known.get(_INDEXES.get(mode, ""))
        value = stored if isinstance(stored, int) else None
        touch = Touch(pc, operation, address, bool(access & op.WRITES), mode in _INDEXES, value)
        self._touches.append((len(self._trail), touch))

        if isinstance(index, int):
            touch = touch._replace(address=address + index, indexed=False)
        if touch.writes and not touch.indexed and touch.address in board.layout.latches[-1:]:
            slices = range(min(len(self._image) // (2 * KB), _MOST_VISITS)) if value is None else [value]
            switches: list[Switch] = [{0: 2 * n, 1: 2 * n + 1} for n in slices]
        elif touch.writes and not touch.indexed and touch.address == board.layout.ram_latch:
            switches = [{0: None, 1: None}]
        else:
            switches = [board.hot_spots[spot] for spot in hot_spots_near(board, touch)]
        if len(switches) > 1:
            for switch in switches:
                self._visit(replace(path, segments=_switched(path.segments, switch), known=dict(known)))
            return False
        if switches:
            path.segments = _switched(path.segments, switches[0])
        return True

    def _branch(self, path: _Path, operation: int, target: int) -> bool:
        # Each side is taken once, so what the registers hold on this path must not decide where it leads.
        pointers: _Known = {place: value for place, value in path.known.items() if isinstance(place, int)}
        for pc, taken in ((target & 0xFFFF, operation), (path.pc, _OPPOSITE[operation])):
            if _OPPOSITE[taken] not in path.sure and self._is_new(path, path.pc - 2, taken):
                self._paths.append(_Path(pc, path.segments, path.stack, dict(pointers), (*path.sure, taken)))
        return self._unwind(path)

    def _jump(self, path: _Path, pc: int, operation: int, mode: int, target: int) -> bool:
        path.sure = ()
        if operation in (op.RTS, op.RTI):
            return self._return(path, operation)
        if mode == op.IND:
            if self._offset(path, target) is None:
                return self._jump_through(path, path.known.get(target), path.known.get(target + 1), 0)
            target = self._vector(path, target)
        elif operation == op.BRK:
            target = self._vector(path, 0xFFFE)
            if target == self._vector(path, 0xFFFC) or not self._vector(path, path.pc):
                raise _Strayed  # Nothing handles it, or it is one of many zeros.
            path.stack += (*[_Return(pc + 2, path.segments)] * 2, None)
        elif operation == op.JSR:
            path.stack += (_Return(path.pc, path.segments),) * 2
            if (target ^ pc) & 0x2000 and target & 0x1000:
                self._touches.append((len(self._trail), Touch(pc, operation, target, False, False, None)))
        path.pc = target
        return self._may_visit(path) or self._unwind(path)

    def _return(self, path: _Path, operation: int) -> bool:
        stack = path.stack[:-1] if operation == op.RTI else path.stack
        high, low = (None, None, *stack)[-2:]
        if isinstance(low, _Return) and low == high:
            path.pc, path.stack = low.pc, stack[:-2]
            return self._is_new(path, low.pc, op.RTS) or self._unwind(path)
        if low is not None and high is not None:
            path.stack = stack[:-2]
        return self._jump_through(path, low, high, int(operation == op.RTS))

    def _jump_through(self, path: _Path, low: _Value, high: _Value, plus: int) -> bool:
        self.found.complete = False
        for target in self._addresses(low, high):
            self._visit(replace(path, pc=(target + plus) & 0xFFFF, known=dict(path.known)))
        return self._unwind(path)

    def _addresses(self, low: _Value, high: _Value) -> Iterator[int]:
        """The addresses that two bytes can make. A table ends where it leaves its first entry's 4 KB."""
        if not isinstance(low, int | _Entry) or not isinstance(high, int | _Entry):
            return
        apart = abs(high.table - low.table) if isinstance(low, _Entry) and isinstance(high, _Entry) else 0
        stride, count = (
            (2, _LONGEST_TABLE) if apart == 1 else (1, min(apart or _LONGEST_TABLE, _LONGEST_TABLE))
        )
        first = self._byte(high, 0)
        for index in range(1 if isinstance(low, int) and isinstance(high, int) else count):
            page = self._byte(high, stride * index)
            if (page ^ first) & 0xF0:
                return
            yield 256 * page + self._byte(low, stride * index)

    def _byte(self, value: int | _Entry, index: int) -> int:
        return value if isinstance(value, int) else self._image[(value.table + index) % len(self._image)]

    def _unwind(self, path: _Path) -> bool:
        """End a path, on the assumption that the calls which it is in will return."""
        for depth, value in enumerate(path.stack[:-1]):
            if isinstance(value, _Return) and path.stack[depth + 1] is value:
                caller = _Path(value.pc, value.segments, path.stack[:depth])
                if self._is_new(caller, caller.pc, op.JSR):
                    self._paths.append(caller)
        return False

    def _visit(self, path: _Path) -> None:
        if self._may_visit(path):
            self._paths.append(path)

    def _may_visit(self, path: _Path) -> bool:
        place = self._offset(path, path.pc), path.pc
        self._visits[place] += 1
        return self._visits[place] <= _MOST_VISITS

    def _is_new(self, path: _Path, pc: int, way: int) -> bool:
        edge = self._offset(path, pc), way
        is_new = edge not in self._seen
        self._seen.add(edge)
        return is_new

    def _offset(self, path: _Path, address: int) -> int | None:
        kilobyte = path.segments[(address >> 10) & 3]
        if kilobyte is None or not address & 0x1000:
            return None
        if self._board.layout.by_a13 and not address & 0x2000:
            kilobyte += 4
        return (kilobyte * KB + address % KB) % len(self._image)

    def _read(self, path: _Path, address: int, indexed: bool) -> _Value:
        if (at := self._offset(path, address)) is None:
            return None
        return _Entry(at) if indexed else self._image[at]

    def _vector(self, path: _Path, address: int) -> int:
        at = self._offset(path, address)
        return 0 if at is None else int.from_bytes(self._image[at : at + 2], "little")


def _switched(segments: Segments, switch: Switch) -> Segments:
    return tuple(switch.get(segment, kilobyte) for segment, kilobyte in enumerate(segments))
