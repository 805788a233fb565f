"""How a program uses numbers: which are addresses to it, and which are only values.

The code is followed from the reset vectors and from all that a short run executes (recursive descent).
The run also shows which cells are reached through an index or a pointer.
"""

from collections.abc import Iterable
from itertools import islice
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from core.vcs.console.actions import seeded_actions
from core.vcs.console.console import Console
from core.vcs.debugger.addresses import (
    CARTRIDGE,
    RAM_START,
    bank_count,
    bank_size,
    board,
    shows_several_banks,
)
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.rom.rom import Rom

_FRAMES = 30
_LONGEST_ARRAY = 64
"""An instruction that reaches more cells than this is clearing RAM."""
_DPC_REGISTERS = 0x80
_LONGEST_PASSAGE = 64
_ENDS = (op.JMP, op.RTS, op.RTI, op.BRK, op.JAM)
_PLAUSIBLE = (~op.UNDOCUMENTED | np.isin(op.OPERATION, (op.LAX, op.SAX, op.DCP, op.SBX, op.ASR))).tolist()
_PLAUSIBLE[0x00], _PLAUSIBLE[0x04] = False, True  # Zeros are filling, and NOP zp is how code waits 3 cycles.
_INSTRUCTIONS = list(zip(op.OPERATION.tolist(), op.MODE.tolist(), op.LENGTH.tolist(), strict=True))


