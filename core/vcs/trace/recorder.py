"""Runs the one CPU an instruction at a time, and writes down what each instruction did."""

import numpy as np
from numba import int64

from core.support.jit import Record, entry, inline
from core.vcs.hardware.bus import peek, reached, rom_source
from core.vcs.hardware.cartridge.ram import NO_CELL, cell_at
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.cpu.alu import status
from core.vcs.hardware.cpu.cpu import step_instruction
from core.vcs.hardware.frame import begin_step, end_step

INSTRUCTION = np.dtype(
    [
        ("cycle", "i4"),  # At its start, counted from the frame's first scanline; 76 to a line.
        ("pc", "i4"),
        ("code", "i4"),  # The opcode's offset in the ROM image, or -1.
        ("argument", "i4"),  # The bytes after the opcode, little-endian.
        ("address", "i4"),  # The effective address (on the stack, for PHA), a jump's target, or -1.
        ("source", "i4"),  # The offset in the ROM image behind `address`, or -1.
        ("cell", "i2"),  # Of the cartridge's RAM, that it read there, or -1.
        ("first_cells", "i2", 2),  # Those in the cartridge's two windows afterwards.
        ("opcode", "i2"),
        ("operand", "i2"),  # The byte that it read, or its immediate.
        ("result", "i2"),  # The byte that it wrote, if `opcodes.ACCESS` says that it writes.
        *((name, "i2") for name in ("a", "x", "y", "sp", "status")),  # As they were before it ran.
    ],
    align=True,
)


@entry
def record_instructions(machine: np.ndarray, action: int, rows: np.ndarray) -> int:
    """Run until `rows` is full or the step ends, and return how many rows were filled.

    `action` counts only if a step has to be begun. `mid_step` tells afterwards whether it has ended.
    """
    m, count = machine[0], 0
    if not m.mid_step:
        begin_step(m, action)
    while m.cpu.left > 0 and count < len(rows):
        record_instruction(m, rows[count])
        count += 1
    if m.cpu.left <= 0:
        end_step(m)
    return count


@inline
def record_instruction(m: Record, row: Record) -> None:
    cpu = m.cpu
    row.cycle, row.pc, row.code = cpu.cycle, cpu.pc, rom_source(m, cpu.pc)
    row.a, row.x, row.y, row.sp, row.status = cpu.a, cpu.x, cpu.y, cpu.sp, status(cpu)
    following = peek(m, cpu.pc + 1) | (peek(m, cpu.pc + 2) << 8)
    row.opcode, row.address, row.operand, row.result = step_instruction(m)
    row.argument = following & ((1 << (8 * (op.LENGTH[row.opcode] - 1))) - 1)
    first_cells, row.source, row.cell = m.cartridge.first_cells, -1, NO_CELL
    row.first_cells[0], row.first_cells[1] = first_cells[0], first_cells[1]
    if op.ACCESS[row.opcode] & op.READS:
        row.source = rom_source(m, row.address)
        row.cell = cell_at(m.board, first_cells, reached(m.board, first_cells, row.address, False), False)


@entry
def mark_cartridge_ram(machine: np.ndarray, rows: np.ndarray, touched: np.ndarray) -> None:
    """Set `touched` for each cell of the cartridge's RAM that these instructions read or wrote."""
    board = machine[0].board
    for row in rows:
        writes, points = (op.ACCESS[row.opcode] & op.WRITES) != 0, op.MODE[row.opcode] == op.IND
        for cell in (
            int64(row.cell),
            cell_at(board, row.first_cells, row.address, writes) if writes or points else NO_CELL,
            cell_at(board, row.first_cells, row.address + 1, False) if points else NO_CELL,
        ):
            if cell != NO_CELL:
                touched[cell] = True
