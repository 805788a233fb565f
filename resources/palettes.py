"""The colours of the 256 palette indices, as ale-py 0.12.1 shows them.

``palettes.json`` has a row for each hue, which lists the colours of its eight even indices.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_LUMA_WEIGHTS = (0.2989, 0.5870, 0.1140)


@cache
def palette(tv_format: str) -> NDArray[np.uint8]:
    """Read-only RGB, (256, 3), for "NTSC" or "PAL".

    An odd index means that colour was lost: it shows as the grey of the index below it.
    """
    hues = json.loads(Path(__file__).with_suffix(".json").read_bytes())[tv_format]
    colours = np.frombuffer(bytes.fromhex(" ".join(hues)), np.uint8).reshape(128, 3)
    table = colours.repeat(2, axis=0)
    table[1::2] = np.round(colours @ _LUMA_WEIGHTS)[:, None]
    table.flags.writeable = False
    return table


@cache
def luminance(tv_format: str) -> NDArray[np.float32]:
    """Read-only grey levels in 0..255, (256,). Losing colour leaves the level as it was."""
    levels = palette(tv_format)[1::2, 0].repeat(2).astype(np.float32)
    levels.flags.writeable = False
    return levels
