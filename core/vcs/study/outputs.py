"""The numbers that a task can ask about, each read at the horizon."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from core.study.system import Output
from core.support.checks import at_most, whole_number
from core.support.errors import WorkbenchError, unknown_name
from core.vcs.console.audio import SAMPLE_RATE
from core.vcs.console.objects import OBJECT_NAMES, OBJECT_TITLES, object_index
from core.vcs.console.rules import Rules, Tally
from core.vcs.console.tones import pitches, volumes
from core.vcs.hardware.machine import COLLISIONS, MAX_HEIGHT, OBJECTS, PIXELS, WIDTH
from core.vcs.hardware.tia.painter import COLLISION_PAIRS
from core.vcs.rerun.batch import Runs
from core.vcs.study.causes import GameCause, cell_index
from resources.palettes import luminance

Box = tuple[int, int, int, int]
"""x, y, width and height, in pixels."""


class GameOutput(Output):
    """One number for every run of a game, such as `wb.RamByte(54)`. Subclasses are frozen dataclasses."""

    detail: ClassVar[int] = COLLISIONS
    """How much must be drawn to read it."""

    @abstractmethod
    def read(self, runs: Runs, undisturbed: Runs) -> NDArray:
        """Its value in each run; NaN where the object that it follows has vanished."""

    def check(self, height: int) -> None:
        """Raise `WorkbenchError` if it lies outside a screen of this height."""


@dataclass(frozen=True)
class RamByte(GameOutput):
    """The value of one RAM cell, 0 to 255: `wb.RamByte(54)`, or `wb.RamByte("ball_y")`.

    A name is looked up by the task, whose own `output` then has the index.
    """

    cell: int

    def __init__(self, cell: int | str) -> None:
        object.__setattr__(self, "cell", cell if isinstance(cell, str) else cell_index(cell))

    @property
    def cause(self) -> GameCause:
        return GameCause.ram(self.cell)

    def read(self, runs: Runs, undisturbed: Runs) -> NDArray:
        return runs.ram[:, self.cell]

    def __str__(self) -> str:
        return f"RAM cell {self.cell if isinstance(self.cell, str) else self.cause}"


@dataclass(frozen=True)
class GameScore(GameOutput):
    """The score that RAM shows, or the reward in a game that keeps no score: `wb.GameScore()`."""

    def read(self, runs: Runs, undisturbed: Runs) -> NDArray:
        if not runs.rom.game.keeps_score:
            return np.array([tally.reward for tally in _tallies(runs)])
        rules = Rules(runs.rom.game)
        return np.array([rules.points(*memories) for memories in _memories(runs)])

    def __str__(self) -> str:
        return "the score"


@dataclass(frozen=True)
class Pixel(GameOutput):
    """The luminance of one pixel, 0 to 255, counted from the top left: `wb.Pixel(80, 100)`."""

    x: int
    y: int
    detail = PIXELS

    def read(self, runs: Runs, undisturbed: Runs) -> NDArray:
        return luminance(runs.start.tv_format)[runs.screens[:, self.y, self.x]]

    def check(self, height: int) -> None:
        _check_box((self.x, self.y, 1, 1), height)

    def __str__(self) -> str:
        return f"the luminance of pixel ({self.x}, {self.y})"


@dataclass(frozen=True)
class Region(GameOutput):
    """The mean luminance of a rectangle, 0 to 255, given in pixels: `wb.Region(64, 32, 16, 16)`."""

    x: int
    y: int
    width: int
    height: int
    detail = PIXELS

    @property
    def box(self) -> Box:
        """(x, y, width, height)."""
        return self.x, self.y, self.width, self.height

    def read(self, runs: Runs, undisturbed: Runs) -> NDArray:
        return (
            luminance(runs.start.tv_format).take(crop(runs.screens, self.box)).mean(axis=(1, 2), dtype=float)
        )

    def check(self, height: int) -> None:
        _check_box(self.box, height)

    def __str__(self) -> str:
        return f"the mean luminance of {_box_in_words(self.box)}"


@dataclass(frozen=True)
class ChangedPixels(GameOutput):
    """How many pixels differ from the undisturbed run's: `wb.ChangedPixels()`."""

    detail = PIXELS

    def read(self, runs: Runs, undisturbed: Runs) -> NDArray:
        usual = undisturbed.screens[0]  # numpy counts many times faster when it is given no axis.
        return np.array([np.count_nonzero(screen != usual) for screen in runs.screens], int)

    def __str__(self) -> str:
        return "the number of changed pixels"


@dataclass(frozen=True)
class Centroid(GameOutput):
    """One coordinate of the centre of a TIA object."""

    object: str
    box: Box | None = None
    detail = OBJECTS
    axis: ClassVar[int]  # 0 for x and 1 for y, as in a box.

    def __post_init__(self) -> None:
        object.__setattr__(self, "object", OBJECT_NAMES[object_index(self.object)])
        if isinstance(self.box, Iterable):
            object.__setattr__(self, "box", tuple(at_most(self.box)))

    def read(self, runs: Runs, undisturbed: Runs) -> NDArray:
        box = self.box or (0, 0, WIDTH, MAX_HEIGHT)
        present = crop(runs.objects, box) & (1 << object_index(self.object))  # The bit's worth cancels out.
        counts = present.sum(axis=1 + self.axis, dtype=np.uint16).astype(float)
        with np.errstate(invalid="ignore"):
            return box[self.axis] + counts @ np.arange(counts.shape[1]) / counts.sum(axis=1)

    def check(self, height: int) -> None:
        if self.box is not None:
            _check_box(self.box, height)

    def __str__(self) -> str:
        where = f" in {_box_in_words(self.box)}" if self.box else ""
        return f"the {'xy'[self.axis]} of {OBJECT_TITLES[object_index(self.object)]}{where}"


