"""Check every mode and difficulty against ale-py: the start, some play, a reset, and more play.

python -m tests.conformance.variations
python -m tests.conformance.variations --games breakout,adventure --frames 500
"""

import argparse
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice, product

from core.vcs.console.console import Console
from resources.games import game_called
from tests.conformance.lockstep import Phase, first_difference
from tests.conformance.reference import Reference, loadable_games


def check_variation(game: str, mode: int | None, difficulty: int | None, frames: int) -> str | None:
    reference = Reference(game)
    reference.choose(mode, difficulty)
    console = Console(game, mode=mode, difficulty=difficulty)
    return first_difference(console, reference, [Phase("play", frames, resets=1)], f"{game} {mode}")


def variations(game: str, every_pair: bool) -> list[tuple[int, int]]:
    """Pairs of a mode and a difficulty, in which each of either stands at least once."""
    modes, difficulties = game_called(game).modes, game_called(game).difficulties
    if every_pair:
        return list(product(modes, difficulties))
    return list(islice(zip(cycle(modes), cycle(difficulties)), max(len(modes), len(difficulties))))


def _check(game: str, frames: int, every_pair: bool) -> list[str]:
    ours = game_called(game)
    if (theirs := Reference(game).variations) != (ours.modes, ours.difficulties):
        return [f"ale-py lists the modes {theirs[0]} and the difficulties {theirs[1]}"]
    return [
        f"mode {mode}, difficulty {difficulty}, {difference}"
        for mode, difficulty in variations(game, every_pair)
        if (difference := check_variation(game, mode, difficulty, frames))
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", help="game ids, with commas (default: all games)")
    parser.add_argument("--frames", type=int, default=100, help="frames of play in each variation")
    parser.add_argument("--every-pair", action="store_true", help="each mode with each difficulty")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1, help="processes")
    options = parser.parse_args()
    games = options.games.split(",") if options.games else loadable_games()
    if unknown := set(games) - set(loadable_games()):
        parser.error(f"ale-py cannot play {', '.join(unknown)}")

    Console("pong").step(0)  # Compile once here, so that the processes find the cache.
    check, failures = partial(_check, frames=options.frames, every_pair=options.every_pair), 0
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as processes:
        for game, differences in zip(games, processes.map(check, games), strict=True):
            print(f"{game:20} {'; '.join(differences) or 'identical'}", flush=True)
            failures += len(differences)
    count = sum(len(variations(game, options.every_pair)) for game in games)
    print(f"{count - failures} of {count} variations identical to ale-py")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
