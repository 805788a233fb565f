"""Arrays of records as plain bytes. numpy copies them field by field: slowly, and without their padding."""

import numpy as np
from numpy.typing import NDArray


def as_bytes(records: np.ndarray) -> NDArray[np.uint8]:
    """A view with a row for each record."""
    return records.view(np.uint8).reshape(len(records), records.itemsize)


def copy_records(records: np.ndarray, count: int = 1) -> np.ndarray:
    """A new array with `count` copies of each record."""
    return as_bytes(records).repeat(count, axis=0).reshape(-1).view(records.dtype)
