"""Looking at a run, without changing it."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from core.support.checks import as_path, listed, whole_number
from core.support.files import PathLike
from core.support.progress import Progress, quiet
from core.vcs.console.audio import SAMPLE_RATE, mix
from core.vcs.console.console import Console
from core.vcs.console.loudspeaker import write_wav
from core.vcs.console.objects import winners
from core.vcs.console.tones import Tone, tones
from core.vcs.debugger.activity import Activity, Heat, Overwrite
from core.vcs.debugger.addresses import bank_count, bank_size
from core.vcs.debugger.annotation.annotations import Annotations
from core.vcs.debugger.chips import Chips, inspect_chips
from core.vcs.debugger.disassembly import Line
from core.vcs.debugger.editing import Cell, Editor
from core.vcs.debugger.stepping import MOST_FRAMES
from core.vcs.debugger.write_log import WriteLog
from core.vcs.timeline.comparison import Comparer, Comparison
from core.vcs.timeline.edits import read_register
from core.vcs.timeline.listener import Listener
from core.vcs.timeline.picture import Beam, Painter, beam_of
from core.vcs.timeline.run import Branch


class Inspector(Editor):
    """The part of `Debugger` that reads the machine and its past. None of it changes the machine."""

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self._painter = Painter(self.console)
        self._listener = Listener(self.timeline)
        self._comparer = Comparer(self.timeline, self._painter)
        self._activity = Activity(self.timeline, self._tracer, self.names)
        self.annotations = Annotations(self.timeline, self.names, self.breakpoints.code_place)

    @property
    def previous_ram(self) -> NDArray[np.uint8]:
        """The RAM at the start of a half-played frame, or else a frame ago, to show changes against."""
        frame = max(self.position.frame - (not self.position.instruction), 0)
        return self.timeline.branch.ram(frame, frame)[0]

    @property
    def screen(self) -> NDArray[np.uint8]:
        """Palette indices, uint8 (height, 160): `debugger.screen[100, 80]`.

        In a half-drawn frame, the previous frame shows after the beam.
        """
        return self._painter.screen(self.timeline.branch, self.timeline.playhead)

    @property
    def beam(self) -> Beam:
        """Where the beam is, in the frame and on the screen: `scanline, cycle, x, y = debugger.beam`."""
        return beam_of(self.console)

    @property
    def objects(self) -> NDArray[np.uint8]:
        """The object that each pixel of `screen` shows, uint8 (height, 160): `ball = debugger.objects == 4`.

        0 to 6 stand for P0, P1, M0, M1, BL, PF and the background.
        """
        return winners(self._painter.objects(self.timeline.branch, self.timeline.playhead))

    @property
    def tones(self) -> list[Tone]:
        """Each sound channel's `control`, `divider`, `volume` and `pitch`: `print(debugger.tones[0])`."""
        return tones(self.console.save().chips["tia"]["registers"][0], self.console.tv_format)

    @property
    def waves(self) -> NDArray[np.uint8]:
        """Both channels' levels, 0 to 15, in the latest frame, uint8 (samples, 2): `debugger.waves[:, 0]`.

        In a half-played frame they end at the beam.
        """
        return self._listener.latest()

    def audio(
        self, first: int = 0, last: int | None = None, *, progress: Progress = quiet
    ) -> NDArray[np.uint8]:
        """The sound of a stretch of this branch. The same stretch always gives the same samples.

        Args:
            first: The frame at which it starts.
            last: The frame at which it ends, unplayed; by default the end of the branch.
            progress: Called with the share done.

        Returns:
            uint8 (samples,), as in `Console.audio`.

        Example:
            debugger.run(60)
            samples = debugger.audio(30, 60)
        """
        return np.concatenate([mix(levels) for levels in self._listener.frames(first, last, progress)])

    def save_wav(
        self, path: PathLike, first: int = 0, last: int | None = None, *, progress: Progress = quiet
    ) -> None:
        """Write the sound of a stretch of this branch as a TV would play it, in 16-bit mono.

        Args:
            path: The WAV file, which is replaced.
            first: The frame at which it starts.
            last: The frame at which it ends, unplayed; by default the end of the branch.
            progress: Called with the share done. Cancelling writes nothing.

        Example:
            debugger.run(60)
            debugger.save_wav("pong.wav")
        """
        frames = self._listener.frames(first, last, progress)
        write_wav(as_path(path), frames, SAMPLE_RATE[self.console.tv_format])

    def chips(self) -> Chips:
        """A copy of the chips' registers.

        Returns:
            `Chips`, whose `cpu`, `tia`, `riot` and `read_only` give values by name. It also has the `flags`,
            the `banks`, and the `sprites` and `playfield` that the registers would draw.

        Example:
            chips = debugger.chips()
            chips.cpu["PC"], chips.tia["COLUBK"], chips.flags["Z"]
        """
        return inspect_chips(self.console)

    def disassemble(
        self, address: int | str | None = None, bank: int | None = None, before: int = 16, after: int = 32
    ) -> list[Line]:
        """The code around an address.

        Args:
            address: A number, text such as "$F000", or a symbol; by default the PC.
            bank: By default that of the symbol; or else memory is read as it is mapped now.
            before: The most lines before the one at the address, up to 4096.
            after: The most lines after it.

        Returns:
            `Line`s in order, each with its `address`, `bank`, `data`, `label`, `text` and `cycles`, its
            `kind` and its `comment`. Bytes that are known to be data get a line each.

        Example:
            for line in debugger.disassemble(before=2, after=5):
                print(hex(line.address), line.text)
        """
        if address is None:
            address = read_register(self.console, "PC")
        if bank is not None:
            whole_number(bank, "The bank", 0, bank_count(self.rom) - 1)
        before, after = (whole_number(lines, "The number of lines", 0, 4096) for lines in (before, after))
        self._learn_code()
        address, bank = self.breakpoints.code_place(address, bank)
        return self.annotations.disassembler().around(address, bank, before, after)

    def locate(self, offset: int) -> tuple[int, int]:
        """Where the CPU sees a byte of the ROM.

        Args:
            offset: In the ROM's image.

        Returns:
            The address and the bank.

        Example:
            lines = debugger.disassemble(*debugger.locate(0x100))
        """
        self._learn_code()
        offset = whole_number(offset, "A ROM offset", 0, len(self.rom.image) - 1)
        return self.annotations.program().address_of(offset), offset // bank_size(self.rom)

    def _learn_code(self) -> None:
        coverage = self.annotations.gathered
        coverage.gather(self.annotations.patience)
        if frames := self.timeline.branch.frames:
            coverage.glance(self._tracer.trace(min(self.position.frame, frames - 1)))

    def heat(self, frames: int = 1) -> Heat:
        """How often the program has lately read and written each cell.

        Args:
            frames: How far to look back from the present position.

        Returns:
            The counts `reads` and `writes`, each (128,).

        Example:
            reads, writes = debugger.heat(60)
        """
        return self._activity.heat(whole_number(frames, "The number of frames", 1, MOST_FRAMES))

    def write_log(
        self, frames: int = 1, only: Iterable[int | str] | None = None, *, progress: Progress = quiet
    ) -> WriteLog:
        """The program's latest writes to RAM and to the chips.

        Args:
            frames: How far to look back from the present position.
            only: The cells and registers to log, by index, address or name; by default all.
            progress: Called with the share done.

        Returns:
            A `WriteLog`, oldest first. More than a million writes are refused.

        Example:
            log = debugger.write_log(10, only=[49, "COLUBK"])
        """
        addresses = None if only is None else map(self.names.address, listed(only))
        frames = whole_number(frames, "The number of frames", 1, MOST_FRAMES)
        return self._activity.write_log(frames, addresses, progress)

    def last_overwrite(self) -> Overwrite | None:
        """The instruction that wrote over the latest edit of RAM, if that was a poke.

        Returns:
            An `Overwrite`, with the instruction's `position` and `line` and the `value` that it wrote.
            None if the poke still stands, or stood for 60 frames.

        Example:
            debugger.run(100)
            debugger.poke(49, 120)
            debugger.run(2)
            print(debugger.last_overwrite())
        """
        return self._activity.overwrite()

    def compare(self, other: Branch | None = None, *, progress: Progress = quiet) -> Comparison | None:
        """This run beside another at the same position.

        Args:
            other: A branch. By default it is the one that this forked from; for a patch, the nearest such
                with no patch; and for the first branch, the same inputs without the other edits.
            progress: Called with the share done.

        Returns:
            A `Comparison` of both screens and RAMs, with the mask `changed_pixels`, (height, 160), and the
            list `changed_cells`. None if there is nothing to compare with.

        Example:
            debugger.run(100)
            debugger.poke(49, 120)
            debugger.run(2)
            pixels = debugger.compare().changed_pixels.sum()
        """
        return self._comparer.compare(other, progress)

    def history(self, cell: Cell, first: int = 0, last: int | None = None) -> NDArray[np.uint8]:
        """A cell's value on arriving at each frame of this branch.

        Args:
            cell: A RAM index (49), an address (0xB1, "$B1") or a name.
            first: The first frame.
            last: The last, which is included; by default the present one.

        Returns:
            uint8 (frames,), as far as the branch has been played.

        Example:
            ball_speed = np.diff(debugger.history(49).astype(int))
        """
        last = self.position.frame if last is None else last
        return self.timeline.branch.ram(max(first, 0), max(last, -1))[:, self.names.cell(cell)]
