"""The 6502 as a circuit with a bus."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.chip.kernels.clocking import run_on_memory
from core.chip.kernels.records import DRIVER
from core.chip.netlist import BUS, CLOCK
from core.chip.simulator import Rows, Simulator
from core.chip.visual6502 import NetlistSource, load_netlist
from core.support.checks import as_array, briefly
from core.support.errors import WorkbenchError

MEMORY_SIZE = 0x10000
_IN_RESET = {"res": 0, CLOCK: 1, "rdy": 1, "so": 0, "irq": 1, "nmi": 1}
_RESET_HALF_CYCLES = 16
_FLAGS = (0, 1, 2, 3, 6, 7)


class Processor(Simulator):
    """A cycle is the clock low, when the address appears, and then high, when the data moves."""

    def __init__(self, netlist: NetlistSource) -> None:
        super().__init__(load_netlist(netlist))
        if missing := [pin for pin in (*_IN_RESET, *BUS) if pin not in self.netlist.names]:
            raise WorkbenchError(
                f"The netlist {self.netlist.title!r} is no 6502: it has no pin {missing[0]!r}."
            )

    @property
    def address(self) -> int:
        """The 16 address pins."""
        return self.read("ab")

    @property
    def data(self) -> int:
        """The 8 data pins."""
        return self.read("db")

    @property
    def reading(self) -> bool:
        """Whether this cycle reads. Otherwise it writes."""
        return bool(self.read("rw"))

    @property
    def fetching(self) -> bool:
        """Whether this cycle fetches an opcode."""
        return bool(self.read("sync"))

    @property
    def registers(self) -> dict[str, int]:
        """A, X, Y, SP, P and PC. An instruction's result arrives in the cycle after the next fetch."""
        held = {name: self.read(name) for name in ("A", "X", "Y", "SP")}
        flags = 0x30 | sum(self.read(f"p{bit}") << bit for bit in _FLAGS)
        return held | {"P": flags, "PC": self.read("PC")}

    def vary_inputs(self, rng: np.random.Generator) -> None:
        """Its inputs are the bus's to drive."""

    def _reset(self) -> None:
        """Switch on, and hold reset for eight cycles. The first opcode is fetched in the ninth after."""
        levels = self._field("level")
        levels[:], levels[self.netlist.rails[1]] = 0, -1
        for pin, level in _IN_RESET.items():
            levels[DRIVER + self.netlist.names[pin]] = -level
        self._field("answer")[:] = 0
        self._revive()
        for _ in range(_RESET_HALF_CYCLES):  # From all low the chip rings, until the clock cures it.
            self._tick_in_reset()
            self._revive()
        self.drive("res", 1)
        self._copies["half_cycles"] = 0

    def _tick_in_reset(self) -> None:
        Simulator._advance(self, np.empty(0, np.uint16), np.empty((1, 0, self.words), np.int64))


class Chip(Processor):
    """A bare 6502 on 64 KB of RAM, simulated transistor by transistor, just out of reset.

    Make one with `wb.Chip(memory, netlist=folder)`, and call `half_step()`. The first opcode is fetched in
    the 17th and 18th half-cycles. `address`, `data` and `reading` are the pins, and `nodes` all the levels.

    Args:
        memory: 65,536 bytes, with the reset vector at $FFFC. They are copied.
        netlist: A folder with the three files of visual6502, or a `Netlist`. By default they are downloaded.
    """

    def __init__(self, memory: ArrayLike | bytes, netlist: NetlistSource = None) -> None:
        self._memory = _checked_memory(memory)[None]
        super().__init__(netlist)
        self._reset()

    @property
    def memory(self) -> NDArray[np.uint8]:
        """The RAM itself, uint8 (65536,), which may be written to."""
        return self._memory[0]

    def fork(self, lanes: int = 1) -> Self:
        forked = super().fork(lanes)
        forked._memory = np.tile(self.memory, (lanes, 1))
        return forked

    def _advance(self, watched: NDArray[np.uint16], trace: Rows, writable: bool = True) -> None:
        run_on_memory(self._tables, self._copies, self._memory, writable, watched, trace)

    def _tick_in_reset(self) -> None:
        self._advance(np.empty(0, np.uint16), np.empty((1, 0, self.words), np.int64), writable=False)

    def _decisive(self) -> list[bytes]:
        return [*super()._decisive(), self.memory.tobytes()]


def _checked_memory(memory: Any) -> NDArray[np.uint8]:
    try:
        cells = np.frombuffer(memory, np.uint8) if isinstance(memory, bytes) else as_array(memory)
    except ValueError:
        cells = np.empty(0)
    if (
        cells.shape != (MEMORY_SIZE,)
        or cells.dtype.kind not in "iu"
        or not 0 <= cells.min() <= cells.max() < 256
    ):
        given = f"{len(cells):,}" if cells.ndim == 1 and len(cells) != MEMORY_SIZE else briefly(memory)
        raise WorkbenchError(f"A chip's memory is 65,536 bytes, each from 0 to 255, not {given}.")
    return cells.astype(np.uint8)
