import numpy as np
import pytest

import workbench as wb
from core.chip.coupled import ConsoleChip
from core.chip.demos import demo_netlist
from core.chip.simulator import Simulator
from core.chip.system import ChipSystem
from core.chip.visual6502 import load_netlist
from oracle.chip.activity import by_class, flip_effects, trace_classes
from oracle.chip.lesions import lesion_table
from oracle.chip.structure import channel_pairs, gate_edges, meanings, wiring
from tests.support.netlists import FOLDER, needs_6502

LATCH = demo_netlist("latch")


def named(matrix):
    names = [LATCH.name_of(node) for node in LATCH.observable]
    return {f"{names[source]}>{names[target]}" for source, target in np.argwhere(matrix) if source != target}


def test_the_latchs_wiring():
    expected = {"clk0>stored", "d>stored", "stored>q"}
    assert named(wiring(LATCH, LATCH.observable)) == expected


def test_a_flip_passes_the_latch_and_is_forgotten_when_it_opens_again():
    latch = Simulator(LATCH)
    latch.half_step()
    assert named(flip_effects(ChipSystem.of(latch, 1)).changed) == {"d>stored", "d>q", "stored>q"}
    assert not flip_effects(ChipSystem.of(latch, 2)).changed.any()


def test_classes_join_identical_traces():
    traces = np.array([[0, 1, 0, 0], [1, 0, 1, 1], [1, 0, 1, 0]])
    classes = trace_classes(traces)
    assert classes.tolist() == [0, 1, 0, 2]
    assert trace_classes(traces, up_to_inversion=True).tolist() == [0, 0, 0, 1]
    assert by_class(np.array([1, 2, -3, 4]), classes).tolist() == [3, 2, 4]
    assert by_class(np.arange(16).reshape(4, 4), classes).tolist() == [[10, 9, 11], [6, 5, 7], [14, 13, 15]]


@needs_6502
def test_the_6502s_structure():
    chip = load_netlist(FOLDER)
    assert (len(gate_edges(chip)), len(channel_pairs(chip)), len(meanings(chip))) == (3985, 776, 613)


@needs_6502
@pytest.mark.parametrize(
    ("stuck", "boots"), [("off", [False, True, False, True]), ("on", [None] * 3 + [False])]
)
def test_lesions_that_kill_space_invaders(stuck, boots):
    """Stuck off, these are the verdicts of Jonas and Kording. Stuck on, t3 grounds the clock."""
    table = lesion_table("space_invaders", stuck, range(4), FOLDER)
    assert all(wanted in (None, found) for wanted, found in zip(boots, table.boots, strict=True))
    assert (table.first_difference[~table.boots] >= 0).all()
    assert table.to_frame().set_index("transistor")["boots"].to_dict() == dict(enumerate(table.boots))
    if stuck == "off":
        assert "does not boot: 2," in repr(table)
        assert table.first_difference[3] == -1
        healthy, broken = (ConsoleChip.switched_on(wb.Console("space_invaders"), FOLDER) for _ in range(2))
        broken.lesion(0)
        broken._reset()
        pins = [*healthy.netlist.bits("ab")[:13], "rw", *healthy.netlist.bits("db")]
        one, other = (chip.run(2 * table.first_difference[0], pins)[1::2] for chip in (healthy, broken))
        assert np.flatnonzero((one != other).any(axis=1)).tolist() == [len(one) - 1]
