"""Compiles the kernels ahead of need, in two other processes, so that the window stays free to play.

Each kernel is used once on a tiny case, which leaves its code on disk. Whoever needs one that is under way
waits for it rather than compile it again. Imports are local, so that each process starts at once.
"""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numba
import numpy as np

import core
from core.support.kernel_cache import cache_folder, log

_GAME = "rally"


def precompile() -> list[threading.Thread]:
    """Start on whatever has not been compiled yet. The work ends with this process at the latest."""
    try:
        folder, sources = cache_folder(precompile), _sources_digest()
    except RuntimeError:  # Nothing could be kept.
        return []
    threads = []
    for job in JOBS:
        done = folder / f"{job.__name__.strip('_')}.compiled"
        if not done.is_file() or done.read_bytes() != sources:
            threads.append(
                threading.Thread(None, _run_apart, "precompiling", (job, done, sources), daemon=True)
            )
            threads[-1].start()
    return threads


def _sources_digest() -> bytes:
    files = sorted((str(file), file.stat().st_mtime_ns) for file in Path(core.__file__).parent.rglob("*.py"))
    return hashlib.sha256(repr((numba.__version__, files)).encode()).digest()


def _run_apart(job: Callable[[], None], done: Path, sources: bytes) -> None:
    from workbench.batch.process import WorkerProcess

    process = WorkerProcess()
    with suppress(Exception):  # What went wrong will be met again, and told, when the kernel is needed.
        process.call(_silently, job, None, bool)
        done.write_bytes(sources)
    process.kill()


def _silently(job: Callable[[], None]) -> None:
    log.disabled = True
    job()


def _first_comparison() -> None:
    """In the order in which a new user meets them."""
    from core.vcs.console.console import Console

    console = Console(_GAME)

    from core.vcs.debugger.debugger import Debugger
    from core.vcs.study.outputs import RamByte
    from core.vcs.study.task import GameTask
    from core.vcs.twin.derivatives import Derivatives

    debugger = Debugger(_GAME)
    debugger.step_frame()
    debugger.step_instruction()
    debugger.locate(0)
    task = GameTask(console, [0, 0])
    task.rerun([task.values])
    for each in (task, task.replace(output=RamByte(0))):
        Derivatives(each, threads=1).gradient()
    debugger.set_register("COLUBK", 0)


def _twin_and_tracing() -> None:
    """The twin's kernel takes longest. Given no frames to play, it needs no console."""
    from core.vcs.twin.kernel import trace_frames
    from core.vcs.twin.tangents import WORKSPACE

    trace_frames(np.zeros(1, WORKSPACE), np.zeros((0, 4), np.int64))

    from core.vcs.console.console import Console
    from core.vcs.study.task import GameTask
    from core.vcs.trace.dataflow import dataflow_graph
    from core.vcs.trace.provenance import why_pixel
    from core.vcs.trace.recorder import INSTRUCTION, mark_cartridge_ram

    console = Console(_GAME)
    task = GameTask(console, [0, 0, 0])
    dataflow_graph(task, 2).instructions(0, 0)
    mark_cartridge_ram(console._machine, np.zeros(0, INSTRUCTION), np.zeros(0, bool))
    why_pixel(task, 0, 100)
    _chip(console._machine)


def _chip(machine: np.ndarray) -> None:
    """The 6502's netlist may not be here, so a demonstration stands in for it, for no half-cycle."""
    from core.chip.demos import demo_netlist
    from core.chip.kernels.clocking import run_on_memory
    from core.chip.kernels.consoles import SOCKET, run_on_consoles
    from core.chip.simulator import Simulator
    from core.vcs.hardware.machine import STATE

    chip = Simulator(demo_netlist("latch"))
    chip.half_step()
    circuit, memory = (chip._tables, chip._copies), np.zeros((1, 0), np.uint8)
    nothing = np.zeros(0, np.uint16), np.zeros((0, 0, 1), np.int64)
    run_on_memory(*circuit, memory, True, *nothing)
    consoles = machine, np.zeros(1, STATE), memory, np.zeros(1, SOCKET), np.zeros(1, np.int64)
    run_on_consoles(*circuit, *consoles, *nothing)


JOBS = (_first_comparison, _twin_and_tracing)
