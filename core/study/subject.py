"""All that a method may touch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import Context, ContextVar
from copy import copy
from enum import Flag, auto
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.study.causes import UNSET, Cause, checked_values
from core.study.circuits import inner_twin, run_between, run_from
from core.study.claims import usual_cuts
from core.study.layers import Activations, layer_after, run_patched
from core.study.ledger import Cost, Ledger
from core.study.recordings import Recordings
from core.study.task import Outcomes, SharedRuns, Task
from core.study.vision import MeteredVision
from core.support.checks import as_array, as_numbers, check_progress, whole_number
from core.support.errors import WorkbenchError
from core.support.progress import Progress, part, quiet
from core.support.threads import thread_count

if TYPE_CHECKING:
    from core.study.metered import MeteredTwin

DEFAULT_BUDGET = 15_000
_WANTS_EXTRAS = ContextVar("wants_extras", default=True)


@contextmanager
def without_extras() -> Iterator[None]:
    """For methods whose explanations are only to be scored."""
    token = _WANTS_EXTRAS.set(False)
    try:
        yield
    finally:
        _WANTS_EXTRAS.reset(token)


class Access(Flag):
    """What a method declares that it needs, such as `wb.Access.OBSERVE | wb.Access.INTERVENE`."""

    NONE = 0
    OBSERVE = auto()
    """Recordings of play."""
    GRADIENT = auto()
    """The twin."""
    INTERVENE = auto()
    """Re-runs with causes set."""
    VISION = auto()
    """An agent's frame, its objects and its network. Such a method applies to no game."""


