from typing import Annotated, Literal

import numpy as np

from methods.api import About, Access, Extra, Subject, Subspace, method
from methods.extras import by_cause
from methods.observing import observe, spanned

_MOST_LAYERS = 16
_LENSES = ("logit lens", "tuned lens")


@method(
    "tuned_lens",
    title="Logit and tuned lens, with a fitted unembedding",
    tradition="mechanistic",
    access=Access.OBSERVE,
    paper="nostalgebraist 2020; Belrose et al. 2023",
    claim="variable",
)
def tuned_lens(
    subject: Subject,
    *,
    form: Annotated[Literal["tuned", "logit"], About("Which lens gives the weights.")] = "tuned",
) -> Subspace:
    """Decode the output from the RAM of earlier and earlier frames, and weigh the cells of the first.

        u = ridge(Z_last, Y);
        w = |u + ridge(Z_first, (Z_last-Z_first) u)|, or |u| for the logit lens

    Z is z-scored RAM at a frame of the horizon. A game has no unembedding of its own, so u is fitted. The
    logit lens applies it to earlier frames as it is. The tuned lens adds an affine translator, trained to
    match the last frame's read-out, in squared error since that is a number. The subspace is the direction
    that the lens reads in the first frame. Neither lens sees what is not linear.
    """
    samples = observe(subject)
    last = samples.standardised(subject.horizon)
    unembedding = samples.fit(last)
    count = _MOST_LAYERS if subject.wants_extras else 1
    layers = np.unique(np.linspace(0, subject.horizon, count).round()).astype(int)
    read_out, weights, fits = unembedding.predict(last), [], []
    for layer in layers:
        x = samples.standardised(layer)
        logit = unembedding.predict(x)
        # A translator is seen only through the unembedding, so the two are fitted as one correction to it.
        correction = samples.fit(x, read_out - logit)
        weights.append(unembedding.coef_ + correction.coef_ * (form == "tuned"))
        fits.append([samples.explained(logit), samples.explained(logit + correction.predict(x))])
    curves = Extra("lines", np.transpose(fits), "frame", "R²", layers.astype(float), _LENSES)
    table = by_cause(subject.causes, np.transpose(weights), "frame", layers)
    extras = {"output explained": curves, "weight by cell and frame": table}
    return spanned(weights[0], samples.scale, values=abs(weights[0]), extras=extras)
