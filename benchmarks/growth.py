"""How cost grows: each job at its usual size and at ten times that, in one run and on one thread.

A cost that is linear in the job grows about tenfold. To add a case, give `CASES` a function from a size to
its figures.
"""

import argparse
import os
import tracemalloc
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import repeat
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import h5py
import psutil

import workbench as wb
from benchmarks.timing import Work, milliseconds, seconds
from core.reporting.leaderboard import Origin
from workbench.batch.against import EarlierRun
from workbench.batch.aggregation import aggregate
from workbench.batch.differences import paired_differences
from workbench.batch.packs.exporting import export_pack
from workbench.batch.sources import GameSource

Figures = dict[str, float]


class Case(NamedTuple):
    measure: Callable[[int], Figures]
    usual: int
    unit: str
    warm_up: bool = True


@cache
def pong() -> wb.Console:
    console = wb.Console("pong")
    for _ in range(100):
        console.step()
    return console


def peak_megabytes(work: Work) -> float:
    """The most that Python and numpy hold at once for this work. Tracing slows it, so time it apart."""
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def data_flow(frames: int) -> Figures:
    def graph() -> wb.Graph:
        return wb.Oracle(wb.Task(pong(), [0] * frames)).graph(frames, "dataflow")

    made: list[wb.Graph] = []
    return {
        "the graph, CPU s": seconds(lambda: made.append(graph())),
        "the graph, peak MB": peak_megabytes(graph),
        "to_networkx, CPU s": seconds(made[0].to_networkx),
    }


def rom_bytes(frames: int) -> Figures:
    """Of these 128 bytes, 60 run on every other line of the picture, 35 are read once a frame, 33 never."""

    def sweep(causes: Iterable[wb.Cause]) -> float:
        return seconds(wb.Oracle(wb.Task(pong(), [0] * frames, wb.RamByte(49), causes), threads=1).effects)

    cells, rom = sweep(map(wb.Cause.ram, range(128))), sweep(map(wb.Cause.rom, range(0x600, 0x680)))
    return {"128 cells, CPU s": cells, "128 ROM bytes, CPU s": rom, "ROM bytes against cells": rom / cells}


def studies(count: int) -> Figures:
    """A session with a small study on each of so many frames. Starting a worker is a fixed cost."""
    console, made = wb.Console("pong"), []
    for _ in range(count):
        console.step()
        made.append(wb.Study(wb.Task(console, [0], wb.RamByte(0), range(4))))
    with TemporaryDirectory() as folder:
        wb.save_session(wb.Session(console.rom, made), session := Path(folder, "many.h5"))
        options = {"sessions": [session], "protocol": replace(wb.load_protocol(), swaps=8, beside=())}
        before = os.times()
        score = seconds(partial(wb.run_leaderboard, folder, methods=["random"], jobs=1, **options))
        worker = sum(os.times()[2:4]) - sum(before[2:4])
        pack = seconds(partial(export_pack, folder, threads=1, **options))
    return {"score, its own CPU s": score, "score, its worker's CPU s": worker, "pack, CPU s": pack}


