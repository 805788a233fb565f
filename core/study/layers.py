"""A run seen as a network, with its steps for layers.

Layer 0 holds the causes as the run starts, layer f holds them after f steps, and the output is read from the
last. Causes outside `System.layer`, such as a game's ROM bytes and inputs, are `UNSET` in all but layer 0.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.study.causes import UNSET, Cause, as_rows, checked_values
from core.study.system import System, lacking
from core.study.task import Task
from core.support.checks import as_array
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet


class Activations(NamedTuple):
    """What a batch of runs held and gave. Where its object vanished, `y` is the undisturbed value."""

    layers: NDArray[np.signedinteger]
    """(runs, horizon + 1, causes), with the patches in place."""
    y: NDArray[np.float64]
    derailed: NDArray[np.bool_]
    vanished: NDArray[np.bool_]


def layer_after(
    task: Task, values: ArrayLike, steps: int, threads: int | None = None, progress: Progress = quiet
) -> tuple[NDArray[np.signedinteger], NDArray[np.bool_]]:
    """For each row of values: the causes after some steps, (runs, causes), and whether the run derailed."""
    # A cause that comes later cannot be set in so short a run, and would change nothing.
    early = [cause.frame < steps for cause in task.causes]
    runs = task.system.first(steps).rerun(
        list(compress(task.causes, early)),
        checked_values(task.causes, values)[:, early],
        threads=threads,
        progress=progress,
    )
    return of_causes(task.system, runs.layers[:, -1], task.causes), runs.derailed


def changes_after(
    task: Task, values: ArrayLike, steps: int, threads: int | None, progress: Progress
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Like `layer_after`, but tells which causes differ from the undisturbed run's."""
    undisturbed, _ = layer_after(task, [[UNSET] * len(task.causes)], steps)
    layers, derailed = layer_after(task, values, steps, threads, progress)
    return layers != undisturbed, derailed


def run_patched(task: Task, patches: ArrayLike, threads: int | None, progress: Progress) -> Activations:
    """Run once for each of `patches`, (runs, layers from the first on, causes)."""
    system, table = task.system, _all_layers(task, as_array(patches))
    layers, columns = np.nonzero((table[:, :-1] != UNSET).any(axis=0))
    sites = sites_of(task, layers, columns)
    last = None
    if (patched := (table[:, -1] != UNSET).any(axis=0)).any():
        last = np.full((len(table), len(system.layer)), UNSET)
        last[:, system.columns(task.causes)[patched]] = table[:, -1, patched]
    runs = system.rerun(
        sites,
        table[:, layers, columns],
        [task.output],
        history=True,
        last=last,
        threads=threads,
        progress=progress,
    )
    computed = np.insert(of_causes(system, runs.layers, task.causes), 0, task.values, axis=1)
    held = as_rows(task.causes, np.where(table == UNSET, computed, table))
    return Activations(held, *task.outcomes(runs.y[:, 0], runs.derailed))


def sites_of(task: Task, layers: NDArray[np.intp], columns: NDArray[np.intp]) -> list[Cause]:
    """The causes that set these columns of these layers."""
    pairs = zip(layers.tolist(), columns.tolist(), strict=True)
    return [_at(task.causes[column], layer) if layer else task.causes[column] for layer, column in pairs]


@lru_cache(4096, typed=True)
def _at(cause: Cause, layer: int) -> Cause:
    """A search for a circuit asks for the same few hundred in every run."""
    return cause.at(layer)


def of_causes(system: System, layers: NDArray, causes: Sequence[Cause]) -> NDArray[np.signedinteger]:
    """From (..., the system's layer) to (..., causes)."""
    columns = system.columns(causes)
    found = as_rows(causes, np.broadcast_to(UNSET, (*layers.shape[:-1], len(causes))))
    found[..., columns >= 0] = layers[..., columns[columns >= 0]]
    return found


def _all_layers(task: Task, patches: np.ndarray) -> np.ndarray:
    most = task.horizon + 1
    if patches.ndim != 3 or patches.shape[1] > most or patches.shape[2] != len(task.causes):
        raise WorkbenchError(
            f"Patches must have the shape (runs, up to {most}, {len(task.causes)}), not {patches.shape}."
        )
    if patches.shape[1] > 1 and not task.system.layer:
        raise lacking("layers")
    later = np.full((len(patches), most - patches.shape[1], len(task.causes)), UNSET, np.int8)
    table = np.concatenate([patches, later], axis=1)
    outside = (table[:, 1:] != UNSET).any(axis=(0, 1)) & (task.system.columns(task.causes) < 0)
    for cause in compress(task.causes, outside):
        raise WorkbenchError(f"{cause} is in the first layer alone, and cannot be patched in a later one.")
    checked_values(task.causes, table[:, -1])
    return table
