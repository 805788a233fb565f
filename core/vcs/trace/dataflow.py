"""The data-flow graph: what the executed instructions carried from one place to another.

It is taint propagation run backwards, with a bit for each place that can be a target: those are few, while
every frame adds its input to the sources. A pass over each frame's dependence graph, from the last, gives

    targets(node) = the union of targets(child) over the nodes that came from it

with a set for each kind of path, and i -> j is an edge if j is among the targets of what i sets.
An instruction lies on that edge if one of its nodes comes from i and has j among its targets: a chop (Jackson
and Rollins 1994). The chops from a place as a frame begins are those within the frame, and those from each
place that it has flowed into by the end. So they too take one pass, and every frame costs the same.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.study.results import Graph
from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.study.causes import RAM_CAUSES, GameCause, as_cause
from core.vcs.study.system import GameSystem
from core.vcs.study.task import GameTask
from core.vcs.trace.nodes import KINDS, VALUE, backward_pass_by_kind, forward_pass, scatter
from core.vcs.trace.places import DRAWN, JOYSTICK, PADDLE, SHAPED_BY, TIA, TIA_CAUSES, A
from core.vcs.trace.recording import Frame, Recording

if TYPE_CHECKING:
    import networkx

Bits = NDArray[np.uint64]
"""Sets of places along the last axis, 64 to a word."""

_LONGEST_INSTRUCTION = 3
_NO_ORIGIN = -1


class CodeAddress(NamedTuple):
    """Where an instruction lies. In a banked cartridge only `offset`, into the ROM file, is unique."""

    address: int
    offset: int

    def __str__(self) -> str:
        return f"${self.address:04X}"


@dataclass(frozen=True, eq=False)
class DataFlowGraph(Graph):
    """A `Graph` of what the executed instructions carried from cause to cause, whether or not it mattered.

    The methods also know the rest of RAM, each frame's input and the TIA's registers. Their `source` and
    `target` are each a `Cause`, a RAM index, or a node of `to_networkx()`.

    Attributes:
        values: 1 where one of the task's causes flowed into another, else 0: (sources, targets).
        lag: Frames from source to target.

    Example:
        graph = oracle.graph(1, "dataflow")
        np.argwhere(graph.values)  # (edges, 2)
    """

    flow: "_Flow" = field(kw_only=True, repr=False)

    def kinds(self, source: GameCause | int | str, target: GameCause | int | str) -> tuple[str, ...]:
        """Which of "value", "address", "timing" and "branch" an edge is; empty where there is no edge.

        Example:
            oracle.graph(1, "dataflow").kinds(58, 49)  # The ball's velocity flows into its position.
        """
        return self.flow.kinds(self.flow.index(source), self.flow.index(target))

    def instructions(
        self, source: GameCause | int | str, target: GameCause | int | str
    ) -> tuple[CodeAddress, ...]:
        """The instructions on the paths from source to target, in the order in which they first ran.

        Returns:
            Each one's `address`, and its `offset` in the ROM file.

        Example:
            [str(each) for each in oracle.graph(1, "dataflow").instructions(58, 49)]
        """
        return self.flow.instructions(self.flow.index(source), self.flow.index(target))

    def to_networkx(self) -> "networkx.DiGraph":
        """Nodes have a `kind`; edges a `weight`, `kinds`, the most direct `kind`, and `instructions`.

        Example:
            list(oracle.graph(1, "dataflow").to_networkx().predecessors("POSBL"))
        """
        import networkx

        graph, names = networkx.DiGraph(lag=self.lag), [cause.node for cause in self.flow.causes]
        graph.add_nodes_from((cause.node, {"kind": cause.kind}) for cause in self.flow.causes)
        for i, j in self.flow.edges(len(names)).tolist():
            kinds, code = self.flow.kinds(i, j), self.flow.instructions(i, j)
            graph.add_edge(names[i], names[j], weight=1.0, kind=kinds[0], kinds=kinds, instructions=code)
        return graph


def dataflow_graph(task: GameTask, lag: int = 1) -> DataFlowGraph:
    """What flowed from the task's start into each place as it stands `lag` frames later.

    A TIA register is written many times down the screen, so all its values in the last frame count.
    """
    lag = whole_number(lag, f"The lag, with a horizon of {task.horizon},", 1, task.horizon)
    causes = (*task.causes, *RAM_CAUSES, *map(GameCause.input, range(lag)), *TIA_CAUSES)
    flow = _Flow(Recording(task.replay.first(lag)), tuple(dict.fromkeys(causes)), task.system)
    values = np.zeros((len(task.causes), len(task.causes)))
    values[tuple(flow.edges(len(values)).T)] = 1
    return DataFlowGraph(values, lag=lag, flow=flow, method="dataflow", task=task)


class _Flow:
    """The targets of each cause, by its index in `causes`, through the frames of a recording.

    A flow starts at an *origin*: a place as a frame begins or, numbered after those, a cause in the ROM.
    """

    def __init__(self, recording: Recording, causes: tuple[GameCause, ...], system: GameSystem) -> None:
        self.causes, self._recording, self._system = causes, recording, system
        self._places, self._places_of = recording.places, recording.places_of
        self._indices = {cause.node: index for index, cause in enumerate(causes)}
        self._offsets = [cause.index for cause in causes if cause.kind == "rom"]
        self._origin_at = np.full(len(recording.rom.image) + _LONGEST_INSTRUCTION, _NO_ORIGIN)
        self._origin_at[self._offsets] = self._places + np.arange(len(self._offsets))
        # A joystick or a key is where this frame's input puts it; a paddle or a wheel, where all so far have.
        plugged = set(recording.rom.game.controllers)
        self._controls = [JOYSTICK, PADDLE] if plugged & {"paddle", "keypad"} else [JOYSTICK]
        self._fleeting = [JOYSTICK] * ("driving" not in plugged) + [PADDLE] * ("paddle" not in plugged)
        self._inputs: dict[int, list[int]] = {}
        for index, cause in enumerate(causes):
            if cause.kind == "input":
                self._inputs.setdefault(cause.frame, []).append(index)
        ends = [place for cause in causes for place in self._places_of.get(cause, ())]
        self._bit_of = _pack(np.arange(self._places)[:, None] == ends)
        self._instructions: dict[tuple[bytes, int], tuple[CodeAddress, ...]] = {}

        shape = len(KINDS), self._bit_of.shape[1]
        self._reached = np.zeros((len(causes), *shape), np.uint64)
        of_origin = np.zeros((self._places + len(self._offsets), *shape), np.uint64)
        written = np.zeros(self._places, bool)
        for pressed, frame, targets in self._backwards():
            written |= frame.last_defs >= self._places
            of_origin[: self._places] = targets[: self._places]
            readers, origins = self._rom_reads(frame)
            np.bitwise_or.at(of_origin, origins, targets[readers])
            self._reached[pressed] = _union(of_origin[self._controls])
        for index, cause in enumerate(causes):
            self._reached[index] |= _union(of_origin[self._origins(cause)])
        ended = self._bit_of * written[:, None]  # A place that nothing wrote is no target.
        self._ends = np.array([_union(ended[list(self._places_of.get(cause, ()))]) for cause in causes])

    def index(self, node: GameCause | int | str) -> int:
        name = node if isinstance(node, str) else as_cause(node).node
        if name not in self._indices:
            with suppress(WorkbenchError):  # It may be a cell's name.
                name = self._system.as_cause(node).node
        if name not in self._indices:
            raise WorkbenchError(f"This graph has no node {name!r}.")
        return self._indices[name]

    def edges(self, count: int) -> NDArray[np.intp]:
        """The source and target of each edge among the first `count` causes, (edges, 2)."""
        targets = np.flatnonzero(self._ends[:count].any(axis=1))
        reached = np.bitwise_or.reduce(self._reached[:count], axis=1, keepdims=True)
        sources, columns = np.nonzero((reached & self._ends[targets]).any(axis=2))
        return np.column_stack([sources, targets[columns]])

    def kinds(self, source: int, target: int) -> tuple[str, ...]:
        return tuple(compress(KINDS, (self._reached[source] & self._ends[target]).any(axis=1)))

    def instructions(self, source: int, target: int) -> tuple[CodeAddress, ...]:
        code, chops = self._chops
        key = chops[source], target
        if key not in self._instructions:
            targets = np.frombuffer(chops[source], np.uint64).reshape(len(code), self._ends.shape[1])
            self._instructions[key] = tuple(compress(code, (targets & self._ends[target]).any(axis=1)))
        return self._instructions[key]

    @cached_property
    def _chops(self) -> tuple[list[CodeAddress], list[bytes]]:
        """The instructions, and for each source the targets that each carried it to: (instructions, words).

        These are bytes, so that the many inputs that flow alike can share theirs.
        """
        frames = self._recording.frames
        ran = chain.from_iterable(_keys(self._recording.rows(number)).tolist() for number in frames)
        code = np.array(list(dict.fromkeys(ran)), np.int64)
        order = np.argsort(code)
        of_origin = np.zeros((self._places + len(self._offsets), len(code), self._bit_of.shape[1]), np.uint64)
        of_input: dict[int, bytes] = {}
        distinct: dict[bytes, bytes] = {}
        for pressed, frame, by_kind in self._backwards():
            sources, targets = self._sources(frame), np.bitwise_or.reduce(by_kind, axis=1)
            _carry_back(of_origin, frame, sources, self._fleeting)
            live = self._places + np.flatnonzero(targets[self._places :].any(axis=1))
            makers = order[np.searchsorted(code, _keys(frame.rows)[frame.nodes["row"][live]], sorter=order)]
            scatter(sources[live], makers, targets[live], of_origin)
            chop = _union(of_origin[self._controls]).tobytes()
            of_input |= dict.fromkeys(pressed, distinct.setdefault(chop, chop))
        chops = [
            of_input[index] if index in of_input else _union(of_origin[self._origins(cause)]).tobytes()
            for index, cause in enumerate(self.causes)
        ]
        return [CodeAddress(key & 0xFFFF, key >> 16) for key in code.tolist()], chops

    def _backwards(self) -> Iterator[tuple[list[int], Frame, Bits]]:
        """From the last frame on: its inputs' indices, its graph, and the targets, (nodes, kinds, words)."""
        wanted = np.zeros((self._places, len(KINDS), self._bit_of.shape[1]), np.uint64)
        wanted[:, VALUE] = self._bit_of
        for number in reversed(self._recording.frames):
            frame = self._recording.frame(number)
            targets = np.zeros((len(frame.nodes), *wanted.shape[1:]), np.uint64)
            np.bitwise_or.at(targets, frame.last_defs, wanted)
            if number == self._recording.frames[-1]:
                place = frame.nodes["place"]
                in_tia = (place >= TIA) & (place < A)
                targets[in_tia, VALUE] |= self._bit_of[place[in_tia]]
            backward_pass_by_kind(frame.nodes, targets)
            yield self._inputs[number], frame, targets
            wanted = targets[: self._places].copy()
            wanted[self._fleeting] = 0

    def _sources(self, frame: Frame) -> Bits:
        """The origins of each node within its frame."""
        sources = np.zeros((len(frame.nodes), -(-(self._places + len(self._offsets)) // 64)), np.uint64)
        for nodes, origins in ((np.arange(self._places), np.arange(self._places)), self._rom_reads(frame)):
            np.bitwise_or.at(
                sources, (nodes, origins // 64), np.uint64(1) << (origins % 64).astype(np.uint64)
            )
        forward_pass(frame.nodes, sources)
        return sources

    def _rom_reads(self, frame: Frame) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each node whose instruction holds or reads a cause in the ROM, and that cause's origin."""
        if not self._offsets:
            return np.zeros(0, np.intp), np.zeros(0, np.intp)
        rows, nth = frame.rows, np.arange(_LONGEST_INSTRUCTION)
        held = (rows["code"][:, None] >= 0) & (nth < op.LENGTH[rows["opcode"]][:, None])
        offsets = np.column_stack([np.where(held, rows["code"][:, None] + nth, -1), rows["source"]])
        origins = np.where(offsets >= 0, self._origin_at[offsets], _NO_ORIGIN)[
            frame.nodes["row"][self._places :]
        ]
        found = origins != _NO_ORIGIN
        return self._places + np.nonzero(found)[0], origins[found]

    def _origins(self, cause: GameCause) -> list[int]:
        """Where a cause enters the first frame. A TIA register has also shaped what is already drawn."""
        if cause.kind == "rom":
            return [self._origin_at[cause.index]]
        shaped = [cause.kind == "tia" and cause.index in registers for registers in SHAPED_BY]
        return [*self._places_of.get(cause, ()), *(DRAWN + np.flatnonzero(shaped))]


def _carry_back(chops: Bits, frame: Frame, sources: Bits, fleeting: list[int]) -> None:
    """Move chops, (origins, instructions, words), from the places that a frame wrote to their sources."""
    written, whole = np.flatnonzero(frame.last_defs >= len(frame.last_defs)), chops.reshape(len(chops), 1, -1)
    live = written[whole[written, 0].any(axis=1)]
    later = whole[live, 0]
    chops[[*live, *fleeting]] = 0
    scatter(sources[frame.last_defs[live]], np.zeros(len(live), np.intp), later, whole)


def _keys(rows: np.ndarray) -> NDArray[np.int64]:
    return (rows["code"].astype(np.int64) << 16) | rows["pc"]


def _pack(members: NDArray[np.bool_]) -> Bits:
    padded = np.pad(members, ((0, 0), (0, -members.shape[1] % 64)))
    return np.packbits(padded, axis=-1, bitorder="little").view(np.uint64)


def _union(sets: Bits) -> Bits:
    return np.asarray(np.bitwise_or.reduce(sets))
