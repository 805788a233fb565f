"""From the channels' levels to the wave that a TV would play, and to WAV files."""

import wave
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from core.support.errors import WorkbenchError
from core.support.files import PathLike, replacing

_FULL = 30  # Both channels at their loudest.
_MEMORY = 1024  # In samples, so that all above some 15 Hz passes.
_MOST_WAV_SAMPLES = 2**31 - 2**16  # Its header counts bytes in 32 bits.


class Amplifier:
    """Mixes frame after frame as the chip does, and takes out the offset, which would thump in a speaker."""

    def __init__(self) -> None:
        self._past = np.zeros(0)

    def amplify(self, levels: NDArray[np.uint8]) -> NDArray[np.floating]:
        """The levels that come next, (samples, 2), as a wave between -1 and 1."""
        summed = levels.sum(axis=1, dtype=float)
        mixed = 2 * summed / (_FULL + summed)
        past = self._past if len(self._past) else mixed[:1].repeat(_MEMORY)
        signal = np.concatenate([past, mixed])
        self._past, sums = signal[-_MEMORY:], signal.cumsum()
        return mixed - (sums[_MEMORY:] - sums[:-_MEMORY]) / _MEMORY


def as_pcm(signal: NDArray[np.floating]) -> bytes:
    """16 bits to a sample, in this computer's byte order."""
    return np.rint(signal * np.iinfo(np.int16).max).astype(np.int16).tobytes()


def write_wav(path: PathLike, frames: Iterable[NDArray[np.uint8]], rate: int) -> None:
    """Write each frame's levels as 16-bit mono. If that fails or is cancelled, an old file stays."""
    amplifier = Amplifier()
    with replacing(path) as stream, wave.open(stream, "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        for levels in frames:
            if file.tell() > _MOST_WAV_SAMPLES:
                raise WorkbenchError("A WAV file holds some 19 hours at most. Export a shorter stretch.")
            file.writeframesraw(as_pcm(amplifier.amplify(levels)))
