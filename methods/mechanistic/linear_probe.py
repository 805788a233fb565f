from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from methods.api import About, Access, Subject, Subspace, method
from methods.extras import bars, number
from methods.observing import bin_tops, cached_by_content, observe, spanned

_PENALTY = 0.01  # For each sample. It keeps the probe small, and so selective.
_TYPES = 128


@method(
    "linear_probe",
    tradition="mechanistic",
    access=Access.OBSERVE,
    paper="Alain & Bengio 2017; Hewitt & Liang 2019",
    version=2,
    claim=("variable", "relevance"),
)
def linear_probe(
    subject: Subject, *, classes: Annotated[int, About("Bins that the output is cut into.", 2, 32)] = 4
) -> Subspace:
    """Train a linear classifier to read the coming output from RAM, and weigh the cells that it relies on.

        w_i = norm(B_i)

    B holds the coefficients of a logistic regression from z(X) to the bin of Y. The bins are of one number,
    so the subspace is one direction: B's first singular vector. The control task sorts the states into up to
    128 types by k-means, as a text's tokens fall into words, and gives each type a random class. Every test
    state is of a type seen in training, so memorising pays, as the accuracy of the nearest training state
    shows. Selectivity is the probe's accuracy less that on the control. What can be read from a cell need not
    be used by the program.
    """
    from sklearn.metrics import pairwise_distances_argmin

    samples = observe(subject)
    x, training = samples.standardised(), samples.training
    labels = np.searchsorted(bin_tops(samples.y[training], classes)[:-1], samples.y)
    arbitrary = _control_task(x, labels, training)
    (accuracy, coefficients), (control, _) = (_probe(x, each, training) for each in (labels, arbitrary))
    if accuracy <= control:
        subject.warn("The probe does no better than on its control task.")
    extras = {
        "accuracy": bars("on other episodes", {"probe": accuracy, "control task": control}),
        "selectivity": number(accuracy - control),
    }
    if subject.wants_extras:
        recalled = arbitrary[training][pairwise_distances_argmin(x[~training], x[training])]
        extras["control task by memorising"] = number(np.mean(recalled == arbitrary[~training]))
    direction = np.linalg.svd(coefficients, full_matrices=False)[0][:, 0] @ coefficients
    return spanned(direction, samples.scale, values=np.linalg.norm(coefficients, axis=0), extras=extras)


def _control_task(x: NDArray, labels: NDArray[np.intp], training: NDArray[np.bool_]) -> NDArray[np.intp]:
    """A class for each sample that depends on its type alone. Like a data set, it is one for all seeds."""
    count, types = _types(x, training)
    return np.random.default_rng(0).choice(labels[training], count)[types]


@cached_by_content
def _types(x: NDArray, training: NDArray[np.bool_]) -> tuple[int, NDArray[np.intp]]:
    """How many there are, and each sample's."""
    from sklearn.cluster import KMeans

    states = np.unique(x[training], axis=0)
    types = KMeans(min(_TYPES, len(states)), init="random", n_init=1, max_iter=20, random_state=0).fit(states)
    return types.n_clusters, types.predict(x)


def _probe(x: NDArray, labels: NDArray[np.intp], training: NDArray[np.bool_]) -> tuple[float, NDArray]:
    """The accuracy on the test episodes, and the coefficients, (classes or 1, causes)."""
    from sklearn.linear_model import LogisticRegression

    if not np.ptp(labels[training]):
        return float(np.mean(labels[~training] == labels[0])), np.zeros((1, x.shape[1]))
    model = LogisticRegression(C=1 / (_PENALTY * training.sum()), max_iter=1000)
    model.fit(x[training], labels[training])
    return model.score(x[~training], labels[~training]), model.coef_
