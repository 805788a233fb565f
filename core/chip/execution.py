"""How the transistors carry out one instruction."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from core.chip.coupled import ConsoleChip
from core.chip.netlist import Netlist
from core.chip.visual6502 import NetlistSource
from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet
from core.vcs.console.console import Console
from core.vcs.console.controls import Controls
from core.vcs.console.state import State
from core.vcs.debugger.addresses import bank_size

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
        forced: Whether the game did not reach it, so that the chip was made to jump there.
    """

    netlist: Netlist
    address: int
    opcode: int
    levels: NDArray[np.bool_]
    forced: bool = False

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
    console: Console,
    inputs: Sequence[int],
    address: int,
    netlist: NetlistSource = None,
    *,
    offset: int | None = None,
    progress: Progress = quiet,
) -> ChipExecution:
    """The instruction at an address, the next time that it runs. The console is left as it is.

    If it does not run, but has an `offset`, it is `forced` at the first moment at which its bank runs.

    Args:
        console: From whose present moment it is looked for.
        inputs: Of the frames to search, as from `Debugger.next_actions`.
        address: Of its opcode, in any mirror.
        netlist: As for `ConsoleChip`.
        offset: Of its opcode in the ROM's image, to tell banks apart.
        progress: Called with the share of the search that is done.
    """
    address, console = whole_number(address, "An address", 0, 0xFFFF), copy.copy(console)
    actions, size, in_bank = [Controls.from_word(word) for word in inputs], bank_size(console.rom), None

    def run_from(state: State, frame: int, row: int, jump: int | None = None) -> ChipExecution:
        console.restore(state)
        if row:
            console.trace(actions[frame], row)
        if jump is not None:
            console._machine["cpu"]["pc"] = jump
        return next_execution(ConsoleChip(console, netlist, actions[frame:]))

    for frame, action in enumerate(actions):
        progress(frame / len(actions))
        before, rows = console.save(), console.trace(action)
        found = (rows["pc"] ^ address) & _ADDRESS_PINS == 0 if offset is None else rows["code"] == offset
        if found.any():
            return run_from(before, frame, int(found.argmax()))
        if offset is not None and not in_bank and (near := rows["code"] // size == offset // size).any():
            row = int(near.argmax())
            in_bank = before, frame, row, int(rows["pc"][row]) - int(rows["code"][row]) + offset
    if in_bank:
        return replace(run_from(*in_bank), forced=True)
    raise WorkbenchError(f"The instruction at ${address:04X} does not run in the next {len(actions)} frames.")
