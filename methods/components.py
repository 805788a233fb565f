"""Recorded play taken apart into components, each a pattern over the causes."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray

from core.study.causes import Cause
from core.study.recordings import STRIDE, Recordings, cached_fit
from methods.api import About, Extra, Subject, Subspace
from methods.extras import by_cause, number
from methods.observing import (
    TRAINING_EPISODES,
    cached_by_content,
    explained,
    is_rotated,
    observe,
    spread,
    standardise,
)

Algorithm = Annotated[
    Literal["pca", "nmf", "sparse"],
    About("Principal components, non-negative factors, or a dictionary with sparse codes."),
]
Rank = Annotated[int, About("How many components to find.", 1, 128)]

FEW = 8
"""The most components in a subspace."""
_LEAST_GAIN = 0.01  # In R², for one more component to be worth having.
_LEAST_SPREAD = 0.1  # Of a standardised direction, for play to show how an encoder responds to it.


@dataclass(frozen=True)
class Components:
    """The causes' values are about `origin + encode(values) @ atoms * scale`."""

    atoms: NDArray[np.float64]
    """(components, causes)."""
    origin: NDArray[np.float64]
    scale: NDArray[np.float64]
    encoder: Callable[[NDArray], NDArray]

    def encode(self, values: NDArray) -> NDArray[np.float64]:
        return self.encoder((values - self.origin) / self.scale)

    def share_out(self, importance: NDArray) -> NDArray[np.float64]:
        """Each component's importance, divided among the causes by its squared loadings."""
        power = np.square(self.atoms)
        return importance @ (power / np.maximum(power.sum(axis=1, keepdims=True), 1e-12))

    def extras(self, subject: Subject) -> dict[str, Extra]:
        if not subject.wants_extras:
            return {}
        values = unseen_values(subject)
        rebuilt = self.encode(values) @ self.atoms
        return {
            "components": by_cause(subject.causes, self.atoms.T, "component"),
            "variance reconstructed": number(explained((values - self.origin) / self.scale, rebuilt)),
        }

    def subspace(self, subject: Subject, chosen: NDArray[np.intp], **fields: Any) -> Subspace:
        """Some components, written with their atoms and read with the linear map nearest to their encoder."""
        values = training_values(subject.recordings(), subject.causes)
        x = (values - values.mean(axis=0)) / self.scale
        variances, axes = np.linalg.eigh(x.T @ x / len(x))
        shown = variances > _LEAST_SPREAD**2
        covariances = x.T @ self.encode(values)[:, chosen] / len(x)
        readout = axes[:, shown] / variances[shown] @ axes[:, shown].T @ covariances
        return Subspace((self.atoms[chosen] * self.scale).T, readout / self.scale[:, None], **fields)

    def read_out(self, subject: Subject, **extras: Extra) -> Subspace:
        """The few components that best predict the recorded output, with weights from a regression on all."""
        samples = observe(subject)
        codes = standardise(self.encode(samples.values()))
        model = samples.fit(codes)
        extras = self.extras(subject) | {
            "weight in the output": Extra("bars", model.coef_, "component"),
            "output explained": number(samples.explained(model.predict(codes))),
            **extras,
        }
        chosen = _best_predictors(codes[samples.training], samples.y[samples.training])
        return self.subspace(subject, chosen, values=self.share_out(abs(model.coef_)), extras=extras)


def _best_predictors(codes: NDArray, y: NDArray) -> NDArray[np.intp]:
    """Forward selection: each next column is the one that explains most of what the others have left."""
    codes, y = codes - codes.mean(axis=0), y - y.mean()
    chosen: list[int] = []
    while len(chosen) < FEW:
        sizes = np.square(codes).sum(axis=0)
        gains = np.square(y @ codes) / (sizes + 1e-6)
        best = int(gains.argmax())
        if gains[best] <= _LEAST_GAIN * (y @ y) * bool(chosen):
            break
        chosen.append(best)
        codes = codes - np.outer(codes[:, best], codes[:, best] @ codes / sizes[best])
    return np.array(chosen, np.intp)


def training_values(play: Recordings, causes: tuple[Cause, ...], stride: int = STRIDE) -> NDArray[np.float64]:
    return play.of(causes)[:TRAINING_EPISODES, ::stride].reshape(-1, len(causes)).astype(float)


@cached_fit
def scale_of(play: Recordings, causes: tuple[Cause, ...], pooled: bool) -> NDArray[np.float64]:
    """Over all episodes, or a cell that hardly moves in the training ones would be huge in the others."""
    return spread(play.moments(causes), pooled)


def unseen_values(subject: Subject) -> NDArray[np.integer]:
    episodes = subject.recordings().of(subject.causes)[TRAINING_EPISODES:]
    return episodes[:, ::STRIDE].reshape(-1, len(subject.causes))


def no_components(causes: int) -> Components:
    """For causes that never vary."""
    return Components(np.zeros((1, causes)), np.zeros(causes), np.ones(causes), lambda x: 0 * x[:, :1])


def decompose(subject: Subject, algorithm: str, rank: int, seed: int) -> Components:
    settings = is_rotated(subject), algorithm, rank, 0 if algorithm == "pca" else seed
    return _decompose(subject.recordings(), subject.causes, *settings, progress=subject.progress)


@cached_fit
def _decompose(
    play: Recordings,
    causes: tuple[Cause, ...],
    pooled: bool,
    algorithm: str,
    rank: int,
    seed: int,
    *,
    progress: Callable[[float], None],
) -> Components:
    from sklearn.decomposition import NMF, PCA, MiniBatchDictionaryLearning

    values = training_values(play, causes)
    varying = np.ptp(values, axis=0) > 0
    if not varying.any():
        return no_components(len(causes))
    origin, scale = values.mean(axis=0), scale_of(play, causes, pooled)
    if algorithm == "nmf":
        origin = values.min(axis=0)
    data = ((values - origin) / scale)[:, varying]
    if algorithm == "sparse":
        model = MiniBatchDictionaryLearning(
            rank,
            max_iter=10,
            fit_algorithm="cd",
            transform_algorithm="lasso_cd",
            random_state=seed,
            callback=lambda step: progress(step["i"] / step["n_steps"]),
        )
    elif algorithm == "nmf":
        model = NMF(min(rank, data.shape[1]), random_state=seed)
    else:
        model = PCA(min(rank, data.shape[1]), svd_solver="covariance_eigh")

    @cached_by_content  # To encode is to solve.
    def encoder(x: NDArray) -> NDArray:
        # A value below all that NMF was fitted on counts as the lowest.
        return _quietly(model.transform, x[:, varying].clip(0 if algorithm == "nmf" else -np.inf))

    _quietly(model.fit, data)
    model.callback = None  # It holds on to the subject.
    if algorithm == "pca":  # Beyond the rank of the data, components are rounding noise.
        model.components_[model.explained_variance_ratio_ < 1e-10] = 0
    atoms = np.zeros((len(model.components_), len(causes)))
    atoms[:, varying] = model.components_
    return Components(atoms, origin, scale, encoder)


def _quietly(step: Callable[[NDArray], NDArray], data: NDArray) -> NDArray:
    """The solvers run a fixed number of steps; the variance reconstructed tells how well they did."""
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return step(data)
