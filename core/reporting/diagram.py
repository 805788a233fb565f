"""A recovered graph laid over a true one, and which of its edges to draw where."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from core.study.causes import Cause

EdgeKind = Literal["right", "real", "unfounded", "missed", "true"]
"""A "real" edge is an effect outside the truth in use. One is just "true" if no method is compared."""
EDGE_KINDS: tuple[EdgeKind, ...] = get_args(EdgeKind)


class Edge(NamedTuple):
    source: int
    """Its place among the task's causes."""
    target: int
    kind: EdgeKind
    strength: float
    """From 0 to 1: the method's weight if the truth lacks it, and otherwise the truth's."""


@dataclass(frozen=True, eq=False)
class EdgeComparison:
    """Every array is (sources, targets). Weights lie from 0 to 1, and are 0 where there is no edge."""

    true: NDArray[np.float64] = field(repr=False)
    said: NDArray[np.float64] | None = field(default=None, repr=False)
    precision: float | None = None
    """None where it would be a share of no edges, like the other two."""
    recall: float | None = None
    f1: float | None = None
    average_precision: float | None = None
    """The area under precision and recall, which is the wiring claim's mark."""
    real: NDArray[np.bool_] | None = field(default=None, repr=False)
    """Whether any value of the source changes the target, even by derailing the game; None if not known."""

    @property
    def masks(self) -> dict[EdgeKind, NDArray[np.bool_]]:
        true = self.true > 0
        if self.said is None:
            return {"true": true}
        found = self.said > 0
        real = found & ~true & (False if self.real is None else self.real)
        return {
            "right": found & true,
            "real": real,
            "unfounded": found & ~true & ~real,
            "missed": true & ~found,
        }

    @property
    def counts(self) -> dict[EdgeKind, int]:
        """An edge is "real" only by exception, so that kind is left out if it has none."""
        return {kind: int(mask.sum()) for kind, mask in self.masks.items() if kind != "real" or mask.any()}

    @property
    def key(self) -> dict[EdgeKind, str]:
        """Each kind as a legend has it, such as "14 right"."""
        words = {
            "real": "real, but outside this truth",
            "unfounded": "not in this truth" if self.real is None else "with no effect",
        }
        return {kind: f"{count:,} {words.get(kind, kind)}" for kind, count in self.counts.items()}

    def meaning(self, kind: EdgeKind) -> str:
        """What is so of an edge of this kind, to follow its name."""
        idle = "has no effect: no value of the source changes the target here"
        return {
            "right": "is true, and was found",
            "real": "is real: a value or a derailed run that this truth leaves out changes the target",
            "unfounded": "is not in this truth" if self.real is None else idle,
            "missed": "is true, and was missed",
            "true": "is true",
        }[kind]

    @property
    def scores(self) -> str:
        measures = {"Precision": self.precision, "Recall": self.recall, "F1": self.f1}
        if self.average_precision is not None:
            measures["Average precision"] = self.average_precision
        return "   ".join(f"{name} {'–' if it is None else f'{it:.2f}'}" for name, it in measures.items())

    def edges(self, focus: int | None = None, named: Collection[int] = ()) -> list[Edge]:
        """The strongest first, with the kinds taking turns so that a short list shows them all.

        A common kind has more turns. Among equals, edges between `named` causes lead, and those of hubs,
        such as scratch cells, trail.
        """
        masks = self.masks
        present = np.any(list(masks.values()), axis=0)
        strengths = self.true if self.said is None else np.where(self.true > 0, self.true, self.said)
        degree, known = present.sum(axis=0) + present.sum(axis=1), np.isin(range(len(present)), list(named))
        ranked = []
        for kind, mask in masks.items():
            i, j = np.nonzero(mask)
            order = np.lexsort((degree[i] + degree[j], -1 * known[i] - known[j], -strengths[i, j].round(1)))
            pairs = zip(i[order].tolist(), j[order].tolist(), strict=True)
            ranked.append([Edge(*at, kind, float(strengths[at])) for at in pairs if focus in (None, *at)])
        turns = [(rank / len(own) ** 0.5, edge) for own in ranked for rank, edge in enumerate(own)]
        return [edge for _, edge in sorted(turns, key=lambda turn: turn[0])]


