"""The exact answer to a task, found by setting causes and re-running the game."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from core.checks import whole_number
from core.errors import WorkbenchError, unknown_name
from core.files import PathLike
from core.hardware.machine import COLLISIONS, PIXELS
from core.progress import Progress, part, quiet
from core.rerun.threads import thread_count
from core.study.arguments import check_progress, listed
from core.study.causes import Cause, as_cause
from core.study.effects import Effects, Footprints, as_shares
from core.study.outputs import Output
from core.study.protocol import Protocol, load_protocol
from core.study.results import Explanation, Graph, Score
from core.study.task import Task
from core.study.truth import Truth
from oracle.dataflow import dataflow_graph
from oracle.scoring import score
from oracle.sweep import Sweep
from oracle.truths import graph_truth, map_truth
from oracle.values import Values, choose_values, nudged, rule_name

_STEPPING_SHARE = 0.7  # Of the progress bar; the rest is for drawing.
_SWEEPS_KEPT = 3  # The latest and the largest, at up to 60 MB each.
_RESULTS_KEPT = 32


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
        causes = list(map(as_cause, listed(cause)))
        values = listed(value, len(causes))
        if len(values) != len(causes):
            raise WorkbenchError(
                f"Give one value, or one for each cause, not {len(values)} for {len(causes)}."
            )
        row = [whole_number(v, f"A value of {c}", 0, c.size - 1) for c, v in zip(causes, values, strict=True)]
        return float(self.task.rerun([row], causes, clamp=clamp, threads=1).y[0] - self.task.y)

    def effects(self, values: Values = "all", *, clamp: bool = False, progress: Progress = quiet) -> Effects:
        """The effect of each cause alone, at each of its `values`.

        These are "all", "zero", "offset" (its own value plus 17), "seen" (in held-out play), "donor" (one
        moment of that play), a donor `State`, one list for all causes, or one list for each.
        """
        check_progress(progress)
        task, output, name = self.task, self.task.output, rule_name(values)
        undisturbed = task.y  # An output that cannot be read is refused before any work.
        tried, weights = choose_values(task, values, clamp)

        def measure() -> Effects:
            stepped = _STEPPING_SHARE if output.detail > COLLISIONS else 1
            sweep = self._sweep(tried, clamp, task.horizon, part(progress, 0, stepped))
            y = np.full(tried.shape, np.nan)
            y[tried] = sweep.read(
                tried,
                lambda runs: output.read(runs, task.undisturbed),
                output.detail,
                part(progress, stepped, 1),
            )
            vanished = tried & np.isnan(y)
            delta, derailed = np.where(vanished, 0, y - undisturbed), sweep.derailed(task.horizon) & tried
            return Effects(delta, derailed, vanished, weights, name, clamp, task)

        return self._keep(("effects", output, clamp, name, weights.tobytes()), measure)

    def footprints(self, *, progress: Progress = quiet) -> Footprints:
        """Where each cause shows on screen. Their `overlay` puts any attribution there."""
        check_progress(progress)

        def measure() -> Footprints:
            task, screen = self.task, self.task.undisturbed.screens
            tried, _ = choose_values(task, nudged(task, -1, 1))
            sweep = self._sweep(tried, False, task.horizon, part(progress, 0, _STEPPING_SHARE))
            changed = sweep.read(
                tried, lambda runs: runs.screens != screen, PIXELS, part(progress, _STEPPING_SHARE, 1)
            )
            changed[sweep.derailed(task.horizon)[tried]] = False
            return Footprints(changed[0::2] | changed[1::2])

        return self._keep(("footprints",), measure)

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
        check_progress(progress)
        task = self.task
        lag = whole_number(lag, "The lag, which must lie within the horizon,", 1, task.horizon)
        if kind == "dataflow":
            return replace(self._keep((kind, lag), lambda: dataflow_graph(task, lag)), task=task)
        if kind != "effect":
            raise unknown_name("kind of graph", str(kind), ("effect", "dataflow"))
        tried, weights = choose_values(task, values)
        sweep = self._sweep(tried, False, lag, progress)
        weights = as_shares(weights * (keep_derailed | ~sweep.derailed(lag)))
        changing = np.einsum("cv,cvj->cj", weights, sweep.changed(lag)).clip(0, 1)
        edges = np.zeros((len(task.causes),) * 2)
        for target, cause in enumerate(task.causes):
            if cause.kind == "ram":
                edges[:, target] = changing[:, cause.index]
        np.fill_diagonal(edges, 0)
        return Graph(edges, lag, method="oracle", task=task)

    def truth(
        self,
        protocol: Protocol | PathLike = "standard",
        lag: int | None = None,
        *,
        progress: Progress = quiet,
    ) -> Truth:
        """What a protocol marks attributions against, or with a `lag`, graphs."""
        check_progress(progress)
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

    def _sweep(self, tried: NDArray[np.bool_], clamp: bool, lag: int, progress: Progress) -> Sweep:
        """A sweep that has these runs at this lag: an earlier one if possible."""
        for sweep in self._sweeps:
            if sweep.covers(tried, clamp, lag):
                return sweep
        replay = replace(self.task.replay, actions=self.task.actions[:lag])
        sweep = Sweep(replay, self.task.causes, tried, clamp, self.threads, progress)
        self._sweeps[:] = [sweep, *sorted(self._sweeps, key=len, reverse=True)][:_SWEEPS_KEPT]
        return sweep

    def _keep(self, key: tuple, make: Callable[[], Any]) -> Any:
        """A result that is made once. Callers get copies of its arrays, so that none spoils the truth."""
        result = self._kept[key] = self._kept.pop(key, None) or make()
        for stale in list(self._kept)[:-_RESULTS_KEPT]:
            self._kept.pop(stale, None)
        return replace(
            result, **{name: a.copy() for name, a in vars(result).items() if type(a) is np.ndarray}
        )
