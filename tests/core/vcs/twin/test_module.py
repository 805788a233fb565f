"""The twin as a torch module, on real games."""

import copy
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from captum.attr import IntegratedGradients, Saliency

import workbench as wb
from core.vcs.hardware.machine import PIXELS
from core.vcs.twin import checkpoints
from core.vcs.twin.derivatives import Derivatives
from core.vcs.twin.points import ForwardPass
from core.vcs.twin.run import View
from core.vcs.twin.tangents import SECANT
from core.vcs.twin.tracer import TangentTracer
from oracle.protocols import tasks_of
from resources.palettes import luminance
from tests.support.twin_programs import PLACE, RESULT, SPRITE, P, gradient, task_of

ROOT = Path(__file__).parents[4]
UP, DOWN, LEFT, RIGHT, FIRE = range(5)


def in_play(game, frames=200, action=0):
    console = wb.Console(game)
    for _ in range(frames):
        console.step(action)
    return console


@pytest.fixture(scope="module")
def pong():
    return in_play("pong", 75)


@pytest.mark.parametrize("rule", ["secant", "guided"])
@pytest.mark.parametrize("game", ["seaquest", "elevator_action"])
@pytest.mark.parametrize("slopes", [Derivatives.gradient, Derivatives.ram_gradients])
def test_a_gradient_from_a_checkpoint_is_that_of_a_whole_run(game, rule, slopes, monkeypatch):
    task = wb.Task(in_play(game), [3, 1, 4] * 4)
    rows = task.values, task.values ^ (np.arange(128) % 9 == 0)
    tasks = [task.replace(output=output) for output in (wb.RamByte(97), wb.Region(0, 0, 160, 200))]

    def gradients():
        checkpoints._gradients.clear()
        return [slopes(Derivatives(each, rule, threads=1), row).tolist() for each in tasks for row in rows]

    checkpoints.forget_checkpoints()
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "MOST_BYTES", 0)
        whole = gradients()
    assert all(map(np.any, whole[2:]))
    assert gradients() == whole
    assert len(checkpoints._kept) == len(rows)


def test_a_point_is_traced_once_for_each_output_rule_and_baseline(monkeypatch):
    task, traced, trace = wb.Task(in_play("pong"), [0] * 3, wb.RamByte(49)), [], TangentTracer.causes
    monkeypatch.setattr(TangentTracer, "causes", lambda *given: traced.append(1) or trace(*given))
    checkpoints.forget_checkpoints()
    twins = [(task, "secant"), (task, "content"), (task.replace(output=wb.RamByte(54)), "secant")]
    twins += [(task, "deeplift", np.full(128, level)) for level in (0, 9)]
    found = []
    for twin in twins * 2:
        found.append((gradient := Derivatives(*twin).gradient()).tolist())
        gradient[:] = 77
    assert (len(traced), found[:5]) == (5, found[5:])


@pytest.mark.parametrize("game", ["pong", "qbert", "pitfall2", "elevator_action", "montezuma_revenge"])
def test_forward_and_the_traced_run_are_the_console(game):
    console, actions = in_play(game), [3, 3, 1, 4, 0]
    twin = wb.Twin(wb.Task(console, actions))
    x = twin.values
    x[0, 20], x[0, 21] = 7.4, 300
    console.poke(20, 7), console.poke(21, 255)
    for action in actions:
        console.step(action)
    ram, levels = twin.rollout(x)
    assert (ram[0].numpy() == console.ram).all()
    assert (levels[0].numpy() == luminance(console.tv_format)[console.screen]).all()
    values, view = Derivatives(twin.task).points(x).values[0], View(PIXELS, range(len(console.screen)))
    tape = TangentTracer(twin.task, SECANT, None).causes(values, np.array(actions), view)
    assert (tape.run.ram[0] == console.ram).all()


def test_backward_is_the_transpose_of_the_forward_direction(pong):
    twin = wb.Twin(wb.Task(pong, [0] * 60))
    x, weights = twin.values.double().requires_grad_(), torch.rand(210, 160, generator=torch.manual_seed(0))
    (twin.rollout(x)[1] * weights).sum().backward()
    for cell in (49, 54, 58):
        assert x.grad[0, cell] != 0
        assert x.grad[0, cell].item() == pytest.approx((twin.screen_derivative(cell) * weights.numpy()).sum())


def test_a_batch_on_threads_equals_its_rows_alone(pong):
    task = wb.Task(pong, [0] * 5, wb.ObjectX("BL"))
    x = (wb.Twin(task).values + torch.eye(128)[[49]] * torch.arange(6)[:, None]).requires_grad_()
    weights = torch.arange(1.0, 7)
    together = torch.autograd.grad(wb.Twin(task, threads=3)(x) @ weights, x)[0]
    alone = [torch.autograd.grad(wb.Twin(task, threads=1)(row[None]), row)[0] for row in x]
    assert torch.equal(together, torch.stack(alone) * weights[:, None])
    assert torch.equal(together[:, 49], weights)


