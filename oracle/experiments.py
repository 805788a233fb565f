"""Exact measurements of a task, made by setting causes and re-running its system."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import Any, Literal, Self

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from core.study.causes import UNSET, Cause
from core.study.circuits import run_edges, run_nodes
from core.study.claims import checked_cuts
from core.study.coalitions import MOST_CAUSES, Coalitions, members_of
from core.study.forms import Circuit, EdgeCircuit
from core.study.layers import run_patched
from core.study.ledger import note_direct_use
from core.study.results import Graph
from core.study.sweep import Sweep
from core.study.system import Output, lacking
from core.study.task import Outcomes, Task
from core.study.truth import Effects, Footprints, as_shares
from core.support.checks import check_progress, listed, whole_number
from core.support.errors import WorkbenchError, unknown_name
from core.support.progress import Progress, part, quiet
from core.support.threads import thread_count
from oracle.values import Values, choose_values, nudged, one_value_each

_RUNNING_SHARE = 0.7  # Of the progress bar; the rest is for reading, which may mean drawing.
_SWEEPS_KEPT = 3  # The latest and the largest, at up to 60 MB each.
_RESULTS_KEPT = 32


class Experiments:
    """What an oracle measures, whatever the protocol. It keeps its results, and the re-runs behind them."""

    def __init__(self, task: Task, threads: int | None = None) -> None:
        if not isinstance(task, Task):
            raise WorkbenchError(f"An oracle answers a Task, not a {type(task).__name__}.")
        note_direct_use()
        self.task, self.threads = task, thread_count(threads)
        self._results: LRUCache[tuple, Any] = LRUCache(_RESULTS_KEPT)
        self._sweeps: list[Sweep] = []

    def about(self, output: Output) -> Self:
        """The oracle of this task with another output. The two share their re-runs.

        Example:
            oracle.about(wb.ObjectY("BL")).effects()
        """
        other = copy(self)
        other.task = self.task.replace(output=output)
        return other

    def effect(
        self,
        cause: Cause | int | str | Sequence[Cause | int | str],
        value: int | Sequence[int],
        *,
        clamp: bool | Sequence[bool] = False,
    ) -> float:
        """The output with one cause set, or several together, minus the undisturbed output.

        Args:
            cause: A `Cause`, a RAM index or a cell's name, or a list of them. It need not be the task's own.
            value: One for all the causes, or one for each.
            clamp: Whether to hold the causes, or which of them, in place of setting them once.

        Example:
            oracle.effect([49, 54], [100, 80])
        """
        causes = self.task.chosen(listed(cause, what="causes"))
        values = listed(value, len(causes), what="values")
        if len(values) != len(causes):
            raise WorkbenchError(
                f"Give one value, or one for each cause, not {len(values)} for {len(causes)}."
            )
        row = [whole_number(v, f"A value of {c}", 0, c.size - 1) for c, v in zip(causes, values, strict=True)]
        return float(self.task.rerun([row], causes, clamp=clamp, threads=1).y[0] - self.task.y)

    def effects(self, values: Values = "all", *, clamp: bool = False, progress: Progress = quiet) -> Effects:
        """The effect of each cause alone, at each of its `values`.

        Args:
            values: "all", "zero", "offset" (its own value plus 17), "seen" (in held-out play), "donor" (one
                moment of that play), a donor `State`, one list for all causes, or one list for each.
            clamp: Whether to hold each cause in place of setting it once.
            progress: Called with the share done.

        Returns:
            Arrays of shape (causes, 256) for a game, indexed by value.

        Example:
            oracle.effects("seen").importance()  # (causes,)
        """
        check_progress(progress)
        task, undisturbed = self.task, self.task.y  # An output that cannot be read is refused first.
        rule, tried, weights = choose_values(task, values, clamp)

        def measure() -> Effects:
            sweep = self._sweep(tried, clamp, task.horizon, [task.output], part(progress, 0, _RUNNING_SHARE))
            y = np.full(tried.shape, np.nan)
            y[tried] = sweep.output(tried, task.output, part(progress, _RUNNING_SHARE, 1))
            vanished = tried & np.isnan(y)
            delta, derailed = np.where(vanished, 0, y - undisturbed), sweep.derailed(task.horizon) & tried
            return Effects(delta, derailed, vanished, weights, rule, clamp, task)

        return _own_copy(self.remembered(("effects", task.output, clamp, rule, weights.tobytes()), measure))

    def effects_on(self, outputs: Sequence[Output], values: Values = "all") -> list[Effects]:
        """`effects` for each of several outputs, which are read from the same runs and pictures.

        Example:
            x, y = oracle.effects_on([wb.ObjectX("BL"), wb.ObjectY("BL")], "zero")
        """
        outputs = [self.about(output).task.output for output in outputs]  # With any names looked up.
        _, tried, _ = choose_values(self.task, values)
        self._sweep(tried, False, self.task.horizon, outputs, quiet).read_together(outputs, quiet)
        return [self.about(output).effects(values) for output in outputs]

    def slopes(self, *, progress: Progress = quiet) -> NDArray[np.float64]:
        """What one step of each cause does to the output, (causes,): the truth that a gradient estimates.

            slopes[i] = (y with cause i one higher - y with it one lower) / 2

        At either end of a cause's range it is the one step that there is. A vanished object reads as unmoved.

        Example:
            oracle.slopes()[49]
        """
        highest = [[cause.size - 1] for cause in self.task.causes]
        ends = (self.task.values[:, None] + np.array([-1, 1])).clip(0, highest)
        changes = np.take_along_axis(self.effects(ends, progress=progress).delta, ends, axis=1)
        return (changes[:, 1] - changes[:, 0]) / (ends[:, 1] - ends[:, 0]).clip(1)

    def coalitions(self, baseline: Values, *, progress: Progress = quiet) -> Coalitions:
        """The output for all 2**n ways in which up to 16 causes keep their values or take a baseline's.

        Args:
            baseline: One value for each cause, "zero", "donor" (a moment of held-out play), or a `State`.
            progress: Called with the share done.

        Example:
            wb.Oracle(task.replace(causes=[49, 54, 58])).coalitions("donor").shapley  # (3,)
        """
        check_progress(progress)
        task = self.task
        if len(task.causes) > MOST_CAUSES:
            raise WorkbenchError(
                f"A table of coalitions takes at most {MOST_CAUSES} causes, not {len(task.causes)}: "
                "name them with task.replace(causes=...)."
            )
        values = one_value_each(task, baseline)
        # A cause that already holds its baseline changes nothing, so rows that differ only there are one run.
        absent = ~members_of(len(values)) & (values != task.values)
        rows, place = np.unique(np.where(absent, values, UNSET), axis=0, return_inverse=True)
        y, derailed, vanished = task.rerun(rows, threads=self.threads, progress=progress)
        return Coalitions(y[place], derailed[place], vanished[place], values, task)

    def run_circuit(self, circuit: Circuit | EdgeCircuit, baseline: Values) -> Outcomes:
        """Run a circuit alone: each node or edge of weight 0 takes its value from a corrupted run.

        Args:
            circuit: A `Circuit` or an `EdgeCircuit` over the task's causes.
            baseline: How the corrupted run starts, as for `coalitions`.

        Returns:
            `y`, `derailed` and `vanished`, each (1,).

        Example:
            nodes = np.zeros((2, 128))
            nodes[:, 49] = 1
            oracle.run_circuit(wb.Circuit(nodes, cuts=(0, 2)), "donor").y
        """
        task = self.task
        if not isinstance(circuit, Circuit | EdgeCircuit) or len(circuit.values) != len(task.causes):
            raise WorkbenchError(f"This needs a Circuit or an EdgeCircuit over {len(task.causes)} causes.")
        cuts, start = checked_cuts(circuit.cuts, task.horizon), one_value_each(task, baseline)
        corrupted = run_patched(task, start[None, None], self.threads, quiet).layers[0]
        if isinstance(circuit, Circuit):
            return run_nodes(task, corrupted, cuts, circuit.nodes[None] != 0, self.threads)
        return run_edges(task, corrupted, cuts, circuit.edges != 0, circuit.to_output != 0, self.threads)

    def footprints(self, *, progress: Progress = quiet) -> Footprints:
        """Where each cause shows on screen: the pixels that change when it is one higher or one lower.

        Example:
            oracle.footprints().overlay(attribution)  # (height, 160)
        """
        check_progress(progress)

        def measure() -> Footprints:
            horizon, (_, tried, _) = self.task.horizon, choose_values(self.task, nudged(self.task, -1, 1))
            sweep = self._sweep(tried, False, horizon, (), part(progress, 0, _RUNNING_SHARE))
            changed = sweep.changed_pixels(tried, part(progress, _RUNNING_SHARE, 1))
            changed[sweep.derailed(horizon)[tried]] = False
            return Footprints(changed[0::2] | changed[1::2], self.task)

        return _own_copy(self.remembered(("footprints",), measure))

    def graph(
        self,
        lag: int = 1,
        kind: Literal["effect", "dataflow"] = "effect",
        *,
        values: Values = "all",
        keep_derailed: bool = False,
        progress: Progress = quiet,
    ) -> Graph:
        """One of the two true graphs over the task's causes, with `values` of shape (sources, targets).

        Args:
            lag: Frames from source to target, within the horizon.
            kind: An "effect" edge is the share of its source's values that leave its target, another RAM
                cell, changed. A "dataflow" edge says that instructions carried one into the other.
            values: Those that an effect graph tries, as for `effects`.
            keep_derailed: Whether runs that broke the game count.
            progress: Called with the share done.

        Example:
            oracle.graph(lag=2).to_networkx()
        """
        check_progress(progress)
        task, system = self.task, self.task.system
        lag = whole_number(lag, "The lag, which must lie within the horizon,", 1, task.horizon)
        if kind == "dataflow":
            return replace(
                _own_copy(self.remembered((kind, lag), lambda: system.dataflow(task, lag))), task=task
            )
        if kind != "effect":
            raise unknown_name("kind of graph", str(kind), ("effect", "dataflow"))
        if not system.layer:
            raise lacking("layers")
        _, tried, weights = choose_values(task, values)
        sweep, columns = self._sweep(tried, False, lag, (), progress), system.columns(task.causes)
        weights = as_shares(weights * (keep_derailed | ~sweep.derailed(lag)))
        edges = np.einsum("cv,cvj->cj", weights, sweep.changed(lag)).clip(0, 1)[:, columns] * (columns >= 0)
        np.fill_diagonal(edges, 0)
        return Graph(edges, lag, method="oracle", task=task)

    def _sweep(
        self, tried: NDArray[np.bool_], clamp: bool, lag: int, outputs: Sequence[Output], progress: Progress
    ) -> Sweep:
        """A sweep that has these runs at this lag: an earlier one if possible."""
        for sweep in self._sweeps:
            if sweep.covers(tried, clamp, lag):
                return sweep
        system = self.task.system if lag == self.task.horizon else self.task.system.first(lag)
        plan = self.task.causes, tried, clamp, self.threads
        sweep = system.sweep(*plan) or Sweep(system, *plan)
        sweep.run(outputs, progress)
        self._sweeps[:] = [sweep, *sorted(self._sweeps, key=len, reverse=True)][:_SWEEPS_KEPT]
        return sweep

    def remembered(self, key: tuple, make: Callable[[], Any]) -> Any:
        """What `make` gives, which is made only once for this key."""
        return cached(self._results, key=lambda: key, lock=_RESULTS_LOCK)(make)()

    def over_play(self, key: tuple, measure: Callable[[], NDArray], *outputs: Output) -> NDArray:
        """Likewise for a truth of held-out play, which its system may keep for every later task."""
        kept = partial(self.task.system.kept_with_play, key, self.task.causes, outputs, measure)
        return np.array(self.remembered((key, outputs), kept))


_RESULTS_LOCK = Lock()  # Not one for each oracle, which could then not be pickled.


def _own_copy(result: Any) -> Any:
    """Callers get copies of a kept result's arrays, so that none spoils the truth."""
    return replace(result, **{name: a.copy() for name, a in vars(result).items() if type(a) is np.ndarray})
