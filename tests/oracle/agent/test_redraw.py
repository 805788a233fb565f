"""The redraw truth and the hunches, on agents whose weights are set by hand."""

import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from core.agent.moment import decisions, seeded_moment
from core.vcs.console.memory import AgentMemory
from oracle.agent.edits import find_edits
from oracle.agent.hunches import play_on
from tests.support.agents import small_agent, with_small_outputs
from tests.support.rally_moments import BALL, LIVES, PADDLE, SCORE, THINGS, WALLS, moment_of

BALL_X, BALL_Y, BALL_DX = 1, 2, 3


@cache
def pong_moment(maximum):
    agent = small_agent(game="pong", maximum=maximum)
    agent.actions = (0, 1, 3, 4)
    return seeded_moment(agent, wb.load_rom("pong"), np.random.default_rng(0), range(40, 41))


@pytest.mark.parametrize("maximum", [False, True])
def test_a_moment_gives_the_decision_that_play_makes(maximum):
    agent, console = small_agent(maximum=maximum), wb.Console("rally")
    moments = list(islice(decisions(agent, console, AgentMemory(3)), 8))
    console, made = wb.Console("rally"), {}
    agent.reset(3)
    while console.frame <= moments[-1].frame:
        action, made[console.frame] = agent.act(console), agent.memory.logits
        console.step(action)
    for moment in moments:
        assert moment.decision.logits[0].tolist() == pytest.approx(made[moment.frame], abs=1e-6)


def test_a_debuggers_last_moment_is_the_decision_that_it_played():
    debugger = wb.Debugger("rally")
    debugger.autoplay = small_agent()
    with pytest.raises(wb.WorkbenchError, match="no decision"):
        wb.last_moment(debugger)
    debugger.run(50)
    played = debugger.agent_outputs().probabilities
    for frame in range(30, 36):
        debugger.seek(frame)
        assert wb.last_moment(debugger).probabilities == pytest.approx(played[frame], abs=1e-5)


def test_taking_a_moment_leaves_the_console_and_the_agent_alone():
    agent, console = small_agent(), wb.Console("rally")
    before = console.save(), agent.memory
    assert wb.agent_moment(agent, console).frame > console.frame
    assert (console.save(), agent.memory) == before


def test_the_objects_of_rally_are_its_five_things():
    assert {each.name for each in moment_of("rally-ball").objects} == {BALL, PADDLE, SCORE, LIVES, WALLS}
    assert moment_of("rally-ball").find("ball").mask.sum() == 16


@pytest.mark.parametrize("name", ["rally-ball", "rally-distractor", "rally-redundant", "rally-trigger"])
def test_the_truth_is_the_known_answer(name):
    answer, truth = wb.known_answer(name), wb.redraw_truth(moment_of(name)).by_object
    assert {thing for thing, object in THINGS.items() if truth[object] > 0} == set(answer.uses)
    assert WALLS not in truth


def test_the_trigger_is_found_once_it_is_on():
    truth = wb.redraw_truth(moment_of("rally-trigger", score=0x07, paddle_x=20)).by_object
    assert next(iter(truth)) == SCORE


def test_an_effect_is_that_of_playing_the_edit_on_a_console():
    moment = moment_of("rally")
    truth = wb.redraw_truth(moment)
    for edit, chances in zip(truth.edits, truth.probabilities, strict=True):
        (console := wb.Console("rally")).restore(moment.replay.start)
        console.clamp(edit.cell, edit.value)
        memory = moment.memory
        for action in moment.replay.actions:
            before = console.screen.tobytes() * moment.agent.style.maximum
            console.step(action)
        played = moment.agent.step(console, AgentMemory(**vars(memory) | {"screen_bytes": before}))
        assert played.probabilities == pytest.approx(chances, abs=1e-4)
    assert abs(truth.effects).max() > 0.1


def test_methods_run_when_qt_is_loaded_after_an_agent():
    script = "import core.agent.loading, PySide6.QtCore; from pydantic import Field"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[3])


def test_a_position_is_taken_before_its_velocity():
    edits = [edit for edit in wb.redraw_truth(moment_of("rally-ball")).edits if edit.object == BALL]
    assert {edit.direction: edit.cell for edit in edits} == {
        **dict.fromkeys(["left", "right"], BALL_X),
        **dict.fromkeys(["up", "down"], BALL_Y),
    }


