"""Where the cells and the code of one build are in the next, going by their symbols."""

from difflib import SequenceMatcher
from typing import NamedTuple

from core.vcs.debugger.addresses import CARTRIDGE, RAM_START, address_mask, bank_count, bank_size, is_ram
from core.vcs.debugger.symbols.symbols import Symbols
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.rom.rom import Rom

Place = tuple[int, int | None]
"""An address, and its bank or None for any."""

_LOOK_AHEAD = 256
"""Bytes after an instruction that help to recognise it."""
_FURTHEST = 1024
"""Bytes from its label, beyond which an instruction is not looked for by its neighbours."""


class Build(NamedTuple):
    rom: Rom
    symbols: Symbols

    def anchor(self, address: int, bank: int | None) -> tuple[str, int] | None:
        """The nearest label at or before a place in the cartridge, and the bytes from it."""
        mask, banks, size = address_mask(self.rom), self.symbols.banks, bank_size(self.rom)
        steps = {
            name: (address & mask) - (at & mask)
            for name, at in self.symbols.items()
            if at & CARTRIDGE and (bank is None or banks.get(name, bank) == bank)
        }
        near = [name for name, step in steps.items() if 0 <= step <= address % size]

        def rank(name: str) -> tuple:
            return steps[name], name not in banks, self.symbols[name] + steps[name] != address

        return (name := min(near, key=rank), steps[name]) if near else None

    def instructions(self, label: str, bank: int | None, length: int) -> dict[int, int]:
        """The opcodes from a label on, by their distance from it."""
        size = bank_size(self.rom)
        first = (self.symbols.banks.get(label, bank) or 0) * size
        code, at, opcodes = self.rom.image[first : first + size][self.symbols[label] % size :][:length], 0, {}
        while at < len(code):
            opcodes[at] = code[at]
            at += int(op.LENGTH[code[at]])
        return opcodes


class Moves:
    """A place with no symbol stays where it is. One whose symbol has gone is nowhere, which is None."""

    def __init__(self, old: Build, new: Build) -> None:
        self.old, self.new = old, new
        self.named_cells = _named_cells(old.symbols)

    def cell(self, cell: int) -> int | None:
        if cell not in self.named_cells:
            return cell
        names, step = self.named_cells[cell]
        there = (self.new.symbols[name] + step for name in names if name in self.new.symbols)
        return next((address % RAM_SIZE for address in there if is_ram(address)), None)

    def name_of(self, cell: int) -> str:
        """A cell's symbol in the old build, or ""."""
        names, step = self.named_cells.get(cell, ([""], 0))
        return f"{names[0]}+{step}" if step else names[0]

    def place(self, address: int, bank: int | None, is_code: bool = True) -> Place | None:
        """An instruction between labels is found by its neighbours, since code may have come before it."""
        if is_ram(address):
            cell = self.cell(address % RAM_SIZE)
            return None if cell is None else (address - address % RAM_SIZE + cell, bank)
        banks = bank_count(self.new.rom)
        if not address & CARTRIDGE or not (anchor := self.old.anchor(address, bank)):
            return (address, bank) if (bank or 0) < banks else None
        label, step = anchor
        if label not in self.new.symbols:
            return None
        start = self.new.symbols[label] + address - step - self.old.symbols[label]  # In the same mirror.
        moved = self._aligned(label, bank, step) if is_code and 0 < step <= _FURTHEST else step
        bank = bank if bank is None else self.new.symbols.banks.get(label, min(bank, banks - 1))
        return (start + moved) & 0xFFFF, bank

    def _aligned(self, label: str, bank: int | None, step: int) -> int:
        old, new = (build.instructions(label, bank, step + _LOOK_AHEAD) for build in (self.old, self.new))
        if step not in old or not new:
            return step
        index, starts = list(old).index(step), list(new)
        matcher = SequenceMatcher(None, list(old.values()), list(new.values()), autojunk=False)
        _, first, _, start, stop = next(block for block in matcher.get_opcodes() if index < block[2])
        return starts[min(start + index - first, max(stop - 1, start), len(starts) - 1)]


def _named_cells(symbols: Symbols) -> dict[int, tuple[list[str], int]]:
    """The names of each cell's variable, and its place in that. Each but the last reaches to the next."""
    starts = {cell: names for cell in range(RAM_SIZE) if (names := symbols.at(RAM_START + cell))}
    cells: dict[int, tuple[list[str], int]] = {}
    for start, stop in zip(starts, [*starts, 0][1:], strict=False):
        size = stop - start if stop else max(symbols.sizes.get(name, 1) for name in starts[start])
        cells |= {start + step: (starts[start], step) for step in range(size)}
    return cells
