"""Measures the truth that a protocol asks for."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from core.progress import Progress, part
from core.rerun.batch import Replay
from core.rerun.kernel import UNSET
from core.study.outputs import RamByte
from core.study.protocol import Protocol
from core.study.recordings import recordings
from core.study.task import Task
from core.study.truth import Truth
from oracle.published import published_graph_truth, published_map_truth

if TYPE_CHECKING:
    from oracle.oracle import Oracle


def map_truth(oracle: "Oracle", protocol: Protocol, progress: Progress) -> Truth:
    if protocol.measures == "published":
        return published_map_truth(oracle, protocol, progress)
    task = oracle.task
    own_cell = ("ram", task.output.cell) if isinstance(task.output, RamByte) else None
    scored = np.array([(cause.kind, cause.index) != own_cell for cause in task.causes])
    effects = oracle.effects(protocol.values, progress=part(progress, 0, 0.8))
    swaps = held_out_swaps(task, scored, protocol.swaps, protocol.swap_size, protocol.seed)
    y, derailed, _ = task.rerun(swaps, threads=oracle.threads, progress=part(progress, 0.8, 1))
    return Truth(
        effects.importance(),
        scored,
        (swaps != UNSET)[~derailed],
        (y != task.y)[~derailed],
        protocol,
        derailed_share=effects.derailed_share,
        vanished_share=effects.vanished_share,
    )


def graph_truth(oracle: "Oracle", protocol: Protocol, lag: int, progress: Progress) -> Truth:
    if protocol.measures == "published":
        return published_graph_truth(oracle, protocol, lag, progress)
    task = oracle.task
    graph = oracle.graph(lag, values=protocol.values, progress=part(progress, 0, 0.8))
    in_time = np.array([cause.frame < lag for cause in task.causes])
    in_ram = np.array([cause.kind == "ram" for cause in task.causes])
    swaps = held_out_swaps(task, in_time, protocol.swaps, protocol.swap_size, protocol.seed)
    replay = Replay(task.rom, task.state, task.actions[:lag])
    calm = replay.undisturbed()
    batches = replay.run(
        [cause for cause in task.causes if cause.frame < lag],
        swaps[:, in_time],
        lambda runs: (runs.ram != calm.ram, runs.derailed(calm)),
        threads=oracle.threads,
        progress=part(progress, 0.8, 1),
    )
    cells_changed, derailed = map(np.concatenate, zip(*batches, strict=True))
    changed = cells_changed[:, [cause.index if cause.kind == "ram" else 0 for cause in task.causes]] & in_ram
    scored = ~np.eye(len(task.causes), dtype=bool) & in_ram
    swapped = swaps != UNSET
    return Truth(
        graph.values, scored, swapped[~derailed], changed[~derailed], protocol, lag, float(derailed.mean())
    )


def held_out_moments(task: Task) -> NDArray[np.uint8]:
    """The causes' values in play that no method sees, (moments, causes)."""
    return recordings(task.rom, task.causes, "held-out").of(task.causes).reshape(-1, len(task.causes))


def held_out_swaps(
    task: Task, among: NDArray[np.bool_], count: int, size: int, seed: int
) -> NDArray[np.int16]:
    """Rows for `Task.rerun`: each gives `size` random causes their values at one moment of held-out play."""
    rng = np.random.default_rng(seed)
    # With few causes, swapping all of them every time would tell nothing about any one.
    size = min(size, max(among.sum() // 2, 1))
    chosen = np.zeros((count, len(among)), bool)
    chosen[:, among] = rng.permuted(np.tile(np.arange(among.sum()) < size, (count, 1)), axis=1)
    return np.where(chosen, rng.choice(held_out_moments(task), count).astype(np.int16), UNSET)
