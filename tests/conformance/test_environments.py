import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import AtariPreprocessing, FrameStackObservation
from stable_baselines3.common.atari_wrappers import AtariWrapper

from tests.conformance.environments import both_envs, first_difference
from tests.conformance.reference import loadable_games

pytestmark = pytest.mark.filterwarnings("ignore:.*symmetric and normalized")


@pytest.mark.parametrize(
    ("game", "keywords"),
    [
        ("pong", {}),
        ("breakout", {"continuous": True, "obs_type": "ram"}),
        ("double_dunk", {"mode": 5, "repeat_action_probability": 0.5}),  # Stickiness reaches its menu.
        ("berzerk", {"sound_obs": True, "frameskip": (2, 5)}),
        ("adventure", {"mode": 2, "difficulty": 1, "obs_type": "grayscale"}),  # Its mode takes random words.
        ("skiing", {"full_action_space": True, "max_num_frames_per_episode": 50}),
    ],
)
def test_the_same_seed_gives_the_same_trajectory(game, keywords):
    ours, theirs = both_envs(game, **keywords)
    assert first_difference(ours, theirs, steps=80, seed=3) is None
    assert ours.unwrapped.get_action_meanings() == theirs.unwrapped.get_action_meanings()


def test_it_matches_through_game_over():
    ours, theirs = both_envs("breakout", frameskip=30, obs_type="ram")
    assert first_difference(ours, theirs, steps=160, seed=0) is None
    assert ours.unwrapped.session(previous=True).debugger().console.game_over
    assert ours.unwrapped.get_keys_to_action() == theirs.unwrapped.get_keys_to_action()


def test_a_difference_is_found():
    ours = gymnasium.make("workbench.envs:VCS/Pong-v0", repeat_action_probability=0.2)
    assert "observation of step" in first_difference(ours, both_envs("pong")[1], steps=80, seed=3)


@pytest.mark.parametrize(
    "wrapped",
    [AtariWrapper, lambda env: FrameStackObservation(AtariPreprocessing(env, terminal_on_life_loss=True), 4)],
    ids=["Stable-Baselines3", "Gymnasium"],
)
def test_the_usual_wrappers_see_no_difference(wrapped):
    ours, theirs = map(wrapped, both_envs("breakout", frameskip=1))
    assert np.array_equal(ours.reset(seed=1)[0], theirs.reset(seed=1)[0])
    lives = set()
    for action in np.random.default_rng(0).integers(4, size=150):
        (seen, *rest), (expected, *expected_rest) = ours.step(action), theirs.step(action)
        assert np.array_equal(seen, expected)
        assert rest == expected_rest
        lives.add(rest[-1]["lives"])
        if rest[1]:
            assert np.array_equal(ours.reset()[0], theirs.reset()[0])
    assert len(lives) > 1


def test_every_game_of_ale_py_has_an_id():
    both_envs("pong")
    theirs = {spec.name for spec in gymnasium.registry.values() if spec.namespace == "ALE"}
    assert len(theirs) == len(loadable_games())
    assert theirs < {spec.name for spec in gymnasium.registry.values() if spec.namespace == "VCS"}
