"""Peak memory of `vcs-workbench score` on 10 sessions and on 100, in its main process and in its workers.

The methods are cheap and the horizon is short, so that the runs take about a minute. It needs psutil.
"""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import workbench as wb

COUNTS = (10, 100)
GAMES = ("pong", "breakout")
METHODS = "occlusion,connectomics,whole_state,magnitude,random"
PROTOCOL = "swaps = 32\nbeside = []\n"
FRAMES, HORIZON = 600, 2


def make_session(seed: int, path: Path) -> Path:
    debugger = wb.Debugger(GAMES[seed % len(GAMES)])
    debugger.autoplay = seed
    debugger.run(FRAMES)
    outputs = wb.ChangedPixels(), wb.Region(0, 0, 160, 100), wb.RamByte(seed)
    studies = [wb.Study(wb.Task(debugger.console, [0] * HORIZON, output)) for output in outputs]
    wb.save_session(wb.Session(debugger.rom, studies, play=debugger.export()), path)
    return path


def peaks(*arguments: object) -> tuple[float, float]:
    """In MB, from looking at the resident memory twenty times a second."""
    command = [sys.executable, "-m", "workbench", "score", *map(str, arguments)]
    run, main, worker = psutil.Popen(command, stdout=subprocess.DEVNULL), 0, 0
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            main = max(main, run.memory_info().rss)
            # A worker that has not begun its own program yet shows the main process's memory.
            started = [each for each in run.children() if each.cmdline() != command]
            worker = max([worker, *(each.memory_info().rss for each in started)])
        time.sleep(0.05)
    if run.returncode:
        sys.exit("The run failed.")
    return main / 1e6, worker / 1e6


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (protocol := folder / "light.toml").write_text(PROTOCOL)
        sessions = [make_session(seed, folder / f"{seed}.h5") for seed in range(max(COUNTS))]
        options = "--methods", METHODS, "--protocol", protocol, "--jobs", 2
        peaks(*sessions[:2], *options, "--out", folder / "warm-up")  # Compiling would swell the first peak.
        few, many = (peaks(*sessions[:count], *options, "--out", folder / str(count)) for count in COUNTS)
    for name, small, large in zip(("Main process", "Largest worker"), few, many, strict=True):
        sizes = f"{small:.0f} MB with {COUNTS[0]} sessions, {large:.0f} MB with {COUNTS[1]}"
        print(f"{name}: {sizes}, ratio {large / small:.2f}")


if __name__ == "__main__":
    main()
