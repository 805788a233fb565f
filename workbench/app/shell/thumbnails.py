"""Pictures of the bundled games, played once and then kept in the user's cache."""

from collections.abc import Iterable
from contextlib import suppress
from random import Random

import numpy as np
from PySide6.QtGui import QImage

from core.support.errors import WorkbenchError
from core.support.user_folders import cache_path
from core.vcs.console.console import Console
from core.vcs.console.state import REVISION
from widgets.common.painting import to_image
from workbench.app.common.worker import WorkerJob

_LOOKS, _FRAMES_BETWEEN_LOOKS = 4, 45


def deliver_thumbnails(games: Iterable[str], job: WorkerJob) -> None:
    """Deliver (game, image) for each game, the cached ones first."""
    folder = cache_path() / f"thumbnails-{REVISION}"
    with suppress(OSError):  # With nowhere to keep them, they are made again next time.
        folder.mkdir(parents=True, exist_ok=True)
    paths = {game: folder / f"{game}.png" for game in games}
    for game in sorted(paths, key=lambda game: not paths[game].exists()):
        image = QImage(str(paths[game]))
        if image.isNull():
            with suppress(WorkbenchError):  # Opening the game will say what is wrong with it.
                image = _play_for_picture(game)
                image.save(str(paths[game]))
        if not image.isNull():
            job.deliver((game, image))


def _play_for_picture(game: str) -> QImage:
    """The most colourful of a few early frames, since games flicker and fade in."""
    console, random, looks = Console(game), Random(0), []
    for _ in range(_LOOKS):
        for _ in range(_FRAMES_BETWEEN_LOOKS):
            console.step(random.choice(console.rom.game.minimal_actions))
        looks.append((len(np.unique(console.screen)), console.screen_rgb))
    return to_image(max(reversed(looks), key=lambda look: look[0])[1])
