"""One explanation laid out for reading, as plain data that the window and a figure both draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.reporting.verdict import Verdict
from core.study.claims import CLAIMS
from core.study.results import Score

MEASURES = {"F": "Faithfulness", "S": "Sufficiency", "M": "Minimality"}
ROWS = 5
"""Of bars, or of a grid."""
_SPOTS = 14

Area = tuple[float, float, float, float]
"""Left, top, width and height."""


class Bar(NamedTuple):
    cause: int
    """Its place among the task's causes."""
    name: str
    share: float
    """Its length, from -1 to 1."""
    true_share: float | None
    tip: str = ""
    figure: str = ""
    """What stands beside it, if that is not its share."""

    @property
    def text(self) -> str:
        return self.figure or ("<1%" if 0 < self.share < 0.005 else f"{self.share:.0%}")


class CauseGrid(NamedTuple):
    """Causes by frames, by sets or by other causes. Its values, (rows, columns), are from -1 to 1."""

    causes: tuple[int, ...]
    names: tuple[str, ...]
    columns: tuple[str, ...]
    said: NDArray[np.float64]
    true: NDArray[np.float64] | None = None
    texts: tuple[tuple[str, ...], ...] = ()
    """What to write in the cells, which are then coloured by sign."""
    corner: str = ""


class Callout(NamedTuple):
    """A name on the picture, for a box of pixels; for none if its cause has no one place there."""

    text: str
    box: tuple[int, int, int, int] | None


@dataclass(frozen=True, eq=False)
class Exhibit:
    title: str
    verdict: Verdict
    signed: NDArray[np.float64]
    """Each cause's weight over the sum of the absolute weights."""
    true: NDArray[np.float64] | None = None
    """The sizes of the same in the truth."""
    bars: tuple[Bar, ...] = ()
    grid: CauseGrid | None = None
    """It takes the place of the bars."""
    callouts: tuple[Callout, ...] = ()
    score: Score | None = None
    caption: str = ""
    """It takes the place of the score: the question that a truth answers."""
    notes: tuple[str, ...] = ()
    is_truth: bool = False


def named_marks(score: Score | None) -> dict[str, float | None]:
    if score and score.claim in CLAIMS:
        return {f"{score.claim.replace('_', ' ').capitalize()}: {CLAIMS[score.claim].mark}": score.value}
    return {name: getattr(score, letter, None) for letter, name in MEASURES.items()}


def stretches(said: float, true: float | None) -> dict[str, tuple[float, float]]:
    """The parts of a bar that are "agreed", "invented" and "missed", each from its left end to its right."""
    true = said if true is None else true
    agreed = min(said, true, key=abs) if said * true > 0 else 0
    ends = {"agreed": (0, agreed), "invented": (agreed, said), "missed": (agreed, true)}
    return {kind: (min(pair), max(pair)) for kind, pair in ends.items() if pair[0] != pair[1]}


def place_labels(
    boxes: Sequence[Area | None], sizes: Sequence[tuple[float, float]], room: Area
) -> list[tuple[float, float]]:
    """The top left corner of each label: near its box and within the room, covering as little as it can."""
    taken, corners = [box for box in boxes if box], list[tuple[float, float]]()
    for box, (width, height) in zip(boxes, sizes, strict=True):
        across = room[0] + np.linspace(1, max(room[2] - width - 1, 1), _SPOTS)
        x, y = np.meshgrid(across, room[1] + np.linspace(1, max(room[3] - height - 1, 1), 2 * _SPOTS))
        goal = (box[0] + box[2] / 2, box[1] + box[3] / 2) if box else (room[0] + room[2], room[1] + room[3])
        cost = np.hypot(x + width / 2 - goal[0], y + height / 2 - goal[1])
        for place, (left, top, wide, high) in enumerate(taken):
            is_label = place >= len(taken) - len(corners)
            gap = height / 8 if is_label else height * 0.7
            near = (x < left + wide + gap) & (x + width > left - gap)
            cost += (near & (y < top + high + gap) & (y + height > top - gap)) * (1e5 if is_label else 1e3)
        corners.append((float(x.flat[cost.argmin()]), float(y.flat[cost.argmin()])))
        taken.append((*corners[-1], width, height))
    return corners


def cells_for(truths: Sequence[bool], columns: int) -> tuple[list[tuple[int, int]], int]:
    """Each pane's row and column, and how many truths are then parted from a method that follows them.

    A truth and its methods share a row, or else a column, if such groups can be packed into the grid.
    Otherwise the panes fill the rows, or the columns if that parts fewer.
    """
    count, groups = len(truths), np.cumsum(truths)
    rows, sizes = -(-count // columns), [len([*group]) for _, group in groupby(groups)]
    if (cells := _packed(sizes, rows, columns)) is not None:
        return cells, 0
    if cells := _packed(sizes, columns, rows):
        return [(row, column) for column, row in cells], 0

    def parted(line: int) -> int:
        return int(sum(groups[at] == groups[at - 1] for at in range(line, count, line))) * (sum(truths) > 1)

    if parted(rows) < parted(columns) and -(-count // rows) == columns:
        return [(at % rows, at // rows) for at in range(count)], parted(rows)
    return [(at // columns, at % columns) for at in range(count)], parted(columns)


def _packed(sizes: Sequence[int], lines: int, length: int) -> list[tuple[int, int]] | None:
    """Each group goes into the first line that has room for it."""
    filled, cells = [0] * lines, list[tuple[int, int]]()
    for size in sizes:
        if (line := next((at for at in range(lines) if filled[at] + size <= length), None)) is None:
            return None
        cells += [(line, filled[line] + place) for place in range(size)]
        filled[line] += size
    return cells
