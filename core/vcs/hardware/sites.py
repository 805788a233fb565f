"""Reading and setting the machine from outside, with no cycles spent and none of a write's side effects.

A *site* is a place to intervene: a kind (`RAM`, `CPU` and so on) and an index within that kind.
"""

import numpy as np
from numba import int64

from core.support.jit import Record, entry, noinline
from core.vcs.hardware import registers as reg
from core.vcs.hardware.bus import peek
from core.vcs.hardware.cartridge.ram import get_cell, set_cell
from core.vcs.hardware.cpu.alu import set_status, status
from core.vcs.hardware.cpu.decoding import LEAVE
from core.vcs.hardware.machine import MAX_ROM, WIDTH
from core.vcs.hardware.riot import load_timer, peek_riot
from core.vcs.hardware.tia.beam import settle, show_all
from core.vcs.hardware.tia.sound import sound_until

RAM, CPU, TIA, RIOT, ROM, INPUT, CARTRIDGE_RAM = range(7)
A, X, Y, SP, P, PCL, PCH = range(7)
INTIM, SWCHB, SWACNT = range(3)

_BITS = np.array([reg.KEPT_BITS.get(register, 0) for register in range(64)], np.int64)
_BITS[reg.POSP0 : reg.OLDENABL] = 0xFF
_BITS[reg.OLDENABL] = _BITS[reg.ENABL]


@entry
def access(machine: np.ndarray, kind: int, index: int, value: int) -> int:
    """Set a site unless `value` is negative, and return what it holds. `INPUT` stands for the bus here."""
    m = machine[0]
    if value >= 0:
        set_site(m, kind, index, value)
    return peek(m, index) if kind == INPUT else get_site(m, kind, index)


@entry
def paint_pending(machine: np.ndarray) -> None:
    """Bring the picture and the collisions of a half-done frame up to the TIA's last access.

    Its sound is brought up to the present cycle.
    """
    m = machine[0]
    settle(m)
    sound_until(m, m.cpu.cycle)


@noinline
def get_site(m: Record, kind: int, index: int) -> int:
    cpu = m.cpu
    if kind == RAM:
        return int64(m.ram[index & 0x7F])
    if kind == CPU:
        return (cpu.a, cpu.x, cpu.y, cpu.sp, status(cpu), cpu.pc & 0xFF, cpu.pc >> 8)[min(index, PCH)]
    if kind == TIA:
        return int64(m.tia.registers[index & 0x3F])
    if kind == RIOT:
        address = 4 if index == INTIM else 2 if index == SWCHB else 1
        return peek_riot(m, address, max(cpu.cycle, m.riot.timer_set_at + 1))
    if kind == CARTRIDGE_RAM:
        return get_cell(m, index)
    return int64(m.rom[index & (MAX_ROM - 1)])


@noinline
def set_site(m: Record, kind: int, index: int, value: int) -> None:
    if kind == INPUT or value == get_site(m, kind, index):
        return
    if kind == RAM:
        m.ram[index & 0x7F] = value
    elif kind == CPU:
        _set_cpu(m.cpu, index, value)
    elif kind == TIA:
        _set_tia(m, index & 0x3F, value)
    elif kind == CARTRIDGE_RAM:
        set_cell(m, index, value)
    elif kind == ROM:
        offset, previous = index & (MAX_ROM - 1), (index - 1) & (MAX_ROM - 1)
        m.rom[offset] = value
        m.handlers[offset] = m.handlers[previous] = LEAVE  # They decoded the old byte.
    elif index == INTIM:
        load_timer(m.riot, value + 1, m.riot.timer_shift, m.cpu.cycle - 1)
    elif index == SWCHB:
        m.riot.switches = value
    else:
        m.riot.swacnt = value


@noinline
def _set_cpu(cpu: Record, index: int, value: int) -> None:
    if index == A:
        cpu.a = value
    elif index == X:
        cpu.x = value
    elif index == Y:
        cpu.y = value
    elif index == SP:
        cpu.sp = value
    elif index == P:
        set_status(cpu, value)
    else:
        cpu.pc = (cpu.pc & 0xFF00) | value if index == PCL else (value << 8) | (cpu.pc & 0xFF)


@noinline
def _set_tia(m: Record, register: int, value: int) -> None:
    settle(m)
    is_position = reg.POSP0 <= register <= reg.POSBL
    m.tia.registers[register] = value % WIDTH if is_position else value & _BITS[register]
    if register == reg.CTRLPF:
        m.tia.reflected = value & 1
    show_all(m)
