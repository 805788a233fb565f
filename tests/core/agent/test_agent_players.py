from dataclasses import replace
from functools import partial

import h5py
import numpy as np
import pytest

import workbench as wb
from core.vcs.study.policies import EpisodePlayer, as_policy
from oracle.protocols.seeded_tasks import live_moment
from tests.support.agents import small_agent
from workbench.batch.sources import find_sources, with_defaults
from workbench.plugins.own_questions import with_own


def playing(agent, frames):
    debugger = wb.Debugger("rally")
    debugger.autoplay = agent
    debugger.run(frames)
    return debugger


def by_hand(frames, edits=None, agent=None):
    """The actions and values of an agent on a bare console. `edits` has what to do at some frames."""
    agent, console, actions, values = agent or small_agent(), wb.Console("rally"), [], []
    for frame in range(frames):
        (edits or {}).get(frame, lambda _: None)(console)
        if console.game_over:
            console.reset()
        actions.append(agent.act(console))
        values.append(np.nan if agent.memory.value is None else agent.memory.value)
        console.step(actions[-1])
    return actions, values


def played(debugger):
    return list(debugger.timeline.branch.actions), debugger.agent_outputs().values.tolist()


def clamp(target):
    target.clamp("ball_y", 20)


@pytest.fixture
def saved(tmp_path):
    wb.save_agent(small_agent(), tmp_path / "small.safetensors")
    return wb.load_agent(tmp_path / "small.safetensors")


def test_autoplay_is_the_agents_own_play_through_a_lost_game():
    def last_life(target):
        target.poke("lives", 1)
        target.clamp("paddle_x", 200)

    debugger = playing(agent := small_agent(), 1)
    last_life(debugger)
    debugger.run(299)
    assert "reset" in [edit.kind for edit in debugger.timeline.branch.edits]
    np.testing.assert_equal(played(debugger), by_hand(300, {1: last_life}))
    assert debugger.autoplay is agent
    assert agent.memory == wb.AgentMemory()
    assert np.allclose(debugger.agent_outputs(50, 60).probabilities.sum(1), np.ones(10))


@pytest.mark.parametrize("frame", [0, 31, 32, 45])
def test_after_a_rewind_and_a_clamp_it_plays_on_with_the_memory_of_that_moment(frame):
    debugger = playing(small_agent(), 100)
    original = played(debugger)
    debugger.seek(frame)
    clamp(debugger)
    foreseen = debugger.next_actions(100 - frame)
    debugger.run(100 - frame)
    np.testing.assert_equal(played(debugger), by_hand(100, {frame: clamp}))
    assert original[0][frame:] != played(debugger)[0][frame:] == foreseen
    debugger.undo()
    np.testing.assert_equal(played(debugger), original)
    debugger.run(120 - frame)
    np.testing.assert_equal(played(debugger), by_hand(120))


def test_stepping_by_instructions_and_an_edit_within_a_frame_keep_its_memory():
    debugger = playing(small_agent(), 60)
    debugger.seek(wb.Position(40, 500))
    debugger.poke(100, 1)  # The game does not use it.
    debugger.run(5)
    debugger.step_instruction()
    debugger.run(35)
    assert played(debugger)[0] == by_hand(80)[0]


def test_a_second_player_and_a_pause_of_autoplay_keep_its_memory():
    debugger, (expected, _) = playing(agent := small_agent(), 10), by_hand(200)
    debugger.run(150, second=wb.Action.NOOP)
    debugger.autoplay = None
    for action in expected[160:170]:
        debugger.step_frame(action)
    debugger.autoplay = agent
    debugger.run(30)
    assert played(debugger)[0] == expected
    assert np.isnan(debugger.agent_outputs(160, 170).values).all()


