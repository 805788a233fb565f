"""Seconds from starting Python to a playing window, and to a console's first frame, cold and warm.

    python -m benchmarks.start_up

The window opens on the display if there is one, and otherwise off screen.
"""

import os
import subprocess
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

FIRST_FRAME = "import workbench; workbench.Console('pong').step(0)"
# What `vcs-workbench pong` does, with a look at each painting of the screen.
PLAYING_WINDOW = """
import os, time
import workbench.app.launch as launcher
from workbench.cli import main

def open_and_watch(target, open_window=launcher.open_window, **settings):
    window = open_window(target, **settings)
    def look(painter):
        if window.context.playing and window.context.debugger.position.frame:
            print(time.time(), time.process_time(), flush=True)
            os._exit(0)
    window.panels["screen"].screen.decorations.append(look)
    return window

launcher.open_window = open_and_watch
main(["pong"])
"""
RUNS = 3


def seconds_to_playing_window() -> float:
    """From starting a process to its first painted frame of Pong in play: the median of a few warm starts."""
    return median(elapsed for elapsed, _ in launches())


def launches() -> list[tuple[float, float]]:
    """The seconds and the CPU seconds of each. One launch before them compiles kernels and byte code."""
    return [_launch() for _ in range(1 + RUNS)][1:]


def _launch() -> tuple[float, float]:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(environment):
        environment.setdefault("QT_QPA_PLATFORM", "offscreen")
    with TemporaryDirectory() as settings:
        environment["XDG_CONFIG_HOME"], began = settings, time.time()
        printed = subprocess.check_output([sys.executable, "-c", PLAYING_WINDOW], env=environment)
    painted_at, cpu_seconds = map(float, printed.split())
    return painted_at - began, cpu_seconds


def seconds_to_first_frame(cache: str) -> float:
    began, environment = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": cache}
    subprocess.run([sys.executable, "-c", FIRST_FRAME], env=environment, check=True)
    return time.perf_counter() - began


def main() -> None:
    elapsed, cpu_seconds = map(median, zip(*launches(), strict=True))
    print(f"playing window {elapsed:.2f} s, with {cpu_seconds:.2f} s of CPU (median of {RUNS})")
    with TemporaryDirectory() as cache:
        print(f"console, cold  {seconds_to_first_frame(cache):.1f} s")
        warm = median(seconds_to_first_frame(cache) for _ in range(RUNS))
        print(f"console, warm  {warm:.2f} s (median of {RUNS})")


if __name__ == "__main__":
    main()
