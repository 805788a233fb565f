"""Methods on an agent's pixels, objects, hidden units and RAM, where the answer is known."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from captum.attr import DeepLift, GuidedBackprop, LayerAttribution, LayerGradCam
from scipy.ndimage import gaussian_filter
from scipy.stats import entropy
from torch import nn

import workbench as wb
from core.support.errors import NotApplicable
from methods.agents.sarfa import specific_and_relevant
from tests.support.rally_moments import BALL, LIVES, PADDLE, SCORE, moment_of, short_recordings  # noqa: F401

VISION = [each for each in wb.list_methods(vision=True) if wb.Access.VISION in each.access]
SIZE = 28


@pytest.fixture(scope="module")
def moment():
    """Of a small network of ReLUs, whose numbers can be worked out by other means."""
    with torch.random.fork_rng():
        torch.manual_seed(1)
        layers = {
            "conv": nn.Sequential(nn.Conv2d(1, 6, 4, 4), nn.ReLU()),
            "dense": nn.Sequential(nn.Flatten(), nn.Linear(6 * 49, 12), nn.ReLU()),
        }
        network = wb.Network(layers, nn.Linear(12, 4), nn.Linear(12, 1))
    style = wb.PlayStyle(maximum=False, stack=1, fire=False)
    return wb.agent_moment(wb.Agent(network, wb.Preprocessing((SIZE, SIZE)), style), wb.Console("rally"))


class Critic(nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, inputs):
        return self.network(inputs).value[:, None]


def frame_of(task):
    return torch.tensor(task.values / 255, dtype=torch.float32).reshape(1, 1, SIZE, SIZE).requires_grad_()


def test_the_methods_of_agents_are_listed_only_on_request():
    assert {each.id for each in VISION} == {"perturbation", "sarfa", "object_saliency", "grad_cam"}
    assert len(wb.list_methods()) == len(wb.list_methods(vision=True)) - 4


@pytest.mark.parametrize("method", VISION, ids=lambda each: each.id)
def test_it_keeps_to_its_budget_and_applies_to_pixels_alone(method, moment):
    explanation = method.explain(wb.agent_task(moment), budget=12)
    assert 0 < explanation.cost.runs <= 12
    assert not explanation.cost.bypassed
    for task in wb.agent_task(moment, "objects"), wb.Task(wb.Console("rally")):
        with pytest.raises(NotApplicable, match="needs an agent's pixels"):
            method.explain(task)


def test_perturbation_is_the_papers_formula(moment):
    task, network = wb.agent_task(moment), moment.agent.network
    found = wb.explain("perturbation", task).values.reshape(SIZE, SIZE)
    image = task.values.reshape(SIZE, SIZE).astype(float)
    for y, x in (0, 5), (5, 10), (25, 15):
        mask = np.exp(-(np.add.outer((np.arange(SIZE) - y) ** 2, (np.arange(SIZE) - x) ** 2)) / 50)
        blurred = np.rint(image * (1 - mask) + gaussian_filter(image, 3) * mask)
        clean, other = network(torch.tensor(np.array([[image], [blurred]]) / 255).float()).logits
        assert found[y, x] == pytest.approx(float((clean - other).square().sum() / 2), rel=0.02)
    assert found[5, 12] == pytest.approx(0.6 * found[5, 10] + 0.4 * found[5, 15])


def test_sarfa_wants_a_fall_of_the_chosen_action_alone():
    clean = np.log([0.5, 0.25, 0.25])
    alone, mixed, risen = specific_and_relevant(
        clean, np.log([[0.2, 0.4, 0.4], [0.2, 0.7, 0.1], [0.8, 0.1, 0.1]])
    )
    K = 1 / (1 + entropy([0.5, 0.5], [0.875, 0.125]))
    assert (alone, mixed, risen) == pytest.approx((2 * 0.3 / 1.3, 2 * K * 0.3 / (K + 0.3), 0))


def test_grad_cam_equals_captums(moment):
    task, network = wb.agent_task(moment, output="value"), moment.agent.network
    coarse = LayerGradCam(Critic(network), network.layers["conv"]).attribute(
        frame_of(task), 0, relu_attributions=True
    )
    theirs = LayerAttribution.interpolate(coarse, (SIZE, SIZE), "bilinear").detach().flatten().numpy()
    assert theirs.any()
    assert wb.explain("grad_cam", task).values == pytest.approx(theirs, abs=1e-7)


@pytest.mark.filterwarnings("ignore:Setting.*hooks")
def test_the_rules_guided_and_deeplift_equal_captums(moment):
    task, critic = wb.agent_task(moment, output="value"), Critic(moment.agent.network)
    guided = GuidedBackprop(critic).attribute(frame_of(task), 0).flatten().numpy()
    assert 255 * wb.explain("guided_backprop", task).values == pytest.approx(guided, abs=1e-6)
    lifted = DeepLift(critic).attribute(frame_of(task), target=0).detach().flatten().numpy()
    assert wb.explain("deeplift", task, baseline="zero").values == pytest.approx(lifted, abs=1e-6)
    assert abs(lifted - wb.explain("grad_x_input", task).values).max() > 1e-4


def test_object_saliency_credits_the_ball_alone_and_misses_a_redundant_pair():
    found = wb.saliency_map("object_saliency", moment_of("rally-ball"))
    assert [name for name, weight in found.by_object.items() if weight > 0] == [BALL]
    assert found.screen[moment_of("rally-ball").find(BALL).mask].min() > 0
    assert found.screen.sum() == pytest.approx(found.by_object[BALL], rel=1e-4)
    task = wb.agent_task(moment_of("rally-redundant"), "objects")
    oracle = wb.Oracle(task)
    assert (oracle.effect(SCORE, 0), oracle.effect(LIVES, 0)) == (0, 0)
    assert oracle.effect([SCORE, LIVES], 0) != 0


def test_by_default_an_object_that_never_leaves_the_screen_is_painted_out():
    task = wb.agent_task(moment_of("rally-ball"), "objects")
    oracle, is_ball = wb.Oracle(task), [str(cause) == BALL for cause in task.causes]
    effect = abs(oracle.effect(BALL, 0))
    assert effect > 0.1
    for values in "seen", "donor":
        assert oracle.effects(values).importance() == pytest.approx(effect * np.array(is_ball))
    for method in "occlusion", "kernel_shap":
        found = wb.explain(method, task)
        assert abs(found.values) == pytest.approx(effect * np.array(is_ball), abs=1e-4)
        assert found.baseline == "zero"
        assert pytest.approx(1, abs=1e-3) == oracle.score(found).F


def test_shapley_values_find_the_redundant_pair():
    task = wb.agent_task(moment_of("rally-redundant"), "objects")
    found = wb.explain("kernel_shap", wb.Question(task, "contribution", "zero")).values
    assert found == pytest.approx(wb.Oracle(task).coalitions("zero").shapley, abs=1e-4)
    weights = dict(zip(map(str, task.causes), found, strict=True))
    assert weights[SCORE] == pytest.approx(weights[LIVES], abs=1e-4)
    assert weights[SCORE] > 0.1


def test_integrated_gradients_on_objects_sum_to_the_change(moment):
    task = wb.agent_task(moment, "objects")
    found = wb.explain("integrated_gradients", task, baseline="zero", steps=32)
    assert found.values.sum() == pytest.approx(task.y - task.rerun([[0] * 5]).y[0], rel=0.1)


def test_units_that_the_actor_does_not_read_have_no_effect():
    task = wb.agent_task(moment_of("rally-distractor"), "units")
    assert (wb.Oracle(task).effects("seen").importance() > 0).tolist() == [True, False, False]
    for method in "saliency", "occlusion", "activation_patching", "attribution_patching":
        assert (abs(wb.explain(method, task).values) > 1e-9).tolist() == [True, False, False], method
    assert wb.explain("magnitude", task).values.argmax() > 0


def test_a_unit_at_its_own_level_changes_nothing(moment):
    task = wb.agent_task(moment, "units", layer="conv")
    assert task.rerun([task.values]).y.tolist() == [task.y] == [wb.agent_task(moment).y]


def test_the_gradient_reaches_ram_through_the_screen():
    task = wb.agent_task(moment_of("rally-distractor"), "ram")
    slopes, exact = wb.explain("saliency", task).values, wb.Oracle(task).slopes()
    paddle_x, ball_x = (task.system.as_cause(name).index for name in ("paddle_x", "ball_x"))
    assert exact[ball_x] == pytest.approx(-exact[paddle_x], rel=0.05)
    assert slopes[ball_x] * exact[ball_x] > 0
    assert slopes[paddle_x] * exact[paddle_x] > 0


def test_recordings_pair_each_output_with_the_causes_before_it(moment):
    task = wb.agent_task(moment)
    subject = wb.Subject(task, wb.Access.OBSERVE | wb.Access.INTERVENE)
    pixels, y = subject.recordings().of(task.causes), subject.recorded_output()
    assert subject.rerun(pixels[4, :-1]) == pytest.approx(y[4, 1:], abs=1e-4)
    assert not np.array_equal(pixels, task.system.recordings((), "held-out").of(task.causes))


def test_a_method_that_reads_the_truth_is_flagged(moment):
    def peek(subject):
        wb.redraw_truth(moment)
        return np.ones(len(subject.causes))

    assert replace(VISION[0], function=peek, parameters=()).explain(wb.agent_task(moment)).cost.bypassed


def test_pixels_of_the_paddle_go_to_the_paddle():
    found = wb.saliency_map("grad_x_input", moment_of("rally-distractor")).by_object
    assert min(found[BALL], found[PADDLE]) > 0
    assert found[LIVES] == 0
