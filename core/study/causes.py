"""Causes, and the rows of values that re-runs give them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.support.checks import as_array
from core.support.errors import WorkbenchError

MAX_HORIZON = 3600
UNSET = -1
"""In a row of values: leave this cause alone."""


@dataclass(frozen=True, order=True, repr=False)
class Cause(ABC):
    """A part of a system that can be set to a whole number below its `size`. Each system has a subclass."""

    kind: str
    """Which part of the system it lies in, such as "ram"."""
    index: int
    """Its place in that part."""
    frame: int = 0
    """The step of the horizon before which it is set. A game's step is a frame."""

    @property
    @abstractmethod
    def size(self) -> int:
        """How many values it can take."""

    @property
    def node(self) -> int | str:
        """Its name in a graph or a table: its text, or a plain number where users know it by one."""
        return str(self)

    def at(self, frame: int) -> Self:
        """The same place, set before a later frame of the horizon: `wb.Cause.ram(49).at(5)`."""
        return replace(self, frame=frame)

    def __repr__(self) -> str:
        return f"Cause(kind={self.kind!r}, index={self.index!r}, frame={self.frame!r})"


class Causes(tuple[Any, ...]):
    """A tuple that works out only once what each batch of re-runs asks of its causes."""

    def __new__(cls, causes: Iterable[Cause]) -> Self:
        return causes if isinstance(causes, cls) else super().__new__(cls, causes)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Causes, (tuple(self),)  # Another process has other hashes.

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        return np.array([cause.size for cause in self], np.int64)

    @cached_property
    def frames(self) -> NDArray[np.int64]:
        return np.array([cause.frame for cause in self], np.int64)

    @cached_property
    def fewest_values(self) -> int:
        return min(self.sizes.tolist(), default=0)

    @cached_property
    def dtype(self) -> np.dtype:
        """The narrowest type, from int16 up, that holds `UNSET` and all that these causes can take."""
        return np.promote_types(np.int16, np.min_scalar_type(-int(self.sizes.max(initial=1))))


def as_rows(causes: Sequence[Cause], values: NDArray) -> NDArray[np.signedinteger]:
    return values.astype(Causes(causes).dtype)


def checked_values(causes: Sequence[Cause], values: ArrayLike) -> NDArray[np.signedinteger]:
    """`values` as a table, (runs, causes), of what each cause can take, or `UNSET`."""
    try:
        table = as_array(values)
    except ValueError:
        raise WorkbenchError(
            f"Values must have the shape (runs, {len(causes)}); these rows differ."
        ) from None
    if table.ndim != 2 or table.shape[1] != len(causes) or table.dtype.kind not in "iuf":
        raise WorkbenchError(f"Values must be numbers of shape (runs, {len(causes)}), not {table.shape}.")
    causes, whole = Causes(causes), table.dtype.kind != "f"
    if table.size and not (whole and table.min() >= UNSET and table.max() < causes.fewest_values):
        valid = (table >= UNSET) & (table < causes.sizes) & (whole or table == np.round(table))
        if not valid.all():
            run, column = np.argwhere(~valid)[0]
            cause = causes[column]
            raise WorkbenchError(
                f"{cause} takes whole numbers from 0 to {cause.size - 1}, not {table[run, column]}."
            )
    return as_rows(causes, table)
