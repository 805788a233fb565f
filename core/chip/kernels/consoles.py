"""Runs in which every lane is the CPU of a console of its own.

The lanes share one machine record. Each has a `STATE`, which is swapped in for any access but one of RAM or
plain ROM. Unlike the console's own CPU, the chip makes every dummy access, and each at its own cycle.
"""

import numpy as np
from numba import int64

from core.chip.kernels.clocking import answer, bit_of, drive, note, read_pins, tick
from core.chip.kernels.records import DATA, FETCHES, READS
from core.chip.kernels.switches import settle
from core.support.jit import Record, entry, inline, noinline
from core.vcs.hardware.bus import is_ram, read, write
from core.vcs.hardware.cartridge.cartridge import rom_offset
from core.vcs.hardware.cartridge.ram import copy_extra_ram
from core.vcs.hardware.frame import begin_step, end_step
from core.vcs.hardware.intrinsics import assign
from core.vcs.hardware.machine import CYCLES_PER_LINE
from core.vcs.hardware.registers import VSYNC

NOT_YET = -1
SOCKET = np.dtype(
    [
        ("wait", "i8"),  # Cycles for which WSYNC still holds RDY low.
        ("idle", "i8"),  # Cycles since an opcode was fetched, or a frame ended.
        ("frames", "i8"),
        # These count cycles since the chip was plugged in, or are `NOT_YET`.
        ("vsync_at", "i8"),
        ("booted_at", "i8"),  # The first VSYNC that came a frame's length after another.
        ("differs_at", "i8"),  # When the bus first differed from lane 0's.
    ]
)
_SHORTEST_FRAME, _LONGEST_FRAME = 200 * CYCLES_PER_LINE, 330 * CYCLES_PER_LINE
_LONGEST_INSTRUCTION = 8
_ADDRESS_PINS = 0x1FFF  # Those of the 6507.
_BEGIN, _END, _ACCESS = range(3)


@entry
def run_on_consoles(
    tables: np.ndarray,
    copies: np.ndarray,
    machine: np.ndarray,
    states: np.ndarray,
    extra_ram: np.ndarray,
    sockets: np.ndarray,
    actions: np.ndarray,
    watched: np.ndarray,
    trace: np.ndarray,
) -> int:
    """Stops early where a frame of lane 0 ends, and returns how many half-cycles it has made."""
    t, c, m = tables[0], copies[0], machine[0]
    frames = sockets[0].frames
    for step in range(len(trace)):
        if tick(t, c):
            read_pins(t, c)
            for lane in range(c.lanes):
                socket, alive = sockets[lane], bit_of(c.live, 0, lane)
                differs = _visible(c.pins[lane]) != _visible(c.pins[0]) or not alive
                if differs and socket.differs_at == NOT_YET:
                    socket.differs_at = c.half_cycles // 2
                if alive:
                    if not states[lane].mid_step:
                        action = actions[min(socket.frames, len(actions) - 1)]
                        _in_console(m, states[lane], extra_ram[lane], _BEGIN, action)
                    _serve(c, lane, m, states[lane], extra_ram[lane], socket)
            answer(t, c)
        else:
            for lane in range(c.lanes):
                socket, state = sockets[lane], states[lane]
                c.ready[lane] = socket.wait == 0
                if state.mid_step and _frame_is_over(state, socket, bit_of(c.level, t.bus[FETCHES], lane)):
                    _in_console(m, state, extra_ram[lane], _END, 0)
                    socket.frames += 1
                    socket.idle = 0
            drive(t, c, t.ready, c.ready, 0)
            settle(t, c)
        note(c, watched, trace, step)
        if sockets[0].frames != frames:
            return step + 1
    return len(trace)


@inline
def _frame_is_over(state: Record, socket: Record, fetches: int) -> bool:
    """The console ends a frame between instructions. A lesion may hide those: the 6507 has no SYNC pin."""
    between = socket.wait == 0 and (fetches == 1 or socket.idle > _LONGEST_INSTRUCTION)
    return (state.cpu.left <= 0 and between) or socket.idle > _LONGEST_FRAME


@inline
def _visible(pins: int) -> int:
    """What the console can tell: the address, the direction, and a byte that is written."""
    return pins & (_ADDRESS_PINS | (1 << READS if (pins >> READS) & 1 else 0xFF << DATA))


@inline
def _serve(c: Record, lane: int, m: Record, state: Record, extra_ram: np.ndarray, socket: Record) -> None:
    """One cycle of the bus. The console counts an access at the cycle's end."""
    pins, cpu, waits = c.pins[lane], state.cpu, socket.wait > 0
    address = pins & 0xFFFF
    cpu.cycle += 1
    if waits:
        socket.wait -= 1
    elif (pins >> FETCHES) & 1:
        cpu.left, cpu.pc, socket.idle = cpu.left - 1, address, 0
    else:
        socket.idle += 1

    if not (pins >> READS) & 1:
        was_syncing = state.tia.registers[VSYNC]
        socket.wait = max(socket.wait, _in_console(m, state, extra_ram, _ACCESS, pins))
        if state.tia.registers[VSYNC] and not was_syncing:
            _note_vsync(socket, c.half_cycles // 2)
        return
    if address & 0x1000 and m.plain[address & 0xFFF]:
        cpu.bus = int64(m.rom[rom_offset(state, address)])
    elif is_ram(address) and not m.board.listens:
        cpu.bus = int64(state.ram[address & 0x7F])
    elif not waits:  # A read that WSYNC repeats has its side effects once.
        _in_console(m, state, extra_ram, _ACCESS, pins)
    c.answer[lane] = cpu.bus


@inline
def _note_vsync(socket: Record, cycle: int) -> None:
    follows = socket.vsync_at != NOT_YET and _SHORTEST_FRAME <= cycle - socket.vsync_at <= _LONGEST_FRAME
    if follows and socket.booted_at == NOT_YET:
        socket.booted_at = cycle
    socket.vsync_at = cycle


@noinline
def _in_console(m: Record, state: Record, extra_ram: np.ndarray, job: int, word: int) -> int:
    """Do a job with a lane's state in the machine. Returns the cycles for which it halts the CPU."""
    assign(m, state)
    copy_extra_ram(m, m.extra_ram, extra_ram)
    wait = 0
    if job == _BEGIN:
        begin_step(m, word)
    elif job == _END:
        end_step(m)
    elif (word >> READS) & 1:
        read(m, m.cpu, word & 0xFFFF)
    else:
        cycle = m.cpu.cycle
        write(m, m.cpu, word & 0xFFFF, (word >> DATA) & 0xFF, False)
        wait, m.cpu.cycle = m.cpu.cycle - cycle, cycle
    assign(state, m)
    copy_extra_ram(m, extra_ram, m.extra_ram)
    return wait
