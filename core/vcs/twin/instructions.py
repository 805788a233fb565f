"""Tangents through one instruction, by executing it again on both sides of each node that it reads."""

import numpy as np
from numba import int64

from core.support.jit import Kernel, Record, inline, noinline
from core.vcs.hardware.bus import is_ram, peek, reached, rom_source
from core.vcs.hardware.cartridge.cartridge import rom_offset
from core.vcs.hardware.cartridge.ram import NO_CELL, cell_at
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.cpu.alu import operate
from core.vcs.hardware.intrinsics import local_copy, unlikely
from core.vcs.trace.def_use import def_use_masks
from core.vcs.twin.controls import port_tangent
from core.vcs.twin.lists import (
    append,
    change_by,
    finished,
    first_term,
    length,
    reserve,
    single,
    without_first,
)
from core.vcs.twin.merging import merge, new_node, pivot, record_weight, unwrapped
from core.vcs.twin.tangents import (
    CARRY,
    CARTRIDGE_SLOT,
    CONTENT,
    CPU_SLOTS,
    DEEPLIFT,
    DOWN,
    EVERY_NODE,
    NO_SLOT,
    NZ,
    OVERFLOW,
    RAM_SLOT,
    SP,
    UP,
    A,
    X,
    Y,
    change,
    node_of,
    pack,
    perturb_registers,
    span,
)

# After the registers come these of an instruction's inputs, and these of its changes.
OPERAND, INDEX, BASE_LOW, BASE_HIGH = range(CPU_SLOTS, CPU_SLOTS + 4)
RESULT, ADDRESS = range(CPU_SLOTS, CPU_SLOTS + 2)

# By opcode, a bit for each of the CPU's slots and then one for the operand or result. Branches go elsewhere.
_USES, _DEFS = def_use_masks("A", "X", "Y", "S", "NZ", "C", "V", "M") * (op.MODE != op.REL)
_COPIES = np.isin(op.OPERATION, (*range(op.STY + 1), *range(op.TAX, op.TXS + 1), op.PHA, op.PLA, op.LAX))
# Mostly the flags N and Z are those of a byte that the instruction defines too, and take its tangent.
_NZ_SOURCE = np.select(
    [~op.UNDOCUMENTED & ((_DEFS >> slot) & 1 > 0) for slot in (A, X, Y, RESULT)], [A, X, Y, RESULT], NZ
)
_INDEX_SLOT = np.select(
    [np.isin(op.MODE, (op.ZPX, op.ABX)), np.isin(op.MODE, (op.ZPY, op.ABY, op.IZY))], [X, Y], NO_SLOT
)

Done = tuple[int, int, int]
"""What `cpu.execute` returns: the address, the operand and the result."""
Inputs = tuple[int, ...]
"""A tangent, or a term, for each of the CPU's slots and then for the other things that can be read."""


@inline
def memory_slot(m: Record, address: int, writes: bool) -> int:
    if is_ram(address):
        return RAM_SLOT + (address & 0x7F)
    if not m.board.ram_size or (not writes and address & 0x1000 and m.plain[address & 0xFFF]):
        return NO_SLOT
    return _cartridge_slot(m, address, writes)


@noinline
def _cartridge_slot(m: Record, address: int, writes: bool) -> int:
    first_cells = m.cartridge.first_cells
    cell = cell_at(m.board, first_cells, reached(m.board, first_cells, address, writes), writes)
    return NO_SLOT if cell == NO_CELL else CARTRIDGE_SLOT + cell


@inline
def chip_address(m: Record, address: int, writes: bool) -> int:
    """`reached`, out of the way of ordinary boards."""
    return _reached(m, address, writes) if unlikely(m.board.latch) and not is_ram(address) else address


@noinline
def _reached(m: Record, address: int, writes: bool) -> int:
    return reached(m.board, m.cartridge.first_cells, address, writes)


@inline
def _memory_tangent(m: Record, t: Record, address: int) -> int:
    slot = memory_slot(m, address, False)
    return _rom_tangent(m, t, address) if slot == NO_SLOT and t.patched else t.tangents[slot]


@noinline
def _rom_tangent(m: Record, t: Record, address: int) -> int:
    return t.rom[rom_source(m, address)] if rom_source(m, address) >= 0 else 0


