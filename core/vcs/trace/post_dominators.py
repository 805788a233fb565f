"""Where the two ways out of each branch reconverge: its immediate post-dominator.

An instruction post-dominates n if every path from n to the exit goes through it:

    pdom(n) = {n} + the intersection of pdom(s) over the successors s of n

The nearest one after n is the immediate one, and what runs in between is control dependent on n (Ferrante,
Ottenstein and Warren 1987, "The program dependence graph and its use in optimization"). They are the
dominators of the reversed graph, which networkx finds as in Cooper, Harvey and Kennedy (2001).

The control-flow graph is what ran, completed by reading the ROM along the sides that did not. Its nodes are
offsets in the ROM image, so banks are told apart. A call is one step; a return or a frame's end is the exit.
An edge is one integer, `(before << 20) | after`: thousands of tuples would set off the garbage collector.
"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.machine import MAX_ROM

EXIT = MAX_ROM
_BITS = EXIT.bit_length()
_AFTER = (1 << _BITS) - 1
_BANK = 0x1000
_OPERATION, _MODE, _LENGTH = op.OPERATION.tolist(), op.MODE.tolist(), op.LENGTH.tolist()
# Code that did not run is followed no further at what is likely data, an unknown target or a restart.
_DEAD_END = (op.UNDOCUMENTED | np.isin(op.OPERATION, (op.BRK, op.TXS)) | (op.MODE == op.IND)).tolist()


def executed_edges(rows: np.ndarray) -> set[int]:
    """The edges of the control-flow graph that one frame's instructions went along."""
    code, operation = rows["code"].astype(np.int64), op.OPERATION[rows["opcode"]]
    calls, returns = (
        (operation == op.JSR) | (operation == op.BRK),
        (operation == op.RTS) | (operation == op.RTI),
    )
    depth = np.cumsum(calls.astype(np.int64) - returns)
    never_return = calls & (np.minimum.accumulate(depth[::-1])[::-1] >= depth)
    following = np.append(code[1:], EXIT)
    following = np.where(calls, code + np.where(operation == op.JSR, 3, 2), following)
    following[returns | never_return] = EXIT
    return set(((code << _BITS) | following)[(code >= 0) & (following >= 0)].tolist())


def immediate_post_dominators(image: bytes, taken: set[int], bank: int = _BANK) -> NDArray[np.int32]:
    """For each branch's offset in the ROM, the first offset that every path from it reaches, or `EXIT`.

    `bank` is 2 KB where only the lower half of the cartridge's addresses is switched.
    """
    import networkx

    edges = taken | _untaken(image, taken, bank)
    befores, afters = [edge >> _BITS for edge in edges], [edge & _AFTER for edge in edges]
    forks = {at for at, ways in Counter(befores).items() if ways > 1 or _MODE[image[at]] == op.REL}
    # Paths meet only at a join or at the way out of a loop, so straight code between is left out, for speed.
    junctions = {offset for offset, ways in Counter(afters).items() if ways > 1} | forks | {EXIT}
    junctions.update(edge & _AFTER for edge in edges if (edge >> _BITS) in forks)
    onward = dict(zip(befores, afters, strict=True))

    def next_junction(offset: int) -> int:
        while offset not in junctions and offset in onward:
            offset = onward[offset]
        return offset

    backwards = networkx.DiGraph()
    backwards.add_node(EXIT)
    backwards.add_edges_from(
        (next_junction(edge & _AFTER), edge >> _BITS) for edge in edges if (edge >> _BITS) in junctions
    )
    found = networkx.immediate_dominators(backwards, EXIT)
    points = np.full(len(image) + 1, EXIT, np.int32)  # The last serves code in RAM, whose offset is -1.
    branches = [offset for offset in found if offset < len(image)]
    points[branches] = [found[offset] for offset in branches]
    return points


def _untaken(image: bytes, taken: set[int], bank: int) -> set[int]:
    seen = {edge >> _BITS for edge in taken}
    pending = [offset for offset in seen if _MODE[image[offset]] == op.REL]
    edges = set()
    while pending:
        offset = pending.pop()
        for after in _successors(image, offset, bank):
            edges.add((offset << _BITS) | after)
            if after not in seen and after < len(image) and not _DEAD_END[image[after]]:
                seen.add(after)
                pending.append(after)
    return edges


def _successors(image: bytes, offset: int, bank: int) -> tuple[int, ...]:
    opcode = image[offset]
    following = offset + _LENGTH[opcode]
    if _OPERATION[opcode] in (op.RTS, op.RTI):
        return (EXIT,)
    if following >= len(image):
        return ()
    argument = image[offset + 1 : following]
    if _MODE[opcode] == op.REL:
        return following, (following + int.from_bytes(argument, signed=True)) % len(image)
    if _OPERATION[opcode] == op.JMP:
        target = int.from_bytes(argument, "little")
        if bank < _BANK and target & bank:  # The last slice is fixed in the upper half.
            return (len(image) - bank + target % bank,)
        if bank < _BANK and offset >= len(image) - bank:  # Any slice could be in the lower one.
            return ()
        return (((offset & -bank) | (target % bank)) % len(image),)
    return (following,)
