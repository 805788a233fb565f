"""A run seen as a network, with frames for layers.

Layer 0 holds the causes as the run starts, layer f holds them after f frames, and the output is read from
the last. Registers, ROM bytes and inputs belong to layer 0 alone, and are `UNSET` in the others.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.errors import WorkbenchError
from core.progress import Progress
from core.rerun.batch import Runs
from core.rerun.kernel import UNSET
from core.study.causes import Cause
from core.study.task import Task


class Activations(NamedTuple):
    """What a batch of runs held and gave. Where its object vanished, `y` is the undisturbed value."""

    layers: NDArray[np.int16]
    """(runs, horizon + 1, causes), with the patches in place."""
    y: NDArray[np.float64]
    derailed: NDArray[np.bool_]
    vanished: NDArray[np.bool_]


def as_layer(ram: NDArray[np.uint8], causes: Sequence[Cause]) -> NDArray[np.int16]:
    """RAM, (..., 128), as a later layer, (..., causes)."""
    in_ram = np.array([cause.kind == "ram" for cause in causes])
    return np.where(in_ram, ram[..., in_ram * [cause.index for cause in causes]].astype(np.int16), UNSET)


def run_patched(task: Task, patches: ArrayLike, threads: int | None, progress: Progress) -> Activations:
    """Run once for each of `patches`, (runs, layers from the first on, causes)."""
    table = _all_layers(task, np.asarray(patches))
    layers, columns = np.nonzero((table[:, :-1] != UNSET).any(axis=0))
    sites = [
        task.causes[column].at(int(layer)) if layer else task.causes[column]
        for layer, column in zip(layers, columns, strict=True)
    ]
    # No frame follows the last layer, so its patches are made here, before the output is read.
    last = iter(table[:, -1])

    def read(runs: Runs) -> tuple[np.ndarray, ...]:
        for ram, layer in zip(runs.ram, last, strict=False):
            for column in np.flatnonzero(layer != UNSET):
                ram[task.causes[column].index] = layer[column]
        return runs.history, *task.measure(runs)

    _ = task.y  # Made once here, and not by every thread.
    batches = task.replay.run(
        sites,
        table[:, layers, columns],
        read,
        detail=task.output.detail,
        history=True,
        threads=threads if (table[:, -1] == UNSET).all() else 1,  # `last` needs the batches in order.
        progress=progress,
    )
    history, y, derailed, vanished = map(np.concatenate, zip(*batches, strict=True))
    computed = np.insert(as_layer(history, task.causes), 0, task.values, axis=1)
    return Activations(np.where(table == UNSET, computed, table).astype(np.int16), y, derailed, vanished)


def _all_layers(task: Task, patches: np.ndarray) -> np.ndarray:
    most = task.horizon + 1
    if patches.ndim != 3 or patches.shape[1] > most or patches.shape[2] != len(task.causes):
        raise WorkbenchError(
            f"Patches must have the shape (runs, up to {most}, {len(task.causes)}), not {patches.shape}."
        )
    table = np.pad(patches, ((0, 0), (0, most - patches.shape[1]), (0, 0)), constant_values=UNSET)
    for cause, patched in zip(task.causes, (table[:, 1:] != UNSET).any(axis=(0, 1)), strict=True):
        if patched and cause.kind != "ram":
            raise WorkbenchError(f"Only RAM can be patched after the first layer, and {cause} is not RAM.")
    if not np.isin(table[:, -1], range(UNSET, 256)).all():
        raise WorkbenchError("Patches must be whole numbers from 0 to 255, or -1.")
    return table
