"""Plays frames of sound on the computer's audio device, with no gaps between them.

The window's timer decides when frames come, and the device's clock when samples go. So each frame is
stretched to the time for which it shows, whatever its number of scanlines, and a little more or less than
that to keep `CUSHION` seconds in hand, since no two clocks agree for long.
"""

import ctypes
import sys
from collections.abc import Generator, Sequence
from contextlib import suppress
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.vcs.console.audio import SAMPLE_RATE
from core.vcs.console.loudspeaker import Amplifier, as_pcm

RATE = SAMPLE_RATE["NTSC"]
CUSHION = 0.08
"""Seconds of sound that wait to be played. The window can be that late with a frame."""
_MOST_WAITING = 4 * CUSHION  # Beyond this the device has stopped asking.
_MOST_BEND = 0.01  # Of the pitch: a sixth of a semitone.
_SMOOTHING = 0.05  # The device takes samples in bursts, which must not be heard as a wobble.
_PERIOD_MS = 20
_NOT_USED = ("NULL", "CUSTOM", "JACK")  # JACK complains on stderr whenever it has no server.
_IGNORE = ctypes.CFUNCTYPE(None)(lambda: None)


class SoundQueue:
    """One thread may `put` while another does `take`.

    Attributes:
        volume: From 0 to 1.
        gaps: How often the samples have run out during play.
    """

    def __init__(self) -> None:
        self.volume, self.gaps = 1.0, 0
        self._lock = Lock()
        self.clear()

    def clear(self) -> None:
        """Fall silent at once, as at a pause."""
        with self._lock:
            self._waiting, self._flowing = np.zeros(0), False
        self._amplifier, self._usual, self._owed = Amplifier(), CUSHION, 0.0

    def put(self, levels: NDArray[np.uint8], seconds: float) -> None:
        """Add a frame's levels, (samples, 2), to last for so long."""
        signal = self._amplifier.amplify(levels) if len(levels) else np.zeros(1)
        if self._flowing:
            self._usual += _SMOOTHING * (len(self._waiting) / RATE - self._usual)
        bend = _MOST_BEND * min(max(4 * (1 - self._usual / CUSHION), -1), 1)
        count, self._owed = divmod(self._owed + seconds * RATE * (1 + bend), 1)
        places = np.linspace(0, len(signal), int(count), endpoint=False)
        stretched = np.interp(places, np.arange(len(signal)), signal)
        with self._lock:
            self._waiting = np.concatenate([self._waiting, stretched])[-round(_MOST_WAITING * RATE) :]

    def take(self, count: int) -> NDArray[np.floating]:
        """So many samples. They are silent until the cushion has filled, at the start and after a gap."""
        with self._lock:
            self._flowing |= len(self._waiting) >= CUSHION * RATE + count
            taken, self._waiting = np.split(self._waiting, [count * self._flowing])
            if self._flowing and len(taken) < count:
                self.gaps, self._flowing = self.gaps + 1, False
        return np.concatenate([taken * self.volume, np.zeros(count - len(taken))])


def open_device(queue: SoundQueue, backends: Sequence[str] = ()) -> Any:
    """A running `miniaudio.PlaybackDevice` that plays the queue until its `close`, or None if there is none.

    `backends` are miniaudio's, by name. "NULL" takes samples in real time, and needs no device.
    """
    try:
        import miniaudio
    except ImportError:
        return None
    names = backends or [each.name for each in miniaudio.Backend if each.name not in _NOT_USED]
    _hush_alsa()
    try:
        device = miniaudio.PlaybackDevice(
            nchannels=1,
            sample_rate=RATE,
            buffersize_msec=_PERIOD_MS,
            backends=[miniaudio.Backend[name] for name in names],
            app_name="VCS Workbench",
        )
        next(source := _samples(queue))
        device.start(source)
    except miniaudio.MiniaudioError:
        return None
    return device


def _samples(queue: SoundQueue) -> Generator[bytes, int, None]:
    count = yield b""
    while True:
        count = yield as_pcm(queue.take(count))


def _hush_alsa() -> None:
    """With no sound card, ALSA would print dozens of lines."""
    if sys.platform == "linux":
        with suppress(OSError):
            ctypes.CDLL("libasound.so.2").snd_lib_error_set_handler(_IGNORE)
