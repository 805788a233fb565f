"""What baby-a3c's three agents score here, beside what their author reports.

    python -m benchmarks.agent_scores [NAME ...] [--games 20] [--folder COPY_OF_BABY_A3C]

Without a folder they are downloaded.
"""

import argparse
from pathlib import Path

import numpy as np

from core.agent.agent import Agent
from core.agent.loading import load_agent
from core.agent.sources import PUBLISHED
from core.vcs.console.console import Console

MOST_FRAMES = 30_000
"""About the 10,000 decisions after which baby-a3c ends an episode."""


def score(agent: Agent, seed: int) -> tuple[int, bool]:
    """And whether the game was cut short."""
    console = Console(agent.game)
    agent.reset(seed)
    while not console.game_over and console.frame < MOST_FRAMES:
        console.step(agent.act(console))
    return console.score, not console.game_over


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(PUBLISHED))
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    print("agent              mean  standard error  lowest  highest  cut short  published")
    for name in options.names:
        published = PUBLISHED[name]
        agent = load_agent(options.folder / published.folder if options.folder else name)
        scores, cut = np.transpose([score(agent, seed) for seed in range(options.games)])
        error = scores.std(ddof=1) / np.sqrt(len(scores))
        ours = f"{scores.mean():7.1f} {error:15.1f} {scores.min():7} {scores.max():8} {cut.sum():10}"
        print(f"{name:15} {ours}  {published.score:g} ± {published.spread:g}", flush=True)


if __name__ == "__main__":
    main()
