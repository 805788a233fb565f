"""Points that each of our agents and random play score in Rally: the mean, with a 95% bootstrap interval.

Each game opens with a different serve, and is cut short at a number of frames, since some agents never miss.
"""

import argparse
from collections.abc import Callable

import numpy as np
from scipy.stats import bootstrap

from core.agent.loading import load_agent
from core.agent.sources import list_agents
from core.vcs.console.actions import seeded_actions
from core.vcs.console.console import Console

Player = Callable[[Console], int]


def player(name: str, seed: int) -> Player:
    if name == "random":
        actions = seeded_actions(Console("rally").rom.game, seed)
        return lambda _console: next(actions)
    agent = load_agent(name)
    agent.reset(seed)
    return agent.act


def points(name: str, seed: int, frames: int) -> int:
    console, act = Console("rally"), player(name, seed)
    console.poke("ball_x", int(np.random.default_rng(seed).integers(48, 112)))
    while console.frame < frames and not console.game_over:
        console.step(act(console))
    return console.score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["random", *list_agents("rally")])
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--frames", type=int, default=3000, help="3,000 allow 21 points")
    options = parser.parse_args()
    for name in options.names:
        scores = np.array([points(name, seed, options.frames) for seed in range(options.games)])
        low, high = bootstrap([scores], np.mean, method="percentile", rng=0).confidence_interval
        print(f"{name:18}{scores.mean():6.1f} ({low:.1f} to {high:.1f}); worst {scores.min()}", flush=True)


if __name__ == "__main__":
    main()
