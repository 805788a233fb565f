"""A run's input for each frame: a byte while only the first player has acted, and else a whole word."""

from array import array
from typing import TypeAlias

import numpy as np

Inputs: TypeAlias = "bytearray | array[int]"
AnyInputs: TypeAlias = "Inputs | bytes | np.ndarray"


def joined(*parts: AnyInputs) -> Inputs:
    """A new list of these, one after the other."""
    words = np.concatenate([_view(part) for part in parts])
    if words.itemsize == 1 or words.max(initial=0) <= 0xFF:
        return bytearray(words.astype(np.uint8, copy=False).data)
    return array("q", words.tobytes())


def appended(inputs: Inputs, word: int) -> Inputs:
    """The same list with one more, unless that needs a wider one."""
    if word > 0xFF and isinstance(inputs, bytearray):
        return joined(inputs, np.array([word], np.int64))
    inputs.append(word)
    return inputs


def common_length(one: AnyInputs, other: AnyInputs) -> int:
    """For how many frames from the start the two agree."""
    length = min(len(one), len(other))
    differs = _view(one)[:length] != _view(other)[:length]
    return int(differs.argmax()) if differs.any() else length


def _view(inputs: AnyInputs) -> np.ndarray:
    return inputs if isinstance(inputs, np.ndarray) else np.asarray(memoryview(inputs))
