from typing import Annotated

import numpy as np

from core.study.method import method
from core.study.parameters import About
from core.study.results import Attribution
from core.study.subject import Access, Subject


@method(
    "occlusion",
    title="Occlusion",
    tradition="attribution",
    access=Access.OBSERVE | Access.INTERVENE,
    paper="Zeiler & Fergus 2014",
)
def occlusion(
    subject: Subject, *, donors: Annotated[int, About("Moments of play to take values from.", 1, 256)] = 4
) -> Attribution:
    """Replace one cause at a time, and see how far the output moves."""
    effects = [abs(subject.rerun(subject.alone(donor)) - subject.y) for donor in subject.donors(donors)]
    return Attribution(np.mean(effects, axis=0), baseline=f"{donors} moments of recorded play")
