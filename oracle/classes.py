"""Causes with identical traces, which no amount of watching can tell apart."""

import numpy as np
from numpy.typing import NDArray


def trace_classes(
    traces: NDArray[np.integer | np.bool_], *, up_to_inversion: bool = False
) -> NDArray[np.intp]:
    """A number for each column of (..., nodes), which those with identical traces share, (nodes,).

    Classes are numbered from 0 in the order of their first members.
    """
    levels = np.asarray(traces).reshape(-1, traces.shape[-1])
    keys = np.ascontiguousarray((levels != levels[0] if up_to_inversion else levels).T)
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(key.tobytes(), len(numbers)) for key in keys], np.intp)


def by_class(values: NDArray, classes: NDArray[np.intp]) -> NDArray[np.float64]:
    """The largest size in each class, along every axis of a map (nodes,) or a graph (nodes, nodes).

    Do this to both an explanation and its truth, so that naming any member of the right class counts.
    """
    order = np.argsort(classes, kind="stable")
    starts, pooled = np.unique(classes[order], return_index=True)[1], np.abs(np.asarray(values, float))
    for axis in range(pooled.ndim):
        pooled = np.maximum.reduceat(pooled.take(order, axis), starts, axis)
    return pooled
