"""Carries shadows through one instruction, by working it out again on both sides of each node it reads."""

import numpy as np
from numba import int64

from core.hardware import opcodes as op
from core.hardware.alu import operate
from core.hardware.bus import is_ram, is_tia, peek, rom_source
from core.hardware.intrinsics import local_copy
from core.hardware.jit import Record, inline, outline
from core.twin.controls import port_shadow
from core.twin.shadows import (
    CARRY,
    CONTENT,
    CPU_SLOTS,
    DEEPLIFT,
    DOWN,
    EVERY_NODE,
    MOST_TERMS,
    NO_SLOT,
    NZ,
    OVERFLOW,
    RAM_SLOT,
    SP,
    SUPERCHIP_SLOT,
    UP,
    A,
    X,
    Y,
    carrier,
    change_by,
    link,
    merge,
    new_node,
    node_of,
    shadow,
    span,
    unwrapped,
)

# After the registers come these of an instruction's inputs, and these of its changes.
OPERAND, INDEX, BASE_LOW, BASE_HIGH = range(CPU_SLOTS, CPU_SLOTS + 4)
RESULT, ADDRESS = range(CPU_SLOTS, CPU_SLOTS + 2)

# What operations take and give. M is the operand or the result, and N stands for the flags N and Z.
_FLOWS = """
LDA PLA: M>AN    LDX: M>XN    LDY: M>YN    LAX: M>AXN    STA PHA: A>M    STX: X>M    STY: Y>M
TAX: A>XN    TAY: A>YN    TXA: X>AN    TYA: Y>AN    TSX: S>XN    TXS: X>S    CLC SEC: >C    CLV: >V
ORA AND EOR: AM>AN    ADC SBC: AMC>ANCV    CMP: AM>NC    CPX: XM>NC    CPY: YM>NC    BIT: AM>NV
ASL LSR: M>MNC    ROL ROR: MC>MNC    INC DEC: M>MN    INX DEX: X>XN    INY DEY: Y>YN
PHP: NCV>M    PLP: M>NCV    SLO SRE: AM>AMNC    RLA: AMC>AMNC    RRA ISB: AMC>AMNCV    DCP: AM>MNC
SAX SHA: AX>M    SHX: X>M    SHY: Y>M    SHS: AX>MS    ANC ASR: AM>ANC    ARR: AMC>ANCV    ANE: AXM>AN
LXA: AM>AXN    SBX: AXM>XNC    LAS: SM>AXSN
"""


def _flow_tables() -> np.ndarray:
    """By opcode, a bit for each input that it takes, and one for each change that it gives."""
    tables, names = np.zeros((2, 256), np.int64), []
    for word in _FLOWS.split():
        if ">" not in word:
            names.append(word.rstrip(":"))
            continue
        for table, letters in zip(tables, word.split(">"), strict=True):
            table[np.isin(op.MNEMONICS, names)] = sum(1 << "AXYSNCVM".index(letter) for letter in letters)
        names = []
    return tables


_TAKES, _GIVES = _flow_tables()
_COPIES = np.isin(op.MNEMONICS, "LDA PLA LDX LDY LAX STA PHA STX STY TAX TAY TXA TYA TSX TXS".split())  # noqa: SIM905
_INDEX_SLOT = np.select(
    [np.isin(op.MODE, (op.ZPX, op.ABX)), np.isin(op.MODE, (op.ZPY, op.ABY, op.IZY))], [X, Y], NO_SLOT
)


@inline
def memory_slot(m: Record, address: int) -> int:
    if is_ram(address):
        return RAM_SLOT + (address & 0x7F)
    if m.wiring.superchip and address & 0x1F00 == 0x1000:
        return SUPERCHIP_SLOT + (address & 0x7F)
    return NO_SLOT


@inline
def _memory_shadow(m: Record, t: Record, address: int) -> int:
    slot = memory_slot(m, address)
    if slot == NO_SLOT and t.patched and rom_source(m, address) >= 0:
        return t.rom[rom_source(m, address)]
    return t.shadows[slot]


@inline
def propagate(opcode: int, m: Record, t: Record, before: Record, address: int, operand: int) -> int:
    """Shadow the registers after an instruction that has just run. Returns the shadow of its result."""
    takes, gives, mode = _TAKES[opcode], _GIVES[opcode], op.MODE[opcode]
    taken = index = low = high = 0
    if mode == op.ACC:
        taken = t.shadows[A]
    elif mode == op.IMM:
        taken = _memory_shadow(m, t, before.pc + 1) if t.patched else 0
    elif op.ACCESS[opcode] & op.READS:
        is_port = not address & 0x1000 and (is_tia(address) or not is_ram(address))
        taken = port_shadow(m, t, address) if is_port else _memory_shadow(m, t, address)
        # A write that would land elsewhere cannot be shadowed, so only plain reads follow their address.
        if op.ACCESS[opcode] == op.READS and t.rule != CONTENT:
            index = t.shadows[_INDEX_SLOT[opcode]]
            low, high = _base_shadows(m, t, before, mode)

    registers = 0
    for slot in range(CPU_SLOTS):
        registers |= t.shadows[slot] if takes >> slot & 1 else 0
    if not index | low | high and (_COPIES[opcode] or not registers | taken):
        result = registers | taken
        for slot in range(CPU_SLOTS):
            if gives >> slot & 1:
                t.shadows[slot] = result
    else:
        for slot in range(CPU_SLOTS):
            t.inputs[slot] = t.shadows[slot] if takes >> slot & 1 else 0
        t.inputs[OPERAND], t.inputs[INDEX], t.inputs[BASE_LOW], t.inputs[BASE_HIGH] = taken, index, low, high
        result = _differentiate(m, t, before, opcode, address, operand)
    if mode == op.ACC:
        t.shadows[A] = result
    return result


