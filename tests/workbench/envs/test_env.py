import copy
import pickle
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import workbench as wb
from resources.cartridges import cartridge_file
from workbench.envs import ConsoleEnv, ThreadVectorEnv

RALLY = "workbench.envs:VCS/Rally-v0"
pytestmark = pytest.mark.filterwarnings("ignore:.*symmetric and normalized")


def started(id=RALLY, **keywords):
    env = gymnasium.make(id, **keywords).unwrapped
    env.reset(seed=0)
    return env


def play(env, steps=20):
    return [env.step(action) for action in np.random.default_rng(0).integers(env.action_space.n, size=steps)]


def same(one, other):
    return data_equivalence(one, other, exact=True)


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"obs_type": "ram", "frameskip": (2, 5), "track_objects": True},
        {"continuous": True, "sound_obs": True},
    ],
)
def test_it_passes_check_env(keywords):
    check_env(gymnasium.make("workbench.envs:VCS/Pong-v0", **keywords).unwrapped)


def test_a_poke_is_overwritten_and_a_clamp_holds_through_resets_until_released():
    env = started(obs_type="ram")
    env.poke("ball_x", 20)
    assert env.step(0)[0][1] == 24
    env.clamp("ball_x")
    assert [env.step(0)[0][1], env.reset()[0][1], env.reset(seed=1)[0][1], env.step(0)[0][1]] == [24] * 4
    env.release("ball_x")
    assert env.step(0)[0][1] == 28


def test_the_object_map_shows_the_ball_from_the_reset_on():
    env = ConsoleEnv("rally", track_objects=True)
    for info in (env.reset(seed=0)[1], env.step(0)[4]):
        assert info["objects"].shape == (210, 160)
        assert (info["objects"] & 16 > 0).sum() == 16
    assert np.argwhere(info["objects"] & 16)[0, 1] == env.console.get("ball_x")


def test_a_snapshot_has_the_same_future_in_any_environment():
    keywords = {"game": "qbert", "frameskip": (1, 5), "repeat_action_probability": 0.7, "sound_obs": True}
    env, other = ConsoleEnv(**keywords), ConsoleEnv(**keywords)
    env.reset(seed=4)
    play(env, 70)
    snapshot, loose = env.clone_state(), env.clone_state(include_rng=False)
    future = play(env)
    assert any(np.ptp(step[0]["sound"]) for step in future)
    for each in (env, env, other):
        each.restore_state(pickle.loads(pickle.dumps(snapshot)))
        assert same(play(each), future)
    env.restore_state(loose)
    assert not same(play(env), future)


@pytest.mark.parametrize(
    ("game", "keywords"),
    [("rally", {"track_objects": True}), ("double_dunk", {"mode": 3}), ("pong", {"difficulty": 1})],
)
def test_a_saved_episode_replays_to_the_same_screen(game, keywords, tmp_path):
    env = ConsoleEnv(game, **keywords)
    env.clamp(100, 7)
    env.reset(seed=2)
    play(env, 5)
    env.poke(1, 30)
    snapshot = env.clone_state()
    env.poke(2, 50)
    play(env, 3)
    env.restore_state(snapshot)
    env.release(100)
    seen = play(env, 10)[-1][0]
    wb.save_session(env.session(), tmp_path / "episode.h5")
    debugger = wb.load_session(tmp_path / "episode.h5").debugger()
    assert np.array_equal(debugger.console.screen_rgb, seen)
    edits = [(edit.position.frame, edit.kind, edit.cell) for edit in debugger.timeline.branch.edits]
    assert (debugger.position.frame, edits) == (
        60,
        [(0, "clamp", 100), (20, "poke", 1), (20, "release", 100)],
    )


def test_the_episode_before_a_reset_can_be_saved():
    env = started(frameskip=50)
    with pytest.raises(wb.WorkbenchError, match="No episode has been played"):
        env.session(previous=True)
    frames = play(env, 20)[-1][4]["episode_frame_number"]
    env.reset()
    debugger = env.session(previous=True).debugger()
    assert (debugger.position.frame, debugger.console.game_over) == (frames, True)


