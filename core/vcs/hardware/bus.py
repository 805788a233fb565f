"""Address decoding: which chip answers a read or takes a write."""

from numba import int64

from core.support.jit import Record, inline, noinline
from core.vcs.hardware.cartridge import cartridge
from core.vcs.hardware.riot import peek_riot, read_riot, write_riot
from core.vcs.hardware.tia.tia import peek_tia, read_tia, write_tia


@inline
def is_ram(address: int) -> bool:
    return (address & 0x1280) == 0x80


@inline
def is_tia(address: int) -> bool:
    return (address & 0x1080) == 0


@inline
def read(m: Record, cpu: Record, address: int) -> int:
    if is_ram(address):
        cpu.bus = int64(m.ram[address & 0x7F])
        m.read_first[address & 0x7F] |= m.written[address & 0x7F] ^ 1
    elif address & 0x1000 and m.plain[address & 0xFFF]:
        offset = cartridge.rom_offset(m, address)
        cpu.bus, m.rom_read[offset] = int64(m.rom[offset]), 1
    else:
        cpu.bus = _read_chip(m, address, cpu.cycle, cpu.bus) & 0xFF
    return cpu.bus


@noinline
def _read_chip(m: Record, address: int, cycle: int, bus: int) -> int:
    if is_tia(address):
        return read_tia(m, address & 15, cycle) | (bus & 0x3F)  # The TIA drives only the top two bits.
    if address & 0x1000:
        return cartridge.read(m, address, cycle)
    return read_riot(m, address, cycle)


@inline
def write(m: Record, cpu: Record, address: int, value: int, follows_write: bool) -> None:
    cpu.bus = value
    if is_tia(address):
        resume_at(m, cpu, _write_any_tia(m, address, value, cpu.cycle, follows_write))
    elif not is_ram(address):
        _write_chip(m, address, value, cpu.cycle)
    elif not m.clamped[address & 0x7F]:
        m.ram[address & 0x7F] = value
        m.written[address & 0x7F] = True


@inline
def resume_at(m: Record, cpu: Record, cycle: int) -> None:
    """A write to the TIA may halt the CPU until a later cycle, or end the step."""
    cpu.cycle = cycle
    if not m.tia.unfinished:
        cpu.left = 0


@noinline
def _write_any_tia(m: Record, address: int, value: int, cycle: int, follows_write: bool) -> int:
    return write_tia(m, address & 0x3F, value, cycle, follows_write)


@noinline
def _write_chip(m: Record, address: int, value: int, cycle: int) -> None:
    if address & 0x1000:
        cartridge.write(m, address, value)
    else:
        write_riot(m, address, value, cycle)


@noinline
def peek(m: Record, address: int) -> int:
    """What a read would give, without its side effects. The DPC's ports show the ROM beneath them."""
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
    superchip = m.wiring.superchip and (address & 0xF80) == 0x80
    dpc = m.wiring.scheme == cartridge.DPC and (address & 0xFC0) == 0
    return cartridge.rom_offset(m, address) if address & 0x1000 and not superchip and not dpc else -1
