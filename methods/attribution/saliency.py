import numpy as np

from methods.api import Access, Attribution, Rule, Subject, method
from methods.budget import lacks_gradient


@method(
    "saliency",
    tradition="attribution",
    access=Access.GRADIENT,
    paper="Simonyan et al. 2014",
    version=2,
    claim="slope",
)
def saliency(subject: Subject, *, rule: Rule = "secant") -> Attribution:
    """Take the gradient of the output at the present values.

        w = g(x)

    It equals Captum's `Saliency(abs=False)`, and misses a threshold that lies far off.
    """
    if lacks_gradient(subject, rule):
        return Attribution(np.zeros(len(subject.causes)), kind="slope")
    # Captum itself is not used, because a live overlay should not wait for it to load.
    return Attribution(subject.gradient(rule), kind="slope")
