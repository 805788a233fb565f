"""Sound as ale-py makes it: 512 samples after each `act()`, from the registers as they then stand."""

import numpy as np
from numpy.typing import NDArray

from core.support.jit import entry
from core.vcs.console.audio import channel_levels, mix, restart_sound
from core.vcs.hardware.machine import MACHINE
from core.vcs.hardware.tia.sound import generate

SAMPLES_PER_ACT = 512


class AleSound:
    """The console's sound generator, in a machine of its own."""

    def __init__(self) -> None:
        self._machine = np.zeros(1, MACHINE)
        self.state = self._machine["sound"]
        """A view of all that it remembers."""
        restart_sound(self._machine)

    def samples(self, chips: np.ndarray, count: int = SAMPLES_PER_ACT) -> NDArray[np.uint8]:
        """The next ones, from the registers of these chips."""
        self._machine["tia"]["registers"] = chips["tia"]["registers"]
        _generate_afresh(self._machine, count)
        return self.latest

    @property
    def latest(self) -> NDArray[np.uint8]:
        """Zeros before the first."""
        levels = channel_levels(self._machine)
        return mix(levels) if len(levels) else np.zeros(SAMPLES_PER_ACT, np.uint8)


@entry
def _generate_afresh(machine: np.ndarray, count: int) -> None:
    machine[0].sound.count = 0
    generate(machine[0], count)
