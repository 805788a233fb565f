"""Sessions made from seeded play."""

from dataclasses import replace
from itertools import islice

from core.autoplay import seeded_actions
from core.checks import whole_number
from core.debugger.debugger import Debugger
from core.files import PathLike
from core.progress import Progress, quiet
from core.rom import Rom
from core.study.arguments import check_progress
from core.study.protocol import load_protocol
from core.study.study import Study
from core.study.task import Task
from oracle.default_tasks import tasks_at
from sessions.session import Session

MOST_FRAMES = 1_000_000


def record(
    game: PathLike | bytes | Rom, frames: int = 600, seed: int = 0, *, progress: Progress = quiet
) -> Session:
    """Play random actions, starting again at game over, and set the standard protocol's tasks at the end."""
    check_progress(progress)
    frames = whole_number(frames, "The number of frames", 0, MOST_FRAMES)
    protocol = replace(load_protocol(), seed=whole_number(seed, "The seed", 0, 2**32 - 1))
    debugger = Debugger(game)
    debugger.autoplay = seed
    debugger.run(frames, progress=progress)
    if debugger.console.game_over:
        debugger.reset_game()
    next_actions = islice(seeded_actions(debugger.rom.game, seed), frames, frames + protocol.horizon)
    tasks = tasks_at(Task(debugger.console, next_actions), protocol)
    return Session(debugger.rom, [Study(task) for task in tasks], play=debugger.export())
