"""The seeded rule that picks a game's states and outputs, before any method runs."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from core.autoplay import seeded_actions
from core.console import Console
from core.hardware.machine import OBJECTS, STALLED, WIDTH
from core.objects import OBJECT_NAMES
from core.rerun.batch import Replay, Runs
from core.rerun.kernel import UNSET
from core.rom import Rom
from core.study.outputs import ChangedPixels, ObjectX, ObjectY, Output, RamByte, Region, crop
from core.study.protocol import Protocol
from core.study.task import Task
from oracle.published import published_moment, published_tasks
from oracle.truths import held_out_swaps

_WARM_UP = (300, 1200)
_TRIES, _RETRY_AFTER = 40, 37
_LARGEST_SPRITE = 48
_MARGIN = 12
_REGION = 16
_PROBES, _PROBE_SIZE = 48, 16


def game_tasks(rom: Rom, protocol: Protocol, episode: int = 0) -> list[Task]:
    """A protocol's tasks for one episode of a game."""
    if protocol.tasks == "published":
        return published_tasks(published_moment(rom, protocol.horizon), protocol)
    return tasks_at(live_moment(rom, protocol, episode), protocol)


def live_moment(rom: Rom, protocol: Protocol, episode: int) -> Task:
    """A moment of seeded play at which things are moving. Failing that, the last that was tried."""
    console, actions = Console(rom), seeded_actions(rom.game, f"task {protocol.seed} {episode}")
    wait = int(np.random.default_rng([protocol.seed, episode]).integers(*_WARM_UP))
    for _ in range(_TRIES):
        for action in islice(actions, wait):
            console.step(action)
            if console.game_over:
                console.reset()
        task, wait = Task(console, islice(actions, protocol.horizon)), _RETRY_AFTER
        if _is_live(task):
            break
    return task


def tasks_at(moment: Task, protocol: Protocol) -> list[Task]:
    """One task for each of the protocol's kinds of output, with this task's state and actions.

    Each takes the first candidate, in a seeded order, that some swap of other cells is seen to move.
    """
    if protocol.tasks == "published":
        return published_tasks(moment, protocol)
    rng = np.random.default_rng([protocol.seed, *moment.state.ram.tolist()])
    calm = moment.undisturbed
    swaps = held_out_swaps(moment, np.ones(len(moment.causes), bool), _PROBES, _PROBE_SIZE, protocol.seed + 1)
    probes = moment.replay.run(moment.causes, swaps, lambda runs: runs, detail=OBJECTS, threads=1)
    sound = ~np.concatenate([runs.derailed(calm) for runs in probes])
    columns = {cause.index: column for column, cause in enumerate(moment.causes) if cause.kind == "ram"}

    def can_be_moved(output: Output) -> bool:
        y = np.concatenate([output.read(runs, calm) for runs in probes]).astype(float)
        moved = sound & (abs(y - output.read(calm, calm)) > 0)
        if isinstance(output, RamByte) and output.cell in columns:
            moved &= swaps[:, columns[output.cell]] == UNSET
        return bool(moved.any())

    outputs = (next(filter(can_be_moved, _CANDIDATES[kind](moment, rng)), None) for kind in protocol.outputs)
    return [moment.replace(output=output) for output in outputs if output] or [
        moment.replace(output=ChangedPixels())
    ]


def regime_of(output: Output, protocol: Protocol | None = None) -> str:
    """Which of a protocol's kinds an output belongs to; "other" for those that no protocol picks."""
    kinds = {
        "ObjectX": "position",
        "ObjectY": "position",
        "Region": "content",
        "Pixel": "content",
        "RamByte": "ram",
    }
    if protocol and protocol.tasks == "published":
        kinds = {"ChangedPixels": "position", "RamByte": "content"}
    return kinds.get(type(output).__name__, "other")


def _is_live(task: Task) -> bool:
    """Frames are being made, and sprites move: against two frames earlier, since many games flicker."""
    end = task.undisturbed
    return not end.ends["faults"][0] & STALLED and bool(((end.objects ^ _earlier(task).objects) & 0x1F).any())


def _earlier(task: Task) -> Runs:
    frames = 2 - task.horizon % 2
    return Replay(task.rom, task.state, task.actions[:frames]).undisturbed()


def _positions(task: Task, rng: np.random.Generator) -> Iterator[Output]:
    """Coordinates of the sprites, those that moved first. Each is followed within its band of rows."""
    from scipy import ndimage

    end, earlier = task.undisturbed, _earlier(task)
    height = end.screens.shape[1]
    found: list[Output] = []
    for bit, name in enumerate(OBJECT_NAMES[:5]):
        # Sprites have gaps, so they are grown a little before they are told apart.
        blobs, _ = ndimage.label(ndimage.binary_dilation(end.objects[0] >> bit & 1, iterations=2))
        for rows, columns in ndimage.find_objects(blobs):
            if max(rows.stop - rows.start, columns.stop - columns.start) <= _LARGEST_SPRITE:
                top, bottom = max(rows.start - _MARGIN, 0), min(rows.stop + _MARGIN, height)
                found += [axis(name, (0, top, WIDTH, bottom - top)) for axis in (ObjectX, ObjectY)]
    shuffled = [found[index] for index in rng.permutation(len(found))]
    return iter(
        sorted(shuffled, key=lambda output: not abs(output.read(end, end) - output.read(earlier, end)) > 0)
    )


def _regions(task: Task, rng: np.random.Generator) -> Iterator[Output]:
    """Squares of a grid, those whose content changed first."""
    changed = task.undisturbed.screens[0] != _earlier(task).screens[0]
    rows, columns = range(0, len(changed) - _REGION + 1, _REGION), range(0, WIDTH, _REGION)
    grid = [Region(x, y, _REGION, _REGION) for y in rows for x in columns]
    shuffled = [grid[index] for index in rng.permutation(len(grid))]
    return iter(sorted(shuffled, key=lambda region: not crop(changed, region.box).any()))


def _ram_bytes(task: Task, rng: np.random.Generator) -> Iterator[Output]:
    """Cells, those that changed first."""
    changed = task.undisturbed.ram[0] != task.state.ram
    return map(RamByte, sorted(rng.permutation(len(changed)).tolist(), key=lambda cell: not changed[cell]))


_CANDIDATES: dict[str, Callable[[Task, np.random.Generator], Iterator[Output]]] = {
    "position": _positions,
    "content": _regions,
    "ram": _ram_bytes,
}
