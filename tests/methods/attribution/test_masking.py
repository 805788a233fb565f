"""The methods that re-run the console with some causes replaced."""

import numpy as np
import pytest
import torch
from captum._utils.models.linear_model import SkLearnLinearRegression
from captum.attr import FeatureAblation, KernelShap, Lime, ShapleyValues, ShapleyValueSampling

import workbench as wb
from tests.support.formulas import COALITION, EITHER, LINEAR, SQUARE, STEP, formula

POINT = (30, 20, 12, 5, 7, 9)
CONTRIBUTIONS = [30, 40, -12, 0, 0, 0]  # To LINEAR at POINT, against zero.
SHAPLEY = ("kernel_shap", "shapley_sampling")
MASKING = ("occlusion", "rise", "lime", *SHAPLEY, "extremal_perturbation", "counterfactual")


def values(method, task, baseline="zero", **options):
    return wb.explain(method, task, baseline=baseline, **options).values


def test_occlusion_at_zero_is_the_size_of_the_effect_of_zeroing_each_cause():
    console = wb.Console("pong")
    for _ in range(90):
        console.step(3)
    causes = [*range(40, 60), wb.Cause.tia("COLUBK"), wb.Cause.input(0)]
    task = wb.Task(console, [3] * 15, causes=causes)
    zeroed = [abs(task.rerun([[0]], [cause]).y[0] - task.y) for cause in causes]
    assert np.count_nonzero(zeroed) > 3
    assert values("occlusion", task).tolist() == zeroed


def test_signed_occlusion_is_captums_feature_ablation():
    task = formula(LINEAR, POINT)
    ablation = FeatureAblation(lambda x: torch.from_numpy(task.rerun(x.numpy()).y))
    expected = ablation.attribute(torch.tensor([POINT], dtype=float))[0].tolist()
    assert values("occlusion", task, signed=True).tolist() == expected == CONTRIBUTIONS


def test_kernel_shap_is_captums_own_with_the_same_seed():
    task = formula(COALITION, POINT)
    shap = KernelShap(lambda x: torch.from_numpy(task.rerun(x.numpy()).y - task.y))
    with torch.random.fork_rng():
        torch.manual_seed(np.random.default_rng(3).integers(2**63))
        expected = shap.attribute(torch.tensor([POINT], dtype=float), n_samples=30)[0]
    assert expected.all()  # So few samples leave noise, which depends on each draw.
    assert values("kernel_shap", task, samples=30, seed=3) == pytest.approx(expected.numpy(), abs=1e-5)


def as_captum_sees(task):
    """The task as a function of which causes are kept, and the generator as a method's draws find it."""
    rng = np.random.default_rng(3)
    rng.integers(2**63)
    return lambda kept: torch.from_numpy(task.rerun(kept.numpy() * task.values).y), rng


@pytest.mark.parametrize(("algorithm", "samples"), [(ShapleyValueSampling, 25), (ShapleyValues, 4321)])
def test_shapley_sampling_is_captums_own_along_the_same_orders(algorithm, samples):
    task = formula(COALITION, POINT)
    forward, rng = as_captum_sees(task)
    shapley = algorithm(forward)
    if algorithm is ShapleyValueSampling:
        orders = [rng.permutation(6).tolist() for _ in range(2)]
        shapley.permutation_generator = lambda *_: [order[::way] for order in orders for way in (1, -1)]
    expected = shapley.attribute(torch.ones(1, 6), perturbations_per_eval=6)[0].tolist()
    assert values("shapley_sampling", task, samples=samples, seed=3, budget=10**6).tolist() == expected


def test_lime_is_captums_own_on_the_same_masks():
    task = formula(COALITION, POINT)
    forward, rng = as_captum_sees(task)
    lime = Lime(
        forward,
        SkLearnLinearRegression(),
        lambda _all, kept, _mask, **_: torch.exp(-((1 - kept.mean().sqrt()) ** 2) / (2 * 0.25**2)),
        lambda _all, **_: torch.from_numpy(rng.permutation(6)[None] < rng.integers(7)),
    )
    expected = lime.attribute(torch.ones(1, 6), n_samples=40)[0].numpy()
    assert expected.all()
    assert values("lime", task, samples=40, seed=3, sparsity=0) == pytest.approx(expected, abs=1e-4)


def test_a_baseline_from_play_finds_the_cell_that_zero_hides():
    task = formula(LINEAR, (11, 0, 0, 0, 0, 0), playing=True)
    assert values("occlusion", task).tolist() == [11, 0, 0, 0, 0, 0]
    explanation = wb.explain("occlusion", task)
    assert explanation.values.tolist() == [1, 40, 0, 0, 0, 0]  # Changes of +1 and -1 do not cancel.
    assert explanation.baseline == "8 moments of recorded play"


@pytest.mark.parametrize("method", ["lime", *SHAPLEY])
def test_a_linear_function_is_recovered_with_its_signs(method):
    assert values(method, formula(LINEAR, POINT)) == pytest.approx(CONTRIBUTIONS, abs=0.01)


@pytest.mark.parametrize("method", ["lime", *SHAPLEY])
def test_weights_are_averaged_over_moments_of_play(method):
    a, b, c, *rest = values(method, formula(LINEAR, POINT, playing=True), "play", samples=200)
    assert 30 - 12.01 <= a <= 30 - 9.99
    assert [b, c, *rest] == pytest.approx([0, -12, 0, 0, 0], abs=0.01)


