from copy import copy
from dataclasses import replace

import h5py
import numpy as np
import pytest
from PIL import Image

import workbench as wb
from core.reporting.exhibit import cells_for, place_labels, stretches
from workbench.cli import main
from workbench.comparison import exhibits, fairness
from workbench.comparison.trying import predict

BALL_X, SPEED = 49, 58
BALL = ["explain", "pong", "--frame", "80", "--horizon", "2"]


@pytest.fixture(scope="module")
def task():
    console = wb.Console("pong")
    for _ in range(80):
        console.step(0)
    return wb.Task(console, [0] * 4, wb.ObjectX("BL"))


@pytest.fixture(scope="module")
def compared(task):
    return wb.compare_methods(task, ["occlusion", "kernel_shap", "counterfactual", "activation_patching"])


def test_the_usual_methods_of_a_claim_answer_it():
    for claim, methods in fairness.USUAL_METHODS.items():
        assert all(claim in fairness.claims_of(id) for id in methods)


def test_each_mark_is_that_of_the_claims_judge(compared):
    claims = [each.finding.explanation.claim for each in compared.answers.values()]
    assert claims == ["necessity", "contribution", "minimal_set", "circuit"]
    for id, marked in compared.answers.items():
        said = marked.finding.explanation
        assert compared.marks[id] == pytest.approx(wb.Oracle(said.task).score(said, "claims").value)


def test_a_gradient_stands_beside_the_true_slopes_and_predicts_a_line(task):
    found = wb.compare_methods(task, ["saliency"])
    marked = found.answers["saliency"]
    assert marked.truth.values.tolist() == wb.Oracle(task).slopes().tolist()
    assert "slope" in found.verdict("saliency").headline
    assert found.try_value(BALL_X, task.values[BALL_X] + 5) == {
        "oracle": task.y + wb.Oracle(task).effect(BALL_X, task.values[BALL_X] + 5),
        "saliency": task.y + 5 * marked.finding.explanation.values[BALL_X],
    }


def test_shapley_values_are_exact_from_the_methods_own_baseline(task):
    few, own = task.replace(causes=[BALL_X, 54, SPEED]), [100, 80, 1]
    found = wb.compare_methods(few, ["kernel_shap", "lime"], parameters={"lime": {"baseline": own}})
    assert found.answers["lime"].truth.values == pytest.approx(wb.Oracle(few).coalitions(own).shapley)
    assert exhibits.by_truth(found.answers) == [["kernel_shap"], ["lime"]]
    said = found.answers["lime"].finding.explanation
    assert np.flatnonzero(np.isfinite(predict(said, few, 0).y)).tolist() == sorted([100, few.values[0]])


def test_a_claim_that_implies_no_value_predicts_none(compared, task):
    tried = compared.try_value(BALL_X, 77)
    assert [id for id, y in tried.items() if y is not None] == ["oracle"]
    assert compared.try_value(127, 77)["occlusion"] == task.y
    with pytest.raises(wb.WorkbenchError, match="255"):
        compared.try_value(BALL_X, 256)


def test_sets_circuits_and_interactions_have_grids(compared):
    shown = {
        each.title: each for each in exhibits.exhibits_of(compared.study, compared.answers, compared.names)
    }
    assert "of the 128 causes" in shown["Exact Shapley values"].verdict.why
    assert shown["True circuit"].grid.columns == ("+0", "+1", "+2", "+3")
    assert shown["True circuit"].callouts[0].text.startswith("ball_x +0")
    assert set(shown["Smallest sets"].grid.columns) == {"keeps", "flips"}
    marked, grid = compared.answers["kernel_shap"], shown["Interactions"].grid
    places = [marked.asked.index(cause) for cause in grid.causes]
    pairs = marked.table.interactions
    assert grid.said == pytest.approx(pairs[np.ix_(places, places)] / abs(pairs).max(), abs=1e-6)


def test_another_claims_method_is_left_out_and_a_task_without_a_truth_offers_one(task):
    found = wb.compare_methods(task.replace(output=wb.RamByte(127)), ["linear_probe", "lime"], "variable")
    assert (found.left_out, found.marks) == ({"lime": "contribution"}, {"linear_probe": None})
    assert found.verdict("linear_probe").tone == "plain"
    assert wb.compare_methods(found.fitting_task(), "linear_probe").marks["linear_probe"] is not None


