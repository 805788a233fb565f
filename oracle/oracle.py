"""The exact answer to a task, found by setting causes and re-running the game."""

from collections.abc import Sequence
from copy import copy
from importlib import import_module
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from core.checks import whole_number
from core.errors import WorkbenchError, unknown_name
from core.hardware.machine import PIXELS
from core.progress import Progress, quiet
from core.rerun.batch import Replay, Runs, thread_count
from core.rerun.kernel import UNSET
from core.study.causes import Cause
from core.study.effects import Effects, Footprints
from core.study.outputs import Output
from core.study.results import Graph
from core.study.task import Task
from oracle.values import Values, nudged, rule_name, value_counts


class Oracle:
    """The truth about one task. It uses all cores unless `threads` says otherwise, and keeps its results."""

    def __init__(self, task: Task, threads: int | None = None) -> None:
        if not isinstance(task, Task):
            raise WorkbenchError(f"An oracle answers a Task, not a {type(task).__name__}.")
        self.task, self.threads = task, thread_count(threads)
        self._kept: dict[tuple, Any] = {}

    def about(self, output: Output) -> Self:
        """The oracle of this task with another output. The two share their re-runs."""
        other = copy(self)
        other.task = self.task.replace(output=output)
        return other

    def effect(
        self,
        cause: Cause | int | Sequence[Cause | int],
        value: int | Sequence[int],
        *,
        clamp: bool | Sequence[bool] = False,
    ) -> float:
        """The output with one cause set, or several together, minus the undisturbed output."""
        causes = list(cause) if isinstance(cause, Sequence | np.ndarray) else [cause]
        values = [value] * len(causes) if np.ndim(value) == 0 else value
        return float(self.task.rerun([values], causes, clamp=clamp, threads=1).y[0] - self.task.y)

    def effects(self, values: Values = "all", *, clamp: bool = False, progress: Progress = quiet) -> Effects:
        """The effect of each cause alone, at each of its `values`.

        These are "all", "zero", "offset" (its own value plus 17), "seen" (in held-out play), "donor" (one
        moment of that play), a donor `State`, one list for all causes, or one list for each.
        """
        task, counts = self.task, value_counts(self.task, values)
        key = ("effects", task.output, clamp, rule_name(values), counts.tobytes())
        if key not in self._kept:
            tried = counts > 0
            delta, (derailed, vanished) = np.full(tried.shape, np.nan), np.zeros((2, *tried.shape), bool)
            y, derailed[tried], vanished[tried] = task.rerun(
                _alone(tried), clamp=clamp, threads=self.threads, progress=progress
            )
            delta[tried] = y - task.y
            weights = self._weights(counts, values, clamp)
            self._kept[key] = Effects(delta, derailed, vanished, weights, rule_name(values), clamp, task)
        return self._kept[key]

    def footprints(self, *, progress: Progress = quiet) -> Footprints:
        """Where each cause shows on screen. Their `overlay` puts any attribution there."""
        if ("footprints",) not in self._kept:
            task, calm = self.task, self.task.undisturbed
            tried = value_counts(task, nudged(task, -1, 1)) > 0

            def read(runs: Runs) -> NDArray[np.bool_]:
                return (runs.screens != calm.screens) & ~runs.derailed(calm)[:, None, None]

            batches = task.replay.run(
                task.causes, _alone(tried), read, detail=PIXELS, threads=self.threads, progress=progress
            )
            changed = np.concatenate(batches)
            self._kept["footprints",] = Footprints(changed[0::2] | changed[1::2])
        return self._kept["footprints",]

    def graph(
        self,
        lag: int = 1,
        kind: Literal["effect", "dataflow"] = "effect",
        *,
        values: Values = "all",
        keep_derailed: bool = False,
        progress: Progress = quiet,
    ) -> Graph:
        """One of the two true graphs over the task's causes.

        An "effect" edge is the share of its source's `values` that leave its target, another RAM cell,
        changed `lag` frames later. A "dataflow" edge says that instructions carried one into the other.
        """
        task = self.task
        lag = whole_number(lag, "The lag, which must lie within the horizon,", 1, task.horizon)
        if kind == "dataflow":
            if (kind, lag) not in self._kept:
                self._kept[kind, lag] = import_module("oracle.dataflow").dataflow_graph(task, lag)
            return self._kept[kind, lag]
        if kind != "effect":
            raise unknown_name("kind of graph", str(kind), ("effect", "dataflow"))
        weights = self._weights(value_counts(task, values), values, False)
        key = (kind, lag, keep_derailed, weights.tobytes())
        if key not in self._kept:
            replay = Replay(task.rom, task.state, task.actions[:lag])
            calm, tried = replay.undisturbed(), weights > 0
            early = [index for index, cause in enumerate(task.causes) if cause.frame < lag]
            batches = replay.run(
                [task.causes[index] for index in early],
                _alone(tried)[:, early],
                lambda runs: (runs.ram != calm.ram, runs.derailed(calm)),
                threads=self.threads,
                progress=progress,
            )
            changed, derailed = np.zeros((*tried.shape, 128), bool), np.zeros_like(tried)
            changed[tried], derailed[tried] = map(np.concatenate, zip(*batches, strict=True))
            weights *= keep_derailed | ~derailed
            shares = np.einsum("cv,cvj->cj", weights, changed) / weights.sum(axis=1, keepdims=True).clip(
                1e-12
            )
            edges = np.array([shares[:, c.index & 127] * (c.kind == "ram") for c in task.causes]).T
            np.fill_diagonal(edges, 0)
            self._kept[key] = Graph(edges, lag, method="oracle", task=task)
        return self._kept[key]

    def _weights(self, counts: NDArray[np.float64], values: Values, clamp: bool) -> NDArray[np.float64]:
        weights = counts.copy()
        if rule_name(values) == "all" and not clamp:  # Poking a cause with its own value is no test of it.
            weights[np.arange(len(weights)), self.task.values] = 0
        return weights / weights.sum(axis=1, keepdims=True).clip(1)


def _alone(tried: NDArray[np.bool_]) -> NDArray[np.int16]:
    causes, values = np.nonzero(tried)
    table = np.full((len(causes), len(tried)), UNSET, np.int16)
    table[np.arange(len(causes)), causes] = values
    return table
