"""What stands in for a cause that is absent."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray

from methods.api import About, Subject, WorkbenchError
from methods.budget import asked_about_play

Baseline = Annotated[
    Literal["play", "zero"] | Sequence[int],
    About(
        "What stands in for an absent cause: values from recorded play, 0, or one value per cause.", 0, 255
    ),
]
Donors = Annotated[int | None, About("Moments of play to take as baselines; results are averaged.", 1, 1000)]


def baselines(
    subject: Subject, baseline: str | Sequence[int], donors: int, most_changes: float = math.inf
) -> tuple[NDArray[np.int64], str]:
    """`donors` moments of play, or else the one baseline that was named: (baselines, causes), and in words.

    Moments after the first are taken only while, all told, they change no more than `most_changes` values.
    A question's baseline takes the place of any other.
    """
    if subject.baseline is not None:
        rows, words = subject.baseline[None], "the question's baseline"
    elif baseline == "play":
        rows = subject.donors(donors)
        if asked_about_play(subject):
            rows = np.where(subject.scored, rows, subject.values)
        changes = np.count_nonzero(rows != subject.values, axis=1).cumsum()
        count = max(1, int(np.count_nonzero(changes <= most_changes)))
        rows = rows[:count]
        words = f"{count} moment{'s' * (count > 1)} of recorded play" if rows.any() else "zero"
    elif isinstance(baseline, str):
        rows, words = np.zeros((1, len(subject.causes)), int), "zero"
    else:
        rows, words = _given(subject, baseline), "the given values"
    if (rows == subject.values).all():
        subject.why_empty = f"The map is empty: no cause differs from the baseline ({words}). Try another."
    subject.baselines = rows.copy()
    return rows, words


def warn_if_few(subject: Subject, count: int, enough: int, what: str) -> None:
    if count < enough:
        subject.warn(f"Too few {what} for a reliable map: raise them or the budget, or name fewer causes.")


def _given(subject: Subject, values: Sequence[int]) -> NDArray[np.int64]:
    if len(values) != len(subject.causes):
        raise WorkbenchError(f"The baseline has {len(values)} values for {len(subject.causes)} causes.")
    for cause, value in zip(subject.causes, values, strict=True):
        if value >= cause.size:
            raise WorkbenchError(f"The baseline of {cause} must be below {cause.size}, not {value}.")
    return np.array([values], int)