class ObjectX(Centroid):
    """The x of the centre of a TIA object, in pixels, hidden parts included.

    Args:
        object: "P0", "P1", "M0", "M1", "BL" or "PF".
        box: (x, y, width, height). Games reuse an object for many things down the screen; this picks one.

    Example:
        wb.ObjectX("BL")
    """

    axis = 0


class ObjectY(Centroid):
    """Like `ObjectX`, for the y, which grows downwards: `wb.ObjectY("P1", box=(0, 30, 160, 160))`."""

    axis = 1


COLLISION_BITS = {
    "-".join(OBJECT_NAMES[index] for index in pair): bit for bit, pair in enumerate(COLLISION_PAIRS) if pair
}
EVENTS = ("life_lost", "game_over", *COLLISION_BITS)


@dataclass(frozen=True)
class Event(GameOutput):
    """1 or 0: "life_lost" since the start, "game_over", or two objects' collision latch, such as "P0-BL".

    A latch is read as it stands at the horizon, so one that the game has just cleared reads 0.

    Example:
        wb.Event("life_lost")
    """

    name: str

    def __post_init__(self) -> None:
        spellings = {
            "-".join(event.split("-")[::step]).lower(): event for event in EVENTS for step in (1, -1)
        }
        if str(self.name).lower() not in spellings:
            raise unknown_name("event", str(self.name), EVENTS)
        object.__setattr__(self, "name", spellings[self.name.lower()])

    def read(self, runs: Runs, undisturbed: Runs) -> NDArray:
        if self.name in COLLISION_BITS:
            return (runs.ends["tia"]["collisions"] >> COLLISION_BITS[self.name]) & 1
        if self.name == "game_over":
            return np.array([tally.game_over for tally in _tallies(runs)])
        return np.array([tally.lives < runs.start.tally.lives for tally in _tallies(runs)])

    def __str__(self) -> str:
        return {"life_lost": "whether a life is lost", "game_over": "whether the game is over"}.get(
            self.name, f"the {self.name} collision latch"
        )


@dataclass(frozen=True)
class SoundOutput(GameOutput):
    """A number that the sound registers give as they stand at the horizon, so no re-run makes samples."""

    channel: int | None = None
    highest: ClassVar[float]

    def __post_init__(self) -> None:
        if self.channel is not None:
            object.__setattr__(self, "channel", whole_number(self.channel, "The sound channel", 0, 1))

    def __str__(self) -> str:
        where = "" if self.channel is None else f" of channel {self.channel}"
        return f"the {type(self).__name__.lower()}{where}"


class Loudness(SoundOutput):
    """The volume that the sound is set to, 0 to 15 for a channel. One that holds a steady level counts as 0.

    Args:
        channel: 0 or 1; by default the sum of both.

    Example:
        wb.Loudness()
    """

    highest = 30

    def read(self, runs: Runs, undisturbed: Runs) -> NDArray:
        both = volumes(runs.ends["tia"]["registers"])
        return both.sum(axis=1) if self.channel is None else both[:, self.channel]


class Pitch(SoundOutput):
    """How often the wave repeats, in Hz: the sound clock over AUDF + 1 and the wave's length. Silence is 0.

    Args:
        channel: 0 or 1; by default the louder, and channel 0 in a tie.

    Example:
        wb.Pitch(0)
    """

    highest = max(SAMPLE_RATE.values()) / 2

    def read(self, runs: Runs, undisturbed: Runs) -> NDArray:
        registers = runs.ends["tia"]["registers"]
        channel = volumes(registers).argmax(axis=1) if self.channel is None else self.channel
        return pitches(registers, runs.start.tv_format)[np.arange(len(runs)), channel]


def crop(pictures: np.ndarray, box: Box) -> np.ndarray:
    x, y, width, height = box
    return pictures[..., y : y + height, x : x + width]


def _check_box(box: Box, screen_height: int) -> None:
    if not isinstance(box, tuple) or len(box) != 4:
        raise WorkbenchError(f"A box is (x, y, width, height), not {box!r}.")
    x, y = whole_number(box[0], "x", 0, WIDTH - 1), whole_number(box[1], "y", 0, screen_height - 1)
    whole_number(box[2], f"The width from x = {x}", 1, WIDTH - x)
    whole_number(box[3], f"The height from y = {y}", 1, screen_height - y)


def _box_in_words(box: Box) -> str:
    return "the {2} x {3} region at ({0}, {1})".format(*box)


def _memories(runs: Runs) -> Iterator[tuple[bytes, bytes]]:
    return zip(map(bytes, runs.ram), map(bytes, runs.ends["cartridge"]["ram"]), strict=True)


def _tallies(runs: Runs) -> list[Tally]:
    """The game's rules, applied once from the start to the horizon."""
    rules = Rules(runs.rom.game)
    return [rules.advance(runs.start.tally, *memories) for memories in _memories(runs)]
