import pickle
from itertools import product

import numpy as np
import pytest

from core.chip.demos import demo_netlist
from core.chip.netlist import Netlist
from core.chip.processor import Chip
from core.chip.simulator import Simulator, unpacked
from core.support.errors import WorkbenchError
from tests.support.netlists import FOLDER, needs_6502, reference_trace


def counter():
    circuit = Simulator(demo_netlist("counter"))
    circuit.drive("clear", 1)
    circuit.run(2)
    circuit.drive("clear", 0)
    return circuit


def test_the_adder_adds():
    adder = Simulator(demo_netlist("adder"))
    for a, b in product(range(16), repeat=2):
        adder.drive("a", a)
        adder.drive("b", b)
        assert adder.read("sum") == a + b


@pytest.mark.parametrize("level", [0, 1])
def test_the_latch_keeps_its_charge(level):
    latch = Simulator(demo_netlist("latch"))
    latch.drive("d", level)
    latch.run(2)
    latch.drive("d", 1 - level)
    assert (latch.clock, latch.read("q")) == (False, level)
    latch.half_step()
    assert latch.read("q") == 1 - level


def test_the_counter_counts():
    waves = counter().run(600, ["q0", "q1", "q2", "q3"])
    assert (waves @ [1, 2, 4, 8]).tolist() == [(step // 2 + 1) % 16 for step in range(600)]


def test_a_lesion_leaves_the_gate_alone_and_heals():
    latch = Simulator(demo_netlist("latch"))
    latch.lesion(1, "on")
    latch.drive("d", 1)
    assert (latch.read("clk0"), latch.conducting[1], latch.read("q"), latch.lesions) == (
        0,
        True,
        1,
        {1: "on"},
    )
    assert pickle.loads(pickle.dumps(latch)).fork().digest == latch.digest
    latch.heal(1)
    latch.drive("d", 0)
    assert (latch.read("q"), latch.lesions) == (1, {})


@pytest.mark.parametrize("stuck", ["off", "on"])
@pytest.mark.parametrize("lanes", [64, 512])
def test_each_lane_runs_as_a_chip_of_its_own(lanes, stuck):
    healthy = counter()
    nodes, broken = healthy.netlist.observable, np.arange(lanes) % len(healthy.netlist.gates)
    together = healthy.fork(lanes)
    together.lesion_each(broken, stuck)
    traces = unpacked(together.advance(40, nodes), lanes)
    for transistor in np.unique(broken):
        alone = healthy.fork()
        alone.lesion(transistor, stuck)
        assert (traces[broken == transistor] == alone.run(40, nodes)).all()
    assert len(np.unique(traces, axis=0)) > 20


def test_only_the_lane_that_rings_is_retired():
    """An inverter whose output the clock feeds back to its input."""
    names, wiring = {"vss": 0, "vcc": 1, "clk0": 2, "in": 3, "out": 4}, np.array([[3, 4, 0], [2, 4, 3]])
    ring = Netlist("ring", wiring[:, 0], wiring[:, 1:], np.arange(5) == 4, names, ("clk0",), (), None, ())
    lanes = Simulator(ring).fork(2)
    lanes.lesion_each([1], "off", first_lane=1)
    lanes.half_step()
    assert lanes.rung.tolist() == [True, False]


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda c: c.drive("q", 1), "not an input"),
        (lambda c: c.drive("clear", 2), "from 0 to 1"),
        (lambda c: c.read("claer"), "did you mean 'clear'"),
        (lambda c: c.lesion(-1), "transistor's number"),
        (lambda c: c.lesion(0, "low"), "'off' or 'on'"),
        (lambda c: c.lesion_each([0, 1]), "number of lesions"),
        (lambda c: c.fork(513), "from 1 to 512"),
        (lambda c: c.run(1, [9999]), "node's number"),
        (lambda c: Chip(bytes(10), c.netlist), "65,536 bytes"),
        (lambda c: Chip(np.full(65536, 256), c.netlist), "65,536 bytes"),
        (lambda c: Chip(bytes(65536), c.netlist), "no 6502"),
    ],
)
def test_misuse_is_named(misuse, message):
    with pytest.raises(WorkbenchError, match=message):
        misuse(counter())


@needs_6502
def test_the_6502_equals_the_reference_trace():
    trace = reference_trace()
    chip, rows = Chip(trace["memory"], netlist=FOLDER), []
    for _ in trace["clock"]:
        chip.half_step()
        rows.append([chip.clock, chip.reading, chip.fetching, chip.address, chip.data])
        rows[-1] += np.packbits(chip.nodes[trace["gate_nodes"]]).tolist()
    expected = np.column_stack([trace[name] for name in ("clock", "rw", "sync", "address", "data", "gates")])
    assert np.array_equal(rows[64:], expected[64:])
    assert np.array_equal(chip.memory, trace["final_memory"])


def test_a_bus_is_watched_and_suggested_by_its_name():
    counter = Simulator(demo_netlist("counter"))
    assert np.array_equal(counter.fork().run(8, ["q"]), counter.run(8, ["q0", "q1", "q2", "q3"]))
    with pytest.raises(WorkbenchError, match="did you mean 'q'"):
        counter.read("Q")


@needs_6502
def test_registers_have_the_debuggers_names_and_the_flags_are_not_cut_short():
    chip = Chip(reference_trace()["memory"], FOLDER)
    chip.run(301)
    assert (chip.read("X"), chip.read("SP")) == (chip.read("x"), chip.read("s"))
    assert chip.read("PC") == 256 * chip.read("pch") + chip.read("pcl") >= 0xF000
    with pytest.raises(WorkbenchError, match="Some bits of 'p' have no node"):
        chip.read("p")
