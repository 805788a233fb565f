"""The exact answer to a task, found by setting causes and re-running the game."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from importlib import import_module
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from core.checks import whole_number
from core.errors import WorkbenchError, unknown_name
from core.files import PathLike
from core.hardware.machine import COLLISIONS, PIXELS
from core.progress import Progress, part, quiet
from core.rerun.batch import thread_count
from core.study.causes import Cause
from core.study.effects import Effects, Footprints
from core.study.outputs import Output
from core.study.protocol import Protocol, load_protocol
from core.study.results import Explanation, Graph, Score
from core.study.task import Task
from core.study.truth import Truth
from oracle.scoring import score
from oracle.sweep import Sweep
from oracle.truths import graph_truth, map_truth
from oracle.values import Values, nudged, rule_name, value_counts

_STEPPING_SHARE = 0.7  # Of the progress bar; the rest is for drawing.
_SWEEPS_KEPT = 4


class Oracle:
    """The truth about one task. It uses all cores unless `threads` says otherwise, and keeps its results."""

    def __init__(self, task: Task, threads: int | None = None) -> None:
        if not isinstance(task, Task):
            raise WorkbenchError(f"An oracle answers a Task, not a {type(task).__name__}.")
        self.task, self.threads = task, thread_count(threads)
        self._kept: dict[tuple, Any] = {}
        self._sweeps: list[Sweep] = []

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
            tried, _ = counts > 0, task.y  # An output that cannot be read is refused before any work.
            stepped = _STEPPING_SHARE if task.output.detail > COLLISIONS else 1
            sweep = self._sweep(tried, clamp, task.horizon, part(progress, 0, stepped))
            y = np.full(tried.shape, np.nan)
            y[tried] = sweep.read(
                tried,
                lambda runs: task.output.read(runs, task.undisturbed),
                task.output.detail,
                part(progress, stepped, 1),
            )
            vanished = tried & np.isnan(y)
            delta, derailed = np.where(vanished, 0, y - task.y), sweep.derailed(task.horizon) & tried
            weights = self._weights(counts, values, clamp)
            self._kept[key] = Effects(delta, derailed, vanished, weights, rule_name(values), clamp, task)
        return self._kept[key]

    def footprints(self, *, progress: Progress = quiet) -> Footprints:
        """Where each cause shows on screen. Their `overlay` puts any attribution there."""
        if ("footprints",) not in self._kept:
            task, screen = self.task, self.task.undisturbed.screens
            tried = value_counts(task, nudged(task, -1, 1)) > 0
            sweep = self._sweep(tried, False, task.horizon, part(progress, 0, _STEPPING_SHARE))
            changed = sweep.read(
                tried, lambda runs: runs.screens != screen, PIXELS, part(progress, _STEPPING_SHARE, 1)
            )
            changed[sweep.derailed(task.horizon)[tried]] = False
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
        counts = value_counts(task, values)
        weights = self._weights(counts, values, False)
        key = (kind, lag, keep_derailed, weights.tobytes())
        if key not in self._kept:
            sweep = self._sweep(counts > 0, False, lag, progress)
            weights *= keep_derailed | ~sweep.derailed(lag)
            changing = np.einsum("cv,cvj->cj", weights, sweep.changed(lag))
            edges = np.zeros((len(task.causes),) * 2)
            for target, cause in enumerate(task.causes):
                if cause.kind == "ram":
                    edges[:, target] = changing[:, cause.index]
            totals = weights.sum(axis=1, keepdims=True)
            edges /= np.where(totals, totals, 1)
            np.fill_diagonal(edges, 0)
            self._kept[key] = Graph(edges, lag, method="oracle", task=task)
        return self._kept[key]

    def _sweep(self, tried: NDArray[np.bool_], clamp: bool, lag: int, progress: Progress) -> Sweep:
        """A sweep that has these runs at this lag: an earlier one if possible."""
        for sweep in self._sweeps:
            if sweep.covers(tried, clamp, lag):
                return sweep
        replay = replace(self.task.replay, actions=self.task.actions[:lag])
        sweep = Sweep(replay, self.task.causes, tried, clamp, self.threads, progress)
        self._sweeps[:] = sorted([sweep, *self._sweeps], key=len, reverse=True)[:_SWEEPS_KEPT]
        return sweep

    def truth(
        self,
        protocol: Protocol | PathLike = "standard",
        lag: int | None = None,
        *,
        progress: Progress = quiet,
    ) -> Truth:
        """What a protocol marks attributions against, or with a `lag`, graphs."""
        rules = load_protocol(protocol)
        key = ("truth", repr(rules), self.task.output if lag is None else lag)
        if key not in self._kept:
            self._kept[key] = (
                map_truth(self, rules, progress) if lag is None else graph_truth(self, rules, lag, progress)
            )
        return self._kept[key]

    def score(self, explanation: Explanation, protocol: Protocol | PathLike = "standard") -> Score:
        """F, S and M of an explanation of this task, under a protocol given by name or as a TOML file."""
        if not isinstance(explanation, Explanation):
            raise WorkbenchError(
                f"An oracle scores an Attribution or a Graph, not a {type(explanation).__name__}."
            )
        if explanation.task not in (None, self.task):
            raise WorkbenchError("This explanation was made for another task than the oracle's.")
        return score(explanation, self.truth(protocol, getattr(explanation, "lag", None)))

    def _weights(self, counts: NDArray[np.float64], values: Values, clamp: bool) -> NDArray[np.float64]:
        weights = counts.copy()
        if rule_name(values) == "all" and not clamp:  # Poking a cause with its own value is no test of it.
            weights[np.arange(len(weights)), self.task.values] = 0
        return weights / weights.sum(axis=1, keepdims=True).clip(1)