def test_another_agent_or_seed_starts_afresh_and_a_wrong_one_changes_nothing():
    debugger = playing(agent := small_agent(), 40)
    with pytest.raises(wb.WorkbenchError, match="plays pong, not rally"):
        debugger.autoplay = small_agent(game="pong")
    with pytest.raises(wb.WorkbenchError, match="load_agent"):
        debugger.autoplay = "rally"
    assert (debugger.autoplay, debugger.agent_memory.frame) == (agent, 39)
    agent.reset(seed=3)
    debugger.autoplay = agent
    assert debugger.agent_memory == wb.AgentMemory(3)


def reopened(debugger, path):
    wb.save_session(wb.Session(debugger.rom, play=debugger.export()), path)
    return wb.load_session(path).debugger()


def test_a_session_restores_the_memory_of_every_branch(saved, tmp_path):
    saved.reset(seed=7)
    debugger = playing(saved, 90)
    debugger.seek(45)
    clamp(debugger)
    debugger.run(30)
    again = reopened(debugger, tmp_path / "play.h5")
    for index in 1, 0:
        for each in debugger, again:
            each.seek(50, each.timeline.branches[index])
        assert again.agent_memory == debugger.agent_memory
        for each in debugger, again:
            each.run(70)
        np.testing.assert_equal(played(again), played(debugger))


@pytest.mark.parametrize("loss", ["no such file", "has changed", "in no file"])
def test_a_session_whose_agent_has_gone_opens_whole_and_goes_on_once_it_is_given(loss, saved, tmp_path):
    debugger = playing(small_agent() if loss == "in no file" else saved, 50)
    (tmp_path / "small.safetensors").unlink()
    if loss == "has changed":
        wb.save_agent(small_agent(seed=1), saved.source)
    again = reopened(debugger, tmp_path / "play.h5")
    assert again.autoplay is None
    assert loss in again.agent_player.notice
    again = reopened(again, tmp_path / "play.h5")
    again.autoplay = saved
    again.run(30)
    np.testing.assert_equal(played(again), by_hand(80))


@pytest.mark.parametrize(
    ("field", "value"),
    [("shared", 5), ("memories.json", '[{"turn": 999}, {}]'), ("memories.json", "[]"), ("sizes", np.ones(2))],
)
def test_damaged_turns_get_a_sentence(field, value, saved, tmp_path):
    reopened(playing(saved, 50), tmp_path / "play.h5")
    with h5py.File(tmp_path / "play.h5", "r+") as file:
        file["play/agent/0"].attrs[field] = value
    with pytest.raises(wb.WorkbenchError):
        wb.load_session(tmp_path / "play.h5")


def test_as_a_policy_it_plays_what_it_planned(saved):
    player = EpisodePlayer(console := wb.Console("rally"), as_policy(saved), "seed")
    player.play(30)
    planned = player.plan(40)
    assert len(set(planned)) > 1
    for action in planned:
        assert next(player.actions) == action
        player.step(action)
    assert console.frame == 70


def test_a_policy_is_known_by_its_weights(saved):
    digest = partial(with_own, wb.load_protocol(), policy=f"agent:{saved.source}")
    before, policy = digest(), as_policy(saved)
    assert (before, policy) == (digest(), as_policy(saved))
    wb.save_agent(small_agent(seed=1), saved.source)
    assert before.code != digest().code
    assert policy != as_policy(before.policy)
    for unloadable in saved, small_agent(), replace(wb.load_agent(saved.source), style=wb.PlayStyle(stack=2)):
        with pytest.raises(wb.WorkbenchError, match="cannot be loaded again"):
            as_policy(unloadable)


def test_a_leaderboard_takes_its_states_from_the_agents_own_game(saved, tmp_path):
    protocol, games = with_defaults("standard", (), (), None, policy=saved)
    [source] = find_sources(protocol, games=games)
    moment = live_moment(source.rom, protocol, 0)
    assert (moment.rom.name, moment.system.policy) == ("rally", as_policy(saved))
    assert moment.state != live_moment(source.rom, wb.load_protocol(), 0).state
    with pytest.raises(wb.WorkbenchError, match="plays rally, not pong"):
        wb.run_leaderboard(tmp_path / "out", games=["pong"], methods=["magnitude"], policy=saved, jobs=1)
