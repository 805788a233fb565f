from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from core.study.causes import Cause
from core.study.recordings import STRIDE, Recordings, cached_fit
from methods.api import About, Access, Attribution, Extra, Subject, method
from methods.extras import names, strongest
from methods.observing import observe, standardise

_FLOOR = 1e-9


@method(
    "field_potentials",
    title="Field potential coherence",
    tradition="neuroscience",
    access=Access.OBSERVE,
    paper="Jonas & Kording 2017",
    claim="relevance",
)
def field_potentials(
    subject: Subject,
    *,
    radius: Annotated[float, About("An electrode's reach: a Gaussian's sigma, in cells.", 0.1, 128)] = 2.0,
) -> Attribution:
    """Pool the activity around each cell as an electrode would, and see whose rhythms the output shares.

        P_i = sum_j z(X_j) * exp(-r²/2), over r = |address_i-address_j|/radius <= 3;
        w_i = sum_frequency coherence(P_i, output) * power(output) / sum_frequency power(output)

    Spectra are by Welch's method, and an electrode hears only its own chip. It cannot tell a cause from its
    neighbours, and since the output is read at every seventh frame, faster rhythms are aliased.
    """
    from scipy.signal import csd, welch

    observe(subject)  # For its warning.
    play = subject.recordings()
    sampled, own = _as_sampled(play, subject.causes, radius)
    y = np.ma.masked_invalid(subject.recorded_output()[:, ::STRIDE])
    y = (y - y.mean()).filled(0)

    shared = abs(csd(sampled, y, nperseg=64)[1].mean(axis=1)) ** 2
    output_power = welch(y, nperseg=64)[1].mean(axis=0)
    weights = (shared / (own + _FLOOR)).sum(axis=1) / (output_power.sum() + _FLOOR)
    values = np.where(weights > _FLOOR, weights, 0)
    if not subject.wants_extras:
        return Attribution(values)

    best = strongest(weights if weights.any() else own.sum(axis=1) + _FLOOR, 4)
    potentials, labels = _potentials(play, subject.causes, radius, best), names(subject.causes, best)
    cycles, spectra = welch(potentials, nperseg=256)
    decibels = 10 * np.log10(spectra.mean(axis=1) + _FLOOR)
    return Attribution(
        values,
        extras={
            "spectra": Extra("lines", decibels, "cycles per frame", "power (dB)", cycles, labels),
            "potentials": Extra("lines", potentials[:, 0], "frame", "pooled activity", names=labels),
        },
    )


def _potentials(
    play: Recordings, causes: tuple[Cause, ...], radius: float, electrodes: NDArray | slice = slice(None)
) -> NDArray[np.float64]:
    """(electrodes, episodes, frames)."""
    return (standardise(play.of(causes)) @ _lead_field(causes, radius)[:, electrodes]).transpose(2, 0, 1)


@cached_fit
def _as_sampled(play: Recordings, causes: tuple[Cause, ...], radius: float) -> tuple[NDArray, NDArray]:
    """The potentials where the output is read, and each electrode's spectrum of those."""
    from scipy.signal import welch

    sampled = _potentials(play, causes, radius)[..., ::STRIDE].copy("K")
    return sampled, welch(sampled, nperseg=64)[1].mean(axis=1)


def _lead_field(causes: tuple[Cause, ...], radius: float) -> NDArray[np.float64]:
    """How much of each cause each electrode hears. It hears only its own chip.

    A cause that has a `place` lies there, and any other at its address.
    """
    chip = np.array([cause.kind for cause in causes])
    places = np.array([getattr(cause, "place", None) or (cause.index, 0) for cause in causes])
    distance = np.linalg.norm(places[:, None] - places, axis=-1) / radius
    return np.exp(-(distance**2) / 2) * (distance <= 3) * (chip[:, None] == chip)
