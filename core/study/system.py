"""The seam: all that the oracle, the methods and the batch know of the thing that is explained.

To add a system, subclass `Cause`, `Output` and `System`. Only `values` and `rerun` are needed. Layers,
recordings and gradients are optional, and a method that asks for a missing one is `NotApplicable`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.study.causes import Cause
from core.study.recordings import Recordings, Split
from core.study.vision import Vision
from core.support.errors import NotApplicable, WorkbenchError
from core.support.progress import Progress, quiet


class Output(ABC):
    """One number for every run, which its system knows how to read. Subclasses are frozen dataclasses."""

    @property
    def cause(self) -> Cause | None:
        """The cause whose later value it is, if any. That a cause decides itself is no finding."""
        return None

    @abstractmethod
    def __str__(self) -> str:
        """What it is, in words."""


class Reruns(NamedTuple):
    """What a system gives for a batch of re-runs."""

    y: NDArray[np.float64]
    """(runs, outputs); NaN where the thing that an output follows has vanished."""
    derailed: NDArray[np.bool_]
    """(runs,): whether the run broke, where the undisturbed one did not."""
    layers: NDArray[np.integer]
    """(runs, steps, len(system.layer)): after every step if the history was asked for, or else the last."""


class System(ABC):
    """Something at one moment, with all its inputs for the next `horizon` steps.

    It never changes, and equal systems run alike, so a subclass is usually a frozen dataclass.
    """

    most_values: ClassVar[int]
    """The size of its largest cause, and so the width of the oracle's tables."""
    layer: ClassVar[tuple[Cause, ...]] = ()
    """The causes that can be read and set between two steps, such as RAM. Empty if it has no layers."""

    @property
    @abstractmethod
    def horizon(self) -> int:
        """How many steps a run has."""

    @property
    def can_run(self) -> bool:
        """False where it is known only from stored results."""
        return True

    @abstractmethod
    def values(self, causes: Sequence[Any]) -> NDArray[np.int64]:
        """What each cause holds when nothing is set, (causes,)."""

    @abstractmethod
    def rerun(
        self,
        causes: Sequence[Any],
        rows: ArrayLike,
        outputs: Sequence[Any] = (),
        *,
        clamp: bool | Sequence[bool] = False,
        history: bool = False,
        last: NDArray[np.integer] | None = None,
        threads: int | None = None,
        progress: Progress = quiet,
    ) -> Reruns:
        """Run once for each of `rows`, (runs, causes), in which `UNSET` leaves a cause alone.

        Args:
            causes: Each is set before the step that its `frame` names.
            rows: Their values, to be checked with `checked_values`.
            outputs: What to read at the horizon.
            clamp: Whether to hold the causes, or which of them, for the rest of the run.
            history: Whether to give the layer after every step, and not only the last.
            last: Values for the layer, (runs, len(layer)), to set after the last step, before reading.
            threads: How many to use; by default one for each core.
            progress: Called with the share done.
        """

    def remembering(self, outputs: Sequence[Any]) -> Self:
        """An equal system that keeps its re-runs, read for all these outputs, if it has a way to."""
        return self

    def as_cause(self, cause: Any) -> Cause:
        """The cause that a user means. A system may also take shorthands, such as a plain number."""
        if not isinstance(cause, Cause):
            raise WorkbenchError(f"A cause must be a Cause, not {cause!r}.")
        return cause

    def name_of(self, cause: Any) -> str:
        """What people call a cause, such as "ball_x"; "" if it has no name beyond its text."""
        return ""

    def as_donor(self, values: object) -> Self | None:
        """This system in another saved state, if `values` is one."""
        return None

    def first(self, steps: int) -> Self:
        """This system with a shorter horizon. One that has layers must offer it."""
        raise lacking("layers")

    def columns(self, causes: Sequence[Cause]) -> NDArray[np.intp]:
        """Each cause's place in `layer`, or -1 for one that is only in the first layer."""
        places = {cause: place for place, cause in enumerate(self.layer)}
        return np.array([places.get(cause, -1) for cause in causes], np.intp)

    def recordings(self, causes: Sequence[Any], split: Split, progress: Progress = quiet) -> Recordings:
        """The ordinary activity that methods may see, or that the truth is measured on. They share none."""
        raise lacking("recordings")

    def recorded_output(self, output: Any, progress: Progress = quiet) -> NDArray[np.float64]:
        """An output in the methods' recordings, (episodes, steps): at every `STRIDE`th, and otherwise NaN."""
        raise lacking("recordings")

    def moments(self, split: Split) -> list[Self]:
        """This system at 16 moments of those recordings, each with the inputs that followed."""
        raise lacking("moments of play to run from")

    def kept_with_play(
        self, key: tuple, causes: Sequence[Any], outputs: Sequence[Any], measure: Callable[[], NDArray]
    ) -> NDArray:
        """What `measure` finds at the held-out moments. It is the same from any state, so it may be kept."""
        return measure()

    def output_of(self, cause: Any) -> Output:
        """The output that reads one cause of the layer."""
        raise lacking("layers")

    def quantities(self) -> list[Any]:
        """Outputs that each follow one thing, such as where a sprite is."""
        raise lacking("objects to follow")

    def gradient_cost(self, task: Any, rule: str, of_layers: bool = False) -> int:
        """The plain runs that one row's output and gradient take, or its gradient in every layer."""
        return 1

    def twin(self, task: Any, rule: str, baseline: ArrayLike | None, threads: int) -> Any:
        """A torch function from a task's causes to its output; `core.study.metered` says what it offers."""
        raise lacking("gradients")

    def gradient(self, task: Any, rule: str, threads: int) -> NDArray[np.floating] | None:
        """The twin's at the task's own values, (causes,), if it has a way that does not wait for torch."""
        return None

    def vision(self, task: Any) -> Vision:
        """The network behind a task whose causes are the pixels of its frame."""
        raise lacking("an agent's pixels")

    def sweep(self, causes: Sequence[Any], tried: NDArray[np.bool_], clamp: bool, threads: int) -> Any:
        """A `core.study.sweep.Sweep` of its own, if it has a quicker way than plain re-runs."""
        return None

    def dataflow(self, task: Any, lag: int) -> Any:
        """A `Graph` of what its mechanism carried from each of a task's causes to each other."""
        raise lacking("a record of data flow")

    def picture(self) -> NDArray[np.uint8]:
        """What it shows at the horizon when nothing is set, (height, width)."""
        raise lacking("a picture")


def lacking(what: str) -> NotApplicable:
    return NotApplicable(f"It needs {what}, which this system does not have.")