def strongest_paths(edges: Sequence[Edge], count: int, longest: int = 3) -> list[Edge]:
    """So many of the ranked edges: the first that is left, then those that carry its path on, and so on."""
    left, chosen = list(edges), list[Edge]()
    while left and len(chosen) < count:
        path = [left.pop(0)]
        while len(path) < longest:
            ends = ends_of(path)
            onward = (it for it in left if it.source == path[-1].target and it.target not in ends)
            if (step := next(onward, None)) is None:
                break
            path.append(step)
            left.remove(step)
        chosen += path
    return chosen[:count]


class ColumnLayout(NamedTuple):
    """Columns of causes from top to bottom, and for each edge the columns of its two ends."""

    columns: list[list[int]]
    spans: list[tuple[int, int]]


def lay_out(edges: Sequence[Edge], focus: int | None = None) -> ColumnLayout:
    """Sources stand left and targets right, with the focus between them, so that no name is crossed."""
    if focus is not None:
        by_kind = sorted(edges, key=lambda edge: EDGE_KINDS.index(edge.kind))
        sources = [edge.source for edge in by_kind if edge.target == focus]
        targets = [edge.target for edge in by_kind if edge.source == focus]
        return ColumnLayout(
            [sources, [focus], targets], [(0, 1) if it.target == focus else (1, 2) for it in edges]
        )
    pairs = [(edge.source, edge.target) for edge in edges]
    sources, targets = sorted({i for i, _ in pairs}), []
    for _ in range(4):
        targets = _facing(sources, pairs)
        sources = _facing(targets, ((j, i) for i, j in pairs))
    return ColumnLayout([sources, targets], [(0, 1)] * len(edges))


def _facing(fixed: list[int], pairs: Iterable[tuple[int, int]]) -> list[int]:
    """The other column, each at the mean height of its partners, which undoes most crossings."""
    heights: dict[int, list[int]] = {}
    for near, far in pairs:
        heights.setdefault(far, []).append(fixed.index(near))
    return sorted(heights, key=lambda far: (sum(heights[far]) / len(heights[far]), far))


def told_apart(names: Sequence[str], causes: Sequence[Cause]) -> list[str]:
    """Where cells share a name, as the digits of a score do, each gets its index too."""
    pairs = zip(names, causes, strict=True)
    return [f"{name} ({cause.index})" if names.count(name) > 1 else name for name, cause in pairs]


def ends_of(edges: Iterable[Edge]) -> list[int]:
    return sorted({end for edge in edges for end in edge[:2]})


def first_anchors(frames: Sequence[NDArray[np.bool_]]) -> dict[int, tuple[int, int]]:
    """Each cause's anchor in the first of these footprints in which it has one.

    What a cell holds shows at once. Later its footprint takes in what follows it, such as a paddle.
    """
    return {cause: spot for masks in reversed(frames) for cause, spot in anchors_of(masks).items()}


def anchors_of(masks: NDArray[np.bool_]) -> dict[int, tuple[int, int]]:
    """For each cause that shows in one place, a pixel (x, y) in the middle of its footprint.

    Whatever follows a cause is in its footprint too, so only the pixels that the fewest others change count.
    """
    sizes, anchors = np.array([np.count_nonzero(mask) for mask in masks]), {}
    local = np.flatnonzero((sizes > 0) & (sizes < masks[0].size / 10))
    sharers = masks[local].sum(axis=0)
    for cause in local.tolist():
        pixels = np.argwhere(masks[cause] & (sharers == sharers[masks[cause]].min()))
        y, x = pixels[np.abs(pixels - np.median(pixels, axis=0)).sum(axis=1).argmin()].tolist()
        anchors[cause] = x, y
    return anchors
