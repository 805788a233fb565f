"""A machine's samples, as arrays."""

import numpy as np
from numpy.typing import NDArray

from core.vcs.console.wiring import Machine
from core.vcs.hardware.tia.sound import CYCLES_PER_SAMPLE, FIRST_SHIFTERS

SAMPLE_RATE = {"NTSC": 31_400, "PAL": 31_113}
"""Beats of the sound clock in a second."""
SILENCE, SAMPLE_STEP = 128, 4
"""A sample is the first, plus the second for each step of the channels' levels. That is ale-py's scale."""


def restart_sound(machine: Machine) -> None:
    """Drop the samples, and put both waves at their start."""
    sound = machine["sound"]
    sound["first"], sound["count"] = machine["cpu"]["cycle"] // CYCLES_PER_SAMPLE, 0
    sound["dividers"], sound["shifters"] = 0, FIRST_SHIFTERS


def channel_levels(machine: Machine) -> NDArray[np.uint8]:
    """What each channel gave in the latest step, 0 to 15: (samples, 2)."""
    sound = machine["sound"]
    levels = sound["levels"][0, : sound["count"].item()]
    return np.column_stack([levels & 15, levels >> 4])


def mix(levels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return SILENCE + SAMPLE_STEP * levels.sum(axis=1, dtype=np.uint8)
