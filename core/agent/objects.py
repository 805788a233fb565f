"""The objects on a screen, found from the TIA's object map with no knowledge of the game.

An object is all that one kind of TIA object draws in one colour, so a fleet of invaders is one object, and so
is a score. The ball and the missiles take the colour of whatever shares their row, and are not split by it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from core.support.checks import briefly
from core.support.errors import WorkbenchError
from core.vcs.console.objects import OBJECT_TITLES, winners
from core.vcs.hardware.registers import BL, M0, M1, P1, PF

Pixels = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class ScreenObject:
    """Something on the screen.

    Attributes:
        name: Such as "ball" or "player 0, colour $38". It is the same at every moment of a game.
        bits: Those of the object map that stand for it.
        pixels: Where it is seen in each of the frames that the agent takes in, (frames, height, 160).
    """

    name: str
    bits: int
    pixels: Pixels = field(repr=False)

    def __str__(self) -> str:
        return self.name

    @property
    def mask(self) -> Pixels:
        """Where it is seen in any of those frames, (height, 160)."""
        return np.logical_or.reduce(self.pixels)


def find_objects(screens: NDArray[np.uint8], maps: NDArray[np.uint8]) -> tuple[ScreenObject, ...]:
    """From palette indices and object maps, each (frames, height, 160)."""
    seen, found = winners(maps), []
    for colour, pixels in _sprites_by_colour(screens, seen <= P1):
        players = np.unique(seen[pixels]).tolist()
        title = "players" if len(players) > 1 else OBJECT_TITLES[players[0]]
        found.append(ScreenObject(f"{title}, colour ${colour:02X}", sum(1 << it for it in players), pixels))
    for index in (BL, M0, M1):
        if (pixels := seen == index).any():
            found.append(ScreenObject(OBJECT_TITLES[index].removeprefix("the "), 1 << index, pixels))
    for colour in np.unique(screens[playfield := seen == PF]).tolist():
        found.append(
            ScreenObject(f"playfield, colour ${colour:02X}", 1 << PF, playfield & (screens == colour))
        )
    return tuple(found)


def object_called(
    objects: Sequence[ScreenObject], text: str, cells: Sequence[tuple[str, str]] = ()
) -> ScreenObject:
    """The one whose name is or begins with the text; failing that, the one with a cell whose name does.

    `cells` pairs the name of a cell with that of an object that it changes.
    """
    by_name, wanted = {each.name: each for each in objects}, text.casefold()
    fitting: list[str] = []
    for names in [(name, name) for name in by_name], cells:
        for fits in str.__eq__, str.startswith:
            fitting = fitting or [*dict.fromkeys(it for name, it in names if fits(name.casefold(), wanted))]
    if len(fitting) == 1:
        return by_name[fitting[0]]
    first_cells = {name: f" ({cell})" for cell, name in reversed(cells)}
    choices = "; ".join(name + first_cells.get(name, "") for name in fitting or by_name) or "none"
    if fitting:
        raise WorkbenchError(f"{briefly(text)} fits several objects: {choices}.")
    raise WorkbenchError(f"There is no object called {briefly(text)}, and this screen has: {choices}.")


def _sprites_by_colour(screens: NDArray[np.uint8], drawn: Pixels) -> Iterator[tuple[int, Pixels]]:
    """A sprite may have a colour for each row, and goes by its commonest."""
    from scipy import ndimage  # Slow to import.

    sprites, count = ndimage.label(drawn, np.ones((3, 3, 3)))
    tally = np.bincount(sprites[drawn] * 256 + screens[drawn], minlength=(count + 1) * 256)
    colours = tally.reshape(-1, 256).argmax(axis=1)
    by_pixel = colours.astype(np.uint8).take(sprites)
    for colour in np.unique(colours[1:]).tolist():
        yield colour, drawn & (by_pixel == colour)
