import subprocess
import sys
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
import torch
from PIL import Image

import workbench as wb
from core.agent.agent import PlayStyle
from core.agent.preprocessing import Preprocessing
from core.support.errors import WorkbenchError
from tests.support.agents import small_agent


@pytest.fixture(scope="module")
def screen():
    console = wb.Console("space_invaders")
    for _ in range(200):
        console.step(1)
    return console.screen_rgb


def play(agent, console, frames):
    actions = []
    for _ in range(frames):
        actions.append(agent.act(console))
        console.step(actions[-1])
    return actions


def test_baby_a3cs_frame_is_pillows(screen):
    grey = screen[35:195].sum(2, dtype=int)
    stretched = ((grey - grey.min()) * 255 / np.ptp(grey) + 0.5).astype(np.uint8)
    expected = np.asarray(Image.fromarray(stretched).resize((80, 80), Image.Resampling.BILINEAR))
    assert np.array_equal(
        Preprocessing((80, 80), (35, 195), "stretched", "bilinear")(torch.tensor(screen))[0], expected
    )


def test_the_standard_frame_is_the_mean_grey_of_each_area(screen):
    grey = np.round(screen @ [0.299, 0.587, 0.114])
    means = grey.repeat(2, 0).repeat(21, 1).reshape(84, 5, 84, 40).mean((1, 3))
    assert np.abs(Preprocessing()(torch.tensor(screen))[0].numpy() - means).max() < 0.5001


def test_gradients_pass_through_the_exact_frame(screen):
    picture = torch.tensor(screen).float().requires_grad_()
    frame = Preprocessing()(picture)
    assert frame.equal(Preprocessing()(torch.tensor(screen)))
    frame.sum().backward()
    assert np.allclose(picture.grad, np.array([0.299, 0.587, 0.114]) * 84 * 84 / (210 * 160), rtol=1e-4)


def test_a_map_goes_back_to_the_rows_that_it_came_from():
    maps = torch.zeros(80, 80)
    maps[10, 20] = 1
    on_screen = Preprocessing((80, 80), (35, 195)).to_screen(maps, 210)
    assert on_screen.shape == (210, 160)
    assert on_screen[55:57, 40:42].sum() == on_screen.sum() == 1


def test_a_state_and_a_memory_decide_all_further_play():
    agent, console = small_agent(), wb.Console("rally")
    play(agent, console, 41)
    state, memory = console.save(), agent.memory
    actions, end = play(agent, console, 100), agent.memory
    console.restore(state)
    (other := small_agent()).memory = memory
    assert (play(other, console, 100), other.memory) == (actions, end)
    console.restore(state)
    other.memory = replace(memory, seed=1)
    assert play(other, console, 100) != actions


def test_decide_gives_what_a_step_decides():
    agent, console, checked = small_agent(), wb.Console("rally"), 0
    for _ in range(40):
        before, due = agent.memory, agent.is_due(console, agent.memory)
        action = agent.act(console)
        if due:
            logits = agent.decide(agent.view(console, before)[None], before).logits[0]
            assert logits.tolist() == list(agent.memory.logits) != list(before.logits)
            checked += 1
        console.step(action)
    assert checked > 5


def test_actions_are_held_for_two_to_four_frames():
    agent, console, draws = small_agent(noops=0, fire=False, each_life=False), wb.Console("rally"), []
    for _ in range(120):
        console.step(agent.act(console))
        draws.append(agent.memory.draws)
    assert {len(list(held)) for _, held in groupby(draws)} - {1} == {2, 3, 4}


def test_a_new_game_and_a_lost_life_start_with_fire_and_an_empty_stack():
    agent, console = small_agent(game="breakout", hold=(4, 4), noops=1), wb.Console("breakout")
    opening = [1] * 4 + [3] * 4
    assert play(agent, console, 9) == [0, *opening]
    while console.lives == 5 or agent.memory.planned:
        play(agent, console, 1)
    assert play(agent, console, 12) == [0] * 4 + opening
    assert not agent.memory.stack_bytes
    play(agent, console, 6)
    console.reset()
    assert play(agent, console, 9) == [0, *opening]


@pytest.mark.parametrize(
    "make",
    [
        lambda: PlayStyle(hold=4),
        lambda: PlayStyle(hold=(4, 2)),
        lambda: PlayStyle(epsilon=2),
        lambda: Preprocessing(grey="gray"),
        lambda: Preprocessing(rows=(50, 50)),
        lambda: replace(small_agent(), actions=(0, 1)),
        lambda: replace(small_agent(), network=torch.nn.Linear(1, 1)),
        lambda: replace(small_agent(), preprocessing=Preprocessing()),
    ],
)
def test_wrong_settings_get_a_sentence(make):
    with pytest.raises(WorkbenchError):
        make()


def test_the_debugger_and_the_list_of_agents_need_no_torch():
    code = "import sys, workbench as wb, core.agent.sources; wb.Debugger; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_game_that_ends_as_it_starts_has_no_next_decision():
    console = wb.Console("rally")
    console.clamp("lives", 0)
    console.step()
    with pytest.raises(wb.WorkbenchError, match="makes no decision, since rally ends as soon as it starts"):
        wb.agent_moment(wb.load_agent("rally"), console)
