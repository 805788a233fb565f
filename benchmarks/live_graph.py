"""How often the data-flow graph on the frame is renewed while a game plays, at a lag of 2.

    python -m benchmarks.live_graph [GAME ...]

On a busy machine, go by the updates for each second of CPU time.
"""

import sys
import time

from benchmarks.window import new_window, wait
from benchmarks.window_speed import GAMES, SECONDS
from core.vcs.rom.rom import load_rom
from sessions.session import Session
from workbench.app.shell.window import Window

TARGET = 5


def measure(window: Window, game: str) -> str:
    context, panel, session = window.context, window.panels["graphs"], Session(load_rom(game))
    debugger = session.debugger()
    debugger.autoplay = 0
    debugger.run(300)
    context.open(session, debugger)
    context.set_playing(True)
    window.workspaces.switch_to("Graph")
    painted: set[int] = set()
    panel.frame.decorations.append(lambda _: painted.add(panel.study.task.state.frame))
    while len(painted) < 5 or panel.explainer.answers.busy:  # Kernels and libraries load first.
        wait(0.5)
    painted.clear()
    first, wall, cpu = debugger.position.frame, time.perf_counter(), time.process_time()
    wait(SECONDS)
    played, wall, cpu = debugger.position.frame - first, time.perf_counter() - wall, time.process_time() - cpu
    panel.frame.decorations.pop()
    debugger.mark_saved()
    rate = len(painted) / cpu
    return f"{game:12} {played / wall:8.1f} {len(painted) / wall:9.1f} {rate:13.1f} {rate / TARGET:9.1f}×"


def main() -> None:
    with new_window((1366, 740)) as window:
        print("game         frames/s  graphs/s  graphs/CPU s  of target")
        for game in sys.argv[1:] or GAMES:
            print(measure(window, game), flush=True)


if __name__ == "__main__":
    main()
