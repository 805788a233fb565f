"""What each method costs with its defaults on a 15-frame task, and how fast the live ones are.

Imports, compiled code and recordings are loaded by a first run that is not timed.
"""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import islice
from statistics import median
from time import process_time
from typing import Any

import workbench as wb
from benchmarks.timing import forget_work
from core.vcs.console.actions import seeded_actions
from core.vcs.study.recordings import recordings

GAMES = ["pong", "seaquest", "ms_pacman"]
LIVE = ["occlusion", "saliency"]


def task_in_play(game: str, horizon: int = 15) -> wb.Task:
    console = wb.Console(game)
    actions = seeded_actions(console.rom.game, "method speed")
    for action in islice(actions, 600):
        console.step(action)
    return wb.Task(console, islice(actions, horizon))


def cpu_seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    """The time taken, summed over all threads, and the result."""
    forget_work()
    began = process_time()
    result = work()
    return process_time() - began, result


def time_methods(ids: list[str], tasks: list[wb.Task]) -> None:
    print("| method | CPU s, median | CPU s, worst | clock s, median | frames, most |\n|---|--:|--:|--:|--:|")
    typical = []
    for id in ids:
        wb.explain(id, tasks[0], seed=1)
        cpu, results = zip(*(cpu_seconds(partial(wb.explain, id, task)) for task in tasks), strict=True)
        clock, frames = [each.cost.seconds for each in results], max(each.cost.frames for each in results)
        print(f"| {id} | {median(cpu):.2f} | {max(cpu):.2f} | {median(clock):.2f} | {frames:,} |", flush=True)
        typical.append(median(cpu))
    print(f"\nThe median method takes {median(typical):.2f} CPU s.")


def time_live(task: wb.Task) -> None:
    def overlay(id: str) -> None:
        wb.explain(id, task.replace(actions=task.actions[:2]))  # A new task, as on every frame.

    for id in LIVE:
        overlay(id)
        cpu = median(cpu_seconds(partial(overlay, id))[0] for _ in range(9))
        print(f"{task.rom.name}: {id} at a horizon of 2 runs {1 / cpu:.0f} times a CPU second.")


def time_sharing(task: wb.Task) -> None:
    tasks = [task.replace(output=output) for output in (task.output, wb.Region(0, 0, 80, 80), wb.RamByte(0))]
    apart, _ = cpu_seconds(lambda: [wb.explain("rise", each) for each in tasks])
    together, _ = cpu_seconds(lambda: wb.explain_each("rise", tasks))
    print(f"{task.rom.name}: rise on three outputs is {apart / together:.1f} times faster with shared runs.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", default=",".join(GAMES))
    parser.add_argument("--methods", default=",".join(method.id for method in wb.list_methods()))
    arguments = parser.parse_args()
    tasks = [task_in_play(game) for game in arguments.games.split(",")]
    recording = [cpu_seconds(partial(recordings, task.rom, task.causes, "methods"))[0] for task in tasks]
    print(f"Recording play takes {median(recording):.1f} CPU s, once for each game.\n")
    time_methods(arguments.methods.split(","), tasks)
    for task in tasks:
        time_live(task)
    time_sharing(tasks[0])


if __name__ == "__main__":
    main()