class Subject:
    """A task as a method sees it. It grants the declared access within a budget.

    A method receives one as its first argument. A call that needs what the system lacks, such as gradients,
    ends the method as "not applicable".

    Attributes:
        causes: The task's causes, which are the columns of every row of values.
        values: What each holds when nothing is set, (causes,).
        y: The output when nothing is set.
        horizon: Frames from the causes to the output.
        scored: Which causes count in a map, (causes,). A RAM output's own cell does not.
        claim: That of the `Question`, if it was put one; otherwise None.
        baseline: The question's, (causes,), if it has one; otherwise None.
        cuts: The frames before which a circuit has its nodes.
        baselines: What it has compared with, (baselines, causes): its latest donors, unless it sets others.
        rng: A seeded `numpy.random.Generator`, for all of the method's chance.
        budget: Frames that it may spend on re-runs and gradients. Raising it gains nothing.
        warnings: What it has told the user.
        wants_extras: False where none are shown, as on a leaderboard, so that it need not work them out.
        why_empty: What the user is told if the explanation names no cause.

    Example:
        @wb.method("zeroing", access=wb.Access.INTERVENE)
        def zeroing(subject):
            return abs(subject.rerun(subject.alone(0)) - subject.y)
    """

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
        ledger: Ledger | None = None,
        claim: str | None = None,
        baseline: NDArray[np.int64] | None = None,
    ) -> None:
        check_progress(progress)
        self._task, self._access, self._threads, self._report = task, access, thread_count(threads), progress
        self._shared, self._done = shared or SharedRuns([task]), 0.0
        self.causes, self.values, self.horizon, self.y = task.causes, task.values, task.horizon, task.y
        self.scored, self.cuts = task.scored, usual_cuts(task.horizon)
        self.claim, self._asked = claim, claim is not None
        self.baseline = None if baseline is None else baseline.copy()
        self.baselines: NDArray | None = None if baseline is None else baseline[None].copy()
        self.rng = np.random.default_rng(seed)
        self._ledger = ledger or Ledger(budget)
        self.budget = self._expected = self._ledger.budget
        self._real = {tuple(row.tolist()) for row in (self.values, baseline) if row is not None}
        """The task's own values and the donors. To run those is no intervention."""
        self.warnings: list[str] = []
        self.wants_extras = _WANTS_EXTRAS.get()
        self.why_empty = "The explanation is empty: it names no cause."

    @property
    def cost(self) -> Cost:
        """What it has spent so far."""
        return self._ledger.cost

    @cost.setter
    def cost(self, _cost: Cost) -> None:
        self.warn("It set its own cost, which changes nothing.")

    @property
    def columns(self) -> NDArray[np.intp]:
        """Each cause's column in `rerun_ram`, (causes,); -1 for one that is in the first layer alone."""
        return self._task.system.columns(self.causes)

    def runs_left(self, frames: int | None = None) -> int:
        """How many more runs of this many frames the budget allows: `subject.runs_left()` for whole ones."""
        return (min(self.budget, self._ledger.budget) - self.cost.frames) // (frames or self.horizon)

    def gradient_cost(self, rule: str = "secant", *, of_layers: bool = False) -> int:
        """The runs that a row and its gradient are billed, or `ram_gradients` is: `subject.gradient_cost()`.

        It is their measured cost for a `Question` and for the rule "exact", and otherwise 1.
        """
        measured = self._asked or rule == "exact"
        return self._task.system.gradient_cost(self._task, rule, of_layers) if measured else 1

    def gradients_left(self, rule: str = "secant") -> int:
        """How many more gradients the budget allows: `subject.gradients_left()`."""
        return self.runs_left() // self.gradient_cost(rule)

    def warn(self, message: str) -> None:
        """Show a sentence with the result, once: `subject.warn("Too few samples.")`."""
        if message not in self.warnings:
            self.warnings.append(message)

    def expect(self, runs: int) -> None:
        """Say how many more runs are to come, so that progress is a share of those: `subject.expect(128)`."""
        self._expected = max(1, self.cost.frames + runs * self.horizon)

    def progress(self, done: float) -> None:
        """Report the share done, and stop here if cancelled: `subject.progress(0.5)`. Runs do so too."""
        self._done = max(self._done, min(done, 1.0))
        self._report(self._done)

    def recordings(self) -> Recordings:
        """Recorded play, which needs `Access.OBSERVE` and costs nothing.

        Example:
            subject.recordings().of(subject.causes)  # (episodes, frames, causes)
        """
        self._need(Access.OBSERVE)
        play = self._task.system.recordings(self.causes, "methods", part(self.progress, 0, 0.1))
        self._ledger.add(observed_frames=play.ages.size - self.cost.observed_frames)
        return play

    def recorded_output(self) -> NDArray[np.float64]:
        """The output before each frame of the recordings, (episodes, frames); NaN where it was not read.

        Example:
            np.nanstd(subject.recorded_output())
        """
        self.recordings()
        return self._task.system.recorded_output(self._task.output, part(self.progress, 0.1, 0.3))

    def donors(self, count: int) -> NDArray[np.int64]:
        """The causes' values at `count` random moments of recorded play, (count, causes).

        Where the question has a baseline, every donor is that.

        Example:
            subject.rerun(subject.donors(8))
        """
        if self.baseline is not None:
            return np.tile(self.baseline, (count, 1))
        rows = self.rng.choice(self.recordings().donors(self.causes), count).astype(int)
        self._real.update(map(tuple, rows.tolist()))
        self.baselines = rows.copy()
        return rows

    def moments(self) -> list[Self]:
        """This task at each moment of a few in recorded play at which its output can be read.

        They are subjects too, and spend this one's budget.

        Example:
            [moment.y for moment in subject.moments()]
        """
        self._need(Access.OBSERVE)
        tasks = map(self._task.on, self._task.system.moments("methods"))
        return [copy(self)._moved(task) for task in tasks if task.readable]

    def _moved(self, task: Task) -> Self:
        self._task, self._shared, self.values, self.y = task, SharedRuns([task]), task.values, task.y
        self._real.add(tuple(task.values.tolist()))
        return self

    def alone(self, values: ArrayLike) -> NDArray[np.int64]:
        """Rows for `rerun`, (causes, causes), that each set one cause to its entry in `values`, (causes,).

        Example:
            subject.rerun(subject.alone(subject.donors(1)[0]))
        """
        rows = np.where(np.eye(len(self.causes), dtype=bool), as_numbers(values, "The values"), UNSET)
        return checked_values(self.causes, rows).astype(np.int64)

    def rerun(
        self, values: ArrayLike, causes: Sequence[Cause | int | str] | None = None, *, clamp: bool = False
    ) -> NDArray[np.float64]:
        """The output, (runs,), for each row of values. It needs `Access.INTERVENE`.

        Args:
            values: (runs, causes), in which -1 leaves a cause alone.
            causes: The columns of `values`, which may be cells' names; by default the task's own causes.
            clamp: Whether to hold the causes in place of setting them once.

        Example:
            subject.rerun([[100], [120]], causes=[49])
        """
        return self.outcomes(values, causes, clamp=clamp).y

    def outcomes(
        self, values: ArrayLike, causes: Sequence[Cause | int | str] | None = None, *, clamp: bool = False
    ) -> Outcomes:
        """Like `rerun`, and also which runs `derailed`, and in which the output's object `vanished`.

        Example:
            y, derailed, vanished = subject.outcomes(subject.donors(8))
        """
        progress, chosen = self._spend(len(as_array(values)), self.horizon), self._task.chosen(causes)
        runs = self._shared.rerun(
            self._task, values, chosen, clamp=clamp, threads=self._threads, progress=progress
        )
        self._count(runs.derailed, runs.vanished)
        return runs

    def rerun_ram(
        self,
        values: ArrayLike,
        causes: Sequence[Cause | int | str] | None = None,
        *,
        frames: int | None = None,
    ) -> NDArray[np.integer]:
        """Like `rerun`, but gives the whole layer after each frame. A game's is RAM: (runs, frames, 128).

        Example:
            subject.rerun_ram([[100]], causes=[49], frames=2)  # Costs two frames, not the horizon.
        """
        system = self._task.system.first(self.horizon if frames is None else frames)
        progress, chosen = self._spend(len(as_array(values)), system.horizon), self._task.chosen(causes)
        runs = system.rerun(chosen, values, history=True, threads=self._threads, progress=progress)
        self._count(runs.derailed)
        return runs.layers

    def checked_lag(self, lag: int) -> int:
        return whole_number(lag, "The lag, which must lie within the horizon,", 1, self.horizon)

    def layer(self, values: ArrayLike, frames: int) -> NDArray[np.signedinteger]:
        """The causes after some frames, (runs, causes), for each row of `values`. Those outside RAM read -1.

        Example:
            clean = subject.layer([subject.values], 2)[0]
        """
        if isinstance(frames, Integral) and frames == 0:
            rows = checked_values(self.causes, values)
            return np.where(rows == UNSET, self.values, rows).astype(rows.dtype)
        progress = self._spend(len(as_array(values)), self.checked_lag(frames))
        layer, derailed = layer_after(self._task, values, frames, self._threads, progress)
        self._count(derailed)
        return layer

    def patch(self, patches: ArrayLike) -> Activations:
        """Like `rerun`, but sets and reads the causes at any layer, that is, after any number of frames.

        Args:
            patches: (runs, layers from 0 on, causes), in which -1 leaves a cause alone.

        Returns:
            `layers`, (runs, horizon + 1, causes), and `y`, `derailed` and `vanished`, each (runs,).

        Example:
            subject.patch([[subject.values, subject.donors(1)[0]]]).y  # A donor's RAM, after one frame.
        """
        return self._run_patched(patches, self._spend(len(as_array(patches)), self.horizon))

    def between(
        self, baseline: ArrayLike, values: ArrayLike, start: int, stop: int
    ) -> NDArray[np.signedinteger]:
        """Set the layer `start` of a baseline's run, and read its layer `stop`. Only those frames are billed.

        With a baseline other than a donor or the task's own values, one run of the earlier frames is too.

        Args:
            baseline: The causes as that run begins, (causes,).
            values: (runs, causes), in which -1 leaves a cause as that run has it.
            start: The frames that have passed when they are set.
            stop: Those that have when the causes, (runs, causes), are read. A run that derailed reads -1.

        Example:
            subject.between(subject.donors(1)[0], subject.layer([subject.values], 1), 1, 2)
        """
        start = whole_number(start, "The first layer", 0, self.checked_lag(stop) - 1)
        self._reach(baseline, start)
        progress = self._spend(len(as_array(values)), stop - start)
        layer, derailed = run_between(self._task, baseline, values, start, stop, self._threads, progress)
        self._count(derailed)
        layer[derailed] = UNSET
        return layer

    def onwards(self, baseline: ArrayLike, values: ArrayLike, start: int) -> Outcomes:
        """Like `between`, on to the output.

        Example:
            subject.onwards(subject.donors(1)[0], subject.layer([subject.values], 1), 1).y
        """
        start = whole_number(start, "The first layer", 0, self.horizon)
        self._reach(baseline, start)
        progress = self._spend(len(as_array(values)), max(self.horizon - start, 1))
        runs = run_from(self._task, baseline, values, start, self._threads, progress)
        self._count(runs.derailed, runs.vanished)
        return Outcomes(*runs[1:])

    def _reach(self, baseline: ArrayLike, start: int) -> None:
        """Or else any row could be run for one frame's price, as the baseline of the last layer."""
        row = checked_values(self.causes, as_array(baseline)[None])[0]
        if start and tuple(np.where(row == UNSET, self.values, row).tolist()) not in self._real:
            self._spend(1, start)

    def forward(self, values: ArrayLike) -> Activations:
        """Like `patch` with the first layer alone, (runs, causes). Access to gradients grants this too.

        Rows other than donors and the task's own values count as interventions.

        Example:
            subject.forward(subject.donors(4)).derailed
        """
        self._need(Access.GRADIENT if Access.GRADIENT in self._access else Access.INTERVENE)
        rows = as_array(values)
        runs = self._run_patched(rows[:, None], self._bill(len(rows), self.horizon))
        self._ledger.add(
            interventions=sum(tuple(row) not in self._real for row in runs.layers[:, 0].tolist())
        )
        return runs

    def _run_patched(self, patches: ArrayLike, progress: Progress) -> Activations:
        runs = run_patched(self._task, patches, self._threads, progress)
        self._count(runs.derailed, runs.vanished)
        return runs

    def gradient(self, rule: str = "secant") -> NDArray[np.float64]:
        """The output's slope in each cause at their own values, (causes,): `subject.gradient()`.

        It is `subject.twin(rule).gradient([subject.values])[0]`, and billed so, but a game's needs no torch.
        """
        self._need(Access.GRADIENT)
        slopes = Context().run(self._task.system.gradient, self._task, rule, self._threads)  # Unwatched.
        if slopes is None:
            return self.twin(rule).gradient([self.values])[0]
        self._bill(self.gradient_cost(rule), self.horizon)(1)
        self._ledger.add(gradients=1)
        return slopes.astype(np.float64)

    def twin(
        self, rule: str = "secant", baseline: ArrayLike | None = None, *, of: tuple[int, int] | None = None
    ) -> "MeteredTwin":
        """A differentiable torch function from the causes, (batch, causes), to the output, (batch,).

        It needs `Access.GRADIENT`. A row and its gradient are billed `gradient_cost` runs.

        Args:
            rule: "secant", "exact", "content", "guided" or "deeplift".
            baseline: The values, (causes,), that "deeplift" compares with.
            of: A cause's place and a number of frames, to give its value after those in place of the output.

        Example:
            subject.twin().gradient([subject.values])[0]  # (causes,)
        """
        self._need(Access.GRADIENT)
        if of is None:
            twin = self._task.system.twin(self._task, rule, baseline, self._threads)
        else:
            twin = inner_twin(self._task, of, rule, baseline, self._threads)
        from core.study.metered import MeteredTwin  # It loads torch.

        bill = partial(self._bill, frames=twin.task.horizon)
        if baseline is not None:
            bill(1)
        costs = self.gradient_cost(rule), self.gradient_cost(rule, of_layers=True)
        return MeteredTwin(twin, self._threads, bill, self._ledger.add, *costs)

    def vision(self) -> MeteredVision:
        """Where the causes are an agent's pixels: `subject.vision().shape`. It needs `Access.VISION`."""
        self._need(Access.VISION)

        def differentiate() -> None:
            self._need(Access.GRADIENT)
            self._bill(1, self.horizon)(0)
            self._ledger.add(gradients=1)

        spend = partial(self._spend, frames=self.horizon)
        return MeteredVision(self._task.system.vision(self._task), self._task.output, spend, differentiate)

    def _need(self, access: Access) -> None:
        if access not in self._access:
            raise WorkbenchError(f"It did not declare the access {str(access.name).lower()!r}.")

    def _spend(self, runs: int, frames: int) -> Progress:
        self._need(Access.INTERVENE)
        progress = self._bill(runs, frames)
        self._ledger.add(interventions=runs)
        return progress

    def _bill(self, runs: int, frames: int) -> Progress:
        before = self._ledger.cost.frames
        self._ledger.charge(runs, frames)
        return lambda done: self.progress((before + done * runs * frames) / self._expected)

    def _count(self, derailed: ArrayLike, vanished: ArrayLike = 0) -> None:
        self._ledger.add(derailed=np.count_nonzero(derailed), vanished=np.count_nonzero(vanished))
