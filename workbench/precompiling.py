"""Compiles the kernels ahead of need, in another process, so that the window stays free to play.

Each kernel is used once on a tiny case, which leaves its code on disk. Whoever needs one that is under way
waits for it rather than compile it again. Imports are local, so that the process starts at once.
"""

import gc
import hashlib
import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numba
import numpy as np

import core
from core.support.kernel_cache import cache_folder, compiling_ahead, log, reserved
from core.support.spare_memory import release_spare_memory

if TYPE_CHECKING:
    from core.vcs.study.task import GameTask

_GAME = "rally"


def precompile() -> threading.Thread | None:
    """Start on whatever has not been compiled yet. The work ends with this process at the latest."""
    try:
        done, sources = cache_folder(precompile) / "kernels.compiled", _sources_digest()
    except RuntimeError:  # Nothing could be kept.
        return None
    if done.is_file() and done.read_bytes() == sources:
        return None
    compiling_ahead.set()
    thread = threading.Thread(None, _run_apart, "precompiling", (done, sources), daemon=True)
    thread.start()
    return thread


def _sources_digest() -> bytes:
    files = sorted((str(file), file.stat().st_mtime_ns) for file in Path(core.__file__).parent.rglob("*.py"))
    return hashlib.sha256(repr((numba.__version__, files)).encode()).digest()


def _run_apart(done: Path, sources: bytes) -> None:
    from workbench.batch.process import WorkerProcess

    process = WorkerProcess()
    with suppress(Exception):  # What went wrong will be met again, and told, when the kernel is needed.
        process.call(_take_steps, STEPS, None, bool)
        done.write_bytes(sources)
    compiling_ahead.clear()
    process.kill()


def _take_steps(steps: Sequence[Callable[[], object]]) -> None:
    log.disabled = True
    gc.disable()  # The compiler makes objects by the million, and the process is soon gone.
    compiling_ahead.set()
    for step in steps:
        step()


def _give_way() -> None:
    """The first comparison needs none of what follows, and does need both cores."""
    compiling_ahead.clear()
    if sys.platform != "win32":
        os.nice(10)


def _tiny_task() -> "GameTask":
    from core.vcs.console.console import Console
    from core.vcs.study.task import GameTask

    return GameTask(Console(_GAME), [0, 0, 0])


def use_reruns() -> None:
    task = _tiny_task()
    task.rerun([task.values])


def use_gradients() -> None:
    from core.vcs.study.outputs import RamByte
    from core.vcs.twin.derivatives import Derivatives

    release_spare_memory()  # Or a second use would find its gradients ready, and compile nothing.
    task = _tiny_task()
    for each in (task, task.replace(output=RamByte(0))):
        Derivatives(each, threads=1).gradient()


def use_dataflow() -> None:
    from core.vcs.trace.dataflow import dataflow_graph

    dataflow_graph(_tiny_task(), 2).instructions(0, 0)


def _slow_twin() -> None:
    """Given no frames to play, it need not wait for the console."""
    from core.vcs.twin.kernel import trace_frames_slowly
    from core.vcs.twin.tangents import WORKSPACE

    trace_frames_slowly(np.zeros(1, WORKSPACE), np.zeros((0, 4), np.int64))


def _slow_twin_and_reruns() -> None:
    """The window leaves the re-runs to this process, since it has play to record in that time."""
    from core.vcs.rerun.kernel import rerun

    with reserved(rerun):
        _slow_twin()
        use_reruns()


def _debugger() -> None:
    from core.vcs.debugger.debugger import Debugger

    debugger = Debugger(_GAME)
    debugger.step_frame()
    debugger.step_instruction()
    debugger.locate(0)
    debugger.set_register("COLUBK", 0)


def _provenance() -> None:
    from core.vcs.trace.provenance import why_pixel
    from core.vcs.trace.recorder import INSTRUCTION, mark_cartridge_ram

    task = _tiny_task()
    mark_cartridge_ram(task.replay.machine(), np.zeros(0, INSTRUCTION), np.zeros(0, bool))
    why_pixel(task, 0, 100)


def _chip() -> None:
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
    machine = _tiny_task().replay.machine()
    consoles = machine, np.zeros(1, STATE), memory, np.zeros(1, SOCKET), np.zeros(1, np.int64)
    run_on_consoles(*circuit, *consoles, *nothing)


STEPS = (
    *(_slow_twin_and_reruns, use_gradients, _debugger),
    *(_give_way, use_dataflow, _provenance, use_gradients, _chip),
)
"""The window begins with the console itself. The second use of the twin compiles its handlers."""
