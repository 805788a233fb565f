import numpy as np
from numpy.typing import NDArray

from core.study.causes import Cause
from core.study.recordings import Recordings, cached_fit
from methods.api import Access, Attribution, Subject, method
from methods.extras import by_cause
from methods.observing import standardise

_FRAMES_SHOWN = 600


@method(
    "whole_state",
    title="Whole-state recording",
    tradition="neuroscience",
    access=Access.OBSERVE,
    paper="Jonas & Kording 2017",
    claim="relevance",
)
def whole_state(subject: Subject) -> Attribution:
    """Record every cell at once, as in whole-brain imaging, and weigh each by how active it is.

        w_i = std(X_i)

    It never looks at the output, so a busy counter outranks a flag that decides everything.
    """
    play, causes = subject.recordings(), subject.causes
    raster = standardise(play.of(causes)[0, :_FRAMES_SHOWN]).T
    extras = {"activity, z-scored": by_cause(causes, raster, "frame")}
    return Attribution(_activity(play, causes), extras=extras)


@cached_fit
def _activity(play: Recordings, causes: tuple[Cause, ...]) -> NDArray[np.float64]:
    return play.of(causes).std(axis=(0, 1))
