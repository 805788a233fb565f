from core.study.method import method
from core.study.results import Attribution
from core.study.subject import Access, Subject


@method(
    "guided_backprop",
    title="Guided backprop",
    tradition="attribution",
    access=Access.GRADIENT,
    paper="Springenberg et al. 2015",
)
def guided_backprop(subject: Subject) -> Attribution:
    """Take the gradient, but drop negative signals wherever the program merges two values.

    The rule is the twin's own. Captum's hooks ReLU layers, and with none to hook it would give saliency.
    """
    return Attribution(subject.twin("guided").gradient([subject.values])[0])
