"""An output that is the user's function of RAM and screen."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.study.protocol import REGIMES
from core.support.checks import briefly
from core.support.errors import WorkbenchError
from core.vcs.hardware.machine import COLLISIONS, PIXELS
from core.vcs.rerun.batch import Runs
from core.vcs.study.outputs import GameOutput
from core.vcs.study.own import Named

_LARGEST = 1e30  # Gradients are single-precision.


@dataclass(frozen=True, eq=False)
class OwnOutput(Named, GameOutput):
    """The output that `wb.output` has registered under this name."""

    kind = "output"

    @property
    def detail(self) -> int:  # type: ignore[override]
        return PIXELS if self.code.arguments == 2 else COLLISIONS

    def read(self, runs: Runs, undisturbed: Runs) -> NDArray:
        call, memories = self.code.call, runs.ram.astype(np.int64)
        if self.detail == PIXELS:
            results = (call(ram, screen.copy()) for ram, screen in zip(memories, runs.screens, strict=True))
        else:
            results = (call(ram) for ram in memories)
        return np.array([self._number(result) for result in results], float)

    def _number(self, result: Any) -> float:
        if isinstance(result, np.ndarray | np.generic) and not result.ndim:
            result = result.item()
        if result is None:
            return math.nan
        if not isinstance(result, Real) or abs(result) > _LARGEST:  # type: ignore[operator]
            raise self.code.refuse(briefly(result), f"None or one number between ±{_LARGEST:g}")
        return float(result)

    def __str__(self) -> str:
        return f"the output {self.name}"


def output(name: str) -> Callable[[Callable[..., Any]], OwnOutput]:
    """Register a function of `(ram, screen)`, or of `(ram)` alone, as an output.

    It is called at the horizon of every run, with copies: `ram` is int64 (128,), and `screen` is palette
    indices, uint8 (height, 160). It returns a number, or None or NaN if what it follows has vanished. Without
    `screen`, nothing is drawn, which is faster. Only `rule="exact"` has its gradient.

    Args:
        name: Of letters, digits, "_" and "-". `wb.Task` and `score --outputs` take it.

    Example:
        @wb.output("ball_above_paddle")
        def ball_above_paddle(ram):
            return ram[51] - ram[54]

        wb.Task(console, [0] * 5, ball_above_paddle).y
    """
    OwnOutput.check_name(name)
    if name in (*REGIMES, "event", "other"):
        raise WorkbenchError(f"The output name {name!r} is already taken, by a kind of built-in output.")
    return lambda function: OwnOutput.register(name, function, {2: "(ram, screen)", 1: "(ram)"})
