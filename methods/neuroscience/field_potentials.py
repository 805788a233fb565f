from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from core.study.recordings import STRIDE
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
    potentials = standardise(subject.recordings().of(subject.causes)) @ _lead_field(subject, radius)
    potentials = potentials.transpose(2, 0, 1)  # (electrodes, episodes, frames)
    y = np.ma.masked_invalid(subject.recorded_output()[:, ::STRIDE])
    y, sampled = (y - y.mean()).filled(0), potentials[..., ::STRIDE]

    shared = abs(csd(sampled, y, nperseg=64)[1].mean(axis=1)) ** 2
    own, output_power = welch(sampled, nperseg=64)[1].mean(axis=1), welch(y, nperseg=64)[1].mean(axis=0)
    weights = (shared / (own + _FLOOR)).sum(axis=1) / (output_power.sum() + _FLOOR)

    best = strongest(weights if weights.any() else own.sum(axis=1) + _FLOOR, 4)
    cycles, spectra = welch(potentials[best], nperseg=256)
    decibels = 10 * np.log10(spectra.mean(axis=1) + _FLOOR)
    labels = names(subject.causes, best)
    return Attribution(
        np.where(weights > _FLOOR, weights, 0),
        extras={
            "spectra": Extra("lines", decibels, "cycles per frame", "power (dB)", cycles, labels),
            "potentials": Extra("lines", potentials[best, 0], "frame", "pooled activity", names=labels),
        },
    )


def _lead_field(subject: Subject, radius: float) -> NDArray[np.float64]:
    """How much of each cause each electrode hears. It hears only its own chip.

    A cause that has a `place` lies there, and any other at its address.
    """
    chip = np.array([cause.kind for cause in subject.causes])
    places = np.array([getattr(cause, "place", None) or (cause.index, 0) for cause in subject.causes])
    distance = np.linalg.norm(places[:, None] - places, axis=-1) / radius
    return np.exp(-(distance**2) / 2) * (distance <= 3) * (chip[:, None] == chip)
