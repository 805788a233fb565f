"""Interchange interventions: the task's own run, with one subspace taken from each of some sources."""

import numpy as np
from numpy.typing import NDArray

from core.study.causes import Causes
from methods.api import Subject, Subspace
from methods.mechanistic.corruption import Pairs

_TOLERANCE = 0.1


def interchanged(subject: Subject, sources: Pairs, subspace: Subspace) -> NDArray[np.int64]:
    """The causes' values, (sources, causes), rounded and clipped."""
    values = subspace.interchange(subject.values, sources.corrupted[:, 0])
    return np.rint(values).clip(0, Causes(subject.causes).sizes - 1).astype(int)


def misses(subject: Subject, sources: Pairs, subspace: Subspace) -> NDArray[np.float64]:
    """How far each swap ends from its source's output, as a share of the way. A broken one got nowhere."""
    runs = subject.forward(interchanged(subject, sources, subspace))
    return abs((np.where(runs.derailed, sources.y, runs.y) - sources.outputs) / sources.gaps)


def accuracy(missed: NDArray[np.float64]) -> float:
    return float(np.mean(missed <= _TOLERANCE))


def loss(missed: NDArray[np.float64]) -> float:
    """To choose between subspaces: the share of swaps that fail, plus their mean miss up to the whole way."""
    return 1 - accuracy(missed) + float(missed.clip(max=1).mean())
