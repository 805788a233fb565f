"""All that an agent carries from one frame to the next. It needs no torch, so a debugger can keep it."""

import zlib
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.support.errors import WorkbenchError

_MOST_BYTES = 1 << 23


@dataclass(frozen=True)
class AgentMemory:
    """It cannot be changed. With the console's `State` of the same moment, it decides all further play.

    Attributes:
        seed: With `draws`, the random stream.
        draws: How often the agent has drawn from it.
        action: For the frame that the agent has just been asked about.
        planned: The actions of the frames after that one. The agent decides again when none is left.
        logits: Or the Q-values, of its last decision. Empty before the first.
        value: Of that decision.
        frame: The console's `frame` when it was last asked, or -1 before that.
        lives: The console's at the last decision.
        hidden_bytes: The recurrent state, float32. Empty stands for zeros.
        stack_bytes: The earlier frames that its next decision will see, uint8, the oldest first.
        screen_bytes: Palette indices of the last screen, if the next decision takes the maximum with it.
    """

    seed: int = 0
    draws: int = 0
    action: int = 0
    planned: tuple[int, ...] = ()
    logits: tuple[float, ...] = ()
    value: float | None = None
    frame: int = -1
    lives: int = 0
    hidden_bytes: bytes = field(default=b"", repr=False)
    stack_bytes: bytes = field(default=b"", repr=False)
    screen_bytes: bytes = field(default=b"", repr=False)

    @property
    def probabilities(self) -> NDArray[np.float64]:
        """The softmax of `logits`, (actions,)."""
        odds = np.exp(np.subtract(self.logits, max(self.logits, default=0)))
        return odds / (odds.sum() or 1)

    def packed(self) -> Self:
        """With its pictures compressed, for keeping. An agent can use it again once it is `unpacked`."""
        stack, screen = (zlib.compress(each, 1) for each in (self.stack_bytes, self.screen_bytes))
        return replace(self, stack_bytes=stack, screen_bytes=screen)

    def unpacked(self) -> Self:
        try:
            stack, screen = (
                zlib.decompressobj().decompress(each, _MOST_BYTES)
                for each in (self.stack_bytes, self.screen_bytes)
            )
        except zlib.error:
            raise WorkbenchError("The agent's stored memory is damaged.") from None
        return replace(self, stack_bytes=stack, screen_bytes=screen)
