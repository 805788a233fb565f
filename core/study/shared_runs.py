"""Re-runs that are made once, however many outputs or methods ask for them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.errors import WorkbenchError
from core.progress import Progress, quiet
from core.rerun.batch import Runs, checked_values
from core.study.causes import Cause
from core.study.task import Outcomes, Task


class SharedRuns:
    """Reads the outputs of several tasks from every run, and remembers them. No screen is kept.

    The tasks have one state and one list of actions. Sharing changes the time taken and nothing else:
    each method is still billed for every run that it asks for.
    """

    def __init__(self, tasks: Sequence[Task]) -> None:
        replays = [task.replay for task in tasks]
        if not replays or any(replay != replays[0] for replay in replays):
            raise WorkbenchError("Only tasks with the same state and actions can share their re-runs.")
        self._replay, self._tasks = replays[0], {task.output: task for task in tasks}
        self._known: dict[tuple[tuple[Cause, ...], bool], dict[bytes, NDArray[np.float64]]] = {}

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
        if task.output not in self._tasks or task.replay != self._replay:
            raise WorkbenchError("This task is not among those that share these re-runs.")
        table = checked_values(causes, values)
        known = self._known.setdefault((tuple(causes), clamp), {})
        keys = [row.tobytes() for row in table]
        if new := {key: index for index, key in enumerate(keys) if key not in known}:
            batches = self._replay.run(
                causes,
                table[list(new.values())],
                self._measure,
                clamp=clamp,
                detail=max(output.detail for output in self._tasks),
                threads=threads,
                progress=progress,
            )
            known.update(zip(new, np.concatenate(batches), strict=True))
        column = list(self._tasks).index(task.output)
        y, derailed, vanished = np.reshape([known[key][column] for key in keys], (len(keys), 3)).T
        return Outcomes(y.copy(), derailed != 0, vanished != 0)

    def _measure(self, runs: Runs) -> NDArray[np.float64]:
        """(runs, tasks, the fields of `Outcomes`)."""
        return np.stack([np.column_stack(task.measure(runs)) for task in self._tasks.values()], axis=1)
