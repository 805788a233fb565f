"""The pass that turns one frame's instructions into its dependence graph.

An instruction's node is linked to the last definition of each place that it uses (data dependence), and to
the predicate of the innermost open region (control dependence). A branch opens a region, which closes at its
immediate post-dominator (Xin and Zhang 2007, "Efficient online detection of dynamic control dependence").
"""

import numpy as np

from core.support.jit import Record, entry, inline, noinline
from core.vcs.hardware.bus import is_ram
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.trace.chips import link_read, store
from core.vcs.trace.def_use import def_use_masks
from core.vcs.trace.nodes import ADDRESS, MOST_REGIONS, TIMING, VALUE, link, new_node, new_result
from core.vcs.trace.places import CLOCK, FLAGS, NOWHERE, SP, ZERO, A, X, Y

MOST_NODES_PER_ROW = 3 * 11  # BRK pushes three bytes. With the stack in the TIA, one may strobe HMOVE.
_STACK = 0x100
_UNTIL_RETURN, _UNTIL_JUMP = -2, -3  # A region's `until` is one of these, or an offset in the ROM.

# By opcode, a bit for each place from `A` on. Of BIT's flags only Z depends on A, so Z has its own node.
USES, DEFS = def_use_masks(*"AXYSCVNZ") | (op.MODE == op.ACC)
USES[op.OPERATION == op.BIT] = 0
DEFS[op.OPERATION == op.BIT] &= ~(1 << (ZERO - A))
_INDEXED_MODES = (op.ZPX, op.ABX, op.IZX), (op.ZPY, op.ABY, op.IZY), (op.PUSH, op.PULL)
_INDEXED_BY = np.select([np.isin(op.MODE, modes) for modes in _INDEXED_MODES], [X, Y, SP], NOWHERE)


@entry
def build_graph(rows: np.ndarray, joins: np.ndarray, builders: np.ndarray, nodes: np.ndarray) -> None:
    """Add the nodes of `rows`, going on from the builder's row, until they end or `nodes` is nearly full.

    `joins` holds the immediate post-dominator of each branch, by its offset in the ROM.
    """
    builder = builders[0]
    while builder.row < len(rows) and builder.count + MOST_NODES_PER_ROW <= len(nodes):
        row = rows[builder.row]
        builder.first_cells[0], builder.first_cells[1] = row.first_cells[0], row.first_cells[1]
        _close_regions(builder, row.code)
        if op.MODE[row.opcode] == op.REL:
            predicate = new_result(builder, nodes)
            _link_registers(builder, nodes, predicate, row.opcode)
            _branch_on(builder, nodes, predicate, joins[row.code])
        elif op.JMP <= op.OPERATION[row.opcode] <= op.BRK:
            _transfer(builder, nodes, rows, row)
        else:
            _compute(builder, nodes, row)
        builder.row += 1


@inline
def _compute(builder: Record, nodes: np.ndarray, row: Record) -> None:
    opcode, mode, node = row.opcode, op.MODE[row.opcode], new_result(builder, nodes)
    _link_registers(builder, nodes, node, opcode)
    if _INDEXED_BY[opcode] != NOWHERE:
        link(nodes, node, builder.last_def[_INDEXED_BY[opcode]], ADDRESS)
    if mode == op.IZX or mode == op.IZY:
        _link_word(builder, nodes, node, (row.argument + (row.x if mode == op.IZX else 0)) & 0xFF, ADDRESS)
    if op.ACCESS[opcode] & op.READS:
        link_read(builder, nodes, node, row.address, row.operand, VALUE)
    if op.OPERATION[opcode] == op.BIT:
        builder.last_def[ZERO] = masked = new_node(builder, nodes)
        link(nodes, masked, node, VALUE)
        link(nodes, masked, builder.last_def[A], VALUE)
    written = node
    if op.SLO <= op.OPERATION[opcode] <= op.ISB:  # What these write back does not involve the accumulator.
        written = _without_accumulator(builder, nodes, node, op.OPERATION[opcode])
    for bit in range(8):
        if (DEFS[opcode] >> bit) & 1:
            builder.last_def[A + bit] = node
    if op.ACCESS[opcode] & op.WRITES:
        store(builder, nodes, written, row.address, row.result)


