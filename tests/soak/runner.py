"""Seeded random use of the whole window, which must not crash, deadlock or grow.

    python -m tests.soak [--minutes 30] [--seed 0]

Which actions are open to it depends on how far the workers have got, so a seed does not repeat a run exactly.
"""

import argparse
import faulthandler
import os
import sys
import threading
import time
import traceback
from collections import Counter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from core.agent.sources import MIRROR_VARIABLE
from core.support.errors import WorkbenchError
from tests.soak.monkey import Monkey
from workbench.app.common.worker import WorkerJob
from workbench.app.launch import tuned_for_a_window
from workbench.app.shell.preloading import preload_soon, record_when_explaining
from workbench.app.shell.window import Window

PATIENCE = 180
"""Seconds for which the window may stand still, or a cancelled job go on. Compiling a kernel counts."""
MOST_GROWTH = 1.1
"""Of the memory, from the middle third of a run to the last. The first third loads libraries."""


class Soak:
    """Has a monkey act from the event loop, so that it can answer the dialogs that it opens."""

    def __init__(self, monkey: Monkey, pause: float) -> None:
        self.monkey, self._pause = monkey, pause
        self.faults: list[str] = []
        self.megabytes: list[float] = []
        """Resident, in each second."""
        self.by_minute = Counter[int]()
        """The actions, which show that flat memory is not that of an idle window."""
        self._cancelled_at: dict[WorkerJob, float] = {}
        monkey.on_new_window = self._watch

    def note(self, error: BaseException | None) -> None:
        self.faults.append("".join(traceback.format_exception(error)))
        print(self.faults[-1], file=sys.stderr)

    def run(self, seconds: float = float("inf"), actions: float = float("inf")) -> None:
        """Until either is used up. The window is left open, with no dialog."""
        monkey, loop, began = self.monkey, QEventLoop(), time.monotonic()

        def step() -> None:
            elapsed = time.monotonic() - began
            if (elapsed >= seconds or monkey.counts.total() >= actions) and monkey.at_ease:
                return loop.quit()
            QTimer.singleShot(round(1000 * self._pause), step)
            faulthandler.dump_traceback_later(PATIENCE, exit=True, file=sys.__stderr__)
            self._look_for_stuck_jobs()
            self._compare_ram()
            while len(self.megabytes) <= elapsed:
                self.megabytes.append(psutil.Process().memory_info().rss / 2**20)
            self.by_minute[int(elapsed // 60)] += 1
            monkey.act()

        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        QApplication.setQuitOnLastWindowClosed(False)
        QTimer.singleShot(0, step)
        try:
            with tuned_for_a_window():
                loop.exec()
        finally:
            faulthandler.cancel_dump_traceback_later()

    def _watch(self, window: Window) -> None:
        preload_soon(window.context)
        record_when_explaining(window.context, window.workspaces)
        window.context.worker.failed.connect(lambda it: isinstance(it, WorkbenchError) or self.note(it))

    def _compare_ram(self) -> None:
        if window := self.monkey.window:
            context, grid = window.context, window.panels["ram"].grid
            on_show = context.ready and not context.playing and not grid.visibleRegion().isEmpty()
            if on_show and grid.values != context.debugger.ram.tolist():
                self.note(AssertionError("The RAM grid differs from the machine."))

    def _look_for_stuck_jobs(self) -> None:
        jobs, now = self.monkey.window.context.worker.jobs if self.monkey.window else [], time.monotonic()
        self._cancelled_at = {job: self._cancelled_at.get(job, now) for job in jobs if job.cancelled}
        if now - min(self._cancelled_at.values(), default=now) > PATIENCE:
            print("A cancelled job does not end.", file=sys.stderr)
            faulthandler.dump_traceback_later(0.01, exit=True, file=sys.__stderr__)
            time.sleep(1)


def report(soak: Soak, warnings: Counter[str]) -> bool:
    """Print what happened, and tell whether all was well."""
    counts, memory = soak.monkey.counts, soak.megabytes
    print(f"{counts.total():,} actions in {len(memory) / 60:.1f} minutes")
    print(", ".join(f"{kind} {count:,}" for kind, count in counts.most_common()))
    print("Actions in each minute:", *(soak.by_minute[at] for at in range(max(soak.by_minute) + 1)))
    print("MB in each minute:", *(f"{median(memory[at : at + 60]):.0f}" for at in range(0, len(memory), 60)))
    third = max(len(memory) // 3, 1)
    middle, last = median(memory[-2 * third : -third] or memory), median(memory[-third:])
    print(f"Median MB: {middle:.0f} in the middle third, {last:.0f} in the last; peak {max(memory):.0f}")
    for text, count in warnings.most_common():
        print(f"Qt said, {count} times: {text}")
    print(f"{len(soak.faults)} faults")
    return not soak.faults and last <= MOST_GROWTH * middle


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pause", type=float, default=0.05, help="seconds between actions")
    options, warnings, app = parser.parse_args(), Counter[str](), QApplication([])
    os.environ[MIRROR_VARIABLE] = "nowhere://soak"  # A menu offers to download agents.
    faulthandler.enable()
    qInstallMessageHandler(lambda _kind, _where, text: warnings.update([text]))
    with TemporaryDirectory() as folder:
        soak = Soak(Monkey(Path(folder), options.seed), options.pause)
        sys.excepthook = lambda _kind, error, _trace: soak.note(error)
        sys.unraisablehook = threading.excepthook = lambda it: soak.note(it.exc_value)
        print(f"Seed {options.seed}, on {app.platformName()}")
        soak.run(60 * options.minutes)
        soak.monkey.window.shut_down()
    return 0 if report(soak, warnings) else 1
