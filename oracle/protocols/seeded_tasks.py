"""The seeded rule that picks a game's states and outputs, before any method runs."""

from collections.abc import Callable, Iterator, Mapping
from typing import ClassVar

import numpy as np

from core.study.causes import UNSET
from core.study.protocol import SCORE, Protocol
from core.study.system import Output
from core.support.errors import WorkbenchError
from core.vcs.console.console import Console
from core.vcs.hardware.machine import OBJECTS, STALLED, WIDTH
from core.vcs.rerun.batch import Runs
from core.vcs.rom.rom import Rom
from core.vcs.study.outputs import (
    ChangedPixels,
    GameOutput,
    GameScore,
    ObjectX,
    ObjectY,
    Pixel,
    RamByte,
    Region,
    crop,
)
from core.vcs.study.own_outputs import OwnOutput
from core.vcs.study.policies import AGENT_PREFIX, AgentPolicy, EpisodePlayer, as_policy
from core.vcs.study.task import GameTask
from oracle.protocols.base import TaskRule
from oracle.values import held_out_swaps

_WARM_UP = (300, 1200)
_TRIES, _RETRY_AFTER = 40, 37
_REGION = 16
_PROBES, _PROBE_SIZE = 48, 16


class SeededTasks(TaskRule):
    """Moments of seeded play, each with an output of every regime that some cell is seen to move."""

    usual_games = "core"
    regimes: ClassVar[Mapping[type[Output], str]] = {
        ObjectX: "position",
        ObjectY: "position",
        Region: "content",
        Pixel: "content",
        RamByte: "ram",
    }

    def check(self, rom: Rom) -> None:
        if self.protocol.policy.startswith(AGENT_PREFIX):
            AgentPolicy(self.protocol.policy).agent.actions_in(rom)
        if SCORE in self.protocol.outputs and not (rom.game.keeps_score or rom.game.rules):
            raise WorkbenchError(f"The score of {rom.name} is not known; give it with --score or score=.")

    def moment(self, rom: Rom, episode: int) -> GameTask:
        return live_moment(rom, self.protocol, episode)

    def at(self, moment: GameTask) -> list[GameTask]:
        protocol = self.protocol
        moment = moment.replace(policy=protocol.policy) if protocol.policy else moment
        own = [moment.replace(output=OwnOutput(name)) for name in protocol.own_outputs]
        return (_tasks_at(moment, protocol) if protocol.outputs else []) + own

    def regime_of(self, output: Output) -> str:
        """Each output of the user's is a regime of its own."""
        if isinstance(output, GameScore) and SCORE in self.protocol.outputs:
            return SCORE
        return output.name if isinstance(output, OwnOutput) else super().regime_of(output)


def live_moment(rom: Rom, protocol: Protocol, episode: int) -> GameTask:
    """A moment of play at which things move and no output of the user's has vanished, or the last tried."""
    console, policy = Console(rom), as_policy(protocol.policy)
    player = EpisodePlayer(console, policy, f"task {protocol.seed} {episode}")
    player.warm_up()
    wait = int(np.random.default_rng([protocol.seed, episode]).integers(*_WARM_UP))
    for _ in range(_TRIES):
        player.play(wait)
        task, wait = GameTask(console, player.plan(protocol.horizon), policy=policy), _RETRY_AFTER
        own = (OwnOutput(name).read(task.undisturbed, task.undisturbed) for name in protocol.own_outputs)
        if _is_live(task) and not any(np.isnan(y).any() for y in own):
            break
    return task


def _tasks_at(moment: GameTask, protocol: Protocol) -> list[GameTask]:
    """One task for each of the protocol's kinds of output, with this task's state and actions.

    Each takes the first candidate, in a seeded order, that some swap of other cells is seen to move.
    """
    rng = np.random.default_rng([protocol.seed, *moment.state.ram.tolist()])
    calm = moment.undisturbed
    swaps = held_out_swaps(moment, np.ones(len(moment.causes), bool), _PROBES, _PROBE_SIZE, protocol.seed + 1)
    probes = moment.replay.run(moment.causes, swaps, lambda runs: runs, detail=OBJECTS, threads=1)
    sound = ~np.concatenate([runs.derailed(calm) for runs in probes])
    columns = {cause.index: column for column, cause in enumerate(moment.causes) if cause.kind == "ram"}

    def can_be_moved(output: GameOutput) -> bool:
        y = np.concatenate([output.read(runs, calm) for runs in probes]).astype(float)
        moved = sound & (abs(y - output.read(calm, calm)) > 0)
        if isinstance(output, RamByte) and output.cell in columns:
            moved &= swaps[:, columns[output.cell]] == UNSET
        return bool(moved.any())

    outputs = (next(filter(can_be_moved, CANDIDATES[kind](moment, rng)), None) for kind in protocol.outputs)
    return [moment.replace(output=output) for output in outputs if output] or [
        moment.replace(output=ChangedPixels())
    ]


def _is_live(task: GameTask) -> bool:
    """Frames are being made, and sprites move: against two frames earlier, since many games flicker."""
    end = task.undisturbed
    return not (end.ends["faults"][0] & STALLED) and bool(
        ((end.objects ^ _earlier(task).objects) & 0x1F).any()
    )


def _earlier(task: GameTask) -> Runs:
    frames = 2 - task.horizon % 2
    return task.replay.first(frames).undisturbed()


def _positions(task: GameTask, rng: np.random.Generator) -> Iterator[GameOutput]:
    """Coordinates of the sprites, those that moved first."""
    end, earlier, found = task.undisturbed, _earlier(task), task.system.quantities()
    shuffled = [found[index] for index in rng.permutation(len(found))]
    return iter(
        sorted(shuffled, key=lambda output: not abs(output.read(end, end) - output.read(earlier, end)) > 0)
    )


def _regions(task: GameTask, rng: np.random.Generator) -> Iterator[GameOutput]:
    """Squares of a grid, those whose content changed first."""
    changed = task.undisturbed.screens[0] != _earlier(task).screens[0]
    rows, columns = range(0, len(changed) - _REGION + 1, _REGION), range(0, WIDTH, _REGION)
    grid = [Region(x, y, _REGION, _REGION) for y in rows for x in columns]
    shuffled = [grid[index] for index in rng.permutation(len(grid))]
    return iter(sorted(shuffled, key=lambda region: not crop(changed, region.box).any()))


def _ram_bytes(task: GameTask, rng: np.random.Generator) -> Iterator[GameOutput]:
    """Cells, those that changed first."""
    changed = task.undisturbed.ram[0] != task.state.ram
    return map(RamByte, sorted(rng.permutation(len(changed)).tolist(), key=lambda cell: not changed[cell]))


CANDIDATES: dict[str, Callable[[GameTask, np.random.Generator], Iterator[GameOutput]]] = {
    "position": _positions,
    "content": _regions,
    "ram": _ram_bytes,
    SCORE: lambda _task, _rng: iter([GameScore()]),
}
