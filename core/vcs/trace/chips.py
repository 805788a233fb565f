"""What a read depends on, and what a write changes, at each address."""

import numpy as np

from core.support.jit import Record, inline, noinline
from core.vcs.hardware import registers as reg
from core.vcs.hardware.bus import is_ram, is_tia, reached
from core.vcs.hardware.cartridge.ram import NO_CELL, cell_at
from core.vcs.hardware.tia.painter import COLLISION_PAIRS
from core.vcs.trace import places
from core.vcs.trace.nodes import ADDRESS, TIMING, VALUE, link, new_node, new_result
from core.vcs.trace.places import CLOCK, DRAWN, NOWHERE, SHAPED_BY, TIA

_SHAPES = np.array([[register in shaping for register in range(64)] for shaping in SHAPED_BY])
_COLLIDING = np.array([sum(1 << index for index in pair or ()) for pair in COLLISION_PAIRS], np.int64)
_KEEPS = np.array([register in reg.KEPT_BITS for register in range(64)])


@noinline
def link_read(builder: Record, nodes: np.ndarray, node: int, address: int, byte: int, kind: int) -> None:
    """Link a node to what its instruction read. ROM is no node, nor is a collision that did not happen."""
    address = reached(builder.board, builder.first_cells, address, False)
    place = _read_place(builder, address)
    if is_tia(address) and (address & 15) < 8:
        pair = 2 * (address & 7)
        objects = (_COLLIDING[pair] * ((byte >> 6) & 1)) | (_COLLIDING[pair + 1] * ((byte >> 7) & 1))
        for index in range(6):
            if (objects >> index) & 1:
                link(nodes, node, builder.last_def[DRAWN + index], kind)
    elif place != NOWHERE:
        link(nodes, node, builder.last_def[place], kind)
        if builder.keypad and (place == places.JOYSTICK or place == places.PADDLE):
            link(nodes, node, builder.last_def[places.SWACNT], kind)


@inline
def _read_place(builder: Record, address: int) -> int:
    if is_ram(address):
        return address & 0x7F
    if is_tia(address):
        return places.PADDLE if (address & 15) < 12 else places.JOYSTICK if (address & 15) < 14 else NOWHERE
    if not (address & 0x1000):
        return (places.JOYSTICK, places.SWACNT, places.SWITCHES, NOWHERE, places.TIMER)[min(address & 7, 4)]
    cell = cell_at(builder.board, builder.first_cells, address, False)
    if cell != NO_CELL:
        return builder.place_of[cell]
    return places.DPC if builder.board.dpc and (address & 0xFC0) == 0 else NOWHERE


@noinline
def store(builder: Record, nodes: np.ndarray, node: int, address: int, byte: int) -> None:
    """Put the newest node where its instruction wrote it."""
    address = reached(builder.board, builder.first_cells, address, True)
    cell = cell_at(builder.board, builder.first_cells, address, True)
    if is_tia(address):
        _store_in_tia(builder, nodes, node, address & 0x3F, byte)
    elif is_ram(address):
        if not builder.clamped[address & 0x7F]:
            _put(builder, nodes, node, address & 0x7F)
    elif not (address & 0x1000):
        if builder.keypad and (address & 6) == 0:  # SWCHA and SWACNT together choose the rows.
            link(nodes, node, builder.last_def[places.SWACNT], VALUE)
            _put(builder, nodes, node, places.SWACNT)
        elif (address & 0x14) == 0x14 or (address & 7) == 1:
            _put(builder, nodes, node, places.TIMER if address & 4 else places.SWACNT)
    elif cell != NO_CELL:
        _put(builder, nodes, node, builder.place_of[cell])
    elif builder.board.dpc and (address & 0xFC0) == 0x40:
        link(nodes, node, builder.last_def[places.DPC], VALUE)
        _put(builder, nodes, node, places.DPC)


@inline
def _put(builder: Record, nodes: np.ndarray, node: int, place: int) -> None:
    nodes[node].place = place
    builder.last_def[place] = node


@inline
def _store_in_tia(builder: Record, nodes: np.ndarray, node: int, register: int, byte: int) -> None:
    if not _KEEPS[register]:
        _strobe(builder, nodes, node, register)
        return
    _set_register(builder, nodes, node, register)
    if register == reg.GRP0:
        _copy(builder, nodes, reg.GRP1, reg.OLDGRP1)
    elif register == reg.GRP1:
        _copy(builder, nodes, reg.GRP0, reg.OLDGRP0)
        _copy(builder, nodes, reg.ENABL, reg.OLDENABL)
    elif reg.HMP0 <= register <= reg.HMBL:
        builder.spent[register - reg.HMP0] = False
    elif register >= reg.RESMP0 and builder.tia[register] & ~byte & 2:
        _copy(builder, nodes, reg.POSP0 + (register & 1), reg.POSM0 + (register & 1))
    builder.tia[register] = byte


@inline
def _strobe(builder: Record, nodes: np.ndarray, node: int, register: int) -> None:
    _forget_value(nodes[node])
    if register == reg.WSYNC:
        builder.last_def[CLOCK] = new_node(builder, nodes)
    elif reg.RESP0 <= register <= reg.RESBL:
        link(nodes, node, builder.last_def[CLOCK], TIMING)
        _set_register(builder, nodes, node, register - reg.RESP0 + reg.POSP0)
    elif register == reg.HMOVE:
        for index in range(5):
            if not builder.spent[index]:
                moved = new_result(builder, nodes)
                link(nodes, moved, builder.last_def[TIA + reg.POSP0 + index], VALUE)
                link(nodes, moved, builder.last_def[TIA + reg.HMP0 + index], VALUE)
                _set_register(builder, nodes, moved, reg.POSP0 + index)
                builder.spent[index] = (builder.tia[reg.HMP0 + index] & 0xF0) == 0
    elif register == reg.HMCLR:
        for index in range(5):
            _put(builder, nodes, new_result(builder, nodes), TIA + reg.HMP0 + index)
            builder.tia[reg.HMP0 + index], builder.spent[index] = 0, True
    elif register == reg.CXCLR:
        for index in range(6):
            builder.last_def[DRAWN + index] = drawn = new_node(builder, nodes)
            for shaping in range(64):
                if _SHAPES[index, shaping]:
                    link(nodes, drawn, builder.last_def[TIA + shaping], VALUE)


@inline
def _forget_value(node: Record) -> None:
    """A strobe takes no notice of the byte that is written to it."""
    kept = 0
    for each in range(node.links):
        if node.kind[each] >= ADDRESS:
            node.parent[kept], node.kind[kept] = node.parent[each], node.kind[each]
            kept += 1
    node.links = kept


@noinline
def _copy(builder: Record, nodes: np.ndarray, source: int, target: int) -> None:
    node = new_result(builder, nodes)
    link(nodes, node, builder.last_def[TIA + source], VALUE)
    _set_register(builder, nodes, node, target)


@noinline
def _set_register(builder: Record, nodes: np.ndarray, node: int, register: int) -> None:
    _put(builder, nodes, node, TIA + register)
    for index in range(6):
        if _SHAPES[index, register]:
            drawn = new_node(builder, nodes)
            link(nodes, drawn, builder.last_def[DRAWN + index], VALUE)
            link(nodes, drawn, node, VALUE)
            builder.last_def[DRAWN + index] = drawn
