"""Address decoding: which chip answers a read or takes a write."""

import numpy as np
from numba import int64

from core.support.jit import Record, inline, noinline
from core.vcs.hardware.cartridge import cartridge
from core.vcs.hardware.cartridge.ram import NO_CELL, cell_at
from core.vcs.hardware.intrinsics import unlikely
from core.vcs.hardware.riot import peek_riot, read_riot, write_riot
from core.vcs.hardware.tia.tia import peek_tia, read_tia, write_tia

_HIGH_MIRROR = 0x800  # Some boards have hot spots from here on, even where RAM answers.


@inline
def is_ram(address: int) -> bool:
    return (address & 0x1280) == 0x80


@inline
def is_tia(address: int) -> bool:
    return (address & 0x1080) == 0


@inline
def is_plain(m: Record, address: int) -> bool:
    """Whether a read is of RAM or ROM, and has no side effect."""
    if address & 0x1000:
        return m.plain[address & 0xFFF] != 0
    return is_ram(address) and not address & _HIGH_MIRROR


@inline
def read(m: Record, cpu: Record, address: int) -> int:
    if unlikely(not is_plain(m, address)):
        cpu.bus = _read_chip(m, address, cpu.cycle, cpu.bus) & 0xFF
    elif address & 0x1000:
        offset = cartridge.rom_offset(m, address)
        cpu.bus, m.rom_read[offset] = int64(m.rom[offset]), 1
    else:
        cpu.bus = _read_ram(m, address)
    return cpu.bus


@inline
def _read_ram(m: Record, address: int) -> int:
    m.read_first[address & 0x7F] |= m.written[address & 0x7F] ^ 1
    return int64(m.ram[address & 0x7F])


@noinline
def _read_chip(m: Record, address: int, cycle: int, bus: int) -> int:
    if m.board.listens and not address & 0x1000:
        cartridge.touch(m, address, cartridge.READING)
        address = cartridge.routed(m.board, address, False)
    if is_tia(address):
        return read_tia(m, address & 15, cycle) | (bus & 0x3F)  # The TIA drives only the top two bits.
    if address & 0x1000:
        return cartridge.read(m, address, cycle)
    return _read_ram(m, address) if is_ram(address) else read_riot(m, address, cycle)


@inline
def write(m: Record, cpu: Record, address: int, value: int, follows_write: bool) -> None:
    cpu.bus = value
    if unlikely(is_tia(address)):
        resume_at(m, cpu, _write_any_tia(m, address, value, cpu.cycle, follows_write))
    elif is_ram(address) and not address & _HIGH_MIRROR:
        _write_ram(m, address, value)
    else:
        resume_at(m, cpu, _write_chip(m, address, value, cpu.cycle))


@inline
def _write_ram(m: Record, address: int, value: int) -> None:
    if not m.clamped[address & 0x7F]:
        m.ram[address & 0x7F] = value
        m.written[address & 0x7F] = True


@inline
def resume_at(m: Record, cpu: Record, cycle: int) -> None:
    """A write to the TIA may halt the CPU until a later cycle, or end the step."""
    cpu.cycle = cycle
    if unlikely(not m.tia.unfinished):
        cpu.left = 0


@noinline
def _write_any_tia(m: Record, address: int, value: int, cycle: int, follows_write: bool) -> int:
    if m.board.listens:
        cartridge.touch(m, address, value)
    return write_tia(m, address & 0x3F, value, cycle, follows_write)


@noinline
def _write_chip(m: Record, address: int, value: int, cycle: int) -> int:
    if address & 0x1000:
        if not cartridge.write(m, address, value) and m.board.latch:
            return _write_any_tia(m, cartridge.routed(m.board, address, True), value, cycle, False)
        return cycle
    if m.board.listens:
        cartridge.touch(m, address, value)
    if is_ram(address):
        _write_ram(m, address, value)
    else:
        write_riot(m, address, value, cycle)
    return cycle


@inline
def reached(board: Record, first_cells: np.ndarray, address: int, writes: bool) -> int:
    """The address as the chip that answers it would have it on an ordinary board."""
    if board.latch and cell_at(board, first_cells, address, writes) == NO_CELL:
        return cartridge.routed(board, address, writes)
    return address


@noinline
def peek(m: Record, address: int) -> int:
    """What a read would give, without its side effects. The DPC's ports show the ROM beneath them."""
    address = cartridge.routed(m.board, address, False)
    if is_ram(address):
        return int64(m.ram[address & 0x7F])
    if is_tia(address):
        return peek_tia(m, address & 15, m.cpu.cycle)
    if address & 0x1000:
        return cartridge.peek(m, address)
    return peek_riot(m, address, m.cpu.cycle)


@inline
def rom_source(m: Record, address: int) -> int:
    """The offset in the ROM image that a read of this address gives, or -1 if a chip answers it."""
    address = cartridge.routed(m.board, address, False)
    in_ram = cell_at(m.board, m.cartridge.first_cells, address, False) != NO_CELL
    dpc = m.board.dpc and (address & 0xFC0) == 0
    return cartridge.rom_offset(m, address) if address & 0x1000 and not in_ram and not dpc else -1
