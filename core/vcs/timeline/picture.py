"""Where the beam is, and the picture as far as it has drawn."""

import copy
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from core.vcs.console.console import Console
from core.vcs.hardware.machine import CYCLES_PER_LINE, HBLANK, WIDTH
from core.vcs.timeline.edits import Position
from core.vcs.timeline.playhead import Playhead
from core.vcs.timeline.run import Run


class Beam(NamedTuple):
    scanline: int
    cycle: int
    """CPU cycles into the scanline, 0 to 75."""
    x: int
    """In screen pixels; negative in horizontal blank."""
    y: int
    """In screen rows; outside the screen in vertical blank and overscan."""

    @property
    def clock(self) -> int:
        """Colour clocks into the scanline, 0 to 227. The picture begins at 68."""
        return self.x + HBLANK


def beam_of(console: Console) -> Beam:
    chips = console.save().chips[0]
    scanline, cycle = divmod(int(chips["cpu"]["cycle"]), CYCLES_PER_LINE)
    if not chips["tia"]["unfinished"]:  # The line on which a frame ends is line 0 of the next.
        scanline = 0
    return Beam(scanline, cycle, 3 * cycle - HBLANK, scanline - console.rom.game.first_line)


class Painter:
    """Gets pictures by replaying whole frames, since the TIA paints lazily and so lags behind the beam.

    In a half-drawn frame, the previous frame shows after the beam.
    """

    def __init__(self, console: Console) -> None:
        self._head = Playhead(copy.copy(console))
        self._head.console.track_objects = True
        self._pictures: LRUCache = LRUCache(4)

    def screen(self, run: Run, head: Playhead) -> NDArray[np.uint8]:
        """Palette indices."""
        return self._layers(run, head)[0] if head.position.instruction else head.console.screen

    def objects(self, run: Run, head: Playhead) -> NDArray[np.uint8]:
        """An object map. It is empty on frame 0, which nothing here drew."""
        return self._layers(run, head)[1]

    def _layers(self, run: Run, head: Playhead) -> NDArray[np.uint8]:
        frame, instruction = head.position
        layers = self._finished(run, frame).copy()
        if instruction:
            beam = beam_of(head.console)
            drawn = max(beam.y * WIDTH + max(beam.x, 0), 0)
            layers.reshape(2, -1)[:, :drawn] = self._finished(run, frame + 1).reshape(2, -1)[:, :drawn]
        return layers

    def _finished(self, run: Run, frame: int) -> NDArray[np.uint8]:
        """The screen and the object map on arriving at a frame."""
        if (layers := self._pictures.get(key := (run.version, frame))) is None:
            self._head.go(run, Position(max(frame - 1, 0)))  # A snapshot has no object map.
            self._head.go(run, Position(frame))
            console = self._head.console
            layers = self._pictures[key] = np.stack([console.screen, console.objects * (frame > 0)])
        return layers
