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

from core.study.causes import UNSET, Cause, Causes, as_rows, checked_values
from core.study.system import System, lacking
from core.study.task import Task
from core.support.checks import as_array
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet

_FEW_CAUSES = 256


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
    patched = (table != UNSET).any(axis=0)
    _check_layers(task, patched)
    patched[:-1] = widened(task, patched[:-1])
    last = None
    if patched[-1].any():
        last = np.full((len(table), len(system.layer)), UNSET)
        values = checked_values(task.causes, table[:, -1])
        last[:, system.columns(task.causes)[patched[-1]]] = values[:, patched[-1]]
    runs = system.rerun(
        sites_of(task, patched[:-1]),
        table[:, :-1][:, patched[:-1]],
        [task.output],
        history=True,
        last=last,
        threads=threads,
        progress=progress,
    )
    held = np.empty(table.shape, Causes(task.causes).dtype)
    held[:, 0], held[:, 1:] = task.values, of_causes(system, runs.layers, task.causes)
    np.copyto(held, table, "unsafe", table != UNSET)
    return Activations(held, *task.outcomes(runs.y[:, 0], runs.derailed))


def widened(task: Task, patched: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Where causes are few, a whole layer is set for any of it, so that batches have the same columns."""
    if len(task.causes) > _FEW_CAUSES:
        return patched
    return patched | (patched.any(axis=1, keepdims=True) & (task.system.columns(task.causes) >= 0))


def sites_of(task: Task, patched: NDArray[np.bool_]) -> Causes:
    """The causes that set the true entries of `patched`, (layers, causes), in their order."""
    return _sites(task.causes, patched.tobytes())


@lru_cache(16)
def _sites(causes: Causes, patched: bytes) -> Causes:
    """A search for a circuit asks for the same again and again."""
    places = (divmod(place, len(causes)) for place in np.flatnonzero(np.frombuffer(patched, bool)).tolist())
    return Causes(_at(causes[column], layer) if layer else causes[column] for layer, column in places)


@lru_cache(4096, typed=True)
def _at(cause: Cause, layer: int) -> Cause:
    return cause.at(layer)


def of_causes(system: System, layers: NDArray, causes: Sequence[Cause]) -> NDArray[np.signedinteger]:
    """From (..., the system's layer) to (..., causes)."""
    columns = system.columns(causes)
    if not layers.shape[-1]:
        return as_rows(causes, np.broadcast_to(UNSET, (*layers.shape[:-1], len(causes))))
    found = as_rows(causes, layers.take(columns, axis=-1))
    found[..., columns < 0] = UNSET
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
    return np.concatenate([patches, later], axis=1)


def _check_layers(task: Task, patched: NDArray[np.bool_]) -> None:
    for column in np.flatnonzero(patched[1:].any(axis=0) & (task.system.columns(task.causes) < 0)):
        cause = task.causes[column]
        raise WorkbenchError(f"{cause} is in the first layer alone, and cannot be patched in a later one.")
