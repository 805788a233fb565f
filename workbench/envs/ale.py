"""The calls that wrappers make on `env.unwrapped.ale`, under ale-py's names."""

import numpy as np
from numpy.typing import NDArray

from core.vcs.console.ale_console import AleConsole
from core.vcs.console.colouring import Pixels, in_colour, in_grey


class AleView:
    """It only reads the console. A call that takes `out` fills that array."""

    def __init__(self, console: AleConsole) -> None:
        self._console = console

    def lives(self) -> int:
        return self._console.lives

    def game_over(self, with_truncation: bool = True) -> bool:
        return self._console.game_over or (with_truncation and self._console.truncated)

    def game_truncated(self) -> bool:
        return self._console.truncated

    def getFrameNumber(self) -> int:
        return self._console.acts.frame_number

    def getEpisodeFrameNumber(self) -> int:
        return self._console.acts.episode_frame_number

    def getRAM(self) -> NDArray[np.uint8]:
        return self._console.ram

    def getScreen(self) -> Pixels:
        return self._console.screen

    def getScreenRGB(self, out: Pixels | None = None) -> Pixels:
        return _copied(in_colour(self._console.screen, self._console.tv_format), out)

    def getScreenGrayscale(self, out: Pixels | None = None) -> Pixels:
        return _copied(in_grey(self._console.screen, self._console.tv_format), out)


def _copied(picture: Pixels, out: Pixels | None) -> Pixels:
    if out is not None:
        out[...] = picture
    return picture
