"""A question about a system: which of these causes decide this output?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.study.causes import Cause, Causes, checked_values
from core.study.ledger import note_direct_use
from core.study.system import Output, System
from core.support.checks import listed
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet


class Outcomes(NamedTuple):
    """The output in each of several runs. Where its object vanished, `y` is the undisturbed value."""

    y: NDArray[np.float64]
    derailed: NDArray[np.bool_]
    vanished: NDArray[np.bool_]


@dataclass(frozen=True, repr=False)
class Task:
    """A system, one of its outputs and the causes in question. `wb.Task` makes one for a game."""

    system: System
    output: Output
    causes: tuple[Cause, ...]

    def __post_init__(self) -> None:
        if not self.causes or len(set(self.causes)) < len(self.causes):
            raise WorkbenchError("A task needs at least one cause, and none may be listed twice.")
        object.__setattr__(self, "causes", Causes(self.causes))

    def __str__(self) -> str:
        return f"In {self.system}, what decides {self.output}?"

    def __repr__(self) -> str:
        return f"<Task: {self}>"

    def replace(self, **changes: Any) -> Self:
        """This task with another `output` or other `causes`."""
        return replace(self, **changes)

    def on(self, system: System, output: Output | None = None) -> Self:
        """This task on another moment or horizon of its system: `task.on(task.system.first(2))`."""
        moved = object.__new__(type(self))
        Task.__init__(moved, system, output or self.output, self.causes)
        return moved

    @property
    def scored(self) -> NDArray[np.bool_]:
        """Which causes count in a map, (causes,). That a cell decides its own later value is no finding."""
        return np.array([cause != self.output.cause for cause in self.causes])

    @property
    def horizon(self) -> int:
        """How many frames, or other steps, lie between the causes and the output."""
        return self.system.horizon

    @cached_property
    def values(self) -> NDArray[np.int64]:
        """What each cause holds when nothing is set, (causes,)."""
        values = self.system.values(self.causes)
        values.flags.writeable = False
        return values

    @cached_property
    def y(self) -> float:
        """The output when nothing is set."""
        y = self._undisturbed_output()
        if np.isnan(y):
            raise WorkbenchError(
                f"There is no way to read {self.output}: it is not on screen at the horizon."
            )
        return y

    @property
    def readable(self) -> bool:
        """Whether the output has a value when nothing is set."""
        return not np.isnan(self._undisturbed_output())

    def chosen(self, causes: Sequence[Cause | int | str] | None) -> tuple[Cause, ...]:
        """The causes that a user has named, by default the task's own."""
        if causes is None:
            return self.causes
        return Causes(map(self.system.as_cause, listed(causes, what="causes")))

    def outcomes(self, y: NDArray[np.float64], derailed: NDArray[np.bool_]) -> Outcomes:
        """From the output as the system read it."""
        vanished = np.isnan(y)
        return Outcomes(np.where(vanished, self.y, y), derailed, vanished)

    def rerun(
        self,
        values: ArrayLike,
        causes: Sequence[Cause | int | str] | None = None,
        *,
        clamp: bool | Sequence[bool] = False,
        threads: int | None = None,
        progress: Progress = quiet,
    ) -> Outcomes:
        """Re-run once for each row of values, and read the output.

        Args:
            values: (runs, causes), in which -1 leaves a cause alone.
            causes: The columns of `values`, which may be cells' names; by default the task's own causes.
            clamp: Whether to hold the causes, or which of them, in place of setting them once.
            threads: How many to use; by default one for each core.
            progress: Called with the share done.

        Returns:
            `y`, `derailed` and `vanished`, each (runs,).

        Example:
            y, derailed, vanished = task.rerun([[100], [120]], causes=[49])
        """
        note_direct_use()
        chosen, _ = self.chosen(causes), self.y  # An output that cannot be read is refused before any work.
        runs = self.system.rerun(
            chosen, values, [self.output], clamp=clamp, threads=threads, progress=progress
        )
        return self.outcomes(runs.y[:, 0], runs.derailed)

    def _undisturbed_output(self) -> float:
        return float(self.system.rerun((), [[]], [self.output]).y[0, 0])


class SharedRuns:
    """Reads the outputs of several tasks on one system from every run, and remembers them.

    Tasks are explained in turn, so a run is read for its own task and for those that come after it.
    Sharing changes the time taken and nothing else: each method is still billed for every run it asks for.
    """

    def __init__(self, tasks: Sequence[Task]) -> None:
        if not tasks or any(task.system != tasks[0].system for task in tasks):
            raise WorkbenchError("Only tasks with the same state and actions can share their re-runs.")
        self._system, self._outputs = tasks[0].system, list(dict.fromkeys(task.output for task in tasks))
        self._known: dict[tuple[tuple[Cause, ...], bool], dict[bytes, list[float]]] = {}

    def rerun(
        self,
        task: Task,
        values: ArrayLike,
        causes: Sequence[Cause],
        *,
        clamp: bool = False,
        threads: int | None = None,
        progress: Progress = quiet,
    ) -> Outcomes:
        """What `task.rerun` gives."""
        if task.output not in self._outputs or task.system != self._system:
            raise WorkbenchError("This task is not among those that share these re-runs.")
        table = checked_values(causes := Causes(causes), values)
        known = self._known.setdefault((causes, clamp), {})
        keys = [row.tobytes() for row in table]
        outputs = self._outputs[self._outputs.index(task.output) :]
        if new := {key: index for index, key in enumerate(keys) if len(known.get(key, ())) <= len(outputs)}:
            runs = self._system.rerun(
                causes,
                table[list(new.values())],
                outputs,
                clamp=clamp,
                threads=threads,
                progress=progress,
            )
            known.update(zip(new, np.column_stack([runs.y, runs.derailed]).tolist(), strict=True))
        y = np.array([known[key][-1 - len(outputs)] for key in keys], float)
        return task.outcomes(y, np.array([known[key][-1] for key in keys], bool))
