"""Changing a run: its RAM, registers and switches."""

import numpy as np
from numpy.typing import NDArray

from core.vcs.console.actions import Switches
from core.vcs.console.console import Console
from core.vcs.debugger.stepping import Stepper
from core.vcs.study.causes import byte
from core.vcs.timeline.edits import Edit, EditKind, cartridge_cell, register_name, register_value

Cell = int | str
"""A RAM index (49), an address (0xB1, "$B1", "0xB1") or a name."""


class Editor(Stepper):
    """The part of `Debugger` that changes the machine. Each edit is an event on the timeline."""

    @property
    def console(self) -> Console:
        """The machine as it is now, to read or for `wb.Task(debugger.console)`. Never edit it directly."""
        return self.timeline.console

    @property
    def ram(self) -> NDArray[np.uint8]:
        """A copy of the RAM at the present position, uint8 (128,): `debugger.ram[49]`."""
        return self.console.ram

    @property
    def clamps(self) -> dict[int, int]:
        """The value that each clamped cell is held at here, by RAM index: `debugger.clamps.get(49)`."""
        return self.console.clamps

    def poke(self, cell: Cell, value: int) -> None:
        """Write a cell once. `last_overwrite` tells if the game writes over it.

        Args:
            cell: A RAM index (49), an address (0xB1, "$B1") or a name.
            value: A byte, 0 to 255.

        Example:
            debugger.poke("$B1", 120)
        """
        self._edit(EditKind.POKE, self.names.cell(cell), byte(value))

    def poke_cartridge(self, cell: int, value: int) -> None:
        """Write a cell of the cartridge's own RAM once.

        Args:
            cell: Its index in `console.cartridge_ram`, which counts through the RAM's banks.
            value: A byte, 0 to 255.

        Example:
            wb.Debugger("elevator_action").poke_cartridge(5, 120)
        """
        self._edit(EditKind.CARTRIDGE_POKE, cartridge_cell(self.console.rom, cell), byte(value))

    def clamp(self, cell: Cell, value: int | None = None) -> None:
        """Hold a cell at a value, from here until it is released.

        Args:
            cell: A RAM index (49), an address (0xB1, "$B1") or a name.
            value: A byte; by default the cell's present one.

        Example:
            debugger.clamp(49, 120)
        """
        cell = self.names.cell(cell)
        self._edit(EditKind.CLAMP, cell, byte(self.ram[cell] if value is None else value))

    def release(self, cell: Cell) -> None:
        """End the clamp, if any, of a cell given by index, address or name: `debugger.release(49)`."""
        if (cell := self.names.cell(cell)) in self.clamps:
            self._edit(EditKind.RELEASE, cell)

    def set_register(self, name: str, value: int) -> None:
        """Set a register of the CPU, the TIA or the RIOT.

        Args:
            name: A key of `cpu`, `tia` or `riot` in `chips()`, in any case.
            value: A byte, or for "PC" an address.

        Example:
            debugger.set_register("COLUBK", 0x84)
        """
        name = register_name(name)
        self._edit(EditKind.REGISTER, value=register_value(name, value), register=name)

    def set_switches(self, switches: Switches) -> None:
        """Set the console's switches, until they are set again.

        Args:
            switches: All that are away from rest; `Switches.NONE` puts them back.

        Example:
            debugger.set_switches(wb.Switches.LEFT_DIFFICULTY_A)
        """
        if (value := byte(switches) & sum(Switches)) != self.console.switches:
            self._edit(EditKind.SWITCHES, value=value)

    def reset_game(self) -> None:
        """Finish a half-played frame and start a new game, on the same timeline: `debugger.reset_game()`."""
        self._edit_between_frames(EditKind.RESET)

    def power_cycle(self) -> None:
        """Finish a half-played frame, switch the console off and on, and stop before its first instruction.

        Patches hold, and so start-up code runs patched: `debugger.power_cycle()`.
        """
        self._edit_between_frames(EditKind.POWER)

    def undo(self) -> None:
        """Take back the latest edit or branch, if any, and go to where it was made: `debugger.undo()`."""
        self.timeline.undo()

    def redo(self) -> None:
        """Make again what `undo` last took back, if anything: `debugger.redo()`."""
        self.timeline.redo()

    def _edit_between_frames(self, kind: EditKind) -> None:
        if self.position.instruction:
            self.timeline.seek(self.position.frame + 1)
        self._edit(kind)

    def _edit(self, kind: EditKind, cell: int = -1, value: int = 0, register: str = "") -> None:
        self.timeline.edit(Edit(self.position, kind, cell, value, register))
