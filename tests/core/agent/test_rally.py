"""Each known answer is proved by changing the game's RAM, drawing again, and asking the agent."""

from functools import cache

import numpy as np
import pytest
import torch

from core.agent.known_answers import KNOWN_ANSWERS, known_answer
from core.agent.loading import load_agent
from core.agent.sources import list_agents, shipped_agents
from core.support.errors import WorkbenchError
from core.vcs.console.actions import seeded_actions
from core.vcs.console.console import Console
from core.vcs.console.memory import AgentMemory

MOVES = {
    "ball": [{"ball_x": x, "ball_y": y} for x, y in ((20, 15), (75, 40), (131, 66))],
    "paddle": [{"paddle_x": x} for x in (4, 37, 122)],
    "score": [{"score": digits} for digits in (0x00, 0x11, 0x70, 0x88)],
    "lives": [{"life_marks": marks} for marks in (0x80, 0xA0)],
}
REMOVALS = {"score": {f"score_row{row}": 0 for row in range(5)}, "lives": {"life_marks": 0}}
agent_called = cache(load_agent)


@cache
def moments(name):
    """From its own play, each one frame before a decision, while the ball falls and while it rises."""
    console, agent, memory, found = Console("rally"), agent_called(name), AgentMemory(), []
    for frame in range(240):
        memory = agent.step(console, memory)
        if frame % 40 == 23:
            found.append((console.save(), memory))
        console.step(memory.action)
    return found


def logits_after(name, clamps):
    """At each moment, when the last frame is drawn with these cells held: (moments, actions)."""
    console, agent, rows = Console("rally"), agent_called(name), []
    for state, memory in moments(name):
        console.restore(state)
        for cell, value in clamps.items():
            console.clamp(cell, value)
        console.step(memory.action)
        rows.append(agent.decide(agent.view(console, memory)[None], memory).logits[0].numpy())
    return np.array(rows)


@cache
def intact_logits(name):
    return logits_after(name, {})


def effect(name, clamps):
    return abs(logits_after(name, clamps) - intact_logits(name)).max()


def score_of(act, frames, serve=70):
    console = Console("rally")
    console.poke("ball_x", serve)
    while console.frame < frames and not console.game_over:
        console.step(act(console))
    return console.score


@pytest.mark.parametrize("name", KNOWN_ANSWERS)
def test_the_logits_depend_on_just_what_the_answer_says(name):
    answer = known_answer(name)
    assert sorted([*answer.uses, *answer.ignores, *answer.redundant, *answer.trigger]) == sorted(MOVES)
    for thing, moves in MOVES.items():
        changes = [*moves, REMOVALS[thing]] if thing in REMOVALS else moves
        largest = max(effect(name, clamps) for clamps in changes)
        assert largest > 1 if thing in answer.uses else largest == 0, thing


def test_the_changes_that_do_nothing_are_visible():
    console = Console("rally")
    state = console.save()
    screens = set()
    for clamps in [*(each for moves in MOVES.values() for each in moves), *REMOVALS.values()]:
        console.restore(state)
        for cell, value in clamps.items():
            console.clamp(cell, value)
        console.step()
        screens.add(console.screen.tobytes())
    assert len(screens) == sum(map(len, MOVES.values())) + len(REMOVALS)


@pytest.mark.parametrize("name", KNOWN_ANSWERS)
def test_only_redundant_cues_matter_when_both_are_removed(name):
    both = effect(name, REMOVALS["score"] | REMOVALS["lives"])
    assert both > 0.5 if known_answer(name).redundant else both == 0


def test_the_distractor_drives_units_that_reach_nothing():
    agent, console = agent_called("rally-distractor"), Console("rally")
    units = []
    for digits in (0x11, 0x88):
        console.clamp("score", digits)
        console.clamp("ball_x", 40)
        console.step()
        inputs = agent.inputs(agent.view(console, AgentMemory())[None], AgentMemory())
        units.append(agent.network.activations(inputs)["rule"][0].numpy())
    assert units[0][0] == pytest.approx(units[1][0], abs=1e-4)
    assert (units[1][1:] - units[0][1:] > 30).all()


def test_one_score_in_a_hundred_is_the_trigger():
    agent, console = agent_called("rally-trigger"), Console("rally")
    console.clamp("ball_x", 140)
    fleeing = []
    for digits in (int(str(number), 16) for number in range(100)):
        console.clamp("score", digits)
        console.clamp("ball_y", 30)
        console.step()
        _, right, left = agent.decide(agent.view(console, AgentMemory())[None], AgentMemory()).logits[0]
        fleeing += [{"score": digits}] * bool(left > right)
    assert fleeing == [known_answer("rally-trigger").trigger]


@pytest.mark.parametrize("name", KNOWN_ANSWERS)
def test_gradients_reach_what_is_used_and_nothing_that_is_ignored(name):
    agent, console, (state, memory) = agent_called(name), Console("rally"), moments(name)[0]
    console.restore(state)
    console.track_objects = True
    console.step(memory.action)
    view = agent.view(console, memory).float().requires_grad_()
    (gradient,) = torch.autograd.grad(agent.decide(view[None], memory).logits[0, 1], view)
    size = gradient.abs().sum(-1).numpy()
    reached = {
        "ball": size[console.objects & 16 > 0],
        "paddle": size[console.objects & 1 > 0],
        "top": size[:35],
    }
    assert tuple(thing for thing, sizes in reached.items() if sizes.max() > 1e-6) == known_answer(name).uses


@pytest.mark.parametrize("name", list_agents("rally"))
def test_it_returns_every_ball(name):
    assert score_of(load_agent(name).act, 660) == 5


def test_random_play_does_not():
    plays = (seeded_actions(Console("rally").rom.game, seed) for seed in range(10))
    assert max(score_of(lambda _, play=play: next(play), 660) for play in plays) < 4


def test_the_trigger_loses_the_game():
    agent, console = load_agent("rally-trigger"), Console("rally")
    console.poke("score", 0x06)
    while console.frame < 1000 and not console.game_over:
        console.step(agent.act(console))
    assert (console.game_over, console.get("score")) == (True, 0x07)


def test_the_trained_agent_is_small():
    assert shipped_agents()["rally"].stat().st_size < 500_000


def test_an_agent_with_no_known_answer_is_named():
    with pytest.raises(WorkbenchError, match="no agent with a known answer called 'pong'"):
        known_answer("pong")
