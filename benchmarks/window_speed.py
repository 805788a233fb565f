"""Frames per second of the window in play, and the CPU time that each frame costs.

    python -m benchmarks.window_speed [GAME ...]

Every panel is on show at once, with three cells plotted, a clamp to compare and a watchpoint armed.
"""

import sys
import time

import numpy as np
from PySide6.QtWidgets import QApplication

from benchmarks.window import new_window, wait
from core.vcs.debugger.debugger import Debugger
from core.vcs.rom.rom import load_rom
from sessions.session import Session
from workbench.app.common.context import Context
from workbench.app.shell.layout import PANELS, WORKSPACES, Column, home_of, job_of
from workbench.app.shell.window import Window

GAMES = ("pong", "seaquest", "ms_pacman")
SECONDS = 5
BUDGET_MS = 1000 / 60


def set_up(context: Context, game: str) -> None:
    session = Session(load_rom(game))
    debugger = session.debugger()
    debugger.autoplay, debugger.watched = 0, [4, 49, 54]
    debugger.clamp(100)
    debugger.breakpoints.watch(49, "write", "value > 255")
    context.open(session, debugger)
    context.select_cell(49)


def rates(window: Window) -> tuple[float, float]:
    """Frames played and frames painted in a second of real time."""
    context, decorations = window.context, window.panels["screen"].screen.decorations
    debugger, painted = context.debugger, set()
    context.set_playing(True)
    wait(1)
    decorations.append(lambda _: painted.add(debugger.position.frame))
    first, began = debugger.position.frame, time.perf_counter()
    wait(SECONDS)
    played, seconds = debugger.position.frame - first, time.perf_counter() - began
    decorations.pop()
    context.set_playing(False)
    return played / seconds, len(painted) / seconds


def costs(context: Context) -> list[float]:
    """CPU milliseconds to play and paint each frame, with none skipped however busy the machine is."""
    context.playing, spent = True, []  # The panels behave as in play, but this loop keeps the time.
    for _ in range(60 * SECONDS):
        while not context.ready:
            wait(0.01)
        began = time.process_time()
        context.do(Debugger.step_frame)
        QApplication.processEvents()
        spent.append(1000 * (time.process_time() - began))
    context.playing = False
    return spent


def main() -> None:
    ids = [id for id in PANELS if job_of(home_of(id)) == "Debug"]
    WORKSPACES["Everything"] = tuple(Column(25, dict.fromkeys(ids[at::4], 20)) for at in range(4))
    with new_window() as window:
        window.workspaces.switch_to("Everything")
        wait(0.5)
        print(f"{len(ids)} panels, {window.width()}x{window.height()}, on {QApplication.platformName()}")
        print("game        played/s  painted/s  CPU ms: mean  99th centile  mean / 16.7 ms")
        for game in sys.argv[1:] or GAMES:
            set_up(window.context, game)
            (played, painted), spent = rates(window), costs(window.context)
            mean, worst = np.mean(spent), np.percentile(spent, 99)
            print(
                f"{game:10} {played:9.1f} {painted:10.1f} {mean:13.1f} {worst:13.1f} {mean / BUDGET_MS:15.0%}"
            )


if __name__ == "__main__":
    main()