@pytest.mark.parametrize("method", SHAPLEY)
@pytest.mark.parametrize("seed", range(3))
def test_default_samples_come_near_the_shapley_values_of_a_three_player_game(method, seed):
    task = formula(COALITION, (1, 1, 1), causes=range(3))
    found = values(method, task, [0, 0, 0], seed=seed)
    assert found == pytest.approx([46 / 3, 22 / 3, 22 / 3], abs=0.5)
    assert found.sum() == pytest.approx(30, abs=0.01)


@pytest.mark.parametrize("method", SHAPLEY)
def test_redundant_causes_share_the_credit_that_occlusion_gives_to_neither(method):
    task = formula(EITHER, POINT)
    assert not values("occlusion", task).any()
    assert values(method, task) == pytest.approx([25, 25, 0, 0, 0, 0], abs=4)


def test_rise_gives_the_mean_output_over_the_masks_that_keep_a_cause():
    found = values("rise", formula(LINEAR, POINT), keep=0.25, samples=4000)
    assert found == pytest.approx(0.75 * np.array(CONTRIBUTIONS), abs=2)


def test_a_narrow_kernel_makes_lime_local():
    task = formula(EITHER, POINT)  # Near the present values, neither a nor b is missed.
    narrow, wide = (values("lime", task, kernel_width=width)[:2].mean() for width in (0.05, 100))
    assert narrow < 5 < 15 < wide


def test_a_larger_penalty_makes_lime_drop_the_weak_cause():
    task = formula(LINEAR, (100, 0, 10, 5, 7, 9))
    assert np.flatnonzero(values("lime", task)).tolist() == [0, 2]
    assert np.flatnonzero(values("lime", task, sparsity=0.2)).tolist() == [0]


@pytest.mark.parametrize(
    ("output", "goal", "area", "chosen"),
    [
        (LINEAR, "delete", 1 / 6, {1}),
        (LINEAR, "delete", 2 / 6, {0, 1}),
        (EITHER, "delete", 2 / 6, {0, 1}),  # No single deletion moves it, so a greedy search finds nothing.
        (LINEAR, "preserve", 3 / 6, {0, 1, 2}),
        (SQUARE, "preserve", 3 / 6, {3}),
    ],
)
def test_the_extremal_mask_covers_the_best_set_that_fits_its_area(output, goal, area, chosen):
    mask = values("extremal_perturbation", formula(output, POINT), goal=goal, area=area)
    assert set(np.flatnonzero(mask > 0.5)) == chosen
    assert np.count_nonzero(mask) <= round(area * 6)


def test_a_counterfactual_changes_no_more_than_it_must():
    explanation = wb.explain("counterfactual", formula(EITHER, POINT))
    assert explanation.values.tolist() == [25, 25, 0, 0, 0, 0]
    assert explanation.extras["new values"].names == ("$80 (0)", "$81 (1)")
    for change in (50, 60):  # The baseline gives 58, but b alone can go further.
        assert values("counterfactual", formula(LINEAR, POINT), change=change).tolist() == [
            0,
            change,
            0,
            0,
            0,
            0,
        ]
    assert not values("counterfactual", formula(LINEAR, POINT), change=256).any()


def test_a_counterfactual_goes_half_as_far_as_play_and_leaves_locked_cells_alone():
    task = formula(LINEAR, (30, 50, 0, 5, 7, 9), playing=True)  # Play takes off 78 or 80, 18 or 20 through a.
    explanation = wb.explain("counterfactual", task)
    assert explanation.values.tolist() == [0, 40, 0, 0, 0, 0]
    assert explanation.extras["new values"].values.tolist() == [30]
    explanation = wb.explain("counterfactual", task, locked=[1])
    assert np.flatnonzero(explanation.values).tolist() == [0]
    assert explanation.extras["new values"].values[0] in (20, 21)
    assert wb.explain("counterfactual", task, locked=[0, 1]).empty


@pytest.mark.parametrize("method", MASKING)
def test_cells_that_never_vary_give_a_map_that_says_it_is_empty(method):
    explanation = wb.explain(method, formula(LINEAR))
    assert explanation.empty
    assert "empty: no cause differs from the baseline" in explanation.warnings[0]


@pytest.mark.parametrize("method", MASKING)
def test_a_lone_cause_gets_weight(method):
    assert values(method, formula(STEP, (0, 0, 0, 0, 120), causes=[4]))[0] > 0


@pytest.mark.parametrize("method", MASKING)
def test_defaults_keep_to_a_small_budget_and_warn(method):
    explanation = wb.explain(method, formula(LINEAR, POINT, horizon=10), budget=45)
    assert 0 < explanation.cost.frames <= 45
    assert any(warning.startswith("Too few") for warning in explanation.warnings)


def test_neighbours_that_are_occluded_together_share_their_effect():
    assert values("occlusion", formula(LINEAR, POINT), budget=3).tolist() == [35, 35, 6, 6, 0, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": [0, 0]}, "has 2 values for 3 causes"),
        ({"baseline": [0, 0, 18]}, "baseline of input 0 must be below 18"),
        ({"baseline": "mean"}, "must be 'play', 'zero' or a list of whole numbers from 0 to 255"),
        ({"samples": 20_000}, "allows 15,000 samples, not 20,000"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.explain("rise", formula(LINEAR, causes=[0, 1, wb.Cause.input()]), **options)