def made_up_run(name: str, states: int, rows: int = 1) -> wb.Leaderboard:
    """A shipped run's first state, over and over in ten games, with its first method so many times."""
    shipped = wb.load_leaderboard(name)
    first = [each for each in shipped.records if each.origin.state == shipped.tasks[0].state]
    first += [
        replace(each, method=f"occlusion:seed={seed}")
        for seed in range(1, rows)
        for each in first
        if each.method == "occlusion"
    ]
    records = []
    for state in range(states):
        place = {"game": f"game {state % 10}", "rom_md5": f"{state % 10:032}", "episode": state // 10}
        records += [replace(each, origin=replace(each.origin, **place)) for each in first]
    tasks = tuple(dict.fromkeys(each.origin for each in records))
    return replace(shipped, records=tuple(records), tasks=tasks)


def costs(**works: Work) -> Figures:
    return {f"{name}, CPU s": seconds(work) for name, work in works.items()}


def afresh(measure: Callable[..., Figures], *arguments: object) -> Figures:
    """In a process of its own, whose peak memory is then this work's. Tracing would take minutes."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_with_peak, measure, *arguments).result()


def _with_peak(measure: Callable[..., Figures], *arguments: object) -> Figures:
    process, peak = psutil.Process(), 0
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(measure, *arguments)
        while wait([work], 0.02).not_done:
            peak = max(peak, process.memory_info().rss)
    return work.result() | {"the process, peak MB": peak / 1e6}


def results(name: str, states: int, rows: int = 1) -> Figures:
    """All that a run does with its records, and a comparison with that run. No method is run."""
    made = made_up_run(name, states, rows)
    board, new = aggregate(made.records, made.protocol), ["occlusion"]
    records = [each for each in made.records if each.method in new]
    origins = dict.fromkeys(Origin(each.game, each.rom_md5, each.episode) for each in made.tasks)
    rom = wb.load_rom("pong")
    sources = [GameSource(origin, "", rom) for origin in origins]
    with TemporaryDirectory() as folder:

        def compare() -> None:
            earlier = EarlierRun(folder)
            earlier.joined(new, earlier.matched(sources), records, made.protocol, {})

        return costs(
            aggregation=partial(aggregate, made.records, made.protocol),
            differences=lambda: list(paired_differences(board, new)),
            export=partial(wb.save_leaderboard, board, folder),
            against=compare,
        )


def dataset(moments: int) -> Figures:
    with TemporaryDirectory() as folder:
        wb.write_dataset("rally", Path(folder, "d.h5"), moments=1, jobs=1)  # It loads the compiled code.
        return costs(
            writing=partial(wb.write_dataset, "rally", Path(folder, "d.h5"), moments=moments, jobs=1)
        )


def branches(scale: int) -> Figures:
    """So many branches of 10 frames each, at the end of a play of 2,500 frames for each."""
    debugger = wb.Debugger("pong")
    debugger.autoplay = 1
    debugger.run(frames := 2500 * scale)
    for value in range(scale):
        debugger.seek(frames - 10), debugger.poke(49, value), debugger.run(10)
    with TemporaryDirectory() as folder:
        path = Path(folder, "branches.h5")
        saving = seconds(lambda: wb.save_session(wb.Session(debugger.rom, play=debugger.export()), path))
        with h5py.File(path) as file:
            stored = sum(
                array.nbytes for branch in file["play/branches"].values() for array in branch.values()
            )
        opening = seconds(lambda: wb.load_session(path))
    return {"their arrays, MB": stored / 1e6, "saving, CPU s": saving, "loading, CPU s": opening}


def refusal(count: int) -> Figures:
    def refuse(actions: Callable[[], Iterable[int]]) -> None:
        with suppress(wb.WorkbenchError):
            wb.Task(pong(), actions())

    lists = {"so many": partial(repeat, 0, count), "endless": partial(repeat, 0)}
    return {f"{name}, CPU ms": milliseconds(partial(refuse, each), 100) for name, each in lists.items()}


CASES = {
    "data_flow": Case(data_flow, 360, "frames"),
    "rom_bytes": Case(rom_bytes, 15, "frames"),
    "studies": Case(studies, 15, "studies"),
    "standard": Case(partial(afresh, results, "standard"), 10, "states", False),
    "claims": Case(partial(afresh, results, "claims"), 10, "states", False),
    "sweep": Case(partial(afresh, results, "standard", 10), 10, "rows", False),
    "dataset": Case(partial(afresh, dataset), 100, "moments", False),
    "branches": Case(branches, 9, "branches"),
    "refusal": Case(refusal, 1_000_000, "actions"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}; by default all")
    names = parser.parse_args().cases or list(CASES)
    for name in set(names) - set(CASES):
        parser.error(f"there is no case {name!r}")
    for name in names:
        measure, size, unit, warm_up = CASES[name]
        if warm_up:
            measure(1)  # Loading compiled code is no part of the work.
        usual, large = measure(size), measure(10 * size)
        print(f"{f'{name}, by {unit}':32}{size:12,}{10 * size:12,}{'ratio':>8}")
        for figure in usual:
            ratio = large[figure] / usual[figure]
            print(f"  {figure:30}{usual[figure]:12.2f}{large[figure]:12.2f}{ratio:8.1f}", flush=True)


if __name__ == "__main__":
    main()
