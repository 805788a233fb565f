"""What the sound registers amount to: how loud each channel is, its pitch, and its kind of sound."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.vcs.console.audio import SAMPLE_RATE
from core.vcs.hardware.registers import AUDC0, AUDF0, AUDV0

# By AUDC: the ticks after which the wave repeats, or 0 where there is no wave, and what it sounds like.
# fmt: off
_PERIODS, _KINDS = zip(
    (0, "steady level"), (15, "buzz"), (465, "rumble"), (465, "rough buzz"),
    (2, "pure tone"), (2, "pure tone"), (31, "uneven tone"), (31, "buzz"),
    (511, "noise"), (31, "buzz"), (31, "uneven tone"), (0, "steady level"),
    (6, "pure tone"), (6, "pure tone"), (93, "low tone"), (93, "low buzz"),
    strict=True,
)
# fmt: on
PERIODS = np.array(_PERIODS)
_NOTES = ("C", "C♯", "D", "D♯", "E", "F", "F♯", "G", "G♯", "A", "A♯", "B")
_C0 = 440 / 2 ** (57 / 12)
_LOWEST_HEARD = 20  # Hz


def volumes(registers: np.ndarray) -> NDArray[np.integer]:
    """Each channel's AUDV, or 0 if it holds a steady level. The TIA's registers (..., 64) give (..., 2)."""
    return (_pair(registers, AUDV0) & 15) * (PERIODS[_pair(registers, AUDC0) & 15] > 0)


def pitches(registers: np.ndarray, tv_format: str) -> NDArray[np.floating]:
    """How often each channel's wave repeats, in Hz, or 0 if it is silent: (..., 2)."""
    beats = PERIODS[_pair(registers, AUDC0) & 15] * ((_pair(registers, AUDF0) & 31) + 1)
    return (volumes(registers) > 0) * SAMPLE_RATE[tv_format] / beats.clip(min=1)


class Tone(NamedTuple):
    """One channel's AUDC, AUDF and AUDV, and its pitch in Hz. As text it says what they sound like."""

    control: int
    divider: int
    volume: int
    pitch: float

    def __str__(self) -> str:
        kind = _KINDS[self.control]
        if not self.pitch:
            return f"{kind}, volume {self.volume} of 15" if self.volume else "silent"
        if self.pitch < _LOWEST_HEARD or kind == "noise":  # How often its pattern repeats is not heard.
            return f"{kind}, volume {self.volume} of 15"
        octave, step = divmod(round(12 * np.log2(self.pitch / _C0)), 12)
        note = f" (near {_NOTES[step]}{octave})" if kind.endswith("tone") else ""
        return f"{kind}, {self.pitch:,.0f} Hz{note}, volume {self.volume} of 15"


def tones(registers: np.ndarray, tv_format: str) -> list[Tone]:
    columns = [_pair(registers, first).tolist() for first in (AUDC0, AUDF0, AUDV0)]
    return list(map(Tone, *columns, pitches(registers, tv_format).tolist()))


def _pair(registers: np.ndarray, first: int) -> np.ndarray:
    return registers[..., first : first + 2]
