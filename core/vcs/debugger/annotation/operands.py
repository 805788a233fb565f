"""How an exported source spells addresses. Each spelling has exactly the value of the bytes."""

import numpy as np

from core.vcs.debugger.addresses import (
    CARTRIDGE,
    RAM_START,
    READ_NAMES,
    TIA_READS_START,
    WRITE_NAMES,
    canonical,
    is_ram,
)
from core.vcs.debugger.annotation.identifiers import Identifiers, cell_names, rom_labels
from core.vcs.debugger.annotation.program import Program
from core.vcs.debugger.names import Names
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.machine import RAM_SIZE


class Operands:
    """Names what the instructions refer to, and remembers the names that the source must define.

    Args:
        shown: The offsets that the source lists. A small ROM lists only one of its mirrors.

    Attributes:
        labels: By offset.
        cells: By RAM index.
        equates: The registers and the cartridge's ports, with their values.
    """

    def __init__(self, program: Program, names: Names, shown: range) -> None:
        self._program, self._names, self._shown = program, names, shown
        self._identifiers, self._ports = Identifiers(), dict[str, str]()
        self.cells = {cell: self._identifiers.new(name) for cell, name in cell_names(names).items()}
        self.labels: dict[int, str] = {}
        for offset, name in rom_labels(program, names).items():
            if self.listed_at(offset) not in self.labels:
                self.labels[self.listed_at(offset)] = self._identifiers.new(name)
        self.equates: dict[str, int] = {}
        self._tia_reads, self._tia_writes = _usual_mirrors(program)
        for cell in names.notes:
            self._cell(cell)

    def listed_at(self, offset: int) -> int:
        return self._shown.start + (offset - self._shown.start) % len(self._shown)

    def of_rom(self, offset: int, address: int) -> str:
        """A label, which is made up if need be."""
        offset, layout = self.listed_at(offset), self._program.layout
        value = self._program.address_of(offset)
        if offset not in self.labels:
            bank = f"{offset // layout.size}_" * (layout.count > 1)
            self.labels[offset] = self._identifiers.new(f"L{bank}{value:04X}")
        return _plus(self.labels[offset], address - value)

    def of_other(self, address: int, writes: bool) -> str:
        """A cell, a register or a port of the cartridge; or "" if it has no name."""
        if is_ram(address):
            cell, names = address % RAM_SIZE, self._names
            variable = names.symbols.later_byte(RAM_START + cell, 0x1FFF).rpartition("+")[0]
            first = names.symbols[variable] % RAM_SIZE if variable and cell not in self.cells else cell
            return _plus(self._cell(first), address - RAM_START - first)
        if address & CARTRIDGE:
            if not (symbol := next(iter(self._names.symbols.at(address)), "")):
                return ""
            if symbol not in self._ports:
                self._ports[symbol] = self._identifiers.new(symbol)
            name, value = self._ports[symbol], address
        else:
            value = int(canonical(address, writes))
            if not (name := (WRITE_NAMES if writes else READ_NAMES).get(value, "")):
                return ""
            if value < RAM_START:
                value += self._tia_writes if writes else self._tia_reads - TIA_READS_START
        self.equates[name] = value
        return _plus(name, address - value)

    def _cell(self, cell: int) -> str:
        if cell not in self.cells:
            self.cells[cell] = self._identifiers.new(f"ram_{RAM_START + cell:02X}")
        return self.cells[cell]


def _plus(name: str, step: int) -> str:
    if not step:
        return name
    return f"{name}{step:+}" if abs(step) < 10 else f"{name}{'+-'[step < 0]}${abs(step):02X}"


def _usual_mirrors(program: Program) -> tuple[int, int]:
    """Where the program mostly reads the TIA, often at $00 or $30, and where it writes it, at $00 or $40."""
    instructions = program.instructions(np.flatnonzero(program.starts))
    opcodes, operands = instructions & 0xFF, instructions >> 8
    in_tia = (op.MODE[opcodes] == op.ZP) & (operands < RAM_START)
    reads, writes = (operands[in_tia & (op.ACCESS[opcodes] == way)] for way in (op.READS, op.WRITES))
    return int(np.bincount(reads & 0x70, minlength=1).argmax()), int(
        np.bincount(writes & 0x40, minlength=1).argmax()
    )
