import numpy as np
import pytest

import workbench as wb
from tests.support import circuits as c


def test_connectomics_reaches_one_link_further_with_each_frame():
    task = c.circuit(c.END, [c.END, c.RELAY, c.A, c.BYSTANDER], horizon=2)
    assert set(c.edges(wb.explain("connectomics", task))) == {(c.A, c.RELAY), (c.RELAY, c.END)}
    assert set(c.edges(wb.explain("connectomics", task, lag=2))) == {(c.A, c.RELAY), (c.A, c.END)}


def test_connectomics_is_one_poke_of_17_and_one_frame_on_the_console():
    console = wb.Console("pong")
    for _ in range(90):
        console.step(3)
    graph, start = wb.explain("connectomics", wb.Task(console, [4] * 15)), console.save()

    def after_poke(cell, offset):
        console.restore(start)
        console.poke(cell, (int(start.ram[cell]) + offset) % 256)
        console.step(4)
        return console.ram

    assert np.array_equal(graph.values, [after_poke(cell, 17) != after_poke(cell, 0) for cell in range(128)])


@pytest.mark.parametrize("method", ["connectomics", "path_patching", "acdc"])
def test_a_lag_beyond_the_horizon_is_refused(method):
    with pytest.raises(wb.WorkbenchError, match="within the horizon"):
        wb.explain(method, c.circuit(c.END, [c.A]), lag=2)


def test_a_lesion_holds_where_a_poke_would_be_overwritten():
    task = c.circuit(c.VIA_SCRATCH, [c.SCRATCH, c.B, c.A], horizon=3)
    assert wb.explain("lesions", task, stuck="low").values.tolist() == [50, 50, 0]
    assert wb.explain("lesions", task, stuck="frozen").values.tolist() == [50, 0, 0]
    assert wb.explain("lesions", task).values.tolist() == [(50 + 205) / 2] * 2 + [0]


def test_lesions_say_when_the_budget_leaves_cells_out():
    explanation = wb.explain("lesions", c.circuit(c.SUM, [c.A, c.B]), budget=1)
    assert np.count_nonzero(explanation.values) == 1
    assert "budget" in explanation.warnings[0]
