"""The Chip workspace at 1920x1080: pictures a second (the target is 30), and the longest wait (100 ms).

    python -m benchmarks.chip_window [FOLDER]

FOLDER has the 6502's netlist, which is otherwise downloaded. A rate is given by the clock, and as one core
would allow it: by the CPU time of a step and of painting the whole window's changes.
Waits are timed as in `window_waits`.
"""

import gc
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.window import new_window, wait
from benchmarks.window_waits import TARGET_MS, Step, longest_turn
from workbench.app.launch import tuned_for_a_window
from workbench.app.shell.preloading import DELAY_MS, preload_soon
from workbench.app.shell.window import Window

TARGET_RATE, PICTURES = 30, 120


def rates(show_next: Callable[[int], object]) -> tuple[float, float]:
    """Pictures in a second of CPU time, and of the clock. None is skipped."""
    cpu, clock = time.process_time(), time.perf_counter()
    for number in range(PICTURES):
        show_next(number)
        QApplication.processEvents()
    return PICTURES / (time.process_time() - cpu), PICTURES / (time.perf_counter() - clock)


def actions(window: Window, folder: str | None) -> Iterator[Step]:
    context, panels = window.context, window.panels
    yield "Enter the workspace", partial(window.workspaces.switch_to, "Chip")
    bench, die = panels["die"].bench, panels["die"].die
    yield "Load the netlist", partial(bench.choose, "6502", folder, download=folder is None)
    yield "Step the debugger", context.actions["scanline"].trigger
    yield "Step an instruction", panels["die"].instruction.click
    yield "Step a frame", panels["die"].frame.click
    yield "Open Nodes", partial(context.show_panel, "nodes")
    yield "Search", partial(QTest.keyClicks, panels["nodes"].query, "t17\r")
    yield "Lesion by a click", partial(QTest.mouseClick, die, Qt.MouseButton.LeftButton)
    yield "Heal", panels["lesions"].heal.click
    yield "Show an instruction", panels["disassembly"].on_the_die.trigger
    yield "Open the maps", partial(context.show_panel, "chip_maps")
    yield "Explain", panels["chip_maps"].explain.click
    yield "Back to the die", partial(context.show_panel, "die")


def main() -> int:
    folder = sys.argv[1] if sys.argv[1:] else None
    with tuned_for_a_window(), new_window((1920, 1080), "Debug") as window:
        gc.freeze()
        preload_soon(window.context)
        window.context.playing_changed.connect(lambda _: window.context.set_playing(False))
        longest_turn(window, partial(window.documents.open, "space_invaders"))
        longest_turn(window, partial(wait, DELAY_MS / 1000))
        print(f"On {QApplication.platformName()}\n{'The longest turn, ms':32}   CPU   wait")
        longest = 0.0
        for name, action in actions(window, folder):
            cpu, waited = longest_turn(window, action)
            longest = max(longest, waited)
            print(f"{name:32} {cpu:5.0f} {waited:6.0f}", flush=True)

        bench, die = window.panels["die"].bench, window.panels["die"].die
        scenes: dict[str, tuple[float, Callable[[int], object]]] = {
            "The whole die": (1, lambda _: bench.advance(1)),
            "Zoomed 4 times": (4, lambda _: bench.advance(1)),
            "The same, at 49 half-cycles each": (4, lambda _: bench.advance(49)),
            "Zooming as it steps": (
                2,
                lambda n: (bench.advance(1), die.zoom_by(1.05 if n % 60 < 30 else 0.95)),
            ),
        }
        print(f"{'Pictures a second':32}   CPU  clock")
        slowest = float("inf")
        for name, (zoom, show_next) in scenes.items():
            longest_turn(window, partial(die.show_view, zoom, QPointF(die.shapes.whole.center())))
            cpu, clock = rates(show_next)
            slowest = min(slowest, cpu)
            print(f"{name:32} {cpu:5.0f} {clock:6.0f}", flush=True)
    return int(longest > TARGET_MS or slowest < TARGET_RATE)


if __name__ == "__main__":
    sys.exit(main())