def test_a_region_is_the_mean_of_the_rollout(pong):
    ball = wb.Task(pong, [0] * 3, wb.ObjectX("BL")).y
    twin = wb.Twin(wb.Task(pong, [0] * 3, wb.Region(int(ball) + 1, 40, 9, 150)))
    x = twin.values.requires_grad_()
    twin.rollout(x)[1][0, 40:190, int(ball) + 1 : int(ball) + 10].mean().backward()
    assert x.grad[0, 49] > 0
    assert gradient(twin.task) == pytest.approx(x.grad[0].numpy(), abs=1e-5)


def test_captum_works_unchanged():
    twin = wb.Twin(task_of(wb.RamByte(RESULT), [10, 20], logic="LDA p | ASL | ADC q | STA result"))
    x = twin.values.requires_grad_()
    assert Saliency(twin).attribute(x)[0, :3].tolist() == [2, 1, 0]
    assert IntegratedGradients(twin).attribute(x, n_steps=8)[0, :2].tolist() == pytest.approx([20, 20])


def test_the_score_and_a_lost_life_have_gradients():
    console = wb.Console("breakout")
    console.poke(77, 0x15), console.poke(76, 0x01)
    assert gradient(wb.Task(console, [0] * 2, wb.GameScore()))[[77, 76]].tolist() == [1, 100]
    assert gradient(wb.Task(console, [0] * 2, wb.Event("life_lost")))[57] == -0.5


@pytest.mark.parametrize("held", [wb.Action.NOOP, wb.Action.RIGHT])
def test_right_lights_the_edges_of_the_cannon(held):
    task = wb.Task(in_play("space_invaders", 150, wb.Action.RIGHT), [held] * 4)
    image, cannon = wb.Twin(task).screen_derivative(wb.Action.RIGHT), task.undisturbed.objects[0] & 1
    rows, columns = np.nonzero(image)
    left, right = np.flatnonzero(cannon[185:195].any(axis=0))[[0, -1]]
    assert set(rows) == set(range(185, 195))
    assert left - 2 <= columns.min() < columns.max() <= right + 2
    assert image[194, : left + 1].min() < 0 < image[194, right:].max()
    assert image.sum() == 0


def test_the_paddle_has_a_gradient():
    twin = wb.Twin(wb.Task(in_play("breakout", 60), [0] * 6, wb.ObjectX("P0", (0, 185, 160, 10))))
    buttons = twin.buttons.requires_grad_()
    y = twin(twin.values, buttons)
    y.backward()
    for button in (LEFT, RIGHT):
        pressed = twin.buttons
        pressed[0, 0, button] = 1
        effect = (twin(twin.values, pressed) - y).item()
        assert abs(effect) > 3
        assert buttons.grad[0, 0, button].item() == pytest.approx(effect, abs=1.5)
    assert not buttons.grad[..., [UP, DOWN]].any()


STEERING = """
    BIT SWCHA | BMI straight | INC p
    straight: BVS still | DEC p
    still: BIT INPT4 | BMI calm | INC p | INC p | INC p
    calm: LDA p | STA result
"""


def test_each_button_in_each_frame_has_its_own_slope():
    twin = wb.Twin(task_of(wb.RamByte(RESULT), [50], frames=3, logic=STEERING))
    buttons = twin.buttons
    buttons[0, 1, FIRE] = 0.6
    y = twin(twin.values, buttons.requires_grad_())
    y.backward()
    assert y.item() == 53
    assert buttons.grad[0].tolist() == [[0, 0, -1, 1, 3]] * 3


def test_descent_on_buttons_steers_a_sprite():
    twin = wb.Twin(task_of(wb.ObjectX("P0"), [50], frames=8, logic=STEERING + PLACE, setup=SPRITE))
    buttons, target = twin.buttons.requires_grad_(), twin.task.y - 8
    optimiser = torch.optim.SGD([buttons], lr=0.01)
    for _ in range(10):
        optimiser.zero_grad()
        ((twin(twin.values, buttons) - target) ** 2).sum().backward()
        optimiser.step()
    assert twin(twin.values, buttons).item() == target


def test_buttons_become_actions():
    twin = wb.Twin(task_of(wb.RamByte(RESULT), [50], frames=2, logic=STEERING))
    buttons = torch.tensor([[[0.9, 0, 0, 0.6, 1], [0.4, 0, 1, 1, 0]]])
    assert twin.actions(buttons) == [wb.Action.UPRIGHTFIRE, wb.Action.NOOP]


def test_an_input_cause_is_an_action_number():
    task = task_of(wb.RamByte(RESULT), [50], frames=2, causes=[P, wb.Cause.input(1)], logic=STEERING)
    twin = wb.Twin(task)
    assert twin(torch.tensor([[50.0, 3], [50, 4], [50, 99]])).tolist() == [51, 49, 52]
    assert list(gradient(task)) == [1, 3]
    assert gradient(task, "deeplift", [40, 4]) * [10, -4] == pytest.approx([10, 1])


