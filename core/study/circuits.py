"""Running a circuit: whatever lies outside it is taken from a corrupted run, which starts at a baseline."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.study.causes import UNSET, Causes, checked_values
from core.study.layers import Activations, of_causes, run_patched, sites_of, widened
from core.study.task import Outcomes, Task
from core.support.checks import as_array, listed, whole_number
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet


def node_patches(corrupted: NDArray, cuts: Sequence[int], kept: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Patches that run each circuit of `kept`, (runs, cuts, causes), given the corrupted run's layers."""
    patches = np.full((len(kept), cuts[-1] + 1, corrupted.shape[1]), UNSET)
    patches[:, list(cuts)] = np.where(kept, UNSET, corrupted[list(cuts)])
    return patches


def run_between(
    task: Task,
    baseline: ArrayLike,
    values: ArrayLike,
    start: int,
    stop: int,
    threads: int | None = None,
    progress: Progress = quiet,
) -> tuple[NDArray[np.signedinteger], NDArray[np.bool_]]:
    """The layer `stop`, (runs, causes), of the baseline's run with its layer `start` set to each of `values`.

    It also tells which runs derailed.
    """
    patches = _at(task, baseline, values, start)
    patched = widened(task, (patches != UNSET).any(axis=0)) & (Causes(task.causes).frames < stop)
    runs = task.system.first(stop).rerun(
        sites_of(task, patched), patches[:, patched], threads=threads, progress=progress
    )
    return of_causes(task.system, runs.layers[:, -1], task.causes), runs.derailed


def run_from(
    task: Task,
    baseline: ArrayLike,
    values: ArrayLike,
    start: int,
    threads: int | None = None,
    progress: Progress = quiet,
) -> Activations:
    """Like `run_between`, on to the output."""
    return run_patched(task, _at(task, baseline, values, start), threads, progress)


def run_nodes(
    task: Task, corrupted: NDArray, cuts: Sequence[int], kept: NDArray[np.bool_], threads: int | None
) -> Outcomes:
    """The output of each circuit of `kept`, (runs, cuts, causes)."""
    return Outcomes(*run_patched(task, node_patches(corrupted, cuts, kept), threads, quiet)[1:])


def run_edges(
    task: Task,
    corrupted: NDArray,
    cuts: Sequence[int],
    edges: NDArray[np.bool_],
    to_output: NDArray[np.bool_],
    threads: int | None,
) -> Outcomes:
    """The output of one circuit of edges, (cuts - 1, sources, targets), as a batch of one.

    Each target is worked out in a run of its own, in which its sources alone hold the circuit's values.
    """
    held, broken = task.values, False
    for (start, stop), kept in zip(pairwise(cuts), edges, strict=True):
        live = kept & (held != corrupted[start])[:, None] & (corrupted[stop] != UNSET)
        targets = np.flatnonzero(live.any(axis=0))
        sources, run_of = np.unique(live[:, targets].T, axis=0, return_inverse=True)
        rows = np.where(sources, held, corrupted[start])
        layers, derailed = run_between(task, corrupted[0], rows, start, stop, threads)
        held, broken = corrupted[stop].copy(), broken or bool(derailed.any())
        held[targets] = layers[run_of, targets]
    last = run_from(task, corrupted[0], [np.where(to_output, held, corrupted[cuts[-1]])], cuts[-1], threads)
    return Outcomes(last.y, last.derailed | broken, last.vanished)


def inner_twin(task: Task, of: Any, rule: str, baseline: ArrayLike | None, threads: int) -> Any:
    """A twin whose output is a cause's value after some frames. `of` holds its place, and those frames."""
    if len(pair := listed(of)) != 2:
        raise WorkbenchError("`of` is a cause's place and a number of frames, such as (49, 4).")
    place = whole_number(pair[0], "The cause's place", 0, len(task.causes) - 1)
    system = task.system.first(whole_number(pair[1], "The number of frames", 1, task.horizon))
    if system.columns(task.causes)[place] < 0:
        raise _first_layer_alone(task, place)
    early = [column for column, cause in enumerate(task.causes) if cause.frame < system.horizon]
    if len(early) < len(task.causes):
        task, place = task.replace(causes=tuple(task.causes[column] for column in early)), early.index(place)
    inner = task.on(system, system.output_of(task.causes[place]))
    return _EarlyTwin(system.twin(inner, rule, _columns(baseline, early), threads), early)


class _EarlyTwin:
    """The twin of a shortened run. It takes all the causes, and ignores those that come after its end."""

    def __init__(self, twin: Any, early: list[int]) -> None:
        self._twin, self._early = twin, early

    def __getattr__(self, name: str) -> Any:
        return getattr(self._twin, name)

    def __call__(self, x: Any) -> Any:
        return self._twin(x[:, self._early])

    def rollout(self, x: Any) -> Any:
        return self._twin.rollout(x[:, self._early])

    def ram_gradients(self, values: ArrayLike | None) -> Any:
        return self._twin.ram_gradients(_columns(values, self._early))


def _columns(values: ArrayLike | None, columns: list[int]) -> NDArray | None:
    return None if values is None else as_array(values)[..., columns]


def _first_layer_alone(task: Task, column: int | np.intp) -> WorkbenchError:
    return WorkbenchError(f"{task.causes[column]} is in the first layer alone, and not in a later one.")


def _at(task: Task, baseline: ArrayLike, values: ArrayLike, layer: int) -> NDArray[np.signedinteger]:
    rows = checked_values(task.causes, values)
    if layer and task.system.layer:
        for column in np.flatnonzero((rows != UNSET).any(axis=0) & (task.system.columns(task.causes) < 0)):
            raise _first_layer_alone(task, column)
    patches = np.full((len(rows), layer + 1, len(task.causes)), UNSET, rows.dtype)
    patches[:, 0] = checked_values(task.causes, as_array(baseline)[None])
    patches[:, layer] = np.where(rows == UNSET, patches[:, layer], rows)
    return patches
