"""A circuit at one moment as a `System`. A step is a half-cycle, and each re-run has a lane."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.chip.causes import (
    NODE,
    TRANSISTOR,
    BeamLuminance,
    ChipCause,
    NodeValue,
    node_cause,
    observable_causes,
    transistor_cause,
)
from core.chip.coupled import ConsoleChip
from core.chip.kernels.lanes import MOST_LANES
from core.chip.luminance import beam_luminance
from core.chip.netlist import Netlist, Node
from core.chip.recordings import ChipActivity, NodeRecordings, recorded
from core.chip.simulator import Simulator, packed, unpacked
from core.study.causes import MAX_HORIZON, UNSET, Cause, checked_values
from core.study.recordings import STRIDE, Split
from core.study.system import Reruns, System
from core.study.task import Task
from core.support.checks import briefly, listed, whole_number
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet
from core.support.threads import map_in_threads, thread_count

EPISODE_STEPS = 2000
LUMINANCE = "luminance"
_FEWEST_LANES = 2  # A single lane would get a whole console, to draw its picture.
_BY_NUMBER = re.compile(rf"({NODE}|{TRANSISTOR}) ([0-9]{{1,9}})")


def chip_task(
    circuit: Simulator, output: Node, horizon: int, causes: Iterable[Node | ChipCause] | None = None
) -> Task:
    """Which of a circuit's nodes or transistors, as they are now, decide a later output? Any method takes it.

    Args:
        circuit: A `Simulator`, a `Chip` or a `ConsoleChip`, which is left as it is.
        output: A node, or a register or bus such as "x" or "ab". A `ConsoleChip` also has "luminance", that
            of the pixel just drawn, whose re-runs are slow since each draws a picture of its own.
        horizon: The half-cycles until it is read.
        causes: Nodes by name or number, or such as "transistor 17". By default the gate nodes and pins.

    Example:
        task = wb.chip_task(wb.Simulator(wb.demo_netlist("counter")), "q", 4)
        wb.explain("occlusion", task)
    """
    return ChipSystem.of(circuit, horizon).task(output, causes)


@dataclass(frozen=True)
class ChipSystem(System):
    """Make one with `of`. `ChipCause` says what setting a cause means. A run derails if its lane rings."""

    start: Simulator = field(compare=False)
    """It is forked for every run, and must never be stepped itself."""
    digest: str
    steps: int
    activity: ChipActivity
    most_values = 2

    @classmethod
    def of(cls, circuit: Simulator, horizon: int, episode_steps: int = EPISODE_STEPS) -> Self:
        """A circuit as it is now, with recordings whose episodes have so many half-cycles."""
        if not isinstance(circuit, Simulator):
            raise WorkbenchError(f"This needs a Simulator or a chip, not {briefly(circuit)}.")
        if circuit.ringing:
            raise WorkbenchError("This circuit rings, so no run can start from it; heal it first.")
        start, steps = circuit.fork(), whole_number(horizon, "The horizon", 1, MAX_HORIZON)
        length = whole_number(episode_steps, "An episode's length", 20, 100_000)
        return cls(start, start.digest, steps, ChipActivity(start, start.activity_digest, length))

    def __str__(self) -> str:
        return f"{self.steps} half-cycles of the {self.netlist.title}"

    def task(self, output: Node, causes: Iterable[Node | ChipCause] | None = None) -> Task:
        chosen = self.layer if causes is None else tuple(map(self.as_cause, listed(causes, what="causes")))
        return Task(self, self.output(output), chosen)

    def output(self, name: Node) -> NodeValue | BeamLuminance:
        """The number on a register, a bus or a node; or in a console, the latest pixel's luminance."""
        if name == LUMINANCE and isinstance(self.start, ConsoleChip):
            return BeamLuminance()
        return self._number_on(name)

    def _number_on(self, name: Node) -> NodeValue:
        bits = tuple(node_cause(self.netlist, node) for node in self.netlist.bits(name))
        if (self.columns(bits) < 0).any():
            raise WorkbenchError(
                f"An output is read from gate nodes and pins, and {name!r} has another node."
            )
        return NodeValue(name if isinstance(name, str) else str(bits[0]), bits)

    @property
    def netlist(self) -> Netlist:
        return self.start.netlist

    @property
    def horizon(self) -> int:
        return self.steps

    @property
    def layer(self) -> tuple[ChipCause, ...]:  # type: ignore[override]
        """The gate nodes and the pins."""
        return observable_causes(self.netlist)

    @property
    def transistors(self) -> tuple[ChipCause, ...]:
        return tuple(transistor_cause(self.netlist, each) for each in range(len(self.netlist.gates)))

    @cached_property
    def _places(self) -> dict[int, int]:
        return {node: place for place, node in enumerate(self.netlist.observable.tolist())}

    def columns(self, causes: Sequence[Cause]) -> NDArray[np.intp]:
        places = [self._places.get(c.index, -1) if c.kind == NODE and not c.frame else -1 for c in causes]
        return np.array(places, np.intp)

    def as_cause(self, cause: Any) -> ChipCause:
        """A node's name or number will do, as will "node 17" and "transistor 17"."""
        if isinstance(cause, ChipCause):
            (self.netlist.transistor if cause.kind == TRANSISTOR else self.netlist.node)(cause.index)
        elif isinstance(cause, Cause):
            raise WorkbenchError(f"{cause} is no part of a chip.")
        elif isinstance(cause, str) and (parts := _BY_NUMBER.fullmatch(cause)):
            cause = (node_cause if parts[1] == NODE else transistor_cause)(self.netlist, int(parts[2]))
        else:
            cause = node_cause(self.netlist, cause)
        if cause.kind == NODE and cause.index in self.netlist.rails:
            raise WorkbenchError("Ground and the supply cannot be set.")
        return cause

    def name_of(self, cause: ChipCause) -> str:
        return self.netlist.name_of(cause.index) if cause.kind == NODE else ""

    def first(self, steps: int) -> Self:
        return replace(self, steps=whole_number(steps, "The number of half-cycles", 1, self.steps))

    def later(self, steps: int) -> Self:
        """The same, from so many half-cycles on."""
        start = self.start.fork()
        start.advance(steps)
        return replace(self, start=start, digest=start.digest)

    def output_of(self, cause: ChipCause) -> NodeValue:
        return self._number_on(cause.index)

    def values(self, causes: Sequence[ChipCause]) -> NDArray[np.int64]:
        circuit, values = self.start.fork(_FEWEST_LANES), np.zeros(len(causes), np.int64)
        sites, frames = self._places_and_times(causes)
        for frame in np.unique(frames):
            circuit.advance(frame - (circuit.half_cycles - self.start.half_cycles))
            values[frames == frame] = circuit.rows(sites[frames == frame])[:, 0] & 1
        return values

    def rerun(
        self,
        causes: Sequence[ChipCause],
        rows: ArrayLike,
        outputs: Sequence[NodeValue | BeamLuminance] = (),
        *,
        clamp: bool | Sequence[bool] = False,
        history: bool = False,
        last: NDArray[np.integer] | None = None,
        threads: int | None = None,
        progress: Progress = quiet,
    ) -> Reruns:
        table, (sites, frames) = checked_values(causes, rows), self._places_and_times(causes)
        clamped = np.broadcast_to(np.asarray(clamp, bool), len(causes))
        layers = np.empty((len(table), self.steps if history else 1, len(self.layer)), np.int8)
        derailed, pixels = np.zeros(len(table), bool), np.zeros(len(table))
        drawn = BeamLuminance() in outputs
        lanes = 1 if drawn else MOST_LANES

        def run(first: int) -> None:
            batch = slice(first, first + lanes)
            circuit = self.start.fork(1 if drawn else max(len(table[batch]), _FEWEST_LANES))
            layers[batch], derailed[batch] = self._run(circuit, sites, frames, clamped, table[batch], history)
            if drawn:
                pixels[first] = beam_luminance(circuit)

        map_in_threads(run, range(0, len(table), lanes), thread_count(threads), progress)
        final = layers[:, -1] if last is None else np.where(last == UNSET, layers[:, -1], last)
        y = np.empty((len(table), len(outputs)))
        for column, output in enumerate(outputs):
            y[:, column] = (
                _number(final[:, self.columns(output.bits)]) if isinstance(output, NodeValue) else pixels
            )
        return Reruns(y, derailed, layers)

    def _run(
        self,
        circuit: Simulator,
        sites: NDArray,
        frames: NDArray,
        clamped: NDArray,
        table: NDArray,
        history: bool,
    ) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
        watched = self.netlist.observable
        used = (table != UNSET).any(axis=0)
        given, wanted = (packed(bits[:, used], circuit.words) for bits in (table != UNSET, table == 1))
        sites, place = np.unique(sites[used], return_inverse=True)
        frames, clamped = frames[used], clamped[used]
        kept, kept_high = circuit.holds(sites)  # What outlasts a step: lesions and clamps.
        stops = {0, self.steps - 1, self.steps, *frames.tolist(), *(frames + 1).tolist()}
        trace, flipped = [], np.zeros(len(sites), bool)
        for start, stop in pairwise(sorted(stops)):
            due = np.flatnonzero((frames == start) & clamped)
            kept[place[due]] |= given[due]
            kept_high[place[due]] = (kept_high[place[due]] & ~given[due]) | wanted[due]
            touched, flipped = flipped, np.zeros(len(sites), bool)
            touched[place[due]] = True

            due = np.flatnonzero((frames == start) & ~clamped)
            flips = given[due] & (wanted[due] ^ circuit.rows(sites[place[due]]))
            held, high = kept.copy(), kept_high.copy()
            held[place[due]] |= flips
            high[place[due]] = (high[place[due]] & ~flips) | (wanted[due] & flips)
            touched[place[due]] = flipped[place[due]] = True
            if touched.any():
                circuit.hold(sites[touched], held[touched], high[touched])
            if history or stop == self.steps:
                trace.append(circuit.advance(stop - start, watched))
            else:
                circuit.advance(stop - start)
        return unpacked(np.concatenate(trace), len(table)), circuit.rung[: len(table)]

    def _places_and_times(self, causes: Sequence[ChipCause]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        sites, frames = np.array([(cause.site, cause.frame) for cause in causes], np.intp).reshape(-1, 2).T
        for late in np.flatnonzero((frames < 0) | (frames >= self.steps))[:1]:
            raise WorkbenchError(f"{causes[late]} lies outside the horizon of {self.steps} half-cycles.")
        return sites, frames

    def recordings(self, causes: Sequence[Any], split: Split, progress: Progress = quiet) -> NodeRecordings:
        return recorded(self.activity, split, progress=progress)

    def recorded_output(
        self, output: NodeValue | BeamLuminance, progress: Progress = quiet
    ) -> NDArray[np.float64]:
        play = self.recordings((), "methods", progress)
        if isinstance(output, BeamLuminance):
            return play.luminance.copy()
        return np.where(play.ages % STRIDE == 0, _number(play.of(output.bits)), np.nan)

    def moments(self, split: Split) -> list[Self]:
        """Each in the same phase of the clock as this one."""
        starts = [circuit.fork() for circuit in self.recordings((), split).circuits]
        for start in starts:
            start.advance(int(self.start.clock))
        return [replace(self, start=start, digest=start.digest) for start in starts]


def _number(bits: NDArray[np.integer]) -> NDArray[np.float64]:
    return bits @ 2.0 ** np.arange(bits.shape[-1])
