"""How many times as fast `VCS/<Game>-v0` is as `ALE/<Game>-v5`, on the same trajectories.

The two take turns. Single environments are timed in CPU time, with their resets. Vectors of eight are timed
by the clock on the wall, against Gymnasium's own vector of ale-py's, and so need idle cores.
"""

import argparse
from collections.abc import Callable
from statistics import geometric_mean
from time import perf_counter, process_time
from typing import Any

import ale_py
import gymnasium

from benchmarks.console_speed import GAMES
from benchmarks.timing import Work, time_ratio

VECTOR = 8


def playing(env: Any, steps: int) -> Work:
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(steps)]

    def work() -> None:
        for action in actions:
            if env.step(action)[2] is True:  # A vector resets by itself.
                env.reset()

    return work


def single(id: str, steps: int, **keywords: Any) -> Work:
    return playing(gymnasium.make(id, **keywords), steps)


def vector(id: str, steps: int, **keywords: Any) -> Work:
    mode = "sync" if id.startswith("ALE/") else None
    return playing(gymnasium.make_vec(id, VECTOR, mode, **keywords), steps // VECTOR)


ROWS: list[tuple[str, Callable[..., Work], dict[str, str], Callable[[], float]]] = [
    ("rgb", single, {}, process_time),
    ("grayscale", single, {"obs_type": "grayscale"}, process_time),
    ("ram", single, {"obs_type": "ram"}, process_time),
    ("vector, rgb", vector, {}, perf_counter),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200, help="in each turn")
    parser.add_argument("--turns", type=int, default=7)
    options = parser.parse_args()
    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    print(f"{'':12}{'mean':>6}", *(f"{game:>14}" for game in GAMES))
    for title, make, keywords, clock in ROWS:
        ratios = []
        for name in (game.title().replace("_", "") for game in GAMES):
            ids = f"ALE/{name}-v5", f"workbench.envs:VCS/{name}-v0"
            theirs, ours = (make(id, options.steps, **keywords) for id in ids)
            ratios.append(time_ratio(theirs, ours, options.turns, clock))
        print(f"{title:12}{geometric_mean(ratios):6.2f}", *(f"{each:14.2f}" for each in ratios), flush=True)


if __name__ == "__main__":
    main()
