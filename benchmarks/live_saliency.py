"""How often the Agent workspace redraws a map and the truth while the agent plays. The map's target is 5.

    python -m benchmarks.live_saliency [--agent NAME_OR_FILE] [METHOD ...]

The CPU figure counts all that the process does meanwhile: playing, the map, the truth and painting.
"""

import argparse
import os
import tempfile
from time import perf_counter, process_time

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from benchmarks.live_overlays import wait_until
from core.agent.loading import load_agent
from workbench.app.launch import tuned_for_a_window
from workbench.app.shell.window import Window


def measure(window: Window, method: str, seconds: float) -> str:
    context, panel = window.context, window.panels["saliency"]
    panel.method.setCurrentText(method)
    wait_until(lambda: panel.truth and panel.truth.map.question.method == method)
    maps, truths = set(), set()
    first, wall, cpu = context.debugger.position.frame, perf_counter(), process_time()

    def is_over() -> bool:
        maps.add(panel.map.frame)
        truths.add(panel.truth.map.frame)
        return perf_counter() - wall > seconds

    wait_until(is_over)
    wall, cpu, played = perf_counter() - wall, process_time() - cpu, context.debugger.position.frame - first
    drawn, checked = len(maps) - 1, len(truths) - 1
    return (
        f"{method:<18}{drawn / wall:>7.1f}{drawn / cpu:>16.1f}{checked / wall:>10.1f}{played / wall:>10.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=["perturbation", "sarfa", "grad_cam", "saliency"])
    parser.add_argument("--agent", default="rally")
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    _app, agent = QApplication([]), load_agent(options.agent)
    with tuned_for_a_window(), tempfile.TemporaryDirectory() as folder:
        window = Window(QSettings(f"{folder}/window.ini", QSettings.Format.IniFormat))
        window.showNormal()
        window.resize(1366, 768)
        window.documents.open(agent.game)
        wait_until(lambda: window.context.playing)
        window.context.debugger.autoplay = agent
        window.workspaces.switch_to("Agent")
        wait_until(lambda: window.panels["saliency"].truth)
        print(f"{'method':<18}{'maps/s':>7}{'per CPU second':>16}{'truths/s':>10}{'frames/s':>10}")
        for method in options.methods:
            print(measure(window, method, options.seconds), flush=True)
        window.shut_down()


if __name__ == "__main__":
    main()
