"""The clock and the pins, and runs with nothing or flat memory on the bus.

Every run makes `len(trace)` half-cycles, and notes the `watched` nodes after each: (steps, nodes, words).
"""

import numpy as np
from numba import int64

from core.chip.kernels.lanes import WORD, put, row
from core.chip.kernels.records import BUS_PINS, DATA, DRIVER, READS
from core.chip.kernels.switches import disturb, settle
from core.support.jit import Record, entry, inline


@entry
def run_bare(tables: np.ndarray, copies: np.ndarray, watched: np.ndarray, trace: np.ndarray) -> None:
    for step in range(len(trace)):
        tick(tables[0], copies[0])
        note(copies[0], watched, trace, step)


@entry
def run_on_memory(
    tables: np.ndarray,
    copies: np.ndarray,
    memory: np.ndarray,
    writable: bool,
    watched: np.ndarray,
    trace: np.ndarray,
) -> None:
    """`memory` is (lanes, 65536)."""
    t, c = tables[0], copies[0]
    for step in range(len(trace)):
        if tick(t, c):
            read_pins(t, c)
            for lane in range(c.lanes):
                pins = c.pins[lane]
                if (pins >> READS) & 1:
                    c.answer[lane] = memory[lane, pins & 0xFFFF]
                elif writable:
                    memory[lane, pins & 0xFFFF] = (pins >> DATA) & 0xFF
            answer(t, c)
        note(c, watched, trace, step)


@inline
def tick(t: Record, c: Record) -> int:
    """Invert the clock and settle. Returns its new level."""
    put(c.level, DRIVER + t.clock, ~row(c.level, DRIVER + t.clock))
    disturb(c, t.component[t.clock])
    settle(t, c)
    c.half_cycles += 1
    return c.level[DRIVER + t.clock, 0] & 1


@inline
def note(c: Record, watched: np.ndarray, trace: np.ndarray, step: int) -> None:
    for place in range(len(watched)):
        for word in range(c.level.shape[1]):
            trace[step, place, word] = c.level[watched[place], word]


@inline
def bit_of(table: np.ndarray, index: int, lane: int) -> int:
    return (table[index, lane >> 6] >> (lane & 63)) & 1


@inline
def read_pins(t: Record, c: Record) -> None:
    """Turn the bus from a row for each pin into a number for each lane."""
    for lane in range(c.lanes):
        c.pins[lane] = 0
    for word in range(c.level.shape[1]):
        for pin in range(BUS_PINS):
            bits = c.level[t.bus[pin], word]
            for lane in range(min(c.lanes - WORD * word, WORD)):
                c.pins[WORD * word + lane] |= ((bits >> lane) & 1) << pin


@inline
def answer(t: Record, c: Record) -> None:
    for bit in range(8):
        drive(t, c, int64(t.bus[DATA + bit]), c.answer, bit)
    settle(t, c)


@inline
def drive(t: Record, c: Record, node: int, numbers: np.ndarray, bit: int) -> None:
    """Drive a pin in each lane with one bit of that lane's number."""
    for word in range(c.level.shape[1]):
        bits = 0
        for lane in range(min(c.lanes - WORD * word, WORD)):
            bits |= ((numbers[WORD * word + lane] >> bit) & 1) << lane
        if bits != c.level[DRIVER + node, word]:
            c.level[DRIVER + node, word] = bits
            disturb(c, t.component[node])
