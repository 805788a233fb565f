import gc
import pickle
import weakref

import numpy as np
import pytest

import workbench as wb
from core.chip.coupled import ConsoleChip
from core.chip.demos import demo_netlist
from core.chip.recordings import recorded
from core.chip.simulator import Simulator
from core.chip.system import ChipSystem
from core.study.causes import UNSET
from tests.support.netlists import FOLDER, needs_6502


def latch():
    """It holds 0 with the clock high, so that the next half-cycle closes it."""
    circuit = Simulator(demo_netlist("latch"))
    circuit.half_step()
    return circuit


def by_name(explanation):
    return dict(zip(map(str, explanation.task.causes), explanation.values.tolist(), strict=True))


def test_a_flip_lasts_a_half_cycle_and_a_clamp_to_the_end():
    system = ChipSystem.of(latch(), 4)
    d, q = system.as_cause("d"), system.columns([system.as_cause("q")])[0]

    def levels(cause, value, clamp=False):
        return system.rerun([cause], [[value]], clamp=clamp, history=True).layers[0, :, q].tolist()

    assert levels(d, 0) == levels(d, UNSET) == [0, 0, 0, 0]
    assert levels(d, 1) == [1, 0, 0, 0]
    assert levels(d.at(1), 1) == [0, 1, 0, 0]  # It is released while the latch is still open.
    assert levels(d.at(2), 1) == [0, 0, 1, 0]
    assert levels(d, 1, clamp=True) == [1, 1, 1, 1]
    assert levels(system.as_cause("transistor 2"), 0, clamp=True) == [1, 1, 1, 1]


def test_a_runs_own_layers_change_nothing_and_batches_agree():
    system = ChipSystem.of(Simulator(demo_netlist("counter")), 6)
    subject = wb.Subject(system.task("q"), ~wb.Access.NONE)
    clean = subject.forward([subject.values])
    assert np.array_equal(subject.patch(clean.layers).layers, clean.layers)
    rows = np.random.default_rng(0).choice([UNSET, 0, 1], (600, len(system.layer)), p=[0.9, 0.05, 0.05])
    together = system.rerun(system.layer, rows, history=True).layers
    for run in 0, 70, 511, 599:
        assert np.array_equal(together[run], system.rerun(system.layer, rows[[run]], history=True).layers[0])
    assert (
        system.values([system.as_cause("q0").at(3)])
        == clean.layers[0, 3, system.layer.index(system.as_cause("q0"))]
    )
    assert pickle.loads(pickle.dumps(system)) == system != system.first(2)


def test_recordings_follow_the_mechanism():
    system = ChipSystem.of(Simulator(demo_netlist("adder")), 1, episode_steps=50)
    bits = [bit for name in ("a", "b", "sum") for bit in system.output(name).bits]
    seen, held_out = (system.recordings(bits, split).moments(bits) for split in ("methods", "held-out"))
    assert not (seen @ [1, 2, 4, 8, 1, 2, 4, 8, -1, -2, -4, -8, -16]).any()
    assert (seen != held_out).any()
    assert len(system.moments("methods")) == 16


def test_methods_find_the_latchs_mechanism():
    task = ChipSystem.of(latch(), 1, episode_steps=200).task("q")
    for method in "occlusion", "lesions":
        weights = by_name(wb.explain(method, task))
        assert weights["clk0"] == 0 < min(weights[name] for name in ("d", "stored"))
    names = list(map(str, task.causes))
    edges = wb.explain("connectomics", task).values
    assert edges[names.index("stored"), names.index("q")] == 1
    assert edges[names.index("q"), names.index("stored")] == 0
    assert wb.explain("granger", task).values[names.index("d"), names.index("q")] > 0
    tuned = by_name(wb.explain("tuning", task))
    assert tuned["stored"] > 0.5 > tuned["clk0"]
    with pytest.raises(wb.WorkbenchError, match="gradients"):
        wb.explain("saliency", task)


@pytest.mark.parametrize(
    ("causes", "message"),
    [(["vss"], "cannot be set"), (["transistor 99"], "transistor's"), ([wb.Cause.ram(0)], "no part")],
)
def test_wrong_causes_are_named(causes, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        ChipSystem.of(latch(), 1).task("q", causes)


@needs_6502
@pytest.mark.parametrize("method", ["occlusion", "lesions", "connectomics", "tuning", "granger"])
def test_methods_run_on_the_6502(method):
    system = ChipSystem.of(ConsoleChip(wb.Console("pong"), FOLDER), 6, episode_steps=400)
    causes = [bit for name in ("pcl", "pch", "x", "ir") for bit in system.output(name).bits]
    assert wb.explain(method, system.task("ab", causes)).values.any()


def test_what_a_method_has_fitted_keeps_no_recordings_alive():
    task = wb.chip_task(latch(), "q", 2)
    wb.explain("dim_reduction", task)
    play = weakref.ref(task.system.recordings((), "methods"))
    recorded.cache_clear()
    gc.collect()
    assert play() is None
