import numpy as np

from methods.agents.blurring import Blur, Floats, Radius, Stride, blurred_map
from methods.api import Access, Attribution, Subject, lacking, method


@method(
    "sarfa",
    title="SARFA",
    tradition="attribution",
    access=Access.VISION | Access.INTERVENE,
    paper="Puri et al. 2020",
    claim="necessity",
)
def sarfa(subject: Subject, *, stride: Stride = 5, radius: Radius = 5.0, blur: Blur = 3.0) -> Attribution:
    """Blur one place at a time, and credit those that cost the chosen action alone its probability.

        w_i = 2*K*p / (K+p) where p > 0, else 0; K = 1 / (1+KL)

    p is the fall in that action's softmax, and KL the divergence from the clean softmax over the other
    actions to the blurred one. The blur is that of `perturbation`. It misses what speaks against the action.
    """
    return Attribution(blurred_map(subject, specific_and_relevant, stride, radius, blur), baseline="a blur")


def specific_and_relevant(clean: Floats, blurred: Floats) -> Floats:
    from scipy.special import log_softmax, softmax

    if len(clean) < 2:
        raise lacking("a choice among actions")
    action = int(clean.argmax())
    fall = (softmax(clean)[action] - softmax(blurred, axis=1)[:, action]).clip(0)
    before, after = (log_softmax(np.delete(each, action, axis=-1), axis=-1) for each in (clean, blurred))
    similarity = 1 / (1 + (before - after) @ np.exp(before))
    return 2 * similarity * fall / (similarity + fall)
