"""Check that `VCS/<Game>-v0` gives the trajectories of `ALE/<Game>-v5`, in every game.

python -m tests.conformance.environments
python -m tests.conformance.environments --games pong,berzerk --steps 2000

Each game is played with the default keywords, and again with others that are drawn for it.
"""

import argparse
import sys

import ale_py
import gymnasium
import numpy as np
from gymnasium.utils.env_checker import data_equivalence

from resources.games import game_called
from tests.conformance.reference import loadable_games

PARTS = ("observation", "reward", "terminated", "truncated", "info")


def both_envs(game, **keywords):
    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    name = game.title().replace("_", "")
    return [gymnasium.make(id, **keywords) for id in (f"workbench.envs:VCS/{name}-v0", f"ALE/{name}-v5")]


def first_difference(ours, theirs, steps, seed):
    """Or None. There is a reset with no seed half way, and two steps after each episode's end."""
    if (ours.action_space, ours.observation_space) != (theirs.action_space, theirs.observation_space):
        return "the spaces differ"
    if not data_equivalence(ours.reset(seed=seed), theirs.reset(seed=seed), exact=True):
        return "the seeded reset differs"
    ours.action_space.seed(seed)
    ended = 0
    for step in range(steps):
        if step == steps // 2 or ended > 2:
            if not data_equivalence(ours.reset(), theirs.reset(), exact=True):
                return f"the reset before step {step} differs"
            ended = 0
        action = ours.action_space.sample()
        results = ours.step(action), theirs.step(action)
        for part, *pair in zip(PARTS, *results, strict=True):
            if not data_equivalence(*pair, exact=True):
                return f"the {part} of step {step} differs"
        ended += results[0][2] or results[0][3]
    return None


def drawn_keywords(game, steps, random):
    facts = game_called(game)

    def any_of(*choices):
        return choices[random.integers(len(choices))]

    return {
        "mode": any_of(*facts.modes[:20]),
        "difficulty": any_of(*facts.difficulties),
        "obs_type": any_of("rgb", "grayscale", "ram"),
        "frameskip": any_of(1, 3, (2, 5)),
        "repeat_action_probability": any_of(0.0, 0.1, 0.6),
        "full_action_space": any_of(False, True),
        "continuous": any_of(False, True) and len(facts.legal_actions) == 18,  # Else ale-py's raises.
        "sound_obs": any_of(False, True),
        "max_num_frames_per_episode": steps + 1,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", help="game ids, with commas (default: all games)")
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    games = options.games.split(",") if options.games else loadable_games()
    if unknown := set(games) - set(loadable_games()):
        parser.error(f"ale-py cannot play {', '.join(sorted(unknown))}")
    alike = 0
    for game in games:
        random = np.random.default_rng([options.seed, *game.encode()])
        differences = [
            f"{difference}, with {keywords or 'the defaults'}"
            for keywords in ({}, drawn_keywords(game, options.steps, random))
            if (
                difference := first_difference(
                    *both_envs(game, **keywords), options.steps, int(random.integers(2**32))
                )
            )
        ]
        print(f"{game:20} {'; '.join(differences) or 'identical'}", flush=True)
        alike += not differences
    print(f"{alike} of {len(games)} identical to ale-py")
    return int(alike < len(games))


if __name__ == "__main__":
    sys.exit(main())