@inline
def propagate(opcode: int, m: Record, t: Record, before: Record, after: Record, done: Done) -> int:
    """Set the registers' tangents after an instruction that has just run. Returns its result's tangent."""
    inputs = _inputs(opcode, m, t, before, done[0])
    a, x, y, sp, nz, carry, overflow, operand, index, low, high = inputs
    tangent = a | x | y | sp | nz | carry | overflow | operand | index | low | high
    if not tangent or (_COPIES[opcode] and not (index | low | high)):  # Constants, or a copy of a byte.
        for slot in range(CPU_SLOTS):
            defined = -((_DEFS[opcode] >> slot) & 1)
            t.tangents[slot] = (t.tangents[slot] & ~defined) | (tangent & defined)
        return tangent
    count, rest = 0, inputs
    most = length(a) + length(x) + length(y) + length(sp) + length(nz) + length(carry) + length(overflow)
    most += length(operand) + length(index) + length(low) + length(high)
    for slot in range(RESULT + 1):
        if _makes_list(opcode, slot):
            t.defined[slot] = reserve(t, most)
    node = _highest_node(t, rest)
    while node:
        terms, rest = _take(t, rest, node)
        up = _changes(opcode, m, t, before, after, done, terms, node, UP)
        down = _changes(opcode, m, t, before, after, done, terms, node, DOWN)
        moves = t.rule == DEEPLIFT  # There, nodes that do nothing alone may still act together.
        for slot in range(RESULT + 1):
            if _makes_list(opcode, slot):
                term = pack(node, up[slot], down[slot])
                t.defined[slot] = append(t, t.defined[slot], term)
                moves |= term != 0
        count, node = count + moves, _highest_node(t, rest)
    if count > t.most_terms:  # Only copies of the CPU leave this function, so that it can stay in registers.
        _merge_inputs(opcode, m, t, local_copy(before), local_copy(after), done, inputs)
    for slot in range(CPU_SLOTS):
        if _defines(opcode, slot):
            t.tangents[slot] = finished(t.defined[_NZ_SOURCE[opcode] if slot == NZ else slot])
    result = finished(t.defined[RESULT]) if _defines(opcode, RESULT) else 0
    if op.MODE[opcode] == op.ACC:
        t.tangents[A] = result
    return result


@inline
def _defines(opcode: int, slot: int) -> bool:
    return ((_DEFS[opcode] >> slot) & 1) != 0


@inline
def _makes_list(opcode: int, slot: int) -> bool:
    return _defines(opcode, slot) and (slot != NZ or _NZ_SOURCE[opcode] == NZ)


@inline
def _each(f: Kernel, t: Record, inputs: Inputs, more: int) -> Inputs:
    """`f(t, input, more)` for each. Spelt out, those that an opcode lacks compile to nothing."""
    a, x, y, sp, nz, carry, overflow, operand, index, low, high = inputs
    registers = f(t, a, more), f(t, x, more), f(t, y, more), f(t, sp, more)
    flags = f(t, nz, more), f(t, carry, more), f(t, overflow, more)
    return registers + flags + (f(t, operand, more), f(t, index, more), f(t, low, more), f(t, high, more))


@inline
def _highest_node(t: Record, tangents: Inputs) -> int:
    a, x, y, sp, nz, carry, overflow, operand, index, low, high = _each(_first_of, t, tangents, EVERY_NODE)
    return node_of(max(a, x, y, sp, nz, carry, overflow, operand, index, low, high))


@inline
def _take(t: Record, tangents: Inputs, node: int) -> tuple[Inputs, Inputs]:
    """Each tangent's term for a node that none goes above, and what is left of each."""
    return _each(_first_of, t, tangents, node), _each(_after, t, tangents, node)


@inline
def _first_of(t: Record, tangent: int, node: int) -> int:
    term = first_term(t, tangent)
    return term if node_of(term) >= node else 0


@inline
def _after(t: Record, tangent: int, node: int) -> int:
    return without_first(tangent) if _first_of(t, tangent, node) else tangent


@inline
def _change(_t: Record, term: int, side: int) -> int:
    return change(term, side)


@noinline
def _merge_inputs(
    opcode: int, m: Record, t: Record, before: Record, after: Record, done: Done, inputs: Inputs
) -> None:
    """Make all that is defined follow one node. Each node read gets two rows of `t.changes`: up, down."""
    count, rest, node = 0, inputs, _highest_node(t, inputs)
    while True:
        terms, rest = _take(t, inputs if node == EVERY_NODE else rest, node)
        t.terms[count] = node
        for row in range(2 * count, 2 * count + 2):
            changes = _changes(opcode, m, t, before, after, done, terms, node, DOWN if row & 1 else UP)
            for column in range(len(changes)):
                t.changes[row, column] = changes[column]
        if node == EVERY_NODE:
            break
        count, node = count + 1, _highest_node(t, rest) or EVERY_NODE
        if node == EVERY_NODE and t.rule != DEEPLIFT:
            break
    chosen, node = _merge_changes(t, count, RESULT if _defines(opcode, RESULT) else NZ)
    for slot in range(RESULT + 1):
        t.defined[slot] = single(t, _term(t, node, chosen, slot)) if _defines(opcode, slot) else 0


