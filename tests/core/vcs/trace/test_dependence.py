import numpy as np
import pytest

import workbench as wb
from core.vcs.hardware.registers import CXCLR, GRP1, HMOVE
from core.vcs.trace.dependence import MOST_NODES_PER_ROW
from core.vcs.trace.recording import Recording
from tests.support.assembler import cartridge


@pytest.mark.parametrize("stack", [CXCLR, HMOVE + 1, HMOVE, GRP1 + 2])
def test_there_is_room_for_a_brk_whose_pushes_all_reach_the_tia(stack):
    console = wb.Console(cartridge(f"LDA $80 | BEQ calm | LDX #{stack} | TXS | BRK | calm:"))
    console.poke(0, 1)
    frame = Recording(wb.Task(console, [0]).replay).frame(0)
    [brk, *_] = np.flatnonzero(frame.rows["opcode"] == 0)
    assert 3 < np.count_nonzero(frame.nodes["row"][len(frame.last_defs) :] == brk) <= MOST_NODES_PER_ROW