@inline
def _base_shadows(m: Record, t: Record, before: Record, mode: int) -> tuple[int, int]:
    """The shadows of the two bytes of the address to which the index is added."""
    if mode == op.IZY or mode == op.IZX:
        pointer = peek(m, before.pc + 1) + (before.x if mode == op.IZX else 0) & 0xFF
        return _memory_shadow(m, t, pointer), _memory_shadow(m, t, pointer + 1)
    if not t.patched or mode == op.PULL:
        return 0, 0
    return _memory_shadow(m, t, before.pc + 1), _memory_shadow(m, t, before.pc + 2) if mode >= op.ABS else 0


@outline
def _differentiate(m: Record, t: Record, before: Record, opcode: int, address: int, operand: int) -> int:
    """`t.changes` gets two rows for each node among `t.inputs`, and one pair of them makes the shadows."""
    count, operation = 0, int64(op.OPERATION[opcode])
    result = operate(local_copy(before), operation, operand, address)
    for index in range(BASE_HIGH + 1):
        node = node_of(t.inputs[index])
        for term in range(count):
            node = 0 if node == t.terms[term] else node
        if node:
            t.terms[count] = node
            _evaluate(m, t, before, opcode, address, operand, result, node, count)
            count += 1
    chosen, node = 0, t.terms[0]
    if count > 1:
        if t.rule == DEEPLIFT:
            _evaluate(m, t, before, opcode, address, operand, result, EVERY_NODE, MOST_TERMS)
        chosen, node = _merge_changes(t, count, RESULT if _GIVES[opcode] >> RESULT & 1 else NZ)
    for slot in range(CPU_SLOTS):
        if _GIVES[opcode] >> slot & 1:
            t.shadows[slot] = _shadow_of(t, node, chosen, slot)
    return _shadow_of(t, node, chosen, RESULT)


@inline
def _shadow_of(t: Record, node: int, term: int, column: int) -> int:
    return shadow(node, t.changes[2 * term, column], t.changes[2 * term + 1, column])


@inline
def _evaluate(
    m: Record,
    t: Record,
    before: Record,
    opcode: int,
    address: int,
    operand: int,
    result: int,
    node: int,
    term: int,
) -> None:
    """Note what would change if the instruction ran one step of a node up, and one step down."""
    after, inputs = m.cpu, t.inputs
    for row, side in ((2 * term, UP), (2 * term + 1, DOWN)):
        cpu = local_copy(before)
        cpu.a = cpu.a + change_by(inputs[A], node, side) & 0xFF
        cpu.x = cpu.x + change_by(inputs[X], node, side) & 0xFF
        cpu.y = cpu.y + change_by(inputs[Y], node, side) & 0xFF
        cpu.sp = cpu.sp + change_by(inputs[SP], node, side) & 0xFF
        cpu.nz += change_by(inputs[NZ], node, side)
        cpu.carry = cpu.carry + change_by(inputs[CARRY], node, side) & 1
        cpu.overflow = cpu.overflow + change_by(inputs[OVERFLOW], node, side) & 1
        shift = change_by(inputs[INDEX], node, side) + change_by(inputs[BASE_LOW], node, side)
        shift += change_by(inputs[BASE_HIGH], node, side) << 8
        byte = operand + change_by(inputs[OPERAND], node, side)
        if shift:
            place = address + shift & (0xFF if op.MODE[opcode] <= op.ZPY else 0xFFFF)
            byte = peek(m, place) + change_by(_memory_shadow(m, t, place), node, side)
        changes = t.changes
        changes[row, RESULT] = operate(cpu, int64(op.OPERATION[opcode]), byte & 0xFF, address) - result
        changes[row, A], changes[row, X], changes[row, Y] = cpu.a - after.a, cpu.x - after.x, cpu.y - after.y
        changes[row, SP], changes[row, NZ], changes[row, ADDRESS] = (
            cpu.sp - after.sp,
            cpu.nz - after.nz,
            shift,
        )
        changes[row, CARRY], changes[row, OVERFLOW] = cpu.carry - after.carry, cpu.overflow - after.overflow


@inline
def _merge_changes(t: Record, count: int, key: int) -> tuple[int, int]:
    """Returns the term whose changes the instruction's outputs take, and the node that they then follow."""
    if t.rule == DEEPLIFT and span(_shadow_of(t, 1, MOST_TERMS, key)):
        return MOST_TERMS, _share_out(t, count, key)
    # Where every node moves the address, they merge there, and the table stays as crooked as it is.
    by_address = True
    for term in range(count):
        by_address &= _shadow_of(t, 1, term, ADDRESS) != 0
    moving, first_node = 0, t.terms[0]
    for term in range(count):
        packed = _shadow_of(t, t.terms[term], term, ADDRESS if by_address else key)
        t.terms[term] = packed if by_address else unwrapped(t, packed)
        moving += span(t.terms[term]) != 0
    chosen = carrier(t, count)
    if moving < 2:
        return chosen, node_of(t.terms[chosen]) if t.terms[chosen] else first_node
    return chosen, merge(t, count, span(t.terms[chosen]), 1.0 if by_address else np.inf)


@inline
def _share_out(t: Record, count: int, key: int) -> int:
    """DeepLIFT's merge: each node gets its own effect, and an equal part of what only all together do."""
    node, joint = new_node(t), span(_shadow_of(t, 1, MOST_TERMS, key))
    interaction = joint
    for term in range(count):
        interaction -= span(_shadow_of(t, 1, term, key))
    for term in range(count):
        link(t, node, t.terms[term], (span(_shadow_of(t, 1, term, key)) + interaction / count) / joint, joint)
    return node
