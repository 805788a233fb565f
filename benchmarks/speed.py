"""Every speed target beside what this computer reaches, and how the times grow with horizon and batch.

Ratios are of CPU time on one thread, taken in turns. Threads and the launch are by the clock on the wall,
so they need two idle cores. The exit status is 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from functools import cache, partial
from statistics import geometric_mean
from time import perf_counter
from typing import NamedTuple

import torch

from benchmarks import console_speed, workloads
from benchmarks.brute_force import HORIZON, Moment
from benchmarks.oracle_speed import race
from benchmarks.start_up import seconds_to_playing_window
from benchmarks.timing import Work, seconds, time_ratio
from benchmarks.twin_cost import cost_ratio
from workbench.batch.workers import local_lanes

LAUNCH_SECONDS = 3
TURNS, SHORT_TURNS = 3, 5


class Row(NamedTuple):
    title: str
    measure: Callable[[Moment], float]
    target: float | None
    is_cost: bool = False


def frames(moment: Moment) -> float:
    ours, theirs = console_speed.measure(moment.game, turns=20)
    return ours / theirs


def against_ale(ours: Callable[[Moment], Work], theirs: Callable[[Moment], Work], moment: Moment) -> float:
    work = ours(moment)
    work()  # Imports and loading compiled code are not emulation.
    return time_ratio(theirs(moment), work, TURNS)


def oracle(moment: Moment) -> float:
    ours, theirs, equal, compared = race(moment)
    if equal < compared:
        sys.exit(f"The oracle and ale-py differ on {compared - equal} pokes of {moment.game}.")
    return theirs / ours


def two_threads(work: Callable[..., Work], turns: int, moment: Moment) -> float:
    return time_ratio(work(moment, threads=1), work(moment, threads=2), turns, perf_counter)


def two_processes(moment: Moment) -> float:
    """What two cores give to work that shares nothing, which is the most that threads can gain here."""
    with local_lanes(2, _half_batch) as lanes:

        def in_turn() -> None:
            for lane in lanes:
                lane(moment.game).result()

        def at_once() -> None:
            wait([lane(moment.game) for lane in lanes])

        at_once()
        return time_ratio(in_turn, at_once, SHORT_TURNS, perf_counter)


def _half_batch(game: str) -> None:
    seconds(_prepared_half_batch(game))


@cache
def _prepared_half_batch(game: str) -> Work:
    return workloads.mixed_runs(Moment(game), scale=4)


ROWS = (
    Row("Frames with pixels", frames, 2.5),
    Row(
        "Batch, one poke a run", partial(against_ale, workloads.poked_runs, workloads.poked_runs_on_ale), 2.5
    ),
    Row(
        "Batch, half of RAM mixed",
        partial(against_ale, workloads.mixed_runs, workloads.mixed_runs_on_ale),
        6,
    ),
    Row("Exhaustive oracle", oracle, 25),
    Row("KernelSHAP", partial(against_ale, workloads.kernel_shap, workloads.kernel_shap_on_ale), 2.5),
    Row("Twin, cost in plain runs", lambda moment: cost_ratio(moment.game), 10, is_cost=True),
    Row("Two threads, batch", partial(two_threads, partial(workloads.mixed_runs, scale=8), SHORT_TURNS), 1.8),
    Row("Two threads, oracle", partial(two_threads, workloads.exhaustive_oracle, TURNS), 1.8),
    Row("Two processes, batch", two_processes, None),
)
GROWING: dict[str, Callable[..., Work]] = {
    "Batch, one poke a run": workloads.poked_runs,
    "Batch, half of RAM mixed": workloads.mixed_runs,
    "Exhaustive oracle": workloads.exhaustive_oracle,
    "KernelSHAP": workloads.kernel_shap,
    "Twin": workloads.gradients,
}


def print_targets(games: Sequence[str]) -> bool:
    """Returns whether all are met."""
    moments, met = list(map(Moment, games)), []
    _print("", "Target", "Mean", *(game[:8] for game in games))
    for title, measure, target, is_cost in ROWS:
        ratios = list(map(measure, moments))
        mean = geometric_mean(ratios)
        met.append(target is None or (mean <= target if is_cost else mean >= target))
        _print(title, target or "", mean, *ratios, "" if met[-1] else "missed")
    launch = seconds_to_playing_window()
    met.append(launch <= LAUNCH_SECONDS)
    _print("Launch, seconds", LAUNCH_SECONDS, launch, "" if met[-1] else "missed")
    return all(met)


def print_growth(games: Sequence[str]) -> None:
    pairs = [(Moment(game), Moment(game, 10 * HORIZON)) for game in games]
    _print("Times as long, at 10x", "Horizon", "Batch")
    for title, work in GROWING.items():
        longer, larger = [], []
        for usual, long in pairs:
            work(usual)()
            base = seconds(work(usual))
            longer.append(seconds(work(long)) / base)
            if work is not workloads.exhaustive_oracle:  # It has every poke already.
                larger.append(seconds(work(usual, scale=10)) / base)
        _print(title, geometric_mean(longer), geometric_mean(larger) if larger else "")


def _print(title: str, *cells: float | str) -> None:
    row = (f"{cell:>9}" if isinstance(cell, str) else f"{cell:9.2f}" for cell in cells)
    print(f"{title:26}", *row, sep="", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=console_speed.GAMES)
    parser.add_argument("--growth", nargs="*", default=["pong", "seaquest"], metavar="GAME", help="its games")
    options = parser.parse_args()
    torch.set_num_threads(1)
    met = print_targets(options.games)
    if options.growth:
        print()
        print_growth(options.growth)
    sys.exit(not met)


if __name__ == "__main__":
    main()