@inline
def _without_accumulator(builder: Record, nodes: np.ndarray, node: int, operation: int) -> int:
    whole, part = nodes[node], new_node(builder, nodes)
    left_out = 2 if operation == op.ISB else 1  # A is the first value linked, and the carry the second.
    for each in range(whole.links):
        if whole.kind[each] == VALUE and left_out:
            left_out -= 1
        else:
            link(nodes, part, whole.parent[each], whole.kind[each])
    return part


@noinline
def _link_registers(builder: Record, nodes: np.ndarray, node: int, opcode: int) -> None:
    for bit in range(8):
        if (USES[opcode] >> bit) & 1:
            link(nodes, node, builder.last_def[A + bit], VALUE)


@noinline
def _link_word(builder: Record, nodes: np.ndarray, node: int, address: int, kind: int) -> None:
    for at in range(address, address + 2):
        link_read(builder, nodes, node, at, 0, kind)


@inline
def _transfer(builder: Record, nodes: np.ndarray, rows: np.ndarray, row: Record) -> None:
    """Jumps, calls and returns. A jump to a computed address decides all that runs up to the next jump."""
    operation, top = op.OPERATION[row.opcode], _STACK | ((row.sp + 1) & 0xFF)
    if operation == op.JSR or operation == op.BRK:
        for pushed in range(2 if operation == op.JSR else 3):
            node = new_result(builder, nodes)
            for flag in range(len(FLAGS) if pushed == 2 else 0):
                link(nodes, node, builder.last_def[FLAGS[flag]], VALUE)
            store(builder, nodes, node, _STACK | ((row.sp - pushed) & 0xFF), 0)
        _open_region(builder, builder.predicate[builder.depth], _UNTIL_RETURN)
    elif operation == op.RTI or (operation == op.RTS and _is_return_address(builder, nodes, rows, top)):
        if operation == op.RTI:
            node = new_result(builder, nodes)
            link_read(builder, nodes, node, top, 0, VALUE)
            for place in FLAGS:
                builder.last_def[place] = node
        while builder.depth > 0 and builder.until[builder.depth] != _UNTIL_RETURN:
            builder.depth -= 1
        builder.depth = max(builder.depth - 1, 0)
    else:
        if builder.until[builder.depth] == _UNTIL_JUMP:
            builder.depth -= 1
        if op.MODE[row.opcode] != op.ABS:
            predicate = new_result(builder, nodes)
            _link_word(builder, nodes, predicate, top if operation == op.RTS else row.address, VALUE)
            _branch_on(builder, nodes, predicate, _UNTIL_JUMP)


@inline
def _is_return_address(builder: Record, nodes: np.ndarray, rows: np.ndarray, address: int) -> bool:
    """Programs also push an address of their own making, and jump to it with RTS."""
    node = builder.last_def[address & 0x7F]
    return (
        not is_ram(address) or node < builder.places or op.OPERATION[rows[nodes[node].row].opcode] == op.JSR
    )


@noinline
def _branch_on(builder: Record, nodes: np.ndarray, predicate: int, until: int) -> None:
    """A predicate governs what runs until its paths reconverge, and the time until the next WSYNC."""
    if builder.depth > 0 and builder.until[builder.depth] == until:
        builder.depth -= 1  # As in a loop. The new predicate already depends on the old.
    _open_region(builder, predicate, until)
    clock = new_node(builder, nodes)
    link(nodes, clock, builder.last_def[CLOCK], VALUE)
    link(nodes, clock, predicate, TIMING)
    builder.last_def[CLOCK] = clock


@inline
def _open_region(builder: Record, predicate: int, until: int) -> None:
    builder.depth = min(builder.depth + 1, MOST_REGIONS - 1)
    builder.predicate[builder.depth], builder.until[builder.depth] = predicate, until


@inline
def _close_regions(builder: Record, code: int) -> None:
    for depth in range(builder.depth, 0, -1):
        if builder.until[depth] == code:
            builder.depth = depth - 1
