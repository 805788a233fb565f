"""Check that the console matches ale-py on every frame, and name the first difference in each game.

python -m tests.conformance.check
python -m tests.conformance.check --games pong,tia:3 --frames 500
"""

import argparse
import faulthandler
import multiprocessing
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from functools import partial

from core.vcs.console.console import Console
from tests.conformance.cartridges import KINDS, cartridge_names, generate, scheme_of
from tests.conformance.lockstep import Phase, first_difference
from tests.conformance.reference import Reference, loadable_games

CARTRIDGES = 200
CARTRIDGE_FRAMES = 600


def check_game(game: str, frames: int) -> str | None:
    """Play `frames` frames, then as many again with pokes, which crash games and so need more resets."""
    phases = [
        Phase("play", frames, resets=1 + frames // 2000),
        Phase("poked", frames, resets=1 + frames // 400, pokes=frames // 30),
    ]
    return first_difference(Console(game), Reference(game), phases, seed=game)


def check_cartridge(name: str, frames: int) -> str | None:
    image = generate(name)
    phases = [Phase("play", frames, resets=1 + frames // 100)]
    return first_difference(
        Console(image, scheme=scheme_of(name)), Reference(image), phases, seed=name, rules=False
    )


def _check(name: str, frames: int) -> str | None:
    faulthandler.enable()
    # After a poke, a reset can wait for ever for the game to show its first mode.
    faulthandler.dump_traceback_later(120 + frames / 50, exit=True)
    return check_cartridge(name, min(frames, CARTRIDGE_FRAMES)) if ":" in name else check_game(name, frames)


class Isolated:
    """Checks in another process, since ale-py ends its own on some inputs. A new one then takes over."""

    def __init__(self) -> None:
        self._process: ProcessPoolExecutor | None = None

    def run(self, check: Callable[..., str | None], *arguments: object) -> str | None:
        self._process = self._process or ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        try:
            return self._process.submit(check, *arguments).result()
        except BrokenProcessPool:
            self.close()
            return "the process ended or hung before the comparison was complete"
        except Exception as error:
            return f"{type(error).__name__}: {error}"

    def close(self) -> None:
        if self._process:
            self._process.shutdown()
        self._process = None


def _check_in_own_process(name: str, frames: int) -> str | None:
    with closing(Isolated()) as process:
        return process.run(_check, name, frames)


def _is_known(name: str) -> bool:
    kind, colon, _ = name.partition(":")
    return kind in KINDS if colon else name in loadable_games()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", help="game ids or generated cartridges, with commas (default: all games)")
    parser.add_argument("--frames", type=int, default=5000, help="frames of play, and again with pokes")
    parser.add_argument(
        "--cartridges", type=int, help=f"generated cartridges (default: {CARTRIDGES}, or 0 with --games)"
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1, help="processes")
    options = parser.parse_args()
    if options.cartridges is None:
        options.cartridges = 0 if options.games else CARTRIDGES
    if options.frames < 1 or options.jobs < 1 or options.cartridges < 0:
        parser.error("--frames and --jobs must be at least 1, and --cartridges at least 0")
    names = loadable_games() if options.games is None else [n for n in options.games.split(",") if n]
    if unknown := [name for name in names if not _is_known(name)]:
        parser.error(f"ale-py cannot play {', '.join(unknown)}")
    names += cartridge_names(options.cartridges)

    Console("pong").step(0)  # Compile once here, so that the processes find the cache.
    failures = 0
    with ThreadPoolExecutor(options.jobs) as threads:
        differences = threads.map(partial(_check_in_own_process, frames=options.frames), names)
        for name, difference in zip(names, differences, strict=True):
            print(f"{name:20} {difference or 'identical'}", flush=True)
            failures += difference is not None
    print(f"{len(names) - failures} of {len(names)} identical to ale-py")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
