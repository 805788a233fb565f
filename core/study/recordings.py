"""Recordings of seeded play, which tell what values a game's causes really take."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from core.autoplay import seeded_actions
from core.console import Console
from core.rom import Rom
from core.study.causes import Cause

Split = Literal["methods", "held-out"]
EPISODES, FRAMES = 8, 1000


@dataclass(frozen=True, eq=False)
class Recordings:
    """Episodes of play from reset, each with a seed of its own. A game that ends is started again."""

    ram: NDArray[np.uint8]
    """(episodes, frames, 128), before each frame."""
    actions: NDArray[np.uint8]
    """(episodes, frames)."""
    registers: dict[Cause, NDArray[np.uint8]]

    def of(self, causes: Sequence[Cause]) -> NDArray[np.uint8]:
        """The causes' values, (episodes, frames, causes)."""
        return np.stack([self._series(cause) for cause in causes], axis=-1)

    def _series(self, cause: Cause) -> NDArray[np.uint8]:
        if cause.kind == "input":
            return np.roll(self.actions, -cause.frame, axis=1)
        return self.ram[..., cause.index] if cause.kind == "ram" else self.registers[cause]


def recordings(rom: Rom, causes: Sequence[Cause], split: Split) -> Recordings:
    """The play that methods may see, or the play that the truth is measured on. They share no episode."""
    return _record(rom, tuple(cause for cause in causes if cause.kind not in ("ram", "input")), split)


@lru_cache(maxsize=8)
def _record(rom: Rom, registers: tuple[Cause, ...], split: Split) -> Recordings:
    console = Console(rom)
    start = console.save()
    rows = []
    for episode in range(EPISODES):
        console.restore(start)
        for action in islice(seeded_actions(rom.game, f"{split} {episode}"), FRAMES):
            rows.append(console.ram.tobytes() + bytes([action, *map(console.get, registers)]))
            console.step(action)
            if console.game_over:
                console.reset()
    table = np.frombuffer(b"".join(rows), np.uint8).reshape(EPISODES, FRAMES, -1)
    return Recordings(
        table[..., :128], table[..., 128], {c: table[..., 129 + i] for i, c in enumerate(registers)}
    )
