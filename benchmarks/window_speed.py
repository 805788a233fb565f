"""Frames per second of the window in play, and the CPU time that each frame costs.

    python -m benchmarks.window_speed [GAME ...]

Every panel is on show at once, with three cells plotted, a clamp to compare and a watchpoint armed.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from core.rom import load_rom
from sessions.session import Session
from workbench.app.window import Window
from workbench.app.workspaces import WORKSPACES, Column

GAMES = ("pong", "seaquest", "ms_pacman")
SECONDS = 8
BUDGET_MS = 1000 / 60


def wait(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def measure(window: Window, game: str) -> str:
    context, session = window.context, Session(load_rom(game))
    debugger = session.debugger()
    debugger.autoplay, debugger.watched = 0, [4, 49, 54]
    debugger.clamp(100)
    debugger.breakpoints.watch(49, "write", "value > 255")
    debugger.search.narrow("unchanged")
    context.open(session, debugger)
    context.select_cell(49)
    context.set_playing(True)
    wait(1)
    painted: set[int] = set()
    decorations = window.panels["screen"].screen.decorations
    decorations.append(lambda _: painted.add(debugger.position.frame))
    first, wall, cpu = debugger.position.frame, time.perf_counter(), time.process_time()
    wait(SECONDS)
    played, wall, cpu = debugger.position.frame - first, time.perf_counter() - wall, time.process_time() - cpu
    decorations.pop()
    context.set_playing(False)
    debugger.mark_saved()
    cost = 1000 * cpu / len(painted)
    rates = f"{played / wall:8.1f} {len(painted) / wall:9.1f}"
    return f"{game:12} {rates} {cost:12.1f} {cost / BUDGET_MS:10.0%}"


def main() -> None:
    app = QApplication([])
    with TemporaryDirectory() as folder:
        WORKSPACES["Everything"] = ()
        window = Window(QSettings(str(Path(folder, "window.ini")), QSettings.Format.IniFormat))
        ids = [id for id in window.panels if any(id in tabs for tabs in _debug_stacks())]
        WORKSPACES["Everything"] = tuple(Column(25, dict.fromkeys(ids[at::4], 33)) for at in range(4))
        window.show()
        window.workspaces.switch_to("Everything")
        wait(0.5)
        print(f"{len(ids)} panels, {window.width()}x{window.height()}, on {app.platformName()}")
        print(f"{'game':12} {'played/s':>8} {'painted/s':>9} {'CPU ms/paint':>12} {'of 16.7 ms':>10}")
        for game in sys.argv[1:] or GAMES:
            print(measure(window, game))
        window.close()


def _debug_stacks() -> list[list[str]]:
    return [tabs.split() for column in WORKSPACES["Debug"] for tabs in column.stacks]


if __name__ == "__main__":
    main()
