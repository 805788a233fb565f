"""Gaps in the window's sound during play, and what making sound costs a frame.

    python -m benchmarks.sound_gaps [SECONDS]

miniaudio's NULL backend takes samples in real time, so no audio device is needed.
"""

import math
import sys
import time

from benchmarks.window import new_window, wait
from core.vcs.console.console import Console
from core.vcs.rom.rom import load_rom
from sessions.session import Session
from workbench.app.shell.player import SPEEDS
from workbench.app.shell.window import Window

PLAYS = (("pitfall2", "NTSC", 1), ("seaquest", "PAL", 1), ("pong", "NTSC", 0.5), ("pong", "NTSC", 2))


def gaps(window: Window, game: str, tv_format: str, speed: float, seconds: float) -> tuple[int, int]:
    """Frames played and gaps, with a pause and a rewind half way."""
    context, queue, session = window.context, window.sound.queue, Session(load_rom(game, tv_format=tv_format))
    debugger = session.debugger()
    debugger.autoplay, queue.gaps = 0, 0
    context.open(session, debugger)
    window.player.speed.setCurrentIndex(SPEEDS.index(speed))
    for _ in range(2):
        context.actions["rewind"].trigger()
        wait(0.2)
        context.set_playing(True)
        wait(seconds / 2)
        context.set_playing(False)
    debugger.mark_saved()
    return debugger.position.frame, queue.gaps


def frame_costs(game: str) -> list[float]:
    """CPU microseconds without sound and with it: the best of turns that alternate."""
    console, best = Console(game), [math.inf, math.inf]
    start = console.save()
    for track in [False, True] * 9:
        console.track_audio = track
        console.restore(start)
        began = time.process_time()
        for _ in range(1000):
            console.step()
        best[track] = min(best[track], 1000 * (time.process_time() - began))
    return best


def main() -> None:
    seconds = float(sys.argv[1]) if sys.argv[1:] else 30
    for game in ("pong", "pitfall2"):
        print("{}: {:.1f} µs a frame, and {:.1f} with sound".format(game, *frame_costs(game)))
    with new_window() as window:
        window.sound.backends = ("NULL",)
        window.context.show_panel("sound")
        print(f"game      format  speed  frames  gaps in {seconds:g} s")
        for game, tv_format, speed in PLAYS:
            frames, count = gaps(window, game, tv_format, speed, seconds)
            print(f"{game:9} {tv_format:6} {speed:6g} {frames:7} {count:5}", flush=True)


if __name__ == "__main__":
    main()
