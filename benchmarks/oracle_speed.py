"""CPU seconds of the exhaustive oracle and of brute force on ale-py: 128 cells x 256 values, one thread.

Brute force takes about a minute a game, so by default it runs a random sample of the pokes, half before the
oracle and half after, and is scaled up. Its counts are compared with the oracle's, where the run neither
derailed nor ended the game.
"""

import argparse
import resource
import sys
from statistics import geometric_mean
from time import process_time
from typing import NamedTuple

import numpy as np

from benchmarks.brute_force import BruteForce, Moment, random_pokes
from benchmarks.console_speed import GAMES
from benchmarks.timing import forget_work
from oracle.oracle import Oracle

POKES = 128 * 256
SAMPLE = 1024


class Race(NamedTuple):
    ours: float
    theirs: float
    equal: int
    compared: int


def race(moment: Moment, sample: int = SAMPLE) -> Race:
    brute, pokes = BruteForce(moment), random_pokes(sample)
    Oracle(moment.task).effects("zero")  # Loading compiled code is not emulation.
    forget_work()
    began = process_time()
    before = brute.rerun(pokes[: sample // 2])
    ours = -process_time()
    effects = Oracle(moment.task, threads=1).effects()
    ours += process_time()
    counts = np.concatenate([before, brute.rerun(pokes[sample // 2 :])])
    theirs = (process_time() - began - ours) * POKES / sample

    places = pokes.argmax(axis=1), pokes.max(axis=1)
    sound = np.flatnonzero(~np.isnan(counts) & ~effects.derailed[places])
    equal = sum(map(brute.agrees, pokes[sound], counts[sound], effects.delta[places][sound]))
    return Race(ours, theirs, equal, len(sound))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=GAMES)
    parser.add_argument("--sample", type=int, default=SAMPLE, help=f"pokes run on ale-py, up to {POKES}")
    options, ratios = parser.parse_args(), []
    print("CPU seconds       oracle  ale-py  ratio        equal")
    for game in options.games:
        ours, theirs, equal, compared = race(Moment(game), min(options.sample, POKES))
        ratios.append(theirs / ours)
        print(f"{game:16}{ours:8.2f}{theirs:8.1f}{ratios[-1]:7.1f}{f'{equal}/{compared}':>13}", flush=True)
    print(f"{'geometric mean':32}{geometric_mean(ratios):7.1f}")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"peak memory of the process: {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
