import numpy as np

from methods.api import Access, Attribution, Subject, method
from methods.budget import lacks_gradient


@method(
    "guided_backprop",
    tradition="attribution",
    access=Access.GRADIENT,
    paper="Springenberg et al. 2015",
    version=2,
    claim="slope",
)
def guided_backprop(subject: Subject) -> Attribution:
    """Take the gradient, but drop negative signals wherever the program merges two values.

        w = g(x), under the rule "guided"

    What is dropped may be a real cause. The rule is the twin's own: with no ReLU layers to hook, Captum's
    would give saliency.
    """
    if lacks_gradient(subject, "guided"):
        return Attribution(np.zeros(len(subject.causes)))
    return Attribution(subject.gradient("guided"))
