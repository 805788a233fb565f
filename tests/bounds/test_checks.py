"""The checks can fail: they reach into helpers, which have compiler flags of their own."""

import numpy as np
import pytest
from numba.core.extending import _Intrinsic

from core.support.jit import entry, inline, noinline
from core.vcs.hardware import intrinsics
from core.vcs.hardware.cpu.decoding import OPCODE, decode
from core.vcs.hardware.machine import MACHINE, RAM_SIZE, WIDTH
from core.vcs.hardware.tia import painter, shapes
from core.vcs.twin import masks


@pytest.mark.parametrize("helper", [inline, noinline])
def test_an_index_beyond_a_field_is_caught_under_the_opcode_switch(helper):
    @helper
    def poke(m, cell):
        m.ram[cell] = 1

    @inline
    def execute(_opcode, m, cell):
        poke(m, cell)

    run = entry(lambda machine, cell: intrinsics.switch_on_opcode(execute, cell, (machine[0], cell)))
    machine = np.zeros(1, MACHINE)
    run(machine, RAM_SIZE - 1)
    with pytest.raises(IndexError):
        run(machine, RAM_SIZE)
    assert (machine["ram"].sum(), machine["clamped"].sum()) == (1, 0)


def test_a_vector_store_beyond_a_row_is_caught():
    run = entry(lambda machine, stop: painter.blacken(machine[0], 0, stop))
    run(np.zeros(1, MACHINE), WIDTH)
    with pytest.raises(IndexError):
        run(np.zeros(1, MACHINE), WIDTH + 1)


def test_a_word_beyond_a_table_is_caught():
    run = entry(lambda x: shapes.shape_pixels(1, x))
    run(0)
    with pytest.raises(IndexError):
        run(1 << 30)


def test_no_other_intrinsic_takes_an_index():
    """A new one that does needs a checked version in `conftest.py`."""
    members = vars(intrinsics) | vars(masks)
    unchecked = {name for name, each in members.items() if isinstance(each, _Intrinsic)}
    on_whole_records = {"assign", "differ_under", "local_copy", "overwrite"}
    assert unchecked == on_whole_records | {"switch_on_opcode", "trailing_zeros", "unlikely"}


def test_every_handler_that_a_rom_can_name_exists():
    """The hot loop jumps through their table unchecked."""
    pairs = np.indices((256, 256), np.uint8).reshape(2, -1).T.ravel()
    for latch in (False, True):
        assert decode(np.pad(pairs, (0, 8)), np.full(0x1000, 255, np.uint8), latch).max() < len(OPCODE)