def test_a_session_keeps_the_answers_and_shows_them_without_the_rom(compared, tmp_path, monkeypatch):
    wb.save_session(wb.Session(compared.study.task.rom, [compared.study]), path := tmp_path / "kept.h5")
    monkeypatch.setattr("sessions.cartridge.find_rom", lambda _: None)
    assert repr(wb.compare_methods(wb.load_session(path).studies[0], compared.answers)) == repr(compared)
    with h5py.File(path, "r+") as file:
        file["studies/0/marked/1"].attrs["asked.json"] = "[500]"
    with pytest.raises(wb.WorkbenchError, match="not about its task's causes"):
        wb.load_session(path)


@pytest.mark.parametrize(
    "options", [{"claim": "slop"}, {"methods": [3]}, {"methods": "lim"}, {"parameters": {"lim": {}}}]
)
def test_bad_options_are_refused(task, options):
    with pytest.raises(wb.WorkbenchError):
        wb.compare_methods(task, **options)


def test_the_command_draws_a_claim(tmp_path, capsys):
    figure = tmp_path / "claim.svg"
    assert main([*BALL, "--claim", "circuit", "--methods", "acdc,lime", "--figure", str(figure)]) == 0
    for text in (capsys.readouterr().out, figure.read_text("utf-8")):
        assert "True circuit" in text
        assert "LIME (contribution)" in text


@pytest.mark.parametrize("claim", [[], ["--claim", "own"]])
def test_a_gif_has_a_page_for_each_moment(tmp_path, claim):
    gif = tmp_path / "ball.gif"
    assert main([*BALL, *claim, "--methods", "random", "--moments", "2", "--figure", str(gif)]) == 0
    with Image.open(gif) as image:
        assert image.n_frames == 2


def test_a_gif_of_no_method_is_refused(task, tmp_path):
    with pytest.raises(wb.WorkbenchError, match="nothing to animate"):
        wb.save_animation(tmp_path / "ball.gif", task, ["occlusion"], claim="slope", moments=1)


def test_a_cancelled_gif_leaves_no_file(task, tmp_path):
    def cancel(share):
        if share > 0.85:
            raise wb.Cancelled

    with pytest.raises(wb.Cancelled):
        wb.save_animation(tmp_path / "ball.gif", task, ["random"], moments=2, progress=cancel)
    assert not list(tmp_path.iterdir())


def test_a_bar_of_the_wrong_sign_agrees_in_nothing():
    assert stretches(-0.5, 1) == {"invented": (-0.5, 0), "missed": (0, 1)}
    assert stretches(-0.5, -1) == {"agreed": (-0.5, 0), "missed": (-1, -0.5)}


def test_labels_of_one_spot_cover_neither_it_nor_each_other():
    corners = place_labels([(90, 90, 10, 10)] * 3, [(60, 14)] * 3, (0, 0, 200, 200))
    covered = np.zeros((200, 200), int)
    covered[90:100, 90:100] = 1
    for x, y in np.array(corners, int):
        covered[y : y + 14, x : x + 60] += 1
    assert covered.max() == 1


def test_a_truth_stays_next_to_its_method():
    assert cells_for([], 2) == ([], 0)
    assert cells_for([True, False] * 3, 3) == ([(0, 0), (1, 0), (0, 1), (1, 1), (0, 2), (1, 2)], 0)
    cells, parted = cells_for([True, False, False] + [True, False] * 4, 4)
    assert ([row for row, _ in cells], parted) == ([0] * 3 + [1] * 4 + [2] * 4, 0)


def test_the_strongest_cause_is_named_on_the_object_though_it_shows_more_elsewhere(compared):
    study, masks = copy(compared.study), compared.study.footprints.masks.copy()
    masks[BALL_X, 10:30, 120:140] = True
    study.footprints = replace(study.footprints, masks=masks)
    shown = exhibits.truth_exhibit(study, compared.answers["occlusion"], {BALL_X: "ball_x"})
    text, (x, _, width, _) = shown.callouts[0]
    assert (text, x <= study.task.y <= x + width < 120) == ("ball_x", True)
