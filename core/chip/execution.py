"""How the transistors carry out one instruction."""

import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.chip.coupled import ConsoleChip
from core.chip.netlist import Netlist
from core.chip.visual6502 import NetlistSource
from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet
from core.vcs.console.controls import Controls
from core.vcs.debugger.debugger import Debugger

_FRAMES_SEARCHED = 120
_MOST_CYCLES = 200
_ADDRESS_PINS = 0x1FFF


@dataclass(frozen=True, eq=False)
class ChipExecution:
    """One instruction, from its opcode's fetch to the cycle after the next one's, when its result arrives.

    Attributes:
        netlist: The chip's.
        address: Of the opcode.
        opcode: The byte there.
        levels: Every node's at the end of each half-cycle, bool (half-cycles, nodes). The first has the clock
            low. Cycles that WSYNC repeats are left out.
    """

    netlist: Netlist
    address: int
    opcode: int
    levels: NDArray[np.bool_]

    @property
    def own(self) -> slice:
        """The rows of `levels` in which its opcode is in the instruction register."""
        return slice(2, len(self.levels) - 2)

    @property
    def cycles(self) -> int:
        return len(self.levels[self.own]) // 2

    @property
    def decode_lines(self) -> list[int]:
        """Those that it raised, in the order of their rising. Some rise for every instruction."""
        return self._raised(list(self.netlist.decode_lines), self.levels[self.own])

    @property
    def control_lines(self) -> list[int]:
        """The lines that drive the data path, and were high in its cycles or the half-cycle after them."""
        lines = dict.fromkeys(node for name, node in self.netlist.names.items() if name.startswith("dpc"))
        return self._raised(list(lines), self.levels[2:-1])

    @property
    def switches(self) -> NDArray[np.int64]:
        """How often each node changed after the fetch, (nodes,). It is 0 for all but gate nodes and pins."""
        counts = np.zeros(self.netlist.size, np.int64)
        counts[self.netlist.observable] = np.diff(self.levels[1:, self.netlist.observable], axis=0).sum(
            axis=0
        )
        return counts

    @property
    def nodes(self) -> NDArray[np.intp]:
        """Those that switched. Some did so for its neighbours, which overlap it by a cycle."""
        return np.flatnonzero(self.switches)

    @staticmethod
    def _raised(lines: list[int], levels: NDArray[np.bool_]) -> list[int]:
        return sorted(
            (line for line in lines if levels[:, line].any()), key=lambda line: levels[:, line].argmax()
        )


def next_execution(chip: ConsoleChip) -> ChipExecution:
    """The instruction that a chip is about to fetch, or else the one after. The chip is left as it is."""
    chip = chip.fork()
    if chip.clock or chip.waiting or not chip.fetching:
        chip.step_instruction()
    address, fetches = chip.address, 0
    rows: list[NDArray[np.bool_]] = []
    for _ in range(_MOST_CYCLES):
        low, waits = chip.nodes, chip.waiting and chip.reading
        chip.half_step()
        if not waits:
            if not rows:
                opcode = chip.data
            rows += [low, chip.nodes]
            if fetches == 2:
                return ChipExecution(chip.netlist, address, opcode, np.array(rows))
            fetches += chip.fetching
        chip.half_step()
    raise WorkbenchError(f"The chip never finishes the instruction at ${address:04X}.")


def execution_at(
    debugger: Debugger,
    address: int,
    netlist: NetlistSource = None,
    *,
    offset: int | None = None,
    progress: Progress = quiet,
) -> ChipExecution:
    """The instruction at an address, the next time that it runs. The debugger is left as it is.

    Args:
        debugger: From whose present moment it is looked for, with the coming inputs.
        address: Of its opcode, in any mirror.
        netlist: As for `ConsoleChip`.
        offset: Of its opcode in the ROM's image, to tell banks apart.
        progress: Called with the share of the search that is done.
    """
    address, console = whole_number(address, "An address", 0, 0xFFFF), copy.copy(debugger.console)
    actions = [Controls.from_word(word) for word in debugger.next_actions(_FRAMES_SEARCHED + 1)]
    for frame, action in enumerate(actions[:-1]):
        progress(frame / _FRAMES_SEARCHED)
        before, rows = console.save(), console.trace(action)
        found = (rows["pc"] ^ address) & _ADDRESS_PINS == 0 if offset is None else rows["code"] == offset
        if found.any():
            console.restore(before)
            if found.argmax():
                console.trace(action, int(found.argmax()))
            return next_execution(ConsoleChip(console, netlist, actions[frame:]))
    raise WorkbenchError(
        f"The instruction at ${address:04X} does not run in the next {_FRAMES_SEARCHED} frames."
    )
