"""Where a cartridge's banks can appear, as far as its scheme tells."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from core.vcs.debugger.addresses import CARTRIDGE, bank_count, bank_size, board
from core.vcs.rom.rom import Rom
from core.vcs.rom.schemes import BANK, KB, Segments

_DPC_REGISTERS = 0x80
_TOP = 0xF000


class BankLayout:
    """Turns addresses into offsets in the image, and back.

    Attributes:
        size: The bytes in a bank.
        count: The number of banks.
        end: The offset after the last. Only the DPC's graphics lie beyond it.
        vectors: The offset of the reset vector in each bank that can lie at the top of memory.
        read_at: For each of the 4,096 addresses, where what is written there can be read.
    """

    def __init__(self, rom: Rom) -> None:
        self.board, self.size, self.count = board(rom), bank_size(rom), bank_count(rom)
        self.end, scheme = self.size * self.count, self.board.layout
        self._side_by_side = self.size < BANK and self.count > 1
        tops = range(self.count)[-1:] if self._side_by_side else range(self.count)
        self.vectors = [(bank + 1) * self.size - 4 for bank in tops]
        self.read_at, self._ports = np.arange(BANK), set(range(_DPC_REGISTERS * scheme.dpc))
        for write, read, size, first_cell, _ in scheme.windows:
            self.read_at[write : write + size] = range(read, read + size)
            if first_cell is not None:
                self._ports.update(range(write, write + size), range(read, read + size))
        self._ports.update(spot % CARTRIDGE for spot in self.board.hot_spots if spot & CARTRIDGE)

    def offset(self, address: int, bank: int) -> int:
        return bank * self.size + address % self.size

    def is_port(self, address: int) -> bool:
        """Whether a cartridge address is the same thing in every bank: RAM, a register or a hot spot."""
        return address % CARTRIDGE in self._ports

    def offset_from(self, code: int, pc: int, address: int) -> int | None:
        """What a cartridge address means to the instruction at this offset and PC, if that is certain."""
        bank = code // self.size
        if self.board.layout.by_a13:
            bank = 0 if address & 0x2000 else 1
        elif self._side_by_side and (address ^ pc) % BANK >= self.size:
            if address % BANK < BANK - self.size:
                return None
            bank = self.count - 1
        return self.offset(address, bank)

    def segments(self, code: int, pc: int) -> Segments:
        """What is known to be mapped while the instruction at this offset runs at this address."""
        if self.board.layout.by_a13:
            return self.board.start
        offsets = (self.offset_from(code, pc, at) for at in range(0, BANK, KB))
        return tuple(None if offset is None else offset // KB for offset in offsets)

    def origins(self, image: bytes, ran: Mapping[int, int], walked: Mapping[int, int]) -> list[int]:
        """The address of each bank's first byte: where most of its code ran, or else was walked."""
        origins = [self.usual_origin(image, bank) for bank in range(self.count)]
        for pcs in (walked, ran):
            votes = Counter((offset // self.size, pc & -self.size) for offset, pc in pcs.items())
            for (bank, origin), _ in reversed(votes.most_common()):
                if bank < self.count:
                    origins[bank] = origin
        return origins

    def usual_origin(self, image: bytes, bank: int) -> int:
        if self.board.layout.by_a13:
            return _TOP - 0x2000 * bank
        if self._side_by_side:
            return _TOP + (BANK - self.size) * (bank == self.count - 1)
        reset = int.from_bytes(image[self.vectors[bank] :][:2], "little")
        return (reset if reset & CARTRIDGE else 0xFFFF) & -self.size
