"""A question about a game: from this state, under these actions, what decides this output?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.checks import action_number, whole_number
from core.console import Console, check_state
from core.errors import WorkbenchError
from core.hardware.sites import access
from core.progress import Progress, quiet
from core.rerun.batch import Replay, Runs, check_reach
from core.rom import Rom
from core.state import State
from core.study.arguments import listed
from core.study.causes import MAX_HORIZON, RAM_CAUSES, Cause, as_cause
from core.study.outputs import ChangedPixels, Output
from core.wiring import build_machine

DEFAULT_ACTIONS = (0,) * 15
DEFAULT_OUTPUT = ChangedPixels()


class Outcomes(NamedTuple):
    """The output in each of several runs. Where its object vanished, `y` is the undisturbed value."""

    y: NDArray[np.float64]
    derailed: NDArray[np.bool_]
    vanished: NDArray[np.bool_]


@dataclass(frozen=True, init=False, repr=False)
class Task:
    """A state between two frames, the actions that follow, the causes in question and one output.

    The state is copied from the console. The causes, by default all of RAM, are `Cause`s or RAM indices.
    """

    rom: Rom
    state: State
    actions: tuple[int, ...]
    output: Output
    causes: tuple[Cause, ...]

    def __init__(
        self,
        console: Console,
        actions: Iterable[int] = DEFAULT_ACTIONS,
        output: Output = DEFAULT_OUTPUT,
        causes: Iterable[Cause | int] | None = None,
    ) -> None:
        if not isinstance(console, Console):
            raise WorkbenchError(f"A task starts from a Console, not from a {type(console).__name__}.")
        self._fill(console.rom, console.save(), actions, output, causes)

    @classmethod
    def from_state(
        cls,
        rom: Rom,
        state: State,
        actions: Iterable[int] = DEFAULT_ACTIONS,
        output: Output = DEFAULT_OUTPUT,
        causes: Iterable[Cause | int] | None = None,
    ) -> Self:
        task = cls.__new__(cls)
        task._fill(rom, state, actions, output, causes)
        return task

    def replace(self, **changes: Any) -> Self:
        """This task with other `actions`, `output` or `causes`."""
        kept: dict[str, Any] = {"actions": self.actions, "output": self.output, "causes": self.causes}
        return self.from_state(self.rom, self.state, **kept | changes)

    def _fill(
        self,
        rom: Rom,
        state: State,
        actions: Iterable[int],
        output: Output,
        causes: Iterable[Cause | int] | None,
    ) -> None:
        check_state(state, rom)
        if state.mid_frame:
            raise WorkbenchError("A task starts between two frames; finish this frame first.")
        if not isinstance(output, Output):
            raise WorkbenchError(
                f"The output must be one such as ChangedPixels() or RamByte(54), not {output!r}."
            )
        output.check(state.buffers.shape[1])
        if isinstance(actions, str) or not isinstance(actions, Iterable):
            raise WorkbenchError(
                f"The actions are a list with one for each frame, such as [0] * 15, not {actions!r}."
            )
        played = tuple(map(action_number, actions))
        whole_number(len(played), "The number of actions", 1, MAX_HORIZON)
        chosen = RAM_CAUSES if causes is None else tuple(map(as_cause, listed(causes)))
        if not chosen or len(set(chosen)) < len(chosen):
            raise WorkbenchError("A task needs at least one cause, and none may be listed twice.")
        for cause in chosen:
            check_reach(cause, rom, len(played))
            if cause.frame and cause.kind != "input":
                raise WorkbenchError(f"A task's causes are set at its start, which {cause} is not.")
        self.__dict__.update(rom=rom, state=state, actions=played, output=output, causes=chosen)

    def __str__(self) -> str:
        frames = "1 frame" if self.horizon == 1 else f"{self.horizon} frames"
        return f"In {self.rom.name} at frame {self.state.frame}, what decides {self.output} {frames} later?"

    def __repr__(self) -> str:
        return f"<Task: {self}>"

    @property
    def horizon(self) -> int:
        return len(self.actions)

    @property
    def replay(self) -> Replay:
        return Replay(self.rom, self.state, self.actions)

    @cached_property
    def values(self) -> NDArray[np.int64]:
        """What each cause holds when nothing is set."""
        machine = build_machine(self.rom, self.state.tv_format)
        self.state.load_into(machine)
        values = np.array(
            [
                self.actions[c.frame] if c.kind == "input" else access(machine, *c.site, -1)
                for c in self.causes
            ]
        )
        values.flags.writeable = False
        return values

    @cached_property
    def undisturbed(self) -> Runs:
        return self.replay.undisturbed()

    @cached_property
    def y(self) -> float:
        """The output when nothing is set."""
        y = float(self.output.read(self.undisturbed, self.undisturbed)[0])
        if np.isnan(y):
            raise WorkbenchError(
                f"There is no way to read {self.output}: it is not on screen at the horizon."
            )
        return y

    def measure(self, runs: Runs) -> Outcomes:
        y = self.output.read(runs, self.undisturbed).astype(float)
        vanished = np.isnan(y)
        return Outcomes(np.where(vanished, self.y, y), runs.derailed(self.undisturbed), vanished)

    def rerun(
        self,
        values: ArrayLike,
        causes: Sequence[Cause | int] | None = None,
        *,
        clamp: bool | Sequence[bool] = False,
        threads: int | None = None,
        progress: Progress = quiet,
    ) -> Outcomes:
        """Re-run once for each row of `values`, (runs, causes), in which -1 leaves a cause alone."""
        chosen = self.causes if causes is None else tuple(map(as_cause, causes))
        _ = self.y  # Made once here, and not by every thread.
        batches = self.replay.run(
            chosen,
            values,
            self.measure,
            clamp=clamp,
            detail=self.output.detail,
            threads=threads,
            progress=progress,
        )
        return Outcomes(*map(np.concatenate, zip(*batches, strict=True)))
