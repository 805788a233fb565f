"""All that a method may touch."""

from collections.abc import Sequence
from dataclasses import replace
from enum import Flag, auto
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.checks import whole_number
from core.errors import WorkbenchError
from core.progress import Progress, part, quiet
from core.rerun.batch import Replay, checked_values
from core.rerun.kernel import UNSET
from core.rerun.threads import thread_count
from core.study.arguments import as_numbers, check_progress
from core.study.causes import Cause, as_cause
from core.study.layers import Activations, as_layer, run_patched
from core.study.recordings import Recordings, recorded_output, recordings
from core.study.results import Cost
from core.study.shared_runs import SharedRuns
from core.study.task import Task

if TYPE_CHECKING:
    from core.twin.metered import MeteredTwin

DEFAULT_BUDGET = 15_000


class Access(Flag):
    """What a method declares that it needs."""

    NONE = 0
    OBSERVE = auto()
    """Recordings of play."""
    GRADIENT = auto()
    """The twin."""
    INTERVENE = auto()
    """Re-runs with causes set."""


class Subject:
    """A task as a method sees it. It grants the declared access within a budget, and keeps the bill."""

    def __init__(
        self,
        task: Task,
        access: Access,
        *,
        seed: int = 0,
        budget: int = DEFAULT_BUDGET,
        threads: int | None = None,
        progress: Progress = quiet,
        shared: SharedRuns | None = None,
    ) -> None:
        check_progress(progress)
        self._task, self._access, self._threads, self._report = task, access, thread_count(threads), progress
        self._shared, self._done = shared or SharedRuns([task]), 0.0
        self.causes, self.values, self.horizon, self.y = task.causes, task.values, task.horizon, task.y
        self.rng = np.random.default_rng(seed)
        self.budget = whole_number(budget, "The budget", 1, 2**62)
        self._expected = self.budget
        self.cost = Cost()
        self.warnings: list[str] = []

    def runs_left(self, frames: int | None = None) -> int:
        """How many more runs of this length, by default the horizon, the budget allows."""
        return (self.budget - self.cost.frames) // (frames or self.horizon)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def expect(self, runs: int) -> None:
        """Say how many more runs are to come, so that progress is a share of those and not of the budget."""
        self._expected = max(1, self.cost.frames + runs * self.horizon)

    def progress(self, done: float) -> None:
        """Report the share done, and stop here if cancelled. Runs do this by themselves."""
        self._done = max(self._done, min(done, 1.0))
        self._report(self._done)

    def recordings(self) -> Recordings:
        self._need(Access.OBSERVE)
        play = recordings(self._task.rom, self.causes, "methods", part(self.progress, 0, 0.1))
        self.cost = replace(self.cost, observed_frames=play.actions.size)
        return play

    def recorded_output(self) -> NDArray[np.float64]:
        """The output before each frame of the recordings, (episodes, frames); NaN where it was not read."""
        self.recordings()
        return recorded_output(self._task, part(self.progress, 0.1, 0.3))

    def donors(self, count: int) -> NDArray[np.int64]:
        """The causes' values at random moments of recorded play, (count, causes)."""
        moments = self.recordings().of(self.causes).reshape(-1, len(self.causes))
        return self.rng.choice(moments, count).astype(int)

    def alone(self, values: ArrayLike) -> NDArray[np.int64]:
        """Rows for `rerun` that each set one cause, to its entry in `values`, and leave the others alone."""
        rows = np.where(np.eye(len(self.causes), dtype=bool), as_numbers(values, "The values"), UNSET)
        return checked_values(self.causes, rows).astype(np.int64)

    def rerun(
        self, values: ArrayLike, causes: Sequence[Cause | int] | None = None, *, clamp: bool = False
    ) -> NDArray[np.float64]:
        """The output for each row of `values`, (runs, causes), in which -1 leaves a cause alone."""
        progress = self._spend(len(np.asarray(values)), self.horizon)
        y, derailed, vanished = self._shared.rerun(
            self._task, values, self._chosen(causes), clamp=clamp, threads=self._threads, progress=progress
        )
        self._count(derailed, vanished)
        return y

    def rerun_ram(
        self, values: ArrayLike, causes: Sequence[Cause | int] | None = None, *, frames: int | None = None
    ) -> NDArray[np.uint8]:
        """Like `rerun`, but gives the RAM after each of the horizon's first `frames`: (runs, frames, 128)."""
        task = self._task
        replay = Replay(task.rom, task.state, task.actions[:frames])
        progress = self._spend(len(np.asarray(values)), len(replay.actions))
        chosen, undisturbed = self._chosen(causes), replay.undisturbed()
        batches = replay.run(
            chosen, values, lambda runs: runs, history=True, threads=self._threads, progress=progress
        )
        self._count(np.concatenate([runs.derailed(undisturbed) for runs in batches]), np.zeros(0, bool))
        return np.concatenate([runs.history for runs in batches])

    def checked_lag(self, lag: int) -> int:
        return whole_number(lag, "The lag, which must lie within the horizon,", 1, self.horizon)

    def layer(self, values: ArrayLike, frames: int) -> NDArray[np.int16]:
        """The causes after some frames, for each row of `values`. Those outside RAM read -1."""
        self.checked_lag(frames)
        # An input that comes later cannot be set in so short a run, and would change nothing.
        early = np.array([cause.frame < frames for cause in self.causes])
        causes = [cause if cause.frame < frames else Cause.ram(0) for cause in self.causes]
        ram = self.rerun_ram(np.where(early, values, UNSET), causes, frames=frames)
        return as_layer(ram[:, -1], self.causes)

    def patch(self, patches: ArrayLike) -> Activations:
        """Like `rerun`, but sets and reads the causes at any layer: (runs, layers from 0 on, causes)."""
        self._need(Access.INTERVENE)
        return self._run_patched(patches)

    def forward(self, values: ArrayLike) -> Activations:
        """Like `patch` with the first layer alone, (runs, causes). Access to gradients grants this too."""
        self._need(Access.GRADIENT if Access.GRADIENT in self._access else Access.INTERVENE)
        return self._run_patched(np.asarray(values)[:, None])

    def _run_patched(self, patches: ArrayLike) -> Activations:
        progress = self._bill(len(np.asarray(patches)), self.horizon)
        runs = run_patched(self._task, patches, self._threads, progress)
        self._count(runs.derailed, runs.vanished)
        return runs

    def twin(self, rule: str = "secant", baseline: ArrayLike | None = None) -> "MeteredTwin":
        """The twin. `rule` is "secant", "content", "guided" or "deeplift", to `baseline`."""
        self._need(Access.GRADIENT)
        from core.twin.metered import MeteredTwin
        from core.twin.module import Twin

        if baseline is not None:
            self._bill(1, self.horizon)
        twin, bill = Twin(self._task, rule, baseline, self._threads), partial(self._bill, frames=self.horizon)
        return MeteredTwin(twin, self._threads, bill, self._count)

    def _chosen(self, causes: Sequence[Cause | int] | None) -> tuple[Cause, ...]:
        return self.causes if causes is None else tuple(map(as_cause, causes))

    def _need(self, access: Access) -> None:
        if access not in self._access:
            raise WorkbenchError(f"It did not declare the access {str(access.name).lower()!r}.")

    def _spend(self, runs: int, frames: int) -> Progress:
        self._need(Access.INTERVENE)
        return self._bill(runs, frames)

    def _bill(self, runs: int, frames: int) -> Progress:
        if runs > self.runs_left(frames):
            wanted = self.cost.frames + runs * frames
            raise WorkbenchError(f"It asked for {wanted:,} frames, over its budget of {self.budget:,}.")
        before = self.cost.frames
        self.cost = replace(self.cost, frames=before + runs * frames, runs=self.cost.runs + runs)
        return lambda done: self.progress((before + done * runs * frames) / self._expected)

    def _count(self, derailed: ArrayLike, vanished: ArrayLike) -> None:
        cost = self.cost
        self.cost = replace(
            cost,
            derailed=cost.derailed + int(np.sum(derailed)),
            vanished=cost.vanished + int(np.sum(vanished)),
        )
