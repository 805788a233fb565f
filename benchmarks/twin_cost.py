"""The CPU time of the twin's forward and backward passes over that of a plain re-run, and the tape's growth.

The two take turns on one thread, so that both meet the same load. Alike re-runs in a batch share their work,
which would make nonsense of either side. So the plain runs are kept from sharing, and the twin's forward
pass, which is a batch of re-runs, is charged as those same plain runs.
`core/vcs/twin/cost.py` holds the means.
"""

import argparse
from functools import partial
from statistics import geometric_mean
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.console_speed import GAMES
from benchmarks.timing import Work, seconds
from core.study.causes import UNSET
from core.study.protocol import load_protocol
from core.vcs.rom.rom import load_rom
from core.vcs.study.causes import GameCause
from core.vcs.study.outputs import ChangedPixels, ObjectX, RamByte, Region
from core.vcs.study.task import GameTask
from core.vcs.twin import checkpoints, traced
from core.vcs.twin.module import Twin
from core.vcs.twin.run import View
from core.vcs.twin.tangents import GUIDED
from core.vcs.twin.tracer import TangentTracer
from oracle.protocols.seeded_tasks import live_moment

OUTPUTS = (RamByte(0), Region(0, 80, 160, 32), ObjectX("P0"), ChangedPixels())
HORIZONS = (15, 60, 150, 600)
CAUSES = (12, 48, 128)
BATCH = 16
TURNS = 2


def cost_ratio(game: str, horizon: int = 15) -> float:
    """Forward and backward over a plain re-run: the geometric mean over the four outputs."""
    return geometric_mean(ratio for ratio, _ in costs(game, horizon))


def costs(game: str, horizon: int, turns: int = TURNS) -> list[tuple[float, float]]:
    """For each output, the ratio and the twin's frames per CPU second."""
    torch.set_num_threads(1)
    moment = _moment(game, horizon)
    return [_cost(moment.replace(output=output), turns) for output in OUTPUTS]


def tape_kilobytes(task: GameTask) -> float:
    """Under "guided", which merges any two nodes. "secant" seldom needs a tape."""
    return (
        TangentTracer(task, GUIDED, None).causes(task.values, np.array(task.actions), View()).rows.nbytes
        / 1000
    )


def other_costs(game: str, turns: int = TURNS) -> dict[str, float]:
    """The exact rule by causes, `ram_gradients`, a whole ROM, and the screen at 2 frames by rows."""
    moment = _moment(game, HORIZONS[0])
    tasks, cells = (
        [moment.replace(output=output) for output in OUTPUTS],
        np.random.default_rng(0).permutation(128),
    )
    ratios = {
        f"exact, {count}": [_cost(task.replace(causes=cells[:count]), turns, "exact")[0] for task in tasks]
        for count in CAUSES
    }
    for rule in ("secant", "exact"):
        ratios[f"RAM, {rule}"] = [
            _ratio(task, Twin(task, rule, threads=1).ram_gradients, 1) for task in tasks
        ]
    rom = [GameCause.rom(offset) for offset in range(min(len(moment.rom.image), 4096))]
    ratios["secant, ROM"] = [_rom_cost(tasks[0], rom, turns)]
    for rows in (1, BATCH):
        ratios[f"screen, {rows}"] = [_screen_cost(moment.replace(actions=moment.actions[:2]), rows, turns)]
    return {name: geometric_mean(found) for name, found in ratios.items()}


def _cost(task: GameTask, turns: int, rule: str = "secant") -> tuple[float, float]:
    twin, rows = Twin(task, rule, threads=1), 2 if rule == "exact" else BATCH
    y = twin(twin.values.repeat(rows, 1).requires_grad_()).sum()
    plain, backward = _times(task, partial(y.backward, retain_graph=True), turns)
    return 1 + backward / rows / plain, task.horizon / (plain + backward / rows)


def _rom_cost(task: GameTask, rom: list[GameCause], turns: int) -> float:
    twin = Twin(task.replace(causes=rom), threads=1)
    return _ratio(task, lambda: twin(twin.values.requires_grad_()).backward(), turns)


def _screen_cost(task: GameTask, rows: int, turns: int) -> float:
    """For each row of a batch, forward and backward through `rollout`, with a weight on every pixel."""
    twin = Twin(task, threads=1)
    x = twin.values.repeat(rows, 1).requires_grad_()
    weights = torch.rand_like(twin.rollout(x)[1])
    return _ratio(task, lambda: twin.rollout(x)[1].backward(weights), 8 * turns) / rows


def _ratio(task: GameTask, work: Work, turns: int) -> float:
    plain, taken = _times(task, work, turns)
    return taken / plain


def _times(task: GameTask, work: Work, turns: int) -> tuple[float, float]:
    """The seconds of one plain re-run, and of the work."""
    # Runs do not share where a clamped register is among the causes, even one that is left alone.
    causes, values = (*task.causes, GameCause.cpu("A")), np.tile([*task.values, UNSET], (BATCH, 1))
    clamp = [cause.kind == "cpu" for cause in causes]
    works: list[Work] = [partial(task.rerun, values, causes, clamp=clamp, threads=1), work]
    always_traced = patch.object(traced, "remembered_gradient", lambda _key, trace: trace())
    with patch.object(checkpoints, "MOST_BYTES", 0), always_traced:  # The rows of a batch are all one point.
        plain, taken = np.array([list(map(seconds, works)) for _ in range(1 + turns)])[1:].mean(axis=0)
    return plain / BATCH, taken


def _moment(game: str, horizon: int) -> GameTask:
    moment = live_moment(load_rom(game), load_protocol("standard"), 0)
    return moment.replace(actions=np.resize(moment.actions, horizon))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=TURNS, help=f"batches of {BATCH} runs for each figure")
    turns = parser.parse_args().turns
    print(
        f"{'x a plain run':16}", *(f"{type(output).__name__:>14}" for output in OUTPUTS), f"{'frames/s':>10}"
    )
    ratios: list[float] = []
    for game in GAMES:
        row, speeds = zip(*costs(game, HORIZONS[0], turns), strict=True)
        ratios += row
        print(
            f"{game:16}", *(f"{ratio:14.1f}" for ratio in row), f"{geometric_mean(speeds):10,.0f}", flush=True
        )
    print(f"geometric mean {geometric_mean(ratios):.1f}, worst {max(ratios):.1f}\n")
    others = {game: other_costs(game, turns) for game in GAMES}
    names = list(others[GAMES[0]])
    others["geometric mean"] = {name: geometric_mean(row[name] for row in others.values()) for name in names}
    print(f"{'x a plain run':16}", *(f"{name:>14}" for name in names))
    for game, found in others.items():
        print(f"{game:16}", *(f"{ratio:14.1f}" for ratio in found.values()))
    print(f"\n{'tape, kB':16}", *(f"{horizon:7} frames" for horizon in HORIZONS))
    for game in GAMES:
        print(f"{game:16}", *(f"{tape_kilobytes(_moment(game, horizon)):14,.0f}" for horizon in HORIZONS))


if __name__ == "__main__":
    main()
