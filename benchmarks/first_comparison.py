"""Seconds from starting Python to the first full comparison in the window, beside those of another checkout.

    git worktree add ../release ca0cb32
    python -m benchmarks.first_comparison ../release

As soon as Pong is on screen it is paused and Explain is chosen. The comparison is full once the truth and the
three first methods are there. A cold start has nothing on disk. A warm one has the compiled kernels, and the
game's recorded play with the truths measured on it. A start on a new game has the kernels alone.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

# It uses only what all releases have in common.
NEW_USER = """
import os, sys, threading, time
import workbench.app.launch as launcher
from workbench.cli import main

def open_and_ask(target, open_window=launcher.open_window, **settings):
    window = open_window(target, **settings)
    from PySide6.QtCore import QObject, QTimer  # Only now, as it slows all later imports.
    context, asked, found = window.context, [], []
    def look():
        if not asked and context.ready:
            context.set_playing(False)
            asked.append(context.actions["explain"].trigger())
        if asked and not found:  # The search is slow, and would hold up the work.
            parts = context.findChildren(QObject)
            found.extend(it for it in parts if isinstance(getattr(it, "results", 0), dict))
        if any(len(it.results) == 4 and not it.busy for it in found):
            print(time.time())
            for thread in threading.enumerate():
                if thread.name == "precompiling":
                    thread.join()
            print(time.time(), flush=True)
            os._exit(0)
    QTimer(window, interval=20, timeout=look).start()
    return window

launcher.open_window = open_and_ask
main(["pong"])
"""
WARM_RUNS = 5


def seconds(checkout: Path, cache: str) -> list[float]:
    """Until the comparison is full, and until nothing more is being compiled ahead."""
    with TemporaryDirectory() as settings:
        folders = {"NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": cache, "XDG_CONFIG_HOME": settings}
        environment = {"QT_QPA_PLATFORM": "offscreen"} | os.environ | folders | {"PYTHONPATH": str(checkout)}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        began, command = time.time(), [sys.executable, "-c", NEW_USER]
        printed = subprocess.check_output(command, cwd=checkout, env=environment, timeout=900)
    return [float(moment) - began for moment in printed.split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("other", type=Path, help="The checkout to compare with.")
    ours, other = Path(__file__).parents[1], parser.parse_args().other.resolve()
    with TemporaryDirectory() as our_cache, TemporaryDirectory() as other_cache:
        turn = [(ours, our_cache), (other, other_cache)]
        (cold, compiled), (other_cold, _) = (seconds(*each) for each in turn)
        turns = [[seconds(*each)[0] for each in turn] for _ in range(WARM_RUNS)]
        shutil.rmtree(Path(our_cache, "vcs-workbench"))
        new_game = seconds(ours, our_cache)[0]
    warm, other_warm = map(median, zip(*turns, strict=True))
    rows = {"cold": (cold, other_cold), "warm": (warm, other_warm), "new game": (new_game, other_warm)}
    for start, (here, there) in rows.items():
        print(f"{start:9}{here:5.1f} s against {there:5.1f}: {here / there:.2f}")
    print(f"all kernels are compiled after {compiled:.0f} s")


if __name__ == "__main__":
    main()
