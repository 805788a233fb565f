import numpy as np
import pytest

import workbench as wb
from tests.support import circuits as c

PICTURE = "effect by cell and frame"


@pytest.mark.parametrize("method", ["activation_patching", "attribution_patching"])
def test_patching_follows_a_value_from_cell_to_cell(method):
    explanation = wb.explain(method, c.circuit(c.END, [c.A, c.RELAY, c.BYSTANDER, c.END], horizon=3))
    assert explanation.values == pytest.approx([1, 0, 0, 0])
    assert explanation.extras[PICTURE].names == ("$80 (0)", "$84 (4)")
    assert explanation.extras[PICTURE].values == pytest.approx(np.array([[1, 1, 0], [0, 0, 1]]))


def test_patches_of_a_sum_add_up_to_one_and_the_gradient_finds_them_exactly():
    task = c.circuit(c.SUM, [c.A, c.B, c.IDLE])
    exact, estimate = (wb.explain(method, task) for method in ("activation_patching", "attribution_patching"))
    assert exact.values.sum() == pytest.approx(1)
    assert exact.values[:2].min() > 0.1
    assert estimate.values == pytest.approx(exact.values)


def test_activation_patching_restores_rather_than_corrupts():
    """Corrupting one side of an AND always breaks it. Restoring one mends it only if the other is on."""
    explanation = wb.explain("activation_patching", c.circuit(c.BOTH, [c.A, c.B]), donors=200)
    assert explanation.values == pytest.approx([1 / 3, 1 / 3], abs=0.1)


def test_path_patching_tells_apart_paths_that_cancel_and_skips_dead_ends():
    task = c.circuit(c.CANCELLED, [c.A, c.RELAY, c.MIRROR, c.IDLE, c.DEAD_END], horizon=2)
    assert task.rerun([[0]], [c.A]).y == task.y
    edges = c.edges(wb.explain("path_patching", task))
    assert set(edges) == {(c.A, c.RELAY), (c.A, c.MIRROR)}
    assert edges[c.A, c.RELAY] == edges[c.A, c.MIRROR]


@pytest.mark.parametrize("method", ["path_patching", "acdc"])
def test_at_a_horizon_of_one_frame_the_receiver_is_the_output_itself(method):
    graph = wb.explain(method, c.circuit(c.SUM, [c.A, c.B, c.IDLE, c.SUM, c.RELAY]))
    assert set(c.edges(graph)) == {(c.A, c.SUM), (c.B, c.SUM)}


def test_acdc_keeps_only_the_edges_that_this_output_needs():
    causes = range(c.VIA_SCRATCH + 1)
    graph = wb.explain("acdc", c.circuit(c.END, causes, horizon=2))
    assert c.edges(graph) == pytest.approx({(c.A, c.RELAY): 1})
    assert graph.extras["loss of the circuit"].values == 0


def test_acdc_leaves_cut_edges_cut_and_so_keeps_one_of_two_backups():
    """Tried alone, neither edge would be missed."""
    assert c.edges(wb.explain("acdc", c.circuit(c.EITHER, [c.A, c.B, c.EITHER]))) == {(c.B, c.EITHER): 1}


def test_acdc_cuts_what_adds_less_than_the_threshold():
    """Each side of an AND is off in two of three corrupted runs."""
    task = c.circuit(c.BOTH, [c.A, c.B, c.BOTH])
    assert len(c.edges(wb.explain("acdc", task, donors=100, threshold=0.5))) == 2
    assert not c.edges(wb.explain("acdc", task, donors=100, threshold=0.85))


def test_scrubbing_finds_its_hypothesis_and_upholds_it_on_fresh_data():
    explanation = wb.explain("causal_scrubbing", c.circuit(c.BOTH, range(c.VIA_SCRATCH + 1)))
    assert np.flatnonzero(explanation.values).tolist() == [c.A, c.B]
    own, random = explanation.extras["behaviour recovered"].values
    assert own == 1
    assert random < 0.7


def test_scrubbing_resamples_from_play_and_not_with_zeros():
    """RELAY + MIRROR is 63 at every moment of play."""
    task = c.circuit(c.CANCELLED, [c.RELAY, c.MIRROR])
    assert task.rerun([[0, 0]]).y != task.y
    assert wb.explain("causal_scrubbing", task).empty


def test_das_rotates_to_a_variable_that_no_single_cell_holds():
    explanation = wb.explain("das", c.circuit(c.SUM, [c.A, c.B, c.IDLE, c.OTHER_WHITE]), rank=1)
    assert explanation.values == pytest.approx([0.5, 0.5, 0, 0], abs=0.1)
    on_cells, rotated = explanation.extras["before and after training"].values
    assert on_cells < 0.4
    assert explanation.extras["interchange accuracy"].values == rotated > 0.75


def test_das_stays_on_a_cell_that_holds_the_variable():
    explanation = wb.explain("das", c.circuit(c.RELAY, [c.BYSTANDER, c.A, c.B]), rank=1)
    assert explanation.values.tolist() == [0, 1, 0]
    assert explanation.extras["interchange accuracy"].values == 1
