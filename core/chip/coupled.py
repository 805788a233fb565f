"""The 6502's transistors in a console's socket."""

import copy
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.chip.kernels.consoles import NOT_YET, SOCKET, run_on_consoles
from core.chip.netlist import Netlist
from core.chip.processor import MEMORY_SIZE, Chip, Processor
from core.chip.simulator import STRETCH, Rows, Stuck
from core.chip.visual6502 import NetlistSource, load_netlist
from core.support.checks import briefly, listed
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet
from core.vcs.console.actions import Action
from core.vcs.console.console import Console
from core.vcs.console.controls import input_word
from core.vcs.console.state import chip_view
from core.vcs.console.wiring import cartridge_ram_parts, copy_machine
from core.vcs.debugger.debugger import Debugger
from core.vcs.hardware.machine import COLLISIONS, CYCLES_PER_LINE, STATE
from core.vcs.hardware.sites import paint_pending
from core.vcs.study.causes import GameCause

_FRAMES_AHEAD = 600
"""How many of a debugger's coming inputs are taken over."""
_LOADER_AT, _LOADER_HALF_CYCLES = 0x200, 49
_USUAL_FRAME = 2 * 262 * CYCLES_PER_LINE
_PLAYED_FRAMES, _INSTRUCTIONS_INTO_FRAME, _FRAMES_PER_ACTION = (60, 600), 8000, 4


