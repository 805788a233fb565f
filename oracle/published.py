"""The tasks and the truths of Maier, Bayer and Krauss (2026)."""

from typing import TYPE_CHECKING

import numpy as np

from core.actions import Action
from core.console import Console
from core.errors import WorkbenchError
from core.progress import Progress
from core.rerun.batch import Runs
from core.rerun.kernel import UNSET
from core.rom import Rom
from core.study.causes import RAM_CAUSES, Cause
from core.study.outputs import ChangedPixels, Output, RamByte
from core.study.protocol import Protocol
from core.study.task import Task
from core.study.truth import Truth
from oracle.values import OFFSET, nudged
from resources.study import PREFIX, studied_games, study_actions

if TYPE_CHECKING:
    from oracle.oracle import Oracle

_SECOND_OFFSET = 37
_BACKGROUND, _WHITE = Cause.tia("COLUBK"), 0x0E


def check_studied(rom: Rom) -> None:
    if rom.md5 not in studied_games():
        raise WorkbenchError(f"The published tasks exist only for the study's 42 games, not for {rom.name}.")


def published_moment(rom: Rom, horizon: int) -> Task:
    """The study's one state. Its emulator boots differently, so its RAM is written in."""
    check_studied(rom)
    console, actions = Console(rom), study_actions()
    console.reset()
    for action in actions[:PREFIX]:
        console.step(action)
    for cell, value in enumerate(studied_games()[rom.md5].ram):
        console.poke(cell, value)
    return Task(console, actions[PREFIX:][:horizon])


def published_tasks(moment: Task, protocol: Protocol) -> list[Task]:
    """Changed pixels, and the candidate cell that any one poke moves furthest.

    In a game that the study left out, every cell is a candidate.
    """
    studied = studied_games().get(moment.rom.md5)
    cells = [Cause.ram(cell) for cell in studied.cells] if studied else list(RAM_CAUSES)
    task = moment.replace(causes=[*cells, _BACKGROUND, Cause.input(0)])
    ends = np.concatenate(task.replay.run(task.causes, _pokes(task), lambda runs: runs.ram, threads=1))
    moved = abs(ends.astype(int) - task.undisturbed.ram).max(axis=0)
    outputs: dict[str, Output] = {
        "position": ChangedPixels(),
        "content": RamByte(max((cell.index for cell in cells), key=moved.__getitem__)),
    }
    return [task.replace(output=outputs[kind]) for kind in protocol.outputs]


def published_map_truth(oracle: "Oracle", protocol: Protocol, progress: Progress) -> Truth:
    """The effect of each poke. A cause's own value is their mean: the best that one number can do."""
    task, pokes = oracle.task, _pokes(oracle.task)
    y, derailed, vanished = task.rerun(pokes, threads=oracle.threads, progress=progress)
    effects, poked = abs(y - task.y), pokes != UNSET
    return Truth(
        effects @ poked / poked.sum(axis=0),
        np.ones(len(task.causes), bool),
        poked,
        effects > 0,
        protocol,
        derailed_share=float(derailed.mean()),
        vanished_share=float(vanished.mean()),
        effects=effects,
    )


def published_graph_truth(oracle: "Oracle", protocol: Protocol, lag: int, progress: Progress) -> Truth:
    """An edge where any of three pokes changes a cell at the horizon, whatever the method's own lag."""
    task = oracle.task
    alone, in_ram = np.eye(len(task.causes), dtype=bool), np.array([c.kind == "ram" for c in task.causes])
    cells = [cause.index if cause.kind == "ram" else 0 for cause in task.causes]
    values = (0, *nudged(task, OFFSET, _SECOND_OFFSET).T)
    pokes, calm = np.concatenate([np.where(alone & in_ram, each, UNSET) for each in values]), task.undisturbed

    def read(runs: Runs) -> tuple[np.ndarray, np.ndarray]:
        return (runs.ram != calm.ram)[:, cells], runs.derailed(calm)

    batches = task.replay.run(task.causes, pokes, read, threads=oracle.threads, progress=progress)
    changed, derailed = map(np.concatenate, zip(*batches, strict=True))
    scored = ~alone & in_ram & in_ram[:, None]
    graphs = changed.reshape(len(values), *alone.shape) & scored
    return Truth(graphs.any(axis=0) * 1.0, scored, alone, graphs[-1], protocol, lag, float(derailed.mean()))


def _pokes(task: Task) -> np.ndarray:
    """Rows for `Task.rerun`, in the study's order, on which its S depends."""
    rows = []
    for column, (cause, shifted) in enumerate(zip(task.causes, nudged(task, OFFSET)[:, 0], strict=True)):
        values = (
            [Action.RIGHT] if cause.kind == "input" else [_WHITE] if cause == _BACKGROUND else [shifted, 0]
        )
        rows += [np.where(np.arange(len(task.causes)) == column, value, UNSET) for value in values]
    return np.array(rows)
