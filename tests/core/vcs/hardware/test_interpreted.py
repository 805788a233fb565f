"""With `NUMBA_DISABLE_JIT=1` the chips are Python. It is read at import, so it takes another process."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba import config

from core.study.causes import UNSET
from core.vcs.console.console import Console
from core.vcs.console.wiring import parts_in_use
from core.vcs.hardware.frame import play
from core.vcs.hardware.machine import OBJECTS
from core.vcs.rerun.batch import Replay, as_bytes
from core.vcs.study.causes import GameCause

pytestmark = pytest.mark.skipif(config.DISABLE_JIT, reason="These compare with the JIT, or turn it off.")

FOLDER = Path(__file__).parent
STRETCH = f"""
import inspect, pickle, runpy, sys
names = runpy.run_path({__file__!r})
assert inspect.isfunction(names["play"])
sys.stdout.buffer.write(pickle.dumps(names["stretch"](pickle.load(sys.stdin.buffer))))
"""


def interpret(*arguments, given=b""):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    done = subprocess.run(
        [sys.executable, *arguments],
        env=environment | {"NUMBA_DISABLE_JIT": "1"},
        cwd=FOLDER.parents[3],
        input=given,
        capture_output=True,
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout


def stretch(replay):
    """Every byte of the machine after each frame, and of the ends of re-runs that share their work."""
    machine, seen = replay.machine(OBJECTS), []
    for action in replay.actions:
        play(machine, action)
        seen.append(b"".join(machine.view("u1")[part].tobytes() for part in parts_in_use(machine)))
    causes, values = [GameCause.ram(2), GameCause.cpu("X")], [[UNSET, UNSET], [9, UNSET], [70, 3], [9, 200]]
    return seen + replay.first(1).run(causes, values, lambda runs: as_bytes(runs.ends).tobytes(), threads=1)


def test_the_tests_of_the_chips_pass_with_the_jit_off():
    interpret("-m", "pytest", "-q", "-p", "no:cacheprovider", "-W", "error::RuntimeWarning", str(FOLDER))


def test_the_interpreted_and_the_compiled_chips_agree_on_a_game():
    console = Console("rally")
    for action in np.random.default_rng(0).integers(6, size=100):
        console.step(action)
    replay = Replay(console.rom, console.save(), (2, 5, 1))
    compiled = stretch(replay)
    interpreted = pickle.loads(
        interpret("-W", "error::RuntimeWarning", "-c", STRETCH, given=pickle.dumps(replay))
    )
    assert [one == other for one, other in zip(interpreted, compiled, strict=True)] == [True] * 4
    assert len(set(compiled)) == 4
