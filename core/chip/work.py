"""What a session keeps of the work on a netlist. It holds no geometry, and is read without the netlist."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from core.study.causes import MAX_HORIZON
from core.study.study import Finding
from core.support.checks import whole_number
from core.support.errors import WorkbenchError

Lesions = tuple[tuple[int, Literal["off", "on"]], ...]
"""Each broken transistor's number, and how it is stuck."""
_MOST_PARTS = 0xFFFF


@dataclass(frozen=True, eq=False)
class LesionTrial:
    """A lesioned circuit beside a healthy one, both run from the same moment.

    Attributes:
        lesions: Each transistor's number, and whether it is stuck "off" or "on".
        moment: Where both began, in words.
        half_cycles: How long the healthy one ran.
        first_difference: The half-cycles until the pins are seen to differ; None if they never do.
        ringing: Whether the lesioned one failed to settle.
        healthy: A game's last picture as palette indices, (height, 160); or else the levels of the `pins`,
            (half_cycles, pins).
        lesioned: Likewise.
        tv_format: The pictures', or "".
        pins: The names of the levels' columns.
        cells: The RAM cells that differ in the end.
        cut_at: The row at which the lesioned one stopped drawing too soon, if it did. The rest is black.

    Example:
        trial = wb.try_lesions(wb.Simulator(wb.demo_netlist("counter")), {3: "off"})
        trial.first_difference, (trial.healthy != trial.lesioned).sum()
    """

    lesions: Lesions
    moment: str
    half_cycles: int
    first_difference: int | None
    ringing: bool
    healthy: NDArray[np.uint8] = field(repr=False)
    lesioned: NDArray[np.uint8] = field(repr=False)
    tv_format: Literal["NTSC", "PAL", ""] = ""
    pins: tuple[str, ...] = ()
    cells: tuple[int, ...] = ()
    cut_at: int | None = None

    def __post_init__(self) -> None:
        _check_lesions(self.lesions)
        width = 160 if self.tv_format else len(self.pins)
        for run in self.healthy, self.lesioned:
            if run.dtype != np.uint8 or not run.size or run.shape != (*self.healthy.shape[:1], width):
                raise WorkbenchError(f"A trial's two runs must be bytes of one shape, with {width} columns.")

    def __str__(self) -> str:
        if self.first_difference is None:
            return f"Nothing differs at the pins in {self.half_cycles:,} half-cycles."
        count = int((self.healthy != self.lesioned).sum())
        harm = f"Pixels that differ: {count:,}. RAM cells that differ: {len(self.cells)}."
        return " ".join(
            [
                f"The pins first differ in half-cycle {self.first_difference:,}.",
                *["The chip rings, and is stopped."] * self.ringing,
                *[f"Drawing stops at row {self.cut_at}."] * (self.cut_at is not None),
                harm if self.tv_format else f"Levels that differ: {count:,}.",
            ]
        )


@dataclass(frozen=True, eq=False)
class ChipMap:
    """A method's map of a circuit's nodes, beside the truth.

    Attributes:
        output: The node, register or bus that is explained.
        horizon: The half-cycles until it is read.
        moment: Where the runs began, in words.
        lesions: Those of the circuit.
        nodes: The number of each cause, (causes,).
        finding: The method's `explanation`, whose values are (causes,), and its `score`.
        truth: What that was scored against, (causes,).

    Example:
        found = wb.map_chip("occlusion", wb.Simulator(wb.demo_netlist("counter")), "q", 4)
        found.finding.score.F, found.nodes[found.truth.argmax()]
    """

    output: str
    horizon: int
    moment: str
    lesions: Lesions
    nodes: NDArray[np.int64] = field(repr=False)
    finding: Finding
    truth: NDArray[np.float64] = field(repr=False)

    def __post_init__(self) -> None:
        _check_lesions(self.lesions)
        whole_number(self.horizon, "The horizon", 1, MAX_HORIZON)
        if (
            self.nodes.ndim != 1
            or self.nodes.dtype.kind != "i"
            or not self.nodes.size
            or self.nodes.min() < 0
        ):
            raise WorkbenchError("A map's nodes must be a list of nodes' numbers.")
        for values in self.truth, self.finding.explanation.values:
            if values.shape != self.nodes.shape or values.dtype.kind != "f" or not np.isfinite(values).all():
                raise WorkbenchError("A map and its truth must have one finite number for each node.")


@dataclass(frozen=True, eq=False)
class ChipWork:
    """What was done to one netlist. A session's `chips` has one for each.

    Args:
        netlist: Its title: "6502", "adder", "latch" or "counter".
        lesions: Each transistor's number, and whether it is stuck "off" or "on".
        watched: The nodes and buses whose waveforms are shown; None for the usual ones.
        trials: From `try_lesions`.
        maps: From `map_chip`.

    Example:
        work = wb.ChipWork("counter", lesions=((3, "off"),))
        wb.save_session(wb.Session(debugger.rom, chips=(work,)), "counter.h5")
    """

    netlist: str
    lesions: Lesions = ()
    watched: tuple[str, ...] | None = None
    trials: tuple[LesionTrial, ...] = ()
    maps: tuple[ChipMap, ...] = ()

    def __post_init__(self) -> None:
        _check_lesions(self.lesions)


def lesions_in_words(lesions: Lesions) -> str:
    return ", ".join(f"t{transistor} {stuck}" for transistor, stuck in lesions)


def _check_lesions(lesions: Lesions) -> None:
    if not isinstance(lesions, tuple | list) or not all(
        isinstance(each, tuple | list) and len(each) == 2 and each[1] in ("off", "on") for each in lesions
    ):
        raise WorkbenchError("Lesions are pairs of a transistor's number and 'off' or 'on'.")
    numbers = [whole_number(number, "A transistor's number", 0, _MOST_PARTS) for number, _ in lesions]
    if len(set(numbers)) < len(numbers):
        raise WorkbenchError("A transistor is lesioned twice.")
