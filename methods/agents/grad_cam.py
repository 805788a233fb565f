from typing import Annotated

import numpy as np

from methods.agents.blurring import enlarged
from methods.api import About, Access, Attribution, Subject, method


@method(
    "grad_cam",
    title="Grad-CAM",
    tradition="attribution",
    access=Access.VISION | Access.GRADIENT,
    paper="Selvaraju et al. 2017",
    claim="necessity",
)
def grad_cam(
    subject: Subject,
    *,
    layer: Annotated[str, About("The name of a convolutional layer; by default the last.")] = "",
) -> Attribution:
    """Add up a convolutional layer's feature maps, each weighted by its mean gradient.

        w = enlarge(max(0, sum_k mean(df/dA_k) * A_k))

    A_k is one channel's map, and the enlarging is bilinear. The mean forgets where a feature is, which is
    what decides most actions, and the last layer's grid is coarse.
    """
    vision = subject.vision()
    maps, gradients = vision.feature_maps(layer)
    coarse = np.tensordot(gradients.mean(axis=(1, 2)), maps, 1).clip(0)
    channels, *size = vision.shape
    rows, columns = (
        (np.arange(few) + 0.5) * many / few - 0.5 for few, many in zip(coarse.shape, size, strict=True)
    )
    subject.why_empty = "The map is empty: the weighted feature maps are nowhere above 0."
    return Attribution(np.tile(enlarged(coarse, rows, columns, tuple(size)).ravel(), channels))
