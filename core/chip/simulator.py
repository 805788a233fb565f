"""A netlist at work: one copy of it, or up to 512 in bit-sliced lanes."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.chip.kernels.clocking import run_bare
from core.chip.kernels.lanes import MOST_LANES, WORD, WORDS
from core.chip.kernels.records import DRIVER, FREE, MOST_NODES, copies_record
from core.chip.kernels.switches import resettle
from core.chip.netlist import CLOCK, Netlist, Node
from core.chip.tables import tables_of
from core.support.checks import briefly, listed, whole_number
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet

Stuck = Literal["off", "on"]
Rows = NDArray[np.int64]
"""(..., words): a bit for each lane."""

MOST_HALF_CYCLES = 10**9
STRETCH = 256
"""The half-cycles between two reports of progress."""
_CACHE_LINE = 64


class Simulator:
    """A netlist simulated at switch level. It starts with every node and input low, and then settles.

    Args:
        netlist: A `Netlist`.

    Attributes:
        netlist: That one.
        lanes: How many copies run side by side: 1, unless it is a `fork`. What is read is of the first.

    Example:
        adder = wb.Simulator(wb.demo_netlist("adder"))
        adder.drive("a", 5)
        adder.drive("b", 9)
        assert adder.read("sum") == 14
    """

    def __init__(self, netlist: Netlist) -> None:
        if not isinstance(netlist, Netlist):
            raise WorkbenchError(f"A circuit is made of a Netlist, not of {briefly(netlist)}.")
        self.netlist, self.lanes = netlist, 1
        self._tables, self._copies = tables_of(netlist), _blank_copies(1)
        self._field("level")[netlist.rails[1]] = -1
        self._revive()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.netlist.title}, half-cycle {self.half_cycles}>"

    def __copy__(self) -> Self:
        return self.fork()

    # Running

    def half_step(self) -> None:
        """Invert the clock, settle, and let whatever is on the bus answer: `chip.half_step()`."""
        self.advance(1)

    def run(
        self, half_cycles: int, watch: Iterable[Node] = (), *, progress: Progress = quiet
    ) -> NDArray[np.bool_]:
        """Make many half-steps.

        Args:
            half_cycles: How many.
            watch: Nodes, by name or number. A bus stands for its nodes, lowest bit first.
            progress: Called with the share done.

        Returns:
            The watched nodes' levels after each, (half_cycles, nodes).

        Example:
            waves = wb.Simulator(wb.demo_netlist("counter")).run(32, ["clk0", "q0", "q1"])
        """
        count = whole_number(half_cycles, "The number of half-cycles", 0, MOST_HALF_CYCLES)
        nodes = [node for name in listed(watch, what="nodes") for node in self.netlist.bits(name)]
        levels = np.empty((count, len(nodes)), bool)
        for done in range(0, count, STRETCH):
            progress(done / count)
            levels[done : done + STRETCH] = self.advance(min(STRETCH, count - done), nodes)[..., 0] & 1
        return levels

    def advance(self, half_cycles: int, nodes: ArrayLike = ()) -> Rows:
        """`run` for every lane, packed as (half_cycles, nodes, words); see `unpacked`. Nothing is checked."""
        watched = np.array(nodes, np.uint16)
        trace = np.empty((half_cycles, len(watched), self.words), np.int64)
        self._advance(watched, trace)
        return trace

    def _advance(self, watched: NDArray[np.uint16], trace: Rows) -> None:
        run_bare(self._tables, self._copies, watched, trace)

    def drive(self, name: str, value: int) -> None:
        """Put a number on an input or a bus of inputs, in every lane, and settle: `adder.drive("a", 5)`."""
        nodes = self.netlist.bits(name)
        if not set(nodes) <= {self.netlist.names[pin] for pin in self.netlist.inputs}:
            raise WorkbenchError(f"{name!r} is not an input; those are {', '.join(self.netlist.inputs)}.")
        value = whole_number(value, f"The value of {name!r}", 0, 2 ** len(nodes) - 1)
        self._field("level")[DRIVER + np.array(nodes)] = -(value >> np.arange(len(nodes))[:, None] & 1)
        self._resettle(nodes)

    def fork(self, lanes: int = 1) -> Self:
        """A separate circuit with so many copies of the first lane, lesions and all: `chip.fork(512)`."""
        forked = object.__new__(type(self))
        vars(forked).update(vars(self), lanes=whole_number(lanes, "The number of lanes", 1, MOST_LANES))
        forked._copies = _blank_copies(lanes)
        sites = np.flatnonzero(self._field("slot") != FREE)
        for name, rows in ("level", slice(None)), ("held", sites), ("held_high", sites):
            forked._field(name)[rows] = -(self._field(name)[rows, :1] & 1)
        for name in "live", "ringing":
            forked._field(name)[:] = packed(np.full((lanes, 1), self._field(name)[0, 0] & 1), forked.words)
        forked._field("slot")[sites] = sites
        forked._field("answer")[:] = self._field("answer")[0]
        forked._copies["half_cycles"] = self.half_cycles
        return forked

    # Looking

    @property
    def half_cycles(self) -> int:
        """How many it has made."""
        return int(self._copies["half_cycles"][0])

    @property
    def clock(self) -> bool:
        """Whether the clock is driven high."""
        return bool(self._field("level")[DRIVER + self._tables["clock"][0], 0] & 1)

    @property
    def nodes(self) -> NDArray[np.bool_]:
        """A copy of every node's level, bool (nodes,), by the netlist's numbers."""
        return (self._field("level")[: self.netlist.size, 0] & 1).astype(bool)

    @property
    def conducting(self) -> NDArray[np.bool_]:
        """Whether each transistor conducts, bool (transistors,)."""
        return (self.rows(MOST_NODES + np.arange(len(self.netlist.gates)))[:, 0] & 1).astype(bool)

    @property
    def ringing(self) -> bool:
        """Whether it has failed to settle. It then stands still until it is healed."""
        return bool(self._field("ringing")[0, 0] & 1)

    def read(self, name: Node) -> int:
        """The number on a register, a bus or one node: `chip.read("x")`."""
        levels = self._field("level")[self.netlist.bits(name), 0].tolist()
        return sum((level & 1) << bit for bit, level in enumerate(levels))

    @property
    def digest(self) -> str:
        """A SHA-256 of all that decides the first lane's future."""
        return hashlib.sha256(b"".join(self._decisive())).hexdigest()

    def _decisive(self) -> list[bytes]:
        fields = (self._field(name)[:, 0] & 1 for name in ("level", "live", "held", "held_high"))
        return [self.netlist.digest.encode(), *(np.packbits(field).tobytes() for field in fields)]

    # Lesions

    def lesion(self, transistor: int, stuck: Stuck = "off") -> None:
        """Break a transistor, in every lane. Its gate node goes on as before.

        Args:
            transistor: Its number.
            stuck: "off" never conducts, and "on" always does.

        Example:
            wb.Simulator(wb.demo_netlist("adder")).lesion(3, "on")
        """
        site = MOST_NODES + self.netlist.transistor(transistor)
        self.hold([site], -1, -(checked_stuck(stuck) == "on"))

    def lesion_each(self, transistors: Sequence[int], stuck: Stuck = "off", first_lane: int = 0) -> None:
        """Break one transistor in each lane from `first_lane` on: `chip.fork(2).lesion_each([3, 4])`."""
        numbers = [self.netlist.transistor(each) for each in listed(transistors)]
        whole_number(first_lane, "The first lane", 0, self.lanes - 1)
        whole_number(len(numbers), "The number of lesions", 0, self.lanes - first_lane)
        sites, columns = np.unique(MOST_NODES + np.array(numbers, int), return_inverse=True)
        broken = np.zeros((self.lanes, len(sites)), bool)
        broken[first_lane + np.arange(len(numbers)), columns] = True
        (held, high), lanes = self.holds(sites), packed(broken, self.words)
        self.hold(sites, held | lanes, high | lanes if checked_stuck(stuck) == "on" else high & ~lanes)

    def heal(self, transistor: int | None = None) -> None:
        """Mend a transistor, or all of them: `chip.heal()`. The harm that was done stays."""
        every = np.arange(len(self.netlist.gates))
        sites = MOST_NODES + (every if transistor is None else self.netlist.transistor(transistor))
        self._field("held")[sites] = self._field("held_high")[sites] = 0
        self._field("slot")[sites] = FREE
        self._revive()

    @property
    def lesions(self) -> dict[int, Stuck]:
        """How each broken transistor is stuck, by its number."""
        held, high = (self._field(name)[MOST_NODES:, 0] & 1 for name in ("held", "held_high"))
        return {int(each): "on" if high[each] else "off" for each in np.flatnonzero(held)}

    # All the lanes at once. A site is a node, or `MOST_NODES` plus a transistor.

    @property
    def words(self) -> int:
        return self._field("live").shape[1]

    @property
    def rung(self) -> NDArray[np.bool_]:
        """Which lanes have rung, (lanes,)."""
        return unpacked(self._field("ringing"), self.lanes)[:, 0].astype(bool)

    def rows(self, sites: NDArray[np.intp]) -> Rows:
        """The levels of nodes and whether transistors conduct, (sites, words)."""
        nodes = np.where(sites < MOST_NODES, sites, self.netlist.gates[np.maximum(sites - MOST_NODES, 0)])
        held, high = self.holds(sites)
        return (self._field("level")[nodes] & ~held) | high

    def holds(self, sites: NDArray[np.intp]) -> tuple[Rows, Rows]:
        """The lanes in which each site is held, and those in which it is held high."""
        return self._field("held")[sites], self._field("held_high")[sites]

    def hold(self, sites: ArrayLike, held: Rows | int, high: Rows | int) -> None:
        """Replace the `holds` of these sites, and settle. A node that is released keeps its charge."""
        sites = np.asarray(sites)
        self._field("held")[sites], self._field("held_high")[sites] = held, high & held
        self._field("slot")[sites] = np.where(self._field("held")[sites].any(axis=1), sites, FREE)
        self._resettle(sites)

    def retire(self, lanes: NDArray[np.bool_]) -> None:
        """Spend no more work on these lanes, (lanes,)."""
        self._field("live")[:] &= ~packed(lanes[:, None], self.words)

    # Ordinary activity, for recordings

    @property
    def activity_digest(self) -> str:
        """Circuits that have the same one go to the same places with `elsewhere`."""
        return self.digest

    def elsewhere(self, rng: np.random.Generator) -> Self:
        """A copy at a random moment of its ordinary activity."""
        moved = self.fork()
        moved.vary_inputs(rng)
        moved.run(int(rng.integers(STRETCH)))
        return moved

    def vary_inputs(self, rng: np.random.Generator) -> None:
        """Draw anew the inputs that nothing else drives."""
        for pin in self.netlist.inputs:
            if pin != CLOCK:
                self.drive(pin, int(rng.integers(2)))

    def _field(self, name: str) -> np.ndarray:
        return self._copies[name][0]

    def _resettle(self, sites: ArrayLike) -> None:
        resettle(self._tables, self._copies, np.array(sites, np.int64))

    def _revive(self) -> None:
        """Let every lane go on, though it has rung."""
        self._field("live")[:] = packed(np.ones((self.lanes, 1), bool), self.words)
        self._field("ringing")[:] = 0
        self._resettle(np.arange(self.netlist.size))


