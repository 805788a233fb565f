"""An edited run beside its original, at the same position."""

import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.support.progress import Progress, quiet
from core.vcs.timeline.inputs import joined
from core.vcs.timeline.picture import Painter
from core.vcs.timeline.playhead import Playhead
from core.vcs.timeline.run import Branch, Run
from core.vcs.timeline.timeline import Timeline


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two runs at one position. Screens are palette indices, (height, 160)."""

    original_name: str
    original_screen: NDArray[np.uint8]
    edited_screen: NDArray[np.uint8]
    original_ram: NDArray[np.uint8]
    edited_ram: NDArray[np.uint8]

    @property
    def changed_pixels(self) -> NDArray[np.bool_]:
        """A mask of the screen."""
        return np.not_equal(self.original_screen, self.edited_screen)

    @property
    def changed_cells(self) -> list[int]:
        return np.flatnonzero(self.original_ram != self.edited_ram).tolist()


class Comparer:
    """Keeps a second console on the original, so that comparing costs one more frame for each one played."""

    def __init__(self, timeline: Timeline, painter: Painter) -> None:
        self._timeline, self._painter = timeline, painter
        self._original, self._head = Run(timeline.start), Playhead(copy.copy(timeline.console))

    def compare(self, other: Branch | None = None, progress: Progress = quiet) -> Comparison | None:
        timeline, original, head = self._timeline, self._original, self._head
        branch, other = timeline.branch, other or timeline.original_of(timeline.branch)
        inputs = [edit for edit in branch.edits if edit.is_input]
        if other:  # Where it ends, it goes on with the inputs of the present branch.
            later = [
                edit for edit in inputs if edit.position.frame >= other.frames and edit not in other.edits
            ]
            original.rewrite(joined(other.actions, branch.actions[other.frames :]), (*other.edits, *later))
        elif len(inputs) < len(branch.edits):
            original.rewrite(branch.actions, inputs)
        else:
            return None
        for donor in timeline.branches:
            original.reuse_replay(donor)
        head.go(original, timeline.position, progress)
        return Comparison(
            other.name if other else "Without edits",
            self._painter.screen(original, head),
            self._painter.screen(branch, timeline.playhead),
            head.console.ram,
            timeline.console.ram,
        )
