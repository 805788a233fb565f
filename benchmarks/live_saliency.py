"""How often the Agent workspace redraws a map and the truth while the agent plays. The map's target is 5.

    python -m benchmarks.live_saliency [--agent NAME_OR_FILE] [METHOD ...]

The CPU time is that of the map's own thread, so run it with OMP_NUM_THREADS=1. A busy machine changes it less
than it does the rates.
"""

import argparse
import os
from statistics import median
from time import perf_counter, thread_time
from typing import Any

from benchmarks.live_overlays import wait_until
from benchmarks.window import new_window
from core.agent.loading import load_agent
from workbench.app.launch import tuned_for_a_window
from workbench.app.panels.agent import saliency
from workbench.app.panels.agent.looks import MapLook, look_at_map
from workbench.app.shell.window import Window

COSTS: list[float] = []


def measure(window: Window, method: str, seconds: float) -> str:
    context, panel = window.context, window.panels["saliency"]
    panel.method.setCurrentText(method)
    wait_until(lambda: panel.truth and panel.truth.map.question.method == method)
    maps, truths = set(), set()
    first, wall = context.debugger.position.frame, perf_counter()

    def is_over() -> bool:
        maps.add(panel.map.frame)
        truths.add(panel.truth.map.frame)
        return perf_counter() - wall > seconds

    wait_until(is_over)
    wall, played = perf_counter() - wall, context.debugger.position.frame - first
    rates = "".join(f"{count / wall:>10.1f}" for count in (len(maps) - 1, len(truths) - 1, played))
    return f"{method:<14}{rates}{1000 * median(COSTS[-len(maps) :]):>14.0f}"


def timed_look(*arguments: Any) -> MapLook:
    began = thread_time()
    look = look_at_map(*arguments)
    COSTS.append(thread_time() - began)
    return look


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=["perturbation", "sarfa", "grad_cam", "saliency"])
    parser.add_argument("--agent", default="rally")
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    saliency.look_at_map = timed_look
    agent = load_agent(options.agent)
    with tuned_for_a_window(), new_window((1366, 768)) as window:
        window.documents.open(agent.game)
        wait_until(lambda: window.context.playing)
        window.context.debugger.autoplay = agent
        window.workspaces.switch_to("Agent")
        wait_until(lambda: window.panels["saliency"].truth)
        print(f"{'method':<14}{'maps/s':>10}{'truths/s':>10}{'frames/s':>10}{'CPU ms a map':>14}")
        for method in options.methods:
            print(measure(window, method, options.seconds), flush=True)


if __name__ == "__main__":
    main()
