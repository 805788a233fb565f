import numpy as np

from methods.agents.blurring import Blur, Floats, Radius, Stride, blurred_map
from methods.api import Access, Attribution, Subject, method


@method(
    "perturbation",
    title="Perturbation saliency",
    tradition="attribution",
    access=Access.VISION | Access.INTERVENE,
    paper="Greydanus et al. 2018",
    claim="necessity",
)
def perturbation(
    subject: Subject, *, stride: Stride = 5, radius: Radius = 5.0, blur: Blur = 3.0
) -> Attribution:
    """Blur one place of the frame at a time, and see how far the logits move.

        w_i = ||L(x) - L(x*(1-M_i) + blur(x)*M_i)||² / 2

    L is all the logits, or the value, and M_i a Gaussian around pixel i with a peak of 1. It also counts a
    change that leaves the chosen action as likely as before, and smears each weight over its neighbours.
    """

    def distance(clean: Floats, blurred: Floats) -> Floats:
        return np.square(blurred - clean).sum(axis=1) / 2

    return Attribution(blurred_map(subject, distance, stride, radius, blur), baseline="a blur")
