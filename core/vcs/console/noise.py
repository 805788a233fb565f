"""ale-py's random generators. The system's fills RAM and sets the timer."""

import threading
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

_BLOCK = 1 << 16  # Words. A 3E cartridge draws half as many on each reset, so not all are kept.

_starts: dict[int, list[Any]] = {}  # By seed, the generator's state before each block.
_lock = threading.Lock()


def random_words(seed: int, first: int, count: int) -> NDArray[np.uint32]:
    """`count` words of a Mersenne Twister, after the `first` that have been drawn."""
    block, skip = divmod(first, _BLOCK)
    words = _block(seed, block)[skip : skip + count]
    if len(words) < count:
        return np.append(words, random_words(seed, first + len(words), count - len(words)))
    return words


@lru_cache(4)
def _block(seed: int, number: int) -> NDArray[np.uint32]:
    generator = np.random.RandomState(seed)
    with _lock:
        starts = _starts.setdefault(seed, [generator.get_state()])
        for each in range(min(number, len(starts) - 1), number + 1):
            generator.set_state(starts[each])
            words = generator.randint(0, 1 << 32, _BLOCK, dtype=np.uint32)
            if each == len(starts) - 1:
                starts.append(generator.get_state())
    return words