def test_an_episode_that_would_replay_otherwise_is_not_saved():
    env = started()
    env.console.poke("ball_x", 9)
    env.step(0)
    with pytest.raises(wb.WorkbenchError, match="cannot be replayed"):
        env.session()


def test_tasks_and_debuggers_start_from_its_console():
    env = started()
    play(env, 3)
    assert type(copy.copy(env.console)) is wb.Console
    assert wb.Debugger(env.console).console.save() == env.console.save()
    assert wb.Oracle(wb.Task(env.console, [0], wb.ObjectX("BL"))).effect(1, env.console.get(1) + 5) == 5


def test_it_plays_a_rom_by_its_path_with_rules_of_your_own(tmp_path):
    path = tmp_path / "mine.bin"
    path.write_bytes(cartridge_file("rally").read_bytes().replace(b"\xa9\x90", b"\xa9\x40"))
    env = started("workbench.envs:VCS/Cartridge-v0", game=path, score="bcd([$85])", game_over="[$86] == 0")
    env.poke(0, 110)
    steps = [env.step(0) for _ in range(200)]
    assert (env.action_space.n, sum(step[1] for step in steps), steps[-1][2]) == (
        18,
        env.console.get(5),
        True,
    )
    assert env.console.get(5) > 0
    assert same(pickle.loads(pickle.dumps(env)).reset(seed=1), env.reset(seed=1))


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"game": None}, "Say which ROM"),
        ({"obs_type": "greyscale"}, "did you mean 'grayscale'"),
        ({"frameskip": 0}, "frameskip.* from 1"),
        ({"frameskip": (4, 4)}, "second of frameskip"),
        ({"repeat_action_probability": float("nan")}, "from 0 to 1"),
        ({"max_num_frames_per_episode": -1}, "max_num_frames_per_episode"),
        ({"mode": 7}, "Only mode 0"),
        ({"render_mode": "ansi"}, "render mode"),
        ({"frame_skip": 4}, "did you mean 'frameskip'"),
    ],
)
def test_a_bad_keyword_is_named(keywords, cause):
    with pytest.raises(wb.WorkbenchError, match=cause):
        ConsoleEnv(**{"game": "rally"} | keywords)


def test_a_bad_call_changes_nothing():
    env, stick = started(), started(continuous=True)
    before = env.clone_state()
    for call in (
        partial(env.step, 4),
        partial(env.step, 0.5),
        partial(env.poke, "bal_x", 1),
        partial(env.clamp, 1, 256),
        partial(env.restore_state, env.console.save()),
        partial(env.restore_state, ConsoleEnv("pong").clone_state()),
        partial(stick.step, [1, 0]),
        partial(stick.step, [np.nan, 0, 0]),
    ):
        with pytest.raises(wb.WorkbenchError):
            call()
    assert env.clone_state() == before


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_threads_give_what_gymnasium_s_own_vector_does(mode):
    keywords = {"frameskip": (20, 40), "max_num_frames_per_episode": 200, "obs_type": "grayscale"}
    threaded = gymnasium.make_vec(RALLY, 3, threads=2, autoreset_mode=mode, **keywords)
    plain = SyncVectorEnv([partial(gymnasium.make, RALLY, **keywords)] * 3, autoreset_mode=mode)
    assert isinstance(threaded, ThreadVectorEnv)
    steps = []
    for envs in (threaded, plain):
        steps.append([envs.reset(seed=5)])
        envs.call("clamp", "lives")
        steps[-1] += [envs.step(actions) for actions in np.random.default_rng(0).integers(4, size=(16, 3))]
        envs.close()
    assert same(*steps)
    assert sum(step[3].sum() for step in steps[0][1:]) >= 3


def test_with_no_automatic_reset_an_ended_environment_waits_for_one():
    envs = gymnasium.make_vec(RALLY, 2, autoreset_mode="Disabled", max_num_frames_per_episode=4)
    envs.reset(seed=0)
    with pytest.raises(wb.WorkbenchError, match="as many actions"):
        envs.step([0])
    ended = envs.step([0, 0])[3]
    with pytest.raises(wb.WorkbenchError, match="needs a reset"):
        envs.step([0, 0])
    envs.reset(options={"reset_mask": ended})
    assert envs.step([0, 0])[4]["frame_number"].tolist() == [8, 8]
    envs.close()
