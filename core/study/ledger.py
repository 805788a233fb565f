"""The account of what a method did, kept by whoever runs it.

It guards against mistakes, and is no sandbox. For a contest there are packs, which hold back the truth.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from core.support.checks import whole_number
from core.support.errors import WorkbenchError

BYPASSED = "It went round its Subject, so its score and its cost are not to be trusted."


@dataclass(frozen=True)
class Cost:
    """What an explanation took."""

    frames: int = 0
    """Emulated in re-runs and for gradients."""
    observed_frames: int = 0
    """Of recorded play, which all methods share."""
    runs: int = 0
    derailed: int = 0
    vanished: int = 0
    seconds: float = 0.0
    interventions: int = 0
    """Runs on values of the method's own making, of which it took no gradient."""
    gradients: int = 0
    """Runs of which it took a gradient."""
    bypassed: bool = False
    """Whether it also used an oracle or a task directly, which no bill shows."""


class Ledger:
    """A budget of frames, and the cost so far."""

    def __init__(self, budget: int) -> None:
        self.budget, self.cost = whole_number(budget, "The budget", 1, 2**62), Cost()

    def charge(self, runs: int, frames: int) -> None:
        """For so many runs of so many frames each, if the budget allows them."""
        if (wanted := self.cost.frames + runs * frames) > self.budget:
            left = (self.budget - self.cost.frames) // frames
            raise WorkbenchError(
                f"It asked for {wanted:,} frames, over its budget of {self.budget:,}: "
                f"that is {runs:,} more runs, where subject.runs_left() was {left:,}."
            )
        self.add(frames=runs * frames, runs=runs)

    def add(self, **counts: Any) -> None:
        if sums := {name: getattr(self.cost, name) + int(count) for name, count in counts.items() if count}:
            self.cost = Cost(**vars(self.cost) | sums)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """While the method runs. One that starts another method has gone round its own Subject."""
        note_direct_use()
        token = _WATCHING.set(self)
        try:
            yield
        finally:
            _WATCHING.reset(token)


_WATCHING: ContextVar[Ledger | None] = ContextVar("ledger", default=None)


def note_direct_use() -> None:
    """Called by whatever runs a system for nothing. If a method is running, it is flagged."""
    if ledger := _WATCHING.get():
        ledger.cost = replace(ledger.cost, bypassed=True)