def checked_stuck(stuck: Stuck) -> Stuck:
    if not isinstance(stuck, str) or stuck not in ("off", "on"):
        raise WorkbenchError(f"A transistor is stuck 'off' or 'on', not {briefly(stuck)}.")
    return stuck


def packed(bits: NDArray, words: int) -> Rows:
    """From (lanes, sites) to (sites, words)."""
    wide = np.zeros((bits.shape[1], WORD * words), bool)
    wide[:, : len(bits)] = bits.T
    return np.packbits(wide, axis=1, bitorder="little").view(np.int64)


def unpacked(rows: Rows, lanes: int) -> NDArray[np.int8]:
    """From (..., words) to (lanes, ...). Bytes are moved before bits, which is eight times less to move."""
    groups = np.ascontiguousarray(np.moveaxis(rows.view(np.int8), -1, 0)[: -(-lanes // 8)])
    shifts = np.arange(min(lanes, 8), dtype=np.int8).reshape(-1, *[1] * (rows.ndim - 1))
    return ((groups[:, None] >> shifts) & 1).reshape(len(groups) * len(shifts), *rows.shape[:-1])[:lanes]


def _blank_copies(lanes: int) -> np.ndarray:
    """A wide row then lies in one cache line."""
    record = copies_record(1 if lanes <= WORD else WORDS)
    room = np.zeros(record.itemsize + _CACHE_LINE, np.uint8)
    copies = room[-room.ctypes.data % _CACHE_LINE :][: record.itemsize].view(record)
    copies["lanes"], copies["slot"] = lanes, FREE
    return copies