class Usage:
    """What a ROM's instructions do with numbers. Without a ROM, all of it is empty.

    Args:
        rom: The cartridge.
        labels: Addresses at which there may be code that only a table of jumps leads to.

    Attributes:
        immediates: The bytes that follow a `#`.
        operands: The addresses that instructions spell out.
        pointers: The addresses of pointers' low bytes.
        indexed: The cells, by address, that the run reached by indexing an array.
        pointed_at: Those that it reached by an address held in a register or a pointer.
        starts: The offsets in the image at which instructions begin.
        inside: The offsets of their operands.
        targets: For each offset that is jumped to or read, the addresses that it is spelled with.
    """

    def __init__(self, rom: Rom | None, labels: Iterable[int] = ()) -> None:
        self.immediates, self.operands, self.pointers = set[int](), set[int](), set[int]()
        self.indexed, self.pointed_at = set[int](), set[int]()
        self.starts, self.inside = set[int](), set[int]()
        self.targets: dict[int, set[int]] = {}
        self._led_to = set[int]()
        if rom is None or not rom.available:
            return
        self._rom, self._size, banks = rom, bank_size(rom), range(bank_count(rom))
        self._board, rows = board(rom), _short_run(rom)
        self._note_cells(rows)
        rows = rows[rows["code"] >= 0]
        self._executed = dict(zip(rows["code"].tolist(), rows["pc"].tolist(), strict=True))
        for offset, address in self._executed.items():
            self._follow(address, offset // self._size)
        for offset in self._executed.keys() - self._led_to:  # A pointer or the stack held the address.
            self.targets.setdefault(offset, set()).add(self._executed[offset])
        for bank in banks[-1:] if shows_several_banks(rom) else banks:
            vector = rom.image[self._offset(0xFFFC, bank) :][:2]
            self._follow(*self._refer(int.from_bytes(vector, "little"), 0xFFFC, bank))
        for address in labels:
            for bank in banks:
                if self._offset(address, bank) not in self.inside and self._looks_like_code(address, bank):
                    self._follow(address, bank)
        self.inside -= self.starts

    def is_port(self, address: int) -> bool:
        """Whether a cartridge address is the same thing in every bank: extra RAM, a register, a hot spot."""
        layout, within = self._board.layout, address % CARTRIDGE
        always_shown = (window for window in layout.windows if window.first_cell is not None)
        ports = ((port, each.size) for each in always_shown for port in (each.write_port, each.read_port))
        in_ram = any(0 <= within - port < size for port, size in ports)
        return in_ram or (CARTRIDGE | within) in self._board.hot_spots or within < _DPC_REGISTERS * layout.dpc

    def passage(self, address: int, bank: int) -> bytes:
        """The code from here to its first jump, return or switch of banks. Empty if that is not near."""
        start = self._offset(address, bank)
        code, at = self._rom.image[start : min(start + _LONGEST_PASSAGE, (bank + 1) * self._size)], 0
        while at < len(code) and (_PLAUSIBLE[code[at]] or self.switches(code[at:])):
            operation, _, length = _INSTRUCTIONS[code[at]]
            if operation in _ENDS or self.switches(code[at:]):
                return code[: at + length]
            at += length
        return b""

    def switches(self, code: bytes) -> bool:
        """Whether the first instruction of this code touches a hot spot, or indexes the row of them."""
        operation, mode, _ = _INSTRUCTIONS[code[0]]
        argument = int.from_bytes(code[1:3], "little")
        reach = {op.ABS: (0,), op.ABX: (0, 1), op.ABY: (0, 1)}.get(mode, ())  # Banks may be counted from 1.
        return operation not in _ENDS and any(self._bank_switched_by(argument + n) is not None for n in reach)

    def _note_cells(self, rows: np.ndarray) -> None:
        modes = op.MODE[rows["opcode"]]
        computed = np.isin(modes, (op.ZPX, op.ZPY, op.ABX, op.ABY, op.IZX, op.IZY))
        rows = rows[computed & (rows["address"] >= RAM_START) & (rows["address"] < RAM_START + RAM_SIZE)]
        for code in np.unique(rows["code"]):
            runs = rows[rows["code"] == code]
            if len(cells := np.unique(runs["address"])) <= _LONGEST_ARRAY:
                through_pointer = op.MODE[runs["opcode"][0]] in (op.IZX, op.IZY)
                # In `LDA 2,X` the register holds the address, and the operand is the place in a record.
                is_array = not through_pointer and runs["argument"][0] >= RAM_START // 2
                (self.indexed if is_array else self.pointed_at).update(cells.tolist())

    def _offset(self, address: int, bank: int) -> int:
        return bank * self._size + address % self._size

    def _follow(self, address: int, bank: int | None) -> None:
        pending = [(address, bank)]
        while pending:
            address, bank = pending.pop()
            if bank is None or not address & CARTRIDGE or (at := self._offset(address, bank)) in self.starts:
                continue
            code = self._rom.image[at : at + 3]
            if _PLAUSIBLE[code[0]] or at in self._executed or self.switches(code):
                successors = self._note_instruction(address, bank)
                self._led_to.update(self._offset(to, into) for to, into in successors if into is not None)
                pending += successors

    def _note_instruction(self, address: int, bank: int) -> list[tuple[int, int | None]]:
        """Returns the address and the bank of each instruction that may come next."""
        at, image = self._offset(address, bank), self._rom.image
        operation, mode, length = _INSTRUCTIONS[image[at]]
        argument, following = int.from_bytes(image[at + 1 : at + length], "little"), address + length
        self.starts.add(at)
        self.inside.update(range(at + 1, at + length))
        successors: list[tuple[int, int | None]] = []
        if mode == op.IMM:
            self.immediates.add(argument)
        elif mode == op.REL:
            target = following + (argument ^ 0x80) - 0x80
            self.targets.setdefault(self._offset(target, bank), set())
            successors.append((target, bank))
        elif length > 1:
            self.operands.add(argument)
            if mode in (op.IZX, op.IZY, op.IND):
                self.pointers.add(argument)
            if mode == op.ABS and (switched := self._bank_switched_by(argument)) is not None:
                bank = switched
            elif self.switches(image[at : at + length]):  # Only the run tells which bank comes next.
                self._led_to.update(range(following % self._size, len(image), self._size))
                return []
            elif (
                (place := self._refer(argument, address, bank))
                and mode == op.ABS
                and operation in (op.JMP, op.JSR)
            ):
                successors.append(place)
        return successors if operation in _ENDS else [*successors, (following, bank)]

    def _bank_switched_by(self, address: int) -> int | None:
        """The bank that a hot spot puts in the whole of the 4 KB."""
        last = self._board.hot_spots.get(address & 0x1FFF, {}).get(3)
        return None if last is None else last // 4

    def _refer(self, target: int, address: int, bank: int) -> tuple[int, int | None]:
        """Note that an instruction spells out a target. Returns it with its bank, if that can be told."""
        found: int | None = bank
        if not target & CARTRIDGE:
            found = None
        elif self._board.layout.by_a13:
            found = 0 if target & 0x2000 else 1
        elif shows_several_banks(self._rom) and (target ^ address) % CARTRIDGE >= self._size:
            found = bank_count(self._rom) - 1 if target % CARTRIDGE >= CARTRIDGE - self._size else None
        if found is not None:
            self.targets.setdefault(self._offset(target, found), set()).add(target)
        return target, found

    def _looks_like_code(self, address: int, bank: int) -> bool:
        """Whether plausible instructions lead from here to a jump, a return or code that is known."""
        at, end = self._offset(address, bank), (bank + 1) * self._size
        while at < end and at not in self.starts and _PLAUSIBLE[self._rom.image[at]]:
            operation, _, length = _INSTRUCTIONS[self._rom.image[at]]
            if operation in (op.JMP, op.RTS):
                return True
            at += length
        return at in self.starts


@cached(LRUCache(8), key=lambda rom: (rom.md5, rom.scheme), lock=Lock())
def _short_run(rom: Rom) -> np.ndarray:
    """One row for each instruction and address that it reached, in some frames of random play."""
    console = Console(rom)
    rows = np.concatenate([console.trace(action) for action in islice(seeded_actions(rom.game, 0), _FRAMES)])
    pairs = (rows["code"].astype(np.int64) << 20) + rows["address"]
    return np.asarray(rows[np.unique(pairs, return_index=True)[1]])