class ConsoleChip(Processor):
    """The 6502's transistors, going on from a moment of a game with the same TIA, RIOT and cartridge.

    `wb.ConsoleChip(debugger, folder)` stands in the first half of the next opcode's fetch. Step it with
    `half_step()`, `step_instruction()` or `step_frame()`, perhaps after a `lesion`, and see `console.screen`.

    Args:
        source: A `Debugger` or a `Console`, which is left as it is.
        netlist: A folder with the three files of visual6502, or a `Netlist`. By default they are downloaded.
        actions: For this frame and the next ones; the last is kept. By default the debugger's, or else NOOP.

    Attributes:
        console: Its own, for the RAM and the picture. That one's CPU is idle, and must not be stepped.
        sockets: What each lane's bus has done, as `SOCKET` records.
    """

    def __init__(
        self, source: Debugger | Console, netlist: NetlistSource = None, actions: Iterable[int] | None = None
    ) -> None:
        if not isinstance(source, Debugger | Console):
            raise WorkbenchError(f"A chip goes on from a Debugger or a Console, not from {briefly(source)}.")
        self.console = copy.copy(source.console if isinstance(source, Debugger) else source)
        if self.console.jammed:
            raise WorkbenchError("The CPU is halted by a JAM, so the chip has nothing to go on from.")
        if actions is None and isinstance(source, Debugger):
            words = source.next_actions(_FRAMES_AHEAD)
        else:
            words = [input_word(action) for action in listed(() if actions is None else actions)]
        self._actions = np.array([self.console._word(word) for word in words or [Action.NOOP]], np.int64)

        loaded = _loaded(self.console, load_netlist(netlist))
        self.netlist, self.lanes, self._tables, self._copies = (
            loaded.netlist,
            1,
            loaded._tables,
            loaded._copies,
        )
        self._copies["half_cycles"] = 0
        self.sockets = np.zeros(1, SOCKET)
        self.sockets[["vsync_at", "booted_at", "differs_at"]] = (NOT_YET,) * 3
        self._own: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None
        """A machine, and each lane's state and further cartridge RAM. A single lane uses the console's."""

    @classmethod
    def switched_on(
        cls,
        console: Console,
        netlist: NetlistSource = None,
        lesions: Sequence[int] = (),
        stuck: Stuck = "off",
    ) -> Self:
        """From power-on, through the chip's own reset. Lane 0 is healthy, and each lesion has the next."""
        console = copy.copy(console)
        console.power_on()
        chip = cls(console, netlist).fork(1 + len(lesions))
        if len(lesions):
            chip.lesion_each(lesions, stuck, first_lane=1)
        chip._reset()
        return chip

    @property
    def frames(self) -> int:
        """How many have ended since the chip took over."""
        return int(self.sockets["frames"][0])

    @property
    def cycle(self) -> int:
        """The cycles that have ended in this frame. A scanline has 76."""
        return int(self._consoles()[1]["cpu"]["cycle"][0])

    @property
    def waiting(self) -> bool:
        """Whether WSYNC holds the chip."""
        return not self.read("rdy")

    @property
    def ram(self) -> NDArray[np.uint8]:
        """A copy of every lane's RAM, uint8 (lanes, 128)."""
        return self._consoles()[1]["ram"].copy()

    def step_instruction(self) -> None:
        """Go to the next fetch, past any WSYNC, or give up after two lines: `chip.step_instruction()`."""
        for _ in range(4 * CYCLES_PER_LINE):
            self.half_step()
            if not self.clock and self.fetching and not self.waiting:
                return

    def step_frame(self, *, progress: Progress = quiet) -> None:
        """Go to the end of the frame, or to where the chip rings: `chip.step_frame()`. It takes seconds."""
        frames, began = self.frames, self.half_cycles
        while self.frames == frames and not self.ringing:
            progress(min((self.half_cycles - began) / _USUAL_FRAME, 1))
            self._within_frame(np.empty(0, np.uint16), np.empty((STRETCH, 0, self.words), np.int64))

    def fork(self, lanes: int = 1) -> Self:
        """With more than one lane, nothing is drawn and `console` is not kept up, which is much quicker."""
        forked, (machine, states, extra_ram) = super().fork(lanes), self._consoles()
        forked.sockets, forked._own = self.sockets[:1].repeat(lanes), None
        first = states[:1].view(np.uint8)  # As bytes, since numpy copies records field by field.
        if lanes > 1:
            machine = copy_machine(machine)
            machine["detail"], machine["sound"]["on"] = COLLISIONS, False
            forked._own = machine, np.tile(first, lanes).view(STATE), extra_ram[:1].repeat(lanes, axis=0)
        else:
            forked.console = copy.copy(self.console)
            chip_view(forked.console._machine)[:], forked._consoles()[2][:] = first, extra_ram[:1]
        return forked

    @property
    def activity_digest(self) -> str:
        rom = self.console.rom
        return repr((self.netlist.digest, rom.md5, rom.scheme, rom.game, self.lesions))

    def elsewhere(self, rng: np.random.Generator) -> Self:
        """At a random instruction of random play from the game's start."""
        console = Console(self.console.rom)
        actions = rng.integers(len(Action), size=_PLAYED_FRAMES[1]).repeat(_FRAMES_PER_ACTION).tolist()
        played = int(rng.integers(*_PLAYED_FRAMES))
        for action in actions[:played]:
            console.step(action)
            if console.game_over:
                console.reset()
        console.trace(actions[played], 1 + int(rng.integers(_INSTRUCTIONS_INTO_FRAME)))
        chip = type(self)(console, self.netlist, actions[played : played + _FRAMES_AHEAD])
        for transistor, stuck in self.lesions.items():
            chip.lesion(transistor, stuck)
        return chip

    def _consoles(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        machine = self.console._machine
        return self._own or (machine, chip_view(machine).view(STATE), cartridge_ram_parts(machine)[1][None])

    def _advance(self, watched: NDArray[np.uint16], trace: Rows) -> None:
        while len(trace):
            trace = trace[self._within_frame(watched, trace) :]

    def _within_frame(self, watched: NDArray[np.uint16], trace: Rows) -> int:
        frames = self.frames
        done: int = run_on_consoles(
            self._tables, self._copies, *self._consoles(), self.sockets, self._actions, watched, trace
        )
        if self.lanes == 1:
            if self.frames > frames:
                self.console._count_frame()
            elif self.console.mid_frame:
                paint_pending(self.console._machine)
        return done

    def _decisive(self) -> list[bytes]:
        (_, states, extra_ram), socket = self._consoles(), self.sockets[0]
        parts = states[:1].view(np.uint8), extra_ram[0], self._actions, socket["wait"], socket["frames"]
        return [*super()._decisive(), self.console.rom.image, *(part.tobytes() for part in parts)]


def _loaded(console: Console, netlist: Netlist) -> Chip:
    """A chip with the console's registers. It gets them from a short program, which ends in RTI."""
    a, x, y, sp, status = (console.get(GameCause.cpu(name)) for name in ("A", "X", "Y", "SP", "P"))
    pc, memory = int(console._machine["cpu"]["pc"][0]), np.zeros(MEMORY_SIZE, np.uint8)
    program = [0xA2, (sp - 3) & 0xFF, 0x9A, 0xA9, a, 0xA2, x, 0xA0, y, 0x40]  # LDX TXS LDA LDX LDY RTI
    memory[_LOADER_AT : _LOADER_AT + len(program)] = program
    memory[0xFFFC:0xFFFE] = _LOADER_AT & 0xFF, _LOADER_AT >> 8
    memory[0x100 + (np.arange(sp - 2, sp + 1) & 0xFF)] = status, pc & 0xFF, pc >> 8
    chip = Chip(memory, netlist)
    chip.advance(_LOADER_HALF_CYCLES)
    return chip
