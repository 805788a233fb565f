"""How often saliency and occlusion are redrawn in the real window while a game plays at full speed.

The CPU figure counts all that the process does meanwhile: playing, explaining and painting.
"""

import argparse
import os
from collections.abc import Callable
from time import perf_counter, process_time

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from benchmarks.window import new_window
from workbench.app.explainer.explainer import Explainer
from workbench.app.shell.window import Window
from workbench.comparison.answering import QUICK_METHODS

WARM_UP_FRAMES = 300


def wait_until(done: Callable[[], object]) -> None:
    while not done():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def measure(window: Window, game: str, seconds: float) -> str:
    context, explainer, before = window.context, Explainer.of(window.context), window.context.session
    window.documents.open(game)
    wait_until(lambda: context.session is not before)
    context.do(lambda it: it.run(WARM_UP_FRAMES))
    wait_until(lambda: set(QUICK_METHODS) <= set(explainer.answers.results))
    frames: set[int] = set()

    def count() -> None:
        """An update counts once both overlays are of the same new frame."""
        shown = {explainer.answers.results[id].study.task.state.frame for id in QUICK_METHODS}
        frames.update(shown if len(shown) == 1 else ())

    explainer.current.changed.connect(count)
    first, wall, cpu = context.debugger.position.frame, perf_counter(), process_time()
    wait_until(lambda: perf_counter() - wall > seconds)
    wall, cpu = perf_counter() - wall, process_time() - cpu
    explainer.current.changed.disconnect(count)
    played = context.debugger.position.frame - first
    return f"{game:<12}{len(frames) / wall:>11.1f}{len(frames) / cpu:>15.1f}{played / wall:>10.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=["pong", "seaquest", "ms_pacman"])
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with new_window((1366, 768)) as window:
        window.context.actions["explain"].trigger()
        print(f"{'game':<12}{'updates/s':>11}{'per CPU second':>15}{'frames/s':>10}")
        for game in options.games:
            print(measure(window, game, options.seconds), flush=True)


if __name__ == "__main__":
    main()
