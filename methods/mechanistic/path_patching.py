import numpy as np

from core.study.layers import UNSET
from core.study.method import method
from core.study.results import Graph
from core.study.subject import Access, Subject
from methods.mechanistic.corruption import MOST_DONORS, Donors, Lag, usual_lag
from methods.pictures import by_cause, number


@method(
    "path_patching",
    title="Path patching",
    tradition="mechanistic",
    access=Access.OBSERVE | Access.INTERVENE,
    paper="Wang et al. 2022; Goldowsky-Dill et al. 2023",
)
def path_patching(subject: Subject, *, lag: Lag = None, donors: Donors = None) -> Graph:
    """Let a change in one cell reach just one other, with all other paths held clean, and watch the output.

    A sender takes a value from play. What that leaves in a receiver `lag` frames later is patched, alone,
    into the clean run. The edge weighs the mean distance that the output moves, so paths that cancel are
    told apart and edges that lead nowhere are left out. Above a lag of 1, an edge may pass through other
    cells on its way. Paths that lie in the chips' registers at that frame are not seen.
    """
    count, lag = len(subject.causes), lag or usual_lag(subject)
    clean = subject.layer([subject.values], lag)[0]
    effects = np.full((count, 256), np.nan)  # Of each value in each receiver, found once.
    edges, used = np.zeros((count, count)), 0
    for donor in subject.donors(donors or MOST_DONORS):
        may_stop = used and not donors
        changed = np.flatnonzero(donor != subject.values)
        if may_stop and len(changed) > subject.runs_left(lag):
            break
        received = subject.layer(subject.alone(donor)[changed], lag)
        rows, receivers = np.nonzero(received != clean)
        values = received[rows, receivers]
        cells, new = np.unique(np.array([receivers, values])[:, np.isnan(effects[receivers, values])], axis=1)
        if may_stop and len(cells) > subject.runs_left():
            break
        patches = np.full((len(cells), lag + 1, count), UNSET)
        patches[np.arange(len(cells)), lag, cells] = new
        runs = subject.patch(patches)
        effects[cells, new] = np.where(runs.derailed, 0, abs(runs.y - subject.y))
        edges[changed[rows], receivers] += effects[receivers, values]
        used += 1
    through = by_cause(subject.causes, edges.T / used, "sender")
    return Graph(
        edges / used, lag=lag, extras={"effect through each receiver": through, "donors": number(used)}
    )
