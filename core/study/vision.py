"""What the methods of agents need beyond re-runs and gradients: a picture, its objects, and the network."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.support.checks import as_array
from core.support.progress import Progress

Floats = NDArray[np.float64]


class Vision(ABC):
    """The side of a system whose causes are the pixels that a network sees. `MeteredVision` explains each."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int, int]: ...

    @abstractmethod
    def heads(self, output: Any, rows: ArrayLike, progress: Progress) -> Floats: ...

    @abstractmethod
    def without_objects(self) -> tuple[NDArray[np.int64], NDArray[np.bool_]]: ...

    @abstractmethod
    def feature_maps(self, output: Any, layer: str) -> tuple[Floats, Floats]: ...


class MeteredVision:
    """A `Vision` as a method is given it: billed, and with no way back to the task.

    Attributes:
        shape: The causes as a picture: channels, height and width.
    """

    def __init__(
        self, vision: Vision, output: Any, spend: Callable[[int], Progress], differentiate: Callable[[], None]
    ) -> None:
        self._vision, self._output, self._spend, self._differentiate = vision, output, spend, differentiate
        self.shape = vision.shape

    def heads(self, rows: ArrayLike) -> Floats:
        """Like `Subject.rerun`, but gives every action's logit or Q-value, (runs, actions).

        Where the output is the value, it gives that, (runs, 1).
        """
        return self._vision.heads(self._output, rows, self._spend(len(as_array(rows))))

    def without_objects(self) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """Rows with one object painted as background, and that object's pixels: each (objects, causes)."""
        return self._vision.without_objects()

    def feature_maps(self, layer: str = "") -> tuple[Floats, Floats]:
        """A convolutional layer's output, by default the last's, and the output's gradient in it.

        Each is (channels, height, width). It needs `Access.GRADIENT`, and costs a run.
        """
        self._differentiate()
        return self._vision.feature_maps(self._output, layer)
