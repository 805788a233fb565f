"""The longest turn of the window's event loop in each workspace and main action. The target is 100 ms.

    python -m benchmarks.window_waits [GAME] [--no-preloading]

A turn is timed by the CPU time of the window's thread, and as a wait: the time by the clock, less that in
which the thread stood in Linux's queue for a core. So a wait counts the GIL and the workers, and other
programs only as they hold up a worker. Most actions are done for the first time. Run it twice if kernels
have to be compiled. Without preloading, each action is done as by a user who is too quick for it.
"""

import argparse
import gc
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.window import new_window
from core.vcs.rom.rom import load_rom
from workbench.app.common import dialogs
from workbench.app.explainer.explainer import Explainer
from workbench.app.explainer.inquiry import Inquiry
from workbench.app.launch import tuned_for_a_window
from workbench.app.shell.layout import WORKSPACES
from workbench.app.shell.preloading import preload_soon
from workbench.app.shell.window import Window
from workbench.comparison.fairness import OWN

TARGET_MS = 100
_QUIET = 0.6
"""Seconds without a job, after which an action is taken to be over."""
Step = tuple[str, Callable[[], object]]


def _clocks() -> tuple[float, float]:
    """This thread's CPU time, and a clock that stops while it is queued."""
    queued = int(Path("/proc/thread-self/schedstat").read_bytes().split()[1]) / 1e9
    return time.thread_time(), time.perf_counter() - queued


def longest_turn(window: Window, action: Callable[[], object]) -> tuple[float, float]:
    """In milliseconds of CPU time and of waiting, from the action until the work that it starts is done."""
    loop, beat = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    last, longest, busy_at = _clocks(), [0.0, 0.0], _clocks()[1]

    def note() -> None:
        nonlocal last, longest, busy_at
        now = _clocks()
        longest = [max(most, end - start) for most, start, end in zip(longest, last, now, strict=True)]
        if window.context.worker.busy or now[0] - last[0] > 0.03:
            busy_at = now[1]
        elif now[1] - busy_at > _QUIET:
            loop.quit()
        last = now

    beat.timeout.connect(note)
    beat.start()
    QTimer.singleShot(0, action)
    loop.exec()
    beat.stop()
    return 1000 * longest[0], 1000 * longest[1]


def debugging(window: Window, game: str) -> Iterator[Step]:
    context = window.context
    yield "Open a game", partial(window.documents.open, game)
    yield "Run 1,500 frames", lambda: context.travel("Running", lambda it, told: it.run(1500, progress=told))
    for visit in ("First", "Second"):
        for name in WORKSPACES:
            yield f"{visit} visit to {name}", partial(window.workspaces.switch_to, name)
    yield "Back to Debug", partial(window.workspaces.switch_to, "Debug")
    for id in ("source", "breakpoints", "tia", "stack", "sound", "timing"):
        yield f"Show the panel {id}", partial(context.show_panel, id)
    for id in ("prompt", "beam_writes", "beam_writes", "cartridge", "dark", "dark", "manual"):
        yield context.actions[id].text().rstrip("…"), context.actions[id].trigger
    for other in QApplication.topLevelWidgets():
        if other is not window:
            other.close()
    yield "Why this pixel", partial(context.show_why, 80, 100)


def explaining(window: Window) -> Iterator[Step]:
    context, bar, explainer = window.context, window.transport.bar, Explainer.of(window.context)
    event = [it for it in Inquiry.of(context).events if it.kind != "collision"][-1]
    mark = QPoint(round(bar.x_of(event.frame)), 5)
    yield "Click an event's mark", lambda: QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=mark)
    yield "Watch the escape", Inquiry.of(context).watch_escape
    yield "Explain", context.actions["explain"].trigger
    yield "Select a cause", partial(explainer.current.select_cause, 49)
    yield "Try it by hand", partial(explainer.trial.nudge, 9)
    claims = window.panels["comparison"].claims.choice
    yield "Mark each method on its own claim", partial(_choose, claims, claims.findData(OWN))
    yield "To Graph", partial(window.workspaces.switch_to, "Graph")
    for _ in range(7):
        yield "More edges", window.panels["graphs"].more.click


def watching_an_agent(window: Window) -> Iterator[Step]:
    context, panel = window.context, window.panels["saliency"]
    yield "Open Rally", partial(window.documents.open, "rally")
    yield "Pause", partial(context.set_playing, False)
    yield "To Agent", partial(window.workspaces.switch_to, "Agent")
    yield "Let it play 300 frames", lambda: context.travel("Running", lambda it, _: it.run(300))
    yield "Rewind it", context.actions["rewind"].trigger
    yield "Choose Grad-CAM", partial(_choose, panel.method, panel.method.findText("grad_cam"))
    yield "Choose the ball", partial(panel.choose, "ball")
    yield "Test the hunch", panel.test.click


def scoring(window: Window) -> Iterator[Step]:
    panel = window.panels["leaderboard"]
    yield "To Score", partial(window.workspaces.switch_to, "Score")
    for name in ("claims", "standard"):
        place = panel.boards.findText(f"{name} (included)")
        yield f"Open the board {name}", partial(_choose, panel.boards, place)
        yield "Compare two rows", partial(panel.shown.tabs.setCurrentWidget, panel.shown.pair)
        panel.shown.tabs.setCurrentIndex(0)
    yield "Explain a row", partial(panel.shown.task_requested.emit, "occlusion", panel.board.tasks[0])


def drawing(window: Window, folder: Path) -> Iterator[Step]:
    """On the largest ROM that a scheme allows."""
    (rom := folder / "large.3f").write_bytes(load_rom("rally").image * 128)
    panel = window.panels["rom"]
    yield "To ROM", partial(window.workspaces.switch_to, "ROM")
    yield "Open a ROM of 512 KB", partial(window.documents.open, str(rom), scheme="3F")
    yield "Pause", partial(window.context.set_playing, False)
    yield "Show it as bitmaps", partial(_choose, panel.mode, 1)
    for row in range(3):
        view, spot = panel.bitmaps.viewport(), panel.bitmaps.pixel_rect(row, 1).center()
        yield "A stroke on it", partial(QTest.mouseClick, view, Qt.MouseButton.LeftButton, pos=spot)


def _choose(box: Any, place: int) -> None:
    box.setCurrentIndex(place)
    box.activated.emit(place)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("game", nargs="?", default="seaquest")
    parser.add_argument("--preloading", action=argparse.BooleanOptionalAction, default=True)
    game, preloading = (given := parser.parse_args()).game, given.preloading
    dialogs.ask_to_save = lambda *_: dialogs.Answer.Discard
    with tuned_for_a_window(), new_window((1366, 768), "Play") as window, TemporaryDirectory() as folder:
        gc.freeze()
        if preloading:
            preload_soon(window.context)
        longest_turn(window, lambda: None)
        print(f"{game}, on {QApplication.platformName()}\n{'The longest turn, ms':36}   CPU   wait")
        parts = (
            debugging(window, game),
            explaining(window),
            scoring(window),
            drawing(window, Path(folder)),
            watching_an_agent(window),
        )
        turns = []
        for name, action in (step for part in parts for step in part):
            turns.append(turn := longest_turn(window, action))
            print(f"{name:36} {turn[0]:5.0f} {turn[1]:6.0f}", flush=True)
    cpu, waits = (sum(ms > TARGET_MS for ms in each) for each in zip(*turns, strict=True))
    print(f"Of {len(turns)} actions, {cpu} take over {TARGET_MS} ms of CPU time, and {waits} of waiting.")
    return int(waits > 0)


if __name__ == "__main__":
    sys.exit(main())
