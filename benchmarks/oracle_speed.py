"""CPU seconds of the exhaustive oracle and of brute force on ale-py: 128 cells x 256 values, one thread.

Both count changed pixels from the same moment of seeded play. Brute force takes about a minute a game, so by
default it runs a random sample of the pokes, half before the oracle and half after, and is scaled up.
Its counts are compared with the oracle's, where the run neither derailed nor ended the game.
"""

import argparse
import resource
import sys
from itertools import islice
from statistics import geometric_mean
from time import perf_counter, process_time

import numpy as np
from ale_py import ALEInterface

from benchmarks.console_speed import GAMES
from benchmarks.reference import open_ale
from core.autoplay import seeded_actions
from core.console import Console
from core.study.task import Task
from oracle.oracle import Oracle

POKES = 128 * 256


class BruteForce:
    """Restore, poke, play and compare, on ale-py."""

    def __init__(self, game: str, prefix: list[int], actions: list[int]) -> None:
        self._game, self._prefix, self._actions = game, prefix, actions
        self._ale = open_ale(game)
        _play(self._ale, prefix)
        self._start = self._ale.cloneState()
        self._screen = _play(self._ale, actions)
        self.seconds = 0.0
        self.effects: dict[tuple[int, int], int] = {}
        """Of the runs that did not end the game: ale-py stops there, and the oracle goes on."""

    def run(self, pokes: np.ndarray) -> None:
        self.seconds -= process_time()
        for cell, value in (divmod(poke, 256) for poke in pokes.tolist()):
            self._ale.restoreState(self._start)
            self._ale.setRAM(cell, value)
            changed = np.count_nonzero(_play(self._ale, self._actions) != self._screen)
            if not self._ale.game_over():
                self.effects[cell, value] = changed
        self.seconds += process_time()

    def agrees(self, poke: tuple[int, int], effect: float) -> bool:
        """ale-py's restore is not quite exact, so a count that differs is made again by straight play."""
        if self.effects[poke] == effect:
            return True
        ale = open_ale(self._game)
        _play(ale, self._prefix)
        ale.setRAM(*poke)
        return np.count_nonzero(_play(ale, self._actions) != self._screen) == effect


def _play(ale: ALEInterface, actions: list[int]) -> np.ndarray:
    for action in actions:
        ale.act(action)
    return ale.getScreen()


def measure(game: str, frame: int, horizon: int, sample: int) -> float:
    """Print a row, and return how many times faster the oracle is."""
    console = Console(game)
    actions = list(islice(seeded_actions(console.rom.game, 0), frame + horizon))
    for action in actions[:frame]:
        console.step(action)
    task, brute = Task(console, actions[frame:]), BruteForce(game, actions[:frame], actions[frame:])
    Oracle(task).effects("zero")  # Loading compiled code is not emulation.
    halves = np.array_split(np.random.default_rng(0).permutation(POKES)[:sample], 2)

    brute.run(halves[0])
    cpu, wall = process_time(), perf_counter()
    effects = Oracle(task, threads=1).effects()
    cpu, wall = process_time() - cpu, perf_counter() - wall
    brute.run(halves[1])
    began = perf_counter()
    Oracle(task).effects()
    on_all_cores = wall / (perf_counter() - began)

    theirs = brute.seconds * POKES / sample
    equal = [brute.agrees(poke, effects.delta[poke]) for poke in brute.effects if not effects.derailed[poke]]
    print(
        f"{game:16}{cpu:8.2f}{theirs:8.1f}{theirs / cpu:7.1f}{on_all_cores:11.2f}"
        f"{effects.derailed_share:10.1%}{f'{sum(equal)}/{len(equal)}':>13}",
        flush=True,
    )
    return theirs / cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=GAMES)
    parser.add_argument("--frame", type=int, default=600, help="frames of play before the task")
    parser.add_argument("--horizon", type=int, default=15)
    parser.add_argument("--sample", type=int, default=2048, help=f"pokes run on ale-py, up to {POKES}")
    options = parser.parse_args()
    print("CPU seconds       oracle  ale-py  ratio  all cores  derailed        equal")
    sample = min(options.sample, POKES)
    ratios = [measure(game, options.frame, options.horizon, sample) for game in options.games]
    print(f"{'geometric mean':32}{geometric_mean(ratios):7.1f}")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"peak memory of the process: {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