def test_runs_are_counted():
    logic = "LDA q | BEQ fine | JAM | fine: LDA p | STA GRP0"
    twin = wb.Twin(task_of(wb.ObjectX("P0"), [1, 0], logic=logic, causes=[0, 1]))
    x = torch.tensor([[1.0, 0], [0, 0], [1, 1]], requires_grad=True)
    twin(x).sum().backward()
    assert (twin.runs, twin.derailed, twin.vanished) == (3, 1, 2)
    assert not x.grad[1:].any()


def test_it_can_be_copied_and_takes_an_empty_batch(pong):
    twin = copy.deepcopy(wb.Twin(wb.Task(pong, [0], wb.RamByte(49))))
    x = torch.zeros(0, 128, requires_grad=True)
    twin(x).sum().backward()
    assert x.grad.shape == (0, 128)
    assert twin(twin.values).item() == twin.task.y


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda task: wb.Twin("pong"), "made from a Task"),
        (lambda task: wb.Twin(task, "secants"), "did you mean 'secant'"),
        (lambda task: wb.Twin(task, "deeplift"), "needs a baseline"),
        (lambda task: wb.Twin(task, "deeplift", [0, 0]), r"shape \(128,\)"),
        (lambda task: wb.Twin(task)(torch.zeros(128)), r"shape \(batch, 128\)"),
        (lambda task: wb.Twin(task)(torch.full((1, 128), torch.nan)), "NaN"),
        (lambda task: wb.Twin(task)(torch.zeros(1, 128), torch.zeros(1, 5)), r"shape \(1, 2, 5\)"),
        (lambda task: wb.Twin(task).screen_derivative(wb.Action.NOOP), "no button"),
        (lambda task: wb.Twin(task).screen_derivative(wb.Action.UP, frame=2), "from 0 to 1"),
        (lambda task: wb.Twin(task).screen_derivative(wb.Cause.rom(5)), "not one of the task's causes"),
        (lambda task: gradient(task.replace(output=wb.Event("P0-BL"))), "no gradient for the P0-BL"),
        (lambda task: gradient(task.replace(causes=[wb.Cause.cpu("PCL")])), "no gradient for the cause PCL"),
    ],
)
def test_misuse_is_named(pong, misuse, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        misuse(wb.Task(pong, [0, 0]))


def test_a_merge_whose_pivot_has_no_step_leaves_the_gradient_finite():
    protocol = wb.load_protocol("published")
    task = tasks_of(protocol).for_game(wb.load_rom("video_pinball"))[1]
    twin = wb.Twin(task, "guided")  # It merges any two nodes.
    x = twin.values.requires_grad_()
    twin(x).backward()
    assert x.grad.isfinite().all()
    assert x.grad[0, task.causes.index(wb.Cause.ram(task.output.cell))] == 1


def test_only_the_wrapper_imports_torch():
    code = "import sys, core.vcs.twin.derivatives; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_the_how_to_steers_and_patches(capsys):
    page = (ROOT / "docs/how-to/gradients.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {})
    assert capsys.readouterr().out.splitlines() == ["50 40", "$00BD holds 2", "84.0 114"]


def test_the_manuals_example_moves_the_ball(capsys):
    page = (ROOT / "docs/concepts/twin.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert capsys.readouterr().out == "40.5\n"


@pytest.mark.parametrize("rule", ["secant", "exact"])
@pytest.mark.parametrize("game", ["qbert", "berzerk"])  # Some of Berzerk's rows cut its frames short.
def test_value_and_gradient_are_those_of_a_forward_and_a_backward_pass(game, rule):
    task, rng = wb.Task(in_play(game), [3, 1, 4]), np.random.default_rng(0)
    mixed = rng.random((24, 128)) < np.linspace(0, 1, 24)[:, None] ** 2
    rows = np.where(mixed, rng.integers(256, size=mixed.shape), task.values)
    lost = 0
    for output in (wb.ChangedPixels(), wb.RamByte(49), *task.system.quantities()[:2]):
        quick, plain = (wb.Twin(task.replace(output=output), rule) for _ in range(2))
        y = plain(x := torch.tensor(rows, dtype=torch.float64, requires_grad=True))
        y.sum().backward()
        assert [each.tolist() for each in quick.value_and_gradient(rows)] == [y.tolist(), x.grad.tolist()]
        assert (quick.runs, quick.derailed, quick.vanished) == (24, plain.derailed, plain.vanished)
        lost += quick.derailed + quick.vanished
    assert lost


def test_value_and_gradient_needs_no_re_run_of_a_point_that_plays_well(pong, monkeypatch):
    twin = wb.Twin(task := wb.Task(pong, [0] * 4, wb.ObjectX("BL")))
    monkeypatch.delattr(ForwardPass, "outcomes")
    y, slopes = twin.value_and_gradient([task.values + 3 * (np.arange(128) == 49)])
    assert (y.tolist(), slopes[0, 49]) == ([task.y + 3], 1)