def test_an_edit_that_costs_a_life_leaks():
    """The ball is held below the court, so it is served again and a life's mark goes."""
    clean, leaked = find_edits(moment_of("rally-ball"))
    assert (BALL_Y, 255) not in {(edit.cell, edit.value) for edit in clean}
    assert BALL_DX in {edit.cell for edit in clean}
    assert leaked > 0


@pytest.mark.parametrize("maximum", [False, True])
def test_no_edit_in_pong_touches_another_object(maximum):
    moment = pong_moment(maximum)
    truth = wb.redraw_truth(moment)
    for edit in truth.edits:
        changed = edit.screens != moment.drawn.screens[0]
        others = [each for each in moment.objects if each.name != edit.object and each.bits != 1 << 5]
        assert changed.any()
        assert not any((changed & each.pixels).any() for each in others)
    assert {"ball", "player 0, colour $38", "player 1, colour $C8"} <= set(truth.by_object)
    assert truth.labels["player 0, colour $38"] == "enemy_y"


def test_a_hunch_about_an_ignored_object_changes_no_action():
    moment = moment_of("rally-ball")
    usual, ignored, used = play_on(moment, 300), wb.try_hunch(moment, "player"), wb.try_hunch(moment, "ball")
    assert str(ignored) == f"No edit of the {PADDLE} changes this decision."
    assert ignored.play(300) == usual
    assert used.play(300).reward < usual.reward
    assert set(used.clamps) == {BALL_X, BALL_Y}
    assert "the chance of" in str(used)


def test_a_hunch_may_name_a_cell_of_its_object_and_its_answer_does():
    truth = wb.redraw_truth(moment_of("rally-distractor"))
    names = {"paddle": PADDLE, "score": SCORE, "life_marks": LIVES, "Ball": BALL, "ball_y": BALL}
    assert {text: wb.try_hunch(truth, text).object.name for text in names} == names
    assert "by holding paddle_x at" in str(wb.try_hunch(truth, "paddle"))
    assert wb.try_hunch(pong_moment(False), "enemy").object.name == "player 0, colour $38"


def test_a_hunch_about_close_q_values_gives_the_lead_and_no_chance():
    moment = moment_of("rally-ball")
    agent = with_small_outputs(moment.agent, q_values=True)
    hunch = wb.try_hunch(moment := replace(moment, agent=agent), "ball")
    best, second = moment.decision.logits[0].topk(2).values.tolist()
    answers = moment.ask(np.array([edit.screens for edit in hunch.edits])).logits
    assert [lead < 0 for lead in hunch.leads] == (answers.argmax(1) != moment.choice).tolist()
    assert min(hunch.leads) < 0
    assert f"the lead of {moment.action.name}'s Q-value goes from {best - second:.3g} to " in str(hunch)
    policy = replace(moment, agent=with_small_outputs(moment_of("rally-ball").agent, q_values=False))
    assert str(wb.try_hunch(policy, "ball")).endswith("stays near 33%.")  # It has three actions.


def test_a_hunch_is_a_branch_in_the_debugger():
    debugger, hunch = wb.Debugger("rally"), wb.try_hunch(moment_of("rally-ball"), "ball")
    debugger.run(20)
    debugger.seek(10)
    hunch.apply(debugger)
    debugger.run(5)
    assert len(debugger.timeline.branches) == 2
    assert {cell: debugger.ram[cell] for cell in hunch.clamps} == hunch.clamps


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda moment: wb.try_hunch(moment, WALLS), "No cell changes the playfield"),
        (lambda moment: wb.try_hunch(moment, "playfield"), "'playfield' fits several objects: playfield, c"),
        (lambda moment: wb.try_hunch(moment, "bat"), r"has: player 0, colour \$2C \(paddle_x\); ball"),
        (lambda moment: wb.redraw_truth(moment, "value"), "has no critic"),
        (lambda moment: wb.redraw_truth(wb.Console("rally")), "takes a moment from wb.agent_moment"),
        (lambda moment: wb.agent_moment(moment.agent, wb.Console("pong")), "plays rally, not pong"),
        (lambda moment: wb.agent_task(moment, "unit"), "did you mean 'units'"),
        (lambda moment: wb.agent_task(moment, "units", layer="colours"), "has 49,920 units"),
        (lambda moment: wb.saliency_map("saliency", moment, "reward"), "no output of an agent"),
    ],
)
def test_bad_input_gets_a_sentence(call, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        call(moment_of("rally-ball"))