@inline
def _inputs(opcode: int, m: Record, t: Record, before: Record, address: int) -> Inputs:
    """The tangents of all that an instruction reads."""
    uses, mode, tangents = _USES[opcode], op.MODE[opcode], t.tangents
    operand = index = low = high = 0
    if mode == op.ACC:
        operand = tangents[A]
    elif mode == op.IMM:
        operand = _rom_tangent(m, t, before.pc + 1) if t.patched else 0
    elif op.ACCESS[opcode] & op.READS:
        address = chip_address(m, address, False)
        if not (address & 0x1000) and not is_ram(address):
            operand = port_tangent(m, t, address, before.cycle + op.CYCLES[opcode])
        else:
            operand = _memory_tangent(m, t, address)
        # A write that would land elsewhere has no tangent, so only plain reads follow their address.
        if op.ACCESS[opcode] == op.READS and t.rule != CONTENT:
            index = tangents[_INDEX_SLOT[opcode]]
            if mode == op.IZX or mode == op.IZY or (t.patched and mode != op.PULL):
                low, high = _base_tangents(m, t, before.pc, before.x, mode)
    return (
        tangents[A] if (uses >> A) & 1 else 0,
        tangents[X] if (uses >> X) & 1 else 0,
        tangents[Y] if (uses >> Y) & 1 else 0,
        tangents[SP] if (uses >> SP) & 1 else 0,
        tangents[NZ] if (uses >> NZ) & 1 else 0,
        tangents[CARRY] if (uses >> CARRY) & 1 else 0,
        tangents[OVERFLOW] if (uses >> OVERFLOW) & 1 else 0,
        operand,
        index,
        low,
        high,
    )


@noinline
def _base_tangents(m: Record, t: Record, pc: int, x: int, mode: int) -> tuple[int, int]:
    """The tangents of the two bytes of the address to which the index is added."""
    if mode == op.IZY or mode == op.IZX:
        pointer = (peek(m, pc + 1) + (x if mode == op.IZX else 0)) & 0xFF
        return _memory_tangent(m, t, pointer), _memory_tangent(m, t, pointer + 1)
    return _rom_tangent(m, t, pc + 1), _rom_tangent(m, t, pc + 2) if mode >= op.ABS else 0


@inline
def _changes(
    opcode: int,
    m: Record,
    t: Record,
    before: Record,
    after: Record,
    done: Done,
    terms: Inputs,
    node: int,
    side: int,
) -> tuple[int, ...]:
    """What one step of a node would alter: the registers, the result and the address."""
    cpu, (address, operand, result) = local_copy(before), done
    changes = _each(_change, t, terms, side)
    perturb_registers(cpu, changes)
    shift = changes[INDEX] + changes[BASE_LOW] + (changes[BASE_HIGH] << 8)
    operand += changes[OPERAND]
    if shift:
        wrap = 0xFF if op.MODE[opcode] <= op.ZPY else 0xFFFF
        operand = _read_perturbed(m, t, (address + shift) & wrap, node, side)
    other = operate(cpu, int64(op.OPERATION[opcode]), operand & 0xFF, address)
    return (
        cpu.a - after.a,
        cpu.x - after.x,
        cpu.y - after.y,
        cpu.sp - after.sp,
        cpu.nz - after.nz,
        cpu.carry - after.carry,
        cpu.overflow - after.overflow,
        other - result,
        shift,
    )


@inline
def _read_perturbed(m: Record, t: Record, address: int, node: int, side: int) -> int:
    if address & 0x1000 and m.plain[address & 0xFFF] and not t.patched:
        return int64(m.rom[rom_offset(m, address)])
    return _read_anywhere(m, t, address, node, side)


@noinline
def _read_anywhere(m: Record, t: Record, address: int, node: int, side: int) -> int:
    return peek(m, address) + change_by(t, _memory_tangent(m, t, address), node, side)


@inline
def _term(t: Record, node: int, term: int, column: int) -> int:
    return pack(node, t.changes[2 * term, column], t.changes[2 * term + 1, column])


@inline
def _merge_changes(t: Record, count: int, key: int) -> tuple[int, int]:
    """Returns the term whose changes the instruction's outputs take, and the node that they then follow."""
    if t.rule == DEEPLIFT and span(_term(t, 1, count, key)):
        return count, _merge_deeplift(t, count, key)
    # Where every node moves the address, they merge there, and the table keeps its true response.
    by_address = True
    for term in range(count):
        by_address &= _term(t, 1, term, ADDRESS) != 0
    moving, first_node = 0, t.terms[0]
    for term in range(count):
        found = _term(t, t.terms[term], term, ADDRESS if by_address else key)
        t.terms[term] = found if by_address else unwrapped(t, found)
        moving += span(t.terms[term]) != 0
    chosen = pivot(t, count)
    if moving < 2:
        return chosen, node_of(t.terms[chosen]) if t.terms[chosen] else first_node
    return chosen, merge(t, count, chosen, span(t.terms[chosen]), 1.0 if by_address else np.inf)


@inline
def _merge_deeplift(t: Record, count: int, key: int) -> int:
    """Each of k nodes gets its own effect, and an equal part of what only all together do.

        weight_i = (span_i + (joint - sum of all spans) / k) / joint

    So the contributions sum to the change from the baseline, as in DeepLIFT (Shrikumar et al. 2017).
    """
    node, joint = new_node(t), span(_term(t, 1, count, key))
    interaction = joint
    for term in range(count):
        interaction -= span(_term(t, 1, term, key))
    for term in range(count):
        share = span(_term(t, 1, term, key)) + interaction / count
        record_weight(t, node, t.terms[term], share / joint, joint)
    return node
